"""The process in which saved answers are judged. `verdicts` starts it, and reads its log."""

import faulthandler
import importlib
import json
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from mnistlab.exercises.definition import Exercise, all_exercises
from mnistlab.exercises.trials.time_limit import clock_limit
from mnistlab.workbook.answers import passing_answer
from mnistlab.workbook.saved import SavedNotebook
from mnistlab.workbook.shelter import sheltered

# The log has a line for each answer. Only the first two are verdicts on the code.
PASSED, FAILED, STALLED, UNKNOWN = "passed", "failed", "stalled", "unknown"


def main(folder: Path, log: Path, jobs: list[tuple[str, bool, str]]) -> None:
    """Begin a line of the log before each answer runs, and end it with the verdict."""
    with log.open("w", encoding="ascii") as lines, sheltered(folder):
        for name, is_built_in, file in jobs:
            print(end=" ", file=lines, flush=True)
            notebook = SavedNotebook.read(log.with_name(file), lesson="")
            print(_verdict_on(name, is_built_in, notebook, folder), file=lines, flush=True)
    os._exit(0)  # An answer may have left a thread running.


def _verdict_on(name: str, is_built_in: bool, notebook: SavedNotebook, folder: Path) -> str:
    if not is_built_in:
        _import_teachers_modules(folder, notebook)
    exercise = all_exercises().get(name)
    if exercise is None or exercise.is_built_in != is_built_in:
        return UNKNOWN  # It was declared in the notebook itself.
    # This ends even a calculation that Python cannot interrupt, such as 9**9**9.
    faulthandler.dump_traceback_later(clock_limit(exercise.seconds) + 2, exit=True)
    return verdict(exercise, notebook)


def verdict(exercise: Exercise, notebook: SavedNotebook) -> str:
    """Judge one saved answer. Call this only where it is `sheltered`."""
    started, computed = time.monotonic(), time.process_time()
    if passing_answer(exercise, notebook):
        return PASSED
    # To run out of time by the clock and not by the processor, it must have waited this long.
    waited = (time.monotonic() - started) - (time.process_time() - computed)
    return STALLED if waited > clock_limit(None) / 2 else FAILED


def _import_teachers_modules(folder: Path, notebook: SavedNotebook) -> None:
    """Import what the notebook imports from its own folder, which declares the exercises."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
    for module in re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE):
        if (folder / f"{module}.py").is_file():
            with suppress(Exception):
                importlib.import_module(module)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), json.loads(sys.argv[3]))
