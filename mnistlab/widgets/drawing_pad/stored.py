"""The drawings that a learner has left in a folder, over however many sittings.

    my-digits/, my-digits-2/, ...        saved by a pad, each with all that it had at the time
    my-images-1.idx and my-labels-1.idx  saved by lesson 9 in version 0.1.0
    my-drawings/12-label-7.idx           the twelfth entry of a pad that remembers: a 7 was kept
    my-drawings/13-discarded.idx         and the thirteenth: this drawing is not to come back
    my-drawings/symbols/4-label-star.idx symbols have entries of their own, labelled by name

Files are only ever added, so two pads can share a folder, and a crash loses nothing.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from mnistlab._folders import make_folder
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx import read_idx, write_idx

Drawing = tuple[np.ndarray, int]

SHAPE = (28, 28)
IMAGES_FILE, LABELS_FILE = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"
NAMES_FILE, JOURNAL = "class_names.json", "my-drawings"
_SYMBOLS_JOURNAL = f"{JOURNAL}/symbols"
# The first edition of lesson 9 saved its thirty samples as my-images-N.idx. They are nobody's.
_SAMPLES_DIGEST = "05964145040386b4839a0cf895051ee3c59c33819524894d0634f56daf228f01"


class Digits:
    """The drawings in `folder` whose labels are numbers."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self) -> tuple[list[Drawing], list[str]]:
        """Each drawing once, with its latest label; and a sentence on whatever was left out."""
        found: dict[bytes, tuple[np.ndarray, str]] = {}
        problems = []
        for images_file, labels_file in _saved_pairs(self._folder):
            try:
                images, labels = read_idx(images_file), read_idx(labels_file)
                _require_drawings(images, labels, images_file.name)
            except MnistlabError as error:
                problems.append(f"Left out {images_file.relative_to(self._folder)}. {error}")
                continue
            if hashlib.sha256(images.tobytes()).hexdigest() != _SAMPLES_DIGEST:
                for image, label in zip(images, labels, strict=True):
                    found[image.tobytes()] = image, str(label)
        problems += _replay(self._folder, JOURNAL, r"\d+", found)
        return [(image, int(label)) for image, label in found.values()], problems

    def record(self, image: np.ndarray, label: int | None) -> None:
        """Note that `image` has `label`, or was removed if that is None."""
        _add_entry(self._folder / JOURNAL, image, None if label is None else str(label))

    def amend(self, image: np.ndarray, label: int | None) -> None:
        """As `record`, but only if the folder holds a copy of `image`."""
        if any(np.array_equal(image, copy) for copy, _ in self.read()[0]):
            self.record(image, label)


class Symbols:
    """The drawings in `folder` of the symbols called `names`.

    They are stored by name, so that a name can be added or moved without mislabelling any.
    """

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder, self._names = folder, list(names)

    def read(self) -> tuple[list[Drawing], list[str]]:
        """Each drawing once, with its latest label; and a sentence on whatever was left out."""
        found: dict[bytes, tuple[np.ndarray, str]] = {}
        problems = _replay(self._folder, _SYMBOLS_JOURNAL, r".+", found)
        drawings, others = [], Counter[str]()
        for image, name in found.values():
            if name in self._names:
                drawings.append((image, self._names.index(name)))
            else:
                others[name] += 1
        if others:
            tally = ", ".join(f"{name} ({count})" for name, count in others.items())
            problems.append(f"Still stored, but not among these symbols: {tally}.")
        return drawings, problems

    def record(self, image: np.ndarray, label: int | None) -> None:
        """Note that `image` has `label`, or was removed if that is None."""
        name = None if label is None else self._names[label]
        _add_entry(self._folder / _SYMBOLS_JOURNAL, image, name)


def _add_entry(journal: Path, image: np.ndarray, label: str | None) -> None:
    make_folder(journal)
    numbers = [int(entry[1]) for entry, _ in _numbered(journal, r"(\d+)-.*")]
    # A symbol may be called / or ?, which no file can be.
    what = "discarded" if label is None else f"label-{quote(label, safe='')}"
    write_idx(journal / f"{max(numbers, default=0) + 1}-{what}.idx", image)


def _replay(
    folder: Path, journal: str, labels: str, found: dict[bytes, tuple[np.ndarray, str]]
) -> list[str]:
    """Apply each entry to `found`, in order. Returns a sentence for each that was left out."""
    problems = []
    for entry, path in _numbered(folder / journal, rf"(\d+)-(?:label-({labels})|discarded)\.idx"):
        try:
            image = read_idx(path)
            _require_drawings(image[None], np.zeros(1, int), path.name)
        except MnistlabError as error:
            problems.append(f"Left out {path.relative_to(folder)}. {error}")
            continue
        if entry[2]:
            found[image.tobytes()] = image, unquote(entry[2])
        else:
            found.pop(image.tobytes(), None)
    return problems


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
