"""Due dates, extensions and penalties. All three are nbgrader's, and live in its gradebook."""

from datetime import datetime

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties

from mnistlab._folders import store
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import HandIn, hand_ins
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.errors import SettingError


def set_due_date(lesson: Lesson, time: datetime) -> None:
    """Move the class's due date. An extension keeps its own date, unless this one is later."""
    assignment = lesson.gradebook.find_assignment(lesson.name)
    for submission in assignment.submissions:
        if submission.extension and assignment.duedate:
            extended = submission.duedate
            submission.extension = extended - time if extended > time else None
    assignment.duedate = time
    lesson.gradebook.db.commit()


def extend(lesson: Lesson, student: str, time: datetime) -> None:
    """Give one student until `time`. The class's own due date takes an extension away."""
    due = lesson.gradebook.find_assignment(lesson.name).duedate
    if due is None:
        raise SettingError(f"{lesson.name} has no due date to extend. Set the class's first.")
    if time < due:
        raise SettingError(f"An extension cannot end before the due date, which is {due}.")
    lesson.gradebook.update_or_create_submission(lesson.name, student, extension=time - due or None)


def note_time(course: Course, gradebook: Gradebook, hand_in: HandIn, sent: datetime) -> None:
    """Take the LMS's word for when a notebook came, unless it has already given a later time."""
    if sent > (hand_in.sent or datetime.min):
        path = course.notebook("submitted", hand_in.lesson, hand_in.student)
        store(path.with_name("timestamp.txt"), str(sent).encode())
        hand_in.sent = sent
        gradebook.update_or_create_submission(hand_in.lesson, hand_in.student, timestamp=sent)


def set_handed_in(lesson: Lesson, student: str, time: datetime) -> None:
    """Say when a student handed in, whatever their file's name said."""
    # `nbgrader autograde` would bring back the time that is in this file.
    path = lesson.course.notebook("submitted", lesson.name, student)
    path.with_name("timestamp.txt").unlink(missing_ok=True)
    lesson.gradebook.update_or_create_submission(lesson.name, student, timestamp=time)


def seconds_late(submission: SubmittedAssignment, hand_in: HandIn) -> float | None:
    """How late a notebook is, or None if that cannot be told."""
    if submission.timestamp and submission.assignment.duedate:
        return float(submission.total_seconds_late)
    if hand_in.flagged_late:  # Canvas says that it is late, but not by how much.
        return None if submission.extension else 1
    is_from_canvas = hand_in.serial > 0
    return 0 if is_from_canvas or not submission.assignment.duedate else None


def assign_penalties(lesson: Lesson) -> None:
    """Ask the course's plug-in for each penalty again, since marks by hand and dates can change."""
    gradebook, everyone = lesson.gradebook, hand_ins(lesson.gradebook, lesson.name)
    try:
        assigner = AssignLatePenalties(config=lesson.course.config)
        assigner.init_plugin()
    except Exception as error:  # It is the teacher's Python, and may raise anything.
        raise SettingError(f"The late penalty's settings are wrong: {error}") from None
    for entry in gradebook.notebook_submissions(lesson.name, lesson.name):
        student, penalty = entry.assignment.student_id, None
        if student in everyone and (seconds := seconds_late(entry.assignment, everyone[student])):
            try:
                asked = assigner.plugin_inst.late_submission_penalty(student, entry.score, seconds)
                penalty = min(max(float(asked or 0), 0), entry.score)
            except Exception as error:
                raise SettingError(f"The late penalty failed for {student}: {error!r}") from None
        entry.late_submission_penalty = penalty
    gradebook.db.commit()
