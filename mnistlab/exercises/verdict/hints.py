"""Help in steps: an exercise's hints, and last the repair or a worked solution."""

import ast
import difflib
import inspect
import textwrap

from mnistlab.exercises.definition import Exercise, Function
from mnistlab.exercises.result import Hint
from mnistlab.exercises.trials.source import source_of


def hints_for(exercise: Exercise, answer: Function, repair: str | None) -> list[Hint]:
    """The hints in order. If there is a repair, the last shows it as a difference."""
    total = len(exercise.hints) + (1 if repair else 0)
    hints = [Hint(f"Hint {n} of {total}", text) for n, text in enumerate(exercise.hints, start=1)]
    if repair and (source := source_of(answer)):
        lines = difflib.ndiff(source.text.rstrip().splitlines(), repair.splitlines())
        difference = "\n".join(line for line in lines if line.startswith(("-", "+")))
        words = "Your function passes with the `-` lines taken out and the `+` lines put in."
        hints.append(Hint(f"Hint {total} of {total}: the change", words, difference))
    return hints


def worked_solution(exercise: Exercise) -> str:
    """The reference as a learner would type it, or "" if it is private or has no source."""
    if exercise.is_private or not source_of(exercise.reference):
        return ""
    source = textwrap.dedent(inspect.getsource(exercise.reference))
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    # The lessons use no type annotations, and the decorator is of no interest to a learner.
    for argument in ast.walk(definition.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    signature, first = f"def {definition.name}({ast.unparse(definition.args)}):", definition.body[0]
    lines = source.splitlines()[definition.lineno - 1 :]
    if source.splitlines()[first.lineno - 1][: first.col_offset].strip():  # It is all on one line.
        return "\n    ".join([signature, *map(ast.unparse, definition.body)])
    signature_end = next(number for number, line in enumerate(lines) if line.endswith(":"))
    return "\n".join([signature, *lines[signature_end + 1 :]])
