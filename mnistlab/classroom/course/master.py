"""Putting a student's work into a sound copy of the lesson.

nbgrader repairs the submitted notebook, and gives up on a copied cell. This goes the other way:
it starts from the teacher's notebook and takes only text from the student's. So every test is
there once, in its place and with its points, whatever was copied, deleted, moved or edited.
"""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode

from mnistlab.classroom.course.strays import gather_code, gather_written
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test, new_cell
from mnistlab.exercises.ipynb.code import defines
from mnistlab.exercises.ipynb.matcher import function_in, match_cells
from mnistlab.exercises.ipynb.reader import Cell, as_cell
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.workbook.editions import was_supplied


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

    def repair(self, submitted: Sequence[Cell]) -> Repaired:
        """The lesson with the student's text in it, and their own cells where they put them."""
        versions, extras = self._sort_out(submitted)
        cells = [new_cell(cell.kind, cell.source) for cell in extras[-1]]
        added, edited, blank = set(range(len(cells))), set(), set()
        functions, missing = {}, []
        for position, cell in enumerate(copy.deepcopy(self.complete.cells)):
            if is_answer(cell):
                if position not in versions or self._is_gap(versions[position], position):
                    blank.add(len(cells))
                if cell.cell_type == "code":
                    functions[len(cells)] = function_in(self._cells[position])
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
                cells.append(new_cell(extra.kind, extra.source))
        notebook = copy.copy(self.complete)
        notebook.cells = cells
        notes = [f"These answer cells were missing: {', '.join(missing)}."] if missing else []
        notes += gather_code(cells, added | (edited - blank), blank, functions)
        notes += gather_written(cells, added, blank)
        return Repaired(notebook, added, notes)

    def _sort_out(self, submitted: Sequence[Cell]) -> tuple[dict[int, Cell], dict[int, list[Cell]]]:
        """The student's version of each lesson cell, and the cells of their own that follow it."""
        versions: dict[int, Cell] = {}
        extras: dict[int, list[Cell]] = defaultdict(list)
        latest, matches = -1, self._match(submitted)
        for number, cell in enumerate(submitted):
            position = matches.get(number)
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

    def _match(self, cells: Sequence[Cell]) -> dict[int, int]:
        by_id = {cell.cell_id: [place] for place, cell in enumerate(self._cells) if cell.cell_id}
        return match_cells(cells, self._cells, by_id)

    @cached_property
    def _cells(self) -> list[Cell]:
        return [as_cell(cell) for cell in self.released.cells]

    def _is_gap(self, cell: Cell, position: int) -> bool:
        """Whether this is an answer cell that is empty, or still as it was released."""
        released = self.released.cells[position]
        return is_answer(released) and cell.source.strip() in ("", released.source.strip())

    def answered(self, cells: Sequence[Cell]) -> int:
        """How many of the lesson's answers these cells attempt."""
        places = {n for it, n in self._match(cells).items() if not self._is_gap(cells[it], n)}
        return sum(self._cells[place].is_answer for place in places)

    def is_this_lesson(self, cells: Sequence[Cell]) -> bool:
        """Whether any of the lesson's exercises is among these cells."""
        if _is_afternoon(cells) != _is_afternoon(self._cells):  # It shares the lessons' exercises.
            return False
        # Cell ids and the names of written questions can recur in other lessons.
        marked = [cell for cell in self._cells if cell.grade_id]
        marked = [cell for cell in marked if cell.kind == "code"] or marked
        if any(cell.grade_id == it.grade_id for cell in cells for it in marked):
            return True
        if any(cell.grade_id and cell.kind == "code" for cell in cells):
            return False  # Another lesson may define a function of the same name.
        own = [cell.source for cell in cells if not (cell.grade_id or was_supplied(cell.source))]
        return any(defines(text, function_in(it)) for it in marked if it.is_answer for text in own)


def _is_afternoon(cells: Sequence[Cell]) -> bool:
    """Whether these cells hold an exercise that only the afternoon has."""
    names = [name for name, it in all_exercises().items() if it.notebooks == [AFTERNOON]]
    return any(it.grade_id == name or defines(it.source, name) for it in cells for name in names)
