"""Feeding a training run: shuffled batches, distorted and scaled where the model is."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mnistlab.backend import Array, Backend
from mnistlab.backend.threads import using_threads
from mnistlab.data.augment import Distortion

# Takes images (batch, height, width) and a random generator, both on the model's backend.
Augment = Callable[[Array, Any], Array]

# Several batches are made at once, because every operation has a cost however small it is, most
# of all on a GPU. More than this gains nothing on a CPU, and takes memory.
_PIXELS_AT_ONCE = 1024 * 28 * 28


class Feed:
    """Examples that go to the device once. Bytes stay bytes: a quarter of the size of floats."""

    def __init__(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        backend: Backend,
        augment: Augment | None,
        seed: int,
    ) -> None:
        self.images, self.labels = backend.to_device(images), backend.to_device(labels)
        self.backend, self.augment = backend, augment
        self.shuffler = np.random.default_rng(seed)  # numpy's, so every backend shuffles alike.
        self.generator = backend.xp.random.default_rng(seed + 1) if augment else None

    def epoch(
        self, batch_size: int, prepare: Callable[[Array], Array]
    ) -> Iterator[tuple[Array, Array]]:
        """Every example once, in a new order: batches of prepared inputs, with their labels."""
        at_once = batch_size
        # A user's augmenter gets one batch at a time, for it may treat all that it is given alike.
        if self.augment is None or isinstance(self.augment, Distortion):
            at_once *= max(1, _PIXELS_AT_ONCE // (batch_size * self.images[0].size))

        order = self.backend.to_device(self.shuffler.permutation(len(self.labels)))
        for chosen in _pieces(order, at_once):
            images, labels = self.images.take(chosen, axis=0), self.labels.take(chosen)
            if self.augment:
                with using_threads(1):  # Or numpy's threads could change a product's last bits.
                    images = self.augment(images, self.generator)
            x = prepare(images.reshape(len(chosen), -1))
            yield from zip(_pieces(x, batch_size), _pieces(labels, batch_size), strict=True)


def _pieces(array: Array, size: int) -> Iterator[Array]:
    return (array[start : start + size] for start in range(0, len(array), size))
