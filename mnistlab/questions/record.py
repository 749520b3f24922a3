"""A learner's answers, kept in their own folder, and when a missed question is due again.

The file has a line of JSON for each answer and is only ever added to, so two notebooks can use it
at once, and a crash can spoil no line but the last.
"""

import json
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from mnistlab._files import open_file
from mnistlab.errors import FileError
from mnistlab.questions.definition import all_questions
from mnistlab.questions.marking import Verdict

FILE = "my-answers.jsonl"
# The wait after a miss, and after each right answer that follows. A day is cut short, so that
# what was answered one evening is due the next afternoon.
WAITS = [timedelta(days=days, hours=-8 if days else 0) for days in (0, 1, 3, 7)]


@dataclass(frozen=True)
class Attempt:
    """One answer to one question."""

    question: str
    seed: str
    reply: str
    right: bool
    time: datetime


def now() -> datetime:
    return datetime.now().astimezone()


def keep(folder: Path, name: str, seed: str, verdict: Verdict) -> None:
    """Add an answer to the file."""
    entry = {
        "version": 1,
        "question": name,
        "seed": seed,
        "reply": verdict.reply,
        "right": verdict.right,
        "misconception": verdict.misconception.name if verdict.misconception else None,
        "time": now().isoformat(timespec="seconds"),
    }
    try:
        with (folder / FILE).open("ab+") as file:
            file.seek(max(file.tell() - 1, 0))
            start = b"" if file.read() in (b"", b"\n") else b"\n"  # After a line left unfinished.
            file.write(start + json.dumps(entry).encode() + b"\n")
    except OSError as error:
        raise FileError(f"Cannot write {folder / FILE}: {error.strerror}.") from None


def attempts_in(folder: Path) -> dict[str, list[Attempt]]:
    """Each question's attempts, the oldest first. A damaged line is passed over."""
    attempts = defaultdict(list)
    if os.path.lexists(folder / FILE):
        with open_file(folder / FILE) as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError, RecursionError, OverflowError):
                    entry = json.loads(line)
                    name, seed, reply = (str(entry[key]) for key in ("question", "seed", "reply"))
                    time = datetime.fromisoformat(entry["time"]).astimezone()
                    attempts[name].append(Attempt(name, seed, reply, entry["right"] is True, time))
    return dict(attempts)


def due_date(attempts: list[Attempt]) -> datetime | None:
    """When a question should come back, or None if it was never missed or is now learned."""
    due, waits = None, iter(WAITS)
    for attempt in attempts:
        if not attempt.right:
            waits = iter(WAITS)
        elif due is None or attempt.time < due:
            continue  # To be right again too soon shows little.
        wait = next(waits, None)
        due = None if wait is None else attempt.time + wait
    return due


@dataclass(frozen=True)
class Tally:
    """How the questions stand. `due` and `waiting` name those that were missed, soonest first."""

    answered: int
    right: int  # At the latest attempt.
    due: list[str]
    waiting: dict[str, datetime]

    @classmethod
    def of(cls, folder: Path) -> "Tally":
        """A teacher's questions count only where their module has been imported."""
        attempts = {name: it for name, it in attempts_in(folder).items() if name in all_questions()}
        dates = sorted((date, name) for name, it in attempts.items() if (date := due_date(it)))
        return cls(
            answered=len(attempts),
            right=sum(it[-1].right for it in attempts.values()),
            due=[name for date, name in dates if date <= now()],
            waiting={name: date for date, name in dates if date > now()},
        )

    def __str__(self) -> str:
        if not self.answered:
            return "No question has been answered in this folder yet."
        text = f"Questions: {self.answered} answered, and {self.right} right at the last try."
        if self.due:
            return f"{text} Due for review: {len(self.due)}. `ml.review()` asks them."
        if self.waiting:
            soonest = min(self.waiting.values())
            return f"{text} The next review is due on {soonest.day} {soonest:%B}."
        return f"{text} None needs review."
