"""From the strokes of a symbol to an image made the way MNIST's were."""

import numpy as np

from mnistlab.handwriting.masks import bounds
from mnistlab.handwriting.prepare import like_mnist


def prepare_symbol(ink: np.ndarray) -> np.ndarray:
    """Turn bright strokes on black into one uint8 (28, 28) image, as `prepare_digit` would.

    All of the ink counts. Looking for digits would split an equals sign, and lose a face's eyes.
    """
    return like_mnist(ink[bounds(ink > 0)] / ink.max())
