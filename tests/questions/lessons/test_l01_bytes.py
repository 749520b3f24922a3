import re
import struct

import numpy as np

from tests.questions.support import Solvers, numbers_in

solvers = Solvers("01_bytes")


def bytes_in(seen):
    return bytes.fromhex(re.search("`(.*?)`", seen.text)[1])


@solvers.of("bits_to_a_number")
def _(seen):
    return np.packbits([int(bit) for bit in re.search("[01]{8}", seen.text)[0]])[0]


@solvers.of("hex_to_decimal")
def _(seen):
    return bytes_in(seen)[0]


@solvers.of("read_from_the_wrong_end")
def _(seen):
    return struct.unpack("<H", bytes_in(seen))[0]


@solvers.of("length_of_a_file")
def _(seen):
    shape = numbers_in(seen.text)
    return len(struct.pack(">3I", 0x0802, *shape) + np.zeros(shape, np.uint8).tobytes())


@solvers.of("offset_of_a_pixel")
def _(seen):
    header, height, width, *place, _ = numbers_in(seen.text)
    return header + np.ravel_multi_index(place, (100, height, width))


@solvers.of("picture_of_a_miscount")
def _(seen):
    side, length = numbers_in(seen.text)
    stored = np.append(seen.picture.values, np.zeros(side * side))
    drawn = np.lib.stride_tricks.sliding_window_view(stored, side)[::length][:side]
    return next(it for it in seen.options if np.array_equal(it.values, drawn))


TestQuestions = solvers.tests()
