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
    if _ink_is_light(picture, on_sheet):
        values = ~values
    # Wiping out the strokes leaves the bare paper. A broad brush wipes out shadows as well, so it
    # is used only where there is a fat stroke.
    calm = blurred(values, 1)
    paper = without_strokes(calm, math.ceil(max(picture.size) / 5))
    rim = values[rim_of(on_sheet)]
    if not (on_sheet.all() and (rim == rim[0]).mean() > 0.9):  # A drawing has no shadows.
        narrow = without_strokes(calm, math.ceil(max(picture.size) / 70))
        is_fat = _fat_strokes(narrow, paper, _darkening(values, narrow).max())
        paper = np.where(is_fat[..., None], paper, narrow)
    return _darkening(values, paper), paper.min(axis=2)


def _darkening(values: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """As a share of the light, ink is as strong in a shadow as out of it."""
    taken = (paper - np.minimum(values, paper)) * np.float32(255) / np.maximum(paper, _DIMMEST)
    return taken.max(axis=2).astype(np.uint8)


def _fat_strokes(narrow: np.ndarray, paper: np.ndarray, strongest: int) -> np.ndarray:
    """Of the broad, dark patches, those with an edge all round. A shadow fades out on some side."""
    darkening = _darkening(narrow, paper)
    dark, reach = darkening > max(2 * _FAINTEST, 0.45 * strongest), 2 + max(darkening.shape) // 100
    rim, is_fat = dark & ~shrink(dark, 1), np.zeros_like(dark)
    step = _darkening(shrink(narrow, reach), spread(narrow, reach))
    for points in patches(dark):
        is_edge = step[*points[rim[*points.T]].T] > 0.4 * strength_of(darkening[*points.T])
        is_fat[*points.T] = is_edge.sum() >= 0.8 * len(is_edge)
    return spread(is_fat, 2)


def _ink_is_light(picture: Image.Image, on_sheet: np.ndarray) -> bool:
    """Whether what stands out from the paper is lighter than it."""
    small = picture.reduce(math.ceil(max(picture.size) / 320))
    values = np.asarray(small, dtype=np.float32)
    inside = shrink(np.asarray(Image.fromarray(on_sheet).resize(small.size)), max(small.size) // 50)
    # Around a fine stroke most is paper, however patchy the light. A fat one needs the rim.
    around = small.resize((60, 60), Image.Resampling.BOX).filter(ImageFilter.MedianFilter(5))
    nearby = values - np.asarray(around.resize(small.size, Image.Resampling.BILINEAR))
    from_rim = values[inside] - np.median(values[rim_of(inside)], axis=0)
    # The sheet may be a mere fold, and the rest a desk. Where they disagree, ink is usually dark.
    return min(_lean(nearby), _lean(nearby[inside])) + 0.7 * _lean(from_rim) > 0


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
