"""Student copies and solved copies of the lessons, made from the worked notebooks."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mnistlab._files import write_text
from mnistlab._folders import make_folder
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons, match_lesson
from mnistlab.workbook.editions import MODEL_ANSWER, fingerprint

_SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION\n(.*?)### END SOLUTION[ \t]*$", re.DOTALL | re.MULTILINE
)
# These assertions guard the worked copy's figures. A learner who experiments should not trip them.
_WORKED_ONLY = re.compile(r"\s*^# Checked in the worked copy only.*", re.DOTALL | re.MULTILINE)
_PLOT = re.compile(r"(draw|ml\.plots)\.[^#]*\)$")


def solved_copy(worked: Path) -> NotebookNode:
    """A lesson with its solutions and outputs, which will also run on a learner's own data."""
    notebook = read_notebook(worked).editable()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = _without_assertions(cell.source)
    return notebook


def without_outputs(worked: Path) -> NotebookNode:
    """A lesson with its solutions, but as if it had never been run."""
    notebook = solved_copy(worked)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def _without_assertions(source: str) -> str:
    code, count = _WORKED_ONLY.subn("", source)
    # A plot that is now the last line would also be shown as text, such as <Axes: >.
    return f"{code};" if count and _PLOT.match(code.splitlines()[-1]) else code


def student_copy(worked: Path) -> NotebookNode:
    """A lesson with no outputs, a gap where each solution was, and its written answers folded."""
    notebook = without_outputs(worked)
    notebook.cells = [copy for cell in notebook.cells for copy in _with_a_gap(cell)]
    record_edition(notebook)
    return notebook


def record_edition(notebook: NotebookNode) -> None:
    """List the cells as they now stand, so that a learner's changes can be told from them."""
    edition = {cell.id: fingerprint(cell.source) for cell in notebook.cells}
    notebook.metadata.mnistlab = {**notebook.metadata.get("mnistlab", {}), "edition": edition}


def _with_a_gap(cell: NotebookNode) -> Iterator[NotebookNode]:
    solution, code = _SOLUTION.search(cell.source), cell.cell_type == "code"
    gap = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()" if code else "YOUR ANSWER HERE"
    cell.source = _SOLUTION.sub(gap, cell.source)
    yield cell
    if solution and not code:
        folded = f"{MODEL_ANSWER}\n\n{solution[2]}\n</details>"
        yield nbformat.v4.new_markdown_cell(folded, id=f"{cell.id}-model")


def install(folder: Path, solved: bool = False) -> list[Path]:
    """Put each lesson that is missing into `folder`, and return the files that were added."""
    missing = [name for name in lessons() if not os.path.lexists(place(folder, name, solved))]
    return [_write(name, place(folder, name, solved), solved) for name in missing]


def fresh_copy(folder: Path, lesson: str, solved: bool = False) -> Path:
    """Put a new copy of one lesson beside the old, and return its path."""
    name = match_lesson(lesson, list(lessons()))
    places = (place(folder, f"{name}-fresh-{number}", solved) for number in itertools.count(1))
    return _write(name, next(path for path in places if not os.path.lexists(path)), solved)


def place(folder: Path, name: str, solved: bool) -> Path:
    """Where a lesson goes. Worked ones are named apart, to sit beside the student copies."""
    return folder / (f"{name}-solved.ipynb" if solved else f"{name}.ipynb")


def _write(name: str, path: Path, solved: bool) -> Path:
    make_folder(path.parent)
    worked = lessons()[name]
    write_text(path, nbformat.writes(solved_copy(worked) if solved else student_copy(worked)))
    return path
