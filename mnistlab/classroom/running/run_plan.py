"""Which cells the marks depend on, and in which process each runs.

Nothing has to be tagged. In the student's process, answers, read-only cells, imports and the
student's own cells always run. Any other cell runs only if it sets a name that an answer or a test
needs, directly or through other cells. The judge runs the tests, and the teacher's own text of each
cell that they need. The rest, such as training, plots and widgets, need not run.
"""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nbformat import NotebookNode

from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test
from mnistlab.exercises.ipynb.code import Names, names_in, split_statements
from mnistlab.exercises.ipynb.needs import needs

_PLOTTING = re.compile(
    r"^(import matplotlib.pyplot|from mnistlab.plots.lessons import \w+) as (?P<name>\w+)$",
    re.MULTILINE,
)
_IPYTHONS = ("display", "get_ipython")


class Step(NamedTuple):
    """Code to run for a cell.

    It runs in the judge if it has a list of `answers`, which are the names that it takes from the
    student. `setting_up` quotes the code if it is a student's import or magic.
    """

    cell: NotebookNode
    code: str
    answers: list[str] | None = None
    setting_up: str = ""

    @property
    def is_shown(self) -> bool:
        """Whether its outputs are the cell's. A test's come from the judge alone."""
        return is_test(self.cell) == (self.answers is not None)


def steps_to_run(
    cells: Sequence[NotebookNode],
    added: set[int],
    solved: Sequence[NotebookNode],
    released: Sequence[NotebookNode],
) -> list[Step]:
    """What to run, in order. `added` are the positions of the student's own cells.

    The others stand, one for one, for the cells of the lesson as it was `released`, and as it is
    with its hidden tests and the teacher's answers: `solved`.
    """
    positions = [n for n in range(len(cells)) if n not in added]
    judges = {positions[n]: step for n, step in _for_the_judge(solved).items()}
    given = {position: cell.source for position, cell in zip(positions, released, strict=True)}
    running = cells_to_run(cells, added)
    read = {name for n in running for name in names_in(cells[n].source).ever_read}
    steps: list[Step] = []
    for position, cell in enumerate(cells):
        steps += [judges[position]._replace(cell=cell)] if position in judges else []
        if position not in running:
            continue
        if is_test(cell):
            later = (cells[n] for n in running if n > position and not is_test(cells[n]))
            wanted = {name for it in later for name in names_in(it.source).ever_read}
            steps += [Step(cell, code) for code in _statements_for(wanted, given[position])]
        elif cell.source == given.get(position) or (grade_id(cell) and not is_answer(cell)):
            steps.append(Step(cell, _without_plots(given[position], read)))
        else:
            steps += _in_parts(cell)
    return steps


def in_one_process(solved: Sequence[NotebookNode]) -> list[Step]:
    """Steps that run the teacher's own answers in the judge, as a notebook would."""
    return [Step(solved[n], solved[n].source, answers=[]) for n in cells_to_run(solved, set())]


def _for_the_judge(solved: Sequence[NotebookNode]) -> dict[int, Step]:
    """By position: the tests, and what they need. Of an answer, only its imports are run."""
    texts = [cell.source if cell.cell_type == "code" else "" for cell in solved]
    answered = dict[int, frozenset[str]]()
    for position in (n for n, cell in enumerate(solved) if is_answer(cell) and texts[n]):
        imports = [text for node, text in split_statements(texts[position]) if _is_import(node)]
        names, texts[position] = names_in(texts[position]).sets, "\n".join(imports)
        answered[position] = names - names_in(texts[position]).sets
    parts = [names_in(text) for text in texts]
    marked = [n for n, cell in enumerate(solved) if texts[n] and grade_id(cell)]
    chosen = needs(parts, marked) | {n for n, part in enumerate(parts) if part.only_imports}
    read = {name for n in chosen for name in parts[n].ever_read}
    # A name that the lesson never sets can only be one that the student was asked to.
    theirs = read - {name for part in parts for name in part.sets} - {*dir(builtins), *_IPYTHONS}
    steps, mentioned = {}, set[str]()
    for position in range(max(marked, default=-1) + 1):
        if position in chosen:
            mentioned |= parts[position].functions_read
            wanted = theirs & (mentioned | set(re.findall(r"\w+", texts[position])))
            steps[position] = Step(
                solved[position], _without_plots(texts[position], read), sorted(wanted)
            )
            theirs -= _taken_over(texts[position], parts[position])
        theirs |= answered.get(position, set())
    return steps


def _taken_over(text: str, names: Names) -> frozenset[str]:
    """The names that a cell gives a value of the teacher's. A check only hands its answer on."""
    return names.sets - set(
        re.findall(r"(?m)^(\w+) = (?:globals\(|.*(?:checked|or_reference)\()", text)
    )


def _statements_for(wanted: set[str], test: str) -> list[str]:
    """Those of a test's visible statements that make something which a later answer reads."""
    texts = [text for _, text in split_statements(test) if "checked(" not in text]
    parts = [names_in(text) for text in texts]
    return [
        texts[n]
        for n in sorted(needs(parts, [n for n, it in enumerate(parts) if it.sets & wanted]))
    ]


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _without_plots(source: str, read: set[str]) -> str:
    """Importing matplotlib takes a third of a notebook's time, and nothing is drawn."""
    return _PLOTTING.sub(lambda line: line[0] if line["name"] in read else "#", source)


def _in_parts(cell: NotebookNode) -> Iterator[Step]:
    """A student's cell in parts, so that a line which works only in Colab stops no other."""
    statements = split_statements(cell.source)
    if not any(_set_up_by(statement) for statement, _ in statements):
        yield Step(cell, cell.source)
        return
    for statement, text in statements:
        # The comments stand in for the earlier lines, so that feedback has the right numbers.
        earlier = (statement.end_lineno or 1) - 1 - text.count("\n")
        yield Step(cell, "#\n" * earlier + text, setting_up=_set_up_by(statement))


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
