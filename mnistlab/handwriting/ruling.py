"""Erasing the printed lines of lined and squared paper, and keeping the strokes that cross them."""

import math
from dataclasses import dataclass

import numpy as np

from mnistlab.handwriting.masks import shrink, spread

_SAMPLES = 64  # Lines are sought in about this many columns.


@dataclass
class _Line:
    """A thin line that runs more across than down."""

    band: tuple[np.ndarray, np.ndarray]  # The rows and columns of the pixels on it and beside it.
    plain: np.ndarray  # Which pixels of the band are no stronger than the line would make them.
    radius: int  # It is thinner than 2 * radius + 1 pixels.
    slope: float
    length: float  # As a share of the picture's width.


def erase_ruling(contrast: np.ndarray, on_sheet: np.ndarray) -> tuple[np.ndarray, float]:
    """The contrast without the lines, and their clockwise tilt."""
    across, down = _find_lines(contrast, on_sheet), _find_lines(contrast.T, on_sheet.T)
    slopes_across = [line.slope for line in across if line.length > 0.5]
    slopes_down = [-line.slope for line in down if line.length > 0.5]
    # In a closely cropped picture, strokes also run from edge to edge, as in 7 or 111.
    strong_rows = (contrast > contrast.max() / 2).any(axis=1)
    margin = 1 + len(contrast) // 12
    has_margin = not (strong_rows[:margin].any() or strong_rows[-margin:].any())
    enough_across = 1 if has_margin else 3
    if not (len(slopes_across) >= enough_across or len(slopes_down) >= 5):
        return contrast, 0.0
    erased = _erase(_erase(contrast, across).T, down).T
    slopes = max(slopes_across, slopes_down, key=len)
    return erased, math.atan(np.median(slopes)) if slopes else 0.0


def _find_lines(contrast: np.ndarray, on_sheet: np.ndarray) -> list[_Line]:
    """The thin lines that cross the paper from left to right."""
    height, width = contrast.shape
    reach = 2 + max(height, width) // 100  # No printed line is thicker than twice this.
    thin = contrast - _thicker_than(contrast, reach)
    faintest = 4 + 2 * np.median(thin[on_sheet])
    lines, tried, found = [], np.zeros_like(on_sheet), np.zeros_like(on_sheet)
    for middle, slope in _likely_lines(thin > faintest, on_sheet):
        rows = (middle + slope * (np.arange(width) - width / 2)).round().astype(int)
        columns = np.flatnonzero((rows >= 0) & (rows < height))
        columns = columns[on_sheet[rows[columns], columns]]
        rows = rows[columns]
        if len(columns) < 8 or tried[rows, columns].mean() > 0.4:
            continue
        tried[_around(rows, 2, height), columns] = True
        rows = _follow(thin, rows, columns, reach)
        core = _around(rows, 1, height), columns
        usual = np.median(thin[core].max(axis=0))
        # A printed line goes on to the paper's edges, where a long stroke stops short.
        unbroken = (contrast[core].max(axis=0) > max(faintest, usual / 3)).mean() > 0.85
        if usual > faintest and unbroken and found[core].mean() < 0.8:
            found[_around(rows, 3, height), columns] = True
            band = _around(rows, reach, height), columns
            plain, thickness = _measure(thin[band])
            lines.append(_Line(band, plain, thickness // 2 + 1, slope, len(columns) / width))
    return lines


def _around(rows: np.ndarray, reach: int, height: int) -> np.ndarray:
    """For each column, the rows within `reach` of its own."""
    return (rows + np.arange(-reach, reach + 1)[:, None]).clip(0, height - 1)


def _measure(band: np.ndarray) -> tuple[np.ndarray, int]:
    """Which pixels along a line owe nothing to a pen, and how thick the line is."""
    # A sum of three rows is the same whether a fine line falls on one row or between two.
    framed = np.pad(band.astype(np.int16), [(1, 1), (0, 0)])
    sums = framed[:-2] + framed[1:-1] + framed[2:]
    centre = sums[len(sums) // 2]
    cross_section = np.percentile(sums[:, centre <= 1.5 * np.median(centre)], 85, axis=1)
    plain = sums <= 1.3 * spread(cross_section, 1, axes=(0,))[:, None]
    return plain, int(np.median((band > band.max(axis=0) / 4).sum(axis=0)))


def _likely_lines(ridges: np.ndarray, on_sheet: np.ndarray) -> list[tuple[int, float]]:
    """Lines along which many ridges lie, the likeliest first: the middle's row, and the slope."""
    width = ridges.shape[1]
    columns = np.arange(0, width, math.ceil(width / _SAMPLES))
    ridges, paper = ridges[:, columns], on_sheet[:, columns]
    if min(on_sheet.shape) < 32 or ridges.any(axis=0).mean() < 0.7:
        return []
    slopes = np.linspace(-1, 1, width // 2 * 2 + 1)
    shifts = np.outer(slopes, columns - width / 2).round().astype(int)
    counts = _count_along(spread(ridges, 1, axes=(0,)), shifts, width)
    # Ruled lines share a slope, though perspective fans them out a little.
    nearby = np.abs(slopes - slopes[counts.var(axis=1).argmax()]) < 0.25
    slopes, counts = slopes[nearby], counts[nearby]
    counts[counts < 0.45 * _count_along(paper, shifts[nearby], width)] = 0
    best = counts.max(axis=0)
    best_slopes = slopes @ (counts == best) / (counts == best).sum(axis=0)
    places = np.argsort(-best, kind="stable")[: np.count_nonzero(best >= 3)]
    return list(zip((places - width).tolist(), best_slopes[places].tolist(), strict=True))


def _follow(thin: np.ndarray, rows: np.ndarray, columns: np.ndarray, reach: int) -> np.ndarray:
    """Bend a straight line to the ridge beside it, since a page curls and a lens distorts."""
    band = thin[_around(rows, reach, len(thin)), columns]
    crests, peaks = rows - reach + band.argmax(axis=0), band.max(axis=0)
    curve, powers = rows, np.vander(columns - columns.mean(), 3)
    for tolerance in (3, 2, 2):  # A crest far from the curve so far is a stroke's, or the grain's.
        near = (np.abs(crests - curve) <= tolerance) & (peaks >= np.median(peaks) / 2)
        if near.sum() >= max(4, len(rows) / 3):
            curve = powers @ np.linalg.lstsq(powers[near], crests[near])[0]
    return curve.round().astype(int)


def _count_along(mask: np.ndarray, shifts: np.ndarray, margin: int) -> np.ndarray:
    """How much of the mask lies on each line. A row of `shifts` is one slope's rise by column."""
    framed = np.pad(mask.T, [(0, 0), (2 * margin, 2 * margin)])
    windows = np.lib.stride_tricks.sliding_window_view(framed, len(mask) + 2 * margin, axis=1)
    return windows[np.arange(len(framed)), margin + shifts].sum(axis=1, dtype=np.int16)


def _erase(contrast: np.ndarray, lines: list[_Line]) -> np.ndarray:
    """Along each line, keep only what is thicker or darker than the line: that is the pen's."""
    radii = {line.radius for line in lines}
    thicker = {radius: _thicker_than(contrast, radius) for radius in radii}
    erased = contrast.copy()
    for line in lines:
        rows, columns = (part[line.plain] for part in np.broadcast_arrays(*line.band))
        erased[rows, columns] = thicker[line.radius][rows, columns]
    return erased


def _thicker_than(contrast: np.ndarray, radius: int) -> np.ndarray:
    """Only the ink that goes on for 2 * radius + 1 pixels from top to bottom."""
    framed = np.pad(contrast, [(radius, radius), (0, 0)])
    return spread(shrink(framed, radius, axes=(0,)), radius, axes=(0,))[radius:-radius]
