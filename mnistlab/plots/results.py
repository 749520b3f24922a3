"""How training went, and where a model is wrong."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation

from mnistlab._checks import require_choice
from mnistlab.backend import to_host
from mnistlab.errors import DataError
from mnistlab.plots.images import digit_grid
from mnistlab.plots.style import COLOURS, axes, label_classes, literal
from mnistlab.training import History
from mnistlab.training.evaluation import Evaluation

_LINES = ("-", "--", "-.", ":")


def learning_curves(
    runs: History | Sequence[float] | Mapping[str, Any],
    measure: str = "loss",
    *,
    xlabel: str = "epoch",
    ax: Axes | None = None,
) -> Axes:
    """Plot `loss` or `accuracy` for a `History`, a list of values, or a dictionary of either."""
    require_choice("measure", measure, ("loss", "accuracy"))
    curves = {}
    for name, run in (runs if isinstance(runs, Mapping) else {"": runs}).items():
        if not isinstance(run, History):
            curves[name] = run
        elif measure == "accuracy":
            curves[f"{name} validation".strip()] = run.validation_accuracy
        else:
            curves[f"{name} training".strip()] = run.loss
            curves[f"{name} validation".strip()] = run.validation_loss
    curves = {name: values for name, values in curves.items() if len(values)}
    if not curves:
        raise DataError(f"There is no {measure} to plot. Train with validation=... to record it.")

    is_alone = ax is None
    ax = axes(ax, 8 if any(curves) else 6.5, 3.2)
    for number, (name, values) in enumerate(curves.items()):
        style: dict[str, Any] = {"marker": "o", "ms": 4, "ls": _LINES[number % 4]}
        style = style if len(values) <= 40 else {"lw": 1}
        colour = COLOURS[number % len(COLOURS)]
        ax.plot(range(1, len(values) + 1), values, color=colour, label=literal(name), **style)
    # The legend goes outside, since curves go anywhere and the caller may move the limits.
    if any(curves) and is_alone:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    elif any(curves):  # A panel has little width to spare, so it goes under the axis's label.
        below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
        legend = ax.legend(loc="upper center", ncols=2, frameon=False, fontsize=9, columnspacing=1)
        legend.set_bbox_to_anchor((0.5, 0), below)
    if measure == "accuracy":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.locator_params(axis="x", integer=True)
    ax.grid(alpha=0.25)
    ax.set(xlabel=xlabel, ylabel=measure)
    return ax


def confusion_matrix(
    source: Any, class_names: Sequence[str] = (), *, ax: Axes | None = None
) -> Axes:
    """Show an `Evaluation`'s confusion matrix, or any (true, predicted) table of counts.

    Only the mistakes are coloured: beside the diagonal they would all look blank.
    """
    if isinstance(source, Evaluation):
        source, class_names = source.confusion_matrix, source.class_names
    counts = to_host(source)
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise DataError(f"A confusion matrix is square, not of shape {counts.shape}.")
    errors = np.ma.masked_array(counts, mask=np.eye(len(counts), dtype=bool))
    most = max(errors.filled(0).max(), 1)
    ax = axes(ax, *((5.8, 4.8) if len(counts) <= 12 else (8, 7)))
    ax.set_facecolor("#e4e4e4")
    image = ax.imshow(errors, cmap="Blues", vmin=0, vmax=most)
    ax.figure.colorbar(image, ax=ax, label="mistakes", shrink=0.8, ticks=MaxNLocator(integer=True))
    if len(counts) <= 20:
        for row, column in np.argwhere(counts):
            count = counts[row, column]
            colour = "white" if row != column and count > 0.6 * most else "black"
            ax.text(column, row, f"{count:g}", ha="center", va="center", color=colour, fontsize=8)
    label_classes(ax, class_names or [str(label) for label in range(len(counts))], "xy")
    ax.set(xlabel="predicted class", ylabel="true class")
    return ax


def worst_mistakes(evaluation: Evaluation, count: int = 16, *, ax: Axes | None = None) -> Axes:
    """The wrong answers that the model was most sure of."""
    chosen, names = evaluation.mistakes[:count], evaluation.class_names
    if not len(chosen):
        ax = axes(ax, 4, 0.6)
        ax.set_title("No mistakes")
        ax.set_axis_off()
        return ax
    captions = [
        f"label {names[evaluation.data.labels[position]]}\n"
        f"said {names[evaluation.predictions[position]]}, "
        f"{evaluation.probabilities[position].max():.0%}"
        for position in chosen
    ]
    images = evaluation.data.images[chosen]
    return digit_grid(images, captions, columns=8, title="The most confident mistakes", ax=ax)


def probabilities(values: Any, class_names: Sequence[str] = (), *, ax: Axes | None = None) -> Axes:
    """One image's probability for each class, as bars."""
    values = to_host(values).reshape(-1)
    ax = axes(ax, 5, 2.4)
    ax.bar(range(len(values)), values, color=COLOURS[0])
    label_classes(ax, class_names or [str(label) for label in range(len(values))])
    ax.set(xlabel="class", ylabel="probability", ylim=(0, 1))
    return ax
