"""What can be said of a failing answer's text without knowing the mistake.

Each remark is a plain fact about the code, so it stays true even where it is not the cause.
"""

import ast
from collections.abc import Iterator

import numpy as np

from mnistlab.exercises.trials.source import Source

_MNIST_SIZES = (28, 784)


def remarks_on(answer: Source, reference: Source) -> Iterator[tuple[str, str]]:
    """Each odd thing in the answer: the name or the number that it concerns, and a sentence."""
    own, model = (ast.parse(it.text).body[0] for it in (answer, reference))
    assert isinstance(own, ast.FunctionDef)
    assert isinstance(model, ast.FunctionDef)
    read = _names_read(own)
    for name, value in answer.values.items():
        if isinstance(value, np.ndarray | list | tuple | int | float) and not name.isupper():
            yield name, f"`{name}` is not made in your function, so it comes from the notebook."
    for given, theirs in zip(own.args.args, model.args.args, strict=False):
        if given.arg not in read and theirs.arg in _names_read(model):
            yield given.arg, f"Your function never uses its argument `{given.arg}`."
    for number in sorted(_numbers(own) - _numbers(model)) if model.args.args else []:
        if number in _MNIST_SIZES:
            yield str(number), f"Your `{number}` suits MNIST, but the input may have any size."
    for name in _assigned(own):
        if name not in read and not name.startswith("_"):
            yield name, f"You work out `{name}`, and then never use it."


def _names_read(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    names = [it for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Load)]
    return {name.id for name in names}


def _numbers(function: ast.FunctionDef) -> set[int]:
    constants = (it.value for it in ast.walk(function) if isinstance(it, ast.Constant))
    return {value for value in constants if type(value) is int}


def _assigned(function: ast.FunctionDef) -> Iterator[str]:
    """The variables that get a value of their own. One that is only unpacked may well be spare."""
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Name(name)]):
                yield name
            case ast.Assign([ast.Tuple(names)], ast.Tuple()):
                yield from (it.id for it in names if isinstance(it, ast.Name))
