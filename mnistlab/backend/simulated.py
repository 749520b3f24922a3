"""A stand-in for CuPy, for learning and testing GPU discipline without a GPU.

It computes with numpy, but keeps CuPy's rules: its arrays do not mix with numpy's, it offers
nothing that CuPy lacks, and it counts every transfer, wait and launch. It is not a GPU, and how
long it takes says nothing about one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

_CONSTANTS = "bool_ float16 float32 float64 inf int32 int64 newaxis pi uint8"
_CREATORS = "arange empty eye full linspace ones zeros"
_VIEWS = "ravel reshape squeeze swapaxes transpose"
_WAITERS = "bincount flatnonzero nonzero unique"  # The size of their result depends on the data.
_METHODS = "all any argmax argmin astype clip copy cumsum dot fill max mean min std sum take var"
_FUNCTIONS = """
    abs absolute add all allclose any argmax argmin argsort ascontiguousarray clip concatenate
    copy copyto cos cumsum divide dot einsum empty_like equal exp floor isfinite isnan log matmul
    max maximum mean min minimum multiply negative ones_like outer pad power roll sin sort sqrt
    square stack std subtract sum take take_along_axis tanh var vdot where zeros_like
"""
_ABSENT_OPTIONS = {"where", "initial"}
_ABSENT_FROM = {"take": {"mode"}, "astype": {"casting"}, "clip": {"min", "max"}}


@dataclass
class Counts:
    """What a stretch of code asked of the device. Every download is a wait as well."""

    uploads: int = 0
    downloads: int = 0
    bytes_moved: int = 0
    waits: int = 0
    launches: int = 0


_counters: list[Counts] = []


@contextmanager
def counting() -> Iterator[Counts]:
    """Count what the code in a `with` block asks of the device."""
    _counters.append(Counts())
    try:
        yield _counters[-1]
    finally:
        _counters.pop()


def _record(**amounts: int) -> None:
    for counts in _counters:
        for name, amount in amounts.items():
            setattr(counts, name, getattr(counts, name) + amount)


def _operand(value: Any, sequences: Any = tuple) -> Any:
    """Return the numpy value behind an operand, refusing one that lives on the host."""
    if isinstance(value, ndarray):
        return value._values
    if isinstance(value, sequences) and any(isinstance(v, ndarray | np.ndarray) for v in value):
        return type(value)(_operand(item) for item in value)
    if isinstance(value, np.ndarray | list | range):
        raise _mixed(value)
    return value


def _mixed(value: Any) -> TypeError:
    return TypeError(
        f"Unsupported type {type(value)}: host and device arrays do not mix. "
        "Upload it with xp.asarray(...) first."
    )


def _is_elementwise(function: Any) -> bool:
    owner = getattr(function, "__self__", None)  # Operators arrive as a ufunc's `__call__`.
    return (
        isinstance(function, np.ufunc)
        or (isinstance(owner, np.ufunc) and function.__name__ == "__call__")
        or function is np.where
    )


def _on_device(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(_on_device(item) for item in result)
    # Even a sum stays on the device, as an array with no dimensions.
    return ndarray(np.asarray(result)) if isinstance(result, np.ndarray | np.generic) else result


def _require_offered(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
    """Refuse the ways of calling a function that numpy allows and CuPy does not."""
    name = function.__name__
    absent = _ABSENT_OPTIONS | _ABSENT_FROM.get(name, set())
    if function is np.ndarray.clip:
        absent -= {"min", "max"}
    if options.get("kind") not in (None, "stable"):
        absent |= {"kind"}
    if _is_elementwise(function):
        absent |= {"order"}
        for argument in arguments:  # Elsewhere a tuple is a shape, or some axes.
            if isinstance(argument, tuple):
                raise _mixed(argument)
    for option in absent & options.keys():
        raise TypeError(f"CuPy's {name} does not take {option}={options[option]!r}.")
    if name in ("empty", "full", "ones", "zeros") and arguments:
        sizes = arguments[0] if isinstance(arguments[0], tuple) else arguments[:1]
        if any(isinstance(size, ndarray) for size in sizes):
            raise TypeError("A shape must be on the host. Download the size with int(...) first.")


def _uploaded(value: Any) -> Any:
    return asarray(value) if isinstance(value, np.ndarray | list | range) else value


def _offer(function: Callable[..., Any], **cost: int) -> Callable[..., Any]:
    """Wrap a numpy function so that it takes and returns device arrays, and is counted."""
    name = function.__name__

    def call(*arguments: Any, **options: Any) -> Any:
        _require_offered(function, arguments, options)
        if name == "take":  # CuPy uploads the indices.
            arguments = (arguments[0], *map(_uploaded, arguments[1:]))
        elif name == "arange":  # It must know the length before it can launch.
            arguments = tuple(it.item() if isinstance(it, ndarray) else it for it in arguments)
        # Only the functions that join arrays take a list of them.
        sequences = list | tuple if name in ("stack", "concatenate") else tuple
        operands = [_operand(argument, sequences) for argument in arguments]
        result = function(*operands, **{key: _operand(value) for key, value in options.items()})
        if cost.get("launches") and isinstance(result, bool | int | float):
            result = np.asarray(result)
        _record(**cost)
        out = options.get("out")
        return _on_device(result) if out is None else out[0] if isinstance(out, tuple) else out

    return call


def _index(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(_index(part) for part in key)
    key = _uploaded(key)  # CuPy accepts a host index, and uploads it every time.
    if isinstance(key, ndarray):
        _record(launches=1, waits=int(key.dtype == bool))
    return _operand(key)


class ndarray(NDArrayOperatorsMixin):
    """An array on the simulated device. Make one with `asarray`."""

    def __init__(self, values: np.ndarray) -> None:
        self._values = values

    def get(self) -> np.ndarray:
        """Download to a numpy array."""
        _record(downloads=1, waits=1, bytes_moved=self._values.nbytes)
        return self._values.copy()

    def item(self) -> Any:
        """Download a single number."""
        return self.get().item()

    def tolist(self) -> Any:
        """Download to nested lists."""
        return self.get().tolist()

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "dtype", "ndim", "size", "nbytes", "itemsize", "T"):
            return _on_device(getattr(self._values, name))
        if name in _METHODS.split() or name in _VIEWS.split():
            method = _offer(getattr(np.ndarray, name), launches=int(name in _METHODS.split()))
            return lambda *arguments, **options: method(self, *arguments, **options)
        raise AttributeError(f"The simulated backend's arrays have no {name!r}.")

    def __array__(self, *arguments: Any, **options: Any) -> np.ndarray:
        raise TypeError("A device array never becomes a numpy array silently. Use its .get().")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return _offer(getattr(ufunc, method), launches=1)(*inputs, **options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return __getattr__(function.__name__)(*arguments, **options)

    def __getitem__(self, key: Any) -> "ndarray":
        return ndarray(np.asarray(self._values[_index(key)]))

    def __setitem__(self, key: Any, value: Any) -> None:
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, ndarray | np.ndarray | list) for part in parts):
            value = _uploaded(value)  # CuPy does this for picked places, but not for a slice.
        self._values[_index(key)] = _operand(value)
        _record(launches=1)

    def __len__(self) -> int:
        return len(self._values)

    def __bool__(self) -> bool:
        return bool(self.get())

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def _number(self) -> Any:
        if self.ndim:
            raise TypeError("Only an array with no dimensions is a number. Use its .item().")
        return self.item()

    def __format__(self, specification: str) -> str:
        return format(self.get(), specification)

    def __repr__(self) -> str:
        return f"simulated {self.get()!r}"


def asarray(values: Any, dtype: Any = None) -> ndarray:
    """Upload `values`, unless they are on the device already."""
    if isinstance(values, ndarray):
        return values if dtype is None else values.astype(dtype, copy=False)
    if isinstance(values, list | tuple) and values and all(map(_is_on_device, values)):
        _record(launches=1)  # CuPy joins them where they are.
        return ndarray(np.array([asarray(item)._values for item in values], dtype=dtype))
    copy = np.array(values, dtype=dtype)
    _record(uploads=1, bytes_moved=copy.nbytes)
    return ndarray(copy)


def array(values: Any, dtype: Any = None) -> ndarray:
    """As `asarray`, but always a new array."""
    made = asarray(values, dtype)
    return made.copy() if made is values else made


def _is_on_device(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_on_device, value))
    return isinstance(value, ndarray)


def asnumpy(values: Any) -> np.ndarray:
    """Download `values`, unless they are on the host already."""
    return values.get() if isinstance(values, ndarray) else np.asarray(values)


def _default_rng(seed: int | None = None) -> SimpleNamespace:
    """CuPy's generator has no `permutation`, `shuffle`, `choice` or `normal`."""
    generator = np.random.default_rng(seed)
    names = ("integers", "random", "standard_normal", "uniform")
    return SimpleNamespace(**{name: _offer(getattr(generator, name), launches=1) for name in names})


random = SimpleNamespace(default_rng=_default_rng)
cuda = SimpleNamespace(Device=lambda: SimpleNamespace(synchronize=lambda: _record(waits=1)))


def __getattr__(name: str) -> Any:
    if name in _CONSTANTS.split():
        return getattr(np, name)
    if name in (*_VIEWS.split(), "ndim", "shape", "size"):
        return _offer(getattr(np, name))
    if name in f"{_CREATORS} {_FUNCTIONS} {_WAITERS}".split():
        return _offer(getattr(np, name), launches=1, waits=int(name in _WAITERS.split()))
    raise AttributeError(f"The simulated backend offers a part of CuPy, and {name!r} is not in it.")
