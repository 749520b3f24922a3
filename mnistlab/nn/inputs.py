"""Checking what a model is given. This happens on the host, once, before any arithmetic."""

import warnings
from typing import Any

import numpy as np

from mnistlab.backend import Array, to_host
from mnistlab.errors import DataError
from mnistlab.nn.likeness import unlikeness
from mnistlab.nn.ranges import is_usual, rescaled


def rows_for(model: Any, images: Any, *, warn: bool = True) -> np.ndarray:
    """One image, many or a `Dataset`, as the (count, inputs) rows that `model.prepare` takes.

    Pixels are read in the range that the model was trained on. Images that are plainly unlike
    its training images get a warning.
    """
    declared = None
    if hasattr(images, "pixel_range"):
        images, declared = images.images, images.pixel_range
        # A model from a version 1 file learned from such pixels as they were, whatever their range.
        if model.image_shape and not model.pixel_range and is_usual(images):
            declared = None
    rows = _flattened(images, model.sizes[0], model.image_shape)
    rows = rescaled(rows, model.pixel_range, declared)
    if warn and model.image_shape and len(rows):
        cause = unlikeness(rows, to_host(model.input_mean).reshape(model.image_shape))
        if cause:
            warnings.warn(
                f"These images are unlike those that the model was trained on. {cause}",
                stacklevel=4,
            )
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
