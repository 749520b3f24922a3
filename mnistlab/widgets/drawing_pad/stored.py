"""The drawings that a learner has left in a folder, over however many sittings.

    my-digits/, my-digits-2/, ...        saved by a pad, each with all that it had at the time
    my-images-1.idx and my-labels-1.idx  saved by lesson 9, and numbered in the same way
    my-drawings/12-label-7.idx           the twelfth entry of a pad that remembers: a 7 was kept
    my-drawings/13-discarded.idx         and the thirteenth: this drawing is not to come back

Files are only ever added, so two pads can share a folder, and a crash loses nothing.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mnistlab._folders import make_folder
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx import read_idx, write_idx

Drawing = tuple[np.ndarray, int]

SHAPE = (28, 28)
IMAGES_FILE, LABELS_FILE = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"
NAMES_FILE, JOURNAL = "class_names.json", "my-drawings"
# The first edition of lesson 9 saved its thirty samples as my-images-N.idx. They are nobody's.
_SAMPLES_DIGEST = "05964145040386b4839a0cf895051ee3c59c33819524894d0634f56daf228f01"


def read_drawings(folder: Path) -> tuple[list[Drawing], list[str]]:
    """Each drawing once, with its latest label; and a sentence for each file that was left out."""
    found: dict[bytes, Drawing] = {}
    problems = []
    for images_file, labels_file in _saved_pairs(folder):
        try:
            images, labels = read_idx(images_file), read_idx(labels_file)
            _require_drawings(images, labels, images_file.name)
        except MnistlabError as error:
            problems.append(f"Left out {images_file.relative_to(folder)}. {error}")
            continue
        if hashlib.sha256(images.tobytes()).hexdigest() != _SAMPLES_DIGEST:
            for image, label in zip(images, labels.tolist(), strict=True):
                found[image.tobytes()] = image, label

    for entry, path in _numbered(folder / JOURNAL, r"(\d+)-(?:label-(\d+)|discarded)\.idx"):
        try:
            image = read_idx(path)
            _require_drawings(image[None], np.zeros(1, int), path.name)
        except MnistlabError as error:
            problems.append(f"Left out {path.relative_to(folder)}. {error}")
            continue
        found.pop(image.tobytes(), None)
        if entry[2]:
            found[image.tobytes()] = image, int(entry[2])
    return list(found.values()), problems


def record(folder: Path, image: np.ndarray, label: int | None) -> None:
    """Note that `image` was kept with `label`, or discarded if that is None."""
    make_folder(folder / JOURNAL)
    numbers = [int(entry[1]) for entry, _ in _numbered(folder / JOURNAL, r"(\d+)-.*")]
    what = "discarded" if label is None else f"label-{label}"
    write_idx(folder / JOURNAL / f"{max(numbers, default=0) + 1}-{what}.idx", image)


def _saved_pairs(folder: Path) -> Iterator[tuple[Path, Path]]:
    for _, saved in _numbered(folder, r"my-digits(?:-(\d+))?"):
        if not (saved / NAMES_FILE).exists():  # With names, its labels stand for other things.
            yield saved / IMAGES_FILE, saved / LABELS_FILE
    for name, images_file in _numbered(folder, r"my-images-(\d+)\.idx"):
        yield images_file, folder / f"my-labels-{name[1]}.idx"


def _numbered(folder: Path, pattern: str) -> list[tuple[re.Match[str], Path]]:
    """What has a name that fits `pattern`, in the order of the number in its first group."""
    matches = [
        (name, path) for path in folder.glob("*") if (name := re.fullmatch(pattern, path.name))
    ]
    return sorted(matches, key=lambda match: int(match[0][1] or 0))


def _require_drawings(images: np.ndarray, labels: np.ndarray, name: str) -> None:
    if images.dtype != np.uint8 or images.shape[1:] != SHAPE:
        raise DataError(f"{name} does not hold uint8 images of 28 x 28.")
    if labels.shape != (len(images),) or labels.dtype.kind not in "iu" or (labels < 0).any():
        raise DataError(f"{name} has {len(images)} images, but not a label for each.")
