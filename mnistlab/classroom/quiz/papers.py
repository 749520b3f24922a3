"""Drawing each student's questions, and marking their replies. No code of theirs is run.

A paper is stored as it was drawn, so that it is marked alike by any later version of mnistlab.
"""

import hmac
import itertools
import re
import secrets
from collections.abc import Sequence
from random import Random
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.api import Gradebook

from mnistlab.classroom.course.ledger import FAILED, NotGraded, Secret
from mnistlab.classroom.quiz.puzzles import PUZZLES
from mnistlab.errors import SettingError
from mnistlab.exercises.ipynb.cells import is_answer, is_test
from mnistlab.exercises.result import RECORD_TYPE, Result
from mnistlab.questions.card import Card
from mnistlab.questions.definition import Misconception, Question, all_questions, draw, pose
from mnistlab.questions.marking import letters_of, mark, right_reply

Item = dict[str, Any]  # One question of a paper.

_MOST_DRAWS = 300
_REPLY = re.compile(r"^answer *=([^#\n]*)", re.MULTILINE)


def seed_for(gradebook: Gradebook, *about: object) -> str:
    """A seed that nobody can work out without the gradebook."""
    if (secret := gradebook.db.get(Secret, "quizzes")) is None:
        gradebook.db.add(secret := Secret("quizzes", secrets.token_hex(32)))
        gradebook.db.flush()
    return hmac.new(secret.value.encode(), repr(about).encode(), "sha256").hexdigest()


def choose_questions(seed: str, lessons: list[str], count: int, puzzles: bool) -> list[str]:
    """The whole class gets the same kinds. Typed answers are harder to guess, and come first."""
    names = [name for name, lesson in all_questions().items() if lesson in lessons]
    if not 0 <= count <= len(names) or not (count or puzzles):
        raise SettingError(f"Those lessons have {len(names)} questions. Ask for 1 to that many.")
    shuffled = Random(seed).sample(names, len(names))
    chosen = sorted(shuffled, key=lambda name: pose(name, 0).is_choice)[:count]
    return [name for name in names if name in chosen] + (list(PUZZLES) if puzzles else [])


def draw_paper(seed: str, names: list[str], others: list[list[Item]]) -> list[Item]:
    """Questions on which no other paper's answers would earn as much as half of the marks."""
    for attempt in range(_MOST_DRAWS):
        posed = [
            draw(PUZZLES[name], f"{seed} {attempt}")
            if name in PUZZLES
            else pose(name, f"{seed} {attempt}")
            for name in names
        ]
        keys = ([item["reply"] for item in paper] for paper in others)
        if all(2 * sum(map(_accepts, posed, key)) < len(names) for key in keys):
            return [_stored(name, question) for name, question in zip(names, posed, strict=True)]
    raise SettingError(
        "These questions have too few answers to give every student their own. Ask for more "
        "questions, or take them from more lessons."
    )


def _accepts(question: Question, reply: str) -> bool:
    try:
        return mark(question, reply).right
    except SettingError:
        return False


def _stored(name: str, posed: Question) -> Item:
    def plain(answer: Any) -> Any:
        return letters_of(posed)[posed.options.index(answer)] if posed.is_choice else answer

    card = Card(name, "", posed)
    return {
        "name": name,
        "html": card.html(),
        "text": card.wording,
        "reply": right_reply(posed),
        "answer": plain(posed.answer),
        "letters": letters_of(posed),
        "places": posed.places,
        "working": posed.working,
        "misconceptions": [
            [it.name, plain(it.answer), it.explanation] for it in posed.misconceptions
        ],
    }


def _question(item: Item) -> Question:
    def value(stored: Any) -> Any:
        return tuple(stored) if isinstance(stored, list) else stored

    wrong = [Misconception(name, value(it), why) for name, it, why in item["misconceptions"]]
    answer = value(item["answer"])
    return Question("", answer, item["working"], wrong, item["places"], options=item["letters"])


def mark_paper(notebook: NotebookNode, code: str = "", items: Sequence[Item] = ()) -> list[str]:
    """Give each test its outputs, as running it would, and return notes."""
    if not items:
        raise NotGraded(FAILED, "No quiz was made for this student.")
    answers, tests = filter(is_answer, notebook.cells), filter(is_test, notebook.cells)
    notes = []
    if not any(code in cell.source for cell in notebook.cells):
        notes.append("This does not seem to be the quiz that was made for this student.")
    for number, item, answer, test in zip(itertools.count(1), items, answers, tests, strict=False):
        result = _verdict(item, answer.source)
        test.outputs = [
            new_output("display_data", {RECORD_TYPE: result.record(), "text/plain": result.message})
        ]
        if not result.passed:
            test.outputs.append(new_output("error", ename="Wrong", evalue="", traceback=["Wrong"]))
        if result.outcome == "unreadable":
            notes.append(f"The reply to question {number} could not be read, and got no mark.")
    return notes


def _verdict(item: Item, source: str) -> Result:
    name, evidence = item["name"], (("question", item["text"]),)
    replies = _REPLY.findall(source) or [source if "=" not in source and "#" not in source else ""]
    if not (reply := replies[-1].strip().strip("\"'“”‘’ ")):  # noqa: RUF001
        return Result(name, "not attempted", "", evidence)
    question = _question(item)
    try:
        verdict = mark(question, reply)
    except SettingError as refusal:
        return Result(name, "unreadable", str(refusal), evidence)
    if verdict.right:
        return Result(name, "passed", "", evidence)
    cause = verdict.misconception
    explanation = Card(name, "", question, verdict).explanation.replace("\n\n", "\n")
    return Result(name, "wrong", explanation, evidence, cause.name if cause else None)
