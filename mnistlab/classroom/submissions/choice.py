"""Which of a student's files is their notebook for a lesson."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from mnistlab.classroom.course.ledger import NO_NOTEBOOK, UNREADABLE, WRONG_LESSON, NotGraded
from mnistlab.classroom.course.master import Master
from mnistlab.classroom.submissions.file_names import Collected
from mnistlab.errors import MnistlabError
from mnistlab.exercises.ipynb.reader import read_notebook


@dataclass(frozen=True)
class Choice:
    """A notebook of the right lesson, and how many of its answer cells are filled in.

    `first` is the earliest upload of the very same notebook, which says when it was handed in.
    """

    file: Collected
    content: bytes
    answered: int
    first: Collected


def choose(master: Master, lesson: str, files: Sequence[Collected]) -> tuple[Choice, list[str]]:
    """The notebook to grade, with notes on how it was chosen. Raises NotGraded if there is none."""
    notebooks = [file for file in files if file.upload.is_notebook]
    # `mnistlab lab --solved` puts worked copies beside the student's own.
    own = [file for file in notebooks if not file.upload.path.stem.endswith("-solved")]
    choices, faults = [], []
    for file in own or notebooks:
        try:
            cells = read_notebook(content := file.upload.read()).cells
        except MnistlabError as error:
            faults.append(f"{file.upload.path.name}: {error}")
            continue
        if master.is_this_lesson(cells):
            choices.append(Choice(file, content, master.answered(cells), file))
    if not choices:
        raise _refusal(files, faults)

    def claim(choice: Choice) -> tuple[bool, datetime, bool]:
        # A browser or Canvas numbers a file whose name is taken, and Colab copies a lesson.
        named = rf"(Copy of )?{re.escape(lesson)}( ?\(\d+\)|-\d+)?\.ipynb"
        has_the_name = bool(re.fullmatch(named, choice.file.own_name, re.IGNORECASE))
        return choice.answered > 0, choice.file.sent or datetime.min, has_the_name

    best = max(map(claim, choices))
    tied = [choice for choice in choices if claim(choice) == best]
    # Of equals, the longer name is the later download, as in "lesson (1).ipynb".
    chosen = max(tied, key=lambda it: (it.answered, it.file.serial, len(_name(it)), _name(it)))
    notes, taken = [], _name(chosen)
    if rivals := [_name(it) for it in tied if it.content != chosen.content]:
        notes.append(f"{taken} was taken, but it is a tie with {', '.join(rivals)}.")
    others = [str(it.upload.path) for it in notebooks if it is not chosen.file]
    if others := [name for name in others if name not in rivals]:
        notes.append(f"Of several notebooks, {taken} was taken, and not {', '.join(others)}.")
    if fuller := [_name(it) for it in choices if it.answered > chosen.answered]:
        notes.append(f"More is answered in {', '.join(fuller)}.")
    same = [it.file for it in choices if it.content == chosen.content]
    first = min(same, key=lambda it: (it.sent or datetime.max, it.serial))
    return replace(chosen, first=first), notes + faults


def _name(choice: Choice) -> str:
    return str(choice.file.upload.path)


def _refusal(files: Sequence[Collected], faults: list[str]) -> NotGraded:
    names = ", ".join(file.upload.path.name for file in files[:5])
    if faults:
        return NotGraded(UNREADABLE, faults[0])
    if any(file.upload.is_notebook for file in files):
        return NotGraded(WRONG_LESSON, f"This lesson's notebook is not among {names}.")
    if any(file.own_name in ("link.html", "text.html") for file in files):
        return NotGraded(NO_NOTEBOOK, f"A link or some text was handed in, not a file: {names}.")
    return NotGraded(NO_NOTEBOOK, f"There is no .ipynb file, only {names}.")
