"""Reading IDX: the whole array, or only the records asked for. Never part of a damaged file."""

import math
import struct
import sys
import threading
from contextlib import ExitStack
from typing import Self

import numpy as np

from mnistlab._checks import require_index
from mnistlab._limits import enough_memory, limits
from mnistlab.errors import DataError, FileError
from mnistlab.idx import damage
from mnistlab.idx.header import TYPES, Header, starts_like_idx
from mnistlab.idx.streams import CutShortError, Source, Stream, unwrap

_MOST_DIMENSIONS = 64  # numpy's own limit.
_MOST_COUNTED = 2**26  # Unwanted bytes are counted for a message, but not for ever.


def read_idx(source: Source) -> np.ndarray:
    """Return the array in an IDX file: writable, and in this machine's byte order.

    `source` is a path, bytes or a binary stream, plain or compressed with gzip, xz or bzip2.
    """
    with unwrap(source) as stream:
        return _read_body(stream, _read_header(stream))


def read_header(source: Source) -> Header:
    """Return what the header of an IDX file claims, without checking the values behind it."""
    with unwrap(source) as stream:
        return _read_header(stream)


def _read_header(stream: Stream) -> Header:
    if not starts_like_idx(stream.head):
        raise damage.bad_magic(stream.name, stream.head)
    _, _, type_byte, rank = stream.read(4)
    sizes = stream.read(4 * rank)
    if len(sizes) < 4 * rank:
        raise damage.short_header(stream.name, 4 + len(sizes), 4 + 4 * rank)
    return Header(TYPES[type_byte], struct.unpack(f">{rank}I", sizes))


def _read_body(stream: Stream, header: Header) -> np.ndarray:
    _check_claim(stream, header)
    limits.enforce("unpacked_bytes", header.body_size, damage.name_with_shape(stream.name, header))
    try:
        body, found = stream.read_promised(header.body_size)
        # Reading on to the end also makes a decompressor verify its checksum.
        extra = stream.skip(_MOST_COUNTED)
    except CutShortError as error:
        expected = header.size + header.body_size
        raise DataError(f"{error} Its header ({header}) promises {expected:,} bytes.") from None
    if found + extra != header.body_size:
        raise damage.wrong_length(stream.name, header, found + extra, or_more=extra > _MOST_COUNTED)
    return _as_values(body, header.dtype).reshape(header.shape)


def _check_claim(stream: Stream, header: Header) -> None:
    """Hold the header against the size of its file, before any memory is set aside for it."""
    if stream.size is not None and stream.size != header.size + header.body_size:
        raise damage.wrong_length(stream.name, header, stream.size - header.size)
    if header.body_size > stream.largest_size:
        found = stream.skip(_MOST_COUNTED)
        raise damage.wrong_length(stream.name, header, found, or_more=found > _MOST_COUNTED)
    # A size of zero makes the body empty, however absurd the other sizes are.
    span = math.prod(length or 1 for length in header.shape) * header.dtype.itemsize
    if len(header.shape) > _MOST_DIMENSIONS or (span > sys.maxsize and not header.body_size):
        raise DataError(f"{stream.name} has a shape that no numpy array can have: {header}.")


def _as_values(body: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Reinterpret big-endian bytes as values in this machine's order, without a copy."""
    values = body.view(dtype)
    if dtype.itemsize > 1 and sys.byteorder == "little":
        values.byteswap(inplace=True)
    return values


class IDXFile:
    """An open IDX file, indexed like a list of its records. Made by `open_idx`."""

    def __init__(self, source: Source) -> None:
        with ExitStack() as opened:
            self._stream = opened.enter_context(unwrap(source))
            self.header = _read_header(self._stream)
            if not self.header.shape:
                raise DataError(f"{self._stream.name} holds one value, not records. Use read_idx.")
            if self._stream.size is None:
                self._whole: np.ndarray | None = _read_body(self._stream, self.header)
            else:
                self._whole = None
                _check_claim(self._stream, self.header)
            self._opened = opened.pop_all()
        self._closed = False
        self._lock = threading.Lock()  # A seek and its read must not be parted by another thread.

    def __len__(self) -> int:
        return self.header.shape[0]

    def __getitem__(self, index: int | slice) -> np.ndarray:
        if not isinstance(index, slice):
            return self._read(require_index(index, len(self), self._stream.name), 1)[0]
        wanted = range(len(self))[index]
        if wanted.step == 1 or not wanted:
            return self._read(max(wanted.start, 0), len(wanted))
        return np.concatenate([self._read(position, 1) for position in wanted])

    def _read(self, first: int, count: int) -> np.ndarray:
        stream, header = self._stream, self.header
        if self._closed:
            raise FileError(f"{stream.name} is closed. Read records inside the 'with' block.")
        if self._whole is not None:
            return self._whole[first : first + count].copy()
        with self._lock, enough_memory(stream.name):
            body = np.empty(count * header.record_size, dtype=np.uint8)
            stream.jump_to(header.size + first * header.record_size)
            if stream.readinto(body) < len(body):
                raise DataError(f"{stream.name} became shorter after it was opened.")
        return _as_values(body, header.dtype).reshape(count, *header.shape[1:])

    def close(self) -> None:
        """Release the file."""
        self._closed, self._whole = True, None
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"IDXFile({self._stream.name!r}, {self.header})"


def open_idx(source: Source) -> IDXFile:
    """Open an IDX file to read single records or slices: `with open_idx(path) as f: f[7]`.

    In a plain file only those records are read. A compressed file or a pipe cannot seek, so it
    is read whole, once.
    """
    return IDXFile(source)
