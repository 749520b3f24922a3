"""Lesson 00: the journey of one digit, what a kernel forgets, and the map of the course."""

from itertools import pairwise, product

import mnistlab as ml
from tools.diagrams.canvas import (
    DATA,
    GREY,
    HIGHLIGHT,
    LARGE,
    PARAMETER,
    SMALL,
    Canvas,
    Shape,
)
from tools.diagrams.l00a_afternoon import many_sevens

__all__ = ["many_sevens"]


def journey() -> Canvas:
    data, model = ml.load(), ml.MLP([784, 64, 10])
    ml.train(model, data.train, epochs=2, label_smoothing=0)
    image = data.test.images[0]
    [shares] = model.predict_proba(image)
    answer, y = int(shares.argmax()), 140

    canvas = Canvas(300)
    canvas.grid(70, y, image.reshape(-1, 1)[200:206], cell=(52, 28))
    for end in (-100, 102):
        canvas.text(70, y + end, "⋮", GREY)
    canvas.image(240, y, image, 140)
    layers = [
        [canvas.circle(x, y + 34 * (n - (size - 1) / 2), 10) for n in range(size)]
        for x, size in [(390, 6), (455, 4), (520, 3)]
    ]
    for before, after in pairwise(layers):
        for start, end in product(before, after):
            canvas.arrow(start, end, colour=PARAMETER, head=False, linewidth=0.8)
    for digit, share in enumerate(shares):
        row, colour = y + 21 * (digit - 4.5), HIGHLIGHT if digit == answer else DATA
        canvas.text(612, row, digit, size=SMALL)
        canvas.ax.barh(row, 3 + 85 * share, 14, 626, color=colour)
    canvas.box(830, y, 70, 80, answer, HIGHLIGHT, size=2 * LARGE)
    for start, end in [(108, 158), (322, 368), (544, 592), (728, 782)]:
        canvas.arrow((start, y), (end, y))
    names = {70: "bytes", 240: "an image", 455: "a network", 660: "ten scores", 830: "the answer"}
    for x, name in names.items():
        canvas.text(x, 274, name)
    return canvas


def page_and_kernel() -> Canvas:
    canvas = Canvas(250)
    page, kernel = canvas.box(180, 125, 290, 130), canvas.box(720, 125, 290, 130, colour=DATA)
    canvas.text(page.x, 34, "the notebook", size=LARGE)
    canvas.text(kernel.x, 34, "the kernel", size=LARGE)
    canvas.code(page.x, 125, "side = 28\n\nprint(side * side)", ma="left")
    canvas.text(kernel.x, 125, "remembers that\nside is 28")
    canvas.arrow((page.right[0], 98), (kernel.left[0], 98), "a cell that you run")
    canvas.arrow((kernel.left[0], 152), (page.right[0], 152), f"its output: {28 * 28}", DATA)
    canvas.text(page.x, 216, "saved in a file, and kept")
    canvas.text(kernel.x, 216, "empty again after a restart")
    return canvas


def course_map() -> Canvas:
    canvas = Canvas(380)

    def lesson(column: float, y: float, number: object, title: str, colour: str = GREY) -> Shape:
        box = canvas.box(70 + 150 * column, y, 118, 76, colour=colour)
        canvas.text(box.x, y - 21, number, weight="bold")
        canvas.text(box.x, y + 13, title, size=SMALL)
        return box

    titles = {"0": "Start here", "2b": "Arrays", "4": "Scores\nand loss", "5": "Gradients"}
    titles |= {"6": "Back-\npropagation"}
    road = [lesson(1 + n, 180, *names, DATA) for n, names in enumerate(titles.items())]
    for start, end in pairwise(road):
        canvas.arrow(start, end, colour=DATA, shrinkA=0, shrinkB=0)
    afternoon = lesson(0, 180, "Afternoon", "A network\nof your own", HIGHLIGHT)
    canvas.arrow(road[0], afternoon, colour=HIGHLIGHT, shrinkA=0, shrinkB=0)

    files = [lesson(0.8, 58, 1, "Bytes"), lesson(1.8, 58, 2, "An IDX\nreader")]
    seeing = lesson(2.8, 58, 3, "Seeing\nthe data")
    for start, end in pairwise([road[0], *files, road[1], seeing, road[2]]):
        canvas.arrow(start, end, shrinkA=0, shrinkB=0)

    last = ["Debugging,\nevaluation", "The GPU", "Your\nhandwriting", "Inside the\nnetwork"]
    last += ["Your own\nproject", "What\ncomes next"]
    canvas.arrow(road[-1].bottom, (road[-1].x, 252), head=False, shrinkA=0, shrinkB=0)
    canvas.arrow((road[-1].x, 252), (afternoon.x, 252), head=False, shrinkA=0, shrinkB=0)
    for column, title in enumerate(last):
        box = lesson(column, 322, 7 + column, title)
        canvas.arrow((box.x, 252), box.top, shrinkA=0, shrinkB=0)

    ways = [(HIGHLIGHT, "the afternoon"), (DATA, "the derivation"), (GREY, "everything else")]
    for row, (colour, meaning) in enumerate(ways):
        canvas.box(700, 30 + 34 * row, 40, 24, colour=colour)
        canvas.text(732, 30 + 34 * row, meaning, ha="left")
    return canvas
