"""What a release put on users' disks still opens, runs and earns the same marks."""

import json
import os
import re
import runpy

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import mnistlab as ml
from mnistlab.exercises.ipynb.cells import grade_id, is_answer
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.copies import student_copy
from tests.classroom.support import LESSON, grade, grades, nbgrader, run
from tests.released.support import lessons_of, unpack
from tests.support import python
from tests.test_docs import CONTEXT, runnable_code
from tests.test_notebooks import code_cells, outcomes
from tests.workbook.support import command
from tools.pictures import hairline_seven

EDITIONS = ("first", "second")
LESSONS = [(edition, lesson) for edition in EDITIONS for lesson in lessons_of(edition)]


def test_the_lessons_keep_their_names():
    assert {lesson for _, lesson in LESSONS} <= set(lessons())


@pytest.mark.copies
@pytest.mark.parametrize(("edition", "lesson"), LESSONS)
def test_a_worked_lesson_runs_unchanged(edition, lesson, tmp_path):
    notebook = nbformat.read(unpack("lessons", tmp_path, edition) / f"{lesson}.ipynb", as_version=4)
    NotebookClient(notebook).execute(cwd=tmp_path)
    exercises = [grade_id(cell) for cell in code_cells(notebook) if is_answer(cell)]
    assert outcomes(notebook) == dict.fromkeys(exercises, "passed")
    assert "Borrowing the" not in str([cell.get("outputs") for cell in notebook.cells])


@pytest.mark.copies
@pytest.mark.parametrize("edition", EDITIONS)
def test_the_docs_examples_run_unchanged(edition, tmp_path):
    hairline_seven(300).save(unpack("docs", tmp_path, edition) / "seven.png")
    # The stored courses hold the examples of exercises.md.
    pages = [page for page in tmp_path.rglob("*.md") if page.name != "exercises.md"]
    assert len(pages) >= 7
    for page in pages:
        code = CONTEXT.get(f"docs/{page.name}", "") + runnable_code(page)
        result = python(code, cwd=tmp_path, env=os.environ | {"MPLBACKEND": "agg"})
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("edition", EDITIONS)
def test_code_copied_from_a_dashboard_trains(edition, tmp_path, mnist):
    code = runpy.run_path(unpack("docs", tmp_path, edition) / "dashboard_code.py")
    sample = mnist.train.sample(3000)
    _, history = code["repeat_run"](sample, lambda old, slopes, *_: old - 0.3 * slopes)
    assert history.validation_accuracy[-1] > 0.75


def test_a_learners_answers_and_drawings_come_back(tmp_path, monkeypatch, capsys, mnist):
    monkeypatch.chdir(unpack("learner", tmp_path))
    assert ml.recall("accuracy")(np.eye(2), np.array([0, 0])) == 0.5
    assert "Going on with your accuracy" in capsys.readouterr().out
    ml.recall("softmax")  # Theirs has the wrong axis.
    assert "Borrowing" in capsys.readouterr().out
    np.testing.assert_array_equal(ml.load("my-digits").train.images, mnist.test.images[:3])


@pytest.mark.grading
@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_graded_course_keeps_every_mark_and_takes_a_late_notebook(flags, tmp_path):
    course = unpack("course", tmp_path / "course")
    late = (unpack("learner", tmp_path / "late") / f"{LESSON}.ipynb").rename(tmp_path / "new.ipynb")
    summary = grade(course, late)
    assert {"lesson", "max_score", "graded", "not_graded", "students", "passed"} <= set(summary)
    assert {"failures", "run", "reports"} <= set(summary)
    assert summary["run"] == ["new"]
    grade(course, course / "submitted", *flags)

    columns = ["status", "score", "max_score", "accuracy", "softmax", "margin", "scaled-scores"]
    assert {name: [row[key] for key in columns] for name, row in grades(course).items()} == {
        "new": ["graded", "2", "6", "1", "0", "0", "awaiting teacher"],
        "student-001": ["graded", "6", "6", "1", "1", "1", "awaiting teacher"],
        "student-002": ["graded", "2", "6", "1", "0", "0", "1.5"],
        "student-003": ["unreadable", "", "6", "", "", "", ""],
    }
    page = (course / "reports" / LESSON / "feedback" / "student-002.html").read_text("utf-8")
    assert "Say what happens to the loss." in page
    assert "lowest for second" in page


@pytest.fixture
def learner(tmp_path, monkeypatch):
    monkeypatch.chdir(unpack("learner", tmp_path, "second"))
    return tmp_path


def passed_in(folder):
    return json.loads(command("progress", folder, "--json").stdout)["passed"]


def test_a_second_edition_folder_keeps_its_answers_through_an_update(learner, capsys):
    assert passed_in(learner) == 2
    command("lab", learner, "--update", "--copy-only")
    assert passed_in(learner) == 2
    assert ml.recall("accuracy")(np.eye(2), np.array([0, 0])) == 0.5
    assert "Going on with your accuracy" in capsys.readouterr().out
    text = (learner / f"{LESSON}.ipynb").read_text(encoding="utf-8")
    assert all(own in text for own in ("My own note", "The loss falls.", "sum(axis=0)"))


@pytest.mark.copies
def test_a_whole_second_edition_course_passes_as_it_did_after_an_update(tmp_path):
    folder, answers = tmp_path / "work", {}
    folder.mkdir()
    for path in unpack("lessons", tmp_path / "old", "second").glob("*.ipynb"):
        worked = {grade_id(it): it.source for it in nbformat.read(path, as_version=4).cells}
        notebook = student_copy(path)
        for cell in filter(is_answer, notebook.cells):
            cell.source = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", worked[grade_id(cell)])
            answers[path.name, grade_id(cell)] = cell.source
        nbformat.write(notebook, folder / path.name)
    command("lab", folder, "--update", "--copy-only")
    for (name, _), source in answers.items():
        assert source in [it.source for it in nbformat.read(folder / name, as_version=4).cells]
    assert passed_in(folder) == 109


def test_a_second_edition_folder_keeps_its_drawings(learner, mnist):
    pad = ml.widgets.DrawingPad(ml.MLP.load("my-network.safetensors"), remember=True)
    images, labels = zip(*pad.drawings, strict=True)
    np.testing.assert_array_equal(images, mnist.test.images[:3])
    assert labels == (7, 2, 1) == tuple(ml.load("my-digits").train.labels)


def test_a_seed_gives_the_weights_that_it_gave_then(learner, mnist):
    model = ml.MLP([784, 8, 10], dropout=0.1, seed=3)
    ml.train(model, mnist.train[:1000], epochs=2, seed=5, augment=True, threads=1)
    then = ml.MLP.load("my-network.safetensors")
    # Another processor rounds a product differently. Another shuffle is off by 0.1.
    np.testing.assert_allclose(model.parameters, then.parameters, atol=1e-3)


def test_answers_kept_on_colab_come_back(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(unpack("colab", tmp_path, "second"))
    assert ml.recall("accuracy")(np.eye(2), np.array([0, 0])) == 0.5
    assert f"your accuracy, from {LESSON}-answers.ipynb" in capsys.readouterr().out
    assert passed_in(tmp_path) == 2


@pytest.mark.copies
def test_a_copy_for_colab_runs_and_adds_to_its_kept_answers(tmp_path):
    path = unpack("colab", tmp_path, "second") / f"Copy of {LESSON}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    [softmax] = [cell for cell in notebook.cells if grade_id(cell) == "softmax"]
    softmax.source = (
        "def softmax(logits):\n    sizes = np.exp(logits - logits.max(axis=1, keepdims=True))\n"
        "    return sizes / sizes.sum(axis=1, keepdims=True)"
    )
    NotebookClient(notebook).execute(cwd=tmp_path)
    assert passed_in(tmp_path) == 3


def test_a_released_private_exercise_still_checks(tmp_path):
    folder = unpack("course", tmp_path, "second") / "release" / LESSON
    code = """import our_exercises, numpy as np, mnistlab as ml
print(ml.check(lambda x: np.sort(x)[:, -1] - np.sort(x)[:, -2], "margin").outcome)
print(ml.check(lambda x: np.ptp(x, axis=1), "margin").mistake)"""
    assert python(code, cwd=folder).stdout.splitlines() == ["passed", "lowest for second"]


@pytest.mark.grading
def test_a_course_with_a_roster_keeps_its_sheet_however_it_is_graded_again(tmp_path):
    course = unpack("course", tmp_path, "second")
    sheet = grades(course)
    assert [row["final"] for row in sheet.values()] == ["8", "1.5", "", "0", ""]
    assert grade(course, course / "submitted")["run"] == []
    assert len(grade(course, course / "submitted", "--force")["run"]) == 3
    nbgrader(course, "autograde", LESSON, "--student", "student-001", "--force")
    nbgrader(course, "export", "--exporter=mnistlab.classroom.exporting.FinalMarks")
    run("release", course, LESSON)
    assert grades(course) == sheet
    page = (course / "reports" / LESSON / "feedback" / "student-002.html").read_text("utf-8")
    assert "Say what happens to the loss." in page
    assert "lowest for second" in page
