"""The afternoon: why reading is hard, the file, and blame on its way back through two layers."""

from itertools import pairwise

import mnistlab as ml
from tools.diagrams.canvas import DATA, GRADIENT, GREY, HIGHLIGHT, LOSS, PARAMETER, SMALL, Canvas
from tools.diagrams.l02b_arrays import keeping_the_axis, pairs_of_indices
from tools.diagrams.l04_scores_and_loss import layer_as_a_product, neuron, softmax_steps
from tools.diagrams.l06_backpropagation import relu_mask, why_a_bend

__all__ = [
    "keeping_the_axis",
    "layer_as_a_product",
    "neuron",
    "pairs_of_indices",
    "relu_mask",
    "softmax_steps",
    "why_a_bend",
]


def many_sevens() -> Canvas:
    """Sevens that are as unlike as can be found, above other digits that look like the average."""
    data, canvas = ml.load().train[:6000], Canvas(250)
    rows = data.features()
    sevens = rows[(data.labels == 7) & (rows.sum(axis=1) < 130)]  # Inkier ones are blots.
    unlike = [sevens[0]]
    while len(unlike) < 9:
        distances = [min(((row - it) ** 2).sum() for it in unlike) for row in sevens]
        unlike.append(sevens[distances.index(max(distances))])
    order = ((rows - sevens.mean(axis=0)) ** 2).sum(axis=1).argsort()
    nearest = {digit: iter(order[data.labels[order] == digit]) for digit in range(10)}
    alike = [rows[next(nearest[digit])] for digit in (9, 1, 2, 4, 9, 3, 2, 4, 9)]
    canvas.text(62, 68, "all of these\nare 7s")
    canvas.text(62, 182, "none of\nthese is")
    for y, images in [(68, unlike), (182, alike)]:
        for column, image in enumerate(images):
            canvas.image(170 + 85 * column, y, image.reshape(28, 28), 80)
    return canvas


def the_file() -> Canvas:
    images, canvas = ml.load().train.images, Canvas(210)
    canvas.box(75, 85, 110, 110, "header\n\n16 bytes", HIGHLIGHT)
    starts = [(20, "0")]
    for number in range(4):
        box = canvas.box(220 + 176 * number, 85, 172, 110, colour=DATA)
        canvas.image(box.x - 38, 85, images[number], 80)
        canvas.text(box.x + 44, 85, f"image {number}\n\n784 bytes", size=SMALL)
        starts.append((box.left[0], "16" + (f" + {number} × 784" if number else "")))
    canvas.text(868, 85, "…", GREY)
    for x, words in starts:
        canvas.arrow((x + 4, 172), (x + 4, 140))
        canvas.text(x, 186, words, ha="left")
    return canvas


def blame_goes_back() -> Canvas:
    canvas = Canvas(290)
    score = canvas.box(600, 145, 250, 84, "score = 0.5 × 4 + 1 = 3", DATA)
    canvas.arrow((860, 145), score.right, colour=GRADIENT)
    canvas.text(800, 120, "its slope is 0.2", GRADIENT)
    for y, name, colour, slope in [
        (48, "the weight, 4", PARAMETER, "0.2 × the pixel = 0.1"),
        (145, "the bias, 1", PARAMETER, "0.2"),
        (242, "the pixel, 0.5", DATA, "0.2 × the weight = 0.8"),
    ]:
        box = canvas.box(170, y, 280, 72, colour=colour)
        canvas.text(box.x, y - 15, name)
        canvas.text(box.x, y + 15, f"slope: {slope}", GRADIENT)
        canvas.arrow(score.left, box.right, colour=GRADIENT)
    return canvas


def _steps(canvas: Canvas, y: int, names: list[str], values: list[str], colour: str) -> None:
    """A row of functions, with what passes between them. Gradients pass from right to left."""
    boxes = [
        canvas.box(135 + 220 * column, y, 118, 56, name, colour, size=SMALL, family="monospace")
        for column, name in enumerate(names)
    ]
    for (left, right), value in zip(pairwise(boxes), values, strict=True):
        ends = (right, left) if colour == GRADIENT else (left, right)
        canvas.arrow(*ends, colour=colour)
        canvas.code((left.x + right.x) / 2, y - 18, value, colour, SMALL)


def _forward(canvas: Canvas, y: int) -> None:
    names = ["linear\n(layer 1)", "relu", "linear\n(layer 2)", "cross_entropy"]
    _steps(canvas, y, names, ["z", "hidden", "logits"], DATA)
    canvas.arrow((14, y), (76, y), colour=DATA)
    canvas.code(42, y - 18, "x", DATA, SMALL)


def two_layers() -> Canvas:
    canvas = Canvas(150)
    _forward(canvas, 50)
    for x, shape in [(48, "(batch, 784)"), (245, "(batch, 128)"), (465, "(batch, 128)")]:
        canvas.text(x, 100, shape, GREY, SMALL)
    canvas.text(685, 100, "(batch, 10)", GREY, SMALL)
    canvas.text(795, 124, "the loss", LOSS)
    for x, number in [(135, 1), (575, 2)]:
        canvas.code(x, 124, f"weights_{number}, bias_{number}", PARAMETER, SMALL)
    return canvas


def two_layers_and_back() -> Canvas:
    canvas = Canvas(320)
    _forward(canvas, 50)
    names = [
        "linear_\nbackward",
        "relu_\nbackward",
        "linear_\nbackward",
        "cross_entropy_\ngradient",
    ]
    _steps(canvas, 190, names, ["grad_z", "grad_hidden", "grad_logits"], GRADIENT)
    for column, needed in enumerate(["x, weights_1", "z", "hidden, weights_2", "logits, labels"]):
        x = 135 + 220 * column
        canvas.arrow((x, 78), (x, 162), needed, GREY, along=0.45)
    for x, number in [(135, 1), (575, 2)]:
        canvas.arrow((x, 218), (x, 262), colour=GRADIENT)
        canvas.code(x, 284, f"grad_weights_{number}\ngrad_bias_{number}", GRADIENT, SMALL)
    return canvas
