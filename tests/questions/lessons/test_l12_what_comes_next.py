import ast
import re
import textwrap

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mnistlab.exercises.lessons.l12_what_comes_next import convolve
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("12_what_comes_next")


def slope_of(function):
    return (function(1e-4) - function(-1e-4)) / 2e-4


def code_in(seen):
    return textwrap.dedent(seen.text.split("\n\n")[-1])


def slope_for_w(code, text):
    given = {name: int(value) for name, value in re.findall(r"`(\w)` is (\d+)", text)}

    def y(nudge):
        exec(code, values := given | {"w": given["w"] + nudge})
        return values["y"]

    return slope_of(y)


@solvers.of("slope_of_a_value_used_twice")
def _(seen):
    return slope_for_w(seen.text.split("`")[1], seen.text)


@solvers.of("steps_on_the_tape")
def _(seen):
    return sum(isinstance(node, ast.BinOp) for node in ast.walk(ast.parse(code_in(seen))))


@solvers.of("gradient_through_a_fork")
def _(seen):
    return slope_for_w(code_in(seen), seen.text)


@solvers.of("map_of_a_stroke")
def _(seen):
    sums = convolve(seen.picture.values, np.reshape(numbers_in(seen.text)[-4:], (2, 2)))
    return next(it for it in seen.options if np.array_equal(it.values, sums))


@solvers.of("shape_of_a_map")
def _(seen):
    sizes = numbers_in(seen.text)
    return sliding_window_view(np.zeros(sizes[:2]), sizes[2:4]).shape[:2]


@solvers.of("gradient_of_a_shared_weight")
def _(seen):
    pixels, arriving = np.reshape(numbers_in(seen.text), (2, 3))
    return slope_of(lambda weight: convolve(pixels[None], np.array([[weight]]))[0] @ arriving)


@solvers.of("gradients_left_uncleared")
def _(seen):
    return slope_of(lambda weight: sum(weight * slope for slope in numbers_in(seen.text)))


TestQuestions = solvers.tests()
