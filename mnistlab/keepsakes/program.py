"""Gathering a learner's answers into one program, which needs only numpy and MNIST's files."""

import ast
import builtins
import os
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from string import Template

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
from mnistlab.exercises.verdict.hints import worked_solution
from mnistlab.keepsakes.own_work import Answer, own_answer
from mnistlab.keepsakes.seal import destination, saved, write_sealed
from mnistlab.workbook.saved import copies_of

_PROGRAMS = Path(__file__).parent / "programs"
# Each is the end of a program: the lines that train and score with that lesson's exercises.
ENDINGS = {path.stem: path for path in sorted(_PROGRAMS.glob("[0-9]*.txt"))}
_DATA_FOLDER = "mnist-files"
_MODULES = {"numpy", *sys.stdlib_module_names}
_IMPORTS = ["import gzip", "import sys", "from pathlib import Path", "import numpy as np"]


def save_code(path: PathLike, lesson: str | int = "") -> None:
    """Write your answers as one program that trains a network and prints its score.

    What you have not passed is borrowed, and marked so. MNIST's files are copied to a folder beside
    it. `lesson` is "afternoon", 6, 9 or 11, if not the one that you are in.
    """
    path = destination(path, ".py")
    if path.stem in {*_MODULES, "mnistlab"}:
        raise SettingError(f"{path.name} would hide Python's own {path.stem}. Choose another name.")
    lesson = match_lesson(str(lesson), list(lessons())) if lesson != "" else usual_lesson()
    if lesson not in ENDINGS:
        raise SettingError(
            f"There is no program for {lesson}. Name one of {', '.join(ENDINGS)}, as in "
            f'ml.save_code("{path.name}", lesson="06").'
        )
    target = write_sealed(path, _program(lesson))
    for file in bundled.FOLDER.iterdir():
        if not os.path.lexists(copy := path.parent / _DATA_FOLDER / file.name):
            store(copy, file.read_bytes())
    print(f"{saved(target, path)} To run it, with {_DATA_FOLDER} beside it: python {target.name}")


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
    frame = Template((_PROGRAMS / "frame.txt").read_text("utf-8"))

    # What each global name stands for so far. Two notebooks may each have their own `helper`.
    taken = dict.fromkeys([*dir(builtins), *parts, *code.names_in(ending).sets, "mnist_bytes"], "")
    taken |= {name: line for line in _IMPORTS for name in code.names_in(line).sets}
    written, sections = set(_IMPORTS), []
    for answer, heading in parts.values():
        meanings = {name: it.source for it in answer.statements for name in it.names.sets}
        del meanings[answer.name]
        if any(taken.get(name, source) != source for name, source in meanings.items()):
            text = _fenced_off(answer)
        else:
            text = _joined(answer, [it for it in answer.statements if it.source not in written])
            taken |= meanings
            written |= {it.source for it in answer.statements}
        sections.append(f"{_comment(heading)}\n{text}")

    own = sum(heading.startswith("Yours") for _, heading in parts.values())
    return frame.substitute(
        lesson=lesson,
        own=own,
        total=len(parts),
        folder=_DATA_FOLDER,
        answers="\n\n\n".join(sections),
        ending=ending,
    )


def _gather(
    names: Iterable[str], parts: dict[str, tuple[Answer, str]], callers: tuple[str, ...] = ()
) -> dict[str, tuple[Answer, str]]:
    """Add each function to `parts`, after those that it calls, with a word on whose it is."""
    for name in names:
        if name not in parts and name not in callers:
            answer, heading = _own_or_borrowed(name)
            _gather(answer.builds_on, parts, (*callers, name))
            parts[name] = answer, heading
    return parts


def _own_or_borrowed(name: str) -> tuple[Answer, str]:
    exercise, answer = find(name), own_answer(name)
    if answer is None:
        reason = f"You can write yours in {' or '.join(exercise.notebooks)}."
    elif missing := _missing(answer):
        reason = f"Yours passes, but needs {', '.join(missing)}, which this program does not have."
    else:
        return answer, f"Yours: {name}."
    reference = Answer(name, tuple(statements_of(worked_solution(exercise))))
    return reference, f"Borrowed from mnistlab: {name}. {reason}"


def _missing(answer: Answer) -> list[str]:
    """The modules that it imports and the lesson's data that it reads, if a program lacks them."""
    modules = set()
    for node in (node for it in answer.statements for node in ast.walk(ast.parse(it.source))):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add((node.module or "").partition(".")[0])
    if missing := modules - _MODULES:
        return sorted(missing)
    given: dict[str, object] = {}
    for line in [*_IMPORTS, *(it.source for it in answer.statements if it.source.endswith(" *"))]:
        exec(line, given)  # Only running `from math import *` tells which names it sets.
    # IPython adds its own to the builtins.
    usual = {*dir(builtins), *given} - {"display", "get_ipython"}
    return sorted(answer.lacks - usual - {*answer.builds_on})


def _joined(answer: Answer, statements: Iterable[Statement]) -> str:
    return "\n\n\n".join(
        f"# Supplied by the lesson.\n{it.source}" if answer.is_supplied(it) else it.source
        for it in statements
    )


def _fenced_off(answer: Answer) -> str:
    """The answer inside a function, where the names of its helpers can clash with no others."""
    statements = [it for it in answer.statements if it.source not in _IMPORTS]
    body = textwrap.indent(_joined(answer, statements).replace("\n\n\n", "\n\n"), "    ")
    return (
        "# It stands inside a function, because it uses a name that means something else here.\n"
        f"def make_{answer.name}():\n{body}\n\n    return {answer.name}\n\n\n"
        f"{answer.name} = make_{answer.name}()"
    )


def _comment(words: str) -> str:
    return textwrap.fill(words, 100, initial_indent="# ", subsequent_indent="# ")
