"""Treating a new picture as a model's training pictures were treated."""

import warnings
from typing import Any

import numpy as np
from PIL import Image

from mnistlab.backend import to_host
from mnistlab.errors import DataError
from mnistlab.handwriting.pictures import grey_pixels
from mnistlab.handwriting.reading import prepare_digit
from mnistlab.idx.streams import name_of
from mnistlab.nn import MLP

_DIGIT_SHAPE = (28, 28)


def preparation_for(model: MLP) -> str:
    """How a picture must be prepared for `model`: as a "digit" like MNIST's, or left in "grey"."""
    if model.preparation:
        return model.preparation
    if model.sizes[0] != 28 * 28 or model.image_shape not in (None, _DIGIT_SHAPE):
        return "grey"
    if not model.pixel_range:  # Version 1 files say too little to judge by.
        return "digit"
    # It learned from arrays. They were like MNIST's if they left the edges blank.
    mean_image = to_host(model.input_mean).reshape(_DIGIT_SHAPE)
    edges = np.concatenate([mean_image[[0, -1]], mean_image.T[[0, -1]]])
    return "digit" if edges.mean() < 0.02 else "grey"


def read_picture(picture: Any, preparation: str, name: str = "") -> np.ndarray:
    """One picture as `load` reads it: through `prepare_digit` for "digit", or else in grey."""
    name = name or name_of(picture, "the picture")
    if preparation == "digit":
        return prepare_digit(picture, name)
    return grey_pixels(picture, name)


def as_stored_for(model: MLP, picture: Any) -> np.ndarray:
    """A whole picture in grey, as a stack of one image of the size that `model` reads."""
    image, name = read_picture(picture, "grey"), name_of(picture, "The picture")
    if model.image_shape is None and image.size != model.sizes[0]:
        raise DataError(f"{name} has {image.size:,} pixels, but the model reads {model.sizes[0]}.")
    height, width = model.image_shape or image.shape
    if image.shape != (height, width):
        warnings.warn(
            f"{name} has been resized from {image.shape[0]} x {image.shape[1]} to the model's "
            f"{height} x {width}. It is read well only if it is framed like the training images.",
            stacklevel=2,
        )
        deep = Image.fromarray(image.astype(np.float32))
        shades = np.asarray(deep.resize((width, height), Image.Resampling.BOX))
        image = (shades if image.dtype.kind == "f" else shades.round()).astype(image.dtype)
    return image[None]
