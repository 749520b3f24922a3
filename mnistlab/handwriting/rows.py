"""Choosing the marks that are writing, and putting them in reading order."""

import numpy as np

from mnistlab.errors import DataError
from mnistlab.handwriting.grouping import join_strokes
from mnistlab.handwriting.marks import Mark, Page
from mnistlab.handwriting.masks import blurred, patches

_MOST_STROKES = 600  # Any more are the smallest, and are taken for specks.


def find_marks(page: Page, name: str) -> tuple[list[Mark], list[Mark]]:
    """The marks that are clearly on paper, and those that may be a fold, a pattern or a thumb."""
    found = [Mark(points, page) for points in patches(page.inked)]
    if any(mark.clarity > 6 and mark.is_curved for mark in found[_MOST_STROKES:]):
        raise DataError(f"{name} has over {_MOST_STROKES} marks. Photograph a part of it.")
    clutter = 255 * page.inked.astype(np.uint8)
    for mark in found[:_MOST_STROKES]:
        if mark.clarity > 3 or _is_fine_digit(mark):
            clutter[*mark.points.T] = 0
    # Part of a pattern may stand out by chance, but it has the rest of the pattern around it.
    clutter = np.maximum(clutter, blurred(clutter, max(clutter.shape) // 20))
    clear, doubtful = list[Mark](), list[Mark]()
    for mark in found[:_MOST_STROKES]:
        (clear if clutter[*mark.points.T].mean() < 16 else doubtful).append(mark)
    marks = join_strokes(clear)
    on_paper = [mark for mark in marks if not mark.meets_the_frame]
    doubtful += [mark for mark in marks if mark.meets_the_frame]
    return on_paper, sorted((it for it in doubtful if it.clarity > 0.8), key=lambda it: -it.area)


def _is_fine_digit(mark: Mark) -> bool:
    """Whether it is a digit in a fine line, which no fold or shadow ever is."""
    is_fine = mark.clarity > 1.2 and mark.is_curved and mark.height > 9 * mark.pen
    return is_fine and mark.as_digit > 0.8


def sort_marks(on_paper: list[Mark], doubtful: list[Mark]) -> tuple[list[Mark], list[Mark]]:
    """The marks of a digit's size, and the smaller ones. Specks and surroundings are left out."""
    if not (examples := _examples(on_paper, doubtful)):
        return [], []
    height = min(min(mark.size, 1.5 * mark.height) for mark in examples)
    strength, area = min(it.strength for it in examples), min(it.area for it in examples)
    pen = max(mark.pen for mark in examples)

    digits, small = list(examples), list[Mark]()
    for mark in on_paper + doubtful:
        if mark in examples or mark.strength < strength / 2:
            continue
        is_shadow = mark.size > 12 and mark.pen > 2 * pen and mark.strength < strength
        is_trusted = mark not in doubtful and (mark.clarity > 6 or _is_fine_digit(mark))
        # A line as dark and fine as the pen's is never left out, wherever it lies.
        if mark.clarity > 6 and mark.height > 0.8 * height and mark.strength > 0.8 * strength:
            is_trusted |= mark.is_curved and mark.pen < 1.5 * pen
        if (is_shadow or not is_trusted) and not any(_belongs(mark, it) for it in examples):
            continue
        shortest = height * (0.7 if mark.is_straight else 0.4)  # Any scrap of a stroke is like a 1.
        (digits if mark.height >= shortest and mark.area >= area / 25 else small).append(mark)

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


def _examples(on_paper: list[Mark], doubtful: list[Mark]) -> list[Mark]:
    """The plainest digits, which show how small and faint this page's writing may be."""
    sure = [mark for mark in on_paper if mark.is_sure]
    if not any(map(_may_be_all_there_is, sure)):
        strokes = [mark for mark in on_paper[:9] + doubtful[:9] if _may_be_all_there_is(mark)]
        weights = {it: it.area * it.strength**2 * (10 if it in on_paper else 1) for it in strokes}
        return sorted(strokes, key=weights.__getitem__)[-1:]
    # Crumbs and smudges can look like digits too, but only far smaller or fainter ones.
    strength, height = max(it.strength for it in sure), max(it.height for it in sure)
    return [it for it in sure if it.strength > strength / 10 and it.height > height / 4.5] or sure


def _may_be_all_there_is(mark: Mark) -> bool:
    """Whether it is more than a dot, a blot, or a faint scrap of a ruled line."""
    is_slight = mark.height < 12 or mark.width > 3 * mark.height or mark.pen < 1.4
    is_scrap = is_slight and mark.strength < 100 and not (mark.is_curved and mark.clarity > 8)
    return mark.size >= max(5, 2.6 * mark.pen) and not is_scrap


def _belongs(mark: Mark, digit: Mark) -> bool:
    """Whether a doubtful mark is in the same hand as a digit, and in its row or shaped like one."""
    is_same_hand = (
        0.5 < mark.height / digit.height < 3
        and 0.62 < mark.strength / digit.strength < 1.6
        and 0.5 < mark.pen / digit.pen < 2.5
    )
    is_near = mark.clarity > 3 or mark.gap(digit) < 2 * digit.height
    is_in_row = is_near and mark.shared_height(digit) > 0.4 * digit.height
    is_shaped = mark.clarity > 2 and mark.is_curved and mark.as_digit > 0.8
    return is_same_hand and (is_in_row or is_shaped)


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
