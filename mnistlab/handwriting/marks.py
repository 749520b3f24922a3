"""Marks: patches of ink, and how they join into digits or come apart."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from mnistlab.handwriting.ink import strength_of
from mnistlab.handwriting.masks import bounds, mask_of, patches, spread, stroke_width
from mnistlab.handwriting.prepare import like_mnist
from mnistlab.handwriting.resemblance import PASSABLE, PLAIN, resemblance


@dataclass(frozen=True)
class Page:
    """What the marks of one picture share."""

    contrast: np.ndarray
    inked: np.ndarray
    roughness: np.ndarray
    tilt: float = 0.0  # Clockwise, in radians.


class Mark:
    """Some ink: its (row, column) points, and the box around them once the page is upright."""

    def __init__(self, points: np.ndarray, page: Page) -> None:
        self.points, self.page = points, page
        cosine, sine = math.cos(page.tilt), math.sin(page.tilt)
        self.down, self.across = np.array([[cosine, -sine], [sine, cosine]]) @ points.T
        self.top, self.bottom = float(self.down.min()), float(self.down.max() + 1)
        self.left, self.right = float(self.across.min()), float(self.across.max() + 1)
        self.height, self.width = self.bottom - self.top, self.right - self.left
        self.size, self.area = max(self.height, self.width), len(points)
        self.strength = strength_of(page.contrast[*points.T])

    def __add__(self, other: "Mark") -> "Mark":
        return Mark(np.concatenate([self.points, other.points]), self.page)

    @cached_property
    def ink(self) -> np.ndarray:
        """The mark alone, upright and cropped, as strengths from 0 to 1."""
        soft_edge = 1 + int(self.size) // 40
        start = np.maximum(self.points.min(axis=0) - soft_edge, 0)
        box = tuple(map(slice, start, self.points.max(axis=0) + 1 + soft_edge))
        contrast = self.page.contrast[box]
        own = mask_of(self.points - start, contrast.shape)
        ink = np.clip(contrast / np.percentile(contrast[own], 80), 0, 1).astype(np.float32)
        ink *= own | (spread(own, soft_edge) & ~self.page.inked[box])
        if self.page.tilt:
            picture, angle = Image.fromarray(np.pad(ink, 2)), math.degrees(self.page.tilt)
            ink = np.asarray(picture.rotate(angle, Image.Resampling.BILINEAR, expand=True))
        return ink[bounds(ink > 0.15 * ink.max())]

    @cached_property
    def image(self) -> np.ndarray:
        return like_mnist(self.ink)

    @cached_property
    def resemblance(self) -> float:
        return resemblance(self.image)

    @cached_property
    def pen(self) -> float:
        return stroke_width(self.ink)

    @cached_property
    def clarity(self) -> float:
        """How many times its strength outdoes the roughness of the ground beside it."""
        beside = self.page.roughness[*self.points.T]
        beside = beside[beside >= 0]
        is_seen = len(beside) > min(self.area / 2, 3 * self.size)  # A pattern leaves little ground.
        return float(self.strength / max(1, np.median(beside))) if is_seen else 1

    @cached_property
    def meets_the_frame(self) -> bool:
        return bool((self.points == 0).any() or (self.points + 1 == self.page.inked.shape).any())

    @cached_property
    def is_straight(self) -> bool:
        """Whether it is one bare stroke. A 1 is, but so is a crease, or a piece of any digit."""
        narrow, long = np.linalg.eigvalsh(np.cov(self.points.T, bias=True))
        return bool(narrow < long / 25)

    @property
    def is_curved(self) -> bool:
        """Whether it is a pen's line that bends, rather than a speck, a blot or a bare stroke."""
        return self.height > 12 and not self.is_straight and self.height > 4.5 * self.pen

    @cached_property
    def is_sure(self) -> bool:
        """Whether it is so plainly a digit that it needs no neighbour to vouch for it."""
        return self.is_curved and self.width > 0.36 * self.height and self.resemblance > PLAIN

    def patches(self) -> list["Mark"]:
        """Its connected parts, the largest first."""
        start = self.points.min(axis=0)
        own = mask_of(self.points - start, np.ptp(self.points, axis=0) + 1)
        return [Mark(points + start, self.page) for points in patches(own)]

    def shared_width(self, other: "Mark") -> float:
        """How far one lies above the other. If negative, the gap from side to side."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Mark") -> float:
        """How far one lies beside the other. If negative, the gap from top to bottom."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def gap(self, other: "Mark") -> float:
        """The space between the two boxes."""
        return -min(self.shared_width(other), self.shared_height(other))

    def distance(self, other: "Mark") -> float:
        """The space between the nearest ink of each, judged from a few hundred points."""
        own, others = (mark.points[:: 1 + mark.area // 300] @ [1, 1j] for mark in (self, other))
        return float(np.abs(own[:, None] - others).min()) - 1


def join_strokes(marks: list[Mark]) -> list[Mark]:
    """The marks, with the strokes of each digit joined, the largest first."""
    while True:
        joined: list[Mark] = []
        for mark in marks:
            hosts = [host for host in joined if _one_digit(host, mark)]
            if hosts:
                host = min(hosts, key=mark.distance)
                joined[joined.index(host)] = host + mark
            else:
                joined.append(mark)
        if len(joined) == len(marks):  # A mark that has grown may reach others, so go round again.
            return [part for mark in joined for part in _unless_worse(mark)]
        marks = sorted(joined, key=lambda mark: -mark.area)


def _one_digit(first: Mark, second: Mark) -> bool:
    """Whether a mark and a smaller one are strokes of one digit, rather than neighbours."""
    size = max(first.size, second.size)
    if first.gap(second) > 0.3 * size or second.strength > 2 * first.strength:
        return False
    short, tall = sorted([first, second], key=lambda mark: mark.height)
    height = max(first.bottom, second.bottom) - min(first.top, second.top)
    width = max(first.right, second.right) - min(first.left, second.left)
    distance = first.distance(second) / height
    stacked = first.shared_width(second) / min(first.width, second.width)
    beside = first.shared_height(second) / short.height

    if short.height < 0.45 * height and short.size < 0.3 * size:  # A crumb of a broken stroke.
        return distance < (0.12 if short.size > 0.05 * size else 0.04)  # Or else a mere speck.
    if distance < 0.05 and stacked > 0.25:  # The pen skipped.
        return True
    if beside < 0.6 or short.height < 0.4 * tall.height:  # One is above the other.
        is_flat = max(short.width / short.height, tall.width / tall.height) > 1.5
        if is_flat or short.height < 0.4 * tall.height:
            return distance < 0.2 and width < 1.7 * height  # The cap of a 5, or the bar of a 7.
        return distance < (0.1 if stacked > 0 else 0.05) and width < 1.3 * height  # A break.
    is_stem = tall.width < 0.5 * tall.height and tall.right > short.right
    if is_stem and short.bottom < tall.bottom - 0.22 * tall.height:  # The arm of an open 4.
        return distance < 0.16 and width < 1.1 * height and short.top < tall.top + 0.2 * tall.height
    return stacked > 0.5 and distance < 0.12 and width < 1.2 * height


def _unless_worse(mark: Mark) -> list[Mark]:
    """A joined mark, or its patches if they lie apart and are more like digits that way."""
    if mark.height < 12 or mark.is_sure:
        return [mark]
    first, *others = mark.patches()
    rest = join_strokes(others)
    digits = sum(it.is_curved and it.resemblance > 0.83 for it in [first, *rest])
    is_tangled = any(it.is_curved and first.gap(it) < -0.15 * it.size for it in rest)
    needed = 1 if first.is_sure and mark.resemblance < PASSABLE else 2
    return [first, *rest] if digits >= needed and not is_tangled else [mark]


def cut_in_two(mark: Mark) -> list[Mark]:
    """The mark, or two digits if it looks far more like two that touch."""
    # A narrow pair, such as 71, must be the clearer case. Or an X would be one, and an odd 4.
    is_wide = mark.width > 1.15 * mark.height
    most, least, most_strokes = (0.86, 0.87, 4) if is_wide else (0.83, 0.925, 2)
    if not (mark.is_curved and 0.7 < mark.width / mark.height < 3 and mark.resemblance < most):
        return [mark]
    cuts = []
    for slant in (-0.2, 0, 0.25, 0.5):
        places = mark.across + slant * mark.down
        for place in np.linspace(places.min(), places.max(), 15)[3:-3]:
            crossed = np.sort(mark.down[np.abs(places - place) < 1])
            if 1 + (np.diff(crossed) > 2).sum() > most_strokes:
                continue
            pair = [_side(mark, places < place), _side(mark, places >= place)]
            if min(it.height for it in pair) > 0.65 * mark.height:
                cuts.append(pair)
    best = max(cuts, key=lambda pair: sum(it.resemblance for it in pair), default=[mark])
    # Any bare stroke is like a 1, so that proves nothing. Two are seldom 11, but a 4 or a flag.
    worst = min((it.resemblance for it in best if not it.is_straight), default=0)
    return best if worst > max(least, mark.resemblance + 0.08) else [mark]


def _side(mark: Mark, is_kept: np.ndarray) -> Mark:
    """One side of a cut, without any tips of its neighbour."""
    first, *others = Mark(mark.points[is_kept], mark.page).patches()
    return sum((it for it in others if it.area > first.area / 6), start=first)
