"""The text of a learner's function, with the functions of theirs that it calls.

It is used to explain a failure, and never to decide one.
"""

import ast
import builtins
import inspect
import linecache
import re
import textwrap
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

from mnistlab.exercises.definition import Function
from mnistlab.exercises.trials.time_limit import is_library

Span = tuple[int, int]  # The start and the stop of a run of characters.


@dataclass
class Source:
    """`text` defines the function `name` first, and then its helpers.

    `values` holds whatever else they read from the notebook. `lines` says what to call each line.
    """

    name: str
    notebook: dict[str, Any]
    text: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    helpers: dict[str, Function] = field(default_factory=dict)

    def offer(self, name: str) -> bool:
        """Let an edit use `name`, if the learner could have used it."""
        if name in self.notebook and name != self.name and name not in self.helpers:
            _take(self, name, self.notebook[name])
        return name in self.values or name in self.helpers or hasattr(builtins, name)

    def marked(self, spans: list[Span]) -> list[tuple[str, str]]:
        """Each line on which a span starts, under its label and with the places marked."""
        by_line = defaultdict(list)
        for start, stop in sorted(spans):
            column = start - self.text.rfind("\n", 0, start) - 1
            by_line[self.text.count("\n", 0, start)].append((column, column + stop - start))
        lines = self.text.split("\n")
        return [(self.lines[n], underline(lines[n], *columns)) for n, columns in by_line.items()]


def offset_in(text: str, line: int, column: int) -> int:
    """A position as a count of characters. Python counts lines from 1, and columns in bytes."""
    *above, own = text.split("\n", line)[:line]
    return sum(map(len, above)) + len(above) + len(own.encode()[:column].decode(errors="ignore"))


def underline(line: str, *spans: Span) -> str:
    """`line` without its indentation, and under it marks in some spans of its columns."""
    columns = range(len(line) - len(line.lstrip()), len(line.rstrip()))
    marks = "".join(
        "^" if any(a <= it < max(b, a + 1) for a, b in spans) else " " for it in columns
    )
    return f"{line.strip()}\n{marks}".rstrip()


def source_of(function: Function) -> Source | None:
    """The source of `function`, if Python has kept it."""
    if not isinstance(function, FunctionType):
        return None
    source = Source(function.__code__.co_name.replace("<lambda>", "answer"), function.__globals__)
    return source if _add(source, source.name, function) else None


def _add(source: Source, name: str, function: FunctionType) -> bool:
    if not (found := _definition(name, function)):
        return False
    text, first_line = found
    owner = f"{name}, " if source.text else ""
    source.text += f"{text}\n\n\n"
    source.lines += [f"{owner}line {first_line + n}" for n in range(text.count("\n") + 3)]

    visible = function.__globals__ | _closure(function)
    for used in names_read(ast.parse(text), function.__code__):
        if used in visible and used != source.name and used not in source.helpers:
            _take(source, used, visible[used])
    return True


def _take(source: Source, name: str, value: Any) -> None:
    if isinstance(value, FunctionType) and not is_library(value.__module__ or ""):
        source.helpers[name] = value
        _add(source, name, value)
    else:
        source.values[name] = value


def _definition(name: str, function: FunctionType) -> tuple[str, int] | None:
    """The function as `def name(...)`, without decorators, and the line where that starts."""
    code = function.__code__
    whole = "".join(linecache.getlines(code.co_filename, function.__globals__))
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(whole)):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                if code.co_firstlineno == min(
                    [node.lineno, *(it.lineno for it in node.decorator_list)]
                ):
                    text = "\n".join(whole.split("\n")[node.lineno - 1 : node.end_lineno])
                    text = re.sub(r"def\s+\w+", f"def {name}", textwrap.dedent(text), count=1)
                    ast.parse(text)  # A string of several lines can stop it from being dedented.
                    return text, node.lineno
            elif isinstance(node, ast.Lambda) and _is_code_of(node.body, code):
                text = f"def {name}({ast.unparse(node.args)}):\n    return {ast.unparse(node.body)}"
                return text, node.lineno - 1
    return None


def _is_code_of(body: ast.expr, code: CodeType) -> bool:
    place = body.lineno, body.end_lineno, body.col_offset, body.end_col_offset
    return code.co_name == "<lambda>" and place in code.co_positions()


def _closure(function: FunctionType) -> dict[str, Any]:
    with suppress(ValueError):  # A variable of the enclosing function has no value yet.
        return dict(inspect.getclosurevars(function).nonlocals)
    return {}


def names_read(tree: ast.AST, code: CodeType) -> list[str]:
    """The names in `tree` that are not the function's own variables, in order."""
    own = {*code.co_varnames, *code.co_cellvars}
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return [name for name in dict.fromkeys(names) if name not in own]
