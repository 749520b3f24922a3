"""A model in the usual form: weights, bias, weights, bias and so on, with ReLU between layers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

Model = Sequence[np.ndarray]


def usual_shapes(model: Model) -> list[tuple[int, ...]]:
    """The shapes that lead from 784 inputs to 10 outputs, through layers as wide as the model's."""
    sizes = [784, *(bias.size for bias in model[1:-1:2]), 10]
    return [shape for pair in pairwise(sizes) for shape in (pair, pair[1:])]


def has_usual_shapes(model: Model) -> bool:
    """Whether the arrays chain from 784 inputs to 10 outputs."""
    return [array.shape for array in model] == usual_shapes(model)


def forward(model: Model, images: np.ndarray) -> list[np.ndarray]:
    """Each layer's input, and then the logits."""
    values = [images.reshape(len(images), -1) / np.float32(255)]
    for number in range(0, len(model), 2):
        sums = values[-1] @ model[number] + model[number + 1]
        values.append(np.maximum(sums, 0) if number + 2 < len(model) else sums)
    return values


def explains(model: Model, images: np.ndarray, guesses: np.ndarray) -> bool:
    """Whether a model, read in the usual form, gives these guesses. Rounding may tip a few."""
    if not has_usual_shapes(model):
        return False
    return bool(np.mean(forward(model, images)[-1].argmax(axis=1) == guesses) > 0.998)
