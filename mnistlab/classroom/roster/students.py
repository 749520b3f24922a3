"""Who is who. The students are the gradebook's, and keep their ids for the whole course."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain, count

from nbgrader.api import Gradebook, Student

from mnistlab.classroom.course.ledger import Alias, WorksheetRow, digest
from mnistlab.classroom.course.tables import simplified
from mnistlab.classroom.submissions.file_names import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    Batch,
    Sender,
)

# The aliases that are no LMS's: an id on a roster, a name that cannot be an id, and a number in an
# older course, which did not note whether it was Moodle's, Canvas's or the 1 of "(1)".
ROSTER, FILE_NAME, UNKNOWN = "roster", "file name", "unknown"

# Windows forbids most of these in a name, and nbgrader would take the rest for a pattern.
_UNSAFE = re.compile(r'[<>:"/\\|?*\[\]{}%#\x00-\x1f]|^[. ]|[. ]$')
_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)
_LONGEST_NEW_ID = 60  # It is in the middle of paths, of which Windows allows 260 characters.


class Register:
    """The course's students. What is added here is kept only if the gradebook is committed."""

    def __init__(self, gradebook: Gradebook) -> None:
        self.session = gradebook.db
        self.students: dict[str, Student] = {it.id: it for it in gradebook.students}
        self.aliases = [it for it in self.session.query(Alias) if it.student in self.students]
        self.has_roster = any(map(is_enrolled, self.students.values()))

    def alias(self, sender: Sender) -> Alias | None:
        """What is known of this number. Moodle's are for one assignment, so the name must agree."""
        same = [it for it in self.aliases if sender.number and it.number == sender.number]
        named = [it for it in same if it.name == sender.name or same_name(it.name, sender.name)]
        own = [
            it for it in (named if sender.system == MOODLE else same) if it.system == sender.system
        ]
        return next(iter(own or [it for it in named if it.system == UNKNOWN]), None)

    def with_id(self, text: str) -> set[str]:
        """Those whose id, on the roster or in the gradebook, or whose email this is."""
        renamed = {it.student for it in self.aliases if (it.system, it.name) == (FILE_NAME, text)}
        if exact := renamed or (
            {text, safe_name(text), safe_name(text, _LONGEST_NEW_ID)} & self.students.keys()
        ):
            return exact
        text = text.casefold()
        listed = {it.student for it in self.aliases if (it.system, it.number) == (ROSTER, text)}
        enrolled = filter(is_enrolled, self.students.values())
        return listed | {
            it.id for it in enrolled if text in (it.id.casefold(), (it.email or "").casefold())
        }

    def called(self, name: str, *, loosely: bool) -> set[str]:
        """Those who go by this name. Loosely, its case, spacing and order may differ."""
        names = [(it.id, full_name(it) or it.id) for it in self.students.values()]
        names += [(it.student, it.name) for it in self.aliases if it.system != ROSTER]
        return {
            student
            for student, known in names
            if known == name or (loosely and same_name(known, name))
        }

    def is_another(self, student: str, sender: Sender, lesson: str) -> bool:
        """Whether a student's other numbers show that this sender is only a namesake."""
        others = [
            alias
            for alias in self.aliases
            if alias.student == student
            and alias.system in (sender.system, UNKNOWN)
            and alias.number != sender.number
        ]
        # Only these two keep a student's number from one assignment to the next.
        return any(
            sender.system in (CANVAS, BRIGHTSPACE) or (lesson and it.lesson == lesson)
            for it in others
        )

    def is_free(self, text: str) -> bool:
        """Whether a new student can have this id. Windows and macOS ignore a file name's case."""
        taken = {student.casefold() for student in self.students}
        return text == safe_name(text) and text.casefold() not in taken

    def add(self, name: str, number: str = "", *, has_namesake: bool = False) -> str:
        """A new student's id: the name if it is free, and otherwise with a number after it."""
        choices = chain(
            [] if has_namesake and number else [name],
            [f"{name} ({number})"] if number else [],
            (f"{name} ({spare})" for spare in count(2)),
        )
        student = next(filter(self.is_free, (safe_name(it, _LONGEST_NEW_ID) for it in choices)))
        self.students[student] = Student(id=student)
        self.session.add(self.students[student])
        return student

    def remember(self, student: str, sender: Sender) -> Alias:
        """Note that this number is this student's."""
        alias = self.alias(sender)
        if alias is None or alias.system != sender.system:
            alias = self.session.merge(Alias(sender.system, sender.number, sender.name, student))
            self.aliases.append(alias)
        return alias

    def members(self, sender: Sender, lesson: str) -> list[Alias]:
        """If the sender is one of Moodle's groups, its members in this lesson's worksheet."""
        if sender.system != MOODLE or self.alias(sender):
            return []
        aliases = {(it.number, it.student): it for it in self.aliases if it.system == MOODLE}
        rows = [
            (alias.lesson == lesson, row.reading, alias)
            for row in self.session.query(WorksheetRow).filter(WorksheetRow.group != "")
            if simplified(row.group) == simplified(sender.name)
            if (alias := aliases.get((row.number, row.student))) and alias.lesson in ("", lesson)
        ]
        return [row[2] for row in rows if row[:2] == max(it[:2] for it in rows)]

    def identify(self, batch: Batch, lesson: str) -> tuple[dict[Sender, str], dict[Sender, str]]:
        """Each sender's student, and for the others, why they have none.

        Without a roster, a sender who is not known becomes a new student. A group's files are
        given to each of its members.
        """
        for group in list(batch.files):
            members = self.members(group, lesson)
            for member in (Sender(it.name, it.number, MOODLE) for it in members):
                batch.files[member] += [replace(it, sender=member) for it in batch.files[group]]
            if members:
                del batch.files[group]
        known = {sender: alias.student for sender in batch.files if (alias := self.alias(sender))}
        possible = {it: self._possible(it, batch) for it in batch.files if it not in known}
        # Two numbers in one batch are two people, so a name that fits both settles nothing.
        numbered = [students for sender, students in possible.items() if sender.number]
        claims = Counter(chain(known.values(), *numbered))
        names = Counter(sender.name for sender in batch.files)
        unmatched = {}
        for sender, students in sorted(possible.items()):
            in_doubt = sender.number and any(
                claims[it] > 1 or self.is_another(it, sender, lesson) for it in students
            )
            if len(students) == 1 and not in_doubt:
                [known[sender]] = students
            elif self.has_roster:
                unmatched[sender] = _why_not(students)
            else:
                known[sender] = self._newcomer(
                    sender, batch, names[sender.name] + len(students) > 1
                )
        for sender, student in known.items():
            if sender.number:
                self.remember(student, sender).lesson = lesson
        return known, unmatched

    def _possible(self, sender: Sender, batch: Batch) -> set[str]:
        if sender.system == BLACKBOARD and self.has_roster:
            parts = sender.number.split("_")
            return _first(self.with_id("_".join(parts[start:])) for start in range(len(parts)))
        if sender.number:
            namesakes = self.called(sender.name, loosely=self.has_roster)
            if sender.system == CANVAS:  # A plain roster may use Canvas's numbers as its ids.
                return namesakes & self.with_id(sender.number) or namesakes
            return namesakes
        names = [sender.name, batch.without_lesson(sender.name)]
        if not self.has_roster:
            return _first(map(self.with_id, names))
        names.append(re.sub(r" ?\(\d+\)$", "", names[-1]))  # A browser numbers a second download.
        by_id = _first(map(self.with_id, names))
        return by_id or _first(self.called(name, loosely=True) for name in names)

    def _newcomer(self, sender: Sender, batch: Batch, has_namesake: bool) -> str:
        if sender.number:
            return self.add(sender.name, sender.number, has_namesake=has_namesake)
        name = batch.without_lesson(sender.name)
        if just_added := self.with_id(name):
            return min(just_added)
        student = self.add(name)
        if student != safe_name(name):
            self.remember(student, Sender(name, system=FILE_NAME))
        return student


def is_enrolled(student: Student) -> bool:
    """Whether a student is from a roster. One who is known only from a file has just an id."""
    return bool(student.first_name or student.last_name or student.email)


def full_name(student: Student) -> str:
    """A student's name as the roster gave it, or ""."""
    return " ".join(filter(None, [student.first_name, student.last_name]))


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only as Canvas's `lastfirst` does from `First Last`."""
    return not _orders(one).isdisjoint(_orders(other))


@cache
def _orders(name: str) -> set[str]:
    """A name run together, starting from each of its words in turn."""
    words = name.replace(",", " ").split()
    return {simplified("".join(words[n:] + words[:n])) for n in range(len(words))} - {""}


def safe_name(name: str, longest: int = 120) -> str:
    """The name itself if any system can use it for a file, and otherwise one made from it."""
    safe = _DEVICE.sub("_", _UNSAFE.sub("_", name)).encode()[:longest].decode(errors="ignore")
    return name if safe == name else f"{safe}-{digest(name)[:8]}"


def _first(answers: Iterable[set[str]]) -> set[str]:
    return next(filter(None, answers), set())


def _why_not(students: set[str]) -> str:
    if not students:
        return "nobody on the roster fits"
    return f"it may be {' or '.join(sorted(students))}, or a namesake"
