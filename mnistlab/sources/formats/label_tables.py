"""Labels in a table: beside the pixels, or in a table of their own, by order or by file name."""

import os
from collections import Counter

import numpy as np

from mnistlab.data.labels import LABEL_TITLES
from mnistlab.errors import DataError
from mnistlab.sources.formats.csv_columns import as_number
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.hints import LABEL_WORDS, words_in
from mnistlab.sources.formats.table_rows import read_rows, trimmed

Cell = tuple[int, int, str]  # Its row's number, its place in the row, and its text.


def is_named_as_labels(table: Entry) -> bool:
    """Whether a table is called something like labels.csv or y_train.csv."""
    return not LABEL_WORDS.isdisjoint(words_in(table.parts[-1]))


def partner_of(images: Entry, tables: list[Entry]) -> Entry | None:
    """The one table that is named as the labels of the same split, or of the same dataset too."""
    named = [table for table in tables if is_named_as_labels(table) and table.split == images.split]
    named = [table for table in named if table.family == images.family] or named
    return named[0] if len(named) == 1 else None


def labels_in_order(table: Entry, count: int, images_have_header: bool) -> list[Cell]:
    """The labels of `count` images: one column, or two if the first counts the rows."""
    rows = [*map(trimmed, read_rows(table.read(), table.name))]
    if len(rows) > count and (images_have_header or rows[0][1][-1].lower() in LABEL_TITLES):
        del rows[0]
    before = [",".join(cells[:-1]) for _, cells in rows]
    counters = [[str(start + n) for n in range(count)] for start in (0, 1)]
    if before not in ([""] * count, *counters):
        raise DataError(
            f"{table.name} must be one column, with a label for each of the {count:,} images in "
            f"their order. It has {len(rows):,} rows."
        )
    return [(number, 0, cells[-1]) for number, cells in rows]


def labels_by_name(table: Entry, pictures: list[Entry]) -> dict[Entry, str]:
    """The label of each picture that a table names by its path, its name, or its name's stem.

    The labels are the column with a title such as `label`, or the second of two in labels.csv.
    """
    rows = [[cell.strip() for cell in cells] for _, cells in read_rows(table.read(), table.name)]
    if not rows:
        return {}
    titled = (n for cells in rows[:5] for n, it in enumerate(cells) if it.lower() in LABEL_TITLES)
    label = next(titled, 1 if is_named_as_labels(table) and len(rows[-1]) == 2 else None)
    if label is None or label >= len(rows[-1]):
        return {}
    rows = [cells for cells in rows if len(cells) == len(rows[-1])]
    for stems in (False, True):
        for column in set(range(len(rows[-1]))) - {label}:
            names = [cells[column].replace("\\", "/").removeprefix("./") for cells in rows]
            listed = dict(zip(names, (cells[label] for cells in rows), strict=True))
            found = {it: name for it in pictures for name in _names_of(it, stems) if name in listed}
            uses, given = Counter(found.values()), Counter(names)
            if twice := [name for name in uses if uses[name] > 1 or given[name] > 1]:
                raise DataError(f"{twice[0]} in {table.name} is not one picture with one label.")
            if found:
                return {picture: listed[name] for picture, name in found.items()}
    return {}


def _names_of(picture: Entry, stems: bool) -> list[str]:
    names = ["/".join(picture.parts[-length:]) for length in range(1, len(picture.parts) + 1)]
    return [os.path.splitext(name)[0] for name in names] if stems else names


def as_labels(cells: list[Cell], name: str) -> np.ndarray:
    """Class numbers or class names. One file holds one or the other."""
    _, _, first = cells[0]
    numbered = as_number(first) is not None
    for number, _, cell in cells:
        value = as_number(cell)
        is_number = value is not None and 0 <= value < 1e9 and value.is_integer()
        is_name = value is None and cell.strip() and len(cell) <= 255
        if not (is_number if numbered else is_name):
            other = "" if cell == first else f", and the first row of data has {first[:40]!r}"
            raise DataError(
                f"Row {number} of {name} has the label {cell[:40]!r}{other}. The labels must all "
                "be whole numbers from 0 up, or all be names."
            )
    *earlier, last = (cell.strip().lower() for _, _, cell in cells)
    if last in ("total", "sum", "average", "mean") and last not in earlier:
        raise DataError(f"The last row of {name} is the {last} of the others. Delete it.")
    return np.array([as_number(cell) if numbered else cell for _, _, cell in cells])
