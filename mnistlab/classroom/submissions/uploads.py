"""The files in a batch of submissions: a folder, a zip, or one notebook."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from mnistlab.errors import DataError, FileError, LimitError, MnistlabError
from mnistlab.exercises.ipynb.reader import encodable
from mnistlab.sources.formats.archives import archive_entries, list_files
from mnistlab.sources.formats.entries import Entry, bytes_entry

LARGEST_NOTEBOOK = 100 * 2**20


@dataclass(frozen=True)
class Upload:
    """One file that was handed in. It is only ever opened for reading, and never unpacked."""

    path: PurePosixPath
    open: Callable[[], IO[bytes]]

    @property
    def is_notebook(self) -> bool:
        """Whether its name says that it is a notebook."""
        return self.path.suffix.lower() == ".ipynb"

    def read(self) -> bytes:
        """The file's content."""
        try:
            with self.open() as file:
                content = file.read(LARGEST_NOTEBOOK + 1)
        except Exception as error:  # Each kind of compression in a zip has its own errors.
            raise DataError(f"The file cannot be read: {error}") from None
        if len(content) > LARGEST_NOTEBOOK:
            raise LimitError(f"The file is larger than {LARGEST_NOTEBOOK // 2**20} MiB.")
        return content


@contextmanager
def open_submissions(path: Path) -> Iterator[list[Upload]]:
    """The files at `path`. A student's own zip among them counts as a folder."""
    if not path.exists():
        raise FileError(f"There is no folder or file {path}. Check its spelling.")
    with ExitStack() as opened:
        entries = [entry for entry in list_files(path, opened) if entry.parts[-1]]
        if path.is_file() and [entry.parts for entry in entries] != [(path.name,)]:
            entries = [replace(entry, parts=entry.parts[1:]) for entry in entries]
        elif path.is_file() and path.suffix.lower() != ".ipynb":
            raise DataError(f"{path} is not a folder, a notebook or a whole zip.")
        uploads = (Upload(_path_of(entry), entry.opener) for entry in entries)
        inner = [file for upload in uploads for file in _notebooks_in(upload) or [upload]]
        yield sorted(inner, key=lambda upload: upload.path)


def _notebooks_in(upload: Upload) -> list[Upload]:
    """The notebooks in a student's zip. There are none if it is damaged, or is no zip."""

    def members() -> list[Entry]:
        # It is read again for each notebook, so that a class's zips are not all in memory at once.
        return archive_entries(bytes_entry(str(upload.path), (), upload.read()), ExitStack())

    def open_member(position: int) -> IO[bytes]:
        return members()[position].opener()

    try:
        paths = map(_path_of, members() if upload.path.suffix.lower() == ".zip" else [])
    except MnistlabError:
        return []
    folder = upload.path.with_suffix("")
    inner = [Upload(folder / path, partial(open_member, n)) for n, path in enumerate(paths)]
    return [file for file in inner if file.is_notebook]


def _path_of(entry: Entry) -> PurePosixPath:
    # macOS spells é as two characters, and other systems as one. It is the same student.
    return PurePosixPath(unicodedata.normalize("NFC", encodable(entry.path)))
