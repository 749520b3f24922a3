"""Images as rows of a CSV file, as Kaggle publishes them and as spreadsheets save them."""

import warnings
from array import array
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import Any

import numpy as np

from mnistlab.errors import DataError
from mnistlab.sources.formats.csv_columns import (
    Columns,
    as_number,
    columns_from_header,
    columns_from_values,
    find_label_end,
    id_column,
)
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.label_tables import Cell, as_labels, labels_in_order, partner_of
from mnistlab.sources.formats.parts import Examples, Faults, Part, Request
from mnistlab.sources.formats.table_rows import Row, read_rows, trimmed
from mnistlab.sources.formats.unread_forms import unread_form

_SAMPLE_ROWS, _SAMPLE_BYTES = 100, 2**24
_NARROW = 48  # Beside other files, a table with no more columns is not one of images.
# Several times quicker than parsing.
_BYTES = {f"{space}{value}": value for value in range(256) for space in ("", " ")}


def is_text(entry: Entry) -> bool:
    """Whether a file could be a table, whatever it is called."""
    is_plain = b"\0" not in entry.head or entry.head.startswith((b"\xff\xfe", b"\xfe\xff"))
    return is_plain and not unread_form(entry.name, entry.head)


def find_tables(
    entries: list[Entry], request: Request, faults: Faults, alone: bool
) -> tuple[list[Part], list[Entry]]:
    """A part for each table whose first rows are rows of pixels; and the narrow tables."""
    wide, narrow = [], []
    for entry in entries:
        try:
            header, sample = _first_rows(entry)
            # The usual width, so that a short first row is the one that gets the blame.
            width = len(header) or mode([*map(len, sample)] or [0])
            if width <= _NARROW and not alone:
                narrow.append(entry)
                continue
            if not sample:
                raise DataError(f"{entry.name} has no rows of pixels.")
            if header:
                columns = columns_from_header(header, entry.name, request.label_column)
            else:
                whole = [cells for cells in sample if len(cells) == width]
                columns = columns_from_values(whole, entry.name, request.label_column)
            wide.append((entry, columns, width))
        except DataError as error:
            if alone or entry.suffix in (".csv", ".tsv"):
                faults.setdefault(entry, error)
    return [_part(*table, narrow, request) for table in wide], narrow


def _first_rows(entry: Entry) -> tuple[list[str], list[list[str]]]:
    with entry.open() as stream, warnings.catch_warnings(action="ignore"):
        start = stream.read(_SAMPLE_BYTES)
        header, rows = _table(start, entry.name)
    sample = [cells for _, cells in islice(rows, _SAMPLE_ROWS)]
    return header, sample[:-1] if len(start) == _SAMPLE_BYTES else sample


def _part(
    entry: Entry, columns: Columns, width: int, narrow: list[Entry], request: Request
) -> Part:
    roles = {entry: "images and labels" if columns.labels else "images"}
    if not columns.labels and (partner := partner_of(entry, narrow)):
        roles[partner] = "labels"
    part: Part = Part("CSV", entry.split, roles, lambda: _read(part, columns, width, request))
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
    header, rows = _table(files[0].read(), name)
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
        part.remark = f"the label is the {end} column"
        values = [[_pixel(cell, name, request)] for cell in kept.pop(1 if end == "first" else 0)]
        corner = _narrowed(np.array(values, np.float32))
        images = np.hstack([images, corner] if end == "first" else [corner, images])
    if len(files) == 2:
        kept = [labels_in_order(files[1], count, bool(header))]
    labels = as_labels(kept[0], files[-1].name) if kept else None
    return images.reshape(count, *columns.shape), labels


def _narrowed(pixels: np.ndarray) -> np.ndarray:
    """As bytes, if that loses nothing."""
    if pixels.dtype == np.uint8:
        return pixels
    narrow = pixels.clip(0, 255).astype(np.uint8)
    return narrow if np.array_equal(narrow, pixels) else pixels


def _table(content: bytes, name: str) -> tuple[list[str], Iterator[Row]]:
    """A table's header, if it has one, and its rows of data."""
    rows = map(trimmed, read_rows(content, name))
    header, sample = _beginning(list(islice(rows, _SAMPLE_ROWS)))
    # Files that were joined end to end repeat their header.
    return header, (row for row in chain(sample, rows) if row[1] != header)


def _beginning(rows: list[Row]) -> tuple[list[str], list[Row]]:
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
    return header, []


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
