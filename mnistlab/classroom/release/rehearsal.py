"""Trying a lesson before it is released, so that a teacher's slip costs no student a mark."""

import copy
import re
import threading
import warnings
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from mnistlab.classroom.course.ledger import NotGraded
from mnistlab.classroom.marking.diagnosis import diagnose
from mnistlab.classroom.marking.kernel import run_cells
from mnistlab.classroom.marking.run_plan import steps_to_run
from mnistlab.errors import DataError
from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test
from mnistlab.exercises.ipynb.code import names_in

_SECONDS = 600


def require_full_marks(notebook: NotebookNode, files: dict[Path, bytes], tests: str) -> None:
    """Refuse a notebook whose solutions do not pass. `tests` says which those are."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.outputs = []
    steps = steps_to_run(notebook.cells, set(), {cell.source for cell in notebook.cells})
    try:
        run_cells(steps, files, _SECONDS, threading.Event())
        diagnoses, faults = diagnose(notebook), []
        for test in filter(is_test, notebook.cells):
            score, points = determine_grade(test)
            diagnosis = diagnoses[grade_id(test)]
            if score < points or diagnosis.outcome != "passed":
                details = [diagnosis.explanation, *(": ".join(row) for row in diagnosis.evidence)]
                faults.append(f"{grade_id(test)} gave {score:g} of {points:g}. {' '.join(details)}")
    except (NotGraded, ValueError) as error:
        faults = [str(error)]
    if faults:
        raise DataError(
            "\n".join([f"Nothing was released, because your own solutions fail {tests}.", *faults])
        )


def warn_of_tests_that_cannot_fail(notebook: NotebookNode) -> None:
    """A test that comes after its function has been borrowed would mark the reference."""
    answer, borrowed = "", False
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        if is_answer(cell):
            answer, borrowed = grade_id(cell), False
        elif borrowed and is_test(cell) and answer in names_in(cell.source).reads:
            warnings.warn(
                f"{grade_id(cell)} comes after the cell that lends the reference {answer}, so a "
                f"wrong {answer} would earn its points. Move it above that cell.",
                stacklevel=1,
            )
        lends = rf"^{re.escape(answer)} = ml\.(checked|or_reference)\("
        borrowed = borrowed or bool(re.search(lends, cell.source, re.MULTILINE))


def with_solutions(released: NotebookNode, source: NotebookNode) -> NotebookNode:
    """The students' notebook as a perfect student would leave it."""
    solutions = {grade_id(cell): cell.source for cell in source.cells if is_answer(cell)}
    solved = copy.deepcopy(released)
    for cell in filter(is_answer, solved.cells):
        cell.source = solutions[grade_id(cell)]
    return solved


def require_only_imported(released: NotebookNode, module: Path) -> None:
    """Refuse a notebook that takes names from a module whose students' copy will have none."""
    name = re.escape(module.stem)
    for cell in (cell for cell in released.cells if cell.cell_type == "code"):
        if use := re.search(rf"\b{name}(\.(?!py\b)\w+| import .+| as \w+)", cell.source):
            raise DataError(
                f"The notebook has `{use[0]}`, but the students' {module} only declares exercises. "
                "Move what the notebook needs into another module."
            )
