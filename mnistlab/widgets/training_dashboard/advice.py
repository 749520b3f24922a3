"""Reading a run's curves as a teacher would, to give one diagnosis and one thing to try."""

from dataclasses import dataclass

import numpy as np

from mnistlab.training.history import History
from mnistlab.widgets.training_dashboard.rate_trials import RATES, Trial
from mnistlab.widgets.training_dashboard.run_settings import Settings, plain

_CLEARLY_BETTER = 0.02  # In accuracy. A smaller gap may be luck.


@dataclass(frozen=True)
class Advice:
    """What to tell the learner, and the learning rate to offer, if that is the cure."""

    text: str = ""
    rate: str = ""


TRYING = Advice("Trying other learning rates on a few batches, to see whether one does better.")


def on_curves(history: History) -> Advice:
    """What the curves alone can tell; nothing, if they look healthy."""
    if history.stalled:
        return Advice("This run has stalled. Press Reset to end it, and to find out why.")
    if not overfits(history):
        return Advice()
    best = int(np.argmin(history.validation_loss))
    return Advice(
        f"This run overfits: its loss is {history.loss[-1]:.2f} on the training images, but "
        f"{history.validation_loss[-1]:.2f} on new ones, where it was lowest in epoch "
        f"{best + 1}. It is learning its examples by heart. More data helps most; or try "
        "dropout, a smaller network, or fewer epochs."
    )


def on_rate(settings: Settings, accuracy: float | None, guessing: float, trial: Trial) -> Advice:
    """Compare a run with the best trial. `accuracy` is None if the run diverged.

    `guessing` is the accuracy of always answering with the commonest class.
    """
    learned = guessing + 0.15 * (1 - guessing)
    stalled = accuracy is not None and accuracy < learned
    if accuracy is None:
        symptom = "This run diverged: its loss blew up."
    elif stalled:
        symptom = f"This run stalled at {accuracy:.0%}, little better than guessing."
    else:
        symptom = f"This run ended at only {accuracy:.0%}."

    is_better = trial.accuracy >= max(learned, (accuracy or 0) + _CLEARLY_BETTER)
    if is_better and trial.rate != settings.learning_rate:
        fault = "low" if settings.learning_rate < trial.rate else "high"
        return Advice(
            f"{symptom} The learning rate is too {fault}. Try {plain(trial.rate)}, which reached "
            f"{trial.accuracy:.0%} in a short trial.",
            plain(trial.rate),
        )
    if accuracy is None or stalled:
        suspects = "your own functions, and then " if settings.uses_own_functions else ""
        return Advice(
            f"{symptom} No other learning rate from {plain(RATES[0])} to {plain(RATES[-1])} did "
            f"well in a short trial. Look at {suspects}the layers, the epochs and the labels."
        )
    return Advice()


def overfits(history: History) -> bool:
    """Training does far better than validation, or improves while validation gets worse."""
    training, validation = history.loss, history.validation_loss
    if len(training) < 3:
        return False
    best = int(np.argmin(validation))
    parting = validation[-1] > 1.05 * validation[best] and training[-1] < training[best]
    return validation[-1] > (1.1 if parting else 1.25) * training[-1]
