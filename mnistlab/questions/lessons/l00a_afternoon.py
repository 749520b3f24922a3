"""The afternoon: each idea on numbers small enough for a pencil, before it becomes code."""

import math
from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import table, term, written

LESSON = "00a_afternoon"


@question(LESSON)
def where_an_image_begins(random: Random) -> Question:
    side, number = random.choice([2, 3, 4, 5, 10]), random.randint(2, 9)
    size = side * side
    return Question(
        f"A small file has a header of 16 bytes, and then images of {side} rows by {side} columns. "
        f"At which position is the first byte of image number {number}? Both the images and the "
        "positions are counted from 0.",
        16 + number * size,
        f"Before it come the header and {number} whole images of {size} bytes each: "
        f"16 + {number} × {size} = {16 + number * size}.",
        [
            Misconception("header left out", number * size, "The header comes before them all."),
            Misconception(
                "images counted from 1",
                16 + (number - 1) * size,
                f"The first image is number 0, so {number} images come before number {number}.",
            ),
            Misconception(
                "positions counted from 1",
                17 + number * size,
                "The header takes positions 0 to 15, so image 0 begins at 16 itself.",
            ),
            Misconception(
                "a row for an image",
                16 + number * side,
                f"An image is {side} rows of {side}, which is {size} bytes.",
            ),
        ],
    )


@question(LESSON)
def bytes_as_a_picture(random: Random) -> Question:
    values = [255] * 4 + [0] * 5
    random.shuffle(values)
    image = np.reshape(values, (3, 3))
    return Question(
        f"These nine bytes are a tiny image, stored as MNIST's are. Which picture do they make?\n\n"
        f"{table([values])}",
        Picture(image),
        f"Cut the bytes into rows of three, from the top down. 255 is white.\n\n{table(image)}",
        [
            Misconception(
                "column by column", Picture(image.T), "The file goes along each row, as you read."
            ),
            Misconception(
                "ink and paper exchanged", Picture(255 - image), "0 is black, and 255 is white."
            ),
            Misconception("upside down", Picture(image[::-1]), "The top row is stored first."),
        ],
    )


@question(LESSON)
def one_neuron_votes(random: Random) -> Question:
    pixels = random.sample([0, 0.5, 1], 3)
    weights, bias = random.sample([-4, -2, 2, 4, 6], 3), random.choice([-3, -1, 1, 2, 3])
    votes = [pixel * weight for pixel, weight in zip(pixels, weights, strict=True)]
    products = " + ".join(f"{a} × {term(b)}" for a, b in zip(pixels, weights, strict=True))
    return Question(
        f"A neuron has the weights {written(weights)} and the bias {written(bias)}. What score "
        f"does it give to the pixels {written(pixels)}?",
        sum(votes) + bias,
        f"{products} = {written(sum(votes))}. Adding the bias makes {written(sum(votes) + bias)}.",
        [
            Misconception("bias left out", sum(votes), "That is the votes alone. Add the bias."),
            Misconception(
                "bias added to each vote",
                sum(votes) + 3 * bias,
                "The bias is added once, after the votes have been added up.",
            ),
            Misconception(
                "pixels ignored",
                sum(weights) + bias,
                "A weight counts only as much as its pixel has ink. Multiply each by its pixel.",
            ),
        ],
    )


@question(LESSON)
def shape_of_the_scores(random: Random) -> Question:
    batch, inputs = random.choice([5, 32, 64, 100, 500]), random.choice([16, 400, 784])
    neurons = random.choice([3, 10, 26, 128])
    return Question(
        f"`x` has the shape ({batch}, {inputs}), and `weights` the shape ({inputs}, {neurons}). "
        "What is the shape of `x @ weights`? Type two numbers, such as (2, 7).",
        (batch, neurons),
        f"The two {inputs}s in the middle are summed away. That leaves a row for each of the "
        f"{batch} images, and a column for each of the {neurons} neurons.",
        [
            Misconception("turned round", (neurons, batch), "Each image keeps a row of its own."),
            Misconception(
                "pixels kept",
                (batch, inputs),
                "A neuron adds all the pixels' votes into one score.",
            ),
            Misconception(
                "the weights' shape", (inputs, neurons), "Every image gets scores of its own."
            ),
        ],
    )


@question(LESSON)
def scores_to_shares(random: Random) -> Question:
    scores, which = random.sample([0, 1, 2, 3], 3), random.randrange(3)
    powers = [math.exp(score) for score in scores]
    helps = ", ".join(f"exp({score}) ≈ {math.exp(score):.1f}" for score in sorted(scores))
    total = sum(powers)
    return Question(
        f"Three classes have the scores {written(scores)}. What probability, from 0 to 1, does "
        f"softmax give to the class whose score is {scores[which]}? You will need {helps}.",
        powers[which] / total,
        f"The three powers add up to {total:.1f}, and this class has {powers[which]:.1f} of that: "
        f"{powers[which]:.1f} / {total:.1f} ≈ {powers[which] / total:.2f}.",
        [
            Misconception(
                "no exp", scores[which] / sum(scores), "Take exp of each score before sharing out."
            ),
            Misconception(
                "left out of the total",
                powers[which] / (total - powers[which]),
                "Divide by the total of all three powers, this class's own included.",
            ),
        ],
        places=2,
    )


@question(LESSON)
def which_way_is_down(random: Random) -> Question:
    weight, slope = random.choice([-2, -1, 1, 2, 3]), random.choice([-6, -4, -2, 2, 4, 8])
    rate = random.choice([0.1, 0.5])
    moved, effect = weight - rate * slope, "raises" if slope > 0 else "lowers"
    return Question(
        f"A weight is {written(weight)}, and its slope is {written(slope)}. The learning rate is "
        f"{rate}. What is the weight after one step?",
        moved,
        f"Raising this weight {effect} the loss, so it should go {'down' if slope > 0 else 'up'}: "
        f"{written(weight)} − {rate} × {term(slope)} = {written(moved)}.",
        [
            Misconception(
                "uphill",
                weight + rate * slope,
                "That raises the loss. Subtract the step, and mind the sign of the slope.",
            ),
            Misconception("rate left out", weight - slope, "Multiply the slope by the rate first."),
            Misconception(
                "the step alone", -rate * slope, "That is the change. Add it to the old weight."
            ),
        ],
    )


@question(LESSON)
def blame_for_each_score(random: Random) -> Question:
    shares = list(random.choice([(0.1, 0.2, 0.7), (0.1, 0.3, 0.6), (0.2, 0.3, 0.5)]))
    random.shuffle(shares)
    label = random.randrange(3)
    wanted = [int(place == label) for place in range(3)]
    slopes = tuple(share - target for share, target in zip(shares, wanted, strict=True))
    return Question(
        f"For one image, classes 0, 1 and 2 get the probabilities {written(shares)}. Its label is "
        f"{label}. What are the slopes of the three scores? Type three numbers, with commas.",
        slopes,
        f"What it said, minus what it should have said: {written(shares)} − {written(wanted)} = "
        f"{written(slopes)}. Only the true class has a negative slope, so a step raises its score.",
        [
            Misconception(
                "subtracted the other way",
                tuple(-slope for slope in slopes),
                "Those are the ways to move. A slope points uphill: it is said minus wanted.",
            ),
            Misconception(
                "1 taken from every class",
                tuple(share - 1 for share in shares),
                "Only the true class should have had 1. The others should have had 0.",
            ),
            Misconception(
                "wrong classes let off",
                tuple(min(slope, 0) for slope in slopes),
                "A wrong class is to blame for whatever probability it took.",
            ),
        ],
    )


@question(LESSON)
def blame_for_a_weight(random: Random) -> Question:
    pixel, weight = random.choice([0.2, 0.5, 0.8]), random.choice([-3, -2, 2, 3, 4])
    slope = random.choice([-0.6, -0.4, -0.2, 0.2, 0.4, 0.6])
    return Question(
        f"A pixel of {pixel} meets a weight of {written(weight)} on its way into a score. The "
        f"slope of that score is {written(slope)}. What is the slope of the weight?",
        pixel * slope,
        f"A nudge to the weight moves the score {pixel} times as far, because it is multiplied by "
        f"the pixel. So its slope is {pixel} × {term(slope)} = {written(pixel * slope)}.",
        [
            Misconception(
                "multiplied by the weight",
                weight * slope,
                "That is the slope of the pixel. Each of two factors takes the other one's value.",
            ),
            Misconception(
                "passed on unchanged", slope, "That holds for a bias, which nothing multiplies."
            ),
            Misconception(
                "the vote", pixel * weight, "That is the pixel's vote, on the way forward."
            ),
        ],
    )


@question(LESSON)
def back_through_the_gates(random: Random) -> Question:
    inputs = [random.randint(1, 5) * sign for sign in random.sample([1, 1, -1, -1], 3)]
    slopes = random.sample([-6, -4, -3, 2, 5, 7], 3)
    pairs = list(zip(inputs, slopes, strict=True))
    passed = tuple(slope if value > 0 else 0 for value, slope in pairs)
    return Question(
        f"On the way forward, ReLU was given {written(inputs)}. On the way back, the slopes of its "
        f"three outputs are {written(slopes)}. What are the slopes of its three inputs?",
        passed,
        "Where the input was positive, the slope passes unchanged. Where it was negative, a nudge "
        f"changes nothing, so the slope is 0. That gives {written(passed)}.",
        [
            Misconception(
                "ReLU of the slopes",
                tuple(max(slope, 0) for slope in slopes),
                "The input decides whether a gate is open. A negative slope can pass through one.",
            ),
            Misconception(
                "multiplied by the input",
                tuple(max(value, 0) * slope for value, slope in pairs),
                "An open gate passes a nudge on as it is, however large the input was.",
            ),
            Misconception(
                "both signs counted",
                tuple(max(slope, 0) for slope in passed),
                "Only the input works the gate. A negative slope passes through an open one.",
            ),
            Misconception("no gate", tuple(slopes), "A gate that was shut passes nothing back."),
        ],
    )


@question(LESSON)
def steps_in_an_epoch(random: Random) -> Question:
    images, size = random.choice([600, 1000, 2000, 5000]), random.choice([20, 50, 100, 200])
    epochs = random.randint(2, 6)
    batches = images // size
    return Question(
        f"You train on {images} images, in batches of {size}, for {epochs} epochs. How many times "
        "are the weights changed?",
        batches * epochs,
        f"There is a step for each batch: {images} / {size} = {batches} in an epoch, and "
        f"{batches} × {epochs} = {batches * epochs} in all.",
        [
            Misconception("once an epoch", epochs, "The weights change after every batch."),
            Misconception(
                "once an image", images * epochs, "The images of a batch share a single step."
            ),
            Misconception("one epoch only", batches, f"That is one epoch, and there are {epochs}."),
        ],
    )
