"""A lesson as it was released, and whether its tests are still those that gave a mark."""

import ast
import copy
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry, Notebook
from nbgrader.preprocessors import OverwriteCells

from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import Release, digest, hand_ins, is_quiz
from mnistlab.classroom.course.master import Master
from mnistlab.errors import DataError
from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test, is_written
from mnistlab.exercises.ipynb.code import statements_in
from mnistlab.exercises.ipynb.reader import read_notebook


class Lesson:
    """A released lesson, with the hidden tests that the gradebook keeps for it."""

    def __init__(self, course: Course, gradebook: Gradebook, name: str) -> None:
        self.course, self.gradebook, self.name = course, gradebook, name
        self.advice = f"Run `mnistlab course release` on {name}."
        path, recorded = course.notebook("release", name), find_recorded(gradebook, name)
        if recorded is None or not path.is_file():
            raise DataError(f"The lesson has not been released. {self.advice}")
        released = read_notebook(path).editable()
        names = {cell.name for cell in recorded.source_cells}
        marked = {grade_id(cell) for cell in released.cells if is_test(cell) or is_written(cell)}
        if not marked <= names <= {grade_id(cell) for cell in released.cells}:
            raise DataError(f"{path} does not match the gradebook. {self.advice}")

        restore = OverwriteCells()
        restore.report_change = lambda *details: None  # Every hidden test would be reported.
        complete, _ = restore.preprocess(copy.deepcopy(released), course.resources(name))
        self.master = Master(released, complete)
        self.source = read_notebook(course.notebook("source", name)).editable()
        release = gradebook.db.get(Release, name)
        self.file_digests: dict[str, str] = release.files if release else {}
        self.tests = fingerprint(complete.cells, self.file_digests)
        if _tests(self.source) != _tests(complete):
            warnings.warn(
                f"The source's tests have changed, and do not count yet. {self.advice}",
                stacklevel=1,
            )

    @cached_property
    def solved(self) -> NotebookNode:
        """The lesson with its hidden tests, and with the teacher's own answers."""
        return with_text_of(self.source, self.master.complete, is_answer)

    @cached_property
    def is_quiz(self) -> bool:
        """Whether each student has a paper of their own."""
        return is_quiz(self.gradebook, self.name)

    def files(self) -> dict[Path, bytes]:
        """The teacher's own copies of the files that were released with the lesson."""
        present = self.course.supporting_files(self.name)
        digests = file_digests(present)
        for name, released in self.file_digests.items():
            if digests.get(name) != released:
                raise DataError(f"{name} has changed since it was released. {self.advice}")
        return present


def with_text_of(
    source: NotebookNode, notebook: NotebookNode, wanted: Callable[[NotebookNode], object]
) -> NotebookNode:
    """A copy of `notebook` in which the wanted cells say what they do in `source`."""
    texts = {grade_id(cell): cell.source for cell in source.cells}
    notebook = copy.deepcopy(notebook)
    for cell in filter(wanted, notebook.cells):
        cell.source = texts.get(grade_id(cell), cell.source)
    return notebook


def lessons_with_work(course: Course, gradebook: Gradebook, only: str = "") -> list[Lesson]:
    """The lessons for which anything has been handed in, or `only` the one of them."""
    names = [name for name in course.lessons() if only in ("", name) and hand_ins(gradebook, name)]
    return [Lesson(course, gradebook, name) for name in names]


def find_recorded(gradebook: Gradebook, lesson: str) -> Notebook | None:
    """The gradebook's entry for a lesson, if it has ever been released."""
    try:
        return gradebook.find_notebook(lesson, lesson)
    except MissingEntry:
        return None


def fingerprint(cells: Sequence[NotebookNode], files: dict[str, str]) -> str:
    """A digest of what decides the marks. Prose, comments and mnistlab's version are no part."""
    parts: list[object] = [sorted(files.items())]
    for cell in cells:
        if is_answer(cell) or is_written(cell):
            parts.append(grade_id(cell))
        elif grade_id(cell) and cell.cell_type == "code":
            points = float(cell.metadata.nbgrader.points) if is_test(cell) else None
            parts.append((grade_id(cell), _meaning(cell.source), points))
    return digest(repr(parts))


def file_digests(files: dict[Path, bytes]) -> dict[str, str]:
    """A digest for each file that a test could depend on."""
    return {
        path.as_posix(): digest(_meaning(content.decode(errors="replace")))
        if path.suffix == ".py"
        else digest(content)
        for path, content in files.items()
        if not path.name.startswith(".")
    }


def _meaning(code: str) -> str:
    return ast.unparse(ast.Module(statements_in(code), [])) or code


def _tests(notebook: NotebookNode) -> list[tuple[str, float]]:
    tests = filter(is_test, notebook.cells)
    return [(_meaning(it.source), it.metadata.nbgrader.get("points")) for it in tests]
