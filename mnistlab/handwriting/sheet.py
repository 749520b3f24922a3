"""Finding a sheet of paper on a desk: a smooth area with straight edges and something written."""

import itertools
import math

import numpy as np
from PIL import Image

from mnistlab.handwriting.masks import (
    mask_of,
    patches,
    polygon,
    rim_of,
    shrink,
    spread,
    without_strokes,
)

_THUMBNAIL_SIDE = 160
_SMALLEST_PICTURE = 48  # In pixels. Anything smaller has no room for a desk.
_SMALLEST_SHEET = 0.02  # As a share of the picture.


def find_sheet(picture: Image.Image) -> tuple[np.ndarray, float]:
    """True where the paper is, which may be everywhere; and its clockwise tilt, in radians."""
    factor = math.ceil(max(picture.size) / _THUMBNAIL_SIDE)
    thumbnail = np.atleast_3d(np.asarray(picture.reduce(factor)))
    size, outlines = (thumbnail.shape[1], thumbnail.shape[0]), []
    # In a drawing, only strokes differ from a flat background. Not looking there saves time.
    is_drawing = not shrink((thumbnail != thumbnail[0, 0]).any(axis=2), min(size) // 14).any()
    if min(size) >= _SMALLEST_PICTURE and not is_drawing:
        # On a desk of the paper's own colour only a thin shadow shows the edge, and wiping out the
        # strokes wipes that out too. Unwiped, several outlines would be a ruled page's boxes.
        outlines = _outlines(without_strokes(thumbnail, 2))
        if not outlines and len(unwiped := _outlines(thumbnail)) == 1:
            outlines = unwiped
    insides = [polygon(corners, size) for corners in outlines]
    strengths = [_writing_strength(thumbnail, inside) for inside in insides]
    for outer, inner in itertools.permutations(range(len(outlines)), 2):
        if strengths[inner] and insides[outer][insides[inner]].mean() > 0.9:
            strengths[outer] = 0.0  # It is the desk, and what seemed its writing is the sheet.
    # A fold or a hard shadow cuts a sheet into parts, and each part may have writing on it.
    parts = [it for it, own in zip(outlines, strengths, strict=True) if own > max(strengths) / 2]
    # Writing may be too faint for a thumbnail. A whole, light sheet in view is still one.
    parts = parts or [corners for corners in outlines if _is_whole_sheet(thumbnail, corners)]
    if not parts:
        return np.ones((picture.height, picture.width), dtype=bool), 0.0
    corners = _corners_around(np.concatenate(parts))
    inside = Image.fromarray(shrink(polygon(corners, size), 1))  # Clear of the blurred edge.
    return np.asarray(inside.resize(picture.size)), _tilt(_edges(corners, size))


def _outlines(thumbnail: np.ndarray) -> list[np.ndarray]:
    """The corners of each smooth area that has the shape of a sheet."""
    # The brightness bends sharply at an edge, and gently in a shadow.
    values = np.pad(thumbnail.astype(np.int16), [(1, 1), (1, 1), (0, 0)], mode="edge")
    down, across = np.diff(values[:, 1:-1], 2, axis=0), np.diff(values[1:-1], 2, axis=1)
    bend = np.maximum(np.abs(down), np.abs(across)).max(axis=2)
    smooth = shrink(bend <= 5 + 2.5 * np.percentile(bend, 15), 1)

    outlines, size = [], (smooth.shape[1], smooth.shape[0])
    for points in patches(smooth):
        if len(points) < _SMALLEST_SHEET * smooth.size:
            break
        area = spread(mask_of(points, smooth.shape), 1)
        corners = _corners_around(np.argwhere(rim_of(area))[:, ::-1])
        inside = polygon(corners, size)
        if inside.all():  # This is the desk, or paper that fills the picture.
            continue
        # Writing leaves holes in a sheet, but its rim is whole. A fat 0 has no straight edges.
        rim = shrink(inside, 1) & ~shrink(inside, 3)
        lengths = np.sort(np.abs(_edges(corners, size)))
        straight = lengths[-4:].sum() > 0.85 * lengths.sum()
        if straight and area[inside].mean() > 0.6 and area[rim].sum() > 0.8 * rim.sum():
            outlines.append(corners)
    return outlines


def _is_whole_sheet(thumbnail: np.ndarray, corners: np.ndarray) -> bool:
    """Whether an area is a sheet even without writing, and not a stroke or the hole in a 4."""
    size = thumbnail.shape[1], thumbnail.shape[0]
    paper = np.median(thumbnail[polygon(corners, size)], axis=0)
    desk = np.median(np.concatenate([thumbnail[0], thumbnail[-1]]), axis=0)
    long_edges = np.abs(_edges(corners, size)) > min(size) / 3
    return bool(long_edges.sum() >= 3 and (paper - desk).max() > 40)


def _corners_around(points: np.ndarray) -> np.ndarray:
    """The corners of a band stretched around (x, y) points, without the very slight ones."""
    slight = 1 + np.ptp(points, axis=0).max() / 100

    def from_corner(start: np.ndarray, stop: np.ndarray) -> list[np.ndarray]:
        x, y = stop - start
        outside = (points - start) @ [y, -x]
        if outside.max() <= slight * math.hypot(x, y):
            return [start]
        corner = points[outside.argmax()]
        return from_corner(start, corner) + from_corner(corner, stop)

    first, last = points[points.sum(axis=1).argmin()], points[points.sum(axis=1).argmax()]
    return np.array(from_corner(first, last) + from_corner(last, first))


def _edges(corners: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each edge that is not the picture's frame, as the complex number across + down * 1j."""
    following = np.roll(corners, -1, axis=0)
    middles = (corners + following) / 2
    in_view = ((middles > 1.5) & (middles < np.array(size) - 2.5)).all(axis=1)
    return (following - corners)[in_view] @ np.array([1, 1j])


def _tilt(edges: np.ndarray) -> float:
    """How far a rectangle with these edges is turned, up to an eighth of a turn either way."""
    # Four times the angle is the same for all four edges, so it can be averaged.
    total = (np.abs(edges) * np.exp(4j * np.angle(edges))).sum()
    if len(edges) < 2 or abs(total) < 0.5 * np.abs(edges).sum():
        return 0.0  # One edge may be a shadow's, and edges that disagree are no rectangle's.
    return float(np.angle(total) / 4)


def _writing_strength(thumbnail: np.ndarray, inside: np.ndarray) -> float:
    """How far the strongest marks in an area stand out from its grain; 0 if none do."""
    inside = shrink(inside, 3)
    if inside.sum() < 50:
        return 0.0
    dark, light = (
        (without_strokes(values, 6) - values).max(axis=2)[inside]
        for values in (thumbnail * inside[..., None], ~thumbnail * inside[..., None])
    )
    contrast = np.sort(np.maximum(dark, light))
    strong, grain = float(contrast[-8]), float(np.median(np.minimum(dark, light)))
    return strong if strong > 10 + 5 * grain else 0.0
