"""Distortions: new training images, made by bending the old ones as a hand might have."""

import math
from dataclasses import dataclass
from typing import Any

from mnistlab._checks import require_whole
from mnistlab.backend import Array, array_module
from mnistlab.errors import SettingError


@dataclass(frozen=True)
class Distortion:
    """A random warp, for `train(..., augment=Distortion())`.

    The affine part turns (`rotation`, in degrees), stretches (`stretch`, a fraction) and moves
    (`shift`, in pixels) the whole image, each by up to that much. The elastic part moves every
    pixel by about `elastic` pixels, with neighbours within `smoothness` pixels moving together.
    `share` images get the same warp: they differ anyway, and it makes warping far cheaper.
    """

    rotation: float = 12.0
    stretch: float = 0.12
    shift: float = 1.0
    elastic: float = 1.0
    smoothness: float = 5.0
    share: int = 32

    def __post_init__(self) -> None:
        require_whole("share", self.share, least=1)
        amounts = self.rotation, self.stretch, self.shift, self.elastic
        if not (all(0 <= amount < math.inf for amount in amounts) and self.smoothness > 0):
            raise SettingError(f"Amounts must be 0 or more, and smoothness above 0: {self}.")

    def __call__(self, images: Array, generator: Any) -> Array:
        """Warp (batch, height, width) images. The result is float32, in 0..1."""
        xp = array_module(images)
        batch, height, width = images.shape
        warps = math.ceil(batch / self.share)

        # For each warp: five numbers between -1 and 1, and two fields of smooth noise.
        draws = generator.random((5, warps, 1, 1), dtype=xp.float32)
        tall, wide, turn, down, across = draws * 2 - 1
        noise = generator.standard_normal((2, warps, height, width), dtype=xp.float32)
        blur = {length: self._blur(xp, length) for length in {height, width}}
        row_wobble, column_wobble = self.elastic * (blur[height] @ noise @ blur[width].T)

        # Work backwards: for each pixel of the result, where in the original does it look?
        middle_row, middle_column = (height - 1) / 2, (width - 1) / 2
        y = (xp.arange(height, dtype=xp.float32)[:, None] - middle_row) * (1 + tall * self.stretch)
        x = (xp.arange(width, dtype=xp.float32) - middle_column) * (1 + wide * self.stretch)
        angle = turn * math.radians(self.rotation)
        cos, sin = xp.cos(angle), xp.sin(angle)
        rows = middle_row + cos * y - sin * x + down * self.shift + row_wobble
        columns = middle_column + sin * y + cos * x + across * self.shift + column_wobble
        return resample(images, rows, columns)

    def _blur(self, xp: Any, length: int) -> Array:
        """A matrix that averages each value with its neighbours, and keeps noise's strength."""
        places = xp.arange(length, dtype=xp.float32)
        bell = xp.exp(-0.5 * ((places[:, None] - places) / self.smoothness) ** 2)
        return bell / xp.sqrt((bell * bell).sum(axis=1, keepdims=True))


def resample(images: Array, rows: Array, columns: Array) -> Array:
    """Read each image at fractional places, blending the four nearest pixels. Outside is blank.

    images is (batch, height, width). rows and columns are (warps, height, width), and each warp
    serves an equal run of the images.
    """
    xp = array_module(images)
    batch, height, width = images.shape
    warps = len(rows)
    share = math.ceil(batch / warps)
    if batch < warps * share:
        blanks = xp.zeros((warps * share - batch, height, width), dtype=images.dtype)
        images = xp.concatenate([images, blanks])

    # Each place lies between two rows and two columns, which cross at four pixels.
    near_rows, row_weights = _either_side(rows.reshape(warps, -1), height)
    near_columns, column_weights = _either_side(columns.reshape(warps, -1), width)
    first_pixels = xp.arange(0, warps * height * width, height * width)[:, None]
    corners = ((first_pixels + near_rows * width)[:, None] + near_columns).reshape(4, -1)
    weights = (row_weights[:, None] * column_weights).reshape(4, -1)
    if images.dtype == xp.uint8:
        weights *= 1 / 255

    # The images that share a warp go on the last axis, so one look-up fetches the same pixel of
    # them all. einsum multiplies by the weights and adds up over the corners (c) in one pass.
    pixels = images.reshape(warps, share, -1).transpose(0, 2, 1).reshape(-1, share)
    blended = xp.einsum("cp,cpi->pi", weights, pixels.astype(xp.float32).take(corners, axis=0))
    return blended.reshape(warps, -1, share).transpose(0, 2, 1).reshape(-1, height, width)[:batch]


def _either_side(places: Array, length: int) -> tuple[Array, Array]:
    """The whole numbers below and above each place, and a weight for each: more for the nearer."""
    xp = array_module(places)
    near = xp.floor(places) + xp.arange(2, dtype=xp.float32)[:, None, None]
    inside = xp.clip(near, 0, length - 1)
    weights = (1 - abs(places - near)) * (near == inside)
    return inside.astype(xp.int64), weights
