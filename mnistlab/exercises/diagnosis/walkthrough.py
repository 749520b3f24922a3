"""Showing a learner's function at work: each line, with what it made."""

import linecache
from collections import Counter
from types import FrameType
from typing import Any

from mnistlab.exercises.definition import Exercise, Function, Probe
from mnistlab.exercises.trials.time_limit import run_with_limit
from mnistlab.exercises.trials.trial import Trial, attempt, quietly
from mnistlab.exercises.trials.value_text import glimpse

_TURNS_SHOWN, _MOST_LINES = 2, 24  # A loop is followed twice round, and then left to finish.


def narrate(exercise: Exercise, answer: Function, probe: Probe) -> str:
    """The lines that the first call of `answer` runs on `probe`, with the variables that change."""
    narrator = _Narrator(getattr(answer, "__code__", None))

    def work() -> None:
        attempt(exercise, answer, probe, Trial())

    with quietly():
        run_with_limit(work, narrator.listen)
    return "\n".join(narrator.story)


class _Narrator:
    def __init__(self, code: Any) -> None:
        self.code, self.story = code, list[str]()
        self.frame: FrameType | None = None
        self.turns, self.variables = Counter[int](), dict[str, str]()
        self.telling = False  # Whether the line that has just run is in the story.

    def listen(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" and frame.f_code is self.code and not self.frame:
            self.frame = frame
        if frame is not self.frame or event not in ("line", "return", "exception"):
            return
        if self.telling:
            self.story += [f"    → {name} = {text}" for name, text in self._changes(frame)]
        if event == "line":
            self._begin_line(frame)
        elif event == "exception":
            self.story += ["    → an error"] if self.telling else []
            self.telling = False
        elif self.telling:
            self.story.append(f"    → returns {glimpse(argument)}")

    def _begin_line(self, frame: FrameType) -> None:
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
        self.turns[frame.f_lineno] += 1
        was_telling, has_room = self.telling, self.turns.total() < _MOST_LINES
        is_new = self.turns[frame.f_lineno] == 1
        self.telling = bool(line) and (
            is_new or (has_room and self.turns[frame.f_lineno] <= _TURNS_SHOWN)
        )
        if self.telling:
            if not was_telling:
                self._changes(frame)  # Those are not this line's doing.
            self.story.append(line)
        elif was_telling:
            self.story.append("...")

    def _changes(self, frame: FrameType) -> list[tuple[str, str]]:
        before, self.variables = (
            self.variables,
            {n: glimpse(it) for n, it in frame.f_locals.items()},
        )
        return [(name, text) for name, text in self.variables.items() if before.get(name) != text]
