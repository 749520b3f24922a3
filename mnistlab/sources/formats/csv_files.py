"""Images as rows of a CSV file, as Kaggle publishes them and as spreadsheets save them."""

import csv
import io
import json
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np

from mnistlab._limits import limits
from mnistlab.data.labels import LABEL_TITLES
from mnistlab.errors import DataError
from mnistlab.idx.header import starts_like_idx
from mnistlab.idx.signatures import impostor
from mnistlab.idx.streams import Stream
from mnistlab.idx.unread_forms import unread_form
from mnistlab.sources.formats.csv_columns import (
    Columns,
    as_number,
    columns_from_header,
    columns_from_values,
    find_label_end,
    id_column,
)
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.hints import LABEL_WORDS, words_in
from mnistlab.sources.formats.parts import Examples, Faults, Part, Request

Row = tuple[int, list[str]]  # Its number as a spreadsheet shows it, and its cells.
Cell = tuple[int, int, str]  # Its row's number, its place in the row, and its text.

_SAMPLE_ROWS = 100
_LONGEST_LINE = 2**24
_NARROW = 50  # A table with no more columns is seldom of images, when there is anything else.
_BYTES = {str(value): value for value in range(256)}  # Several times quicker than parsing.


def is_table(entry: Entry, alone: bool) -> bool:
    """Whether the file is named as a table, and is text. A .txt counts only if it is alone."""
    named = entry.suffix in (".csv", ".tsv") or (alone and entry.suffix == ".txt")
    return named and not starts_like_idx(entry.head)


def find_tables(entries: list[Entry], request: Request, faults: Faults, alone: bool) -> list[Part]:
    """A part for each table whose first rows are rows of pixels."""
    parts = []
    for entry in entries:
        width = 0
        try:
            with _opened(entry) as (header, rows):
                sample = [cells for _, cells in islice(rows, _SAMPLE_ROWS)]
            # The usual width, so that a short first row is the one that gets the blame.
            width = len(header) or mode(map(len, sample))
            if header:
                columns = columns_from_header(header, entry.name, request.label_column)
            else:
                whole = [cells for cells in sample if len(cells) == width]
                columns = columns_from_values(whole, entry.name, request.label_column)
        except DataError as error:
            if alone or width > _NARROW or (not width and (entry.split or not entry.family)):
                faults[entry] = error
            continue
        parts.append(_part(entry, columns, width, entries, request))
    return parts


def _part(
    entry: Entry, columns: Columns, width: int, tables: list[Entry], request: Request
) -> Part:
    roles = {entry: "images and labels" if columns.labels else "images"}
    partners = [
        other
        for other in tables
        if (other.split, other.family) == (entry.split, entry.family)
        and LABEL_WORDS.intersection(words_in(other.parts[-1]))
    ]
    if not columns.labels and len(partners) == 1 and partners != [entry]:
        roles[partners[0]] = "labels"
    part: Part = Part("CSV", entry.split, roles, lambda: _read(part, columns, width, request))
    part.is_slight = width <= _NARROW
    if not columns.labels and len(roles) == 1:
        counter = ", after one that counts the rows," if width > len(columns.pixels) else ""
        part.lacks_labels = (
            f"{entry.name} has {len(columns.pixels)} columns of pixels{counter} and no labels, "
            "like Kaggle's test.csv. 'mnistlab predict' reads such a file. For training, add a "
            "column called label, or pass label_column (--label-column) if there is one."
        )
    return part


def _read(part: Part, columns: Columns, width: int, request: Request) -> Examples:
    files, name = [*part.roles], part.entry.name
    pixels: array[Any] = array("B")
    kept: list[list[Cell]] = [[] for _ in columns.labels]
    with _opened(files[0]) as (header, rows):
        if (ids := id_column(header)) is not None:
            part.row_title, part.row_names = header[ids].strip(), []
        for number, cells in rows:
            if len(cells) != width:
                cause = "is short" if len(cells) < width else "is too long"
                raise DataError(
                    f"Row {number} of {name} {cause}: it has {len(cells)} values, and should have "
                    f"{width}."
                )
            try:
                row = bytes(map(_BYTES.__getitem__, map(cells.__getitem__, columns.pixels)))
                pixels.extend(array(pixels.typecode, row if pixels.typecode == "B" else [*row]))
            except KeyError:
                pixels = pixels if pixels.typecode == "f" else array("f", pixels)
                pixels.extend(_pixel((number, n, cells[n]), name, request) for n in columns.pixels)
            for column, position in zip(kept, columns.labels, strict=True):
                column.append((number, position, cells[position]))
            if ids is not None:
                part.row_names.append(cells[ids].strip())
    count = len(kept[0]) if kept else len(pixels) // len(columns.pixels)
    images: np.ndarray = _narrowed(np.asarray(pixels).reshape(count, len(columns.pixels)))

    if len(kept) == 2:  # One end of the row is the label, and the other is a corner of the image.
        first, last = ([text for _, _, text in column] for column in kept)
        end = request.label_column or find_label_end(first, images, last, name)
        part.remarks.append(f"the label is the {end} column")
        values = [[_pixel(cell, name, request)] for cell in kept.pop(1 if end == "first" else 0)]
        corner = _narrowed(np.array(values, np.float32))
        images = np.hstack([images, corner] if end == "first" else [corner, images])
    if len(files) == 2:
        kept = [_separate_labels(files[1], count, bool(header))]
    return images.reshape(count, *columns.shape), _labels(kept[0], files[-1].name) if kept else None


def _narrowed(pixels: np.ndarray) -> np.ndarray:
    """As bytes, if that loses nothing."""
    if pixels.dtype == np.uint8:
        return pixels
    narrow = pixels.clip(0, 255).astype(np.uint8)
    return narrow if np.array_equal(narrow, pixels) else pixels


@contextmanager
def _opened(entry: Entry) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """Yield a table's header, if it has one, and its rows of data."""
    with entry.open() as stream:
        if cause := impostor(stream.head) or unread_form(entry.name, stream.head):
            raise DataError(f"{entry.name} {cause}")
        rows = _rows(stream)
        header, sample = _beginning(list(islice(rows, _SAMPLE_ROWS)), entry.name)
        # Files that were joined end to end repeat their header.
        yield header, (row for row in chain(sample, rows) if row[1] != header)


def _rows(stream: Stream) -> Iterator[Row]:
    """The rows that hold anything, without the empty cells that spreadsheets pad them with."""
    lines = _lines(stream)
    first_lines = list(islice(lines, 20))
    text = "".join(first_lines)
    # Commas count for less, since each cell may have a decimal comma of its own.
    delimiter = max(";\t|,", key=lambda mark: text.count(mark) / (2 if mark == "," else 1))
    if text.count(delimiter) < text.count(" ") / 4:
        delimiter = " "
    reader = csv.reader(chain(first_lines, lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, start=1):
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield number, cells
    except csv.Error as error:
        raise DataError(f"Row {reader.line_num} of {stream.name} is not CSV: {error}.") from None


def _lines(stream: Stream) -> Iterator[str]:
    encoding = json.detect_encoding(stream.head)  # UTF-8 or UTF-16, with or without its mark.
    text = io.TextIOWrapper(io.BufferedReader(stream), encoding, errors="replace", newline="")
    total = 0
    while line := text.readline(_LONGEST_LINE):
        total += len(line)
        limits.enforce("unpacked_bytes", total, stream.name)
        if len(line) == _LONGEST_LINE:
            raise DataError(f"{stream.name} has a line of over 16 MB, so it is no table of images.")
        yield line


def _beginning(rows: list[Row], name: str) -> tuple[list[str], list[Row]]:
    """Pass over any title, and return the header, if there is one, and the rows after it."""
    widest = max((len(cells) for _, cells in rows), default=0)
    header: list[str] = []
    for position, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell.strip()]
        words = sum(as_number(cell) is None for cell in filled)
        if not header and len(filled) <= widest / 2 and words >= len(filled) / 2:
            continue
        # pandas numbers the columns that have no names. Past 255, those cannot be pixels.
        counted = [number for number in map(as_number, filled) if number is not None]
        numbered = len(counted) > 256 and set(np.diff(counted)) == {1}
        named = words > len(filled) / 2 or (words == 1 and "label" in map(str.lower, filled))
        if header and cells == header:
            continue
        if not (named or numbered) or header:
            return header, rows[position:]
        header = cells if words else []
    raise DataError(f"{name} has no rows of pixels.")


def _pixel(cell: Cell, name: str, request: Request) -> float:
    row, position, text = cell
    value = as_number(text)
    low, high = request.pixel_range or (0, 255)
    if value is None or not (0 <= value <= 255 or low <= value <= high):
        raise DataError(
            f"Row {row} of {name} has {text[:40]!r} in column {position + 1}, but a pixel is a "
            f"number in {low:g}..{high:g}. Correct it, or give the pixel_range (--pixel-range)."
        )
    return value


def _separate_labels(entry: Entry, count: int, images_have_header: bool) -> list[Cell]:
    """The labels in a table of their own: one column, or two if the first counts the rows."""
    with entry.open() as stream:
        rows = list(_rows(stream))
    if len(rows) > count and (images_have_header or rows[0][1][-1].lower() in LABEL_TITLES):
        del rows[0]
    before = [",".join(cells[:-1]) for _, cells in rows]
    counters = [[str(start + n) for n in range(count)] for start in (0, 1)]
    if before not in ([""] * count, *counters):
        raise DataError(
            f"{entry.name} must be one column, with a label for each of the {count:,} images in "
            f"their order. It has {len(rows):,} rows."
        )
    return [(number, 0, cells[-1]) for number, cells in rows]


def _labels(cells: list[Cell], name: str) -> np.ndarray:
    """Class numbers or class names. One file holds one or the other."""
    _, _, first = cells[0]
    numbered = as_number(first) is not None
    for number, _, cell in cells:
        value = as_number(cell)
        is_number = value is not None and 0 <= value < 1e9 and value.is_integer()
        is_name = value is None and cell.strip() and "\ufffd" not in cell and len(cell) <= 255
        if not (is_number if numbered else is_name):
            other = "" if cell == first else f", and the first row of data has {first[:40]!r}"
            raise DataError(
                f"Row {number} of {name} has the label {cell[:40]!r}{other}. The labels must all "
                "be whole numbers from 0 up, or all be names in UTF-8."
            )
    *earlier, last = (cell.strip().lower() for _, _, cell in cells)
    if last in ("total", "sum", "average", "mean") and last not in earlier:
        raise DataError(f"The last row of {name} is the {last} of the others. Delete it.")
    return np.array([as_number(cell) if numbered else cell for _, _, cell in cells])
