"""Lesson 12: a tape of steps that finds its own gradients, a convolution, and pooling."""

# A solution is shown to the learner as it stands, so its variables have no annotations.
# mypy: disable-error-code="var-annotated"

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.l04_scores_and_loss import SQUARE, table
from mnistlab.exercises.lessons.l05_gradients import cross_entropy_gradient, linear_backward
from mnistlab.exercises.lessons.l06_backpropagation import Pairs

LESSON = "12_what_comes_next"

Named = dict[str, Array]
Operation = tuple[Function, Function]  # A function, and its rule for going back.
Tape = list[tuple[str, Function, list[str]]]  # Each step's name, rule, and inputs' names.


@exercise(
    LESSON,
    probes=[
        Probe(2.0, 3.0, 5.0),
        Probe(-4.0, 0.5, 3.0),
        Probe(table(2, 3), table(2, 3, seed=1), table(2, 3, seed=2)),
        Probe(0.0, 7.0, -2.0, edge=True, note="one input is 0"),
    ],
    hints=[
        "Nudge `a` up by a little, and `a * b` goes up by `b` times as much. What about `b`?",
        "Multiply each of those two slopes by `grad_output`, and return both, with `a`'s first.",
    ],
    parts=("gradient for a", "gradient for b"),
)
def multiply_rule(a: Array, b: Array, grad_output: Array) -> list[Array]:
    """The gradients for a and for b, given the gradient for a * b."""
    return [grad_output * b, grad_output * a]


@mistake(multiply_rule, "each input times itself")
def _(a: Array, b: Array, grad_output: Array) -> list[Array]:
    """The two have changed places. A nudge to `a` is magnified by the other input, `b`."""
    return multiply_rule(b, a, grad_output)


@mistake(multiply_rule, "chain rule left out")
def _(a: Array, b: Array, grad_output: Array) -> list[Array]:
    """Those are the slopes of the product itself. To get the slopes of the loss, multiply each
    by `grad_output`."""
    return [b, a]


def add(a: Array, b: Array) -> Array:
    return a + b


def add_rule(a: Array, b: Array, grad_output: Array) -> list[Array]:
    return [grad_output, grad_output]


def multiply(a: Array, b: Array) -> Array:
    return a * b


def subtract(a: Array, b: Array) -> Array:
    return a - b


def subtract_rule(a: Array, b: Array, grad_output: Array) -> list[Array]:
    return [grad_output, -grad_output]


def total(a: Array) -> Array:
    return np.sum(a)


def total_rule(a: Array, grad_output: Array) -> list[Array]:
    return [grad_output * np.ones(np.shape(a))]


ADD, MULTIPLY = (add, add_rule), (multiply, multiply_rule)
SUBTRACT, TOTAL = (subtract, subtract_rule), (total, total_rule)


def _observe_record(function: Function, values: Named, tape: Tape, *step: Any) -> dict[str, Any]:
    function(values, tape, *step)
    return {"afterwards, values is": values, "afterwards, the tape is": tape}


@exercise(
    LESSON,
    probes=[
        Probe({"a": 2.0, "b": 3.0}, [], "c", MULTIPLY, ["a", "b"]),
        Probe(
            {"a": 2.0, "b": 3.0, "c": 5.0}, [("c", add_rule, ["a", "b"])], "d", SUBTRACT, ["c", "a"]
        ),
        Probe({"a": table(3)}, [], "t", TOTAL, ["a"], edge=True, note="a step with one input"),
        Probe({"a": 3.0}, [], "s", MULTIPLY, ["a", "a"], edge=True, note="one input, used twice"),
    ],
    hints=[
        "Take the pair apart with `function, rule = operation`. `inputs` holds only names, so "
        "make a list of the values that they stand for: `values[source]` for each `source`.",
        "Store `function(*arguments)` in `values[name]`. Then append one tuple to `tape`, which "
        "takes two pairs of brackets: `tape.append((..., ..., ...))`.",
    ],
    observe=_observe_record,
    changes_input=True,
)
def record(values: Named, tape: Tape, name: str, operation: Operation, inputs: list[str]) -> None:
    """Do one step: store its result in values, and append (name, rule, inputs) to the tape."""
    function, rule = operation
    arguments = [values[source] for source in inputs]
    values[name] = function(*arguments)
    tape.append((name, rule, inputs))


def _run(given: Named, *steps: tuple[str, Operation, Sequence[str]]) -> tuple[Named, Tape]:
    """The values and the tape after some steps. In a string of inputs, each letter is a name."""
    values = dict(given)
    tape: Tape = []
    for name, operation, inputs in steps:
        record(values, tape, name, operation, list(inputs))
    return values, tape


_CHAIN = _run({"a": 2.0, "b": 3.0, "c": 4.0}, ("d", MULTIPLY, "ab"), ("e", MULTIPLY, "cd"))
_FORK = _run(
    {"a": 2.0, "b": 3.0, "c": 5.0},
    ("h", MULTIPLY, "ab"),
    ("p", MULTIPLY, "hc"),
    ("q", MULTIPLY, "hp"),
)
_DEAD_END = _run(
    {"a": 2.0, "b": 3.0},
    ("s", MULTIPLY, "ab"),
    ("m", SUBTRACT, "ab"),
    ("u", ADD, "as"),
    ("v", ADD, "bu"),
    ("k", MULTIPLY, "ms"),
    ("z", ADD, "kv"),
)
_ARRAYS = _run(
    {"a": table(3), "b": table(3, seed=1)},
    ("p", MULTIPLY, "ab"),
    ("s", ADD, "ap"),
    ("u", ADD, "bs"),
    ("t", TOTAL, "u"),
)
_WORDS = _run({"x": 2.0, "w0": 3.0}, ("sums", MULTIPLY, ["x", "w0"]), ("loss", ADD, ["sums", "x"]))
_NESTED = _run({"a": 2.0}, ("h", ADD, "aa"), ("hidden", ADD, "aa"), ("y", TOTAL, ["hidden"]))
_CROSSED = _run(
    {"a": 2.0, "b": 3.0},
    ("p", ADD, "ab"),
    ("q", SUBTRACT, "aa"),
    ("r", MULTIPLY, "ab"),
    ("s", ADD, "rp"),
    ("t", ADD, "sq"),
)
_LONG_NAMES = "names of more than one letter"


@exercise(
    LESSON,
    probes=[
        Probe(_CHAIN[1], "e"),
        Probe(_FORK[1], "q"),
        Probe(_DEAD_END[1], "k", note="some steps do not lead to k"),
        Probe(_DEAD_END[1], "v", note="some steps do not lead to v"),
        Probe(_WORDS[1], "loss", edge=True, note=_LONG_NAMES),
        Probe(_ARRAYS[1], "t", edge=True, note="a step with one input"),
        Probe(_CROSSED[1], "t", note="steps that could run in another order"),
        Probe(_NESTED[1], "y", edge=True, note="one name is a part of another"),
        Probe(_NESTED[1], "hidden", edge=True, note="one name is a part of another"),
    ],
    hints=[
        "Keep two lists: `needed`, the names that matter, which starts as `[last]`; and `order`, "
        "which starts empty.",
        "Loop with `for name, rule, inputs in reversed(tape)`. If `name in needed`, append the "
        "step to `order`, and add all of its inputs to `needed`.",
    ],
    parts={"step": ("name", "rule", "inputs")},
)
def backward_order(tape: Tape, last: str) -> Tape:
    """A list of the steps that lead to the value called last, with the latest first."""
    needed = [last]
    order = []
    for name, rule, inputs in reversed(tape):
        if name in needed:
            order.append((name, rule, inputs))
            needed = needed + inputs
    return order


@mistake(backward_order, "earliest step first")
def _(tape: Tape, last: str) -> Tape:
    """Those are the right steps, in the order for going forwards. The latest must come first."""
    return backward_order(tape, last)[::-1]


@mistake(backward_order, "inputs never needed")
def _(tape: Tape, last: str) -> Tape:
    """Only the last step was found. Its inputs must join the needed names, one by one:
    `needed.append(inputs)` adds the whole list as one item, and `needed + inputs` joins them."""
    return backward_order(tape, last)[:1]


@mistake(backward_order, "only the names")
def _(tape: Tape, last: str) -> list[str]:
    """The order is right. Return the whole steps, each as `(name, rule, inputs)`."""
    return [name for name, _, _ in backward_order(tape, last)]


def _observe_gradients(function: Function, values: Named, tape: Tape, last: str) -> dict[str, Any]:
    # An answer may also give a gradient of 0 to the values that do not matter.
    gradients = function(values, tape, last)
    wanted = [last, *(name for _, _, inputs in backward_order(tape, last) for name in inputs)]
    return {f"the gradient for {name} is": gradients.get(name, "missing") for name in wanted}


@exercise(
    LESSON,
    probes=[
        Probe(*_CHAIN, "e"),
        Probe(*_FORK, "q", note="h is used twice"),
        Probe(*_ARRAYS, "t", note="add_rule hands the same array to both of its inputs"),
        Probe(*_run({"a": 3.0}, ("s", MULTIPLY, "aa")), "s", edge=True, note="a times itself"),
        Probe(*_CROSSED, "t", edge=True, note="a minus itself"),
        Probe(*_WORDS, "loss", edge=True, note=_LONG_NAMES),
        Probe(*_DEAD_END, "k", edge=True, note="some steps do not lead to k"),
    ],
    hints=[
        "Start with `gradients = {last: 1.0}`, and loop over `backward_order(tape, last)`. For "
        "each step, list its inputs' values, as you did in `record`.",
        "`rule(*arguments, gradients[name])` returns one gradient for each input. Pair them with "
        "the inputs' names, using `zip`.",
        "`gradients.get(source, 0)` is what has arrived so far. Add the new gradient to it with "
        "`+`, and store the sum in `gradients[source]`.",
    ],
    observe=_observe_gradients,
)
def graph_backward(values: Named, tape: Tape, last: str) -> Named:
    """A dictionary with the gradient of the value called last, for each value that leads to it."""
    gradients = {last: 1.0}
    for name, rule, inputs in backward_order(tape, last):
        arguments = [values[source] for source in inputs]
        passed_back = rule(*arguments, gradients[name])
        for source, gradient in zip(inputs, passed_back, strict=True):
            gradients[source] = gradients.get(source, 0) + gradient
    return gradients


def _backward_with(combine: Function, values: Named, tape: Tape, last: str) -> Named:
    """The way back, with another way to treat a second gradient for the same value."""
    gradients = {last: 1.0}
    for name, rule, inputs in backward_order(tape, last):
        passed_back = rule(*(values[source] for source in inputs), gradients[name])
        for source, new in zip(inputs, passed_back, strict=True):
            gradients[source] = combine(gradients[source], new) if source in gradients else new
    return gradients


@mistake(graph_backward, "shared array changed")
def _(values: Named, tape: Tape, last: str) -> Named:
    """`+=` changes an array where it lies. `add_rule` gives the very same array to both of its
    inputs, so adding to one's gradient changed the other's too. Write `old + new`, which makes
    a new array."""
    return _backward_with(operator.iadd, values, tape, last)


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 3), np.array([2, 0]), 1.0),
        Probe(table(5, 4), np.array([1, 3, 0, 1, 2]), 0.25, note="the gradient arriving is not 1"),
    ],
    hints=[
        "`cross_entropy_gradient(logits, labels)` is this step's own slope for the logits. "
        "Multiply it by `grad_output`.",
        "Return a list of two things: that gradient, and 0 for the labels.",
    ],
    parts=("gradient for the logits", "gradient for the labels"),
    exact_type=True,
)
def loss_rule(logits: Array, labels: Array, grad_output: float) -> list[Array]:
    """The gradients for the logits and the labels, given the gradient for their cross-entropy."""
    return [grad_output * cross_entropy_gradient(logits, labels), 0.0]


@mistake(loss_rule, "nothing for the labels")
def _(logits: Array, labels: Array, grad_output: float) -> list[Array]:
    """A rule returns a list with one gradient for each input, and this step has two inputs. Put
    the logits' gradient first, and then 0 for the labels."""
    return loss_rule(logits, labels, grad_output)[:1]


@mistake(loss_rule, "nothing for the labels")
def _(logits: Array, labels: Array, grad_output: float) -> Array:
    return loss_rule(logits, labels, grad_output)[0]


@exercise(
    LESSON,
    probes=[
        Probe([(table(3, 2), table(2))], table(1, 3), np.array([1])),
        Probe([(table(3, 4), table(4)), (table(4, 2), table(2))], table(1, 3), np.array([0])),
        Probe([(table(1, 1, seed=n), table(1)) for n in range(3)], table(2, 1), np.array([0, 0])),
    ],
    hints=[
        'Start with `values = {"x": x, "labels": labels}`, and loop with '
        "`for number, (weights, bias) in enumerate(layers)`.",
        'When `number` is 0, `f"w{number}"` is `"w0"`. Store the weights under that name, and '
        "the bias likewise.",
    ],
    exact_type=True,
)
def starting_values(layers: Pairs, x: Array, labels: Array) -> Named:
    """A dictionary of x, labels, and each layer's weights and bias as w0, b0, w1, b1 and so on."""
    values = {"x": x, "labels": labels}
    for number, (weights, bias) in enumerate(layers):
        values[f"w{number}"] = weights
        values[f"b{number}"] = bias
    return values


@mistake(starting_values, "f missing")
def _(layers: Pairs, x: Array, labels: Array) -> Named:
    """The curly brackets became part of the name. Python fills them in only if there is an `f`
    before the opening quote."""
    return {"x": x, "labels": labels, "w{number}": layers[-1][0], "b{number}": layers[-1][1]}


def one_layer(values: Named, tape: Tape) -> None:
    record(values, tape, "scaled", MULTIPLY, ["x", "w0"])
    record(values, tape, "shifted", SUBTRACT, ["scaled", "b0"])
    record(values, tape, "marked", MULTIPLY, ["shifted", "labels"])
    record(values, tape, "loss", TOTAL, ["marked"])


def two_layers(values: Named, tape: Tape) -> None:
    record(values, tape, "scaled", MULTIPLY, ["x", "w0"])
    record(values, tape, "hidden", ADD, ["scaled", "b0"])
    record(values, tape, "rescaled", MULTIPLY, ["hidden", "w1"])
    record(values, tape, "shifted", SUBTRACT, ["rescaled", "b1"])
    record(values, tape, "marked", MULTIPLY, ["shifted", "labels"])
    record(values, tape, "loss", TOTAL, ["marked"])


def _network_probe(network: Function, depth: int) -> Probe:
    layers = [(table(3, seed=2 * n), table(3, seed=2 * n + 1)) for n in range(depth)]
    return Probe(network, layers, table(3, seed=7), np.array([2, 1, 3]))


Found = tuple[float, Pairs]


@exercise(
    LESSON,
    probes=[_network_probe(one_layer, 1), _network_probe(two_layers, 2)],
    hints=[
        "`values = starting_values(layers, x, labels)`, and `tape` is an empty list. "
        "`network(values, tape)` fills both, and returns nothing.",
        'Go back from `"loss"` with `graph_backward`. Then, for each layer\'s `number`, append '
        'the pair `(gradients[f"w{number}"], gradients[f"b{number}"])` to a list.',
    ],
    parts=("loss", {"layer": ("grad_weights", "grad_bias")}),
    exact_type=True,
)
def tape_gradients(network: Function, layers: Pairs, x: Array, labels: Array) -> Found:
    """Return (loss, gradients), with a (grad_weights, grad_bias) pair for each layer."""
    values = starting_values(layers, x, labels)
    tape = []
    network(values, tape)
    gradients = graph_backward(values, tape, "loss")
    pairs = []
    for number in range(len(layers)):
        pairs.append((gradients[f"w{number}"], gradients[f"b{number}"]))
    return values["loss"], pairs


@mistake(tape_gradients, "values in place of gradients")
def _(network: Function, layers: Pairs, x: Array, labels: Array) -> Found:
    """Those are the weights and biases themselves. Their gradients have the same names, but are
    in the dictionary that `graph_backward` returns."""
    return tape_gradients(network, layers, x, labels)[0], layers


@mistake(tape_gradients, "only the gradients")
def _(network: Function, layers: Pairs, x: Array, labels: Array) -> Pairs:
    """The gradients are right. `train_network` expects the loss as well, in front of them."""
    return tape_gradients(network, layers, x, labels)[1]


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[1.0, 2, 0, 5], [0, 3, 1, 2]]), np.array([[1.0, -1], [2, 0]])),
        Probe(table(4, 4), table(2, 2)),
        Probe(table(5, 7), table(3, 3)),
        Probe(table(3, 3), table(3, 3, seed=1), edge=True, note="the filter fits in one place"),
        Probe(np.arange(12).reshape(4, 3), table(2, 2), edge=True, note="an image of integers"),
    ],
    hints=[
        "With `size = len(weights)`, the result has `height - size + 1` rows and "
        "`width - size + 1` columns. Start with `np.zeros` of that shape.",
        "Use a loop over the rows, and one over the columns inside it. The patch is "
        "`image[row : row + size, column : column + size]`.",
        "Multiply the patch by `weights` with `*`, not `@`, and take the `.sum()` of all of it.",
    ],
    exact_type=True,
)
def convolve(image: Array, weights: Array) -> Array:
    """The map of a square filter's weighted sums, for every place where it fits in the image."""
    size = len(weights)
    height, width = image.shape
    sums = np.zeros((height - size + 1, width - size + 1))
    for row in range(height - size + 1):
        for column in range(width - size + 1):
            patch = image[row : row + size, column : column + size]
            sums[row, column] = (patch * weights).sum()
    return sums


@mistake(convolve, "last place missed")
def _(image: Array, weights: Array) -> Array:
    """The last row and column are missing, or still 0. A filter 3 wide fits in 3 places across an
    image 5 wide, which is `width - size + 1`."""
    return convolve(image, weights)[:-1, :-1]


@mistake(convolve, "last place missed")
def _(image: Array, weights: Array) -> Array:
    return np.pad(convolve(image, weights)[:-1, :-1], (0, 1))


@mistake(convolve, "matrix product")
def _(image: Array, weights: Array) -> Array:
    """`@` pairs the patch's rows with the filter's columns. Here each pixel is multiplied only by
    the weight that lies on it, which is `*`."""
    return convolve(image, np.ones(weights.shape) * weights.sum(axis=1))


@mistake(convolve, "mean in place of sum")
def _(image: Array, weights: Array) -> Array:
    """You took the mean of the products. Like any unit, a filter adds them up."""
    return convolve(image, weights) / weights.size


@exercise(
    LESSON,
    probes=[
        Probe(np.arange(1.0, 9).reshape(1, 2, 4), 2),
        Probe(table(2, 4, 5), 2),
        Probe(table(4, 7, 5), 3),
        Probe(table(2, 3, 3), 3, edge=True, note="the patch is the whole image"),
    ],
    hints=[
        "Use the two loops of `convolve`. `images[:, row : row + size, column : column + size]` "
        "is one place's patch from every image.",
        "Reshape that to `(count, size * size)`, and append it to a list. After the loops, "
        "`np.stack(that_list, axis=1)` puts the places on axis 1.",
    ],
    exact_type=True,
)
def image_patches(images: Array, size: int) -> Array:
    """Every square patch of every image, flattened: (images, places, size * size)."""
    count, height, width = images.shape
    patches = []
    for row in range(height - size + 1):
        for column in range(width - size + 1):
            patch = images[:, row : row + size, column : column + size]
            patches.append(patch.reshape(count, size * size))
    return np.stack(patches, axis=1)


@mistake(image_patches, "places first")
def _(images: Array, size: int) -> Array:
    """The places are on axis 0, where the images belong. Stack them with `axis=1`."""
    return image_patches(images, size).swapaxes(0, 1)


@mistake(image_patches, "images mixed up")
def _(images: Array, size: int) -> Array:
    """The shape is right, but patches have ended up with the wrong images. `reshape` cannot swap
    two axes, since it keeps the numbers in their order. Use `np.stack` with `axis=1`."""
    patches = image_patches(images, size)
    return patches.swapaxes(0, 1).reshape(patches.shape)


@mistake(image_patches, "patches not flattened")
def _(images: Array, size: int) -> Array:
    """Each patch is still a square. Reshape it into a row of `size * size` numbers."""
    return image_patches(images, size).reshape(len(images), -1, size, size)


@mistake(image_patches, "down before across")
def _(images: Array, size: int) -> Array:
    """The places should come in reading order. Put the loop over the rows on the outside."""
    rows = images.shape[1] - size + 1
    patches = image_patches(images, size)
    return patches.reshape(len(images), rows, -1, size * size).swapaxes(1, 2).reshape(patches.shape)


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 5, 4), table(4, 3), table(3), table(2, 5, 3)),
        Probe(table(3, 6, 9), table(9, 2), table(2), table(3, 6, 2)),
        Probe(table(4, 4, 4), table(4, 4), table(4), table(4, 4, 4, seed=1), note=SQUARE),
    ],
    hints=[
        "`linear_backward` wants one row for each patch. Reshape `patches` to "
        "`(count * places, pixels)`, and `grad_output` to `(count * places, len(bias))`.",
        "Its gradients for the weights and the bias are ready to return. Reshape its first result "
        "to `patches.shape`.",
    ],
    parts=("gradient for the patches", "gradient for the weights", "gradient for the bias"),
    exact_type=True,
)
def convolution_rule(patches: Array, weights: Array, bias: Array, grad_output: Array) -> list[Any]:
    """The gradients for the patches, the weights and the bias, given the gradient for the maps."""
    count, places, pixels = patches.shape
    rows = patches.reshape(count * places, pixels)
    arriving = grad_output.reshape(count * places, -1)
    grad_rows, grad_weights, grad_bias = linear_backward(rows, weights, arriving)
    return [grad_rows.reshape(patches.shape), grad_weights, grad_bias]


@mistake(convolution_rule, "rows not folded back")
def _(patches: Array, weights: Array, bias: Array, grad_output: Array) -> list[Array]:
    """A gradient has the shape of the thing that it is for. Reshape the first to
    `patches.shape`."""
    grad_patches, *others = convolution_rule(patches, weights, bias, grad_output)
    return [grad_patches.reshape(-1, len(weights)), *others]


@mistake(convolution_rule, "mean over the places")
def _(patches: Array, weights: Array, bias: Array, grad_output: Array) -> list[Array]:
    """Each place is another route from a weight to the loss, and across routes, slopes add. Do
    not divide by the number of places."""
    grad_patches, *others = convolution_rule(patches, weights, bias, grad_output)
    return [grad_patches, *(gradient / patches.shape[1] for gradient in others)]


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[[1.0, 5], [4, 2], [3, -7]]])),
        Probe(table(2, 4, 3)),
        Probe(-100 * np.abs(table(3, 2, 4)), edge=True, note="every entry is negative"),
    ],
    hints=["The axes are (images, places, filters). Which one should disappear?"],
    exact_type=True,
)
def max_pool(maps: Array) -> Array:
    """Each filter's largest sum in each image: (images, places, filters) to (images, filters)."""
    return maps.max(axis=1)


@mistake(max_pool, "place in place of value")
def _(maps: Array) -> Array:
    """`argmax` says where the largest is, which is just what pooling should forget. Use `max`."""
    return maps.argmax(axis=1)


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[[1.0, 5], [4, 2], [3, -7]]]), np.array([[0.5, -2]])),
        Probe(np.random.default_rng(0).permutation(24).reshape(2, 4, 3) - 20.0, table(2, 3)),
        Probe(np.array([[[1.0], [6], [6]]]), np.array([[0.5]]), edge=True, note="two places tie"),
    ],
    hints=[
        "Start with `np.zeros(maps.shape)`. `winners = maps.argmax(axis=1)` holds the winning "
        "place for each image and filter.",
        "Loop over `np.ndindex(winners.shape)`, which gives each `image, unit`. Copy "
        "`grad_output[image, unit]` to `[image, winners[image, unit], unit]`.",
        "A rule returns a list, even when the step has only one input.",
    ],
    parts=("gradient for the maps",),
    exact_type=True,
)
def max_pool_rule(maps: Array, grad_output: Array) -> list[Array]:
    """A list that holds the gradient for the maps. In a tie, the first place wins."""
    winners = maps.argmax(axis=1)
    grad_maps = np.zeros(maps.shape)
    for image, unit in np.ndindex(winners.shape):
        grad_maps[image, winners[image, unit], unit] = grad_output[image, unit]
    return [grad_maps]


@mistake(max_pool_rule, "not in a list")
def _(maps: Array, grad_output: Array) -> Array:
    """The gradient is right. A rule returns a list with one gradient for each input, so put
    square brackets round it."""
    return max_pool_rule(maps, grad_output)[0]


@mistake(max_pool_rule, "chain rule left out")
def _(maps: Array, grad_output: Array) -> list[Array]:
    """You found the winners. Each should get the gradient that arrived, in place of a 1."""
    return max_pool_rule(maps, np.ones(grad_output.shape))


@mistake(max_pool_rule, "every place gets the gradient")
def _(maps: Array, grad_output: Array) -> list[Array]:
    """A nudge to a place that did not win leaves the largest as it was, so its slope is 0."""
    return [np.ones(maps.shape) * grad_output[:, None]]
