"""Train the network that tells one digit from several, and from other marks.

python -m tools.train_shapes
"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

import mnistlab as ml
from mnistlab.handwriting.masks import spread
from mnistlab.handwriting.prepare import like_mnist
from mnistlab.handwriting.shapes import NETWORK_FILE, OTHER, SEVERAL
from mnistlab.training.recipes import Recipe
from tools import marks
from tools.marks import Generator, originals, originals_of
from tools.photos import pick
from tools.styles import with_other_styles

RECIPE = Recipe(
    (320, 128),
    epochs=50,
    batch_size=256,
    weight_decay=2e-5,
    label_smoothing=0.01,
    distortion=ml.Distortion(rotation=14, elastic=0.8),
)
BATCHES, BATCH = 60, 4000
_LETTERS = "aAcCdeEfFhHkKLmMnNpPrRtTuUvVwWxXY+=#%&@*"


def one_digit(digit: int, pen: int, generator: Generator) -> np.ndarray:
    chance = generator.random()
    if chance < 0.015:
        return marks.printed(str(digit), generator)
    if chance < 0.25:
        return marks.stroked(pick(generator, marks.STYLES[digit]), pen, generator)
    # Tracing is slow the first time, so only some of the digits are ever traced.
    return marks.traced(pick(generator, originals_of(digit)[: None if pen > 4 else 2000]), pen)


def several_digits(pen: int, slant: float, generator: Generator) -> np.ndarray:
    def another() -> np.ndarray:
        digit = pick(generator, [1, 1, 7, *range(10)])  # Narrow pairs are the hard ones.
        ink = one_digit(digit, pen, generator)
        return marks.leaning(ink, slant, generator, generator.uniform(0.8, 1.15))

    ink, chance = another(), generator.random()
    if chance < 0.08:  # In two rows.
        down, right = len(ink) + generator.integers(-2, 14), generator.integers(-25, 25)
        return marks.laid_over(ink, another(), down, right)
    for _ in range(pick(generator, [1] * 12 + [2, 2, 3])):
        gap = generator.integers(-4, 1) if chance < 0.6 else generator.integers(1, 18)
        ink = marks.beside(ink, another(), int(gap), generator)
    is_fused = chance < 0.6 and marks.is_upright_stroke(ink)  # Two 1s that touch make one 1.
    return several_digits(pen, slant, generator) if is_fused else ink


def no_digit(pen: int, generator: Generator) -> np.ndarray:
    chance = generator.random()
    if chance < 0.35:
        return marks.stroked(pick(generator, marks.SIGNS), pen, generator)
    if chance < 0.47:
        letters = generator.choice(list(_LETTERS), pick(generator, [1, 1, 1, 2, 3]))
        return marks.printed("".join(letters), generator)
    if chance < 0.62:
        return marks.scribble(pen, generator)
    if chance < 0.77:
        return marks.blot(generator)
    return marks.piece_of(one_digit(int(generator.integers(10)), pen, generator), generator)


def examples(seed: int) -> tuple[np.ndarray, np.ndarray]:
    generator, images = np.random.default_rng(seed), []
    labels = generator.choice(12, BATCH, p=[0.06] * 10 + [0.28, 0.12])
    for label in labels.tolist():
        pen, slant = int(generator.integers(1, 8)), generator.uniform(-0.25, 0.3)
        if label == SEVERAL:
            ink = several_digits(pen, slant, generator)
        else:
            ink = no_digit(pen, generator) if label == OTHER else one_digit(label, pen, generator)
            ink = marks.leaning(ink, slant, generator)
        ink = marks.marred(ink, generator)
        if generator.random() < 0.15:  # Small writing comes out blurred and bold.
            ink = spread(np.pad(ink, 1), 1)
        images.append(like_mnist((ink / np.percentile(ink[ink > 0.3 * ink.max()], 80)).clip(0, 1)))
    return np.array(images), labels


def main() -> None:
    with ProcessPoolExecutor() as pool:
        images, labels = zip(*pool.map(examples, range(BATCHES)), strict=True)
    plain = with_other_styles(originals(), count=10_000)
    data = ml.Dataset(
        np.concatenate([*images, plain.images]), np.concatenate([*labels, plain.labels])
    )
    network = RECIPE.build(data)
    RECIPE.train(network, data, ml.Dataset(*examples(BATCHES)), progress=True)
    network.save(NETWORK_FILE)


if __name__ == "__main__":
    main()
