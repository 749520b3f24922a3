"""Joining the strokes of one digit, and cutting apart digits that touch.

Both follow one rule: of the ways to group some ink, take the one that is likeliest to be digits.
"""

import math
from itertools import combinations, product

import numpy as np

from mnistlab.handwriting.marks import Mark
from mnistlab.handwriting.shapes import SEVERAL

_LEAST_CHANCE = 0.02  # The network can be wrong, however sure it is.
_MOST_STROKES_CUT = 3  # Digits that touch do so in few places.


def join_strokes(marks: list[Mark]) -> list[Mark]:
    """The marks, with the strokes of each digit joined, the largest first."""
    gains = {pair: gain for pair in combinations(marks, 2) if (gain := _gain(*pair)) > 0}
    while gains:
        first, second = max(gains, key=gains.__getitem__)
        both, marks = first + second, [it for it in marks if it not in (first, second)]
        gains = {pair: gain for pair, gain in gains.items() if not {first, second} & set(pair)}
        gains |= {(both, it): gain for it in marks if (gain := _gain(both, it)) > 0}
        marks.append(both)
    return sorted(marks, key=lambda mark: -mark.area)


def _gain(first: Mark, second: Mark) -> float:
    """Above 0 if two marks belong together, and the higher the surer. Distance is in their size."""
    if first.gap(second) > 0.3 * max(first.size, second.size):
        return 0
    small, large = sorted([first, second], key=lambda mark: mark.size)
    height = max(first.bottom, second.bottom) - min(first.top, second.top)
    distance = large.distance(small) / max(height, large.size)
    if distance > 0.3:
        return 0
    if small.size < 0.2 * large.size:  # A crumb has no shape to judge, and a speck must be nearer.
        return (0.12 if small.size > 0.05 * large.size else 0.04) - distance
    both = large + small
    if both.as_digit < 0.3 or both.is_straight:  # Join broken parts, but not neighbours in a row.
        return 0.1 - distance if min(large.height, small.height) < 0.6 * height else 0
    odds = both.as_digit / (large.as_digit + _LEAST_CHANCE) / (small.as_digit + _LEAST_CHANCE)
    return math.log(odds) + 15 * (0.1 - distance)  # The further apart, the better the odds must be.


def cut_apart(mark: Mark) -> list[Mark]:
    """The digits of a mark that is several, from the left. If no cut is convincing, the mark."""
    if not mark.is_several or mark.is_straight:
        return [mark]
    cuts = []
    for slant, share in product((-0.2, 0, 0.25, 0.5), np.linspace(0.15, 0.85, 12)):
        places = mark.across + slant * mark.down
        places -= places.min() + share * np.ptp(places)
        crossed = np.sort(mark.down[np.abs(places) < 1])
        if (np.diff(crossed) > 2).sum() >= _MOST_STROKES_CUT:
            continue
        pair = [_side(mark, places < 0), _side(mark, places >= 0)]
        is_eleven = all(it.is_straight for it in pair)  # Far more often, a 1 with a long flag.
        if min(it.height for it in pair) > 0.55 * mark.height and not is_eleven:
            cuts.append(pair)
    best = max(cuts, key=_certainty, default=[])
    return best if best and _certainty(best) > 0.7 else [mark]


def _certainty(digits: list[Mark]) -> float:
    return math.prod(digit.chances[:SEVERAL].max() for digit in digits)


def _side(mark: Mark, is_kept: np.ndarray) -> Mark:
    """One side of a cut, without any tips of its neighbour."""
    first, *others = Mark(mark.points[is_kept], mark.page).patches()
    return sum((it for it in others if it.area > first.area / 6), start=first)
