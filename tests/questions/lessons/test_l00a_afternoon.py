import numpy as np

import mnistlab as ml
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("00a_afternoon")


def slope_of(function, at):
    return (function(at + 1e-6) - function(at - 1e-6)) / 2e-6


@solvers.of("where_an_image_begins")
def _(seen):
    header, rows, columns, number, _ = numbers_in(seen.text)
    return header + np.ravel_multi_index((number, 0, 0), (100, rows, columns))


@solvers.of("bytes_as_a_picture")
def _(seen):
    return next(it for it in seen.options if list(it.values.flat) == numbers_in(seen.text))


@solvers.of("one_neuron_votes")
def _(seen):
    numbers = numbers_in(seen.text)
    return np.dot(numbers[:3], numbers[4:]) + numbers[3]


@solvers.of("shape_of_the_scores")
def _(seen):
    sizes = numbers_in(seen.text)
    return (np.zeros(sizes[:2]) @ np.zeros(sizes[2:4])).shape


@solvers.of("scores_to_shares")
def _(seen):
    numbers = numbers_in(seen.text)
    return ml.nn.softmax(np.array([numbers[:3]], float))[0, numbers.index(numbers[5])]


@solvers.of("which_way_is_down")
def _(seen):
    weight, slope, rate = numbers_in(seen.text)
    return min([weight + rate * slope, weight - rate * slope], key=lambda it: slope * it)


@solvers.of("blame_for_each_score")
def _(seen):
    *shares, label = numbers_in(seen.text)[3:]

    def loss(nudge, place):
        powers = np.exp(np.log(shares) + nudge * np.eye(3)[place])
        return -np.log(powers[label] / powers.sum())

    return tuple(slope_of(lambda it, place=place: loss(it, place), 0) for place in range(3))


@solvers.of("blame_for_a_weight")
def _(seen):
    pixel, weight, slope = numbers_in(seen.text)
    return slope_of(lambda it: slope * (pixel * it), weight)


@solvers.of("back_through_the_gates")
def _(seen):
    inputs, slopes = np.reshape(numbers_in(seen.text), (2, 3))
    return tuple(slope_of(lambda it: slopes * it.clip(0), inputs))


@solvers.of("steps_in_an_epoch")
def _(seen):
    images, size, epochs = numbers_in(seen.text)
    return sum(1 for _ in range(epochs) for _ in range(0, images, size))


TestQuestions = solvers.tests()
