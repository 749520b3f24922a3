"""What an answer takes for granted: something that parts the inputs it fails on from the others."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mnistlab.exercises.definition import Exercise
from mnistlab.exercises.trials.trial import Trial, failing


class Assumption(NamedTuple):
    """Its name and explanation, and the positions of the probes that go against it."""

    name: str
    explanation: str
    positions: set[int]


def _arrays(given: dict[str, Any]) -> list[np.ndarray]:
    return [it for it in given.values() if isinstance(it, np.ndarray)]


def _depth(given: dict[str, Any]) -> int:
    return len(given["sizes"]) - 1 if "sizes" in given else len(given.get("layers", ()))


_ANY_SHAPE = "Your function can deal only with arrays of {}, and the task allows any number."
_ANY_DEPTH = "Your function can deal only with {} layers. There may be any number of them."
# What an answer may assume, a test of whether a probe's arguments suit that, and what to say.
_ASSUMPTIONS: dict[str, tuple[Callable[[dict[str, Any]], bool], str]] = {
    "two axes assumed": (
        lambda given: [it.ndim for it in _arrays(given)[:1]] == [2],
        _ANY_SHAPE.format("two axes"),
    ),
    "one axis assumed": (
        lambda given: [it.ndim for it in _arrays(given)[:1]] == [1],
        _ANY_SHAPE.format("one axis"),
    ),
    "two layers assumed": (lambda given: _depth(given) == 2, _ANY_DEPTH.format("two")),
    "three layers assumed": (lambda given: _depth(given) == 3, _ANY_DEPTH.format("three")),
    "equal sizes assumed": (
        lambda given: {len({*it.shape[-2:]}) for it in _arrays(given) if it.ndim > 1} == {1},
        "Your function needs as many rows as columns, so somewhere one of "
        "those two stands where the other belongs.",
    ),
    "no negative numbers assumed": (
        lambda given: all(it >= 0 for it in given.values() if type(it) is int),
        "Your function cannot deal with a negative argument, and the task allows one.",
    ),
}


def assumed(exercise: Exercise, trials: list[Trial], expected: list[Trial]) -> Assumption | None:
    """The assumption that is false on just the probes where the answer crashes, or is wrong."""
    if exercise.observe or len(trials) < len(expected):
        return None
    fair = {n for n, wanted in enumerate(expected) if not wanted.error}
    crashes = {n for n in fair if trials[n].error}
    given = [dict(zip(exercise.parameters, it.arguments, strict=False)) for it in exercise.probes]
    for failures in (crashes, fair & {*failing(exercise, trials, expected)}):
        for name, (suits, explanation) in _ASSUMPTIONS.items():
            against = {n for n in fair if not suits(given[n])}
            if failures == against and against not in (set(), fair):
                return Assumption(name, explanation, against)
    return None
