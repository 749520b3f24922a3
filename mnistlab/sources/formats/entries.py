"""The files in a folder or an archive, and what their names hint at."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from mnistlab._files import open_file
from mnistlab._limits import limits
from mnistlab.errors import FileError, MnistlabError
from mnistlab.idx.streams import Stream, unwrap
from mnistlab.sources.formats.hints import family_in, split_in

_CLUTTER = re.compile(
    r"(?i)\..*|~\$.*|__macosx|__pycache__|@eadir|\$recycle\.bin|system volume information"
    r"|(eh)?thumbs\.db|desktop\.ini|.*(zone\.identifier|~|\.(part|partial|crdownload|download))"
)


@dataclass(frozen=True, eq=False)
class Entry:
    """One file. `parts` is its path inside the source, and `name` is what messages call it.

    An empty folder is an entry too, whose last part is "": it may be a class with no examples.
    """

    name: str
    parts: tuple[str, ...]
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[Stream]:
        """The file's bytes, unpacked."""
        with self.opener() as file, unwrap(file, self.name) as stream:
            yield stream

    def read(self) -> bytes:
        """All of them at once, within the limit on unpacked size."""
        with self.open() as stream:
            return stream.readall()

    @cached_property
    def head(self) -> bytes:
        """The first unpacked bytes; none if even those cannot be read."""
        with suppress(MnistlabError), self.open() as stream:
            return stream.head
        return b""

    @property
    def path(self) -> str:
        """Where the file is inside the source."""
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        """The last suffix that is not about compression, in lower case."""
        return os.path.splitext(re.sub(r"(\.(gz|xz|bz2))+$", "", self.parts[-1].lower()))[1]

    @property
    def split(self) -> str | None:
        """The split that the file's name speaks of, or else the nearest of its folders."""
        return next(filter(None, map(split_in, reversed(self.parts))), None)

    @property
    def family(self) -> str:
        """Which dataset the file's own name speaks of."""
        return family_in(self.parts[-1])


def is_clutter(name: str) -> bool:
    """Whether this is one of the files or folders that systems and browsers leave behind."""
    return bool(_CLUTTER.fullmatch(name))


def file_entry(path: Path, parts: tuple[str, ...] = ()) -> Entry:
    """The entry for a file on disk."""
    return Entry(str(path), parts or (path.name,), partial(open_file, path))


def bytes_entry(name: str, parts: tuple[str, ...], content: bytes) -> Entry:
    """The entry for a file that is already in memory."""
    return Entry(name, parts, partial(io.BytesIO, content))


def folder_entries(folder: Path) -> list[Entry]:
    """Every file under `folder`, at any depth, in a fixed order."""

    def refuse(error: OSError) -> None:
        raise FileError(f"Cannot list {error.filename}: {error.strerror}.")

    entries = []
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        # A link back to a folder above would make the walk go round for ever.
        above = {path.resolve() for path in (here, *here.parents)}
        folders[:] = sorted(
            name
            for name in folders
            if not is_clutter(name) and (here / name).resolve() not in above
        )
        inside = here.relative_to(folder).parts
        for name in sorted(files):
            if not is_clutter(name) and (here / name).is_file():
                entries.append(file_entry(here / name, (*inside, name)))
        if inside and not folders and all(map(is_clutter, files)):
            entries.append(bytes_entry(str(here), (*inside, ""), b""))
        limits.enforce("archive_members", len(entries), str(folder))
    return entries
