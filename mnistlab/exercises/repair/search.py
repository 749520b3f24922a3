"""Trying edits: each alone, and then a second on top of those that came nearest."""

import ast
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import numpy as np

from mnistlab.exercises.definition import Exercise, Function, Probe, all_exercises
from mnistlab.exercises.repair import expression_slips, statement_slips  # noqa: F401
from mnistlab.exercises.repair.edits import Code, Edit, Ingredients, Slip, Tier, called
from mnistlab.exercises.repair.sure_slips import CHANGED_INPUT
from mnistlab.exercises.repair.tidying import tidied
from mnistlab.exercises.repair.watcher import Event, Watcher
from mnistlab.exercises.trials.comparison import is_finite, parts_of, same
from mnistlab.exercises.trials.enclosure import FILE_NAME, Enclosure, Meter, Refused
from mnistlab.exercises.trials.known_mistakes import Catalogue
from mnistlab.exercises.trials.source import Source, Span, source_of
from mnistlab.exercises.trials.time_limit import processor_time
from mnistlab.exercises.trials.trial import Trial, attempt, failing, is_perfect, is_right

_MOST_STEPS = 200_000  # In one trial.
_MOST_SURE_EDITS = 6
_FIRST_EDITS_PURSUED = 12
_NARROW = [Tier.OF_THE_PEN, Tier.ORDINARY]

Places = list[tuple[Slip, list[Span]]]


@dataclass(frozen=True)
class Repair:
    """Slips, each with its places in the learner's text, and that text with all slips undone."""

    slips: Places
    text: str

    @property
    def is_fit_to_show(self) -> bool:
        """A broad rule finds the place, but half of its edits only cancel out the mistake."""
        return all(slip.tier < Tier.BROAD for slip, _ in self.slips)


@dataclass(frozen=True)
class _Candidate:
    edits: tuple[Edit, ...]
    text: str
    nearness: float = 0

    def places(self) -> Places:
        """Each slip, with where it was before any of the edits."""
        slips = []
        for position, edit in enumerate(self.edits):
            marks = [change.mark or change.span for change in edit.changes]
            for earlier in reversed(self.edits[:position]):
                marks = list(map(earlier.before, marks))
            slips.append((edit.slip, marks))
        return slips


class Search:
    """The edits of one source, tried on one exercise."""

    def __init__(self, source: Source, catalogue: Catalogue, seconds: float) -> None:
        self.exercise, self.expected = catalogue.exercise, catalogue.expected
        self.source, self.catalogue = source, catalogue
        self.meter, self.watcher = Meter(math.inf), Watcher(math.inf)
        self.allow(seconds)
        reference = source_of(self.exercise.reference)
        # An edit may bring in what the reference uses, but only if the notebook has it.
        self.ingredients = _ingredients_of(reference, source)
        self.enclosure = Enclosure(source, self.meter)
        self.watched = Enclosure(source, self.watcher)
        self.tried, self.behaviours = {source.text}, set[Any]()
        self.model = reference and Enclosure(reference, self.meter).function(reference.text)
        self.first, self.allowance = 0, 20_000  # The probe to try first, and its steps.
        self.likenesses: dict[Any, float] = {}
        self.milestones: dict[int, set[Any]] = {}
        self.start = _Candidate((), source.text)

    def allow(self, seconds: float) -> None:
        """Give whatever is asked next this much processor time."""
        self.deadline = self.meter.deadline = self.watcher.deadline = processor_time() + seconds

    def undo_sure_slips(self) -> Places:
        """Undo what can be, so that searches start after that, and return what was only seen."""
        seen: Places = []
        for _ in range(_MOST_SURE_EDITS):
            if not (function := self.enclosure.function(self.start.text)):
                break
            before, seen = self._trials(function), []
            if not (wrong := self._imperfect(before)):
                break
            self.first = min(wrong, key=lambda position: self.exercise.probes[position].edge)
            is_also_wrong = not self.exercise.changes_input and (
                self.start.edits or failing(self.exercise, before, self.expected)
            )
            events = self._events(self.start.text, [self.exercise.probes[n] for n in wrong])
            for edit in self._code(self.start, events).edits(Tier.SURE):
                edited = _Candidate((*self.start.edits, edit), edit.apply(self.start.text))
                if edit.slip.name == CHANGED_INPUT and not is_also_wrong:
                    continue  # That is then for the search, which can say more of it.
                if edited.text == self.start.text:
                    seen.append(edited.places()[-1])
                elif self._makes_a_difference(edited.text, edit, before):
                    self.start = edited
                    break
            else:
                break
        return seen

    def _makes_a_difference(self, text: str, edit: Edit, before: list[Trial]) -> bool:
        """Whether an edit changes some result, and spoils none."""
        if not (function := self.enclosure.function(text)):
            return False
        after = self._trials(function)
        if edit.slip.name == CHANGED_INPUT:
            return all(trial.changed is None for trial in after) and any(
                trial.changed is not None for trial in before
            )
        pairs = list(zip(before, after, strict=True))
        if any(old.has_result and isinstance(new.error, AttributeError) for old, new in pairs):
            return False
        differs = any(
            (new.has_result and is_finite(new.value) and not self.catalogue.alike(old, new))
            for old, new in pairs
        ) or len(self._imperfect(after)) < len(self._imperfect(before))
        spoilt = {*self._imperfect(after)} - {*self._imperfect(before)}
        return differs and not spoilt & {*self.catalogue.ordinary}

    def run_start(self, exercise: Exercise) -> list[Trial]:
        """What the answer does on an exercise's probes, once its sure slips are undone."""
        function = self.enclosure.function(self.start.text)
        assert function
        return [self._trial(function, probe, _MOST_STEPS) for probe in exercise.probes]

    def run(self, pairs: bool) -> Repair | None:
        """The first repair that is confirmed.

        Failing that, an edit that is surely part of one is kept, and later searches start after it.
        """
        if not (original := self.enclosure.function(self.start.text)):
            return None
        self.original = self._trials(original)
        if not (wrong := self._imperfect(self.original)):
            # With no edit made, it does something here other than it did in the notebook.
            is_mended = self.start.edits and self.is_confirmed(original)
            return self._repair(self.start) if is_mended else None
        self.first = min(wrong, key=lambda position: self.exercise.probes[position].edge)
        self.already_right = len(self.original) - len(wrong)
        start = replace(self.start, nearness=self._nearness(original, self.first)[0])
        self.allowance = 3000 + 3 * (
            0 if self.original[self.first].unfinished else self.meter.steps
        )

        code, singles = self._code(start), list[_Candidate]()
        halfway = (processor_time() + self.deadline) / 2 if pairs else self.deadline
        # With no input to try it on, a guess would pass by luck too often.
        narrow, broad = (
            (_NARROW, [Tier.BROAD]) if self.exercise.parameters else ([Tier.OF_THE_PEN], [])
        )
        for tiers, until in ((narrow, self.deadline), (broad, halfway)):
            if mended := self._try(start, code.edits(*tiers), until, singles):
                return self._repair(mended)
        nearest = sorted(singles, key=lambda it: -it.nearness)[:_FIRST_EDITS_PURSUED]
        partial = self._partial(original, nearest)
        turns = [(it, narrow) for it in nearest]
        turns[3:3] = [(it, broad) for it in nearest[:2] if it.edits[-1].slip.tier < Tier.BROAD]
        for first, tiers in turns if pairs else []:
            if processor_time() < self.deadline and (
                mended := self._try(first, self._code(first).edits(*tiers), self.deadline, [])
            ):
                # The first edit may have done no good, and must then not be called a mistake.
                second = mended.edits[-1].without(first.edits[-1])
                mended = self._try(start, second, math.inf, []) or mended
                if not _rewrites(mended.edits[len(start.edits) :]):
                    return self._repair(mended)
        self.start = partial or self.start
        return None

    def _repair(self, found: _Candidate) -> Repair:
        """What the search has added to the slips that it started after."""
        slips = sorted(found.places()[len(self.start.edits) :], key=lambda slip: slip[1])
        self.allow(1)  # A repair that is found at the last moment is still worth tidying.
        tidy = tidied(found.text, self.source.text)
        function = self.enclosure.function(tidy)
        is_sound = function and not self._imperfect(self._trials(function))
        return Repair(slips, tidy if is_sound else found.text)

    def passing_edits(self) -> Iterator[tuple[str, Function]]:
        """Every narrow edit that passes the probes. Those of a reference show what probes miss."""
        code = self._code(_Candidate((), self.source.text))
        for text in {edit.apply(code.text) for edit in code.edits(*_NARROW)} - self.tried:
            if (function := self.enclosure.function(text)) and all(
                is_perfect(self.exercise, self._trial(function, probe), wanted)
                for probe, wanted in zip(self.exercise.probes, self.expected, strict=True)
            ):
                yield text, function

    def _try(
        self, start: _Candidate, edits: Iterable[Edit], until: float, near: list[_Candidate]
    ) -> _Candidate | None:
        """The first edit of `start` that passes. Those that do something new go into `near`."""
        for edit in edits:
            if processor_time() > until:
                break
            text = edit.apply(start.text)
            if text in self.tried:
                continue
            self.tried.add(text)
            if not (function := self.enclosure.function(text)):
                continue
            nearness, trial = self._nearness(function, self.first, quick=bool(start.edits))
            behaviour = nearness, _fingerprint(trial.value)
            if is_perfect(self.exercise, trial, self.expected[self.first]):
                trials = self._trials(function)
                if wrong := self._imperfect(trials):
                    nearness = len(trials) - len(wrong) - self.already_right
                    nearness += self._nearness(function, wrong[0])[0]
                    behaviour = nearness, _fingerprint(trials[wrong[0]].value)
                elif self.is_confirmed(function) and not self._only_neutralises(text):
                    return _Candidate((*start.edits, edit), text, nearness)
            if behaviour not in self.behaviours:
                self.behaviours.add(behaviour)
                near.append(_Candidate((*start.edits, edit), text, nearness))
        return None

    def _trial(self, function: Function, probe: Probe, steps: int = 0, notice: Any = None) -> Trial:
        self.meter.start(steps or self.allowance, notice)

        def measured(*arguments: Any) -> Any:
            return self.meter.step(function(*arguments))

        try:
            return attempt(self.exercise, measured, probe, Trial())
        except Refused:
            return Trial(unfinished=True)

    def _trials(self, function: Function) -> list[Trial]:
        return [self._trial(function, probe, _MOST_STEPS) for probe in self.exercise.probes]

    def _events(self, text: str, probes: Iterable[Probe]) -> dict[Span, set[Event]]:
        """What happens at each place in a text, on these probes."""
        function = self.watched.function(text)

        def watched(*arguments: Any) -> Any:
            assert function
            self.watcher.given = arguments
            return self.watcher.step(function(*arguments))

        for probe in probes:
            self.watcher.start(self.allowance)
            with suppress(Refused):
                attempt(self.exercise, watched, probe, Trial())
        return self.watcher.take_events(text)

    def _only_neutralises(self, text: str) -> bool:
        """Whether an edit passes by leaving a step with nothing to do, as `x - 0` has."""
        for step, events in self._idle_steps(text).items():
            is_new = step not in self.start.text
            if is_new or (events == {Event.NO_EFFECT} and self._was_busy(step)):
                return True
        return False

    def _was_busy(self, step: str) -> bool:
        events = self._events(self.start.text, self.exercise.probes).items()
        places = (span for span, seen in events if Event.SOME_EFFECT in seen)
        return any(self.start.text[slice(*span)] == step for span in places)

    def _idle_steps(self, text: str) -> dict[str, set[Event]]:
        """The sums that never change anything, and the tests that always come out the same."""
        further = [probe for probe, _ in self.catalogue.further[:12]]
        events = self._events(text, [*self.exercise.probes, *further])
        idle = [{Event.NO_EFFECT}, {Event.TRUE}, {Event.FALSE}]
        return {text[slice(*span)]: seen for span, seen in events.items() if seen in idle}

    def _imperfect(self, trials: list[Trial]) -> list[int]:
        pairs = enumerate(zip(trials, self.expected, strict=True))
        return [position for position, pair in pairs if not is_perfect(self.exercise, *pair)]

    def is_confirmed(self, function: Function, on_edges: bool = True) -> bool:
        """Whether a function also agrees with the reference on inputs that are not probes."""
        for probe, wanted in (it for it in self.catalogue.further if on_edges or not it[0].edge):
            trial = self._trial(function, probe, _MOST_STEPS)
            # An error proves nothing: the new input may be one that the exercise does not allow.
            is_fair = not trial.error or isinstance(trial.error, ZeroDivisionError)
            if is_fair and not is_right(self.exercise, trial, wanted):
                return False
        return True

    def _nearness(
        self, function: Function, position: int, quick: bool = False
    ) -> tuple[float, Trial]:
        """How near a function comes on one probe, from 0 to 1, and its trial there.

        Much of that is how many of the values that the reference works out it works out too.
        """
        probe = self.exercise.probes[position]
        if quick:
            return 0, self._trial(function, probe)
        if position not in self.milestones:
            self.milestones[position] = self._watch(self.model, probe)[0] if self.model else set()
        seen, trial = self._watch(function, probe)
        milestones = self.milestones[position]
        nearness = 0.4 * len(seen & milestones) / max(len(milestones), 1)
        if trial.error or trial.unfinished or trial.unreadable:
            return nearness + (0 if trial.unfinished else min(self.meter.steps, 50) / 1000), trial
        key = position, _fingerprint(trial.value)
        if key not in self.likenesses:  # Many edits give the same result.
            self.likenesses[key] = self._likeness(trial, position)
        return nearness + self.likenesses[key], trial

    def _likeness(self, trial: Trial, position: int) -> float:
        """How like the right result this one is. To be a known mistake is to be one slip away."""
        nearness = 0.3 if self.catalogue.knows(trial, position) else 0.1
        parts = parts_of(trial.value, self.expected[position].value, self.exercise.parts)
        for _, actual, expected in parts:
            if same(actual, expected, self.exercise.tolerance):
                nearness += 0.25 / len(parts)
            elif getattr(actual, "shape", ()) == getattr(expected, "shape", ()):
                nearness += 0.1 / len(parts)
        return nearness

    def _watch(self, function: Function, probe: Probe) -> tuple[set[Any], Trial]:
        seen = set()

        def notice(value: Any) -> None:
            if value is not True and self.meter.steps < 300:
                seen.add(_fingerprint(value))

        return seen, self._trial(function, probe, notice=notice)

    def _code(self, candidate: _Candidate, events: Mapping[Span, set[Event]] = {}) -> Code:
        """A candidate's code, with values that its variables take on the first probe tried."""
        examples: dict[str, Any] = {}

        def notice(value: Any) -> None:
            frame: FrameType | None = sys._getframe()
            while frame and frame.f_code.co_filename != FILE_NAME:
                frame = frame.f_back
            if frame and self.meter.steps < 500:
                examples.update(frame.f_locals)

        if function := self.enclosure.function(candidate.text):
            self._trial(function, self.exercise.probes[self.first], notice=notice)
        return Code(
            candidate.text,
            examples,
            self.enclosure.values,
            self.ingredients,
            all_exercises(),
            events,
        )

    def _partial(self, original: Function, nearest: list[_Candidate]) -> _Candidate | None:
        """An edit that is surely right, although something else is still wrong."""
        if is_right(self.exercise, self.original[self.first], self.expected[self.first]):
            return None  # It only changes its input, so any harmless edit would seem to help.
        for candidate in nearest[:4] if self.first in self.catalogue.ordinary else []:
            function = self.enclosure.function(candidate.text)
            assert function
            if candidate.edits[-1].slip.tier == Tier.BROAD:
                continue  # Among so many edits, one will help a little by luck.
            if not self._reached(function) >= self._reached(original):
                continue  # It gets there by undoing something that the learner had right.
            trials = self._trials(function)
            kind, error = candidate.edits[-1].slip, self.original[self.first].error
            is_of_the_pen = kind.tier == Tier.OF_THE_PEN and kind.name != "returned nothing"
            runs_now = isinstance(error, NameError | TypeError) and trials[self.first].has_result
            if (is_of_the_pen and runs_now) or self._mends_a_part(trials):
                return candidate
            if self._mends_probes(function, trials) and not self._only_neutralises(candidate.text):
                return candidate
        return None

    def _mends_probes(self, function: Function, trials: list[Trial]) -> bool:
        """Whether results are now right that could hardly be so by luck, and none is spoilt."""
        before = set(failing(self.exercise, self.original, self.expected))
        after = set(failing(self.exercise, trials, self.expected))
        if not after & {*self.catalogue.ordinary}:
            return self.is_confirmed(function, on_edges=False)
        telling = [n for n in before - after if _is_telling(self.expected[n].value)]
        return after <= before and len(telling) >= 2

    def _mends_a_part(self, trials: list[Trial]) -> bool:
        """Whether one of a few results is now right, where the rest do not depend on it."""
        before, after = (self.catalogue.wrong_parts(it) for it in (self.original, trials))
        is_flat = isinstance(self.exercise.parts, tuple) and not self.exercise.observe
        return is_flat and before is not None and after is not None and after < before

    def _reached(self, function: Function) -> set[Any]:
        return (
            self._watch(function, self.exercise.probes[self.first])[0] & self.milestones[self.first]
        )


def _rewrites(edits: tuple[Edit, ...]) -> bool:
    """Whether two edits take one thing out and put another in, which says nothing of a mistake."""
    is_broad = any(it.slip.tier == Tier.BROAD for it in edits)
    return is_broad and any(it.slip.name.endswith("too many") for it in edits)


def _is_telling(value: Any) -> bool:
    """A small whole number, or an array of one value, is easy to hit upon."""
    if isinstance(value, list | tuple):
        return any(map(_is_telling, value))
    if isinstance(value, np.ndarray | np.number | int | float):
        numbers = np.unique(value).astype(float)
        return len(numbers) > 2 or bool(((numbers * 100 % 1 != 0) | (abs(numbers) > 20)).any())
    return isinstance(value, bytes | str)


def _fingerprint(value: Any) -> Any:
    """Something small and hashable that is the same for values that are nearly equal."""
    if isinstance(value, np.ndarray | np.number | int | float) and np.size(value) < 10_000:
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            flat = array.reshape(-1)
            return array.squeeze().shape, f"{flat @ np.arange(1.0, flat.size + 1):.5g}"
    if isinstance(value, list | tuple):
        return tuple(map(_fingerprint, value[:8]))
    if isinstance(value, dict):
        return _fingerprint(list(value.values()))
    return value[:64] if isinstance(value, str | bytes) else type(value)


def _ingredients_of(reference: Source | None, source: Source) -> Ingredients:
    found = Ingredients()
    for node in ast.walk(ast.parse(reference.text if reference else "")):
        match node:
            case ast.Raise(ast.Call(ast.Name(error)) | ast.Name(error)):
                found.errors.append(error)
            case ast.Constant(int() | float() as value):
                found.constants.append(value)
            case ast.Constant(str(value)) if len(value) <= 10:
                found.constants.append(value)
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np" | "math" as name)), [_, *_]):
                if source.offer(name) and not called(node).endswith("Error"):
                    found.functions.append(ast.unparse(node.func))
            case ast.Name(name) if name.isupper():
                source.offer(name)
        if isinstance(node, ast.Attribute):
            found.methods.append(node.attr)
    return Ingredients(*(list(dict.fromkeys(items)) for items in vars(found).values()))
