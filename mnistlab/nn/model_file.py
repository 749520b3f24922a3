"""The model file: safetensors, which holds only numbers and text, so opening one runs no code.

Tensors are `layers.N.weights` (inputs, outputs), `layers.N.bias` and `input_mean`. The metadata
has `format`, `format_version`, `settings` as JSON, and the tensors' `crc32`.
"""

import json
import math
import sys
import zlib
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from mnistlab._files import PathLike, as_path, open_file, writing
from mnistlab._limits import enough_memory, limits
from mnistlab.errors import DataError

FORMAT = "mnistlab.MLP"
FORMAT_VERSION = 2
ABOUT_THE_DATA = ("class_names", "image_shape", "pixel_range", "pixel_type", "preparation")
SETTINGS = ("sizes", "activation", "dropout", "seed", "dtype", *ABOUT_THE_DATA)
_NOT_IN_VERSION_1 = {"pixel_range": None, "preparation": ""}


def write_model(path: PathLike, state: dict[str, Any]) -> None:
    """Write a model's state, as `MLP.__getstate__` gives it."""
    from mnistlab.nn.tensor_file import write_tensors  # Only saving and loading need the format.

    tensors = {"input_mean": state["input_mean"]}
    shapes = _parameter_shapes(state["sizes"])
    for name, part in tensor_slices(state["sizes"]).items():
        tensors[name] = state["parameters"][part].reshape(shapes[name])
    settings = {name: state[name] for name in SETTINGS}
    if problem := _problem(settings, tensors):  # Never write a file that would not open again.
        raise DataError(f"This model cannot be saved: {problem}.")
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "preprocessing": "(pixels - low) / (high - low) - input_mean",
        "settings": json.dumps(settings),
        "crc32": _checksum(tensors),
    }
    with writing(path) as file:
        write_tensors(file, tensors, metadata)


def read_model(path: PathLike, activations: Collection[str]) -> dict[str, Any]:
    """Read and check a model's state. Its activation must be one of `activations`."""
    from mnistlab.nn.tensor_file import read_header, read_tensors

    path = as_path(path)
    with open_file(path) as file:
        head = file.read(9)
    limits.enforce("unpacked_bytes", path.stat().st_size, str(path))
    if head[8:] != b"{" and head.startswith((b"\x80", b"PK")):
        raise DataError(
            f"{path} looks like a pickle or a PyTorch checkpoint. Those are not opened, because "
            "loading one can run any code. Use a file written by model.save."
        )
    try:
        with enough_memory(str(path)), open_file(path) as file:
            header, metadata = read_header(file)
            _check_format(str(path), metadata)
            tensors = read_tensors(file, header)
        stored = json.loads(metadata["settings"])
        if metadata["format_version"] == "1":
            stored |= _NOT_IN_VERSION_1
        # A file that does not say learned from bytes, or else is given floats in its own range.
        had_bytes = stored["pixel_range"] in (None, [0, 255])
        stored.setdefault("pixel_type", "integer" if had_bytes else "float")
        settings = {name: stored[name] for name in SETTINGS}
        problem = _problem(settings, tensors)
        if settings["activation"] not in activations:
            problem = f"its activation {settings['activation']!r} is unknown"
        if not problem and metadata["crc32"] != _checksum(tensors):
            problem = "its weights do not match their checksum"
    except DataError:
        raise
    except (ValueError, OverflowError, TypeError, KeyError, AttributeError, RuntimeError) as error:
        problem = f"{type(error).__name__}: {error}"
    if problem:
        raise DataError(
            f"{path} is damaged or is not a model file ({problem}). "
            "Copy it again, or train and save a new model."
        )
    pieces = [tensors[name].reshape(-1) for name in _parameter_shapes(settings["sizes"])]
    return settings | {
        "parameters": np.concatenate(pieces),
        "input_mean": tensors["input_mean"],
        "class_names": tuple(settings["class_names"]),
        "image_shape": settings["image_shape"] and tuple(settings["image_shape"]),
        "pixel_range": settings["pixel_range"] and tuple(map(float, settings["pixel_range"])),
    }


def tensor_slices(sizes: Sequence[int]) -> dict[str, slice]:
    """Where each tensor lies in the flat parameter vector."""
    shapes = _parameter_shapes(sizes)
    ends = accumulate(map(math.prod, shapes.values()), initial=0)
    return {name: slice(*span) for name, span in zip(shapes, pairwise(ends), strict=True)}


def _parameter_shapes(sizes: Sequence[int]) -> dict[str, tuple[int, ...]]:
    """The name and shape of each tensor, in the order of the flat parameter vector."""
    shapes: dict[str, tuple[int, ...]] = {}
    for number, (inputs, outputs) in enumerate(pairwise(sizes)):
        shapes[f"layers.{number}.weights"] = (inputs, outputs)
        shapes[f"layers.{number}.bias"] = (outputs,)
    return shapes


def _checksum(tensors: dict[str, np.ndarray]) -> str:
    """Any bytes make plausible weights, so only a checksum shows that some have changed."""
    return f"{zlib.crc32(b''.join(tensors[name].tobytes() for name in sorted(tensors))):08x}"


def _check_format(name: str, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise DataError(f"{name} is a safetensors file, but not one written by model.save.")
    if int(metadata["format_version"]) > FORMAT_VERSION:
        raise DataError(
            f"{name} has format version {metadata['format_version']}, and this mnistlab reads up "
            f"to {FORMAT_VERSION}. Upgrade mnistlab."
        )


def _problem(settings: dict[str, Any], tensors: dict[str, np.ndarray]) -> str | None:
    """Say how the settings and tensors fail to describe one usable network, if they do."""
    sizes, names, image = settings["sizes"], settings["class_names"], settings["image_shape"]
    if len(sizes) < 2 or not all(type(size) is int and size > 0 for size in sizes):
        return "its layer sizes make no sense"
    expected = _parameter_shapes(sizes) | {"input_mean": (sizes[0],)}
    if {name: tensor.shape for name, tensor in tensors.items()} != expected:
        return f"its tensors do not fit the layer sizes {sizes}"
    if any(tensor.dtype.name != settings["dtype"] for tensor in tensors.values()):
        return f"its tensors are not all {settings['dtype']}"
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        return "its weights hold NaN or infinity"
    if len(names) != sizes[-1] or not all(isinstance(name, str) for name in names):
        return f"it needs {sizes[-1]} class names, as text"
    if image is not None and (
        [type(side) for side in image] != [int, int]
        or min(image) < 1
        or math.prod(image) != sizes[0]
    ):
        return f"its image shape {image} does not fit {sizes[0]} inputs"
    if (ends := settings["pixel_range"]) is not None and not _is_range(ends):
        return f"its pixel range {ends} is not a low and a high number"
    if settings["pixel_type"] not in ("", "integer", "float"):
        return f"its pixel type {settings['pixel_type']!r} is unknown"
    if settings["preparation"] not in ("", "grey", "digit"):
        return f"its preparation {settings['preparation']!r} is unknown"
    return None


def _is_range(ends: Any) -> bool:
    numbers = len(ends) == 2 and all(isinstance(end, int | float) for end in ends)
    return numbers and -sys.float_info.max < ends[0] < ends[1] < sys.float_info.max
