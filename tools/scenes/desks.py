"""What lies around a sheet, or on it, and must not be taken for writing."""

import numpy as np
from PIL import Image, ImageDraw

from tools.scenes.dice import Dice, painted, softened


def _any_colour(dice: Dice) -> np.ndarray:
    return dice.colour(dice.between(0.03, 0.95), dice.scale(0.03, 0.6))


def _mottled(dice: Dice) -> np.ndarray:
    """Stone, or leaves printed on cloth."""
    blotches = dice.rough_noise(dice.scale(3, 110)) - dice.between(-0.3, 1.3)
    return (0.5 + dice.scale(0.4, 12) * blotches).clip(0, 1)


def _veined(dice: Dice) -> np.ndarray:
    """Marble, or a print of tendrils. These lines are the likest to a pen's."""
    blotches = dice.rough_noise(dice.scale(8, 60)) - dice.between(0, 1)
    return (1.3 - np.abs(blotches) / dice.scale(0.06, 0.4)).clip(0, 1)


def _grained(dice: Dice) -> np.ndarray:
    """Wood."""
    _, across = dice.axes(dice.pick([None, 0, np.pi / 2]))
    across = across + dice.scale(0.5, 25) * dice.noise(dice.scale(50, 300))
    rings = dice.generator.random(400) ** dice.scale(0.5, 5)
    grain = np.interp(across / dice.scale(1, 12), np.arange(-200, 200), rings, period=400)
    return (grain.astype(np.float32) * (0.8 + 0.25 * dice.noise(dice.scale(2, 60)))).clip(0, 1)


def _woven(dice: Dice) -> np.ndarray:
    """Stripes, checks, dots or keys."""
    step, bend = dice.scale(0.7, 16), dice.scale(0.1, 10) * dice.noise(120)
    first, second = (np.sin((places + bend) / step) for places in dice.axes())
    waves = dice.pick([first, first + second, np.maximum(first, second), first * second])
    return (0.5 + dice.scale(0.5, 10) * (waves - dice.between(-0.3, 0.9))).clip(0, 1)


def _littered(dice: Dice) -> np.ndarray:
    """Things, petals and stalks, lying on one another."""
    canvas, size = Image.new("L", dice.size), dice.scale(8, 90)
    draw = ImageDraw.Draw(canvas)
    for _ in range(min(300, 3 + round(dice.scale(0.2, 3) * dice.x.size / size**2))):
        corners = dice.place() + size * dice.scale(0.2, 1) * dice.generator.normal(size=(4, 2))
        box, shade = np.sort(corners[:2], axis=0).ravel().tolist(), round(dice.between(0, 255))
        if dice.chance(0.4):
            draw.polygon(corners.ravel().tolist(), shade)
        elif dice.chance(0.6):
            draw.ellipse(box, shade)
        else:
            draw.arc(box, dice.between(0, 360), dice.between(0, 360), shade, len(dice.count(1, 8)))
    return softened(np.asarray(canvas, np.float32) / 255, dice.scale(0.4, 3))


def _surface(dice: Dice, colour: np.ndarray) -> np.ndarray:
    """A surface with up to three patterns on it."""
    shading = 1 + dice.scale(0.01, 0.2) * dice.rough_noise(dice.scale(20, 200))
    surface = colour * shading[..., None]
    for _ in range(dice.pick([0, 1, 1, 1, 2, 2, 3])):
        pattern = dice.pick([_mottled] * 3 + [_veined, _grained, _woven, _woven, _littered])(dice)
        surface = painted(surface, _any_colour(dice), dice.between(0.2, 1) * pattern)
    return surface * (1 + dice.scale(0.004, 0.1) * dice.noise(dice.scale(1, 4)))[..., None]


def _things(dice: Dice) -> tuple[np.ndarray, np.ndarray]:
    """Boxes, cups, pens and cables: what they cover, and their colours."""
    canvas, size, count = Image.new("L", dice.size), dice.scale(20, 130), len(dice.count(3, 90))
    draw = ImageDraw.Draw(canvas)
    for number in range(1, count + 1):
        corners = dice.place() + size * dice.scale(0.15, 1) * dice.generator.normal(size=(3, 2))
        box = np.sort(corners[:2], axis=0).ravel().tolist()
        if dice.chance(0.4):
            fourth = corners[0] + corners[2] - corners[1]
            draw.polygon([*corners.ravel().tolist(), *fourth], number)
        elif dice.chance(0.5):
            draw.ellipse(box, number)
        elif dice.chance(0.5):
            draw.line(
                (3 * corners[:2] - 2 * corners[2]).ravel().tolist(), number, len(dice.count(2, 25))
            )
        else:
            draw.arc(
                box, dice.between(0, 360), dice.between(0, 360), number, len(dice.count(2, 14))
            )
    warp, wave = dice.scale(0.1, 14), dice.scale(15, 90)
    rows, columns = (
        (places + warp * dice.rough_noise(wave)).clip(0, side - 1).astype(int)
        for places, side in zip((dice.y, dice.x), dice.size[::-1], strict=True)
    )
    numbers = np.asarray(canvas)[rows, columns]
    colours = np.array([_any_colour(dice) for _ in range(count + 1)])[numbers]
    texture, shading = dice.pick([_mottled, _grained, _woven])(dice), dice.rough_noise(size / 2)
    rough, round_, height = dice.generator.uniform(-1, 1, (3, count + 1)).astype(np.float32)
    relief = softened(np.abs(height)[numbers], dice.scale(1, 7)) - np.abs(height)[numbers]
    light = 1 + rough[numbers] ** 3 * texture + 0.3 * round_[numbers] * shading
    light = light.clip(0.1) * (1 + dice.between(-1.5, 0.7) * relief).clip(0.1)
    return (numbers > 0).astype(np.float32), colours * light[..., None]


def desk(dice: Dice, paper: np.ndarray) -> np.ndarray:
    """It may have the very colour of the paper, or be a room full of things."""
    if dice.chance(0.12):
        return paper * dice.between(0.8, 1.1)
    if dice.chance(0.2):  # On black, a white sheet looks much like a stroke of chalk.
        return dice.colour(dice.scale(0.02, 0.3), 0.3) * (1 + 0.1 * dice.noise(30))[..., None]
    surface = _surface(
        dice, paper * dice.between(0.7, 1) if dice.chance(0.2) else _any_colour(dice)
    )
    if dice.chance(0.5):
        hidden, colours = _things(dice)
        surface = laid_on(dice, surface, colours, hidden)
    return surface.mean(axis=2, keepdims=True) if dice.chance(0.1) else surface


def laid_on(dice: Dice, ground: np.ndarray, colours: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Something on the ground. Its shadow is a thin line in places, much like a pen's."""
    blur = dice.scale(0.8, 8)
    offset = np.round(dice.generator.normal(0, 0.6 * blur, 2)).astype(int)
    shadow = np.roll(softened(cover, blur), offset, (0, 1))
    depth = dice.scale(0.1, 1.2) * (1 + dice.between(0, 0.7) * dice.noise(dice.scale(30, 200)))
    return painted(ground * (1 - depth.clip(0) * shadow).clip(0.1)[..., None], colours, cover)


def intruder(dice: Dice) -> tuple[np.ndarray, np.ndarray]:
    """A thumb or a pen that reaches in from the frame: what it covers, and its colours."""
    start, side = dice.place(), dice.pick([0, 1])
    start[side] = dice.pick([0, dice.size[side]])
    along, across = dice.axes(origin=start)
    radius = dice.scale(10, 90)
    beyond = (np.abs(along) - dice.scale(10, 300)).clip(0)
    reach = np.hypot(beyond, across) / radius + 0.04 * dice.noise(radius)
    colour = np.array([0.8, 0.57, 0.46], np.float32) * dice.colour(dice.between(0.3, 1), 0.08)
    shading = 1 - dice.between(0, 0.7) * reach.clip(0, 1) ** 4 + 0.07 * dice.rough_noise(radius)
    shading -= dice.scale(0.03, 0.4) * dice.pick([_veined, _mottled, _grained])(dice)
    shading += dice.scale(0.01, 0.1) * dice.noise(dice.scale(2, 12))
    colour = colour if dice.chance(0.6) else _any_colour(dice)
    return (radius * (1 - reach) / dice.scale(1, 4)).clip(0, 1), colour * shading[..., None]


def holes(dice: Dice, along: np.ndarray, inward: np.ndarray) -> np.ndarray:
    """A row of punched holes, or the rings of a binding, along a sheet's edge."""
    radius, length = dice.scale(2, 12), dice.pick([0, dice.scale(3, 25)])
    step, inset = radius * dice.scale(3.5, 9), 0 if length else radius * dice.between(1.5, 3)
    distance = np.hypot(along % step - step / 2, (np.abs(inward + 12 - inset) - length).clip(0))
    return (radius - distance).clip(0, 1)
