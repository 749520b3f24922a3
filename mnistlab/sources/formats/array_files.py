"""IDX and .npy files: which hold images, which hold labels, and which belong together."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mnistlab.data.arrays import as_images, image_shape
from mnistlab.data.dataset import check_pair, holds_images
from mnistlab.data.labels import class_column
from mnistlab.errors import DataError, LimitError
from mnistlab.idx import Header, read_header, read_idx
from mnistlab.sources.formats import npy
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.hints import IMAGE_WORDS, LABEL_WORDS, words_in
from mnistlab.sources.formats.parts import Examples, Faults, Part, require_same
from mnistlab.sources.formats.unread_forms import require_readable, unread_form

_NAMED_LIKE_DATA = re.compile(
    r"(?i)(idx\d?([-._](ubyte|int))?|\.npy|[-._](images|labels))( ?\(\d+\))?(\.(gz|xz|bz2))*$"
)
# Such arrays have one number for each image, as labels do.
_NOT_LABELS = {"pred", "preds", "predicted", "predictions", "id", "ids", "index", "indices"}


@dataclass(eq=False)
class _File:
    """A file of images or labels, with any other files that claim to be the same one."""

    role: str
    header: Header
    copies: list[Entry]

    @property
    def entry(self) -> Entry:
        return self.copies[0]


def find_arrays(entries: list[Entry], faults: Faults, alone: bool) -> list[Part]:
    """A part for each file of images, with its file of labels. Names hint, and headers decide."""
    slots: dict[tuple[str, str | None, str], _File] = {}
    for entry in entries:
        try:
            require_readable(entry.name, entry.head or b"?")  # No head may mean damaged packing.
            header = header_of(entry)
            role = _role(entry, header)
        except (DataError, LimitError) as error:
            if (
                alone
                or _NAMED_LIKE_DATA.search(entry.parts[-1])
                or unread_form(entry.name, entry.head)
            ):
                faults.setdefault(entry, error)
            continue
        if role:
            slot = (entry.family, entry.split, role)
            slots.setdefault(slot, _File(role, header, [])).copies.append(entry)

    pairs, left = _pair_by([*slots.values()], lambda file: (file.entry.family, file.entry.split))
    counted, left = _pair_by(left, lambda file: (file.header.shape[0], file.entry.split))
    pairs += counted
    for file in left:
        if file.role == "labels":
            faults[file.entry] = DataError(_unpaired(file, left))
    parts = [_part(images, labels) for images, labels in pairs]
    return parts + [
        _part(file, None, _unpaired(file, left)) for file in left if file.role == "images"
    ]


def header_of(entry: Entry) -> Header:
    """The type and shape of the array in an IDX or .npy file."""
    with entry.open() as stream:
        is_npy = stream.head.startswith(npy.SIGNATURE)
        return npy.read_npy_header(stream) if is_npy else read_header(stream)


def _role(entry: Entry, header: Header) -> str | None:
    words = set(words_in(entry.parts[-1]))
    if header.shape[2:] == (1,):  # Column vectors.
        header = Header(header.dtype, header.shape[:2])
    is_flat = len(header.shape) == 2 and header.shape[1] > 1
    # Rows may be flat images or one-hot labels, so there the name counts.
    if is_flat and words & LABEL_WORDS:
        return "labels"
    if len(header.shape) > 2 or holds_images(header) or (is_flat and words & IMAGE_WORDS):
        try:
            image_shape(header.shape, header.dtype)
        except DataError as error:
            raise DataError(f"{entry.name}: {error}") from None
        return "images"
    return "labels" if header.shape and not words & _NOT_LABELS else None


def _pair_by(
    files: list[_File], key: Callable[[_File], object]
) -> tuple[list[tuple[_File, _File]], list[_File]]:
    """Pair the files that are the only images and the only labels with their `key`."""
    groups = defaultdict(list)
    for file in sorted(files, key=lambda file: file.role):
        groups[key(file)].append(file)
    pairs, left = [], []
    for group in groups.values():
        if [file.role for file in group] == ["images", "labels"]:
            pairs.append((group[0], group[1]))
        else:
            left += group
    return pairs, left


def _unpaired(file: _File, left: list[_File]) -> str:
    if all(other.role == file.role for other in left):
        missing = "labels" if file.role == "images" else "images"
        return f"{file.entry.name} has no file of {missing} to go with it. Add that file."
    listing = "".join(f"\n  {other.entry.name} ({other.header})" for other in left)
    return (
        f"It is not clear which of these belong together:{listing}\nChoose by a part of their "
        "names with select='...' (--select), or use Dataset.from_idx(images, labels)."
    )


def _part(images: _File, labels: _File | None, lacks_labels: str = "") -> Part:
    files = [images, labels] if labels else [images]
    return Part(
        "numpy" if images.entry.head.startswith(npy.SIGNATURE) else "IDX",
        images.entry.split or files[-1].entry.split,
        {entry: file.role for file in files for entry in file.copies},
        partial(_read_pair, images, labels),
        lacks_labels,
    )


def _read_pair(images: _File, labels: _File | None) -> Examples:
    pixels = _read(images)
    if labels is None:
        return pixels, None
    classes = _read(labels)
    headers = Header(pixels.dtype, pixels.shape), Header(classes.dtype, classes.shape[:1])
    check_pair(images.entry.name, headers[0], labels.entry.name, headers[1])
    return pixels, classes


def _read(file: _File) -> np.ndarray:
    def read_copy(entry: Entry) -> np.ndarray:
        if entry.head.startswith(npy.SIGNATURE):
            array = npy.read_npy(entry)
        else:
            with entry.open() as stream:
                array = read_idx(stream)
        return as_images(array) if file.role == "images" else class_column(array)

    array = read_copy(file.entry)
    for other in file.copies[1:]:
        require_same(file.entry.name, other.name, np.array_equal(array, read_copy(other)))
    return array
