"""Bringing a learner's folder to the current edition of the lessons."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mnistlab._files import write_text
from mnistlab._folders import store, unused_name
from mnistlab.errors import MnistlabError
from mnistlab.exercises.ipynb.cells import grade_id, is_answer
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.workbook import copies
from mnistlab.workbook.editions import fingerprint
from mnistlab.workbook.merger import merge
from mnistlab.workbook.saved import SavedNotebook, copies_of, paths_of

OLD_FILES = "earlier-edition"


def outdated(folder: Path) -> list[str]:
    """The lessons of which the folder holds an earlier edition that can be updated."""
    return [
        lesson
        for lesson, worked in lessons().items()
        if any(
            _is_older(notebook, copies.student_copy(worked))
            for notebook in _updatable(folder, lesson)
        )
    ]


def update(folder: Path) -> Iterator[str]:
    """Update each copy that needs it, and yield a line for each that is changed or passed over."""
    answered = {
        name: notebook
        for lesson in lessons()
        for notebook in _updatable(folder, lesson)
        for name in notebook.exercises
        if notebook.has_begun(name)
    }
    for lesson, worked in lessons().items():
        blank, solved = copies.student_copy(worked), copies.place(folder, lesson, solved=True)
        paths = [path for path in paths_of(folder, lesson) if _is_ours(path, lesson)]
        for path in [*paths, solved] if solved.exists() else paths:
            try:
                old = SavedNotebook.read(path, lesson)
            except MnistlabError as error:
                yield f"Left {path.name} as it is. {error}"
                continue
            if path == solved:
                current = copies.solved_copy(worked)
                if [it.source for it in old.cells] != [it.source for it in current.cells]:
                    yield _replace(old, nbformat.writes(current))
            elif reason := _reason_to_leave(old):
                yield f"Left {path.name} as it is, because {reason}."
            elif (moved := _moved_to(old, blank, answered)) or _is_older(old, blank):
                yield _replace(old, nbformat.writes(merge(old, blank, moved)))


def _updatable(folder: Path, lesson: str) -> list[SavedNotebook]:
    ours = [it for it in copies_of(folder, lesson) if _is_ours(it.path, lesson)]
    return [notebook for notebook in ours if not _reason_to_leave(notebook)]


def _is_older(notebook: SavedNotebook, blank: NotebookNode) -> bool:
    return bool(notebook.edition != blank.metadata.mnistlab.edition)


def _moved_to(
    notebook: SavedNotebook, blank: NotebookNode, answered: dict[str, SavedNotebook]
) -> dict[str, SavedNotebook]:
    """The exercises of this lesson that were answered in an earlier edition of another."""
    return {
        name: answered[name]
        for name in (grade_id(cell) for cell in blank.cells if is_answer(cell))
        if name in answered
        and answered[name].lesson != notebook.lesson
        and AFTERNOON not in (answered[name].lesson, notebook.lesson)  # It shares its exercises.
        and not notebook.has_begun(name)
    }


def _is_ours(path: Path, lesson: str) -> bool:
    """Whether mnistlab named this file. A copy that the learner made may be their own backup."""
    return bool(re.fullmatch(rf"{re.escape(lesson)}(-fresh-\d+)?", path.stem))


def _reason_to_leave(notebook: SavedNotebook) -> str:
    if notebook.is_teachers:
        return "a teacher released it, and will grade it in this form"
    if notebook.is_worked:
        return "it is a worked lesson"
    known = sum(fingerprint(cell.source) in notebook.edition.values() for cell in notebook.cells)
    if known <= len(notebook.cells) / 4:
        return "too few of its cells are known to tell your work from the lesson's"
    return ""


def _replace(old: SavedNotebook, text: str) -> str:
    """Keep the old file, and only then write the new. Stopping at any point loses nothing."""
    backup = old.path.parent / OLD_FILES / old.path.name
    if not (backup.is_file() and backup.read_bytes() == old.content):
        backup = unused_name(backup)
        store(backup, old.content)
    write_text(old.path, text)
    os.utime(old.path, (old.saved_at, old.saved_at))  # The dates say where the learner left off.
    return f"Updated {old.path.name}. The old file is {Path(OLD_FILES, backup.name)}."
