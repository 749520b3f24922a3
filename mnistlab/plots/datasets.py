"""A whole dataset in one picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from mnistlab.backend import to_host
from mnistlab.data import Dataset
from mnistlab.plots.images import digit_grid
from mnistlab.plots.style import CLASS_COLOURS, COLOURS, axes, label_classes, literal
from mnistlab.plots.summaries import average_images, principal_components

_MARKERS = "osv^DP<>X*"  # Shape as well as colour tells the classes apart.
_HALO = withStroke(linewidth=3, foreground="white")  # A box would hide a neighbouring name.


def pixel_histogram(images: Any, *, ax: Axes | None = None) -> Axes:
    """How often each pixel value occurs, on a logarithmic scale, in an array or a `Dataset`."""
    values = (images.images if isinstance(images, Dataset) else to_host(images)).reshape(-1)
    if values.dtype == np.uint8:
        pieces = np.array_split(values, values.size // 2**20 + 1)  # bincount widens what it counts.
        counts = np.sum([np.bincount(piece, minlength=256) for piece in pieces], axis=0)
        edges = np.arange(257) - 0.5
    else:
        counts, edges = np.histogram(values, bins=100)
    ax = axes(ax, 7, 2.8)
    ax.stairs(counts, edges, fill=True, color=COLOURS[0])
    ax.set(yscale="log", xlabel="pixel value", ylabel="pixels (log scale)")
    return ax


def class_counts(data: Dataset, *, ax: Axes | None = None) -> Axes:
    """How many examples each class has."""
    counts = np.bincount(data.labels, minlength=len(data.class_names))
    ax = axes(ax, 7, 2.8)
    bars = ax.bar(range(len(counts)), counts, color=COLOURS[0])
    if len(counts) <= 12:
        ax.bar_label(bars, fmt="{:,.0f}", fontsize=9)
    label_classes(ax, data.class_names)
    ax.set(xlabel="class", ylabel="examples")
    return ax


def class_means(data: Any, *, ax: Axes | None = None) -> Axes:
    """The average image of each class: of a `Dataset`, or given as (classes, height, width)."""
    means = average_images(data) if isinstance(data, Dataset) else dict(enumerate(data))
    return digit_grid(list(means.values()), list(means), title="The average of each class", ax=ax)


def pca(data: Dataset, count: int = 2000, *, ax: Axes | None = None) -> Axes:
    """A sample of the images as points, along the two directions in which they vary most."""
    sample = data.sample(count)
    points, shares = principal_components(sample.images)
    # Either end of a direction could be up. Unlike the sum of its weights, the side on which the
    # points trail furthest hardly changes with the sample.
    points *= np.where((points**3).sum(axis=0) < 0, -1, 1)
    ax = axes(ax, 6.5, 5)
    for label in np.unique(sample.labels):
        (x, y), colour = points[sample.labels == label].T, CLASS_COLOURS[label % len(CLASS_COLOURS)]
        name, marker = literal(data.class_names[label]), _MARKERS[label % len(_MARKERS)]
        ax.scatter(x, y, s=14, color=colour, marker=marker, alpha=0.7, lw=0, label=name)
        sign = ax.text(np.median(x), np.median(y), name, weight="bold", ha="center", va="center")
        sign.set(size=12, path_effects=[_HALO])
    if len(data.class_names) <= 12:
        ax.legend(
            title="class", loc="upper left", bbox_to_anchor=(1, 1), frameon=False, markerscale=2
        )
    ax.set_xlabel(f"first direction ({shares[0]:.0%} of the variation)")
    ax.set_ylabel(f"second direction ({shares[1]:.0%})")
    return ax
