"""Lesson 05: slopes, chains, and the way back through a layer."""

from typing import Any

import numpy as np

from tools.diagrams.canvas import (
    DATA,
    GRADIENT,
    GREY,
    HIGHLIGHT,
    LARGE,
    LOSS,
    PARAMETER,
    Canvas,
    Shape,
)
from tools.diagrams.l04_scores_and_loss import SCORES, TIMES, all_written, products, term, written

MINUS = "\N{MINUS SIGN}"
_BACKWARDS: dict[str, Any] = {"arrowstyle": "<|-"}
_X, _ARRIVING = np.array([[2, 3], [1, 0]]), np.array([[10, -1], [3, 6]])
_WEIGHTS, _BIAS = np.array([[4, 1], [-2, 5]]), np.array([7, -9])


def _back(canvas: Canvas, start: Shape, end: Shape, slope: float, bend: float = -0.45) -> None:
    """A link's slope, on an arrow that runs backwards beside the link."""
    ends = (start.bottom, end.bottom) if bend < 0 else (start.top, end.top)
    canvas.arrow(*ends, f"{TIMES} {term(slope)}", GRADIENT, bend=bend)


def rise_over_run() -> Canvas:
    canvas = Canvas(340)
    names = {"xlabel": "dial w", "ylabel": "loss"}
    whole = canvas.chart(215, 160, 290, 230, title="The whole curve", **names)
    close = canvas.chart(650, 160, 370, 230, title="Close up, it is almost straight", **names)
    for chart, dial in ((whole, np.linspace(-4, 4)), (close, np.linspace(2.85, 3.15))):
        chart.plot(dial, dial**2, color=LOSS, linewidth=2.5)
        chart.plot(3, 9, "ko")
    whole.plot(3, 9, "o", ms=26, mfc="none", mec=HIGHLIGHT, mew=2.5)
    dial = np.array([2.9, 3, 3.1])
    (left, _, right), (low, _, high) = dial, dial**2
    close.set(xticks=dial, yticks=dial**2, xlim=(2.85, 3.21))
    close.plot([left, right, right], [low, low, high], color=GRADIENT, linewidth=2)
    run, rise = written(right - left), written(high - low)
    look = {"color": GRADIENT, "size": 16}
    close.text(3, low - 0.17, f"run {run}", ha="center", **look)
    close.text(right + 0.008, 9, f"rise {rise}", **look)
    close.text(
        2.865, 9.7, f"slope = {rise} / {run} = {written((high - low) / (right - left))}", **look
    )
    return canvas


def hillside() -> Canvas:
    canvas = Canvas(380)
    limits = {"xlim": (-4.5, 6.5), "ylim": (-2.6, 3.6), "aspect": "equal"}
    chart = canvas.chart(335, 170, 550, 310, xlabel="a", ylabel="b", **limits)
    a, b = np.meshgrid(np.linspace(-4.5, 6.5, 200), np.linspace(-2.6, 3.6, 200))
    rings = chart.contour(a, b, a**2 + 5 * b**2, [2, 7, 14, 25, 40], colors=LOSS, linewidths=1.2)
    chart.clabel(
        rings, fontsize=13, manual=[(-1, 0.45), (-1.3, 1), (-1.6, 1.5), (-1.9, 2), (-2, 2.7)]
    )
    here = np.array([3, 1])
    gradient = np.array([2, 10]) * here
    across, up = 0.2 * gradient
    for shift, colour, style in [
        ((across, 0), GRADIENT, ":"),
        ((0, up), GRADIENT, ":"),
        ((across, up), GRADIENT, "-"),
        (-0.1 * gradient, PARAMETER, "-"),
    ]:
        look = {"arrowstyle": "-|>", "color": colour, "linestyle": style, "linewidth": 2.2}
        chart.annotate(
            "", here + shift, here, arrowprops=look | {"mutation_scale": 18, "shrinkB": 0}
        )
    chart.plot(*here, "ko", 0, 0, "k+", ms=9)
    backing = {
        "size": 16,
        "va": "center",
        "bbox": {"fc": chart.get_facecolor(), "ec": "none", "pad": 1},
    }
    chart.text(4.3, 1, f"{gradient[0]} for a", color=GRADIENT, **backing)
    chart.text(2.85, 2.9, f"{gradient[1]} for b", color=GRADIENT, ha="right", **backing)
    canvas.text(
        760, 65, f"The gradient, ({gradient[0]}, {gradient[1]}),\npoints straight uphill.", GRADIENT
    )
    canvas.text(760, 200, "A step the opposite way\ngoes downhill.", PARAMETER)
    canvas.text(760, 285, "Each ring joins points\nof equal loss.", LOSS)
    return canvas


def chain() -> Canvas:
    canvas, x = Canvas(260), 1
    u = 3 * x
    first = canvas.box(130, 70, 130, 50, f"x = {x}", DATA, size=LARGE)
    middle = canvas.box(450, 70, 130, 50, f"u = {u}", DATA, size=LARGE)
    last = canvas.box(770, 70, 130, 50, f"L = {u**2}", LOSS, size=LARGE)
    canvas.arrow(first, middle, "$u = 3x$", DATA)
    canvas.arrow(middle, last, "$L = u^2$", DATA)
    _back(canvas, last, middle, 2 * u, -0.3)
    _back(canvas, middle, first, 3, -0.3)
    canvas.text(290, 172, "u moves 3 times as far as x", GREY)
    canvas.text(610, 172, f"L moves {2 * u} times as far as u", GREY)
    canvas.text(450, 225, f"slope of L for x:  {2 * u} {TIMES} 3 = {2 * u * 3}", GRADIENT, LARGE)
    return canvas


def branching_chain() -> Canvas:
    canvas, x = Canvas(380), 1
    u, v = 3 * x, 4 * x
    first = canvas.box(120, 165, 110, 50, f"x = {x}", DATA, size=LARGE)
    last = canvas.box(750, 165, 210, 50, f"$L = u^2 - 2v$ = {u**2 - 2 * v}", LOSS, size=LARGE)
    routes = []
    for y, words, inner, outer, bend in (
        (95, f"$u = 3x$ = {u}", 3, 2 * u, 0.3),
        (235, f"$v = 4x$ = {v}", 4, -2, -0.3),
    ):
        middle = canvas.box(430, y, 160, 50, words, DATA, size=LARGE)
        canvas.arrow(first, middle, colour=DATA)
        canvas.arrow(middle, last, colour=DATA)
        _back(canvas, last, middle, outer, bend)
        _back(canvas, middle, first, inner, bend)
        routes.append(outer * inner)
        working = f"this route: {term(outer)} {TIMES} {inner} = {written(routes[-1])}"
        canvas.text(430, y - np.sign(bend) * 70, working, GRADIENT)
    total = f"slope of L for x:  {' + '.join(map(term, routes))} = {sum(routes)}"
    canvas.text(450, 352, total, GRADIENT, LARGE)
    return canvas


def routes_to_the_loss() -> Canvas:
    canvas, powers = Canvas(380), np.exp(SCORES)
    total, label = powers.sum(), 1
    summed = canvas.box(480, 135, 100, 46, f"S = {written(total, 2)}", DATA)
    logged = canvas.box(680, 135, 70, 46, written(np.log(total), 2), DATA)
    loss = canvas.box(830, 135, 100, 46, f"L = {written(np.log(total) - SCORES[label], 2)}", LOSS)
    for y, k in ((70, 0), (135, 2), (200, label)):  # The label is last, so that no routes cross.
        colour = HIGHLIGHT if k == label else DATA
        score = canvas.box(95, y, 110, 42, f"$z_{k}$ = {written(SCORES[k])}", colour)
        power = canvas.box(300, y, 70, 42, written(powers[k], 2), DATA)
        canvas.arrow(score, power, f"{TIMES} {written(powers[k], 2)}", GRADIENT, **_BACKWARDS)
        canvas.arrow(power, summed, f"{TIMES} 1", GRADIENT, **_BACKWARDS)
    canvas.arrow(summed, logged, f"{TIMES} 1/S", GRADIENT, **_BACKWARDS)
    canvas.arrow(logged, loss, colour=GRADIENT, **_BACKWARDS)
    canvas.text(748, 115, f"{TIMES} 1", GRADIENT)
    canvas.arrow(score.bottom, (score.x, 270), colour=GRADIENT, **_BACKWARDS)
    short = f"the short route, for the label alone:  {TIMES} ({MINUS}1)"
    canvas.arrow((score.x, 270), (loss.x, 270), short, GRADIENT, head=False)
    canvas.arrow((loss.x, 270), loss.bottom, colour=GRADIENT, head=False)
    for x, words in ((95, "scores"), (300, "exp of each"), (480, "their total"), (680, "its log")):
        canvas.text(x, 24, words, DATA)
    canvas.text(822, 34, "less the\nlabel's score", LOSS)
    share = powers[label] / total
    links = f" {TIMES} ".join(["1", f"1/{written(total, 2)}", "1", written(powers[label], 2)])
    canvas.text(450, 318, f"long route for $z_1$:  {links} = {written(share)}", GRADIENT)
    canvas.text(
        450,
        352,
        f"both routes:  {written(share)} + ({MINUS}1) = {written(share - 1)}",
        GRADIENT,
        LARGE,
    )
    return canvas


def back_through_a_layer() -> Canvas:
    canvas, x, arriving = Canvas(380), _X[0], _ARRIVING[0]
    scores, heights = x @ _WEIGHTS + _BIAS, (120, 270)

    def number(across: float, down: float, value: int, slope: str, colour: str) -> Shape:
        shape = canvas.box(across, down, 170 if colour == PARAMETER else 110, 56, colour=colour)
        canvas.text(across, down - 12, written(value), size=LARGE)
        canvas.text(across, down + 14, slope, GRADIENT)
        return shape

    inputs = [number(80, heights[i], x[i], written(_WEIGHTS[i] @ arriving), DATA) for i in (0, 1)]
    for k, y in enumerate(heights):
        slope = written(arriving[k])
        bias = number(590, y, _BIAS[k], f"1 {TIMES} {term(arriving[k])} = {slope}", PARAMETER)
        score = number(775, y, scores[k], slope, DATA)
        canvas.arrow(score, bias, colour=GRADIENT)
        canvas.arrow((885, y), score, colour=GRADIENT)
        canvas.text(775, y - 42, f"neuron {k}", GREY)
        canvas.text(80, y - 42, f"input {k}", GREY)
        for i in (0, 1):
            working = f"{x[i]} {TIMES} {term(arriving[k])} = {written(x[i] * arriving[k])}"
            weight = number(335, y - 36 + 72 * i, _WEIGHTS[i, k], working, PARAMETER)
            canvas.arrow(bias.left, weight.right, colour=GRADIENT)
            canvas.arrow(weight.left, inputs[i].right, colour=GRADIENT)
    canvas.text(335, 30, f"{TIMES} weight", PARAMETER)
    canvas.text(590, 30, "+ bias", PARAMETER)
    canvas.text(775, 30, "= score", DATA)
    canvas.text(450, 360, "Under each number, in orange, is the slope of the loss for it.", GREY)
    return canvas


def weight_gradient_as_a_product() -> Canvas:
    canvas, result = Canvas(300), _X.T @ _ARRIVING
    row, column = (dict.fromkeys(np.ndindex(size), HIGHLIGHT) for size in ((1, 2), (2, 1)))
    tables = [
        (170, _X.T, DATA, row, "x.T", "input", "image"),
        (470, _ARRIVING, GRADIENT, column, "grad_output", "image", "neuron"),
        (770, result, GRADIENT, {(0, 0): HIGHLIGHT}, "grad_weights", "input", "neuron"),
    ]
    for x, values, colour, marked, name, down, across in tables:
        grid = canvas.grid(x, 140, all_written(values), colour, cell=(80, 50), marked=marked)
        canvas.code(x, 35, name, colour, LARGE)
        for index in (0, 1):
            canvas.text(x - 114, grid.cell(index, 0).y, f"{down} {index}", GREY, 14)
            canvas.text(grid.cell(0, index).x, 76, f"{across} {index}", GREY, 14)
    canvas.code(290, 140, "@", size=LARGE)
    canvas.code(590, 140, "=", size=LARGE)
    working = f"{products(_X[:, 0], _ARRIVING[:, 0])}  =  {result[0, 0]}"
    canvas.box(450, 250, 640, 44, f"image 0's share, plus image 1's:   {working}", HIGHLIGHT)
    return canvas


def there_and_back() -> Canvas:
    canvas, code = Canvas(270), {"family": "monospace"}
    given = canvas.box(115, 65, 190, 50, "x, weights, bias", PARAMETER, **code)
    logits = canvas.box(520, 65, 140, 50, "logits", DATA, **code)
    loss = canvas.box(835, 65, 90, 50, "loss", LOSS, **code)
    arriving = canvas.box(520, 215, 140, 50, "grad_logits", GRADIENT, **code)
    found = canvas.box(115, 215, 190, 60, "grad_weights,\ngrad_bias", GRADIENT, **code)
    canvas.arrow(given, logits, "1. linear", DATA)
    canvas.arrow(logits, loss, "2. cross_entropy", DATA, along=0.46)
    canvas.arrow(logits, arriving, "3. cross_entropy_gradient", GRADIENT)
    canvas.arrow(arriving, found, "4. linear_backward", GRADIENT)
    return canvas
