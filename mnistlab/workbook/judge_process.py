"""The process in which saved answers are judged. `verdicts` starts it, and reads its log."""

import faulthandler
import importlib
import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.trials.time_limit import clock_limit
from mnistlab.workbook.answers import passing_answer
from mnistlab.workbook.saved import SavedNotebook


def main(folder: Path, log: Path, jobs: list[tuple[str, bool, str]]) -> None:
    """Begin a line of the log before each answer runs, and end it with the verdict."""
    sys.path.append(str(folder))
    os.chdir(log.parent)  # A file that an answer writes must not replace one of the learner's.
    with log.open("wb", buffering=0) as lines:
        for name, is_built_in, file in jobs:
            notebook = SavedNotebook.read(log.with_name(file), lesson="")
            if not is_built_in:
                _import_teachers_modules(folder, notebook)
            exercise = all_exercises().get(name)
            if exercise is None or exercise.is_built_in != is_built_in:
                lines.write(b"unknown\n")  # It was declared in the notebook itself.
                continue
            lines.write(b"passes: ")
            # This ends even a calculation that Python cannot interrupt, such as 9**9**9.
            faulthandler.dump_traceback_later(clock_limit(exercise.seconds) + 2, exit=True)
            lines.write(f"{passing_answer(exercise, notebook) is not None}\n".encode())
    os._exit(0)  # An answer may have left a thread running.


def _import_teachers_modules(folder: Path, notebook: SavedNotebook) -> None:
    """Import what the notebook imports from its own folder, which declares the exercises."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
    for module in re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE):
        if (folder / f"{module}.py").is_file():
            with suppress(Exception):
                importlib.import_module(module)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), json.loads(sys.argv[3]))
