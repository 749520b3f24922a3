"""Lesson 01: reading bytes, and counting through a file, by hand."""

from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture

LESSON = "01_bytes"


@question(LESSON)
def bits_to_a_number(random: Random) -> Question:
    places = sorted(random.sample(range(7), 3), reverse=True)
    worths = [2**place for place in places]
    bits = f"{sum(worths):08b}"
    return Question(
        f"A byte holds the bits {bits}. What number is that?",
        sum(worths),
        "From the right, the places are worth 1, 2, 4, 8 and so on. Those that hold a 1 make "
        f"{' + '.join(map(str, worths))} = {sum(worths)}.",
        [
            Misconception(
                "read from the left",
                int(bits[::-1], 2),
                "As in ordinary numbers, the place on the right is worth the least.",
            ),
            Misconception(
                "places start at 2", 2 * sum(worths), "The place on the right is worth 1, not 2."
            ),
            Misconception(
                "places worth 1, 2, 3",
                sum(place + 1 for place in places),
                "Each place is worth twice the one on its right: 1, 2, 4, 8, and so on.",
            ),
        ],
    )


@question(LESSON)
def hex_to_decimal(random: Random) -> Question:
    sixteens, ones = random.randint(1, 6), random.randint(10, 15)
    byte = 16 * sixteens + ones
    return Question(
        f"A byte is written in hex as `{byte:x}`. What is it in decimal?",
        byte,
        f"`{ones:x}` is {ones}, and the first digit counts sixteens: {sixteens} × 16 + {ones} = "
        f"{byte}.",
        [
            Misconception(
                "tens for sixteens",
                10 * sixteens + ones,
                "In hex, the first digit counts sixteens, and not tens.",
            ),
            Misconception(
                "letters start at 11", byte + 1, "The letters follow straight after 9, so a is 10."
            ),
            Misconception(
                "digits swapped",
                16 * ones + sixteens,
                "The digit on the left counts the sixteens, and the one on the right the ones.",
            ),
        ],
    )


@question(LESSON)
def read_from_the_wrong_end(random: Random) -> Question:
    first, second = random.randint(1, 4), random.randint(1, 9)
    return Question(
        f"A file holds a big-endian number in the two bytes `{first:02x} {second:02x}`. A program "
        "reads them as little-endian by mistake. What number does it get?",
        256 * second + first,
        f"Little-endian, the last byte is worth the most: {second} × 256 + {first} = "
        f"{256 * second + first}. The file meant {256 * first + second}.",
        [
            Misconception(
                "read big-endian",
                256 * first + second,
                "That is what the file meant. To the program, the last byte is worth the most.",
            ),
            Misconception(
                "hex digits reversed too",
                16 * (256 * second + first),
                "Only the bytes change places. The two digits within each byte stay in order.",
            ),
            Misconception(
                "a byte worth 16",
                16 * second + first,
                "A byte has 256 values, so each place is worth 256 times the next.",
            ),
            Misconception(
                "a byte worth 255",
                255 * second + first,
                "With 0, a byte has 256 values, so the next place is worth 256.",
            ),
        ],
    )


@question(LESSON)
def length_of_a_file(random: Random) -> Question:
    records, size = random.choice([5, 10, 20, 100]), random.randint(3, 9)
    values = records * size
    return Question(
        f"An unpacked IDX file holds uint8 values in the shape ({records}, {size}). How many bytes "
        "long is the whole file?",
        12 + values,
        f"The magic number takes 4 bytes, and each of the two sizes takes 4 more. Then come "
        f"{records} × {size} values of one byte each: 12 + {values} = {12 + values}.",
        [
            Misconception("header left out", values, "That is the body. The header comes first."),
            Misconception(
                "always 16 bytes of header",
                16 + values,
                "A header of 16 bytes holds three sizes. This file has only two.",
            ),
            Misconception(
                "magic number left out",
                8 + values,
                "The sizes take 8 bytes, and the 4 bytes of the magic number come before them.",
            ),
            Misconception(
                "four bytes to a value",
                12 + 4 * values,
                "Each size takes four bytes, but a uint8 value takes only one.",
            ),
        ],
    )


@question(LESSON)
def offset_of_a_pixel(random: Random) -> Question:
    height, width = random.sample([4, 5, 6, 10], 2)
    image, row, column = random.randint(2, 5), random.randint(1, 3), random.randint(1, 3)
    earlier = image * height * width
    offset = 16 + earlier + row * width + column
    return Question(
        f"An IDX file has a header of 16 bytes, and then images that are {height} pixels high and "
        f"{width} wide. At what offset is the pixel of image {image}, row {row}, column {column}? "
        "Everything is counted from 0.",
        offset,
        f"Add up the header, the earlier images, the earlier rows and the earlier pixels: 16 + "
        f"{image} × {height * width} + {row} × {width} + {column} = {offset}.",
        [
            Misconception("header left out", offset - 16, "The header comes before every image."),
            Misconception(
                "height for width",
                16 + earlier + row * height + column,
                f"A row is as long as the image is wide, so each takes {width} bytes.",
            ),
            Misconception(
                "column by column",
                16 + earlier + column * height + row,
                "The file goes along each row in turn, as you read, and not down the columns.",
            ),
            Misconception(
                "images counted from 1",
                offset - height * width,
                f"The first image is number 0, so {image} images come before number {image}.",
            ),
        ],
    )


@question(LESSON)
def picture_of_a_miscount(random: Random) -> Question:
    side = random.choice([7, 8, 9])
    image = np.zeros((side, side))
    image[:3, random.choice([2, 3])] = 1
    length = side + random.choice([-1, 1])

    def cut(step: int) -> Picture:
        stored = np.concatenate([image.ravel(), np.zeros(2 * side)])
        return Picture([stored[row * step :][:side] for row in range(side)])

    how, way = ("late", "left") if length > side else ("early", "right")
    return Question(
        f"The rows of this image are stored end to end, {side} bytes each. A program finds the top "
        f"row correctly, but then starts each row {length} bytes after the start of the one "
        "before. Which picture does it draw?",
        cut(length),
        f"The second row starts one byte too {how}, so its ink appears one pixel to the {way}. "
        "The third is out by two, and so the stroke slants.",
        [
            Misconception(
                "slanted the other way",
                cut(2 * side - length),
                f"When a row starts too {how}, its ink moves to the {way}.",
            ),
            Misconception(
                "shifted once",
                Picture(np.roll(image, side - length)),
                "The top row is right, and the error grows by one byte with each row after it.",
            ),
            Misconception(
                "no harm done",
                Picture(image),
                "Nothing in the file marks the end of a row, so nothing puts the program right.",
            ),
        ],
        picture=Picture(image, "the image"),
    )
