"""Carrying a learner's work from their copy of a lesson into another edition of it.

Cells are matched by their nbgrader names and by their text. Their ids say which supplied cell a
learner changed, but are never compared between editions, which may number their cells afresh.
"""

import copy
from collections import Counter, defaultdict
from textwrap import indent
from typing import Any

import nbformat
from nbformat import NotebookNode

from mnistlab.exercises.ipynb.cells import SubmittedCell, grade_id, is_answer
from mnistlab.exercises.ipynb.code import names_in
from mnistlab.exercises.ipynb.needs import needed_for
from mnistlab.workbook.editions import fingerprint
from mnistlab.workbook.saved import SavedNotebook

_NEW_CELL = {
    "code": nbformat.v4.new_code_cell,
    "markdown": nbformat.v4.new_markdown_cell,
    "raw": nbformat.v4.new_raw_cell,
}
_LEFT = "**From the earlier edition.** This has left the lesson, and your answer is kept below."
_CHANGED = (
    "**From the earlier edition.** You changed a cell that has since been rewritten or removed. "
    "This is your version, as text so that it does not run:"
)
_NEEDED = "# Your answer below needs this, from the earlier edition."


def merge(old: SavedNotebook, blank: NotebookNode, moved: dict[str, SavedNotebook]) -> NotebookNode:
    """`blank`, a student copy, with all that the learner wrote in `old`.

    `moved` has, for each exercise that has come from another lesson, the notebook that answers it.
    """
    new = copy.deepcopy(blank)
    matches = _matches(old, blank)
    # Counted, because a learner's own cell may say the same as a supplied one.
    supplied = Counter(old.edition.values())
    before: dict[int, list[NotebookNode]] = defaultdict(list)
    after: dict[int, list[NotebookNode]] = defaultdict(list)
    destination = before[0]
    for position, cell in enumerate(old.cells):
        untouched = supplied[fingerprint(cell.source)] > 0
        supplied[fingerprint(cell.source)] -= 1
        if position in matches:
            destination = after[matches[position]]
            target = new.cells[matches[position]]
            same_cell = old.edition.get(cell.cell_id) == fingerprint(target.source)
            if untouched or cell.source == target.source:
                continue
            if is_answer(target) or (same_cell and not grade_id(target)):
                _fill(target, cell, old.stored[position])
                continue
        elif untouched or cell.cell_id in old.edition:
            # What follows a cell that has gone may use what its replacement makes, so it goes as
            # late as it can: just before the next cell that both editions have.
            later = (target for source, target in sorted(matches.items()) if source > position)
            destination = before[next(later, len(new.cells))]
        if cell.source.strip() and not untouched:
            destination += _kept(old, position, blank)

    cells = [it for n, cell in enumerate(new.cells) for it in [*before[n], cell, *after[n]]]
    for answer in (it for it in new.cells if grade_id(it) in moved):
        name = grade_id(answer)
        answer.source = next(it.source for it in moved[name].cells if it.grade_id == name)
    origins = {name: old for name in old.exercises if old.has_begun(name)} | moved
    new.cells = _with_what_answers_need(cells + before[len(new.cells)], origins)
    return new


def _matches(old: SavedNotebook, blank: NotebookNode) -> dict[int, int]:
    """For each position in `old` whose cell is in the new edition too, its position there."""
    matches: dict[int, int] = {}
    names = [cell.grade_id for cell in old.cells]
    for target, cell in enumerate(blank.cells):
        name = grade_id(cell)
        if name and name in names:
            matches[names.index(name)] = target
        elif is_answer(cell) and (position := old.position_of(name)) and old.has_begun(name):
            matches.setdefault(position, target)  # Some editors drop the names.

    free: dict[str, list[int]] = defaultdict(list)
    for target, cell in enumerate(blank.cells):
        # One question's empty answer reads like another's, so answers go by their names alone.
        if target not in matches.values() and not is_answer(cell):
            free[fingerprint(cell.source)].append(target)
    for position, cell in enumerate(old.cells):
        text = fingerprint(cell.source)
        targets = free[text] or free[old.edition.get(cell.cell_id, "")]
        if targets and position not in matches:
            matches[position] = targets.pop(0)
    return matches


def _kept(old: SavedNotebook, position: int, blank: NotebookNode) -> list[NotebookNode]:
    """A cell of the learner's that has no place of its own in the new edition."""
    cell, stored = old.cells[position], old.stored[position]
    own = _fill(_NEW_CELL[cell.kind](), cell, stored)
    if cell.cell_id not in old.edition:
        return [own]
    if old.is_answer(position):
        if cell.grade_id in map(grade_id, blank.cells):  # A copy of it has taken the place.
            return [own]
        question = "" if cell.kind == "code" else old.cells[position - 1].source
        return [_NEW_CELL["markdown"](f"{_LEFT}\n\n{indent(question, '> ')}".strip()), own]
    if cell.kind == "code":
        return [_NEW_CELL["markdown"](f"{_CHANGED}\n\n{indent(cell.source, '    ')}")]
    return [_NEW_CELL["markdown"](_CHANGED), own]


def _fill(target: NotebookNode, cell: SubmittedCell, stored: dict[str, Any]) -> NotebookNode:
    target.source = cell.source
    if target.cell_type != "code" and stored.get("attachments"):  # Pasted pictures.
        target.attachments = nbformat.from_dict(stored["attachments"])
    return target


def _with_what_answers_need(
    cells: list[NotebookNode], origins: dict[str, SavedNotebook]
) -> list[NotebookNode]:
    """Put back any import, constant or helper that an answer used and the new edition lacks."""
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    result, available = [], {name for source in code for name in names_in(source).sets}
    for cell in cells:
        if (name := grade_id(cell)) in origins:
            lost = [it for it in needed_for([name], origins[name].cells) if it.sets - available]
            if lost:
                result.append(_NEW_CELL["code"]("\n".join([_NEEDED, *(it.source for it in lost)])))
                available.update(*(it.sets for it in lost))
        result.append(cell)
    return result
