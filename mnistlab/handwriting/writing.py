"""Finding what is written in a picture, by running each stage in turn."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PIL import Image

from mnistlab.handwriting.doubts import CLOSE, STRAY, doubts_about
from mnistlab.handwriting.grouping import cut_apart
from mnistlab.handwriting.ink import contrast_with_paper, find_ink, roughness
from mnistlab.handwriting.marks import Mark, Page
from mnistlab.handwriting.masks import bounds, patches
from mnistlab.handwriting.rows import find_marks, in_rows, sort_marks
from mnistlab.handwriting.ruling import erase_ruling
from mnistlab.handwriting.sheet import find_sheet

_WORKING_SIDE = 1280  # Larger pictures are shrunk to about this, which also calms their noise.
_MOST_CUTS = 20  # Looking for a cut is slow, and a page with more odd marks than this is text.
_SLIGHT_TILT = math.radians(4)  # People's digits lean by more, and turning them blurs them.


@dataclass
class Writing:
    """The marks in a picture, in reading order, and the doubt about each that cannot be read."""

    rows: list[list[Mark]]
    unreadable: dict[Mark, str]
    factor: int  # How many of the picture's pixels make the side of one of a mark's.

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
        close = [CLOSE for first, second in pairs if first.distance(second) < 0.04 * first.height]
        return list(dict.fromkeys([*self.unreadable.values(), *close]))


def find_writing(picture: Image.Image, name: str, of_digits: bool = True) -> Writing:
    """What is written. Unless it is `of_digits`, marks are not cut, nor judged by their shape."""
    factor = math.ceil(max(picture.size) / _WORKING_SIDE)
    digits, strays = sort_marks(*find_marks(_as_page(picture.reduce(factor)), name))
    if of_digits and sum(mark.is_several for mark in digits) <= _MOST_CUTS:
        digits = [part for mark in digits for part in cut_apart(mark)]
    doubts = doubts_about(digits) if of_digits else {}
    return Writing(in_rows(digits, strays), dict.fromkeys(strays, STRAY) | doubts, factor)


def _as_page(picture: Image.Image) -> Page:
    on_sheet, tilt = find_sheet(picture)
    contrast, paper = contrast_with_paper(picture, on_sheet)
    box = bounds(on_sheet)
    erased, tilt_of_lines = erase_ruling((contrast * on_sheet)[box], on_sheet[box])
    np.copyto(contrast[box], erased, where=on_sheet[box])
    # What seemed the edge of a sheet may be a fold or a shadow, with more of the page beyond it.
    if not on_sheet.all():
        contrast, _ = erase_ruling(contrast, np.ones_like(on_sheet))
    inked = find_ink(contrast, paper, on_sheet)
    page = Page(contrast, inked, roughness(contrast, paper, inked))
    beyond = (Mark(points, page) for points in patches(inked & ~on_sheet))
    digits_beyond = (it.clarity > 8 and it.is_sure and it.height > 7 * it.pen for it in beyond)
    inked_beyond = (inked & ~on_sheet).sum() / max(1, (~on_sheet).sum())
    if inked_beyond < 0.15 and any(digits_beyond):
        tilt = 0.0
    elif inked_beyond > 0.04:  # A desk with a pattern.
        page = replace(page, inked=inked & on_sheet)
    tilt = tilt or tilt_of_lines
    return replace(page, tilt=tilt if abs(tilt) > _SLIGHT_TILT else 0.0)
