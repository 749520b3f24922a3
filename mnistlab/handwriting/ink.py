"""Telling ink from paper, ruling, creases, shadows and desks, with a small convolutional network.

Each layer is an MLP's layer, applied to every pixel and its neighbours. The picture is halved again
and again, so that the deeper layers see further. `tools/train_ink.py` trains it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

NETWORK_FILE = Path(__file__).with_name("ink.npz")
LEVELS = 6


def chances_in(picture: Image.Image) -> np.ndarray:
    """Each pixel's chance to be ink; to be a ruled line or a sheet's edge; and to be the desk."""
    scores = _look(features_of(picture), level=0)
    return np.moveaxis(1 / (1 + np.exp(-scores.clip(-20, 20))), 2, 0)


def features_of(picture: Image.Image) -> np.ndarray:
    """How much each colour differs from its surroundings, and how bright those are."""
    picture = picture.convert("RGB")
    around = picture.filter(ImageFilter.BoxBlur(10))
    own, usual = np.asarray(picture, np.float32), np.asarray(around, np.float32)
    # As a share of the light, ink is as strong in a shadow as out of it. A faint pen is boosted.
    difference = np.arcsinh(16 * (own - usual) / (usual + 24))
    return np.dstack([difference, np.asarray(around.convert("L"), np.float32) / 64 - 2])


def _look(fine: np.ndarray, level: int) -> np.ndarray:
    """Work at half the size, with help from the levels below. Arrays are (rows, columns, any)."""
    height, width, _ = fine.shape
    even = np.pad(fine, [(0, height % 2), (0, width % 2), (0, 0)])
    coarse = np.dstack([even[::2, ::2], even[::2, 1::2], even[1::2, ::2], even[1::2, 1::2]])
    coarse = np.maximum(_layer(coarse, f"down{level}"), 0)
    coarse += np.maximum(_layer(coarse, f"before{level}"), 0)
    # What is found anywhere is told to every pixel: that the page is ruled, or the pen is blue.
    coarse += _layer(coarse.max(axis=(0, 1), keepdims=True), f"whole{level}")
    if level + 1 < LEVELS:
        coarse += _look(coarse, level + 1)
    coarse = np.maximum(_layer(coarse, f"after{level}"), 0)
    # Each coarse pixel gives the values of the four fine ones that it was made from.
    fours = _layer(coarse, f"up{level}").reshape(*coarse.shape[:2], 2, 2, -1)
    return fours.swapaxes(1, 2).reshape(*even.shape[:2], -1)[:height, :width]


def _layer(x: np.ndarray, name: str) -> np.ndarray:
    """x @ weights + bias, where each neighbour of a pixel has weights of its own."""
    weights, bias = _parameters()[name], _parameters()[f"{name}_bias"]
    (height, width, _), reach = x.shape, len(weights) // 2
    framed = np.pad(x, [(reach, reach), (reach, reach), (0, 0)])
    y = np.tile(bias, (height, width, 1))
    for row, column in np.ndindex(weights.shape[:2]):
        y += framed[row : row + height, column : column + width] @ weights[row, column]
    return y


@cache
def _parameters() -> dict[str, np.ndarray]:
    with np.load(NETWORK_FILE) as file:
        return {name: values.astype(np.float32) for name, values in file.items()}
