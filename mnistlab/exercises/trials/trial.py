"""Running a function on an exercise's probes, and noting everything that it did."""

import copy
import dis
import io
import math
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from mnistlab.exercises import lessons
from mnistlab.exercises.definition import Exercise, Function, Probe, Recorded, all_exercises
from mnistlab.exercises.trials.comparison import same, wrong_type
from mnistlab.exercises.trials.rehearsal import first_too_large
from mnistlab.exercises.trials.sizes import size_of
from mnistlab.exercises.trials.source import Span
from mnistlab.exercises.trials.time_limit import is_learners, module_of, run_with_limit

# Calling any other part of mnistlab hands the work over, so a new part is covered unasked.
_MAY_BE_CALLED = (
    "mnistlab.backend",
    "mnistlab.exercises",
    "mnistlab.workbook",
    "mnistlab.classroom",
)


@dataclass
class Trial:
    """What one function did on one probe.

    `value` is what is compared: the observer's facts if there is an observer, or else `returned`.
    """

    value: Any = None
    returned: Any = None
    error: BaseException | None = None
    unreadable: bool = False  # The function returned something that the observer could not use.
    returned_nothing: bool = False
    changed: int | None = None  # The position of an argument that it altered.
    shares_memory: bool = False  # What it returned is an argument, or a view of one.
    printed: str = ""
    delegated_to: str = ""
    unfinished: bool = False
    too_large: list[Span] | None = None  # The step for which it was not run at all.

    @property
    def has_result(self) -> bool:
        """Whether there is a `value` to compare."""
        return not (self.error or self.unreadable or self.unfinished)


def run_trusted(exercise: Exercise, function: Function) -> list[Trial]:
    """Run the reference, or a known wrong version, on every probe."""
    if isinstance(function, Recorded):
        return [
            Trial(error=result)
            if isinstance(result, BaseException)
            else Trial(result, returned_nothing=result is None)
            for result in function.results
        ]
    with quietly():
        return [attempt(exercise, function, probe, Trial()) for probe in exercise.probes]


def run_answer(exercise: Exercise, function: Function) -> list[Trial]:
    """Run a learner's function on every probe, or as many as it finishes in time."""
    trials: list[Trial] = []
    refused = _refused_references(exercise)

    def listen(frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" and (id(frame.f_code) in refused or _calls_the_library(frame)):
            trials[-1].delegated_to = trials[-1].delegated_to or frame.f_code.co_qualname
        elif event == "exception":
            # From Python 3.12 a comprehension's variable is gone once the error has left it.
            variables_at(argument[1]).setdefault(frame, dict(frame.f_locals))

    def work() -> None:
        for probe in exercise.probes:
            trials.append(trial := Trial(unfinished=True))
            if excess and excess[0] is probe:
                trial.too_large = excess[1]
                return
            start = output.tell()
            try:
                attempt(exercise, function, probe, trial)
            finally:
                trial.printed = output.getvalue()[start:]
            trial.unfinished = False

    with quietly() as output:
        excess = first_too_large(exercise, function, partial(attempt, exercise, trial=Trial()))
        run_with_limit(work, listen, exercise.seconds)
    return trials


def variables_at(error: BaseException) -> dict[FrameType, dict[str, Any]]:
    """The variables of each of the learner's frames, as they were when an error reached it."""
    variables: dict[FrameType, dict[str, Any]] = vars(error).setdefault("_variables", {})
    return variables


@contextmanager
def quietly() -> Iterator[io.StringIO]:
    """Collect what is printed. Anything on standard error would cost the mark in nbgrader."""
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings(action="ignore"):
        yield output


def attempt(exercise: Exercise, function: Function, probe: Probe, trial: Trial) -> Trial:
    """Call `function` on a copy of one probe, and fill in `trial`."""
    inside = False

    def watched(*arguments: Any) -> Any:
        nonlocal inside
        before, inside = [_snapshot(argument) for argument in arguments], True
        value = function(*arguments)
        if size_of(value) == math.inf:  # It could be neither compared nor shown.
            raise OverflowError("The result is a huge number, or a list that holds itself.")
        trial.returned, inside = value, False
        if isinstance(value, np.ndarray):
            trial.shares_memory |= any(
                np.may_share_memory(value, it) for it in arrays_in(arguments)
            )
        trial.returned_nothing |= value is None
        changed = [n for n, argument in enumerate(arguments) if _snapshot(argument) != before[n]]
        if changed:
            trial.changed = changed[-1]
        if value is None and exercise.changes_input and changed:  # That is its result, then.
            return arguments[changed[0]] if len(changed) == 1 else [arguments[n] for n in changed]
        return value

    arguments = copy.deepcopy(probe.arguments)
    try:
        with np.errstate(all="ignore"):
            observe = exercise.assess or exercise.observe
            trial.value = observe(watched, *arguments) if observe else watched(*arguments)
    except (Exception, SystemExit) as error:
        # A function that yields does its work later, while the observer is reading its result.
        codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
        if inside or exercise.assess or getattr(trial.returned, "gi_code", None) in codes:
            trial.error = error
        else:
            trial.unreadable = True
    return trial


def is_right(exercise: Exercise, trial: Trial, wanted: Trial) -> bool:
    """Whether a trial has the result, or the error, that the reference had."""
    if wanted.error:
        if not isinstance(trial.error, type(wanted.error)):
            return False
        # Our lessons ask for a `raise`.
        return is_deliberate(trial.error) or not exercise.is_built_in
    if trial.error or trial.unreadable or trial.unfinished:
        return False
    return same(trial.value, wanted.value, exercise.tolerance)


def is_perfect(exercise: Exercise, trial: Trial, wanted: Trial) -> bool:
    """Whether a trial is right, and would also serve the code that comes after it."""
    return (
        is_right(exercise, trial, wanted)
        and (trial.changed is None or exercise.changes_input)
        and not unusable(exercise, trial, wanted)
    )


def unusable(exercise: Exercise, trial: Trial, wanted: Trial) -> tuple[str, str] | None:
    """What a result must be and what it is, if later code could not use it, right or not."""
    own, model = trial.returned, wanted.returned
    if isinstance(own, np.ndarray) and isinstance(model, np.ndarray):
        if exercise.exact_dtype and own.dtype != model.dtype:
            return f"an array of {model.dtype}", f"an array of {own.dtype}"
        if exercise.new_array and trial.shares_memory:
            return "a new array", "the very data that it was given"
    return wrong_type(own, model) if exercise.exact_type else None


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    """Each array in `value`, at any depth of lists and tuples."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from arrays_in(item)


def failing(exercise: Exercise, trials: Sequence[Trial], expected: Sequence[Trial]) -> list[int]:
    """The positions of the probes on which the result is not right."""
    pairs = enumerate(zip(trials, expected, strict=False))
    return [position for position, pair in pairs if not is_right(exercise, *pair)]


def is_deliberate(error: BaseException) -> bool:
    """Whether an error comes from a `raise` in an answer, and not from inside numpy or Python."""
    if not (step := error.__traceback__) or "is_from_another_process" in vars(error):
        return True
    while step.tb_next:
        step = step.tb_next
    is_raise = dis.opname[step.tb_frame.f_code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
    in_reference = module_of(step.tb_frame).startswith(lessons.__name__)
    return is_raise and (is_learners(step.tb_frame) or in_reference)


def _snapshot(value: Any) -> Any:
    """A frozen copy of the data in `value`. Generators and files are meant to be used up."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, list | tuple | bytearray):
        return [_snapshot(item) for item in value]
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    return value if isinstance(value, int | float | str | bytes) else None


def _refused_references(exercise: Exercise) -> set[int]:
    """The code that an answer may not borrow. What the reference builds on may always be lent.

    It goes by identity, because code that is typed just like the reference is equal to it.
    """
    own = getattr(exercise.reference, "__code__", None)
    others = all_exercises().values() if exercise.unaided else []
    lent = own.co_names if own else ()
    refused = (getattr(it.reference, "__code__", None) for it in others if it.name not in lent)
    return {id(own), *map(id, refused)}


def _calls_the_library(frame: FrameType) -> bool:
    """Whether this call hands the exercise to mnistlab."""
    module = module_of(frame)
    if not module.startswith("mnistlab.") or module.startswith(_MAY_BE_CALLED) or not frame.f_back:
        return False
    if module_of(frame.f_back).startswith(("contextlib", "importlib")):
        return False
    for caller, _ in traceback.walk_stack(frame.f_back):  # Python and numpy only pass a call on.
        if module_of(caller).startswith("mnistlab."):
            return module_of(caller) == __name__
        if is_learners(caller):
            break
    return True
