"""Trying the teacher's own answers against the tests, so that a slip costs no student a mark."""

import ast
import copy
import re
import threading
from dataclasses import replace

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from mnistlab.classroom.course.ledger import NotGraded
from mnistlab.classroom.marking.diagnosis import diagnose
from mnistlab.classroom.running.run import Setting, run_steps
from mnistlab.classroom.running.run_plan import in_one_process, steps_to_run
from mnistlab.errors import DataError
from mnistlab.exercises.ipynb.cells import grade_id, is_test
from mnistlab.exercises.ipynb.code import statements_in

_SECONDS = 600
_USUAL = re.compile(
    r"(from|import) .*|restore_checker\(\)|(\w+ = )?(ml\.check(ed)?|globals\(\)\.get)\([\w, ']*\)"
)


def faults_of(
    solved: NotebookNode, setting: Setting, released: NotebookNode | None
) -> dict[str, str]:
    """Why each test that fails does so. With no `released` copy, all runs in one process."""
    notebook = copy.deepcopy(solved)
    for cell in notebook.cells:
        cell.outputs = []
    cells, faults = notebook.cells, {}
    steps = steps_to_run(cells, set(), cells, released.cells) if released else in_one_process(cells)
    try:
        run_steps(steps, setting, _SECONDS, threading.Event())
        diagnoses = diagnose(notebook)
        for name, test in ((grade_id(it), it) for it in cells if is_test(it)):
            score, points = determine_grade(test)
            if score < points or diagnoses[name].outcome != "passed":
                details = [diagnoses[name].explanation, *map(": ".join, diagnoses[name].evidence)]
                faults[name] = f"{name} gave {score:g} of {points:g}. {' '.join(details)}"
    except (NotGraded, ValueError) as error:
        return {"": str(error)}
    return faults


def require_judgeable(solved: NotebookNode, setting: Setting, faults: dict[str, str]) -> None:
    """Refuse those of the `faults` that come only from keeping the tests apart from the answers."""
    together = faults_of(solved, replace(setting, course=None), None) if faults else {}
    if apart := [text for name, text in faults.items() if not {name, ""} & together.keys()]:
        raise DataError(
            "These tests pass in a notebook, but cannot be judged from outside a student's "
            "process, which is how marks are kept from being forged:\n"
            + "\n".join(apart)
            + "\nA test can call an answer and look at what comes back. It cannot read its source, "
            "replace what it calls, or reach files outside the lesson. Rewrite it, or make it a "
            "cell that you mark by hand, and release the lesson again."
        )


def has_only_usual_tests(notebook: NotebookNode) -> bool:
    """Whether each test does no more than call the checker."""
    statements = (
        it for test in filter(is_test, notebook.cells) for it in statements_in(test.source)
    )
    return all(_USUAL.fullmatch(ast.unparse(statement)) for statement in statements)
