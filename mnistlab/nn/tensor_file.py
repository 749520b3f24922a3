"""The safetensors format, for arrays of floats. Its own library does not run in a browser.

8 bytes    the length of the header, little-endian
header     JSON: each tensor's type, shape and place, and text under "__metadata__"
the rest   the tensors' values, little-endian, one tensor after another
"""

import json
import math
from typing import Any, BinaryIO

import numpy as np

_TYPES: dict[str, np.dtype] = {"F32": np.dtype("<f4"), "F64": np.dtype("<f8")}
_LONGEST_HEADER = 100_000_000  # The format's own limit.


def write_tensors(file: BinaryIO, tensors: dict[str, np.ndarray], metadata: dict[str, str]) -> None:
    """Write a whole file."""
    header: dict[str, Any] = {"__metadata__": metadata}
    start = 0
    for name, tensor in tensors.items():
        place = [start, start := start + tensor.nbytes]
        kind = f"F{8 * tensor.itemsize}"
        header[name] = {"dtype": kind, "shape": tensor.shape, "data_offsets": place}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)  # So that other programs can use the values where they lie.
    file.write(len(text).to_bytes(8, "little") + text)
    for name, tensor in tensors.items():
        file.write(tensor.astype(_TYPES[header[name]["dtype"]]).tobytes())


def read_header(file: BinaryIO) -> tuple[dict[str, Any], dict[str, str]]:
    """The descriptions of the tensors, and the metadata."""
    length = int.from_bytes(file.read(8), "little")
    if length > _LONGEST_HEADER:
        raise ValueError("it does not start with the length of a header")
    header = json.loads(file.read(length))
    return header, header.pop("__metadata__", {})


def read_tensors(file: BinaryIO, header: dict[str, Any]) -> dict[str, np.ndarray]:
    """The tensors that follow the header. They must fill the rest of the file exactly."""
    values, tensors, start = file.read(), {}, 0
    for name, about in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        kind, shape = _TYPES[about["dtype"]], about["shape"]
        end = start + math.prod(map(int, shape)) * kind.itemsize
        if about["data_offsets"] != [start, end] or not start <= end <= len(values):
            raise ValueError(f"the values of {name} are not where its header says")
        tensors[name] = np.frombuffer(values[start:end], kind).reshape(shape).copy()
        start = end
    if start != len(values):
        raise ValueError("more bytes follow its last tensor")
    return tensors
