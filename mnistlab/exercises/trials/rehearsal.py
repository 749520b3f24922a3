"""Trying an enclosed copy of an answer first, to find a step that nothing could interrupt.

The time limit acts between lines. `n ** 256`, `np.ones((60000, 60000))` and `np.array` of a list
that holds itself each freeze the kernel or fill the memory within one line.
"""

import traceback
from collections.abc import Callable
from typing import Any

from mnistlab.exercises.definition import Exercise, Function, Probe
from mnistlab.exercises.trials.enclosure import (
    FILE_NAME,
    Enclosure,
    Meter,
    Refused,
    TooLarge,
    place_of,
)
from mnistlab.exercises.trials.sizes import LARGEST, size_of
from mnistlab.exercises.trials.source import Span, source_of
from mnistlab.exercises.trials.time_limit import processor_time

_SECONDS, _MOST_STEPS = 0.5, 20_000  # For all the probes, and for each.


class _Generous(Meter):
    largest = 8 * LARGEST


def first_too_large(
    exercise: Exercise, answer: Function, attempt: Callable[[Function, Probe], Any]
) -> tuple[Probe, list[Span]] | None:
    """The first probe on which `answer` takes a step that is far too large, and where."""
    is_heavy = exercise.assess or exercise.seconds
    if is_heavy or not (source := source_of(answer)):
        return None
    meter = _Generous(processor_time() + _SECONDS)
    if not (copy := Enclosure(source, meter).function(source.text)):
        return None
    for probe in (it for it in exercise.probes if size_of(it.arguments) <= LARGEST // 8):
        meter.start(_MOST_STEPS)
        try:
            attempt(lambda *arguments: meter.step(copy(*arguments)), probe)
        except TooLarge as refusal:
            frames = [it for it, _ in traceback.walk_tb(refusal.__traceback__)]
            steps = [(it.f_code, it.f_lasti) for it in frames if it.f_code.co_filename == FILE_NAME]
            return probe, [place_of(*step, source.text) for step in steps[-1:]]
        except Refused:
            continue  # It may only be slow, which is for the time limit to decide.
    return None
