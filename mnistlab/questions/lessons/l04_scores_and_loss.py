"""Lesson 04: scores, exp and log, softmax and the loss, on numbers small enough for a pencil."""

import math
from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import table, term, written

LESSON = "04_scores_and_loss"


@question(LESSON)
def modest_or_bold(random: Random) -> Question:
    classes, sure = random.choice([3, 4, 5, 10, 26]), random.choice([0.999, 0.9999, 0.99999])
    return Question(
        f"Two classifiers must choose among {classes} classes, and know nothing about them. The "
        "modest one gives every class the same probability. The bold one picks a class at random, "
        f"gives it the probability {sure}, and shares the rest equally. They are right equally "
        "often. Networks are trained to lower a measure of wrongness called the loss. What do you "
        "expect it to say of these two?",
        "The bold one is more than twice as wrong.",
        "The loss looks at how much probability went to the true class. The modest one always "
        f"gives it 1/{classes}. The bold one usually gives it next to nothing, and pays dearly.",
        [
            Misconception(
                "loss taken for accuracy",
                "The two are just about equally wrong.",
                "Counting right answers cannot tell them apart, but the loss also asks how sure "
                "each one was.",
            ),
            Misconception(
                "confidence rewarded",
                "The modest one is more than twice as wrong.",
                "Being sure pays only when you are right, and the bold one is usually wrong.",
            ),
            Misconception(
                "a limit to the penalty",
                "The bold one is worse, but only by a little.",
                "It is worse, and by a lot: a confident mistake can cost any amount.",
            ),
        ],
    )


@question(LESSON)
def weighted_sum_and_bias(random: Random) -> Question:
    pixels = random.choice([(1, 0, 1), (1, 0, 0.5), (0, 0.5, 1), (1, 0.5, 0), (0.5, 0, 0.5)])
    weights, bias = random.sample([-6, -4, -2, 2, 4, 8], 3), random.choice([-3, -2, -1, 2, 3])
    pairs = list(zip(pixels, weights, strict=True))
    total = sum(pixel * weight for pixel, weight in pairs)
    products = " + ".join(f"{pixel} × {term(weight)}" for pixel, weight in pairs)
    return Question(
        f"An image has the three pixels {written(pixels)}. What score does it get from a neuron "
        f"whose weights are {written(weights)} and whose bias is {written(bias)}?",
        total + bias,
        f"The weighted sum is {products} = {written(total)}, and the bias takes it to "
        f"{written(total + bias)}.",
        [
            Misconception("bias left out", total, "That is the weighted sum. Add the bias to it."),
            Misconception(
                "bias added for each pixel", total + 3 * bias, "The bias is added once, at the end."
            ),
            Misconception(
                "pixels ignored",
                sum(weights) + bias,
                "Multiply each weight by its pixel first. A blank pixel casts no vote.",
            ),
        ],
    )


@question(LESSON)
def image_that_a_neuron_likes(random: Random) -> Question:
    weights = np.reshape(random.sample([1, 0, -1] * 3, 9), (3, 3))
    return Question(
        "These are a neuron's nine weights: red is +1, blue is −1, and the rest are 0. Which image "
        "gets the highest score from it? In the images, white is ink (1) and black is blank (0).",
        Picture(weights > 0),
        "Ink on each of the three red weights adds 1, and there is none on blue to take any away. "
        "No image could do better.",
        [
            Misconception(
                "colours exchanged",
                Picture(weights < 0),
                "All this ink falls on blue, where it votes against.",
            ),
            Misconception(
                "every weight counted in favour",
                Picture(weights != 0),
                "More ink is not always better. The ink on blue cancels the ink on red.",
            ),
            Misconception(
                "black taken for ink",
                Picture(weights <= 0),
                "This image is black on the red weights. Black is 0, so they add nothing.",
            ),
        ],
        picture=Picture(weights, "weights"),
    )


@question(LESSON)
def sigma_of_squares(random: Random) -> Question:
    w = [size * sign for size, sign in zip(random.sample(range(1, 6), 3), (1, -1, 1), strict=True)]
    random.shuffle(w)
    total = sum(value**2 for value in w)
    return Question(
        f"Let w = {written(w)}. What is Σᵢ wᵢ²?",
        total,
        "For each i, square wᵢ and add it to the total: "
        f"{' + '.join(f'{term(value)}²' for value in w)} = {total}. In numpy, `(w**2).sum()`.",
        [
            Misconception(
                "added before squaring",
                sum(w) ** 2,
                "What follows the sigma is the thing to add, so square each number first.",
            ),
            Misconception(
                "a negative square",
                sum(value * abs(value) for value in w),
                "A negative number times itself is positive.",
            ),
            Misconception("not squared", sum(w), "That is Σᵢ wᵢ. The raised 2 squares each term."),
        ],
    )


@question(LESSON)
def one_score_of_a_layer(random: Random) -> Question:
    x = np.array([random.sample(range(4), 3) for _ in range(2)])
    weights = np.reshape(random.sample([-3, -2, -1, 1, 2, 3, 4], 6), (3, 2))
    bias = random.sample([-2, -1, 1, 2, 5], 2)
    image, neuron = random.sample([0, 1], 2)
    sums = (x @ weights).tolist()
    total = sums[image][neuron]
    return Question(
        f"`x` holds two images of three pixels.\n\n{table(x)}\n\n`weights` holds two neurons."
        f"\n\n{table(weights)}\n\nTheir biases are {written(bias)}. What score does image {image} "
        f"get from neuron {neuron}? Count both from zero.",
        total + bias[neuron],
        f"The image is the row {written(x[image])}, and the neuron is the column "
        f"{written(weights[:, neuron])}. Their weighted sum is {written(total)}, and the neuron's "
        f"bias of {written(bias[neuron])} makes {written(total + bias[neuron])}.",
        [
            Misconception("bias left out", total, "That is the weighted sum. Add the bias to it."),
            Misconception(
                "bias chosen by the image",
                total + bias[image],
                "A bias belongs to a neuron, and is the same for every image.",
            ),
            Misconception(
                "image and neuron exchanged",
                sums[neuron][image] + bias[image],
                f"That is the score of image {neuron} from neuron {image}. The image picks the row "
                "of `x`, and the neuron picks the column of `weights`.",
            ),
        ],
    )


@question(LESSON)
def accuracy_from_scores(random: Random) -> Question:
    scores = np.array([random.sample([-7, -5, -1, 0, 2, 3, 4], 3) for _ in range(5)])
    answers = scores.argmax(axis=1)
    labels = [random.choice([answer, random.randrange(3)]) for answer in answers]
    right = int((answers == labels).sum())
    return Question(
        f"Each row holds one image's scores for classes 0, 1 and 2.\n\n{table(scores)}\n\nFrom the "
        f"top down, the labels are {written(labels)}. What is the accuracy, from 0 to 1?",
        right / 5,
        f"The highest scores stand at the positions {written(answers)}, and those are the answers. "
        f"They match the labels for {right} of the 5 images, which is {written(right / 5)}.",
        [
            Misconception(
                "a count", right, "That is how many are right. Divide by the number of images."
            ),
            Misconception(
                "the share that is wrong",
                1 - right / 5,
                "Count the answers that match their labels.",
            ),
            Misconception(
                "minus signs ignored",
                float((abs(scores).argmax(axis=1) == labels).mean()),
                "The highest score wins. A large negative score is a strong vote against.",
            ),
        ],
    )


@question(LESSON)
def exp_of_a_difference(random: Random) -> Question:
    first, second = random.choice([2, 3, 6, 8, 12, 30]), random.choice([4, 5, 10, 20])
    return Question(
        f"Two numbers u and v have exp(u) = {first} and exp(v) = {second}. What is exp(u − v)? You "
        "need not find u or v, and you may type a fraction, such as 1/3.",
        first / second,
        f"Subtracting before exp is dividing after it: {first} / {second} = "
        f"{written(first / second)}. Like everything that exp gives, that is positive.",
        [
            Misconception(
                "powers subtracted",
                first - second,
                "Taking 1 from the input of exp divides its result by e. So subtracting turns into "
                "dividing.",
            ),
            Misconception(
                "powers multiplied",
                first * second,
                "That is exp(u + v). Subtracting undoes adding.",
            ),
            Misconception(
                "divided the other way", second / first, "That is exp(v − u). Put exp(u) on top."
            ),
        ],
    )


@question(LESSON)
def log_of_a_probability(random: Random) -> Question:
    number = random.choice([2, 3, 4, 6, 7, 8, 9, 12, 15, 20, 25, 30, 35]) / 100
    known = "\n".join(f"    exp({written(z)}) ≈ {math.exp(z):.3f}" for z in range(-4, 0))
    below = math.floor(math.log(number))

    def between(lower: int) -> str:
        return f"Between {written(lower)} and {written(lower + 1)}"

    return Question(
        f"Where does log({number}) lie? These may help.\n\n{known}",
        between(below),
        f"{number} lies between exp({written(below)}) and exp({written(below + 1)}). The log "
        f"undoes exp, so it lies between {written(below)} and {written(below + 1)}.",
        [
            Misconception(
                "minus sign dropped",
                between(-below - 1),
                "exp(0) is 1, so a number below 1 has a negative log.",
            ),
            Misconception(
                "powers of 10",
                between(math.floor(math.log10(number))),
                "That is what a calculator's log key says, but it uses powers of 10. Ours uses e.",
            ),
            Misconception(
                "a small log for a small number",
                between(0),
                "The logs from 0 to 1 belong to the numbers from 1 to e. Look for the input of exp "
                f"that would give {number}.",
            ),
        ],
    )


@question(LESSON)
def log_of_a_share(random: Random) -> Question:
    z, total = random.randint(1, 3), random.choice([25, 30, 40, 50, 80, 100])
    log = math.log(total)
    return Question(
        f"Given that log({total}) ≈ {log:.2f}, what is log(exp({z}) / {total})? Use the laws of "
        "logarithms.",
        z - log,
        f"Dividing becomes subtracting, and log undoes exp: log(exp({z})) − log({total}) ≈ {z} − "
        f"{log:.2f} = {written(round(z - log, 2))}.",
        [
            Misconception(
                "logs divided", z / log, "The log of a fraction is one log minus the other."
            ),
            Misconception(
                "subtracted the other way",
                log - z,
                "It is the log of the top, minus the log of the bottom.",
            ),
            Misconception(
                "no log of the bottom",
                z - total,
                f"Subtract the log of {total}, not {total} itself.",
            ),
            Misconception(
                "exp not undone",
                math.log(z) - log,
                f"The top is exp({z}), and its log is simply {z}.",
            ),
        ],
        places=2,
    )


@question(LESSON)
def share_of_a_zero_score(random: Random) -> Question:
    others = random.sample([-2, -1, 1, 2], 2)
    scores = random.sample([0, *others], 3)
    known = " and ".join(f"exp({written(z)}) ≈ {math.exp(z):.3f}" for z in others)
    rest = sum(map(math.exp, others))
    return Question(
        f"Three classes have the scores {written(scores)}. What probability does softmax give to "
        f"the class whose score is 0? Use {known}.",
        1 / (1 + rest),
        f"Its power is exp(0) = 1, and the three powers add up to {1 + rest:.2f}. So its share is "
        f"1 / {1 + rest:.2f} ≈ {1 / (1 + rest):.2f}.",
        [
            Misconception(
                "no score, no share",
                0,
                "exp(0) is 1, so a score of 0 still has a share of the total.",
            ),
            Misconception(
                "not divided", 1, "That is its power. Divide by the total of the powers."
            ),
            Misconception(
                "left out of the total",
                1 / rest,
                "The total is of all three powers, including this class's own 1.",
            ),
        ],
        places=2,
    )


@question(LESSON)
def every_score_raised(random: Random) -> Question:
    scores, added = random.sample([-2, -1, 0, 1, 2], 3), random.choice([3, 5, 10, 20])
    return Question(
        f"Three classes have the scores {written(scores)}. You add {added} to each, which makes "
        f"{written(score + added for score in scores)}. What happens to the probabilities that "
        "softmax gives?",
        "All three stay as they were.",
        f"Adding before exp is multiplying after it. Every power is multiplied by exp({added}), "
        "and so is their total, which leaves each share as it was.",
        [
            Misconception(
                "higher scores, higher probabilities",
                "All three become larger.",
                "They must still add up to 1, so they cannot all grow.",
            ),
            Misconception(
                "shares of the scores",
                "They move closer together.",
                "The scores look more alike, but the gaps between them are the same, and softmax "
                "sees only the gaps.",
            ),
            Misconception(
                "exp favours the winner",
                "The winner takes a larger share.",
                "The winner's power grows by the most, but all three grow by the same multiple.",
            ),
        ],
    )


@question(LESSON)
def what_the_loss_notices(random: Random) -> Question:
    is_winning, is_gaining = random.random() < 0.5, random.random() < 0.5
    shares = sorted(random.sample([0.6, 0.7, 0.8, 0.9] if is_winning else [0.1, 0.2, 0.3, 0.4], 2))
    old, new = shares if is_gaining else shares[::-1]
    label = random.randrange(2)
    before, after = ((1 - it, it) if label else (it, 1 - it) for it in (old, new))
    loss, opposite = ("falls", "rises") if is_gaining else ("rises", "falls")
    return Question(
        f"One image in a batch has the label {label}. Its probabilities for classes 0 and 1 change "
        f"from {written(before)} to {written(after)}, and nothing else changes. What happens?",
        f"The accuracy stays the same, and the loss {loss}.",
        f"The same class wins as before, so the accuracy stays. The label's probability goes from "
        f"{old} to {new}, so the loss {loss}: from {-math.log(old):.2f} to {-math.log(new):.2f} "
        "for this image.",
        [
            Misconception(
                "accuracy taken to be smooth",
                f"The accuracy {opposite}, and the loss {loss}.",
                "Accuracy asks only which class wins, and that has not changed.",
            ),
            Misconception(
                "loss the wrong way round",
                f"The accuracy stays the same, and the loss {opposite}.",
                "Look only at the label's probability. The higher that is, the lower the loss.",
            ),
            Misconception(
                "loss taken for accuracy",
                "The accuracy stays the same, and so does the loss.",
                "The loss notices any change in the label's probability, whichever class wins.",
            ),
        ],
    )


@question(LESSON)
def loss_of_two_images(random: Random) -> Question:
    rows = random.sample([(0.1, 0.2, 0.7), (0.1, 0.3, 0.6), (0.2, 0.3, 0.5)], 2)
    logs = np.log([random.sample(row, 3) for row in rows]).round(1)
    labels = [random.randrange(3) for _ in rows]
    picked = logs[[0, 1], labels]
    loss = -float(picked.mean())
    return Question(
        "Each row holds the logs of one image's probabilities for classes 0, 1 and 2.\n\n"
        f"{table(logs)}\n\nThe first image has the label {labels[0]}, and the second has the label "
        f"{labels[1]}. What is the cross-entropy loss of this batch?",
        loss,
        f"The entries at the labels are {written(picked)}. With their signs changed they are the "
        f"two images' losses, whose mean is {written(loss)}.",
        [
            Misconception("sign not changed", -loss, "A loss is minus the log, so it is positive."),
            Misconception(
                "a sum", 2 * loss, "That is the total. Divide it by the number of images."
            ),
            Misconception(
                "the winners picked",
                -float(logs.max(axis=1).mean()),
                "Pick each row's entry at its label, even where another class is more probable.",
            ),
        ],
    )
