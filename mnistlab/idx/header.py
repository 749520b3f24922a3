"""The header of an IDX file, which says what array the rest of the file holds.

    00 00 08 03   00 00 ea 60   00 00 00 1c   00 00 00 1c   then the values,
    ----- -- --   -----------   -----------   -----------   last index fastest
    zeros |  |    60000         28            28
          |  three dimensions, so three sizes follow
          the type of the values: uint8

Every number wider than a byte is big-endian: its most significant byte comes first.
"""

import math
import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mnistlab._checks import require_index
from mnistlab.errors import SettingError

TYPES: dict[int, np.dtype] = {
    0x08: np.dtype("uint8"),
    0x09: np.dtype("int8"),
    0x0B: np.dtype("int16"),
    0x0C: np.dtype("int32"),
    0x0D: np.dtype("float32"),
    0x0E: np.dtype("float64"),
}
TYPE_BYTES = {dtype: type_byte for type_byte, dtype in TYPES.items()}


def starts_like_idx(data: bytes) -> bool:
    """Whether `data` opens with an IDX magic number: two zeros, then a known type."""
    return len(data) >= 4 and data[:2] == b"\0\0" and data[2] in TYPES


class Field(NamedTuple):
    """One run of header bytes, and what it means."""

    offset: int
    data: bytes
    name: str
    meaning: str


@dataclass(frozen=True)
class Header:
    """The type and shape of the array in an IDX file."""

    dtype: np.dtype
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        """Bytes in the header: four of magic number, and four for each dimension."""
        return 4 + 4 * len(self.shape)

    @property
    def record_size(self) -> int:
        """Bytes in one record, such as one image."""
        return math.prod(self.shape[1:]) * self.dtype.itemsize

    @property
    def body_size(self) -> int:
        """Bytes of values after the header. Python's integers cannot overflow here."""
        return math.prod(self.shape) * self.dtype.itemsize

    def offset_of(self, *index: int) -> int:
        """The position in the file of the value at `index`, such as (image, row, column)."""
        if len(index) != len(self.shape):
            raise SettingError(f"Give one index for each size in {self.shape}, not {index}.")
        position = 0
        for place, length in zip(index, self.shape, strict=True):
            position = position * length + require_index(place, length, "that dimension")
        return self.size + position * self.dtype.itemsize

    def to_bytes(self) -> bytes:
        """The header as a file stores it."""
        rank = len(self.shape)
        return struct.pack(f">HBB{rank}I", 0, TYPE_BYTES[self.dtype], rank, *self.shape)

    def fields(self) -> list[Field]:
        """Every byte of the header, grouped and explained."""
        data, rank = self.to_bytes(), len(self.shape)
        fields = [
            Field(0, data[:2], "zeros", "every IDX file starts with two zero bytes"),
            Field(2, data[2:3], "type", f"each value is of type {self.dtype}"),
            Field(3, data[3:4], "dimensions", f"{rank}, and a size follows for each"),
        ]
        units = ["records", "rows", "columns"] if rank == 3 else ["records"] + ["values"] * rank
        for axis, length in enumerate(self.shape):
            start = 4 + 4 * axis
            meaning = f"{length:,} {units[axis]}"
            fields.append(Field(start, data[start : start + 4], f"size {axis}", meaning))
        return fields

    def explain(self) -> str:
        """The header byte by byte, as a table."""
        rows = [(f.offset, f.data.hex(" "), f.name, f.meaning) for f in self.fields()]
        rows.append((self.size, "...", "values", f"{self.body_size:,} bytes, last index fastest"))
        table = [("offset", "bytes", "field", "meaning"), *rows]
        return "\n".join("{:>6}  {:<11}  {:<10}  {}".format(*row) for row in table)

    def __str__(self) -> str:
        if len(self.shape) > 8:
            return f"{self.dtype} in {len(self.shape)} dimensions"
        return f"{' x '.join(map(str, self.shape)) or 'a single'} {self.dtype}"
