from functools import cache

import numpy as np

import mnistlab as ml
from mnistlab.exercises.lessons import l06_backpropagation as network
from mnistlab.exercises.lessons import l07_debugging_and_evaluation as lesson
from tests.questions.support import Solvers, numbers_in, option_with

solvers = Solvers("07_debugging_and_evaluation")


def slope_of(function, at):
    return (function(at + 1e-6) - function(at - 1e-6)) / 2e-6


def gradients_without(gate, layers, x, labels):
    """The loss and the gradients, when the ReLU after layer number `gate` is forgotten."""
    logits, kept = network.forward(layers, x)
    kept[gate] = kept[gate][0], np.ones_like(kept[gate][1])
    return 0, network.backward(layers, kept, network.cross_entropy_gradient(logits, labels))


@cache
def score_with_a_bug(units):
    train, validation = ml.load().train.sample(14_000).split(1200)
    generator = np.random.default_rng(0)
    layers, _ = network.train_network(
        lambda *batch: gradients_without(0, *batch),
        network.new_network([784, units, 10], generator),
        *(train.features(), train.labels, generator, 3, 128, 0.1, 0),
    )
    logits, _ = network.forward(layers, validation.features())
    return (logits.argmax(axis=1) == validation.labels).mean()


@solvers.of("what_a_good_score_shows")
def _(seen):
    units, right, total = numbers_in(seen.text)
    return option_with(seen, "wrong" if score_with_a_bug(units) >= right / total else "All")


@solvers.of("fault_behind_a_curve")
def _(seen):
    losses, guessing = seen.picture.values, numbers_in(seen.text)[0]
    signs = {
        "scaled": losses[0] > 10 * guessing,
        "large": losses.max() > 3 * losses[0],
        "zero": np.ptp(losses) == 0,
        "small": (np.diff(losses) < 0).all() and losses[0] < 2 * losses[-1],
    }
    [word] = [word for word, is_shown in signs.items() if is_shown]
    return option_with(seen, word)


@solvers.of("layers_that_a_bug_reaches")
def _(seen):
    depth, _, below, _ = numbers_in(seen.text)
    generator = np.random.default_rng(0)
    batch = network.new_network([8] * (depth + 1), generator), np.eye(8), np.arange(8)
    pairs = zip(
        network.backpropagate(*batch)[1], gradients_without(below - 1, *batch)[1], strict=True
    )
    return sum(not np.allclose(right[0], wrong[0]) for right, wrong in pairs)


@solvers.of("first_step_of_adam")
def _(seen):
    weight, slope, rate = numbers_in(seen.text)
    return lesson.adam_step(weight, slope, 0, 0, 1, rate)[0]


@solvers.of("snapshot_to_keep")
def _(seen):
    patience, _, *losses = numbers_in(seen.text)
    return lesson.early_stopping(losses, patience)


@solvers.of("output_under_dropout")
def _(seen):
    output, rate = numbers_in(seen.text)
    return output * lesson.dropout_mask((100,), rate, np.random.default_rng(0)).max(), output


@solvers.of("precision_or_recall")
def _(seen):
    total, present, flagged, caught, _, _ = numbers_in(seen.text)
    labels = np.arange(total) < present
    called = np.roll(np.arange(total) < flagged, present - caught)
    counts = lesson.confusion_matrix(labels * 1, called * 1, 2)
    return lesson.precision_and_recall(counts)["recall" in seen.text][1]


@solvers.of("slope_through_sigmoids")
def _(seen):
    slope, depth, *_ = numbers_in(seen.text)

    def chain(value):
        for _ in range(depth):
            value = 1 / (1 + np.exp(-value)) - 0.5  # A bias keeps the next at its steepest.
        return slope * value

    return slope_of(chain, 0)


@solvers.of("mean_squared_error")
def _(seen):
    estimates, heights = np.reshape(numbers_in(seen.text), (2, 2))
    errors = estimates - heights
    return errors.var() + errors.mean() ** 2


@solvers.of("where_descent_settles")
def _(seen):
    [weight], losses = numbers_in(seen.text), seen.picture.values
    for _ in range(150):
        weight -= 0.02 * slope_of(lambda it: np.interp(it, range(len(losses)), losses), weight)
    return round(weight)


TestQuestions = solvers.tests()
