"""Whether saved answers pass. They are judged again, because a stored output may be out of date.

The judging happens in another process, so an answer that crashes or never ends harms nothing.
A browser has no processes, so there it happens in the kernel, under the checker's own limits.
Each verdict is kept in the folder under a digest of the code that earned it, so an answer is
judged again only when that code changes. A stall or a crash of the process is never kept, since
the computer may have been to blame.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import mnistlab.exercises
from mnistlab._files import write_text
from mnistlab.errors import FileError
from mnistlab.exercises.definition import Exercise
from mnistlab.workbook import judge_process
from mnistlab.workbook.judge_process import FAILED, PASSED, STALLED, UNKNOWN
from mnistlab.workbook.saved import SavedNotebook
from mnistlab.workbook.shelter import sheltered

KEPT = ".mnistlab-progress.json"


@dataclass(frozen=True)
class Attempt:
    """An exercise, and a notebook in which it has been begun."""

    exercise: Exercise
    notebook: SavedNotebook


def verdicts(folder: Path, attempts: list[Attempt], seconds: float) -> list[bool | None]:
    """Whether each attempt passes, or None if it could not be judged within `seconds` in all."""
    digests, kept = _digests(folder, attempts), _read_kept(folder)
    known = {digest: PASSED if kept[digest] else FAILED for digest in digests if digest in kept}
    # A project's training goes last, so that it does not use up the time for quick answers.
    pairs = sorted(zip(digests, attempts, strict=True), key=lambda it: it[1].exercise.seconds or 0)
    waiting = {digest: attempt for digest, attempt in pairs if digest not in known}
    deadline = time.monotonic() + seconds
    judge = _judge_here if sys.platform == "emscripten" else _judge
    while waiting and (found := judge(folder, list(waiting.values()), deadline)):
        for digest, verdict in zip(list(waiting), found, strict=False):
            known[digest] = verdict
            del waiting[digest]
    judged = {digest: it == PASSED for digest, it in known.items() if it in (PASSED, FAILED)}
    if judged.keys() - kept.keys():
        with suppress(FileError):  # A folder that cannot be written to is only slower.
            write_text(folder / KEPT, json.dumps(judged))
    found = [known.get(digest, UNKNOWN) for digest in digests]
    return [None if verdict == UNKNOWN else verdict == PASSED for verdict in found]


def _judge_here(folder: Path, attempts: list[Attempt], deadline: float) -> list[str]:
    with sheltered(folder.resolve()):
        in_time = (it for it in attempts if time.monotonic() < deadline)
        return [judge_process.verdict(it.exercise, it.notebook) for it in in_time]


def _judge(folder: Path, attempts: list[Attempt], deadline: float) -> list[str]:
    """The verdicts on as many of the attempts as one process gets through."""
    jobs = [(it.exercise.name, it.exercise.is_built_in, it.notebook.path.name) for it in attempts]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # It gets the notebooks as they were read, since JupyterLab may save them again meanwhile.
        for name, content in {
            it.notebook.path.name: it.notebook.content for it in attempts
        }.items():
            Path(scratch, name).write_bytes(content)
        log = Path(scratch, "verdicts")
        log.touch()
        module, quiet = judge_process.__name__, subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", module, str(folder), str(log), json.dumps(jobs)]
        try:
            seconds = deadline - time.monotonic()
            subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=seconds)
        except subprocess.TimeoutExpired:
            lines = log.read_text().split("\n")[:-1]
        else:  # An unfinished line is that of an answer that ended the process.
            lines = log.read_text().splitlines()
    return [line.strip() or STALLED for line in lines]


def _digests(folder: Path, attempts: list[Attempt]) -> list[str]:
    """For each attempt, a digest of all that its verdict rests on. Earlier lessons come first."""
    shared = hashlib.sha256()
    checker = Path(mnistlab.exercises.__file__).parent
    for path in sorted([*checker.rglob("*.py"), *Path(__file__).parent.glob("*.py")]):
        shared.update(path.read_bytes())
    for path in sorted(folder.glob("*.py")):  # An answer may import these.
        with suppress(OSError):
            shared.update(path.read_bytes())

    digests, names = list[str](), [attempt.exercise.name for attempt in attempts]
    for name, attempt in zip(names, attempts, strict=True):
        statements = attempt.notebook.needed_for(name)
        reads = {read for statement in statements for read in statement.names.ever_read}
        recalled = [digest for other, digest in zip(names, digests, strict=False) if other in reads]
        parts = [shared.hexdigest(), name, attempt.exercise.is_built_in, recalled]
        parts += [statement.source for statement in statements]
        digests.append(hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20])
    return digests


def _read_kept(folder: Path) -> dict[str, bool]:
    try:
        return {
            key: value is True for key, value in json.loads((folder / KEPT).read_bytes()).items()
        }
    except (OSError, ValueError, AttributeError):
        return {}
