import re
from functools import cache
from itertools import permutations, product

import numpy as np

import mnistlab as ml
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("10_inside_the_network")


def value_of(formula, a, b):
    return eval(formula, {"relu": lambda z: np.clip(z, 0, None), "a": a, "b": b})


@cache
def share_when_shuffled(units):
    data, order = ml.load().train.sample(11_000), np.random.default_rng(0).permutation(784)
    images = data.images.reshape(-1, 784)[:, order].reshape(-1, 28, 28)
    rest, new = ml.Dataset(images, data.labels).split(1000)
    ml.train(model := ml.MLP([784, units, 10]), rest, epochs=2)
    return np.mean(model.predict(new.images) == new.labels)


@solvers.of("what_shuffling_costs")
def _(seen):
    units, _, count = numbers_in(seen.text)
    right = share_when_shuffled(units) * count
    return min(seen.options, key=lambda it: abs(numbers_in(it)[0] - right))


@solvers.of("map_of_one_unit")
def _(seen):
    [formula] = re.findall(r"`(relu.*?)`", seen.text)
    rows = [[value_of(formula, a, b) for a in range(-3, 4)] for b in reversed(range(-3, 4))]
    return next(it for it in seen.options if it.values.tolist() == rows)


@solvers.of("four_units_at_a_point")
def _(seen):
    point = numbers_in(seen.text)
    return tuple(value_of(formula, *point) for formula in re.findall(r"`(relu.*?)`", seen.text))


@solvers.of("favourites_of_a_unit")
def _(seen):
    _, unit, *hidden = numbers_in(seen.text)
    return tuple(np.argsort(np.reshape(hidden, (4, 4)), axis=0)[:-3:-1, unit])


@solvers.of("how_far_a_sum_can_be_pushed")
def _(seen):
    *weights, size = numbers_in(seen.text)
    return max(np.dot(weights, changes) for changes in product([-size, 0, size], repeat=4))


@solvers.of("weights_to_match_a_shuffle")
def _(seen):
    weights, _, order = np.reshape(numbers_in(seen.text), (3, 4))
    image = np.array([1, 10, 100, 1000])
    return next(it for it in permutations(weights) if image[order] @ it == image @ weights)


TestQuestions = solvers.tests()
