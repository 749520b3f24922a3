"""Lesson 06, continued: the forward and backward passes through a list of layers."""

from collections.abc import Callable
from itertools import pairwise

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake
from mnistlab.exercises.lessons.gradients_of_a_layer import linear_backward
from mnistlab.exercises.lessons.hidden_layers import LESSON, relu, relu_backward
from mnistlab.exercises.lessons.scores import linear, table

Pairs = list[tuple[Array, Array]]


def _network(batch: int, *sizes: int) -> tuple[Pairs, Array]:
    """Layers of these sizes, and a batch of inputs for them."""
    layers = [(table(*shape, seed=2), table(shape[1], seed=3)) for shape in pairwise(sizes)]
    return layers, table(batch, sizes[0], seed=4)


_NETWORKS = [_network(1, 2, 4, 3), _network(2, 4, 3), _network(6, 3, 5, 4, 2)]


@exercise(
    LESSON,
    probes=[Probe(*network) for network in _NETWORKS],
    hints=[
        "Loop with `for weights, bias in layers`. Each time round, work out `z` with `linear`, "
        "and append the pair `(x, z)` to a list.",
        "End each turn with `x = relu(z)`, ready for the next layer. After the loop the logits "
        "are the last `z`, not the last `x`.",
    ],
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


@mistake(forward, "ReLU left out")
def _(layers: Pairs, x: Array) -> tuple[Array, Pairs]:
    """Each layer's `z` went straight into the next, so the whole network is no more than one
    linear layer. The next layer's input is `relu(z)`."""
    kept = []
    for weights, bias in layers:
        kept.append((x, linear(x, weights, bias)))
        x = kept[-1][1]
    return x, kept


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
        "`grad_logits` and is replaced as it passes back through each step.",
        "At each layer, take `x, z` from `kept`. Unless it is the last layer, first pass "
        "`gradient` through `relu_backward` with `z`. Then pass it through `linear_backward`.",
        "`linear_backward` returns three things. The first is the new `gradient`. Put the other "
        "two in a list as a pair, and reverse the list at the end with `[::-1]`.",
    ],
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


@mistake(backward, "ReLU mask missing")
def _(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    """The last layer is right, but the gradient then went past the ReLUs as if they were not
    there. Between each two layers, pass it through `relu_backward` and keep the result."""
    return _backward_with(lambda z, gradient: gradient, layers, kept, grad_logits)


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
    back. `grad_logits` goes straight into `linear_backward`."""
    return backward(layers, kept, relu_backward(kept[-1][1], grad_logits))


@mistake(backward, "last layer first")
def _(layers: Pairs, kept: Pairs, grad_logits: Array) -> Pairs:
    """The gradients are right, but they are in the order in which you found them. Return them in
    the order of `layers`."""
    return backward(layers, kept, grad_logits)[::-1]
