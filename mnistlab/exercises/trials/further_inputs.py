"""Inputs that are like an exercise's probes but new, on which to confirm a diagnosis.

An edit or a known mistake can fit a few probes by luck. Nothing here knows which inputs an
exercise allows, so the changes are gentle, and an input on which the reference fails is not used.
"""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from mnistlab.exercises.definition import Exercise, Function, Probe
from mnistlab.exercises.trials.comparison import is_finite
from mnistlab.exercises.trials.sizes import size_of
from mnistlab.exercises.trials.trial import Trial, arrays_in, run_answer, run_trusted

_ROUNDS = 6


def further_trials(exercise: Exercise) -> list[tuple[Probe, Trial]]:
    """New probes, always the same ones, each with what the reference does on it."""
    if exercise.observe:  # Its arguments are chosen so that the facts come out clearly.
        return []
    generator = np.random.default_rng(0)
    small = [probe for probe in exercise.probes if size_of(probe.arguments) < 2000]
    probes = []
    for turn, probe in product(range(_ROUNDS), small):
        rivals = [it.arguments for it in small if len(it.arguments) == len(probe.arguments)]
        columns = zip(probe.arguments, zip(*rivals, strict=True), strict=True)
        arguments = [_in_range(value, seen, generator) for value, seen in columns]
        # Two lists of arrays may follow from each other, as `kept` does from `layers`.
        nested = [n for n, it in enumerate(arguments) if _is_nested(it)]
        if len(nested) > 1:
            for position in nested:
                arguments[position] = probe.arguments[position]
        elif turn % 2:
            arguments = [_grown(value, turn // 2 + 1, generator) for value in arguments]
        probes.append(Probe(*arguments, edge=probe.edge))
    trials = run_further(replace(exercise, probes=probes), exercise.reference)
    return [
        (probe, trial)
        for probe, trial in zip(probes, trials, strict=False)
        if trial.has_result and is_finite(trial.value)
    ]


def run_further(exercise: Exercise, function: Function) -> list[Trial]:
    """Run an author's function on inputs that they never foresaw, where it may not end."""
    return (run_trusted if exercise.is_built_in else run_answer)(exercise, function)


def _in_range(value: Any, seen: tuple[Any, ...], generator: np.random.Generator) -> Any:
    """A single number may take any value between those that it has in the probes."""
    if all(type(it) is int for it in seen) and generator.random() < 0.5:
        return int(generator.integers(min(seen), max(seen) + 1))
    if all(type(it) is float for it in seen):
        return value * generator.uniform(0.7, 1) * (min(seen) > 0 or generator.random() < 0.7)
    has_both_signs = any((it < 0).any() for it in arrays_in(seen) if it.dtype.kind == "f")
    return _varied(value, has_both_signs, generator)


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(True for _ in arrays_in(value))


def _grown(value: Any, more: int, generator: np.random.Generator) -> Any:
    """Every axis longer by the same number of entries, so that sizes which agreed still do."""
    if _is_nested(value):
        return type(value)(_grown(item, more, generator) for item in value)
    if not isinstance(value, np.ndarray) or not value.size:
        return value
    if value.ndim == 1 and np.array_equal(np.sort(value), np.arange(len(value))):
        return generator.permutation(len(value) + more).astype(value.dtype)  # It may be an order.
    grown = generator.choice(value.reshape(-1), [size + more for size in value.shape])
    grown[tuple(map(slice, value.shape))] = value
    return _varied(grown, False, generator)


def _varied(value: Any, flip_signs: bool, generator: np.random.Generator) -> Any:
    """Data of the same form: floats change their sizes, and other values only change places."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f":
            signs = generator.choice([-1, 1], value.shape) if flip_signs else 1
            return (signs * value * generator.uniform(0.3, 1.7, value.shape)).astype(value.dtype)
        return generator.permuted(value)
    if isinstance(value, bytes) and len(value) > 4:  # The start may be a header.
        return value[:-2] + generator.bytes(2)
    if isinstance(value, list | tuple) and any(
        isinstance(it, list | tuple | np.ndarray) for it in value
    ):
        return type(value)(_varied(item, flip_signs, generator) for item in value)
    if isinstance(value, list) and all(type(it) is int for it in value):
        factor = int(generator.integers(1, 4))  # Signs, ties and order all stay as they were.
        value = [factor * item for item in value]
    if isinstance(value, list | str) and not _is_sorted(value):
        shuffled = [value[position] for position in generator.permutation(len(value))]
        return "".join(shuffled) if isinstance(value, str) else shuffled
    return value


def _is_sorted(items: list[Any] | str) -> bool:
    """Then the exercise may count on it, as a binary search does."""
    try:
        return list(items) == sorted(items)
    except TypeError:
        return False
