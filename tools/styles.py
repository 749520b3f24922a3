"""The 1 and the 7 as much of the world writes them, and as few of MNIST's writers did."""

import numpy as np
from PIL import Image, ImageDraw

from mnistlab.data import Dataset
from mnistlab.handwriting.prepare import prepare_symbol


def with_other_styles(digits: Dataset, count: int = 2500) -> Dataset:
    """The digits, and copies of some 1s with a flag and perhaps a foot, and of 7s with a bar."""
    generator, images = np.random.default_rng(0), []
    chosen = np.flatnonzero(np.isin(digits.labels, [1, 7]))[:count]
    for image, label in zip(digits.images[chosen], digits.labels[chosen], strict=True):
        picture = Image.fromarray(np.pad(image, 6)).resize((120, 120), Image.Resampling.BILINEAR)
        points = np.argwhere(np.asarray(picture) > 100) @ [1j, 1]  # As x + y * 1j, from the top.
        top, middle, foot = (points[round(share * len(points))] for share in (0.02, 0.7, 0.98))
        half = generator.uniform(10, 32) * np.exp(1j * generator.uniform(-0.2, 0.1))
        length, angle = generator.uniform([0.2, 0.4], [0.8, 0.9])
        flag = (foot - top) * length * np.exp(1j * angle)
        strokes = [(top, top + flag), (foot - half, foot + half)][: generator.integers(1, 3)]
        for stroke in strokes if label == 1 else [(middle - 0.7 * half, middle + 0.7 * half)]:
            ImageDraw.Draw(picture).line([(it.real, it.imag) for it in stroke], 255, 6)
        images.append(prepare_symbol(np.asarray(picture)))
    labels = np.concatenate([digits.labels, digits.labels[chosen]])
    return Dataset(np.concatenate([digits.images, images]), labels)
