"""Lesson 11: the small sums and decisions that a whole project rests on."""

from random import Random

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.wording import term, written

LESSON = "11_your_own_project"


@question(LESSON)
def length_of_a_float_file(random: Random) -> Question:
    first, second = random.sample(range(2, 10), 2)
    code, kind, width = random.choice([("0d", "float32", 4), ("0e", "float64", 8)])
    values = first * second
    return Question(
        f"An IDX file begins with these bytes. The type byte `{code}` means `{kind}`. How many "
        f"bytes long is the whole file?\n\n"
        f"  00 00 {code} 02   00 00 00 {first:02x}   00 00 00 {second:02x}",
        12 + values * width,
        f"The header is 4 bytes, and 4 more for each of the 2 sizes. Then come {first} × {second} "
        f"values of {width} bytes each: 12 + {values} × {width} = {12 + values * width}.",
        [
            Misconception(
                "one byte for each value",
                12 + values,
                f"A pixel takes one byte, but a `{kind}` takes {width}.",
            ),
            Misconception(
                "header left out", values * width, "That is the values alone. Add the header."
            ),
            Misconception(
                "the header of MNIST's images",
                16 + values * width,
                "A header has 16 bytes only when it holds three sizes. This one holds two.",
            ),
            Misconception(
                "bits taken for bytes",
                12 + values * width * 8,
                f"The number in `{kind}` counts bits, and eight of those make a byte.",
            ),
        ],
    )


@question(LESSON)
def product_from_the_shapes(random: Random) -> Question:
    batch = random.choice([20, 32, 50, 64])
    inputs, outputs = random.choice([(784, 100), (784, 128), (100, 10), (128, 10), (200, 40)])
    arrays = (
        f"A layer has `inputs` of shape {batch, inputs} and `weights` of shape {inputs, outputs}. "
        f"The gradient for its sums, `grad`, has shape {batch, outputs}."
    )
    products = {
        "weights": ("`inputs.T @ grad`", (inputs, outputs)),
        "inputs": ("`grad @ weights.T`", (batch, inputs)),
    }
    wanted, other = random.sample(sorted(products), 2)
    return Question(
        f"{arrays} Which product gives the gradient for its {wanted}?",
        products[wanted][0],
        f"A gradient has the shape of the thing that it is for. Only {products[wanted][0]} has the "
        f"shape {products[wanted][1]}.",
        [
            Misconception(
                "the layer's other gradient",
                products[other][0],
                f"That has the shape {products[other][1]}. It is the gradient for the {other}.",
            ),
            Misconception(
                "the two exchanged",
                "`grad.T @ inputs`" if wanted == "weights" else "`weights @ grad.T`",
                f"That has the right numbers, but in the shape {products[wanted][1][::-1]}.",
            ),
            Misconception(
                "no transpose",
                "`inputs @ grad`" if wanted == "weights" else "`grad @ weights`",
                "Those cannot be multiplied, since the two sizes in the middle differ.",
            ),
        ],
    )


@question(LESSON)
def numbers_worth_keeping(random: Random) -> Question:
    inputs, units = random.choice([10, 20, 30, 50]), random.randint(3, 9)
    outputs, images = random.randint(2, 5), random.choice([100, 200, 500])
    weights, biases = inputs * units + units * outputs, units + outputs
    return Question(
        f"A network has {inputs} inputs, {units} hidden units and {outputs} outputs. It has been "
        f"trained on {images} images. How many numbers must be stored, so that it can read new "
        "images tomorrow?",
        weights + biases,
        f"There are {inputs} × {units} + {units} × {outputs} = {weights} weights, and "
        f"{units} + {outputs} = {biases} biases: {weights + biases} in all, however many images "
        "it learned from.",
        [
            Misconception(
                "biases left out", weights, "Each hidden unit and each output also has a bias."
            ),
            Misconception(
                "the images kept too",
                weights + biases + images * inputs,
                "The images are not needed again. All that it learned is in its parameters.",
            ),
            Misconception(
                "one number for each unit",
                inputs + units + outputs,
                "A unit has a weight for every one of its inputs, and a bias as well.",
            ),
            Misconception(
                "one bias for each layer", weights + 2, "Each unit has a bias of its own."
            ),
        ],
    )


@question(LESSON)
def a_step_with_decay(random: Random) -> Question:
    weight, slope = random.choice([-8, -6, -4, 4, 6, 8]), random.choice([-5, -3, -1, 1, 3, 5])
    rate, decay = random.choice([0.1, 0.2]), random.choice([0.25, 0.5])
    new = weight - rate * (slope + decay * weight)
    return Question(
        f"A weight is {written(weight)}, and the slope of the loss for it is {written(slope)}. The "
        f"learning rate is {rate}, and the weight decay is {decay}. What is the weight after one "
        "step?",
        new,
        f"The penalty's slope is {decay} × {term(weight)} = {written(decay * weight)}. So the "
        f"step is {written(weight)} − {rate} × ({written(slope)} + {term(decay * weight)}) = "
        f"{written(new)}.",
        [
            Misconception(
                "no decay",
                weight - rate * slope,
                "That is the plain step. The penalty adds the decay times the weight to the slope.",
            ),
            Misconception(
                "decay not scaled by the rate",
                weight - rate * slope - decay * weight,
                "The penalty's slope is part of the gradient, so the rate multiplies it too.",
            ),
            Misconception(
                "the same pull for every weight",
                weight - rate * (slope + decay),
                "The pull grows with the weight: it is the decay times the weight.",
            ),
            Misconception(
                "pushed away from zero",
                weight - rate * (slope - decay * weight),
                "The two slopes are added, and their sum is taken away, so the pull is towards 0.",
            ),
        ],
    )


@question(LESSON)
def a_test_that_is_fair(random: Random) -> Question:
    drawings, copies = random.choice([40, 60, 80, 100]), random.choice([10, 20, 30, 50])
    aside, all_copies = drawings // 4, drawings * copies
    return Question(
        f"You have {drawings} drawings, and want {copies} slightly altered copies of each one "
        "that you train on. Which plan gives a fair test of how well new drawings will be read?",
        f"Set {aside} drawings aside, train on copies of the rest, and test on those {aside}.",
        "A test is fair only if nothing in the training was made from a test drawing. So split "
        "first, and copy afterwards.",
        [
            Misconception(
                "copied before splitting",
                f"Copy them all, set {all_copies // 4:,} copies aside, and train on the other "
                "copies.",
                "Each test image then has near twins among the training images. A network that "
                "had only memorised would score well.",
            ),
            Misconception(
                "tested on the originals",
                f"Train on all {all_copies:,} copies, and test on the {drawings} drawings "
                "themselves.",
                "The network has not seen those exact pixels, but it has studied near twins of "
                "every one. A new drawing has no such twins.",
            ),
            Misconception(
                "set aside too late",
                f"Train on copies of them all, then set {aside} drawings aside, and test on those.",
                "By then the network has learned from their copies. They must be set aside first.",
            ),
        ],
    )


@question(LESSON)
def the_score_to_beat(random: Random) -> Question:
    names = random.sample(["stars", "hearts", "moons", "arrows", "faces"], 3)
    tested = random.sample(range(2, 10), 3)
    counts = [f"{3 * count} {name}" for count, name in zip(tested, names, strict=True)]
    tests = [f"{count} {name}" for count, name in zip(tested, names, strict=True)]
    commonest = names[tested.index(max(tested))]
    return Question(
        f"A program is trained on {counts[0]}, {counts[1]} and {counts[2]}. It never looks at the "
        "pixels, and always answers with the commonest label of its training. The test has "
        f"{tests[0]}, {tests[1]} and {tests[2]}. How many of those does it get right?",
        max(tested),
        f"It takes everything for one of the {commonest}, and so is right {max(tested)} times in "
        f"{sum(tested)}. A real model has shown something only if it beats that.",
        [
            Misconception(
                "a guess at random",
                round(sum(tested) / 3),
                "A guess at random gets about a third. When one class is commoner than the others, "
                "always naming it does better.",
            ),
            Misconception(
                "blind means always wrong",
                0,
                f"It is right whenever the drawing happens to be one of the {commonest}.",
            ),
            Misconception(
                "the training drawings counted",
                3 * max(tested),
                "That is how many of its training drawings it gets right. Count in the test.",
            ),
        ],
    )
