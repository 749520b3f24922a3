"""Lesson 02: reading and writing any IDX file, and exposing the readers in `idx_suspects`.

An answer in the bug hunt is never compared with the reference's file. It is given to the suspect
and to the sound reader, and passes if they disagree. Each suspect has one fault, so only that can
be why.
"""

import io
import math
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Decorated, Function, Probe, exercise, mistake
from mnistlab.exercises.lessons import idx_suspects as suspects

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
        Probe(sample_file("uint8", 4, 2, 3)[:15], edge=True, note="the header lacks its last byte"),
        *(Probe(sample_file(name, 1, 2, 1, 2), edge=True, note=name) for name in TYPE_BYTES),
        Probe(b"\0\0\x0a" + sample_file("uint8", 5)[3:], edge=True, note="there is no type 0a"),
        Probe(b"\0\0\x08\1\xf0\0\1\0", edge=True, note="a size above two thousand million"),
        Probe(b"\0\0\x08\0", edge=True, note="a single value has no sizes at all"),
    ],
    hints=[
        "Get sound files right first. The type is `TYPES[data[2]]`, the rank is `data[3]`, and "
        "the values start after 4 bytes of magic number and 4 more for each size.",
        '`struct.unpack(f">{rank}I", data[4:start])` gives the shape.',
        "Put each check before the line that needs it: `len(data) < 4` before you look at any "
        "byte, `data[2] not in TYPES` before you look it up, `len(data) < start` before `unpack`.",
    ],
    parts=("dtype", "shape", "start"),
    exact_type=True,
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


@mistake(parse_header, "damaged header unchecked")
def _(data: bytes) -> Parsed:
    """A damaged header makes your function crash with some other error. Look for the damage
    first, and raise ValueError: the test below names the kind."""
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
        Probe(
            sample_file("uint8", 4, 2, 3) + bytes(6), edge=True, note="there is one image too many"
        ),
        Probe(sample_file("int16", 3) + b"\7", edge=True, note="there is half a value too many"),
        Probe(sample_file("uint8", 1, 3, 1), edge=True, note="sizes of 1"),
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
    promised = math.prod(shape) * dtype.itemsize
    found = len(data) - start
    if found != promised:
        raise ValueError(f"The header promises {promised} bytes of values, but {found} follow.")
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
    """Your own code does not refuse every file whose length is not what its header promises. Too
    many bytes and too few both mean damage. Test for both, and raise ValueError yourself: an error
    from numpy says nothing about a damaged file."""
    return _values(data, count=True)


@mistake(parse_idx, "length unchecked")
def _(data: bytes) -> Array:
    dtype, shape, start = parse_header(data)
    return np.frombuffer(data[start:], dtype).reshape(-1, *shape[1:])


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
        Probe(sample_array("uint16", 3), edge=True, note="IDX has no type for uint16"),
        Probe(np.zeros((70_000, 0), np.uint8), edge=True, note="a size that needs three bytes"),
        Probe(sample_array("int16", 2, 1, 3, 2).T, edge=True, note="four dimensions, transposed"),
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


@mistake(encode_idx, "one type for all values")
def _(array: Array) -> bytes:
    """The header is right, but you store the values as `">i2"`, whatever their type. Convert them
    to the dtype that `TYPES` has for this array's own type byte."""
    return header_bytes(array) + array.astype(">i2").tobytes()


class _MeteredFile(io.FileIO):
    """A real file, so that `np.fromfile` works on it too, which counts the bytes read."""

    taken = 0

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self.taken += len(data)
        return data


def _fetch(read: Function, file: bytes, index: int, position: int = 0) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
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
        Probe(_IMAGES[:-6], 3, edge=True, note="the file ends just before this record"),
        Probe(_IMAGES, 9, edge=True, note="there are 4 records, numbered 0 to 3"),
        Probe(sample_file("float32", 3, 1, 2, 2), 1, edge=True, note="four dimensions, of floats"),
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
    exact_type=True,
)
def read_record(file: BinaryIO, index: int) -> Array:
    """Record number `index` of an open IDX file, without reading the rest."""
    file.seek(0)
    dtype, shape, start = parse_header(file.read(1024))
    if not 0 <= index < shape[0]:
        raise IndexError(f"There is no record {index} in a file of {shape[0]}.")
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


Request = tuple[bytes, int]

_COMPLAINTS = ("not a file of images", "wrong length", "no such image")  # In the order of checking.
_BLANK = encode_idx(np.zeros((1, 28, 28), dtype=np.uint8))


def _verdict(suspect: suspects.Reader, request: object) -> str:
    match request:
        case (bytes() | bytearray() | memoryview() as file, int() | np.integer() as number):
            data, index = bytes(file), int(number)
        case _:
            return "cannot be run: they need the bytes of a file, and an index"
    sound = suspects.attempt(suspects.sound_reader, data, index)
    other = suspects.attempt(suspect, data, index)
    if not sound.agrees_with(other):
        return "disagree"
    if sound.action == "refuses":
        # The later complaint is the one that still stands between this file and a disagreement.
        return f"both refuse: {max(sound.complaint, other.complaint, key=_COMPLAINTS.index)}"
    if suspect is suspects.reader_f and 0x0D in data:
        return "both return the same image, because the byte that matters is in another"
    return "both return the same image"


def _hunt(suspect: suspects.Reader, *hints: str) -> Callable[[Decorated], Decorated]:
    """Declare an exercise that any exposing file passes, with the slips common to every hunt."""

    def observe(build: Function) -> dict[str, str]:
        return {"the two readers": _verdict(suspect, build())}

    def declare(reference: Decorated) -> Decorated:
        probe = Probe(note=f"your file and index, given to sound_reader and {suspect.__name__}")
        exercise(LESSON, [probe], hints, observe=observe)(reference)

        @mistake(reference, "not a file and an index")
        def _() -> bytes:
            """Return two things, with a comma between them: the bytes of a file, and the number
            of the image to ask for. `encode_idx` turns an array into bytes."""
            return _BLANK

        @mistake(reference, "not a file of images")
        def _() -> Request:
            """Both readers rightly refuse this at the header, so the fault is never reached. A
            file of images starts 00 00 08 03, and then has three sizes. With `encode_idx`, use a
            uint8 array of shape (count, height, width), even for one image."""
            return encode_idx(np.zeros((2, 3), dtype=np.uint8)), 0

        if suspect is not suspects.reader_d:

            @mistake(reference, "no such image")
            def _() -> Request:
                """Your index is outside the file, so both readers refuse, whatever else is wrong.
                Ask for an image that the header promises. The first is number 0."""
                return _BLANK, 1

        return reference

    return declare


@_hunt(
    suspects.reader_a,
    "Look at the two `struct` formats. What does one have that the other lacks?",
    "It reads the magic number in your processor's byte order. What does it then make of the "
    "bytes 00 00 08 03, with which every sound file of images starts?",
)
def expose_reader_a() -> Request:
    """A file and an index on which reader A and the sound reader disagree."""
    # It reads the magic number little-endian, so it refuses every sound file.
    return encode_idx(np.ones((1, 2, 3), dtype=np.uint8)), 0


@mistake(expose_reader_a, "damaged file")
def _() -> Request:
    """The length of your file is not what its header promises, so refusing it is right. To catch
    a reader that refuses too much, give it a file with nothing wrong."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_b,
    "The header has three sizes. How many of them does this reader use?",
    "Encode some images that are not 28 by 28.",
)
def expose_reader_b() -> Request:
    """A file and an index on which reader B and the sound reader disagree."""
    # It assumes 28 x 28. These images have 784 pixels too, so it does not even complain.
    return encode_idx(np.ones((1, 14, 56), dtype=np.uint8)), 0


@mistake(expose_reader_b, "too much like MNIST")
def _() -> Request:
    """Your images are 28 by 28, just like the ones that this reader was tested on. Find a number
    in its code that should have come from the header."""
    return _BLANK, 0


@mistake(expose_reader_b, "damaged file")
def _() -> Request:
    """Both readers refuse your file for its length. This fault needs no damage: a sound file
    will do, if it differs from MNIST in the right way."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_c,
    "Its length check asks whether any bytes are left over. Which kind of damage leaves none?",
    "`readinto` does not complain when the file runs out. Encode some images, and slice off the "
    "end of the bytes.",
)
def expose_reader_c() -> Request:
    """A file and an index on which reader C and the sound reader disagree."""
    # It ignores a short read, so the missing image comes back as the zeros it started with.
    return encode_idx(np.ones((2, 2, 3), dtype=np.uint8))[:-6], 1


@mistake(expose_reader_c, "nothing wrong with the file")
def _() -> Request:
    """This reader gets every sound file right. Its fault is to accept something that it should
    refuse, so damage your file after encoding it."""
    return _BLANK, 0


@mistake(expose_reader_c, "file too long")
def _() -> Request:
    """Your file is longer than its header promises, and this reader does notice bytes left
    over. What is the other way for a length to be wrong?"""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_d,
    "Count the checks that the sound reader makes, then count this reader's.",
    "Keep the file sound, and ask for an image that is not in it.",
)
def expose_reader_d() -> Request:
    """A file and an index on which reader D and the sound reader disagree."""
    # It never checks the index. Image -1 is whatever lies before image 0: the header.
    return encode_idx(np.ones((5, 2, 4), dtype=np.uint8)), -1


@mistake(expose_reader_d, "index in range")
def _() -> Request:
    """The file has that image, and this reader finds it. The request can be at fault as well as
    the file: which indices should be refused?"""
    return _BLANK, 0


@mistake(expose_reader_d, "damaged file")
def _() -> Request:
    """This reader checks the length properly, and refuses your file before it reaches its fault.
    Keep the file sound, and look at what it does with `index`."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_e,
    "`promised` is a uint32. What becomes of a product of `2**32` or more?",
    "You need no huge file, only a header that claims one. Write it yourself, with "
    '`struct.pack(">4I", 2051, count, height, width)`.',
    "Choose sizes whose product is `2**32` plus a little, and supply only that little.",
)
def expose_reader_e() -> Request:
    """A file and an index on which reader E and the sound reader disagree."""
    # It multiplies in 32 bits, where (2**30 + 1) * 2 * 2 = 2**32 + 4 wraps round to 4.
    return struct.pack(">4I", 2051, 2**30 + 1, 2, 2) + bytes([1, 2, 3, 4]), 0


@mistake(expose_reader_e, "nothing wrong with the file")
def _() -> Request:
    """Your sizes are small and honest, so their product fits in 32 bits. Write a header that
    claims far more than the file holds."""
    return _BLANK, 0


@mistake(expose_reader_e, "length does not match the wrapped product")
def _() -> Request:
    """Both readers see that the length is wrong. To fool this one, the number of bytes after the
    header must be exactly what it works out: `count * height * width % 2**32`."""
    return _BLANK + b"\0", 0


@_hunt(
    suspects.reader_f,
    'It opens the file without "rb", so Python treats it as text. What does text mode tidy up?',
    "Lines end in 0a on Linux and macOS, in 0d 0a on Windows, and in 0d on old Macs. Text mode "
    "turns all three into 0a. Choose your pixel values to suit.",
)
def expose_reader_f() -> Request:
    """A file and an index on which reader F and the sound reader disagree."""
    # It reads in text mode, which takes a pixel of 13 for the end of a line and makes it 10.
    return encode_idx(np.array([[[11, 12, 13, 14]]], dtype=np.uint8)), 0


@mistake(expose_reader_f, "no byte that text mode changes")
def _() -> Request:
    """All your bytes survive being read as text. Python's text mode changes only line endings,
    and 0a is what it changes them into. Which other byte can end a line?"""
    return _BLANK, 0


@mistake(expose_reader_f, "changed byte in another image")
def _() -> Request:
    """Your file does hold a byte that text mode changes, but not in the image that you ask for.
    Ask for the image that has it."""
    return encode_idx(np.array([[[1]], [[13]]], dtype=np.uint8)), 0


@mistake(expose_reader_f, "damaged file")
def _() -> Request:
    """Both readers refuse your file for its length. Keep it sound: the fault is set off by the
    values of certain bytes."""
    return _BLANK + b"\0", 0
