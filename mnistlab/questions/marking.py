"""Reading what a learner typed, and saying whether it is right."""

import re
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase

from mnistlab.errors import SettingError
from mnistlab.questions.definition import Answer, Misconception, Question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import written

LONGEST_REPLY = 200
_NUMBER = re.compile(r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?)")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_SIGNS = str.maketrans("−\N{EN DASH}×", "--x")


@dataclass(frozen=True)
class Verdict:
    """What came of a reply. `misconception` is the one that leads to it, if any does."""

    reply: str
    right: bool
    misconception: Misconception | None


def mark(posed: Question, reply: object) -> Verdict:
    """Judge a reply, typed or given as a Python value. One that cannot be read is refused."""
    text = f"({', '.join(map(str, reply))})" if isinstance(reply, tuple | list) else str(reply)
    if len(text := text.strip()) > LONGEST_REPLY:
        raise SettingError(f"An answer has at most {LONGEST_REPLY} characters.")
    given = _read(posed, text)
    known = (it for it in posed.misconceptions if posed.agree(it.answer, given))
    return Verdict(text, posed.agree(posed.answer, given), next(known, None))


def letters_of(posed: Question) -> list[str]:
    """What the options of a choice are called."""
    return list(ascii_uppercase[: len(posed.options)])


def right_reply(posed: Question) -> str:
    """The answer, as it would be typed."""
    answer = posed.answer
    if isinstance(answer, str | Picture):
        return letters_of(posed)[posed.options.index(answer)]
    places = 6 if posed.places is None else posed.places
    if isinstance(answer, tuple):
        return written([round(number, places) for number in answer])
    return written(round(answer, places))


def _read(posed: Question, text: str) -> Answer:
    if posed.is_choice:
        letter, letters = text.strip("().").upper(), letters_of(posed)
        if letter not in letters:
            raise SettingError(f"Answer with one of the letters {', '.join(letters)}.")
        return posed.options[letters.index(letter)]
    text = text.lower().translate(_SIGNS)
    if isinstance(posed.answer, tuple):
        pieces = re.findall(r"[^][(),;x\s]+", text)
        # 10,000 could be one number or two, and 0,5 too.
        is_unclear = re.search(r"\d,0\d|\d,\d.*(?<=\d) \S|\d \S.*(?<=\d),\d", text)
        if is_unclear or not pieces or not all(map(_NUMBER.fullmatch, pieces)):
            raise SettingError(
                "Type the numbers like this: (1000, -0.5). Put a comma and a space between two of "
                "them, and no comma inside one."
            )
        return tuple(float(Fraction(piece)) for piece in pieces)
    text = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
    if not _NUMBER.fullmatch(text):
        raise SettingError(
            "Type one number and nothing else, such as 12 or -0.5, or a fraction of whole numbers, "
            "such as 3/4. Type a share as 0.25, and not as 25%."
        )
    return float(Fraction(text))
