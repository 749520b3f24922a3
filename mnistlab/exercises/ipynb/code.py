"""The code in a cell, read as IPython reads it but not run: its statements and its names."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

_TIMING_MAGIC = re.compile(r"\A\s*%%(time|capture)\b.*|(?<![^\n ])%time ")
_CHANGING_METHODS = {"add", "append", "extend", "fill", "insert", "setdefault", "sort", "update"}


@dataclass(frozen=True)
class Names:
    """The global names that a cell deals in."""

    sets: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    functions_read: frozenset[str] = frozenset()  # Looked up later, when a function is called.
    only_imports: bool = False

    @property
    def ever_read(self) -> frozenset[str]:
        """What the cell reads when it runs, and what its functions read."""
        return self.reads | self.functions_read


def as_python(source: str) -> str:
    """A cell as plain Python. A magic becomes a call; one that only times its code is dropped."""
    with warnings.catch_warnings(action="ignore"):
        return str(TransformerManager().transform_cell(_TIMING_MAGIC.sub("", source)))


def statements_in(source: str) -> list[ast.stmt]:
    """What a cell would run. One that cannot be compiled would run nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(as_python(source))
            # Some faults, such as a stray `return`, show only here.
            compile(tree, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return tree.body


def split_statements(source: str) -> list[tuple[ast.stmt, str]]:
    """Each statement of a cell with its own text, comments inside it included."""
    text, pairs = as_python(source), []
    for statement in statements_in(source):
        decorators = [f"@{ast.unparse(it)}\n" for it in getattr(statement, "decorator_list", [])]
        body = ast.get_source_segment(text, statement) or ""
        pairs.append((statement, "".join(decorators) + body))
    return pairs


def defines(source: str, name: str) -> bool:
    """Whether a cell has a definition of `name`, even one that Python could not compile."""
    name = re.escape(name)
    return bool(re.search(rf"^((def|class) {name}\b|{name} *= *lambda\b)", source, re.MULTILINE))


@lru_cache(maxsize=2048)  # A class's notebooks have most of their cells in common.
def names_in(source: str) -> Names:
    """What a cell sets and reads."""
    if not (statements := statements_in(source)):
        return Names()
    tree = ast.Module(statements, [])
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(ast.unparse(tree), "cell", "exec")
    symbols = table.get_symbols()
    inner = [symbol for symbol in _inner_symbols(table) if symbol.is_global()]
    sets = {it.get_name() for it in [*symbols, *inner] if it.is_assigned() or it.is_imported()}
    changed = {name for node in top_level(tree) if (name := changed_by(node))}
    return Names(
        frozenset(sets | changed),
        frozenset(changed | {symbol.get_name() for symbol in symbols if symbol.is_referenced()}),
        frozenset(symbol.get_name() for symbol in inner if symbol.is_referenced()),
        all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in statements),
    )


def _inner_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from child.get_symbols()
        yield from _inner_symbols(child)


def top_level(node: ast.AST) -> Iterator[ast.AST]:
    """The statements that run with the cell, leaving out the bodies of its functions."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and not isinstance(child, ast.FunctionDef):
            yield child
            yield from top_level(child)


def changed_by(statement: ast.AST) -> str | None:
    """The name whose value changes in place, as in `table[key] = 1` or `table.update(more)`."""
    target: ast.expr
    match statement:
        case ast.Assign(targets=[ast.Subscript() | ast.Attribute() as part, *_]):
            target = part
        case ast.AugAssign():
            target = statement.target
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _CHANGING_METHODS:
            target = owner
        case _:
            return None
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return target.id if isinstance(target, ast.Name) else None
