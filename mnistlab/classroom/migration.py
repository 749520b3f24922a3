"""Opening a course, and bringing one that an earlier mnistlab or nbgrader alone kept up to date.

The first edition kept each submission's status in reports/LESSON/records/. Those files are read
once, and no mark, comment or file is changed.
"""

import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, Student

from mnistlab._folders import store
from mnistlab.classroom.course.folder import CONFIGURATION_FILE, PLUG_IN_SETTINGS, Course
from mnistlab.classroom.course.ledger import (
    GRADED,
    WAITING,
    Alias,
    HandIn,
    Release,
    digest,
    hand_ins,
)
from mnistlab.classroom.course.lesson import file_digests, find_recorded, fingerprint
from mnistlab.classroom.marking.marks import answer_digests
from mnistlab.classroom.roster.students import FILE_NAME, UNKNOWN, safe_name
from mnistlab.errors import MnistlabError
from mnistlab.exercises.ipynb.reader import read_notebook


def open_course(folder: Path) -> Course:
    """The course in `folder`, in today's form."""
    course = Course(folder)
    with course.gradebook() as gradebook:
        done = {release.lesson for release in gradebook.db.query(Release)}
        older = [it for it in course.lessons() if it not in done and find_recorded(gradebook, it)]
        configured = {*course.config.Autograde, *course.config.GenerateAssignment}
        if older and not done and not configured & {"autograde_preprocessors", "post_convert_hook"}:
            settings = course.root / CONFIGURATION_FILE
            store(settings, settings.read_bytes() + b"\n" + PLUG_IN_SETTINGS.encode())
        for lesson in older:
            _adopt(course, gradebook, lesson)
            gradebook.db.commit()  # The lesson's Release is in this, and says that it is done.
    return course


def _adopt(course: Course, gradebook: Gradebook, lesson: str) -> None:
    files = file_digests(course.supporting_files(lesson))
    gradebook.db.add(Release(lesson, files))
    # Without a record, a notebook that has marks was graded by nbgrader's own command.
    found = {
        submission.student_id: HandIn(lesson, submission.student_id, GRADED)
        for submission in gradebook.assignment_submissions(lesson)
        if any(it.auto_score is not None for entry in submission.notebooks for it in entry.grades)
    }
    for hand_in, name, number in _records(course, lesson):
        found[student := hand_in.student] = hand_in
        gradebook.db.merge(Student(id=student))
        if number:
            gradebook.db.merge(Alias(UNKNOWN, number, name, student, lesson))
        if (whole := f"{name} ({number})" if number else name) != student:
            gradebook.db.merge(Alias(FILE_NAME, "", whole, student))
    for student in found.keys() - hand_ins(gradebook, lesson).keys():
        _recall_files(course, found[student], files)
        gradebook.db.add(found[student])


def _records(course: Course, lesson: str) -> Iterator[tuple[HandIn, str, str]]:
    """Each record as a hand-in, with the name and the number that its file came under."""
    for path in sorted((course.reports(lesson) / "records").glob("*.json")):
        try:
            saved: dict[str, Any] = json.loads(path.read_bytes())
            name, number = saved["sender"]
            hand_in = HandIn(lesson, safe_name(saved["student"]), saved["status"])
            hand_in.time_limit, hand_in.file_notes = saved["time_limit"], list(saved["notes"])
        except (OSError, ValueError, KeyError, TypeError):
            warnings.warn(f"{path} is damaged. That student's marks are kept.", stacklevel=1)
        else:
            yield hand_in, name, number


def _recall_files(course: Course, hand_in: HandIn, files: dict[str, str]) -> None:
    """Work out from the course's folders which notebook counts, and what its marks are about."""
    lesson, student = hand_in.lesson, hand_in.student
    if (submitted := course.notebook("submitted", lesson, student)).is_file():
        hand_in.notebook = digest(submitted.read_bytes())
        hand_in.sent = course.layout.get_existing_timestamp(str(submitted.parent))
        earlier = (course.root / "replaced" / student).glob(f"{lesson}*.ipynb")
        hand_in.seen = [hand_in.notebook, *(digest(path.read_bytes()) for path in earlier)]
    if hand_in.status == GRADED:
        hand_in.marked_notebook = hand_in.notebook
    elif hand_in.notebook and hand_in.status != WAITING:
        # These notes say why a run failed, and the next run replaces them.
        hand_in.file_notes, hand_in.run_notes = [], hand_in.file_notes
    # Without its marked copy the notebook is run again, and keeps its marks by hand.
    with suppress(MnistlabError):
        marked = read_notebook(course.notebook("autograded", lesson, student)).editable()
        hand_in.marked_answers = answer_digests(marked)
        hand_in.tests = fingerprint(marked.cells, files)
