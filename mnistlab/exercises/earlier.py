"""Fetching the functions that a learner wrote in an earlier lesson's notebook."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def definitions_in(notebook: Path) -> dict[str, Any]:
    """Run only a notebook's imports, functions and CONSTANTS, and none of its slow work."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for statement in _statements(notebook):
        constant = isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]).isupper()
        if constant or isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef):
            with suppress(Exception):  # One broken definition need not cost the others.
                exec(compile(ast.Module([statement], []), notebook.name, "exec"), namespace)
    return namespace


def _statements(notebook: Path) -> Iterator[ast.stmt]:
    sources = []
    with suppress(OSError, ValueError, KeyError, TypeError):
        cells = json.loads(notebook.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    for source in sources:
        with suppress(SyntaxError, ValueError):
            yield from ast.parse(source).body
