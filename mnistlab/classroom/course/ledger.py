"""Tables beside nbgrader's own in the gradebook, for what those have no place for.

None holds a mark. They share the gradebook so that one transaction changes a submission's status
and its marks together, and a kill cannot come between the two.
"""

import hashlib
from datetime import datetime
from typing import Any

from nbgrader.api import Gradebook
from sqlalchemy import JSON
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column

GRADED = "graded"
WAITING = "not graded yet"
MISSING = "missing"
TIMED_OUT = "timed out"
KERNEL_DIED = "kernel died"
UNREADABLE = "unreadable"
WRONG_LESSON = "wrong lesson"
NO_NOTEBOOK = "no notebook"
FAILED = "grading failed"
EXCUSED = "excused"


class NotGraded(Exception):
    """A submission cannot be given marks. That is never the same as earning none."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def _json(empty: type) -> Any:
    """A column for a list or a dictionary. Assign to it: a change in place is not saved."""
    return mapped_column(JSON, default_factory=empty)


class Table(MappedAsDataclass, DeclarativeBase):
    """What the tables have in common."""


class HandIn(Table):
    """What one student has handed in for one lesson. Files are known by their digests."""

    __tablename__ = "mnistlab_hand_in"

    lesson: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[str] = mapped_column(default=WAITING)

    # The notebook that counts, everything that has arrived so far, and what the LMS said of it.
    notebook: Mapped[str] = mapped_column(default="")
    seen: Mapped[list[str]] = _json(list)
    sent: Mapped[datetime | None] = mapped_column(default=None)
    serial: Mapped[int] = mapped_column(default=0)
    flagged_late: Mapped[bool] = mapped_column(default=False)
    reply_prefix: Mapped[str] = mapped_column(default="")

    # What the gradebook's marks are about: a notebook, each answer in it, and the tests.
    marked_notebook: Mapped[str] = mapped_column(default="")
    marked_answers: Mapped[dict[str, str]] = _json(dict)
    tests: Mapped[str] = mapped_column(default="")
    time_limit: Mapped[float] = mapped_column(default=0)

    # The student reads the notes. Remarks are for the teacher alone, and are never dropped.
    file_notes: Mapped[list[str]] = _json(list)
    run_notes: Mapped[list[str]] = _json(list)
    remarks: Mapped[list[str]] = _json(list)


class Circumstances(Table):
    """More about a hand-in. It is a table apart so that an earlier course gains it unaided."""

    __tablename__ = "mnistlab_circumstances"

    lesson: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    is_excused: Mapped[bool] = mapped_column(default=False)
    is_undated: Mapped[bool] = mapped_column(default=False)  # The notebook came through no LMS.
    first_serial: Mapped[int] = mapped_column(default=0)  # Of Canvas's uploads of this notebook.
    reply_suffix: Mapped[str] = mapped_column(default=".ipynb")
    # How the hand-in stood before a resubmission, in case that will not run.
    earlier: Mapped[dict[str, Any]] = _json(dict)


class Alias(Table):
    """Another way of saying who a student is, such as their number in Moodle or Canvas."""

    __tablename__ = "mnistlab_alias"

    system: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str]
    # Moodle numbers its students afresh for each assignment, and its worksheet gives their times.
    lesson: Mapped[str] = mapped_column(default="")
    handed_in: Mapped[datetime | None] = mapped_column(default=None)


class WorksheetRow(Table):
    """What Moodle's worksheet says of a participant. `reading` counts the worksheets read."""

    __tablename__ = "mnistlab_worksheet_row"

    number: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    reading: Mapped[int]
    due: Mapped[datetime | None]
    is_draft: Mapped[bool]
    group: Mapped[str]


class Weight(Table):
    """The points for which a lesson counts in a total."""

    __tablename__ = "mnistlab_weight"

    lesson: Mapped[str] = mapped_column(primary_key=True)
    points: Mapped[float]


class Paper(Table):
    """One student's questions in a quiz, with their answers."""

    __tablename__ = "mnistlab_paper"

    quiz: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    code: Mapped[str]
    items: Mapped[list[dict[str, Any]]] = _json(list)


class Secret(Table):
    """Random text from which the course's quizzes are drawn."""

    __tablename__ = "mnistlab_secret"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Release(Table):
    """The digests of the files that were beside a lesson's source when it was released."""

    __tablename__ = "mnistlab_release"

    lesson: Mapped[str] = mapped_column(primary_key=True)
    files: Mapped[dict[str, str]] = _json(dict)


def hand_ins(gradebook: Gradebook, lesson: str) -> dict[str, HandIn]:
    """A lesson's hand-ins, by student."""
    return {it.student: it for it in gradebook.db.query(HandIn).filter_by(lesson=lesson)}


def is_quiz(gradebook: Gradebook, lesson: str) -> bool:
    """Whether each student has a paper of their own."""
    return bool(gradebook.db.query(Paper).filter_by(quiz=lesson).count())


def circumstances(gradebook: Gradebook, lesson: str, student: str) -> Circumstances:
    """A student's row, which is added if they have none."""
    known = gradebook.db.get(Circumstances, (lesson, student))
    found: Circumstances = known or gradebook.db.merge(Circumstances(lesson, student))
    return found


def digest(content: bytes | str) -> str:
    """A short stand-in for `content`, which differs if that does."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
