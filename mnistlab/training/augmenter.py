"""Holding a user's augmenter to what a model reads."""

import inspect
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from mnistlab.backend import Array, to_host
from mnistlab.errors import DataError, SettingError
from mnistlab.nn.likeness import sample_of, wrong_scale


class CheckedAugmenter:
    """Calls an augmenter, whose whole numbers are pixels in 0..255 and whose floats run to 1.

    Only the first result of each type is examined: a GPU would stall at every look.
    """

    def __init__(self, augment: Any) -> None:
        try:
            with suppress(ValueError):  # A built-in function may have no signature to read.
                inspect.signature(augment).bind("images", "generator")
        except TypeError:
            raise SettingError(
                "augment must be Distortion(), or a function of (images, generator) such as "
                f"lambda images, generator: images[:, :, ::-1]. It is {augment!r}."
            ) from None
        self.augment = augment
        self.name = f"The augmenter {getattr(augment, '__name__', type(augment).__name__)}"
        self._examined: set[np.dtype] = set()

    def __call__(self, images: Array, generator: Any) -> Array:
        result = self.augment(images, generator)
        shape = getattr(result, "shape", None)
        if shape not in (images.shape, (len(images), images.size // len(images))):
            found = f"shape {tuple(shape)}" if shape is not None else type(result).__name__
            raise DataError(
                f"{self.name} was given images of shape {images.shape}, and returned {found}. "
                "It must return an array of as many images, each of the same size."
            )
        if result.dtype.kind in "iu" and result.dtype != np.uint8:
            result = result / 255
        if result.dtype not in self._examined:
            self._examine(*(sample_of(to_host(it)) for it in (images, result)))
            self._examined.add(result.dtype)
        return result

    def _examine(self, given: np.ndarray, result: np.ndarray) -> None:
        low, high = float(result.min()), float(result.max())
        facts = f"{self.name} returned values from {low:.3g} to {high:.3g} on a scale of 0 to 1."
        if not np.isfinite([low, high]).all():
            raise DataError(f"{self.name} returned NaN or infinity. Look for a division by zero.")
        if max(-low, high) > 8:  # Noise takes features past 1, but hardly so far.
            raise DataError(f"{facts} Floats must be on that scale, so divide pixels by 255.")
        if cause := wrong_scale(result, given, faintest=1 / 10):
            warnings.warn(f"{facts} {cause}", stacklevel=5)
