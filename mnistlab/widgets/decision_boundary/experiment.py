"""One small network, the points that it learns from, and how far it has got."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mnistlab._checks import require_choice
from mnistlab.errors import DataError, SettingError
from mnistlab.nn import MLP, SGD
from mnistlab.nn.layers import ACTIVATIONS
from mnistlab.nn.loss import softmax_cross_entropy
from mnistlab.widgets.decision_boundary import plane
from mnistlab.widgets.own_network import own_network
from mnistlab.widgets.slope_check import wrong_slope

OWN = "own"
MOST_LAYERS, MOST_UNITS = 4, 8
MENUS: dict[str, Any] = {
    "pattern": tuple(plane.PATTERNS),
    "noise": (0, 0.1, 0.2, 0.3, 0.4, 0.5),
    "points": (20, 40, 100, 200, 400),
    "network": (OWN, *ACTIVATIONS),
    "learning_rate": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    "batch_size": (1, 5, 10, 20, 100, 400),
    "weight_decay": (0, 0.001, 0.003, 0.01, 0.03),
}

_HELD_OUT_POINTS = 200
_BLOWN_UP = 30  # A loss forty times that of guessing.
_DIVERGED = (
    "Training has diverged: the steps were so long that the loss blew up. "
    "Choose a lower learning rate to start again."
)
_SILENT = (
    "Hidden layer {} is silent for every training point, so no slope gets through. "
    "Press Reset. If it happens again, lower the learning rate or add units."
)


@dataclass(frozen=True)
class Settings:
    """What the controls say."""

    pattern: str
    hidden: tuple[int, ...]
    network: str
    inputs: tuple[str, ...] = ("x₁", "x₂")
    noise: float = 0
    points: int = 200
    learning_rate: float = 0.03
    batch_size: int = 20
    weight_decay: float = 0
    seed: int = 1

    def __post_init__(self) -> None:
        require_choice("pattern", self.pattern, plane.PATTERNS)
        widths = range(1, MOST_UNITS + 1)
        if len(self.hidden) > MOST_LAYERS or any(width not in widths for width in self.hidden):
            raise SettingError(
                f"There is room for up to {MOST_LAYERS} hidden layers, "
                f"each of 1 to {MOST_UNITS} units."
            )
        if not self.inputs:
            raise SettingError("The network needs at least one input. Switch another on first.")


class Experiment:
    """Training by minibatches with momentum.

    `trouble` says why it cannot go on, if it cannot, and `fault` what is wrong with `backward`.
    """

    def __init__(self, settings: Settings, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.settings, self.steps, self.epochs, self.trouble = settings, 0, 0.0, ""
        self.train = plane.scatter(settings.pattern, settings.points, settings.noise, seed=0)
        self.held_out = plane.scatter(settings.pattern, _HELD_OUT_POINTS, settings.noise, seed=1)
        is_own = settings.network == OWN
        kind, activation = (own_network(**functions), "relu") if is_own else (MLP, settings.network)
        sizes = [len(settings.inputs), *settings.hidden, 2]
        self.model = kind(sizes, activation, seed=settings.seed, dtype="float64")
        self.losses: list[tuple[float, float, float]] = []  # The epoch, training and held-out.
        self.accuracies, self.fault = (0.0, 0.0), ""
        self._x = plane.inputs_at(self.train[0], settings.inputs)
        self._optimizer, self._generator = SGD(), np.random.default_rng(settings.seed)
        self._unseen = np.arange(0)  # The points that this epoch has still to visit.

    def step(self) -> None:
        """Learn from one batch."""
        settings, labels = self.settings, self.train[1]
        if settings.network == OWN and not self.steps:
            self.fault = wrong_slope(self.model)
        if not len(self._unseen):
            self._unseen = self._generator.permutation(len(labels))
        batch, self._unseen = np.split(self._unseen, [settings.batch_size])
        logits = self.model.forward(self._x[batch])
        loss, grad_logits = softmax_cross_entropy(logits, labels[batch])
        if not loss < _BLOWN_UP:
            self._stop(_DIVERGED)
            return
        self.model.backward(grad_logits)
        if not np.isfinite(self.model.gradients).all():
            raise DataError("backward gave slopes that are not numbers. Look for a division by 0.")
        self._optimizer.learning_rate = settings.learning_rate
        self._optimizer.weight_decay = settings.weight_decay
        self._optimizer.step(self.model.parameters, self.model.gradients)
        self.steps, self.epochs = self.steps + 1, self.epochs + len(batch) / len(labels)

    def score(self) -> None:
        """Measure the loss and the accuracy on all the points, and look for trouble."""
        losses, accuracies = [], []
        for places, labels in (self.train, self.held_out):
            logits = self.outputs_at(places)[-1]
            losses.append(float(softmax_cross_entropy(logits, labels)[0]))
            accuracies.append(float(np.mean(logits.argmax(axis=1) == labels)))
        self.accuracies = accuracies[0], accuracies[1]
        if not np.isfinite(losses).all() and not self.steps:
            raise DataError("forward gave scores that are not numbers, before any training.")
        if not losses[0] < _BLOWN_UP:
            self._stop(_DIVERGED)
        for number, outputs in enumerate(self.outputs_at(self.train[0])[:-1], 1):
            if not outputs.any():
                self._stop(_SILENT.format(number))
        # However long it runs, the curves stay short: a point too near the one before is replaced.
        if len(self.losses) > 2 and self.losses[-1][0] < 1.02 * self.losses[-2][0]:
            self.losses.pop()
        train, held_out = np.nan_to_num(losses, nan=np.inf).clip(max=2 * _BLOWN_UP).tolist()
        self.losses.append((self.epochs, train, held_out))

    def _stop(self, reason: str) -> None:
        if not self.trouble:
            self.trouble = f"Training has broken down. {self.fault}" if self.fault else reason

    def outputs_at(self, places: np.ndarray) -> list[np.ndarray]:
        """What each layer gives out at these places, (count, units). The last is the logits."""
        logits = self.model.forward(plane.inputs_at(places, self.settings.inputs))
        if self.settings.network != OWN:
            return [*(layer.x for layer in self.model.linear_layers[1:]), logits]
        shapes = [(len(places), size) for size in self.model.sizes[:-1]]
        try:
            inputs = [np.asarray(x, float) for x, _ in self.model.kept]  # type: ignore[attr-defined]
        except (TypeError, ValueError):
            inputs = []
        if [x.shape for x in inputs] != shapes:
            raise DataError(
                "forward's kept must hold an (input, weighted sums) pair for each layer, first "
                "layer first. The maps of the hidden units are drawn from those inputs."
            )
        return [*inputs[1:], logits]
