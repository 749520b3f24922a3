"""Marks made by code, for teaching a network what one digit is, and what it is not.

Ink is uint8, bright on black and cropped. Only MNIST and the patterns here go into it.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import mnistlab as ml
from mnistlab.handwriting.masks import bounds
from tools.pages import centre_line
from tools.photos import blotches, pick
from tools.pictures import enlarge

Generator = np.random.Generator
HEIGHT = 48

# A pattern's strokes are parted by commas. A point is its x and y, on a grid of 0 to 9 from the
# top left. The pen rounds each point off, unless it is given twice.
# These are digits as schools around the world teach them, and as few of MNIST's writers did.
STYLES = [
    ["40 02 07 49 87 82 40 21", "50 11 05 18 49 78 84 60 30", "40 02 07 49 87 82 40, 71 18"],
    ["23 50 50 59", "05 50 50 59", "07 50 50 59", "22 40 40 49, 19 79", "04 40 40 49, 09 89"],
    ["12 30 60 73 09 09 89", "12 40 72 57 29 08 26 59 89", "23 11 40 71 64 09 09 38 69 88"],
    ["11 40 71 63 34 34 75 78 39 08", "10 70 70 33 33 74 78 39 08", "10 60 62 24 24 75 67 19"],
    [
        "59 50 50 06 06 86",
        "10 05 05 75, 60 69",
        "30 06 06 86, 53 59",
        "10 04 35 64, 60 69",
        "40 06 06 76, 54 49",
        "10 14 14 64 64 69, 60 64",
    ],
    ["70 20 20 14 14 53 76 59 08", "20 14 14 63 77 49 18, 20 90", "21 24 24 64 68 39 07, 31 80"],
    ["60 21 06 29 69 76 44 06", "50 14 07 39 67 55 26 18", "71 50 11 06 29 78 75 34 16"],
    ["00 70 70 39, 25 85", "02 00 00 70 70 39", "01 10 41 70 70 49, 15 84", "00 60 60 69, 35 95"],
    ["61 40 11 13 66 68 39 08 16 62 70", "44 12 30 60 72 44, 44 06 19 69 86 44"],
    ["71 40 01 04 45 72 70 70 77 59 18", "71 30 02 24 63 70 70 69", "72 40 11 14 54 72 72 66 29"],
]
# Letters and signs that pass for no digit. Those that do, such as O, S, Z and g, are left out.
SIGNS = [
    *["09 40 40 89, 26 66", "81 40 03 06 49 88", "70 00 00 09 09 79, 04 54", "70 00 00 09, 04 54"],
    *["00 09, 70 79, 05 75", "00 09, 70 05 05 79", "09 00 00 46 46 80 80 89", "00 80, 40 49"],
    *["09 00 00 79 79 70", "09 00 00 60 73 05", "09 00 00 60 63 04 04 79", "00 07 49 87 80"],
    *["00 49 49 80", "00 29 29 43 43 69 69 90", "00 89, 80 09", "00 45 45 80, 45 49"],
    *["73 32 05 29 76 72 72 78 99", "16 75 52 13 07 49 88", "00 09 09 15 54 66 69"],
    *["03 09 09 14 43 49 49 54 83 99", "13 19 19 24 63 79", "13 19 19 24 53 74", "10 19 19 79"],
    *["03 08 39 67 63 63 79", "30 38 59 78, 03 63", "70 40 32 39, 04 64", "22 40 72 45 47, 49 49"],
    *["40 48, 04 84", "03 93, 06 96", "04 94", "80 04 04 88", "07 92", "02 97", "05 28 28 90"],
    *["30 29, 60 59, 03 93, 06 96", "40 48, 12 76, 72 16", "04 94 94 61, 94 67"],
    *["00 90 90 99 99 09 09 00", "40 89 89 09 09 40", "05 23 55 77 95"],
]


@cache
def originals() -> ml.Dataset:
    """MNIST's last 5,000 training digits are kept for tuning, and its test digits for reports."""
    return ml.load().train.subset(np.arange(55_000))


@cache
def originals_of(digit: int) -> np.ndarray:
    return originals().images[originals().labels == digit]


def cropped(ink: np.ndarray | Image.Image) -> np.ndarray:
    ink = np.asarray(ink)
    return ink[bounds(ink >= 0.25 * ink.max())]


def paths_of(pattern: str, generator: Generator) -> Iterator[np.ndarray]:
    """The (x, y) points along each of the pattern's strokes, in an unsteady hand."""
    shake = generator.normal(0, 0.33, (100, 2))
    for stroke in pattern.split(","):
        places = np.array(stroke.split(), dtype=int)
        points = np.column_stack(divmod(places, 10)) + shake[places] + generator.normal(0, 0.2, 2)
        for _ in range(3):  # Cutting every corner, again and again, leaves a curve.
            cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1)
            points = np.concatenate([points[:1], cuts.reshape(-1, 2) / 4, points[-1:]])
        yield points


def stroked(pattern: str, pen: int, generator: Generator) -> np.ndarray:
    canvas = Image.new("L", (160, 160))
    for points in paths_of(pattern, generator):
        ImageDraw.Draw(canvas).line((30 + 11 * points).ravel().tolist(), 255, 2 * pen, "curve")
    return cropped(canvas.reduce(2))


@cache
def _centre_line_of(pixels: bytes) -> np.ndarray:
    return centre_line(np.frombuffer(pixels, np.uint8).reshape(28, 28))


def traced(image: np.ndarray, pen: int) -> np.ndarray:
    """An MNIST digit written again with another pen, or enlarged if the pen is a broad one."""
    if pen > 4:
        return cropped(enlarge(image, round(1.4 * HEIGHT)))
    canvas = Image.new("L", (2 * HEIGHT + 20, 2 * HEIGHT + 20))
    draw = ImageDraw.Draw(canvas)
    for row, column in (10 + 2 * HEIGHT * _centre_line_of(image.tobytes())).tolist():
        draw.circle((column, row), pen + 0.5, 255)
    return cropped(canvas.reduce(2))


def printed(text: str, generator: Generator) -> np.ndarray:
    canvas, font = Image.new("L", (60 * len(text) + 20, 100)), ImageFont.load_default(64)
    ImageDraw.Draw(canvas).text((10, 10), text, 255, font, stroke_width=pick(generator, [0, 0, 1]))
    return cropped(canvas)


def leaning(ink: np.ndarray, slant: float, generator: Generator, scale: float = 1) -> np.ndarray:
    """Slanted, made narrower or wider, and pressed unevenly."""
    width, height = scale * generator.uniform(0.66, 1.2), scale
    size = (round(width * ink.shape[1] + len(ink) * scale) + 4, round(height * len(ink)) + 2)
    offset = -(0.5 * scale + slant * scale / 2) * len(ink) / width
    view = (1 / width, slant / width, offset, 0, 1 / height, 0)
    picture = Image.fromarray(ink).transform(size, Image.AFFINE, view, Image.Resampling.BILINEAR)
    pressure = 1 + generator.uniform(0, 0.25) * blotches(generator, size, (4, 4))[..., 0]
    return cropped((np.asarray(picture) * pressure.clip(0.4, 1)).astype(np.uint8))


def laid_over(first: np.ndarray, second: np.ndarray, down: int, right: int) -> np.ndarray:
    """Both inks, with the second's top left corner this far from the first's."""
    starts = np.maximum(0, [[-down, -right], [down, right]])
    both = np.zeros(np.add(starts, [first.shape, second.shape]).max(axis=0), np.uint8)
    for ink, (top, left) in zip((first, second), starts, strict=True):
        place = both[top : top + len(ink), left : left + ink.shape[1]]
        np.maximum(place, ink, out=place)
    return both


def beside(first: np.ndarray, second: np.ndarray, gap: int, generator: Generator) -> np.ndarray:
    """The second slides left until it is this far from the first. At 0 or less they touch."""
    down = round((len(first) - len(second)) / 2 + generator.normal(0, 0.08 * HEIGHT))
    ends = laid_over(first, 0 * second[:, :1], down, 0) > 90
    starts = laid_over(0 * first[:, :1], second, down, 0) > 90
    reach = ends.shape[1] - ends[:, ::-1].argmax(axis=1) - starts.argmax(axis=1)
    touching = reach[ends.any(axis=1) & starts.any(axis=1)].max(initial=0)
    return laid_over(first, second, down, int(touching) + gap)


def marred(ink: np.ndarray, generator: Generator) -> np.ndarray:
    """Perhaps with a skip of the pen, or a scrap of a ruled line or of a neighbour."""
    picture = Image.fromarray(np.pad(ink, 6))
    points, draw = np.argwhere(np.asarray(picture) > 90) @ [1j, 1], ImageDraw.Draw(picture)
    for shade, length, chance in [(0, 9, 0.3), (0, 9, 0.15), (0, 30, 0.1), (150, 7, 0.15)]:
        if len(points) and generator.random() < chance:
            middle, half = pick(generator, points), length * np.exp(7j * generator.random())
            ends = [(end.real, end.imag) for end in (middle - half, middle + half)]
            draw.line(ends, shade, int(generator.integers(1, 3 if shade else 6)))
    return cropped(picture) if np.asarray(picture).sum() > 0.7 * ink.sum() else ink


def piece_of(ink: np.ndarray, generator: Generator) -> np.ndarray:
    """What lies to one side of a cut. A bare, upright stroke would be a 1, so it is laid flat."""
    rows, columns = np.indices(ink.shape)
    angle = np.pi / 2 * generator.integers(4) + generator.normal(0, 0.25)
    places = np.cos(angle) * rows + np.sin(angle) * columns
    piece = cropped(ink * (places <= np.quantile(places[ink > 0], generator.uniform(0.2, 0.5))))
    return piece.T if is_upright_stroke(piece) else piece


def is_upright_stroke(ink: np.ndarray) -> bool:
    (down, both), (_, across) = np.cov(np.argwhere(ink).T, bias=True)
    return bool(down > across and down * across - both**2 < down**2 / 12)


def scribble(pen: int, generator: Generator) -> np.ndarray:
    points = generator.integers(0, 100, generator.integers(7, 22))
    points = np.repeat(points, pick(generator, [1, 2]))
    return stroked(" ".join(map(str, points)), pen, generator)


def blot(generator: Generator) -> np.ndarray:
    """A solid shape, or a part of a printed cloth."""
    size = tuple(generator.integers(24, 64, 2).tolist())
    canvas, kind = Image.new("L", size), generator.integers(4)
    if kind < 2:
        draw = ImageDraw.Draw(canvas)
        (draw.ellipse, draw.rectangle)[kind]((2, 2, size[0] - 3, size[1] - 3), 255)
        return cropped(canvas)
    noise = blotches(generator, size, tuple(generator.integers(3, 12, 2).tolist()))[..., 0]
    solid = Image.fromarray(noise > np.quantile(noise, generator.uniform(0.35, 0.7)))
    return cropped(solid.convert("L").filter(ImageFilter.BoxBlur(1)))
