"""Why a mark may be no readable digit. Each doubt is the rest of a sentence about the picture."""

from itertools import pairwise

import numpy as np
from PIL import Image

from mnistlab.handwriting.marks import Mark
from mnistlab.handwriting.resemblance import PASSABLE

CUT = "has writing that runs off the edge. Leave some paper all around the digits."
STRAY = "has small marks that are not digits, such as a point or a dash."
CROWDED = (
    "has a mark too wide or too tangled for one digit: perhaps digits that touch, a word or a "
    "scribble. Leave a gap between digits."
)
CLOSE = "has marks that touch, or nearly. They were read as two digits, but they may be one."
UNLIKE = "has a mark that is unlike any digit: perhaps a letter or a sign."
WORD = "has marks that look like the letters of a word. Only digits can be read."
BLOT = "has a mark too solid for a digit: perhaps a blot, a shadow or an object."
TINY = "has a digit too small to read well. Move closer, or write larger."


def doubts_about(row: list[Mark]) -> dict[Mark, str]:
    """The doubt about each mark of a row that cannot be read."""
    if _is_word(row):
        return dict.fromkeys(row, WORD)
    return {mark: doubt for mark in row if (doubt := _doubt_about(mark))}


def _is_word(row: list[Mark]) -> bool:
    """Whether marks are close-set, and are mostly unlike digits, or square as small letters are."""
    gaps = [before.distance(after) / before.height for before, after in pairwise(row)]
    if len(row) < 3 or np.median(gaps) > 0.22:
        return False
    plain = sum(mark.is_sure for mark in row) / max(1, sum(mark.is_curved for mark in row))
    is_square = np.median([mark.width / mark.height for mark in row]) > 0.78
    return bool(plain <= 0.5 and (is_square or sum(mark.resemblance < 0.85 for mark in row) > 1))


def _doubt_about(mark: Mark) -> str:
    """The limits were set on MNIST's training digits."""
    height, width = mark.ink.shape
    if height < 8:
        return TINY
    if mark.meets_the_frame and height < 0.75 * len(mark.page.inked):  # Or it is closely cropped.
        return CUT
    if mark.is_sure:
        return ""
    if mark.pen > height / 3.3 or (width > height / 2 and (mark.ink > 0.3).mean() > 0.8):
        return BLOT
    widest, most_crowded = (1.7, 2.15) if mark.resemblance < 0.85 else (2, 2.6)
    if width > widest * height or _crowding(mark.ink) + 2 * mark.pen / height > most_crowded:
        return CROWDED
    if width > 1.1 * height and mark.resemblance < 0.8:
        return CROWDED
    return UNLIKE if mark.resemblance < PASSABLE else ""


def _crowding(ink: np.ndarray) -> float:
    """How many strokes a row of pixels meets on average, with a third counting extra."""
    # Shrinking first keeps the grain of a pencil from counting as many strokes.
    smooth = np.asarray(Image.fromarray(ink).reduce(max(1, len(ink) // 40)))
    solid = smooth > 0.4 * smooth.max()
    strokes = np.diff(solid, axis=1, prepend=False, append=False).sum(axis=1) // 2
    return float(strokes.mean() + (strokes > 2).mean() / 2)
