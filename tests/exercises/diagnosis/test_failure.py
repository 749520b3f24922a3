"""What a learner is told when no repair is found: crashes, known mistakes, and their own lines."""

import re
import threading

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import mnistlab as ml
from mnistlab.exercises import Probe, exercise
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.result import Hint, Result
from mnistlab.exercises.trials import time_limit
from mnistlab.exercises.verdict.unrun_cells import watch_cells
from tests.exercises.repair.test_search import check
from tests.support import python
from tools.kernel import lesson_so_far, run_cell


@pytest.fixture(autouse=True)
def _no_search(monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)


@pytest.mark.parametrize(
    ("body", "facts", "rule"),
    [
        ("return g @ w", "`g` is (2, 3) and `w` is (4, 3)", "middle sizes must agree"),
        ("return np.dot(x, g)", "`x` is (2, 4) and `g` is (2, 3)", "middle sizes must agree"),
        ("return x + g", "`x` is (2, 4) and `g` is (2, 3)", "lined up from the right"),
        ("x[0, :] = g[0]", "`x[0, :]` is (4,) and `g[0]` is (3,)", "shape of the place"),
        ("if x > 0: return x", "`x` is (2, 4)", "one True or False"),
        ("return max(x, 0)", "`x` is (2, 4)", "one True or False"),
        ("return math.exp(g)", "`g` is (2, 3)", "one number at a time"),
        ("return x[len(x) / 2]", "`len(x) / 2` is the float 1.0", "must be a whole number"),
        ("return np.zeros(len(x), len(w))", "`len(w)` is the whole number 4", "in one tuple"),
        ("a, b, c = x.shape", "`x.shape` is the tuple (2, 4)", "as many values as"),
        ("for a, b in x: pass", "is (4,)", "as many values as"),
        ("y = [].sort(); return y[0]", "`y` is None", "works in place"),
        ("return x.sum + 1", "`x.sum` is a function that has not been called", "brackets follow"),
        ("return [x].T", "`[x]` is a list of 1 item", "is not an array"),
        ("return [x[n] for n in range(9)]", "`n` is the whole number 2", "past the end"),
        ("return lenn(x)", "nothing called `lenn`", "Did you mean `len`"),
        ("return np.maximum(x)", "`x` is (2, 4)", "needs more arguments"),
        ("return height", "nothing called `height`", "your function has `x`"),
        ("return np.zeros(2, 3, dtype=int)", "more arguments", "one tuple"),
        ("return linear(x, g, 0)", "`x` is (2, 4) and `g` is (2, 3)", "middle sizes must agree"),
    ],
)
def test_a_crash_is_explained_with_the_real_values(body, facts, rule):
    result = check("linear_backward(x, w, g)", body)
    assert (facts in result.explanation, rule in result.explanation) == (True, True), result.message
    rows = dict(result.evidence)
    assert (rows["line 2"].split("\n")[0], "Error: " in rows["yours"]) == (body, True)


def test_no_value_is_shown_that_a_second_call_would_make_up():
    result = check("linear_backward(x, w, g)", "a = [x, g]; return a.pop() @ w")
    assert ". `w` is (4, 3). For a matrix product" in result.explanation.replace("\n", " ")


def test_a_crash_is_explained_without_its_source():
    namespace = {}
    exec("def linear(x, w, b): return w.T @ w.T", namespace)
    assert "middle sizes must agree" in ml.check(namespace["linear"]).explanation


def test_two_known_mistakes_are_matched_fact_by_fact():
    result = check("linear_backward(x, w, g)", "return g @ w.T, g.T @ x, g.sum(axis=1)")
    assert {result.mistake, *result.other_mistakes} == {
        "weight gradient transposed",
        "bias summed over the wrong axis",
    }


def test_a_second_mistake_on_a_hard_case_is_named():
    result = check(
        "precision_and_recall(c)", "return [np.diag(c) / c.sum(axis) for axis in (1, 0)]"
    )
    assert result.heading.endswith("(precision and recall swapped; zero divided by zero)")


def test_an_unknown_mistake_shows_the_function_at_work():
    result = check(
        "backward(layers, kept, g)",
        "print('g is', g.shape)",
        "found = []",
        "for (w, _), (x, z) in zip(layers[::-1], kept[::-1]):",
        "    g = g * (z > 0) if found else g",
        "    found.insert(0, (x.T @ g, g.sum(0) + (not found)))",
        "    g = g @ w.T",
        "return found",
    )
    rows = dict(result.evidence)
    assert "The first part that differs is `layer 2, grad_bias`" in result.explanation
    assert rows["expected"].startswith("layer 2, grad_bias: ")
    assert "g = g @ w.T\n    → g = shape (1, 4) float64: " in rows["at work"]
    assert rows["you printed"] == "g is (1, 3)"


def test_a_result_that_the_observer_cannot_read_is_not_the_learners_crash():
    result = check("minibatches(x, labels, size, generator)", "return 5")
    assert (result.outcome, "Error" in result.message) == ("wrong", False)
    assert "returned the whole number 5" in result.explanation


@pytest.mark.parametrize(
    ("signature", "body", "words"),
    [
        ("linear(x, w, b)", "return (x @ w + b).tolist()", "need an array"),
        (
            "pixel_offset(s, i, r, c)",
            "return 16.0 + (i * s[1] + r) * s[2] + c",
            "need a whole number",
        ),
        ("ink_fraction(byte)", "raise NotImplementedError; return byte / 255", "Delete the line"),
        ("relu(x)", "return x.sort()", "the value in `return x.sort()`"),
        ("relu(x)", "print(x)", "no `return`"),
        (
            "gradient_error(a, b)",
            "return a.any() and b.any() and abs(a - b).max() / (abs(a).max() + abs(b).max())",
            "Only if both gradients are zero",
        ),
    ],
)
def test_answers_that_are_nearly_right(signature, body, words):
    result = check(signature, body)
    assert (result.passed, words in result.explanation) == (False, True), result.message


@pytest.mark.parametrize(
    "body",
    [
        ["while True: pass"],
        ["while True:", "    try: x += 1", "    except: pass"],
        ["while True:", "    try:", "        while True: pass", "    except: pass"],
    ],
)
def test_no_loop_is_left_running(body, monkeypatch):
    monkeypatch.setattr(time_limit, "PROCESSOR_SECONDS", 0.05)
    monkeypatch.setattr(time_limit, "CLOCK_SECONDS", 60)
    before = set(threading.enumerate())
    assert check("relu(x)", *body).outcome == "never finished"
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(("name", "line"), [("TYPES", "TYPES = {"), ("struct", "import struct")])
def test_a_cell_that_has_not_been_run_is_named(name, line):
    namespace = lesson_so_far("parse_idx")
    del namespace[name]
    result = ml.check(namespace["parse_header"])
    assert (result.outcome, result.mistake) == ("did not run", None)
    assert f"`{line}`" in result.explanation
    assert "Run All Above" in result.explanation


@pytest.fixture
def cell():
    """Runs a cell in IPython, and gives its value."""
    shell = InteractiveShell(
        config=Config({"HistoryManager": {"enabled": False}}), user_ns={"ml": ml}
    )
    watch_cells(shell)
    return lambda source, **options: shell.run_cell(source, store_history=True, **options).result


def test_after_a_syntax_error_the_old_function_does_not_pass(cell):
    right, broken = "def ink_fraction(b): return b / 255", "def ink_fraction(b):\n    return b /"
    assert "has not been run" in cell("ml.check(ink_fraction)").explanation
    for _ in range(2):
        cell(broken)
        result = cell("ml.check(ink_fraction)")
        assert (result.outcome, "line 2" in result.explanation) == ("did not run", True)
        assert cell("ml.or_reference(ink_fraction) is ink_fraction") is False
        cell(right)
        assert cell("ml.check(ink_fraction)").passed


def test_importing_mnistlab_in_ipython_is_enough_for_that():
    cells = ["import mnistlab as ml", "def relu(x) return x", "print(ml.check(relu).outcome)"]
    code = "import IPython, sys; shell = IPython.InteractiveShell.instance()\n"
    assert python(f"{code}for cell in sys.argv[1:]: shell.run_cell(cell)", *cells).stdout.endswith(
        "did not run\n"
    )


def test_a_teachers_exercise_may_replace_a_built_in_one_for_good():
    code = """
import mnistlab as ml
from mnistlab.exercises import Probe, exercise
@exercise("04_scores_and_loss", [Probe(3)], ["Think."])
def accuracy(n): return n + 1
print([ml.check(lambda n: 4, "accuracy").passed for _ in "ab"], ml.check(abs, "relu").outcome)
"""
    assert python(code).stdout == "[True, True] wrong\n"


def test_a_built_in_name_in_another_lesson_is_refused_at_once():
    with pytest.raises(ml.MnistlabError, match="04_scores_and_loss already has"):
        exercise("99_extra", [Probe(3)], ["Think."])(
            run_cell("def accuracy(n): ...", {})["accuracy"]
        )
    assert check("accuracy(z, y)", "return (z.argmax(1) == y).mean()").passed


def test_one_cell_shows_the_verdict_and_lends_until_the_answer_passes(cell, capsys):
    def shown_by_checking():
        capsys.readouterr()
        cell("ink_fraction = ml.checked(ink_fraction)")
        return capsys.readouterr().out

    assert "has not been run" in shown_by_checking()
    cell("def ink_fraction(b): return b // 255")
    first = shown_by_checking()
    assert "ink_fraction: wrong" in first
    assert "Borrowing the reference" in first
    assert cell("ink_fraction(51)") == 0.2
    assert shown_by_checking() == first
    cell("def ink_fraction(b): return b /")
    assert "could not read the cell" in shown_by_checking()
    cell("def ink_fraction(b): return b / 255\nmine = ink_fraction")
    assert "Borrowing" not in shown_by_checking()
    assert cell("ink_fraction is mine") is True


@pytest.mark.parametrize("answer", [None, lambda byte: byte])
def test_in_grading_that_cell_fails_and_still_lends(answer, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    namespace = {"ml": ml, "ink_fraction": answer}
    with pytest.raises(AssertionError if answer else NameError):
        run_cell("ink_fraction = ml.checked(ink_fraction, 'ink_fraction')", namespace)
    assert namespace["ink_fraction"](51) == 0.2


@pytest.mark.parametrize(
    ("signature", "body", "remark"),
    [
        ("read_uint32(data, at)", "return data[0] + data[3]", "never uses its argument `at`"),
        ("pixel_offset(s, i, r, c)", "return len(s) + 784 * i + r + c", "`784` suits MNIST"),
        ("relu(x)", "kept = x > 0; return x + 1", "work out `kept`, and then never use it"),
        ("row_shares(t)", "return (t / t.sum(axis=1)[:, None])[None]", "values are right, but"),
        ("momentum_step(p, v, g, r, m)", "return p - r * (m * v + g)", "one of the 2 results"),
    ],
)
def test_a_plain_fact_about_the_code_is_told_where_no_cause_is_known(signature, body, remark):
    assert remark in check(signature, body).explanation


def test_a_variable_of_the_notebook_is_pointed_out_but_a_spare_size_is_not():
    source = "def minus_average(rows):\n    count, width = rows.shape\n    return rows - usual"
    result = ml.check(run_cell(source, {"usual": 3.5})["minus_average"])
    assert result.explanation.split("\n")[1:] == [
        "`usual` is not made in your function, so it comes from the notebook."
    ]


def test_a_misspelt_function_is_named_with_both_spellings(cell):
    cell("def ink_fractoin(b): return b / 255")
    assert (
        "`ink_fractoin`, and the lesson needs `ink_fraction`"
        in cell("ml.check(ink_fraction)").explanation
    )


def test_after_a_name_is_misspelt_the_cells_old_function_does_not_pass(cell):
    cell("def ink_fraction(b): return b / 255", cell_id="answer")
    cell("def ink_fraction2(b): return b", cell_id="scratch")
    assert cell("ml.check(ink_fraction)").passed
    cell("def ink_fractoin(b): return b", cell_id="answer")
    assert "`ink_fractoin`" in cell("ml.check(ink_fraction)").explanation
    cell("def ink_fraction(b): return b / 255", cell_id="answer")
    assert cell("ml.check(ink_fraction)").passed


def test_a_result_that_is_raised_gets_the_word_return():
    assert "`return`" in check("ink_fraction(byte)", "raise byte / 255").explanation


def test_large_results_say_where_they_differ():
    body = "rows = x.reshape(len(x), -1).copy(); rows[:, 400:401] = 0; return rows"
    assert dict(check("as_rows(x)", body).evidence)["difference"].endswith("[0, 400]: 0 for 400")


def test_marks_and_changes_are_highlighted_in_the_page_and_stay_text():
    rows, change = (("line 2", "a < b\n  ^"),), Hint("The change", code="- a < b\n+ a <= b")
    page = Result("f", "wrong", "", rows, hints=(change,))._repr_html_()
    assert re.findall("<u>(.*?)</u>", page) == ["&lt;", "="]
    assert "^" not in page
