"""A map of the course, for a notebook and for the command line."""

from pathlib import Path
from urllib.parse import quote

from mnistlab.exercises import learner
from mnistlab.exercises.ipynb.editors import in_colab
from mnistlab.exercises.ipynb.worked import match_lesson
from mnistlab.exercises.result import Note
from mnistlab.questions.record import Tally
from mnistlab.workbook.standing import NOT_BEGUN, NOT_JUDGED, PASSED, ExerciseState, Place, Standing
from mnistlab.workbook.ways import WAYS

_MARKS = {PASSED: "✓", NOT_BEGUN: "○", NOT_JUDGED: "?"}


def progress(lesson: str | int = "") -> Note:
    """Show how far you are in the course, from the notebooks saved in this folder.

    One lesson is shown in full: the one that you name, such as 4, or else the one you are in.
    """
    here = {name: result.passed for name, result in learner.latest.items()}
    standing = Standing.of(Path(), here=here)
    if lesson != "":
        lesson = match_lesson(str(lesson), list(standing.copies))
    else:
        lesson = learner.lesson_in_use() or standing.latest_lesson()

    steps = standing.steps_in(lesson)
    heading = f"**{standing.count(PASSED, lesson)} of {len(steps)} exercises passed** in {lesson}."
    rows = "\n".join(f"- `{step.name}`: {step.state}" for step in steps)
    parts = [heading, rows, f"**In the whole course:** {summary(standing)}", _map(standing)]
    parts += [_ways(standing), str(Tally.of(Path()))]
    if step := standing.next_step(lesson):
        parts.append(f"**Next:** {_link(step.name, standing.place_of(step))}, in {step.lesson}.")
    return Note("\n\n".join([*parts, *remarks(standing)]))


def summary(standing: Standing) -> str:
    """The whole course in a sentence."""
    return f"{standing.count(PASSED)} of {standing.count()} exercises passed."


def remarks(standing: Standing) -> list[str]:
    """Why the count may be too low."""
    lines = [
        f"{path.name} cannot be read as a notebook, so its answers are not counted. JupyterLab "
        "may have an earlier version in .ipynb_checkpoints, and `mnistlab lab --fresh "
        f"{path.name.partition('_')[0]}` adds a new copy."
        for path in standing.unreadable
    ]
    if waiting := standing.count(NOT_JUDGED):
        lines.append(f"Answers not judged yet: {waiting}. `mnistlab progress` takes more time.")
    return lines


def _ways(standing: Standing) -> str:
    rows = ["| Way | Hours | Lessons | You get |", "|:--|--:|:--|:--|"]
    for way in WAYS:
        links = (_link(it.partition("_")[0], _top_of(it, standing)) for it in way.lessons)
        lessons = ", ".join(links) or "0 to 12"
        rows.append(f"| {way.name} | {way.hours} | {lessons} | {way.reward} |")
    return "\n".join(rows)


def _top_of(lesson: str, standing: Standing) -> Place | None:
    notebook = standing.copy_in_use(lesson)
    return Place(notebook.path) if notebook else None


def _map(standing: Standing) -> str:
    rows = ["| Lesson | Passed | Exercises |", "|:--|--:|:--|"]
    for lesson in standing.copies:
        steps, name = standing.steps_in(lesson), _link(lesson, _top_of(lesson, standing))
        passed = f"{standing.count(PASSED, lesson)} of {len(steps)}"
        rows.append(f"| {name} | {passed} | {' '.join(map(_mark, steps))} |")
    return "\n".join(rows)


def _mark(step: ExerciseState) -> str:
    return _MARKS.get(step.state, "✗")


def _link(text: str, place: Place | None) -> str:
    if place is None or in_colab():  # Colab cannot open a file by a link.
        return text
    fragment = f"#cell-id={quote(place.cell_id)}" if place.cell_id else ""
    return f"[{text}]({quote(place.path.name)}{fragment})"
