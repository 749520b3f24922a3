"""Answers that a student gave outside their cells. They count, and the feedback says so."""

from nbformat import NotebookNode

from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test, is_written
from mnistlab.exercises.ipynb.code import defines, names_in
from mnistlab.exercises.ipynb.needs import needed_for, statements_of


def gather_written(cells: list[NotebookNode], own: set[int], blank: set[int]) -> list[str]:
    """Copy into each written answer the text of the student's `own` cells next to it."""
    notes = []
    for position, cell in enumerate(cells):
        if not (is_written(cell) and is_answer(cell) and cell.cell_type == "markdown"):
            continue
        beside = _run_of(own, position, +1)
        if position in blank:
            beside = beside or _run_of(own, position, -1)
        else:
            beside = [other for other in beside if cells[other].cell_type != "code"]
        if texts := [cells[other].source for other in beside if cells[other].source.strip()]:
            cell.source = "\n\n".join(texts if position in blank else [cell.source, *texts])
            notes.append(f"Text in a cell next to {grade_id(cell)} was taken into that answer.")
    return notes


def _run_of(own: set[int], position: int, step: int) -> list[int]:
    found = []
    while (position := position + step) in own:
        found.append(position)
    return sorted(found)


def gather_code(
    cells: list[NotebookNode], edited: set[int], blank: set[int], functions: dict[int, str]
) -> list[str]:
    """Fill each `blank` answer from a cell that defines its function, and say what each test meets.

    `edited` are the cells with the student's text, and `functions` the name that each answer sets.
    """
    texts = {n: cells[n].source for n in sorted(edited) if cells[n].cell_type == "code"}
    notes = []
    for position, name in functions.items():
        test = next((n for n in range(position, len(cells)) if is_test(cells[n])), position)
        setters = [n for n, text in texts.items() if n != position and _sets(text, name)]
        others = [n for n in setters if defines(texts[n], name)]
        if in_time := [n for n in setters if position < n < test]:
            cells[test].metadata["graded_code"] = texts[in_time[-1]]
            notes.append(f"`{name}` is defined again before its test, and that version was graded.")
        elif others and position in blank:
            later = [text for n, text in texts.items() if n > position or n == others[-1]]
            cells[position].source = _extract(name, later, set(functions.values()))
            notes.append(f"`{name}` is defined outside its own cell, and that version was graded.")
        elif others and others[0] < position and not _sets(cells[position].source, name):
            cells[test].metadata["graded_code"] = texts[max(n for n in others if n < position)]
            notes.append(f"`{name}` is defined above its own cell, and that version was graded.")
        elif others:
            notes.append(f"`{name}` is defined in another cell too. Its own cell was graded.")
    return notes


def _sets(source: str, name: str) -> bool:
    return name in source and name in names_in(source).sets


def _extract(name: str, sources: list[str], exercises: set[str]) -> str:
    """The last definition of `name`, with the imports, constants and helpers that it needs."""
    statements = [statement for source in sources for statement in statements_of(source)]
    own = [it for it in statements if defines(it.source, name)][-1:]
    usable = [it for it in statements if it in own or not it.names.sets & exercises]
    return "\n\n".join(statement.source for statement in needed_for([name], usable))
