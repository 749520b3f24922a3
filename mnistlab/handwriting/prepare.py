"""From a drawing or a photo to images made the way MNIST's were."""

import warnings
from typing import Any

import numpy as np
from PIL import Image

from mnistlab._limits import enough_memory
from mnistlab.errors import DataError
from mnistlab.handwriting.doubts import about_a_digit
from mnistlab.handwriting.masks import bounds, spread, stroke_width
from mnistlab.handwriting.pictures import as_picture, flatten
from mnistlab.handwriting.writing import Writing, find_writing
from mnistlab.idx.streams import name_of

_FRAME, _BOX, _CENTRE = 28, 20, 14
_ZOOM = 8  # Strokes are measured and thickened at this many times the final size.
# The width of a stroke, in final pixels: the range of most MNIST digits, and a typical one.
_THINNEST, _TYPICAL, _THICKEST = 1.7, 2.4, 4.2


def prepare_digits(picture: Any, name: str = "") -> np.ndarray:
    """Turn a picture (a path, bytes, stream, Pillow image or array) into uint8 (count, 28, 28).

    There is an image for each digit, in reading order, made as `prepare_digit` describes. What
    may be misread gets a warning. `name` is what a message calls the picture.
    """
    name = name or name_of(picture, otherwise="The picture")
    return _prepare_each(_find(picture, name), name)


def prepare_digit(picture: Any, name: str = "") -> np.ndarray:
    """Turn a picture of one digit (a path, bytes, Pillow image or array) into uint8 (28, 28).

    The result has bright ink on 0, strokes of MNIST's weight, a longer side of 20 pixels, and
    its centre of mass at (14, 14). What may be misread gets a warning, and so does a picture of
    several digits. `name` is what a message calls the picture.
    """
    name = name or name_of(picture, otherwise="The picture")
    writing = _find(picture, name)
    if len(writing.digits) == 1:
        return _prepare_each(writing, name)[0]
    warnings.warn(
        f"{name} seems to hold {len(writing.digits)} digits, not one. prepare_digits reads each.",
        stacklevel=2,
    )
    # The caller expects one digit, so the marks near the largest may be its strokes.
    main = writing.largest
    near = [mark for mark in writing.digits if mark is not main and mark.gap(main) < main.size / 2]
    return like_mnist(writing.ink_of(sum(near, start=main)))


def _find(picture: Any, name: str) -> Writing:
    """What is written. A picture whose largest mark is a dot or a blot counts as blank."""
    with enough_memory(name):
        writing = find_writing(flatten(as_picture(picture, name)))
    if writing:
        ink = writing.ink_of(writing.largest)
        if max(ink.shape) >= max(5, 2.6 * stroke_width(ink)):
            return writing
    raise DataError(
        f"{name} looks blank: no stroke stands out from the background. Draw a digit, in ink "
        "that contrasts with the paper."
    )


def _prepare_each(writing: Writing, name: str) -> np.ndarray:
    inks = [writing.ink_of(digit) for digit in writing.digits]
    doubts = writing.doubts + [doubt for ink in inks for doubt in about_a_digit(ink)]
    for doubt in dict.fromkeys(doubts):
        warnings.warn(f"{name} {doubt}", stacklevel=3)
    return np.array([like_mnist(ink) for ink in inks])


def like_mnist(ink: np.ndarray) -> np.ndarray:
    small = _fit(_with_usual_weight(ink), _BOX)
    return _centred(np.round(255 * small / small.max()).astype(np.uint8))


def _with_usual_weight(ink: np.ndarray) -> np.ndarray:
    """Thicken a hairline or thin a marker's stroke. A network knows only the pens it has seen."""
    if stroke_width(ink) < max(ink.shape) / 80:  # So thin that shrinking would fade it.
        radius = max(ink.shape) // 160 + 1
        ink = spread(np.pad(ink, radius), radius)
    ink = _fit(ink, _BOX * _ZOOM)
    width = stroke_width(ink) / _ZOOM
    if width < _THINNEST:
        radius = round((_TYPICAL - width) * _ZOOM / 2)
        ink = spread(np.pad(ink, radius), radius)
    elif width > _THICKEST:
        thinned = 1 - spread(1 - np.pad(ink, 1), round((width - _THICKEST) * _ZOOM / 2) + 1)
        ink = thinned if thinned.max() > 0.5 else ink
    return ink[bounds(ink > 0.3 * ink.max())]


def _fit(ink: np.ndarray, side: int) -> np.ndarray:
    """Resize so that the longer side is `side`, keeping the proportions."""
    height, width = (max(1, round(length * side / max(ink.shape))) for length in ink.shape)
    method = Image.Resampling.BOX if side < max(ink.shape) else Image.Resampling.BICUBIC
    resized = Image.fromarray(ink.astype(np.float32)).resize((width, height), method)
    return np.asarray(resized).clip(0, 1)


def _centred(digit: np.ndarray) -> np.ndarray:
    """Cut the frame that has the digit's centre of mass nearest its centre."""
    image = digit
    for _ in range(3):  # A lopsided digit may lose a tip to the frame, which moves its centre.
        canvas = np.pad(image, _FRAME)
        centre = (np.indices(canvas.shape) * canvas).sum(axis=(1, 2)) / canvas.sum()
        top, left = np.round(centre).astype(int) - _CENTRE
        image = canvas[top : top + _FRAME, left : left + _FRAME]
    return image.copy()
