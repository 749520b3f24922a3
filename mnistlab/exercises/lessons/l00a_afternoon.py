"""The afternoon's own exercises. It has the others in common with later lessons."""

from collections.abc import Sequence

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.exercises.lessons.l04_scores_and_loss import SQUARE, linear, table
from mnistlab.exercises.lessons.l05_gradients import (
    cross_entropy_gradient,
    descent_step,
    linear_backward,
)
from mnistlab.exercises.lessons.l06_backpropagation import Pairs, layers_of, relu, relu_backward


@exercise(
    AFTERNOON,
    probes=[
        Probe(bytes(range(28)), 0, 4, note="each byte holds its own position"),
        Probe(bytes(range(28)), 1, 4, note="each byte holds its own position"),
        Probe(bytes(range(43)), 2, 9, note="each byte holds its own position"),
        Probe(bytes(range(200, 140, -1)), 5, 6),
        Probe(bytes(range(100)), 0, 25),
        Probe(bytes(range(100)), 2, 25),
    ],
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
        "Go forward first, with the three steps of `two_layer_scores`. Keep `z`, `hidden` and "
        "`logits` in variables, because the way back needs all three.",
        "Then follow the bottom row from the right: `cross_entropy_gradient`, `linear_backward` "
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
    probes=[
        Probe(*_BATCHES[1], 2, 0.5, note="a single batch"),
        Probe(*_batch((3, 5, 2), [1, 0, 0, 1]), 2, 0.2, note="two batches"),
        Probe(*_batch((2, 5, 4), [3, 0, 1, 2, 2, 0, 3, 1, 0]), 3, 0.1, note="three batches"),
        Probe(*_BATCHES[2], 2, 0.3, edge=True, note="the last batch is short, and still counts"),
    ],
    hints=[
        "Begin as the loop in Part 5 does: `for start in range(0, len(x), batch_size)`. Cut the "
        "same slice from `x` and from `labels`.",
        "Inside the loop, get the batch's gradients from `two_layer_gradients`. Unpack both them "
        "and `layers`, in the way that `layers` was unpacked in the last two exercises.",
        "Still inside the loop, take a `descent_step` for each of the four arrays, and put the "
        "results together as the new `layers`, so that the next batch starts from them. Return "
        "`layers` after the loop.",
    ],
    parts={"layer": ("weights", "bias")},
)
def one_epoch(
    layers: Pairs, x: Array, labels: Array, batch_size: int, learning_rate: float
) -> Pairs:
    """New layers, after one step downhill for each batch of x, taken in order."""
    for start in range(0, len(x), batch_size):
        stop = start + batch_size
        gradients = two_layer_gradients(layers, x[start:stop], labels[start:stop])
        (weights_1, bias_1), (weights_2, bias_2) = layers
        (grad_weights_1, grad_bias_1), (grad_weights_2, grad_bias_2) = gradients
        weights_1 = descent_step(weights_1, grad_weights_1, learning_rate)
        bias_1 = descent_step(bias_1, grad_bias_1, learning_rate)
        weights_2 = descent_step(weights_2, grad_weights_2, learning_rate)
        bias_2 = descent_step(bias_2, grad_bias_2, learning_rate)
        layers = [(weights_1, bias_1), (weights_2, bias_2)]
    return layers
