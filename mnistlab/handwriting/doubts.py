"""Why a mark may be no readable digit. Each doubt is the rest of a sentence about the picture."""

from itertools import permutations

from mnistlab.handwriting.marks import Mark

CUT = "has writing that runs off the edge. Leave some paper all around the digits."
STRAY = "has small marks that are not digits, such as a point or a dash."
CROWDED = "has digits that touch, or a scribble. Leave a gap between digits."
CLOSE = "has marks that touch, or nearly. They were read as two digits, but they may be one."
NESTED = "has one mark inside another: perhaps a digit in a ring, or one drawn in outline."
UNLIKE = "has a mark that is unlike any digit: perhaps a letter, a sign, a scribble or a blot."
FAINT = "has a mark that may be faint ink, or a crease or a pattern. Use a darker pen."
TINY = "has a digit too small to read well. Move closer, or write larger."


def doubts_about(digits: list[Mark]) -> dict[Mark, str]:
    """The doubt about each of these marks that cannot be read."""
    doubts = {mark: doubt for mark in digits if (doubt := _doubt_about(mark))}
    for outer, inner in permutations([mark for mark in digits if mark not in doubts], 2):
        is_between = outer.top < inner.top and inner.bottom < outer.bottom
        if is_between and outer.left < inner.left and inner.right < outer.right:
            doubts[outer] = doubts[inner] = NESTED
    return doubts


def _doubt_about(mark: Mark) -> str:
    if len(mark.ink) < 8:
        return TINY
    is_closely_cropped = mark.height > 0.7 * len(mark.page.inked)  # As MNIST's own images are.
    if mark.meets_the_frame and not is_closely_cropped:
        return CUT
    if not mark.is_plain_ink:
        return FAINT
    if mark.is_several:
        return CROWDED
    return UNLIKE if mark.as_digit < 0.3 else ""
