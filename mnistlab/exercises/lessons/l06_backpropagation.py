"""Lesson 06: hidden layers, the forward and backward passes, and the training loop."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.l04_scores_and_loss import cross_entropy, linear, table
from mnistlab.exercises.lessons.l05_gradients import (
    cross_entropy_gradient,
    descent_step,
    linear_backward,
)

LESSON = "06_backpropagation"


@exercise(
    LESSON,
    probes=[
        Probe(np.array([-2.0, 0.0, 0.5, 3.0])),
        Probe(table(2, 3)),
        Probe(np.array([[[-300.0, 700.0, 1e-3]]]), edge=True, note="large and small entries"),
    ],
    hints=[
        "Each entry becomes the larger of itself and 0.",
        "`np.maximum(a, b)` compares entry by entry, and `b` may be a single number.",
    ],
    exact_type=True,
)
def relu(x: Array) -> Array:
    """A new array like x, with every negative entry replaced by 0."""
    return np.maximum(x, 0)


@mistake(relu, "max in place of maximum")
def _(x: Array) -> Array:
    """`np.max(x, 0)` takes the 0 as an axis, and finds the largest entry along it. The function
    that compares each entry with a number is `np.maximum`."""
    return np.max(x, 0)


@mistake(relu, "only the mask")
def _(x: Array) -> Array:
    """That says which entries are positive. ReLU lets their values through, too."""
    return (x > 0) * 1.0


@mistake(relu, "wrong half kept")
def _(x: Array) -> Array:
    """You kept the negative entries. ReLU keeps the positive ones."""
    return np.minimum(x, 0)


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[2.0, -1.0, 0.5, -3.0]]), np.array([[0.3, 0.7, -0.4, -0.2]])),
        Probe(table(3, 5), table(3, 5, seed=1)),
        Probe(np.array([[1e-12, -1e-12, 900]]), table(1, 3), edge=True, note="tiny and huge x"),
    ],
    hints=[
        "ReLU's slope is 1 where `x` is positive, and 0 elsewhere. Which mask is that?",
        "By the chain rule, multiply `grad_output` by the mask. True and False count as 1 and 0.",
    ],
    exact_type=True,
)
def relu_backward(x: Array, grad_output: Array) -> Array:
    """The gradient for ReLU's input x, given the gradient for its output."""
    return grad_output * (x > 0)


@mistake(relu_backward, "ReLU mask missing")
def _(x: Array, grad_output: Array) -> Array:
    """Every slope was let through. Where `x` is negative a nudge to it changes nothing, so its
    slope must be 0 there."""
    return grad_output


@mistake(relu_backward, "mask taken from the gradient")
def _(x: Array, grad_output: Array) -> Array:
    """The mask should come from `x`, which decided what got through on the way forward. A
    negative slope is as useful as a positive one, and must pass wherever `x` was positive."""
    return relu(grad_output)


@mistake(relu_backward, "mask taken from the gradient")
def _(x: Array, grad_output: Array) -> Array:
    return x * (grad_output > 0)


@mistake(relu_backward, "value in place of slope")
def _(x: Array, grad_output: Array) -> Array:
    """You multiplied by ReLU's value. The chain rule wants its slope, which is just 1 wherever
    `x` is positive, however large `x` may be."""
    return grad_output * relu(x)


@mistake(relu_backward, "chain rule left out")
def _(x: Array, grad_output: Array) -> Array:
    """That is the mask alone, and it must be multiplied by `grad_output`. If you meant to do that,
    put `x > 0` in brackets, because Python multiplies before it compares."""
    return (x > 0) * 1.0


def _observe_weights(function: Function, inputs: int, outputs: int) -> dict[str, Any]:
    weights, again, other = (
        np.asarray(function(inputs, outputs, np.random.default_rng(seed)), float)
        for seed in (0, 0, 1)
    )
    ratio = weights.std() / np.sqrt(2 / inputs)
    spread = "too small" if ratio < 0.9 else "about right" if ratio < 1.1 else "too large"
    return {
        "the shape is": weights.shape,
        "the weights differ from each other": bool(np.ptp(weights) > 0),
        "no two units, and no two inputs, have the same weights": not np.ptp(weights)
        or all(len(np.unique(it, axis=0)) == len(it) for it in (weights, weights.T)),
        "they are centred on zero": bool(abs(weights.mean()) <= 0.2 * weights.std()),
        "beside sqrt(2 / inputs), their spread is": spread,
        "generators with the same seed give the same weights": np.array_equal(weights, again),
        "another seed gives other weights": not np.array_equal(weights, other),
    }


@exercise(
    LESSON,
    # Large enough that the spread of any fair sample is within a tenth of the true one.
    probes=[Probe(80, 30), Probe(80, 200), Probe(300, 40)],
    hints=[
        "`generator.standard_normal((rows, columns))` gives numbers with a spread of 1.",
        "Multiplying them all by a number multiplies their spread by it. Use `np.sqrt`.",
    ],
    observe=_observe_weights,
    exact_type=True,
)
def initial_weights(inputs: int, outputs: int, generator: Generator) -> Array:
    """Random weights (inputs, outputs), centred on 0, with a spread of sqrt(2 / inputs)."""
    return generator.standard_normal((inputs, outputs)) * np.sqrt(2 / inputs)


@mistake(initial_weights, "generator not used")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """Your weights do not come from the `generator` that was passed in, so every layer and every
    run would start from the same numbers."""
    return initial_weights(inputs, outputs, np.random.default_rng(0))


@mistake(initial_weights, "all zero")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """Units that start alike get the same gradient, and stay alike for ever. All of your weights
    come out as 0, so no gradient even reaches them."""
    return np.zeros((inputs, outputs))


@mistake(initial_weights, "all positive")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """`generator.random` draws from 0 to 1, so the terms of a sum pile up and never cancel.
    `generator.standard_normal` draws numbers of both signs."""
    return generator.random((inputs, outputs)) * np.sqrt(2 / inputs)


@mistake(initial_weights, "all positive")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    return generator.random((inputs, outputs))


Pairs = list[tuple[Array, Array]]


def _observe_network(function: Function, sizes: list[int]) -> dict[str, Any]:
    layers, again, other = (function(sizes, np.random.default_rng(seed)) for seed in (0, 0, 1))
    ratios = [weights.std() / np.sqrt(2 / len(weights)) for weights, _ in layers]
    firsts = [np.array([weights[0, 0] for weights, _ in it]) for it in (layers, again, other)]
    return {
        "the shapes of the weights are": [weights.shape for weights, _ in layers],
        "the shapes of the biases are": [np.shape(bias) for _, bias in layers],
        "the biases are zero": not any(np.any(bias) for _, bias in layers),
        "the weights have the spread of initial_weights": all(0.9 < it < 1.1 for it in ratios),
        "the weights come from the generator": bool(
            (firsts[0] == firsts[1]).all() and (firsts[0] != firsts[2]).all()
        ),
    }


@exercise(
    LESSON,
    probes=[Probe([80, 50, 40]), Probe([70, 30]), Probe([40, 90, 60, 60, 35])],
    hints=[
        "Three sizes make two layers, so loop over `range(len(sizes) - 1)`. Layer `number` has "
        "`sizes[number]` inputs and `sizes[number + 1]` outputs.",
        "The weights come from `initial_weights`, and the bias is `np.zeros(outputs)`. Append them "
        "as one pair, with two sets of brackets: `layers.append((weights, bias))`.",
    ],
    observe=_observe_network,
    exact_type=True,
)
def new_network(sizes: list[int], generator: Generator) -> Pairs:
    """A list with a (weights, bias) pair for each layer: random weights, and biases of zero."""
    layers = []
    for number in range(len(sizes) - 1):
        inputs, outputs = sizes[number], sizes[number + 1]
        layers.append((initial_weights(inputs, outputs, generator), np.zeros(outputs)))
    return layers


@mistake(new_network, "only the first layer")
def _(sizes: list[int], generator: Generator) -> Pairs:
    """The first layer is right, but it is the only one. Is `return` inside your loop?"""
    return new_network(sizes[:2], generator)


@mistake(new_network, "weights of zero")
def _(sizes: list[int], generator: Generator) -> Pairs:
    """Only the biases may start at zero. Take the weights from `initial_weights`."""
    return [(np.zeros(shape), np.zeros(shape[1])) for shape in pairwise(sizes)]


def layers_of(sizes: Sequence[int], seed: int = 2) -> Pairs:
    """Layers of these sizes, for a probe."""
    return [(table(*shape, seed=seed), table(shape[1], seed=seed + 1)) for shape in pairwise(sizes)]


def _network(batch: int, *sizes: int) -> tuple[Pairs, Array]:
    """Layers of these sizes, and a batch of inputs for them."""
    return layers_of(sizes), table(batch, sizes[0], seed=4)


_NETWORKS = [
    _network(1, 2, 4, 3),
    _network(2, 4, 3),
    _network(6, 3, 5, 4, 2),
    _network(2, 3, 3, 3, 3),
]


@exercise(
    LESSON,
    probes=[Probe(*network) for network in _NETWORKS],
    hints=[
        "Loop with `for weights, bias in layers`. Each time round, work out `z` with `linear`, "
        "and append the pair `(x, z)` to a list.",
        "End each turn with `x = relu(z)`, ready for the next layer. After the loop the logits "
        "are the last `z`, not the last `x`.",
    ],
    parts=("logits", {"kept, layer": ("input", "weighted sums")}),
    exact_type=True,
)
def forward(layers: Pairs, x: Array) -> tuple[Array, Pairs]:
    """Return (logits, kept), where kept holds each layer's (input, weighted sums)."""
    kept = []
    for weights, bias in layers:
        z = linear(x, weights, bias)
        kept.append((x, z))
        x = relu(z)
    return z, kept


@mistake(forward, "ReLU on the logits")
def _(layers: Pairs, x: Array) -> tuple[Array, Pairs]:
    """ReLU goes between the layers, and not after the last. Logits must be free to go negative,
    so return the last layer's `z`."""
    logits, kept = forward(layers, x)
    return relu(logits), kept


@mistake(forward, "output kept in place of input")
def _(layers: Pairs, x: Array) -> tuple[Array, Pairs]:
    """The logits are right, but each pair in `kept` should begin with what went into the layer.
    Append the pair before you replace `x`."""
    logits, kept = forward(layers, x)
    return logits, [(relu(z), z) for _, z in kept]


@mistake(forward, "only the logits")
def _(layers: Pairs, x: Array) -> Array:
    """The logits are right. Return `kept` as well, because the backward pass will need it."""
    return forward(layers, x)[0]


def _backward_probe(layers: Pairs, x: Array) -> Probe:
    logits, kept = forward(layers, x)
    return Probe(layers, kept, table(*logits.shape, seed=5))


@exercise(
    LESSON,
    probes=[_backward_probe(*network) for network in _NETWORKS],
    hints=[
        "Loop over `reversed(range(len(layers)))`, with one variable `gradient` that starts as "
        "`grad_logits` and is replaced at each orange arrow.",
        "At each layer, take two pairs apart: `weights, bias = layers[number]` and `x, z = "
        "kept[number]`. Unless it is the last layer, first pass `gradient` through "
        "`relu_backward(z, gradient)`. Then pass it through `linear_backward(x, weights, "
        "gradient)`.",
        "`linear_backward` returns three things. The first is the new `gradient`. Put the other "
        "two in a list as a pair, and reverse the list at the end with `[::-1]`.",
    ],
    parts={"layer": ("grad_weights", "grad_bias")},
    exact_type=True,
)
def backward(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    """A (grad_weights, grad_bias) pair for each layer, in the same order as layers."""
    gradients = []
    gradient = grad_logits
    for number in reversed(range(len(layers))):
        weights, _ = layers[number]
        x, z = kept[number]
        if number < len(layers) - 1:  # No ReLU follows the last layer.
            gradient = relu_backward(z, gradient)
        gradient, grad_weights, grad_bias = linear_backward(x, weights, gradient)
        gradients.append((grad_weights, grad_bias))
    return gradients[::-1]


def _backward_with(
    between: Callable[[Array, Array], Array], layers: Pairs, kept: Pairs, gradient: Array
) -> Pairs:
    """The backward pass, with another rule in place of `relu_backward`."""
    gradients = []
    for number in reversed(range(len(layers))):
        gradient, *pair = linear_backward(kept[number][0], layers[number][0], gradient)
        gradients.append((pair[0], pair[1]))
        if number:
            gradient = between(kept[number - 1][1], gradient)
    return gradients[::-1]


@mistake(backward, "mask taken from the gradient")
def _(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    """Between the layers, the gradient's own sign decided what got through. The mask must come
    from the kept `z`: call `relu_backward` rather than `relu`, with `z` as its first argument."""
    return _backward_with(lambda z, gradient: relu(gradient), layers, kept, grad_logits)


@mistake(backward, "mask taken from the gradient")
def _(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    return _backward_with(lambda z, gradient: relu_backward(gradient, z), layers, kept, grad_logits)


@mistake(backward, "ReLU on the logits")
def _(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    """No ReLU follows the last layer on the way forward, so there is none to undo on the way
    back. `grad_logits` goes straight into `linear_backward`.
    The last layer has the number `len(layers) - 1`."""
    return backward(layers, kept, relu_backward(kept[-1][1], grad_logits))


@mistake(backward, "last layer first")
def _(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    """The gradients are right, but they are in the order in which you found them. Return them in
    the order of `layers`."""
    return backward(layers, kept, grad_logits)[::-1]


Slopes = tuple[float, Pairs]


@exercise(
    LESSON,
    probes=[Probe(layers, x, np.arange(1, len(x) + 1) % 2) for layers, x in _NETWORKS],
    hints=[
        "`forward` returns two things, the logits and `kept`. The loss is `cross_entropy` of the "
        "logits and the labels.",
        "`backward` does not start from the loss, but from its gradient for the logits, which "
        "`cross_entropy_gradient` gives.",
    ],
    parts=("loss", {"gradients, layer": ("grad_weights", "grad_bias")}),
    exact_type=True,
)
def backpropagate(layers: Pairs, x: Array, labels: Array) -> Slopes:
    """Return (loss, gradients) for one batch, with a (grad_weights, grad_bias) pair per layer."""
    logits, kept = forward(layers, x)
    loss = cross_entropy(logits, labels)
    grad_logits = cross_entropy_gradient(logits, labels)
    return loss, backward(layers, kept, grad_logits)


@mistake(backpropagate, "logits in place of their gradient")
def _(layers: Pairs, x: Array, labels: Array) -> Slopes:
    """The loss is right, but `backward` was given the logits themselves. It needs the slopes of
    the loss for them, from `cross_entropy_gradient`."""
    logits, kept = forward(layers, x)
    return cross_entropy(logits, labels), backward(layers, kept, logits)


@mistake(backpropagate, "only the gradients")
def _(layers: Pairs, x: Array, labels: Array) -> Pairs:
    """The gradients are right. Return the loss as well, in front of them."""
    return backpropagate(layers, x, labels)[1]


@mistake(backpropagate, "results swapped")
def _(layers: Pairs, x: Array, labels: Array) -> tuple[Pairs, float]:
    """Both results are right. Return the loss first, and then the gradients."""
    return backpropagate(layers, x, labels)[::-1]


def _parts_neighbours(function: Function) -> bool:
    """Whether few examples share a batch with the next. Rotating or reversing parts almost none."""
    numbers = np.arange(60)
    batches = function(np.c_[numbers, numbers], numbers, 6, np.random.default_rng(0))
    sets = [set(np.asarray(rows)[:, 0].tolist()) for rows, _ in batches]
    return sum(n + 1 in it for it in sets for n in it) < 0.4 * sum(map(len, sets))


def _observe_batches(function: Function, examples: int, batch_size: int) -> dict[str, Any]:
    # Row n is [n, n + 0.5] and its label is n, so every example can be traced.
    numbers = np.arange(examples)
    x = numbers[:, None] + np.array([0, 0.5])

    def epoch(generator: Generator) -> tuple[list[int], list[list[float]], list[int]]:
        sizes, rows, labels = [], [], []
        for batch, batch_labels in function(x.copy(), numbers.copy(), batch_size, generator):
            sizes.append(len(batch))
            rows += np.asarray(batch).tolist()
            labels += np.asarray(batch_labels).tolist()
        return sizes, rows, labels

    generator = np.random.default_rng(0)
    sizes, rows, labels = epoch(generator)
    # A slice keeps all of its array alive. With MNIST, a whole copy for each batch needs 90 GB.
    batches = [np.asarray(it) for it, _ in function(x.copy(), numbers.copy(), 1, generator)]
    owners = {id(it): it for it in (it if it.base is None else it.base for it in batches)}
    return {
        "memory holds only a few copies of x": sum(map(np.size, owners.values())) <= 4 * x.size,
        "the sizes of the batches are": sizes,
        "no image comes twice": all(rows.count(row) == 1 for row in rows),
        "each image is with its own label": rows == [[label, label + 0.5] for label in labels],
        "the images are shuffled": rows != sorted(rows),
        "neighbours are parted": rows == sorted(rows) or _parts_neighbours(function),
        "a second call shuffles them anew": epoch(generator)[1] != rows,
        "the same seed gives the same order": epoch(np.random.default_rng(0))[1] == rows,
    }


@exercise(
    LESSON,
    probes=[
        Probe(14, 4),
        Probe(20, 5),
        Probe(23, 11),
        Probe(12, 50, edge=True, note="fewer examples than one batch"),
        Probe(13, 12, edge=True, note="one example is left over"),
    ],
    hints=[
        "Shuffle the positions, not the data: `order = generator.permutation(len(x))`.",
        "For each `start` in `range(0, len(x), batch_size)`, slice `batch_size` positions out of "
        "`order`. A slice that runs past the end just stops there.",
        "Index both `x` and `labels` with those same positions, and append the pair to a list.",
    ],
    observe=_observe_batches,
    exact_type=True,
)
def minibatches(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """A list of (x, labels) batches that holds every example once, in a random order."""
    order = generator.permutation(len(x))
    batches = []
    for start in range(0, len(x), batch_size):
        chosen = order[start : start + batch_size]
        batches.append((x[chosen], labels[chosen]))
    return batches


def _cut(x: Array, labels: Array, size: int) -> Pairs:
    return [(x[at : at + size], labels[at : at + size]) for at in range(0, len(x), size)]


@mistake(minibatches, "last batch dropped")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """The examples left over after the last full batch were lost, as happens when you count the
    batches with `//`. Step through `range(0, len(x), batch_size)`, and let the last be short."""
    return minibatches(x, labels, batch_size, generator)[: len(x) // batch_size]


@mistake(minibatches, "last batch dropped")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    return minibatches(x, labels, batch_size, generator)[:-1]


@mistake(minibatches, "examples repeated")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """Some examples come twice and others never, because the positions were drawn independently.
    Draw one permutation, before the loop, and cut that into batches."""
    order = generator.integers(len(x), size=len(x))
    return _cut(x[order], labels[order], batch_size)


@mistake(minibatches, "examples repeated")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    order = generator.integers(len(x), size=len(x) + -len(x) % batch_size)  # Every batch is full.
    return _cut(x[order], labels[order], batch_size)


@mistake(minibatches, "generator not used")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """Your shuffle does not come from the `generator` that was passed in. That one gives a new
    order in each epoch, and yet lets a whole run be repeated from its seed."""
    return minibatches(x, labels, batch_size, np.random.default_rng(0))


@mistake(minibatches, "generator not used")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    return minibatches(x, labels, batch_size, np.random.default_rng())


@mistake(minibatches, "a copy of everything for each batch")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """The batches are right, but `x[order]` inside the loop copies all the images anew for each
    one, and a slice keeps its whole copy alive. With MNIST that would fill your computer's memory.
    Slice `order` first, and pick with that."""
    order, starts = generator.permutation(len(x)), range(0, len(x), batch_size)
    return [(x[order][at:][:batch_size], labels[order][at:][:batch_size]) for at in starts]


def _observe_descent(
    function: Function, sizes: list[int], examples: int, batch_size: int, rates: list[float]
) -> dict[str, Any]:
    start, x = _network(examples, *sizes)
    labels, given = np.arange(examples) % sizes[-1], deepcopy(start)

    def run(layers: Pairs, rows: Any, size: int, rates: list[float], seed: Any) -> Pairs:
        generator = np.random.default_rng(seed)
        trained = function(deepcopy(layers), x[rows], labels[rows], size, list(rates), generator)
        return [(np.array(weights), np.array(bias)) for weights, bias in trained]

    def alike(first: Pairs, second: Pairs) -> bool:
        return all(np.allclose(a[1], b[1]) for a, b in zip(first, second, strict=False))

    every, copies = np.arange(examples), np.ones(examples, int)
    shuffled, again, other = (run(start, every, batch_size, rates, seed) for seed in (0, 0, 1))
    backwards = run(start, every[::-1], batch_size, rates, 0)
    generator, resumed = np.random.default_rng(0), start
    for rate in rates:
        resumed = run(resumed, every, batch_size, [rate], generator)
    function(given, x.copy(), labels.copy(), batch_size, list(rates), generator)
    return {
        # In these two runs the order cannot matter, so that any right way of shuffling passes.
        "the layers after one batch of all the images": run(start, every, examples, rates, 0),
        "the layers after copies of one image": run(start, copies, batch_size, rates, 0),
        "each step sees only some of the images": not alike(shuffled, backwards),
        "the generator decides the batches": alike(shuffled, again) and not alike(shuffled, other),
        "each epoch goes as it would in a call of its own": alike(shuffled, resumed),
        "the layers that were passed in are unchanged": alike(given, start),
    }


@exercise(
    LESSON,
    probes=[
        Probe([2, 3], 8, 2, [0.5]),
        Probe([2, 4, 3], 10, 5, [0.5, 0.2]),
        Probe([3, 5, 4, 2], 14, 6, [0.1, 0.3, 0.2], note="the last batch is short"),
    ],
    hints=[
        "There are three loops, one inside another: over `rates`, over the batches that "
        "`minibatches` returns, and over the layers. Give a batch names of its own, such as "
        "`batch_x, batch_labels`, because the next epoch needs all of `x` again.",
        "For each batch, `backpropagate` returns the loss, which you do not need, and a list of "
        "gradients that is laid out as `layers` is. Then start an empty list for the new layers.",
        "For each layer, take apart `layers[number]` and `gradients[number]`. Call `descent_step` "
        "for the weights and again for the bias, and append the two results as a pair. When all "
        "the layers are done, the new list becomes `layers`.",
    ],
    observe=_observe_descent,
    exact_type=True,
)
def train_with_sgd(
    layers: Pairs,
    x: Array,
    labels: Array,
    batch_size: int,
    rates: list[float],
    generator: Generator,
) -> Pairs:
    """New layers, after one epoch of minibatch descent at each learning rate in `rates`."""
    for rate in rates:
        for batch_x, batch_labels in minibatches(x, labels, batch_size, generator):
            _, gradients = backpropagate(layers, batch_x, batch_labels)
            new_layers = []
            for number in range(len(layers)):
                weights, bias = layers[number]
                grad_weights, grad_bias = gradients[number]
                weights = descent_step(weights, grad_weights, rate)
                bias = descent_step(bias, grad_bias, rate)
                new_layers.append((weights, bias))
            layers = new_layers
    return layers


Step = tuple[Array, Array]


@exercise(
    LESSON,
    probes=[
        Probe(np.array([1.0, -2.0]), np.array([3.0, 1.0]), np.array([4.0, -6.0]), 0.1, 0.9),
        Probe(table(2, 3), table(2, 3, seed=1), table(2, 3, seed=2), 0.25, 0.6),
    ],
    hints=[
        "First the new velocity: `momentum` times the old one, plus `gradient`.",
        "Then take a `descent_step`, with the new velocity in place of the gradient. Return the "
        "new parameter and the new velocity, in that order.",
    ],
    parts=("parameter", "velocity"),
    exact_type=True,
)
def momentum_step(
    parameter: Array, velocity: Array, gradient: Array, learning_rate: float, momentum: float
) -> Step:
    """Return (new parameter, new velocity), after one step with momentum."""
    velocity = momentum * velocity + gradient
    return descent_step(parameter, velocity, learning_rate), velocity


@mistake(momentum_step, "velocity not stored")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    """The step is right, but the old velocity came back, so speed would never build up. Return
    the new one."""
    return parameter - rate * (momentum * velocity + gradient), velocity


@mistake(momentum_step, "no friction")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    """The old velocity was kept whole, so old gradients would never fade. It is the old velocity
    that `momentum` multiplies."""
    return momentum_step(parameter, velocity, gradient, rate, 1.0)


@mistake(momentum_step, "no friction")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    return momentum_step(parameter, velocity, momentum * gradient, rate, 1.0)


@mistake(momentum_step, "results swapped")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    """Both results are right. Return the parameter first, and then the velocity."""
    return momentum_step(parameter, velocity, gradient, rate, momentum)[::-1]


@exercise(
    LESSON,
    probes=[Probe(layers) for layers, _ in _NETWORKS],
    hints=[
        "Loop with `for weights, bias in layers`, and append one pair to a new list each time.",
        "`np.zeros(weights.shape)` is an array of zeros with the shape of `weights`.",
    ],
    parts={"layer": ("velocity of the weights", "velocity of the bias")},
    exact_type=True,
)
def zero_velocities(layers: Pairs) -> Pairs:
    """A list of pairs with the same shapes as layers, but full of zeros."""
    velocities = []
    for weights, bias in layers:
        velocities.append((np.zeros(weights.shape), np.zeros(bias.shape)))
    return velocities


@mistake(zero_velocities, "len in place of shape")
def _(layers: Pairs) -> Pairs:
    """`len(weights)` counts only the rows. Every weight needs a velocity, so use its `.shape`."""
    return [(np.zeros(len(weights)), np.zeros(len(bias))) for weights, bias in layers]


@mistake(zero_velocities, "not in pairs")
def _(layers: Pairs) -> list[Array]:
    """The arrays are right, but each layer's two belong together. Append them as one pair:
    `velocities.append((first, second))`."""
    return [array for pair in zero_velocities(layers) for array in pair]


def _update_probe(sizes: list[int], learning_rate: float, momentum: float) -> Probe:
    return Probe(*(layers_of(sizes, seed) for seed in (0, 2, 4)), learning_rate, momentum)


Update = tuple[Pairs, Pairs]


@exercise(
    LESSON,
    probes=[_update_probe([1, 2, 3], 0.1, 0.9), _update_probe([3, 5, 4, 2], 0.25, 0.6)],
    hints=[
        "Start two empty lists. For each `number` in `range(len(layers))`, unpack three pairs: "
        "`layers[number]`, `velocities[number]` and `gradients[number]`.",
        "Call `momentum_step` twice, once for the weights and once for the bias. Each call gives "
        "a new parameter and a new velocity.",
        "The two new parameters go into one list as a pair, and the two new velocities into the "
        "other.",
    ],
    parts=({"new layer": ("weights", "bias")}, {"new velocities, layer": ("weights", "bias")}),
    exact_type=True,
)
def update_network(
    layers: Pairs, velocities: Pairs, gradients: Pairs, learning_rate: float, momentum: float
) -> Update:
    """Return (new layers, new velocities), after a momentum_step for all weights and biases."""
    new_layers, new_velocities = [], []
    for number in range(len(layers)):
        weights, bias = layers[number]
        v_weights, v_bias = velocities[number]
        g_weights, g_bias = gradients[number]
        weights, v_weights = momentum_step(weights, v_weights, g_weights, learning_rate, momentum)
        bias, v_bias = momentum_step(bias, v_bias, g_bias, learning_rate, momentum)
        new_layers.append((weights, bias))
        new_velocities.append((v_weights, v_bias))
    return new_layers, new_velocities


@mistake(update_network, "old velocities returned")
def _(layers: Pairs, velocities: Pairs, gradients: Pairs, rate: float, momentum: float) -> Update:
    """The new layers are right, but the old velocities came back, so speed would never build up.
    Collect the second result of each `momentum_step` too."""
    return update_network(layers, velocities, gradients, rate, momentum)[0], velocities


@mistake(update_network, "velocity and gradient swapped")
def _(layers: Pairs, velocities: Pairs, gradients: Pairs, rate: float, momentum: float) -> Update:
    """`momentum_step` takes the parameter, then its velocity, and then its gradient."""
    return update_network(layers, gradients, velocities, rate, momentum)


@mistake(update_network, "paired by parameter")
def _(layers: Pairs, velocities: Pairs, gradients: Pairs, rate: float, momentum: float) -> Update:
    """Each `momentum_step` returns a parameter and its velocity, and those belong in different
    lists. A new layer is the new weights with the new bias."""
    new = list(zip(*update_network(layers, velocities, gradients, rate, momentum), strict=True))
    return [(p[0], v[0]) for p, v in new], [(p[1], v[1]) for p, v in new]


@mistake(update_network, "only the first layer")
def _(layers: Pairs, velocities: Pairs, gradients: Pairs, rate: float, momentum: float) -> Update:
    """The first layer is right, but it is the only one. Is `return` inside your loop?"""
    return update_network(layers[:1], velocities, gradients, rate, momentum)


def _observe_training(function: Function, examples: int, *settings: float) -> dict[str, Any]:
    # These slopes ignore the batch, so that any right way of shuffling gives the same network.
    def run(seed: int) -> tuple[Pairs, list[float], list[Any]]:
        calls: list[Any] = []

        def find_gradients(layers: Pairs, x: Array, labels: Array) -> Slopes:
            loss = float(sum((weights**2).sum() + (bias**2).sum() for weights, bias in layers))
            call = np.asarray(x)[:, 0].tolist(), np.asarray(labels).tolist()
            if calls[-1:] != [(*call, loss)]:  # Asking twice about one step is only wasteful.
                calls.append((*call, loss))
            return loss, [(2 * weights, 2 * bias) for weights, bias in layers]

        x = np.arange(examples)[:, None] / 16  # Row n is [n / 16], and its label is n.
        layers, generator = _network(1, 1, 2, examples)[0], np.random.default_rng(seed)
        trained, losses = function(
            find_gradients, layers, x, np.arange(examples), generator, *settings
        )
        return trained, losses, [call[:2] for call in calls]

    trained, losses, batches = run(0)
    if not batches:
        return {"find_gradients is called": False}
    seen = [label for _, labels in batches for label in labels]
    orders = [tuple(seen[start : start + examples]) for start in range(0, len(seen), examples)]
    return {
        "find_gradients is called": True,
        "the batches given to find_gradients have the sizes": [len(x) for x, _ in batches],
        "each image is with its own label": all(x == [n / 16 for n in ns] for x, ns in batches),
        "each epoch uses every image once": all(len(set(it)) == examples for it in orders),
        "each epoch has a new order": len(set(orders)) == len(orders),
        "the order comes from the generator": run(0)[2] == batches != run(1)[2],
        "the losses are": np.array(losses, float),
        "the trained layers are": [
            (np.array(weights), np.array(bias)) for weights, bias in trained
        ],
    }


Trained = tuple[Pairs, list[float]]


@exercise(
    LESSON,
    probes=[Probe(10, 2, 6, 0.1, 0.5), Probe(11, 3, 4, 0.05, 0.8)],
    hints=[
        "Before any loop, make the velocities and an empty list of losses. Then comes a loop over "
        "`range(epochs)`, and inside it a loop over `minibatches(...)`.",
        "In each epoch, first work out `rate = learning_rate * (1 - epoch / epochs)`.",
        "For each batch, `loss, gradients = find_gradients(layers, batch_x, batch_labels)`. Append "
        "the loss, and replace both `layers` and `velocities` with what `update_network` returns.",
    ],
    observe=_observe_training,
    exact_type=True,
)
def train_network(
    find_gradients: Callable[[Pairs, Array, Array], Slopes],
    layers: Pairs,
    x: Array,
    labels: Array,
    generator: Generator,
    epochs: int,
    batch_size: int = 128,
    learning_rate: float = 0.1,
    momentum: float = 0.9,
) -> Trained:
    """Return (trained layers, losses), with one loss for each step, from just before it."""
    velocities = zero_velocities(layers)
    losses = []
    for epoch in range(epochs):
        rate = learning_rate * (1 - epoch / epochs)
        for batch_x, batch_labels in minibatches(x, labels, batch_size, generator):
            loss, gradients = find_gradients(layers, batch_x, batch_labels)
            layers, velocities = update_network(layers, velocities, gradients, rate, momentum)
            losses.append(loss)
    return layers, losses


@mistake(train_network, "find_gradients not used")
def _(find_gradients: Function, *arguments: Any) -> Trained:
    """Your loop calls `backpropagate` by name. Call `find_gradients` in its place, so that the
    loop uses whichever function it is handed."""
    return train_network(backpropagate, *arguments)
