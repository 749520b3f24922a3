"""From a drawing or a photo to images made the way MNIST's were."""

import warnings
from typing import Any

import numpy as np

from mnistlab._limits import enough_memory
from mnistlab.data import Dataset
from mnistlab.errors import DataError
from mnistlab.handwriting.pictures import as_picture, flatten
from mnistlab.handwriting.writing import Writing, find_writing
from mnistlab.idx.streams import name_of


def prepare_digits(picture: Any, name: str = "") -> np.ndarray:
    """Turn a picture (a path, bytes, stream, Pillow image or array) into uint8 (count, 28, 28).

    There is an image for each digit, row by row, made as `prepare_digit` describes. What may be
    misread gets a warning. `name` is what a message calls the picture.
    """
    writing = writing_in(picture, name or name_of(picture, otherwise="The picture"))
    return np.array([digit.image for digit in writing.digits])


def prepare_digit(picture: Any, name: str = "") -> np.ndarray:
    """Turn a picture of one digit (a path, bytes, Pillow image or array) into uint8 (28, 28).

    The result has bright ink on 0, strokes of MNIST's weight, a longer side of 20 pixels, and
    its centre of mass at (14, 14). What may be misread gets a warning, and so does a picture of
    several digits. `name` is what a message calls the picture.
    """
    name = name or name_of(picture, otherwise="The picture")
    main, *others = sorted(writing_in(picture, name).digits, key=lambda digit: -digit.area)
    if others:
        warnings.warn(
            f"{name} seems to hold {1 + len(others)} digits, not one. prepare_digits reads each.",
            stacklevel=2,
        )
    # The caller expects one digit, so the marks near the largest may be its strokes.
    return sum((mark for mark in others if mark.gap(main) < main.size / 2), start=main).image


def load_sheet(picture: Any) -> Dataset:
    """Turn a photo of ten rows, with 0s in the first and 9s in the last, into a labelled dataset.

    The rows may be of any length. A mark that cannot be read is left out, with a warning.
    """
    name = name_of(picture, otherwise="The picture")
    writing = writing_in(picture, name)
    rows = [[mark.image for mark in row if mark not in writing.unreadable] for row in writing.rows]
    if len(rows) != 10 or not all(rows):
        raise DataError(
            f"{name} needs ten rows, one for each digit from 0 to 9. The digits found in each row "
            f"number {[len(row) for row in rows]}. Keep the rows level and apart, and write "
            "nothing else. `mnistlab predict PHOTO --marked found.png` shows what was found."
        )
    if writing.unreadable:
        left_out = len(writing.unreadable)
        warnings.warn(f"Marks of {name} that were left out: {left_out}.", stacklevel=2)
    sheet = Dataset(np.concatenate(rows), np.repeat(range(10), [len(row) for row in rows]))
    sheet.preparation = "digit"
    return sheet


def writing_in(picture: Any, name: str, of_digits: bool = True) -> Writing:
    """What is written, with a warning for each doubt. A dot or a blot alone counts as blank."""
    with enough_memory(name):
        writing = find_writing(flatten(as_picture(picture, name)), name, of_digits)
    if not writing.rows:
        raise DataError(
            f"{name} looks blank: no stroke stands out from the background. Draw a digit, in ink "
            "that contrasts with the paper."
        )
    for doubt in writing.doubts:
        warnings.warn(f"{name} {doubt}", stacklevel=3)
    return writing
