"""Entering one notebook's marks in the gradebook, all at once or not at all."""

import nbformat
from nbformat import NotebookNode
from nbgrader.api import SubmittedNotebook
from nbgrader.preprocessors import LimitOutput
from nbgrader.utils import determine_grade, is_task

from mnistlab._folders import store
from mnistlab.classroom.course.ledger import HandIn, digest
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.marking.diagnosis import diagnose
from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test
from mnistlab.exercises.ipynb.reader import encodable


class Marked:
    """A notebook with its tests' scores. One that did not run has none, but can still be read."""

    def __init__(self, notebook: NotebookNode, ran: bool) -> None:
        if not ran:
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    cell.outputs, cell.execution_count = [], None
        tests = filter(is_test, notebook.cells)
        self.scores = {grade_id(test): determine_grade(test)[0] for test in tests if ran}
        self.answers = answer_digests(notebook)
        self.text = encodable(nbformat.writes(LimitOutput().preprocess(notebook, {})[0]))


def answer_digests(notebook: NotebookNode) -> dict[str, str]:
    """For each cell that a mark or a comment can be put on, a digest of the text it is about."""
    answers = {grade_id(cell): cell.source for cell in notebook.cells if is_answer(cell)}
    for name, diagnosis in diagnose(notebook).items():
        if diagnosis.answer_id:
            answers[name] = answers[diagnosis.answer_id] = diagnosis.answer
    tasks = {grade_id(cell) for cell in notebook.cells if is_task(cell)}  # About the whole of it.
    return {name: digest(text.strip()) for name, text in answers.items() if name not in tasks}


def enter(lesson: Lesson, hand_in: HandIn, marked: Marked, status: str, notes: list[str]) -> None:
    """Save the notebook where Formgrader looks for it, and then its marks and its status."""
    gradebook, name, student = lesson.gradebook, lesson.name, hand_in.student
    store(lesson.course.notebook("autograded", name, student), marked.text.encode())
    gradebook.update_or_create_submission(name, student)

    # nbgrader's SaveAutoGrades commits cell by cell, so a kill would leave half of the old marks.
    entry = gradebook.find_submission_notebook(name, name, student)
    if hand_in.marked_notebook != hand_in.notebook:
        same = {it for it, text in marked.answers.items() if hand_in.marked_answers.get(it) == text}
        hand_in.remarks = [*hand_in.remarks, *_withdraw(entry, keep=same)]
    for grade in entry.grades:
        grade.auto_score = marked.scores.get(grade.name)
        grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
    for comment in entry.comments:
        comment.auto_comment = None
    hand_in.marked_notebook, hand_in.marked_answers = hand_in.notebook, marked.answers
    hand_in.status, hand_in.run_notes, hand_in.tests = status, notes, lesson.tests
    gradebook.db.commit()


def _withdraw(entry: SubmittedNotebook, keep: set[str]) -> list[str]:
    """Take back what the teacher said of answers that have changed, and return a record of it."""
    record = []
    for grade in (grade for grade in entry.grades if grade.name not in keep):
        if grade.manual_score is not None:
            record.append(
                f"{grade.name} changed, so your mark was withdrawn: {grade.manual_score:g}."
            )
        if grade.extra_credit:
            record.append(f"{grade.name} changed, so extra credit went: {grade.extra_credit:g}.")
        grade.manual_score = grade.extra_credit = None
    for comment in (comment for comment in entry.comments if comment.name not in keep):
        if text := comment.manual_comment:
            record.append(f'{comment.name} changed, so your comment was withdrawn: "{text}"')
        comment.manual_comment = None
    return sorted(record)
