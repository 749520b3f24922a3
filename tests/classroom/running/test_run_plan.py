import pytest

from mnistlab.classroom.course.folder import source_copy
from mnistlab.classroom.running.run_plan import cells_to_run, steps_to_run
from mnistlab.exercises.ipynb.worked import lessons
from tests.classroom.support import cell


def runs(before, answer, added=()):
    cells = [*map(cell, before), cell(answer, "answer", "f"), cell("check(f)", "test", "t")]
    return cells_to_run(cells, set(added))[:-2]


@pytest.mark.parametrize(
    ("before", "answer", "expected"),
    [
        (["x = train()"], "def f(x): return x", []),
        (["a = 1", "b = a", "c = a"], "def f(): return [b for _ in ()]", [0, 1]),
        (["a = {}", "a[1] = 2", "a.update(b=1)", "a.get(1)"], "def f(): return a", [0, 1, 2]),
        (["b = 1", "def g(): return b"], "f = lambda: g()", [0, 1]),
        (["import side_effect", "from math import *"], "def f(): return pi", [0, 1]),
        (["%matplotlib inline\na = 1", "%time b = 1"], "%%time\ndef f(): return a + b", [0, 1]),
        (["a = 1"], "def f(: return a", []),
    ],
)
def test_a_cell_runs_if_a_mark_depends_on_it(before, answer, expected):
    assert runs(before, answer) == expected


def test_a_helper_may_come_between_the_answer_and_its_test():
    answer, test = cell("def f(): return g()", "answer", "f"), cell("check(f)", "test", "t")
    cells = [answer, cell("def g(): ..."), test, cell("def g(): ...")]
    assert cells_to_run(cells, {3}) == [0, 1, 2]


def test_a_students_experiment_runs_but_does_not_bring_the_training_with_it():
    assert runs(["model = train()", "show(model)"], "def f(): ...", added=[1]) == [1]
    assert runs(["model = train()", "a = model"], "def f(): return a", added=[1]) == [0, 1]


@pytest.mark.parametrize(("answer", "imported"), [("return 1", False), ("plt.plot()", True)])
def test_matplotlib_is_imported_only_for_code_that_uses_it(answer, imported):
    first = cell("import math\nimport matplotlib.pyplot as plt")
    cells = [first, cell(f"def f(): {answer}", "answer", "f"), cell("check(f)", "test", "t")]
    code = next(it.code for it in steps_to_run(cells, set(), cells, cells) if it.answers is None)
    assert ("import math" in code, "matplotlib" in code) == (True, imported)


@pytest.mark.parametrize("lesson", lessons())
def test_no_lesson_loads_trains_or_shows_a_widget_for_its_marks(lesson):
    cells = source_copy(lessons()[lesson]).cells
    run = "\n".join(cells[position].source for position in cells_to_run(cells, set()))
    assert [slow for slow in ("ml.load(", "ml.train(", "ml.widgets.") if slow in run] == []
    # Each check must have been rewritten, or a reassigned one could earn its mark.
    assert run.count("ml.checked(") == run.count("globals().get") > 0
