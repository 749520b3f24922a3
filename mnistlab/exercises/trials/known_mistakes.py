"""Matching what an answer did against the exercise's known mistakes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from mnistlab.exercises.definition import Exercise, Function, Probe
from mnistlab.exercises.trials.assumptions import assumed
from mnistlab.exercises.trials.comparison import is_finite, parts_of, same
from mnistlab.exercises.trials.conventions import general_forms
from mnistlab.exercises.trials.further_inputs import further_trials, run_further
from mnistlab.exercises.trials.time_limit import processor_time
from mnistlab.exercises.trials.trial import (
    Trial,
    attempt,
    failing,
    is_deliberate,
    is_right,
    quietly,
    run_trusted,
)
from mnistlab.exercises.trials.versions import Form, Versions

COMBINING_SECONDS = 1.5
# Errors like these come from a slip of the pen, so they are no sign of any particular mistake.
_SLIPS = (NameError, AttributeError, ImportError)


_latest: dict[tuple[int, int], "Catalogue"] = {}

Runner = Callable[[Exercise], list[Trial]]


class Match(NamedTuple):
    """A known mistake, and the position of a probe that shows it."""

    mistake: Form
    position: int


class Recognition(NamedTuple):
    """Known mistakes, and whether together they account for every probe."""

    matches: list[Match]
    is_whole: bool = False


class Catalogue:
    """What the reference and each known mistake do on an exercise's probes."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.expected = exercise, run_trusted(exercise, exercise.reference)
        self.ordinary = [n for n, probe in enumerate(exercise.probes) if not probe.edge]
        self.maker = Versions(exercise)

    @classmethod
    def of(cls, exercise: Exercise) -> "Catalogue":
        """The last one made is kept, since a learner checks one exercise many times."""
        key = id(exercise), len(exercise.mistakes)
        if key not in _latest:
            _latest.clear()
            _latest[key] = cls(exercise)
        return _latest[key]

    @cached_property
    def versions(self) -> list[tuple[Form, list[Trial]]]:
        """Each wrong version with its trials."""
        made = ((form, self.maker.making([form])) for form in self.maker.forms)
        return [(form, run_trusted(self.exercise, version)) for form, version in made if version]

    @cached_property
    def further(self) -> list[tuple[Probe, Trial]]:
        """Inputs that are not probes, with what the reference does on them."""
        return further_trials(self.exercise)

    def identify(self, trials: list[Trial], run: Runner) -> Recognition:
        """The fewest mistakes that, made together, give `trials`. `run` tries further inputs."""
        if not (wrong := failing(self.exercise, trials, self.expected)):
            return Recognition([], is_whole=True)
        matches = self.recognise(trials)
        shown = [n for n in wrong if trials[n].has_result]
        if self.exercise.is_private or not shown or trials[-1].unfinished:
            own = (it for form, it in self.versions if matches and form is matches[0].mistake)
            return Recognition(matches, any(all(map(self.alike, trials, it)) for it in own))
        further = replace(self.exercise, probes=[it for it, _ in self.further if not it.edge][:12])
        ours = run(further) if further.probes else []
        position = min(shown, key=lambda n: self.exercise.probes[n].edge)
        with quietly():
            found, refuted = _Combining(self, trials, position, further, ours).best()
        matches = [it for it in matches if it.mistake.name not in refuted]
        is_better = found.is_whole or len(found.matches) >= len(matches)
        return found if is_better else Recognition(matches)

    def recognise(self, trials: list[Trial]) -> list[Match]:
        """The mistakes that each explain `trials`, or a part. Where that is in doubt, none."""
        if any(trial.unfinished for trial in trials):
            return []
        if whole := self._as_a_whole(trials):
            return [whole, *self._on_the_edge(trials, whole.mistake)]
        return self._fact_by_fact(trials)

    def knows(self, trial: Trial, position: int) -> bool:
        """Whether some known mistake gives this very result on one probe."""
        return any(self.alike(trial, theirs[position]) for _, theirs in self.versions)

    def wrong_parts(self, trials: list[Trial]) -> set[str] | None:
        """The parts of the result that are wrong on any ordinary probe; None if it has none."""
        if not all(trials[position].has_result for position in self.ordinary):
            return None
        labels = {label for position in self.ordinary for label in self.faults(trials, position)}
        return None if "" in labels else labels

    def _as_a_whole(self, trials: list[Trial]) -> Match | None:
        """The mistake that the answer behaves like on every ordinary probe."""
        wrong = failing(self.exercise, trials, self.expected)
        basic = [position for position in wrong if position in self.ordinary]
        matches: list[tuple[int, Match]] = []
        for mistake, theirs in self.versions:
            alike = {n for n, trial in enumerate(trials) if self.alike(trial, theirs[n])}
            symptoms = failing(self.exercise, theirs, self.expected)
            shared = [position for position in basic or wrong if position in symptoms]
            # Two functions that only ever crash have nothing in common but that.
            some_result = any(trials[position].has_result for position in alike)
            if shared and some_result and alike >= {*self.ordinary, *([] if basic else symptoms)}:
                matches.append((len(alike), Match(mistake, shared[0])))
        best = max((score for score, _ in matches), default=0)
        return _only([match for score, match in matches if score == best])

    def _on_the_edge(self, trials: list[Trial], first: Form) -> list[Match]:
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
                position in symptoms or self.alike(trials[position], theirs[position])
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
                if wanted.error and trial.error:
                    symptoms[position] = "refused" if is_deliberate(trial.error) else "crashed"
                elif wanted.error:
                    symptoms[position] = "accepted"
                elif trial.has_result and not is_finite(trial.value):
                    symptoms[position] = "not finite"
        return symptoms

    def _fact_by_fact(self, trials: list[Trial]) -> list[Match]:
        """The mistakes that each account exactly for some of the wrong parts of the result."""
        if not self.wrong_parts(trials):
            return []
        by_parts: dict[frozenset[str], list[Match]] = {}
        for mistake, theirs in self.versions:
            faults = {n: self.faults(theirs, n) for n in self.ordinary}
            if (labels := self.wrong_parts(theirs)) and all(
                label in self.faults(trials, n)
                and same(self.faults(trials, n)[label], value, self.exercise.tolerance)
                for n in self.ordinary
                for label, value in faults[n].items()
            ):
                position = next(n for n in self.ordinary if faults[n])
                by_parts.setdefault(frozenset(labels), []).append(Match(mistake, position))
        widest = [labels for labels in by_parts if not any(labels < other for other in by_parts)]
        found = {it.mistake.name: it for labels in widest if (it := _only(by_parts[labels]))}
        return list(found.values())[:3]

    def faults(self, trials: list[Trial], position: int) -> dict[str, object]:
        """Each wrong part of the result on one probe, by its label."""
        parts = parts_of(trials[position].value, self.expected[position].value, self.exercise.parts)
        return {it.label: it.actual for it in parts if not same(*it[1:], self.exercise.tolerance)}

    def alike(self, trial: Trial, other: Trial) -> bool:
        """Whether two trials have the same result, or both crash."""
        if trial.has_result and other.has_result:
            return same(trial.value, other.value, self.exercise.tolerance)
        return bool(trial.error and other.error) and not isinstance(trial.error, _SLIPS)

    def acts_alike(self, own: Trial, other: Trial, wanted: Trial) -> bool:
        """As `alike`, but two crashes must be of one type, and both right or both wrong."""
        if own.error and other.error:
            are_right = [is_right(self.exercise, it, wanted) for it in (own, other)]
            return type(own.error) is type(other.error) and are_right[0] == are_right[1]
        return self.alike(own, other)


class _Combining:
    """A search among mistakes made together, for those that behave most like one answer."""

    def __init__(
        self,
        catalogue: Catalogue,
        trials: list[Trial],
        position: int,
        further: Exercise,
        on_further: list[Trial],
    ) -> None:
        self.catalogue, self.exercise = catalogue, catalogue.exercise
        self.trials, self.position = trials, position
        self.further, self.on_further = further, on_further
        self.refuted: set[str] = set()
        assumption = assumed(self.exercise, trials, catalogue.expected)
        self.excused = assumption.positions if assumption else set()

    def best(self) -> tuple[Recognition, set[str]]:
        """What was found, and the names that fit the probes but not the further inputs."""
        deadline = processor_time() + COMBINING_SECONDS
        best, rank = list[tuple[Form, ...]](), (0, 0, 0)
        for forms in self._candidates():
            is_whole = rank[0] == len(self.trials)
            if processor_time() > deadline or (is_whole and len(forms) > len(best[0])):
                break
            own = self._agreement(forms), -len(forms), -sum(it.is_general for it in forms)
            if own[0] and own >= rank:
                best, rank = [*best, forms] if own == rank else [forms], own
        # Where several fit equally well, only what they have in common is known.
        common = [
            form
            for form in (best[0] if best else ())
            if all(form.name in {it.name for it in other} for other in best)
        ]
        alone = {form.name: theirs[self.position] for form, theirs in self.catalogue.versions}
        wanted = self.catalogue.expected[self.position]
        common.sort(key=lambda it: is_right(self.exercise, alone.get(it.name, Trial()), wanted))
        is_whole = bool(best) and rank[0] == len(self.trials) and len(common) == len(best[0])
        return Recognition([Match(it, self.position) for it in common], is_whole), self.refuted

    def _candidates(self) -> Iterator[tuple[Form, ...]]:
        """One mistake, then two, then three, and those that look most like the answer first."""
        ranked = sorted(self.catalogue.versions, key=lambda it: -self._likeness(it[1]))
        forms = [form for form, _ in ranked] + general_forms(self.exercise)
        own = self.trials[self.position]
        yield from ((form,) for form, it in ranked if self.catalogue.alike(own, it[self.position]))
        yield from ((form,) for form in forms if form.is_general)
        for count in (2, 3):
            for places in sorted(combinations(range(len(forms)), count), key=sum):
                chosen = tuple(forms[place] for place in places)
                general = sum(it.is_general for it in chosen)
                if len({it.name for it in chosen}) == count and general <= (2 if count < 3 else 1):
                    yield chosen

    def _likeness(self, theirs: list[Trial]) -> int:
        """How many of the answer's wrong parts a version gets wrong in the same way."""
        own, other = self.trials[self.position], theirs[self.position]
        if not other.has_result:
            return 0
        wrong = self.catalogue.faults(self.trials, self.position)
        parts = parts_of(own.value, other.value, self.exercise.parts)
        return sum(it.label in wrong and same(*it[1:], self.exercise.tolerance) for it in parts)

    def _agreement(self, forms: tuple[Form, ...]) -> int:
        """On how many probes these mistakes act like the answer; 0 unless on all ordinary ones."""
        if not (version := self.catalogue.maker.making(forms)):
            return 0
        count = 0
        for n in sorted(range(len(self.trials)), key=lambda it: it != self.position):
            theirs = attempt(self.exercise, version, self.exercise.probes[n], Trial())
            if self.catalogue.acts_alike(self.trials[n], theirs, self.catalogue.expected[n]):
                count += 1
            elif n == self.position or (n in self.catalogue.ordinary and n not in self.excused):
                return 0
        # A hard case is one result, and many mistakes could give it.
        if self.position not in self.catalogue.ordinary and count < len(self.trials):
            return 0
        if self._differs_further(version):
            self.refuted |= {forms[0].name} if len(forms) == 1 else set()
            return 0
        return count

    def _differs_further(self, version: Function) -> bool:
        theirs = run_further(self.further, version) if self.on_further else []
        pairs = zip(self.on_further, theirs, strict=False)
        alike = [self.catalogue.alike(*it) for it in pairs if it[0].has_result and it[1].has_result]
        return alike.count(False) > len(alike) / 4  # A few may differ only in how a tie falls.


def _only(matches: list[Match]) -> Match | None:
    return matches[0] if len({match.mistake.name for match in matches}) == 1 else None
