"""Taking a batch in: whose each file is, and whether it replaces what they handed in before.

A notebook is put in nbgrader's `submitted` folder before the gradebook hears of it, and that folder
is looked through at the start of each run. So the next run finishes what a kill interrupted.
"""

from dataclasses import dataclass, field
from pathlib import Path

from mnistlab._folders import store, unused_name
from mnistlab.classroom.course.ledger import WAITING, HandIn, NotGraded, digest, hand_ins
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.roster.lateness import note_time
from mnistlab.classroom.roster.students import Register, is_enrolled
from mnistlab.classroom.submissions.choice import choose
from mnistlab.classroom.submissions.file_names import Batch, Collected, Sender
from mnistlab.classroom.submissions.uploads import Upload, open_submissions
from mnistlab.errors import DataError

NEW, REPLACES, KNOWN = "new", "replaces an earlier one", "seen before"
SUPERSEDED = "left out, as a later notebook has replaced it"


@dataclass(frozen=True)
class Found:
    """What a batch holds for one student."""

    student: str
    file: str
    outcome: str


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
        self.found.append(Found(student, str(file.upload.path), outcome))
        if not self.dry_run:
            self._keep(student, choice.content, counts=outcome != SUPERSEDED)
        hand_in.seen = sorted({*hand_in.seen, notebook})
        if outcome == SUPERSEDED:
            return
        if outcome == REPLACES:
            notes.append("This replaces an earlier submission.")
        if outcome != KNOWN:
            hand_in.notebook, hand_in.status = notebook, WAITING
            hand_in.file_notes, hand_in.run_notes = notes, []
        self._note_when(hand_in, file)

    def _keep(self, student: str, content: bytes, counts: bool) -> None:
        """Put the notebook that counts in `submitted`, and any other in `replaced`."""
        path = self.course.notebook("submitted", self.lesson.name, student)
        spare = content
        if counts and path.is_file():
            spare = path.read_bytes()
        if not counts or spare != content:
            attic = self.course.root / "replaced" / student
            if spare not in (kept.read_bytes() for kept in attic.glob("*.ipynb")):
                store(unused_name(attic / path.name), spare)
        if counts:
            store(path, content)

    def _note_when(self, hand_in: HandIn, file: Collected) -> None:
        """A file that does not say when it came keeps the time of the one that it replaces."""
        if file.serial >= hand_in.serial:
            hand_in.serial, hand_in.flagged_late = file.serial, file.late
            hand_in.reply_prefix = file.reply_prefix or hand_in.reply_prefix
        alias = self.register.alias(file.sender)
        sent = file.sent or (alias.handed_in if alias else None)
        if sent and not self.dry_run:
            note_time(self.course, self.gradebook, hand_in, sent)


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
