"""How much an image looks like a digit, judged by MNIST's training images.

A network gives a confident digit for anything, so it cannot be asked.
"""

from functools import cache

import numpy as np

from mnistlab.data.bundled import mnist_file
from mnistlab.idx import read_idx

# Of digits that were not among the examples, 99.8% score above the first, and 80% the second.
PASSABLE, PLAIN = 0.77, 0.9
_EXAMPLES = 30_000


def resemblance(image: np.ndarray) -> float:
    """A prepared image's correlation with the most similar example."""
    return float((_examples() @ _outlines(image[None])[0]).max())


@cache
def _examples() -> np.ndarray:
    return _outlines(read_idx(mnist_file("train-images"))[:_EXAMPLES])


def _outlines(images: np.ndarray) -> np.ndarray:
    """A slight blur forgives a stroke's exact place. Less a heavy blur, it leaves only strokes."""
    offsets = np.arange(28) - np.arange(2.5, 26, 2)[:, None]
    slight, heavy = (np.exp(-0.5 * (offsets / it) ** 2, dtype=np.float32) / it for it in (1.5, 4))
    rows = (slight @ images @ slight.T - heavy @ images @ heavy.T).reshape(len(images), -1)
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
