"""Exercises that have a goal in place of a right result, declared as a teacher would."""

import time

import pytest

import mnistlab as ml
from mnistlab.exercises import Probe, Shortfall, definition, exercise
from mnistlab.exercises.trials import time_limit
from mnistlab.exercises.verdict.judge import passes

relu = definition.find("relu").reference
runs = []


def assess(function, numbers):
    if (found := function(numbers)) <= max(numbers):
        raise Shortfall("too small", "Go higher.", {"yours": str(found)})
    return f"{found} will do."


@pytest.fixture(autouse=True)
def project():
    runs.clear()

    @exercise("99_extra", [Probe([3, 8])], ["Add one."], assess=assess, seconds=0.3, unaided=True)
    def larger(numbers):
        runs.append("reference")
        return relu(max(numbers)) + 1

    return definition.find(larger)


def check(function):
    return ml.check(function, "larger")


def test_any_answer_that_reaches_the_goal_passes_and_only_it_is_run(project):
    def answer(numbers):
        runs.append("answer")
        return 100

    assert check(answer).explanation == "100 will do."
    assert passes(project, answer)
    assert runs == ["answer", "answer"]


def test_a_shortfall_is_named_with_its_evidence_and_the_end_of_what_was_printed(project):
    def answer(numbers):
        runs.append("answer")
        print(*range(100), sep="\n")
        return 8

    result = check(answer)
    assert (result.outcome, result.mistake, runs) == ("wrong", "too small", ["answer"])
    assert dict(result.evidence)["yours"] == "8"
    assert dict(result.evidence)["you printed"].endswith("98\n99")
    assert not passes(project, answer)


def test_a_crash_is_explained():
    result = check(lambda numbers: numbers[2])
    assert result.outcome == "raised"
    assert "past the end" in result.explanation


def unwritten(numbers):
    raise NotImplementedError


def endless(numbers):
    while True:
        pass


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (unwritten, "not attempted"),
        (endless, "never finished"),
        (lambda numbers: numbers.pop() + 1, "changed input"),
        (lambda numbers: ml.mnist_file("test-labels") and 9, "delegated"),
        (lambda numbers: len(definition.find("to_hex").reference(1)) + 9, "delegated"),
        (lambda numbers: relu(9), "passed"),  # The reference builds on this one too.
    ],
)
def test_outcomes(answer, outcome, project):
    assert check(answer).outcome == outcome
    assert passes(project, answer) == (outcome == "passed")


def test_an_exercise_has_its_own_time_limit(monkeypatch):
    monkeypatch.setattr(time_limit, "PROCESSOR_SECONDS", 0.02)

    def slow(numbers):
        while time.thread_time() < 0.1:
            pass
        return 9

    assert check(slow).passed


def test_what_the_assessor_asks_of_the_library_is_not_the_answers_doing():
    from mnistlab.exercises.lessons.project_readers import digits

    @exercise("99_extra", [Probe()], ["Pass."], assess=lambda function: str(digits.__wrapped__()))
    def idle():
        pass

    assert ml.check(lambda: None, "idle").passed
