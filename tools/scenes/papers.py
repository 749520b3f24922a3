"""What is on a page besides its writing: ruling, creases, specks, and light."""

import numpy as np
from PIL import Image, ImageDraw

from tools.scenes.dice import Dice, softened


def rulings(dice: Dice, across: np.ndarray, down: np.ndarray, height: float) -> list[np.ndarray]:
    """For each colour of printed line, how much of each pixel it covers."""
    spacing = max(6, height * dice.scale(0.12, 2.5))
    width = dice.scale(0.8, min(6, max(1.5, spacing / 7)))
    sharpness = dice.pick([1, 1, 9])  # A scan's or a screen's lines are jagged.

    def lines(places: np.ndarray, others: np.ndarray, step: float) -> np.ndarray:
        steps = places * (1 + dice.between(-2.5e-4, 2.5e-4) * others) / step + dice.between(0, 1)
        return (0.5 + sharpness * (width / 2 - step * np.abs(steps - np.round(steps)))).clip(0, 1)

    across = across + dice.between(-0.1, 0.1) * down
    rows, columns = lines(down, across, spacing), lines(across, down, spacing)
    margin = [lines(across, down, dice.size[0])] if dice.chance(0.5) else []
    kind = dice.pick(
        ["lined"] * 6 + ["squared"] * 5 + ["upright"] * 2 + ["dots", "dashes", "graph"]
    )
    if kind == "dots":
        return [(3 * softened(rows * columns, width / 2)).clip(0, 1)]
    if kind == "dashes":
        return [rows * (np.sin(across / dice.scale(0.7, 3)) > -0.3)]
    if kind == "graph":
        bold = np.maximum(lines(down, across, 5 * spacing), lines(across, down, 5 * spacing))
        return [np.maximum(bold, 0.5 * np.maximum(rows, columns))]
    if kind == "lined":
        return [rows, *margin]
    return [columns if kind == "upright" else np.maximum(rows, columns)]


def creases(dice: Dice) -> np.ndarray:
    """The share of the light on each pixel. A fold has a lit side, or is only a dark furrow."""
    light = np.ones_like(dice.x)
    for _ in dice.count(1, 20):
        along, across = dice.axes()
        across = across + dice.between(-1, 1) * dice.scale(1e-4, 5e-3) * along * along
        across += dice.scale(0.1, 2) * np.sin(along / dice.scale(4, 30))
        sharp, broad, length = dice.scale(0.6, 7), dice.scale(3, 70), dice.scale(20, 500)
        fold = np.tanh(across / sharp) * np.exp(-np.abs(across) / broad)
        if dice.chance(0.2):
            fold = -0.55 * np.exp(-np.abs(across) / (1.5 * sharp))
        light += dice.scale(0.03, 0.3) * fold * np.exp(-np.square(along / length))
    return light


def crumples(dice: Dice) -> np.ndarray:
    """Paper that was screwed up is many flat facets, each at its own angle to the light."""
    relief, size = np.zeros_like(dice.x), dice.scale(25, 160)
    for part in (size, size / 2.7):
        relief += part * np.abs(dice.noise(part * dice.scale(0.6, 2), part))
    slope = np.gradient(relief, axis=dice.pick([0, 1]))
    return softened(0.7 + dice.scale(0.015, 0.1) * np.tanh(slope / 2), dice.scale(0.4, 3)) / 0.7


def specks(dice: Dice) -> np.ndarray:
    canvas = Image.new("L", dice.size)
    for _ in dice.count(1, 30):
        shade = round(dice.scale(20, 200))
        ImageDraw.Draw(canvas).circle(dice.place().tolist(), dice.scale(0.4, 2), shade)
    return 1 - np.asarray(canvas, np.float32) / 255


def light(dice: Dice) -> np.ndarray:
    """A lamp's pool, and the hard or soft shadows of a hand, a phone or a window's frame."""
    along, across = dice.axes()
    pool = np.exp(-(along * along + across * across) / dice.scale(100, 700) ** 2)
    shine = 1 - dice.scale(0.05, 0.7) * (1 - pool)
    for _ in range(dice.pick([0, 0, 1, 1, 2])):
        _, across = dice.axes()
        across = across + dice.scale(1, 50) * dice.noise(dice.scale(60, 300))
        if dice.chance(0.4):  # A band, of light or of shade.
            across = dice.pick([-1, 1]) * (np.abs(across) - dice.scale(15, 150))
        depth = dice.scale(0.05, 0.3)
        shine = shine * (1 - depth + depth * np.tanh(across / dice.scale(2, 60)))
    return shine / float(np.percentile(shine[::8, ::8], 90))
