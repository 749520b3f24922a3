"""Images: many in a grid, one with its numbers, and weights drawn as images."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mnistlab._checks import require_whole
from mnistlab.backend import to_host
from mnistlab.data import Dataset
from mnistlab.data.arrays import as_images
from mnistlab.errors import DataError
from mnistlab.nn import MLP
from mnistlab.plots.style import SIGNED, axes, literal

_MOST_TILES = 400


def digit_grid(
    images: Any,
    captions: Sequence[object] | None = None,
    *,
    columns: int = 10,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Show one image, up to 400 images, or a sample of every class of a `Dataset`."""
    pixel_range = None
    if isinstance(images, Dataset):
        pixel_range = images.pixel_range
        sample = images.sample(min(max(3 * columns, len(images.class_names)), _MOST_TILES))
        images, captions = sample.images, [sample.class_names[label] for label in sample.labels]
    tiles = as_images([images] if np.ndim(images[0] if len(images) else 0) == 1 else images)
    low, high = pixel_range or _ink_range(tiles)
    return _mosaic(tiles, captions, columns, title, ax, cmap="gray", vmin=low, vmax=high)


def pixel_values(image: Any, *, ax: Axes | None = None) -> Axes:
    """Show one image with each pixel's value written on it."""
    image = as_images([to_host(image)])[0]
    height, width = image.shape
    cell = min(0.55, 7 / max(height, width))
    ax = axes(ax, 0.7 + cell * width, 0.6 + cell * height)
    low, high = _ink_range(image)
    ax.imshow(image, cmap="gray", vmin=low, vmax=high)
    if max(height, width) <= 48:  # Beyond that the numbers are too small to read.
        for (row, column), value in np.ndenumerate(image):
            text = f"{value:.3g}" if high > 1 else f"{value:.1f}"
            colour = "black" if value > (low + high) / 2 else "white" if value else "#777777"
            size = min(10, 26 * cell)
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)
    ax.locator_params(integer=True)
    ax.set(xlabel="column", ylabel="row")
    return ax


def weights(
    source: Any,
    captions: Sequence[object] | None = None,
    *,
    image_shape: tuple[int, ...] | None = None,
    count: int = 20,
    columns: int = 10,
    title: str = "",
    label: str = "weight",
    ax: Axes | None = None,
) -> Axes:
    """Show the first `count` columns of an (inputs, units) matrix, or of an MLP's first layer.

    Each column is drawn as an image: red pixels raise that unit's score, and blue ones lower it.
    `label` names the colour bar, for a matrix that holds something else, such as a gradient.
    """
    if isinstance(source, MLP):
        source, image_shape = source.linear_layers[0].weights, image_shape or source.image_shape
    matrix = to_host(source)
    image_shape = image_shape or (math.isqrt(len(matrix)),) * 2
    if matrix.ndim != 2 or math.prod(image_shape) != len(matrix):
        raise DataError(f"Weights of shape {matrix.shape} need image_shape=(height, width).")
    tiles = matrix.T[:count].reshape(-1, *image_shape)
    reach = float(np.percentile(np.abs(tiles), 99.8)) or 1.0
    ax = _mosaic(tiles, captions, columns, title, ax, cmap=SIGNED, vmin=-reach, vmax=reach)
    bar = ax.inset_axes((1.015, 0, 0.015, 1))
    ax.figure.colorbar(ax.images[-1], cax=bar, label=literal(label))
    return ax


def _ink_range(images: np.ndarray) -> tuple[float, float]:
    """One range for all the images, so that a faint one looks faint."""
    low, high = float(images.min(initial=0)), float(images.max(initial=0))
    return low, max(high, 255 if images.dtype == np.uint8 or high > 20 else 1)


def _mosaic(
    tiles: np.ndarray,
    captions: Sequence[object] | None,
    columns: int,
    title: str,
    ax: Axes | None,
    **colours: Any,
) -> Axes:
    """Draw all the tiles as one image, which is far quicker than an Axes for each."""
    count, height, width = tiles.shape
    require_whole("columns", columns, least=1)
    if not 0 < count <= _MOST_TILES:
        raise DataError(f"A grid shows 1 to {_MOST_TILES} images, not {count:,}. Try images[:30].")
    texts = [] if captions is None else [literal(caption) for caption in captions]
    if texts and len(texts) != count:
        raise DataError(f"There are {count} images but {len(texts)} captions.")

    columns = min(columns, count)
    rows = math.ceil(count / columns)
    inches = min(1.5, 8 / columns)  # Across one tile.
    lines = max((text.count("\n") + 1 for text in texts), default=0)
    gap = max(1, width // 14)
    across, down = width + gap, height + gap + math.ceil(lines * 0.18 * width / inches)
    canvas = np.full((rows * down, columns * across - gap), np.nan, dtype=np.float32)
    headroom = 0.3 if title else 0
    ax = axes(ax, columns * inches + 0.1, rows * inches * down / across + 0.1 + headroom)
    longest = max((len(line) for text in texts for line in text.split("\n")), default=1)
    size = max(5, min(9, 125 * inches / max(longest, 1)))
    for position, tile in enumerate(tiles):
        top, left = position // columns * down, position % columns * across
        canvas[top : top + height, left : left + width] = tile
        if texts:
            place = left + (width - 1) / 2, top + height + 0.2
            ax.text(*place, texts[position], ha="center", va="top", fontsize=size)
    ax.imshow(canvas, interpolation="nearest", **colours)
    ax.set_title(literal(title), fontsize=11)
    ax.set_axis_off()
    return ax
