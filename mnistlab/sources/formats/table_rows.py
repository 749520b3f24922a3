"""The rows of a CSV file, as people and spreadsheets save it."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from mnistlab.errors import DataError
from mnistlab.sources.formats.unread_forms import require_readable

Row = tuple[int, list[str]]  # The number of its line, and its cells.

_LINE = re.compile(r"[^\r\n]*(\r\n?|\n|\Z)")


def read_rows(content: bytes, name: str) -> Iterator[Row]:
    """Each row that holds anything."""
    from bs4 import UnicodeDammit  # Slow to import, and most sources hold no text.

    require_readable(name, content[:512])
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    if not str(decoded.original_encoding).startswith("utf"):
        warnings.warn(
            f"{name} was read as {decoded.original_encoding}. If its letters come out wrong, "
            "save it as CSV UTF-8.",
            stacklevel=1,
        )
    return _rows(decoded.unicode_markup or "", name)


def trimmed(row: Row) -> Row:
    """`row` without the empty cells that a spreadsheet has padded it with."""
    while not row[1][-1].strip():
        row[1].pop()
    return row


def _rows(text: str, name: str) -> Iterator[Row]:
    # Of two that do equally well the first is taken, since a comma may be a decimal comma.
    reader = _reader(text, max("\t;|, ", key=lambda mark: _rows_of_one_width(text, mark)))
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(f"{name}, line {reader.line_num}, is not CSV: {error}.") from None


def _rows_of_one_width(text: str, delimiter: str) -> float:
    """How many of the first rows `delimiter` splits into the same number of cells."""
    widths = Counter[int]()
    with suppress(csv.Error):
        widths.update(map(len, islice(_reader(text, delimiter), 20)))
    fewest = 4 if delimiter == " " else 2  # A name may well hold a space or two.
    counts = (count for width, count in widths.items() if width >= fewest)
    return max(counts, default=0.5 if delimiter == "," else 0)


def _reader(text: str, delimiter: str) -> Any:
    lines = (line[0] for line in _LINE.finditer(text))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter == " ", strict=True)
