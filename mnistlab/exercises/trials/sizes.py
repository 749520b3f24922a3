"""How large a value is, and how large a call's result could be, before the call is made."""

import math
from typing import Any

import numpy as np

from mnistlab.backend import simulated

LARGEST = 2**20  # Numbers in any one value. Probes are far smaller.

_ARRAYS = (np.ndarray, simulated.ndarray)
# A number among the arguments of these is a value, and says nothing of the result's size.
_NUMBERS_ARE_VALUES = {
    "add", "sub", "truediv", "floordiv", "mod", "and", "or", "xor", "rshift", "eq", "ne", "lt",
    "le", "gt", "ge", "iadd", "isub", "itruediv", "ifloordiv", "imod", "iand", "ior", "ixor",
    "irshift", "abs", "append", "clip", "divmod", "float", "frombuffer", "get", "index", "insert",
    "int", "len", "isinstance", "max", "maximum", "min", "minimum", "pack", "reshape", "round",
    "seek", "sqrt", "str", "unpack_from", "where",
    "tuple", "list", "set", "sorted", "reversed", "enumerate", "zip", "extend", "sum", "array",
}  # fmt: skip
_SQUARED = frozenset(
    ["eye", "identity", "tri", "diag", "diagflat", "vander", "indices", "pad", "comb", "factorial"]
)
_EVERY_PAIR = frozenset(
    ["outer", "kron", "meshgrid", "einsum", "tensordot", "take", "join", "replace"]
)
_ARRAYS_ARE_COUNTS = frozenset(
    ["bincount", "repeat", "zeros", "ones", "empty", "full", "tile", "pad", "arange"]
)


def size_of(value: Any) -> int:
    """Roughly how many numbers `value` holds. Counting stops soon after `LARGEST`."""
    if isinstance(value, _ARRAYS):
        return int(value.size)
    if isinstance(value, int):
        return 1 if value.bit_length() < 4096 else LARGEST + 1  # Huge numbers multiply slowly.
    if isinstance(value, str | bytes | bytearray):
        return len(value)
    if isinstance(value, list | tuple | set | dict):
        total, pending = 0, [value]
        while pending and total <= LARGEST:  # A list may even hold itself.
            item = pending.pop()
            if isinstance(item, list | tuple | set | dict):
                total += 1
                pending += item.values() if isinstance(item, dict) else item
            else:
                total += size_of(item)
        return total
    return 1


def cost_of(function: Any, arguments: list[Any]) -> float:
    """A generous bound on the size of what `function` would make from `arguments`."""
    name = getattr(function, "__name__", "").strip("_")
    if name in ("pow", "ipow", "lshift", "ilshift") and all(type(it) is int for it in arguments):
        return math.inf if arguments[1:] and abs(arguments[1]) > 4096 else 1
    if isinstance(owner := getattr(function, "__self__", None), (*_ARRAYS, str, bytes, np.ufunc)):
        arguments = [owner, *arguments]
    shapes = [it.shape for it in arguments if isinstance(it, _ARRAYS)]
    if name == "getitem":
        return _cost_of_indexing(*arguments)
    if name in ("mul", "imul") and not any(
        isinstance(it, list | tuple | str | bytes) for it in arguments
    ):
        name = "add"  # No sequence is being repeated.

    cost: float
    if name in _EVERY_PAIR or name in ("mul", "imul"):
        cost = math.prod(max(size_of(it), 1) for it in arguments)
    elif name in ("matmul", "imatmul", "dot", "inner") and len(shapes) == 2 and all(shapes):
        cost = math.prod(shapes[0] + shapes[1]) // max(shapes[0][-1], 1) ** 2
    else:
        cost = _broadcast_size(shapes)
    if name in ("bytes", "bytearray"):  # One number is a count, but a list holds the values.
        arguments = [it for it in arguments if not isinstance(it, list | tuple)]
    if name not in _NUMBERS_ARE_VALUES and not isinstance(function, np.ufunc):
        cost *= math.prod(_as_count(it, name in _ARRAYS_ARE_COUNTS) for it in arguments)
    return cost**2 if name in _SQUARED and (name not in ("diag", "pad") or cost > 2**14) else cost


def _as_count(value: Any, arrays_too: bool) -> float:
    """How many of something `value` could be asking for."""
    if isinstance(value, int | np.integer):
        return max(abs(int(value)), 1)
    if isinstance(value, tuple | list) and len(value) <= 8 and size_of(value) < 64:
        return math.prod(_as_count(item, arrays_too) for item in value)
    if arrays_too and isinstance(value, float | np.floating):  # A bound or a step of `arange`.
        return max(abs(float(value)), 1 / abs(float(value) or 1))
    if arrays_too and isinstance(value, np.ndarray | list) and np.asarray(value).dtype.kind in "iu":
        counts = np.maximum(np.abs(np.asarray(value, dtype=float)), 1)
        return float(counts.prod() if counts.size <= 4 else counts.max())
    return 1


def _cost_of_indexing(value: Any, index: Any) -> int:
    parts = index if isinstance(index, tuple) else (index,)
    shapes = [np.shape(it) for it in parts if isinstance(it, (*_ARRAYS, list, range))]
    if not shapes or not isinstance(value, _ARRAYS):
        return 1
    return _broadcast_size(shapes) * math.prod(sorted(value.shape)[len(shapes) :])


def _broadcast_size(shapes: list[tuple[int, ...]]) -> int:
    rank = max(map(len, shapes), default=0)
    return math.prod(map(max, zip(*((1,) * (rank - len(it)) + it for it in shapes), strict=True)))
