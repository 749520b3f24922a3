"""Marking written answers in a spreadsheet: a table that goes out, and comes back with marks.

Each row has a key of three digests: whose answer it is, its text, and its mark and comment when it
went out. So rows can be sorted or deleted, an id survives a spreadsheet that takes it for a number,
and an old table cannot put a mark on new text or undo a later mark.
"""

import warnings
from pathlib import Path

from mnistlab.classroom.course.ledger import digest
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.course.tables import Line, Value, as_csv, as_field, read_table
from mnistlab.classroom.reports.results import sheet_of
from mnistlab.classroom.reports.sheet import Mark, Question, Row, Sheet
from mnistlab.errors import DataError

_LONGEST_ANSWER = 30_000  # Excel cuts a cell at 32,767 characters.


def written_csv(sheet: Sheet, hide_names: bool = False) -> str:
    """Every written answer, question by question. Without names, not even their order shows."""
    if not sheet.written:
        raise DataError(f"{sheet.lesson} has no written questions.")
    table: list[list[Value]] = [
        ["question", "student", "answer", "mark", "out_of", "comment", "key"]
    ]
    answers = list(_answers(sheet).items())
    if hide_names:
        answers.sort(key=lambda it: (sheet.written.index(it[1][0]), it[0]))
    for whose, (question, row, mark) in answers:
        answer, key = mark.diagnosis.answer, f"{whose}-{_text_key(mark)}-{_mark_key(mark)}"
        if len(answer) > _LONGEST_ANSWER:
            answer = f"{answer[:_LONGEST_ANSWER]} [The rest is in the notebook.]"
        marking: list[Value] = [mark.score, question.points, mark.comment]
        table.append([question.name, "" if hide_names else row.student, answer, *marking, key])
    return as_csv(table)


def take_marks(lesson: Lesson, path: Path, force: bool) -> list[str]:
    """Enter a table's marks and comments, or none if one is wrong. Returns a line for each."""
    expected = "the columns mark, comment and key, as `mnistlab course written --to` writes them"
    _, lines = read_table(path, lambda found: {"mark", "comment", "key"} <= found, expected)
    answers, entered = _answers(sheet_of(lesson)), []
    seen: set[str] = set()
    students = {row.student for _, row, _ in answers.values()}
    for line in lines:
        if not line.get("key", "answer") and line.get("student") not in students:
            continue  # It is no answer's row, but the teacher's own, such as a total.
        whose, text_key, mark_key = (line.get("key").lower() + "--").split("-")[:3]
        if whose in seen or not mark_key:
            raise DataError(f"{line.place}: the key is damaged, or is in an earlier row too.")
        seen.add(whose)
        if whose not in answers or text_key != _text_key(answers[whose][2]):
            if line.get("mark", "comment"):
                message = f"{line.place} was left out: its answer is not now in {lesson.name}."
                warnings.warn(f"{message} Has the student handed in again?", stacklevel=1)
            continue
        question, row, old = answers[whose]
        new = _read_mark(line, question, old)
        if _mark_key(new) in (mark_key, _mark_key(old)):
            continue  # The teacher has left this row alone, or it has been entered before.
        if mark_key != _mark_key(old) and not force:
            raise DataError(
                f"{line.place}: {row.student} has been marked since this table went out, and has "
                f"{as_field(old.score) or 'a comment'}. Pass --force to replace such marks."
            )
        _enter(lesson, question, row, new)
        was = "" if old.score in (None, new.score) else f" (it was {old.score:g})"
        entered.append(f"{row.student}, {question.name}: {as_field(new.score) or 'a comment'}{was}")
    lesson.gradebook.db.commit()
    return entered


def _answers(sheet: Sheet) -> dict[str, tuple[Question, Row, Mark]]:
    answers = {}
    for question in sheet.written:
        for row in (row for row in sheet.rows if question.name in row.marks):
            if not row.marks[question.name].diagnosis.answer_id:
                message = f"{row.student}'s {question.name} cannot be shown until it is graded."
                warnings.warn(f"{message} Run `mnistlab course grade`.", stacklevel=1)
                continue
            whose = digest(repr((sheet.lesson, question.grade_id, row.student)))
            answers[f"k{whose[:12]}"] = question, row, row.marks[question.name]
    return answers


def _text_key(mark: Mark) -> str:
    return digest(mark.diagnosis.answer.strip())[:8]


def _mark_key(mark: Mark) -> str:
    return digest(repr((as_field(mark.score), mark.comment.split())))[:8]


def _read_mark(line: Line, question: Question, old: Mark) -> Mark:
    """The mark in a row. An empty cell takes nothing away."""
    score = line.number(line.get("mark")) if line.get("mark") else old.score
    if score is not None and score > question.points and score != old.score:
        raise DataError(f"{line.place}: {score:g} is more than the {question.points:g} points.")
    comment = line.get("comment").replace("\r\n", "\n")
    if comment.split() in ([], as_field(old.comment).split()):
        comment = old.comment
    return Mark(score, old.diagnosis, comment)


def _enter(lesson: Lesson, question: Question, row: Row, mark: Mark) -> None:
    place = question.grade_id, lesson.name, lesson.name, row.student
    if mark.score != row.marks[question.name].score:
        grade = lesson.gradebook.find_grade(*place)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = mark.score, None, False
    lesson.gradebook.find_comment(*place).manual_comment = mark.comment or None
