"""Writing a dataset in each of the forms that `load` reads, keeping its shape and order."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from mnistlab._files import replacing, write_text, writing
from mnistlab.data.splits import Splits
from mnistlab.errors import DataError
from mnistlab.idx import write_idx
from mnistlab.idx.streams import packing
from mnistlab.sources.formats.class_names import FILE_NAME


def has_names(data: Splits) -> bool:
    """Whether the class names say more than the labels do."""
    classes = max(int(dataset.labels.max(initial=-1)) for dataset in data.values()) + 1
    return data.class_names != tuple(map(str, range(classes)))


def write_idx_folder(data: Splits, folder: Path) -> None:
    """Files named as MNIST's are."""
    with replacing(folder) as scratch:
        _begin_folder(data, scratch)
        for split, dataset in data.items():
            prefix = "t10k" if split == "test" else split
            labels = dataset.labels.astype(np.uint8 if len(data.class_names) <= 256 else np.int32)
            write_idx(scratch / f"{prefix}-images-idx3-ubyte.gz", dataset.images)
            write_idx(scratch / f"{prefix}-labels-idx1-ubyte.gz", labels)


def write_npz(data: Splits, path: Path) -> None:
    """Keras' layout: x_train, y_train, x_test and so on."""
    arrays: dict[str, Any] = {"class_names": np.array(data.class_names)} if has_names(data) else {}
    for split, dataset in data.items():
        arrays |= {f"x_{split}": dataset.images, f"y_{split}": dataset.labels}
    with writing(path) as file:
        np.savez_compressed(file, **arrays)


def write_csv(data: Splits, path: Path) -> None:
    """One split, under the header label,1x1,1x2,..., which records the images' shape."""
    if len(data) > 1:
        raise DataError("A CSV file holds one split. Choose one, such as --split train.")
    [dataset] = data.values()
    images = _as_bytes(dataset.images, "CSV file")
    header = ["label", *(f"{r + 1}x{c + 1}" for r, c in np.ndindex(images.shape[1:]))]
    numerals = [str(value) for value in range(256)]
    with packing(path) as file:
        file.write(f"{','.join(header)}\n".encode())
        for image, label in zip(images, dataset.labels, strict=True):
            file.write(f"{label},{','.join(map(numerals.__getitem__, image.tobytes()))}\n".encode())


def write_picture_folder(data: Splits, folder: Path) -> None:
    """SPLIT/LABEL/POSITION.png. Folders are numbered, since not every class name can be a path."""
    from PIL import Image

    with replacing(folder) as scratch:
        _begin_folder(data, scratch)
        for split, dataset in data.items():
            for label in np.unique(dataset.labels):
                (scratch / split / str(label)).mkdir(parents=True)
            for position, image in enumerate(_as_bytes(dataset.images, "picture")):
                path = scratch / split / str(dataset.labels[position]) / f"{position:06}.png"
                Image.fromarray(image).save(path)


def _begin_folder(data: Splits, folder: Path) -> None:
    folder.mkdir()
    if has_names(data):
        write_text(folder / FILE_NAME, json.dumps(data.class_names))


def _as_bytes(images: np.ndarray, target: str) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        converted = images.astype(np.uint8, copy=False)
    if not np.array_equal(converted, images):
        raise DataError(
            f"A {target} holds whole numbers in 0..255, and cannot hold these {images.dtype} "
            f"pixels, which run from {images.min():g} to {images.max():g}. Use IDX or .npz."
        )
    return converted


WRITERS = {
    "idx": write_idx_folder,
    "npz": write_npz,
    "csv": write_csv,
    "pictures": write_picture_folder,
}
