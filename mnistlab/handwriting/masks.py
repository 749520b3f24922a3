"""Small operations on grids of pixels, which several stages need."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

_MOST_PATCHES = 2000  # Any more are the smallest, and are taken for specks.


def spread(values: np.ndarray, radius: int, axes: tuple[int, ...] = (0, 1)) -> np.ndarray:
    """Give each pixel the largest value within `radius`, down and across.

    The reach doubles with each pass, so this stays quick where Pillow's MaxFilter would crawl.
    """
    values = values.copy()
    for axis in axes:
        view, reach = values.swapaxes(0, axis), 0
        while reach < radius:
            step = min(reach + 1, radius - reach)
            view[step:] = np.maximum(view[step:], view[:-step])
            view[:-step] = np.maximum(view[:-step], view[step:])
            reach += step
    return values


def shrink(values: np.ndarray, radius: int, axes: tuple[int, ...] = (0, 1)) -> np.ndarray:
    """Give each pixel, a boolean or a uint8, the smallest value within `radius`."""
    return ~spread(~values, radius, axes)


def blurred(values: np.ndarray, radius: int) -> np.ndarray:
    """Give each pixel of a uint8 picture the mean value within `radius`."""
    picture = Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)
    return np.asarray(picture.filter(ImageFilter.BoxBlur(radius))).reshape(values.shape)


def rim_of(area: np.ndarray) -> np.ndarray:
    """The outermost pixels of an area. The picture's frame counts as its edge."""
    return area & ~shrink(np.pad(area, 1), 1)[1:-1, 1:-1]


def without_strokes(values: np.ndarray, radius: int) -> np.ndarray:
    """Wipe out whatever is dark and narrow in uint8 (height, width, channels).

    Spreading the light wipes out strokes; spreading the dark back again restores whatever was
    wider than a stroke, such as a shadow.
    """
    framed = np.pad(values, [(radius, radius), (radius, radius), (0, 0)], mode="edge")
    wiped = shrink(spread(framed, radius), radius)
    return wiped[radius : radius + values.shape[0], radius : radius + values.shape[1]]


def bounds(mask: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of the smallest box around everything that is true."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def mask_of(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """True at each of the (row, column) points."""
    mask = np.zeros(shape, dtype=bool)
    mask[points[:, 0], points[:, 1]] = True
    return mask


def polygon(corners: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """True inside the (x, y) corners, on a picture of this width and height."""
    canvas = Image.new("1", size)
    ImageDraw.Draw(canvas).polygon(corners.round().ravel().tolist(), fill=1)
    return np.asarray(canvas)


def patches(mask: np.ndarray) -> list[np.ndarray]:
    """The (row, column) points of each connected patch, the largest patch first."""
    # A run is an unbroken stretch of one row. There are far fewer runs than pixels to join up.
    width = mask.shape[1] + 2
    changes = np.flatnonzero(np.diff(np.pad(mask, [(0, 0), (1, 1)]).ravel()))
    starts, stops = changes[::2], changes[1::2]
    first_above = np.searchsorted(stops, starts - width).tolist()
    last_above = np.searchsorted(starts, stops - width, side="right").tolist()
    leaders = list(range(len(starts)))

    def leader(run: int) -> int:
        while leaders[run] != run:
            leaders[run] = leaders[leaders[run]]
            run = leaders[run]
        return run

    for run in range(len(starts)):
        for above in range(first_above[run], last_above[run]):
            leaders[leader(run)] = leader(above)
    numbers = np.repeat([leader(run) for run in range(len(starts))], stops - starts)
    order = np.argsort(numbers, kind="stable")
    found = np.split(np.argwhere(mask)[order], np.flatnonzero(np.diff(numbers[order])) + 1)
    return sorted((patch for patch in found if len(patch)), key=len, reverse=True)[:_MOST_PATCHES]


def stroke_width(ink: np.ndarray) -> float:
    """A stroke's area is its length times its width, and its outline is twice its length."""
    solid = np.pad(ink > 0.5 * ink.max(), 1).astype(np.float32)
    outline = np.hypot(np.diff(solid, axis=0)[:, 1:], np.diff(solid, axis=1)[1:]).sum()
    return float(2 * solid.sum() / outline)
