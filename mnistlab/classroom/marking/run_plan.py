"""Which cells the marks depend on. The rest, such as training, plots and widgets, need not run.

Nothing has to be tagged. Answers, tests, read-only cells, imports and the student's own cells
always run. Any other cell runs only if it sets a name that an answer or a test needs, directly
or through other cells.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nbformat import NotebookNode

from mnistlab.exercises.ipynb.cells import grade_id, is_answer
from mnistlab.exercises.ipynb.code import names_in, split_statements
from mnistlab.exercises.ipynb.needs import needs

_PLOTTING = re.compile(
    r"^(import matplotlib.pyplot|from mnistlab.plots.lessons import \w+) as (?P<name>\w+)$",
    re.MULTILINE,
)


class Fragment(NamedTuple):
    """Code to run for a cell. `setting_up` quotes it if it is a student's import or magic."""

    cell: NotebookNode
    code: str
    setting_up: str = ""


def steps_to_run(
    cells: Sequence[NotebookNode], added: set[int], lesson: set[str]
) -> list[Fragment]:
    """What to run, in order. `lesson` holds the text of the cells as they were released."""
    running = [cells[position] for position in cells_to_run(cells, added)]
    names = [names_in(cell.source) for cell in running]
    read = {name for it in names for name in it.ever_read}
    steps: list[Fragment] = []
    for cell in running:
        is_teachers = cell.source in lesson or (grade_id(cell) and not is_answer(cell))
        steps += (
            [Fragment(cell, _without_plots(cell.source, read))] if is_teachers else _in_parts(cell)
        )
    return steps


def _without_plots(source: str, read: set[str]) -> str:
    """Importing matplotlib takes a third of a notebook's time, and nothing is drawn."""
    return _PLOTTING.sub(lambda line: line[0] if line["name"] in read else "#", source)


def _in_parts(cell: NotebookNode) -> Iterator[Fragment]:
    """A student's cell in parts, so that a line which works only in Colab stops no other."""
    statements = split_statements(cell.source)
    if not any(_set_up_by(statement) for statement, _ in statements):
        yield Fragment(cell, cell.source)
        return
    for statement, text in statements:
        # The comments stand in for the earlier lines, so that feedback has the right numbers.
        earlier = (statement.end_lineno or 1) - 1 - text.count("\n")
        yield Fragment(cell, "#\n" * earlier + text, _set_up_by(statement))


def _set_up_by(statement: ast.stmt) -> str:
    """The statement's text if it is an import or a magic, and otherwise ""."""
    match statement:
        case ast.Import() | ast.ImportFrom():
            return ast.unparse(statement)[:80]
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant(name), *_])):
            return f"%{name!s}"
    return ""


def cells_to_run(cells: Sequence[NotebookNode], added: set[int]) -> list[int]:
    """The positions of the cells to run, in order. `added` are those of the student's own."""
    marked = [n for n, cell in enumerate(cells) if cell.cell_type == "code" and grade_id(cell)]
    cells = cells[: max(marked, default=-1) + 1]
    parts = [names_in(cell.source if cell.cell_type == "code" else "") for cell in cells]
    # A student's cell may matter in ways that names do not show, so it always has its turn. If
    # no mark needs it, though, the lesson's training is not run just to give it a model.
    own = [n for n, cell in enumerate(cells) if n in added and cell.cell_type == "code"]
    imports = [n for n, part in enumerate(parts) if part.only_imports]
    return sorted(needs(parts, marked).union(own, imports))
