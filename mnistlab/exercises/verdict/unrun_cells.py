"""Telling a cell that has not been run from an answer that is wrong."""

import ast
import difflib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from mnistlab.exercises.definition import Exercise, all_exercises
from mnistlab.exercises.ipynb.editors import run_above

RUN_ABOVE = f"click on this cell, choose {run_above()}, and run this cell again."

_CHECKED = re.compile(r"\b(?:check|checked|or_reference)\((\w+)\s*[,)]")
_failures: dict[str, tuple[object, str]] = {}  # What a name stood for, and why it still does.
_defined_by: dict[str, set[str]] = {}  # The functions that each cell has ever defined, by its id.


@dataclass(frozen=True)
class Undefined:
    """Stands under an exercise's name while no cell has defined it, so that a check can say so."""

    __name__: str
    near: str = ""  # A function of the notebook's that is spelt almost like it.

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        raise NameError(f"name {self.__name__!r} is not defined", name=self.__name__)


def watch_cells(shell: Any) -> None:
    """Have IPython tell us of the cells that a check could not otherwise know about."""

    def before(cell: Any) -> None:
        for name in _CHECKED.findall(cell.raw_cell or ""):
            is_made_here = re.search(rf"\b(def|import) {name}\b", cell.raw_cell)
            is_missing = isinstance(shell.user_ns.get(name, Undefined(name)), Undefined)
            if is_missing and not is_made_here and name in all_exercises():
                own = {n for n, it in shell.user_ns.items() if isinstance(it, FunctionType)}
                near = difflib.get_close_matches(name, own - {*all_exercises()}, 1, cutoff=0.85)
                shell.user_ns[name] = Undefined(name, *near)

    def after(result: Any) -> None:
        source = getattr(result.info, "raw_cell", None) or ""
        names = re.findall(r"\bdef\s+(\w+)", source)
        for name in names:
            _failures.pop(name, None)
            if isinstance(error := result.error_before_exec, SyntaxError):
                _failures[name] = shell.user_ns.get(name), _unreadable(name, error)
        if cell_id := getattr(result.info, "cell_id", None):
            earlier = _defined_by.setdefault(cell_id, set())
            for name in (earlier - {*names}) & all_exercises().keys() if earlier else ():
                for near in difflib.get_close_matches(name, names, 1):
                    _failures[name] = shell.user_ns.get(name), _misspelt(name, near)
            earlier.update(names)

    if not os.environ.get("NBGRADER_EXECUTION"):  # The grader reads the cells' own errors.
        shell.events.register("pre_run_cell", before)
        shell.events.register("post_run_cell", after)


def why_not_run(name: str, answer: object) -> str:
    """If `answer` is not what the learner's cell now says, what to do about that."""
    old, reason = _failures.get(name, (None, ""))
    if reason and (answer is old or isinstance(answer, Undefined)):
        return reason
    if not isinstance(answer, Undefined):
        return ""
    if answer.near:
        return _misspelt(name, answer.near)
    return (
        f"The cell that defines `{name}` has not been run yet. To run it, {RUN_ABOVE}\n"
        "If that cell has no `[ ]` beside it, a key has turned it into text. Click on it, and "
        "choose Code from the list in the toolbar."
    )


def _unreadable(name: str, error: SyntaxError) -> str:
    return (
        f"Python could not read the cell that defines `{name}`, so what you wrote there has not "
        f"been tried. It says, of line {error.lineno}: {error.msg}. Mend that, run the cell, and "
        "then run this one again."
    )


def _misspelt(name: str, written: str) -> str:
    return (
        f"Your function is called `{written}`, and the lesson needs `{name}`. Correct the name "
        "after `def`, run that cell, and then run this one again."
    )


def missing_cell(exercise: Exercise, error: BaseException | None) -> str:
    """If `error` is for want of something that the lesson supplies, which cell to run and how."""
    name = getattr(error, "name", None)
    if not (isinstance(error, NameError) and name and name != exercise.name):
        return ""
    code = getattr(exercise.reference, "__code__", None)
    if line := _line_that_supplies(name, exercise):
        cell = f"the cell above with the line `{line}`"
    elif not exercise.is_built_in and code and name in code.co_names:
        cell = "a cell above"
    else:
        return ""
    return (
        f"Your answer may well be right, but it needs `{name}`. That comes from {cell}, which has "
        f"not been run since the kernel started. To run everything that you need, {RUN_ABOVE}"
    )


def _line_that_supplies(name: str, exercise: Exercise) -> str:
    """The lesson's line that imports, defines or recalls `name`, or sets it as a constant."""
    from mnistlab.exercises.ipynb.code import statements_in
    from mnistlab.exercises.ipynb.reader import read_notebook
    from mnistlab.exercises.ipynb.worked import lessons

    with suppress(KeyError):
        for cell in read_notebook(lessons()[exercise.lesson]).cells:
            if cell.grade_id == exercise.name:
                break
            for statement in statements_in(cell.source) if cell.kind == "code" else []:
                if name in _supplied_by(statement):
                    return cell.source.splitlines()[statement.lineno - 1].strip()[:70]
    return ""


def _supplied_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Import(names) | ast.ImportFrom(names=names):
            return [alias.asname or alias.name for alias in names]
        case ast.FunctionDef(name):
            return [name]
        case ast.Assign([ast.Name(name)]) if name.isupper() or name in all_exercises():
            return [name]
    return []
