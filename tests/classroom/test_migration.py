import json
import shutil

import pytest

from tests.classroom.support import LESSON, course_command, grade, grades, run, table, zipped
from tests.classroom.test_term import kill_at
from tests.released.support import unpack

pytestmark = pytest.mark.grading


@pytest.fixture
def old(tmp_path):
    return unpack("course", tmp_path / "course")


def test_every_mark_and_comment_stands_even_if_the_migration_is_killed(old, monkeypatch):
    before = table(old / "reports" / LESSON / "grades.csv")
    assert [kill_at(point, ["report", old], monkeypatch) for point in (0, 1)] == [True, True]
    shutil.rmtree(old / "reports" / LESSON / "feedback")
    assert json.loads(course_command("grade", old, LESSON, "--json").stdout)["run"] == []
    after = table(old / "reports" / LESSON / "grades.csv")
    assert [{key: row[key] for key in before[0]} for row in after] == before
    page = (old / "reports" / LESSON / "feedback" / "student-002.html").read_text("utf-8")
    assert ("Say what happens to the loss." in page, "lowest for second" in page) == (True, True)
    assert (old / "nbgrader_config.py").read_text().count("GradeLesson") == 1


def test_numbers_and_replaced_notebooks_are_remembered(old, tmp_path):
    record = old / "reports" / LESSON / "records" / "student-001.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"sender": ["astudent", "201"]}))
    (record.parent / "student-002.json").write_text("[]")
    earlier = (old / "release" / LESSON / f"{LESSON}.ipynb").read_bytes()
    (old / "replaced" / "student-001").mkdir(parents=True)
    (old / "replaced" / "student-001" / f"{LESSON}.ipynb").write_bytes(earlier)
    assert "student-002.json is damaged" in run("report", old)
    assert grades(old)["student-002"]["final"] == "3.5"

    batch = {"astudent_201_90_x.ipynb": earlier, "astudent_202_91_x.ipynb": earlier}
    plan = grade(old, zipped(tmp_path / "canvas.zip", batch), "--dry-run")
    assert [(it["student"], it["outcome"][:8]) for it in plan["found"]] == [
        ("astudent (202)", "new"),
        ("student-001", "left out"),
    ]
