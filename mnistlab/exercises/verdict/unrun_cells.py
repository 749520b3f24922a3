"""Telling a cell that has not been run from an answer that is wrong."""

import ast
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mnistlab.exercises.definition import Exercise, all_exercises
from mnistlab.exercises.ipynb.editors import run_above

RUN_ABOVE = f"click on this cell, choose {run_above()}, and run this cell again."

_CHECKED = re.compile(r"\b(?:check|checked|or_reference)\((\w+)\s*[,)]")
_failures: dict[str, tuple[object, SyntaxError]] = {}  # With what the name then stood for.


@dataclass(frozen=True)
class Undefined:
    """Stands under an exercise's name while no cell has defined it, so that a check can say so."""

    __name__: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        raise NameError(f"name {self.__name__!r} is not defined", name=self.__name__)


def watch_cells(shell: Any) -> None:
    """Have IPython tell us of the cells that a check could not otherwise know about."""

    def before(cell: Any) -> None:
        for name in _CHECKED.findall(cell.raw_cell or ""):
            is_made_here = re.search(rf"\b(def|import) {name}\b", cell.raw_cell)
            if name not in shell.user_ns and not is_made_here and name in all_exercises():
                shell.user_ns[name] = Undefined(name)

    def after(result: Any) -> None:
        source = getattr(result.info, "raw_cell", None) or ""
        for name in re.findall(r"\bdef\s+(\w+)", source):
            _failures.pop(name, None)
            if isinstance(result.error_before_exec, SyntaxError):
                _failures[name] = shell.user_ns.get(name), result.error_before_exec

    if not os.environ.get("NBGRADER_EXECUTION"):  # The grader reads the cells' own errors.
        shell.events.register("pre_run_cell", before)
        shell.events.register("post_run_cell", after)


def why_not_run(name: str, answer: object) -> str:
    """If `answer` is not what the learner's cell now says, what to do about that."""
    old, error = _failures.get(name, (None, None))
    if error and (answer is old or isinstance(answer, Undefined)):
        return (
            f"Python could not read the cell that defines `{name}`, so what you wrote there has "
            f"not been tried. It says, of line {error.lineno}: {error.msg}. Mend that, run the "
            "cell, and then run this one again."
        )
    if isinstance(answer, Undefined):
        return f"The cell that defines `{name}` has not been run yet. To run it, {RUN_ABOVE}"
    return ""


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
