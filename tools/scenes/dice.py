"""Random choices, on a canvas of one size."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from tools.photos import pick


class Dice:
    """Numbers come as Python's own floats, which leave float32 arrays in float32."""

    def __init__(self, generator: np.random.Generator, size: tuple[int, int]) -> None:
        self.generator, self.size = generator, size
        self.y, self.x = np.indices(size[::-1], dtype=np.float32)

    def chance(self, share: float) -> bool:
        return self.generator.random() < share

    def pick(self, choices: Sequence[Any]) -> Any:
        return pick(self.generator, choices)

    def between(self, least: float, most: float) -> float:
        return least + (most - least) * self.generator.random()

    def scale(self, least: float, most: float) -> float:
        """A size that is as likely to lie between 1 and 2 as between 10 and 20."""
        return least * (most / least) ** self.generator.random()

    def count(self, least: int, most: int) -> range:
        return range(int(self.scale(least, most + 1)))

    def colour(self, brightness: float, variety: float) -> np.ndarray:
        tint = 1 + variety * self.generator.uniform(-1, 1, 3)
        return (brightness * tint).clip(0, 1).astype(np.float32)

    def place(self) -> np.ndarray:
        return self.generator.uniform(0, self.size)

    def axes(self, angle: float | None = None, origin: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """How far each pixel is along a line, and how far from it."""
        angle = self.between(0, math.tau) if angle is None else angle
        left, top = map(float, self.place() if origin is None else origin)
        x, y, cosine, sine = self.x - left, self.y - top, math.cos(angle), math.sin(angle)
        return x * cosine + y * sine, y * cosine - x * sine

    def noise(self, width: float, height: float = 0) -> np.ndarray:
        """Smooth noise of strength about 1, whose blotches are about this wide and high."""
        across, down = self.size[0] / width, self.size[1] / (height or width)
        cells = self.generator.standard_normal((int(down) + 3, int(across) + 3), dtype=np.float32)
        view = (1, 1, 1 + across, 1 + down)
        return np.asarray(Image.fromarray(cells).resize(self.size, Image.Resampling.BICUBIC, view))

    def rough_noise(self, width: float) -> np.ndarray:
        return self.noise(width) + self.between(0, 0.5) * self.noise(max(1, width / 3.5))


def softened(mask: np.ndarray, radius: float) -> np.ndarray:
    picture = Image.fromarray((255 * mask).astype(np.uint8))
    return np.asarray(picture.filter(ImageFilter.GaussianBlur(radius)), np.float32) / 255


def painted(ground: np.ndarray, colour: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return ground + cover[..., None] * (colour - ground)
