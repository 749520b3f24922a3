"""The values that went into the step at which a learner's line crashed."""

import ast
import builtins
import inspect
import math
import struct
from contextlib import suppress
from typing import Any

import numpy as np
from pure_eval import CannotEval, Evaluator

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.trials.time_limit import run_with_limit
from mnistlab.exercises.trials.trial import quietly
from mnistlab.exercises.trials.value_text import is_array

_MOST_SHOWN = 4


def operands_of(node: Any) -> list[ast.expr]:
    """The expressions whose values explain a failure at `node`, which `executing` has found."""
    parent, found = getattr(node, "parent", None), list[Any]()
    match node:
        case ast.Subscript(ctx=ast.Store()) if isinstance(parent, ast.Assign):
            is_slice = any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))
            found = [*([node] if is_slice else [node.value, *_indices(node.slice)]), parent.value]
        case ast.Subscript(value, index):
            found = [value, *_indices(index)]
        case ast.Call(ast.Attribute(owner), arguments):
            found = [owner, *arguments]
        case ast.Call(_, arguments):
            found = arguments
        # For a failed test, loop or unpacking, `executing` gives the whole statement.
        case ast.ListComp(generators=[loop, *_]):
            found = operands_of(ast.For(loop.target, loop.iter, [], []))
        case ast.For(ast.Tuple(), items):
            found = [ast.parse(f"({ast.unparse(items)})[0]", mode="eval").body]
        case ast.For(iter=it) | ast.Assign([ast.Tuple()], it):
            found = [it]
        case ast.If(it) | ast.While(it) | ast.IfExp(it) | ast.Return(it) | ast.Assign(value=it):
            found = operands_of(it)
        case ast.Name():
            found = [node]
        case ast.expr() | ast.AugAssign():
            found = [it for it in ast.iter_child_nodes(node) if isinstance(it, ast.expr)]
    return [it for it in found if not isinstance(it, ast.Constant | ast.Starred)][:_MOST_SHOWN]


def _indices(index: ast.expr) -> list[ast.expr]:
    if isinstance(index, ast.Tuple):
        return [part for item in index.elts for part in _indices(item)]
    if isinstance(index, ast.Slice):
        return [bound for bound in (index.lower, index.upper) if bound]
    return [index]


def values_of(operands: list[ast.expr], names: dict[str, Any]) -> dict[str, Any]:
    """The value of each operand, by its text, from the variables as the crash left them."""
    values = {}

    def work_out() -> None:
        for node in operands:
            with suppress(Exception):
                value = _ArrayEvaluator(names)[node]
                if not (inspect.ismodule(value) or inspect.isclass(value)):
                    values[ast.unparse(node)] = value

    with quietly():
        run_with_limit(work_out)
    return dict(values)


class _ArrayEvaluator(Evaluator):
    """pure_eval works out only what can have no effect, and does not know that of numpy."""

    def __getitem__(self, node: ast.expr) -> Any:
        with suppress(CannotEval):
            return super().__getitem__(node)
        called = [it.func for it in ast.walk(node) if isinstance(it, ast.Call)]
        if not all(map(self._only_calculates, called)):
            raise CannotEval
        return eval(ast.unparse(node), dict(self.names))

    def _only_calculates(self, function: ast.expr) -> bool:
        """Whether a second call gives what the first gave. That of `file.read` would not."""
        if isinstance(function, ast.Attribute):
            owner = self[function.value]
            return is_array(owner) or any(owner is it for it in (np, np.linalg, math, struct))
        name = ast.unparse(function)
        is_built_in = self[function] is getattr(builtins, name, None)
        return name in all_exercises() or (is_built_in and name not in ("input", "next", "open"))
