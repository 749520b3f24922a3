"""Keeping a run's history, and stopping a run that blows up."""

import numpy as np

from mnistlab.backend import Array, to_host
from mnistlab.data import Dataset
from mnistlab.errors import DivergedError
from mnistlab.nn import MLP, Optimizer
from mnistlab.training.advice import guessing_loss, remedy_by_rule
from mnistlab.training.evaluation import evaluate
from mnistlab.training.history import History, Progress

_LARGEST_WEIGHT = 1e4  # Far beyond anything that a sound run reaches.


class Watcher:
    """Is told each step's loss, and takes stock whenever an epoch is complete."""

    def __init__(
        self,
        model: MLP,
        optimizer: Optimizer,
        validation: Dataset | None,
        label_smoothing: float,
        epochs: int,
        examples: int,
        batch_size: int,
    ) -> None:
        self.model, self.optimizer = model, optimizer
        self.validation, self.label_smoothing = validation, label_smoothing
        self.batch_sizes = np.minimum(batch_size, np.arange(examples, 0, -batch_size))
        self.total_steps = epochs * len(self.batch_sizes)
        self.history, self.epoch, self.step = History(), 0, 0
        self.guessing_loss = guessing_loss(model.sizes[-1])

    def begin_epoch(self) -> None:
        """Keep the parameters, so that there is a way back if this epoch diverges."""
        self.epoch += 1
        self._parameters_before = self.model.parameters.copy()
        self._losses: list[Array] = []

    def record(self, loss: Array) -> Progress:
        """Note one step's loss. Raises DivergedError if that ends an epoch that blew up."""
        self.step += 1
        self._losses.append(loss)
        if len(self._losses) == len(self.batch_sizes):
            # No loss shows what the last step did, so the weights are looked at too.
            largest_weight = abs(self.model.parameters).max()
            # The epoch's one read from the device: a GPU would stall at each of many.
            numbers = to_host(self.model.backend.xp.stack([*self._losses, largest_weight]))
            self._stop_if_diverged(numbers[:-1], numbers[-1])
            self._record_epoch(numbers[:-1])
        return Progress(self.epoch, self.step, self.total_steps, loss, self.history)

    def _stop_if_diverged(self, losses: np.ndarray, largest_weight: float) -> None:
        """Something overflowed, or the loss leapt and has not come back below that of guessing."""
        first = self.history.step_loss[0] if self.history.step_loss else losses[0]
        leapt = losses.max() > 10 * max(self.guessing_loss, first)
        recovered = losses[-20:].mean(dtype=float) <= 0.9 * self.guessing_loss
        if not np.isfinite(losses).all():
            sign = "the loss became too large to compute"
        elif leapt and not recovered:
            peak = f"{losses.max():,.0f}" if losses.max() < 1e6 else "more than a million"
            sign = f"the loss leapt from {first:,.1f} to {peak}"
        elif not largest_weight < _LARGEST_WEIGHT:  # Written so that NaN counts as too large.
            sign = "the weights grew out of all bounds"
        else:
            return
        self.model.parameters = self._parameters_before
        advice = remedy_by_rule(self.optimizer, int(self.batch_sizes[0]), has_diverged=True)
        raise DivergedError(
            f"Training diverged in epoch {self.epoch}: {sign}. {advice} The model is back where "
            "that epoch began."
        )

    def _record_epoch(self, losses: np.ndarray) -> None:
        history = self.history
        history.step_loss += losses.tolist()
        history.loss.append(float(np.average(losses, weights=self.batch_sizes)))
        recent = history.step_loss[-100:]
        history.stalled = len(recent) == 100 and sum(recent) / 100 > 0.98 * self.guessing_loss
        if self.validation is not None:
            # Smoothed like the training loss, or the two curves could not be compared.
            result = evaluate(self.model, self.validation, label_smoothing=self.label_smoothing)
            history.validation_loss.append(result.loss)
            history.validation_accuracy.append(result.accuracy)
