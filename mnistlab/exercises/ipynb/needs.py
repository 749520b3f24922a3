"""Which parts of a notebook an answer needs. A lesson's slow work is not among them."""

import ast
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from mnistlab.exercises.ipynb.code import Names, changed_by, names_in, split_statements, top_level
from mnistlab.exercises.ipynb.reader import Cell

# A statement that names one of these loads, trains, checks, or reaches outside the notebook.
_OUTSIDE = {"ml", "mnistlab", "open", "input", "get_ipython", "exec", "eval"}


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
    # `np.sort(scores)` looks like `scores.sort()`, but it changes nothing that an answer reads.
    imports = (it.names.sets for it in statements if it.source.startswith("import "))
    modules = frozenset().union(*imports)
    statements = [it for it in statements if it.names.only_imports or it.names.sets - modules]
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
    """A cell's imports and definitions, and those of its statements that only make values."""
    statements = []
    for node, text in split_statements(source):
        names, inside = names_in(text), [*top_level(ast.Module([node], []))]
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            statements.append(Statement(text, names))
        elif not (names.reads & _OUTSIDE or any(map(_does_more, inside))):
            # What a loop leaves in its variable is no constant, though a mistyped name may read it.
            targets = [ast.unparse(it.target) for it in inside if isinstance(it, ast.For)]
            variables = {name for target in targets for name in names_in(target).reads}
            statements.append(Statement(text, replace(names, sets=names.sets - variables)))
    return statements


def _does_more(statement: ast.AST) -> bool:
    """Whether a statement is there for some effect other than making or printing a value."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return False
        case ast.Expr(ast.Call()):
            return not changed_by(statement)
    return isinstance(statement, ast.With)
