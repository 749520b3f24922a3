"""Reading a lesson's results: marks from the gradebook, and diagnoses from the graded notebooks."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

from nbgrader.api import Student, SubmittedNotebook

from mnistlab.classroom.course.ledger import (
    EXCUSED,
    GRADED,
    MISSING,
    WAITING,
    HandIn,
    circumstances,
    hand_ins,
)
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.marking.diagnosis import Diagnosis, diagnose
from mnistlab.classroom.reports.sheet import Mark, Question, Row, Sheet, questions_in
from mnistlab.classroom.roster.lateness import (
    assign_penalties,
    due_date,
    seconds_late,
    worksheet_row,
)
from mnistlab.classroom.roster.students import full_name, is_enrolled
from mnistlab.errors import MnistlabError
from mnistlab.exercises.ipynb.reader import read_notebook

DRAFT = "Moodle has this as a draft, which was never submitted."


def sheet_of(lesson: Lesson) -> Sheet:
    """A row for everyone who is on the roster or has handed in."""
    assign_penalties(lesson)
    gradebook, name = lesson.gradebook, lesson.name
    everyone, questions = hand_ins(gradebook, name), questions_in(lesson.master.complete)
    entries = {it.assignment.student_id: it for it in gradebook.notebook_submissions(name, name)}
    rows = [
        _row(lesson, questions, student, everyone.get(student.id), entries.get(student.id))
        for student in sorted(gradebook.students, key=lambda it: (it.id.casefold(), it.id))
        if student.id in everyone or is_enrolled(student)
    ]
    return Sheet(name, questions, rows)


def _row(
    lesson: Lesson,
    questions: list[Question],
    student: Student,
    hand_in: HandIn | None,
    entry: SubmittedNotebook | None,
) -> Row:
    usual = lesson.gradebook.find_assignment(lesson.name).duedate
    due = due_date(lesson, entry.assignment) if entry else usual
    row = Row(student.id, MISSING, name=full_name(student), due=due)
    more = circumstances(lesson.gradebook, lesson.name, student.id)
    if more.is_excused:
        return replace(row, status=EXCUSED)
    if hand_in is None:
        return row
    status, notes, marks = hand_in.status, hand_in.run_notes + hand_in.file_notes, {}
    if entry and hand_in.marked_notebook == hand_in.notebook and status != WAITING:
        marks = _marks(lesson, questions, student.id, entry)
    tests = [marks.get(question.name) for question in questions if not question.written]
    if tests and all(mark and mark.by_hand for mark in tests):
        status = GRADED  # The teacher has marked what would not run.
    elif status == GRADED and not (marks and hand_in.tests == lesson.tests):
        # Marks from an older version of the tests cannot stand beside the others.
        status, notes = WAITING, ["The tests have changed. Run `mnistlab course grade`.", *notes]
    if status != GRADED:
        marks = {it.name: marks[it.name] for it in questions if it.written and marks}
    if moodle := worksheet_row(lesson, student.id):
        if moodle.is_draft:
            notes.append(DRAFT)
        if usual and moodle.due == due != usual:
            notes.append(f"Moodle gives this student until {due}.")
    row = replace(row, status=status, marks=marks, notes=notes, remarks=hand_in.remarks)
    row = replace(row, reply_suffix=more.reply_suffix if hand_in.serial else row.reply_suffix)
    row = replace(row, notebook=hand_in.notebook, reply_prefix=hand_in.reply_prefix)
    if entry is None or not hand_in.notebook:
        return row
    handed_in, seconds = entry.assignment.timestamp, seconds_late(lesson, entry.assignment, hand_in)
    late = _lateness(seconds, is_measured=bool(handed_in and due))
    return replace(row, handed_in=handed_in, late=late, penalty=entry.late_submission_penalty or 0)


def _lateness(seconds: float | None, is_measured: bool) -> str:
    if seconds is None:
        return "unknown"
    if not seconds:
        return ""
    return f"by {timedelta(seconds=round(seconds))}" if is_measured else "yes"


def _marks(
    lesson: Lesson, questions: list[Question], student: str, entry: SubmittedNotebook
) -> dict[str, Mark]:
    diagnoses = defaultdict(lambda: Diagnosis("no details"), _diagnoses(lesson, student))
    grades = {grade.name: grade for grade in entry.grades}
    comments = {comment.name: comment.manual_comment for comment in entry.comments}
    marks = {}
    for question in questions:
        grade, diagnosis = grades[question.grade_id], diagnoses[question.grade_id]
        by_hand = grade.manual_score is not None
        is_given = by_hand or not (question.written or grade.auto_score is None)
        comment = comments.get(diagnosis.answer_id or question.grade_id) or ""
        marks[question.name] = Mark(grade.score if is_given else None, diagnosis, comment, by_hand)
    return marks


def _diagnoses(lesson: Lesson, student: str) -> dict[str, Diagnosis]:
    path = lesson.course.notebook("autograded", lesson.name, student)
    try:
        return diagnose(read_notebook(path).editable())
    except (MnistlabError, ValueError, AttributeError, KeyError):
        return {}  # The marks stand without it, and grading writes it again.
