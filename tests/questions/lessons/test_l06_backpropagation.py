from functools import cache

import numpy as np

from mnistlab.exercises.lessons import l06_backpropagation as lesson
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("06_backpropagation")


def slope_of(function, at):
    return (function(at + 1e-6) - function(at - 1e-6)) / 2e-6


@solvers.of("two_layers_as_one")
def _(seen):
    first, early, second, late = numbers_in(seen.text)
    x = np.arange(5)
    return tuple(np.polyfit(x, (x * first + early) * second + late, 1))


@solvers.of("graph_of_a_hidden_unit")
def _(seen):
    weight, bias, start, end = numbers_in(seen.text)
    outputs = [max(weight * t + bias, 0) for t in range(start, end + 1)]
    return next(it for it in seen.options if list(it.values) == outputs)


@solvers.of("slope_of_a_hidden_unit")
def _(seen):
    output, *weights, upper, lower = numbers_in(seen.text)
    return slope_of(lambda it: np.dot(it * np.array(weights), [upper, lower]), output)


@solvers.of("weights_behind_two_gates")
def _(seen):
    value, *rest = numbers_in(seen.text)
    weights, slopes = np.reshape(rest, (2, 2))
    return tuple(slope_of(lambda it: slopes * (value * it).clip(0), weights))


@solvers.of("shape_on_the_way_back")
def _(seen):
    pixels, _, _, _, *sizes, batch, number, _ = numbers_in(seen.text)
    layers = lesson.new_network([pixels, *sizes], np.random.default_rng(0))
    _, kept = lesson.forward(layers, np.zeros((batch, pixels)))
    (weights, _), (x, z) = layers[number - 1], kept[number - 1]
    return lesson.linear_backward(x, weights, z)[0].shape


@solvers.of("units_that_start_alike")
def _(seen):
    _, groups, copies = numbers_in(seen.text)
    generator = np.random.default_rng(0)
    (first, bias), (second, last) = lesson.new_network([5, groups, 3], generator)
    layers = [(first.repeat(copies, 1), bias.repeat(copies)), (second.repeat(copies, 0), last)]
    x, labels = generator.normal(size=(12, 5)), np.arange(12) % 3
    (trained, _), _ = lesson.train_with_sgd(layers, x, labels, 4, [0.1] * 3, generator)
    return len(np.unique(trained.round(6), axis=1).T)


@cache
def growth(inputs):
    """By how much weights of spread 1 multiply a signal that has come through ReLU."""
    generator = np.random.default_rng(0)
    signal, weights = generator.standard_normal((2, 2000, inputs))
    return (signal.clip(0) @ weights.T).std()


@solvers.of("spread_for_a_layer")
def _(seen):
    return 1 / round(growth(numbers_in(seen.text)[0]))


@solvers.of("steps_with_a_short_batch")
def _(seen):
    images, size, epochs = numbers_in(seen.text)
    x, generator = np.zeros(images), np.random.default_rng(0)
    return sum(len(lesson.minibatches(x, x, size, generator)) for _ in range(epochs))


@solvers.of("velocity_after_two_steps")
def _(seen):
    velocity, momentum, *slopes = numbers_in(seen.text)
    for slope in slopes:
        _, velocity = lesson.momentum_step(0, velocity, slope, 0.1, momentum)
    return velocity


TestQuestions = solvers.tests()
