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
    "asarray", "range",
}  # fmt: skip
_SQUARED = frozenset(
    ["eye", "identity", "tri", "diag", "diagflat", "vander", "indices", "pad", "comb", "factorial"]
)
_EVERY_PAIR = frozenset(
    ["outer", "kron", "meshgrid", "einsum", "tensordot", "take", "join", "replace"]
)
_ARRAYS_ARE_COUNTS = frozenset(
    ["bincount", "repeat", "zeros", "ones", "empty", "full", "tile", "pad"]
)


# For these, `cost_of` is near the truth. For others it may take a seed or a bound for a count.
_SURE = {
    "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "matmul", "iadd", "isub",
    "imul", "ipow", "ilshift", "eq", "ne", "lt", "le", "gt", "ge", "getitem", "dot", "outer",
    "kron", "zeros", "ones", "empty", "full", "eye", "identity", "tile", "arange", "bytes",
    "bytearray", "standard_normal", "random", "rand", "randn", "permutation", "array", "asarray",
    "stack", "concatenate", "list", "tuple", "sum", "sorted", "max", "min",
}  # fmt: skip
_LEAVE_A_RANGE_ROLLED = ("len", "iter", "enumerate", "zip", "reversed")
_LONGEST_NUMBER = 2**15  # Bits. Far longer numbers take minutes to multiply.
_CONTAINERS = (list, tuple, set, dict)
_SCALARS = frozenset([int, float, bool, np.float64, np.float32, np.int64, np.uint8])


def size_of(value: Any, known: dict[int, float] | None = None) -> float:
    """Roughly how many numbers `value` holds. A list that holds itself has no end."""
    if isinstance(value, _ARRAYS):
        return int(value.size)
    if isinstance(value, int):
        return 1 if value.bit_length() <= _LONGEST_NUMBER else math.inf
    if isinstance(value, str | bytes | bytearray):
        return len(value)
    if isinstance(value, range):  # It takes no room, until numpy or a comparison unrolls it.
        length = max((value.stop - value.start) // value.step, 1)
        return length if length <= LARGEST else math.inf
    if not isinstance(value, _CONTAINERS):
        return 1
    items = value.values() if isinstance(value, dict) else value
    if _SCALARS.issuperset(map(type, items)):
        return 1 + len(items)
    known = {} if known is None else known
    if id(value) not in known:
        known[id(value)] = math.inf
        known[id(value)] = 1 + sum(size_of(item, known) for item in items)
    return known[id(value)]


def is_sure(function: Any) -> bool:
    """Whether a call of `function` really is about as large as `cost_of` says."""
    return _name_of(function) in _SURE


def _name_of(function: Any) -> str:
    return str(getattr(function, "__name__", "")).strip("_")


def cost_of(function: Any, arguments: list[Any]) -> float:
    """A generous bound on the size of what `function` would make from `arguments`."""
    name = _name_of(function)
    if name in ("pow", "ipow", "lshift", "ilshift") and [*map(type, arguments)] == [int, int]:
        left, right = arguments
        bits = (abs(left).bit_length() - 1) * right if "pow" in name else right * bool(left)
        return 1 if bits <= _LONGEST_NUMBER else math.inf
    is_quick = name in ("getitem", "setitem", "len", "append", "iadd")  # It looks at no items.
    parts = [part for argument in arguments if type(argument) is tuple for part in argument[:8]]
    for it in arguments + parts:
        is_range = isinstance(it, range)
        is_unread = name in _LEAVE_A_RANGE_ROLLED if is_range else is_quick
        size = 0 if is_unread else size_of(it)
        if size > LARGEST:
            return size
    if name in ("getitem", "setitem"):
        return _cost_of_indexing(*arguments[:2])
    if isinstance(owner := getattr(function, "__self__", None), (*_ARRAYS, str, bytes, np.ufunc)):
        arguments = [owner, *arguments]
    shapes = [it.shape for it in arguments if isinstance(it, _ARRAYS)]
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
    elif name in ("full", "eye", "identity"):
        arguments = arguments[:1]
    elif name == "arange":
        bounds = [it for it in arguments if isinstance(it, int | float | np.number)] or [0]
        start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
        return abs((float(stop) - float(start)) / (float(step) or 1))
    if name not in _NUMBERS_ARE_VALUES and not isinstance(function, np.ufunc):
        cost *= math.prod(_as_count(it, name in _ARRAYS_ARE_COUNTS) for it in arguments)
    return cost**2 if name in _SQUARED and (name not in ("diag", "pad") or cost > 2**14) else cost


def _as_count(value: Any, arrays_too: bool) -> float:
    """How many of something `value` could be asking for."""
    if isinstance(value, int | np.integer):
        return max(abs(int(value)), 1)
    if isinstance(value, tuple | list) and len(value) <= 8 and size_of(value) < 64:
        return math.prod(_as_count(item, arrays_too) for item in value)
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
