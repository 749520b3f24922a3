"""Lesson 09: what a move costs, and centring and resizing on a few pixels."""

from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import written

LESSON = "09_your_handwriting"


@question(LESSON)
def what_a_move_costs(random: Random) -> Question:
    count = random.choice([200, 400, 500, 600, 800, 1000, 2000])
    return Question(
        f"A network like lesson 6's has learned from digits that were all in the middle of their "
        f"images. It reads about {round(0.96 * count)} of {count} new ones correctly. You slide "
        f"each of those 3 pixels to the {random.choice(['left', 'right'])}, which a person would "
        "hardly notice. Roughly how many will it read now?",
        f"About {count // 2}",
        "About half. The network has a separate weight for each pixel, and a stroke is only two "
        "or three pixels wide. After the move, much of the ink falls on other weights.",
        [
            Misconception(
                "it sees shapes",
                f"About {round(0.95 * count)}",
                "You see a shape wherever it is. The network knows only which pixels have ink.",
            ),
            Misconception(
                "nothing is left",
                f"About {count // 10}",
                "That would be pure guessing. Some ink still lands where that digit often has it, "
                "as when a level stroke slides along itself.",
            ),
        ],
    )


@question(LESSON)
def column_of_the_centre(random: Random) -> Question:
    columns = sorted(random.sample(range(5), 2))
    inks = random.choice([(1, 3), (3, 1), (1, 4), (4, 1), (2, 8), (6, 2), (3, 7)])
    totals = [dict(zip(columns, inks, strict=True)).get(column, 0) for column in range(5)]
    moment = columns[0] * inks[0] + columns[1] * inks[1]
    centre = moment / sum(inks)
    return Question(
        f"From left to right, the columns of an image hold this much ink: {written(totals)}. "
        "Counting the columns from 0, at which column is its centre of mass? It need not be a "
        "whole number.",
        centre,
        f"Count each column as often as it has ink, and divide by all the ink: ({columns[0]} × "
        f"{inks[0]} + {columns[1]} × {inks[1]}) / {sum(inks)} = {written(centre)}.",
        [
            Misconception(
                "ink not weighed",
                sum(columns) / 2,
                "That is half way between the two. The heavier column pulls the centre towards it.",
            ),
            Misconception("counted from 1", centre + 1, "The leftmost column is number 0."),
            Misconception(
                "not divided", moment, "That is the total. An average divides it by all the ink."
            ),
            Misconception(
                "the heaviest column",
                totals.index(max(totals)),
                "That column has the most ink, but the other one pulls too.",
            ),
        ],
    )


@question(LESSON)
def move_to_the_centre(random: Random) -> Question:
    row, column = (
        place + random.choice([0.2, 0.3, 0.7]) for place in random.sample(range(9, 19), 2)
    )
    down, right = round(14 - row), round(14 - column)
    return Question(
        f"A digit's centre of mass is at row {written(row)}, column {written(column)}. By how many "
        "whole pixels must it move down, and how many to the right, to come nearest to row 14, "
        "column 14? Type the two numbers, with a minus for up or left.",
        (down, right),
        f"Where it should be, minus where it is: {written((14 - row, 14 - column))}. The nearest "
        f"whole numbers are {written((down, right))}.",
        [
            Misconception(
                "subtracted the other way",
                (-down, -right),
                "That moves it further out. Subtract where it is from where it should be.",
            ),
            Misconception(
                "down and right swapped",
                (right, down),
                "Moving down changes the row, and moving right changes the column.",
            ),
            Misconception(
                "fractions dropped",
                (int(14 - row), int(14 - column)),
                "Round to the nearest whole number. A move of 2.8 is nearer to 3 than to 2.",
            ),
        ],
    )


@question(LESSON)
def picture_after_resizing(random: Random) -> Question:
    shades = random.sample([0, 1, 2, 3], 3)
    image, width = np.array([shades]), random.choice([4, 5, 7])
    places = [column * 3 // width for column in range(width)]
    spread = np.zeros((1, width))
    spread[0, [column * width // 3 for column in range(3)]] = shades
    return Question(
        f"This image is one row of 3 pixels. It is resized to {width} pixels by the "
        "nearest-neighbour rule: to find where a new column looks, multiply its number by the old "
        "width, divide by the new width, and drop the fraction. Which picture is the result?",
        Picture(image[:, places]),
        f"Counting from 0, the new columns look at the old columns {written(places)}.",
        [
            Misconception(
                "old pixels sent forwards",
                Picture(spread),
                "Sending each old pixel to a new place leaves black holes. Work backwards, so that "
                "every new pixel looks somewhere.",
            ),
            Misconception(
                "the image repeated",
                Picture(image[:, np.arange(width) % 3]),
                "Resizing repeats single pixels where they stand, and never starts again.",
            ),
            Misconception(
                "fractions rounded up",
                Picture(image[:, np.ceil(np.arange(width) * 3 / width).astype(int).clip(max=2)]),
                f"Drop the fraction. New column 1 looks at 3 / {width}, which is in old column 0.",
            ),
        ],
        picture=Picture(image, "Before"),
    )


@question(LESSON)
def size_after_scaling(random: Random) -> Question:
    long = random.choice([5, 8, 10, 16, 25])
    short = random.choice([side for side in range(2, long) if side * 20 % long == 0])
    way = random.choice([1, -1])  # Tall, or wide.
    height, width = (long, short)[::way]
    scale = 20 / long
    return Question(
        f"A cropped digit has {height} rows and {width} columns. It is scaled, with its "
        "proportions kept, so that its longer side is 20. What is its new shape? Type the rows "
        "and the columns, such as (2, 7).",
        (20, short * 20 // long)[::way],
        f"The scale is 20 / {long} = {written(scale)}, for both sides. So the shorter becomes "
        f"{short} × {written(scale)} = {written(short * scale)}.",
        [
            Misconception("made square", (20, 20), "That would fatten a 1 into a block."),
            Misconception(
                "one side scaled", (20, short)[::way], "Both sides change, by the same scale."
            ),
            Misconception(
                "the same amount added",
                (20, short + 20 - long)[::way],
                "Adding the same to both sides changes the proportions. Multiply instead.",
            ),
        ],
    )
