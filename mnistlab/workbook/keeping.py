"""Keeping a learner's answers where their notebook is no file that Python can read, as on Colab.

Whenever a cell defines or checks an exercise, the answer is written with all that it needs into
a small notebook, LESSON-answers.ipynb. `recall` and `progress` read that like any other copy.
"""

import os
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.getipython import get_ipython

from mnistlab._files import as_path
from mnistlab._folders import make_folder, store
from mnistlab.errors import DataError, MnistlabError, SettingError
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.code import names_in
from mnistlab.exercises.ipynb.needs import Statement, needed_for, statements_of
from mnistlab.exercises.ipynb.reader import read_notebook


@dataclass
class _Sitting:
    """Where this kernel began, the file for its answers, and the statements that it has run."""

    start: Path
    lesson: str = ""
    path: Path = Path()
    statements: list[Statement] = field(default_factory=list)

    def after_cell(self, result: Any) -> None:
        source = getattr(result.info, "raw_cell", None) or ""
        self.statements += statements_of(source)
        exercises = {name for name, it in all_exercises().items() if self.lesson in it.notebooks}
        for name in sorted(names_in(source).sets & exercises):
            try:
                if answer := self._answer(name):
                    _write(self.path, name, answer)
            except MnistlabError as error:
                print(f"Your {name} was not kept in {self.path}. {error}", file=sys.stderr)

    def _answer(self, name: str) -> str:
        """The function as it now stands, below all that it needs but for the other exercises."""
        own = [it for it in self.statements if name in it.names.sets]
        # A blank copy of the lesson, once run, must not wipe out the answers of an earlier day.
        if not own or own[-1].source.endswith("raise NotImplementedError()"):
            return ""
        others = [it for it in self.statements if not it.names.sets & all_exercises().keys()]
        # A teacher's exercise is declared by an import, which its answer does not read.
        imports = dict.fromkeys(it.source for it in others if it.names.only_imports)
        needed = needed_for([name], [*others, own[-1]])
        return "\n".join([*imports, *(it.source for it in needed if it.source not in imports)])


@cache
def _sitting(shell: Any) -> _Sitting:
    """There is one for a kernel, however often the first cell is run."""
    sitting = _Sitting(Path.cwd())
    shell.events.register("post_run_cell", sitting.after_cell)
    return sitting


def keep_work_in(folder: str, lesson: str) -> None:
    """Work in `folder` from now on, and keep there each of this lesson's answers that is run."""
    shell = get_ipython()
    if os.environ.get("NBGRADER_EXECUTION") or shell is None:
        return
    if not folder.strip():
        raise SettingError("Name a folder for your answers. To keep nothing, name /content.")
    sitting = _sitting(shell)
    place = (sitting.start / as_path(folder)).resolve()
    make_folder(place)
    os.chdir(place)
    sitting.lesson, sitting.path = lesson, place / f"{lesson}-answers.ipynb"
    print(f"mnistlab is ready. Your answers are kept in {place}.")


def _write(path: Path, name: str, answer: str) -> None:
    cells = read_notebook(path).cells if os.path.lexists(path) else []
    if not all(cell.grade_id for cell in cells):
        raise DataError("That file has cells that mnistlab did not write. Give it another name.")
    answers = {cell.grade_id: cell.source for cell in cells} | {name: answer}
    notebook = nbformat.v4.new_notebook()
    for number, (exercise, source) in enumerate(answers.items()):
        role = {"nbgrader": {"grade_id": exercise, "solution": True}}
        notebook.cells.append(nbformat.v4.new_code_cell(source, id=str(number), metadata=role))
    store(path, nbformat.writes(notebook).encode())
