"""Whether an answer can stand in a program that has only numpy and the standard library."""

import ast
import builtins
import sys
from dataclasses import replace

from mnistlab.exercises.ipynb.code import names_in
from mnistlab.exercises.ipynb.needs import Statement, statements_of
from mnistlab.keepsakes.own_work import Answer

MODULES = {"numpy", *sys.stdlib_module_names}
# Every program begins with these.
IMPORTS = ["import gzip", "import sys", "from pathlib import Path", "import numpy as np"]
# What each name stands for before the first answer. IPython adds two to Python's builtins.
GIVEN = {name: "" for name in dir(builtins) if name not in ("display", "get_ipython")}
GIVEN |= {name: line for line in IMPORTS for name in names_in(line).sets}


def without_stars(answer: Answer) -> Answer:
    """Have `from numpy import *` name what the answer uses, or it would change `max` for all."""
    statements: list[Statement] = []
    for statement in answer.statements:
        if not (statement.names.only_imports and statement.source.endswith("*")):
            statements.append(statement)
        elif _imported_by(statement) <= MODULES:
            offered: dict[str, object] = {}
            exec(statement.source, offered)
            if used := sorted(answer.lacks & offered.keys()):
                statements += statements_of(statement.source[:-1] + ", ".join(used))
    return replace(answer, statements=tuple(statements))


def missing_for(answer: Answer) -> list[str]:
    """The modules that it imports, or else the lesson's data that it reads, if those are absent."""
    modules = {module for it in answer.statements for module in _imported_by(it)}
    return sorted(modules - MODULES or answer.lacks - {*GIVEN, *answer.builds_on})


def _imported_by(statement: Statement) -> set[str]:
    names = []
    for node in ast.walk(ast.parse(statement.source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names.append(node.module or "")
    return {name.partition(".")[0] for name in names}
