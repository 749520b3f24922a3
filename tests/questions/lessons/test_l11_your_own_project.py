import io
import re
from collections import Counter
from contextlib import suppress

import numpy as np

import mnistlab as ml
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("11_your_own_project")


@solvers.of("length_of_a_float_file")
def _(seen):
    header = bytes.fromhex(seen.text.splitlines()[-1])
    array = np.zeros((header[7], header[11]), re.search(r"float\d\d", seen.text)[0])
    ml.write_idx(file := io.BytesIO(), array)
    assert file.getvalue().startswith(header)
    return len(file.getvalue())


@solvers.of("product_from_the_shapes")
def _(seen):
    shapes = np.reshape(numbers_in(seen.text), (3, 2))
    arrays = dict(zip(["inputs", "weights", "grad"], map(np.ones, shapes), strict=True))
    wanted = arrays[seen.text.split()[-1].strip("?")]
    fitting = []
    for option in seen.options:
        with suppress(ValueError):
            fitting += [option] * (eval(option.strip("`"), dict(arrays)).shape == wanted.shape)
    [option] = fitting
    return option


@solvers.of("numbers_worth_keeping")
def _(seen):
    return ml.MLP(numbers_in(seen.text)[:3]).parameters.size


@solvers.of("a_step_with_decay")
def _(seen):
    weight, slope, rate, decay = numbers_in(seen.text)
    above, below = (slope * it + decay / 2 * it**2 for it in (weight + 0.5, weight - 0.5))
    return weight - rate * (above - below)


@solvers.of("a_test_that_is_fair")
def _(seen):
    """The plan that holds drawings back before it has made a copy of any."""
    [option] = [it for it in seen.options if "aside" in it.lower().partition("cop")[0]]
    return option


@solvers.of("the_score_to_beat")
def _(seen):
    groups = [[name] * int(count) for count, name in re.findall(r"(\d+) (\w+)", seen.text)]
    training, test = np.concatenate(groups[:3]), np.concatenate(groups[3:])
    [(answer, _)] = Counter(training).most_common(1)
    return np.sum(test == answer)


TestQuestions = solvers.tests()
