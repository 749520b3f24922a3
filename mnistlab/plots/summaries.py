"""Two ways to see a whole dataset at once."""

import numpy as np

from mnistlab.data.dataset import Dataset
from mnistlab.errors import DataError


def average_images(data: Dataset) -> dict[str, np.ndarray]:
    """The mean image of each class that has examples, by name."""
    return {
        data.class_names[label]: data.images[data.labels == label].mean(axis=0)
        for label in np.unique(data.labels)
    }


def principal_components(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image's place (count, 2) along the two directions in which the images vary most.

    Also returns the share of all the variation that lies along each direction.
    """
    if len(images) < 2 or images[0].size < 2:
        raise DataError("A map needs at least two images, of at least two pixels.")
    rows = images.reshape(len(images), -1).astype(np.float64)
    rows -= rows.mean(axis=0)
    if len(rows) >= rows.shape[1]:  # Then the small square matrix is much the quicker way.
        variances, directions = np.linalg.eigh(rows.T @ rows)
        variances, directions = variances[::-1], directions[:, :-3:-1]
    else:
        _, lengths, across = np.linalg.svd(rows, full_matrices=False)
        variances, directions = lengths**2, across[:2].T
    # A direction is as good as its opposite. Fix the choice, so every computer draws one map.
    directions = directions * np.where(directions.sum(axis=0) < 0, -1, 1)
    return rows @ directions, variances[:2] / (variances.sum() or 1)
