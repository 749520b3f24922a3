import numpy as np

from mnistlab.exercises.lessons.l04_scores_and_loss import cross_entropy, linear
from mnistlab.exercises.lessons.l05_gradients import (
    linear_backward,
    numeric_gradient,
    numeric_slope,
)
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("05_gradients")


@solvers.of("price_of_every_slope")
def _(seen):
    pixels, classes, _ = numbers_in(seen.text)
    multiplications = []

    class Counted(np.ndarray):
        def __matmul__(self, other):
            multiplications.append(self.size * other.shape[1])
            return super().__matmul__(other)

    x, weights = np.ones((2, pixels)).view(Counted), np.ones((pixels, classes))
    linear_backward(x, weights, linear(x, weights, 0))
    units = sum(multiplications) / multiplications[0]
    return next(it for it in seen.options if numbers_in(it) == [units])


@solvers.of("slope_from_two_losses")
def _(seen):
    numbers = numbers_in(seen.text)
    return np.polyfit(numbers[1:4:2], numbers[0:4:2], 1)[0]


@solvers.of("picture_of_a_descent")
def _(seen):
    start, rate = numbers_in(seen.text)
    path = [start]
    for _ in range(4):
        path.append(path[-1] - rate * numeric_slope(np.square, path[-1]))
    return next(it for it in seen.options if np.allclose(it.values, path))


@solvers.of("slopes_of_three_pieces")
def _(seen):
    times, plus, u, _ = numbers_in(seen.text)
    pieces = lambda it: times * it + plus, np.exp, np.log
    return tuple(round(numeric_slope(piece, u), 2) for piece in pieces)


@solvers.of("slopes_along_a_chain")
def _(seen):
    times, plus, x, *_ = numbers_in(seen.text)
    return numeric_slope(lambda it: np.log(times * it + plus), x)


@solvers.of("slopes_across_routes")
def _(seen):
    to_u, to_v, from_u, from_v = numbers_in(seen.text)
    return round(numeric_slope(lambda x: from_u * (to_u * x) + from_v * (to_v * x), 1), 6)


def slopes_for_scores(powers, labels):
    return numeric_gradient(lambda it: cross_entropy(it, np.array(labels)), np.log(powers))


@solvers.of("routes_from_a_score")
def _(seen):
    *powers, label = numbers_in(seen.text)[3:]
    return slopes_for_scores([powers], [label])[0, label]


@solvers.of("probability_minus_target")
def _(seen):
    *shares, label = numbers_in(seen.text)[3:]
    return tuple(slopes_for_scores([shares], [label])[0])


@solvers.of("one_score_in_a_batch")
def _(seen):
    images, classes, share = numbers_in(seen.text)
    row = [share] + [(1 - share) / (classes - 1)] * (classes - 1)
    return slopes_for_scores([row] * images, [0] * images)[0, 0]


def nudged(loss, at):
    return numeric_gradient(loss, np.array(at)).round(6)


@solvers.of("slopes_for_one_neuron")
def _(seen):
    *parameters, first, second, arriving = numbers_in(seen.text)
    return tuple(nudged(lambda it: arriving * linear([first, second], it[:2], it[2]), parameters))


@solvers.of("slope_for_an_input")
def _(seen):
    value, *numbers = numbers_in(seen.text)
    return nudged(lambda x: linear(x, np.array([numbers[:2]]), 0) @ numbers[2:], [value])[0]


@solvers.of("slope_for_a_shared_weight")
def _(seen):
    weight, *numbers = numbers_in(seen.text)
    rows = np.reshape(numbers, (2, 2))
    return nudged(lambda it: linear(rows[:, :1], it, 0) @ rows[:, 1], [weight])[0]


@solvers.of("product_for_the_inputs")
def _(seen):
    generator = np.random.default_rng(0)
    x, weights, grad_output = map(generator.random, np.reshape(numbers_in(seen.text), (3, 2)))
    arrays = {"x": x, "weights": weights, "grad_output": grad_output}
    nudge = generator.random(x.shape)
    slope = numeric_slope(lambda it: ((x + it * nudge) @ weights * grad_output).sum(), 0)

    def foretells_the_change(option):
        try:
            return np.isclose((eval(option.strip("`"), arrays) * nudge).sum(), slope)
        except ValueError:  # The shapes do not fit.
            return False

    [option] = filter(foretells_the_change, seen.options)
    return option


TestQuestions = solvers.tests()
