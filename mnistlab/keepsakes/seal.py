"""Writing a file again and again, without ever replacing one that somebody else has touched.

The last line of what we write is a digest of the rest, and of the file's name. So an edit breaks
the seal, and so does making a copy to keep.
"""

import hashlib
import os
from itertools import count
from pathlib import Path

from mnistlab._files import PathLike, as_path
from mnistlab._folders import store
from mnistlab.errors import FileError, SettingError

_COMMENTS = {".py": "# {}\n", ".html": "<!-- {} -->\n"}


def destination(path: PathLike, suffix: str) -> Path:
    """`path`, if a file of this kind can go there."""
    path = as_path(path)
    if path.is_dir():
        raise FileError(f"{path} is a folder. Name a file, such as {path / 'my_network'}{suffix}.")
    if path.suffix != suffix:
        raise SettingError(f"The file's name must end in {suffix}, as {path.stem}{suffix} does.")
    return path


def write_sealed(path: Path, text: str) -> Path:
    """Write to the first of name, name-2, name-3 and so on that is free or sealed. Returns it."""
    target, numbers = path, count(2)
    while os.path.lexists(target) and not _is_sealed(target):
        target = path.with_stem(f"{path.stem}-{next(numbers)}")
    content = text.encode(errors="replace")
    store(target, content + _seal(target, content))
    return target


def saved(target: Path, wanted: Path) -> str:
    """Say which name the file got."""
    reason = "" if target == wanted else f", to leave your {wanted.name} as it is"
    return f"Saved {shown(target)}{reason}."


def shown(path: Path) -> str:
    """A path as one would type it, but never from the root, which differs between machines."""
    text = path.name if path.is_absolute() else path.as_posix()
    return f'"{text}"' if " " in text else text


def _seal(path: Path, content: bytes) -> bytes:
    digest = hashlib.sha256(os.fsencode(path.name) + content).hexdigest()[:16]
    words = f"Saving again replaces this file, unless you have changed it. Seal: {digest}"
    return _COMMENTS[path.suffix].format(words).encode()


def _is_sealed(path: Path) -> bool:
    try:
        whole = path.read_bytes()
    except OSError:
        return False
    content = whole[: -len(_seal(path, b""))]
    return whole == content + _seal(path, content)
