"""Pictures in folders: which folder is a split, which is a class, and which only wraps them."""

import os
import re
from collections import Counter, defaultdict
from functools import partial
from typing import Any

import numpy as np

from mnistlab._limits import limits
from mnistlab.errors import DataError
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.hints import family_in, split_in
from mnistlab.sources.formats.parts import Examples, Part, Request

Folders = tuple[str, ...]

# Formats that cannot be read are listed too, so that they get an error and are not skipped.
_SUFFIXES = ".png .jpg .jpeg .bmp .gif .tif .tiff .webp .pgm .ppm .pbm .heic .heif .avif .svg"
_ILLUSTRATIONS = re.compile(
    r"(?i)(.*/)?(docs?(/.*)?|figures|figs|plots|assets|screenshots|previews?|results|[^/]+_files)"
)
_NO_CLASS = re.compile(r"(?i)images?|imgs?|data|unknown|unlabell?ed|(.*[-_ ])?(test|train).*")


def is_picture(entry: Entry) -> bool:
    """Whether the file is named as a picture."""
    return entry.suffix in _SUFFIXES.split()


def find_pictures(entries: list[Entry], request: Request) -> list[Part]:
    """A part for each folder that is a split, and one for the pictures outside those."""
    start = 1 if request.is_file else 0
    pictures = defaultdict(list)
    for entry in filter(is_picture, entries):
        pictures[entry.parts[start:-1]].append(entry)
    empty = [entry.parts[start:-1] for entry in entries if not entry.parts[-1]]

    groups: dict[Folders, dict[Folders, Folders]] = defaultdict(dict)
    for path, (split_folder, below) in _cut_at_splits([*pictures]).items():
        is_aside = not split_folder and _ILLUSTRATIONS.fullmatch("/".join(path))
        groups[split_folder][path] = () if is_aside else below

    parts, has_table = [], any(entry.suffix == ".csv" for entry in entries)
    for split_folder, paths in groups.items():
        classes = _class_folders(paths, {path: len(pictures[path]) for path in paths}, request)
        if len(groups) == len({*classes.values()}) == 1 and has_table:
            classes = {}  # The labels are more likely in the table, by file name.
        found = [(file, classes.get(path)) for path in classes or paths for file in pictures[path]]
        part = _part(split_in(split_folder[-1]) if split_folder else None, found, request)
        strays = [pictures[path][0].name for path in paths if path not in classes]
        if classes and strays:
            part.cautions.append(
                f"Pictures such as {strays[0]} are left out, since they seem to be in no class "
                "folder. If their folder is a class, put all the classes in a folder called train."
            )
        beside = {path[:-1] for path, name in classes.items() if path[-1] == name}
        part.empty_classes = [path[-1] for path in empty if path[:-1] in beside]
        if all(map(str.isdecimal, classes.values())):  # Then "New folder" is no class.
            part.empty_classes = [*filter(str.isdecimal, part.empty_classes)]
        parts.append(part)

    counts = Counter(
        role for part in parts if not part.lacks_labels for role in part.roles.values()
    )
    for part in parts:
        part.is_slight = len(counts) < 2 or counts.total() < 3 * len(counts)
    return parts


def _cut_at_splits(paths: list[Folders]) -> dict[Folders, tuple[Folders, Folders]]:
    """For each path: the folders down to its split, if any, and the ones that may be its class."""
    ends = {path: _split_depth(path) for path in paths}
    # The folders that hold a split's pictures directly, and those that hold named classes.
    above_splits = {path[:-1] for path, end in ends.items() if path and end == len(path)}
    above_classes = {
        path[:-1]
        for path, end in ends.items()
        if path and not (end or path[-1].isdecimal() or _ILLUSTRATIONS.fullmatch(path[-1]))
    }
    cuts = {}
    for path, end in ends.items():
        cuts[path] = path[:end], path[end:]
        if not path or end < len(path):
            continue
        if len(above_splits) > 1:  # cat/train/ and dog/train/
            cuts[path] = path[-1:], path[:-1]
        elif path[:-1] in above_classes and (family_in(path[-1]) or path[-1].lower() == "train"):
            cuts[path] = (), path  # train/ and test_tube/ are classes when they are beside bus/.
    return cuts


def _split_depth(path: Folders) -> int:
    """How deep a path's split is, or 0. The last folder is one only if no other can be."""
    depths = [depth for depth, name in enumerate(path, start=1) if split_in(name)]
    return max((depth for depth in depths if depth < len(path)), default=max(depths, default=0))


def _class_folders(
    paths: dict[Folders, Folders], sizes: dict[Folders, int], request: Request
) -> dict[Folders, str]:
    """The class of each folder that has one."""
    paths = {path: below for path, below in paths.items() if below}
    while wrapper := _wrapper(paths, sizes):
        paths = {
            path: below[1:] for path, below in paths.items() if below[0] == wrapper and below[1:]
        }

    nested = {
        (below[0], below[-1]) for below in paths.values() if below[1:] and family_in(below[-1])
    }
    inner = Counter(name for _, name in nested)
    doubtful = sorted(pair for pair in nested if inner[pair[1]] > 1 or pair[1].isdecimal())
    if doubtful and not request.label_column:
        raise DataError(
            f"In {request.name}, either folder of {'/'.join(doubtful[0])} could be the class. Say "
            "which with label_column='first' or 'last' (--label-column). If the first folders are "
            "splits, call them train, validation and test."
        )
    end = -1 if request.label_column == "last" else 0
    classes = {path: below[end] for path, below in paths.items()}
    names = {*classes.values()}
    if len(names) > 1:
        return {} if all(map(split_in, names)) else classes
    return {} if all(map(_NO_CLASS.fullmatch, names)) else classes


def _wrapper(paths: dict[Folders, Folders], sizes: dict[Folders, int]) -> str | None:
    """The folder that only wraps the classes: it holds every picture, or all but a stray few."""
    outer = {below[0] for below in paths.values() if below[1:]}
    if len(outer) != 1:
        return None
    inside = [path for path, below in paths.items() if below[0] in outer and below[1:]]
    strays = sum(sizes[path] for path, below in paths.items() if below[0] not in outer)
    are_few = len(inside) > 1 and strays <= min(10, sum(sizes[path] for path in inside) / 5)
    return outer.pop() if not strays or are_few else None


def _part(split: str | None, found: list[tuple[Entry, str | None]], request: Request) -> Part:
    found = _in_order(found)
    roles = {entry: f"class {label}" if label else "images" for entry, label in found}
    read = partial(_read, found, "digit" if request.prepare else "grey")
    part = Part("pictures", split, roles, read, len(found))
    part.row_title, part.row_names = "Picture", [entry.path for entry in roles]
    if roles[part.entry] == "images":
        part.lacks_labels = (
            f"Pictures such as {part.entry.name} have no labels. Put them in a subfolder for each "
            f"class, such as 7/{part.entry.parts[-1]}."
        )
    return part


def _in_order(pictures: list[tuple[Entry, Any]]) -> list[tuple[Entry, Any]]:
    """By number, if the files are numbered through all the classes; otherwise by path."""
    stems = [os.path.splitext(entry.parts[-1])[0] for entry, _ in pictures]
    if all(stem.isdecimal() for stem in stems) and len(set(stems)) == len(stems):
        order = sorted(range(len(stems)), key=lambda n: (len(stems[n]), stems[n]))
        return [pictures[n] for n in order]
    return sorted(pictures, key=lambda picture: picture[0].parts)


def _read(found: list[tuple[Entry, str | None]], preparation: str) -> Examples:
    from mnistlab.handwriting.model_input import read_picture  # Pillow is slow to import.

    entries, labels = zip(*found, strict=True)
    images: list[np.ndarray] = []
    for entry in entries:
        with entry.open() as stream:
            images.append(read_picture(stream.readall(), preparation, entry.name))
        limits.enforce("unpacked_bytes", images[0].size * len(entries), "The folder of pictures")
        if images[-1].shape != images[0].shape:
            raise DataError(
                f"{entry.name} has shape {images[-1].shape}, but {entries[0].name} has "
                f"{images[0].shape}. Pass prepare=True (--prepare) to make each picture a 28 x 28 "
                "digit like MNIST's, or give them all one size."
            )
    return np.stack(images), np.array(labels) if labels[0] else None
