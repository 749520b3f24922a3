"""The checker itself, on an exercise declared here as a teacher would declare one."""

import sys
import threading
import time
import warnings

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.exercises import Probe, definition, exercise, mistake
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.trials import time_limit
from tools.kernel import run_cell


@pytest.fixture(autouse=True)
def reference(monkeypatch):
    monkeypatch.setattr(causes, "SEARCH_SECONDS", 0)
    probes = [Probe(np.arange(6.0).reshape(3, 2)), Probe(np.arange(20.0).reshape(4, 5))]

    @exercise("99_extra", probes, hints=["First.", "Second."])
    def double(table):
        return 2 * table

    @mistake(double, "squared")
    def _(table):
        """That squares it."""
        return table**2

    return double


def check(function):
    return ml.check(function, "double")


def in_place(table):
    table *= 2
    return table


def endless(table):
    while True:
        try:  # noqa: SIM105
            table = table + 1
        except Exception:
            pass


def dozing(table):
    while True:
        time.sleep(0.01)


def unwritten(table):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (lambda table: (table + table).astype("float32").tolist(), "passed"),
        (unwritten, "not attempted"),
        (lambda table: print(2 * table), "returned nothing"),
        (in_place, "changed input"),
        (endless, "never finished"),
        (lambda table: sys.exit(), "raised"),
        (lambda: 1, "raised"),
        (lambda table: ml.nn.softmax(table) * 0 + 2 * table, "delegated"),
        (lambda table: "two", "wrong"),
        (lambda table: [[1], [1, 2]], "wrong"),
    ],
)
def test_outcomes(answer, outcome):
    result = check(answer)
    assert (result.outcome, result.passed, result.mistake) == (outcome, outcome == "passed", None)


_IMAGES = np.eye(9, dtype=np.uint8)[None] * 255
_DATA, _MODEL = ml.Dataset(_IMAGES, [0]), ml.MLP([81, 2])
_LIBRARY_CALLS = {
    "read_idx": (ml.read_idx, b"\0\0\x08\0\7"),
    "softmax": (ml.nn.softmax, np.eye(2)),
    "Dataset.features": (_DATA.features,),
    "MLP.predict": (_MODEL.predict, _IMAGES),
    "load": (ml.load, "no such dataset"),
    "mnist_file": (ml.mnist_file, "test-labels"),
    "prepare_digit": (ml.prepare_digit, _IMAGES[0]),
    "train": (ml.train, None, None),
    "evaluate": (ml.evaluate, _MODEL, _DATA),
    "class_means": (ml.plots.class_means, []),
}


@pytest.mark.parametrize("name", _LIBRARY_CALLS)
def test_work_handed_to_any_part_of_the_library_is_noticed(name):
    function, *arguments = _LIBRARY_CALLS[name]
    result = check(lambda table: function(*arguments))
    assert (result.outcome, f"`{name}`" in result.explanation) == ("delegated", True)


def test_moving_arrays_and_borrowing_an_earlier_exercise_are_not_delegation():
    linear = definition.find("linear").reference
    assert check(lambda table: ml.backend.to_host(linear(2 * np.eye(len(table)), table, 0))).passed


def test_an_answer_that_changes_its_input_passes_only_where_that_is_allowed():
    @exercise("99_extra", [Probe([3, 1, 2])], ["Sort."], changes_input=True, observe=_after)
    def put_in_order(items):
        items.sort()

    assert ml.check(lambda items: items.sort(key=abs), "put_in_order").passed
    assert ml.check(lambda items: items.reverse(), "put_in_order").outcome == "wrong"


def _after(function, items):
    function(items)
    return {"items": items}


def test_work_done_in_place_is_compared_without_an_observer():
    @exercise("99_extra", [Probe([3, 1, 2])], ["Sort."], changes_input=True)
    def put_in_order(items):
        items.sort()

    assert ml.check(lambda items: items.sort(key=abs), "put_in_order").passed
    assert ml.check(lambda items: None, "put_in_order").outcome == "wrong"


@pytest.mark.parametrize("answer", [lambda table: time.sleep(1000), dozing])
def test_an_answer_that_only_waits_is_stopped(answer, monkeypatch):
    monkeypatch.setattr(time_limit, "CLOCK_SECONDS", 0.2)
    assert check(answer).outcome == "never finished"


def test_an_answer_cannot_wait_for_the_keyboard():
    assert "Nobody can type" in check(lambda table: input()).message


def test_no_thread_is_started_and_a_debugger_gets_its_place_back(monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", None)
    before = sys.gettrace(), time.sleep, input
    assert check(endless).outcome == "never finished"
    assert (sys.gettrace(), time.sleep, input) == before


def test_an_answer_typed_just_like_the_reference_is_not_taken_for_it():
    source = "def tripled(n):\n    return 3 * n"
    exercise("99_extra", [Probe(2)], ["Think."])(run_cell(source, {})["tripled"])
    assert ml.check(run_cell(source, {})["tripled"]).passed


def test_borrowing_earns_nothing(reference, capsys):
    assert ml.or_reference(unwritten, "double") is reference
    assert "Borrowing" in capsys.readouterr().out
    assert check(reference).outcome == "borrowed"
    assert check(lambda table: reference(table)).outcome == "delegated"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda table: 2 * table / len(table), "divided by 3, the number of rows"),
        (lambda table: table[0], "shape (2,), where (3, 2)"),
        (lambda table: 2 / table, "not finite"),
        (lambda table: table[7], "table[7]"),
    ],
)
def test_an_unknown_mistake_gets_evidence_and_no_name(answer, words):
    result = check(answer)
    assert result.mistake is None
    assert words in " ".join(result.message.split())
    assert "shape (3, 2)" in dict(result.evidence)["table"]
    assert {"expected", "yours"} <= dict(result.evidence).keys()


def test_a_right_result_in_another_form_is_named_for_any_exercise():
    assert check(lambda table: 2 * table.T).mistake == "transposed"
    assert check(lambda table: -(table**2)).heading.endswith("(squared; the wrong sign)")


def test_an_error_that_is_returned_and_not_raised():
    def decode_magic(data):
        return ValueError() if any(data[:2]) else (data[2], data[3])

    assert "Write `raise`" in ml.check(decode_magic).explanation


def test_a_name_needs_agreement_on_every_probe():
    assert check(lambda table: table * table).mistake == "squared"
    assert check(lambda table: table * table if len(table) == 3 else table).mistake is None


def test_grading_raises_and_keeps_standard_error_clean(monkeypatch, capsys):
    def noisy(table):
        warnings.warn("careful", stacklevel=1)
        print("debugging", file=sys.stderr)
        return 2 * table

    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert check(noisy).passed
    assert capsys.readouterr().err == ""
    with pytest.raises(AssertionError, match="not attempted"):
        check(unwritten)


def test_a_learners_text_stays_text():
    assert "<script>" not in check(lambda table: "<script>")._repr_html_()


def test_hints_come_in_steps_and_progress_is_kept():
    assert "Second" not in ml.hint("double").text
    assert "ml.solution" in ml.hint("double").text
    assert ml.solution("double").text == "```python\ndef double(table):\n    return 2 * table\n```"
    assert "1 of 1 passed" in check(lambda table: table + table).footer
    with pytest.raises(ml.MnistlabError, match="Did you mean double"):
        ml.hint("dubble")
