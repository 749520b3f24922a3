"""Telling which of a lesson's cells each cell of someone's copy is."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from mnistlab.exercises.ipynb.code import defines
from mnistlab.exercises.ipynb.reader import Cell


def match_cells(
    cells: Sequence[Cell], lesson: Sequence[Cell], by_id: Mapping[str, list[int]]
) -> dict[int, int]:
    """The position in `lesson` for each position in `cells` that has one. Copies share theirs.

    A cell is known by its nbgrader name, or else by its text, or else by its id. `by_id` has the
    places of each id that the copy came with. Some editors drop names and ids, so an answer that
    is still missing then is the first cell that defines its function.
    """
    by_name = {cell.grade_id: [place] for place, cell in enumerate(lesson) if cell.grade_id}
    by_text = defaultdict(list)
    for place, cell in enumerate(lesson):
        # One question's empty answer reads like another's.
        if cell.source.strip() and not (cell.is_answer and cell.kind != "code"):
            by_text[cell.source.strip()].append(place)
    matches: dict[int, int] = {}

    def match(places_of: Callable[[Cell], list[int]]) -> None:
        for position, cell in enumerate(cells):
            places = [] if position in matches else places_of(cell)
            if places := [n for n in places if lesson[n].grade_id or lesson[n].kind == cell.kind]:
                free = (place for place in places if place not in matches.values())
                matches[position] = next(free, places[-1])

    has_names = any(cell.grade_id for cell in cells)

    def missing_answers(cell: Cell) -> list[int]:
        # An earlier edition may have supplied the very function that is now an exercise.
        if cell.kind != "code" or (has_names and cell.cell_id in by_id):
            return []
        answers = [n for n, it in enumerate(lesson) if it.is_answer and it.kind == "code"]
        missing = [place for place in answers if place not in matches.values()]
        return [n for n in missing if defines(cell.source, function_in(lesson[n]))]

    match(lambda cell: by_name.get(cell.grade_id, []))
    match(lambda cell: by_text.get(cell.source.strip(), []))
    match(lambda cell: by_id.get(cell.cell_id, []))
    match(missing_answers)
    return matches


def function_in(answer: Cell) -> str:
    """The name that an answer cell is to define."""
    defined = re.findall(r"^(?:def|class) (\w+)", answer.source, re.MULTILINE)
    return answer.grade_id if answer.grade_id in defined or not defined else str(defined[-1])
