"""Writing in every kind of pen: where its ink lies, and how strongly."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tools import marks
from tools.scenes.dice import Dice, softened

_FINEST = 1.7  # A finer pen is drawn this wide, and fainter, as a lens would show it.


def _stroked(dice: Dice, height: float, pen: float) -> Image.Image:
    """A digit, a sign or a scribble, at twice its size."""
    pattern = dice.pick(dice.pick(marks.STYLES))
    if dice.chance(0.14):
        pattern = dice.pick(["40 49", "50 39", "30 34 49", "70 29"])  # Most like a crease.
    elif dice.chance(0.1):
        pattern = dice.pick([*marks.SIGNS, *["48 49", "04 54"] * 6])
    elif dice.chance(0.03):
        pattern = " ".join(map(str, dice.generator.integers(0, 100, 12)))
    step, width, slant = height / 4.5, round(2 * pen), dice.between(-0.3, 0.15)
    shape = step * np.array([[dice.between(0.55, 1.1), 0], [slant, 1]])
    paths = [path @ shape for path in marks.paths_of(pattern, dice.generator)]
    if dice.chance(0.08):  # Gone over a second time.
        paths += [path + dice.generator.normal(0, pen, 2) for path in paths]
    everything = np.concatenate(paths)
    canvas = Image.new("L", (np.ptp(everything, axis=0) + 2 * width + 2).astype(int).tolist())
    draw = ImageDraw.Draw(canvas)
    for path in paths:
        points = path - everything.min(axis=0) + width
        draw.line(points.ravel().tolist(), 255, width)
        for point in points.tolist() if width > 4 else []:
            draw.circle(point, width / 2 - 0.5, 255)
    return canvas


def _enlarged(dice: Dice, height: float, weight: float, images: np.ndarray) -> Image.Image:
    """One of MNIST's digits, at twice its size. The lower `weight` is, the more it is thinned."""
    size = round(2.8 * height * dice.between(0.75, 1.1)), round(2.8 * height)
    picture = Image.fromarray(dice.pick(images)).resize(size, Image.Resampling.BICUBIC)
    return picture.point([min(255, max(0, round(3 * (it - 190 + weight)))) for it in range(256)])


def _printed(dice: Dice, height: float) -> Image.Image:
    font = ImageFont.load_default(2.7 * height)
    canvas = Image.new("L", (round(3 * height), round(4 * height)))
    ImageDraw.Draw(canvas).text((2, 0), dice.pick("01234567890123456789aeHkNs"), 255, font)
    return canvas


def _row(dice: Dice, height: float, pen: float, kind: str, length: int) -> Image.Image:
    """Marks side by side, cropped and at twice their size. Some touch, and a few are blots."""
    canvas = Image.new("L", (round(4 * height * length + 8 * height), round(7 * height)))
    left, spacing, weight = 0.0, dice.scale(0.1, 3), dice.between(20, 150)
    for _ in range(length):
        own = height * (dice.scale(0.5, 2.2) if dice.chance(0.08) else dice.between(0.8, 1.1))
        if length > 2 and dice.chance(0.005):
            blot = Image.fromarray(marks.blot(dice.generator))
            mark = blot.resize([round(own * side / 35) + 1 for side in blot.size])
        elif kind == "line":
            mark = _stroked(dice, own, max(pen, _FINEST))
        elif kind == "print":
            mark = _printed(dice, own)
        elif kind == "one":  # A 1 that stands alone is the hardest digit to tell from a crease.
            mark = _enlarged(dice, own, weight, marks.originals_of(1))
        else:
            mark = _enlarged(dice, own, weight, marks.originals().images)
        mark = mark.crop(mark.getbbox())
        top = (canvas.height - mark.height) / 2 + height * dice.between(-0.25, 0.25)
        canvas.paste(255, (round(left), round(top)), mark)
        left += mark.width + 2 * height * (spacing * dice.between(0.2, 1.3) - 0.05)
    return canvas.crop(canvas.getbbox())


def write(dice: Dice, view: str) -> tuple[np.ndarray, np.ndarray, float]:
    """Where the ink is, how much of its colour it gives there, and the height of a digit.

    The view is of a "page", a "card" with a digit or two, or a "close-up".
    """
    depth = dice.size[1]
    least, most = {"page": (0.05, 0.7), "card": (0.12, 0.5), "close-up": (0.3, 0.9)}[view]
    height = dice.scale(least * depth, min(most * depth, 260))
    kind = dice.pick(["line"] * (22 if view == "page" else 8) + ["mnist"] * 11 + ["print"])
    pen = dice.scale(max(0.7, height / 90), max(1, height / dice.pick([5, 10, 16])))
    ink, strength = {"page": _rows, "card": _card, "close-up": _close_up}[view](
        dice, height, pen, kind
    )
    cover = np.asarray(ink.reduce(2), np.float32) / 255
    shown = cover
    if kind == "line":
        strength *= min(1, pen / _FINEST)
    elif kind == "mnist":  # Its strokes fade at their edges. A second pen's do not.
        soft, pen = softened(cover, height * dice.between(0, 0.03)), height / 8
        shown = np.where(strength < 1, cover, soft)
    return cover, strength * _texture(dice, shown, height, pen), height


def _close_up(dice: Dice, height: float, pen: float, kind: str) -> tuple[Image.Image, np.ndarray]:
    """A few digits that fill the picture, perhaps to its very frame."""
    size = 2 * np.array(dice.size)
    row = _row(dice, height, pen, kind, max(1, round(dice.scale(0.4, 2) * size[0] / size[1])))
    room = size / (1 if dice.chance(0.3) else dice.between(1, 1.5))
    own = np.minimum(room, np.multiply(row.size, 1.4 * min(room / row.size))).astype(int) + 1
    corner = (size - own) * dice.generator.uniform(0.2, 0.8, 2)
    ink = Image.new("L", size.tolist())
    ink.paste(row.resize(own.tolist()), corner.astype(int).tolist())
    return ink, np.ones(1, np.float32)


def _card(dice: Dice, height: float, pen: float, kind: str) -> tuple[Image.Image, np.ndarray]:
    row = _row(dice, height, pen, kind, dice.pick([1, 1, 1, 2]))
    ink = Image.new("L", (2 * dice.size[0], 2 * dice.size[1]))
    corner = np.subtract(ink.size, row.size) * dice.generator.uniform(0.35, 0.65, 2)
    ink.paste(row, corner.astype(int).tolist())
    return ink, np.ones(1, np.float32)


def _rows(dice: Dice, height: float, pen: float, kind: str) -> tuple[Image.Image, np.ndarray]:
    """Rows that may run off the picture, and how dark the pen is at each height."""
    width, depth = dice.size
    ink, strength = Image.new("L", (2 * width, 2 * depth)), np.ones((depth, 1), np.float32)
    top = dice.between(-0.2 * height, 0.7 * max(0, depth - height))
    longest = round(dice.between(0.4, 1.4) * width / height) + 1
    is_alone = dice.chance(0.15)
    for number in range(1 if is_alone else dice.pick([1, 2, 2, 3, 4, 7])):
        length = 1 if is_alone else len(dice.count(1 + longest // 4, longest))
        if number and dice.chance(0.3):  # Another pen, finer and fainter.
            row = _row(dice, height, dice.scale(1.5, max(2.5, pen / 2)), "line", length)
            strength[max(0, int(top)) :] = dice.scale(0.15, 0.7)
        else:
            row = _row(dice, height, pen, "one" if is_alone and dice.chance(0.3) else kind, length)
            strength[max(0, int(top)) :] = 1
        left = dice.between(-0.3 * height, max(0, width - row.width / 2 + 0.3 * height))
        ink.paste(255, (round(2 * left), round(2 * top)), row)
        if (top := top + row.height / 2 + height * dice.scale(0.05, 1.5)) > depth:
            break
    return ink, strength


def _texture(dice: Dice, cover: np.ndarray, height: float, pen: float) -> np.ndarray:
    """A hand presses unevenly, a pencil is grainy, and a marker is pale along its middle."""
    pressure = 0.9 + dice.scale(0.02, 0.3) * dice.noise(height * dice.scale(0.1, 0.8))
    if dice.chance(0.35):
        pressure = pressure * (0.9 + dice.scale(0.08, 0.35) * dice.noise(dice.scale(1, 4)))
    if dice.chance(0.15):
        pressure = pressure * (1 - dice.between(0.2, 0.6) * softened(cover, pen / 3) ** 4)
    return cover * pressure.clip(0.2, 1)
