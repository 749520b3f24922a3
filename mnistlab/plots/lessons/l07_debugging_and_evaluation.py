"""The figures of lesson 07."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mnistlab.plots.style import COLOURS, axes

_QUIZ_ORDER = (3, 1, 4, 0, 2)  # Which of the five faults is A, which is B, and so on.
_LINES = ("-", "--", ":")


def patients(runs: Sequence[tuple[Sequence[float], float]]) -> list[Axes]:
    """A healthy run and five sick ones, each (losses, accuracy), with the sick out of order."""
    shown = [runs[0], *(runs[1 + number] for number in _QUIZ_ORDER)]
    _, panels = plt.subplots(2, 3, figsize=(9, 4.8), layout="constrained")
    for ax, name, (losses, share) in zip(panels.flat, ["healthy", *"ABCDE"], shown, strict=True):
        ax.plot(losses, color=COLOURS[0])
        ax.axhline(np.log(10), color="black", linestyle=":")
        ax.set(title=f"{name}: starts at {losses[0]:.1f},\nvalidation accuracy {share:.0%}")
        ax.set(xlabel="step", ylabel="training loss")
        if max(losses) > 5:
            ax.set_yscale("log")
        else:
            ax.set_ylim(0, 3)
    return list(panels.flat)


def right_and_wrong(runs: Mapping[str, Sequence[Sequence[float]]]) -> list[Axes]:
    """A panel for each setting, with the losses of the right backward pass and of the wrong one."""
    size = 3 * len(runs), 3
    _, [panels] = plt.subplots(1, len(runs), figsize=size, squeeze=False, layout="constrained")
    for ax, (setting, pair) in zip(panels, runs.items(), strict=True):
        for name, losses, colour in zip(["right", "mask forgotten"], pair, COLOURS, strict=False):
            ax.plot(np.minimum(losses, 10), color=colour, linewidth=1, label=name)
        ax.set(title=setting, xlabel="step", ylim=(0, 4))
    panels[0].set_ylabel("training loss")
    panels[0].legend(frameon=False)
    return list(panels)


def slope_sizes(grad_weights: np.ndarray) -> Axes:
    """For each pixel, the average size of the slopes of its weights."""
    ax = axes(None, 4.2, 3.2)
    picture = ax.imshow(np.abs(grad_weights).mean(axis=1).reshape(28, 28))
    plt.colorbar(picture, label="average size of slope")
    ax.set(xlabel="column", ylabel="row")
    return ax


def sweep(rates: Sequence[float], shares: Mapping[str, Sequence[float]]) -> Axes:
    """Each method's accuracy at each learning rate."""
    ax = axes(None, 8, 3.2)
    styles = zip(["o-", "s--", "^:"], COLOURS, strict=False)
    for (name, curve), (style, colour) in zip(shares.items(), styles, strict=False):
        ax.semilogx(rates, curve, style, color=colour, label=name)
    ax.set_xticks(rates, [f"{rate:g}" for rate in rates], fontsize=9)
    ax.minorticks_off()
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="learning rate", ylabel="validation accuracy", ylim=(0, 1))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def activations(functions: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> list[Axes]:
    """Each activation function, and beside it its own slope, which is found by nudging."""
    z = np.linspace(-5, 5, 400)
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    for (name, function), style, colour in zip(functions.items(), _LINES, COLOURS, strict=False):
        slopes = (function(z + 0.001) - function(z - 0.001)) / 0.002
        left.plot(z, function(z), style, color=colour, label=name)
        right.plot(z, slopes, style, color=colour)
    left.set(xlabel="weighted sum", ylabel="output", ylim=(-1.2, 2.2))
    right.set(xlabel="weighted sum", ylabel="its own slope")
    left.legend(frameon=False)
    return [left, right]


def slopes_by_layer(sizes: Mapping[str, Sequence[float]]) -> Axes:
    """The size of the slopes in each layer, for each activation function."""
    ax = axes(None, 6.5, 2.8)
    for (name, curve), style, colour in zip(sizes.items(), _LINES, COLOURS, strict=False):
        ax.semilogy(range(1, len(curve) + 1), curve, f"o{style}", color=colour, label=name)
    ax.set(xlabel="layer, counting from the pixels", ylabel="average size of slope")
    ax.legend(frameon=False)
    return ax


def fitted_curve(inputs: np.ndarray, targets: np.ndarray, outputs: np.ndarray) -> Axes:
    """The examples of a regression as dots, and a network's outputs as a line."""
    ax = axes(None, 6.5, 2.8)
    ax.plot(inputs, targets, ".", color="grey", markersize=3, label="examples")
    ax.plot(inputs, outputs, color=COLOURS[0], linewidth=2, label="the network")
    ax.set(xlabel="input", ylabel="output")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
