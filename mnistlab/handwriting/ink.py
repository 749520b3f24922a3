"""Telling ink from paper. Each stroke is compared with the paper beside it, and nothing else."""

import math

import numpy as np
from PIL import Image, ImageFilter

from mnistlab.handwriting.masks import blurred, patches, rim_of, shrink, spread, without_strokes

_FAINTEST = 10  # Of 255. Anything fainter is taken for the texture of the paper.
_DIMMEST = 64  # On darker paper than this, a share of the light would be mostly noise.


def contrast_with_paper(picture: Image.Image, on_sheet: np.ndarray) -> tuple[np.ndarray, ...]:
    """How much of the light each pixel takes away, from 0 to 255, and the bare paper's shade."""
    values = np.atleast_3d(np.asarray(picture))
    rim = values[rim_of(on_sheet)]
    is_drawing = bool(on_sheet.all() and (rim == rim[0]).mean() > 0.9)  # It has no shadows.
    if _ink_is_light(picture, on_sheet, is_drawing):
        values = ~values
    # Wiping out the strokes leaves the bare paper. A broad brush wipes out shadows as well, so it
    # is used only where there is a fat stroke.
    calm = blurred(values, 1)
    paper = without_strokes(calm, math.ceil(max(picture.size) / 5))
    if not is_drawing:
        narrow = without_strokes(calm, math.ceil(max(picture.size) / 70))
        is_fat = _fat_strokes(_darkening(narrow, paper), _darkening(values, narrow).max())
        paper = np.where(is_fat[..., None], paper, narrow)
    return _darkening(values, paper), paper.min(axis=2)


def _darkening(values: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """As a share of the light, ink is as strong in a shadow as out of it."""
    taken = (paper - np.minimum(values, paper)) * np.float32(255) / np.maximum(paper, _DIMMEST)
    return taken.max(axis=2).astype(np.uint8)


def _fat_strokes(darkening: np.ndarray, strongest: int) -> np.ndarray:
    """Of the broad, dark patches, those with a sharp edge all round, or too dark for a shadow."""
    dark = darkening > max(2 * _FAINTEST, 0.45 * strongest)
    rim, nearby = dark & ~shrink(dark, 1), spread(darkening, 3 + max(dark.shape) // 60)
    is_fat = np.zeros_like(dark)
    for points in patches(dark):
        strength, edge = strength_of(darkening[*points.T]), points[rim[*points.T]]
        is_sharp = (nearby[*edge.T] > 0.7 * strength).sum() >= 0.7 * len(edge)
        is_fat[*points.T] = is_sharp or strength > max(140, 0.9 * strongest)
    return spread(is_fat, 2)


def _ink_is_light(picture: Image.Image, on_sheet: np.ndarray, is_drawing: bool) -> bool:
    """Whether what stands out from the paper is lighter than it."""
    values = np.asarray(picture, dtype=np.float32)
    if max(picture.size) > 120 and not is_drawing:
        # Around a fine stroke most is paper, so the median is, however patchy the light.
        small = picture.resize((60, 60), Image.Resampling.BOX).filter(ImageFilter.MedianFilter(5))
        lean = _lean(values - np.asarray(small.resize(picture.size, Image.Resampling.BILINEAR)))
        if abs(lean) > 0.6:
            return lean > 0
    inside = shrink(on_sheet, max(picture.size) // 50)  # The strokes are fat. Go by the rim.
    return _lean(values[inside] - np.median(values[rim_of(inside)], axis=0)) > 0


def _lean(differences: np.ndarray) -> float:
    """From -1 if the largest differences are all negative, to 1 if they are all positive."""
    cubes = differences * differences * differences
    return float(cubes.sum() / (np.abs(cubes).sum() + 1))


def find_ink(contrast: np.ndarray, paper: np.ndarray, on_sheet: np.ndarray) -> np.ndarray:
    """True where a stroke is: above the paper's grain, and a fair part of its own strength."""
    low, typical, high = np.percentile(contrast[on_sheet], [30, 50, 70]).tolist()
    least = typical + np.clip(4 * (high - low), _FAINTEST, 60)
    # Where the light is dim, the same grain is a larger share of it.
    dimness = np.median(paper[on_sheet]).astype(np.float32) / np.maximum(paper, _DIMMEST)
    inked = contrast > float(least) * np.maximum(dimness, 1)
    inked &= contrast > spread(contrast, max(inked.shape) // 60) // 6  # Not a JPEG's ripples.
    for points in patches(inked):
        own = contrast[*points.T]
        inked[*points.T] = own > typical + 0.3 * (strength_of(own) - typical)
    return inked


def strength_of(contrast: np.ndarray) -> float:
    """Not the very strongest pixel, which may be a speck."""
    return float(np.sort(contrast)[-math.isqrt(len(contrast))])


def roughness(contrast: np.ndarray, paper: np.ndarray, inked: np.ndarray) -> np.ndarray:
    """How much the ground varies near each pixel. It is negative where ink hides all of it."""
    ground = blurred((paper * (1 - contrast / np.float32(255))).astype(np.uint8), 1)
    near_ink, reach = spread(inked, 3), 5 + max(inked.shape) // 150
    lightest = spread(np.where(near_ink, 0, ground), reach).astype(np.float32)
    darkest = shrink(np.where(near_ink, 255, ground), reach)
    return 255 * (lightest - darkest) / np.maximum(lightest, _DIMMEST)
