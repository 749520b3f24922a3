"""Holding a user's augmenter to what a model reads."""

import inspect
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from mnistlab.backend import Array, to_host
from mnistlab.errors import DataError, SettingError
from mnistlab.nn.likeness import wrong_scale

_BRIGHTEST_FRACTION = 8  # Noise takes features past 1, but hardly so far; pixels go far beyond.


class CheckedAugmenter:
    """Calls an augmenter, and scales its result if that is pixels in another type than uint8.

    Adding noise to uint8 images gives floats in about 0..255, while `Distortion` gives floats in
    0..1. Only the first result of each type is examined: a GPU would stall at every look.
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
        self._gives_pixels: dict[np.dtype, bool] = {}

    def __call__(self, images: Array, generator: Any) -> Array:
        result = self.augment(images, generator)
        shape = getattr(result, "shape", None)
        if shape not in (images.shape, (len(images), images.size // len(images))):
            found = f"shape {tuple(shape)}" if shape is not None else type(result).__name__
            raise DataError(
                f"{self.name} was given images of shape {images.shape}, and returned {found}. "
                "It must return an array of as many images, each of the same size."
            )
        if result.dtype not in self._gives_pixels:
            self._examine(to_host(images), to_host(result))
        return result / 255 if self._gives_pixels.get(result.dtype) else result

    def _examine(self, given: np.ndarray, result: np.ndarray) -> None:
        if not (given.any() and result.any()):
            return  # A blank batch does not show the scale.
        low, high = float(result.min()), float(result.max())
        gives_pixels = result.dtype != np.uint8 and high > _BRIGHTEST_FRACTION
        top = 255 if gives_pixels or result.dtype == np.uint8 else 1
        given_top = 255 if given.dtype == np.uint8 else 1
        facts = (
            f"{self.name} was given {given.dtype} images on a scale of 0 to {given_top}, and "
            f"returned values from {low:.3g} to {high:.3g}."
        )
        if not np.isfinite([low, high]).all():
            raise DataError(f"{self.name} returned NaN or infinity. Look for a division by zero.")
        if max(-low, high) > _BRIGHTEST_FRACTION * top or (gives_pixels and given_top == 1):
            raise DataError(f"{facts} Keep them on the scale that they came on.")
        if cause := wrong_scale(result / top, given / given_top, faintest=1 / 10):
            warnings.warn(f"{facts} {cause}", stacklevel=5)
        self._gives_pixels[result.dtype] = gives_pixels
