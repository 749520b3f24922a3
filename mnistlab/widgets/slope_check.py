"""Whether the learner's backward gives the slopes that nudging their forward measures.

A wrong backward looks like a bad learning rate, or like nothing at all, so the widgets that train
with one ask this before they give any other advice.
"""

import numpy as np

from mnistlab.nn import MLP, softmax_cross_entropy
from mnistlab.nn.gradient_report import in_float64

_EXAMPLES, _MOST_NUDGED = 8, 20  # The second is for each layer's weights, and for its bias.
# A long nudge may cross ReLU's corner, and a short one drowns in rounding. Any one may agree.
_NUDGES = (1e-6, 1e-4, 1e-3, 1e-2)


def wrong_slope(model: MLP) -> str:
    """Words about a slope that is wrong, in the last layer that has one, or else nothing."""
    generator = np.random.default_rng(0)
    x = generator.standard_normal((_EXAMPLES, model.sizes[0]))
    labels = np.arange(_EXAMPLES) % model.sizes[-1]

    def loss_with(values: np.ndarray, index: int, nudge: float) -> float:
        original = values.flat[index]
        values.flat[index] += nudge
        loss, _ = softmax_cross_entropy(model.forward(x.copy()), labels)
        values.flat[index] = original
        return float(loss)

    with in_float64(model), np.errstate(all="ignore"):
        # With biases of 0, a sum can lie exactly at ReLU's corner, where there is no one slope.
        model.parameters[...] += generator.normal(0, 0.05, model.parameters.shape)
        if loss_with(model.parameters, 0, 0) != loss_with(model.parameters, 0, 0):
            return ""  # A forward that throws dice, as dropout does, cannot be measured.
        model.backward(softmax_cross_entropy(model.forward(x.copy()), labels)[1])
        for number, layer in reversed(list(enumerate(model.linear_layers, 1))):
            for kind, values, slopes in (
                ("weight", layer.weights, layer.grad_weights),
                ("bias", layer.bias, layer.grad_bias),
            ):
                for index in generator.permutation(values.size)[:_MOST_NUDGED]:
                    slope = slopes.flat[index]
                    measured = [
                        (loss_with(values, index, by) - loss_with(values, index, -by)) / (2 * by)
                        for by in _NUDGES
                    ]
                    if all(abs(slope - each) > 0.001 + 0.05 * abs(slope) for each in measured):
                        return (
                            f"Look at backward. It gives a {kind} of layer {number} the slope "
                            f"{slope + 0:.4f}, but a tiny nudge measures {measured[0]:.4f}."
                        )
    return ""
