"""The pixel range: which stored values become 0 and 1."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from mnistlab.errors import DataError, SettingError

PixelRange = tuple[float, float]

BYTES = (0.0, 255.0)


def as_range(name: str, value: Any) -> PixelRange:
    """Return a setting as (low, high), or refuse it."""
    try:
        low, high = map(float, value)
    except (TypeError, ValueError):
        low = high = math.nan
    if isinstance(value, str) or not -math.inf < low < high < math.inf:
        raise SettingError(f"{name} must be (low, high), such as (0, 255), not {value!r}.")
    return low, high


def checked_range(images: np.ndarray, given: Any) -> PixelRange:
    """The range that was given for `images`. Noise may take them outside it, but not by far."""
    low, high = as_range("pixel_range", given)
    least, most = extremes(images) if images.size else (low, high)
    if least < low - 8 * (high - low) or most > high + 8 * (high - low):
        raise DataError(
            f"The pixels run from {least:g} to {most:g}, far outside the pixel_range "
            f"{low:g}..{high:g}. Correct it."
        )
    return low, high


def find_range(arrays: Sequence[np.ndarray]) -> PixelRange:
    """The range in which a new model is to read these images, when none was given.

    A range that the type of the pixels does not imply is announced with a warning.
    """
    whole = all(array.dtype.kind in "iu" for array in arrays)
    usual = BYTES if whole else (0.0, 1.0)
    ends = [end for array in arrays if array.size for end in extremes(array)]
    if not ends or not np.isfinite(ends).all():  # Whatever uses such pixels will refuse them.
        return usual
    low, high = _likely_range(min(ends), max(ends), whole)
    if (low, high) != usual:
        warnings.warn(
            f"The pixels run from {min(ends):g} to {max(ends):g}, so for a new model their range "
            f"is taken as {low:g}..{high:g}. Give another, or confirm this one, with "
            "pixel_range=(low, high) (--pixel-range LOW HIGH).",
            stacklevel=3,
        )
    return low, high


def extremes(images: np.ndarray) -> PixelRange:
    """The darkest and the brightest pixel."""
    first = images[:8]
    if images.dtype == np.uint8 and first.min() == 0 and first.max() == 255:
        return 0.0, 255.0  # No byte can go further, so the other images need not be read.
    return float(images.min()), float(images.max())


def _likely_range(least: float, most: float, whole: bool) -> PixelRange:
    if whole and least >= 0 and most <= 255:
        # Black-and-white images and scikit-learn's digits. Anything else is bytes, however faint.
        return 0.0, most if most in (1, 16) else 255.0
    if not whole and least > -1 and -least < most <= 2:
        return 0.0, 1.0  # Noise or resampling may overshoot a little.
    if least >= 0:
        whites = (white for white in (16, 255, 4095, 65535) if white / 2 < most <= white)
        return 0.0, float(next(whites, most or 1))
    return least, most if most > least else 0.0
