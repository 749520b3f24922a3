"""Optimizers: how a gradient becomes a step. The model is one vector, so each is one formula.

The formulas are worked in place, because at this size the time goes into moving numbers through
memory, and every temporary array is one more trip.
"""

import math
from dataclasses import dataclass

from mnistlab._checks import require_fraction, require_positive
from mnistlab.backend import Array, array_module
from mnistlab.backend.threads import in_parts


class Optimizer:
    """What the optimizers share: a learning rate, weight decay, and a count of the steps."""

    learning_rate: float
    weight_decay: float
    _vectors_needed = 0  # Each is as long as the parameters.

    def __post_init__(self) -> None:
        require_positive("learning_rate", self.learning_rate)
        require_fraction("weight_decay", self.weight_decay)
        self.reset()

    def reset(self) -> None:
        """Forget past gradients, ready for another run."""
        self._step = 0

    def step(self, parameters: Array, gradients: Array, rate_factor: float = 1.0) -> None:
        """Move `parameters` downhill, in place. A schedule supplies `rate_factor`."""
        self._step += 1
        # A plain Python float, because a numpy float64 would drag the arithmetic up to float64.
        rate = float(self.learning_rate * rate_factor)
        if self._step == 1:
            zeros_like = array_module(gradients).zeros_like
            self._vectors = [zeros_like(gradients) for _ in range(self._vectors_needed)]

        def update(parameters: Array, gradients: Array, *vectors: Array) -> None:
            if self.weight_decay:
                parameters *= 1 - rate * self.weight_decay
            parameters -= self._move(gradients, rate, vectors)

        in_parts(update, parameters, gradients, *self._vectors)

    def _move(self, gradients: Array, rate: float, vectors: tuple[Array, ...]) -> Array:
        """How far each parameter goes in this step. `vectors` keep their values between steps."""
        raise NotImplementedError


@dataclass
class SGD(Optimizer):
    """Stochastic gradient descent with momentum: a ball that keeps some of its speed.

    velocity = momentum * velocity + gradients
    move     = rate * velocity
    """

    learning_rate: float = 0.1
    momentum: float = 0.9
    weight_decay: float = 0.0
    _vectors_needed = 2

    def __post_init__(self) -> None:
        require_fraction("momentum", self.momentum)
        super().__post_init__()

    def _move(self, gradients: Array, rate: float, vectors: tuple[Array, ...]) -> Array:
        velocity, move = vectors
        velocity *= self.momentum
        velocity += gradients
        return array_module(gradients).multiply(rate, velocity, out=move)


@dataclass
class Adam(Optimizer):
    """Momentum, with each parameter's step divided by the usual size of its own gradient.

    mean             = beta1 * mean   + (1 - beta1) * gradients
    square           = beta2 * square + (1 - beta2) * gradients**2
    corrected_mean   = mean   / (1 - beta1**step)
    corrected_square = square / (1 - beta2**step)
    move             = rate * corrected_mean / (sqrt(corrected_square) + epsilon)

    Both averages start at zero, so at first they are too small. The corrections make up for that.
    """

    learning_rate: float = 0.003
    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    weight_decay: float = 0.0
    _vectors_needed = 3

    def __post_init__(self) -> None:
        for name in ("beta1", "beta2", "epsilon"):
            require_fraction(name, getattr(self, name))
        super().__post_init__()

    def _move(self, gradients: Array, rate: float, vectors: tuple[Array, ...]) -> Array:
        xp = array_module(gradients)
        mean, square, move = vectors

        # Scaling a number is free and scaling a vector is not. So `mean` and `square` are kept
        # without their factors (1 - beta), which go into two numbers with the corrections:
        #     corrected_mean = mean * mean_scale
        #     sqrt(corrected_square) = sqrt(square) * size_scale
        mean_scale = (1 - self.beta1) / (1 - self.beta1**self._step)
        size_scale = math.sqrt((1 - self.beta2) / (1 - self.beta2**self._step))

        mean *= self.beta1
        mean += gradients
        square *= self.beta2
        square += xp.square(gradients, out=move)
        usual_size = xp.sqrt(square, out=move)
        usual_size += self.epsilon / size_scale
        move = xp.divide(mean, usual_size, out=move)
        move *= rate * mean_scale / size_scale
        return move


class ShortBatch(Optimizer):
    """`optimizer`, for a batch with only `share` of the usual number of examples.

    A gradient is a mean over the batch, so each of fewer examples would have more say. One left
    over at the end of an epoch would pull as hard as a whole batch.
    """

    def __init__(self, optimizer: Optimizer, share: float) -> None:
        self.optimizer, self.share = optimizer, share

    def step(self, parameters: Array, gradients: Array, rate_factor: float = 1.0) -> None:
        gradients *= self.share
        self.optimizer.step(parameters, gradients, rate_factor)
