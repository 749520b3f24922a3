"""The class report and a student's feedback, each one HTML page that needs no other file."""

import io
import zipfile

import jinja2
import nbformat

from mnistlab.classroom.course.ledger import EXCUSED, GRADED, MISSING
from mnistlab.classroom.reports.sheet import AWAITING, Row, Sheet
from mnistlab.exercises.result import prose

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,  # Names, answers and notes come from students.
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(prose=prose, number="{:g}".format)
_TEMPLATES.globals.update(GRADED=GRADED, MISSING=MISSING, EXCUSED=EXCUSED, AWAITING=AWAITING)


def class_report(sheet: Sheet, watchlist: list[tuple[str, str]]) -> str:
    """What the class found hard, who could not be graded, and whose work to look at."""
    return _TEMPLATES.get_template("class_report.html").render(sheet=sheet, watchlist=watchlist)


def feedback(sheet: Sheet, row: Row) -> str:
    """One student's marks, with the checker's diagnosis of each answer."""
    return _TEMPLATES.get_template("feedback.html").render(sheet=sheet, row=row)


def feedback_for_an_lms(sheet: Sheet, row: Row) -> bytes:
    """Canvas gives a file the name of the student's own upload, so it must be of the same kind."""
    page = feedback(sheet, row)
    if row.reply_suffix == ".ipynb":
        shown = nbformat.v4.new_output("display_data", {"text/html": page[page.index("<h1>") :]})
        cell = nbformat.v4.new_code_cell("# Your feedback", id="feedback", outputs=[shown])
        page = nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))
    elif row.reply_suffix == ".zip":
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("feedback.html", page)
        return content.getvalue()
    return page.encode()
