"""Writing a lesson's reports: the grade sheet, each student's feedback, and the class report."""

from typing import Any

from mnistlab._folders import store
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.lesson import Lesson, lessons_with_work
from mnistlab.classroom.course.tables import Value, as_csv
from mnistlab.classroom.reports import pages
from mnistlab.classroom.reports.results import sheet_of
from mnistlab.classroom.reports.sheet import AWAITING, FIRST_COLUMNS, LAST_COLUMNS, Mark, Sheet
from mnistlab.classroom.reports.watchlist import watchlist

GRADES_FILE, REPORT_FILE, FEEDBACK_FOLDER = "grades.csv", "report.html", "feedback"


def write_reports(lesson: Lesson) -> Sheet:
    """Bring every report of a lesson up to date with the gradebook."""
    sheet, folder = sheet_of(lesson), lesson.course.reports(lesson.name)
    store(folder / GRADES_FILE, grades_csv(sheet).encode())
    store(folder / REPORT_FILE, pages.class_report(sheet, watchlist(sheet, lesson)).encode())
    for row in sheet.rows:
        store(folder / FEEDBACK_FOLDER / f"{row.student}.html", pages.feedback(sheet, row).encode())
    return sheet


def update_reports(course: Course, only: str = "") -> None:
    """Do so for every lesson for which anything has been handed in, or `only` for one of them."""
    with course.gradebook() as gradebook:
        for lesson in lessons_with_work(course, gradebook, only):
            write_reports(lesson)


def grades_csv(sheet: Sheet) -> str:
    """The grade sheet. A student who was not graded has empty scores, never zeros."""
    questions = [*sheet.exercises, *sheet.written]
    table: list[list[Value]] = [[*FIRST_COLUMNS, *(it.name for it in questions), *LAST_COLUMNS]]
    for row in sheet.rows:
        first: list[Value] = [row.student, row.status, sheet.score(row), sheet.max_score]
        scores = [_score(row.marks.get(question.name)) for question in questions]
        lateness: list[Value] = [row.due, row.handed_in, row.late, row.penalty or None]
        notes = " ".join(row.notes + row.remarks)
        table.append(
            [*first, *scores, notes, row.name, *lateness, sheet.final(row), sheet.max_final]
        )
    return as_csv(table)


def _score(mark: Mark | None) -> Value:
    if mark is None:
        return None
    return AWAITING if mark.score is None else mark.score


def summary(sheet: Sheet) -> dict[str, Any]:
    """The reports' figures, for a program."""
    return {
        "lesson": sheet.lesson,
        "max_score": sheet.max_score,
        "graded": len(sheet.graded),
        "not_graded": len(sheet.rows) - len(sheet.graded),
        "students": [
            {
                "student": row.student,
                "status": row.status,
                "score": sheet.score(row),
                "final": sheet.final(row),
            }
            for row in sheet.rows
        ],
        "passed": {exercise.name: sheet.passes(exercise) for exercise in sheet.exercises},
        "failures": [
            {
                "exercise": failure.exercise,
                "outcome": failure.outcome,
                "mistake": failure.mistake or None,
                "count": len(failure.students),
            }
            for failure in sheet.failures()
        ],
    }
