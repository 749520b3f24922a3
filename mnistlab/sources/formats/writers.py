"""Writing a dataset in each of the forms that `load` reads, keeping its shape and order."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from mnistlab._files import replacing, write_text, writing
from mnistlab.data.labels import spelling_key
from mnistlab.data.ranges import BYTES
from mnistlab.data.splits import Splits
from mnistlab.errors import DataError
from mnistlab.idx import write_idx
from mnistlab.idx.streams import packing
from mnistlab.sources.formats.csv_columns import as_number


def _notes(data: Splits, usual_preparation: str = "") -> dict[str, Any]:
    """What `load` could not tell from the pixels and the labels alone."""
    notes: dict[str, Any] = {}
    classes = max(int(dataset.labels.max(initial=-1)) for dataset in data.values()) + 1
    if data.class_names != tuple(map(str, range(classes))):
        notes["class_names"] = data.class_names
    first, *others = data.values()
    if first.range_is_declared and all(it.pixel_range == first.pixel_range for it in others):
        notes["pixel_range"] = first.pixel_range
    if first.preparation != usual_preparation:
        notes["preparation"] = first.preparation
    return notes


def write_idx_folder(data: Splits, folder: Path) -> None:
    """Files named as MNIST's are."""
    with replacing(folder) as scratch:
        _begin_folder(scratch, _notes(data))
        for split, dataset in data.items():
            prefix = "t10k" if split == "test" else split
            labels = dataset.labels.astype(np.uint8 if len(data.class_names) <= 256 else np.int32)
            write_idx(scratch / f"{prefix}-images-idx3-ubyte.gz", dataset.images)
            write_idx(scratch / f"{prefix}-labels-idx1-ubyte.gz", labels)


def write_npz(data: Splits, path: Path) -> None:
    """Keras' layout: x_train, y_train, x_test and so on."""
    arrays: dict[str, Any] = _notes(data)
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
    # What has no note beside it is read as bytes, or as 0..1 or 0..16 if that is all there is.
    if dataset.range_is_declared and (dataset.pixel_range != BYTES or images.max(initial=0) < 128):
        ends = "{:g}..{:g}".format(*dataset.pixel_range)
        raise DataError(f"A CSV file cannot hold the pixel range {ends}. Use IDX or .npz.")
    cells = _label_cells(data.class_names)
    header = ["label", *(f"{r + 1}x{c + 1}" for r, c in np.ndindex(images.shape[1:]))]
    numerals = [str(value) for value in range(256)]
    with packing(path) as file:
        file.write(f"{','.join(header)}\n".encode())
        for image, label in zip(images, dataset.labels, strict=True):
            pixels = ",".join(map(numerals.__getitem__, image.tobytes()))
            file.write(f"{cells[label]},{pixels}\n".encode())


def write_picture_folder(data: Splits, folder: Path) -> None:
    """SPLIT/LABEL/POSITION.png. Folders are numbered, since not every class name can be a path."""
    from PIL import Image

    with replacing(folder) as scratch:
        _begin_folder(scratch, _notes(data, "grey"))
        for split, dataset in data.items():
            for label in np.unique(dataset.labels):
                (scratch / split / str(label)).mkdir(parents=True)
            for position, image in enumerate(_as_bytes(dataset.images, "picture")):
                path = scratch / split / str(dataset.labels[position]) / f"{position:06}.png"
                Image.fromarray(image).save(path)


def _begin_folder(folder: Path, notes: dict[str, Any]) -> None:
    folder.mkdir()
    for subject, value in notes.items():
        write_text(folder / f"{subject}.json", json.dumps(value))


def _label_cells(names: tuple[str, ...]) -> list[str]:
    """The class names as cells of a CSV file, if they would be read back as the same classes."""
    are_numerals = all(re.fullmatch("0|[1-9][0-9]{0,4}", name) for name in names)
    are_words = len({*map(spelling_key, names)}) == len(names) and all(
        as_number(name) is None and re.fullmatch(r"[^\s=+@-](.{0,253}\S)?", name) for name in names
    )
    if not (are_numerals or are_words):
        raise DataError(
            "A CSV file cannot hold these class names. They must all be whole numbers, or all be "
            "different words that a spreadsheet would not take for a formula. Use IDX or .npz."
        )
    return ['"{}"'.format(name.replace('"', '""')) if are_words else name for name in names]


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
