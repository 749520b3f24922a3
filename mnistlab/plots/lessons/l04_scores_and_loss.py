"""Lesson 04's plots: scores, probabilities, accuracy and loss.

Learners' copies of earlier editions call `scores_of_0_and_1` and `sure_and_unsure`.
"""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np

from mnistlab.data import Dataset
from mnistlab.plots import COLOURS, digit_grid, probabilities
from mnistlab.plots.style import axes


def scores_of_0_and_1(scores: np.ndarray, labels: np.ndarray) -> None:
    """How many of the 0s, and how many of the 1s, got each score."""
    ax = axes(None, 6.5, 2.8)
    bins = np.histogram_bin_edges(scores[labels <= 1], 50).tolist()
    for digit in (0, 1):
        own = scores[labels == digit]
        ax.hist(own, bins, color=COLOURS[digit], alpha=0.7, label=f"images of {digit}")
    ax.set(xlabel="score", ylabel="images")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def rulers(changes: np.ndarray, accuracies: Sequence[float], losses: Sequence[float] = ()) -> None:
    """The accuracy as one bias changes, and beside it the loss, if that is given."""
    readings = {"accuracy (higher is better)": accuracies}
    if len(losses):
        readings["loss (lower is better)"] = losses
    figure = plt.figure(figsize=(3 + 3 * len(readings), 2.8), layout="constrained")
    for position, (name, values) in enumerate(readings.items()):
        ax = figure.add_subplot(1, len(readings), position + 1)
        ax.plot(changes, values, color=COLOURS[3 * position])
        ax.set(xlabel="change in the bias of class 5", ylabel=name)


def exp_and_log() -> None:
    """The curves of exp and of log, each with the point at which it crosses an axis."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    z = np.linspace(-3, 2, 200)
    left.plot(z, np.exp(z), color=COLOURS[0])
    right.plot(np.exp(z), z, color=COLOURS[3])
    left.set(xlabel="z", ylabel="exp(z)")
    right.set(xlabel="a", ylabel="log(a)")
    marks = (left, (0, 1), "exp(0) = 1"), (right, (1, 0), "log(1) = 0")
    for ax, point, words in marks:
        ax.axhline(0, color="grey", lw=0.8)
        ax.axvline(0, color="grey", lw=0.8)
        ax.plot(*point, "ko")
        ax.annotate(words, point, (9, -12), textcoords="offset points")


def sure_and_unsure(data: Dataset, shares: np.ndarray) -> None:
    """The first image of which the classifier is over 99% sure, and the first under 50%."""
    highest = shares.max(axis=1)
    chosen = (highest > 0.99).argmax(), (highest < 0.5).argmax()
    _, panels = plt.subplots(
        1, 4, figsize=(9, 2.2), width_ratios=[1, 2, 1, 2], layout="constrained"
    )
    for index, picture, bars in zip(chosen, panels[::2], panels[1::2], strict=True):
        digit_grid(data.images[index], title=f"label {data.labels[index]}", ax=picture)
        probabilities(shares[index], ax=bars)


def surprise() -> None:
    """The loss for each probability that the true class might be given."""
    ax, given = axes(None, 6, 2.8), np.linspace(0.005, 1, 300)
    ax.plot(given, -np.log(given), color=COLOURS[3])
    for marked in (0.01, 0.1, 0.5, 0.9):
        point = marked, -np.log(marked)
        ax.plot(*point, "ko")
        ax.annotate(f"{marked} costs {point[1]:.2f}", point, (2, 7), textcoords="offset points")
    ax.set(xlabel="probability given to the true class", ylabel="loss", xlim=(-0.02, 1.12))
