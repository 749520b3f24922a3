"""Lesson 05: slopes by nudging, slopes by calculus, and a walk downhill."""

from collections.abc import Callable

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake
from mnistlab.exercises.lessons.l04_scores_and_loss import (
    SQUARE,
    cross_entropy,
    linear,
    softmax,
    table,
)

LESSON = "05_gradients"

Measure = Callable[[Array], float]


def square(x: float) -> float:
    return x * x


def cube(x: float) -> float:
    return x**3


def sum_of_squares(x: Array) -> float:
    return np.square(x).sum()


def sum_of_exponentials(x: Array) -> float:
    return np.exp(x).sum()


def product_of_all(x: Array) -> float:
    return float(np.prod(x))


@exercise(
    LESSON,
    probes=[
        Probe(square, 3.0),
        Probe(cube, -2.0),
        Probe(square, -1.5, note="a curve that falls"),
        Probe(np.exp, 0.5),
        Probe(np.log, 0.005, edge=True, note="a curve that bends fast"),
        Probe(np.exp, 0.0, edge=True, note="x is 0"),
        Probe(abs, 0.0, edge=True, note="a corner, where a nudge up and a nudge down disagree"),
        Probe(np.exp, -6.0, edge=True, note="a very gentle slope"),
    ],
    hints=[
        "Call `function` twice: a nudge above `x`, and a nudge below it.",
        "The slope is the rise over the run. How far is it from `x - nudge` to `x + nudge`?",
        "Subtract the value below from the value above, and divide by `2 * nudge`. Put brackets "
        "round the whole of the top and the whole of the bottom.",
    ],
    tolerance=1e-3,
)
def numeric_slope(function: Callable[[float], float], x: float) -> float:
    """The slope of a function of one number, at x, measured by nudging."""
    nudge = 1e-5
    return (function(x + nudge) - function(x - nudge)) / (2 * nudge)


@mistake(numeric_slope, "run of one nudge")
def _(function: Callable[[float], float], x: float) -> float:
    """Your slope is twice the true one. From a nudge below to a nudge above is a run of two
    nudges."""
    return 2 * numeric_slope(function, x)


@mistake(numeric_slope, "not divided by the run")
def _(function: Callable[[float], float], x: float) -> float:
    """That is only the rise, which is tiny because the nudge is. Divide it by the run."""
    return numeric_slope(function, x) * 2e-5


@mistake(numeric_slope, "brackets missing")
def _(function: Callable[[float], float], x: float) -> float:
    """Python reads `rise / 2 * nudge` as `(rise / 2) * nudge`. Put the whole run in brackets."""
    return numeric_slope(function, x) * 1e-10


@mistake(numeric_slope, "wrong sign")
def _(function: Callable[[float], float], x: float) -> float:
    """The subtraction is the wrong way round. The rise is the value above, less the value below."""
    return -numeric_slope(function, x)


@exercise(
    LESSON,
    probes=[
        Probe(sum_of_squares, np.array([1.0, -2.0, 0.5])),
        Probe(product_of_all, np.array([2.0, 3.0, -1.0, 0.5])),
        Probe(sum_of_squares, table(2, 3)),
        Probe(sum_of_exponentials, np.array([0.5, 2.0]), edge=True, note="a curve that bends fast"),
        Probe(sum_of_exponentials, np.array([1, 3]), edge=True, note="x holds integers"),
        Probe(sum_of_exponentials, table(2, 1, 2), edge=True, note="x has three axes"),
    ],
    hints=[
        "Start with `gradient = np.zeros(x.shape)`, and fill in one entry for each `index` in "
        "`np.ndindex(x.shape)`.",
        "For each index make a fresh `step = np.zeros(x.shape)`, and set `step[index]` to the "
        "nudge. Then `x + step` and `x - step` differ from `x` in that one place only.",
        "Call `function` on `x + step` and on `x - step`. Divide the rise by the run, which is the "
        "number `2 * 1e-5`, and store that in `gradient[index]`. Return after the loop.",
    ],
    tolerance=2e-6,  # Lesson 7 tests gradients against this function, so it must be precise.
    exact_type=True,
)
def numeric_gradient(function: Measure, x: Array) -> Array:
    """The slope of function(x) for each entry of x, measured by nudging. Shaped like x."""
    nudge = 1e-5
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step = np.zeros(x.shape)
        step[index] = nudge
        gradient[index] = (function(x + step) - function(x - step)) / (2 * nudge)
    return gradient


@mistake(numeric_gradient, "run of one nudge")
def _(function: Measure, x: Array) -> Array:
    """Every slope is twice the true one. From a nudge below to a nudge above is a run of two
    nudges."""
    return 2 * numeric_gradient(function, x)


@mistake(numeric_gradient, "several entries nudged at once")
def _(function: Measure, x: Array) -> Array:
    """Each slope should come from moving one entry while all the others stay still. Visit every
    entry with `np.ndindex(x.shape)`, and start each time from a step that is all zeros."""
    return np.full(x.shape, numeric_gradient(function, x).sum())


@mistake(numeric_gradient, "several entries nudged at once")
def _(function: Measure, x: Array) -> Array:
    return numeric_gradient(function, x).sum()


@mistake(numeric_gradient, "brackets missing")
def _(function: Measure, x: Array) -> Array:
    """Python reads `rise / 2 * nudge` as `(rise / 2) * nudge`. Put the whole run in brackets."""
    return numeric_gradient(function, x) * 1e-10


@mistake(numeric_gradient, "no slope at all")
def _(function: Measure, x: Array) -> Array:
    """Every slope is 0. Either none was stored, or both calls saw the same array: `above = x`
    gives `x` a second name and makes no copy. `x + step` does make a new array."""
    return np.zeros(x.shape)


@mistake(numeric_gradient, "nudge lost in integers")
def _(function: Measure, x: Array) -> Array:
    """`x.copy()` and `np.zeros_like(x)` hold integers if `x` does, and an array of integers drops
    any fraction that is stored in it. `np.zeros(x.shape)` always holds floats."""
    return np.zeros(x.shape) if x.dtype.kind == "i" else numeric_gradient(function, x)


@mistake(numeric_gradient, "nudge lost in integers")
def _(function: Measure, x: Array) -> Array:
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        above, below = x.copy(), x.copy()
        above[index] += 1e-5
        below[index] -= 1e-5
        gradient[index] = (function(above) - function(below)) / 2e-5
    return gradient


@exercise(
    LESSON,
    probes=[
        Probe(np.array([1.0, -2.0]), np.array([4.0, -6.0]), 0.1),
        Probe(table(2, 3), table(2, 3, seed=1), 0.25),
    ],
    hints=[
        "Where the slope is positive, the parameter should go down. By how much?",
        "Multiply `gradient` by `learning_rate`, subtract that from `parameter` with `-` (not "
        "`-=`), and return the result.",
    ],
    exact_type=True,
)
def descent_step(parameter: Array, gradient: Array, learning_rate: float) -> Array:
    """A new array: the parameter after one step downhill."""
    return parameter - learning_rate * gradient


@mistake(descent_step, "step not stored")
def _(parameter: Array, gradient: Array, learning_rate: float) -> Array:
    """The parameter came back as it was. Arithmetic makes a new array, which is lost unless you
    store it or return it."""
    return parameter


@mistake(descent_step, "learning rate ignored")
def _(parameter: Array, gradient: Array, learning_rate: float) -> Array:
    """You stepped by the whole gradient. Scale it by `learning_rate` first."""
    return parameter - gradient


@mistake(descent_step, "only the step")
def _(parameter: Array, gradient: Array, learning_rate: float) -> Array:
    """That is how far to move. Return where `parameter` ends up after moving."""
    return -learning_rate * gradient


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 3), np.array([2, 0])),
        Probe(table(5, 4), np.array([1, 3, 0, 1, 2])),
        Probe(np.array([[0.0, 900.0]]), np.array([0]), edge=True, note="very sure, and wrong"),
        Probe(
            np.array([[1000.0, 1001], [-1003, -1000], [0, 1]]),
            np.array([0, 0, 0]),
            edge=True,
            note="rows far apart, and a class that is no label",
        ),
    ],
    hints=[
        "Start from `softmax(logits)`. Only one entry in each row needs to change.",
        "Subtract 1 at `[np.arange(len(labels)), labels]`, then divide everything by the number "
        "of images.",
    ],
    exact_type=True,
)
def cross_entropy_gradient(logits: Array, labels: Array) -> Array:
    """The slope of cross_entropy(logits, labels) for each logit: (batch, classes)."""
    gradient = softmax(logits)
    gradient[np.arange(len(labels)), labels] -= 1
    return gradient / len(labels)


@mistake(cross_entropy_gradient, "batch averaging missing")
def _(logits: Array, labels: Array) -> Array:
    """That is the gradient of the summed loss. The loss is a mean, in which each of the N images
    counts for 1/N, and so do its slopes."""
    return cross_entropy_gradient(logits, labels) * len(labels)


@mistake(cross_entropy_gradient, "batch averaging doubled")
def _(logits: Array, labels: Array) -> Array:
    """You divided by the number of images twice. The loss takes one mean, so divide once."""
    return cross_entropy_gradient(logits, labels) / len(labels)


@mistake(cross_entropy_gradient, "wrong sign")
def _(logits: Array, labels: Array) -> Array:
    """That is target minus probability, which points downhill. A gradient points uphill: it is
    `descent_step` that turns it round."""
    return -cross_entropy_gradient(logits, labels)


Gradients = tuple[Array, Array, Array]


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 4), table(4, 3), table(2, 3)),
        Probe(table(5, 3), table(3, 2), table(5, 2)),
        Probe(table(3, 3), table(3, 3, seed=1), table(3, 3, seed=2), note=SQUARE),
        Probe(table(1, 2), table(2, 1), table(1, 1), edge=True, note="one example, and one output"),
    ],
    hints=[
        "Write down the shapes. Each gradient has the shape of the thing that it is for.",
        "`grad_weights` is (inputs, outputs), made from `x` (batch, inputs) and `grad_output` "
        "(batch, outputs). The batch axes must meet in the middle, so one of them needs `.T`.",
        "`grad_x` is `grad_output` times the transposed weights, and `grad_bias` is the sum of "
        "`grad_output` over the batch. Nothing is divided by the batch size here.",
    ],
    parts=("grad_x", "grad_weights", "grad_bias"),
    exact_type=True,
)
def linear_backward(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """Return (grad_x, grad_weights, grad_bias), given the gradient for the layer's output."""
    grad_x = grad_output @ weights.T
    grad_weights = x.T @ grad_output
    grad_bias = grad_output.sum(axis=0)
    return grad_x, grad_weights, grad_bias


@mistake(linear_backward, "batch averaging doubled")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """`grad_output` was already divided by the batch size, in `cross_entropy_gradient`. Taking a
    mean here divides by it again. Only add up."""
    grad_x, grad_weights, grad_bias = linear_backward(x, weights, grad_output)
    return grad_x, grad_weights / len(x), grad_bias / len(x)


@mistake(linear_backward, "batch averaging doubled")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return linear_backward(x, weights, grad_output / len(x))


@mistake(linear_backward, "a missing transpose")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """A product is missing its `.T`. The axis that is added up must be in the middle: the outputs
    for `grad_x`, and the batch for `grad_weights`. Write down the shapes on each side of `@`."""
    return grad_output @ weights, x.T @ grad_output, grad_output.sum(axis=0)


@mistake(linear_backward, "a missing transpose")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights.T, x @ grad_output, grad_output.sum(axis=0)


@mistake(linear_backward, "a missing transpose")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights, x @ grad_output, grad_output.sum(axis=0)


LossAndGradients = tuple[float, Array, Array]


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 4), np.array([2, 0]), table(4, 3), table(3)),
        Probe(table(5, 3), np.array([1, 0, 0, 1, 1]), table(3, 2), table(2)),
        Probe(table(3, 3), np.array([1, 2, 1]), table(3, 3, seed=1), table(3), note=SQUARE),
    ],
    hints=[
        "Go forwards first: `linear` gives the logits, and `cross_entropy` turns them into the "
        "loss. Keep the logits, because the way back starts from them.",
        "`cross_entropy_gradient(logits, labels)` gives the gradient for the layer's output. That "
        "is the third argument of `linear_backward`.",
        "`linear_backward` returns three things, and you need the last two: "
        "`_, grad_weights, grad_bias = linear_backward(...)`.",
    ],
    parts=("loss", "grad_weights", "grad_bias"),
    exact_type=True,
)
def loss_and_gradients(x: Array, labels: Array, weights: Array, bias: Array) -> LossAndGradients:
    """Return (loss, grad_weights, grad_bias) for a linear classifier on one batch."""
    logits = linear(x, weights, bias)
    loss = cross_entropy(logits, labels)
    grad_logits = cross_entropy_gradient(logits, labels)
    _, grad_weights, grad_bias = linear_backward(x, weights, grad_logits)
    return loss, grad_weights, grad_bias


def _way_back(x: Array, labels: Array, weights: Array, logits: Array) -> Gradients:
    return linear_backward(x, weights, cross_entropy_gradient(logits, labels))


@mistake(loss_and_gradients, "the loss left out")
def _(x: Array, labels: Array, weights: Array, bias: Array) -> Gradients:
    """Those are the three results of `linear_backward`, and the first is `grad_x`. Return the
    loss in its place."""
    return _way_back(x, labels, weights, linear(x, weights, bias))


@mistake(loss_and_gradients, "results taken in the wrong order")
def _(x: Array, labels: Array, weights: Array, bias: Array) -> LossAndGradients:
    """`linear_backward` returns `grad_x` first, then `grad_weights`, then `grad_bias`. It is the
    first that you do not need."""
    logits = linear(x, weights, bias)
    return cross_entropy(logits, labels), *_way_back(x, labels, weights, logits)[:2]


@mistake(loss_and_gradients, "gradients left packed")
def _(x: Array, labels: Array, weights: Array, bias: Array) -> tuple[float, Gradients]:
    """The three results of `linear_backward` are still in one bundle. Give each a name, with
    three names on the left of the `=`, and return only the two that are asked for."""
    logits = linear(x, weights, bias)
    return cross_entropy(logits, labels), _way_back(x, labels, weights, logits)


Trained = tuple[Array, Array, list[float]]


@exercise(
    LESSON,
    probes=[
        Probe(table(3, 4), np.array([1, 0, 1]), 2, 0.5, 2),
        Probe(table(5, 2), np.array([2, 0, 1, 2, 2]), 3, 0.2, 4),
        Probe(table(2, 3), np.array([1, 0]), 4, 0.1, 1, edge=True, note="classes with no image"),
    ],
    hints=[
        "Before the loop, make three things: weights of `np.zeros((x.shape[1], n_classes))`, a "
        "bias of `n_classes` zeros, and an empty list.",
        "Inside `for _ in range(steps):`, begin with "
        "`loss, grad_weights, grad_bias = loss_and_gradients(x, labels, weights, bias)`, and "
        "append the loss to the list.",
        "Still inside the loop, `weights = descent_step(weights, grad_weights, learning_rate)`, "
        "and the same for the bias. The `return` comes after the loop, in line with the `for`.",
    ],
    parts=("weights", "bias", "losses"),
)
def train_linear(
    x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int
) -> Trained:
    """Descend from zeros. Return (weights, bias, losses), with the loss before each step."""
    weights = np.zeros((x.shape[1], n_classes))
    bias = np.zeros(n_classes)
    losses = []
    for _ in range(steps):
        loss, grad_weights, grad_bias = loss_and_gradients(x, labels, weights, bias)
        losses.append(loss)
        weights = descent_step(weights, grad_weights, learning_rate)
        bias = descent_step(bias, grad_bias, learning_rate)
    return weights, bias, losses


@mistake(train_linear, "steps not stored")
def _(x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int) -> Trained:
    """The weights are still all zero. `descent_step` returns a new array and changes nothing, so
    store its result under the old name: `weights = descent_step(weights, ...)`."""
    return train_linear(x, labels, n_classes, 0, steps)


@mistake(train_linear, "a walk uphill")
def _(x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int) -> Trained:
    """The loss rises, because each step goes with the gradient. `descent_step` goes against it,
    and needs no minus sign from you."""
    return train_linear(x, labels, n_classes, -learning_rate, steps)


@mistake(train_linear, "gradient found only once")
def _(x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int) -> Trained:
    """Every step uses the gradient from the starting point. The ground tilts differently after
    each step, so call `loss_and_gradients` inside the loop."""
    weights, bias, losses = train_linear(x, labels, n_classes, learning_rate * steps, 1)
    return weights, bias, losses * steps


@mistake(train_linear, "only the last loss kept")
def _(x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int) -> Trained:
    """The training is right, but there should be a loss for every step. Make the empty list
    before the loop, append to it inside the loop, and return the whole list."""
    weights, bias, losses = train_linear(x, labels, n_classes, learning_rate, steps)
    return weights, bias, losses[-1:]


@mistake(train_linear, "only the last loss kept")
def _(x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int) -> tuple:
    weights, bias, losses = train_linear(x, labels, n_classes, learning_rate, steps)
    return weights, bias, losses[-1]


@mistake(train_linear, "return inside the loop")
def _(x: Array, labels: Array, n_classes: int, learning_rate: float, steps: int) -> Trained:
    """Only one step was taken. A `return` inside the loop ends the function the first time round,
    so move it to the left, in line with the `for`."""
    return train_linear(x, labels, n_classes, learning_rate, 1)
