"""Lesson 05: every step of the way back, on numbers small enough for a pencil."""

import math
from collections.abc import Callable
from random import Random

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.pictures import Picture
from mnistlab.questions.wording import term, written

LESSON = "05_gradients"

_SIGNED = [-4, -3, -2, 2, 3, 4, 5]  # No 0 or 1, which would hide a forgotten multiplication.


@question(LESSON)
def price_of_every_slope(random: Random) -> Question:
    pixels, classes = random.choice([256, 400, 784, 900, 1024]), random.choice([10, 20, 26, 50])
    count = pixels * classes
    return Question(
        f"A linear classifier for {pixels} pixels and {classes} classes has {count:,} weights. "
        "Call the work of computing its loss once one unit. With the best method known, roughly "
        "how many units does it take to find which way every one of the weights should move?",
        "About 3 units",
        "The loss takes one matrix product. Working back from it to every weight at once takes at "
        "most two more of the same size, however many weights there are.",
        [
            Misconception(
                "every weight tried in turn",
                f"About {2 * count:,} units",
                "That is the price of trying each weight a little higher and a little lower. It "
                "works, but there is a far cheaper way.",
            ),
            Misconception(
                "a unit for each pixel",
                f"About {pixels} units",
                "The pixels need not take turns. One calculation serves them all.",
            ),
            Misconception(
                "a unit for each class",
                f"About {classes} units",
                "The classes need not take turns. One calculation serves them all.",
            ),
        ],
    )


@question(LESSON)
def slope_from_two_losses(random: Random) -> Question:
    middle, slope = random.randint(-3, 4), random.choice([-8, -6, -4, -3, 3, 4, 7])
    before = random.randint(4, 9)
    rise = 0.2 * slope
    return Question(
        f"The loss is {before} when a parameter is {written(middle - 0.1)}, and "
        f"{written(before + rise)} when it is {written(middle + 0.1)}. What is the slope of the "
        f"loss at {written(middle)}?",
        slope,
        f"From the lower setting to the higher is a run of 0.2, and the rise is "
        f"{written(before + rise)} − {before} = {written(rise)}. The slope is {written(rise)} / "
        f"0.2 = {written(slope)}, so the parameter should go {'down' if slope > 0 else 'up'}.",
        [
            Misconception(
                "wrong sign",
                -slope,
                "Go from the lower setting to the higher. If the loss falls on the way, the slope "
                "is negative, and if it rises, positive.",
            ),
            Misconception("the rise alone", rise, "That is the rise. Divide it by the run."),
            Misconception(
                "run of one nudge",
                2 * slope,
                "The two settings lie 0.1 on either side of the middle, so they are 0.2 apart.",
            ),
            Misconception("run over rise", 1 / slope, "The rise goes on top, and the run below."),
        ],
    )


@question(LESSON)
def picture_of_a_descent(random: Random) -> Question:
    start, rate = random.choice([-16, -8, -4, 4, 8, 16]), random.choice([0.25, 0.75, 1.5])

    def walk(step: Callable[[float], float]) -> Picture:
        path: list[float] = [start]
        for _ in range(4):
            path.append(path[-1] + step(path[-1]))
        return Picture(path)

    right = walk(lambda w: -rate * 2 * w)
    first, second = right.values[1:3]
    return Question(
        f"The loss is w², whose slope is always twice w. Gradient descent starts at w = "
        f"{written(start)}, with the learning rate {rate}. Work out its first two steps. Which "
        "picture shows w (upwards) against the number of steps taken (across)?",
        right,
        f"The first step leads to {written(start)} − {rate} × {term(2 * start)} = "
        f"{written(first)}, and the second to {written(first)} − {rate} × {term(2 * first)} = "
        f"{written(second)}. The bottom is at 0, and a rate above 0.5 leaps across it.",
        [
            Misconception(
                "uphill", walk(lambda w: rate * 2 * w), "Subtract the step: a slope points uphill."
            ),
            Misconception(
                "slope found only once",
                walk(lambda _: -rate * 2 * start),
                "These steps are all alike. The slope has to be found afresh after each one.",
            ),
            Misconception(
                "rate left out",
                walk(lambda w: -2 * w),
                "These steps subtract the whole slope. Multiply it by the learning rate first.",
            ),
        ],
    )


@question(LESSON)
def slopes_of_three_pieces(random: Random) -> Question:
    u = random.choice([0.2, 2, 4, 5])
    power = round(math.exp(u), 2)
    times, plus = random.choice(_SIGNED), random.randint(2, 9)
    return Question(
        f"Here are three functions of u.\n\n    {written(times)} × u + {plus}\n    exp(u)\n"
        f"    log(u)\n\nWhat are their slopes at u = {u}, where exp(u) ≈ {power}? Type three "
        "numbers, with commas.",
        (times, power, 1 / u),
        f"A line's slope is its multiplier, {written(times)}. The slope of exp is its own value, "
        f"{power}. The slope of log is one over its input: 1 / {u} = {written(1 / u)}.",
        [
            Misconception(
                "the line's value",
                (times * u + plus, power, 1 / u),
                "Your first number is how high the line is. Its slope is how fast it climbs.",
            ),
            Misconception(
                "the constant counted",
                (times + plus, power, 1 / u),
                f"The {plus} stays still when u is nudged, so it adds nothing to the slope.",
            ),
            Misconception(
                "u for the slope of exp",
                (times, u, 1 / u),
                "The slope of exp is the value that comes out of it, not the one that goes in.",
            ),
            Misconception(
                "log's slope upside down",
                (times, power, u),
                "The log grows flatter as u grows, so its slope is 1 / u.",
            ),
        ],
        places=2,
    )


@question(LESSON)
def slopes_along_a_chain(random: Random) -> Question:
    times, x, u = random.randint(2, 8), random.choice([2, 4, 5]), random.choice([10, 20, 25, 50])
    plus = u - times * x
    return Question(
        f"Let u = {times} × x + {term(plus)}, and L = log(u). What is the slope of L for x, when x "
        f"is {x}? Go forwards first, to find u. You may type a fraction, such as 1/3.",
        times / u,
        f"Going forwards, u is {u}. Going back, the log has the slope 1/u = 1/{u}, and the line "
        f"has the slope {times}. Along a chain slopes multiply: {times}/{u} = "
        f"{written(times / u)}.",
        [
            Misconception(
                "slopes added",
                times + 1 / u,
                "Each link scales the nudge that it is handed, so the two slopes multiply.",
            ),
            Misconception(
                "a link left out",
                1 / u,
                f"That is the slope of L for u. But u moves {times} times as far as x does.",
            ),
            Misconception(
                "log's slope taken at x",
                times / x,
                "The log is given u, not x, so its slope is 1/u. Go forwards first to find u.",
            ),
        ],
    )


@question(LESSON)
def slopes_across_routes(random: Random) -> Question:
    to_u, to_v = random.sample([2, 3, 4, 5], 2)
    from_u, from_v = random.sample(_SIGNED, 2)
    first, second = from_u * to_u, from_v * to_v
    return Question(
        f"x is used twice, in u = {to_u} × x and in v = {to_v} × x. The loss is L = "
        f"{written(from_u)} × u + {term(from_v)} × v. What is the slope of L for x?",
        first + second,
        f"The route through u gives {term(from_u)} × {to_u} = {written(first)}, and the route "
        f"through v gives {term(from_v)} × {to_v} = {written(second)}. Across routes slopes add, "
        f"which makes {written(first + second)}.",
        [
            Misconception(
                "routes multiplied",
                first * second,
                "Each route makes its own change in the loss, and those changes add up.",
            ),
            Misconception(
                "one route only", first, "That is the route through u. A nudge to x moves v too."
            ),
            Misconception(
                "every link added",
                to_u + to_v + from_u + from_v,
                "Multiply the two slopes along each route first, and only then add.",
            ),
        ],
    )


@question(LESSON)
def routes_from_a_score(random: Random) -> Question:
    powers = random.sample(random.choice([(2, 3, 5), (1, 3, 6), (1, 2, 7), (4, 7, 9)]), 3)
    label = random.randrange(3)
    power, total = powers[label], sum(powers)
    return Question(
        f"Classes 0, 1 and 2 have the powers {written(powers)}, each of which is exp of a score. "
        "The loss is log(S) − z, where S is the total of the powers, and z is the label's score. "
        f"The label is {label}. Follow both routes back from the loss: what is its slope for z?",
        power / total - 1,
        f"The long route passes through the log, with the slope 1/{total}, and through exp, with "
        f"the slope {power}. The short route has the slope −1. Together they give {power}/{total} "
        f"− 1 = {written(power / total - 1)}.",
        [
            Misconception(
                "long route only",
                power / total,
                "That is the route through S. The label's score is also subtracted at the end.",
            ),
            Misconception(
                "short route only", -1, "The label's power is part of S, so z has a long route too."
            ),
            Misconception(
                "routes multiplied",
                -power / total,
                "Multiply along a route, but add across routes.",
            ),
            Misconception(
                "exp left out",
                1 / total - 1,
                "Between z and S lies an exp, whose slope is its own value: the label's power.",
            ),
        ],
    )


def _probabilities(random: Random) -> list[float]:
    return random.sample(random.choice([(0.1, 0.2, 0.7), (0.1, 0.3, 0.6), (0.2, 0.3, 0.5)]), 3)


@question(LESSON)
def probability_minus_target(random: Random) -> Question:
    shares, label = _probabilities(random), random.randrange(3)
    target = [int(place == label) for place in range(3)]
    slopes = tuple(share - wanted for share, wanted in zip(shares, target, strict=True))
    winner = max(shares)
    return Question(
        f"Softmax gives classes 0, 1 and 2 the probabilities {written(shares)}, for an image whose "
        f"label is {label}. What are the slopes of its loss for the three scores? Type three "
        "numbers, with commas.",
        slopes,
        f"The target is {written(target)}, and the slopes are the probabilities minus the target: "
        f"{written(slopes)}.",
        [
            Misconception(
                "target minus probability",
                tuple(-slope for slope in slopes),
                "Raising the label's score lowers the loss, so that slope is the negative one.",
            ),
            Misconception(
                "the winner taken for the label",
                tuple(share - (share == winner) for share in shares),
                "The target has its 1 at the label, whichever class the classifier preferred.",
            ),
            Misconception(
                "1 taken from every class",
                tuple(share - 1 for share in shares),
                "The target is 0 for a wrong class, so nothing is taken from its probability.",
            ),
        ],
    )


@question(LESSON)
def one_score_in_a_batch(random: Random) -> Question:
    images, classes = random.sample([2, 4, 5, 10], 2)
    share = random.choice([0.2, 0.4, 0.6, 0.8])
    return Question(
        f"A batch has {images} images, and there are {classes} classes. One image gives its label "
        f"the probability {share}. What is the slope of the batch's mean loss for that image's "
        "score at its label?",
        (share - 1) / images,
        f"For the image's own loss the slope is {share} − 1 = {written(share - 1)}. The mean "
        f"divides that by the {images} images, which leaves {written((share - 1) / images)}.",
        [
            Misconception(
                "no averaging",
                share - 1,
                "That is the slope of the image's own loss, which is only one part of the mean.",
            ),
            Misconception(
                "divided by the classes",
                (share - 1) / classes,
                "There is one loss for each image, so the mean is over the images.",
            ),
            Misconception(
                "divided too soon",
                share / images - 1,
                "Subtract the target first. The mean shrinks the whole slope, both routes of it.",
            ),
            Misconception(
                "target left out", share / images, "At the label, the target is 1. Subtract it."
            ),
        ],
    )


@question(LESSON)
def slopes_for_one_neuron(random: Random) -> Question:
    inputs, weights = random.sample([0, 2, 3, 5], 2), random.sample(_SIGNED, 2)
    bias, arriving = random.choice(_SIGNED), random.choice([-10, -2, 2, 3, 10])
    first, second = (value * arriving for value in inputs)
    return Question(
        f"A neuron with the weights {written(weights)} and the bias {written(bias)} is given the "
        f"inputs {written(inputs)}. The slope arriving at its score is {written(arriving)}. What "
        "are the slopes of the loss for its first weight, its second weight and its bias? Type "
        "three numbers, with commas.",
        (first, second, arriving),
        f"Each weight gets its own input times the slope arriving: {inputs[0]} × {term(arriving)} "
        f"= {written(first)}, and {inputs[1]} × {term(arriving)} = {written(second)}. The bias is "
        f"only added, so it gets the {written(arriving)} unchanged.",
        [
            Misconception(
                "multiplied by the weights",
                (*(weight * arriving for weight in weights), arriving),
                "Your first two are the inputs' slopes. A nudge to a weight is multiplied by its "
                "input, so a weight's slope uses the input.",
            ),
            Misconception(
                "multiplied by the bias",
                (first, second, bias * arriving),
                "A nudge to the bias moves the score just as far, whatever the bias was before.",
            ),
            Misconception(
                "slope arriving left out",
                (*inputs, 1),
                "Those are the slopes of the score. Multiply by the slope arriving, to carry on "
                "along the chain to the loss.",
            ),
            Misconception(
                "no slope for the bias",
                (first, second, 0),
                "The bias is the thing being nudged here, so it does move the score.",
            ),
        ],
    )


@question(LESSON)
def slope_for_an_input(random: Random) -> Question:
    value, weights = random.randint(2, 5), random.sample(_SIGNED, 2)
    arriving = random.sample([-3, -2, -1, 2, 3, 10], 2)
    first, second = (weight * slope for weight, slope in zip(weights, arriving, strict=True))
    return Question(
        f"An input of {value} feeds two neurons. It reaches the first through the weight "
        f"{written(weights[0])}, and the second through the weight {written(weights[1])}. The "
        f"slopes arriving at their scores are {written(arriving[0])} and {written(arriving[1])}. "
        "What is the slope of the loss for this input?",
        first + second,
        "Each route gives its weight times its slope arriving, and the routes add: "
        f"{term(weights[0])} × {term(arriving[0])} + {term(weights[1])} × {term(arriving[1])} = "
        f"{written(first + second)}.",
        [
            Misconception(
                "one route only", first, "That is the first neuron's route. Add the second's."
            ),
            Misconception(
                "the input in place of the weights",
                value * sum(arriving),
                "A nudge to the input is multiplied by a weight, so its slope uses the weights.",
            ),
            Misconception(
                "multiplied by the input too",
                value * (first + second),
                "A nudge has the same effect on the scores whatever the input was before it.",
            ),
            Misconception(
                "routes multiplied",
                first * second,
                "Multiply along a route, but add across routes.",
            ),
        ],
    )


@question(LESSON)
def slope_for_a_shared_weight(random: Random) -> Question:
    inputs, arriving = random.sample([1, 2, 3, 4, 5], 2), random.sample(_SIGNED, 2)
    weight = random.choice(_SIGNED)
    first, second = (value * slope for value, slope in zip(inputs, arriving, strict=True))
    return Question(
        f"A weight of {written(weight)} joins one input to one neuron, and a batch has two images. "
        f"For the first, that input is {inputs[0]} and the slope arriving at the neuron is "
        f"{written(arriving[0])}. For the second, they are {inputs[1]} and {written(arriving[1])}. "
        "Both slopes are those of the batch's mean loss. What is its slope for the weight?",
        first + second,
        f"The weight has a route through each image, and the routes add: {inputs[0]} × "
        f"{term(arriving[0])} + {inputs[1]} × {term(arriving[1])} = {written(first + second)}.",
        [
            Misconception(
                "averaged again",
                (first + second) / 2,
                "The slopes arriving are those of the batch's loss, so they have been divided by "
                "the number of images already. Only add.",
            ),
            Misconception(
                "added before multiplying",
                sum(inputs) * sum(arriving),
                "An image's input meets only that image's slope. Multiply in each row, then add.",
            ),
            Misconception(
                "the weight in place of the inputs",
                weight * sum(arriving),
                "A nudge to the weight is multiplied by the input, so its slope uses the inputs.",
            ),
            Misconception(
                "inputs left out", sum(arriving), "That is the slope for the neuron's bias."
            ),
        ],
    )


@question(LESSON)
def product_for_the_inputs(random: Random) -> Question:
    batch, inputs, outputs = random.sample([3, 5, 8, 10, 32, 64], 3)
    return Question(
        f"In a linear layer, `x` has the shape ({batch}, {inputs}), `weights` has ({inputs}, "
        f"{outputs}), and `grad_output` has ({batch}, {outputs}). Which product gives `grad_x`, "
        "the slopes for `x`, in the shape of `x`?",
        "`grad_output @ weights.T`",
        f"An input feeds all {outputs} neurons, so that axis is added up, and goes in the middle: "
        f"({batch}, {outputs}) @ ({outputs}, {inputs}) gives ({batch}, {inputs}).",
        [
            Misconception(
                "no transpose",
                "`grad_output @ weights`",
                f"The sizes in the middle would be {outputs} and {inputs}, which do not match.",
            ),
            Misconception(
                "turned round",
                "`weights @ grad_output.T`",
                f"Those are the right sums, but in the shape ({inputs}, {batch}). Each image "
                "should keep its row.",
            ),
            Misconception(
                "the weights' gradient",
                "`x.T @ grad_output`",
                "That adds up over the images, and is the gradient for the weights.",
            ),
        ],
    )
