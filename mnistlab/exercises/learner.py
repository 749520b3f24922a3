"""What a learner calls: check, hint, solution, and the ways to go on when stuck."""

import inspect
import os
import sys
import textwrap
from collections import Counter
from dataclasses import replace
from typing import Any

from mnistlab.errors import SettingError
from mnistlab.exercises.definition import Exercise, Function, find, names_in
from mnistlab.exercises.result import Hint, Note, Result
from mnistlab.exercises.verdict.hints import hints_for, worked_solution
from mnistlab.exercises.verdict.judge import judge, passes
from mnistlab.exercises.verdict.unrun_cells import why_not_run

latest: dict[str, Result] = {}
_hints: dict[str, list[Hint]] = {}  # Those for the answer that was last checked.
_hints_given: Counter[str] = Counter()
_replaced: dict[str, Function] = {}  # The answers in whose place `checked` lent a reference.


def check(function: Function, name: str = "") -> Result:
    """Test your function against the exercise of the same name, and say what is wrong, if anything.

    While nbgrader is grading, an answer that does not pass raises AssertionError.
    """
    exercise = find(name or function)
    if not callable(function):
        raise SettingError(f"Pass the function itself, without quotes: check({exercise.name}).")
    latest.pop(exercise.name, None)  # So that the last one checked is last in the dictionary.
    result = latest[exercise.name] = judge(exercise, function)
    names = names_in(lesson_in_use())
    passed = sum(bool(latest.get(other)) for other in names)
    result = replace(result, footer=f"{passed} of {len(names)} passed in this lesson.")
    _hints[exercise.name] = hints = hints_for(exercise, function, result.repair)

    # nbgrader gives full marks to any test cell that does not raise.
    if os.environ.get("NBGRADER_EXECUTION") and not result.passed:
        from IPython.display import display

        display(result)
        raise AssertionError(result.message)
    if result.outcome in ("passed", "borrowed", "did not run"):
        return result
    if not result.repair and (source := worked_solution(exercise)):
        hints = [*hints, Hint("A worked solution", code=source)]
    return replace(result, hints=tuple(hints))


def checked(function: Function, name: str = "") -> Function:
    """Show the verdict on your function, and return it if it passes, or else the reference."""
    from IPython.display import display

    exercise = find(name or function)
    name = exercise.name
    if function is exercise.reference and not why_not_run(name, function):
        function = _replaced.get(name, function)  # The same cell is being run again.
    try:
        if function is None:
            raise NameError(f"name {name!r} is not defined")
        result = check(function, name)
    except (AssertionError, NameError):
        # While grading, the error stops the cell's assignment, which later answers depend on.
        sys._getframe(1).f_globals[name] = _stand_in(exercise, function)
        raise
    if result.passed:
        display(result)
        return function
    _replaced[name] = function
    display(replace(result, footer=f"{_borrowing(exercise)} {result.footer}"))
    return _stand_in(exercise, function)


def or_reference(function: Function, name: str = "") -> Function:
    """Your function if it passes, or else the reference, so that the lesson can go on."""
    exercise = find(name or function)
    if callable(function) and passes(exercise, function):
        print(f"Going on with your {exercise.name}.")
        return function
    print(_borrowing(exercise))
    return _stand_in(exercise, function)


def _stand_in(exercise: Exercise, function: Function) -> Function:
    return function if exercise.is_private and callable(function) else exercise.reference


def _borrowing(exercise: Exercise) -> str:
    if exercise.is_private:
        return f"Going on with your {exercise.name}, which does not pass. There is none to borrow."
    return f"Borrowing the reference {exercise.name} until yours passes. It earns no mark."


def hint(name: str | Function) -> Note:
    """Show a hint for an exercise. Each call adds the next one."""
    exercise = find(name)
    _hints_given[exercise.name] += 1
    hints = _hints.get(exercise.name) or hints_for(exercise, exercise.reference, None)
    lines = []
    for title, text, difference in hints[: _hints_given[exercise.name]]:
        lines.append(f"**{title}.** {text}")
        if difference:
            lines.append(_code(difference, "diff").text)
    if _hints_given[exercise.name] < len(hints):
        lines.append("Run this again for the next hint.")
    elif not exercise.is_private:
        lines.append(f'For a worked solution: `ml.solution("{exercise.name}")`')
    return Note("\n\n".join(lines))


def solution(name: str | Function) -> Note:
    """Show a worked solution to an exercise, ready to be typed into the lesson."""
    exercise = find(name)
    if source := worked_solution(exercise):
        return _code(source)
    return Note(f"There is no solution to show for `{exercise.name}`.")


def show_source(subject: Any) -> Note:
    """Show the source of a function, class or module: the very code that runs."""
    try:
        return _code(textwrap.dedent(inspect.getsource(subject)))
    except (TypeError, OSError):
        raise SettingError(f"No Python source can be found for {subject!r}.") from None


def lesson_in_use() -> str:
    """Of the lessons that hold the exercise last checked, the one with the most checked, or ""."""
    notebooks = find(next(reversed(latest))).notebooks if latest else [""]
    return max(notebooks, key=lambda lesson: len(latest.keys() & names_in(lesson)))


def _code(source: str, language: str = "python") -> Note:
    fence = "```"
    while fence in source:  # The code may be the learner's, and must stay inside its block.
        fence += "`"
    return Note(f"{fence}{language}\n{source.rstrip()}\n{fence}")
