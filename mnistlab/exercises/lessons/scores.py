"""Lesson 04: a linear classifier's scores, and how often they pick the right class."""

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake

LESSON = "04_scores_and_loss"


def table(*shape: int, seed: int = 0) -> Array:
    """Numbers between -2 and 2 for a probe: short enough to work with by hand, and never zero."""
    generator = np.random.default_rng([seed, *shape])
    return generator.integers(1, 21, shape) * generator.choice([-1, 1], shape) / 10


SQUARE = "every size is the same, so a mixed-up axis raises no error"


@exercise(
    LESSON,
    probes=[
        Probe(table(1, 3), table(3, 2), table(2)),
        Probe(table(2, 4), table(4, 3), table(3)),
        Probe(table(3, 3), table(3, 3, seed=1), table(3), note=SQUARE),
    ],
    hints=[
        "`x` is (batch, inputs) and `weights` is (inputs, outputs). In which order do the two "
        "`inputs` meet in the middle?",
        "Multiply with `@`, then add `bias`. Broadcasting adds it to every row, with no loop.",
    ],
)
def linear(x: Array, weights: Array, bias: Array) -> Array:
    """Scores (batch, outputs): each is a weighted sum of one row of x, plus a bias."""
    return x @ weights + bias


@mistake(linear, "bias left out")
def _(x: Array, weights: Array, bias: Array) -> Array:
    """The weighted sums are right, but each output's `bias` has still to be added to them."""
    return x @ weights


@mistake(linear, "* in place of @")
def _(x: Array, weights: Array, bias: Array) -> Array:
    """`*` multiplies matching entries and adds nothing up. A score is a sum over all the inputs,
    and the matrix product `@` does both the multiplying and the adding."""
    return x * weights + bias


@mistake(linear, "factors swapped")
def _(x: Array, weights: Array, bias: Array) -> Array:
    """Order matters in a matrix product: it pairs the rows on its left with the columns on its
    right. The images are rows, so they belong on the left."""
    return weights @ x + bias


@mistake(linear, "weights transposed")
def _(x: Array, weights: Array, bias: Array) -> Array:
    """Some books keep one output's weights in a row. Here they are in a column already, since
    `weights` is (inputs, outputs), so no `.T` is needed."""
    return x @ weights.T + bias


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[2.0, 1.0], [0.0, 3.0], [5.0, 4.0]]), np.array([0, 1, 1])),
        Probe(table(7, 4), np.where(np.arange(7) < 5, table(7, 4).argmax(axis=1), 0)),
        Probe(np.array([[1.0, 5, 2], [0, 3, 4], [7, 6, 1]]), np.array([1, 2, 0]), note=SQUARE),
    ],
    hints=[
        "First find each row's answer: the position of its highest score. `argmax` needs an axis.",
        "`answers == labels` is an array of True and False, which count as 1 and 0. What is "
        "their mean?",
    ],
)
def accuracy(logits: Array, labels: Array) -> float:
    """The share of rows, from 0 to 1, whose highest score is at their label."""
    return (logits.argmax(axis=1) == labels).mean()


@mistake(accuracy, "wrong axis")
def _(logits: Array, labels: Array) -> float:
    """That finds the best image for each class. You want the best class for each image, so
    search along each row: the classes are axis 1."""
    return (logits.argmax(axis=0) == labels).mean()


@mistake(accuracy, "(N, 1) against (N,)")
def _(logits: Array, labels: Array) -> float:
    """A column of shape (N, 1) was compared with a row of shape (N,). Broadcasting makes that an
    N by N table, in which every answer meets every label. Keep both as (N,): no `keepdims` here."""
    return (logits.argmax(axis=1, keepdims=True) == labels).mean()


@mistake(accuracy, "(N, 1) against (N,)")
def _(logits: Array, labels: Array) -> float:
    return (logits.argmax(axis=1, keepdims=True) == labels).sum() / len(labels)


@mistake(accuracy, "max in place of argmax")
def _(logits: Array, labels: Array) -> float:
    """`max` gives the highest score itself. The answer is where in the row that score stands,
    which is what `argmax` gives."""
    return (logits.max(axis=1) == labels).mean()


@mistake(accuracy, "a count")
def _(logits: Array, labels: Array) -> float:
    """That is how many were right. Accuracy is their share of all the images, from 0 to 1."""
    return (logits.argmax(axis=1) == labels).sum()


@mistake(accuracy, "a percentage")
def _(logits: Array, labels: Array) -> float:
    """That runs from 0 to 100. Return a share from 0 to 1, and leave percentages to printing."""
    return 100 * (logits.argmax(axis=1) == labels).mean()
