from functools import cache
from itertools import product

import numpy as np

import mnistlab as ml
from mnistlab.exercises.lessons import l09_your_handwriting as lesson
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("09_your_handwriting")


@cache
def shares_when_moved():
    rest, new = ml.load().train.split(1000)
    ml.train(model := ml.MLP([784, 128, 10]), rest.sample(10_000), epochs=2)
    moved = {"left": np.roll(new.images, -3, axis=2), "right": np.roll(new.images, 3, axis=2)}
    return {way: np.mean(model.predict(images) == new.labels) for way, images in moved.items()}


@solvers.of("what_a_move_costs")
def _(seen):
    count = numbers_in(seen.text)[2]
    share = shares_when_moved()["left" if "to the left" in seen.text else "right"]
    return min(seen.options, key=lambda it: abs(numbers_in(it)[0] - share * count))


@solvers.of("column_of_the_centre")
def _(seen):
    return np.repeat(np.arange(5), numbers_in(seen.text)[:5]).mean()


@solvers.of("move_to_the_centre")
def _(seen):
    centre, target = np.reshape(numbers_in(seen.text), (2, 2))
    return min(product(range(-9, 10), repeat=2), key=lambda it: np.hypot(*(centre + it - target)))


@solvers.of("picture_after_resizing")
def _(seen):
    old, new = numbers_in(seen.text)
    resized = np.repeat(seen.picture.values, new, axis=1)[:, ::old]
    return next(it for it in seen.options if np.array_equal(it.values, resized))


@solvers.of("size_after_scaling")
def _(seen):
    height, width, side = numbers_in(seen.text)[:3]
    image = np.pad(np.ones((height, width)), 20)
    return lesson.crop_to_ink(lesson.prepare_drawing(image, side)).shape


TestQuestions = solvers.tests()
