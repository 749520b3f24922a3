"""What the tests of each lesson's exercises share.

A lesson's test module lists answers written afresh, with `answers.right(...)` and
`answers.wrong(...)`, and ends with `TestAnswers = answers.tests()`.
"""

import ast
from collections import Counter

import pytest

import mnistlab as ml
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.ipynb.needs import needed_for, statements_among
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.answers import run_statements


def notebook_solutions(lesson):
    """The worked notebook's functions, with references standing in for those it recalls."""
    statements = statements_among(read_notebook(lessons()[lesson]).cells)
    namespace = run_statements(needed_for(all_exercises(), statements), lessons()[lesson])
    for name, exercise in all_exercises().items():
        if exercise.lesson < lesson:
            namespace.setdefault(name, exercise.reference)
    return namespace


class Answers:
    def __init__(self, lesson):
        self.lesson, self.rights, self.wrongs = lesson, [], []

    def right(self, exercise):
        return lambda function: self.rights.append((exercise, function))

    def wrong(self, exercise, mistake):
        return lambda function: self.wrongs.append((exercise, mistake, function))

    def tests(self):
        lesson, rights, wrongs = self.lesson, self.rights, self.wrongs
        exercises = {name: e for name, e in all_exercises().items() if e.lesson == lesson}

        class Tests:
            @pytest.mark.parametrize("name", exercises)
            def test_the_notebooks_solution_passes(self, name):
                result = ml.check(notebook_solutions(lesson)[name])
                assert result.passed, result.message

            @pytest.mark.parametrize("name", exercises)
            def test_the_notebooks_solution_is_the_reference(self, name):
                cells = read_notebook(lessons()[lesson]).cells
                [worked] = [cell.source for cell in cells if cell.grade_id == name]
                shown = ml.solution(name).text.strip("`").removeprefix("python")
                assert ast.unparse(ast.parse(worked)) == ast.unparse(ast.parse(shown))

            @pytest.mark.parametrize("name", exercises)
            def test_the_shown_solution_passes_when_typed_into_the_lesson(self, name):
                namespace = notebook_solutions(lesson)
                exec(ml.solution(name).text.strip("`").removeprefix("python"), namespace)
                result = ml.check(namespace[name])
                assert result.passed, result.message

            @pytest.mark.parametrize(("name", "answer"), rights, ids=[name for name, _ in rights])
            def test_other_right_answers_pass(self, name, answer):
                result = ml.check(answer, name)
                assert result.passed, result.message

            @pytest.mark.parametrize(
                ("name", "mistake", "answer"), wrongs, ids=[f"{n}: {m}" for n, m, _ in wrongs]
            )
            def test_each_mistake_gets_its_own_diagnosis(self, name, mistake, answer, monkeypatch):
                monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)  # Only the catalogue is on trial.
                result = ml.check(answer, name)
                assert (result.passed, result.mistake) == (False, mistake), result.message

            def test_they_are_in_the_module_named_after_the_notebook(self):
                modules = {exercise.reference.__module__ for exercise in exercises.values()}
                assert modules == {f"mnistlab.exercises.lessons.l{lesson}"}

            def test_every_exercise_and_mistake_is_covered(self):
                counts = Counter(name for name, _ in rights)
                assert [name for name in exercises if counts[name] < 2] == []
                declared = {(name, m.name) for name, e in exercises.items() for m in e.mistakes}
                assert declared <= {(name, mistake) for name, mistake, _ in wrongs}

        return Tests
