"""The file that names numbered classes: a class_names.json, or an array in an .npz."""

import json

from mnistlab.data.labels import as_class_names
from mnistlab.errors import DataError
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.npy import read_npy

FILE_NAME = "class_names.json"


def holds_class_names(entry: Entry) -> bool:
    """Whether the file is named as a list of class names."""
    return entry.parts[-1].lower() in (FILE_NAME, "class_names.npy", "target_names.npy")


def read_class_names(entry: Entry) -> tuple[str, ...]:
    """The names, in class order."""
    with entry.open() as stream:
        try:
            as_json = entry.suffix == ".json"
            names = json.loads(stream.readall()) if as_json else read_npy(entry).tolist()
            if isinstance(names, list) and all(isinstance(name, str | int) for name in names):
                return as_class_names(names)
            return as_class_names(names if isinstance(names, dict) else None)
        except (ValueError, RecursionError):
            raise DataError(
                f'{entry.name} must be a list of names, such as ["cat", "dog"].'
            ) from None
