"""What the commands tell the teacher in the terminal."""

from collections import Counter

from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.exporting import FinalMarks
from mnistlab.classroom.marking.grader import Grader
from mnistlab.classroom.marking.intake import Intake
from mnistlab.classroom.reports.report_files import FEEDBACK_FOLDER, GRADES_FILE, REPORT_FILE
from mnistlab.classroom.reports.results import DRAFT
from mnistlab.classroom.reports.sheet import Sheet


def who_was_found(intake: Intake, to_run: int) -> str:
    """Whose each file is, before any is run."""
    students = {found.student for found in intake.found}
    lines = [f"Students with work here: {len(students)}."] if students else []
    for found in intake.found:
        lines += [f"  {found.student}: {found.file} ({found.outcome})"]
        lines += [f"    {note}" for note in found.notes]
    lines += [f"Not matched, and not graded: {it}: {why}." for it, why in intake.unmatched.items()]
    if missing := intake.missing():
        lines.append(f"Missing: {', '.join(missing)}.")
    return "\n".join([*lines, f"Notebooks to run: {to_run}."])


def what_was_run(intake: Intake, grader: Grader, run: int) -> list[str]:
    """Each total that a run has moved, and a reminder of the files that it left out."""
    lines = [f"Notebooks run this time: {run}."]
    for student, (before, after) in sorted(grader.changed.items()):
        now = "no mark" if after is None else f"{after:g}"
        lines.append(f"  {student} goes from {before:g} to {now}.")
    if intake.unmatched:
        lines.append(f"Files that were not matched to a student: {len(intake.unmatched)}.")
    return lines


def how_it_stands(lesson: Lesson, sheet: Sheet, details: list[str]) -> str:
    """A lesson's statuses, its commonest mistakes, and where its reports are."""
    statuses = Counter(row.status for row in sheet.rows).most_common()
    counts = ", ".join(f"{count} {status}" for status, count in statuses)
    mistakes = [failure for failure in sheet.failures() if failure.mistake][:3]
    drafts = [it.student for it in sheet.rows if DRAFT in it.notes]
    folder = lesson.course.reports(lesson.name)
    lines = [
        f"{lesson.name}: {counts or 'nothing has been handed in'}.",
        *(f"  {len(it.students):>3} x {it.exercise}: {it.mistake}" for it in mistakes),
        *details,
        *([f"Drafts, marked all the same: {', '.join(drafts)}."] if drafts else []),
        f"Grades:       {folder / GRADES_FILE}",
        f"Class report: {folder / REPORT_FILE}",
        f"Feedback:     {folder / FEEDBACK_FOLDER}",
    ]
    return "\n".join(lines)


def what_was_exported(exporter: FinalMarks) -> str:
    """How many have a final mark, and why each of the others has none."""
    lessons = ", ".join(sheet.lesson for sheet in exporter.sheets)
    marked = len(exporter.totals) - len(exporter.blank)
    lines = [
        f"Students with a mark out of {exporter.maximum:g} for {lessons}: {marked}.",
        *(f"  {student} has none: {why}" for student, why in exporter.blank.items()),
        f"Marks:    {exporter.to}",
        *([f"Column:   {exporter.filled}"] if exporter.filled else []),
        *([f"Feedback: {exporter.feedback}"] if exporter.feedback else []),
    ]
    return "\n".join(lines)
