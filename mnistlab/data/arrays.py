"""Checking and shaping the arrays that make up a dataset."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mnistlab._checks import require_choice
from mnistlab.backend import to_host
from mnistlab.data.labels import INDEX_TITLES, LABEL_TITLES
from mnistlab.errors import DataError, SettingError

Scale = bool | tuple[float, float]


def as_images(images: Any, pad: bool = False) -> np.ndarray:
    """Return `images` as one (count, height, width) array."""
    if isinstance(images, list | tuple) and images:
        images = _stack([to_host(image) for image in images], pad)
    array = to_host(images)
    if array.dtype == object and hasattr(images, "columns"):  # Its columns differ in type.
        with suppress(TypeError, ValueError):
            array = np.array(array.tolist())
    return array.reshape(image_shape(array.shape, array.dtype))


def image_shape(shape: tuple[int, ...], dtype: np.dtype) -> tuple[int, ...]:
    """The (count, height, width) of grey images stored in `shape`. Flat rows must be square."""
    sides = shape[1:]
    if len(sides) == 2 and 1 in sides and max(sides) >= 64 and is_square(max(sides)):
        sides = (max(sides),)  # A column vector, such as (784, 1), is a flat image too.
    if len(sides) == 1 and sides[0] > 1 and is_square(sides[0]):
        sides = (math.isqrt(sides[0]),) * 2
    elif len(sides) == 3 and 1 in (sides[0], sides[2]):
        sides = sides[:2] if sides[2] == 1 else sides[1:]
    elif len(sides) == 3 and {sides[0], sides[2]} & {3, 4}:
        channels = "[..., :3].mean(axis=3)" if sides[2] in (3, 4) else "[:, :3].mean(axis=1)"
        raise DataError(
            f"Images of shape {shape} are in colour, and mnistlab reads grey ones. Convert them:\n"
            f"  grey = images{channels}.astype(images.dtype)\n"
            "  numpy.savez('grey.npz', images=grey, labels=labels)"
        )
    if len(sides) != 2 or dtype.kind not in "biuf" or 0 in sides:
        raise DataError(
            "Images must be numbers of shape (count, height, width), or flat rows that make "
            f"squares, not {dtype} of shape {shape}. Take out any column that is not a pixel, "
            "or give the shape: images.reshape(-1, height, width)."
        )
    return (shape[0], *sides)


def is_square(count: int) -> bool:
    """Whether this many pixels make a square image."""
    return count > 0 and math.isqrt(count) ** 2 == count


def _stack(images: Sequence[np.ndarray], pad: bool) -> np.ndarray:
    for position, image in enumerate(images):
        if image.shape != images[0].shape and not (pad and image.ndim == images[0].ndim == 2):
            raise DataError(
                f"Image {position} has shape {image.shape}, but image 0 has {images[0].shape}. "
                "Pass pad=True to fill smaller (height, width) images out with zeros."
            )
    if not pad or images[0].ndim != 2:
        return np.stack(images)
    height, width = np.max([image.shape for image in images], axis=0)
    dtype = np.result_type(*{image.dtype for image in images})
    padded = np.zeros((len(images), height, width), dtype=dtype)
    for frame, image in zip(padded, images, strict=True):
        frame[: image.shape[0], : image.shape[1]] = image
    return padded


def separate_labels(frame: Any, title: str | None) -> tuple[Any, Any]:
    """A DataFrame's columns of pixels, and its labels: the column `title`, or one named so."""
    titles = {column: str(column).strip().lower() for column in getattr(frame, "columns", ())}
    named = [column for column in titles if titles[column] in LABEL_TITLES]
    labels = named if title is None else [column for column in titles if column == title]
    if len(labels) != 1:
        raise DataError(
            "A Dataset needs a label for each image: Dataset(images, labels). For a DataFrame "
            "that holds both, name the column of labels: Dataset(frame, 'label')."
        )
    others = [column for column in titles if column in labels or titles[column] in INDEX_TITLES]
    return frame.drop(columns=others), frame[labels[0]]


def as_features(images: np.ndarray, layout: str, dtype: Any, scale: Any) -> np.ndarray:
    """Return a copy of (count, height, width) images, retyped, reshaped and rescaled.

    `scale` is False, or the (low, high) that become 0 and 1.
    """
    count, height, width = images.shape
    shapes = {
        "flat": (count, height * width),
        "nhw": (count, height, width),
        "nchw": (count, 1, height, width),
        "nhwc": (count, height, width, 1),
    }
    require_choice("layout", layout, shapes)
    try:
        dtype = np.dtype(dtype)
    except TypeError:
        raise SettingError(f"{dtype!r} is no numpy type. Try 'float32'.") from None

    with np.errstate(invalid="ignore"):
        features = images.astype(dtype).reshape(shapes[layout])
    if scale is False:
        if dtype.kind != "f" and not np.array_equal(features.reshape(images.shape), images):
            raise SettingError(f"These {images.dtype} pixels do not fit in {dtype}.")
        return features
    if dtype.kind != "f":
        raise SettingError(f"Scaled pixels are fractions, which {dtype} is not. Pass scale=False.")
    if np.shape(scale) != (2,) or scale[0] == scale[1]:
        raise SettingError(f"scale must be True, False or (low, high), not {scale!r}.")
    low, high = map(float, scale)
    if low:
        features -= low
    features /= high - low
    return features
