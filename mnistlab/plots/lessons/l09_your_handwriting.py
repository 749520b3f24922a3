"""The figures of lesson 09, and the drawings that it uses until the learner has made some."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, pairwise

import numpy as np
from matplotlib.axes import Axes

from mnistlab.backend import Array
from mnistlab.plots.images import digit_grid
from mnistlab.plots.style import COLOURS, axes

_MOST_SHOWN = 60
# For each digit, its strokes: (row, column) points on the 28 x 28 grid, joined by straight lines.
_SHAPES = [
    [[(6, 14), (8, 10), (15, 8), (21, 10), (22, 14), (19, 18), (12, 20), (7, 18), (6, 14)]],
    [[(5, 16), (22, 12)]],
    [[(9, 9), (6, 13), (7, 18), (12, 17), (21, 8), (21, 21)]],
    [[(7, 9), (6, 16), (9, 18), (13, 12), (16, 19), (21, 16), (22, 12), (20, 8)]],
    [[(6, 10), (15, 8), (15, 20)], [(6, 18), (22, 16)]],
    [[(6, 20), (7, 11), (13, 10), (14, 16), (18, 18), (22, 14), (20, 8)]],
    [[(5, 17), (11, 11), (18, 9), (22, 13), (20, 18), (15, 18), (15, 14), (19, 10)]],
    [[(7, 8), (7, 20), (22, 12)]],
    [[(6, 15), (9, 10), (18, 17), (22, 13), (19, 9), (9, 19), (6, 15)]],
    [[(8, 18), (6, 14), (10, 9), (14, 11), (12, 17), (8, 18), (22, 15)]],
]


def sample_drawings() -> list[tuple[Array, int]]:
    """Thirty (image, label) pairs made by code: each digit at three sizes, moved at random."""
    generator, drawings = np.random.default_rng(0), []
    for scale, reach in [(1, 4), (0.6, 5), (1.4, 1)]:
        for label in range(10):
            ink = _ink(label, scale, 14 + generator.uniform(-reach, reach, 2), pen=2, side=28)
            drawings.append((np.round(255 * ink).astype(np.uint8), label))
    return drawings


def sample_photo() -> Array:
    """A uint8 picture made by code: a small, dark 3 on unevenly lit, grainy paper."""
    paper = np.linspace(120, 220, 160) + 3 * np.random.default_rng(0).standard_normal((160, 160))
    return (paper * (1 - 0.7 * _ink(3, 3, (52, 108), pen=3, side=160))).astype(np.uint8)


def sample_sheet() -> Array:
    """A uint8 picture made by code: a row of four of each digit, on unevenly lit, grainy paper."""
    generator = np.random.default_rng(0)

    def written(label: int) -> Array:
        return _ink(label, generator.uniform(1.7, 2.4), generator.uniform(28, 36, 2), 3, side=64)

    ink = np.block([[written(label) for _ in range(4)] for label in range(10)])
    paper = np.linspace(120, 220, 384) + 3 * generator.standard_normal((680, 384))
    return (paper * (1 - 0.7 * np.pad(ink, [(20, 20), (64, 64)]))).astype(np.uint8)


def _ink(label: int, scale: float, middle: Array, pen: float, side: int) -> Array:
    """Ink is full within the pen's width, and fades over one pixel, like MNIST's soft edges."""
    rows, columns = np.indices((side, side))
    nearest = np.full((side, side), np.inf)
    for stroke in _SHAPES[label]:
        for start, end in pairwise((np.array(stroke) - 14) * scale + middle):
            for row, column in np.linspace(start, end, 40):
                nearest = np.minimum(nearest, np.hypot(rows - row, columns - column))
    return np.clip(pen / 2 + 0.5 - nearest, 0, 1)


def readings(images: Array, probabilities: Array, labels: Array) -> Axes:
    """The latest images, each above the answer that it got and that answer's probability."""
    captions = [
        f"{row.argmax()}, {row.max():.0%}" + ("" if row.argmax() == label else "\nwrong")
        for row, label in zip(np.asarray(probabilities), labels, strict=True)
    ]
    return digit_grid(images[-_MOST_SHOWN:], captions[-_MOST_SHOWN:])


def centres(of_mnist: Array, of_drawings: Array, whose: str) -> Axes:
    """Two lists of (row, column) centres, placed as they are in an image."""
    ax = axes(None, 5.4, 3.6)
    groups = [(f"{len(of_mnist)} from MNIST", of_mnist, "."), (whose, of_drawings, "x")]
    for (name, points, marker), colour in zip(groups, COLOURS, strict=False):
        rows, columns = np.transpose(points)
        ax.plot(columns, rows, marker, color=colour, label=name)
    ax.set(xlabel="column of the centre", ylabel="row of the centre", aspect="equal")
    ax.invert_yaxis()
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def accuracies(amounts: Iterable[float], curves: Mapping[str, Sequence[float]], what: str) -> Axes:
    """Curves of accuracy, each from 0 to 1, against the `amounts` of some change."""
    ax, amounts = axes(None, 7, 3), list(amounts)
    for (name, curve), style, colour in zip(curves.items(), cycle(["o-", "s--"]), COLOURS):
        ax.plot(amounts, 100 * np.array(curve), style, color=colour, label=name)
    ax.set(xlabel=what, ylabel="validation accuracy (%)", ylim=(0, 100), xticks=amounts)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
