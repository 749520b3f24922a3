"""Class lists: a Moodle worksheet, another LMS's gradebook, or id, name and email."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import dateutil.parser
from nbgrader.api import Gradebook

from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import HandIn, WorksheetRow
from mnistlab.classroom.course.tables import Line, read_table, simplified
from mnistlab.classroom.roster.lateness import take_worksheets_time
from mnistlab.classroom.roster.students import ROSTER, Register, is_enrolled
from mnistlab.classroom.submissions.file_names import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    Sender,
)
from mnistlab.errors import DataError

PLAIN = "plain"
ANONYMOUS = "Participant"  # What Moodle calls everyone under blind marking.

_IDS = ("id", "student id", "id number", "student number", "username")
_EMAILS = ("email", "email address")
_EXPECTED = (
    "a Moodle worksheet (Identifier, Full name), a Canvas gradebook (Student, ID, Section), a "
    "Blackboard gradebook (Last Name, Username) or a Brightspace one (End-of-Line Indicator), all "
    "in English, or the columns id, name and email"
)


@dataclass(frozen=True)
class Entry:
    """One student in a class list. A new student takes the first of `ids`."""

    line: Line
    ids: list[str]
    name: str
    email: str
    sender: Sender


@dataclass(frozen=True)
class ClassList:
    """A file as it was read, and the students in it."""

    system: str
    header: list[str]
    lines: list[Line]
    entries: list[Entry]


def read_class_list(path: Path) -> ClassList:
    """Read any of the five kinds."""
    header, lines = read_table(path, lambda headings: bool(_system(headings)), _EXPECTED)
    system = _system(set(map(simplified, header)))
    entries = [_entry(line, system) for line in lines if _is_student(line, system)]
    if not entries:
        raise DataError(f"{path} lists no students.")
    seen: dict[str, Entry] = {}
    for entry in entries:
        key = entry.ids[0].casefold() if entry.ids else entry.sender.number
        if seen.setdefault(key, entry) is not entry:
            raise DataError(f"{entry.line.place}: {key} is also at {seen[key].line.place}.")
    return ClassList(system, header, lines, entries)


def _system(headings: set[str]) -> str:
    if "identifier" in headings and headings & {"fullname", "maximumgrade"}:
        return MOODLE
    if "endoflineindicator" in headings:
        return BRIGHTSPACE
    if {"id", "section"} <= headings and headings & {"student", "sisloginid", "sisuserid"}:
        return CANVAS
    if {"username", "lastname"} <= headings and "id" not in headings:
        return BLACKBOARD
    return PLAIN if len(headings) > 1 and headings & set(map(simplified, _IDS + _EMAILS)) else ""


def _is_student(line: Line, system: str) -> bool:
    """Canvas has rows for its settings, and one for the teacher's view as a student."""
    return system != CANVAS or (bool(line.get("id")) and _name(line) != "Test Student")


def _name(line: Line) -> str:
    if whole := line.get("name", "full name", "student name", "student"):
        last, _, first = whole.partition(",")
    else:
        last, first = line.get("last name", "surname"), line.get("first name", "given name")
    return " ".join([*first.split(), *last.split()])


def _entry(line: Line, system: str) -> Entry:
    name, email, number = _name(line), line.get(*_EMAILS), ""
    if system == MOODLE:
        ids = [line.get("id number"), line.get("username"), email]
        if not (match := re.fullmatch(r"\D*(\d+)", line.get("identifier"))):
            raise DataError(f"{line.place}: the identifier is not like `Participant 123`.")
        number, name = match[1], name or ANONYMOUS
    elif system == BRIGHTSPACE:
        ids = [line.get(it).removeprefix("#") for it in ("username", "orgdefinedid")]
    elif system == CANVAS:
        ids = [number := line.get("id"), line.get("sis user id"), line.get("sis login id")]
    elif system == BLACKBOARD:
        ids = [line.get("username"), line.get("student id")]
    else:
        has_ids = any(simplified(heading) in line.headings for heading in _IDS)
        ids = [line.get(heading) for heading in _IDS] if has_ids else [email]
    ids = [it for it in ids if it]
    if not (ids or number):
        raise DataError(f"{line.place} has no id. Give it one, or delete the row.")
    if system == PLAIN and not (name or email):
        raise DataError(f"{line.place} has no name and no email. Add one, or delete the row.")
    if ids and re.fullmatch(r"\d+[.,]\d+(E\+\d+)?|\dE\+\d+", ids[0], re.IGNORECASE):
        raise DataError(f"{line.place}: the id has become {ids[0]}. Format its column as text.")
    return Entry(line, ids, name, email, Sender(name, number, system))


def find_students(register: Register, entries: list[Entry]) -> list[str | None]:
    """Each entry's student, or None. A name counts only where it can be nobody else's."""
    found = [_by_id(register, entry) for entry in entries]
    possible = [
        register.called(it.name, loosely=True) if it.name != ANONYMOUS else set() for it in entries
    ]
    claims = Counter(student for students in possible for student in students)
    for position, (entry, students) in enumerate(zip(entries, possible, strict=True)):
        if found[position] is None and len(students) == 1:
            [student] = students
            is_taken = claims[student] > 1 or student in found
            if not (is_taken or _is_namesake(register, student, entry)):
                found[position] = student
    for entry, match in zip(entries, found, strict=True):
        if match and found.count(match) > 1:
            raise DataError(f"{entry.line.place} and another row are both the student {match}.")
    return found


def _is_namesake(register: Register, student: str, entry: Entry) -> bool:
    """Whether a student of the same name has another email, or another id on this kind of list."""
    lists = {it.name for it in register.aliases if (it.student, it.system) == (student, ROSTER)}
    return (
        bool(entry.ids and entry.sender.system in lists)
        or bool(entry.email and register.students[student].email)
        or register.is_another(student, entry.sender, "")
    )


def _by_id(register: Register, entry: Entry) -> str | None:
    ids = [*entry.ids, entry.email]
    if entry.sender.system == CANVAS:
        # Canvas's own number could be anyone's id on another list, so the name must agree too.
        students = register.with_id(ids.pop(0)) & register.called(entry.name, loosely=True)
    else:
        students = set()
    students.update(*(register.with_id(text) for text in ids if text))
    if alias := register.alias(entry.sender):
        students.add(alias.student)
    if len(students) > 1:
        raise DataError(
            f"{entry.line.place} fits more than one student: {', '.join(sorted(students))}. "
            "Correct the row, or remove the wrong one with `nbgrader db student remove`."
        )
    return min(students, default=None)


def enrol(
    course: Course, gradebook: Gradebook, entries: list[Entry]
) -> tuple[list[str], list[str]]:
    """Add the students who are new and update the rest. Returns the new, and those not listed."""
    register, added, aliases = Register(gradebook), [], []
    absent = set(register.students)
    reading = 1 + max((it.reading for it in gradebook.db.query(WorksheetRow)), default=0)
    for entry, known in zip(entries, find_students(register, entries), strict=True):
        is_blind, number = entry.name == ANONYMOUS, entry.sender.number
        name = known or register.add(
            next(iter(entry.ids), entry.name), number, has_namesake=is_blind
        )
        added += [] if known else [name]
        absent.discard(name)
        student = register.students[name]
        if not is_blind and (entry.name or not is_enrolled(student)):
            student.first_name, _, student.last_name = (entry.name or name).rpartition(" ")
        student.email = entry.email or student.email
        for text in entry.ids:
            register.remember(name, Sender(entry.sender.system, text.casefold(), ROSTER))
        if entry.sender.system == MOODLE:
            gradebook.db.merge(_worksheet_row(entry, name, reading))
        if number:
            alias = register.remember(name, entry.sender)
            time = _time(entry.line, entry.line.get("last modified (submission)"))
            alias.handed_in = max(filter(None, [time, alias.handed_in]), default=None)
            aliases.append(alias)
    for alias in aliases:
        # The notebook may have come before its worksheet did.
        hand_in = gradebook.db.get(HandIn, (alias.lesson, alias.student))
        if hand_in and hand_in.notebook and alias.handed_in:
            take_worksheets_time(course, gradebook, hand_in, alias.handed_in)
    gradebook.db.commit()
    return added, sorted(absent)


def _worksheet_row(entry: Entry, student: str, reading: int) -> WorksheetRow:
    line, status = entry.line, entry.line.get("status")
    extension = re.search(
        r"Extension granted until:? *(.*?\d:\d\d(?: ?[AP]M)?|.*)", status, re.IGNORECASE
    )
    times = _time(line, line.get("due date")), _time(line, extension[1] if extension else "")
    due, is_draft = max(filter(None, times), default=None), "draft" in status.casefold()
    return WorksheetRow(entry.sender.number, student, reading, due, is_draft, line.get("group"))


def _time(line: Line, text: str) -> datetime | None:
    if text in ("", "-"):
        return None
    # 01/02/2026 is two different days, so the month must be a word or follow the year.
    if ":" in text and re.search(r"[A-Za-z]{3}.*\d{4}|^\d{4}-", text):
        try:
            time: datetime = dateutil.parser.parse(text, ignoretz=True)
            return time
        except (ValueError, OverflowError):
            pass
    warnings.warn(
        f"{line.place}: the time {text!r} is unclear, so it cannot count towards lateness. "
        "Use the worksheet as Moodle gave it.",
        stacklevel=1,
    )
    return None
