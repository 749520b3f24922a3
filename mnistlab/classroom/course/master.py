"""Putting a student's work into a sound copy of the lesson.

nbgrader repairs the submitted notebook, and gives up on a copied cell. This goes the other way:
it starts from the teacher's notebook and takes only text from the student's. So every test is
there once, in its place and with its points, whatever was copied, deleted, moved or edited.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import nbformat
from nbformat import NotebookNode

from mnistlab.classroom.course.strays import gather_code, gather_written
from mnistlab.exercises.ipynb.cells import SubmittedCell, grade_id, is_answer, is_test
from mnistlab.workbook.editions import was_supplied

_NEW_CELL = {
    "code": nbformat.v4.new_code_cell,
    "markdown": nbformat.v4.new_markdown_cell,
    "raw": nbformat.v4.new_raw_cell,
}


@dataclass(frozen=True)
class Repaired:
    """A notebook that is fit to grade, the positions of the student's own cells, and remarks."""

    notebook: NotebookNode
    added: set[int]
    notes: list[str]


@dataclass(frozen=True)
class Master:
    """A lesson as it was released, and the same cells with their hidden tests put back."""

    released: NotebookNode
    complete: NotebookNode

    def repair(self, submitted: Sequence[SubmittedCell]) -> Repaired:
        """The lesson with the student's text in it, and their own cells where they put them."""
        versions, extras = self._sort_out(submitted)
        cells = [_NEW_CELL[cell.kind](cell.source) for cell in extras[-1]]
        added, edited, blank = set(range(len(cells))), set(), set()
        functions, missing = {}, []
        for position, cell in enumerate(copy.deepcopy(self.complete.cells)):
            if is_answer(cell):
                if position not in versions or self._is_gap(versions[position], position):
                    blank.add(len(cells))
                if cell.cell_type == "code":
                    functions[len(cells)] = _function_in(cell)
            if position in versions:
                text = versions[position].source
                is_theirs = is_answer(cell) or not (grade_id(cell) or was_supplied(text))
                if is_theirs and text != cell.source:
                    cell.source = text
                    edited.add(len(cells))
            elif is_answer(cell):
                missing.append(grade_id(cell))
                if cell.cell_type == "code":
                    # Not the usual gap, which would replace an answer given in another cell.
                    cell.source = "# This cell was not in the submitted notebook."
            cells.append(cell)
            for extra in extras[position]:
                added.add(len(cells))
                cells.append(_NEW_CELL[extra.kind](extra.source))
        notebook = copy.copy(self.complete)
        notebook.cells = cells
        notes = [f"These answer cells were missing: {', '.join(missing)}."] if missing else []
        notes += gather_code(cells, added | (edited - blank), blank, functions)
        notes += gather_written(cells, added, blank)
        return Repaired(notebook, added, notes)

    def _sort_out(
        self, submitted: Sequence[SubmittedCell]
    ) -> tuple[dict[int, SubmittedCell], dict[int, list[SubmittedCell]]]:
        """The student's version of each lesson cell, and the cells of their own that follow it."""
        versions: dict[int, SubmittedCell] = {}
        extras: dict[int, list[SubmittedCell]] = defaultdict(list)
        latest = -1
        for cell in submitted:
            position = self._position(cell)
            if position is None:
                extras[latest] += [] if was_supplied(cell.source) else [cell]
            elif position not in versions:
                versions[position], latest = cell, position
            elif self._is_gap(versions[position], position) and cell.grade_id:
                versions[position], latest = cell, position  # They filled in a copy of the cell.
            elif not (
                cell.source == versions[position].source
                or self._is_gap(cell, position)
                or is_test(self.released.cells[position])
            ):
                # A second attempt runs after the first, as it would in Jupyter.
                extras[max(latest, position)].append(cell)
        return versions, extras

    def _position(self, cell: SubmittedCell) -> int | None:
        """Which lesson cell this is. Some editors drop metadata and ids, so its text may tell."""
        clues = cell.grade_id, cell.source.strip(), cell.cell_id, _defined_in(cell)
        for own, known in zip(clues, self._clues, strict=True):
            if own and known.count(own) == 1:
                original = self.released.cells[known.index(own)]
                if cell.kind == original.cell_type or grade_id(original):
                    return known.index(own)
        return None

    @cached_property
    def _clues(self) -> list[list[str]]:
        lesson = self.released.cells
        return [
            [grade_id(cell) for cell in lesson],
            [cell.source.strip() for cell in lesson],
            [cell.get("id") for cell in lesson],
            [_defined_in(cell) if is_answer(cell) else "" for cell in lesson],
        ]

    def _is_gap(self, cell: SubmittedCell, position: int) -> bool:
        """Whether this is an answer cell that is empty, or still as it was released."""
        released = self.released.cells[position]
        return is_answer(released) and cell.source.strip() in ("", released.source.strip())

    def answered(self, cells: Sequence[SubmittedCell]) -> int:
        """How many of the lesson's answers these cells attempt."""
        attempted = set()
        for cell in cells:
            position = self._position(cell)
            is_attempt = position is not None and not self._is_gap(cell, position)
            if is_attempt and is_answer(self.released.cells[position]):
                attempted.add(position)
        return len(attempted)

    def is_this_lesson(self, cells: Sequence[SubmittedCell]) -> bool:
        """Whether any of the lesson's exercises is among these cells."""
        # Cell ids and the names of written questions can recur in other lessons.
        marked = [cell for cell in self.released.cells if grade_id(cell)]
        marked = [cell for cell in marked if cell.cell_type == "code"] or marked
        names = {grade_id(cell) for cell in marked}
        functions = {_defined_in(cell) for cell in marked} - {""}
        return any(
            cell.grade_id in names if cell.grade_id else _defined_in(cell) in functions
            for cell in cells
            if cell.grade_id or not was_supplied(cell.source)
        )


def _function_in(answer: NotebookNode) -> str:
    """The name that an answer cell is to define."""
    defined = re.findall(r"^(?:def|class) (\w+)", answer.source, re.MULTILINE)
    return grade_id(answer) if grade_id(answer) in defined or not defined else str(defined[-1])


def _defined_in(cell: SubmittedCell | NotebookNode) -> str:
    """The name of the function that a cell opens with, or ""."""
    match = re.match(r"def (\w+)", cell.source)
    return match[1] if match else ""
