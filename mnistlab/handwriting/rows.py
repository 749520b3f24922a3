"""Choosing the marks that are writing, and putting them in reading order."""

from mnistlab.errors import DataError
from mnistlab.handwriting.grouping import join_strokes
from mnistlab.handwriting.marks import Mark
from mnistlab.handwriting.masks import patches
from mnistlab.handwriting.page import Page

_MOST_STROKES = 600  # Any more are the smallest, and are taken for specks.


def find_marks(page: Page, name: str) -> list[Mark]:
    """Everything that may be ink, with the strokes of each digit joined."""
    found = [it for points in patches(page.inked) if (it := Mark(points, page)).strength > 0.25]
    if any(mark.is_curved for mark in found[_MOST_STROKES:]):
        raise DataError(f"{name} has over {_MOST_STROKES} marks. Photograph a part of it.")
    # A trace of a crease or a line is kept apart, so that it cannot spoil the digit beside it.
    strokes = [mark for mark in found[:_MOST_STROKES] if mark.strength > 0.65]
    traces = [mark for mark in found[:_MOST_STROKES] if mark.strength <= 0.65 and mark.size > 4]
    return join_strokes(strokes) + join_strokes(traces)


def sort_marks(marks: list[Mark]) -> tuple[list[Mark], list[Mark]]:
    """The marks of a digit's size, and the smaller ones. Specks and surroundings are left out."""
    if not (examples := _examples(marks)):
        return [], []
    height = min(min(mark.size, 1.5 * mark.height) for mark in examples)
    area = min(mark.area for mark in examples)
    digits, small = list[Mark](), list[Mark]()
    for mark in _written(marks, examples):
        shortest = height * (0.7 if mark.is_straight else 0.4)  # Any scrap of a stroke is like a 1.
        is_large = mark in examples or (mark.height >= shortest and mark.area >= area / 25)
        (digits if is_large else small).append(mark)

    strays = []
    for mark in small:
        nearest = min(digits, key=mark.gap)
        # A stroke that has come well away from its digit still lies over it, or near its top.
        in_line = mark.shared_width(nearest) > 0 or mark.bottom < nearest.top + nearest.height / 3
        if mark.size < nearest.size / 5 or mark.area < nearest.area / 16:  # Perhaps a speck.
            strays += [mark] if mark.is_sure or _is_point(mark, digits) else []
        elif in_line and mark.gap(nearest) < 0.35 * nearest.size:
            digits[digits.index(nearest)] = nearest + mark
        elif mark.gap(nearest) < nearest.size or mark.height > 3 * mark.pen:
            strays.append(mark)
    return digits, strays


def _examples(marks: list[Mark]) -> list[Mark]:
    """The plainest digits, which show how small this page's writing may be."""
    plain = [it for it in marks if it.strength > 0.5 and it.size >= max(5, 2.6 * it.pen)]
    sure = [mark for mark in plain if mark.is_sure and mark.is_plain_ink] or plain[:1]
    # Crumbs can look like digits too, but only far smaller ones.
    tallest = max((mark.height for mark in sure), default=0)
    return [mark for mark in sure if mark.height > tallest / 4.5]


def _written(marks: list[Mark], examples: list[Mark]) -> list[Mark]:
    """The marks that are surely a digit, or plainly a pen's line, or lie in a row with a digit."""
    sure = [mark for mark in marks if mark.is_sure or mark in examples]
    pen, tallest = max(it.pen for it in examples), max(it.height for it in examples)

    def is_line(mark: Mark) -> bool:
        is_strip_of_desk = mark.meets_the_frame and mark.size > 3 * tallest
        may_be_digits = mark.is_plain_ink and mark.as_digit + mark.as_several > 0.5
        is_ink = may_be_digits or mark.strength > 0.96
        return is_ink and mark.pen < 2 * pen and not is_strip_of_desk

    return [it for it in marks if it in sure or is_line(it) or _is_in_a_row(it, sure)]


def _is_in_a_row(mark: Mark, digits: list[Mark]) -> bool:
    """Whether a mark lies where the next digit might. Surer ink may lie further off."""
    return any(
        mark.shared_height(digit) > 0.5 * min(mark.height, digit.height)
        and mark.gap(digit) < 6 * mark.strength * digit.height
        and (mark.is_plain_ink or 0.5 < mark.height / digit.height < 1.5)
        for digit in digits
    )


def _is_point(mark: Mark, digits: list[Mark]) -> bool:
    """Whether a mark may be a decimal point or a comma, without which 3.5 would be read as 35."""
    beside = [
        digit
        for digit in digits
        if abs(mark.bottom - digit.bottom) < digit.height / 4
        and mark.gap(digit) < digit.height
        and mark.area > digit.area / 40
    ]
    return {digit.left < mark.left for digit in beside} == {True, False}


def in_rows(digits: list[Mark], strays: list[Mark]) -> list[list[Mark]]:
    """The marks in rows, from the top and from the left."""
    rows: list[list[Mark]] = []
    for digit in sorted(digits, key=_middle):
        # Each is compared with the end of a row, so that a row may climb or sink as it goes.
        row = max(rows, key=lambda row: digit.shared_height(row[-1]), default=None)
        if row and digit.shared_height(row[-1]) > 0.25 * min(digit.height, row[-1].height):
            row.append(digit)
        else:
            rows.append([digit])
    rows.sort(key=lambda row: row[0].top)
    for mark in strays:
        min(rows, key=lambda row: min(map(mark.gap, row))).append(mark)
    return [sorted(row, key=_middle) for row in rows]


def _middle(mark: Mark) -> float:
    return mark.left + mark.right
