"""Lesson 07, second half: what lies behind a figure for accuracy."""

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake

LESSON = "07_debugging_and_evaluation"


@exercise(
    LESSON,
    probes=[
        Probe(np.array([0, 0, 1]), np.array([0, 1, 1]), 2),
        Probe(np.array([0, 0, 1, 2, 2, 2, 1]), np.array([0, 0, 1, 1, 1, 2, 0]), 3),
        Probe(np.array([0, 1]), np.array([1, 1]), 4, edge=True, note="some classes never appear"),
        Probe(np.zeros(300, dtype=int), np.ones(300, dtype=int), 2, edge=True, note="300 examples"),
    ],
    hints=[
        "Start from `np.zeros((n_classes, n_classes), dtype=int)`.",
        "Loop over `zip(labels, predictions)`. Each pair names a row and a column: add 1 there.",
    ],
)
def confusion_matrix(labels: Array, predictions: Array, n_classes: int) -> Array:
    """Counts, with a row for each true class and a column for each predicted class."""
    counts = np.zeros((n_classes, n_classes), dtype=int)
    for label, prediction in zip(labels, predictions, strict=True):
        counts[label, prediction] += 1
    return counts


@mistake(confusion_matrix, "counts that wrap")
def _(labels: Array, predictions: Array, n_classes: int) -> Array:
    """A uint8 wraps round to 0 after 255. Count in an array with `dtype=int`."""
    return confusion_matrix(labels, predictions, n_classes).astype(np.uint8)


@mistake(confusion_matrix, "rows and columns swapped")
def _(labels: Array, predictions: Array, n_classes: int) -> Array:
    """Yours has a row for each prediction. Here the true label picks the row, and the prediction
    picks the column."""
    return confusion_matrix(predictions, labels, n_classes)


@mistake(confusion_matrix, "repeats counted once")
def _(labels: Array, predictions: Array, n_classes: int) -> Array:
    """No count is above 1. `counts[labels, predictions] += 1` adds to each cell once, however
    often the arrays name it, and `= 1` does no better. Add 1 for each example, in a loop."""
    return np.minimum(confusion_matrix(labels, predictions, n_classes), 1)


@mistake(confusion_matrix, "size not from n_classes")
def _(labels: Array, predictions: Array, n_classes: int) -> Array:
    """The table needs `n_classes` rows and columns. There are not always ten classes, and a
    small sample may not show them all."""
    return confusion_matrix(labels, predictions, max(labels.max(), predictions.max()) + 1)


@mistake(confusion_matrix, "size not from n_classes")
def _(labels: Array, predictions: Array, n_classes: int) -> Array:
    return confusion_matrix(labels, predictions, 10)


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[8, 2], [4, 6]])),
        Probe(np.array([[5, 0, 1], [2, 3, 3], [1, 1, 6]])),
        Probe(
            np.array([[3, 0, 0], [2, 0, 0], [0, 0, 0]]),
            edge=True,
            note="class 1 is never predicted, and class 2 never appears at all",
        ),
    ],
    hints=[
        "`np.diag(counts)` holds the right answers for each class: the top of both fractions.",
        "`counts.sum(axis=0)` adds down each column: how often each class was predicted. "
        "`axis=1` adds along each row: how often it was the truth.",
        "Where a total is 0 the top is 0 as well, so dividing by `np.maximum(total, 1)` gives 0.",
    ],
)
def precision_and_recall(counts: Array) -> tuple[Array, Array]:
    """Each class's precision, and each class's recall, from a confusion matrix."""
    right = np.diag(counts)
    predicted, present = counts.sum(axis=0), counts.sum(axis=1)
    return right / np.maximum(predicted, 1), right / np.maximum(present, 1)


@mistake(precision_and_recall, "precision and recall swapped")
def _(counts: Array) -> tuple[Array, Array]:
    """Precision comes first, and asks about everything predicted as a class. That is a column,
    and `axis=0` adds down the columns. Recall asks about a row."""
    return precision_and_recall(counts.T)


@mistake(precision_and_recall, "divided by all the examples")
def _(counts: Array) -> tuple[Array, Array]:
    """`sum` with no axis adds up the whole table. Each class needs its own two totals: its
    column's and its row's."""
    return np.diag(counts) / counts.sum(), np.diag(counts) / counts.sum()


@mistake(precision_and_recall, "averaged over the classes")
def _(counts: Array) -> tuple[Array, Array]:
    """An average hides the one class that is doing badly. Return two arrays, each with an entry
    for every class."""
    precision, recall = precision_and_recall(counts)
    return precision.mean(), recall.mean()


@mistake(precision_and_recall, "zero divided by zero")
def _(counts: Array) -> tuple[Array, Array]:
    """A class that is never predicted, or never present, has a total of 0. Its result should be
    0, so keep both denominators from being 0."""
    return np.diag(counts) / counts.sum(axis=0), np.diag(counts) / counts.sum(axis=1)


@mistake(precision_and_recall, "zero divided by zero")
def _(counts: Array) -> tuple[Array, Array]:
    return precision_and_recall(counts)[0], np.diag(counts) / counts.sum(axis=1)
