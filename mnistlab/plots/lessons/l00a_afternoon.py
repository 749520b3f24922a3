"""The afternoon's plots: the loss as one number changes, and the digits that a network misreads."""

from collections.abc import Callable, Sequence

import numpy as np

from mnistlab.plots import COLOURS, digit_grid
from mnistlab.plots.style import axes


def walk(loss_for: Callable[[float], float], visited: Sequence[float]) -> None:
    """The loss for each setting of one bias, and the settings that a walk has visited."""
    ax = axes(None, 6, 3)
    settings = np.linspace(min(-4, *visited), max(3, *visited), 80)
    ax.plot(settings, [loss_for(setting) for setting in settings], color=COLOURS[3])
    heights = [loss_for(setting) for setting in visited]
    ax.plot(visited, heights, "o--", color=COLOURS[1], lw=1)
    ax.annotate("start", (visited[0], heights[0]), (-40, 0), textcoords="offset points")
    ax.set(xlabel="the bias of the neuron for 8", ylabel="loss")


def misread(x: np.ndarray, labels: np.ndarray, logits: np.ndarray, count: int = 20) -> None:
    """The first images that get a wrong answer, each with that answer and its label."""
    answers = logits.argmax(axis=1)
    wrong = np.flatnonzero(answers != labels)[:count]
    captions = [f"{answers[row]}, not {labels[row]}" for row in wrong]
    digit_grid(x[wrong].reshape(-1, 28, 28), captions, title="What the network said")
