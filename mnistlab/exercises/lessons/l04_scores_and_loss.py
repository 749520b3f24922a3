"""Lesson 04: from pixels to scores, from scores to probabilities, and from those to a loss."""

from functools import partial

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
    exact_type=True,
)
def linear(x: Array, weights: Array, bias: Array) -> Array:
    """Scores (batch, outputs): each is a weighted sum of one row of x, plus a bias."""
    return x @ weights + bias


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


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[2.0, 1.0], [0.0, 3.0], [5.0, 4.0]]), np.array([0, 1, 1])),
        Probe(table(7, 4), np.where(np.arange(7) < 5, table(7, 4).argmax(axis=1), 0)),
        Probe(np.array([[1.0, 5, 2], [0, 3, 4], [7, 6, 1]]), np.array([1, 2, 0]), note=SQUARE),
        Probe(
            np.array([[-3.0, -1], [-2000, -1500]]),
            np.array([1, 1]),
            edge=True,
            note="every score is negative",
        ),
        Probe(np.zeros((3, 3)), np.array([0, 1, 2]), edge=True, note="in a tie, the first wins"),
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


@mistake(accuracy, "(N, 1) against (N,)")
def _(logits: Array, labels: Array) -> float:
    """A column of shape (N, 1) was compared with a row of shape (N,). Broadcasting makes that an
    N by N table, in which every answer meets every label. Keep both as (N,): no `keepdims` here."""
    return (logits.argmax(axis=1, keepdims=True) == labels).mean()


@mistake(accuracy, "(N, 1) against (N,)")
def _(logits: Array, labels: Array) -> float:
    return (logits.argmax(axis=1, keepdims=True) == labels).sum() / len(labels)


_HUGE = "scores so large that exp overflows"
_FAR_APART = "rows whose scores are far from those of the other rows"

_LOGIT_PROBES = [
    Probe(table(2, 3)),
    Probe(table(5, 4)),
    Probe(table(3, 3), note=SQUARE),
    Probe(np.array([[1000.0, 1001.0, 1002.0]]), edge=True, note=_HUGE),
    Probe(np.array([[1000.0, 1001.0], [0.0, 2.0], [-1003.0, -1000.0]]), edge=True, note=_FAR_APART),
    Probe(np.array([[0.0, 2000.0]]), edge=True, note="a probability too small for a float"),
]


@exercise(
    LESSON,
    probes=_LOGIT_PROBES,
    hints=[
        "Three steps: subtract each row's maximum, take `np.exp`, divide by each row's sum.",
        "Both the maximum and the sum need `axis=1, keepdims=True`, so that each is a column "
        "(batch, 1) which broadcasts across its own row.",
    ],
    exact_type=True,
)
def softmax(logits: Array) -> Array:
    """Probabilities (batch, classes): positive, and adding up to 1 in every row."""
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@exercise(
    LESSON,
    probes=_LOGIT_PROBES,
    hints=[
        "Begin as in `softmax`, by subtracting each row's maximum. Call the result `shifted`.",
        "From `shifted`, subtract the log of each row's sum of `np.exp(shifted)`. That sum is at "
        "least 1, so its log is always safe.",
    ],
    exact_type=True,
)
def log_softmax(logits: Array) -> Array:
    """The log of each probability (batch, classes), without ever forming the probability."""
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@mistake(log_softmax, "only the total shifted")
def _(logits: Array) -> Array:
    """The total comes from the shifted scores, but its log was taken from the unshifted ones. Use
    the shifted scores in both places."""
    return log_softmax(logits) + logits.max(axis=1, keepdims=True)


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 3), np.array([2, 0])),
        Probe(table(5, 4), np.array([1, 3, 0, 1, 2])),
        Probe(table(3, 3), np.array([1, 2, 1]), note=SQUARE),
        Probe(np.array([[0.5, 2.0], [3.0, 1.5], [1.0, 4.0]]), np.array([1, 1, 0])),
        Probe(np.array([[0.0, 900.0]]), np.array([0]), edge=True, note="very sure, and wrong"),
        Probe(
            np.array([[1000.0, 1001], [-1003, -1000]]), np.array([0, 0]), edge=True, note=_FAR_APART
        ),
    ],
    hints=[
        "`log_softmax(logits)` holds a log probability for every class. You need just one from "
        "each row: the one at that row's label.",
        "Index it with two arrays, `[np.arange(len(labels)), labels]`. Then take the mean, and "
        "change the sign.",
    ],
)
def cross_entropy(logits: Array, labels: Array) -> float:
    """The mean, over the batch, of minus the log of the probability given to the label."""
    rows = np.arange(len(labels))
    return -log_softmax(logits)[rows, labels].mean()


def _at_labels(values: Array, labels: Array) -> Array:
    return values[np.arange(len(labels)), labels]


@mistake(cross_entropy, "every row with every label")
def _(logits: Array, labels: Array) -> float:
    """Each image was scored against all N labels, not just its own. `[:, labels]` does that, and
    so does an index of shape (N, 1) broadcast against one of shape (N,). Use two indices that are
    both (N,): the row numbers, and the labels."""
    return -log_softmax(logits)[:, labels].mean()


@mistake(cross_entropy, "every row with every label")
def _(logits: Array, labels: Array) -> float:
    return -log_softmax(logits)[:, labels].sum() / len(labels)


@mistake(cross_entropy, "log of zero")
def _(logits: Array, labels: Array) -> float:
    """A tiny probability was rounded to 0 before its log was taken. That gives infinity, or a
    loss that is far too low if you added a small number to avoid it. Use `log_softmax`, which
    never forms the probability."""
    return -np.log(_at_labels(softmax(logits), labels)).mean()


# The remaining mistakes each come in many forms, which differ only in a setting.


def _loss_with_floor(floor: float, logits: Array, labels: Array) -> float:
    return -np.log(_at_labels(softmax(logits), labels) + floor).mean()


for _power in (6, 7, 8, 9, 10, 12, 15):
    _floored = partial(_loss_with_floor, 10.0**-_power)
    _floored.__doc__ = ""  # Or the docstring of `partial` itself would be the explanation.
    mistake(cross_entropy, "log of zero")(_floored)

_REDUCTIONS: dict[str, dict] = {
    "row": {"axis": 1, "keepdims": True},
    "flat row": {"axis": 1},
    "column": {"axis": 0, "keepdims": True},
    "all": {},
}

# Each mistake's explanation, and its forms as (where the maximum is taken, where the sum is).
_AXIS_MISTAKES = {
    "wrong axis": (
        "Your maximum or your sum runs down the columns, which mixes different images. Each "
        "image is a row, and its classes lie along axis 1.",
        [("column", "column"), ("row", "column"), ("column", "row")],
    ),
    "the whole array": (
        "With no `axis`, the sum is over the whole batch, so all the images share one total of "
        "1. Each row needs a sum of its own.",
        [("all", "all"), ("row", "all")],
    ),
    "keepdims left out": (
        "Without `keepdims=True`, a row's maximum or sum has shape (N,) rather than (N, 1). "
        "Broadcasting then lines it up with the classes instead of the images.",
        [("flat row", "flat row"), ("row", "flat row"), ("flat row", "row"), ("none", "flat row")],
    ),
    "overflow": (
        "`np.exp` of a large score overflows to infinity. Subtract each row's maximum first, "
        "which changes no probability.",
        [("none", "row")],
    ),
    "one maximum for all rows": (
        "You subtracted the maximum of the whole array. In a row far below it, every `np.exp` "
        "rounds to 0, and so does their sum. Each row needs its own maximum.",
        [("all", "row")],
    ),
}


def _normalise(maximum: str, total: str, as_log: bool, logits: Array) -> Array:
    shifted = logits if maximum == "none" else logits - logits.max(**_REDUCTIONS[maximum])
    sums = np.exp(shifted).sum(**_REDUCTIONS[total])
    return shifted - np.log(sums) if as_log else np.exp(shifted) / sums


for _name, (_explanation, _forms) in _AXIS_MISTAKES.items():
    for _target in (softmax, log_softmax):
        for _maximum, _total in _forms:
            _version = partial(_normalise, _maximum, _total, _target is log_softmax)
            _version.__doc__ = _explanation
            mistake(_target, _name)(_version)


@mistake(softmax, "overflow")
def _(logits: Array) -> Array:
    with np.errstate(over="raise"):  # As `math.exp` does.
        return _normalise("none", "row", False, logits)
