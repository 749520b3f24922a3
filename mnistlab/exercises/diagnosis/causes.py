"""Finding the mistakes in a failing answer, by every means that there is."""

from contextlib import suppress
from functools import partial

from mnistlab.exercises.definition import Function
from mnistlab.exercises.repair.search import Finding, Places, Search
from mnistlab.exercises.repair.sure_slips import CHANGED_INPUT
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
        self.known = catalogue.identify(trials, partial(run_answer, function=answer))
        if self.wrong and not self.known.matches and not trials[-1].unfinished:
            self.known = self._another_convention()
        self.undone: Places = []
        self.seen: Places = []
        self.finding: Finding | None = None
        self.is_known_first = self.known.is_whole
        # Without the reference a repair cannot be confirmed, and it would give the answer away.
        can_search = source and SEARCH_SECONDS and not exercise.is_private
        if source and can_search and (self.wrong or any(it.changed is not None for it in trials)):
            with suppress(*FORGIVEN), quietly():
                self._search(Search(source, catalogue, SEARCH_SECONDS / 2))
        self.repair = self.finding and self.finding.mended
        if self.repair and self._is_a_coincidence():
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
        self.undone, self.seen = search.undo_sure_slips()
        only_copied = all(slip.name == CHANGED_INPUT for slip, _ in self.undone)
        if not (self.is_known_first or only_copied):
            search.allow(SEARCH_SECONDS * 2)
            self.known = self.catalogue.identify(search.run_start(self.exercise), search.run_start)
        seconds, pairs = SEARCH_SECONDS, True
        if self.trials[-1].unfinished:  # Waiting for it has taken half of the time allowed.
            seconds, pairs = SEARCH_SECONDS / 2.5, False
        elif self.known.is_whole:  # The mistakes have their names already, and lack only places.
            seconds, pairs = SEARCH_SECONDS / 2, len(self.known.matches) == 2
        search.allow(seconds)
        self.finding = search.run(pairs)

    def _is_a_coincidence(self) -> bool:
        """Whether the likeness to a known mistake says little, since many causes would give it."""
        assert self.finding
        ordinary = [self.trials[n] for n in self.catalogue.ordinary if n < len(self.trials)]
        constant = len(ordinary) > 1 and len({show(trial.returned) for trial in ordinary}) == 1
        names = {slip.name for slip, _ in self.finding.slips}
        if all(it.mistake.is_general for it in self.known.matches):
            return len(self.undone) + len(self.finding.slips) > len(self.known.matches)
        return constant or bool(names & {"a variable of the notebook", "a function never called"})

    def _gather(self) -> tuple[dict[str, str], list[Span]]:
        """An author's words are better than a rule's, where they account for as much."""
        known = {it.mistake.name: it.mistake.explanation for it in self.matches}
        found = self.finding.slips if self.finding else []
        sure = self.undone + [
            it for it in self.seen if not self.is_whole or it[0].name == CHANGED_INPUT
        ]
        if self.repair:  # One of its edits has made the copy.
            sure = self.undone
        places = [span for _, spans in sure for span in spans]
        if self.is_known_first:
            sure = [it for it in sure if it[0].name == CHANGED_INPUT]
        named = {slip.name: slip.explanation for slip, _ in sure}
        if known and (self.known.is_whole or len(found) <= len(known)):
            named = known | named if self.is_known_first else named | known
            found = found if self.repair and len(found) <= len(known) else []
        else:
            named |= {slip.name: slip.explanation for slip, _ in found}
            if self.finding and (remaining := self.finding.remaining):
                named[remaining.name] = remaining.explanation
        return named, places + [span for _, spans in found for span in spans]
