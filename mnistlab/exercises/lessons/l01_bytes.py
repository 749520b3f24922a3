"""Lesson 01: hexadecimal, byte order, the header of an IDX file, and the place of one pixel."""

import struct
from collections.abc import Sequence

from mnistlab.exercises.definition import Probe, exercise, mistake

LESSON = "01_bytes"
HEX_DIGITS = "0123456789abcdef"


def _header(type_byte: int, *shape: int) -> bytes:
    return struct.pack(f">HBB{len(shape)}I", 0, type_byte, len(shape), *shape)


@exercise(
    LESSON,
    probes=[
        Probe(28),
        Probe(96),
        Probe(234),
        Probe(255),
        Probe(8),
        Probe(0),
        *map(Probe, (15, 16, 0x23, 0x45, 0x79, 0xBD, 0xA0)),
    ],
    hints=[
        "28 is one sixteen and twelve left over. `//` and `%` find those two numbers for any byte.",
        "Both numbers are between 0 and 15, so each picks one character out of `HEX_DIGITS`. "
        "Join the two characters with `+`, the sixteens first.",
    ],
)
def to_hex(byte: int) -> str:
    """A byte as exactly two hexadecimal digits, such as "1c" or "08"."""
    sixteens, ones = byte // 16, byte % 16
    return HEX_DIGITS[sixteens] + HEX_DIGITS[ones]


@mistake(to_hex, "0x in front")
def _(byte: int) -> str:
    """`0x` tells Python that hexadecimal follows, but it is not part of the number. Return the
    digits alone, and always two of them."""
    return hex(byte)


@mistake(to_hex, "digits written in decimal")
def _(byte: int) -> str:
    """You found the sixteens and the ones, but `str` writes twelve as the two characters 12.
    A hexadecimal digit is one character: look it up in `HEX_DIGITS`."""
    return f"{byte // 16}{byte % 16}"


@exercise(
    LESSON,
    probes=[
        Probe(bytes.fromhex("00 00 01 02"), 0),
        Probe(bytes.fromhex("07 00 00 00 1c"), 1),
        Probe(bytes.fromhex("01 02 03 04 05 06 07"), 0),
        Probe(bytes.fromhex("00 00 08 03 00 00 ea 60 00 00 00 1c"), 4),
        Probe(
            bytes.fromhex("ff ff ff fe"), 0, edge=True, note="a number above two thousand million"
        ),
        Probe(
            bytes.fromhex("09 09 80 00 00 00"), 2, edge=True, note="exactly 2**31, at the very end"
        ),
    ],
    hints=[
        "Your four bytes are `data[offset]` to `data[offset + 3]`. The first is worth the most.",
        "Multiply them by `256**3`, `256**2`, 256 and 1, and add. Or start from 0 and, for each "
        "byte in turn, multiply what you have by 256 and add the byte.",
    ],
    exact_type=True,
)
def read_uint32(data: bytes, offset: int) -> int:
    """The big-endian unsigned number in the four bytes that start at `offset`."""
    number = 0
    for byte in data[offset : offset + 4]:
        number = number * 256 + byte  # The bytes so far move up one place.
    return number


@exercise(
    LESSON,
    probes=[
        Probe(bytes.fromhex("00 00 08 01")),
        Probe(bytes.fromhex("00 00 0d 02")),
        Probe(_header(0x08, 5, 2, 4)),
        Probe(bytes.fromhex("1f 8b 08 08"), edge=True, note="the start of a gzip file"),
        Probe(bytes.fromhex("00 3c 08 01"), edge=True, note="only the first byte is zero"),
        Probe(bytes.fromhex("3c 00 08 01"), edge=True, note="only the second byte is zero"),
        Probe(bytes.fromhex("00 01 08 01"), edge=True, note="the second byte is 01"),
        Probe(bytes.fromhex("01 00 08 01"), edge=True, note="the first byte is 01"),
        Probe(bytes.fromhex("00 00 0e 15"), edge=True, note="a rank above 16"),
    ],
    hints=[
        "No arithmetic is needed: each thing that you want is one byte. Positions count from 0.",
        "If `data[0]` or `data[1]` is not 0, raise the error. Otherwise return the next two "
        "bytes, with a comma between them.",
    ],
    parts=("type byte", "rank"),
    exact_type=True,
)
def decode_magic(data: bytes) -> tuple[int, int]:
    """(type byte, rank) from the start of an IDX file. ValueError if the zeros are missing."""
    if data[0] != 0 or data[1] != 0:
        raise ValueError("This is not an IDX file: it does not start with two zero bytes.")
    return data[2], data[3]


@mistake(decode_magic, "type and rank swapped")
def _(data: bytes) -> tuple[int, int]:
    """You have the right two bytes in the wrong order. The type comes first, then the rank."""
    return data[3], data[2]


@mistake(decode_magic, "type byte ignored")
def _(data: bytes) -> tuple[int, int]:
    """The type is 8 in all of MNIST's files, but not in every IDX file. Read it from `data`."""
    return 8, data[3]


@exercise(
    LESSON,
    probes=[
        Probe(_header(0x08, 5) + bytes([3, 1, 4, 1, 5])),
        Probe(_header(0x08, 2, 3) + bytes(range(1, 7))),
        Probe(_header(0x08, 4, 2, 3) + bytes(range(24))),
        Probe(_header(0x08, 300, 5, 7) + bytes(300 * 5 * 7)),
        Probe(_header(0x08, 2, 3, 4, 5) + bytes(120)),
        Probe(_header(0x0B, 3, 3, 3) + bytes(54), edge=True, note="sizes that are equal"),
        Probe(
            _header(0x08, 70_000, 0), edge=True, note="a size of 0, and one that takes three bytes"
        ),
    ],
    hints=[
        "`decode_magic` gives the rank, which is how many sizes there are to read.",
        "The sizes are at offsets 4, 8, 12 and so on. Which offset has size number `axis`, if "
        "`axis` counts from 0? Loop over `range(rank)`, and collect what `read_uint32` finds.",
    ],
    exact_type=True,
)
def read_shape(data: bytes) -> tuple[int, ...]:
    """The sizes in an IDX file's header, as a tuple, however many there are."""
    rank = decode_magic(data)[1]
    sizes = []
    for axis in range(rank):
        sizes.append(read_uint32(data, 4 + 4 * axis))
    return tuple(sizes)


@mistake(read_shape, "MNIST's sizes assumed")
def _(data: bytes) -> Sequence[int]:
    """28 and 60,000 are facts about one file, not about the format. Read every size from the
    header, so that your function works on any file."""
    return [read_uint32(data, 4)] + [28] * (data[3] - 1)


@mistake(read_shape, "MNIST's sizes assumed")
def _(data: bytes) -> Sequence[int]:
    return [read_uint32(data, 4), 28, 28]


@mistake(read_shape, "MNIST's sizes assumed")
def _(data: bytes) -> Sequence[int]:
    return [60000, 28, 28]


@exercise(
    LESSON,
    probes=[
        Probe((4, 2, 3), 0, 0, 0),
        Probe((4, 2, 3), 0, 0, 2),
        Probe((4, 2, 3), 0, 1, 0),
        Probe((4, 2, 3), 3, 1, 2),
        Probe((9, 5, 7), 6, 3, 4),
    ],
    hints=[
        "Count the bytes that come before the pixel: the header, the earlier images, the earlier "
        "rows of its own image, and the earlier pixels of its own row.",
        "Start with `count, height, width = shape`. A whole image takes `height * width` bytes, "
        "and a whole row takes `width`.",
    ],
    exact_type=True,
)
def pixel_offset(shape: Sequence[int], image: int, row: int, column: int) -> int:
    """Where one pixel's byte is, in a file of images with shape (count, height, width)."""
    _, height, width = shape
    return 16 + image * height * width + row * width + column


@mistake(pixel_offset, "header not skipped")
def _(shape: Sequence[int], image: int, row: int, column: int) -> int:
    """You counted from the first pixel, but an offset counts from the start of the file. The
    whole header comes first: the magic number and three sizes."""
    return pixel_offset(shape, image, row, column) - 16


@mistake(pixel_offset, "rows and columns swapped")
def _(shape: Sequence[int], image: int, row: int, column: int) -> int:
    """You have stored the image column by column. It is stored row by row: the next column is
    the very next byte, and the next row is a whole row's length away."""
    return pixel_offset(shape, image, column, row)


@mistake(pixel_offset, "28 assumed")
def _(shape: Sequence[int], image: int, row: int, column: int) -> int:
    """That is right for images of 28 by 28 only. Take the height and width from `shape`."""
    return pixel_offset((shape[0], 28, 28), image, row, column)
