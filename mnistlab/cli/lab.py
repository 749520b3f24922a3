"""`mnistlab lab`: put the lessons in a folder, and open JupyterLab where the learner left off."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mnistlab._files import as_path
from mnistlab.cli.shared import colab_options, colab_origin, note
from mnistlab.exercises.ipynb.worked import lessons, match_lesson

if TYPE_CHECKING:
    from mnistlab.workbook.colab import Origin

_JUDGING_SECONDS = 10  # The longest that saved answers may hold up the lab.


@click.command()
@click.argument("folder", required=False)
@click.argument("lesson", required=False)
@click.option("--solved", is_flag=True, help="Add and open the worked lessons.")
@click.option("--fresh", metavar="LESSON", help="Add a new copy of one lesson beside the old.")
@click.option("--update", is_flag=True, help="Carry your work to the lessons' current edition.")
@click.option("--port", type=click.IntRange(0, 65535), help="Listen here [default: 8888 or next].")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--copy-only", is_flag=True, help="Put the lessons there, and do not open them.")
@colab_options
def lab(
    folder: str | None,
    lesson: str | None,
    solved: bool,
    fresh: str | None,
    update: bool,
    port: int | None,
    no_browser: bool,
    copy_only: bool,
    front_end: str | None,
    install_from: str | None,
) -> None:
    """Open the lessons in JupyterLab, where you left off or at a LESSON: 01, or afternoon.

    FOLDER is this one if it holds lessons, or else mnistlab-lessons. Your work there is kept.
    It may also be the zip that "Save my work" made in a browser.
    """
    from mnistlab.workbook import copies, updates
    from mnistlab.workbook.folders import usual_folder
    from mnistlab.workbook.launcher import launch

    if folder and not lesson and _names_a_lesson(folder):
        folder, lesson = None, folder
    if origin := colab_origin(front_end, install_from):
        if lesson or solved or fresh or update:
            raise click.UsageError("--for colab takes no lesson, --solved, --fresh or --update.")
        _write_for_colab(as_path(folder or "mnistlab-colab").resolve(), origin)
        return
    lesson = match_lesson(lesson, list(lessons())) if lesson else None
    path = (usual_folder() if folder is None else as_path(folder)).resolve()
    if path.suffix.lower() == ".zip" and not path.is_dir():
        path = _unpacked(path)

    chosen = copies.place(path, lesson or next(iter(lessons())), solved)
    if fresh:
        chosen = copies.fresh_copy(path, fresh, solved)
        note(f"The fresh copy is {chosen.name}.")
    added = copies.install(path, solved)
    note(f"Added {len(added)} lessons to {path}." if added else f"Your lessons are in {path}.")
    if added and not solved:
        note(_ways_in())
    if update:
        line = ""
        for line in updates.update(path):  # Each is told at once, since a full disk may come next.
            note(line)
        if not line:
            note("The lessons are the current edition already.")
    elif older := updates.outdated(path):
        note(
            f"There is a newer edition of {', '.join(older)}. To move to it, and take your work "
            "with you, run this command with --update."
        )
    if not copy_only:
        opening = (chosen, "", "") if fresh or solved else _resume(chosen, lesson)
        launch(*opening, port, no_browser)


def _unpacked(archive: Path) -> Path:
    from mnistlab.workbook import saved_work

    folder = archive.with_suffix("")
    if folder.is_dir():
        note(f"{folder} is there already, so {archive.name} was not unpacked again.")
    else:
        saved_work.unpack(archive, folder)
        note(f"Unpacked {archive.name}. To come back to this work, run the same command.")
    return saved_work.lessons_in(folder)


def _ways_in() -> str:
    from mnistlab.workbook.ways import WAYS

    lines = ["There are three ways in. Lesson 00 links to each."]
    lines += [f"  {way.name}, {way.hours} hours: {way.reward}." for way in WAYS]
    return "\n".join([*lines, "To go straight to the first, run: mnistlab lab afternoon"])


def _write_for_colab(folder: Path, origin: "Origin") -> None:
    from mnistlab.workbook.colab import write_copies

    if left := write_copies(folder, origin):
        names = ", ".join(path.name for path in left)
        note(f"These were there already, and were left as they are: {names}.")
        note("For new copies of them, name another folder.")
    if len(left) < len(lessons()):
        note(f"The lessons for Colab are in {folder}. Open each with File > Upload notebook.")
        if origin.wheel is not None:
            note(f"First put {origin.source} in your Drive, in a folder called mnistlab-lessons.")


def _names_a_lesson(argument: str) -> bool:
    """Whether this is a lesson's number or name. A folder that exists is a folder all the same."""
    is_number = re.fullmatch(r"\d\d?[a-z]?", argument)
    is_name = argument.removesuffix(".ipynb") in [*lessons(), "afternoon"]
    return bool(is_number or is_name) and not Path(argument).is_dir()


def _resume(otherwise: Path, lesson: str | None) -> tuple[Path, str, str]:
    """Say how far the learner is. Return the notebook and the cell to open, and a greeting."""
    from mnistlab.workbook.progress import remarks, summary
    from mnistlab.workbook.standing import Place, Standing

    standing = Standing.of(otherwise.parent, _JUDGING_SECONDS)
    place = (standing.left_off_in(lesson) if lesson else standing.left_off()) or Place(otherwise)
    note("\n".join([f"{summary(standing)} Opening {place.path.name}.", *remarks(standing)]))
    if place.cell_id:
        note("To go on from the selected cell, choose Run > Run All Above Selected Cell.")
    return place.path, place.cell_id, f"Welcome back: {summary(standing)}" if place.cell_id else ""
