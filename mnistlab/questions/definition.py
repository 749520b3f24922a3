"""What a question is: a small generator that turns a seed into a text, an answer and wrong ones."""

import difflib
import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from random import Random

from mnistlab.errors import SettingError
from mnistlab.questions import lessons
from mnistlab.questions.pictures import Picture

Answer = float | tuple[float, ...] | str | Picture
_MOST_DRAWS = 500


@dataclass(frozen=True)
class Misconception:
    """A way of going wrong: its short name, the answer that it leads to, and what to say of it."""

    name: str
    answer: Answer
    explanation: str


@dataclass(frozen=True)
class Question:
    """One question, with its numbers filled in.

    An `answer` that is a number or a tuple of numbers has to be typed. Words or a `Picture` make
    a choice, in which the misconceptions' answers are the other options. `working` is shown once
    the learner has answered. With `places`, a number may be off by one in that decimal place.
    In any text, backticks mark code, and a paragraph that is indented keeps its layout.
    """

    text: str
    answer: Answer
    working: str
    misconceptions: Sequence[Misconception]
    places: int | None = None
    picture: Picture | None = None
    options: Sequence[Answer] = ()  # Those of a choice, in the order in which `pose` shows them.

    @property
    def is_choice(self) -> bool:
        return isinstance(self.answer, str | Picture)

    def agree(self, first: Answer, second: Answer, margin: int = 1) -> bool:
        """Whether two answers count as the same. `margin` multiplies the rounding allowed."""
        if isinstance(first, str | Picture) or isinstance(second, str | Picture):
            return first == second
        ours, theirs = as_numbers(first), as_numbers(second)
        allowed = 1e-9 + (0 if self.places is None else margin * 10**-self.places)
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == len(theirs) and all(abs(a - b) <= allowed for a, b in pairs)


def as_numbers(answer: float | tuple[float, ...]) -> tuple[float, ...]:
    return answer if isinstance(answer, tuple) else (answer,)


Generator = Callable[[Random], Question]
_generators: dict[str, tuple[str, Generator]] = {}


def question(lesson: str) -> Callable[[Generator], Generator]:
    """Declare the decorated function to make a question of the same name.

    It is given a `random.Random`, from which it must take all that varies.
    """
    if not isinstance(lesson, str):
        raise SettingError('Name the lesson, as in @question("04_scores_and_loss").')

    def declare(generator: Generator) -> Generator:
        name = generator.__name__
        if not generator.__module__.startswith(lessons.__name__):
            _import_lessons()  # First, or they would later replace a teacher's own question.
        if name in _generators and _generators[name][0] != lesson:
            raise SettingError(
                f"{_generators[name][0]} already has a question called {name}. Choose another "
                "name, or declare yours for that lesson to replace it."
            )
        _generators[name] = lesson, generator
        return generator

    return declare


def pose(name: str, seed: int | str) -> Question:
    """The question that a seed gives. A seed may be any text, such as a student's number."""
    require_question(name)
    return draw(_generators[name][1], seed)


def draw(generator: Generator, seed: int | str) -> Question:
    """Numbers are drawn again until the answer and every misconception can be told apart."""
    name = generator.__name__
    random = Random(f"{name} {seed}")
    for _ in range(_MOST_DRAWS):
        posed = generator(random)
        answers = [posed.answer, *(it.answer for it in posed.misconceptions)]
        if not any(posed.agree(*pair, margin=2) for pair in combinations(answers, 2)):
            random.shuffle(answers)
            return replace(posed, options=answers if posed.is_choice else ())
    raise SettingError(
        f"In {_MOST_DRAWS} draws of the question {name}, two of its answers were always the same. "
        "The right one and each misconception's must all differ."
    )


def require_question(name: object) -> None:
    """Refuse anything but the name of a question."""
    if not isinstance(name, str):
        raise SettingError(f"Give a question's name, in quotes, and not {type(name).__name__}.")
    if name not in all_questions():
        close = difflib.get_close_matches(name, _generators, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Keep the name that the lesson gave it."
        raise SettingError(f"There is no question called {name}. {advice}")


def all_questions() -> dict[str, str]:
    """The lesson of every question, by the question's name."""
    _import_lessons()
    return {name: lesson for name, (lesson, _) in _generators.items()}


@cache
def _import_lessons() -> None:
    for module in pkgutil.iter_modules(lessons.__path__, f"{lessons.__name__}."):
        importlib.import_module(module.name)
