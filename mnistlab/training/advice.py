"""What to tell someone whose run has gone wrong: the symptom, and then one thing to try."""

import math

import numpy as np

from mnistlab.nn import SGD, Optimizer
from mnistlab.training.history import History
from mnistlab.training.settings import suited_rate

STALLED = "This run has stalled: its loss is no better than guessing."


def guessing_loss(classes: int) -> float:
    """The loss of a model that finds every class equally probable."""
    return math.log(max(classes, 2))


def remedy(rate: float, better_rate: float | None) -> str:
    """What to do about a run at `rate`. `better_rate` is None if the rate is not to blame."""
    if better_rate is None:
        return (
            "The learning rate does not seem to be the cause. Look at any functions of your own, "
            "and then at the layers, the epochs and the labels."
        )
    fault = "low" if rate < better_rate else "high"
    return f"The learning rate is too {fault}. Try {plain(better_rate)}."


def remedy_by_rule(optimizer: Optimizer, batch_size: int, has_diverged: bool) -> str:
    """The remedy for a run that stalled or diverged, without trying other rates."""
    if isinstance(optimizer, SGD):
        # Momentum above the usual 0.9 lengthens each step.
        usual = suited_rate("sgd", batch_size, batch_size) * min(1, (1 - optimizer.momentum) / 0.1)
    else:  # Adam's rates are the smaller, so they are also safe for a rule that we do not know.
        usual = suited_rate("adam", batch_size, batch_size)
    rate, better = optimizer.learning_rate, None
    if rate <= usual / 10 and not has_diverged:
        better = usual / 2
    elif rate > (usual / 10 if has_diverged else 2 * usual):
        better = min(rate / 4, usual / 2)
    return remedy(rate, better and float(f"{better:.1g}"))


def overfitting(history: History) -> str:
    """Says so if training does far better than validation, or improves while that gets worse."""
    training, validation = history.loss, history.validation_loss
    if len(validation) < 3:
        return ""
    best = int(np.argmin(validation))
    is_parting = validation[-1] > 1.05 * validation[best] and training[-1] < training[best]
    if validation[-1] <= (1.1 if is_parting else 1.25) * training[-1]:
        return ""
    return (
        f"This run overfits: its loss is {training[-1]:.2f} on the training images, but "
        f"{validation[-1]:.2f} on new ones, where it was lowest in epoch {best + 1}. It is "
        "learning its examples by heart. More data helps most; or try dropout, a smaller network, "
        "or fewer epochs."
    )


def plain(rate: float) -> str:
    """A rate as a beginner would write it: 0.00001 rather than 1e-05."""
    return np.format_float_positional(rate, trim="-") if 1e-12 <= rate <= 1e12 else f"{rate:g}"
