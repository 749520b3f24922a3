"""A question and its verdict, as HTML and as plain text."""

from dataclasses import dataclass
from textwrap import dedent
from typing import Any

import jinja2
from markupsafe import Markup

from mnistlab.exercises.result import prose
from mnistlab.questions.definition import Question
from mnistlab.questions.marking import Verdict, letters_of, right_reply
from mnistlab.questions.pictures import Picture


@dataclass(frozen=True)
class Card:
    """A question with one seed's numbers. `remark` is a line of small print under it."""

    name: str
    seed: str
    question: Question
    verdict: Verdict | None = None
    remark: str = ""

    @property
    def text(self) -> str:
        """The question, with the rounding that it allows."""
        text, places = self.question.text, self.question.places
        if places is None:
            return text
        unit = {0: "a whole number", 1: "1 decimal place"}.get(places, f"{places} decimal places")
        return f"{text}\n\nYou may round to {unit}."

    @property
    def options(self) -> list[tuple[str, Any]]:
        return list(zip(letters_of(self.question), self.question.options, strict=True))

    @property
    def heading(self) -> str:
        """The verdict in a few words."""
        if self.verdict is None:
            return ""
        if self.verdict.right:
            return f"✓ {self.verdict.reply} is right."
        cause = f" ({self.verdict.misconception.name})" if self.verdict.misconception else ""
        return f"✗ {self.verdict.reply} is not right{cause}."

    @property
    def solution(self) -> str:
        return f"The answer is {right_reply(self.question)}.\n\n{self.question.working}"

    @property
    def explanation(self) -> str:
        """What follows the heading."""
        if self.verdict is None or self.verdict.right:
            return self.question.working if self.verdict else ""
        cause = self.verdict.misconception
        return f"{cause.explanation}\n\n{self.solution}" if cause else self.solution

    @property
    def by_typing(self) -> str:
        """How to answer where there is no widget."""
        seed = self.seed if self.seed.isdecimal() and self.seed[0] != "0" else repr(self.seed)
        what = "its letter" if self.options else "your answer"
        call = f'ml.ask("{self.name}", seed={seed}, answer="")'
        return f"To answer, run `{call}` in a new cell, with {what} between the last quotes."

    def html(self, ending: str = "") -> str:
        """`ending` may be "typing" to say how to answer, or "fold" to hold the solution."""
        return _TEMPLATES.get_template("card.html").render(card=self, ending=ending)

    @property
    def wording(self) -> str:
        """The question with its picture and its options, as plain text."""
        options = "\n".join(f"{letter}. {option}" for letter, option in self.options)
        return "\n\n".join(filter(None, [self.text, str(self.question.picture or ""), options]))

    def __str__(self) -> str:
        after = [self.heading, self.explanation] if self.verdict else [self.by_typing]
        return "\n\n".join(filter(None, [self.wording, *after, self.remark]))


def _paragraphs(text: str) -> Markup:
    return Markup("").join(
        Markup('<pre style="margin:6px 1em;white-space:pre;overflow-x:auto">%s</pre>') % dedent(it)
        if it.startswith(" ")
        else Markup('<div style="margin:6px 0">%s</div>') % prose(it)
        for it in text.split("\n\n")
    )


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mnistlab.questions"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(paragraphs=_paragraphs, prose=prose)
_TEMPLATES.tests["picture"] = lambda value: isinstance(value, Picture)
