"""What a file's name says: whose it is, when it was handed in, and what the student called it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from nbgrader.plugins import FileNameCollectorPlugin
from nbgrader.utils import parse_utc
from traitlets import import_item
from traitlets.config import Config

from mnistlab.classroom.course.tables import simplified
from mnistlab.classroom.submissions.uploads import Upload
from mnistlab.errors import DataError

MOODLE, CANVAS, BLACKBOARD, BRIGHTSPACE = "Moodle", "Canvas", "Blackboard", "Brightspace"

_BRIGHTSPACE_TIME = r"([A-Z][a-z]{2} \d\d?, \d{4}) (\d\d?)(\d\d) ([AP]M)"
_BRIGHTSPACE = (
    r"(.*?/)??(?P<prefix>(?P<number>\d+)-\d+ - (?P<student_id>[^/]+?) ?- "
    rf"(?P<timestamp>{_BRIGHTSPACE_TIME}))( - |/)(?P<file_id>.*)"
)

_PATTERNS = [
    (
        MOODLE,
        r"(.*?/)??(?P<student_id>[^/]+?)_(?P<number>\d+)_assignsubmission_[a-z]*_?(?P<file_id>.*)",
    ),
    (
        BLACKBOARD,  # The assignment's title comes before the username, and both may hold a "_".
        r"(.*?/)??(?P<number>([^/]*_)?(?P<student_id>[^/_]+))"
        r"_attempt_(?P<timestamp>\d{4}(-\d\d){5})_?(?P<file_id>.*)",
    ),
    (
        CANVAS,  # Graded anonymously, so with no name and no number.
        r"(?P<late>LATE_)?(?P<student_id>anon_[A-Za-z0-9]{5})_"
        r"((?P<serial>[1-9]\d*)_|(?=(link|text)\.html$))(?P<file_id>.*)",
    ),
    (
        CANVAS,
        r"(?P<student_id>[^/]+?)_(?P<late>LATE_|late_)?(?P<number>[1-9]\d*)_"
        r"((?P<serial>[1-9]\d*)_|(?=(link|text)\.html$))(?P<file_id>.*)",
    ),
]


class Sender(NamedTuple):
    """Whose a file says that it is. An LMS adds a number, which tells namesakes apart."""

    name: str
    number: str = ""
    system: str = ""


@dataclass(frozen=True)
class Collected:
    """A file with what its name says. Canvas's serial numbers rise with each upload."""

    upload: Upload
    sender: Sender
    own_name: str
    sent: datetime | None = None
    serial: int = 0
    late: bool = False
    prefix: str = ""

    @property
    def reply_prefix(self) -> str:
        """How the name of a file must start for the LMS to pass it to this student, or ""."""
        name, number, system = self.sender
        if system == BRIGHTSPACE:
            return f"{self.prefix} - "
        name = name.replace("_", " ")  # Both systems split the file's name at each "_".
        if system == MOODLE:
            return f"{name}_{number}_assignsubmission_file_"
        return f"{name}_{number}_{self.serial}_" if number and self.serial else ""


class LmsCollector(FileNameCollectorPlugin):
    """nbgrader's collector, which also knows the names that four LMSs give."""

    def collect(self, submitted_file: str) -> dict[str, Any] | None:
        if match := re.match(_BRIGHTSPACE, submitted_file):  # A teacher's pattern loses its time.
            return match.groupdict() | {"system": BRIGHTSPACE}
        if self.named_regexp and (found := super().collect(submitted_file)):
            return dict(found)
        for system, pattern in _PATTERNS:
            if match := re.match(pattern, submitted_file):
                return match.groupdict() | {"system": system}
        return None


class Batch:
    """A batch's files by sender, and those that name nobody."""

    def __init__(
        self, uploads: list[Upload], origin: Path, lessons: Sequence[str], config: Config
    ) -> None:
        plugin = config.ZipCollectApp.get("collector_plugin", LmsCollector)
        self.collector = (import_item(plugin) if isinstance(plugin, str) else plugin)(config=config)
        self.lesson_name = f"(?:Copy of )?(?:{'|'.join(map(re.escape, lessons))})"

        wrapped = self._is_wrapped(uploads, origin)
        self.files: dict[Sender, list[Collected]] = defaultdict(list)
        self.nameless: list[Upload] = []
        for upload in uploads:
            if file := self._collect(upload, wrapped):
                self.files[file.sender].append(file)
            else:
                self.nameless.append(upload)
        if not self.files and any(upload.is_notebook for upload in uploads):
            # One student's lessons, in a folder or a zip that is named after them.
            sender = Sender(origin.resolve().name if origin.is_dir() else origin.stem)
            self.files[sender] = [Collected(it, sender, it.path.name) for it in uploads]
            self.nameless = []

    def _collect(self, upload: Upload, wrapped: bool) -> Collected | None:
        path = PurePosixPath(*upload.path.parts[1:]) if wrapped else upload.path
        if found := self.collector.collect(str(path)):
            system = found.get("system", "")
            return Collected(
                upload,
                Sender(found["student_id"], found.get("number", ""), system),
                own_name=PurePosixPath(found.get("file_id") or path.name).name,
                sent=_time(found.get("timestamp"), path),
                serial=int(found.get("serial") or 0),
                late=bool(found.get("late")),
                prefix=found.get("prefix", ""),
            )
        if len(path.parts) > 1:
            return Collected(upload, Sender(path.parts[0]), path.name)
        if upload.is_notebook and not re.fullmatch(rf"{self.lesson_name}( ?\(\d+\))?", path.stem):
            return Collected(upload, Sender(path.stem), path.name)
        return None

    def without_lesson(self, name: str) -> str:
        """The NAME in `NAME - 01_bytes`, `NAME_01_bytes (1)` or `01_bytes - NAME`, or else all."""
        before = re.fullmatch(rf"(.+?)[ _-]+{self.lesson_name}( ?\(\d+\))?", name)
        after = re.fullmatch(rf"{self.lesson_name}(?: ?\(\d+\))? - (.+)", name)
        match = after or before
        return match[1] if match and match[1] not in ("Copy of", "Copy") else name

    def _is_wrapped(self, uploads: list[Upload], origin: Path) -> bool:
        """Whether everything is in one folder that is the class's, and not one student's own."""
        tops = {upload.path.parts[0] for upload in uploads}
        if len(tops) != 1 or any(len(upload.path.parts) == 1 for upload in uploads):
            return False
        if self.collector.collect(f"{min(tops)}/notebook.ipynb"):
            return False  # The folder's own name says whose it is.
        inside = [file for upload in uploads if (file := self._collect(upload, wrapped=True))]
        names = {file.sender.name for file in inside}
        signed = {self.without_lesson(it) for it in names if " - " in it} - names
        if set(map(simplified, signed)) - {simplified(min(tops))} or any(
            file.sender.system for file in inside
        ):
            return True
        entries = {upload.path.parts[1] for upload in uploads}
        if origin.is_dir() or any(re.match(self.lesson_name, entry) for entry in entries):
            return False
        return len(names) > 1 or tops == {origin.stem}  # Zipping a folder adds it to each name.


def _time(text: str | None, path: PurePosixPath) -> datetime | None:
    if not text:
        return None
    try:
        if re.fullmatch(r"\d{4}(-\d\d){5}", text):  # nbgrader would take the end for a time zone.
            return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
        if parts := re.fullmatch(_BRIGHTSPACE_TIME, text):  # 105 PM could be taken for 10:05.
            return datetime.strptime(" ".join(parts.groups()), "%b %d, %Y %I %M %p")
        time: datetime = parse_utc(text)
    except (ValueError, OverflowError):
        raise DataError(f"{text} in the name {path} is not a time. Rename the file.") from None
    return time
