"""numpy's own array files, as found inside an .npz. Pickles are refused."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy_format

from mnistlab._limits import limits
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx import Header
from mnistlab.idx.streams import Stream
from mnistlab.sources.formats.entries import Entry

SIGNATURE = b"\x93NUMPY"


def read_npy_header(stream: Stream) -> Header:
    """The array's type and shape."""
    with _explaining(stream.name):
        if npy_format.read_magic(stream) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(stream)
    if dtype.hasobject:
        raise DataError(
            f"{stream.name} holds Python objects, which numpy stores as a pickle. Pickles are not "
            "opened, because loading one can run any code. Save arrays of numbers instead."
        )
    return Header(dtype, shape)


def read_npy(entry: Entry) -> np.ndarray:
    """The array, if the file holds exactly what its header promises."""
    with entry.open() as stream:
        header = read_npy_header(stream)
    limits.enforce("unpacked_bytes", header.body_size, entry.name)
    with entry.open() as stream, _explaining(entry.name):
        if header.body_size > stream.largest_size:
            raise ValueError(f"its header promises {header}, more than the file can hold")
        array: np.ndarray = npy_format.read_array(stream, allow_pickle=False)
        if stream.read(1):
            raise ValueError(f"more follows than the {header} that its header promises")
        # numpy would hand Python such text unchecked, and Python would fail on it later.
        letters = array.tobytes() if array.dtype.kind == "U" else b""
        if (np.frombuffer(letters, array.dtype.byteorder + "u4") > sys.maxunicode).any():
            raise ValueError("its text is not Unicode")
    return array


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MnistlabError:
        raise
    except (ValueError, TypeError, SyntaxError, IndexError, OverflowError, TokenError) as error:
        raise DataError(f"{name} is damaged: {error}. Save or copy it again.") from None
