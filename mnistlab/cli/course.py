"""`mnistlab course`: make an nbgrader course, grade a class, and take the marks to an LMS.

nbgrader is an extra and is slow to import, so each command imports what it needs.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from mnistlab._files import as_path
from mnistlab._folders import store
from mnistlab.cli.shared import (
    claim,
    colab_options,
    colab_origin,
    force_option,
    json_option,
    note,
    report,
)
from mnistlab.errors import SettingError
from mnistlab.exercises.ipynb.worked import lessons, match_lesson

if TYPE_CHECKING:
    from mnistlab.classroom.course.folder import Course
    from mnistlab.classroom.course.lesson import Lesson

folder_argument = click.argument("folder", metavar="DIR")


@click.group()
def course() -> None:
    """Run a class: release the lessons, grade them, and export the marks."""


@course.command()
@folder_argument
@click.option("--lessons", "unit", metavar="LIST", help="Only these, such as 04,05 or afternoon.")
@colab_options
def init(folder: str, unit: str | None, front_end: str | None, install_from: str | None) -> None:
    """Make an nbgrader course in DIR. Run again, it only adds what is missing."""
    _require_nbgrader()
    from mnistlab.classroom.course.folder import create
    from mnistlab.classroom.release.student_version import release_missing

    origin, chosen = colab_origin(front_end, install_from), _lessons_in(unit)
    create(as_path(folder), chosen or lessons())
    made = _course(folder)
    released = release_missing(made, chosen or made.lessons(), origin)
    note(f"Released {len(released)} lessons in {made.root}.")
    if origin and len(released) < len(made.lessons()):
        note("The others are as they were. Give --for to `mnistlab course release` for each.")
    note("Edit the ones in source/, and hand out the ones in release/.")


@course.command()
@folder_argument
@click.argument("lesson")
@click.option("--force", is_flag=True, help="Do not try the solutions against the tests first.")
@colab_options
def release(
    folder: str, lesson: str, force: bool, front_end: str | None, install_from: str | None
) -> None:
    """Release LESSON again after editing its source. Marks and comments are kept."""
    opened = _course(folder)
    from mnistlab.classroom.course.ledger import is_quiz
    from mnistlab.classroom.marking.grader import Grader
    from mnistlab.classroom.release import student_version
    from mnistlab.classroom.reports import report_files

    name, origin = opened.find_lesson(lesson), colab_origin(front_end, install_from)
    with opened.gradebook() as gradebook:
        if is_quiz(gradebook, name):
            raise SettingError(f"{name} is a quiz. `mnistlab course quiz` makes its notebooks.")
    if front_end is None:
        origin = student_version.last_origin(opened, name)
    path = student_version.release(opened, name, not force, origin)
    note(f"Released {path}, for Colab." if origin else f"Released {path}.")
    with _lesson(folder, lesson) as released:
        if count := len(Grader(released, time_limit=0).due()):
            note(f"Notebooks to grade with these tests: {count}. Run `mnistlab course grade`.")
    report_files.update_reports(opened, released.name)


@course.command()
@folder_argument
@click.argument("file")
def roster(folder: str, file: str) -> None:
    """Add the students in FILE: an LMS's sheet, or a CSV of id, name and email."""
    opened = _course(folder)
    from mnistlab.classroom.reports.report_files import update_reports
    from mnistlab.classroom.roster.class_list import enrol, read_class_list

    listing = read_class_list(as_path(file))
    with opened.gradebook() as gradebook:
        added, absent = enrol(opened, gradebook, listing.entries)
    click.echo(f"Students in this {listing.system} list: {len(listing.entries)}, {len(added)} new.")
    if absent:
        click.echo(f"Not in it, but kept with their marks: {', '.join(absent)}.")
    update_reports(opened)


@course.command()
@folder_argument
@click.argument("lesson")
@click.argument(
    "time", type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"]), metavar="TIME"
)
@click.option("--student", metavar="ID", help="Give this student an extension until TIME.")
@click.option("--handed-in", is_flag=True, help="TIME is when that student handed in, instead.")
def due(folder: str, lesson: str, time: datetime, student: str | None, handed_in: bool) -> None:
    """Set when LESSON is due, such as "2026-10-09 17:00", by the LMS's clock."""
    with _lesson(folder, lesson) as opened:
        from mnistlab.classroom.reports import report_files
        from mnistlab.classroom.roster import lateness

        if student is None and not handed_in:
            lateness.set_due_date(opened, time)
        else:
            change = lateness.set_handed_in if handed_in else lateness.extend
            change(opened, student := _student(opened, student or ""), time)
        event = "was handed in by" if handed_in else "is due from"
        click.echo(f"{opened.name} {event} {student or 'the class'} at {time}.")
    report_files.update_reports(opened.course, opened.name)


@course.command()
@folder_argument
@click.argument("name")
@click.option("--lessons", "unit", metavar="LIST", help="Take questions from these, such as 04,05.")
@click.option("--questions", default=5, show_default=True, help="How many, besides the puzzles.")
@click.option("--no-puzzles", is_flag=True, help="Leave out the three about a file and a run.")
def quiz(folder: str, name: str, unit: str | None, questions: int, no_puzzles: bool) -> None:
    """Make a quiz called NAME for each student. Run again, it adds those who have joined."""
    opened = _course(folder)
    from mnistlab.classroom.release.quiz_files import make_quiz

    place, count = make_quiz(opened, name, _lessons_in(unit), questions, not no_puzzles)
    click.echo(f"Students who have been given questions this time: {count}. The rest keep theirs.")
    click.echo(f"Send each their own notebook from {place / 'notebooks'}, or print sheets.html.")
    click.echo(f"Keep key.html to yourself. Grade with: mnistlab course grade DIR {name}")


@course.command()
@folder_argument
@click.argument("lesson")
@click.argument("points", type=click.FloatRange(0, 10_000))
def weight(folder: str, lesson: str, points: float) -> None:
    """Let LESSON count for POINTS in the total, whatever its own marks add up to."""
    with _lesson(folder, lesson) as opened:
        from mnistlab.classroom.course.ledger import Weight

        if math.isnan(points):
            raise click.BadParameter("POINTS must be a number.")
        opened.gradebook.db.merge(Weight(opened.name, points))
        opened.gradebook.db.commit()
    click.echo(f"{opened.name} counts for {points:g} points in the total.")


@course.command()
@folder_argument
@click.argument("lesson")
@click.argument("student", metavar="ID")
@click.option("--undo", is_flag=True, help="Let the lesson count for them again.")
def excuse(folder: str, lesson: str, student: str, undo: bool) -> None:
    """Leave LESSON out of one student's total. Their other lessons stand for it."""
    with _lesson(folder, lesson) as opened:
        from mnistlab.classroom.course.ledger import circumstances
        from mnistlab.classroom.reports.report_files import update_reports

        student = _student(opened, student)
        circumstances(opened.gradebook, opened.name, student).is_excused = not undo
        opened.gradebook.db.commit()
    click.echo(f"{student} is {'no longer ' * undo}excused from {opened.name}.")
    update_reports(opened.course, opened.name)


@course.command()
@folder_argument
@click.argument("lesson")
@click.option("--submissions", metavar="PATH", help="A folder, zip or notebook.")
@click.option(
    "--time-limit",
    type=click.IntRange(1, 86_400),
    metavar="SECONDS",
    help="For each notebook [default: 60, and 480 for lesson 11].",
)
@click.option(
    "--workers", type=click.IntRange(min=1), help="Notebooks at once [default: one for each core]."
)
@click.option("--force", is_flag=True, help="Grade again what has been graded already.")
@click.option("--dry-run", is_flag=True, help="Say whose the files are, and change nothing.")
@click.option("--unconfined", is_flag=True, help="Let students' code do all that you can.")
@json_option
def grade(
    folder: str,
    lesson: str,
    submissions: str | None,
    time_limit: int | None,
    workers: int | None,
    force: bool,
    dry_run: bool,
    unconfined: bool,
    as_json: bool,
) -> None:
    """Grade LESSON, and write grades, feedback and a class report under DIR/reports.

    Only new notebooks are run, and those whose tests have changed, so the same command resumes
    an interrupted run or adds a late submission. Students' code is confined.
    """
    with _lesson(folder, lesson) as opened:
        from mnistlab.classroom import messages
        from mnistlab.classroom.marking.grader import Grader
        from mnistlab.classroom.marking.intake import Intake
        from mnistlab.classroom.reports import report_files

        grader, intake = Grader(opened, time_limit), Intake(opened, dry_run)
        setting = grader.setting(unconfined or dry_run)
        named = intake.take(as_path(submissions) if submissions else None)
        queue = grader.due(again=named if force else ())
        run = [hand_in.student for hand_in in queue]
        facts = {"found": [*map(asdict, intake.found)], "unmatched": intake.unmatched, "run": run}
        if dry_run:
            report(as_json, facts, messages.who_was_found(intake, len(run)))
            return
        note(messages.who_was_found(intake, len(run)))
        try:
            grader.run(queue, setting, workers)
        finally:
            opened.gradebook.db.rollback()  # Whatever an interruption left half entered.
            sheet = report_files.write_reports(opened)
        facts |= {"changed": grader.changed, "reports": str(opened.course.reports(opened.name))}
        text = messages.how_it_stands(
            opened, sheet, messages.what_was_run(intake, grader, len(run))
        )
        report(as_json, report_files.summary(sheet) | facts, text)


@course.command("report")
@folder_argument
@click.argument("lesson", required=False)
@json_option
def rebuild(folder: str, lesson: str | None, as_json: bool) -> None:
    """Write the reports again from the gradebook, for LESSON or for all. Nothing is graded."""
    opened = _course(folder)
    from mnistlab.classroom import messages
    from mnistlab.classroom.course.lesson import lessons_with_work
    from mnistlab.classroom.reports import report_files

    facts, texts, only = [], [], opened.find_lesson(lesson) if lesson else ""
    with opened.gradebook() as gradebook:
        for each in lessons_with_work(opened, gradebook, only):
            facts.append(report_files.summary(sheet := report_files.write_reports(each)))
            texts.append(messages.how_it_stands(each, sheet, []))
    report(as_json, facts, "\n\n".join(texts) or "Nothing has been handed in yet.")


@course.command()
@folder_argument
@click.argument("lesson")
@click.option("--to", "target", metavar="FILE", help="Write the answers in this CSV.")
@click.option("--from", "source", metavar="FILE", help="Enter the marks in this CSV.")
@click.option("--hide-names", is_flag=True, help="Do not say whose each answer is.")
@force_option
def written(
    folder: str, lesson: str, target: str | None, source: str | None, hide_names: bool, force: bool
) -> None:
    """Mark LESSON's written answers in a spreadsheet."""
    if bool(target) == bool(source):
        raise click.UsageError("Give either --to or --from.")
    with _lesson(folder, lesson) as opened:
        from mnistlab.classroom.reports.report_files import write_reports
        from mnistlab.classroom.reports.written_answers import take_marks, written_csv

        for line in take_marks(opened, as_path(source), force) if source else []:
            click.echo(line)
        sheet = write_reports(opened)
        if target:
            # Excel takes a file for UTF-8 only if it starts with this mark.
            store(claim(target, force), written_csv(sheet, hide_names).encode("utf-8-sig"))
            click.echo(f"Fill in the columns mark and comment of {target}, and give it to --from.")
        click.echo(f"Answers awaiting a mark: {sum(map(sheet.awaiting, sheet.written))}.")


@course.command()
@folder_argument
@click.option("--to", "target", metavar="FILE", help="[default: DIR/reports/marks.csv]")
@click.option("--lesson", "chosen", multiple=True, help="Only this one. It can be repeated.")
@click.option("--sheet", metavar="FILE", help="Fill in a copy of this sheet from the LMS.")
@click.option("--column", default="", metavar="TEXT", help="The assignment's column in the sheet.")
@click.option("--scale", is_flag=True, help="Scale the marks to that column's maximum.")
@click.option("--missing-as-zero", is_flag=True, help="Give 0 for a lesson not handed in.")
@click.option("--feedback", metavar="FILE", help="Also write the feedback in this zip.")
@force_option
@json_option
def export(
    folder: str,
    target: str | None,
    chosen: tuple[str, ...],
    sheet: str | None,
    column: str,
    scale: bool,
    missing_as_zero: bool,
    feedback: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write the final marks, with written marks and late penalties, over all graded lessons."""
    if (column or scale) and not sheet:
        raise click.UsageError("--column and --scale need --sheet.")
    opened = _course(folder)
    from mnistlab.classroom.exporting import FinalMarks
    from mnistlab.classroom.messages import what_was_exported

    exporter = FinalMarks(
        config=opened.config,
        to=str(claim(target, force) if target else opened.root / "reports" / "marks.csv"),
        assignment=[opened.find_lesson(lesson) for lesson in chosen],
        sheet=str(as_path(sheet)) if sheet else "",
        column=column,
        scale=scale,
        missing_as_zero=missing_as_zero,
        feedback=str(claim(feedback, force)) if feedback else "",
    )
    with opened.gradebook() as gradebook:
        exporter.export(gradebook)
    names = [each.lesson for each in exporter.sheets]
    facts = {"lessons": names, "max": exporter.maximum, "totals": exporter.totals}
    facts |= {"blank": exporter.blank, "file": exporter.to, "column": exporter.filled or None}
    report(as_json, facts, what_was_exported(exporter))


def _lessons_in(listed: str | None) -> list[str]:
    words = (listed or "").replace(",", " ").split()
    if listed is not None and not words:
        raise SettingError("--lessons needs a list, such as 04,05.")
    return sorted({match_lesson(word, list(lessons())) for word in words})


def _student(lesson: "Lesson", text: str) -> str:
    from mnistlab.classroom.roster.students import Register

    if len(matches := Register(lesson.gradebook).with_id(text)) != 1:
        raise SettingError(f"{text!r} is not the id of one student, as grades.csv has it.")
    return matches.pop()


def _course(folder: str) -> "Course":
    _require_nbgrader()
    from mnistlab.classroom.migration import open_course

    return open_course(as_path(folder))


@contextmanager
def _lesson(folder: str, wanted: str) -> Iterator["Lesson"]:
    opened = _course(folder)
    from mnistlab.classroom.course.lesson import Lesson

    with opened.gradebook() as gradebook:
        yield Lesson(opened, gradebook, opened.find_lesson(wanted))


def _require_nbgrader() -> None:
    if find_spec("nbgrader") is None:
        raise SettingError(
            "Running a course needs nbgrader, which is in mnistlab's `teach` extra. "
            'In the mnistlab folder, run: pip install ".[teach]"'
        )
