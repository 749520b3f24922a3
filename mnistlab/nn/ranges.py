"""The range in which a model reads pixels. Their type says which; their values never do."""

from typing import Any

import numpy as np

from mnistlab.errors import DataError

Range = tuple[float, float]

BYTES, FRACTIONS = (0.0, 255.0), (0.0, 1.0)


def range_for(model: Any, dtype: np.dtype) -> Range:
    """What becomes 0 and 1, for pixels whose range nobody has declared.

    Floats run to 1 and whole numbers to 255, unless the model learned from such in another range.
    """
    learned: Range | None = model.pixel_range
    learned_floats = learned is not None and model.pixel_type == "float"
    if dtype.kind == "b" or (dtype.kind == "f" and not learned_floats):
        return FRACTIONS
    if dtype.kind != "f" and learned_floats and learned == FRACTIONS:
        return BYTES
    return learned or BYTES


def rescaled(rows: np.ndarray, pixel_range: Range) -> np.ndarray:
    """Return `rows` as uint8 in 0..255, or as floats that run from about 0 to 1."""
    if rows.dtype.kind == "f" and not np.isfinite(rows).all():
        raise DataError("The images hold NaN or infinity. Look for a division by zero.")
    if pixel_range == BYTES and rows.dtype.kind in "iu":
        narrow = rows.astype(np.uint8, copy=False)
        if narrow is rows or np.array_equal(narrow, rows):
            return narrow
    if pixel_range == FRACTIONS and rows.dtype.kind == "f":
        return rows
    low, high = pixel_range
    features = rows.astype(np.result_type(rows, np.float32) if low else np.float32)
    features -= low
    features /= high - low
    return features


def require_in_range(rows: np.ndarray, pixel_range: Range, found: Range | None) -> None:
    """Refuse pixels that are plainly in some other range. `found` is their dataset's own."""
    low, high = pixel_range
    least, most, is_whole = float(rows.min()), float(rows.max()), rows.dtype.kind in "iu"
    slack = (high - low) * (1 if is_whole else 8)  # Noise takes pixels out of their range.
    if (
        least < low - slack
        or most > high + slack
        # They have been scaled already, or are of a type that the model's pixels would not fit in.
        or ((low < 0 or high > 2) and least >= 0 and 0 < most <= 1)
        or (is_whole and not np.iinfo(rows.dtype).min <= low < high <= np.iinfo(rows.dtype).max)
        or (pixel_range == BYTES and found == (0, 16))
    ):
        raise wrong_range(rows, pixel_range)


def wrong_range(rows: np.ndarray, pixel_range: Range) -> DataError:
    """The error for pixels that are not in the range in which a model would read them."""
    low, high = pixel_range
    remedy = "If they are 0..255, divide them by 255. " if pixel_range == FRACTIONS else ""
    return DataError(
        f"The images are {rows.dtype} from {rows.min():g} to {rows.max():g}, but the model reads "
        f"that type in {low:g}..{high:g}, and does its own centring. {remedy}To say what their "
        "range is, use Dataset(images, labels, pixel_range=(low, high)) (--pixel-range LOW HIGH)."
    )
