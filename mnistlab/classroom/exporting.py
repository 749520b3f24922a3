"""Final marks: as a plain table, or filled into an LMS's own sheet; and the feedback as a zip."""

import csv
import io
import re
import warnings
import zipfile
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin
from traitlets import Bool, Unicode

from mnistlab._folders import store
from mnistlab.classroom.course.ledger import EXCUSED, MISSING, Weight
from mnistlab.classroom.course.lesson import Lesson, lessons_with_work
from mnistlab.classroom.course.tables import Value, as_csv, as_field, simplified
from mnistlab.classroom.marking.intake import MAY_BE_A_GROUPS
from mnistlab.classroom.migration import open_course
from mnistlab.classroom.reports import pages
from mnistlab.classroom.reports.results import sheet_of
from mnistlab.classroom.reports.sheet import Row, Sheet
from mnistlab.classroom.roster.class_list import ClassList, Entry, find_students, read_class_list
from mnistlab.classroom.roster.students import Register, full_name
from mnistlab.classroom.submissions.file_names import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from mnistlab.errors import DataError, SettingError

# The heading of a column that takes marks, with the assignment's title and perhaps its number.
_MARK_COLUMN = {
    MOODLE: r"(?i)(grade)",
    CANVAS: r"(.*) \((\d+)\)",
    BLACKBOARD: r"(.*?) *(?:\[Total Pts.*\] *)?\|(\d+)",
    BRIGHTSPACE: r"(.*) Points Grade(?: <.*>)?",
}


class FinalMarks(ExportPlugin):
    """nbgrader's export with written marks and penalties, and a blank where there is no mark."""

    sheet = Unicode(help="An LMS's sheet to fill in.").tag(config=True)
    column = Unicode(help="The title of its column for these marks.").tag(config=True)
    scale = Bool(help="Scale the marks to that column's maximum.").tag(config=True)
    missing_as_zero = Bool(help="Give 0 for a lesson that was not handed in.").tag(config=True)
    feedback = Unicode(help="A zip to write the feedback in.").tag(config=True)

    def export(self, gradebook: Gradebook) -> None:
        """Write the files. `totals` and `blank` then say what each student got, or why nothing."""
        course = open_course(Path(self.config.CourseDirectory.get("root", ".")))
        chosen = [Lesson(course, gradebook, name) for name in sorted(set(self.assignment))]
        self.sheets = [sheet_of(it) for it in chosen or lessons_with_work(course, gradebook)]
        if not self.sheets:
            raise DataError("Nothing has been handed in yet, so there are no marks.")
        # A lesson that is asked for by itself has nothing to be weighed against.
        weights = {it.lesson: it.points for it in gradebook.db.query(Weight) if len(chosen) != 1}
        self.points = [weights.get(sheet.lesson, sheet.max_final) for sheet in self.sheets]
        self.maximum, self.filled = sum(self.points), ""
        self.totals: dict[str, float | None] = {}
        self.blank: dict[str, str] = {}
        text = self._plain_table(gradebook)
        remarks = (it for sheet in self.sheets for row in sheet.rows for it in row.remarks)
        for remark in (it for it in remarks if self.missing_as_zero and MAY_BE_A_GROUPS in it):
            _warn(f"{remark} Until then they count as missing, and get 0.")
        if self.sheet:
            text = self._filled(read_class_list(Path(self.sheet)), Register(gradebook))
        store(Path(self.to or "marks.csv"), text.encode())
        if self.feedback:
            store(Path(self.feedback), _zipped_feedback(self.sheets))

    def _plain_table(self, gradebook: Gradebook) -> str:
        lessons = [sheet.lesson for sheet in self.sheets]
        table: list[list[Value]] = [["student", "name", "email", *lessons, "total", "max", "notes"]]
        rows = {(sheet.lesson, row.student): row for sheet in self.sheets for row in sheet.rows}
        for student in sorted(gradebook.students, key=lambda it: (it.id.casefold(), it.id)):
            marks, gaps, earned, possible = list[Value](), [], 0.0, 0.0
            for sheet, points in zip(self.sheets, self.points, strict=True):
                row = rows.get((sheet.lesson, student.id), Row(student.id, MISSING))
                mark = 0 if self.missing_as_zero and row.status == MISSING else sheet.final(row)
                marks.append(EXCUSED if row.status == EXCUSED else mark)
                if mark is not None:
                    earned += mark if points == sheet.max_final else mark * points / sheet.max_final
                    possible += points
                elif row.status != EXCUSED and (points or not sheet.max_final):
                    reason = row.status if sheet.score(row) is None else "awaiting teacher"
                    gaps.append(f"{sheet.lesson}: {reason}")
            if not (gaps or possible) and self.maximum:
                gaps = [EXCUSED]
            # The lessons that a student has done stand for those from which they are excused.
            total = None if gaps else round(earned * self.maximum / (possible or 1), 6)
            self.totals[student.id] = total
            if gaps:
                self.blank[student.id] = ", ".join(gaps)
            who = student.id, full_name(student), student.email
            table.append([*who, *marks, total, self.maximum, ", ".join(gaps)])
        return as_csv(table)

    def _filled(self, listing: ClassList, register: Register) -> str:
        column = self._column_in(listing)
        students = find_students(register, listing.entries)
        for entry, student in zip(listing.entries, students, strict=True):
            present, total = entry.line.fields[column].strip(), self.totals.get(student or "")
            if student is None:
                _warn(f"{entry.line.place}: {entry.name} is not known here, and was left alone.")
            elif total is None or present.upper() == "EX":  # Canvas's word for excused.
                if present:
                    _warn(f"{entry.line.place}: {student} keeps the {present} that is there.")
            else:
                mark = as_field(round(total * self._factor(listing, entry, column), 2))
                if present and re.sub(r"[.,]0*$|([.,]\d*?)0+$", r"\1", present) != mark:
                    _warn(f"{entry.line.place}: {student} goes from {present} to {mark}.")
                entry.line.fields[column] = mark
        marked = {student for student, total in self.totals.items() if total is not None}
        if absent := sorted(marked - set(students)):
            _warn(f"These have marks, but no row in {self.sheet}: {', '.join(absent)}.")
        # The other cells are the LMS's own, and go back to it exactly as they came.
        text = io.StringIO()
        csv.writer(text).writerows([listing.header, *(line.fields for line in listing.lines)])
        return text.getvalue()

    def _column_in(self, listing: ClassList) -> int:
        if listing.system not in _MARK_COLUMN:
            raise DataError(f"{self.sheet} is not a sheet from {', '.join(_MARK_COLUMN)}.")
        found = (
            (it, re.fullmatch(_MARK_COLUMN[listing.system], it.strip())) for it in listing.header
        )
        titles = {heading: match.groups() for heading, match in found if match}
        if not titles:
            raise DataError(f"{self.sheet} has no column for an assignment's marks.")
        wanted = self.column.casefold().split()
        chosen = [
            heading
            for heading, names in titles.items()
            if wanted in ([], *(it.casefold().split() for it in (heading, *names)))
        ]
        if len(chosen) != 1:
            choices = "; ".join(titles)
            raise SettingError(
                f"Say with --column which of these to fill, by its whole title: {choices}."
            )
        self.filled = chosen[0]
        return listing.header.index(chosen[0])

    def _factor(self, listing: ClassList, entry: Entry, column: int) -> float:
        """What to multiply by. 7 of 9 must not arrive as 7 of 100."""
        if listing.system == MOODLE:
            stated = [entry.line.get("maximum grade")]
        elif listing.system == CANVAS:
            points = (it for it in listing.lines if "pointspossible" in map(simplified, it.fields))
            stated = [line.fields[column] for line in points]
        else:
            stated = re.findall(
                r"(?:Total Pts: (?:up to )?|MaxPoints:)([\d.,]+)", listing.header[column]
            )
        if not any(stated):
            raise DataError(f"{self.sheet} does not give the column's maximum. Download it again.")
        maximum = entry.line.number(stated[0])
        if abs(maximum - self.maximum) < 0.005:
            return 1
        if not (self.scale and maximum and self.maximum):
            raise SettingError(
                f"The sheet's column is out of {maximum:g}, and the marks for "
                f"{', '.join(sheet.lesson for sheet in self.sheets)} are out of {self.maximum:g}. "
                "Choose the lessons with --lesson, or pass --scale."
            )
        return maximum / self.maximum


def _zipped_feedback(sheets: list[Sheet]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for sheet in sheets:
            for row in (row for row in sheet.rows if row.status not in (MISSING, EXCUSED)):
                # An LMS takes the first numbers between underscores for a student's and a file's.
                plain = f"{row.student.replace('_', '-')} {sheet.lesson.replace('_', '-')}"
                name = f"{row.reply_prefix}{sheet.lesson}" if row.reply_prefix else plain
                archive.writestr(
                    f"{name}-feedback{row.reply_suffix}", pages.feedback_for_an_lms(sheet, row)
                )
    return content.getvalue()


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
