"""Which of a notebook's statements an answer needs. A lesson's slow work is not among them."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mnistlab.exercises.ipynb.cells import SubmittedCell
from mnistlab.exercises.ipynb.code import names_in, statements_in


@dataclass(frozen=True)
class Statement:
    """One statement at the top level of a cell, and the global names that it deals in."""

    source: str
    sets: frozenset[str]
    reads: frozenset[str]
    computes: bool  # It is neither an import nor a definition, so it could take any time.


def needed_for(names: Iterable[str], cells: Sequence[SubmittedCell]) -> list[Statement]:
    """The statements that set these names and whatever those read, in the notebook's order."""
    statements = [it for cell in cells if cell.kind == "code" for it in statements_of(cell.source)]

    def setting(name: str) -> list[int]:
        return [position for position, it in enumerate(statements) if name in it.sets]

    # There is no telling which names `from math import *` sets.
    needed = {position for position, it in enumerate(statements) if it.source.endswith("import *")}
    for name in names:
        pending = setting(name)
        found, answer = set(pending), max(pending, default=0)
        while pending:
            for read in statements[pending.pop()].reads:
                # A lesson may use a name again further down, for something else.
                above = [position for position in setting(read) if position <= answer]
                new = set(above or setting(read)) - found
                found |= new
                pending += new
        needed |= found
    return [statements[position] for position in sorted(needed)]


@lru_cache(maxsize=1024)
def statements_of(source: str) -> list[Statement]:
    """A cell's statements, but for those that call on mnistlab to load, train, check or borrow."""
    statements = []
    for node in statements_in(source):
        text = ast.unparse(node)
        names = names_in(text)
        defines = isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
        if defines or not names.reads & {"ml", "mnistlab"}:
            reads = names.reads | names.functions_read
            statements.append(Statement(text, names.sets, reads, not defines))
    return statements
