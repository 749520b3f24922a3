"""Making some ink look like one of MNIST's images."""

import numpy as np
from PIL import Image

from mnistlab.handwriting.masks import bounds, spread, stroke_width

_FRAME, _BOX, _CENTRE = 28, 20, 14
_ZOOM = 8  # Strokes are measured and thickened at this many times the final size.
# The width of a stroke, in final pixels: the range of most MNIST digits, and a typical one.
_THINNEST, _TYPICAL, _THICKEST = 1.7, 2.4, 4.2


def prepare_symbol(ink: np.ndarray) -> np.ndarray:
    """Turn bright strokes on black into one uint8 (28, 28) image, as `prepare_digit` would.

    All of the ink counts. Looking for digits would split an equals sign, and lose a face's eyes.
    """
    return like_mnist(ink[bounds(ink > 0)] / ink.max())


def like_mnist(ink: np.ndarray) -> np.ndarray:
    """Turn cropped ink, in strengths from 0 to 1, into uint8 (28, 28)."""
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
