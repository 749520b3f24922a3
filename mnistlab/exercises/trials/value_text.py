"""Values as short text, for a learner to read."""

import reprlib
from typing import Any

import numpy as np

from mnistlab.backend import array_module, to_host

_SHOWN = 700  # Characters of any one value.


def show(value: Any, digits: int = 4) -> str:
    """`value` as short text that is the same on every run."""
    text = _text(value, digits)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]} ..."


def _text(value: Any, digits: int) -> str:
    if isinstance(value, bytes | bytearray):
        more = " ..." if len(value) > 48 else ""
        return f"{len(value)} bytes: {value[:48].hex(' ')}{more}"
    if is_array(value):
        array = to_host(value)
        tiny = array.dtype.kind == "f" and 0 < np.abs(array).max(initial=0) < 1e-3
        numbers = np.array2string(array, 70, digits, not tiny, ", ", threshold=60, edgeitems=2)
        return f"{numbers}   ({array.dtype}, shape {array.shape})" if array.ndim else numbers
    if isinstance(value, dict):
        return "\n".join(f"{key}: {_text(item, digits)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        items = [_text(item, digits) for item in value[:30]]
        if len(value) > 30:
            items.append("...")
        separator = ",\n" if any("shape" in item for item in items) else ", "
        if isinstance(value, tuple) and len(items) == 1:
            return f"({items[0]},)"
        return ("[{}]" if isinstance(value, list) else "({})").format(separator.join(items))
    if isinstance(value, float | np.floating):
        return f"{value:.{digits + 2}g}"
    if isinstance(value, np.generic):
        return str(value)
    if hasattr(value, "__name__"):
        return str(value.__name__)
    text = repr(value)
    return f"a {type(value).__name__}" if " at 0x" in text else text


def glimpse(value: Any) -> str:
    """`value` on one line, with an array's shape first."""
    if is_array(value) and value.ndim:
        flat = to_host(value).reshape(-1)
        numbers = ", ".join(_text(number, 2) for number in flat[:6])
        return f"shape {value.shape} {value.dtype}: {numbers}{', ...' if flat.size > 6 else ''}"
    if isinstance(value, list | tuple) and any(map(_holds_array, value)):
        return outline(value)
    text = " ".join(show(value).split())
    return text if len(text) <= 70 else f"{text[:70]} ..."


def outline(value: Any) -> str:
    """What kind of thing `value` is, in words that can follow "is"."""
    if value is None:
        return "None"
    if is_array(value) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        if len(value) <= 4 and not any(map(_holds_array, value)):
            items = (list if isinstance(value, list) else tuple)(
                it.item() if isinstance(it, np.generic) else it for it in value
            )
            return f"the {type(value).__name__} {reprlib.repr(items)}"
        return f"a {type(value).__name__} of {len(value)} item{'' if len(value) == 1 else 's'}"
    for kinds, word in (
        (bool | np.bool_, "the truth value"),
        (int | np.integer, "the whole number"),
        (float | np.floating, "the float"),
        (str, "the text"),
    ):
        if isinstance(value, kinds):
            return f"{word} {float(value) if word == 'the float' else glimpse(value)}"
    if isinstance(value, bytes | bytearray):
        return f"{len(value)} bytes"
    return "a function that has not been called" if callable(value) else f"a {type(value).__name__}"


def is_array(value: Any) -> bool:
    """Whether `value` is an array, on the host or on a device."""
    return isinstance(value, np.ndarray) or array_module(value) is not np


def _holds_array(value: Any) -> bool:
    return is_array(value) or (isinstance(value, list | tuple) and any(map(is_array, value)))
