"""Due dates, extensions and penalties. All three are nbgrader's, and live in its gradebook."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties

from mnistlab._folders import store
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import Alias, HandIn, WorksheetRow, circumstances, hand_ins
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


def set_time(
    course: Course,
    gradebook: Gradebook,
    hand_in: HandIn,
    time: datetime | None,
    by_hand: bool = False,
) -> None:
    """Say when the notebook that counts was handed in, or with None that this is not known."""
    stamp = _stamp(course, hand_in)  # `nbgrader autograde` takes the time from this file.
    if time and not by_hand:
        store(stamp, str(time).encode())
    else:
        stamp.unlink(missing_ok=True)
    gradebook.update_or_create_submission(hand_in.lesson, hand_in.student, timestamp=time)


def time_of(gradebook: Gradebook, hand_in: HandIn) -> datetime | None:
    """When the notebook that counts was handed in."""
    with suppress(MissingEntry):
        time: datetime | None = gradebook.find_submission(hand_in.lesson, hand_in.student).timestamp
        return time
    return None


def take_files_time(course: Course, gradebook: Gradebook, hand_in: HandIn, sent: datetime) -> None:
    """A notebook that has been uploaded several times was handed in the first time."""
    known = time_of(gradebook, hand_in)
    if known is None or (sent < known and _stamp(course, hand_in).exists()):
        set_time(course, gradebook, hand_in, sent)


def take_worksheets_time(
    course: Course, gradebook: Gradebook, hand_in: HandIn, sent: datetime, is_fresh: bool = True
) -> None:
    """Moodle gives the time of the latest change to any file, so only its first word counts.

    A time that an earlier notebook had already is believed only from a worksheet that `is_fresh`.
    """
    is_moodles = not circumstances(gradebook, hand_in.lesson, hand_in.student).is_undated
    is_news = sent > (hand_in.sent or datetime.min) or (
        is_fresh and is_moodles and sent == hand_in.sent
    )
    if is_news and time_of(gradebook, hand_in) is None:
        hand_in.sent = sent
        set_time(course, gradebook, hand_in, sent)


def _stamp(course: Course, hand_in: HandIn) -> Path:
    return course.notebook("submitted", hand_in.lesson, hand_in.student).with_name("timestamp.txt")


def set_handed_in(lesson: Lesson, student: str, time: datetime) -> None:
    """Say when a student handed in, whatever their file's name said."""
    set_time(lesson.course, lesson.gradebook, HandIn(lesson.name, student), time, by_hand=True)


def worksheet_row(lesson: Lesson, student: str) -> WorksheetRow | None:
    """What the worksheet of this lesson's assignment in Moodle says of a student."""
    same = (Alias.number == WorksheetRow.number) & (Alias.student == WorksheetRow.student)
    rows = lesson.gradebook.db.query(WorksheetRow).join(Alias, same)
    own = rows.filter(Alias.student == student, Alias.lesson == lesson.name)
    row: WorksheetRow | None = own.order_by(WorksheetRow.reading.desc()).first()
    return row


def due_date(lesson: Lesson, submission: SubmittedAssignment) -> datetime | None:
    """The class's, or a later one that the teacher or Moodle has given this student."""
    if submission.assignment.duedate is None:
        return None
    row = worksheet_row(lesson, submission.student_id)
    due: datetime = max(filter(None, [submission.duedate, row.due if row else None]))
    return due


def seconds_late(lesson: Lesson, submission: SubmittedAssignment, hand_in: HandIn) -> float | None:
    """How late a notebook is, or None if that cannot be told."""
    due = due_date(lesson, submission)
    if submission.timestamp and due:
        return max(float((submission.timestamp - due).total_seconds()), 0)
    if hand_in.flagged_late:  # Canvas says that it is late, but not by how much.
        return None if submission.extension else 1
    if hand_in.serial > 0:  # Canvas has its own due date, which only what it delivered has met.
        return (
            None if circumstances(lesson.gradebook, lesson.name, hand_in.student).is_undated else 0
        )
    return None if due else 0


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
        if student in everyone and (
            seconds := seconds_late(lesson, entry.assignment, everyone[student])
        ):
            try:
                asked = assigner.plugin_inst.late_submission_penalty(student, entry.score, seconds)
                penalty = min(max(float(asked or 0), 0), entry.score)
            except Exception as error:
                raise SettingError(f"The late penalty failed for {student}: {error!r}") from None
        entry.late_submission_penalty = penalty
    gradebook.db.commit()
