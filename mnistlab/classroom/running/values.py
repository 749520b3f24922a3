"""Python's values as JSON and bytes. Reading them runs no code, whatever the other side sent."""

import array
import builtins
import importlib
import io
import os
import tempfile
from collections import deque, namedtuple
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from mnistlab.backend import simulated

_AT_ONCE = 10_000  # Items of an iterator that are sent together. It may have no end.
_NUMBERS = complex, Fraction, Decimal
_FILES = io.BytesIO, io.RawIOBase, io.BufferedIOBase
_COLLECTIONS: dict[str, Any] = {it.__name__: it for it in (list, tuple, set, frozenset, deque)}
_FROM_PARTS: dict[str, Callable[..., Any]] = {
    **{it.__name__: it for it in (*_NUMBERS, range, slice, bytearray, dict)},
    "int": lambda text: int(text, 16),
    "path": Path,
    "dtype": np.dtype,
    "scalar": lambda values: values[()],
    "objects": lambda shape, items: np.fromiter(items, object).reshape(shape),
    "device": lambda values: simulated.ndarray(np.asarray(values)),
    "iterator": chain,
    "namedtuple": lambda name, fields, items: namedtuple(name, fields, rename=True)(*items),
}


class Others(Protocol):
    """Looks after whatever is not plain data. Such a thing stays where it is, under a number."""

    trusts_the_other_side: bool

    def number_of(self, thing: Any) -> int: ...
    def thing(self, number: int) -> Any: ...


@dataclass
class Parcel:
    """One message's values, on their way in or out.

    `shared` holds the changeable parts of a call's arguments, of which each side has a copy. The
    reply refers to those by position, so that a result can be an argument, or a view of one.
    """

    others: Others
    shared: Sequence[Any] = ()
    blobs: list[bytes] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._positions = {id(part): position for position, part in enumerate(self.shared)}
        self._arrays = [it for it in self.shared if type(it) is np.ndarray and it.flags.forc]

    def pack(self, value: Any) -> Any:
        """`value` for JSON. Its bytes go among the blobs. A subclass goes as its plain base."""
        if id(value) in self._positions:
            return ["shared", self._positions[id(value)]]
        for owner in self._arrays if type(value) is np.ndarray and value.base is not None else ():
            if np.may_share_memory(value, owner) and not value.dtype.hasobject:
                start = value.ctypes.data - owner.ctypes.data
                return self._made_of("view", value.shape, value.dtype, owner, start, value.strides)
        return self.pack_copy(value)

    def pack_copy(self, value: Any) -> Any:
        """The same, but with the content of `value` even if that is shared."""
        made_of = self._made_of
        match value:
            case np.ndarray() if value.dtype.hasobject:
                return made_of("objects", value.shape, list(value.flat))
            case np.ndarray():
                np.lib.format.write_array(file := io.BytesIO(), np.asarray(value))
                return made_of("array", file.getvalue())
            case np.generic():
                return made_of("scalar", np.asarray(value))
            case None | bool() | float() | str():
                return value
            case int():
                return made_of("int", hex(value))
            case bytes() | memoryview():
                self.blobs.append(bytes(value))
                return ["bytes", len(self.blobs) - 1]
            case bytearray():
                return made_of("bytearray", bytes(value))
            case tuple() if hasattr(value, "_fields"):
                return made_of("namedtuple", type(value).__name__, [*value._fields], [*value])
            case list() | tuple() | set() | frozenset() | deque() | array.array():
                kinds = (name for name, kind in _COLLECTIONS.items() if isinstance(value, kind))
                return made_of(next(kinds, "list"), *value)
            case dict():
                return made_of("dict", list(value.items()))
            case complex() | Fraction() | Decimal():
                kind = next(it for it in _NUMBERS if isinstance(value, it))
                return made_of(kind.__name__, str(value))
            case range() | slice():
                return made_of(type(value).__name__, value.start, value.stop, value.step)
            case PurePath():
                return made_of("path", str(value))
            case np.dtype():
                return made_of("dtype", value.descr if value.names else value.str)
            case type() if issubclass(value, np.generic) or value.__module__ == "builtins":
                return made_of("type", value.__name__)
            case simulated.ndarray():
                return made_of("device", value._values)
            case np.random.Generator() if _is_generator(value):
                return made_of("generator", value.bit_generator.state)
            case _ if isinstance(value, _FILES):
                return made_of("file", isinstance(value, io.BytesIO), *_content_of(value))
            case Iterator():
                items = [self.pack(item) for item in islice(value, _AT_ONCE)]
                rest = [["other", self.others.number_of(value)]] if len(items) == _AT_ONCE else []
                return ["iterator", ["list", *items], *rest]
            case ModuleType() if not self.others.trusts_the_other_side:
                return made_of("module", value.__name__)
        return ["other", self.others.number_of(value)]

    def _made_of(self, kind: str, *parts: Any) -> list[Any]:
        return [kind, *map(self.pack, parts)]

    def unpack(self, tree: Any) -> Any:
        """The reverse of `pack`."""
        match tree:
            case None | bool() | float() | str():
                return tree
            case ["bytes", int(position)]:
                return self.blobs[position]
            case ["shared", int(position)]:
                return self.shared[position]
            case ["other", int(number)]:
                return self.others.thing(number)
        kind, parts = tree[0], [*map(self.unpack, tree[1:])]
        match kind, parts:
            case "array", [bytes(content)]:
                return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
            case "view", [shape, np.dtype(hasobject=False) as dtype, owner, start, steps]:
                return np.ndarray(shape, dtype, owner, start, steps)  # It checks the bounds.
            case "type", [str(name)]:
                found = vars(builtins).get(name) or np.sctypeDict.get(name)
                return found if isinstance(found, type) else object
            case "generator", [state]:
                generator = np.random.default_rng(0)
                generator.bit_generator.state = state
                return generator
            case "file", [is_in_memory, content, position]:
                file = io.BytesIO() if is_in_memory else tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                _refill(file, content, position)
                return file
            case "module", [name] if self.others.trusts_the_other_side:
                return importlib.import_module(name)
        return _COLLECTIONS[kind](parts) if kind in _COLLECTIONS else _FROM_PARTS[kind](*parts)


def changeable_parts(value: Any) -> Iterator[Any]:
    """All in `value` that a function could change in place, in an order that packing keeps."""
    kinds = np.ndarray, simulated.ndarray, list, dict, set, deque, bytearray, array.array, *_FILES
    if isinstance(value, kinds) or _is_generator(value):
        yield value
    if isinstance(value, list | tuple | deque | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from changeable_parts(item)


def update(part: Any, after: Any) -> None:
    """Do to a part of an argument what a call did to its copy."""
    match part, after:
        case np.ndarray(), np.ndarray() if part.flags.writeable and part.size == after.size:
            part[...] = after.reshape(part.shape)
        case simulated.ndarray(), simulated.ndarray():
            update(part._values, after._values)
        case (dict(), dict()) | (set(), set()):
            part.clear()
            part.update(after)
        case (list(), list()) | (deque(), deque()) | (bytearray(), bytearray()):
            part.clear()
            part.extend(after)
        case np.random.Generator(), np.random.Generator():
            part.bit_generator.state = after.bit_generator.state
        case io.IOBase(), io.IOBase() if not part.closed:
            _refill(part, *_content_of(after))


def _is_generator(value: Any) -> bool:
    return type(value) is np.random.Generator and type(value.bit_generator) is np.random.PCG64


def _content_of(file: Any) -> tuple[bytes, int]:
    if file.closed or not (file.readable() and file.seekable()):
        return b"", 0
    file.flush()
    position = file.tell()
    if isinstance(file, io.BytesIO):
        return file.getvalue(), position
    with open(os.dup(file.fileno()), "rb", buffering=0) as copy:  # Its own `read` may be counting.
        place = copy.tell()
        copy.seek(0)
        content = copy.read()
        copy.seek(place)
    return content, position


def _refill(file: Any, content: bytes, position: int) -> None:
    if file.writable() and _content_of(file)[0] != content:
        file.seek(0)
        file.truncate()
        file.write(content)
    file.seek(position)
