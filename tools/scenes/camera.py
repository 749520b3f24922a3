"""Putting a scene together, and photographing it."""

import io
import math

import numpy as np
from PIL import Image, ImageFilter

from tools.pictures import saved
from tools.scenes import desks, papers, pens
from tools.scenes.dice import Dice, painted, softened

_BLACK, _BLUE = (0.05, 0.05, 0.07), (0.1, 0.17, 0.6)
_RED, _GREEN = (0.8, 0.12, 0.15), (0.1, 0.5, 0.3)


def scene(generator: np.random.Generator, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """A picture; and how much of each pixel is ink, a line or a sheet's edge, and not paper."""
    dice = Dice(generator, size)
    is_close = max(size) <= 256 and dice.chance(0.6 if min(size) < 160 else 0.2)
    view = "close-up" if is_close else "card" if dice.chance(0.2) else "page"
    is_drawing = dice.chance({"close-up": 0.5, "card": 0.2, "page": 0.06}[view])
    cover, strength, height = pens.write(dice, view)
    if view == "page" and dice.chance(0.12):  # Most of a large photo is far from any writing.
        cover, strength = 0 * cover, 0 * strength
    turn = 0 if is_close else dice.between(-1, 1) * dice.pick([0, 0.05, 0.1, 0.3, 0.4, 0.7])
    paper, pen, opacity = _colours(dice, is_drawing)
    across, down = dice.axes(turn, np.divide(size, 2))
    margins = [] if is_close else _margins(dice, cover, height, across, down, view == "card")
    cover, strength = _turned(cover, turn), _turned(strength, turn)

    page, lines, desk = paper * np.ones((*cover.shape, 1), np.float32), 0 * cover, 0 * cover
    if dice.chance(0.1 if is_close or is_drawing else 0.5):
        bend = 0 if is_drawing else dice.scale(0.1, 4) * dice.noise(300)
        for ruling in papers.rulings(dice, across + bend, down + bend, height):
            page, lines = _ruled(dice, page, ruling, pen, opacity), np.maximum(lines, ruling)
    if not is_drawing and dice.chance(0.1):  # Writing on the back shows through, in a mirror.
        behind = softened(pens.write(dice, "page")[0][:, ::-1], dice.scale(2, 4))
        page = painted(page, pen, behind * opacity * dice.between(0.03, 0.11))
    page = painted(page, pen, opacity * (cover if is_drawing and dice.chance(0.5) else strength))
    if not is_drawing:
        page = page * _wear(dice)[..., None]
    if margins and (view == "card" or dice.chance(0.15 if is_drawing else 0.72)):
        inward = np.minimum.reduce([inward for _, inward in margins])
        desk = 1 - inward.clip(0, 1)
        lines = np.maximum(lines * (1 - desk), (1.7 - np.abs(inward)).clip(0, 1))
        is_bare = is_drawing or (view == "card" and dice.chance(0.5))
        around = dice.colour(dice.scale(0.03, 1), 0.6) if is_bare else desks.desk(dice, paper)
        if not is_drawing and dice.chance(0.25):  # The sheet is held up, against the light.
            page = page * (dice.between(0.45, 1) * papers.light(dice))[..., None]
        ground = around + 0 * page
        page = (
            painted(page, ground, desk)
            if is_drawing
            else desks.laid_on(dice, ground, page, 1 - desk)
        )
        if dice.chance(0.1):
            page = painted(page, dice.colour(0.2, 0.7), desks.holes(dice, *dice.pick(margins)))
    if not (is_drawing or is_close) and dice.chance(0.3):
        hidden, colours = desks.intruder(dice)
        if not (hidden * cover).any():
            page = desks.laid_on(dice, page, colours, hidden)
            lines, desk = lines * (1 - hidden), np.maximum(desk, hidden)
    truth = (255 * np.dstack([cover, lines, desk])).astype(np.uint8)
    return np.asarray(_photographed(dice, page, is_drawing, is_close)), truth


def _ruled(
    dice: Dice, page: np.ndarray, ruling: np.ndarray, pen: np.ndarray, opacity: float
) -> np.ndarray:
    """Printed lines may have the pen's own colour, or be stronger than a pencil."""
    colour = dice.pick([pen, pen, _BLUE, _BLUE, (0.2, 0.4, 0.85), _BLACK, _RED, _GREEN])
    depth = dice.scale(0.25, 1.1) * (opacity if dice.chance(0.5) else 0.8)
    fading = (1 + dice.scale(0.02, 0.3) * dice.noise(dice.scale(5, 150))).clip(0.2, 1.3)
    return painted(page, np.array(colour, np.float32), (depth * ruling * fading).clip(0, 1))


def _colours(dice: Dice, is_drawing: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """The paper's colour, the pen's, and how well the pen covers."""
    if dice.chance(0.5 if is_drawing else 0.06):  # Chalk, or a dark screen.
        ground = 0 if is_drawing and dice.chance(0.6) else dice.between(0.02, 0.4)
        pen = dice.colour(dice.between(0.8, 1.2), dice.pick([0, 0.1, 0.5]))
        return dice.colour(ground, dice.scale(0.02, 0.8)), pen, dice.between(0.55, 1)
    white = 1 if is_drawing and dice.chance(0.6) else dice.between(0.75, 0.97)
    paper = dice.colour(white, 0 if white == 1 else dice.pick([0.02, 0.02, 0.06, 0.3]))
    pen = np.array(dice.pick([_BLACK] * 4 + [_BLUE] * 3 + [_RED, _GREEN]), np.float32)
    if dice.chance(0.12):
        pen = dice.generator.permutation([0.05, dice.between(0, 1), 1]).astype(np.float32)
    return paper, paper * pen, dice.between(0.6, 1) if dice.chance(0.6) else dice.scale(0.2, 0.7)


def _turned(layer: np.ndarray, turn: float) -> np.ndarray:
    picture = Image.fromarray(layer).rotate(-math.degrees(turn), Image.Resampling.BILINEAR)
    return np.asarray(picture)


def _margins(
    dice: Dice,
    cover: np.ndarray,
    height: float,
    across: np.ndarray,
    down: np.ndarray,
    is_whole: bool,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For some edges of a sheet around the writing: how far along it, and how far inside it."""
    points = np.argwhere(cover[::2, ::2]) * 2 - np.divide(cover.shape, 2)
    if not len(points):
        points = dice.generator.normal(dice.generator.uniform(-1, 1, 2), 0.2, (2, 2)) * cover.shape
    (top, left), (bottom, right) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    edges = [(across, down - top), (across, bottom - down)]
    edges += [(down, across - left), (down, right - across)]
    margins, is_torn = [], dice.chance(0.1)
    for along, inward in edges:
        if is_whole or dice.chance(0.8):
            wobble = 2.5 * dice.rough_noise(15) if is_torn else dice.scale(0.1, 2) * dice.noise(200)
            skew = dice.between(-0.04, 0.04) * along
            room = max(0, -float(inward.min()))  # From the writing to the frame.
            margin = dice.pick([room * dice.between(0.1, 0.8), height * dice.scale(0.05, 1)])
            margins.append((along, inward + skew + wobble + 7 + margin))
    return margins


def _wear(dice: Dice) -> np.ndarray:
    wear = 1 + dice.scale(0.002, 0.03) * dice.rough_noise(dice.scale(1.5, 30))
    for share, trouble in [(0.35, papers.creases), (0.15, papers.crumples), (0.3, papers.specks)]:
        if dice.chance(share):
            wear = wear * trouble(dice)
    return wear


def _photographed(dice: Dice, page: np.ndarray, is_drawing: bool, is_close: bool) -> Image.Image:
    if not is_drawing:
        exposure = dice.between(0.7, 1.25) if dice.chance(0.7) else dice.between(0.3, 0.8)
        page = page * papers.light(dice)[..., None] * dice.colour(0.8, 0.08) * (exposure / 0.8)
    photo = Image.fromarray((255 * page).clip(0, 255).astype(np.uint8))
    if not is_drawing:
        photo = photo.filter(ImageFilter.GaussianBlur(dice.scale(0.3, 1.4)))
        grain = dice.scale(0.4, 6) * dice.noise(dice.scale(1, 2.2))[..., None]
        photo = Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8))
        if dice.chance(0.35):  # A phone sharpens, which leaves a light halo around each stroke.
            photo = photo.filter(
                ImageFilter.UnsharpMask(dice.scale(1, 4), int(dice.scale(30, 160)), 0)
            )
    is_small = is_close and min(dice.size) < 160 and dice.chance(0.4)
    if is_small:  # Such a picture is enlarged for the network.
        photo = photo.resize([round(side / dice.pick([3, 4, 5])) for side in dice.size])
    if dice.chance(0.2 if is_drawing else 0.85):
        photo = Image.open(io.BytesIO(saved(photo, "JPEG", quality=int(dice.between(40, 96)))))
    grey = photo.convert("L")
    shows_in_grey = np.ptp(np.asarray(grey)) > 0.5 * np.ptp(np.asarray(photo), axis=(0, 1)).max()
    if shows_in_grey and dice.chance(0.3 if is_drawing else 0.08):
        photo = grey
    return photo.convert("RGB").resize(dice.size, Image.Resampling.BICUBIC)
