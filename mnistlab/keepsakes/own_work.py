"""The text of a learner's passing answers, from this kernel or from their saved notebooks."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from IPython.core.getipython import get_ipython

from mnistlab.exercises import learner
from mnistlab.exercises.definition import all_exercises, find, names_in
from mnistlab.exercises.ipynb.needs import Statement, needed_for, statements_of
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.verdict.hints import worked_solution
from mnistlab.workbook.answers import passing_answer
from mnistlab.workbook.saved import copies_of
from mnistlab.workbook.shelter import sheltered

_PROMPT = re.compile(r"^ *# YOUR CODE HERE\n", re.MULTILINE)
# A project takes a minute to judge, so no text is judged twice.
_passes: dict["Answer", bool] = {}


@dataclass(frozen=True)
class Answer:
    """A function, with the imports, helpers and constants that it reads, but no other exercise."""

    name: str
    statements: tuple[Statement, ...]

    @property
    def sets(self) -> set[str]:
        """The global names that it defines."""
        return {name for it in self.statements for name in it.names.sets}

    @property
    def lacks(self) -> set[str]:
        """The global names that it reads, and does not define."""
        return {name for it in self.statements for name in it.names.ever_read} - self.sets

    @property
    def builds_on(self) -> list[str]:
        """The other exercises that it calls."""
        lacks = self.lacks
        return [name for name in all_exercises() if name in lacks]

    def is_supplied(self, statement: Statement) -> bool:
        """Whether the lesson came with this statement in it."""
        notebooks = [] if self.name in statement.names.sets else find(self.name).notebooks
        return any(statement.source in _supplied_by(lesson) for lesson in notebooks)


def reference_answer(name: str) -> Answer:
    """What is borrowed in place of an answer."""
    return Answer(name, tuple(statements_of(worked_solution(find(name)))))


def own_answer(name: str) -> Answer | None:
    """The answer that passed in this kernel, or else one that passes as it was saved."""
    if here := _as_last_checked(name):
        _passes[here] = learner.latest[name].passed
        if _passes[here]:
            return here
    exercise, folder = find(name), Path.cwd()
    for notebook in (it for lesson in exercise.notebooks for it in copies_of(folder, lesson)):
        cells = (cell.source for cell in notebook.cells if cell.kind == "code")
        exercises = names_in(notebook.lesson)
        if notebook.has_begun(name) and (answer := _answer_among(cells, name, exercises)):
            if answer not in _passes:
                with sheltered(folder):
                    _passes[answer] = passing_answer(exercise, notebook) is not None
            if _passes[answer]:
                return answer
    return None


def _as_last_checked(name: str) -> Answer | None:
    """What this kernel had run by the time that it last checked an exercise."""
    shell = get_ipython()
    if name not in learner.latest or shell is None or shell.history_manager is None:
        return None
    cells = shell.history_manager.input_hist_raw
    checks = [n for n, cell in enumerate(cells) if re.search(rf"\bcheck(ed)?\(\s*{name}\b", cell)]
    return _answer_among(cells[: checks[-1] + 1] if checks else cells, name, learner.latest.keys())


def _answer_among(cells: Iterable[str], name: str, exercises: Collection[str]) -> Answer | None:
    """The answer that these cells hold. The solution in a worked lesson is not the learner's."""
    others = {*exercises} - {name}
    statements = [it for cell in cells for it in _commented(cell) if not it.names.sets & others]
    standing = _still_standing(needed_for([name], statements))
    answer = Answer(name, tuple(needed_for([name], standing)))  # Less what only drafts needed.
    is_worked = any("### BEGIN SOLUTION" in it.source for it in answer.statements)
    return answer if name in answer.sets and not is_worked else None


def _still_standing(statements: list[Statement]) -> list[Statement]:
    """Leave out the drafts: whatever was defined again before anything had read it."""
    standing: list[Statement] = []
    replaced: set[str] = set()
    for statement in reversed(statements):
        names = statement.names
        if not names.sets or names.sets - replaced:
            standing.append(statement)
            # A loop or an `if` may leave a name as it was.
            is_certain = not re.search(r"^(for|while|if|try)\b", statement.source, re.MULTILINE)
            replaced = (replaced | names.sets if is_certain else replaced) - names.reads
    return standing[::-1]


@cache
def _commented(cell: str) -> list[Statement]:
    """A cell's statements, each with the comments just above it and at its end."""
    statements = []
    for statement in statements_of(cell):
        pattern = rf"^(#.*\n)*{re.escape(statement.source)}( *#.*)?(\n[ \t]+#.*)*$"
        found = None if statement.names.only_imports else re.search(pattern, cell, re.MULTILINE)
        text = found[0] if found else statement.source
        statements.append(replace(statement, source=_PROMPT.sub("", text)))
    return statements


@cache
def _supplied_by(lesson: str) -> set[str]:
    cells = read_notebook(lessons()[lesson]).cells if lesson in lessons() else []
    given = [cell.source for cell in cells if cell.kind == "code" and not cell.is_answer]
    return {statement.source for cell in given for statement in _commented(cell)}
