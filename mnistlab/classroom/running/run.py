"""Starting a submission's two processes, watching them, and reading what the judge found."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbformat import NotebookNode

from mnistlab.classroom.course.ledger import FAILED, KERNEL_DIED, TIMED_OUT, WAITING, NotGraded
from mnistlab.classroom.running import confinement, judge, student
from mnistlab.classroom.running.run_plan import Step

Files = dict[Path, bytes]

_MOST_CROWDING = 100  # A run that takes this many times its limit by the clock is put off.


@dataclass(frozen=True)
class Setting:
    """A lesson's files as the teacher and as the students have them, and the course to hide.

    With no `course`, nothing is confined.
    """

    teachers_files: Files
    students_files: Files
    course: Path | None


def run_steps(
    steps: Sequence[Step], setting: Setting, seconds: float, stop: threading.Event
) -> list[str]:
    """Give each step's cell its outputs and return notes, or raise NotGraded."""
    with tempfile.TemporaryDirectory(prefix="mnistlab-", ignore_cleanup_errors=True) as name:
        scratch, log = Path(name), Path(name, "log")
        plan = json.dumps([{"code": it.code, "answers": it.answers} for it in steps]).encode()
        put_files(setting.teachers_files | {Path(judge.STEPS_FILE): plan}, scratch / "teacher")
        put_files(setting.students_files, scratch / "given")
        with _started(scratch, setting.course, log) as processes:
            ending = _watch(processes, seconds, stop)
        *lines, _ = log.read_text("ascii", "replace").split("\n")
    if lines and not lines[0].startswith("["):
        raise NotGraded(FAILED, f"Python could not be started: {lines[-1]}")
    if len(lines) < len(steps):
        status, reason = ending or (KERNEL_DIED, "The kernel died {}.")
        raise NotGraded(status, reason.format(_where(steps[len(lines)].cell)))
    return [note for step, line in zip(steps, lines, strict=True) for note in _take(step, line)]


def put_files(files: Files, folder: Path) -> None:
    """Write a lesson's files into a scratch folder."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def _started(
    scratch: Path, course: Path | None, log: Path
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """The judge's process and the student's. Each reads what the other writes."""
    given, teachers = scratch / "given", scratch / "teacher"
    if course:
        shown, arguments = (
            {confinement.GIVEN: given},
            ["-m", judge.__name__, str(confinement.TEACHERS)],
        )
        judges = confinement.confined(arguments, shown | {confinement.TEACHERS: teachers}, course)
        students = confinement.confined(["-m", student.__name__], shown, course)
        environment = {}  # The student could read bubblewrap's own, too.
    else:
        judges = [sys.executable, "-P", "-m", judge.__name__, str(teachers)]
        students = [sys.executable, "-P", "-m", student.__name__]
        environment = os.environ | confinement.VARIABLES | {"IPYTHONDIR": str(scratch / "ipython")}
    options: dict[str, Any] = {"cwd": given, "env": environment, "start_new_session": True}
    with ExitStack() as running:
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        theirs = subprocess.Popen(students, stdin=pipe, stdout=pipe, stderr=quiet, **options)
        running.callback(_kill, theirs)
        assert theirs.stdin
        assert theirs.stdout
        with theirs.stdin, theirs.stdout, log.open("wb") as file:
            ours = subprocess.Popen(
                judges, stdin=theirs.stdout, stdout=theirs.stdin, stderr=file, **options
            )
        running.callback(_kill, ours)
        yield [ours, theirs]


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    with suppress(psutil.Error):
        if process.returncode is None:  # Or its number may be another's by now.
            root = psutil.Process(process.pid)
            return [root, *root.children(recursive=True)]
    return []


def _kill(process: subprocess.Popen[bytes]) -> None:
    for member in _family(process):
        with suppress(psutil.Error):
            member.kill()
    process.wait()


def _watch(
    processes: list[subprocess.Popen[bytes]], seconds: float, stop: threading.Event
) -> tuple[str, str] | None:
    """Wait for the judge to end, or return the status and the reason for which it must be stopped.

    Only time spent computing or asleep is counted, and not time spent waiting for a free core.
    """
    started = looked = time.monotonic()
    computed, slept = dict[int, float](), 0.0
    while not stop.is_set():
        with suppress(subprocess.TimeoutExpired):
            processes[0].wait(0.25)
            return None
        family, is_busy, memory = [it for root in processes for it in _family(root)], False, 0
        for member in family:
            with suppress(psutil.Error), member.oneshot():
                computed[member.pid] = sum(member.cpu_times()[:2])
                is_busy |= member.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                memory += member.memory_info().rss
        slept += 0 if is_busy else time.monotonic() - looked
        looked = time.monotonic()
        if sum(computed.values()) + slept > seconds:
            return TIMED_OUT, f"After {seconds:g} s it was still {{}}."
        if len(family) > confinement.PROCESSES or memory > confinement.MEMORY:
            return KERNEL_DIED, "It was stopped {}, for too many processes or too much memory."
        if looked - started > _MOST_CROWDING * seconds:
            return FAILED, "The computer was too busy to get further than {}."
    return WAITING, "Grading was interrupted."


def _take(step: Step, line: str) -> list[str]:
    outputs, notes = json.loads(line)
    if step.is_shown:
        step.cell.outputs = step.cell.outputs + nbformat.from_dict(outputs)
    errors = [it["ename"] for it in outputs if it["output_type"] == "error"]
    if errors and step.setting_up:
        notes.append(f"`{step.setting_up}` failed here with {errors[0]}, and was passed over.")
    return list(notes)


def _where(cell: NotebookNode) -> str:
    first = next((line for line in cell.source.splitlines() if line.strip()), "")
    if "HIDDEN TESTS" in first:  # The student will read this.
        return f"in the test {cell.metadata.nbgrader.grade_id}"
    return f"in the cell that begins `{first[:60]}`"
