"""The afternoon's own exercises. It has the others in common with later lessons."""

from collections.abc import Sequence

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.exercises.lessons.l04_scores_and_loss import SQUARE, linear, table
from mnistlab.exercises.lessons.l05_gradients import (
    cross_entropy_gradient,
    descent_step,
    linear_backward,
)
from mnistlab.exercises.lessons.l06_backpropagation import Pairs, layers_of, relu, relu_backward


def _as_numbers(function: Function, data: bytes, number: int, size: int) -> dict[str, object]:
    """Bytes are shown in hexadecimal, which the afternoon does not teach."""
    image = function(data, number, size)
    return {"image": image if isinstance(image, int) else list(image)}


_COUNTING = "the bytes of this file are 0, 1, 2 and so on, written below in base 16"


@exercise(
    AFTERNOON,
    probes=[
        Probe(bytes(range(40)), 0, 4, note=_COUNTING),
        Probe(bytes(range(40)), 1, 4, note=_COUNTING),
        Probe(bytes(range(43)), 2, 9, note=_COUNTING),
        Probe(bytes(range(200, 140, -1)), 5, 6),
        Probe(bytes(range(100)), 0, 21, note=_COUNTING),
    ],
    observe=_as_numbers,
    hints=[
        "First work out the position of the image's first byte, as you did by hand, and call it "
        "`start`. Use `size`, and not 784.",
        "`data[start:stop]` stops just before `stop`. For `size` bytes, what must `stop` be?",
    ],
)
def image_bytes(data: bytes, number: int, size: int) -> bytes:
    """The bytes of image `number`, in a file whose images have `size` bytes each."""
    start = 16 + number * size
    return data[start : start + size]


def _batch(sizes: Sequence[int], labels: Sequence[int]) -> tuple[Pairs, Array, Array]:
    """Two layers of these sizes, and an image for each label."""
    return layers_of(sizes), table(len(labels), sizes[0], seed=4), np.array(labels)


_BATCHES = [_batch((2, 4, 3), [1]), _batch((3, 5, 4), [3, 0]), _batch((4, 6, 3), [2, 0, 2, 1, 0])]
_SQUARE_BATCH = _batch((3, 3, 3), [2, 0, 0])


@exercise(
    AFTERNOON,
    probes=[*(Probe(*batch[:2]) for batch in _BATCHES), Probe(*_SQUARE_BATCH[:2], note=SQUARE)],
    hints=[
        "Each box in the top row of the diagram is one call to a function of yours, and each "
        "call is given the result of the one before.",
        "`z` is `linear` of `x` with the first layer's weights and bias, and `hidden` is `relu` of "
        "`z`. Return `linear` of `hidden` with the second layer's.",
    ],
    exact_type=True,
)
def two_layer_scores(layers: Pairs, x: Array) -> Array:
    """The logits (batch, classes) that two layers, with a ReLU between them, give to x."""
    (weights_1, bias_1), (weights_2, bias_2) = layers
    z = linear(x, weights_1, bias_1)
    hidden = relu(z)
    return linear(hidden, weights_2, bias_2)


@exercise(
    AFTERNOON,
    probes=[*(Probe(*batch) for batch in _BATCHES), Probe(*_SQUARE_BATCH, note=SQUARE)],
    hints=[
        "Follow the bottom row from the right: `cross_entropy_gradient`, `linear_backward` "
        "for layer 2, `relu_backward`, and `linear_backward` for layer 1. Give each what went into "
        "the box above it, and then the gradient that has just come back.",
        "`linear_backward` returns three things: `grad_hidden, grad_weights_2, grad_bias_2 = "
        "linear_backward(hidden, weights_2, grad_logits)`. The first goes on to `relu_backward`.",
    ],
    parts={"layer": ("grad_weights", "grad_bias")},
)
def two_layer_gradients(layers: Pairs, x: Array, labels: Array) -> Pairs:
    """Return [(grad_weights_1, grad_bias_1), (grad_weights_2, grad_bias_2)]."""
    (weights_1, bias_1), (weights_2, bias_2) = layers
    z = linear(x, weights_1, bias_1)
    hidden = relu(z)
    logits = linear(hidden, weights_2, bias_2)

    grad_logits = cross_entropy_gradient(logits, labels)
    grad_hidden, grad_weights_2, grad_bias_2 = linear_backward(hidden, weights_2, grad_logits)
    grad_z = relu_backward(z, grad_hidden)
    _, grad_weights_1, grad_bias_1 = linear_backward(x, weights_1, grad_z)
    return [(grad_weights_1, grad_bias_1), (grad_weights_2, grad_bias_2)]


@exercise(
    AFTERNOON,
    probes=[Probe(*batch, rate) for batch, rate in zip(_BATCHES, (0.5, 0.2, 0.3), strict=True)],
    hints=[
        "`two_layer_gradients` returns two pairs, just like `layers`. So a line like the supplied "
        "one gives the four gradients a name each.",
        "`descent_step` moves one array at a time, so you need it four times: `weights_1` with its "
        "gradient, `bias_1` with its, and so on. Return the four results as two pairs in a list.",
    ],
    parts={"layer": ("weights", "bias")},
)
def learn_from_batch(layers: Pairs, x: Array, labels: Array, learning_rate: float) -> Pairs:
    """Return [(weights_1, bias_1), (weights_2, bias_2)], after one step downhill."""
    (weights_1, bias_1), (weights_2, bias_2) = layers
    gradients = two_layer_gradients(layers, x, labels)
    (grad_weights_1, grad_bias_1), (grad_weights_2, grad_bias_2) = gradients
    weights_1 = descent_step(weights_1, grad_weights_1, learning_rate)
    bias_1 = descent_step(bias_1, grad_bias_1, learning_rate)
    weights_2 = descent_step(weights_2, grad_weights_2, learning_rate)
    bias_2 = descent_step(bias_2, grad_bias_2, learning_rate)
    return [(weights_1, bias_1), (weights_2, bias_2)]
