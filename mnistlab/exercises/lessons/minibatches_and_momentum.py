"""Lesson 06, concluded: many cheap steps, each of which remembers the ones before."""

from typing import Any

import numpy as np
from numpy.random import Generator

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.backpropagation import Pairs
from mnistlab.exercises.lessons.hidden_layers import LESSON
from mnistlab.exercises.lessons.scores import table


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
    return {
        "the sizes of the batches are": sizes,
        "no image comes twice": all(rows.count(row) == 1 for row in rows),
        "each image is with its own label": rows == [[label, label + 0.5] for label in labels],
        "the images are shuffled": rows != sorted(rows),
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
    ],
    hints=[
        "Shuffle the positions, not the data: `order = generator.permutation(len(x))`.",
        "For each `start` in `range(0, len(x), batch_size)`, slice `batch_size` positions out of "
        "`order`. A slice that runs past the end just stops there.",
        "Index both `x` and `labels` with those same positions, and append the pair to a list.",
    ],
    observe=_observe_batches,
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


@mistake(minibatches, "images and labels shuffled apart")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """The images are in one order and the labels in another, so the network would learn nothing
    but noise. Draw one order of positions, and index both arrays with it."""
    return _cut(generator.permutation(x), generator.permutation(labels), batch_size)


@mistake(minibatches, "not shuffled")
def _(x: Array, labels: Array, batch_size: int, generator: Generator) -> Pairs:
    """The examples come in their stored order, so every epoch has the same batches. Take them in
    the order that `generator.permutation` returns."""
    return _cut(x, labels, batch_size)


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
)
def momentum_step(
    parameter: Array, velocity: Array, gradient: Array, learning_rate: float, momentum: float
) -> Step:
    """Return (new parameter, new velocity), after one step with momentum."""
    velocity = momentum * velocity + gradient
    return parameter - learning_rate * velocity, velocity


@mistake(momentum_step, "velocity not stored")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    """The step is right, but the old velocity came back, so speed would never build up. Return
    the new one."""
    return parameter - rate * (momentum * velocity + gradient), velocity


@mistake(momentum_step, "step ignores the new velocity")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    """The new velocity is right, but the parameter moved by the old one, or by the gradient
    alone. Work out the new velocity first, and step by that."""
    return parameter - rate * velocity, momentum * velocity + gradient


@mistake(momentum_step, "step ignores the new velocity")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    return parameter - rate * gradient, momentum * velocity + gradient


@mistake(momentum_step, "a step uphill")
def _(parameter: Array, velocity: Array, gradient: Array, rate: float, momentum: float) -> Step:
    """The velocity is a sum of gradients, so like them it points uphill. Subtract it."""
    velocity = momentum * velocity + gradient
    return parameter + rate * velocity, velocity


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
