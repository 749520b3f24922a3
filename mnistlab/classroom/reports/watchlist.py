"""What a teacher should look at with their own eyes. None of it changes a mark."""

import ast
import inspect
import re
import textwrap
from collections import defaultdict
from functools import lru_cache

from mnistlab.classroom.course.ledger import GRADED
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.reports.sheet import Sheet
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.cells import grade_id, is_answer
from mnistlab.exercises.ipynb.code import statements_in


def watchlist(sheet: Sheet, lesson: Lesson) -> list[tuple[str, str]]:
    """Pairs of a student and a reason: an identical file, a pasted reference, or any note."""
    owners = defaultdict(list)
    for row in sheet.rows:
        owners[row.notebook].append(row.label)
    references, items = _references(lesson), []
    for row in sheet.rows:
        reasons = []
        if row.notebook and (others := [it for it in owners[row.notebook] if it != row.label]):
            more = f" and {len(others) - 5} more" if len(others) > 5 else ""
            reasons.append(f"The file is identical to that of {', '.join(others[:5])}{more}.")
        answers = {name: mark.diagnosis.answer for name, mark in row.marks.items()}
        if pasted := [name for name, text in answers.items() if _essence(text) & references]:
            reasons.append(f"The same as the reference, line for line: {', '.join(pasted)}.")
        if row.late == "unknown":
            reasons.append("It is not known whether this was late.")
        for question in sheet.questions:
            if (mark := row.marks.get(question.name)) and (mark.score or 0) > question.points:
                reasons.append(f"{question.name} has more than its {question.points:g} points.")
        # The notes of those who were not graded are in the report already.
        reasons += [*(row.notes if row.status == GRADED else []), *row.remarks]
        items += [(row.label, reason) for reason in reasons]
    return items


def _references(lesson: Lesson) -> frozenset[str]:
    """The solutions in the lesson's source, in the teacher's modules and in `ml.solution`."""
    answers = [cell for cell in lesson.source.cells if is_answer(cell)]
    files = lesson.course.supporting_files(lesson.name)
    sources = [cell.source for cell in answers]
    sources += [files[path].decode(errors="replace") for path in files if path.suffix == ".py"]
    names = set(map(grade_id, answers))
    for name, exercise in all_exercises().items():
        if name in names:
            sources.append(textwrap.dedent(inspect.getsource(exercise.reference)))
    return frozenset().union(*map(_essence, sources))


@lru_cache(maxsize=1024)
def _essence(answer: str) -> frozenset[str]:
    """What pasting keeps: each function's name and statements, or else the words of the prose.

    One line of code or a few words are left out, since honest answers often agree in those.
    """
    if "def " not in answer:
        words = re.sub(r"#+ (BEGIN|END) SOLUTION", "", answer).split()
        return frozenset([" ".join(words)] if len(words) > 20 else [])
    bodies = []
    for function in statements_in(answer):
        if isinstance(function, ast.FunctionDef):
            body = function.body[1:] if ast.get_docstring(function) else function.body
            if "\n" in (text := ast.unparse(ast.Module(body, []))):
                bodies.append(f"{function.name}\n{text}")
    return frozenset(bodies)
