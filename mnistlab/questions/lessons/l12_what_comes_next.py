"""Lesson 12: values that are used twice, the tape, and filters that slide."""

from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import table, term, written

LESSON = "12_what_comes_next"


@question(LESSON)
def slope_of_a_value_used_twice(random: Random) -> Question:
    w, a, b = random.sample(range(2, 10), 3)
    return Question(
        f"`y = a * w + w * b`, where `a` is {a}, `w` is {w} and `b` is {b}. What is the slope of "
        "`y` for `w`?",
        a + b,
        f"A nudge to `w` reaches `y` by two routes. One magnifies it {a} times and the other {b} "
        f"times, and across routes, slopes add: {a} + {b} = {a + b}.",
        [
            Misconception("the first route only", a, "`w` is in the second product too."),
            Misconception("the second route only", b, "`w` is in the first product too."),
            Misconception(
                "routes multiplied",
                a * b,
                "Slopes multiply along one route. These two are side by side, so they add.",
            ),
            Misconception(
                "the value", (a + b) * w, "That is `y` itself. How much does it rise if `w` does?"
            ),
        ],
    )


@question(LESSON)
def steps_on_the_tape(random: Random) -> Question:
    def line(names: str, steps: int) -> str:
        return "".join(f"{random.choice(names)} {random.choice('+*')} " for _ in range(steps))

    first, second = random.randint(1, 3), random.randint(2, 3)
    return Question(
        "`a` and `b` are tensors, whose every step is recorded on a tape. It starts empty. How "
        f"many steps does it hold after these two lines?\n\n"
        f"    h = a {random.choice('+*')} {line('ab', first - 1)}b\n"
        f"    y = h * {line('ab', second - 1)}h",
        first + second,
        f"Each `+` and each `*` records one step: {first} in the first line, and {second} in the "
        "second.",
        [
            Misconception(
                "a step for each line",
                2,
                "Python works out a line one sign at a time, and each result is recorded, whether "
                "or not you give it a name.",
            ),
            Misconception(
                "h worked out again",
                3 * first + second,
                "`h` is worked out once. Using it later only looks up its value.",
            ),
            Misconception(
                "the last line only", second, "The tape keeps the steps that made `h` as well."
            ),
        ],
    )


@question(LESSON)
def gradient_through_a_fork(random: Random) -> Question:
    w, x, v = random.sample(range(2, 8), 3)
    return Question(
        f"`w` is {w}, `x` is {x} and `v` is {v}. Going back through these steps, what gradient "
        "reaches `w`, if `y` starts with 1?\n\n    h = w * x\n    p = v * h\n    y = p + h",
        (1 + v) * x,
        f"`h` gets 1 straight from `y`, and {v} through `p`, which makes {1 + v}. Then it passes "
        f"{1 + v} × {x} = {(1 + v) * x} to `w`.",
        [
            Misconception(
                "h went too soon", x, "`h` must wait for the gradient that comes through `p` too."
            ),
            Misconception(
                "the first gradient replaced",
                v * x,
                "`h` also got 1 straight from `y`. A second gradient is added to the first.",
            ),
            Misconception(
                "multiplied by itself",
                (1 + v) * w,
                "That is the gradient for `x`. In a product, each input's slope is the other.",
            ),
            Misconception("stopped at h", 1 + v, "That is the gradient for `h`. One step is left."),
        ],
    )


@question(LESSON)
def map_of_a_stroke(random: Random) -> Question:
    image = np.zeros((5, 5))
    top, bottom = random.choice([(1, 3), (1, 4), (2, 4)])
    image[top:bottom, random.randint(1, 3)] = 1
    sign, turned = random.choice([1, -1]), random.random() < 0.5
    weights = sign * np.array([[-1, 1], [-1, 1]])
    across, down = sign * np.diff(image, axis=1), sign * np.diff(image, axis=0)
    sums = across[:-1] + across[1:]

    def picture(values: np.ndarray) -> Picture:
        return Picture((values.T if turned else values) + 0.0)  # Adding 0 turns -0 into 0.

    positive, negative = (("bottom row", "top row") if turned else ("right", "left"))[::sign]
    return Question(
        "In this image, white is 1 and black is 0. The filter below slides over it. Which is its "
        "map? In a map, positive sums are red and negative ones blue, and deeper is larger.\n\n"
        f"{table(weights.T if turned else weights)}",
        picture(sums),
        f"The sum is positive where the stroke lies under the filter's {positive}, and negative "
        f"where it lies under its {negative}. So one stroke makes two stripes.",
        [
            Misconception(
                "signs exchanged",
                picture(-sums),
                f"The positive weights are in the filter's {positive}. Lay those on the stroke, "
                "and see where the filter's top left corner is.",
            ),
            Misconception(
                "the filter on its side",
                picture(down[:, :-1] + down[:, 1:]),
                "That finds the stroke's two ends. This filter compares its "
                f"{positive} with its {negative}, so it finds the long edges.",
            ),
            Misconception(
                "half of the filter",
                picture(across[:-1]),
                "That uses only two of the weights. Each sum takes in all four pixels of a patch.",
            ),
        ],
        picture=Picture(image.T if turned else image, "The image"),
    )


@question(LESSON)
def shape_of_a_map(random: Random) -> Question:
    size = random.randint(2, 5)
    height, width = (size * count for count in random.sample(range(2, 7), 2))
    rows, columns = height - size + 1, width - size + 1
    return Question(
        f"An image has {height} rows and {width} columns. A filter of {size} by {size} slides over "
        "it, one pixel at a time, and always stays inside. What is the shape of its map? Type two "
        "numbers, such as (2, 7).",
        (rows, columns),
        f"From its first place it can move {height} − {size} = {rows - 1} times down, which makes "
        f"{rows} places. Likewise there are {width} − {size} + 1 = {columns} across.",
        [
            Misconception(
                "moves for places",
                (rows - 1, columns - 1),
                "That is how often it moves. The place where it starts counts too.",
            ),
            Misconception(
                "no overlap",
                (height // size, width // size),
                "It moves by one pixel, and not by its own width, so its patches overlap.",
            ),
            Misconception(
                "over the edge",
                (height, width),
                "With its corner on the last pixel, the filter would hang over the edge.",
            ),
        ],
    )


@question(LESSON)
def gradient_of_a_shared_weight(random: Random) -> Question:
    pixels, arriving = random.sample([0, 1, 2, 3], 3), random.sample([-2, -1, 2, 3, 4], 3)
    shares = [pixel * gradient for pixel, gradient in zip(pixels, arriving, strict=True)]
    products = " + ".join(f"{a} × {term(b)}" for a, b in zip(pixels, arriving, strict=True))
    return Question(
        f"A filter is used at three places, where one of its weights lies on the pixels "
        f"{written(pixels)}. The gradients that arrive for those three sums are "
        f"{written(arriving)}. What is the gradient for that weight?",
        sum(shares),
        f"Each place gives its pixel times its gradient, and those add: {products} = "
        f"{written(sum(shares))}.",
        [
            Misconception(
                "pixels left out",
                sum(arriving),
                "That would be right for the bias. A weight's nudge is multiplied by its pixel.",
            ),
            Misconception(
                "the last place only",
                shares[-1],
                "It is the same weight at all three places, so it gets a gradient from each.",
            ),
            Misconception(
                "added before multiplying",
                sum(pixels) * sum(arriving),
                "A pixel has a part only in the sum at its own place. Multiply first, then add.",
            ),
        ],
    )


@question(LESSON)
def gradients_left_uncleared(random: Random) -> Question:
    found = random.sample([-3, -2, 1, 2, 4, 5, 7], 3)
    return Question(
        "PyTorch keeps a gradient beside each parameter, and going back adds to it, as it must "
        "for a value that is used twice. A training loop forgets to clear it. Taken alone, its "
        f"first three batches would give one weight the gradients {written(found)}. Which gradient "
        "does the third step use?",
        sum(found),
        f"All that have arrived so far: {' + '.join(map(term, found))} = {written(sum(found))}. "
        "`optimizer.zero_grad()` clears them, so that each step follows its own batch.",
        [
            Misconception(
                "replaced",
                found[2],
                "That is what it should use. But going back adds, and never replaces.",
            ),
            Misconception(
                "only the one before",
                found[1] + found[2],
                "The first batch's gradient was never cleared either.",
            ),
            Misconception("stuck", found[0], "The stored gradient goes on changing: each adds."),
        ],
    )
