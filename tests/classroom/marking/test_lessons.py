"""Worked lessons earn every automatic mark, and untouched copies earn none.

MNISTLAB_GRADE_ALL=1 pytest -m grading tests/classroom/marking/test_lessons.py  # Every lesson.
"""

import os
import shutil
from types import SimpleNamespace

import pytest

from mnistlab.classroom.course.folder import CONFIGURATION_FILE, PLUG_IN_SETTINGS, Course
from mnistlab.classroom.marking.grader import Grader
from mnistlab.exercises.ipynb.worked import lessons
from tests.classroom.support import grade, grades, nbgrader

pytestmark = pytest.mark.grading

EVERY_LESSON, PROJECT = list(lessons()), "11_your_own_project"
LESSONS = EVERY_LESSON if os.environ.get("MNISTLAB_GRADE_ALL") else ["01_bytes", PROJECT]


def hand_in(course, lesson):
    """The worked notebook and the released one, where nbgrader expects submissions."""
    released = course / "release" / lesson / f"{lesson}.ipynb"
    for student, notebook in (("worked", lessons()[lesson]), ("untouched", released)):
        (course / "submitted" / student / lesson).mkdir(parents=True)
        shutil.copy(notebook, course / "submitted" / student / lesson)


@pytest.mark.parametrize("lesson", LESSONS)
def test_under_nbgrader_with_no_plug_in(course, lesson):
    hand_in(course, lesson)
    settings = course / CONFIGURATION_FILE
    settings.write_text(settings.read_text().replace(PLUG_IN_SETTINGS, ""))
    nbgrader(course, "autograde", lesson)
    with Course(course).gradebook() as gradebook:
        worked = gradebook.find_submission(lesson, "worked")
        assert worked.code_score == worked.max_code_score > 0
        assert gradebook.find_submission(lesson, "untouched").score == 0


@pytest.mark.parametrize("lesson", LESSONS)
def test_under_course_grade(course, lesson):
    hand_in(course, lesson)
    summary = grade(course, course / "submitted", lesson=lesson)
    rows = grades(course, lesson)
    assert rows["worked"]["score"] == rows["worked"]["max_score"] != "0"
    assert rows["untouched"]["score"] == "0"
    assert {failure["outcome"] for failure in summary["failures"]} == {"not attempted"}


def test_a_notebook_has_the_time_that_its_project_was_promised():
    limits = [Grader(SimpleNamespace(name=it, files=dict)).time_limit for it in EVERY_LESSON]
    assert limits == [480 if lesson == PROJECT else 60 for lesson in EVERY_LESSON]
