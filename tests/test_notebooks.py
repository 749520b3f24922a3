"""What nbval does not see: cells that never ran, sizes, leaked paths, and the cells' roles."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from mnistlab.classroom.course.folder import source_copy
from mnistlab.exercises.definition import names_in
from mnistlab.exercises.ipynb.cells import is_written
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.result import RECORD_TYPE
from mnistlab.workbook.copies import student_copy
from mnistlab.workbook.editions import MODEL_ANSWER
from tools.diagrams import drawing_for

each_lesson = pytest.mark.parametrize("lesson", lessons())


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def worked(lesson):
    return nbformat.read(lessons()[lesson], as_version=4)


def outcomes(notebook):
    outputs = [output.get("data", {}) for cell in code_cells(notebook) for output in cell.outputs]
    records = [data[RECORD_TYPE] for data in outputs if RECORD_TYPE in data]
    return {record["exercise"]: record["outcome"] for record in records}


@each_lesson
def test_every_cell_was_run_in_order_without_error_or_warning(lesson):
    cells = code_cells(worked(lesson))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"


@each_lesson
def test_the_worked_lesson_runs_on_its_own_solutions(lesson):
    assert "Borrowing" not in str([cell.outputs for cell in code_cells(worked(lesson))])


@each_lesson
def test_it_is_small_and_holds_no_local_path(lesson):
    path = lessons()[lesson]
    assert path.stat().st_size < 1_000_000
    text = re.sub(r'"image/png": ".*"', "", path.read_text(encoding="utf-8"))
    assert not re.search(r"/(home|root|tmp|work|Users)/|site-packages", text)


@each_lesson
def test_each_exercise_has_its_answer_and_one_cell_that_checks_it(lesson):
    notebook = worked(lesson)
    roles = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells]
    for name in names_in(lesson):
        position = roles.index(name) + 1
        assert roles[position] == f"{name}-check"
        assert notebook.cells[position].source == f"{name} = ml.checked({name})"
    assert outcomes(notebook) == dict.fromkeys(names_in(lesson), "passed")


@each_lesson
def test_a_cell_that_prints_an_approximate_figure_asserts_its_range(lesson):
    for cell in code_cells(worked(lesson)):
        if "≈" in cell.source and "nbval-ignore-output" not in cell.metadata.get("tags", []):
            assert "assert " in cell.source, cell.source


@each_lesson
def test_a_student_copy_holds_no_solution_or_output(lesson):
    copy = student_copy(lessons()[lesson])
    nbformat.validate(copy)
    text = "\n".join(cell.source for cell in copy.cells)
    assert "SOLUTION" not in text
    assert "worked copy only" not in text
    assert text.count("# YOUR CODE HERE") == len(names_in(lesson))
    assert "YOUR ANSWER HERE" in text
    assert not any(cell.outputs for cell in code_cells(copy))


@each_lesson
def test_only_a_lone_learner_gets_the_model_answers(lesson):
    written = [cell for cell in worked(lesson).cells if is_written(cell)]
    cells = student_copy(lessons()[lesson]).cells
    for question in written:
        folded = cells[[cell.id for cell in cells].index(question.id) + 1].source
        assert folded.startswith("<details><summary>")
        assert question.source.splitlines()[1] in folded
    assert MODEL_ANSWER not in str(source_copy(lessons()[lesson]))


@each_lesson
def test_each_diagram_is_attached_and_described(lesson):
    for cell in worked(lesson).cells:
        shown = re.findall(r"!\[(.*?)\]\(attachment:(.*?)\)", cell.source)
        assert {name for _, name in shown} == set(cell.get("attachments", {}))
        for description, name in shown:
            assert len(description.split()) >= 10, name
            assert callable(drawing_for(lesson, name))


@pytest.mark.copies
@each_lesson
def test_an_untouched_student_copy_runs_to_the_end(lesson, tmp_path):
    notebook = NotebookClient(student_copy(lessons()[lesson])).execute(cwd=tmp_path)
    assert_ran_untouched(notebook, lesson)


def assert_ran_untouched(notebook, lesson):
    assert outcomes(notebook) == dict.fromkeys(names_in(lesson), "not attempted")
    streams = [o for cell in code_cells(notebook) for o in cell.outputs if "text" in o]
    assert [output.text for output in streams if output.name == "stderr"] == []
    shown = str([cell.outputs for cell in code_cells(notebook)])
    assert "<Axes" not in shown
    for forms in (o.get("data", {}) for cell in code_cells(notebook) for o in cell.outputs):
        assert "image/png" in forms or "application/vnd.jupyter.widget-view+json" not in forms
    for name in names_in(lesson):
        assert f"Borrowing the reference {name} " in shown
