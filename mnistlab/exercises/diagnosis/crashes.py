"""Saying in a beginner's words why a line crashed, with the values that it really had."""

import ast
import builtins
import difflib
import re
import traceback
from inspect import ismodule
from types import FrameType, TracebackType
from typing import Any

import executing

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.diagnosis import crash_rules
from mnistlab.exercises.diagnosis.operands import operands_of, values_of
from mnistlab.exercises.trials.source import underline
from mnistlab.exercises.trials.time_limit import is_learners
from mnistlab.exercises.trials.trial import is_deliberate, variables_at
from mnistlab.exercises.trials.value_text import is_array, outline


def explain_crash(error: BaseException) -> tuple[str, list[tuple[str, str]]]:
    """A few plain sentences, and the learner's line with the place marked."""
    step = _last_step_of_learner(error)
    frame = step.tb_frame if step else None
    node, rows = _place_of(step) if step else (None, [])
    names: dict[str, Any] = {}
    if frame:
        own = variables_at(error).get(frame, frame.f_locals)
        names = {**frame.f_builtins, **frame.f_globals, **own}
    if isinstance(node, ast.Raise | ast.Assert) and "must derive from" not in str(error):
        guard = vars(node)["parent"] if isinstance(node, ast.Raise) else node
        if not hasattr(guard, "test"):
            return "This line raises the error.", rows
        verdict = f"Your own test `{ast.unparse(guard.test)}` decides to refuse this input."
        return f"{_in_words(values_of(operands_of(guard.test), names))} {verdict}".strip(), rows
    if isinstance(error, NameError):
        return _unknown_name(error, frame), rows
    values = values_of(operands_of(node), names)
    if is_deliberate(error) and not isinstance(node, ast.Raise):
        rule = f"The function that is called here refuses that: {error}"
    elif isinstance(error, KeyError):
        rule = "The dictionary has no such key."
    elif re.search("NoneType", str(error)) or any(value is None for value in values.values()):
        rule = crash_rules.NONE
    elif re.search(
        "'(builtin_function_or_)?method'|'function'|builtin_function_or_method", str(error)
    ):
        rule = crash_rules.UNCALLED
    else:
        found = (rule for words, rule in crash_rules.RULES.items() if re.search(words, str(error)))
        rule = next(found, _refusal(node))
    if not step and isinstance(error, TypeError) and "argument" in str(error):
        rule = "Your function must take the arguments that the lesson's first line gave it."
    return f"{_in_words(values)} {rule}".strip(), rows


def _refusal(node: Any) -> str:
    """What can be said of a crash that no rule knows."""
    subject = f"`{ast.unparse(node.func)}`" if isinstance(node, ast.Call) else "The marked step"
    return f"{subject} cannot work with what it is given here. Python's own reason is below."


def _in_words(values: dict[str, Any]) -> str:
    facts = [f"`{text}` is {_described(value)}" for text, value in values.items()]
    return " and ".join(filter(None, [", ".join(facts[:-1]), *facts[-1:]])) + "." if facts else ""


def _described(value: Any) -> str:
    if is_array(value) and value.ndim:
        return f"{value.shape}" if value.dtype == "float64" else f"{value.shape} of {value.dtype}"
    return outline(value)


def _unknown_name(error: NameError, frame: FrameType | None) -> str:
    name = error.name or "".join(re.findall(r"'(\w+)'", str(error))[:1])
    if isinstance(error, UnboundLocalError):
        return f"`{name}` is used before any line has given it a value."
    own, notebook = (list(frame.f_locals), frame.f_globals) if frame else ([], {})
    # The notebook's data is never what an answer should read.
    shared = [n for n, it in notebook.items() if n.isupper() or callable(it) or ismodule(it)]
    if close := difflib.get_close_matches(name, own + shared + dir(builtins), n=1, cutoff=0.75):
        return f"Python knows nothing called `{name}`. Did you mean `{close[0]}`?"
    listed = ", ".join(f"`{it}`" for it in own[:12] if it.isidentifier())
    return f"Python knows nothing called `{name}`. " + (
        f"At this line your function has {listed}. Use one of those, or give this name a value."
        if listed
        else "Give it a value first."
    )


def _last_step_of_learner(error: BaseException) -> TracebackType | None:
    step, last = error.__traceback__, None
    while step:
        # An earlier exercise has been checked already, so the fault is in what it was given.
        if last and step.tb_frame.f_code.co_name in all_exercises().keys() - {
            last.tb_frame.f_code.co_name
        }:
            break
        last, step = step if is_learners(step.tb_frame) else last, step.tb_next
    return last


def _place_of(step: TracebackType) -> tuple[Any, list[tuple[str, str]]]:
    """The expression that failed, or else its statement; and its first line, with it marked."""
    found = executing.Source.executing(step)
    outermost = min(found.statements or [], key=lambda it: it.col_offset, default=None)
    node: Any = found.node or outermost
    if node is None:  # Python has not kept the source.
        return None, []
    line = found.source.lines[node.lineno - 1].rstrip().encode()  # Columns count bytes.
    end = node.end_col_offset if node.end_lineno == node.lineno else len(line)
    start, stop = (len(line[:column].decode()) for column in (node.col_offset, end))
    return node, [(f"line {node.lineno}", underline(line.decode(), (start, stop)))]


def describe_error(error: BaseException) -> str:
    """Python's own words."""
    return "".join(traceback.format_exception_only(error)).strip()[:400]
