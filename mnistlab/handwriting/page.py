"""A picture as a page: how surely each pixel is ink, and how far the page is turned."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image
from PIL.ImageFilter import GaussianBlur

from mnistlab.handwriting.ink import chances_in
from mnistlab.handwriting.masks import patches, spread

_SMALLEST_SIDE = 120  # The network learned from no smaller pictures.
_FAINTEST = 20  # Of 255.
_SLIGHT_TILT = math.radians(4)  # People's digits lean by more, and turning them blurs them.


@dataclass(frozen=True)
class Page:
    """What the marks of one picture share."""

    ink: np.ndarray  # From 0 to 1.
    zoom: float  # How many of the picture's pixels make the side of one of these.
    tilt: float = 0.0  # Clockwise, in radians.

    @cached_property
    def inked(self) -> np.ndarray:
        """Each stroke has a threshold of its own, so that a faint one keeps its shape."""
        inked = self.ink > 0.05
        for points in patches(inked):
            own = self.ink[*points.T]
            inked[*points.T] = own > 0.35 * own.max()
        return inked


def as_page(picture: Image.Image, longest_side: float) -> Page:
    """The picture's ink, at no more than this size."""
    side = min(max(picture.size), longest_side)
    small, zoom = _resized(picture, side), max(picture.size) / side
    values = np.atleast_3d(np.asarray(small, np.float32))
    shades = np.abs(values - values[0, 0]).max(axis=2)
    is_flat = np.median(shades) == 0
    if is_flat and small.mode == "L" and values[0, 0, 0] == 0:  # MNIST's images, and the pad's.
        return Page(_as_drawn(shades), zoom)
    ink, lines, _ = chances_in(_resized(small, max(side, _SMALLEST_SIDE)))
    # In a drawing, all that differs from the background is ink, unless it is ruled or has a sheet.
    reaches_the_frame = shades[[0, -1]].any() or shades[:, [0, -1]].any()
    if is_flat and not reaches_the_frame and (lines > 0.5).sum() < 3 * max(lines.shape):
        return Page(_as_drawn(shades), zoom)
    ink = np.asarray(Image.fromarray(ink).resize(small.size, Image.Resampling.BOX))
    return Page(ink, zoom, _tilt_of(lines))


def _as_drawn(shades: np.ndarray) -> np.ndarray:
    """Each stroke is measured against its own darkest part, so that pens may differ."""
    darkest = spread(shades, max(shades.shape) // 20)
    faintest = max(_FAINTEST, 1 + 0.35 * shades.max())  # Or a JPEG's ripples would be strokes.
    return np.minimum(1, 1.2 * shades / np.maximum(darkest, faintest))


def _resized(picture: Image.Image, side: float) -> Image.Image:
    width, height = (max(1, round(it * side / max(picture.size))) for it in picture.size)
    return picture.resize((width, height), reducing_gap=2)


def _tilt_of(lines: np.ndarray) -> float:
    """How far ruling and a sheet's edges are turned, up to an eighth of a turn either way."""
    blurred = Image.fromarray((255 * lines * lines).astype(np.uint8)).filter(GaussianBlur(1.5))
    down, across = np.gradient(np.pad(np.asarray(blurred, np.float32), 1, mode="edge"))
    angles = np.arctan2(down, across)[np.hypot(across, down) > 8]
    # Four times the angle is the same for all four edges of a sheet, so it can be averaged.
    total = np.exp(4j * angles).sum()
    is_plain = abs(total) > max(0.5 * len(angles), 2 * max(lines.shape))
    tilt = float(np.angle(total)) / 4
    return tilt if is_plain and abs(tilt) > _SLIGHT_TILT else 0.0
