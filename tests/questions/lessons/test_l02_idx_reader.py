import math
import re
import struct

import numpy as np

from mnistlab.exercises.lessons.l02_idx_reader import encode_idx, parse_idx
from tests.questions.support import Solvers, numbers_in

solvers = Solvers("02_idx_reader")


@solvers.of("bytes_through_a_dtype")
def _(seen):
    _, digits, call = re.findall("`(.*?)`", seen.text)
    return tuple(eval(call, {"np": np, "data": bytes.fromhex(digits)}))


@solvers.of("damage_that_gets_through")
def _(seen):
    shape = numbers_in(seen.text)

    def is_accepted(accident):
        sizes, length = shape, math.prod(shape)
        if "header" in accident:
            sizes = numbers_in(accident)
        else:
            length += numbers_in(accident)[0] * (1 if "added" in accident else -1)
        try:
            parse_idx(struct.pack(">4I", 2051, *sizes) + bytes(length))
        except ValueError:
            return False
        return True

    [unnoticed] = filter(is_accepted, seen.options)
    return unnoticed


@solvers.of("bytes_of_an_encoded_array")
def _(seen):
    return len(encode_idx(np.zeros(numbers_in(seen.text), re.search("`(.*?)`", seen.text)[1])))


TestQuestions = solvers.tests()
