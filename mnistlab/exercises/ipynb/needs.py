"""Which parts of a notebook an answer needs. A lesson's slow work is not among them."""

import ast
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mnistlab.exercises.ipynb.code import Names, names_in, split_statements
from mnistlab.exercises.ipynb.reader import Cell


def needs(parts: Sequence[Names], wanted: Collection[int]) -> set[int]:
    """The positions of the `wanted` cells or statements, and of all that set what those read."""

    def setting(name: str, before: int) -> set[int]:
        return {position for position, part in enumerate(parts[:before]) if name in part.sets}

    needed, pending, end = set(wanted), list(wanted), max(wanted, default=0) + 1
    while pending:
        reader = pending.pop()
        found = [setting(name, reader) for name in parts[reader].reads]
        # A function looks a name up when it is called, so a helper may come further down. But a
        # lesson may also use a name again down there, for something else.
        for name in parts[reader].functions_read:
            found.append(setting(name, end) or setting(name, len(parts)))
        new = set().union(*found) - needed
        needed |= new
        pending += new
    return needed


@dataclass(frozen=True)
class Statement:
    """One statement at the top level of a cell, and the global names that it deals in."""

    source: str
    names: Names


def needed_for(names: Iterable[str], statements: Sequence[Statement]) -> list[Statement]:
    """The statements that set these names and whatever those read, in the notebook's order."""
    parts = [statement.names for statement in statements]
    # There is no telling which names `from math import *` sets.
    needed = {position for position, it in enumerate(statements) if it.source.endswith("import *")}
    for name in names:
        needed |= needs(parts, [n for n, part in enumerate(parts) if name in part.sets])
    return [statements[position] for position in sorted(needed)]


def statements_among(cells: Iterable[Cell]) -> list[Statement]:
    """The statements of a notebook on which an answer may rest."""
    return [it for cell in cells if cell.kind == "code" for it in statements_of(cell.source)]


@lru_cache(maxsize=1024)
def statements_of(source: str) -> list[Statement]:
    """A cell's statements, but for those that call on mnistlab to load, train, check or borrow."""
    statements = []
    for node, text in split_statements(source):
        names = names_in(text)
        defines = isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
        if defines or not names.reads & {"ml", "mnistlab"}:
            statements.append(Statement(text, names))
    return statements
