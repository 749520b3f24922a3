"""Lesson 06: a network, its bend, the way there and back, batches and momentum."""

from itertools import pairwise, product

import numpy as np

import mnistlab as ml
from mnistlab.exercises.lessons.l05_gradients import cross_entropy_gradient
from mnistlab.exercises.lessons.l06_backpropagation import backward, forward, momentum_step, relu
from tools.diagrams.canvas import (
    DATA,
    GRADIENT,
    GREY,
    HIGHLIGHT,
    INK,
    LARGE,
    LOSS,
    PARAMETER,
    SMALL,
    Canvas,
    Shape,
)

SIZES = 784, 128, 64, 10


def _number(value: float) -> str:
    return f"{round(float(value), 2) + 0.0:g}".replace("-", "\N{MINUS SIGN}")


def network() -> Canvas:
    canvas = Canvas(370)
    picture = canvas.image(75, 190, ml.load().train.images[7], 100)
    titles = "pixels", "hidden units", "hidden units", "scores"
    places, columns = (220, 420, 620, 820), []
    for x, size, title, shown in zip(places, SIZES, titles, (3, 3, 2, 2), strict=True):
        heights = [190 + 36 * step for step in range(-shown, shown + 1) if step]
        columns.append([canvas.circle(x, y, 13) for y in heights])
        canvas.text(x, 190, "⋮", size=LARGE)
        canvas.text(x, 35, f"{size} {title}", DATA)
    for number, (before, after) in enumerate(pairwise(columns)):
        for start, end in product(before, after):
            canvas.arrow(start, end, colour=PARAMETER, head=False, linewidth=0.7, alpha=0.5)
        words = f"layer {number + 1}\nweights {SIZES[number : number + 2]}"
        canvas.text(places[number] + 100, 340, words, PARAMETER)
    chosen = canvas.circle(columns[1][1].x, columns[1][1].y, 13, colour=HIGHLIGHT)
    for start in columns[0]:
        canvas.arrow(start, chosen, colour=HIGHLIGHT, head=False, linewidth=2.4)
    canvas.arrow(picture, (195, 190), colour=DATA)
    return canvas


def why_a_bend() -> Canvas:
    canvas, t = Canvas(380), np.linspace(-2, 2, 41)
    rows = [
        (105, "no bend", [2 * t, -t], ["$2t$", "$-t$", "still a straight line"]),
        (285, "with\na bend", [relu(2 * t), relu(-t)], ["relu$(2t)$", "relu$(-t)$", "a new shape"]),
    ]
    for y, name, units, titles in rows:
        canvas.text(60, y, name, size=LARGE)
        for x, curve, title in zip((250, 510, 770), [*units, sum(units)], titles, strict=True):
            ax = canvas.chart(x, y, 170, 115, title=title, ylim=(-4.2, 4.2), yticks=[-4, 0, 4])
            ax.axhline(0, color=GREY, linewidth=0.6)
            ax.plot(t, curve, color=HIGHLIGHT if x == 770 else DATA, linewidth=3)
            canvas.text(x + 97, y + 57, "$t$")
        canvas.text(365, y, "+", size=30)
        canvas.text(625, y, "=", size=30)
    return canvas


_X, _LABEL = np.array([[1.0, 2.0]]), np.array([1])
_LAYERS = [
    (np.array([[1.0, 1.0], [0.5, -1.0]]), np.zeros(2)),
    (np.array([[1.0, 0.3], [-1.0, 0.5]]), np.zeros(2)),
]


def _tiny_network(
    canvas: Canvas, values: list[np.ndarray], wires: list[np.ndarray], *, back: bool
) -> list[list[Shape]]:
    """Two inputs, two hidden units and two scores, with a number on each circle and wire."""
    colours = [DATA, *[GRADIENT if back else DATA] * 3]
    names = "inputs", "weighted sums", "after ReLU", "scores"
    columns = []
    for x, row, colour, name in zip((55, 310, 470, 725), values, colours, names, strict=True):
        pairs = zip((115, 265), row[0], strict=True)
        columns.append([canvas.circle(x, y, 30, _number(value), colour) for y, value in pairs])
        canvas.text(x, 58, name, GREY)
    way = -1 if back else 1
    for first, weights in zip((0, 2), wires, strict=True):
        for (i, k), weight in np.ndenumerate(weights):
            ends = (columns[first][i], columns[first + 1][k])[::way]
            colour = GRADIENT if back else PARAMETER
            label = _number(weight)
            canvas.arrow(*ends, "" if i == k else label, colour, along=0.5 - 0.24 * way)
            if i == k:  # On a level wire, the line itself would look like a minus sign.
                start = columns[first][i]
                canvas.text(start.x + 80, start.y + (16 if i else -14), label, colour)
    for start, end, gate in zip(columns[1], columns[2], ("open", "shut"), strict=True):
        canvas.arrow(*(start, end)[::way], colour=colours[1] if gate == "open" else GREY)
        canvas.text(390, start.y - 18, gate, INK)
    for x, name in ((182, "layer 1"), (390, "ReLU"), (597, "layer 2")):
        canvas.text(x, 318, name)
    return columns


def tiny_forwards() -> Canvas:
    canvas = Canvas(340)
    logits, [(x1, z1), (x2, _)] = forward(_LAYERS, _X)
    wires = [weights for weights, _ in _LAYERS]
    columns = _tiny_network(canvas, [x1, z1, x2, logits], wires, back=False)
    canvas.text(450, 22, "Forwards: values in the circles, weights on the wires", size=LARGE)
    value = -np.log(ml.nn.softmax(logits)[0, 1])
    loss = canvas.box(835, 190, 100, 64, f"loss\n{_number(value)}", LOSS)
    for score in columns[3]:
        canvas.arrow(score, loss, colour=DATA)
    canvas.text(725, 312, "the label", GREY)
    return canvas


def tiny_backwards() -> Canvas:
    canvas = Canvas(340)
    logits, kept = forward(_LAYERS, _X)
    grad_logits = cross_entropy_gradient(logits, _LABEL)
    grad_x2 = grad_logits @ _LAYERS[1][0].T
    wires = [grad_weights for grad_weights, _ in backward(_LAYERS, kept, grad_logits)]
    slopes = [_X, grad_x2 * (kept[0][1] > 0), grad_x2, grad_logits]
    columns = _tiny_network(canvas, slopes, wires, back=True)
    canvas.text(450, 22, "Backwards: in orange, the slope of the loss for each", size=LARGE)
    loss = canvas.box(835, 190, 100, 64, "loss", LOSS)
    for score in columns[3]:
        canvas.arrow(loss, score, colour=GRADIENT)
    return canvas


def relu_mask() -> Canvas:
    canvas = Canvas(290)
    x, arriving = np.array([2, -1, 0.5, -3]), np.array([0.3, 0.7, -0.4, -0.2])
    shut = {(0, int(place)): GREY for place in np.flatnonzero(x <= 0)}

    def row(across: int, down: int, values: np.ndarray, colour: str, *, gated: bool) -> Shape:
        words = [_number(value) for value in values]
        return canvas.grid(across, down, words, colour, cell=(54, 44), marked=shut if gated else {})

    before = row(135, 70, x, DATA, gated=False)
    after = row(765, 70, relu(x), DATA, gated=True)
    mask = row(450, 220, (x > 0) * 1, HIGHLIGHT, gated=True)
    coming = row(765, 220, arriving, GRADIENT, gated=False)
    passed = row(135, 220, arriving * (x > 0), GRADIENT, gated=True)
    canvas.arrow(before, after, "forwards: negative entries become 0", DATA)
    canvas.arrow(before.bottom, mask.top, "x > 0", GREY, linestyle=":")
    canvas.arrow(coming, mask, "times", GRADIENT, along=0.45)
    canvas.arrow(mask, passed, "gives", GRADIENT, along=0.45)
    canvas.code(135, 30, "x", DATA)
    canvas.code(765, 30, "relu(x)", DATA)
    canvas.code(765, 262, "grad_output", GRADIENT)
    canvas.text(450, 262, "the mask: 1 is open, 0 is shut")
    canvas.text(135, 262, "the slopes passed on", GRADIENT)
    return canvas


_STEP = 160  # From one array of the chain to the next.


def _chain(canvas: Canvas, y: int, prefix: str, colour: str) -> list[Shape]:
    """The six arrays of a three-layer network, in a row."""
    names = [f"${prefix}{letter}_{number}$" for number in (1, 2, 3) for letter in "XZ"]
    return [
        canvas.box(50 + _STEP * place, y, 62, 44, name, colour, size=LARGE)
        for place, name in enumerate(names)
    ]


def what_forward_keeps() -> Canvas:
    canvas = Canvas(270)
    arrays = _chain(canvas, 85, "", DATA)
    for place, (start, end) in enumerate(pairwise(arrays)):
        canvas.arrow(start, end, colour=DATA)
        canvas.code(start.x + _STEP / 2, 68, "relu" if place % 2 else "linear")
    for array, size in zip(arrays, np.repeat(SIZES, 2)[1:-1], strict=True):
        canvas.text(array.x, 46, f"{size} wide", GREY, SMALL)
    canvas.text(arrays[0].x, 22, "images", DATA)
    canvas.text(arrays[-1].x, 22, "logits", DATA)
    for number in range(3):
        x, z = arrays[2 * number : 2 * number + 2]
        words = f"$(X_{number + 1},\\ Z_{number + 1})$"
        pair = canvas.box(x.x + _STEP / 2, 195, 150, 48, words, HIGHLIGHT, size=LARGE)
        canvas.code(pair.x, 240, f"kept[{number}]")
        for array in (x, z):
            canvas.arrow(array, pair, linestyle=":")
    return canvas


def gradients_flow_back() -> Canvas:
    canvas = Canvas(350)
    values, slopes = _chain(canvas, 45, "", DATA), _chain(canvas, 190, r"\nabla ", GRADIENT)
    for place, ((start, end), (left, right)) in enumerate(
        zip(pairwise(values), pairwise(slopes), strict=True)
    ):
        middle = left.x + _STEP / 2
        canvas.arrow(start, end, colour=DATA)
        canvas.code(middle, 28, "relu" if place % 2 else "linear")
        canvas.arrow(right, left, colour=GRADIENT)
        rule = "relu_backward" if place % 2 else "linear_backward"
        canvas.code(middle, 152, rule, size=SMALL + 1)
        canvas.arrow(start, (middle, 140), "kept", linestyle=":", along=0.42)
        if not place % 2:
            pair = canvas.box(middle, 280, 150, 56, colour=GRADIENT)
            canvas.code(middle, 280, "grad_weights,\ngrad_bias")
            canvas.arrow((middle, 190), pair, colour=GRADIENT)
            canvas.code(middle, 328, f"gradients[{place // 2}]")
    canvas.text(slopes[-1].x, 232, "start here", GRADIENT)
    canvas.text(slopes[0].x, 232, "not used", GREY)
    return canvas


def batches_and_epochs() -> Canvas:
    canvas, generator, step = Canvas(310), np.random.default_rng(3), 0
    canvas.text(20, 45, "14 images,\nas stored", ha="left")
    for epoch, y in enumerate((140, 240)):
        canvas.text(20, y, f"epoch {epoch}:\n{'shuffle again' if epoch else 'shuffle'}", ha="left")
        for place, batch in enumerate(np.split(generator.permutation(14), [4, 8, 12])):
            marked = {(0, int(at)): HIGHLIGHT for at in np.flatnonzero(batch == 5)}
            left, step = 160 + 202 * place, step + 1
            grid = canvas.grid(left + 22 * len(batch), y, batch, marked=marked)
            canvas.text(grid.x, y + 40, f"step {step}", GRADIENT)
    canvas.grid(500, 45, np.arange(14), marked={(0, 5): HIGHLIGHT})
    return canvas


def momentum() -> Canvas:
    canvas, steps = Canvas(300), np.arange(1, 13)
    cases = {
        "slopes that agree build up": steps**0,
        "slopes that disagree cancel": -((-1) ** steps),
    }
    for x, (title, gradients) in zip((245, 680), cases.items(), strict=True):
        velocities = [np.zeros(1)]
        for gradient in gradients:
            velocities.append(momentum_step(np.zeros(1), velocities[-1], gradient, 0, 0.9)[1])
        ax = canvas.chart(x, 140, 380, 200, title=title, xlabel="step", ylim=(-1.5, 8))
        ax.set_xticks(steps)
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.bar(steps, gradients, 0.5, color=GRADIENT, label="slope")
        ax.plot(steps, velocities[1:], "o-", color=INK, label="velocity")
        ax.legend(loc="upper left", frameon=False, fontsize=SMALL + 2)
    return canvas


def training_loop() -> Canvas:
    canvas = Canvas(240)
    canvas.box(450, 120, 870, 215)
    canvas.text(35, 36, "for each rate: shuffle the images into new batches", ha="left")
    canvas.box(465, 138, 810, 150, colour=DATA)
    canvas.text(80, 85, "for each batch:", ha="left")
    find = canvas.box(290, 150, 180, 48, "backpropagate", GRADIENT, family="monospace")
    update = canvas.box(690, 150, 180, 48, "descent_step", PARAMETER, family="monospace")
    canvas.text(690, 192, "for each layer's weights, and its bias", PARAMETER)
    over = {"zorder": 3}
    canvas.arrow((85, 150), find, colour=DATA, **over)
    canvas.text(138, 134, "the batch", DATA)
    canvas.arrow(find, update, colour=GRADIENT, **over)
    canvas.text(490, 166, "gradients", GRADIENT)
    canvas.arrow(update.top, find.top, colour=PARAMETER, bend=0.16, **over)
    canvas.text(490, 80, "new layers, for the next step", PARAMETER)
    return canvas
