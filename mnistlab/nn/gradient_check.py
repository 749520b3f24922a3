"""Testing backpropagation against the definition of a slope: nudge, and watch the loss."""

import math

import numpy as np

from mnistlab._checks import require_whole
from mnistlab.backend import Array, to_host
from mnistlab.nn.gradient_report import GradientGap, in_float64
from mnistlab.nn.inputs import examples_for
from mnistlab.nn.layers import Dropout
from mnistlab.nn.loss import softmax_cross_entropy
from mnistlab.nn.model import MLP
from mnistlab.nn.model_file import tensor_slices

# A long nudge may cross ReLU's corner, and a short one drowns in rounding. Either may agree.
_NUDGES = (1e-5, 1e-7)
_LEAST_SIZE = 1e-3  # Beside slopes smaller than this, rounding alone would look like a fault.


def check_gradients(
    model: MLP, images: Array, labels: Array, *, samples: int = 200, label_smoothing: float = 0.0
) -> GradientGap:
    """Return how far backpropagation's slopes are from measured ones, relative to their size.

    Below 1e-6 they agree. The result is the worst tensor's gap, and its `by_tensor` has them all.
    The tensors share `samples` parameters equally. float32 is too coarse to show a tiny nudge.
    """
    require_whole("samples", samples, least=1)
    rows, labels = examples_for(model, images, labels)
    tensors, generator = tensor_slices(model.sizes), np.random.default_rng(0)

    def loss_and_gradient() -> tuple[Array, Array]:
        for layer in model.layers:
            if isinstance(layer, Dropout):  # A nudge must meet the same dropped units each time.
                layer.generator = model.backend.xp.random.default_rng(0)
        return softmax_cross_entropy(model.forward(x, training=True), labels, label_smoothing)

    def measured_slope(values: Array, direction: Array, nudge: float) -> float:
        original, losses = values.copy(), []
        for distance in (nudge, -nudge):
            values[...] = original + distance * direction
            losses.append(float(loss_and_gradient()[0]))
        values[...] = original
        return (losses[0] - losses[1]) / (2 * nudge)

    def gap(values: Array, slopes: np.ndarray) -> float:
        # Some parameters alone, then all at once: a fault in any of them shows in the sum.
        chosen = generator.permutation(len(slopes))[: math.ceil(samples / len(tensors))]
        trials = [(slice(index, index + 1), np.ones(1)) for index in chosen]
        trials.append((slice(None), generator.normal(size=len(slopes)) / math.sqrt(len(slopes))))
        errors, size = [], max(_LEAST_SIZE, np.abs(slopes).max())
        for part, direction in trials:
            claimed, on_device = slopes[part] @ direction, model.backend.to_device(direction)
            measured = [measured_slope(values[part], on_device, nudge) for nudge in _NUDGES]
            errors.append(min(abs(claimed - slope) for slope in measured))
            size = max(size, abs(claimed) + abs(measured[0]))
        return float(max(errors) / size) if np.isfinite(errors).all() else math.inf

    with in_float64(model):
        x = model.prepare(rows)
        model.backward(loss_and_gradient()[1])
        slopes = to_host(model.gradients).copy()
        gaps = {name: gap(model.parameters[part], slopes[part]) for name, part in tensors.items()}
    return GradientGap.largest_of(gaps)
