"""Slips in a learner's own loops, which are named whatever else is wrong."""

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.exercises import Probe, exercise
from mnistlab.exercises.diagnosis import causes
from tests.exercises.repair.test_search import check, marked
from tools.kernel import answer_from, run_cell

TABLES = [
    np.array(it, np.uint8) for it in ([[200, 100, 7], [90, 90, 250]], [[1, 2], [3, 4], [9, 9]])
]


@pytest.fixture(autouse=True)
def _time_enough(monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 6)


@pytest.fixture
def totals():
    """Checks an exercise that has no known mistakes, so that only the rules can speak."""
    reference = run_cell("def totals(t): return [int(row.sum()) for row in t]", {})["totals"]
    exercise("99_extra", [Probe(it) for it in TABLES], ["Add."])(reference)
    return lambda body: ml.check(run_cell(f"def totals(t):\n{body}", {"np": np})["totals"])


SOUND = """\
    out = []
    for r in range(len(t)):
        total = 0
        for c in range(t.shape[1]):
            total += int(t[r, c])
        out.append(total)
    return out"""
SLIPS = {
    "bytes that wrap": ("int(t[r, c])", "t[r, c]"),
    "never started afresh": (
        "    for r in range(len(t)):\n        total = 0",
        "    total = 0\n    for r in range(len(t)):",
    ),
    "return inside the loop": ("    return", "        return"),
    "print in place of return": ("return out", "print('The totals:', out)"),
    "raise in place of return": ("return", "raise"),
    "replaced, not added to": ("+=", "="),
    "=+ for +=": ("+=", "=+"),
    "a loop that misses an end": ("range(t.shape[1])", "range(1, t.shape[1])"),
}


@pytest.mark.parametrize(
    "names",
    [
        *([name] for name in SLIPS),
        ["bytes that wrap", "never started afresh", "return inside the loop"],
        ["a loop that misses an end", "replaced, not added to", "print in place of return"],
    ],
)
def test_each_is_named_and_all_are_undone(names, totals):
    body = SOUND
    for name in names:
        body = body.replace(*SLIPS[name])
    result = totals(body)
    assert {result.mistake, *result.other_mistakes} == set(names)
    assert totals(result.repair.split("\n", 1)[1]).passed


@pytest.mark.parametrize(
    ("body", "name", "place"),
    [
        ("    t[0] += 1\n    return [1]", "changed input", "t[0] += 1"),
        (
            "    return [t[n - 1, 0] ** 0 for n in range(2)]",
            "a negative index that wraps",
            "t[n - 1, 0]",
        ),
        ("    return [np.random.rand()]", "chance where the task has none", "np.random.rand"),
        (
            "    row = [*t[1], 90, 4]\n    for v in row: n = row.index(v)\n    return [n]",
            "index finds only the first",
            "row.index(v)",
        ),
    ],
)
def test_what_is_seen_is_told_although_no_repair_is_found(body, name, place, totals, monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 1)
    result = totals(body)
    assert (result.mistake, marked(result)[0]) == (name, place)


def test_a_best_that_starts_at_zero_is_blamed_only_where_that_matters():
    body = ["best = 0", "for n, loss in enumerate(losses):", "    if loss < best: best = loss"]
    assert check("early_stopping(losses, p)", *body, "return best").mistake.startswith("a best")
    body = ["best = 0", "for v in p.flat:", "    if v > best: best = v", "return best"]
    assert "best" not in check("share_above(p, level)", *body).heading


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        (
            "overlap_table(rows, examples)",
            "a = rows / np.linalg.norm(rows, axis=1, keepdims=True)\n"
            "    b = examples / np.linalg.norm(examples, axis=1, keepdims=True)\n"
            "    return a @ b.T",
        ),
        ("scale_pixels(x)", "mean, std = 0.13, 0.31\n    return (x / 255 - mean) / std"),
        ("relu(x)", "w = np.maximum(x, 0)\n    w = w * 3\n    return w"),
    ],
)
def test_a_repair_takes_a_step_out_and_does_not_neutralise_it(signature, body):
    result = check(signature, body)
    assert ml.check(answer_from(result.repair, result.exercise)).passed
    assert not [it for it in ("%", "//", "w = w", "pass", "* 1", "norm") if it in result.repair]


def test_a_change_to_an_array_without_a_name_is_named():
    body = "softmax(z)[np.arange(len(y)), y] -= 1", "return softmax(z) / len(y)"
    assert check("cross_entropy_gradient(z, y)", *body).mistake == "a result thrown away"


def test_a_result_that_was_given_to_the_underscore_gets_its_name():
    body = "_, b = 255 - 0, byte", "return b / full"
    assert "full, b =" in check("ink_fraction(byte)", *body).repair
