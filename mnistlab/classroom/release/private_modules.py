"""The students' copy of a teacher's module of exercises, which holds results and no solutions.

The copy is written afresh from what the module declares. Nothing is cut out of the teacher's
text, so no helper function or comment of theirs can be left in by mistake.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from mnistlab.classroom.release import recorder
from mnistlab.classroom.running.run import put_files
from mnistlab.errors import DataError

_DECLARES = re.compile(rb"\b(exercise|mistake)\s*\(|\b(exercise|mistake) as \w")
_PUBLIC = re.compile(rb"^PUBLIC *= *True\b", re.MULTILINE)
_HIDDEN = re.compile(
    rb"^[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*", re.DOTALL | re.MULTILINE
)
_SECONDS = 300


def students_copies(files: dict[Path, bytes]) -> dict[Path, bytes]:
    """For each of a lesson's files that declares exercises, what students get in its place."""
    modules = private_files(files)
    shown = files | {path: _HIDDEN.sub(b"", files[path]) for path in modules}
    for path in modules:
        if path.suffix != ".py":
            raise DataError(f"{path} seems to hold your solutions. Move it out of the source.")
        if b"mnistlab.questions" in shown[path]:
            raise DataError(
                f"Students get only the results of the exercises in {path}, and so would not get "
                "its questions. Move those to a module of their own."
            )
        if b"HIDDEN TESTS" in shown[path]:
            raise DataError(f"In {path}, BEGIN HIDDEN TESTS and END HIDDEN TESTS do not pair up.")
    copies = {path: _record(path, shown) for path in modules}
    return {path: content for path, content in copies.items() if content}


def private_files(files: dict[Path, bytes]) -> list[Path]:
    """Those that seem to declare exercises, and are not marked as public."""
    return [
        path
        for path, content in files.items()
        if b"mnistlab" in content and _DECLARES.search(content) and not _PUBLIC.search(content)
    ]


def _record(module: Path, files: dict[Path, bytes]) -> bytes:
    """Import a module in a process of its own, where its exercises can displace no others."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        put_files(files, Path(folder))
        name, target = ".".join(module.with_suffix("").parts), Path(folder, ".recorded")
        command = [sys.executable, "-m", recorder.__name__, name, str(target)]
        try:
            result = subprocess.run(command, cwd=folder, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise DataError(f"{module} was still running after {_SECONDS} s.") from None
        if not target.is_file():
            reason = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise DataError(
                f"{module} cannot be released without its solutions. {reason} To hand it out "
                "whole, solutions and all, add the line `PUBLIC = True` to it."
            )
        return target.read_bytes()
