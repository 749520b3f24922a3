"""Running a learner's saved code so that it cannot change any of their files.

It runs in a scratch folder. Python tells an audit hook before it writes, moves or removes a file,
or starts a program, and the hook refuses anything outside that folder. This stops accidents. It is
no defence against code that was written to get round it.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each event that changes a file, how many of its first arguments are paths.
_CHANGES = {"open": 1, "sqlite3.connect": 1, "shutil.rmtree": 1}
_CHANGES |= {f"os.{it}": 1 for it in ("remove", "rmdir", "mkdir", "truncate", "chmod", "utime")}
_CHANGES |= {f"os.{it}": 2 for it in ("rename", "link", "symlink")}
_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork"}

_shelters: list[tuple[Path, set[int | None]]] = []  # A scratch folder, and the threads left free.


@contextmanager
def sheltered(folder: Path) -> Iterator[None]:
    """Let the block import from `folder`, and write only in a scratch folder, where it runs."""
    _listen()
    # The threads that are there already are the kernel's, which go on saving its history.
    others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
    before = sys.path, sys.dont_write_bytecode, tempfile.tempdir
    search_path = [*sys.path, str(folder.resolve())]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        sys.path, sys.dont_write_bytecode, tempfile.tempdir = search_path, True, scratch
        _shelters.append((Path(scratch).resolve(), others))
        try:
            yield
        finally:
            _shelters.pop()
            sys.path, sys.dont_write_bytecode, tempfile.tempdir = before


@cache  # A hook can never be removed, so there is one, which does nothing outside a shelter.
def _listen() -> None:
    sys.addaudithook(_refuse_changes)


def _refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    if not _shelters or not (event in _CHANGES or event in _PROGRAMS):
        return
    scratch, others = _shelters[-1]
    if threading.get_ident() in others or (event == "open" and not arguments[2] & _WRITING):
        return
    if event in _PROGRAMS:
        raise PermissionError("Saved code may not start a program while it is being judged.")
    for path in arguments[: _CHANGES[event]]:
        # A number is a file that is open already.
        if not (isinstance(path, int) or Path(os.fsdecode(path)).resolve().is_relative_to(scratch)):
            raise PermissionError(f"Saved code may not change {path} while it is being judged.")
