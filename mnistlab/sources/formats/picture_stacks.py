"""Reading many pictures into one array, or preparing each image of an array as a digit."""

from typing import Any

import numpy as np

from mnistlab._limits import limits
from mnistlab.errors import DataError
from mnistlab.sources.formats.entries import Entry

_FAULTS_SHOWN = 5


def stacked(pictures: Any, preparation: str, source: str) -> np.ndarray:
    """Entries or images as (count, height, width). None is skipped, and all that fail are named."""
    from mnistlab.handwriting.model_input import read_picture  # Pillow is slow to import.

    images, faults, first_name = list[np.ndarray](), [], ""
    for number, picture in enumerate(pictures):
        is_file = isinstance(picture, Entry)
        name = picture.name if is_file else f"Image {number} of {source}"
        try:
            image = read_picture(picture.read() if is_file else picture, preparation, name)
        except DataError as error:
            faults.append(str(error))
            continue
        limits.enforce("unpacked_bytes", image.nbytes * len(pictures), "The folder of pictures")
        images.append(image)
        first, first_name = images[0], first_name or name
        if (image.shape, image.dtype) != (first.shape, first.dtype):
            raise DataError(
                f"{name} is {image.shape} of {image.dtype}, but {first_name} is {first.shape} of "
                f"{first.dtype}. Pass prepare=True (--prepare) to make each picture a 28 x 28 "
                "digit like MNIST's, or give them all one size and depth."
            )
    if len(faults) > 1:
        shown = faults[:_FAULTS_SHOWN] + ["..."] * (len(faults) > _FAULTS_SHOWN)
        raise DataError("\n  ".join([f"{len(faults):,} pictures cannot be read:", *shown]))
    if faults:
        raise DataError(faults[0])
    return np.stack(images) if images else np.asarray(pictures)
