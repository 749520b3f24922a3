"""Carrying a learner's work from their copy of a lesson into another edition of it.

Cells are matched by their nbgrader names and by their text. Their ids say which supplied cell a
learner changed, but are never compared between editions, which may number their cells afresh.
"""

import copy
from collections import Counter, defaultdict
from textwrap import indent

import nbformat
from nbformat import NotebookNode

from mnistlab.exercises.ipynb.cells import grade_id, is_answer, new_cell
from mnistlab.exercises.ipynb.code import names_in
from mnistlab.exercises.ipynb.matcher import match_cells
from mnistlab.exercises.ipynb.reader import Cell, as_cell
from mnistlab.workbook.editions import fingerprint
from mnistlab.workbook.saved import SavedNotebook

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
                _fill(target, cell)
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
    lesson = [as_cell(cell) for cell in blank.cells]
    places: dict[str, list[int]] = defaultdict(list)
    for place, cell in enumerate(lesson):
        places[fingerprint(cell.source)] += [] if cell.is_answer else [place]
    by_id = {cell_id: places[text] for cell_id, text in old.edition.items()}
    firsts: dict[int, int] = {}  # Of several cells with one place, the others are the learner's.
    for position, place in match_cells(old.cells, lesson, by_id).items():
        firsts.setdefault(place, position)
    return {position: place for place, position in firsts.items()}


def _kept(old: SavedNotebook, position: int, blank: NotebookNode) -> list[NotebookNode]:
    """A cell of the learner's that has no place of its own in the new edition."""
    cell = old.cells[position]
    own = _fill(new_cell(cell.kind), cell)
    if cell.cell_id not in old.edition:
        return [own]
    if cell.is_answer:
        if cell.grade_id in map(grade_id, blank.cells):  # A copy of it has taken the place.
            return [own]
        question = "" if cell.kind == "code" else old.cells[position - 1].source
        return [new_cell("markdown", f"{_LEFT}\n\n{indent(question, '> ')}".strip()), own]
    if cell.kind == "code":
        return [new_cell("markdown", f"{_CHANGED}\n\n{indent(cell.source, '    ')}")]
    return [new_cell("markdown", _CHANGED), own]


def _fill(target: NotebookNode, cell: Cell) -> NotebookNode:
    target.source = cell.source
    if target.cell_type != "code" and cell.stored.get("attachments"):  # Pasted pictures.
        target.attachments = nbformat.from_dict(cell.stored["attachments"])
    return target


def _with_what_answers_need(
    cells: list[NotebookNode], origins: dict[str, SavedNotebook]
) -> list[NotebookNode]:
    """Put back any import, constant or helper that an answer used and the new edition lacks."""
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    result, available = [], {name for source in code for name in names_in(source).sets}
    for cell in cells:
        if (name := grade_id(cell)) in origins:
            lost = [it for it in origins[name].needed_for(name) if it.names.sets - available]
            if lost:
                result.append(new_cell("code", "\n".join([_NEEDED, *(it.source for it in lost)])))
                available.update(*(it.names.sets for it in lost))
        result.append(cell)
    return result
