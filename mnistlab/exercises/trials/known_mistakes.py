"""Matching what an answer did against the exercise's known mistakes."""

from functools import cached_property
from typing import NamedTuple

from mnistlab.exercises.definition import Exercise, Mistake
from mnistlab.exercises.trials.comparison import is_finite, parts_of, same
from mnistlab.exercises.trials.trial import Trial, failing, is_right, run_trusted

# Errors like these come from a slip of the pen, so they are no sign of any particular mistake.
_SLIPS = (NameError, AttributeError, ImportError)


class Match(NamedTuple):
    """A known mistake, and the position of a probe that shows it."""

    mistake: Mistake
    position: int


class Catalogue:
    """What the reference and each known mistake do on an exercise's probes."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.expected = exercise, run_trusted(exercise, exercise.reference)
        self.ordinary = [n for n, probe in enumerate(exercise.probes) if not probe.edge]

    @cached_property
    def versions(self) -> list[tuple[Mistake, list[Trial]]]:
        """Each wrong version with its trials. A right answer never needs them."""
        return [(it, run_trusted(self.exercise, it.version)) for it in self.exercise.mistakes]

    def recognise(self, trials: list[Trial]) -> list[Match]:
        """The one or two mistakes that explain `trials`. Where that is in doubt, none."""
        if any(trial.unfinished for trial in trials):
            return []
        if whole := self._as_a_whole(trials):
            return [whole, *self._on_the_edge(trials, whole.mistake)]
        return self._fact_by_fact(trials)

    def knows(self, trial: Trial, position: int) -> bool:
        """Whether some known mistake gives this very result on one probe."""
        return any(self._alike(trial, theirs[position]) for _, theirs in self.versions)

    def wrong_parts(self, trials: list[Trial]) -> set[str] | None:
        """The parts of the result that are wrong on any ordinary probe; None if it has none."""
        if not all(_has_result(trials[position]) for position in self.ordinary):
            return None
        labels = {label for position in self.ordinary for label in self._faults(trials, position)}
        return None if "" in labels else labels

    def _as_a_whole(self, trials: list[Trial]) -> Match | None:
        """The mistake that the answer behaves like on every ordinary probe."""
        wrong = failing(self.exercise, trials, self.expected)
        basic = [position for position in wrong if position in self.ordinary]
        matches: list[tuple[int, Match]] = []
        for mistake, theirs in self.versions:
            alike = {n for n, trial in enumerate(trials) if self._alike(trial, theirs[n])}
            symptoms = failing(self.exercise, theirs, self.expected)
            shared = [position for position in basic or wrong if position in symptoms]
            # Two functions that only ever crash have nothing in common but that.
            some_result = any(_has_result(trials[position]) for position in alike)
            if shared and some_result and alike >= {*self.ordinary, *([] if basic else symptoms)}:
                matches.append((len(alike), Match(mistake, shared[0])))
        best = max((score for score, _ in matches), default=0)
        return _only([match for score, match in matches if score == best])

    def _on_the_edge(self, trials: list[Trial], first: Mistake) -> list[Match]:
        """A second mistake that shows only on a hard case, where the first cannot explain it."""
        own = [theirs for mistake, theirs in self.versions if mistake.name == first.name]
        if not any(set(failing(self.exercise, it, self.expected)) & {*self.ordinary} for it in own):
            return []
        symptoms = self._symptoms(trials)
        for position, symptom in list(symptoms.items()):
            explained = any(self._symptoms(theirs).get(position) == symptom for theirs in own)
            if symptom == "not finite" and explained:
                del symptoms[position]
        matches = [
            Match(mistake, min(symptoms))
            for mistake, theirs in self.versions
            if symptoms
            and self._symptoms(theirs) == symptoms
            and all(
                position in symptoms or self._alike(trials[position], theirs[position])
                for position in failing(self.exercise, theirs, self.expected)
            )
            and not set(failing(self.exercise, theirs, self.expected)) & {*self.ordinary}
        ]
        return [match] if (match := _only(matches)) and match.mistake.name != first.name else []

    def _symptoms(self, trials: list[Trial]) -> dict[int, str]:
        """What goes wrong on each hard case, where that does not depend on the exact values."""
        symptoms = {}
        for position, (trial, wanted) in enumerate(zip(trials, self.expected, strict=True)):
            if position not in self.ordinary and not is_right(self.exercise, trial, wanted):
                if wanted.error:
                    symptoms[position] = "accepted" if _has_result(trial) else "crashed"
                elif _has_result(trial) and not is_finite(trial.value):
                    symptoms[position] = "not finite"
        return symptoms

    def _fact_by_fact(self, trials: list[Trial]) -> list[Match]:
        """The mistakes that each account exactly for some of the wrong parts of the result."""
        if not self.wrong_parts(trials):
            return []
        by_parts: dict[frozenset[str], list[Match]] = {}
        for mistake, theirs in self.versions:
            faults = {n: self._faults(theirs, n) for n in self.ordinary}
            if (labels := self.wrong_parts(theirs)) and all(
                label in self._faults(trials, n)
                and same(self._faults(trials, n)[label], value, self.exercise.tolerance)
                for n in self.ordinary
                for label, value in faults[n].items()
            ):
                position = next(n for n in self.ordinary if faults[n])
                by_parts.setdefault(frozenset(labels), []).append(Match(mistake, position))
        widest = [labels for labels in by_parts if not any(labels < other for other in by_parts)]
        found = {it.mistake.name: it for labels in widest if (it := _only(by_parts[labels]))}
        # An explanation may say that the other parts are right, so one alone must cover them all.
        is_whole = len(found) == 2 or widest == [self.wrong_parts(trials)]
        return list(found.values()) if is_whole else []

    def _faults(self, trials: list[Trial], position: int) -> dict[str, object]:
        """Each wrong part of the result on one probe, by its label."""
        parts = parts_of(trials[position].value, self.expected[position].value, self.exercise.parts)
        return {it.label: it.actual for it in parts if not same(*it[1:], self.exercise.tolerance)}

    def _alike(self, trial: Trial, other: Trial) -> bool:
        if _has_result(trial) and _has_result(other):
            return same(trial.value, other.value, self.exercise.tolerance)
        return bool(trial.error and other.error) and not isinstance(trial.error, _SLIPS)


def _has_result(trial: Trial) -> bool:
    return not (trial.error or trial.unreadable or trial.unfinished)


def _only(matches: list[Match]) -> Match | None:
    return matches[0] if len({match.mistake.name for match in matches}) == 1 else None
