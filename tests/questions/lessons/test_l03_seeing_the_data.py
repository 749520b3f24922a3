import math

import numpy as np

from mnistlab.exercises.lessons.l03_seeing_the_data import tile_images
from tests.questions.support import Solvers, numbers_in, option_with

solvers = Solvers("03_seeing_the_data")


@solvers.of("corner_on_the_sheet")
def _(seen):
    height, width, columns, number, _ = numbers_in(seen.text)
    images = np.zeros((5 * columns, height, width))
    images[number] = 1
    return tuple(np.argwhere(tile_images(images, columns))[0])


@solvers.of("score_without_looking")
def _(seen):
    labels = np.repeat(range(3), numbers_in(seen.text)[:3])
    return max((labels == answer).mean() for answer in range(3))


@solvers.of("average_of_one_class")
def _(seen):
    numbers = numbers_in(seen.text)
    weights = [label == numbers[4] for label in numbers[:4]]
    return tuple(np.average(np.reshape(numbers[5:], (4, 2)), axis=0, weights=weights))


@solvers.of("which_images_for_the_job")
def _(seen):
    is_still_choosing = "want to keep" in seen.text
    return option_with(seen, "validation" if is_still_choosing else "test")


@solvers.of("squared_distance_by_hand")
def _(seen):
    numbers = numbers_in(seen.text)
    return math.dist(numbers[:3], numbers[3:]) ** 2


TestQuestions = solvers.tests()
