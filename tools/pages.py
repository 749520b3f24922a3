"""Photos of whole pages, made by code, with the troubles that a phone's photos have.

The pens are fine and uneven, the light is patchy, the paper is creased, and things lie beside it.
Each maker in `PAGES` takes MNIST images and a generator, and writes the images in reading order.
"""

from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tools.photos import BLACK, BLUE, PENCIL, RULINGS, blotches, pick, written
from tools.pictures import enlarge, saved


def centre_line(image):
    """The (row, column) points along the middle of the strokes, from 0 to 1 of the digit's size."""
    solid = np.pad(enlarge(image, 84) > 110, 1)
    around = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]
    for turn in range(24):  # Peel from two sides at a time, but never break or shorten a stroke.
        ring = np.array([np.roll(solid, step, (0, 1)) for step in around])
        count, pieces = ring.sum(axis=0), (ring & ~np.roll(ring, 1, axis=0)).sum(axis=0)
        up, right, down, left = np.roll(ring[::2], 2 * (turn % 2), axis=0)
        solid &= ~((pieces == 1) & (count > 2) & (count < 7) & ~(right & down & (up | left)))
    points = np.argwhere(solid)
    points -= points.min(axis=0)
    return points / max(1, points.max())


def with_a_fine_pen(image, height, generator, width):
    """The digit as a ballpoint writes it: thin, and fainter wherever the hand is lighter."""
    points = centre_line(image) * [height, height * generator.uniform(0.7, 1.05)] + width + 2
    ink = Image.new("L", (2 * (points.max(axis=0)[::-1] + width + 3)).astype(int).tolist())
    for row, column in 2 * points:
        ImageDraw.Draw(ink).circle((column, row), max(width, height / 50), 255)
    ink = ink.reduce(2)
    ink = ink.crop(ink.getbbox())
    pressure = (0.85 + 0.17 * blotches(generator, ink.size, (5, 6))[..., 0]).clip(0.4, 1)
    return (np.asarray(ink) * pressure).astype(np.uint8)


def any_pen(generator):
    """A ballpoint, a fineliner or a marker: a function from an image and a height to ink."""
    if generator.random() < 0.3:
        return partial(written, generator=generator)
    return partial(with_a_fine_pen, generator=generator, width=generator.uniform(2, 5))


def joined(first, second):
    """The second digit slides left until it meets the first."""
    height, width = max(len(first), len(second)), first.shape[1] + second.shape[1]
    first, second = (
        np.pad(ink, [(0, height - len(ink)), (0, width - ink.shape[1])]) for ink in (first, second)
    )
    for shift in range(np.flatnonzero(first.any(axis=0))[-1], 0, -1):
        if (np.minimum(first, np.roll(second, shift, axis=1)) > 90).any():
            break
    both = Image.fromarray(np.maximum(first, np.roll(second, shift, axis=1)))
    return np.asarray(both.crop(both.getbbox()))


def write_rows(images, generator, size, rows, troubles):
    """How much of the light the ink takes away, from 0 to 1, in each colour."""
    width, height = size
    lines = np.array_split(images, rows)
    tallest = min(0.42 * width / len(lines[0]), 0.5 * height / rows, 0.13 * max(size) + 40)
    usual = tallest * generator.uniform(0.55, 1)
    pen, colour = any_pen(generator), pick(generator, [BLACK, BLUE, BLUE, PENCIL])
    step = usual * generator.uniform(1.35, 0.85 * height / rows / usual)
    page, slope = np.zeros((height, width, 3), np.float32), generator.uniform(-0.05, 0.05)
    for number, line in enumerate(lines):
        strength = 1.0
        if "two pens" in troubles:
            colour = BLACK
            if number % 2:
                pen = partial(with_a_fine_pen, generator=generator, width=2)
                strength = generator.uniform(0.25, 0.5)
        heights = usual * generator.uniform(0.8, 1.1, len(line))
        if "sizes" in troubles:
            heights *= 0.7
            heights[generator.integers(len(line))] *= generator.uniform(2, 2.8)
        inks = [pen(image, tall) for image, tall in zip(line, heights, strict=True)]
        if "touching" in troubles:
            place = generator.integers(len(inks) - 1)
            inks[place : place + 2] = [joined(*inks[place : place + 2])]
        spare = 0.72 * width - sum(ink.shape[1] for ink in inks)
        gaps = generator.uniform(0.5, 1, len(inks)) * generator.uniform(0.3, 1) * spare / len(inks)
        left = 0.05 * width + generator.uniform(0, 0.5) * (spare - gaps.sum())
        for ink, gap in zip(inks, gaps, strict=True):
            middle = height / 2 + (number - (rows - 1) / 2) * step + slope * (left - 0.4 * width)
            top = max(4, round(middle - len(ink) / 2 + generator.uniform(-0.1, 0.1) * usual))
            place = page[top : top + len(ink), round(left) : round(left) + ink.shape[1]]
            taken = ink[: len(place), :, None] / 255 * strength * (1 - np.array(colour) / 255)
            np.maximum(place, taken, out=place)
            left += ink.shape[1] + gap
    return page


def any_light(generator, x, y, kind):
    """The paper's brightness. x and y run from -1 to 1."""
    angle = generator.uniform(0, 2 * np.pi)
    across = x * np.cos(angle) + y * np.sin(angle) - generator.uniform(-0.4, 0.4)
    if kind == "vignette":
        return generator.uniform(45, 90) + generator.uniform(95, 140) * np.exp(
            -(x * x + y * y) / 0.55
        )
    if kind == "band":
        inside = generator.uniform(0.08, 0.3) - np.abs(across)
        return 195 + generator.uniform(20, 45) * np.tanh(inside * generator.uniform(10, 60))
    if kind == "shadow":
        edge = across + 0.12 * np.sin(generator.uniform(2, 6) * (x - y))
        return 170 + generator.uniform(30, 60) * np.tanh(edge * generator.uniform(4, 40))
    return generator.uniform(110, 225) + 18 * across - 20 * x * x


def creases(generator, x, y):
    """Each fold has a lit side and a dark side, and fades along its length."""
    light = np.ones_like(x)
    for _ in range(generator.integers(8, 30)):
        (left, top), angle = generator.uniform(-1, 1, 2).tolist(), generator.uniform(0, 7)
        cosine, sine = float(np.cos(angle)), float(np.sin(angle))
        along = (x - left) * cosine + (y - top) * sine
        across = (y - top) * cosine - (x - left) * sine + generator.uniform(-0.5, 0.5) * along**2
        sharp, broad, length = generator.uniform([0.002, 0.01, 0.05], [0.012, 0.12, 0.5]).tolist()
        fold = np.tanh(across / sharp) * np.exp(-np.abs(across) / broad - (along / length) ** 2)
        light += generator.uniform(0.04, 0.25) * fold
    return light


def beside_the_sheet(kind, generator, x, y):
    """Where something else is in view, and its colour there."""
    size = x.shape[::-1]
    edge = pick(generator, [x, x, y, -y]) + generator.uniform(-0.06, 0.06) * (x + y)
    if kind == "thumb":
        reach = ((x - 1) / 0.22) ** 2 + ((y - generator.uniform(-0.6, 0.6)) / 0.17) ** 2
        skin = np.array([150, 100, 80]) * (1.1 - 0.6 * reach[..., None].clip(0, 1) ** 2)
        return reach < 1, skin * (1 + 0.08 * blotches(generator, size, (120, 60)))
    if kind == "desk":
        return edge > 0.88, generator.uniform(20, 110) + 5 * blotches(generator, size, (9, 90))
    leaves = blotches(generator, size, pick(generator, [(9, 7), (20, 15), (45, 35)]))
    printed = (0.5 + 0.5 * np.tanh(6 * leaves - 3)) * generator.uniform(40, 160, 3)
    weave = generator.uniform(2, 9) * blotches(generator, size, (400, 300))
    folds = 22 * blotches(generator, size, (30, 12))
    start = 0.64 if edge[0, -1] - edge[0, 0] > 1 else 0.86
    return edge > start, np.array([225, 215, 190]) - printed + weave + folds


def photo_of_a_page(images, generator, rows=1, troubles=""):
    size = pick(generator, [(1200, 674), (1200, 900), (800, 1060), (713, 400)])
    if len(images) > 30:
        size = (1050, 1400)
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype=np.float32) for n in size[::-1]), indexing="ij"
    )
    page = np.ones((*x.shape, 3), np.float32) * generator.uniform(0.93, 1, 3).astype(np.float32)
    if "ruled" in troubles:
        spacing, fan = generator.uniform(0.07, 0.2), generator.uniform(-0.06, 0.06)
        for first, second in pick(generator, [[(y, x)], [(x, y)], [(x, y), (y, x)]]):
            line = (first * (1 + fan * second) + fan * second) % spacing < 0.005
            page[line] = np.array(pick(generator, RULINGS)) / 255
    page *= 1 - write_rows(images, generator, size, rows, troubles)
    if "creases" in troubles:
        page *= creases(generator, x, y)[..., None]
    for kind in ("cloth", "desk", "thumb"):
        if kind in troubles:
            hidden, colours = beside_the_sheet(kind, generator, x, y)
            shadow = Image.fromarray(hidden).convert("L").filter(ImageFilter.BoxBlur(3))
            page *= 1 - generator.uniform(0, 0.7) * np.asarray(shadow)[..., None] / 255
            page = np.where(hidden[..., None], colours / 235, page)
    lights = ["vignette", "band", "shadow", "even"]
    kind = next((kind for kind in lights if kind in troubles), pick(generator, lights))
    page *= any_light(generator, x, y, kind)[..., None]
    photo = Image.fromarray(page.clip(0, 255).astype(np.uint8))
    photo = np.asarray(photo.filter(ImageFilter.GaussianBlur(generator.uniform(0.4, 1.1))))
    grain = generator.uniform(1, 3) * generator.standard_normal((*x.shape, 1), dtype=np.float32)
    return saved(Image.fromarray((photo + grain).clip(0, 255).astype(np.uint8)), "JPEG", quality=80)


def page_of(rows, columns, troubles=""):
    return partial(photo_of_a_page, rows=rows, troubles=troubles), rows * columns


# Each kind's maker, and how many digits it writes.
PAGES = {
    "three rows, lit in the middle": page_of(3, 3, "vignette"),
    "three rows, in a band of light": page_of(3, 3, "band"),
    "three rows, half in shadow": page_of(3, 3, "shadow"),
    "three rows, creased": page_of(3, 3, "creases"),
    "three rows, creased, with a thumb": page_of(3, 3, "creases, thumb"),
    "two rows, one in a faint pen": page_of(2, 5, "two pens"),
    "two rows, ruled": page_of(2, 4, "ruled"),
    "a row beside a patterned cloth": page_of(1, 5, "cloth"),
    "a row beside a strip of desk": page_of(1, 5, "desk"),
    "a row with one large digit": page_of(1, 5, "sizes"),
    "a row in which two digits touch": page_of(1, 4, "touching"),
    "ten rows of six": page_of(10, 6),
}
