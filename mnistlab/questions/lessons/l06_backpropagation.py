"""Lesson 06: hidden layers, there and back, and the steps that train them."""

import math
from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import term, written

LESSON = "06_backpropagation"


@question(LESSON)
def two_layers_as_one(random: Random) -> Question:
    first, second = random.sample([2, 3, 4, 5], 2)
    early, late = random.sample([1, 2, 3, 4], 2)
    weight, bias = first * second, early * second + late
    return Question(
        f"A layer multiplies a number by {first}, and adds {early}. A second layer multiplies that "
        f"result by {second}, and adds {late}. One layer could do the work of both. What would it "
        "multiply by, and what would it add? Type two numbers, with a comma.",
        (weight, bias),
        f"{second} × ({first}x + {early}) + {late} = {weight}x + {bias}. So the second layer has "
        "brought more parameters, and nothing that one layer could not do.",
        [
            Misconception(
                "biases simply added",
                (weight, early + late),
                f"The first bias goes through the second layer too, and is multiplied by {second}.",
            ),
            Misconception(
                "weights added",
                (first + second, early + late),
                "The second layer works on the first one's result, so the weights multiply.",
            ),
            Misconception(
                "layers in the wrong order",
                (weight, late * first + early),
                "It is the first layer's bias that meets the other layer's weight.",
            ),
        ],
    )


@question(LESSON)
def graph_of_a_hidden_unit(random: Random) -> Question:
    weight, corner = random.choice([-3, -2, -1, 1, 2, 3]), random.randint(2, 4)
    sums = weight * (np.arange(7) - corner)
    return Question(
        f"A hidden unit has one input, the weight {written(weight)} and the bias "
        f"{written(-weight * corner)}. Its weighted sum goes through ReLU. Which graph shows its "
        "output, as the input goes from 0 to 6?",
        Picture(np.maximum(sums, 0)),
        f"The weighted sum is a straight line from {written(sums[0])} to {written(sums[-1])}, "
        f"which crosses 0 when the input is {corner}. ReLU keeps the part that is above 0, and "
        "makes the rest 0.",
        [
            Misconception(
                "ReLU of the input",
                Picture(sums),
                "The input is never negative here, but it is the weighted sum that ReLU looks at.",
            ),
            Misconception(
                "sign dropped", Picture(abs(sums)), "A negative sum becomes 0, and not positive."
            ),
            Misconception(
                "wrong half kept", Picture(np.minimum(sums, 0)), "ReLU keeps the positive sums."
            ),
        ],
    )


@question(LESSON)
def slope_of_a_hidden_unit(random: Random) -> Question:
    output, (upper, lower) = random.randint(2, 5), random.sample([-3, -2, -1, 2, 3, 4], 2)
    slope = random.choice([-0.5, -0.3, -0.2, 0.2, 0.3, 0.5])
    total = upper * slope - lower * slope
    return Question(
        f"A hidden unit's output is {output}. It goes into one score with the weight "
        f"{written(upper)}, and into another with the weight {written(lower)}. The slopes of the "
        f"loss for those scores are {written(slope)} and {written(-slope)}. What is the slope for "
        "the unit's output?",
        total,
        "Along each route the weight multiplies the slope, and across the routes they add: "
        f"{term(upper)} × {term(slope)} + {term(lower)} × {term(-slope)} = {written(total)}.",
        [
            Misconception(
                "one route only",
                upper * slope,
                "A nudge to the unit moves both scores, so add the second route's share.",
            ),
            Misconception(
                "weights left out",
                0,
                "A nudge is multiplied by a weight on its way to a score, and so is the slope on "
                "its way back.",
            ),
            Misconception(
                "multiplied by the output",
                output * total,
                "The output matters for the slopes of the two weights, but not for its own slope.",
            ),
            Misconception(
                "routes multiplied",
                upper * slope * lower * -slope,
                "Slopes multiply along one route. Separate routes add.",
            ),
        ],
    )


@question(LESSON)
def weights_behind_two_gates(random: Random) -> Question:
    value = random.choice([2, 3, 4])
    weights = [sign * random.choice([0.5, 2, 3]) for sign in random.sample([1, -1], 2)]
    slopes = [sign * random.choice([1, 2, 5]) for sign in random.sample([1, -1], 2)]
    passed = [slope * (weight > 0) for weight, slope in zip(weights, slopes, strict=True)]
    answer = tuple(value * slope for slope in passed)
    return Question(
        f"The input {value} goes into two hidden units, with the weights {written(weights)} and no "
        f"biases. After ReLU, the slopes of the loss for their outputs are {written(slopes)}. What "
        "are the slopes for the two weights? Type two numbers, with a comma.",
        answer,
        f"The weighted sums are {written(value * weight for weight in weights)}, so one gate is "
        f"shut, and the slopes {written(passed)} get through. A weight's slope is its input times "
        f"that: {written(answer)}.",
        [
            Misconception(
                "no gate",
                tuple(value * slope for slope in slopes),
                "One weighted sum is negative. A nudge to that weight leaves the output at 0.",
            ),
            Misconception(
                "input left out",
                tuple(passed),
                "Those are the slopes of the weighted sums. Multiply each by the input.",
            ),
            Misconception(
                "the wrong gate shut",
                tuple(value * slope - it for slope, it in zip(slopes, answer, strict=True)),
                "A gate is shut when its weighted sum is negative, whatever the sign of the slope.",
            ),
        ],
    )


@question(LESSON)
def shape_on_the_way_back(random: Random) -> Question:
    batch, (first, second) = random.choice([5, 32, 100]), random.sample([16, 20, 64, 128, 256], 2)
    sizes, layer = [784, first, second, 10], random.choice([2, 3])
    inputs, outputs = sizes[layer - 1 : layer + 1]
    return Question(
        f"A network has 784 inputs. Layers 1, 2 and 3 have {first}, {second} and 10 units, and a "
        f"batch has {batch} images. On the way back, layer {layer} hands a gradient on towards "
        f"layer {layer - 1}. What is its shape? Type two numbers, with a comma.",
        (batch, inputs),
        f"It is the gradient for layer {layer}'s input, so it has that input's shape: a row for "
        f"each of the {batch} images, and a column for each of layer {layer - 1}'s {inputs} units.",
        [
            Misconception(
                "the weights' gradient",
                (inputs, outputs),
                "That is the gradient for the layer's weights, which stays with the layer.",
            ),
            Misconception(
                "the gradient that arrived",
                (batch, outputs),
                "That is what arrives, for the layer's output. It hands on one for its input.",
            ),
            Misconception(
                "turned round", (inputs, batch), "An image keeps its row in both passes."
            ),
        ],
    )


@question(LESSON)
def units_that_start_alike(random: Random) -> Question:
    originals, copies = random.randint(2, 6), random.randint(3, 6)
    return Question(
        f"A layer has {originals * copies} hidden units, in {originals} groups of {copies}. The "
        "groups have different random weights, but within a group all the units start with the "
        "same bias, and the same weights in and out. After training, how many different patterns "
        "can the layer be looking for, at most?",
        originals,
        "Units that are alike give the same output and get the same slopes, so every step leaves "
        f"them alike. The layer is no better than one of {originals} units.",
        [
            Misconception(
                "training parts them",
                originals * copies,
                "Only a difference in their slopes could part two units, and twins get equal ones.",
            ),
            Misconception(
                "training merges them",
                1,
                "Units that start differently get different slopes, and can go their own ways.",
            ),
        ],
    )


@question(LESSON)
def spread_for_a_layer(random: Random) -> Question:
    inputs, outputs = random.sample([8, 32, 50, 200, 800], 2)
    spread = math.sqrt(2 / inputs)
    return Question(
        f"In a network with ReLU, a layer has {inputs} inputs and {outputs} outputs. What spread "
        "(standard deviation) should its random weights have, so that the signal neither grows nor "
        "fades?",
        spread,
        f"About {inputs // 2} of a unit's {inputs} terms are not 0. Their signs are random, so the "
        f"sum grows by √{inputs // 2} = {written(1 / spread)}. Weights of spread "
        f"1 / {written(1 / spread)} = {written(spread)} undo that.",
        [
            Misconception(
                "outputs counted",
                math.sqrt(2 / outputs),
                "A unit adds up one term for each input, however many other units there are.",
            ),
            Misconception(
                "no square root",
                2 / inputs,
                "Terms with random signs partly cancel, so a sum grows only as the square root of "
                "their number.",
            ),
            Misconception(
                "the growth itself",
                1 / spread,
                "That is how much the sum would grow. The weights must shrink it by as much.",
            ),
        ],
    )


@question(LESSON)
def steps_with_a_short_batch(random: Random) -> Question:
    size, full, epochs = random.choice([20, 50, 100]), random.randint(4, 12), random.randint(2, 5)
    left = random.randint(1, 4) * size // 5
    images = full * size + left
    return Question(
        f"You train on {images} images, in minibatches of {size}, for {epochs} epochs. No image is "
        "left out of any epoch. How many steps are taken?",
        (full + 1) * epochs,
        f"An epoch has {full} full batches, and a short one of {left} images. Each makes a step: "
        f"{full + 1} × {epochs} = {(full + 1) * epochs}.",
        [
            Misconception(
                "short batch dropped",
                full * epochs,
                f"The {left} images that are left over make one more batch in each epoch.",
            ),
            Misconception("a step for each epoch", epochs, "There is a step after every batch."),
            Misconception(
                "a step for each image", images * epochs, "The images of a batch share one step."
            ),
            Misconception(
                "epochs share the images",
                full + 1,
                "Every epoch goes through all the images again.",
            ),
        ],
    )


@question(LESSON)
def velocity_after_two_steps(random: Random) -> Question:
    momentum = random.choice([0.5, 0.8, 0.9])
    first, second = random.choice([-10, 10, 20]), random.choice([-6, -4, -3, 2, 3, 5])
    velocity = momentum * first + second
    return Question(
        f"A weight's velocity starts at 0, and the momentum is {momentum}. Its slope is "
        f"{written(first)} at the first step, and {written(second)} at the second. What is its "
        "velocity after the second?",
        velocity,
        f"After the first step it is {written(first)}. The second keeps a share of that, and adds "
        f"the new slope: {momentum} × {term(first)} + {term(second)} = {written(velocity)}.",
        [
            Misconception(
                "nothing fades", first + second, "Only a share of the old velocity is kept."
            ),
            Misconception(
                "the new slope fades",
                first + momentum * second,
                "The momentum multiplies the old velocity. The new slope is added whole.",
            ),
            Misconception(
                "share lost for share kept",
                (1 - momentum) * first + second,
                "The momentum is the share that is kept.",
            ),
        ],
    )
