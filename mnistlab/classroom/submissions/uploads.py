"""The files in a batch of submissions: a folder, a zip, or one notebook."""

import io
import os
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from mnistlab._files import open_file
from mnistlab.errors import DataError, FileError, LimitError, MnistlabError
from mnistlab.exercises.ipynb.reader import encodable

LARGEST_NOTEBOOK = 100 * 2**20

_UTF8_FLAG = 0x800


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
    if path.is_dir():
        yield _with_zips_opened(_in_folder(path))
    elif not path.is_file():
        raise FileError(f"There is no folder or file {path}. Check its spelling.")
    elif path.suffix.lower() == ".ipynb":
        yield [Upload(_tidy(path.name), partial(open_file, path))]
    else:
        try:
            archive = zipfile.ZipFile(path)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            raise DataError(f"{path} is not a folder, a notebook or a whole zip: {error}") from None
        with archive:
            yield _with_zips_opened(
                Upload(name, partial(archive.open, member)) for name, member in _members(archive)
            )


def _in_folder(folder: Path) -> Iterator[Upload]:
    def unreadable(error: OSError) -> None:
        warnings.warn(f"Cannot look in {error.filename}: {error.strerror}.", stacklevel=1)

    for parent, _, names in os.walk(folder, onerror=unreadable):
        for file in (Path(parent, name) for name in names):
            path = _tidy(file.relative_to(folder).as_posix())
            if file.is_file() and not _is_clutter(path):
                yield Upload(path, partial(open_file, file))


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[PurePosixPath, zipfile.ZipInfo]]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:
            with suppress(UnicodeError):  # Many programs write UTF-8 names without saying so.
                name = name.encode("cp437").decode("utf-8")
        path = _tidy(name.replace("\\", "/").lstrip("/"))
        if path.parts and not member.is_dir() and not _is_clutter(path):
            yield path, member


def _with_zips_opened(uploads: Iterable[Upload]) -> list[Upload]:
    opened = [inner for upload in uploads for inner in _notebooks_in(upload) or [upload]]
    return sorted(opened, key=lambda upload: upload.path)


def _notebooks_in(upload: Upload) -> list[Upload]:
    """The notebooks in a student's zip. There are none if it is damaged, or is no zip."""
    if upload.path.suffix.lower() != ".zip":
        return []

    def archive() -> zipfile.ZipFile:
        # It is read again for each notebook, so that a class's zips are not all in memory at once.
        return zipfile.ZipFile(io.BytesIO(upload.read()))

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        return archive().open(member)

    try:
        members = list(_members(archive()))
    except (MnistlabError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return []
    folder = upload.path.with_suffix("")
    inner = [Upload(folder / name, partial(open_member, member)) for name, member in members]
    return [file for file in inner if file.is_notebook]


def _tidy(name: str) -> PurePosixPath:
    # macOS spells é as two characters, and other systems as one. It is the same student.
    return PurePosixPath(unicodedata.normalize("NFC", encodable(name)))


def _is_clutter(path: PurePosixPath) -> bool:
    return any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in path.parts)
