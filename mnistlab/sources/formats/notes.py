"""What a dataset says of itself: NAME.json beside its files, or the array NAME in its .npz."""

import json
from typing import Any

from mnistlab.data.labels import as_class_names
from mnistlab.data.ranges import as_range
from mnistlab.errors import DataError
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.npy import read_npy

_EXAMPLES = {
    "class_names": 'a list of names, such as ["cat", "dog"]',
    "pixel_range": "a low and a high number, such as [0, 15]",
    "preparation": '"digit", "grey" or ""',
}


def subject_of(entry: Entry) -> str:
    """Which note this file is named as, or "" if none."""
    stem, _, suffix = entry.parts[-1].lower().replace("target_names", "class_names").partition(".")
    return stem if stem in _EXAMPLES and suffix in ("json", "npy") else ""


def read_note(entry: Entry) -> Any:
    """The class names, the pixel range or the preparation."""
    subject = subject_of(entry)
    try:
        value = json.loads(entry.read()) if entry.suffix == ".json" else read_npy(entry).tolist()
        if subject == "pixel_range":
            return as_range(subject, value)
        if subject == "preparation":
            if value in ("digit", "grey", ""):
                return value
        elif isinstance(value, list | dict) and all(isinstance(it, str | int) for it in value):
            return as_class_names(value)
    except (ValueError, RecursionError):
        pass
    raise DataError(f"{entry.name} must be {_EXAMPLES[subject]}.")
