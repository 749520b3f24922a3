"""Pictures of bytes, digits and training. Each takes an optional `ax`, and returns its Axes."""

from mnistlab.plots.datasets import class_counts, class_means, pca, pixel_histogram
from mnistlab.plots.file_bytes import annotated_bytes
from mnistlab.plots.images import digit_grid, pixel_values, weights
from mnistlab.plots.results import confusion_matrix, learning_curves, probabilities, worst_mistakes
from mnistlab.plots.style import COLOURS

__all__ = [
    "COLOURS",
    "annotated_bytes",
    "class_counts",
    "class_means",
    "confusion_matrix",
    "digit_grid",
    "learning_curves",
    "pca",
    "pixel_histogram",
    "pixel_values",
    "probabilities",
    "weights",
    "worst_mistakes",
]
