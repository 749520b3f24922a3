"""What the forms and the planner say to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mnistlab.data.ranges import PixelRange
from mnistlab.errors import DataError, MnistlabError
from mnistlab.sources.formats.entries import Entry

Examples = tuple[Any, np.ndarray | None]  # The images, and their labels if there are any.
Faults = dict[Entry, MnistlabError]  # Files that look meant as data, and why they cannot be read.


@dataclass(frozen=True)
class Request:
    """What `load` was asked for. `is_file` says that each entry's path starts with the source."""

    name: str
    select: str = ""
    label_column: str | None = None
    pixel_range: PixelRange | None = None
    is_file: bool = False
    is_published: bool = False


@dataclass(eq=False)
class Part:
    """Files that could be one split of a dataset."""

    form: str  # IDX, numpy, CSV or pictures.
    split: str | None  # What its names say.
    roles: dict[Entry, str]  # The images come first.
    read: Callable[[], Examples]  # Pictures come as their entries, since they may yet be prepared.
    lacks_labels: str = ""  # If it has none, or they are in doubt, a message that says so.
    row_title: str = ""  # What it calls its examples by, if not by position, such as "id".
    row_names: list[str] = field(default_factory=list)  # Those names, once it has been read.
    empty_classes: list[str] = field(default_factory=list)
    remark: str = ""  # What else was decided about it.

    @property
    def entry(self) -> Entry:
        """The first file of images."""
        return next(iter(self.roles))

    @property
    def name(self) -> str:
        """Its files' paths inside the source, with one picture standing for them all."""
        if self.form == "pictures":
            return f"pictures such as {self.entry.path}"
        return " + ".join(entry.path for entry in self.roles)


def require_same(first: str, second: str, same: bool) -> None:
    """Refuse two files that claim one role, unless they hold the same."""
    if not same:
        raise DataError(
            f"{first} and {second} would both be the same split, and they differ. Choose one by a "
            "part of its path with select='...' (--select), or name them train and test."
        )
