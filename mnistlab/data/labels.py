"""From labels as people write them to the class numbers that a network needs."""

import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mnistlab._limits import limits
from mnistlab.backend import to_host
from mnistlab.errors import DataError

LABEL_TITLES = {"label", "labels", "class", "target", "targets", "digit", "category", "y"}
INDEX_TITLES = {"", "index", "id", "imageid", "unnamed: 0", "row", "no", "#"}

_NUMERAL = re.compile(r"(\d{1,9})(\.0*)?")


def number_labels(labels: Any, class_names: Any = None) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return an int64 class for each label, and the classes' names in order."""
    given = _without_last_axis(to_host(labels))
    column = label_column(given)
    names = None if class_names is None else as_class_names(class_names)
    # Numerals count the classes, unless some classes have numerals for their names.
    is_text = given.size > 0 and isinstance(given.flat[0], str | bytes)
    if is_text and misplaced_numerals(names or ()):
        column = np.strings.strip(given.astype(str))
    if column.dtype.kind == "U":
        column, names = _number_names(column, names)
    classes = int(column.max(initial=-1)) + 1
    limits.enforce("classes", classes, "The largest label")
    if names is None:
        _warn_of_empty_classes(column, classes)
        names = tuple(map(str, range(given.shape[1] if _is_one_hot(given) else classes)))
    if len(names) < classes:
        raise DataError(
            f"The labels run up to {classes - 1}, so they need {classes} class names, "
            f"not {len(names)}."
        )
    return column, names


def label_column(array: np.ndarray) -> np.ndarray:
    """Return labels as (count,): int64 for numbers, numerals and one-hot rows, or else text."""
    array = _without_last_axis(array)
    if _is_one_hot(array):
        array = array.argmax(axis=1)
    if array.ndim != 1 or array.dtype.kind not in "biufOSUT":
        raise DataError(
            f"Labels must be one number, name or one-hot row for each image, not {array.dtype} of "
            f"shape {array.shape}. If the rows are scores, use labels.argmax(axis=1)."
        )
    if array.dtype.kind in "OSUT":
        return _from_text(array)
    wrong = ~(array >= 0) | np.isinf(array)
    if array.dtype.kind == "f":
        wrong |= array != np.floor(array)
    if wrong.any():
        position = int(wrong.argmax())
        raise DataError(
            f"Label {position} is {array[position]}, but classes are 0, 1, 2 and so on."
        )
    limits.enforce("classes", int(array.max(initial=0)) + 1, "The largest label")
    return array.astype(np.int64)


def class_column(array: np.ndarray) -> np.ndarray:
    """QMNIST's labels are a table about each digit, with the class in its first column."""
    is_table = array.shape[1:] == (8,) and array.dtype == np.int32 and not _is_one_hot(array)
    return array[:, 0] if is_table else array


def _without_last_axis(array: np.ndarray) -> np.ndarray:
    """Labels as a column, (count, 1), or one-hot column vectors, (count, classes, 1)."""
    return array[..., 0] if array.ndim > 1 and array.shape[-1] == 1 else array


def _is_one_hot(array: np.ndarray) -> bool:
    if array.ndim != 2 or array.shape[1] < 2 or array.dtype.kind not in "biuf":
        return False
    return bool((np.count_nonzero(array, axis=1) == 1).all() and (array.max(axis=1) == 1).all())


def _from_text(array: np.ndarray) -> np.ndarray:
    texts = []
    for position, label in enumerate(array.tolist()):
        text = (label.decode(errors="replace") if isinstance(label, bytes) else str(label)).strip()
        # pandas marks a missing label with None or NaN, which must not become a class.
        if not text or not (isinstance(label, str | bytes) or _NUMERAL.fullmatch(text)):
            raise DataError(f"Label {position} is {label!r}, which is no class. Drop that example.")
        texts.append(text)
    if all(map(_NUMERAL.fullmatch, set(texts))):
        return np.array([float(text) for text in texts]).astype(np.int64)
    return np.array(texts)


def _number_names(
    column: np.ndarray, names: tuple[str, ...] | None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Number the labels by their places in `names`, or else in alphabetical order."""
    spellings, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    usual = {spelling_key(name): name for name in names or ()}
    for spelling in spellings[np.argsort(-counts, kind="stable")].tolist():
        if names is not None and spelling_key(spelling) not in usual:
            raise DataError(f"The label {spelling!r} is not among the class names {names}.")
        name = usual.setdefault(spelling_key(spelling), spelling)
        if names is None and name != spelling:
            warnings.warn(
                f"{spelling!r} is taken as another spelling of the class {name!r}. If they are two "
                "classes, give them names that differ in more than case and spacing.",
                stacklevel=4,
            )
    names = names or tuple(sorted(usual.values()))
    places = {name: place for place, name in enumerate(names)}
    numbers = [places.get(text, places[usual[spelling_key(text)]]) for text in spellings.tolist()]
    return np.array(numbers, dtype=np.int64)[which], names


def misplaced_numerals(names: Sequence[str]) -> bool:
    """Whether a number could mean either a class's name or another class's place."""
    return any(name.isdecimal() and int(name) != place for place, name in enumerate(names))


def spelling_key(name: str) -> str:
    """What the spellings of one class share. Single letters keep their case: A is not a."""
    name = unicodedata.normalize("NFC", name).strip()
    if len(name) == 1:
        return name
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", re.sub(r"(?<=\w\w)\.$", "", folded))


def as_class_names(names: Any) -> tuple[str, ...]:
    """Return names in class order, from a list, {0: "cat"} or {"cat": 0}."""
    if isinstance(names, Mapping):
        for pairs in (names.items(), zip(names.values(), names, strict=True)):
            by_number = {str(number): str(name) for number, name in pairs}
            if by_number.keys() == set(map(str, range(len(names)))):
                return tuple(by_number[str(number)] for number in range(len(names)))
    elif np.iterable(names) and not isinstance(names, set | frozenset):
        return tuple(map(str, names))
    raise DataError(
        'Class names must be a list in class order, such as ["cat", "dog"], or a dictionary that '
        'counts from 0 without gaps, such as {0: "cat", 1: "dog"}.'
    )


def _warn_of_empty_classes(labels: np.ndarray, classes: int) -> None:
    used = len(np.unique(labels))
    if classes - used > max(used, 20):
        warnings.warn(
            f"The largest label is {classes - 1}, first at example {labels.argmax():,}, so "
            f"{classes - used:,} of the {classes:,} classes have no examples. If that label is a "
            "mistake, correct it; otherwise number the classes 0, 1, 2 and so on.",
            stacklevel=4,
        )
