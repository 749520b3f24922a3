"""Opening files with errors that help, and writing them all or nothing."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from mnistlab.errors import FileError, SettingError

PathLike = str | os.PathLike[str]
Result = TypeVar("Result")

_SCRATCH_NAME = re.compile(r"\.mnistlab-\w+\.part")
_ABANDONED_SECONDS = 3600
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)  # In seconds.
_crowded: set[Path] = set()


def as_path(path: PathLike) -> Path:
    """Return a `Path`, with a leading `~` expanded as a shell would."""
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"Expected the path of a file or folder, not {type(path).__name__}.")
    if "\0" in os.fspath(path):
        raise SettingError("That text holds a zero byte, so it is no path. Pass data as bytes.")
    return Path(os.path.expanduser(path))


def open_file(path: PathLike) -> BinaryIO:
    """Open a file for reading bytes."""
    path = as_path(path)
    if os.path.isdir(path):
        raise FileError(f"{path} is a folder, where a file is wanted. Name a file inside it.")
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise FileError(f"There is no file {path}. Check its spelling and its folder.") from None
    except OSError as error:
        raise FileError(f"Cannot open {path}: {error.strerror}.") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block succeeds.

    A crash or a full disk therefore leaves the old file whole. The block may make a file or a
    folder there.
    """
    path = as_path(path)
    with scratch_beside(path) as scratch:
        yield scratch
        put_in_place(scratch, path)


def put_in_place(scratch: Path, path: Path) -> None:
    """Rename `scratch` to `path`, in one step, replacing any file there."""
    target = path.resolve()  # Write through a link, rather than replace the link itself.
    if target.is_file():
        shutil.copymode(target, scratch)
    patiently(os.replace, scratch, target)


def patiently(change: Callable[..., Result], *arguments: Path) -> Result:
    """Rename or remove a file. Windows refuses while a program has it open, if only to scan it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return change(*arguments)
        time.sleep(pause)
    return change(*arguments)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yield an unused hidden path in the folder of `path`, and clear it away afterwards."""
    scratch = scratch_in(path.resolve().parent)
    _sweep(scratch.parent)
    try:
        yield scratch
    except FileError:
        raise
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists, that "
            "you may write there, and that no other program has the file open."
        ) from None
    finally:
        _remove(scratch)


def _sweep(folder: Path) -> None:
    """Remove what killed writes left behind. Anything changed lately may still be in use."""
    if folder in _crowded:
        return
    with suppress(OSError):
        names = os.listdir(folder)
        if len(names) > 1000:  # Listing it for every write would make filling it very slow.
            _crowded.add(folder)
        for name in filter(_SCRATCH_NAME.fullmatch, names):
            paths = [folder / name, *(folder / name).rglob("*")]
            if time.time() - max(path.lstat().st_mtime for path in paths) > _ABANDONED_SECONDS:
                _remove(folder / name)


def _remove(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        scratch.unlink()


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a binary file whose content appears at `path` whole, or not at all."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, whatever this system's default encoding is."""
    with writing(path) as file:
        file.write(text.encode("utf-8", errors="replace"))


def scratch_in(folder: Path) -> Path:
    """A hidden name that nothing has, by which `_sweep` knows what is left of a killed write."""
    return folder / f".mnistlab-{os.urandom(6).hex()}.part"
