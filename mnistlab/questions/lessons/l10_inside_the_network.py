"""Lesson 10: one unit on a plane, its favourites, small pushes, and shuffled pixels."""

from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import table, written

LESSON = "10_inside_the_network"


@question(LESSON)
def what_shuffling_costs(random: Random) -> Question:
    count, units = random.choice([200, 400, 500, 1000, 2000]), random.choice([64, 100, 128])
    return Question(
        f"A network with {units} hidden units reads about {round(0.95 * count)} of {count} new "
        "digits correctly. You shuffle the pixels of every image, old and new, all in the same "
        "way, so that no person could read a single one. Then you train a fresh network on the "
        "shuffled images. Roughly how many of the new ones will it read?",
        f"About {round(0.95 * count)}",
        "As many as before. Each pixel still has an input and weights of its own, and a weighted "
        "sum does not care about the order of its terms.",
        [
            Misconception(
                "it needs shapes",
                f"About {count // 10}",
                "You need the strokes, but this network never knew which pixels were neighbours.",
            ),
            Misconception(
                "some of it is lost",
                f"About {round(0.6 * count)}",
                "Nothing is lost. Every image is shuffled alike, so each input always carries the "
                "same pixel.",
            ),
        ],
    )


@question(LESSON)
def map_of_one_unit(random: Random) -> Question:
    name, other = random.sample("ab", 2)
    sign, bias = random.choice([1, -1]), random.choice([-2, -1, 1, 2])
    a, b = np.meshgrid(np.arange(-3, 4), np.arange(3, -4, -1))
    used, unused = (a, b) if name == "a" else (b, a)
    formula = f"{'-' if sign < 0 else ''}{name} {'-' if bias < 0 else '+'} {abs(bias)}"
    return Question(
        f"A unit gives `relu({formula})`. In each map, `a` runs from −3 on the left to 3 on the "
        "right, and `b` from −3 at the bottom to 3 at the top. Black is 0, and whiter is larger. "
        "Which map is this unit's?",
        Picture(np.maximum(sign * used + bias, 0)),
        f"Its sum is 0 where `{name}` is {written(-sign * bias)}, and positive where `{name}` is "
        f"{'more' if sign > 0 else 'less'} than that. On the other side, ReLU makes it 0.",
        [
            Misconception(
                "the wrong side",
                Picture(np.maximum(-sign * used - bias, 0)),
                "The line is right, but that is the side on which the sum is negative.",
            ),
            Misconception(
                "the bias the wrong way",
                Picture(np.maximum(sign * used - bias, 0)),
                f"Try `{name}` = 0, in the middle. There the unit gives {max(bias, 0)}.",
            ),
            Misconception(
                "the other input",
                Picture(np.maximum(sign * unused + bias, 0)),
                f"That one changes with `{other}`, which this unit ignores.",
            ),
        ],
    )


@question(LESSON)
def four_units_at_a_point(random: Random) -> Question:
    a, b = (size * random.choice([1, -1]) for size in random.sample([0.25, 0.5, 1, 1.5, 2], 2))
    sums = a, -a, b, -b
    outputs = tuple(max(value, 0) for value in sums)
    return Question(
        "Four units give `relu(a)`, `relu(-a)`, `relu(b)` and `relu(-b)`. What does each give at "
        f"the point where `a` is {written(a)} and `b` is {written(b)}? Type four numbers, with "
        "commas.",
        outputs,
        f"Their sums are {written(sums)}, and ReLU leaves {written(outputs)}. Those add up to "
        f"{written(sum(outputs))}, which is |a| + |b|.",
        [
            Misconception("no ReLU", sums, "Those are the sums. ReLU turns negative ones into 0."),
            Misconception(
                "signs dropped",
                tuple(abs(value) for value in sums),
                "ReLU does not drop a minus sign. It turns the whole number into 0.",
            ),
            Misconception(
                "a minus always silenced",
                (max(a, 0), 0, max(b, 0), 0),
                "Minus a negative number is positive, so ReLU lets it through.",
            ),
        ],
    )


@question(LESSON)
def favourites_of_a_unit(random: Random) -> Question:
    hidden, unit = np.reshape(random.sample(range(20), 16), (4, 4)), random.randrange(4)
    column = hidden[:, unit].tolist()
    ranked = sorted(range(4), key=lambda image: -column[image])
    by_row = sorted(range(4), key=lambda other: -hidden[unit, other])
    return Question(
        "This table of activations has a row for each image and a column for each unit, both "
        f"counted from 0. Which two images give unit {unit} its largest activations? Type their "
        f"numbers, the best first.\n\n{table(hidden.tolist())}",
        tuple(ranked[:2]),
        f"Column {unit} holds {written(column)}. Its largest is in row {ranked[0]}, and the next "
        f"in row {ranked[1]}.",
        [
            Misconception(
                "a row for a column", tuple(by_row[:2]), "A row is one image. A unit is a column."
            ),
            Misconception(
                "values for positions",
                tuple(column[image] for image in ranked[:2]),
                "Those are the activations. To show the images, we need the rows that hold them.",
            ),
            Misconception(
                "the smallest first",
                (ranked[3], ranked[2]),
                "Sorting puts the smallest first, so those are the two that it likes least.",
            ),
        ],
    )


@question(LESSON)
def how_far_a_sum_can_be_pushed(random: Random) -> Question:
    signs, size = random.sample([1, 1, -1, -1], 4), random.choice([0.1, 0.2])
    weights = [sign * random.randint(1, 5) for sign in signs]
    total = sum(map(abs, weights))
    return Question(
        f"A unit has the weights {written(weights)}, and its four pixels are all mid-grey. You may "
        f"change each pixel by as much as {size}, up or down. By how much, at most, can you raise "
        "its weighted sum?",
        size * total,
        "Raise the pixels whose weights are positive, and lower the others. Then every change "
        f"helps: {size} × ({' + '.join(str(abs(it)) for it in weights)}) = "
        f"{written(size * total)}.",
        [
            Misconception(
                "every pixel raised",
                size * sum(weights),
                "Raising a pixel with a negative weight lowers the sum. Lower that pixel instead.",
            ),
            Misconception(
                "negative weights left alone",
                size * sum(max(weight, 0) for weight in weights),
                "The others can help too. Less ink on a negative weight raises the sum.",
            ),
            Misconception("size left out", total, f"Each pixel changes by only {size}."),
        ],
    )


@question(LESSON)
def weights_to_match_a_shuffle(random: Random) -> Question:
    weights, order = random.sample(range(1, 10), 4), random.sample(range(4), 4)
    matched = tuple(weights[place] for place in order)
    return Question(
        f"A unit has the weights {written(weights)}, for pixels 0, 1, 2 and 3. Its images are now "
        f"shuffled, so that the pixels arrive in the order {written(order)}. Which weights give "
        "the same sum as before, for every image? Type four numbers, with commas.",
        matched,
        f"Pixel {order[0]} now comes first, so its weight, {matched[0]}, must come first too. "
        f"Picking all the weights in the pixels' order gives {written(matched)}.",
        [
            Misconception(
                "left as they were",
                tuple(weights),
                "A sum ignores the order of its terms, but each pixel must meet its own weight.",
            ),
            Misconception(
                "the shuffle undone",
                tuple(weights[order.index(place)] for place in range(4)),
                "The order says where each one comes from, and not where it goes. Shuffle the "
                "weights just as the pixels were.",
            ),
        ],
    )
