"""The class report and a student's feedback, each one HTML page that needs no other file."""

import html
import re
import statistics
from collections.abc import Iterable, Sequence

from mnistlab.classroom.records import GRADED
from mnistlab.classroom.sheet import AWAITING, Failure, Question, Row, Sheet

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 58em;
       margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0 } h2 { margin: 1.6em 0 .4em } section h2 { margin: 0; font-size: 1.15em }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .35em 1em .35em 0 }
th { color: #555; font-size: .9em } td { border-top: 1px solid #ddd }
td:first-child { white-space: nowrap } td:last-child { overflow-wrap: anywhere }
pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
section { border-left: 4px solid #d55e00; margin: 1.6em 0; padding: .2em 1em }
section.passed { border-color: #009e73 } section.written { border-color: #888 }
section > pre { background: #f4f4f4; padding: .7em; margin-top: .6em }
section td:first-child { width: 7em; color: #555 } section p { margin: .4em 0 }
meter { width: 16em } summary { color: #555; cursor: pointer; font-size: .9em }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class _Html(str):
    """Text that is already HTML. Any other text is escaped on its way into a page."""


def class_report(sheet: Sheet) -> str:
    """What the class found hard, and who could not be graded."""
    graded = len(sheet.graded)
    overview = f"{graded} of {len(sheet.rows)} submissions were graded."
    parts = []
    if graded:
        mean = statistics.mean(sheet.score(row) or 0 for row in sheet.graded)
        overview += f" Their mean score is {mean:.1f} of {sheet.max_score:g}."
        failures = sheet.failures()
        parts += _listing(
            "Pass rates",
            ["Exercise", "Passed", "Rate", ""],
            [_pass_rate(it.name, sheet.passes(it), graded) for it in sheet.exercises],
        )
        parts += _listing(
            "Commonest mistakes",
            ["Exercise", "Mistake", "Students", "What they were told"],
            [_failure(failure) for failure in failures if failure.mistake],
        )
        parts += _listing(
            "Other failures",
            ["Exercise", "Outcome", "Students", ""],
            [_failure(failure) for failure in failures if not failure.mistake],
        )
        parts += _listing(
            "Written questions, outside these totals",
            ["Question", "Points", "Awaiting teacher"],
            [
                [
                    it.name,
                    f"{it.points:g}",
                    sum(r.marks[it.name].score is None for r in sheet.graded),
                ]
                for it in sheet.written
            ],
        )
    ungraded = (row.record for row in sheet.rows if row.record.status != GRADED)
    parts += _listing(
        "Not graded, and in none of these figures",
        ["Student", "Status", "Why"],
        [[record.student, record.status, _prose(" ".join(record.notes))] for record in ungraded],
    )
    return _page(f"Class report: {sheet.lesson}", _tag("p", overview), *parts)


def _pass_rate(name: str, passed: int, graded: int) -> list[object]:
    bar = _tag("meter", value=passed, max=graded)
    return [name, f"{passed} of {graded}", f"{passed / graded:.0%}", bar]


def _failure(failure: Failure) -> list[object]:
    who = _tag("details", _tag("summary", "Who"), ", ".join(failure.students))
    detail = _tag("div", _prose(failure.explanation), who)
    return [failure.exercise, failure.mistake or failure.outcome, len(failure.students), detail]


def feedback(sheet: Sheet, row: Row) -> str:
    """One student's marks, with the checker's diagnosis of each answer."""
    record, score = row.record, sheet.score(row)
    if score is None:
        verdict = f"Not graded: {record.status}. This is not a mark of zero."
    else:
        verdict = f"{score:g} of {sheet.max_score:g} for the exercises."
    return _page(
        f"{sheet.lesson}: {record.student}",
        _tag("p", _tag("b", verdict)),
        *(_tag("p", _prose(note)) for note in record.notes),
        *(_answer(question, row) for question in sheet.questions if row.marks),
    )


def _answer(question: Question, row: Row) -> _Html:
    mark = row.marks[question.name]
    diagnosis = mark.diagnosis
    outcome = "written question" if question.written else diagnosis.mistake or diagnosis.outcome
    points = AWAITING if mark.score is None else f"{mark.score:g} of {question.points:g}"
    parts = [_tag("h2", f"{question.name}: {outcome} ({points})")]
    if diagnosis.explanation:
        parts.append(_tag("p", _prose(diagnosis.explanation)))
    if diagnosis.evidence:
        rows = _rows([label, _tag("pre", text)] for label, text in diagnosis.evidence)
        parts.append(_tag("table", *rows))
    if diagnosis.answer:
        parts.append(_tag("pre", diagnosis.answer))
    if mark.comment:
        parts.append(_tag("p", _tag("b", "From your teacher: "), mark.comment))
    kind = "written" if question.written else "passed" if outcome == "passed" else "failed"
    return _tag("section", *parts, **{"class": kind})


def _listing(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> list[_Html]:
    head = _tag("tr", *(_tag("th", heading) for heading in headings))
    return [_tag("h2", title), _tag("table", head, *_rows(rows))] if rows else []


def _rows(rows: Iterable[Sequence[object]]) -> list[_Html]:
    return [_tag("tr", *(_tag("td", value) for value in row)) for row in rows]


def _prose(text: str) -> _Html:
    return _Html(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)))


def _tag(name: str, *children: object, **attributes: object) -> _Html:
    settings = "".join(f' {key}="{html.escape(str(value))}"' for key, value in attributes.items())
    inside = "".join(it if isinstance(it, _Html) else html.escape(str(it)) for it in children)
    return _Html(f"<{name}{settings}>{inside}</{name}>")


def _page(title: str, *parts: _Html) -> str:
    head = [
        '<!doctype html><html lang="en-GB"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _tag("title", title),
        _tag("style", _Html(_STYLE)),
    ]
    return "\n".join([*head, _tag("h1", title), *parts, "</html>\n"])
