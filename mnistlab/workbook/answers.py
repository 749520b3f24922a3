"""Fetching the functions that a learner wrote in an earlier lesson's notebook."""

import linecache
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mnistlab.exercises.definition import Exercise, Function, all_exercises, find
from mnistlab.exercises.ipynb.needs import Statement
from mnistlab.exercises.trials.time_limit import run_with_limit
from mnistlab.exercises.trials.trial import quietly
from mnistlab.exercises.verdict.judge import passes
from mnistlab.workbook.saved import SavedNotebook, copies_of
from mnistlab.workbook.shelter import sheltered


def recall(name: str) -> Function:
    """Your function from an earlier lesson, as saved in this folder, or else the reference."""
    exercise = find(name)
    folder = Path.cwd()
    with sheltered(folder):
        function, notebook = _saved_answer(exercise, folder)
    if notebook:
        print(f"Going on with your {exercise.name}, from {notebook.name}.")
    elif exercise.is_private:
        print(f"Your {exercise.name} does not pass in {exercise.lesson}, and none can be borrowed.")
    elif any(it.has_begun(exercise.name) for it in _copies_with(exercise, folder)):
        print(
            f"Borrowing the reference {exercise.name} until yours passes in {exercise.lesson}, is "
            "saved, and reads none of that lesson's data."
        )
    else:
        print(f"Borrowing the reference {exercise.name}. You can write yours in {exercise.lesson}.")
    return function


def _copies_with(exercise: Exercise, folder: Path) -> list[SavedNotebook]:
    return [notebook for lesson in exercise.notebooks for notebook in copies_of(folder, lesson)]


def _saved_answer(exercise: Exercise, folder: Path) -> tuple[Function, Path | None]:
    """The learner's passing answer and the notebook that holds it, or else the reference."""
    for notebook in _copies_with(exercise, folder):
        if answer := passing_answer(exercise, notebook):
            return answer, notebook.path
    return exercise.reference, None


def passing_answer(exercise: Exercise, notebook: SavedNotebook) -> Function | None:
    """The answer in this notebook, if it passes. Call this only where it is `sheltered`."""
    statements = notebook.needed_for(exercise.name)
    namespace = run_statements(statements, notebook.path)
    answer: Function | None = namespace.get(exercise.name)
    if not callable(answer):
        return None
    # What it builds on stands as it did in that lesson: the learner's own if that passes.
    reads = {name for it in statements for name in it.names.ever_read} - {exercise.name}
    for other in (other for other in all_exercises().values() if other.name in reads):
        own, is_beside = namespace.get(other.name), {*other.notebooks} & {*exercise.notebooks}
        if other.lesson < exercise.lesson and own is None:
            namespace[other.name] = _saved_answer(other, notebook.path.parent)[0]
        elif is_beside and not (callable(own) and passes(other, own)):
            namespace[other.name] = other.reference
    return answer if passes(exercise, answer) else None


def run_statements(statements: list[Statement], notebook: Path) -> dict[str, Any]:
    """The names that these statements set. All but an import have the checker's time limit."""
    namespace: dict[str, Any] = {"__name__": "__main__"}

    def run(statement: Statement) -> None:
        # The checker rehearses an answer from its source, and looks for that here.
        name = f"<{notebook.name} {hash(statement.source):x}>"
        linecache.cache[name] = 0, None, statement.source.splitlines(keepends=True), name
        with suppress(Exception, SystemExit):  # One broken statement need not cost the others.
            exec(compile(statement.source, name, "exec"), namespace)

    with quietly():
        for statement in statements:
            if not statement.names.only_imports:
                run_with_limit(partial(run, statement))
            else:
                run(statement)
    return namespace
