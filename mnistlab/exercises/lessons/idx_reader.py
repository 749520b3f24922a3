"""Lesson 02: reading the header and the values of any IDX file."""

import math
import struct
from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake

LESSON = "02_idx_reader"
TYPES: dict[int, np.dtype] = {
    0x08: np.dtype(">u1"),
    0x09: np.dtype(">i1"),
    0x0B: np.dtype(">i2"),
    0x0C: np.dtype(">i4"),
    0x0D: np.dtype(">f4"),
    0x0E: np.dtype(">f8"),
}
TYPE_BYTES = {dtype.name: type_byte for type_byte, dtype in TYPES.items()}

Parsed = tuple[Any, tuple[int, ...], int]


def sample_array(dtype: str, *shape: int) -> Array:
    """Values that are easy to follow, and partly negative where the type allows it."""
    values = np.arange(math.prod(shape)).reshape(shape) % 251 + 1
    return (values if dtype == "uint8" else values - 3).astype(dtype)


def header_bytes(array: Array, order: str = ">") -> bytes:
    """The header for `array`, with its sizes in the given byte order."""
    magic = bytes([0, 0, TYPE_BYTES[array.dtype.name], array.ndim])
    return magic + struct.pack(f"{order}{array.ndim}I", *array.shape)


def value_bytes(array: Array) -> bytes:
    """The values of `array`, big-endian."""
    return bytes(array.astype(array.dtype.newbyteorder(">")).tobytes())


def sample_file(dtype: str, *shape: int) -> bytes:
    """A sound IDX file that holds `sample_array`."""
    return header_bytes(sample_array(dtype, *shape)) + value_bytes(sample_array(dtype, *shape))


@exercise(
    LESSON,
    probes=[
        Probe(sample_file("uint8", 5)),
        Probe(sample_file("int16", 2, 3)),
        Probe(sample_file("uint8", 4, 2, 3)),
        Probe(b"\x1f\x8b" + sample_file("uint8", 5)[2:], edge=True, note="the zeros are missing"),
        Probe(b"\0\1" + sample_file("uint8", 5)[2:], edge=True, note="the second zero is missing"),
        Probe(b"\0\0\7" + sample_file("uint8", 5)[3:], edge=True, note="there is no type 07"),
        Probe(sample_file("uint8", 4, 2, 3)[:10], edge=True, note="the file ends inside its sizes"),
        Probe(b"", edge=True, note="an empty file"),
        Probe(b"\1\0" + sample_file("uint8", 5)[2:], edge=True, note="the first zero is missing"),
        Probe(b"\0\0\x08", edge=True, note="only three bytes"),
        Probe(sample_file("uint8", 4, 2, 3)[:16], edge=True, note="a sound header, and no more"),
    ],
    hints=[
        "Get sound files right first. The type is `TYPES[data[2]]`, the rank is `data[3]`, and "
        "the values start after 4 bytes of magic number and 4 more for each size.",
        '`struct.unpack(f">{rank}I", data[4:start])` gives the shape.',
        "Put each check before the line that needs it: `len(data) < 4` before you look at any "
        "byte, `data[2] not in TYPES` before you look it up, `len(data) < start` before `unpack`.",
    ],
)
def parse_header(data: bytes) -> Parsed:
    """(dtype, shape, offset of the first value). ValueError if the header is not sound."""
    if len(data) < 4 or data[0] != 0 or data[1] != 0 or data[2] not in TYPES:
        raise ValueError("This is not an IDX file.")
    rank = data[3]
    start = 4 + 4 * rank
    if len(data) < start:
        raise ValueError("The file ends inside its header.")
    return TYPES[data[2]], struct.unpack(f">{rank}I", data[4:start]), start


@mistake(parse_header, "little-endian")
def _(data: bytes) -> Parsed:
    """Your sizes have their bytes reversed. Without `>` at the front of its format, `struct`
    uses your processor's byte order and not the file's."""
    return TYPES[data[2]], struct.unpack_from(f"<{data[3]}I", data, 4), 4 + 4 * data[3]


@mistake(parse_header, "header of fixed length")
def _(data: bytes) -> Parsed:
    """The values start at 16 only when there are three sizes. Work out both the number of sizes
    and the start from the rank."""
    return *parse_header(data)[:2], 16


@mistake(parse_header, "header of fixed length")
def _(data: bytes) -> Parsed:
    return TYPES[data[2]], struct.unpack(">3I", data[4:16]), 16


@mistake(parse_header, "type byte not looked up")
def _(data: bytes) -> Parsed:
    """You return the type byte itself. numpy needs the dtype that it stands for: see `TYPES`."""
    return data[2], *parse_header(data)[1:]


@mistake(parse_header, "values demanded")
def _(data: bytes) -> Parsed:
    """You refuse a sound header because no values follow it. Later we hand this function only
    the start of a file, so look at the header alone."""
    if len(data) == parse_header(data)[2]:
        raise ValueError("There are no values.")
    return parse_header(data)


@mistake(parse_header, "zeros unchecked")
def _(data: bytes) -> Parsed:
    """Sound files are read correctly, but so is one that does not start with two zero bytes.
    Check both, and raise ValueError."""
    return parse_header(b"\0\0" + data[2:])


@mistake(parse_header, "damaged header unchecked")
def _(data: bytes) -> Parsed:
    """Sound files are read correctly, but a damaged header makes your function crash with some
    other error. Look for the damage first, and raise ValueError: the test below names the kind."""
    if data[:2] != b"\0\0":
        raise ValueError("This is not an IDX file.")
    return TYPES[data[2]], struct.unpack_from(f">{data[3]}I", data, 4), 4 + 4 * data[3]


@exercise(
    LESSON,
    probes=[
        Probe(sample_file("uint8", 5)),
        Probe(sample_file("uint8", 2, 3)),
        Probe(sample_file("uint8", 4, 2, 3)),
        *(Probe(sample_file(name, 2, 3, 4)) for name in TYPE_BYTES if name != "uint8"),
        Probe(sample_file("uint8", 2, 3, 4, 5)),
        Probe(sample_file("uint8", 2, 28, 28)),
        Probe(sample_file("uint8", 60000)),
        Probe(sample_file("uint8", 4, 2, 3)[:-1], edge=True, note="the last byte is missing"),
        Probe(sample_file("uint8", 4, 2, 3)[:-6], edge=True, note="the last image is missing"),
        Probe(sample_file("uint8", 4, 2, 3) + b"\7", edge=True, note="there is one byte too many"),
    ],
    hints=[
        "Start with `dtype, shape, start = parse_header(data)`. The values are `data[start:]`.",
        "They should take up `math.prod(shape) * dtype.itemsize` bytes. Raise ValueError if they "
        "take more or fewer.",
        "`np.frombuffer` turns those bytes and the dtype into a flat array. Give it its shape.",
    ],
    observe=lambda parse, data: _facts_of(parse(data)),
)
def parse_idx(data: bytes) -> Array:
    """The array in the bytes of an uncompressed IDX file. ValueError if the length is wrong."""
    dtype, shape, start = parse_header(data)
    promised, found = math.prod(shape) * dtype.itemsize, len(data) - start
    if found != promised:
        raise ValueError(f"The header promises {promised:,} bytes of values, but {found:,} follow.")
    return np.frombuffer(data[start:], dtype).reshape(shape)


def _facts_of(result: Any) -> dict[str, Any]:
    """Later lessons count on the type as well as the values. Either byte order will do."""
    is_array = isinstance(result, np.ndarray)
    kind = f"an array of {result.dtype.name}" if is_array else f"a {type(result).__name__}"
    return {"the result is": kind, "values": result}


def _values(data: bytes, dtype: Any = None, start: int | None = None, count: bool = False) -> Array:
    """The values, with the header's word overruled. `count` takes only as many as it promises."""
    stored, shape, after_header = parse_header(data)
    body = data[after_header if start is None else start :]
    return np.frombuffer(body, dtype or stored, math.prod(shape) if count else -1).reshape(shape)


@mistake(parse_idx, "header not skipped")
def _(data: bytes) -> Array:
    """Your first values are the bytes of the header. The values begin at the `start` that
    `parse_header` returns."""
    return _values(data, start=0, count=True)


@mistake(parse_idx, "not reshaped")
def _(data: bytes) -> Array:
    """The values are right, but still in one flat row. `reshape` leaves its array alone and
    returns a new one, so return what it gives you."""
    return parse_idx(data).reshape(-1)


@mistake(parse_idx, "header of fixed length")
def _(data: bytes) -> Array:
    """You skip 16 bytes, which is right only for rank 3. Use the `start` from `parse_header`."""
    return _values(data, start=16)


@mistake(parse_idx, "MNIST's sizes assumed")
def _(data: bytes) -> Array:
    """That works only for files with MNIST's sizes, such as 28 or 60,000. Take the whole shape
    from the header."""
    return parse_idx(data).reshape(-1, 28, 28)


@mistake(parse_idx, "MNIST's sizes assumed")
def _(data: bytes) -> Array:
    return parse_idx(data).reshape(60000, *parse_header(data)[1][1:])


@mistake(parse_idx, "type byte ignored")
def _(data: bytes) -> Array:
    """You read every value as one unsigned byte. The header's dtype says how many bytes make a
    value, and what they mean: give it to `np.frombuffer`."""
    return _values(data, "uint8")


@mistake(parse_idx, "type byte ignored")
def _(data: bytes) -> Array:
    return _values(data, "uint8", count=True)


@mistake(parse_idx, "values not byte-swapped")
def _(data: bytes) -> Array:
    """Single bytes are right, but wider values are read in your processor's byte order. The
    values are big-endian too, so keep the `>` in the dtype, as `TYPES` does."""
    return _values(data, parse_header(data)[0].newbyteorder("<"))


@mistake(parse_idx, "item size forgotten")
def _(data: bytes) -> Array:
    """You refuse sound files whose values are wider than a byte. The shape counts values, and
    the length counts bytes: each value takes `dtype.itemsize` of them."""
    return _values(data, "uint8").view(parse_header(data)[0])


@mistake(parse_idx, "rows and columns swapped")
def _(data: bytes) -> Array:
    """The values are all there, but rows and columns have changed places. The header lists the
    sizes in the order that `reshape` wants, and the last index changes fastest in both."""
    array = parse_idx(data)
    return array.reshape(-1).reshape(array.shape, order="F")


@mistake(parse_idx, "rows and columns swapped")
def _(data: bytes) -> Array:
    array = parse_idx(data)
    return array.reshape(array.shape[::-1])


@mistake(parse_idx, "length unchecked")
def _(data: bytes) -> Array:
    """Sound files are read correctly, but you also accept one whose length is not what its
    header promises. Too many bytes and too few both mean damage: raise ValueError."""
    return _values(data, count=True)


@mistake(parse_idx, "length unchecked")
def _(data: bytes) -> Array:
    dtype, shape, start = parse_header(data)
    return np.frombuffer(data[start:], dtype).reshape(-1, *shape[1:])
