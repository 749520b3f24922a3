"""Gathering a learner's answers into one program, which needs only numpy and MNIST's files."""

import os
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template
from typing import NamedTuple

from mnistlab._files import PathLike
from mnistlab._folders import store
from mnistlab.data import bundled
from mnistlab.errors import SettingError
from mnistlab.exercises import learner
from mnistlab.exercises.definition import find, names_in
from mnistlab.exercises.ipynb import code
from mnistlab.exercises.ipynb.needs import Statement, statements_of
from mnistlab.exercises.ipynb.worked import lessons, match_lesson
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.keepsakes.own_work import Answer, own_answer, reference_answer
from mnistlab.keepsakes.seal import destination, saved, shown, write_sealed
from mnistlab.keepsakes.standalone import GIVEN, IMPORTS, MODULES, missing_for, without_stars
from mnistlab.workbook.saved import copies_of

_PROGRAMS = Path(__file__).parent / "programs"
# Each is the end of a program: the lines that train and score with that lesson's exercises.
ENDINGS = {path.stem: path for path in sorted(_PROGRAMS.glob("[0-9]*.txt"))}
_DATA_FOLDER = "mnist-files"


class _Part(NamedTuple):
    """One exercise in a program."""

    answer: Answer
    why_borrowed: str = ""


def save_code(path: PathLike, lesson: str | int = "") -> None:
    """Write your answers as one program that trains a network and prints its score.

    What you have not passed is borrowed, and marked so. MNIST's files are copied to a folder beside
    it. `lesson` is "afternoon", 6, 9 or 11, if not the one that you are in.
    """
    path = destination(path, ".py")
    if path.stem in {*MODULES, "mnistlab"}:
        raise SettingError(f"{path.name} would hide the module {path.stem}. Choose another name.")
    lesson = match_lesson(str(lesson), list(lessons())) if lesson != "" else usual_lesson()
    if lesson not in ENDINGS:
        raise SettingError(
            f"There is no program for {lesson}. Name one of {', '.join(ENDINGS)}, as in "
            f'ml.save_code("{path.name}", lesson="06").'
        )
    target = write_sealed(path, _program(lesson))
    if sys.platform == "emscripten":  # MNIST would weigh on the browser's storage for good.
        print(f"{saved(target, path)} To run it, download it to a computer that has Python.")
        print(f"It needs the folder {_DATA_FOLDER}, which the website's install page offers.")
        return
    for file in bundled.FOLDER.iterdir():
        if not os.path.lexists(copy := path.parent / _DATA_FOLDER / file.name):
            store(copy, file.read_bytes())
    print(f"{saved(target, path)} Run it in a terminal with: python {shown(target)}")


def usual_lesson() -> str:
    """The lesson in use, or else the furthest that has a program and some work towards it."""
    if lesson := learner.lesson_in_use():
        return lesson
    for lesson in reversed(ENDINGS):
        copies = [it for it in copies_of(Path.cwd(), lesson) if not it.is_worked]
        if any(copy.has_begun(name) for copy in copies for name in names_in(lesson)):
            return lesson
    return AFTERNOON


def called_by_the_program(lesson: str) -> list[str]:
    """The exercises that the end of a lesson's program calls."""
    if lesson not in ENDINGS:
        return []
    return Answer("", tuple(statements_of(ENDINGS[lesson].read_text("utf-8")))).builds_on


def _program(lesson: str) -> str:
    parts = _gather(called_by_the_program(lesson), {})
    ending = ENDINGS[lesson].read_text("utf-8").strip()
    reserved = [*parts, *code.names_in(ending).sets, "mnist_bytes"]
    return Template((_PROGRAMS / "frame.txt").read_text("utf-8")).substitute(
        lesson=lesson,
        own=sum(not part.why_borrowed for part in parts.values()),
        total=len(parts),
        folder=_DATA_FOLDER,
        imports="\n".join(IMPORTS),
        answers="\n\n\n".join(_sections(parts.values(), reserved)),
        ending=ending,
    )


def _gather(
    names: Iterable[str], parts: dict[str, _Part], callers: tuple[str, ...] = ()
) -> dict[str, _Part]:
    """Add each exercise to `parts`, after those that it calls."""
    for name in names:
        if name not in parts and name not in callers:
            part = _own_or_borrowed(name)
            _gather(part.answer.builds_on, parts, (*callers, name))
            parts[name] = part
    return parts


def _own_or_borrowed(name: str) -> _Part:
    reason = f"You can write yours in {' or '.join(find(name).notebooks)}."
    if answer := own_answer(name):
        answer = without_stars(answer)
        if not (missing := missing_for(answer)):
            return _Part(answer)
        reason = f"Yours passes, but needs what only the notebook has: {', '.join(missing)}."
    return _Part(reference_answer(name), reason)


def _sections(parts: Iterable[_Part], reserved: Iterable[str]) -> Iterator[str]:
    """The text of each part. Two notebooks may each have their own `helper`, or share one."""
    taken, written = GIVEN | dict.fromkeys(reserved, ""), set(IMPORTS)
    for answer, why_borrowed in parts:
        meanings = {name: it.source for it in answer.statements for name in it.names.sets}
        del meanings[answer.name]
        if any(taken.get(name, source) != source for name, source in meanings.items()):
            text = _fenced_off(answer)
        else:
            text = _joined(answer, [it for it in answer.statements if it.source not in written])
            taken |= meanings
            written |= {it.source for it in answer.statements}
        if why_borrowed:
            yield f"# Borrowed from mnistlab: {answer.name}\n# {why_borrowed}\n{text}"
        else:
            yield f"# Yours: {answer.name}\n{text}"


def _joined(answer: Answer, statements: Iterable[Statement]) -> str:
    return "\n\n\n".join(
        f"# Supplied by the lesson.\n{it.source}" if answer.is_supplied(it) else it.source
        for it in statements
    )


def _fenced_off(answer: Answer) -> str:
    """The answer inside a function, where the names of its helpers can clash with no others."""
    statements = [it for it in answer.statements if it.source not in IMPORTS]
    body = textwrap.indent(_joined(answer, statements).replace("\n\n\n", "\n\n"), "    ")
    return (
        "# It stands inside a function, because it uses a name that means something else here.\n"
        f"def make_{answer.name}():\n{body}\n\n    return {answer.name}\n\n\n"
        f"{answer.name} = make_{answer.name}()"
    )
