"""One training run that can be taken a step at a time, and keeps the curves of how it went."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from mnistlab.data import Dataset
from mnistlab.errors import DivergedError
from mnistlab.nn import Optimizer
from mnistlab.training.advice import STALLED, overfitting, plain, remedy
from mnistlab.training.evaluation import evaluate
from mnistlab.training.loop import LABEL_SMOOTHING, History, training_steps
from mnistlab.widgets.base import describe
from mnistlab.widgets.slope_check import wrong_slope
from mnistlab.widgets.training_dashboard.rate_trials import LUCK, Trial, try_rate, try_rates
from mnistlab.widgets.training_dashboard.run_settings import OWN, Settings

_IMAGES_BETWEEN_POINTS, _MOST_POINTS = 8000, 200
_GOOD_ACCURACY = 0.97  # Above this, no time is spent on looking for a better learning rate.
_STALLING = f"{STALLED} Press Reset to end it, and to find out why."
_TRYING = "Trying other learning rates, to see whether one does better."

Point = tuple[float, float]  # The epoch, and a height.


class Run:
    """A new network, its training, and then the search for what went wrong, if anything did.

    `outcome` is empty until the training is over, and `is_busy` until the search is too.
    """

    def __init__(self, settings: Settings, train: Dataset, validation: Dataset) -> None:
        classes = max(len(train.class_names), len(validation.class_names))
        self.model = settings.make_model(train.images[0].size, classes)
        self.settings, self.history, self.step = settings, History(), 0
        self.outcome, self.is_busy = "", True
        self._train, self._validation = train, validation
        self._advice, self._offered_rate, self._fault = "", "", ""
        self._curves: dict[str, list[Point]] = {"loss": [], "validationLoss": [], "accuracy": []}
        self._losses: list[float] = []  # Since the last point.
        self._epoch_steps = math.ceil(len(train) / settings.batch_size)
        self.total_steps = settings.epochs * self._epoch_steps
        self._work = self._training(settings.make_optimizer())

    def advance(self) -> None:
        """Learn from one batch: in the run itself, or afterwards in a trial of another rate."""
        try:
            next(self._work)
        except StopIteration:
            self.is_busy = False
        except KeyboardInterrupt:
            self.outcome, self.is_busy = self.outcome or "stopped", False
        except Exception as error:
            self.outcome, self.is_busy = self.outcome or "failed", False
            self._advice, self._fault = describe(error), ""

    def end(self, outcome: str) -> None:
        """Stop training, and turn to the diagnosis if one is called for."""
        self.outcome = outcome
        self.is_busy = outcome == "diverged" or self.history.stalled
        if outcome == "finished" and self.history.validation_accuracy[-1] < _GOOD_ACCURACY:
            self.is_busy = self.is_busy or not overfitting(self.history)
        if self._fault:  # No learning rate is to blame.
            self.is_busy = False
        if self.is_busy:
            self._work, self._advice = self._diagnosing(), _TRYING

    def _training(self, optimizer: Optimizer) -> Iterator[None]:
        if self.settings.network == OWN:
            self._fault = wrong_slope(self.model)
        epochs, batch_size = self.settings.epochs, self.settings.batch_size
        gap = next_look = math.ceil(_IMAGES_BETWEEN_POINTS / batch_size)
        steps = training_steps(
            self.model, self._train, epochs, batch_size, optimizer, self._validation
        )
        try:
            for progress in steps:
                self.step, self.history = progress.step, progress.history
                self._losses.append(float(progress.loss))
                # Training scores every epoch anyway. A further look takes time from it, so there
                # are only a few, early in the first epoch, where the curves change most.
                if self.step % self._epoch_steps == 0:
                    self.score()
                    self._advice = _STALLING if self.history.stalled else overfitting(self.history)
                elif self.step == next_look < self._epoch_steps:
                    self.score()
                    next_look *= 2
                elif self.step % gap == 0:
                    self._plot_loss()
                if self.step == self.total_steps:
                    self.end("finished")
                yield
        except DivergedError:
            self.end("diverged")
            yield

    def _diagnosing(self) -> Iterator[None]:
        rate, validation = self.settings.learning_rate, self._validation
        task = self.settings, self._train, validation, self.model.sizes[-1]
        trial: Trial | None = yield from try_rates(*task)
        guessing = np.bincount(validation.labels).max() / len(validation)
        learned, accuracy = guessing + 0.15 * (1 - guessing), self._accuracy() or 0
        length, luck = "a short trial", LUCK
        if self.outcome == "diverged":
            symptom = "This run diverged: its loss blew up."
        elif self.history.stalled:
            symptom = STALLED
        else:
            symptom = f"This run ended at {accuracy:.1%}."
            # A short trial can pick a rate, but only a whole one can be compared with a whole run.
            if trial and trial.rate != rate and trial.accuracy >= learned:
                trial = yield from try_rate(trial.rate, *task)
            length = "a trial of the same length"
            luck = 2 * math.sqrt(accuracy * (1 - accuracy) / len(validation))  # Standard errors.
        self._advice = ""
        if trial and trial.rate != rate and trial.accuracy >= max(learned, accuracy + luck):
            evidence = f"That reached {trial.accuracy:.1%} in {length}."
            self._advice = f"{symptom} {remedy(rate, trial.rate)} {evidence}"
            self._offered_rate = plain(trial.rate)
        elif accuracy < learned:
            self._advice = f"{symptom} {remedy(rate, None)}"

    def score(self) -> None:
        """Bring every curve up to the last step, by scoring all the validation images."""
        epoch, accuracies = self.step / self._epoch_steps, self._curves["accuracy"]
        if self.outcome or not self.step or (accuracies and accuracies[-1][0] == epoch):
            return
        if epoch.is_integer():
            loss, accuracy = self.history.validation_loss[-1], self.history.validation_accuracy[-1]
        else:
            # A diverging run is reported when its epoch ends.
            with np.errstate(all="ignore"):
                result = evaluate(self.model, self._validation, label_smoothing=LABEL_SMOOTHING)
            loss, accuracy = result.loss, result.accuracy
        self._curves["validationLoss"].append((epoch, loss))
        accuracies.append((epoch, accuracy))
        self._plot_loss()

    def _plot_loss(self) -> None:
        if self._losses:
            mean = sum(self._losses) / len(self._losses)
            self._curves["loss"].append((self.step / self._epoch_steps, mean))
        self._losses = []

    def _accuracy(self) -> float | None:
        points = self._curves["accuracy"]
        return points[-1][1] if points and self.outcome != "diverged" else None

    def summary(self) -> dict[str, Any]:
        """What the dashboard shows of this run."""
        return {
            "settings": str(self.settings),
            "outcome": self.outcome,
            "epochs": self.settings.epochs,
            "step": self.step,
            "totalSteps": self.total_steps,
            "curves": {name: _drawable(points) for name, points in self._curves.items()},
            "accuracy": self._accuracy(),
            "advice": {"text": self._fault or self._advice, "rate": self._offered_rate},
        }


def _drawable(points: list[Point]) -> list[Point]:
    """Thinned from the end, to keep the latest, and without NaN or infinity, which JSON lacks."""
    thinned = points[:: -(len(points) // _MOST_POINTS + 1)][::-1]
    return [(epoch, height) for epoch, height in thinned if math.isfinite(height)]
