"""Checking what a model is given. This happens on the host, once, before any arithmetic."""

import warnings
from typing import Any

import numpy as np

from mnistlab.backend import Array, to_host
from mnistlab.errors import DataError
from mnistlab.nn.likeness import UnlikeImagesWarning, is_centred, sample_of, unlikeness
from mnistlab.nn.ranges import range_for, require_in_range, rescaled, wrong_range


def rows_for(model: Any, images: Any, *, warn: bool = True) -> np.ndarray:
    """One image, many or a `Dataset`, as the (count, inputs) rows that `model.prepare` takes.

    Pixels are read in the range that their dataset declares, or else in the model's. Images that
    are plainly unlike its training images get a warning.
    """
    own_range, is_declared = None, False
    if hasattr(images, "range_is_declared"):
        images, own_range, is_declared = images.images, images.pixel_range, images.range_is_declared
    pixels = _flattened(images, model.sizes[0], model.image_shape)
    pixel_range = own_range if own_range and is_declared else range_for(model, pixels.dtype)
    rows = rescaled(pixels, pixel_range)
    if len(rows) and not is_declared:
        require_in_range(pixels, pixel_range, own_range)
    if warn and model.image_shape and len(rows):
        sample, mean_image = sample_of(rows), to_host(model.input_mean).reshape(model.image_shape)
        if is_centred(sample) and mean_image.min() >= 0 and not is_declared:
            raise wrong_range(pixels, pixel_range)
        if cause := unlikeness(sample, mean_image):
            message = f"These images are unlike those that the model was trained on. {cause}"
            warnings.warn(UnlikeImagesWarning(message), stacklevel=4)
    return rows


def examples_for(model: Any, images: Any, labels: Any) -> tuple[Array, Array]:
    """Rows and their labels, checked, on the model's device."""
    rows, labels = rows_for(model, images, warn=False), np.atleast_1d(to_host(labels))
    if labels.shape != (len(rows),) or labels.dtype.kind not in "biuf" or not len(rows):
        raise DataError(
            f"Give some images and a whole number for each, not {len(rows)} images and "
            f"{labels.dtype} labels of shape {labels.shape}."
        )
    check_labels(labels, model.sizes[-1])
    return model.backend.to_device(rows), model.backend.to_device(labels)


def _flattened(images: Array, inputs: int, image_shape: tuple[int, ...] | None) -> np.ndarray:
    if hasattr(images, "plan_summary"):
        raise DataError("A model reads one split at a time. Pass data.test, not all of data.")
    try:
        array = to_host(images)
    except ValueError:
        raise DataError("The images differ in size. Pad them with Dataset(pad=True).") from None
    if array.dtype.kind not in "biuf":
        raise DataError(
            f"A model reads an array of pixels, not {type(images).__name__} of {array.dtype}. "
            "For a picture, pass prepare_digit(picture)."
        )
    single = array.ndim in (1, 2) and array.size == inputs and array.shape != (1, inputs)
    shape = array.shape if single else array.shape[1:]
    sides = tuple(length for length in shape if length != 1)
    turned = image_shape and len(sides) == 2 and sides != image_shape
    if array.ndim == 0 or np.prod(shape) != inputs or turned:
        wanted = f"{inputs} pixels" + (" ({} x {})".format(*image_shape) if image_shape else "")
        raise DataError(
            f"The model reads images of {wanted}, but was given an array of shape {array.shape}. "
            "Resize the images, or build an MLP whose first size is the pixels in one image."
        )
    return array.reshape(-1, inputs)


def check_labels(labels: np.ndarray, classes: int) -> None:
    """Refuse labels that the model has no output for. A GPU would not notice them."""
    if labels.size and not 0 <= labels.min() <= labels.max() < classes:
        raise DataError(
            f"The labels run from {labels.min()} to {labels.max()}, but the model has {classes} "
            f"outputs, for classes 0 to {classes - 1}. Build an MLP whose last size is "
            f"{labels.max() + 1}, or renumber the labels."
        )
