"""Lesson 02, continued: fetching one record from an IDX file, and writing a file."""

import io
import math
import struct
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.idx_reader import (
    LESSON,
    TYPE_BYTES,
    TYPES,
    header_bytes,
    parse_header,
    parse_idx,
    sample_array,
    sample_file,
    value_bytes,
)

_LONGEST_HEADER = 4 + 4 * 255


@exercise(
    LESSON,
    probes=[
        Probe(sample_array("uint8", 5)),
        Probe(sample_array("uint8", 4, 2, 3)),
        *(Probe(sample_array(name, 2, 3)) for name in TYPE_BYTES),
        Probe(sample_array("uint8", 300)),
        Probe(sample_array(">i2", 3), edge=True, note="already big-endian, as from parse_idx"),
        Probe(sample_array("int64", 3), edge=True, note="IDX has no type for int64"),
    ],
    hints=[
        "Make three pieces and join them with `+`: the magic number, the sizes and the values.",
        "The magic number is `bytes([0, 0, type_byte, array.ndim])`, and the sizes come from "
        '`struct.pack(f">{array.ndim}I", *array.shape)`.',
        "`TYPES[type_byte]` is the big-endian dtype. Convert to it with `astype`, then `tobytes`.",
    ],
)
def encode_idx(array: Array) -> bytes:
    """The bytes of an IDX file that holds `array`. ValueError if IDX lacks its type."""
    if array.dtype.name not in TYPE_BYTES:
        raise ValueError(f"IDX has no type for {array.dtype.name}. Convert it with astype.")
    type_byte = TYPE_BYTES[array.dtype.name]
    magic = bytes([0, 0, type_byte, array.ndim])
    sizes = struct.pack(f">{array.ndim}I", *array.shape)
    return magic + sizes + array.astype(TYPES[type_byte]).tobytes()


@mistake(encode_idx, "sizes little-endian")
def _(array: Array) -> bytes:
    """Each of your sizes has its bytes reversed. Start the `struct` format with `>`."""
    return header_bytes(array, "<") + value_bytes(array)


@mistake(encode_idx, "sizes little-endian")
def _(array: Array) -> bytes:
    return header_bytes(array, "<") + array.tobytes()


@mistake(encode_idx, "values not byte-swapped")
def _(array: Array) -> bytes:
    """`tobytes` gives the bytes as they lie in memory, which is usually little-endian. Convert
    the array to the big-endian dtype in `TYPES` first."""
    return header_bytes(array) + array.tobytes()


@mistake(encode_idx, "bytes swapped blindly")
def _(array: Array) -> bytes:
    """You reverse each value's bytes whatever order they were in, which spoils an array that was
    big-endian already. `astype` with a big-endian dtype swaps only when it has to."""
    return header_bytes(array) + array.byteswap().tobytes()


@mistake(encode_idx, "type byte ignored")
def _(array: Array) -> bytes:
    """Your type byte is always 08, which means uint8. Look up the array's own type in
    `TYPE_BYTES`, and store the values as that type."""
    return encode_idx(array.astype(np.uint8))


@mistake(encode_idx, "type byte ignored")
def _(array: Array) -> bytes:
    return header_bytes(array.astype(np.uint8)) + array.tobytes()


@mistake(encode_idx, "type byte ignored")
def _(array: Array) -> bytes:
    return header_bytes(array.astype(np.uint8)) + value_bytes(array)


@mistake(encode_idx, "sizes of one byte")
def _(array: Array) -> bytes:
    """You wrote each size as a single byte, which cannot go past 255. A size takes four bytes,
    however small it is: use `struct.pack`."""
    return header_bytes(array)[:4] + bytes(array.shape) + value_bytes(array)


class _MeteredFile(io.FileIO):
    """A real file, so that `np.fromfile` works on it too, which counts the bytes read."""

    taken = 0

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self.taken += len(data)
        return data


def _fetch(read: Function, file: bytes, index: int, position: int = 0) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.idx")
        path.write_bytes(file)
        with _MeteredFile(path) as opened:
            opened.seek(position)
            record = read(opened, index)
    # Generous, because it is fair to read as much as the longest header without looking first.
    thrifty = opened.taken < 8 * _LONGEST_HEADER
    return {"record": record, "leaves most of a large file unread": thrifty}


_IMAGES = sample_file("uint8", 4, 2, 3)


@exercise(
    LESSON,
    probes=[
        Probe(_IMAGES, 0),
        Probe(_IMAGES, 3),
        Probe(sample_file("uint8", 5), 2),
        Probe(sample_file("int16", 5, 3), 2),
        Probe(sample_file("uint8", 3000, 2, 5), 2900),
        Probe(_IMAGES, 4, edge=True, note="there are 4 records, numbered 0 to 3"),
        Probe(_IMAGES, -1, edge=True, note="a negative index"),
        Probe(_IMAGES[:-1], 3, edge=True, note="the file ends inside this record"),
        Probe(_IMAGES, 1, 22, edge=True, note="an earlier read has left the file at offset 22"),
    ],
    hints=[
        "Go to offset 0, read 1,024 bytes, and give them to `parse_header`. The count is "
        "`shape[0]`, and one record has the shape `shape[1:]`.",
        "One record takes `size = math.prod(shape[1:]) * dtype.itemsize` bytes. Before yours come "
        "the header and `index` other records.",
        "Check the index, seek, read `size` bytes and check that you got them all. Then finish as "
        "you did in `parse_idx`.",
    ],
    observe=_fetch,
)
def read_record(file: BinaryIO, index: int) -> Array:
    """Record number `index` of an open IDX file, without reading the rest."""
    file.seek(0)
    dtype, shape, start = parse_header(file.read(1024))
    if not 0 <= index < shape[0]:
        raise IndexError(f"There is no record {index} in a file of {shape[0]:,}.")
    size = math.prod(shape[1:]) * dtype.itemsize
    file.seek(start + index * size)
    record = file.read(size)
    if len(record) < size:
        raise ValueError(f"The file ends before record {index} does.")
    return np.frombuffer(record, dtype).reshape(shape[1:])


def _layout(file: BinaryIO) -> tuple[int, int]:
    """Where the records start, and the bytes in each."""
    file.seek(0)
    dtype, shape, start = parse_header(file.read(_LONGEST_HEADER))
    return start, math.prod(shape[1:]) * dtype.itemsize


def _record_at(file: BinaryIO, offset: int) -> Array:
    like = read_record(file, 0)
    file.seek(offset)
    return np.frombuffer(file.read(like.nbytes), like.dtype).reshape(like.shape)


@mistake(read_record, "header not skipped")
def _(file: BinaryIO, index: int) -> Array:
    """You land too early, by the length of the header. `seek` counts from the start of the
    file, so add the offset at which the values start."""
    return _record_at(file, index * _layout(file)[1])


@mistake(read_record, "item size forgotten")
def _(file: BinaryIO, index: int) -> Array:
    """That works only when a value is one byte. `seek` and `read` count bytes, so multiply the
    number of values in a record by `dtype.itemsize`."""
    record = read_record(file, index)
    return np.frombuffer(record.tobytes()[: record.size], record.dtype).reshape(record.shape)


@mistake(read_record, "item size forgotten")
def _(file: BinaryIO, index: int) -> Array:
    return _record_at(file, _layout(file)[0] + index * read_record(file, 0).size)


@mistake(read_record, "index unchecked")
def _(file: BinaryIO, index: int) -> Array:
    """An index outside the file gets through, and a negative one returns part of the header as
    if it were data. Raise IndexError unless the index is at least 0 and below the count."""
    start, size = _layout(file)
    return _record_at(file, start + index * size)


@mistake(read_record, "whole file read")
def _(file: BinaryIO, index: int) -> Array:
    """The record is right, but you read the whole file to get it. Read the header, `seek` to
    the record, and tell `read` how many bytes you want."""
    file.seek(0)
    return parse_idx(file.read())[index]


@mistake(read_record, "not rewound")
def _(file: BinaryIO, index: int) -> Array:
    """That works once. But an open file remembers its place, so on the next call you look for
    the header wherever the last read stopped. Start with `file.seek(0)`."""
    parse_header(file.read(_LONGEST_HEADER))
    return read_record(file, index)
