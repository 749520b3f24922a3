"""Lesson 03: averages, distances and fair tests, on a handful of pixels."""

from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.wording import table, term, written

LESSON = "03_seeing_the_data"


@question(LESSON)
def corner_on_the_sheet(random: Random) -> Question:
    height, width = random.sample([5, 10, 20], 2)
    columns = random.randint(3, 6)
    down, across = random.randint(1, 3), random.randrange(1, columns)
    number = down * columns + across
    return Question(
        f"Images that are {height} pixels high and {width} wide are pasted onto a sheet in reading "
        f"order, {columns} to a row. At which row and column of pixels is the top left corner of "
        f"image {number}? Count everything from 0, and type two numbers, the row first.",
        (down * height, across * width),
        f"{number} // {columns} = {down} and {number} % {columns} = {across}. So the corner is "
        f"{down} × {height} = {down * height} pixels down, and {across} × {width} = "
        f"{across * width} across.",
        [
            Misconception(
                "images for pixels",
                (down, across),
                "That counts whole images. Each takes up its height and its width in pixels.",
            ),
            Misconception(
                "// and % swapped",
                (across * height, down * width),
                "`//` counts the full rows above the image, and `%` the images to its left.",
            ),
            Misconception(
                "height and width swapped",
                (down * width, across * height),
                "Going down passes the images' height, and going across passes their width.",
            ),
            Misconception(
                "counted from 1",
                (down * height, (across - 1) * width),
                f"The first image is number 0, so {number} images come before this one.",
            ),
        ],
    )


@question(LESSON)
def score_without_looking(random: Random) -> Question:
    total = random.choice([20, 50, 200])
    tenths = random.choice([(6, 3, 1), (7, 2, 1), (8, 1, 1), (6, 2, 2)])
    counts = [part * total // 10 for part in random.sample(tenths, 3)]
    most = max(counts)
    return Question(
        f"A dataset has three classes, with {counts[0]}, {counts[1]} and {counts[2]} images. A "
        "program knows those counts, but never looks at an image. What is the largest share, from "
        "0 to 1, that it can be sure to get right?",
        most / total,
        f"It can always answer with the commonest class, which is right for {most} / {total} = "
        f"{written(most / total)} of them. A score is impressive only if it is well above that.",
        [
            Misconception(
                "one in three",
                1 / 3,
                "That is what a random guess gets on average. It can do better, because the "
                "classes are not equally common.",
            ),
            Misconception(
                "count for share", most, "That is how many. Divide by the number of images."
            ),
            Misconception(
                "nothing without looking",
                0,
                "If it gives the same answer every time, it is right for all of that class.",
            ),
        ],
        places=2,
    )


@question(LESSON)
def average_of_one_class(random: Random) -> Question:
    images = np.reshape(random.choices(range(0, 10, 2), k=8), (4, 2))
    labels, label = np.array(random.sample([0, 0, 1, 1], 4)), random.randrange(2)
    chosen = images[labels == label]
    return Question(
        f"Here are four images of two pixels each, one in each row. From the top, their labels are "
        f"{written(labels)}. What is the average image of class {label}? Type its two pixels, with "
        f"a comma between.\n\n{table(images)}",
        tuple(chosen.mean(axis=0).tolist()),
        f"The images of that class are {written(chosen[0])} and {written(chosen[1])}. Averaging "
        f"their first pixels, and then their second, gives {written(chosen.mean(axis=0))}.",
        [
            Misconception(
                "each image averaged",
                tuple(chosen.mean(axis=1).tolist()),
                "Those are each image's own average. Average the same pixel in different images.",
            ),
            Misconception(
                "every class included",
                tuple(images.mean(axis=0).tolist()),
                f"That is the average of all four. Use only the images whose label is {label}.",
            ),
            Misconception(
                "sum for mean",
                tuple(chosen.sum(axis=0).tolist()),
                "Those are the totals. Divide by the number of images in the class.",
            ),
        ],
    )


@question(LESSON)
def which_images_for_the_job(random: Random) -> Question:
    ideas = random.choice(["ways to scale the pixels", "ways to measure distance", "classifiers"])
    count = random.choice([3, 5, 8, 12, 20])
    training, validation, test = (f"the {it} images" for it in ("training", "validation", "test"))
    job, answer, working = random.choice(
        [
            (
                f"You have thought of {count} {ideas}, and want to keep the best. Which images "
                "should you compare them on?",
                validation,
                "The validation images are new to every idea, and may be used again and again.",
            ),
            (
                f"You tried {count} {ideas}, and kept the best. Which images will tell you "
                "honestly how well it reads new handwriting?",
                test,
                "Only the test images played no part in either the learning or the choosing.",
            ),
        ]
    )
    wrong = [
        Misconception(
            "judged on what it learned from",
            training,
            "A method has learned from those, so it can do well on them by memory alone.",
        ),
        Misconception(
            "judged on what chose it",
            validation,
            "The winner was chosen for doing well on those, partly by luck, so they flatter it.",
        ),
        Misconception(
            "chosen on the test",
            test,
            "Choosing by those fits your choice to them, and leaves nothing for an honest exam.",
        ),
    ]
    return Question(job, answer, working, [it for it in wrong if it.answer != answer])


@question(LESSON)
def squared_distance_by_hand(random: Random) -> Question:
    image, mean = random.sample(range(7), 3), random.sample(range(7), 3)
    gaps = [a - b for a, b in zip(image, mean, strict=True)]
    squared = sum(gap**2 for gap in gaps)
    return Question(
        f"An image has the three pixels {written(image)}, and the mean of a class is "
        f"{written(mean)}. What is the squared distance between them?",
        squared,
        f"The differences are {written(gaps)}. Square each, and add up: "
        f"{' + '.join(f'{term(gap)}²' for gap in gaps)} = {squared}.",
        [
            Misconception(
                "added before squaring",
                sum(gaps) ** 2,
                "Adding first lets the differences cancel. Square each one, and then add.",
            ),
            Misconception(
                "not squared",
                sum(map(abs, gaps)),
                "Those are the sizes of the differences, added up. Square each one first.",
            ),
            Misconception(
                "a negative square",
                sum(gap * abs(gap) for gap in gaps),
                "The square of a negative number is positive.",
            ),
        ],
    )
