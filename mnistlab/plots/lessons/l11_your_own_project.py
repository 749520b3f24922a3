"""The pictures of lesson 11."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mnistlab.data import Dataset
from mnistlab.plots.images import digit_grid
from mnistlab.plots.style import COLOURS, axes

_CURVES = {
    "training, right labels": COLOURS[0],
    "training, wrong labels": COLOURS[1],
    "validation": COLOURS[6],
}


def runs(histories: Mapping[str, Mapping[int, Sequence[float]]]) -> list[Axes]:
    """A chart for each titled run of the challenge: its three marks, against the steps taken."""
    figure, grid = plt.subplots(
        1, len(histories), figsize=(9, 3.3), layout="constrained", sharey=True, squeeze=False
    )
    for ax, (title, history) in zip(grid[0], histories.items(), strict=True):
        for position, (label, colour) in enumerate(_CURVES.items()):
            shares = [marks[position] for marks in history.values()]
            ax.plot(list(history), shares, color=colour, label=label)
        axes(ax, 0, 0).set(title=title, xlabel="steps", ylim=(0, 1.02))
        ax.grid(axis="y", alpha=0.3)
    first = grid[0, 0]
    first.set_ylabel("labels that it agrees with")
    first.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(handles=first.get_lines(), loc="outside lower center", ncols=3, frameon=False)
    return list(grid[0])


def readings(test: Dataset, guesses: Sequence[int]) -> Axes:
    """Up to 30 test drawings with what they were read as, the misread ones first."""
    names, answers = dict(enumerate(test.class_names)), np.array(guesses, dtype=int)
    shown = np.argsort(answers == test.labels, kind="stable")[:30]
    captions = [
        names[label] if guess == label else f"{names[label]},\nread as\n{names.get(guess, guess)}"
        for label, guess in zip(test.labels[shown], answers[shown], strict=True)
    ]
    return digit_grid(test.images[shown], captions)
