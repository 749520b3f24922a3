"""Pictures in folders. A picture's class is its folder, or what a table of labels says of it."""

import os
from collections import defaultdict

import numpy as np

from mnistlab.errors import DataError
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.hints import split_in
from mnistlab.sources.formats.label_tables import is_named_as_labels, labels_by_name
from mnistlab.sources.formats.parts import Part, Request

Folders = tuple[str, ...]

# Formats that cannot be read are listed too, so that they get an error and are not skipped.
_SUFFIXES = ".png .jpg .jpeg .bmp .gif .tif .tiff .webp .pgm .ppm .pbm .heic .heif .avif .svg"


def is_picture(entry: Entry) -> bool:
    """Whether the file is named as a picture."""
    return entry.suffix in _SUFFIXES.split()


def find_pictures(entries: list[Entry], tables: list[Entry], request: Request) -> list[Part]:
    """A part for each folder that is a split, and one for the pictures outside those."""
    split_folders, folders = {}, {}
    for entry in entries:
        split_folder, folders[entry] = _without_split(entry.parts[request.is_file : -1], request)
        if is_picture(entry):
            split_folders[entry] = split_folder

    listed: dict[Entry, tuple[str, Entry]] = {}
    for table in (it for it in tables if it.split or is_named_as_labels(it)):
        own = [it for it in split_folders if not table.split or it.split in (None, table.split)]
        for picture, label in labels_by_name(table, own).items() if own else ():
            listed[picture] = label, table
            split_folders[picture] = split_folders[picture] or table.split or ""

    groups = defaultdict(list)
    for picture, split_folder in split_folders.items():
        groups[split_folder].append(picture)
    parts, known = [], set[str]()
    for name, pictures in sorted(groups.items(), key=lambda it: split_in(it[0]) != "train"):
        try:
            if any(picture in listed for picture in pictures):
                part = _from_table(pictures, listed)
            else:
                part = _from_folders(pictures, folders, known, request)
        except DataError as doubt:
            part = _part(dict.fromkeys(pictures, ""))
            part.lacks_labels = str(doubt)
        part.split = split_in(name)
        parts.append(part)
    return parts


def _without_split(folders: Folders, request: Request) -> tuple[str, Folders]:
    """The nearest folder that is named as a split, and the others. The last is tried last."""
    own = [len(folders) - 1] if folders and request.label_column != "last" else []
    for depth in [*reversed(range(len(folders) - 1)), *own]:
        if split_in(folders[depth]):
            return folders[depth], folders[:depth] + folders[depth + 1 :]
    return "", folders


def _from_table(pictures: list[Entry], listed: dict[Entry, tuple[str, Entry]]) -> Part:
    table = next(listed[picture][1] for picture in pictures if picture in listed)
    if absent := [picture.name for picture in pictures if not listed.get(picture, [""])[0]]:
        raise DataError(f"{table.name} has no label for {absent[0]} ({len(absent):,} in all).")
    part = _part({picture: listed[picture][0] for picture in pictures})
    part.roles[table] = "labels"
    return part


def _from_folders(
    pictures: list[Entry], folders: dict[Entry, Folders], known: set[str], request: Request
) -> Part:
    """The classes are folders that lie side by side. `known` has those of the other splits."""
    paths = {folders[picture] for picture in pictures}
    wrappers = {path[:length] for path in paths for length in range(len(path))}
    leaves = paths - wrappers
    shared = [it for it in wrappers if all(path[: len(it)] == it for path in leaves)]
    parent = max(shared, key=len, default=())
    depth = len(parent)
    below = {entry: path[depth:] for entry, path in folders.items() if path[:depth] == parent}
    inside = [picture for picture in pictures if below.get(picture)]
    end = 0 if request.label_column == "first" else -1
    names = {below[picture][end] for picture in inside}

    # One folder alone may only hold the pictures, unless it is numbered or is a class elsewhere.
    is_plain = any(name.isdecimal() and name == inside[0].parts[-2] for name in names)
    if all(map(split_in, names)) or not (
        len(names) > 1 or is_plain or names <= known or request.label_column
    ):
        raise DataError(
            f"Pictures such as {pictures[0].name} have no labels. Put them in a subfolder for each "
            f"class, such as 7/{pictures[0].parts[-1]}, or list them in a labels.csv with the "
            "columns file and label. If their folder is their class, say so with "
            "label_column='last' (--label-column)."
        )
    if not request.label_column:
        _require_side_by_side(inside, below, request)
    known |= names

    part = _part({picture: below[picture][end] for picture in inside})
    empty = [path[0] for it, path in below.items() if len(path) == 1 and not it.parts[-1]]
    is_numbered = all(map(str.isdecimal, names))  # Then "New folder" is no class.
    part.empty_classes = [name for name in empty if name.isdecimal() or not is_numbered]
    return part


def _require_side_by_side(
    inside: list[Entry], below: dict[Entry, Folders], request: Request
) -> None:
    """Refuse folders within folders, and one among the classes that is named as a split."""
    doubtful = [picture for picture in inside if len(below[picture]) > 1]
    place = len(inside[0].parts), inside[0].parts[:-2]
    beside = [it for it in below if (len(it.parts), it.parts[:-2]) == place and is_picture(it)]
    doubtful += [picture for picture in beside if not below[picture]]
    if doubtful:
        raise DataError(
            f"In {request.name}, it is not clear which folder of {doubtful[0].path} is its class. "
            "Say which with label_column='first' or 'last' (--label-column), or leave other "
            "pictures out with select='...' (--select). If the first folders are splits, call them "
            "train, validation and test."
        )


def _part(labels: dict[Entry, str]) -> Part:
    labels = {picture: labels[picture] for picture in _in_order([*labels])}
    roles = {picture: f"class {label}" if label else "images" for picture, label in labels.items()}
    column = np.array([*labels.values()]) if all(labels.values()) else None
    part = Part("pictures", None, roles, lambda: ([*labels], column))
    part.row_title, part.row_names = "Picture", [picture.path for picture in labels]
    return part


def _in_order(pictures: list[Entry]) -> list[Entry]:
    """By number, if the files are numbered through all the classes; otherwise by path."""
    stems = {picture: os.path.splitext(picture.parts[-1])[0] for picture in pictures}
    if all(map(str.isdecimal, stems.values())) and len({*stems.values()}) == len(stems):
        return sorted(pictures, key=lambda picture: (len(stems[picture]), stems[picture]))
    return sorted(pictures, key=lambda picture: picture.parts)
