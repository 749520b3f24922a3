"""Lesson 05's plots: slopes on a curve, and walks on a map."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np

from mnistlab.plots import COLOURS
from mnistlab.plots.style import axes


def slopes(function: Callable[[float], float], measured: Mapping[float, float]) -> None:
    """A curve, and at each point in `measured` a straight line with the slope given for it."""
    ax, settings = axes(None, 6, 3), np.linspace(-4, 4, 200)
    ax.plot(settings, [function(setting) for setting in settings], color=COLOURS[3])
    for point, slope in measured.items():
        run, height = np.array([-0.9, 0, 0.9]), function(point)
        ax.plot(point + run, height + slope * run, "o-", markevery=[1], color=COLOURS[1], lw=2)
        ax.text(0.7 * point, height + 1.5, f"slope {round(slope, 2) + 0.0:g}", ha="center")
    ax.set(xlabel="parameter w", ylabel="loss")


def walks(bowl: Callable[[np.ndarray], np.ndarray], paths: Mapping[float, np.ndarray]) -> None:
    """A map of the bowl for each learning rate, with the points that its walk visited."""
    grid = np.array(np.meshgrid(np.linspace(-1, 4, 60), np.linspace(-3, 3, 60)))
    figure = plt.figure(figsize=(3 * len(paths), 3), layout="constrained")
    for position, (rate, path) in enumerate(paths.items(), start=1):
        ax = figure.add_subplot(1, len(paths), position)
        ax.contour(*grid, bowl(grid), levels=[1, 3, 7, 14, 25, 40], colors="lightgrey")
        ax.plot(*path.T, ".-", color=COLOURS[2])
        ax.plot(0, 0, "k+", *path[0], "ko")
        ax.set(title=f"learning rate {rate}", xlabel="parameter a", ylabel="parameter b")
