"""Small operations on grids of pixels, which several stages need."""

import numpy as np

_MOST_PATCHES = 2000  # Any more are the smallest, and are taken for specks.


def spread(values: np.ndarray, radius: int) -> np.ndarray:
    """Give each pixel the largest value within `radius`, down and across.

    The reach doubles with each pass, so this stays quick where Pillow's MaxFilter would crawl.
    """
    values = values.copy()
    for view in (values, values.T):
        reach = 0
        while reach < radius:
            step = min(reach + 1, radius - reach)
            view[step:] = np.maximum(view[step:], view[:-step])
            view[:-step] = np.maximum(view[:-step], view[step:])
            reach += step
    return values


def bounds(mask: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of the smallest box around everything that is true."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def mask_of(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """True at each of the (row, column) points."""
    mask = np.zeros(shape, dtype=bool)
    mask[points[:, 0], points[:, 1]] = True
    return mask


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
