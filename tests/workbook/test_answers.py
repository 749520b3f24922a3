import pytest
from nbformat.v4 import new_code_cell

import mnistlab as ml
from mnistlab.exercises.definition import find
from mnistlab.exercises.trials import time_limit
from mnistlab.workbook import copies
from tests.workbook.support import answer, editing, named

REFERENCE = find("ink_fraction").reference


def answer_after(folder, above, source):
    with editing(answer(folder, "ink_fraction", source)) as notebook:
        place = notebook.cells.index(named(notebook, "ink_fraction"))
        notebook.cells[place:place] = map(new_code_cell, above)


def test_only_the_learners_own_passing_answer_is_recalled(folder, capsys):
    copies.install(folder, solved=True)
    assert ml.recall("ink_fraction") is REFERENCE
    answer(folder, "ink_fraction", "def ink_fraction(byte): return byte / 256")
    assert ml.recall("ink_fraction") is REFERENCE
    assert capsys.readouterr().out.count("Borrowing") == 2
    answer(folder, "ink_fraction", "def ink_fraction(mine): return mine / 255")
    assert ml.recall("ink_fraction")(mine=51) == 0.2
    assert "Going on with your ink_fraction, from 00_start_here.ipynb" in capsys.readouterr().out


@pytest.mark.parametrize(
    "above",
    [
        ["def broken(:", "%matplotlib inline\nimport math\n!echo\nfull = math.floor(255.5)"],
        ["full: int = 0", "for bit in range(8):\n    full += 2**bit"],
        ["from math import *", "def top(): return floor(LIMIT)\nLIMIT = 255\nfull = top()"],
        ["full = 255", "full = open('no such file')"],
    ],
)
def test_what_an_answer_needs_is_run(folder, above):
    answer_after(folder, above, "def ink_fraction(mine): return mine / full")
    assert ml.recall("ink_fraction")(mine=51) == 0.2


def test_nothing_else_is_run(folder):
    slow = "def slow(): open('slow work', 'w')\nX = slow()\nslow()\nclass Unused: slow()"
    answer_after(folder, [slow, "full = 255"], "def ink_fraction(mine): return mine / full")
    with editing(folder / "00_start_here.ipynb") as notebook:
        notebook.cells.append(new_code_cell("full = slow()"))
    assert ml.recall("ink_fraction")(mine=51) == 0.2
    assert not (folder / "slow work").exists()


def test_an_endless_calculation_that_an_answer_needs_is_stopped(folder, monkeypatch):
    monkeypatch.setattr(time_limit, "PROCESSOR_SECONDS", 0.05)
    endless = "def count():\n    while True:\n        n = 1\nFULL = count()"
    answer_after(folder, [endless], "def ink_fraction(byte): return byte / FULL")
    assert ml.recall("ink_fraction") is REFERENCE


def test_an_answer_builds_on_the_learners_earlier_one_or_else_on_the_reference(folder):
    body = "(logits, labels):\n    slopes = softmax(logits{})\n"
    body += "    slopes[range(len(labels)), labels] -= 1\n    return slopes / len(labels)"
    name = "cross_entropy_gradient"
    answer(folder, name, f"def {name}" + body.format(""))
    assert ml.recall(name) is not find(name).reference
    answer(folder, name, f"def {name}" + body.format(", axis=1"))
    assert ml.recall(name) is find(name).reference
    own = "def softmax(z, axis=-1):\n    e = np.exp(z - z.max(axis, keepdims=True))\n"
    answer(folder, "softmax", own + "    return e / e.sum(axis, keepdims=True)")
    assert ml.recall(name) is not find(name).reference
