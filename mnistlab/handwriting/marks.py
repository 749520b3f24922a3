"""A mark is some ink on a page, and knows its own place, strength and shape."""

import math
from functools import cached_property

import numpy as np
from PIL import Image

from mnistlab.handwriting.masks import bounds, mask_of, patches, spread, stroke_width
from mnistlab.handwriting.page import Page
from mnistlab.handwriting.prepare import like_mnist
from mnistlab.handwriting.shapes import SEVERAL, chances_of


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
        self.strength = float(np.percentile(page.ink[*points.T], 80))  # How surely it is ink.

    def __add__(self, other: "Mark") -> "Mark":
        return Mark(np.concatenate([self.points, other.points]), self.page)

    @cached_property
    def ink(self) -> np.ndarray:
        """The mark alone, upright and cropped, as strengths from 0 to 1."""
        soft_edge = 1 + int(self.size) // 40
        start = np.maximum(self.points.min(axis=0) - soft_edge, 0)
        box = tuple(map(slice, start, self.points.max(axis=0) + 1 + soft_edge))
        ink = np.clip(self.page.ink[box] / self.strength, 0, 1)
        own = mask_of(self.points - start, ink.shape)
        ink *= own | (spread(own, soft_edge) & ~self.page.inked[box])
        if self.page.tilt:
            picture, angle = Image.fromarray(np.pad(ink, 2)), math.degrees(self.page.tilt)
            ink = np.asarray(picture.rotate(angle, Image.Resampling.BILINEAR, expand=True))
        return ink[bounds(ink > 0.15 * ink.max())]

    @cached_property
    def image(self) -> np.ndarray:
        return like_mnist(self.ink)

    @cached_property
    def chances(self) -> np.ndarray:
        return chances_of(self.image)

    @property
    def as_digit(self) -> float:
        """The chance that it is one digit, whichever that may be."""
        return float(self.chances[:SEVERAL].sum())

    @property
    def as_several(self) -> float:
        return float(self.chances[SEVERAL])

    @property
    def is_several(self) -> bool:
        return self.as_several > 0.5

    @cached_property
    def pen(self) -> float:
        return stroke_width(self.ink)

    @property
    def is_plain_ink(self) -> bool:
        return self.strength > 0.85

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
        return self.is_curved and self.width > 0.36 * self.height and self.as_digit > 0.95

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
