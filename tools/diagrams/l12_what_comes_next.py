"""Lesson 12: a graph of steps, the way back through it, filters, and pooling."""

from itertools import pairwise

import numpy as np

from mnistlab.exercises.lessons.l12_what_comes_next import (
    ADD,
    MULTIPLY,
    convolve,
    graph_backward,
    image_patches,
    record,
)
from tools.diagrams.canvas import (
    DATA,
    GRADIENT,
    GREY,
    HIGHLIGHT,
    LARGE,
    LOSS,
    PARAMETER,
    SMALL,
    Canvas,
)

STEPS = [("h", MULTIPLY, ["w", "x"]), ("p", MULTIPLY, ["v", "h"]), ("y", ADD, ["p", "h"])]
IMAGE = np.array([[0, 1, 2, 0], [0, 1, 3, 0], [0, 0, 2, 1]])
FILTER = np.array([[-1, 1], [-1, 1]])


def _example():
    values, tape = {"w": 3, "x": 2, "v": 4}, []
    for step in STEPS:
        record(values, tape, *step)
    return values, tape


def _signed(numbers):
    return [[f"{number:g}".replace("-", "\N{MINUS SIGN}") for number in row] for row in numbers]


def _window(row, column, size=2):
    return {(row + down, column + across): HIGHLIGHT for down, across in np.ndindex(size, size)}


def _graph(canvas, values):
    """The example's values, as circles."""
    places = {"w": (60, 130), "x": (60, 270), "h": (240, 200), "v": (240, 70)}
    places |= {"p": (410, 110), "y": (550, 230)}
    colours = {"w": PARAMETER, "v": PARAMETER, "y": LOSS}
    return {
        name: canvas.circle(*place, 36, f"{name} = {values[name]}", colours.get(name, DATA))
        for name, place in places.items()
    }


def recorded_steps():
    canvas, (values, tape) = Canvas(330), _example()
    nodes = _graph(canvas, values)
    canvas.text(400, 28, "the graph", size=LARGE)
    canvas.text(760, 28, "the tape", size=LARGE)
    for number, (name, rule, inputs) in enumerate(tape):
        for source in inputs:
            canvas.arrow(nodes[source], nodes[name], colour=DATA)
        formula = (" + " if rule is ADD[1] else " * ").join(inputs)
        canvas.code(nodes[name].x, nodes[name].y + 54, formula)
        words = f"{name}, {rule.__name__}, [{', '.join(inputs)}]"
        canvas.box(760, 100 + 75 * number, 256, 44, words, family="monospace")
        canvas.text(760, 66 + 75 * number, f"step {number + 1}", GREY, SMALL)
    canvas.text(330, 300, "two arrows leave h: it is used twice", GREY)
    return canvas


def going_back():
    canvas, (values, tape) = Canvas(330), _example()
    nodes, gradients = _graph(canvas, values), graph_backward(values, tape, "y")
    arrived = []
    for number, (name, rule, inputs) in enumerate(reversed(tape)):
        passed = rule(*(values[source] for source in inputs), gradients[name])
        for source, slope in zip(inputs, passed, strict=True):
            canvas.arrow(nodes[name], nodes[source], f"{slope:g}", GRADIENT)
            arrived += [f"{slope:g}"] * (source == "h")
        shares = [f"{slope:g} to {source}" for source, slope in zip(inputs, passed, strict=True)]
        words = f"{number + 1}. {name} has {gradients[name]:g}, and passes\n{' and '.join(shares)}"
        canvas.box(760, 75 + 95 * number, 240, 56, words, GRADIENT)
    canvas.text(760, 122, f"h has {arrived[0]} so far, and must wait", GREY, SMALL)
    canvas.text(760, 217, "both uses of h have now reported", GREY, SMALL)
    canvas.box(250, 275, 170, 36, f"h adds: {' + '.join(arrived)} = {gradients['h']:g}", HIGHLIGHT)
    canvas.text(550, 286, "start with 1", GRADIENT)
    return canvas


def _chain(canvas, y, boxes, width, height=56):
    """Boxes from left to right across the card, joined by arrows."""
    places = np.linspace(16 + width / 2, 884 - width / 2, len(boxes))
    shapes = [canvas.box(x, y, width, height, *box) for x, box in zip(places, boxes, strict=True)]
    for start, end in pairwise(shapes):
        canvas.arrow(start, end, colour=DATA)
    return shapes


def a_shortcut():
    canvas = Canvas(200)
    boxes = [("x", DATA), ("hidden", HIGHLIGHT), ("change", DATA), ("mixed", DATA)]
    shapes = _chain(canvas, 125, [*boxes, ("logits", DATA)], 130, 46)
    canvas.arrow(shapes[1].top, shapes[3].top, "the shortcut", DATA, bend=-0.35)
    formulas = ["relu(x @ w0 + b0)", "hidden @ w1 + b1", "hidden + change", "mixed @ w2 + b2"]
    for shape, formula in zip(shapes[1:], formulas, strict=True):
        canvas.code(shape.x, 170, formula, size=14)
    return canvas


def sliding_filter():
    canvas, sums = Canvas(370), convolve(IMAGE, FILTER)
    canvas.text(62, 85, "image")
    canvas.text(62, 200, "filter")
    canvas.text(62, 315, "map")
    for column in range(3):
        x = 230 + 255 * column
        canvas.text(x, 18, f"row 0, column {column}", GREY)
        canvas.grid(x, 85, IMAGE, cell=32, marked=_window(0, column))
        left = x - 32 + 32 * column
        canvas.grid(left, 190, _signed(FILTER), PARAMETER, cell=32)
        canvas.arrow((left, 135), (left, 157), colour=GREY, head=False, linestyle=":")
        products = (IMAGE[:2, column : column + 2] * FILTER).ravel()
        terms = " ".join(f"{'-' if it < 0 else '+'} {abs(it)}" for it in products)
        canvas.text(x, 250, f"${terms.removeprefix('+')} = {sums[0, column]:g}$")
        so_far = [_signed(sums)[0][: column + 1] + [""] * (2 - column), [""] * 3]
        canvas.grid(x, 315, so_far, cell=32, marked={(0, column): HIGHLIGHT})
    return canvas


def patches_as_rows():
    canvas, rows = Canvas(310), image_patches(IMAGE[None], 2)[0]
    weights = FILTER.reshape(-1, 1)
    image = canvas.grid(105, 160, IMAGE, cell=36, marked=_window(0, 1))
    table = canvas.grid(390, 160, rows, cell=36, marked={(1, n): HIGHLIGHT for n in range(4)})
    canvas.arrow((image.right[0] + 6, 135), table.cell(1, 0).left, colour=HIGHLIGHT)
    canvas.code(515, 160, "@", size=LARGE)
    canvas.grid(600, 160, _signed(weights), PARAMETER, cell=36)
    canvas.text(690, 160, "=", size=LARGE)
    canvas.grid(780, 160, _signed(rows @ weights), cell=36, marked={(1, 0): HIGHLIGHT})
    columns = {105: ("the image", IMAGE), 390: ("a row for each place", rows)}
    columns |= {600: ("the filter", weights), 780: ("the map", rows @ weights)}
    for x, (title, array) in columns.items():
        canvas.text(x, 28, title)
        canvas.code(x, 290, str(array.shape), GREY)
    return canvas


def pooling_a_shift():
    canvas, image = Canvas(330), np.zeros((3, 7), int)
    image[:, 1] = 2, 3, 1
    for y, picture in [(105, image), (255, np.roll(image, 3, axis=1))]:
        sums = convolve(picture, FILTER)
        ink = {place: DATA for place, value in np.ndenumerate(picture) if value}
        best = dict.fromkeys([np.unravel_index(sums.argmax(), sums.shape)], HIGHLIGHT)
        first = canvas.grid(135, y, picture, cell=32, marked=ink)
        second = canvas.grid(490, y, _signed(sums), cell=32, marked=best)
        canvas.arrow(first, second, "filter", PARAMETER)
        canvas.arrow(second, canvas.box(800, y, 56, 56, f"{sums.max():g}", HIGHLIGHT), "largest")
    canvas.text(135, 35, "a stroke")
    canvas.text(490, 35, "its map")
    canvas.text(800, 35, "pooled")
    canvas.text(135, 187, "moved three to the right")
    canvas.text(490, 187, "the map moves with it")
    canvas.text(800, 187, "no change")
    return canvas


def two_networks():
    canvas = Canvas(290)
    start, end = ("x\n784", DATA), ("logits\n10", DATA)
    dense = [start, ("sums\n128", DATA), ("activations\n128", DATA), end]
    sliding = [("patches\n400 by 81", DATA), ("maps\n400 by 32", DATA), ("pooled\n32", HIGHLIGHT)]
    rows = {
        85: ("the dense network", dense, ["@ w0 + b0", "relu", "@ w1 + b1"]),
        220: (
            "the convolutional network",
            [start, *sliding, ("activations\n32", DATA), end],
            ["patches_of", "convolution", "pool", "relu", "@ w1 + b1"],
        ),
    }
    for y, (title, boxes, steps) in rows.items():
        canvas.text(450, y - 55, title, size=LARGE)
        shapes = _chain(canvas, y, boxes, 112)
        for shape, step in zip(shapes[1:], steps, strict=True):
            has_weights = step.startswith(("@", "convolution"))
            canvas.code(shape.x, y + 45, step, PARAMETER if has_weights else GREY)
    return canvas


def what_you_built():
    canvas = Canvas(300)
    forwards = [("bytes\nlessons 1, 2", DATA), ("arrays\nlessons 2b, 3", DATA)]
    forwards += [("scores\nlessons 4, 6, 12", DATA), ("loss\nlesson 4", LOSS)]
    _, _, scores, loss = _chain(canvas, 150, forwards, 160, 60)
    slopes = canvas.box(loss.x, 255, 160, 60, "gradients\nlessons 5, 6, 12", GRADIENT)
    weights = canvas.box(scores.x, 255, 160, 60, "better weights\nlessons 5, 6", PARAMETER)
    answer = canvas.box(scores.x, 45, 260, 60, "your handwriting, read\nlesson 9", HIGHLIGHT)
    canvas.arrow(loss, slopes, colour=GRADIENT)
    canvas.arrow(slopes, weights, colour=GRADIENT)
    canvas.arrow(weights, scores, colour=PARAMETER)
    canvas.arrow(scores, answer, colour=DATA)
    canvas.text((scores.x + loss.x) / 2, 203, "repeat", GREY)
    return canvas
