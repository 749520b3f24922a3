"""Making folders, and putting things in them without taking the place of what is there."""

import os
from contextlib import suppress
from pathlib import Path

from mnistlab._files import patiently, scratch_in, writing
from mnistlab.errors import FileError


def make_folder(folder: Path) -> None:
    """Make sure that `folder` exists and can be written to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try_writing_in(folder)
    except OSError as error:
        raise FileError(f"Cannot write in the folder {folder}: {error.strerror}.") from None


def store(path: Path, content: bytes) -> None:
    """Write a file whole or not at all. One that is already right keeps its date."""
    if path.is_file():
        if path.read_bytes() == content:
            return
        if not os.access(path, os.W_OK):  # nbgrader's are read-only, which stops Windows.
            path.chmod(0o644)
    make_folder(path.parent)
    with writing(path) as file:
        file.write(content)


def unused_name(path: Path) -> Path:
    """`path` if nothing has that name, or else the first free one of name-2, name-3 and so on."""
    is_packed = path.suffix in (".gz", ".xz", ".bz2")  # Then a.csv.gz becomes a-2.csv.gz.
    suffix = "".join(path.suffixes[-2:]) if is_packed else path.suffix
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_name(f"{path.name.removesuffix(suffix)}-{number}{suffix}")
    return candidate


def try_writing_in(folder: Path) -> None:
    """Raise OSError if no file can be made in `folder`."""
    # Not with tempfile: on Windows it takes a refusal for a name in use, and tries for hours.
    probe = scratch_in(folder)
    probe.touch(exist_ok=False)
    patiently(probe.unlink)


def keep_both(scratch: Path, path: Path) -> Path:
    """Rename `scratch` to `path`, or to a name like it if that is taken. Returns the name."""
    while True:
        free = unused_name(path)
        with suppress(FileExistsError):  # Only making something takes a name without a race.
            if scratch.is_dir():
                return patiently(scratch.rename, free)  # It replaces no folder that has files.
            free.touch(exist_ok=False)
            return patiently(scratch.replace, free)
