"""Finding the mistakes in a failing answer, by every means that there is."""

from contextlib import suppress
from functools import partial

from mnistlab.exercises.definition import Function
from mnistlab.exercises.repair.search import Places, Repair, Search
from mnistlab.exercises.repair.sure_slips import CHANGED_INPUT, OTHER_GENERATOR
from mnistlab.exercises.trials.assumptions import assumed
from mnistlab.exercises.trials.conventions import adaptations
from mnistlab.exercises.trials.known_mistakes import Catalogue, Match, Recognition
from mnistlab.exercises.trials.source import Source, Span
from mnistlab.exercises.trials.trial import Trial, failing, quietly, run_answer
from mnistlab.exercises.trials.value_text import show

# Processor time, so that a busy computer finds the same repair as an idle one.
SEARCH_SECONDS = 2.0
# The rules meet code that nobody foresaw. If one fails, the learner must still get a verdict.
FORGIVEN: tuple[type[Exception], ...] = (Exception,)


class Causes:
    """`named` holds each mistake's explanation by its name, and `places` where they are.

    `matches` are the known mistakes among them. With `is_whole`, nothing else is wrong.
    """

    def __init__(
        self, answer: Function, source: Source | None, trials: list[Trial], catalogue: Catalogue
    ) -> None:
        self.answer, self.trials, self.catalogue = answer, trials, catalogue
        self.exercise = exercise = catalogue.exercise
        self.wrong = failing(exercise, trials, catalogue.expected)
        self.known = Recognition([])
        with suppress(*FORGIVEN):
            if self.wrong:
                self.known = catalogue.identify(trials, partial(run_answer, function=answer))
            if self.wrong and not self.known.matches and not trials[-1].unfinished:
                self.known = self._another_convention()
        self.undone: Places = []
        self.seen: Places = []
        self.repair: Repair | None = None
        self.is_known_first = self.known.is_whole  # Before any slip was undone.
        # Without the reference a repair cannot be confirmed, and it would give the answer away.
        can_search = SEARCH_SECONDS and not exercise.is_private
        if source and can_search and (self.wrong or any(it.changed is not None for it in trials)):
            with suppress(*FORGIVEN), quietly():
                self._search(Search(source, catalogue, SEARCH_SECONDS / 2))
        if self.repair and self._is_outdone(self.repair):
            self.known, self.is_known_first = Recognition([]), False
        self.matches = self.known.matches
        self.is_whole = bool(self.repair) or self.known.is_whole
        self.named, self.places = self._gather()

    def _another_convention(self) -> Recognition:
        """A convention for which the answer is right, or makes only known mistakes."""
        for convention, adapted in adaptations(self.exercise, self.answer):
            trials = run_answer(self.exercise, adapted)
            match = Match(convention, self.wrong[0])
            if not failing(self.exercise, trials, self.catalogue.expected):
                return Recognition([match], is_whole=True)
            if all(trials[n].has_result for n in self.catalogue.ordinary if n < len(trials)):
                if all(self.trials[n].has_result for n in self.catalogue.ordinary):
                    continue  # It ran as it stood, so the adapting may be what went wrong.
                known = self.catalogue.identify(trials, partial(run_answer, function=adapted))
                if known.matches:
                    return Recognition([match, *known.matches], known.is_whole)
        return Recognition([])

    def _search(self, search: Search) -> None:
        """Undo what is sure, see what is left, and look for a repair; and again if that got on."""
        for share in (1, 0.4):
            search.allow(SEARCH_SECONDS / 2)
            self.seen = search.undo_sure_slips()
            self.undone, start = search.start.places(), search.start
            if others := {it.name for it, _ in self.undone} - {CHANGED_INPUT}:
                search.allow(SEARCH_SECONDS * 2)
                trials = search.run_start(self.exercise)
                rest = self.catalogue.identify(trials, search.run_start)
                # One mistake can hide the others, which show only once it is undone.
                is_more = len(others) + len(rest.matches) > len(self.known.matches)
                is_news = rest.is_whole or bool(rest.matches)
                if (is_more and rest.is_whole) or (is_news and not self.is_known_first):
                    self.known, self.is_known_first = rest, False
            pairs = share == 1
            if self.trials[-1].unfinished:  # Waiting for it has taken half of the time allowed.
                share, pairs = 0.4, False
            elif self.known.is_whole and self.known.matches:  # They lack only their places.
                share, pairs = 0.4, len(self.known.matches) == 2
            search.allow(SEARCH_SECONDS * share)
            self.repair = search.run(pairs)
            if search.start is start or self.known.is_whole:
                return

    def _is_outdone(self, repair: Repair) -> bool:
        """Whether a repair says more than the known mistakes, which may fit by coincidence."""
        matches, names = self.known.matches, {slip.name for slip, _ in repair.slips}
        ordinary = [self.trials[n] for n in self.catalogue.ordinary if n < len(self.trials)]
        constant = len(ordinary) > 1 and len({show(trial.returned) for trial in ordinary}) == 1
        if constant or names & {"a variable of the notebook", "a function never called"}:
            return bool(names)
        is_weak = all(it.mistake.is_general for it in matches) or not self.known.is_whole
        return is_weak and len(repair.slips) > len(matches)

    def _gather(self) -> tuple[dict[str, str], list[Span]]:
        """An author's words are better than a rule's, where they account for as much."""
        known = {it.mistake.name: it.mistake.explanation for it in self.matches}
        found = self.repair.slips if self.repair else []
        # The values that an answer returns say nothing of these two.
        apart = (CHANGED_INPUT, OTHER_GENERATOR)
        seen = [it for it in self.seen if not self.known.is_whole or it[0].name in apart]
        sure = self.undone + ([] if self.repair else seen)
        marked = sure + (found if not known or len(found) <= len(known) else [])
        if self.is_known_first:
            sure = [it for it in sure if it[0].name in apart]
        told = {slip.name: slip.explanation for slip, _ in sure + ([] if known else found)}
        named = known | told | known if self.is_known_first else told | known
        assumption = assumed(self.exercise, self.trials, self.catalogue.expected)
        if assumption and not self.is_whole and not {it.name for it, _ in sure} - {*apart}:
            named[assumption.name] = assumption.explanation
        return named, [span for _, spans in marked for span in spans]
