"""Putting a question to a learner, wherever their code is running."""

import secrets
from dataclasses import replace
from functools import partial
from pathlib import Path

from IPython.core.getipython import get_ipython
from IPython.display import display

from mnistlab.errors import FileError, SettingError
from mnistlab.exercises.ipynb.editors import in_an_editor
from mnistlab.questions import record
from mnistlab.questions.card import Card
from mnistlab.questions.definition import pose, require_question
from mnistlab.questions.marking import mark

_MOST_AT_ONCE = 5


def ask(name: str, *, seed: int | str | None = None, answer: object = None) -> None:
    """Show a question, with fresh numbers unless you give a `seed`.

    Answer in the box that appears. Where none does, pass the question's `seed` and your `answer`.
    Only the first answer for a seed is kept.
    """
    require_question(name)
    folder = Path.cwd()
    if answer is not None and seed is None:
        raise SettingError(
            "The numbers are fresh each time, so an answer needs the seed of its question. Run "
            f'ml.ask("{name}") alone, and answer as it says.'
        )
    is_in_notebook = hasattr(get_ipython(), "kernel")
    if seed is None and is_in_notebook and not in_an_editor():
        seed = 1  # So that a stored lesson is the same every time.
    card = _fresh(folder, name) if seed is None else Card(name, str(seed), pose(name, seed))
    if answer is not None:
        card = _answered(folder, card, answer)

    if not is_in_notebook:
        print(card)
    elif card.verdict or not in_an_editor():
        # What is stored in a worked lesson is for reading, so it has its answer in a fold.
        display({"text/html": card.html("fold"), "text/plain": str(card)}, raw=True)
    else:
        from mnistlab.widgets.question_card.widget import QuestionCard

        another = partial(_fresh, folder, name) if seed is None else None
        display(QuestionCard(card, partial(_answered, folder), another))


def review(*names: str) -> None:
    """Ask again, with fresh numbers, what you missed and is now due.

    A lesson opens a sitting by naming earlier questions. Those are asked, and one that is due.
    """
    for name in names:
        require_question(name)
    tally = record.Tally.of(Path.cwd())
    due = [name for name in tally.due if name not in names]
    for name in [*names, *due[: 1 if names else _MOST_AT_ONCE]]:
        ask(name)
    if not names and not due:
        print(f"Nothing is due. {tally}")
    elif not names and len(due) > _MOST_AT_ONCE:
        print(f"Answer these, and run this cell again for the other {len(due) - _MOST_AT_ONCE}.")


def _fresh(folder: Path, name: str) -> Card:
    earlier = record.attempts_in(folder).get(name, [])
    seed = str(1 + secrets.randbelow(999_999))
    remark = ""
    if earlier:
        last = earlier[-1]
        outcome = "got this right" if last.right else "missed this"
        remark = f"You {outcome} on {last.time.day} {last.time:%B}."
    return Card(name, seed, pose(name, seed), remark=remark)


def _answered(folder: Path, card: Card, reply: object) -> Card:
    verdict = mark(card.question, reply)
    remark = "" if verdict.right else "It will come back at a later sitting, or in `ml.review()`."
    try:
        if any(it.seed == card.seed for it in record.attempts_in(folder).get(card.name, [])):
            remark = "You have answered with these numbers before, and only that answer is kept."
        else:
            record.keep(folder, card.name, card.seed, verdict)
    except FileError as error:  # They should still learn whether they were right.
        remark = f"This answer was not kept. {error}"
    return replace(card, verdict=verdict, remark=remark)
