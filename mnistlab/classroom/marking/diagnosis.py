"""Reading what the checker said out of a notebook that has been run."""

from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test, is_written
from mnistlab.exercises.ipynb.reader import encodable
from mnistlab.exercises.result import RECORD_TYPE, Result


@dataclass
class Diagnosis:
    """What became of one marked cell, and the student's answer that it is about."""

    outcome: str = ""
    mistakes: tuple[str, ...] = ()
    explanation: str = ""
    evidence: list[list[str]] = field(default_factory=list)
    answer: str = ""
    answer_id: str = ""


def diagnose(notebook: NotebookNode) -> dict[str, Diagnosis]:
    """A diagnosis for each marked cell, by its name in nbgrader."""
    diagnoses, answer = {}, None
    for cell in notebook.cells:
        if is_answer(cell) and cell.cell_type == "code":
            answer = cell  # A test is about the last answer above it.
        if is_written(cell):
            diagnoses[grade_id(cell)] = Diagnosis(answer=cell.source, answer_id=grade_id(cell))
        elif is_test(cell):
            diagnosis = diagnoses[grade_id(cell)] = _of_test(cell, answer)
            if answer:
                diagnosis.answer = cell.metadata.get("graded_code", answer.source)
                diagnosis.answer_id = grade_id(answer)
    return diagnoses


def _of_test(test: NotebookNode, answer: NotebookNode | None) -> Diagnosis:
    error = _error_in(test)
    printed = "".join(output.text for output in test.outputs if output.get("name") == "stderr")
    if printed and error is None:
        explanation = "Something was printed to standard error, which nbgrader counts as failing."
        return Diagnosis("failed a test", (), explanation, [["printed", _text(printed)]])
    verdicts = [it.data[RECORD_TYPE] for it in test.outputs if RECORD_TYPE in it.get("data", {})]
    if verdicts and (verdicts[-1]["outcome"] == "passed") == (error is None):
        verdict = Result.from_record("", verdicts[-1])
        mistakes = tuple(filter(None, [verdict.mistake, *verdict.other_mistakes]))
        return Diagnosis(
            verdict.outcome, mistakes, verdict.explanation, [*map(list, verdict.evidence)]
        )
    if error is None:
        return Diagnosis("passed")
    # Only the error's message is passed on, since a traceback would show the hidden tests.
    if answer and (own_error := _error_in(answer)):
        return Diagnosis("did not run", (), "Your cell stopped with an error.", _rows(own_error))
    if error.ename == "NameError":
        return Diagnosis("did not run", (), "Something is not defined.", _rows(error))
    return Diagnosis("failed a test", (), "Your answer failed one of the tests.", _rows(error))


def _error_in(cell: NotebookNode) -> NotebookNode | None:
    return next((output for output in cell.outputs if output.output_type == "error"), None)


def _rows(error: NotebookNode) -> list[list[str]]:
    return [["error", _text(f"{error.ename}: {error.evalue}".removesuffix(": "))]]


def _text(value: Any) -> str:
    return encodable(str(value)[:2000])
