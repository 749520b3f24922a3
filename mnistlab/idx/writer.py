"""Writing IDX: the header, then the values, big-endian."""

from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from mnistlab._files import PathLike
from mnistlab.errors import DataError
from mnistlab.idx.header import TYPE_BYTES, Header
from mnistlab.idx.streams import packing

_CHUNK = 2**20  # Values are turned big-endian this many at a time, to keep the copy small.


def write_idx(path: PathLike | IO[bytes], array: ArrayLike) -> None:
    """Write `array` as an IDX file, whole or not at all; compressed for .gz, .xz and .bz2.

    `path` may also be a binary stream, which gets plain bytes and stays open. A type that IDX
    lacks is stored without loss, or refused: bool as uint8, float16 as float32, and other integers
    as int32 if every value fits.
    """
    try:
        values = np.asarray(array)
    except ValueError:
        raise DataError("IDX holds one rectangular array, but these rows differ in size.") from None
    header = Header(_stored_type(values), values.shape)
    if any(length >= 2**32 for length in header.shape):
        raise DataError(f"IDX stores each size in 32 bits, too few for the shape {header.shape}.")

    flat = values.reshape(-1)
    with packing(path) as output:
        output.write(header.to_bytes())
        for start in range(0, flat.size, _CHUNK):
            chunk = flat[start : start + _CHUNK]
            output.write(chunk.astype(header.dtype.newbyteorder(">")).tobytes())


def _stored_type(values: np.ndarray) -> np.dtype:
    dtype = values.dtype.newbyteorder("=")
    if dtype in TYPE_BYTES:
        return dtype
    if dtype == np.bool_:
        return np.dtype("uint8")
    if dtype == np.float16:
        return np.dtype("float32")
    if dtype.kind not in "iu":
        raise DataError(f"IDX has no type that holds {dtype}. Convert to integers or floats.")
    low, high = (int(values.min()), int(values.max())) if values.size else (0, 0)
    if low < -(2**31) or high >= 2**31:
        raise DataError(
            f"These {dtype} values run from {low:,} to {high:,}, too wide for int32, the widest "
            "integer in IDX. Convert them to float64, which is exact up to 2**53."
        )
    return np.dtype("int32")
