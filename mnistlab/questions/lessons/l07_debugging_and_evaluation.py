"""Lesson 07: reading a run's symptoms, Adam, overfitting, and the words of other books."""

import math
from random import Random

import numpy as np

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import table, term, written

LESSON = "07_debugging_and_evaluation"


@question(LESSON)
def what_a_good_score_shows(random: Random) -> Question:
    units, right = random.choice([32, 48, 64]), random.randint(78, 86)
    return Question(
        f"A friend has written the backward pass for a network with {units} hidden units. After a "
        f"short training it reads {right} new digits in 100 correctly. What does that show about "
        "the slopes that their code finds?",
        "Many of them could still be wrong.",
        "A step need only go roughly downhill. A backward pass that ignores ReLU's gates "
        "altogether can reach such a score, so only a gradient check can say that it is right.",
        [
            Misconception(
                "a score proves the code",
                "All of them must be right.",
                "Wrong slopes need not leave a network guessing, if enough of them point downhill.",
            ),
            Misconception(
                "as right as the score",
                f"About {right} in 100 of them are right.",
                "The score counts images. It does not count slopes, which all the images share.",
            ),
            Misconception(
                "the first layer is proved",
                "Those of the first layer must be right.",
                "The last layer can learn a good deal even from hidden units that learn badly.",
            ),
        ],
    )


_SYMPTOMS = {
    "The learning rate is far too small.": "starts near 2.3, and creeps down",
    "The learning rate is far too large.": "starts near 2.3, and then leaps up",
    "The weights all started at zero.": "sits on 2.3 from first to last",
    "The pixels were not scaled.": "is huge before any step has been taken",
}


@question(LESSON)
def fault_behind_a_curve(random: Random) -> Question:
    steps, guessing, size = np.arange(15), math.log(10), random.randint(3, 9)
    curves = [
        guessing + 0.1 - 0.005 * size * steps,
        guessing + size * steps**2 * np.exp(-steps / 1.2) * 5,
        np.full(15, guessing),
        guessing + 40 * size * np.exp(-steps),
    ]
    fault, curve = random.choice(list(zip(_SYMPTOMS, curves, strict=True)))
    return Question(
        "This is a sketch of the training loss, step by step, of a network with a hidden layer "
        "and ten classes. Guessing has a loss of 2.3. Which fault is the likeliest?",
        fault,
        f"Look first at where it begins, and then at where it goes. This loss {_SYMPTOMS[fault]}.",
        [
            Misconception(
                f"taken for: {other.lower().rstrip('.')}",
                other,
                f"With that fault the loss {sign}.",
            )
            for other, sign in _SYMPTOMS.items()
            if other != fault
        ],
        picture=Picture(curve.round(2), "training loss"),
    )


@question(LESSON)
def layers_that_a_bug_reaches(random: Random) -> Question:
    depth = random.randint(5, 9)
    below = random.randint(2, depth - 1)
    return Question(
        f"A network has {depth} layers, numbered from 1 at the pixels. Its forward pass is right. "
        f"Its backward pass forgets the ReLU between layers {below} and {below + 1}, and nothing "
        "else. How many layers get wrong gradients for their weights?",
        below,
        f"Slopes flow from the loss towards the pixels. They are right down to layer {below + 1}, "
        f"and wrong in layers 1 to {below}. So a gradient check tells you where to look.",
        [
            Misconception(
                "the error flows forwards",
                depth - below,
                "The layers nearer the loss have their gradients before the bug is reached.",
            ),
            Misconception(
                "the error stays put",
                1,
                "A layer hands its wrong gradient on, so all those before it are wrong too.",
            ),
            Misconception(
                "everything is spoiled",
                depth,
                "The last layer's gradient needs only the forward pass and the loss.",
            ),
        ],
    )


@question(LESSON)
def first_step_of_adam(random: Random) -> Question:
    weight, rate = random.randint(1, 5), random.choice([0.1, 0.2, 0.5])
    slope = random.choice([-20, -10, -5, -2, 2, 5, 10, 20])
    sign = math.copysign(1, slope)
    return Question(
        f"A weight is {weight}, and its slope is {written(slope)}. Adam takes its very first step, "
        f"with a learning rate of {rate}. After that step its corrected averages are simply the "
        "slope and the slope squared. What does the weight become?",
        weight - rate * sign,
        f"Adam divides the mean by the root of the square: {term(slope)} / √{slope**2} = "
        f"{written(sign)}. So the weight moves downhill by just the rate, whatever the slope's "
        f"size, to {written(weight - rate * sign)}.",
        [
            Misconception(
                "plain descent",
                weight - rate * slope,
                "That is plain descent. Adam first divides the slope by its usual size.",
            ),
            Misconception(
                "no square root",
                weight - rate / slope,
                "Divide by the square root of the square, which is the size of the slope.",
            ),
            Misconception(
                "uphill",
                weight + rate * sign,
                "The mean keeps the slope's sign, and the step is subtracted, as always.",
            ),
        ],
    )


@question(LESSON)
def snapshot_to_keep(random: Random) -> Question:
    patience, best = random.randint(2, 3), random.randint(3, 4)
    low = random.randint(3, 5)
    # A wobble that patience outlasts, the lowest loss seen, a long wait, and one never seen.
    tenths = [*range(low + best, low + 1, -1), low + 3, low]
    tenths += [low + random.randint(1, 3) for _ in range(patience)] + [low - 1]
    return Question(
        f"If a run went on to its end, its validation losses would be these. You stop after "
        f"{patience} epochs in a row with no new lowest. Which snapshot do you keep? Give its "
        f"position, counting from 0.\n\n{table([[it / 10 for it in tenths]])}",
        best,
        f"The loss at position {best} is the lowest so far. The next {patience} are no better, so "
        f"the run stops at position {best + patience}, and you go back to position {best}.",
        [
            Misconception(
                "gave up at the first rise",
                best - 2,
                "The loss rose only once after that, and then found a new lowest.",
            ),
            Misconception(
                "kept the last",
                best + patience,
                "That is where the run stops. Keep the snapshot whose loss was lowest.",
            ),
            Misconception(
                "looked into the future",
                len(tenths) - 1,
                "Your patience runs out before that epoch, so it is never run.",
            ),
        ],
    )


@question(LESSON)
def output_under_dropout(random: Random) -> Question:
    output, rate = 3 * random.randint(1, 6), random.choice([0.2, 0.25, 0.4, 0.75])
    scaled = output / (1 - rate)
    return Question(
        f"A hidden unit's output is {output}, and dropout silences a share {rate} of the units. "
        "What does it pass on in a training step that it survives? What does it pass on when the "
        "finished network is used? Type two numbers, with a comma.",
        (scaled, output),
        f"In training a share {written(1 - rate)} survives, and makes up for the rest: {output} / "
        f"{written(1 - rate)} = {written(scaled)}. In use nothing is silenced, or scaled.",
        [
            Misconception(
                "survivors not scaled",
                (output, output),
                "Then the next layer would get a weaker signal in training than in use.",
            ),
            Misconception(
                "divided by the share silenced",
                (output / rate, output),
                "Divide by the share that survives.",
            ),
            Misconception(
                "scaled in use as well",
                (scaled, scaled),
                "In use every unit is there, so there is nothing to make up for.",
            ),
        ],
    )


@question(LESSON)
def precision_or_recall(random: Random) -> Question:
    caught = random.choice([4, 6, 8])
    present, flagged = random.sample([10, 16, 20, 40], 2)
    totals = {"precision": flagged, "recall": present}
    asked, other = random.sample(list(totals), 2)
    meanings = {
        "precision": "Precision is a share of those that were called urgent",
        "recall": "Recall is a share of those that truly are urgent",
    }
    return Question(
        f"Of 100 letters, {present} are urgent. A program calls {flagged} letters urgent, and is "
        f"right about {caught} of those. What is its {asked} for urgent letters, from 0 to 1?",
        caught / totals[asked],
        f"{meanings[asked]}: {caught} / {totals[asked]} = {written(caught / totals[asked])}.",
        [
            Misconception(
                "the two exchanged",
                caught / totals[other],
                f"That is its {other}. {meanings[asked]}.",
            ),
            Misconception(
                "accuracy",
                (100 - present - flagged + 2 * caught) / 100,
                "That is its accuracy, which all the ordinary letters help to look good.",
            ),
            Misconception("a share of all the letters", caught / 100, f"{meanings[asked]}."),
        ],
        places=2,
    )


@question(LESSON)
def slope_through_sigmoids(random: Random) -> Question:
    depth, slope = random.randint(2, 4), random.choice([256, 512, 768, 1024, 1280, 2560])
    left = slope / 4**depth
    return Question(
        f"A slope of {slope} goes back through a chain of {depth} sigmoids, joined by weights of "
        "1. Each is at its steepest, where its own slope is 1/4. What slope comes out?",
        left,
        f"Along a chain slopes multiply, so it is divided by 4 at each: {slope} / {4**depth} = "
        f"{written(left)}. An open ReLU would have passed it on whole.",
        [
            Misconception(
                "shrunk only once", slope / 4, "Every sigmoid on the way takes its toll."
            ),
            Misconception(
                "factors added", slope * depth / 4, "Along a chain, slopes multiply and do not add."
            ),
            Misconception(
                "treated as ReLU", slope, "That is so for open ReLUs, whose own slope is 1."
            ),
        ],
    )


@question(LESSON)
def mean_squared_error(random: Random) -> Question:
    targets = random.sample(range(8, 20), 2)
    over, under = random.sample(range(1, 5), 2)
    total = over**2 + under**2
    return Question(
        f"For two photographs, a network estimates a tree's height as {targets[0] + over} and "
        f"{targets[1] - under} metres. The true heights are {targets[0]} and {targets[1]}. What "
        "is the mean squared error?",
        total / 2,
        f"The errors are {over} and {written(-under)}. Their squares are {over**2} and {under**2}, "
        f"and the mean of those is {written(total / 2)}.",
        [
            Misconception("no mean", total, "That is the total. Divide by the number of examples."),
            Misconception(
                "not squared",
                (over + under) / 2,
                "Square each error first, so that a large one counts for much more.",
            ),
            Misconception(
                "squared after the mean",
                ((over - under) / 2) ** 2,
                "Square before you take the mean, or errors of opposite signs will cancel.",
            ),
        ],
    )


@question(LESSON)
def where_descent_settles(random: Random) -> Question:
    shallow, deep = random.sample([1, 5], 2)
    start = shallow + random.choice([-1, 1])
    losses = [random.randint(7, 9), 0, 6, random.randint(7, 9), 6, 0, 8, 9]
    losses[shallow], losses[deep] = random.randint(3, 5), random.randint(1, 2)
    return Question(
        f"The graph shows a loss for each value of one weight. The weight starts at {start}, and "
        "follows plain gradient descent with very short steps. Near which whole number does it "
        "end?",
        shallow,
        f"It goes downhill to {shallow}, where both ways lead up, and stays there. That is a "
        f"local minimum. The lower loss at {deep} lies beyond a hill.",
        [
            Misconception(
                "finds the lowest point",
                deep,
                "Descent feels only the slope under its feet, and short steps never climb a hill.",
            ),
            Misconception(
                "the loss for the weight",
                losses[shallow],
                "That is the loss at which it ends. The weight is along the bottom of the graph.",
            ),
        ],
        picture=Picture(losses, "loss"),
    )
