"""Taking a batch in: whose each file is, and whether it replaces what they handed in before.

A notebook is put in nbgrader's `submitted` folder before the gradebook hears of it, and that folder
is looked through at the start of each run. So the next run finishes what a kill interrupted.
"""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from mnistlab._folders import store, unused_name
from mnistlab.classroom.course.ledger import (
    GRADED,
    WAITING,
    HandIn,
    NotGraded,
    circumstances,
    digest,
    hand_ins,
)
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.roster import lateness
from mnistlab.classroom.roster.students import Register, is_enrolled, same_name
from mnistlab.classroom.submissions.choice import Choice, choose
from mnistlab.classroom.submissions.file_names import CANVAS, Batch, Collected, Sender
from mnistlab.classroom.submissions.uploads import Upload, open_submissions
from mnistlab.errors import DataError

NEW, REPLACES, KNOWN = "new", "replaces an earlier one", "seen before"
SUPERSEDED = "left out, as a later notebook has replaced it"
MAY_BE_A_GROUPS = "If it is a group's, grade a copy as ID.ipynb for each of the other members."
_PUT_BACK = ("notebook", "serial", "flagged_late", "file_notes", "run_notes", "time_limit")


@dataclass(frozen=True)
class Found:
    """What a batch holds for one student."""

    student: str
    file: str
    outcome: str
    notes: list[str] = field(default_factory=list)


@dataclass
class Intake:
    """One run's new files. In a dry run, nothing is written and the gradebook is not committed."""

    lesson: Lesson
    dry_run: bool = False
    found: list[Found] = field(default_factory=list)
    unmatched: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.course, self.gradebook = self.lesson.course, self.lesson.gradebook
        self.submitted = self.course.root / self.course.layout.submitted_directory
        self.register = Register(self.gradebook)
        self.hand_ins = hand_ins(self.gradebook, self.lesson.name)

    def take(self, batch: Path | None) -> set[str]:
        """Take in a batch, and return whose it is. With none, that is all who have handed in."""
        self.take_submitted()
        if batch is None:
            return set(self.hand_ins)
        with open_submissions(batch) as uploads:
            if batch.resolve() != self.submitted.resolve():
                return self._take_batch(uploads, batch)
            # Those in nbgrader's STUDENT/LESSON/ folders have just been taken.
            if others := [it for it in uploads if it.is_notebook and len(it.path.parts) < 3]:
                self._take_batch(others, batch)
            return set(self.hand_ins)

    def missing(self) -> list[str]:
        """Those on the roster who have handed in nothing."""
        enrolled = (it.id for it in self.register.students.values() if is_enrolled(it))
        return sorted(set(enrolled) - self.hand_ins.keys())

    def take_submitted(self, only: str = "*") -> None:
        """Take in what `nbgrader collect`, or the teacher, has put in the `submitted` folder."""
        for student in sorted(path.name for path in self.submitted.glob(only)):
            path = self.course.notebook("submitted", self.lesson.name, student)
            known = self.hand_ins.get(student)
            is_known = known and path.is_file() and digest(path.read_bytes()) == known.notebook
            if is_known or not path.parent.is_dir():
                continue
            with open_submissions(path.parent) as uploads:
                if not any(upload.is_notebook for upload in uploads):
                    continue
                if student not in self.register.students:
                    if self.register.has_roster or not self.register.is_free(student):
                        self.unmatched[str(path.parent)] = "no student has this id"
                        continue
                    self.register.add(student)
                sent = self.course.layout.get_existing_timestamp(str(path.parent))
                if known and sent == lateness.time_of(self.gradebook, known):
                    sent = None  # That is still the time of the notebook that was here before.
                files = [Collected(it, Sender(student), it.path.name, sent) for it in uploads]
                self._take(student, files, in_place=True)
        self._save()

    def _take_batch(self, uploads: list[Upload], origin: Path) -> set[str]:
        batch = Batch(uploads, origin, self.course.lessons(), self.course.config)
        if not (any(it.is_notebook for it in uploads) or any(it.system for it in batch.files)):
            raise DataError(
                f"{origin} holds no notebook. Expected STUDENT.ipynb or STUDENT/*.ipynb."
            )
        students, strangers = self.register.identify(batch, self.lesson.name)
        self._save()
        self._list(batch.nameless, "its name does not say whose it is")
        for sender, reason in strangers.items():
            self._list([file.upload for file in batch.files[sender]], reason)
        for student in sorted(set(students.values())):
            senders = [sender for sender in students if students[sender] == student]
            self._take(student, [file for sender in senders for file in batch.files[sender]])
        self._save()
        return set(students.values())

    def _list(self, uploads: list[Upload], reason: str) -> None:
        self.unmatched |= {str(upload.path): reason for upload in uploads}

    def _save(self) -> None:
        if not self.dry_run:
            self.gradebook.db.commit()

    def _take(self, student: str, files: list[Collected], in_place: bool = False) -> None:
        if student not in self.hand_ins:
            self.hand_ins[student] = HandIn(self.lesson.name, student)
            self.gradebook.db.add(self.hand_ins[student])
        hand_in = self.hand_ins[student]
        try:
            choice, notes = choose(self.lesson.master, self.lesson.name, files)
        except NotGraded as refusal:
            _refuse(hand_in, refusal)
            hand_in.reply_prefix = hand_in.reply_prefix or files[0].reply_prefix
            self.found.append(Found(student, str(files[0].upload.path), refusal.status))
            return
        file, notebook = choice.file, digest(choice.content)
        outcome = _outcome(hand_in, file, notebook, in_place)
        remarks = self._remarks(student, file)
        self.found.append(Found(student, str(file.upload.path), outcome, notes + remarks))
        hand_in.remarks = list(dict.fromkeys([*hand_in.remarks, *remarks]))
        if not self.dry_run:
            _keep(self.lesson, student, choice.content, counts=outcome != SUPERSEDED)
        hand_in.seen = sorted({*hand_in.seen, notebook})
        if outcome == SUPERSEDED:
            return
        if outcome == REPLACES:
            notes.append("This replaces an earlier submission.")
            self._set_aside(hand_in)
        if outcome != KNOWN:
            hand_in.notebook, hand_in.status = notebook, WAITING
            hand_in.file_notes, hand_in.run_notes = notes, []
        if not self.dry_run:
            self._note_when(hand_in, choice, outcome)

    def _remarks(self, student: str, file: Collected) -> list[str]:
        """Canvas names a group's file after the group, and gives it the number of one member."""
        alias, name = self.register.alias(file.sender), file.sender.name
        if file.sender.system == CANVAS and alias and not same_name(alias.name, name):
            return [f"{student}'s file is named for {name}. {MAY_BE_A_GROUPS}"]
        return []

    def _set_aside(self, hand_in: HandIn) -> None:
        """Note how a hand-in that has marks stands, for `put_back`."""
        if self.dry_run or hand_in.status != GRADED:
            return
        more = circumstances(self.gradebook, hand_in.lesson, hand_in.student)
        times = hand_in.sent, lateness.time_of(self.gradebook, hand_in)
        more.earlier = {name: getattr(hand_in, name) for name in _PUT_BACK} | {
            "times": [it and it.isoformat() for it in times],
            "origin": [more.is_undated, more.first_serial],
        }

    def _note_when(self, hand_in: HandIn, choice: Choice, outcome: str) -> None:
        """A notebook's time is that of its own first upload, and never another notebook's."""
        file, first, place = choice.file, choice.first, (self.course, self.gradebook, hand_in)
        more = circumstances(self.gradebook, hand_in.lesson, hand_in.student)
        if outcome != KNOWN or file.sender.system:
            was_undated, more.is_undated = more.is_undated, not file.sender.system
            is_first = outcome != KNOWN or was_undated
            if first.serial and (is_first or first.serial <= (more.first_serial or hand_in.serial)):
                more.first_serial, hand_in.flagged_late = first.serial, first.late
        if file.serial >= hand_in.serial and file.sender.system:
            hand_in.serial = file.serial
            hand_in.reply_prefix = file.reply_prefix or hand_in.reply_prefix
            # A notebook that lies deeper than Canvas's own name came in the student's zip.
            is_zipped = f"_{file.serial}_" not in file.upload.path.name
            more.reply_suffix = ".zip" if is_zipped else ".ipynb"
        if outcome == REPLACES:
            lateness.set_time(*place, None)
        alias = self.register.alias(file.sender)
        if first.sent:
            lateness.take_files_time(*place, first.sent)
        elif alias and alias.handed_in:
            lateness.take_worksheets_time(*place, alias.handed_in, is_fresh=False)
        times = [hand_in.sent, file.sent, alias.handed_in if alias else None]
        hand_in.sent = max(filter(None, times), default=None)


def put_back(lesson: Lesson, hand_in: HandIn, reason: str) -> bool:
    """If the notebook that this one replaced has marks, make it the one that counts again."""
    more = circumstances(lesson.gradebook, lesson.name, hand_in.student)
    earlier, wanted = more.earlier, hand_in.marked_notebook
    kept = (
        it.read_bytes()
        for it in (lesson.course.root / "replaced" / hand_in.student).glob("*.ipynb")
    )
    content = next((it for it in kept if digest(it) == wanted), None)
    if content is None or not earlier.get("notebook") == wanted != hand_in.notebook:
        return False
    _keep(lesson, hand_in.student, content, counts=True)
    hand_in.seen = [it for it in hand_in.seen if it != hand_in.notebook]  # It may be tried again.
    for name in _PUT_BACK:
        setattr(hand_in, name, earlier[name])
    note = f"A later notebook could not be graded, so the earlier one counts. {reason}"
    hand_in.status, hand_in.file_notes = GRADED, list(dict.fromkeys([*hand_in.file_notes, note]))
    more.is_undated, more.first_serial = earlier["origin"]
    hand_in.sent, time = (it and datetime.fromisoformat(it) for it in earlier["times"])
    lateness.set_time(lesson.course, lesson.gradebook, hand_in, time)
    return True


def _keep(lesson: Lesson, student: str, content: bytes, counts: bool) -> None:
    """Put the notebook that counts in `submitted`, and any other in `replaced`."""
    path = lesson.course.notebook("submitted", lesson.name, student)
    spare = content
    if counts and path.is_file():
        spare = path.read_bytes()
    if not counts or spare != content:
        attic = lesson.course.root / "replaced" / student
        if spare not in (kept.read_bytes() for kept in attic.glob("*.ipynb")):
            store(unused_name(attic / path.name), spare)
    if counts:
        store(path, content)


def _outcome(hand_in: HandIn, file: Collected, notebook: str, in_place: bool) -> str:
    if notebook == hand_in.notebook:
        return KNOWN
    if not hand_in.notebook:
        return NEW
    if in_place:
        return REPLACES
    if file.sent and hand_in.sent and file.sent != hand_in.sent:
        return REPLACES if file.sent > hand_in.sent else SUPERSEDED
    if file.serial and hand_in.serial and file.serial != hand_in.serial:
        return REPLACES if file.serial > hand_in.serial else SUPERSEDED
    return SUPERSEDED if notebook in hand_in.seen else REPLACES


def _refuse(hand_in: HandIn, refusal: NotGraded) -> None:
    """A file that cannot be graded never displaces one that can."""
    reason = str(refusal)
    if digest(reason) in hand_in.seen:
        return
    hand_in.seen = sorted({*hand_in.seen, digest(reason)})
    if hand_in.notebook:
        hand_in.file_notes = [*hand_in.file_notes, f"Another upload was left out. {reason}"]
    else:
        hand_in.status, hand_in.file_notes = refusal.status, [reason]
