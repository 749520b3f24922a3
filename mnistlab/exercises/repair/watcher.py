"""Watching each step of a run for what Python does without complaint, and nobody means."""

import operator
import sys
from collections import defaultdict
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import numpy as np

from mnistlab.exercises.trials.enclosure import FILE_NAME, Meter, place_of
from mnistlab.exercises.trials.source import Span
from mnistlab.exercises.trials.trial import arrays_in

_GROWING = {"add", "sub", "mul", "pow", "matmul", "dot", "sum"}
_ARITHMETIC = {"add", "sub", "mul", "truediv", "floordiv", "mod", "pow"}
_COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
_IN_PLACE = {"setitem", "append", "extend", "insert", "pop", "remove", "sort", "reverse", "fill"}


class Event(Enum):
    """Something that one step did."""

    WRAPPED = auto()
    NEGATIVE_INDEX = auto()
    PLAIN_INDEX = auto()
    FRACTION_LOST = auto()
    ADDED_TWICE = auto()
    FIRST_OF_SEVERAL = auto()
    CHANGED_INPUT = auto()
    NO_EFFECT = auto()  # Arithmetic gave back one of its operands, or zero.
    SOME_EFFECT = auto()
    TRUE = auto()
    FALSE = auto()


class Watcher(Meter):
    """A meter that also notes the events of each step. `given` holds the trial's arguments."""

    def __init__(self, deadline: float) -> None:
        super().__init__(deadline)
        self.given: tuple[Any, ...] = ()
        self._events: dict[tuple[Any, int], set[Event]] = defaultdict(set)

    def take_events(self, text: str) -> dict[Span, set[Event]]:
        """What has happened at each place in `text`, since this was last asked."""
        found: dict[Span, set[Event]] = defaultdict(set)
        for step, events in self._events.items():
            found[place_of(*step, text)] |= events
        self._events.clear()
        return dict(found)

    def call(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call `function`, and note what that did."""
        frame, name = sys._getframe(1), str(getattr(function, "__name__", ""))
        if frame.f_code.co_filename != FILE_NAME or self.steps > 3000:
            return super().call(function, *arguments, **options)
        events = self._events[frame.f_code, frame.f_lasti]
        is_operator = getattr(operator, name, None) is function
        owner = arguments[0] if is_operator else getattr(function, "__self__", None)
        in_place = is_operator and name.removeprefix("i") in _ARITHMETIC - {name}
        operands = [
            it.copy() if in_place and isinstance(it, np.ndarray) else it for it in arguments
        ]
        with suppress(TypeError, ValueError):
            events |= _before(name, owner, arguments)
        result = super().call(function, *arguments, **options)
        if name == "shuffle" and arguments:
            owner, in_place = arguments[0], True
        if (in_place or name in _IN_PLACE) and self._is_given(owner):
            events.add(Event.CHANGED_INPUT)
        with suppress(TypeError, ValueError, OverflowError):
            events |= _after(
                name.removeprefix("i") if in_place else name, function, operands, result
            )
        return result

    def _is_given(self, value: Any) -> bool:
        if isinstance(value, np.ndarray):
            return any(np.may_share_memory(value, it) for it in arrays_in(self.given))
        return isinstance(value, list | dict) and any(value is it for it in self.given)


def _before(name: str, owner: Any, arguments: tuple[Any, ...]) -> set[Event]:
    events = set()
    if name in ("getitem", "setitem"):
        parts = arguments[1] if isinstance(arguments[1], tuple) else arguments[1:2]
        positions = [it.start if isinstance(it, slice) else it for it in parts]
        is_negative = any(isinstance(it, int | np.integer) and it < 0 for it in positions)
        events.add(Event.NEGATIVE_INDEX if is_negative else Event.PLAIN_INDEX)
    if name == "setitem" and isinstance(owner, np.ndarray) and owner.dtype.kind in "iu":
        if isinstance(value := arguments[2], float | np.floating | np.ndarray):
            events |= {Event.FRACTION_LOST} if np.any(value % 1 > 0) else set()
    elif name == "append" and isinstance(owner, list) and len(owner) < 100:
        if isinstance(arguments[0], list | np.ndarray) and any(it is arguments[0] for it in owner):
            events.add(Event.ADDED_TWICE)
    elif name == "index" and isinstance(owner, list | tuple) and owner.count(*arguments[:1]) > 1:
        events.add(Event.FIRST_OF_SEVERAL)
    return events


def _after(name: str, function: Any, operands: list[Any], result: Any) -> set[Event]:
    if not isinstance(result, int | float | np.generic | np.ndarray) or np.size(result) > 5000:
        return set()
    if name in _COMPARISONS:
        seen = [(Event.TRUE, np.any(result)), (Event.FALSE, not np.all(result))]
        return {event for event, happened in seen if happened}
    events = set()
    if name in _ARITHMETIC:
        is_idle = not np.any(result) or any(np.array_equal(result, it) for it in operands)
        events.add(Event.NO_EFFECT if is_idle else Event.SOME_EFFECT)
    kind = getattr(result, "dtype", None)
    is_method = isinstance(getattr(function, "__self__", None), np.ndarray)
    is_small = kind is not None and kind.kind in "iu" and kind.itemsize < 4
    if name in _GROWING and is_small and not is_method:
        exact = function(*(np.asarray(it, float) for it in operands))
        events |= set() if np.array_equal(exact, result) else {Event.WRAPPED}
    return events
