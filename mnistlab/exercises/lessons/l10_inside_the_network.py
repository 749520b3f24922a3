"""Lesson 10: a boundary made by hand, activations, slopes for the pixels, and shuffled pixels."""

from itertools import pairwise
from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.l04_scores_and_loss import table
from mnistlab.exercises.lessons.l05_gradients import cross_entropy_gradient, linear_backward
from mnistlab.exercises.lessons.l06_backpropagation import (
    Pairs,
    forward,
    layers_of,
    relu_backward,
)

LESSON = "10_inside_the_network"


def _observe_diamond(function: Function, radius: float) -> dict[str, Any]:
    layers = [(np.asarray(weights), np.asarray(bias)) for weights, bias in function(radius)]
    if len(layers[0][0]) != 2:
        return {"the first weights have a row for a and one for b": False}
    if any(len(after) != before.shape[-1] for (before, _), (after, _) in pairwise(layers)):
        return {"a layer's weights have a row for each unit of the layer before": False}

    def colours(points: Array) -> Array:
        return np.array(["blue", "red"])[forward(layers, radius * points)[0].argmax(axis=1)]

    landmarks = np.array(
        [[0, 0], [0.75, 0], [1.5, 0], [-1.5, 0], [0, 1.5], [0, -1.5], [0.75, 0.75]]
    )
    facts: dict[str, Any] = {
        f"the point ({radius * across:g}, {radius * up:g}) is called": str(colour)
        for (across, up), colour in zip(landmarks, colours(landmarks), strict=True)
    }
    scattered = np.random.default_rng(0).uniform(-1.5, 1.5, (400, 2))
    is_inside = np.abs(scattered).sum(axis=1) < 1
    agrees = (colours(scattered) == "red") == is_inside
    return facts | {"all over the square, red is just the diamond": bool(agrees.all())}


@exercise(
    LESSON,
    probes=[Probe(2), Probe(0.5), Probe(3)],
    hints=[
        "The first layer's weights have two rows, for $a$ and $b$, and a column for each unit. The "
        "unit that gives relu($-a$) has the column $(-1, 0)$.",
        "The second layer's weights have four rows and two columns. Blue's column adds up all four "
        "units, so it is all 1s. Red's column ignores them, so it is all 0s.",
        "All the biases are 0, but for red's, which is `radius`.",
    ],
    observe=_observe_diamond,
)
def diamond_network(radius: float) -> Pairs:
    """Two layers that answer 1 (red) where |a| + |b| < radius, and 0 (blue) elsewhere."""
    hidden_weights = np.array([[1, -1, 0, 0], [0, 0, 1, -1]])
    output_weights = np.array([[1, 0], [1, 0], [1, 0], [1, 0]])
    return [(hidden_weights, np.zeros(4)), (output_weights, np.array([0, radius]))]


@mistake(diamond_network, "colours exchanged")
def _(radius: float) -> Pairs:
    """The diamond is there, but it is blue. Class 0 is blue, so the column that adds up the units
    comes first, and the bias `radius` comes second."""
    hidden, (weights, bias) = diamond_network(radius)
    return [hidden, (weights[:, ::-1], bias[::-1])]


@mistake(diamond_network, "only positive directions")
def _(radius: float) -> Pairs:
    """Points far to the left or far below are called red too. ReLU silences a negative $a$, so it
    takes a second unit, with the weight -1, to notice one. The same goes for $b$."""
    return [(np.eye(2), np.zeros(2)), (np.array([[1, 0], [1, 0]]), np.array([0, radius]))]


@mistake(diamond_network, "radius not used")
def _(radius: float) -> Pairs:
    """That is a diamond, but always of radius 1. Red's bias should be the argument `radius`."""
    return diamond_network(1)


@mistake(diamond_network, "radius as a weight")
def _(radius: float) -> Pairs:
    """Red's score grows with the units, just as blue's does. It should be `radius` everywhere, and
    the part of a layer that ignores its inputs is the bias."""
    return [diamond_network(radius)[0], (np.array([[1, radius]] * 4), np.zeros(2))]


def _network(batch: int, *sizes: int) -> tuple[Pairs, Array]:
    """Layers of these sizes, and a batch of pixels between 0 and 1 for them."""
    return layers_of(sizes), np.abs(table(batch, sizes[0], seed=4)) / 2


_NETWORKS = [_network(1, 2, 4, 3), _network(2, 4, 3), _network(6, 3, 5, 4, 2)]


@exercise(
    LESSON,
    probes=[Probe(*network) for network in _NETWORKS],
    hints=[
        "`forward` returns the logits and `kept`, which has an `(input, weighted sums)` pair for "
        "each layer.",
        "Collect the first half of every pair. After the loop, append the logits.",
    ],
    exact_type=True,
)
def activations(layers: Pairs, x: Array) -> list[Array]:
    """A list of the pixels, each hidden layer's output, and last the logits."""
    logits, kept = forward(layers, x)
    stages = []
    for layer_x, _ in kept:
        stages.append(layer_x)
    stages.append(logits)
    return stages


@mistake(activations, "logits left out")
def _(layers: Pairs, x: Array) -> list[Array]:
    """These are right, but the list should end with the logits, which are no layer's input."""
    return activations(layers, x)[:-1]


@mistake(activations, "pixels left out")
def _(layers: Pairs, x: Array) -> list[Array]:
    """These are right, but the list should begin with `x` itself."""
    return activations(layers, x)[1:]


@mistake(activations, "pixels twice")
def _(layers: Pairs, x: Array) -> list[Array]:
    """The list has `x` twice. The first pair in `kept` holds it already, as the first layer's
    input, so start from an empty list."""
    return [x, *activations(layers, x)]


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[0.2, 3], [5, 0], [1, 4]]), 2),
        Probe(np.random.default_rng(0).permutation(24).reshape(6, 4) / 4, 3),
        Probe(np.random.default_rng(1).permutation(15).reshape(3, 5) / 2, 1),
    ],
    hints=[
        "Loop over `range(hidden.shape[1])`. One unit's activations are `hidden[:, unit]`.",
        "`np.argsort` gives the positions from the smallest value to the largest. Reverse them "
        "with `[::-1]`, and then keep the first `count`.",
    ],
    exact_type=True,
)
def favourites(hidden: Array, count: int) -> Array:
    """For each unit, the positions of the images that excite it most: (units, count)."""
    rows = []
    for unit in range(hidden.shape[1]):
        order = np.argsort(hidden[:, unit])
        rows.append(order[::-1][:count])
    return np.array(rows)


@mistake(favourites, "the least exciting")
def _(hidden: Array, count: int) -> Array:
    """`np.argsort` starts with the smallest, so those are the images that excite each unit least.
    Reverse the order before you keep the first few."""
    return favourites(-hidden, count)


@mistake(favourites, "the best comes last")
def _(hidden: Array, count: int) -> Array:
    """Those are the right images, but the most exciting one should come first."""
    return favourites(hidden, count)[:, ::-1]


@mistake(favourites, "a row for each image")
def _(hidden: Array, count: int) -> Array:
    """That finds each image's favourite units. A unit is a column: `hidden[:, unit]`."""
    return favourites(hidden.T, count)


@mistake(favourites, "the units reversed")
def _(hidden: Array, count: int) -> Array:
    """On a table, `[::-1]` reverses the order of the rows, and leaves each row as it was. Each
    unit's own positions have to be reversed."""
    return favourites(-hidden, count)[::-1]


def _labelled(layers: Pairs, x: Array) -> tuple[Pairs, Array, Array]:
    return layers, x, (np.arange(len(x)) + 1) % len(layers[-1][1])


@exercise(
    LESSON,
    probes=[
        *(Probe(*_labelled(*network)) for network in _NETWORKS),
        Probe(*_labelled(layers_of([3, 4, 2]), np.eye(2, 3)), edge=True, note="blank pixels"),
    ],
    hints=[
        "Call `forward`, and start from `gradient = cross_entropy_gradient(logits, labels)`. Then "
        "loop over `reversed(range(len(layers)))`, as your `backward` does.",
        "Each layer has its `(weights, bias)` in `layers`, and its `(input, z)` in `kept`.",
        "Unless it is the last layer, pass the gradient through `relu_backward` with that layer's "
        "`z`. Then replace it with the first of the three results of `linear_backward`.",
    ],
    exact_type=True,
)
def pixel_gradient(layers: Pairs, x: Array, labels: Array) -> Array:
    """The slope of the loss for each pixel of each image. Shaped like x."""
    logits, kept = forward(layers, x)
    gradient = cross_entropy_gradient(logits, labels)
    for number in reversed(range(len(layers))):
        weights, _ = layers[number]
        layer_x, z = kept[number]
        if number < len(layers) - 1:
            gradient = relu_backward(z, gradient)
        gradient, _, _ = linear_backward(layer_x, weights, gradient)
    return gradient


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[0.5, 0.25, 0.625]]), np.array([[3, -0.02, 0]]), 0.125),
        Probe(np.array([[0.5, 0, 1], [0.875, 0.25, 0]]), table(2, 3) * [1, -1, 1], 0.25),
        Probe(np.array([[0.0, 0.95, 1, 0]]), np.array([[-0.5, 2, -4, 0.01]]), 0.1),
    ],
    hints=[
        "Each pixel moves by `size * np.sign(gradient)`. To raise the loss, add that.",
        "Last of all, `np.clip(moved, 0, 1)` brings back any pixel that has gone out of range.",
    ],
    exact_type=True,
)
def adversarial_step(x: Array, gradient: Array, size: float) -> Array:
    """New pixels, each moved by `size` in the direction of its slope, and kept from 0 to 1."""
    return np.clip(x + size * np.sign(gradient), 0, 1)


@mistake(adversarial_step, "downhill")
def _(x: Array, gradient: Array, size: float) -> Array:
    """Subtracting lowers the loss, and would help the network. To fool it, go uphill."""
    return adversarial_step(x, -gradient, size)


@exercise(
    LESSON,
    probes=[
        Probe(*_labelled(*_NETWORKS[0]), 0.05, 2),
        Probe(*_labelled(*_NETWORKS[2]), 0.15, 5),
        Probe(*_labelled(*_network(3, 6, 5, 4)), 0.2, 3),
        Probe(*_labelled(*_network(8, 7, 9, 8, 3)), 0.4, 4),
    ],
    hints=[
        "Loop `steps` times. Each time, get `pixel_gradient(layers, x, wanted)` for the pixels as "
        "they now stand.",
        "`adversarial_step` goes uphill, so hand it `-gradient` to go down. Store its result in "
        "`x`, ready for the next time round.",
    ],
    exact_type=True,
)
def forge(layers: Pairs, x: Array, wanted: Array, size: float, steps: int) -> Array:
    """New images, after `steps` steps that each lower the loss for the `wanted` labels."""
    for _ in range(steps):
        gradient = pixel_gradient(layers, x, wanted)
        x = adversarial_step(x, -gradient, size)
    return x


@mistake(forge, "uphill")
def _(layers: Pairs, x: Array, wanted: Array, size: float, steps: int) -> Array:
    """Your steps lead away from the wanted labels. This time the loss should fall, so go against
    the gradient."""
    return forge(layers, x, wanted, -size, steps)


@mistake(forge, "only one step")
def _(layers: Pairs, x: Array, wanted: Array, size: float, steps: int) -> Array:
    """The pixels moved by one step only. Each step must start from the result of the one before,
    and `return` belongs after the loop."""
    return forge(layers, x, wanted, size, 1)


@mistake(forge, "gradient never renewed")
def _(layers: Pairs, x: Array, wanted: Array, size: float, steps: int) -> Array:
    """Every step followed the slopes of the original images. The slopes change as the pixels move,
    so find them again each time, for the newest pixels."""
    return forge(layers, x, wanted, size * steps, 1)


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[10, 20, 30], [40, 50, 60]]), np.array([2, 0, 1])),
        Probe(table(4, 4), np.array([1, 3, 0, 2])),
        Probe(table(3, 5), np.array([3, 0, 4, 1, 2])),
    ],
    hints=[
        "The pixels lie along axis 1. Keep all of axis 0 with `:`, and index axis 1 with `order`."
    ],
    exact_type=True,
)
def shuffle_pixels(x: Array, order: Array) -> Array:
    """The same images, each with its pixels picked in this order."""
    return x[:, order]


@mistake(shuffle_pixels, "images shuffled")
def _(x: Array, order: Array) -> Array:
    """`x[order]` picks whole rows, so it shuffles the images. The pixels are the columns."""
    return x[order]


@exercise(
    LESSON,
    probes=[
        Probe(_network(1, 3, 2, 4)[0], np.array([2, 0, 1])),
        Probe(_network(1, 4, 4, 4, 4)[0], np.array([1, 3, 0, 2])),
        Probe(_network(1, 5, 2)[0], np.array([3, 0, 4, 1, 2])),
    ],
    hints=[
        "Only `layers[0]` touches the pixels. Its weights have one row for each pixel, so pick "
        "those rows in the same `order`.",
        "`[first_pair] + layers[1:]` makes a new list, with all the other layers as they were.",
    ],
    parts={"layer": ("weights", "bias")},
    exact_type=True,
)
def rewire(layers: Pairs, order: Array) -> Pairs:
    """A new list of layers, which gives shuffled images the scores that these give plain ones."""
    weights, bias = layers[0]
    new_layers = list(layers)
    new_layers[0] = (weights[order], bias)
    return new_layers


@mistake(rewire, "only the first layer")
def _(layers: Pairs, order: Array) -> Pairs:
    """The first layer is right. The others do not change, but they belong in the list too."""
    return rewire(layers, order)[:1]
