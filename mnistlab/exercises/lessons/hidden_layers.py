"""Lesson 06: what a hidden layer needs: a bend, and weights to start from."""

from typing import Any

import numpy as np
from numpy.random import Generator

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.scores import table

LESSON = "06_backpropagation"


@exercise(
    LESSON,
    probes=[Probe(np.array([-2.0, 0.0, 0.5, 3.0])), Probe(table(2, 3))],
    hints=[
        "Each entry becomes the larger of itself and 0.",
        "`np.maximum(a, b)` compares entry by entry, and `b` may be a single number.",
    ],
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
    ],
    hints=[
        "ReLU's slope is 1 where `x` is positive, and 0 elsewhere. Which mask is that?",
        "By the chain rule, multiply `grad_output` by the mask. True and False count as 1 and 0.",
    ],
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
    """That is ReLU's own slope. To get the slope of the loss, multiply it by `grad_output`."""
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
)
def initial_weights(inputs: int, outputs: int, generator: Generator) -> Array:
    """Random weights (inputs, outputs), centred on 0, with a spread of sqrt(2 / inputs)."""
    return generator.standard_normal((inputs, outputs)) * np.sqrt(2 / inputs)


@mistake(initial_weights, "a fixed seed")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """Your weights do not come from the `generator` that was passed in, so every layer and every
    run would start from the same numbers."""
    return initial_weights(inputs, outputs, np.random.default_rng(0))


@mistake(initial_weights, "all zero")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """Units that start alike get the same gradient, and stay alike for ever. With zero weights no
    gradient even reaches them. Draw the weights from `generator`."""
    return np.zeros((inputs, outputs))


@mistake(initial_weights, "too large")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """With weights this large the signal grows at every layer, and the first loss is huge. The
    more inputs a unit adds up, the smaller each weight must be: multiply by sqrt(2 / inputs)."""
    return generator.standard_normal((inputs, outputs))


@mistake(initial_weights, "too small")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """With weights this small the signal fades at every layer. The spread should be
    sqrt(2 / inputs): look for a missing square root, or a missing 2."""
    return generator.standard_normal((inputs, outputs)) * 2 / inputs


@mistake(initial_weights, "scaled by the outputs")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """Your spread follows `outputs`. A unit's sum has one term for each input, so it is `inputs`
    that decides how small the weights must be."""
    return generator.standard_normal((inputs, outputs)) * np.sqrt(2 / outputs)


@mistake(initial_weights, "all positive")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    """`generator.random` draws from 0 to 1, so the terms of a sum pile up and never cancel.
    `generator.standard_normal` draws numbers of both signs."""
    return generator.random((inputs, outputs)) * np.sqrt(2 / inputs)


@mistake(initial_weights, "all positive")
def _(inputs: int, outputs: int, generator: Generator) -> Array:
    return generator.random((inputs, outputs))
