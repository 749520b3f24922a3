"""Running code as a notebook's cell would, so that the checker can find its source."""

import ast
import itertools
import linecache
from contextlib import suppress
from typing import Any

from mnistlab.exercises.definition import all_exercises, find
from mnistlab.exercises.ipynb.code import split_statements
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons

_numbers = itertools.count(1)


def run_cell(source: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Run `source` in `namespace`, and return that."""
    name = f"<cell {next(_numbers)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    namespace.setdefault("__name__", "__main__")
    exec(compile(source, name, "exec"), namespace)
    return namespace


def lesson_so_far(name: str) -> dict[str, Any]:
    """What a learner has when they reach an exercise: imports, constants and right answers."""
    lesson = find(name).lesson
    namespace = {other: it.reference for other, it in all_exercises().items() if it.lesson < lesson}
    run_cell("import math, struct, time\nimport numpy as np\nimport mnistlab as ml", namespace)
    run_cell("from mnistlab.backend import array_module, get_backend, to_host", namespace)
    module = find(name).reference.__globals__
    namespace |= {it: module[it] for it in ("HEX_DIGITS", "TYPES", "TYPE_BYTES") if it in module}
    for cell in read_notebook(lessons()[lesson]).cells:
        if cell.grade_id == name:
            break
        if cell.grade_id in all_exercises():
            run_cell(cell.source, namespace)
        elif cell.kind == "code":
            for statement, text in split_statements(cell.source):
                if _is_supplied(statement):
                    with suppress(NameError):  # It is made from the lesson's data.
                        run_cell(text, namespace)
    return namespace


def _is_supplied(statement: ast.stmt) -> bool:
    """Whether a lesson's statement gives a name to an import, a function or a plain constant."""
    match statement:
        case ast.Assign([ast.Name(name)], value):
            return name.isupper() and not any(isinstance(it, ast.Call) for it in ast.walk(value))
    return isinstance(statement, ast.Import | ast.FunctionDef)


def answer_from(source: str, name: str) -> Any:
    """The function that a learner's cell defines, at its place in the course."""
    return run_cell(source, lesson_so_far(name))[name]
