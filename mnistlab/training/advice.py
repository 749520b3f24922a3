"""What to tell someone whose run has diverged or stalled."""

import math

import numpy as np

from mnistlab.nn import SGD, Optimizer
from mnistlab.training.history import History
from mnistlab.training.settings import suited_rate


def guessing_loss(classes: int) -> float:
    """The loss of a model that finds every class equally probable."""
    return math.log(max(classes, 2))


def rate_advice(optimizer: Optimizer, batch_size: int) -> str:
    """The cause of a divergence, with a rate that is likely to work."""
    if isinstance(optimizer, SGD):
        # Momentum above the usual 0.9 lengthens each step.
        safe = suited_rate("sgd", batch_size, batch_size) * min(1, (1 - optimizer.momentum) / 0.1)
    else:  # Adam's rates are the smaller, so they are also safe for a rule that we do not know.
        safe = suited_rate("adam", batch_size, batch_size)
    rate = optimizer.learning_rate
    if rate <= safe / 10:
        return (
            "The learning rate is already low, so look for a fault in any code of your own: an "
            "augmenter, a schedule, a layer or an optimizer."
        )
    origin = f" from {_in_figures(rate, 6)}" if rate < 1e9 else ""
    lower = _in_figures(min(rate / 4, safe / 2), 1)
    return f"The steps are too large, so lower the learning rate{origin} to about {lower}."


def stall_advice(history: History, classes: int) -> str:
    """Why the loss is no better than guessing, as far as its history shows."""
    losses, guessing = np.array(history.step_loss), guessing_loss(classes)
    leapt = losses.max() > 2 * max(losses[0], guessing)
    once_better = np.convolve(losses, np.ones(20) / 20, "valid").min() < 0.8 * guessing
    if leapt or (once_better and len(losses) > 20):
        return (
            "The loss is no better than guessing. It leapt on the way, because the steps were so "
            "large that the units stopped responding: lower the learning rate."
        )
    return (
        "The loss is no better than guessing, and it has hardly moved: raise the learning rate, "
        "or train for longer. If that fails, check that the labels belong to the images."
    )


def _in_figures(rate: float, digits: int) -> str:
    return np.format_float_positional(float(rate), digits, fractional=False, trim="-")
