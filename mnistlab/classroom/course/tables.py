"""Tables for people: reading a CSV file as a spreadsheet saves it, and writing one for it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mnistlab._files import open_file
from mnistlab.errors import DataError, LimitError
from mnistlab.sources.formats.table_rows import read_rows

LARGEST_TABLE = 50 * 2**20

# Where a spreadsheet would see a formula start, an apostrophe marks it as text. Some split
# fields at semicolons and tabs too.
_FORMULA = re.compile(r"(?<![^;\t\r\n])(?=[\s\"]*[=+@-])")

Value = str | float | datetime | None


@dataclass(frozen=True)
class Line:
    """One row under the header. `place` names it in an error."""

    place: str
    headings: list[str]
    fields: list[str]

    def get(self, *headings: str) -> str:
        """The first value found under one of these headings, or ""."""
        wanted = [simplified(heading) for heading in headings]
        present = [heading for heading in wanted if heading in self.headings]
        if twice := [heading for heading in present if self.headings.count(heading) > 1]:
            raise DataError(f"{self.place}: two columns are called {twice[0]!r}. Delete one.")
        values = (self.fields[self.headings.index(heading)].strip() for heading in present)
        return next(filter(None, values), "")

    def number(self, text: str) -> float:
        """A mark or a maximum, with a decimal point or a decimal comma."""
        if not re.fullmatch(r"\+?(\d+|\d*\.\d+|\d+,\d\d?)([eE][+-]?\d\d?)?", text.strip()):
            raise DataError(f"{self.place}: {text!r} is not a number of points, such as 1.5.")
        return float(text.replace(",", "."))


def read_table(
    path: Path, is_header: Callable[[set[str]], bool], expected: str
) -> tuple[list[str], list[Line]]:
    """The first row that `is_header` accepts, given it simplified, and the rows below it."""
    with open_file(path) as file:
        content = file.read(LARGEST_TABLE + 1)
    if len(content) > LARGEST_TABLE:
        raise LimitError(f"{path} is larger than {LARGEST_TABLE // 2**20} MiB.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DataError(f"{path} is a workbook or a zip. Save the sheet as CSV UTF-8.")
    rows = read_rows(content, str(path))
    header = next((row for _, row in rows if is_header(set(map(simplified, row)))), None)
    if header is None:
        raise DataError(f"{path} has no header row that is known. Expected {expected}.")
    headings, lines = [simplified(heading) for heading in header], []
    for number, row in rows:
        place = f"{path}, line {number}"
        if "".join(row[len(header) :]).strip():
            raise DataError(f"{place} has more fields than the header has. Check its quotes.")
        if row != header:
            fields = [unicodedata.normalize("NFC", field) for field in row + [""] * len(header)]
            lines.append(Line(place, headings, fields[: len(header)]))
    return header, lines


def simplified(text: str) -> str:
    """Only the letters and digits, so that `E-mail` is `email`."""
    return re.sub(r"[\W_]", "", text.casefold())


def as_csv(rows: Iterable[Sequence[Value]]) -> str:
    """A table in which no text can be taken for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([as_field(value) for value in row] for row in rows)
    return text.getvalue()


def as_field(value: Value) -> str:
    """One value as `as_csv` writes it."""
    if isinstance(value, str):
        return _FORMULA.sub("'", value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return "" if value is None else f"{value:g}"
