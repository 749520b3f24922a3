"""Finding what is written in a picture, by running each stage in turn."""

from dataclasses import dataclass
from itertools import pairwise

from PIL import Image

from mnistlab.handwriting.doubts import CLOSE, STRAY, doubts_about
from mnistlab.handwriting.grouping import cut_apart
from mnistlab.handwriting.marks import Mark
from mnistlab.handwriting.masks import patches
from mnistlab.handwriting.page import Page, as_page
from mnistlab.handwriting.rows import find_marks, in_rows, sort_marks

_GLANCE_SIDE, _WORKING_SIDE = 256, 1280
_BEST_HEIGHT = 70  # In pixels. Most digits that the network learned from were no taller.
_MOST_CUTS = 20  # Looking for a cut is slow, and a page with more odd marks than this is text.


@dataclass
class Writing:
    """The marks in a picture, in reading order, and the doubt about each that cannot be read."""

    rows: list[list[Mark]]
    unreadable: dict[Mark, str]
    was_cut: bool  # Whether any of the digits were cut apart.

    @property
    def marks(self) -> list[Mark]:
        return [mark for row in self.rows for mark in row]

    @property
    def digits(self) -> list[Mark]:
        """The marks of a digit's size, readable or not."""
        return [mark for mark in self.marks if self.unreadable.get(mark) != STRAY]

    @property
    def doubts(self) -> list[str]:
        """Each reason that the picture may be misread, once."""
        pairs = [pair for row in self.rows for pair in pairwise(row)]
        is_close = any(first.distance(second) < 0.04 * first.height for first, second in pairs)
        close = [CLOSE] if is_close or self.was_cut else []
        return list(dict.fromkeys([*self.unreadable.values(), *close]))


def find_writing(picture: Image.Image, name: str, of_digits: bool = True) -> Writing:
    """What is written. Unless it is `of_digits`, marks are not cut, nor judged by their shape."""
    digits, strays = sort_marks(find_marks(_page_of(picture), name))
    count = len(digits)
    if of_digits and sum(mark.is_several for mark in digits) <= _MOST_CUTS:
        digits = [part for mark in digits for part in cut_apart(mark)]
    doubts = dict.fromkeys(strays, STRAY) | (doubts_about(digits) if of_digits else {})
    return Writing(in_rows(digits, strays), doubts, was_cut=len(digits) > count)


def _page_of(picture: Image.Image) -> Page:
    """The ink, at a size that suits the writing. A glance shows how large that is."""
    glance = as_page(picture, _GLANCE_SIDE)
    if max(picture.size) <= _GLANCE_SIDE:
        return glance
    marks = [Mark(points, glance) for points in patches(glance.inked)[:30]]
    marks = [mark for mark in marks if mark.size > 6 and mark.strength > 0.15]
    heights = [mark.height for mark in marks if mark.is_plain_ink and mark.as_digit > 0.9]
    # Anything but a plain digit may be finer writing, which needs a closer look.
    least = _GLANCE_SIDE if len(heights) == len(marks) else _WORKING_SIDE / 2
    side = max(least, _GLANCE_SIDE * _BEST_HEIGHT / min(heights, default=1))
    return glance if side == _GLANCE_SIDE else as_page(picture, min(side, _WORKING_SIDE))
