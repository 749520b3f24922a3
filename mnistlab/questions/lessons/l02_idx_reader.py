"""Lesson 02: what a dtype makes of some bytes, and what a reader can and cannot notice."""

from random import Random

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.wording import written

LESSON = "02_idx_reader"


@question(LESSON)
def bytes_through_a_dtype(random: Random) -> Question:
    data = bytes([random.randint(0, 2), random.randint(1, 3), 0, random.randint(1, 3)])
    pairs = [data[:2], data[2:]]
    big = tuple(256 * first + second for first, second in pairs)
    little = tuple(256 * second + first for first, second in pairs)
    sign, answer, other, most = random.choice(
        [(">", big, little, "first"), ("<", little, big, "second")]
    )
    return Question(
        f"`data` holds the bytes `{data.hex(' ')}`. What values does "
        f'`np.frombuffer(data, "{sign}u2")` give? Type them with a comma and a space between.',
        answer,
        f"Take the bytes two at a time. In each pair the {most} counts 256s, and the other counts "
        f"ones. That gives {written(answer)}.",
        [
            Misconception(
                "the other byte order",
                other,
                f"With `{sign}`, the {most} byte of each pair is worth the most.",
            ),
            Misconception(
                "a value for each byte",
                tuple(data),
                "The 2 in the dtype means that it takes two bytes to make one value.",
            ),
            Misconception(
                "bytes simply added",
                tuple(map(sum, pairs)),
                "The two bytes of a pair are places, and one is worth 256 times the other.",
            ),
        ],
    )


@question(LESSON)
def damage_that_gets_through(random: Random) -> Question:
    count, height, width = random.choice([10, 20, 50]), *random.sample([4, 6, 8, 10], 2)
    claims = "The header is changed to say the shape"
    return Question(
        f"An IDX file holds bytes in the shape {count, height, width}. A reader checks the magic "
        "number, and that the file is exactly as long as its header promises. Which one of these "
        "accidents does it fail to notice?",
        f"{claims} {count, height // 2, width * 2}.",
        f"{height // 2} × {width * 2} is {height * width}, just as {height} × {width} is. The "
        "promise is kept to the byte, although every picture is scrambled.",
        [
            Misconception(
                "sizes added",
                f"{claims} {count, height - 1, width + 1}.",
                f"The sizes are multiplied. {height - 1} × {width + 1} is not {height * width}, so "
                "the length is wrong.",
            ),
            Misconception(
                "whole images go unmissed",
                f"Exactly one whole image, of {height * width} bytes, is cut from the end.",
                f"The header still promises {count} images, so the file is too short.",
            ),
            Misconception(
                "extra bytes are harmless",
                f"Exactly one whole image, of {height * width} bytes, is added to the end.",
                f"The header still promises {count} images, so the file is too long.",
            ),
        ],
    )


@question(LESSON)
def bytes_of_an_encoded_array(random: Random) -> Question:
    rows, columns = random.sample([2, 3, 5, 10], 2)
    name, bits = random.choice([("int", 16), ("int", 32), ("float", 32), ("float", 64)])
    values, itemsize = rows * columns, bits // 8
    return Question(
        f"An array of `{name}{bits}` has the shape ({rows}, {columns}). How many bytes long is the "
        "IDX file that holds it?",
        12 + values * itemsize,
        f"The magic number and two sizes take 12 bytes. Each value takes {bits} / 8 = {itemsize} "
        f"bytes, so the file has 12 + {values} × {itemsize} = {12 + values * itemsize}.",
        [
            Misconception(
                "a byte to a value",
                12 + values,
                f"That would do for uint8, but each of these values has {bits} bits.",
            ),
            Misconception(
                "bits for bytes",
                12 + values * bits,
                f"The {bits} in the name counts bits, and a byte holds 8 of them.",
            ),
            Misconception(
                "header left out",
                values * itemsize,
                "Those are the values. The magic number and the sizes come before them.",
            ),
            Misconception(
                "always 16 bytes of header",
                16 + values * itemsize,
                "A header of 16 bytes holds three sizes. This array has only two.",
            ),
        ],
    )
