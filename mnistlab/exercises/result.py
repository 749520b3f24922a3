"""What the checker says, as plain text and as HTML for a notebook."""

import html
import re
import textwrap
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from mnistlab.exercises.ipynb.reader import encodable

RECORD_TYPE = "application/vnd.mnistlab.check+json"

_LOOKS = {"passed": ("#009e73", "✓")}
_LOOKS |= dict.fromkeys(["not attempted", "borrowed", "did not run"], ("#888888", "○"))


class Hint(NamedTuple):
    """One fold of a verdict. It holds prose, code, or both."""

    title: str
    text: str = ""
    code: str = ""


@dataclass(frozen=True)
class Result:
    """The verdict on one answer.

    `outcome` is one of: passed, wrong, raised, not attempted, returned nothing, changed input,
    never finished, delegated, borrowed, did not run. `mistake` is the short name of the mistake,
    or None, and `other_mistakes` names any more. `evidence` holds (label, text) rows: the
    learner's line, the input, the expected result and the actual. `repair` is the source of the
    learner's function after a small edit that makes it pass, or None.
    """

    exercise: str
    outcome: str
    explanation: str
    evidence: tuple[tuple[str, str], ...] = ()
    mistake: str | None = None
    footer: str = ""
    other_mistakes: tuple[str, ...] = ()
    repair: str | None = None
    hints: tuple[Hint, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether the answer is right."""
        return self.outcome == "passed"

    @property
    def heading(self) -> str:
        """The verdict in a few words."""
        names = "; ".join([self.mistake, *self.other_mistakes] if self.mistake else [])
        return f"{self.exercise}: {self.outcome}" + (f" ({names})" if names else "")

    @property
    def message(self) -> str:
        """The whole verdict as plain text."""
        width = max((len(label) for label, _ in self.evidence), default=0)
        rows = [
            f"  {label:>{width}}  " + text.replace("\n", "\n" + " " * (width + 4))
            for label, text in self.evidence
        ]
        paragraphs = [textwrap.fill(text, 96) for text in self.explanation.split("\n")]
        lines = [self.heading, *paragraphs, *rows, self.footer]
        return "\n".join(lines).rstrip()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        colour, mark = _LOOKS.get(self.outcome, ("#d55e00", "✗"))
        return _TEMPLATES.get_template("verdict.html").render(result=self, colour=colour, mark=mark)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """A record beside the display, from which a class report counts mistakes."""
        return {RECORD_TYPE: self.record()}

    def record(self) -> dict[str, Any]:
        """The verdict as plain data."""
        fields = ("exercise", "outcome", "mistake", "other_mistakes", "explanation", "evidence")
        return {name: getattr(self, name) for name in fields}

    @classmethod
    def from_record(cls, exercise: str, record: dict[str, Any]) -> "Result":
        """The reverse. Only text is taken from it, and not much, since anyone may have made it."""

        def text(value: Any) -> str:
            return encodable(value[:2000]) if isinstance(value, str) else ""

        return cls(
            exercise,
            text(record["outcome"]),
            text(record["explanation"]),
            tuple((text(label), text(value)) for label, value in record["evidence"][:30]),
            text(record["mistake"]) or None,
            other_mistakes=tuple(map(text, record.get("other_mistakes", ())[:10])),
        )


@dataclass(frozen=True)
class Note:
    """Markdown that shows itself in a notebook, and reads well as plain text."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


def prose(text: str) -> Markup:
    """Plain text as HTML, with whatever is between backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)))


_MARKED = re.compile(r"(.*)\n( *\^[ ^]*)")
_MARK = Markup('<mark style="background:#e69f0066;color:inherit"><u>{}</u></mark>')
_CHANGED = Markup('<span style="display:block;background:{}">{}</span>')


def marks(text: str) -> Markup:
    """A line with `^` under it, as one line that is highlighted there, and so may be wrapped."""
    if not (found := _MARKED.fullmatch(text)):
        return Markup.escape(text)
    pairs = zip_longest(found[1], found[2], fillvalue="")
    runs = groupby(pairs, key=lambda pair: pair[1] == "^")
    pieces = ((is_marked, "".join(pair[0] for pair in run)) for is_marked, run in runs)
    return Markup("").join(_MARK.format(it) if is_marked else it for is_marked, it in pieces)


def changes(code: str) -> Markup:
    """Lines that begin with - or +, in two colours and with the words that differ highlighted."""
    lines = code.split("\n")
    if not all(line.startswith(("- ", "+ ")) for line in lines):
        return Markup.escape(code)
    shown = []
    for line in lines:
        rivals = [it[2:] for it in lines if it[0] != line[0]]
        words, rival = _words(line[2:]), _words("".join(get_close_matches(line[2:], rivals, 1)))
        pieces = (
            _MARK.format(text) if rival and kind != "equal" and text else text
            for kind, start, stop, _, _ in SequenceMatcher(None, words, rival).get_opcodes()
            for text in ["".join(words[start:stop])]
        )
        colour = "#d55e0022" if line[0] == "-" else "#009e7322"
        shown.append(_CHANGED.format(colour, line[:2] + Markup("").join(pieces)))
    return Markup("").join(shown)


def _words(line: str) -> list[str]:
    return re.findall(r"\w+|.", line)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mnistlab.exercises"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(prose=prose, marks=marks, changes=changes)
_TEMPLATES.tests["marked"] = _MARKED.fullmatch
