"""Lesson 07: checking a gradient, Adam, early stopping, dropout, and what lies behind accuracy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.l06_backpropagation import (
    Pairs,
    Slopes,
    backpropagate,
    layers_of,
    minibatches,
    zero_velocities,
)

LESSON = "07_debugging_and_evaluation"


@exercise(
    LESSON,
    probes=[
        Probe(np.array([2.0, -1.0]), np.array([3.0, -1.0])),
        Probe(np.array([0.002, -0.008, 0.001]), np.array([0.001, -0.005, -0.003])),
        Probe(np.array([[1.0, -6, 2], [0.5, 3, 4]]), np.array([[1.0, -2, 2], [0.1, 3, 5]])),
        Probe(np.zeros(4), np.zeros(4), edge=True, note="both gradients are zero everywhere"),
        Probe(
            np.zeros(2), np.array([0.5, -2]), edge=True, note="only the claimed gradient is zero"
        ),
        Probe(
            np.array([0.5, -2]), np.zeros(2), edge=True, note="only the measured gradient is zero"
        ),
        Probe(
            np.array([1.0, -1]), np.array([-1.0, 1]), edge=True, note="the entries add up to zero"
        ),
    ],
    hints=[
        "`np.abs(a).max()` is the size of the largest entry of `a`, whatever its shape or sign.",
        "You need that three times: for `claimed - measured`, for `claimed` and for `measured`. "
        "Work out the denominator first, and return 0.0 if it is zero.",
    ],
)
def gradient_error(claimed: Array, measured: Array) -> float:
    """The largest disagreement between two gradients, relative to their size."""
    size = np.abs(claimed).max() + np.abs(measured).max()
    if size == 0:
        return 0.0
    return np.abs(claimed - measured).max() / size


@mistake(gradient_error, "not relative")
def _(claimed: Array, measured: Array) -> float:
    """That is the largest difference, but gradients are often tiny, so even a wrong one differs
    by very little. Divide by the size of the two gradients."""
    return np.abs(claimed - measured).max()


@mistake(gradient_error, "sign kept")
def _(claimed: Array, measured: Array) -> float:
    """`max` overlooks a large negative number. Take `np.abs` first, then the maximum, for the
    difference and for both gradients."""
    return (claimed - measured).max() / (np.abs(claimed).max() + np.abs(measured).max())


@mistake(gradient_error, "sign kept")
def _(claimed: Array, measured: Array) -> float:
    return np.abs(claimed - measured).max() / (claimed.max() + measured.max())


@mistake(gradient_error, "sign kept")
def _(claimed: Array, measured: Array) -> float:
    return abs((claimed - measured).max()) / (abs(claimed.max()) + abs(measured.max()))


@mistake(gradient_error, "divided entry by entry")
def _(claimed: Array, measured: Array) -> float:
    """Each difference is divided by its own entry's size, so mere rounding in a slope near zero
    would look like a bug. Take the three maxima first, and divide once."""
    return (np.abs(claimed - measured) / (np.abs(claimed) + np.abs(measured))).max()


@mistake(gradient_error, "zero divided by zero")
def _(claimed: Array, measured: Array) -> float:
    """Two gradients that are zero everywhere agree perfectly, but the formula gives 0 / 0.
    Test the denominator before you divide."""
    return np.abs(claimed - measured).max() / (np.abs(claimed).max() + np.abs(measured).max())


@mistake(gradient_error, "zero divided by zero")
def _(claimed: Array, measured: Array) -> float:
    return float(np.abs(claimed - measured).max()) / float(abs(claimed).max() + abs(measured).max())


@exercise(
    LESSON,
    probes=[
        Probe(np.array([1.0, 2.0]), np.array([4.0, -0.5]), np.zeros(2), np.zeros(2), 1, 0.1),
        Probe(
            *np.array([[1.0, 0, -2], [2, -1, 0.5], [0.3, 0.2, -0.1], [0.02, 0.01, 0.04]]), 3, 0.5
        ),
        Probe(*np.random.default_rng(7).integers(1, 10, (4, 2, 4)) / 10, 20, 0.2),
        Probe(np.ones(5), *np.zeros((3, 5)), 1, 0.1, edge=True, note="a gradient of zero"),
        Probe(
            np.zeros(2),
            np.array([2e-8, -1e-7]),
            *np.zeros((2, 2)),
            20_000,
            0.1,
            edge=True,
            note="a gradient so tiny that the 1e-8 matters",
        ),
    ],
    hints=[
        "Follow the formulas in order. Update `mean` and `square` first, as new arrays.",
        "Give the corrected averages names of their own: `mean / (1 - 0.9**step)`, and likewise "
        "for `square` with 0.999. They are for this step only.",
        "Return three things: the moved parameter, then `mean` and `square` uncorrected.",
    ],
    parts=("parameter", "mean", "square"),
    exact_type=True,
)
def adam_step(
    parameter: Array, gradient: Array, mean: Array, square: Array, step: int, learning_rate: float
) -> tuple[Array, Array, Array]:
    """The new parameter, mean and square after one step of Adam. `step` counts from 1."""
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient**2
    corrected_mean = mean / (1 - 0.9**step)
    corrected_square = square / (1 - 0.999**step)
    move = learning_rate * corrected_mean / (np.sqrt(corrected_square) + 1e-8)
    return parameter - move, mean, square


def _adam_probe(sizes: list[int], step: int, learning_rate: float) -> Probe:
    squares = [(weights**2, bias**2) for weights, bias in layers_of(sizes, 6)]
    return Probe(*(layers_of(sizes, seed) for seed in (0, 2, 4)), squares, step, learning_rate)


Adapted = tuple[Pairs, Pairs, Pairs]


@exercise(
    LESSON,
    probes=[_adam_probe([1, 2, 3], 2, 0.5), _adam_probe([3, 5, 4, 2], 7, 0.25)],
    hints=[
        "Start three empty lists. For each `number` in `range(len(layers))`, take apart four "
        "pairs: those of `layers`, `gradients`, `means` and `squares`.",
        "Call `adam_step` once with the four first halves, and once with the four second halves. "
        "Both calls get the same `step`, and each returns three arrays.",
        "The two new parameters go into the first list as a pair, the two new means into the "
        "second, and the two new squares into the third.",
    ],
    parts=tuple(
        {f"new {name}, layer": ("weights", "bias")} for name in ("layers", "means", "squares")
    ),
    exact_type=True,
)
def adam_update(
    layers: Pairs, gradients: Pairs, means: Pairs, squares: Pairs, step: int, learning_rate: float
) -> Adapted:
    """Return (new layers, new means, new squares), after an adam_step for every array."""
    new_layers, new_means, new_squares = [], [], []
    for number in range(len(layers)):
        weights, bias = layers[number]
        g_weights, g_bias = gradients[number]
        m_weights, m_bias = means[number]
        s_weights, s_bias = squares[number]
        weights, m_weights, s_weights = adam_step(
            weights, g_weights, m_weights, s_weights, step, learning_rate
        )
        bias, m_bias, s_bias = adam_step(bias, g_bias, m_bias, s_bias, step, learning_rate)
        new_layers.append((weights, bias))
        new_means.append((m_weights, m_bias))
        new_squares.append((s_weights, s_bias))
    return new_layers, new_means, new_squares


@mistake(adam_update, "old averages returned")
def _(layers: Pairs, gradients: Pairs, means: Pairs, squares: Pairs, *rest: Any) -> Adapted:
    """The new layers are right, but the old means and squares came back, so Adam would remember
    nothing. Collect the second and third results of each `adam_step` too."""
    return adam_update(layers, gradients, means, squares, *rest)[0], means, squares


@mistake(adam_update, "gradient and mean swapped")
def _(layers: Pairs, gradients: Pairs, means: Pairs, *rest: Any) -> Adapted:
    """`adam_step` takes the parameter, then its gradient, and then its mean. That is not the order
    of `momentum_step`."""
    return adam_update(layers, means, gradients, *rest)


@mistake(adam_update, "only the first layer")
def _(layers: Pairs, *rest: Any) -> Adapted:
    """The first layer is right, but it is the only one. Is `return` inside your loop?"""
    return adam_update(layers[:1], *rest)


def _observe_adam(function: Function, examples: int, epochs: int, rate: float) -> dict[str, Any]:
    # These slopes ignore the batch, so that any right way of shuffling gives the same network.
    def run(seed: int) -> tuple[list[Pairs], list[list[int]]]:
        batches: list[list[int]] = []

        def find_gradients(layers: Pairs, x: Array, labels: Array) -> Slopes:
            if batches[-1:] != [list(labels)]:  # Asking twice about one step is only wasteful.
                batches.append(list(labels))
            return 0.0, [(weights**3, bias**3) for weights, bias in layers]

        x, labels = np.zeros((examples, 1)), np.arange(examples) % 3
        generator = np.random.default_rng(seed)
        snapshots = function(
            find_gradients, layers_of([1, 2, 3], 0), x, labels, generator, epochs, rate
        )
        return snapshots, batches

    snapshots, batches = run(0)
    if not batches:
        return {"find_gradients is called": False}
    return {
        "find_gradients is called": True,
        "the batches have the sizes": [len(batch) for batch in batches],
        "each epoch has a new order": len(set(map(tuple, batches))) == len(batches),
        "the order comes from the generator": run(0)[1] == batches != run(1)[1],
        "the snapshots are": snapshots,
    }


@exercise(
    LESSON,
    probes=[Probe(180, 2, 0.25), Probe(300, 3, 0.125)],
    hints=[
        "Before any loop, make the means, the squares, an empty list of snapshots, and `step = 0`. "
        "Then loop over `range(epochs)`, and inside that over `minibatches(x, labels, 128, "
        "generator)`.",
        "For each batch, add 1 to `step`, get the gradients from `find_gradients`, and replace "
        "`layers`, `means` and `squares` with what `adam_update` returns.",
        "Append `layers` to the snapshots once in each epoch, after the inner loop has finished.",
    ],
    observe=_observe_adam,
    exact_type=True,
)
def train_with_adam(
    find_gradients: Callable[[Pairs, Array, Array], Slopes],
    layers: Pairs,
    x: Array,
    labels: Array,
    generator: Generator,
    epochs: int,
    learning_rate: float,
) -> list[Pairs]:
    """A list of snapshots: the layers as they stood at the end of each epoch."""
    means, squares = zero_velocities(layers), zero_velocities(layers)
    snapshots = []
    step = 0
    for _ in range(epochs):
        for batch_x, batch_labels in minibatches(x, labels, 128, generator):
            step += 1
            _, gradients = find_gradients(layers, batch_x, batch_labels)
            layers, means, squares = adam_update(
                layers, gradients, means, squares, step, learning_rate
            )
        snapshots.append(layers)
    return snapshots


@mistake(train_with_adam, "only the last layers")
def _(*arguments: Any) -> Pairs:
    """The training is right, but only the final layers came back. Return the list that has the
    layers of every epoch."""
    return train_with_adam(*arguments)[-1]


@mistake(train_with_adam, "find_gradients not used")
def _(find_gradients: Function, *arguments: Any) -> list[Pairs]:
    """Your loop calls `backpropagate` by name. Call `find_gradients` in its place, so that the
    loop uses whichever function it is handed."""
    return train_with_adam(backpropagate, *arguments)


@exercise(
    LESSON,
    probes=[
        Probe([0.9, 0.5, 0.6, 0.7], 2),
        Probe([0.9, 0.5, 0.6, 0.7, 0.4], 2),
        Probe([0.9, 0.5, 0.6, 0.4, 0.7, 0.3], 2),
        Probe([0.9, 0.4, 0.8, 0.7, 0.6, 0.5, 0.3], 3),
        Probe([0.9, 0.5, 0.6, 0.7, 0.8, 0.9, 0.2, 0.3], 2),
        Probe([0.9, 0.8, 0.7], 1, edge=True, note="patience never runs out"),
        Probe([3.0, 4.0], 4, edge=True, note="the first epoch is the best"),
        Probe([0.9, 0.5, 0.5, 0.5, 0.1], 2, edge=True, note="a tie is not an improvement"),
        Probe([2500.0, 1200.0, 1300.0, 1100.0, 1400.0], 2, edge=True, note="very large losses"),
        Probe([0.9, 0.5, 0.5, 0.4], 5, edge=True, note="patience outlasts the list"),
        Probe([0.4, 0.5, 0.3], 1, edge=True, note="patience runs out at once"),
        Probe([0.7], 1, edge=True, note="a single epoch"),
    ],
    hints=[
        "Walk through the losses with `enumerate`, remembering the position of the lowest so far.",
        "If the lowest is at `best`, then `epoch - best` epochs have passed without a new lowest. "
        "`break` when that reaches `patience`, and return `best` after the loop.",
    ],
    exact_type=True,
)
def early_stopping(losses: list[float], patience: int) -> int:
    """The position of the lowest loss seen before patience runs out."""
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        if epoch - best >= patience:
            break
    return best


def _stopping_but(fault: str, losses: list[float], patience: int) -> int:
    best = waited = epoch = 0
    for epoch in range(1, len(losses)):
        better = losses[epoch] < losses[epoch - 1 if fault == "previous" else best]
        best = epoch if better else best
        waited = waited + (not better) if fault == "no reset" or not better else 0
        if waited >= patience:
            break
    return epoch if fault == "last" else best


@mistake(early_stopping, "compared with the previous epoch")
def _(losses: list[float], patience: int) -> int:
    """Recovering a little from a bad epoch is no improvement. Compare each loss with the lowest
    so far, not with the one just before it."""
    return _stopping_but("previous", losses, patience)


@mistake(early_stopping, "count never reset")
def _(losses: list[float], patience: int) -> int:
    """Patience counts bad epochs in a row. Start counting again at each new lowest loss."""
    return _stopping_but("no reset", losses, patience)


@mistake(early_stopping, "first epoch counted as bad")
def _(losses: list[float], patience: int) -> int:
    """The first loss is compared with itself, fails to be lower, and so uses up some patience.
    Begin the comparisons at position 1."""
    return max(_stopping_but("", [losses[0], *losses], patience) - 1, 0)


def _mask_facts(function: Function, shape: tuple[int, int], rate: float) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    mask, following = (np.asarray(function(shape, rate, generator), float) for _ in range(2))
    repeated = function(shape, rate, np.random.default_rng(0))
    return {
        "shape": mask.shape,
        "share of zeros, to one decimal": round(float((mask == 0).mean()), 1),
        "other values": np.unique(mask[mask != 0])[:4],
        "every row or every column is the same": bool(rate)
        and mask.ndim == 2
        and bool((mask == mask[0]).all() or (mask == mask[:, :1]).all()),
        "the same seed gives the same mask": np.array_equal(mask, repeated),
        "the next call gives a new mask": not np.array_equal(mask, following),
    }


@exercise(
    LESSON,
    probes=[
        Probe((50, 60), 0.2),
        Probe((80, 40), 0.7),
        Probe((2, 3), 0.0, edge=True, note="a rate of 0 silences nothing"),
    ],
    hints=[
        "`generator.random(shape)` falls evenly between 0 and 1, so a share `rate` of it is below "
        "`rate`. Those are the units to silence.",
        "A comparison gives True and False, which count as 1 and 0. Divide them by the share kept.",
    ],
    observe=_mask_facts,
    exact_type=True,
)
def dropout_mask(shape: tuple[int, int], rate: float, generator: Any) -> Array:
    """Random multipliers: 0 with probability `rate`, and otherwise 1 / (1 - rate)."""
    kept = generator.random(shape) >= rate
    return kept / (1 - rate)


@mistake(dropout_mask, "generator not used")
def _(shape: tuple[int, int], rate: float, generator: Any) -> Array:
    """Draw from the `generator` that you were given. With a fixed seed of your own every step
    silences the same units, and with no seed a run cannot be repeated."""
    return (np.random.default_rng(0).random(shape) >= rate) / (1 - rate)


@mistake(dropout_mask, "generator not used")
def _(shape: tuple[int, int], rate: float, generator: Any) -> Array:
    return (np.random.default_rng().random(shape) >= rate) / (1 - rate)


@exercise(
    LESSON,
    probes=[
        Probe(np.array([0, 0, 1]), np.array([0, 1, 1]), 2),
        Probe(np.array([0, 0, 1, 2, 2, 2, 1]), np.array([0, 0, 1, 1, 1, 2, 0]), 3),
        Probe(np.array([0, 1]), np.array([1, 1]), 4, edge=True, note="some classes never appear"),
        Probe(np.zeros(300, dtype=int), np.ones(300, dtype=int), 2, edge=True, note="300 examples"),
        Probe(*np.ones((2, 300), dtype=np.uint8), 2, edge=True, note="300 labels that are bytes"),
        Probe(*np.array([[19, 14], [3, 18]], np.uint8), 20, edge=True, note="bytes, in 20 classes"),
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
        Probe(
            np.array([[1, 1, 0], [0, 0, 0], [0, 0, 1]]),
            edge=True,
            note="class 1 is predicted, but never appears",
        ),
    ],
    hints=[
        "`np.diag(counts)` holds the right answers for each class: the top of both fractions.",
        "`counts.sum(axis=0)` adds down each column: how often each class was predicted. "
        "`axis=1` adds along each row: how often it was the truth.",
        "Where a total is 0 the top is 0 as well, so dividing by `np.maximum(total, 1)` gives 0.",
    ],
    parts=("precision", "recall"),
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


@mistake(precision_and_recall, "zero divided by zero")
def _(counts: Array) -> tuple[Array, Array]:
    """A class that is never predicted, or never present, has a total of 0. Its result should be
    0, so keep both denominators from being 0."""
    return np.diag(counts) / counts.sum(axis=0), np.diag(counts) / counts.sum(axis=1)


@mistake(precision_and_recall, "zero divided by zero")
def _(counts: Array) -> tuple[Array, Array]:
    return precision_and_recall(counts)[0], np.diag(counts) / counts.sum(axis=1)
