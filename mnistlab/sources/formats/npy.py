"""numpy's own array files, as found inside an .npz. Pickles are refused."""

import tokenize
import warnings

import numpy as np
from numpy.lib import format as npy_format

from mnistlab._limits import limits
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx import Header
from mnistlab.idx.streams import Stream

SIGNATURE = b"\x93NUMPY"


def read_npy_header(stream: Stream) -> tuple[Header, bool]:
    """The array's type and shape, and whether it is stored with its first index fastest."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if npy_format.read_magic(stream) == (1, 0):
                shape, fortran_order, dtype = npy_format.read_array_header_1_0(stream)
            else:
                shape, fortran_order, dtype = npy_format.read_array_header_2_0(stream)
    except MnistlabError:
        raise
    except (ValueError, TypeError, SyntaxError, IndexError, tokenize.TokenError) as error:
        raise DataError(f"{stream.name} has a damaged header ({error}). Save it again.") from None
    if dtype.hasobject:
        raise DataError(
            f"{stream.name} holds Python objects, which numpy stores as a pickle. Pickles are not "
            "opened, because loading one can run any code. Save arrays of numbers instead."
        )
    return Header(dtype, shape), fortran_order


def read_npy(stream: Stream) -> np.ndarray:
    """The array, if the file holds exactly what its header promises."""
    header, fortran_order = read_npy_header(stream)
    limits.enforce("unpacked_bytes", header.body_size, stream.name)
    try:
        body, found = stream.read_promised(header.body_size)
        found += len(stream.read(1))
        if found == header.body_size:
            # numpy would hand Python such text unchecked, and Python would fail on it later.
            if (
                header.dtype.kind == "U"
                and (body.view(header.dtype.str[0] + "u4") > 0x10FFFF).any()
            ):
                raise DataError(f"{stream.name} is damaged: its text is not Unicode.")
            return body.view(header.dtype).reshape(
                header.shape, order="F" if fortran_order else "C"
            )
    except MnistlabError:
        raise
    except (ValueError, TypeError, OverflowError):
        raise DataError(f"{stream.name} describes an array that cannot exist: {header}.") from None
    raise DataError(
        f"{stream.name} is damaged: its header ({header}) promises {header.body_size:,} bytes, but "
        f"{'more' if found > header.body_size else f'only {found:,}'} follow. Copy it again."
    )
