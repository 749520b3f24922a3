"""Whether two results are the same, and if not, how they differ."""

from typing import Any, NamedTuple

import numpy as np

from mnistlab.backend import to_host
from mnistlab.exercises.trials.value_text import is_array, outline, show


def same(actual: Any, expected: Any, tolerance: float) -> bool:
    """Equal but for rounding, and for harmless choices such as a list in place of an array."""
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and actual.keys() == expected.keys()
            and all(same(actual[key], expected[key], tolerance) for key in expected)
        )
    if isinstance(expected, list | tuple):
        return (
            (isinstance(actual, list | tuple) or np.ndim(_numbers(actual)) > 0)
            and len(actual) == len(expected)
            and all(same(*pair, tolerance) for pair in zip(actual, expected, strict=True))
        )
    wanted, got = _numbers(expected), _numbers(actual)
    if wanted is None or got is None:
        try:
            return wanted is None and got is None and bool(np.all(actual == expected))
        except ValueError:  # One of them holds arrays, and the other is no such collection.
            return False
    if wanted.shape != got.shape:
        return False
    if wanted.dtype.kind != "f":
        return bool(np.array_equal(got, wanted))
    if wanted.size and abs(float(got.flat[0]) - float(wanted.flat[0])) > tolerance * (
        1 + abs(float(wanted.flat[0]))
    ):
        return False  # Most wrong results differ at once, and a search compares thousands.
    # Rounding errors follow the size of the largest values, even where a result is near zero.
    floor = tolerance / 10 * min(1.0, np.abs(wanted[np.isfinite(wanted)]).max(initial=0) or 1e-8)
    return bool(np.allclose(got, wanted, rtol=tolerance, atol=floor, equal_nan=True))


def _numbers(value: Any) -> Any:
    """`value` as a numpy array, or None if it is not made of numbers."""
    if isinstance(value, bytes | bytearray | str):
        return None
    try:
        array = to_host(value)
    except (ValueError, TypeError):
        return None
    return array if array.dtype.kind in "biuf" else None


def is_finite(value: Any) -> bool:
    """Whether `value` is free of NaN and infinity, at every depth."""
    if isinstance(value, list | tuple | dict):
        return all(map(is_finite, value.values() if isinstance(value, dict) else value))
    return (numbers := _numbers(value)) is None or bool(np.isfinite(numbers).all())


def wrong_type(actual: Any, expected: Any) -> tuple[str, str] | None:
    """What a result must be and what it is, if later code could not use it, right or not."""
    if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        return next(filter(None, map(wrong_type, actual, expected)), None)
    if isinstance(expected, np.ndarray) and expected.ndim and not is_array(actual):
        return "an array", outline(actual)
    if isinstance(expected, int | np.integer) and isinstance(actual, float | np.floating):
        return "a whole number", outline(actual)
    return None


class Part(NamedTuple):
    """One piece of a result, such as `layer 2, grad_bias`, beside what it should be."""

    label: str
    actual: Any
    expected: Any


def parts_of(actual: Any, expected: Any, names: Any = (), label: str = "") -> list[Part]:
    """Split two results alike, as far as they have the same form. See `exercise` for `names`."""
    pieces: list[tuple[str, Any, Any, Any]] = []
    if isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        pieces = [(str(key), actual[key], expected[key], ()) for key in expected]
    elif (
        _splits(expected, names)
        and isinstance(actual, list | tuple)
        and len(actual) == len(expected)
    ):
        for position, (own, wanted) in enumerate(zip(actual, expected, strict=True)):
            if isinstance(names, dict):
                [(word, inner)] = names.items()
                pieces.append((f"{word} {position + 1}", own, wanted, inner))
            elif position < len(names) and isinstance(names[position], str):
                pieces.append((names[position], own, wanted, ()))
            elif position < len(names):
                pieces.append(("", own, wanted, names[position]))
            else:
                pieces.append((f"{'item' if label else 'result'} {position + 1}", own, wanted, ()))
    if not pieces:
        return [Part(label, actual, expected)]
    return [
        part
        for name, own, wanted, inner in pieces
        for part in parts_of(own, wanted, inner, ", ".join(filter(None, [label, name])))
    ]


def _splits(value: Any, names: Any) -> bool:
    """A plain row of numbers, such as a shape, reads better whole."""
    nested = list | tuple | np.ndarray
    return isinstance(value, list | tuple) and bool(
        names or any(isinstance(it, nested) for it in value)
    )


def first_difference(actual: Any, expected: Any, tolerance: float) -> str:
    """Where two results of one shape first differ, if they are too large to compare by eye."""
    if isinstance(actual, bytes) and isinstance(expected, bytes):
        actual, expected = list(actual), list(expected)
    wanted, got = _numbers(expected), _numbers(actual)
    if wanted is None or got is None or wanted.shape != got.shape or wanted.size <= 12:
        return ""
    tolerance *= wanted.dtype.kind == "f"
    places = np.argwhere(~np.isclose(got, wanted, tolerance, tolerance / 1e4, equal_nan=True))
    if not len(places):
        return ""
    first = tuple(places[0])
    return (
        f"in {len(places)} of {wanted.size} places\n"
        f"first at {places[0].tolist()}: {show(got[first])} for {show(wanted[first])}"
    )


def pattern(actual: Any, expected: Any, tolerance: float) -> str:
    """A sentence on how a wrong result relates to the right one, if there is one to say."""
    wanted, got = _numbers(expected), _numbers(actual)
    both_listed = isinstance(expected, list | tuple) and isinstance(actual, list | tuple)
    if both_listed and len(actual) != len(expected):
        return f"Its length should be {len(expected)} for this input, and is {len(actual)}."
    if isinstance(expected, tuple) and any(same(actual, it, tolerance) for it in expected):
        return f"Yours is right as one of the {len(expected)} results. Return them all."
    if wanted is None or got is None or _splits(expected, ()):
        if both_listed or isinstance(actual, type(expected)):
            return ""
        return f"Yours is {outline(actual)}, where {outline(expected)} is expected."
    if wanted.ndim == 2 and same(got.T, wanted, tolerance):
        return "Yours is the expected result transposed: rows and columns have changed places."
    if got.shape != wanted.shape:
        are_right = same(got.reshape(-1), wanted.reshape(-1), tolerance)
        opening = "The values are right, but yours" if are_right else "Yours"
        return f"{opening} has shape {got.shape}, where {wanted.shape} is expected."
    if np.isfinite(wanted).all() and not np.isfinite(got).all():
        return (
            "Yours is not finite: look for an overflow, a division by zero, or the log of zero or "
            "of a negative number."
        )
    return _common_factor(got.astype(float), wanted.astype(float), tolerance)


def _common_factor(got: np.ndarray, wanted: np.ndarray, tolerance: float) -> str:
    if not (wanted.any() and got.any()):
        return ""
    factor = float((got * wanted).sum() / (wanted * wanted).sum())
    if not factor or not same(got, factor * wanted, tolerance):
        return ""
    if same(factor, -1.0, tolerance):
        return "Yours is the expected result negated."
    if wanted.size == 1:
        return ""  # Any number is some multiple of any other.
    relation, amount = ("times", factor) if abs(factor) > 1 else ("divided by", 1 / factor)
    batch = ", the number of rows" if same(amount, float(len(wanted)), tolerance) else ""
    return f"Yours is the expected result {relation} {amount:.4g}{batch}."
