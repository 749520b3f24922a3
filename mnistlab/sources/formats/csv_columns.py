"""Which column of a table is the label, and which are the pixels."""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from mnistlab.data.arrays import is_square
from mnistlab.data.labels import INDEX_TITLES, LABEL_TITLES
from mnistlab.errors import DataError

# Titles that give a pixel's place, such as x3y5 or row5_col3, with each number made a 0.
_COLUMN_FIRST = re.compile(r"(x|c|col|column)[\W_]*0[\W_]*(y|r|row)[\W_]*0")
_ROW_FIRST = re.compile(r"(y|r|row)[\W_]*0[\W_]*(x|c|col|column)[\W_]*0|0x0")


class Columns(NamedTuple):
    """The positions of the pixels in order, the images' shape, and where the label is.

    `labels` holds no position, one, or the two ends of the row: then one of those is the label,
    and the other is a pixel that `pixels` leaves out.
    """

    pixels: list[int]
    shape: tuple[int, int]
    labels: list[int]


def columns_from_header(header: list[str], name: str, label_column: str | None) -> Columns:
    """Read the layout from names such as `label,pixel0,...` or `label,1x1,...`."""
    titles = [title.strip().lower() for title in header]
    patterns = [re.sub(r"\d+", "0", title) for title in titles]
    counts = Counter(pattern for pattern in patterns if "0" in pattern)
    pattern = max(counts, key=counts.__getitem__, default="0")
    pixels = [n for n, own in enumerate(patterns) if own == pattern]
    others = sorted({*range(len(titles))} - {*pixels})
    labels = [n for n in others if titles[n] not in INDEX_TITLES]
    if label_column and others:
        row = labels if len(labels) > 1 else sorted(pixels + (labels or others))
        end = row[0 if label_column == "first" else -1]
        if end in others:
            labels = [end]
        elif labels:
            raise DataError(
                f"label_column is {label_column!r}, but the header of {name} says that the label "
                f"is {header[labels[0]]!r}. Leave the option out, or correct the header."
            )
    elif len(labels) > 1:
        labels = [n for n in labels if titles[n] in LABEL_TITLES] or labels
    if len(labels) > 1:
        raise _in_doubt(name, f"it could be any of {[header[n] for n in labels[:5]]}")

    numbers = {n: [int(digits[:9]) for digits in re.findall(r"\d+", titles[n])] for n in pixels}
    if len(pixels) > 1 and len(numbers[pixels[0]]) == 2:
        if _COLUMN_FIRST.search(pattern):
            numbers = {n: pair[::-1] for n, pair in numbers.items()}
        elif numbers[pixels[0]][1:] == numbers[pixels[1]][1:] and not _ROW_FIRST.search(pattern):
            raise DataError(
                f"The header of {name} goes {header[pixels[0]]}, {header[pixels[1]]}, which does "
                "not say which number is the row. Name the columns like x0y0,x1y0 or 1x1,1x2."
            )
    ordered = sorted(pixels, key=numbers.__getitem__)  # As text, pixel10 would precede pixel2.
    height = width = math.isqrt(len(pixels))
    if pixels and len(numbers[pixels[0]]) == 2:
        height, width = (len(set(side)) for side in zip(*numbers.values(), strict=True))
    if pixels and height * width == len(pixels) == len({titles[n] for n in pixels}):
        return Columns(ordered, (height, width), labels)
    if labels:
        raise _no_shape(name, len(pixels))
    return _label_at_an_end(ordered, name)  # The label's title is numbered like the others.


def id_column(header: list[str]) -> int | None:
    """The column that names the rows. One that a spreadsheet or pandas added only counts them."""
    named = (n for n, title in enumerate(header) if title.strip().lower() in ("id", "imageid"))
    return next(named, None)


def columns_from_values(rows: list[list[str]], name: str, label_column: str | None) -> Columns:
    """Work out the layout of a table with no header, from a sample of its rows."""
    width = len(rows[0])
    first = [value for row in rows if (value := as_number(row[0])) is not None]
    counts_up = first == sorted(set(first)) and len(first) == len(rows)
    counts_rows = counts_up and len(rows) > 10 and first[-1] - first[0] == len(rows) - 1
    if is_square(width) or (is_square(width - 1) and counts_rows and not label_column):
        side = math.isqrt(width)
        return Columns([*range(width - side * side, width)], (side, side), [])
    has_index = (counts_up or not first) and is_square(width - 2) and not is_square(width - 1)
    return _label_at_an_end([*range(has_index, width)], name)


def _label_at_an_end(positions: list[int], name: str) -> Columns:
    if not is_square(len(positions) - 1):
        raise _no_shape(name, max(len(positions) - 1, 0))
    side = math.isqrt(len(positions) - 1)
    return Columns(positions[1:-1], (side, side), [positions[0], positions[-1]])


def find_label_end(first: list[str], between: np.ndarray, last: list[str], name: str) -> str:
    """Say whether the label is "first" or "last". The other end is a corner of the image.

    It is the end that holds words, or else the one without which an image's first and last pixels
    are nearly always equal, as two corners of the background are.
    """
    starts, ends = (np.array([*map(as_number, cells)], dtype=float) for cells in (first, last))
    is_first, is_last = np.isnan(starts).mean() > 0.5, np.isnan(ends).mean() > 0.5
    if not (is_first or is_last) and between.size:
        is_first = np.mean(between[:, 0] == ends) >= 0.75
        is_last = np.mean(starts == between[:, -1]) >= 0.75
    if is_first == is_last:
        raise _in_doubt(name, "it has no header that names one, and its corners do not settle it")
    return "first" if is_first else "last"


def as_number(cell: str) -> float | None:
    """The number in a cell, written with a decimal point or a decimal comma."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _no_shape(name: str, pixels: int) -> DataError:
    return DataError(
        f"{name} has {pixels} columns of pixels in its first row, which make no square image. If "
        "none is missing, give the shape with a header such as label,1x1,1x2,... (row x column)."
    )


def _in_doubt(name: str, reason: str) -> DataError:
    return DataError(
        f"The label column of {name} is in doubt: {reason}. "
        "Say which with label_column='first' or 'last' (--label-column)."
    )
