"""Bringing pixels of any range to one of the two that a network reads: bytes, or floats in 0..1."""

import numpy as np

from mnistlab.errors import DataError

Range = tuple[float, float]

BYTES, FRACTIONS = (0.0, 255.0), (0.0, 1.0)


def rescaled(
    rows: np.ndarray, trained: Range | None = None, declared: Range | None = None
) -> np.ndarray:
    """Return `rows` as uint8 in 0..255, or as floats in 0..1.

    `trained` is the range of a model's training images, and `declared` that of the dataset
    which `rows` come from.
    """
    if not rows.size or (rows.dtype == np.uint8 and {trained, declared} <= {None, BYTES}):
        return rows
    low, high = _range_of(rows, trained, declared)
    if rows.dtype.kind in "iu" and (low, high) == BYTES and 0 <= rows.min() <= rows.max() <= 255:
        return rows.astype(np.uint8, copy=False)
    if rows.dtype.kind == "f" and (low, high) == FRACTIONS:
        return rows
    features = rows.astype(np.result_type(rows, np.float32) if low else np.float32)
    features -= low
    features /= high - low
    return features


def is_usual(pixels: np.ndarray) -> bool:
    """Whether these are whole numbers in 0..255, or floats in about 0..1."""
    # Noise or resampling may overshoot 0..1 a little. Far outside, the scaling was forgotten.
    least, most = BYTES if pixels.dtype.kind in "iu" else (-1, 2)
    return bool(not pixels.size or least <= pixels.min() <= pixels.max() <= most)


def _range_of(rows: np.ndarray, trained: Range | None, declared: Range | None) -> Range:
    """The values that are to become 0 and 1."""
    found = float(rows.min()), float(rows.max())
    if not np.isfinite(found).all():
        raise DataError("The images hold NaN or infinity. Look for a division by zero.")
    usual = BYTES if rows.dtype.kind in "iu" else FRACTIONS
    if declared and declared != usual:
        # Two samples of one source seldom have the very same extremes, and must be scaled alike.
        same_source = trained and _gap(declared, trained) < (trained[1] - trained[0]) / 3
        return trained if trained and same_source else declared

    readings = [usual] if is_usual(rows) else []
    if trained and _fills(found, trained):
        readings.append(trained)
    if readings:
        return min(readings, key=lambda reading: _gap(found, reading))
    if declared and _fills(found, declared):
        return declared
    known = "" if trained in (None, BYTES, FRACTIONS) else "pixels in {:g}..{:g}, ".format(*trained)
    raise DataError(
        f"The images are {rows.dtype} from {found[0]:g} to {found[1]:g}, but the model reads "
        f"{known}uint8 pixels or floats in 0..1. If they are 0..255, divide them by 255; the model "
        "does its own centring."
    )


def _gap(one: Range, other: Range) -> float:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def _fills(found: Range, whole: Range) -> bool:
    """Whether values lie in about that range, and are not all huddled at its foot."""
    low, high = whole
    span = high - low
    return low - span / 2 <= found[0] and low + span / 10 < found[1] <= high + span / 2
