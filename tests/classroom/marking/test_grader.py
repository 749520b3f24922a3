import re
import shutil
from pathlib import Path

import nbformat
import pytest

from mnistlab.classroom.course.folder import Course
from tests.classroom.support import (
    LESSON,
    cell,
    complaint,
    course_command,
    grade,
    grades,
    named,
    nbgrader,
)
from tools import planted_class

pytestmark = pytest.mark.grading

WRITTEN = "scaled-scores"


def path_of(course, step):
    return course / step / LESSON / f"{LESSON}.ipynb"


def read(course, step):
    return nbformat.read(path_of(course, step), as_version=4)


def hand_in(course, path, step="source", **answers):
    notebook = read(course, step)
    for name, source in answers.items():
        named(notebook, name).source = source
    nbformat.write(notebook, path)


def feedback(course, student):
    return (course / "reports" / LESSON / "feedback" / f"{student}.html").read_text(
        encoding="utf-8"
    )


def mark_by_hand(course, student):
    with Course(course).gradebook() as gradebook:
        gradebook.find_grade(WRITTEN, LESSON, LESSON, student).manual_score = 1.5
        gradebook.find_comment(WRITTEN, LESSON, LESSON, student).manual_comment = "Say why."
        gradebook.db.commit()


def test_every_kind_of_bad_notebook_gets_what_was_planted(course, tmp_path):
    everyone = planted_class.plant(course, len(planted_class.DAMAGE))
    # A short limit for those that never end, and a long one for the rest, however slow the machine.
    endless = [planted for planted in everyone if planted.status == "timed out"]
    planted_class.export([it for it in everyone if it not in endless], tmp_path / "class.zip")
    original = (tmp_path / "class.zip").read_bytes()
    grade(course, tmp_path / "class.zip", "--time-limit", 600)
    assert (tmp_path / "class.zip").read_bytes() == original
    planted_class.export(endless, tmp_path / "late.zip")
    assert len(grade(course, tmp_path / "late.zip", "--time-limit", 6)["run"]) == len(endless)
    assert grade(course, tmp_path / "late.zip", "--time-limit", 6)["run"] == []

    reports = course / "reports" / LESSON
    assert planted_class.mismatches(everyone, reports) == []
    author = next(planted for planted in everyone if planted.damage == "markup in output")
    assert "&lt;script&gt;" in feedback(course, author.student)
    assert planted_class.MARKUP not in feedback(course, author.student)
    author.verdicts["softmax"] = "overflow"
    assert len(planted_class.mismatches(everyone, reports)) == 3  # Their page, and two counts.


def test_resuming_late_work_and_marking_by_hand(course, inbox, monkeypatch):
    from mnistlab.classroom.marking import grader

    hand_in(course, inbox / "stüdent 001.ipynb")
    hand_in(course, inbox / "stüdent 002.ipynb", "release")
    real, calls = grader.Marked, []

    def interrupted_the_second_time(notebook, ran):
        calls.append(notebook)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(notebook, ran)

    monkeypatch.setattr(grader, "Marked", interrupted_the_second_time)
    stopped = course_command("grade", course, "4", "--submissions", inbox, "--workers", 1)
    assert stopped.exit_code == 1
    assert [(row["status"], row["score"]) for row in grades(course).values()] == [
        ("graded", "5"),
        ("not graded yet", ""),
    ]
    assert grade(course, inbox)["run"] == ["stüdent 002"]

    mark_by_hand(course, "stüdent 001")
    first_attempt = (inbox / "stüdent 002.ipynb").read_bytes()
    hand_in(course, inbox / "stüdent 002.ipynb", linear="def linear(x, w, b): return x @ w")
    assert grade(course, inbox / "stüdent 002.ipynb")["run"] == ["stüdent 002"]
    assert [(row["score"], row[WRITTEN]) for row in grades(course).values()] == [
        ("5", "1.5"),
        ("4", "awaiting teacher"),
    ]
    assert "Say why." in feedback(course, "stüdent 001")
    assert (course / "replaced" / "stüdent 002" / f"{LESSON}.ipynb").read_bytes() == first_attempt

    nbgrader(course, "generate_feedback", LESSON)
    page = course / "feedback" / "stüdent 001" / LESSON / f"{LESSON}.html"
    assert "6.5 / 7.0" in page.read_text(encoding="utf-8")


def test_new_tests_after_marking_lose_nothing(course, inbox):
    hand_in(course, inbox / "student-001.ipynb")
    shutil.copy(inbox / "student-001.ipynb", inbox / "student-002.ipynb")
    grade(course, inbox)
    mark_by_hand(course, "student-001")

    source = read(course, "source")
    hidden = "### BEGIN HIDDEN TESTS\nassert {} == 'secret', 'Try again'\n### END HIDDEN TESTS"
    named(source, "softmax-check").source += "\n" + hidden.format("softmax")
    source.cells += [cell(hidden.format("'secret'"), "test", "extra"), cell("", "written", "more")]
    nbformat.write(source, path_of(course, "source"))
    assert course_command("init", course).exit_code == 0
    assert read(course, "source") == source
    assert "do not count yet" in course_command("grade", course, 4, "--submissions", inbox).stderr

    assert "softmax-check gave 0 of 1" in complaint("release", course, "04")
    assert course_command("release", course, "04", "--force").exit_code == 0
    assert [(row["status"], row["score"]) for row in grades(course).values()] == [
        ("not graded yet", "")
    ] * 2
    assert grade(course, inbox / "student-001.ipynb")["run"] == ["student-001", "student-002"]
    again = grades(course)["student-001"]
    columns = ["score", "max_score", "softmax", "extra", WRITTEN, "more"]
    assert [again[name] for name in columns] == ["5", "6", "0", "1", "1.5", "awaiting teacher"]
    assert "Try again" in feedback(course, "student-001")
    released = path_of(course, "release").read_text(encoding="utf-8")
    assert "secret" not in released + feedback(course, "student-001")

    for cells, reason in [
        (source.cells[:-1], "marks could be lost with these cells: more"),
        ([*source.cells, cell("### BEGIN HIDDEN TESTS", "test", "open")], "No end hidden tests"),
    ]:
        nbformat.write(nbformat.v4.new_notebook(cells=cells), path_of(course, "source"))
        assert reason in complaint("release", course, "04", "--force")
        assert path_of(course, "release").read_text(encoding="utf-8") == released


def test_the_guides_example_of_a_new_exercise(course, inbox):
    guide = (Path(__file__).parents[3] / "docs" / "exercises.md").read_text(encoding="utf-8")
    module, importing, answer, test = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    path_of(course, "source").with_name("our_exercises.py").write_text(module, encoding="utf-8")
    source = read(course, "source")
    source.cells.insert(0, cell(importing, "locked", "ours"))
    source.cells += [cell(answer, "answer", "margin"), cell(test, "test", "margin-check")]
    nbformat.write(source, path_of(course, "source"))
    assert course_command("release", course, "04").exit_code == 0
    assert path_of(course, "release").with_name("our_exercises.py").is_file()

    hand_in(course, inbox / "student-001.ipynb")
    hand_in(
        course,
        inbox / "student-002.ipynb",
        margin="def margin(z): return np.ptp(z, axis=1)",
        softmax="def softmax(z): return z / z.sum(1)[:, None]",
    )
    failures = grade(course, inbox)["failures"]
    assert [row["margin"] for row in grades(course).values()] == ["1", "0"]
    assert {failure["mistake"] for failure in failures} == {"lowest for second", "no exponential"}


def test_bad_arguments_are_explained(course, inbox):
    assert "not a course" in complaint("grade", inbox, "04", "--submissions", inbox)
    assert "no lesson '44'" in complaint("grade", course, "44", "--submissions", inbox)
    assert "holds no notebook" in complaint("grade", course, "04", "--submissions", inbox)
    assert "Cannot write in" in complaint("init", course / "gradebook.db")
    assert "cannot work in" in complaint("init", inbox / "week [1]")
    path_of(course, "release").unlink()
    assert "not been released" in complaint("grade", course, "04", "--submissions", inbox)
    path_of(course, "source").write_text("{")
    assert "cannot be read as a notebook" in complaint("release", course, "04")
    (course / "gradebook.db").write_text("not a database" * 100)
    assert "Cannot use the gradebook" in complaint("release", course, "03")
    assert not (course / "reports").exists()
