"""Lesson 09: preparing a drawing as MNIST's were, and training on digits that are moved about."""

from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.l03_seeing_the_data import scale_pixels
from mnistlab.exercises.lessons.l04_scores_and_loss import table
from mnistlab.exercises.lessons.l06_backpropagation import (
    Pairs,
    backpropagate,
    minibatches,
    update_network,
    zero_velocities,
)

LESSON = "09_your_handwriting"


def _picture(shape: tuple[int, int], *dots: tuple[int, int, int]) -> Array:
    image = np.zeros(shape, dtype=np.uint8)
    for row, column, ink in dots:
        image[row, column] = ink
    return image


def _numbered(height: int, width: int) -> Array:
    return np.arange(1, height * width + 1, dtype=np.uint8).reshape(height, width)


@exercise(
    LESSON,
    probes=[
        Probe(_picture((2, 3), (0, 2, 1), (1, 2, 3))),
        Probe(_picture((3, 5), (0, 1, 10), (2, 1, 20), (2, 4, 50))),
        Probe(_picture((4, 4), (0, 3, 10), (1, 3, 20), (3, 0, 10), (0, 2, 40))),
        Probe(_picture((5, 6), (1, 2, 255), (4, 5, 200)), edge=True, note="strong ink, as uint8"),
        Probe(_picture((4, 7)), edge=True, note="a blank image has no centre"),
        Probe(_picture((3, 4), (0, 1, 5), (2, 3, 5)), edge=True, note="rows with equal ink"),
        Probe(_picture((2, 3), (0, 0, 1)), edge=True, note="one faint pixel, in the corner"),
    ],
    hints=[
        "`image.sum(axis=1)` adds along each row, which gives the ink in each row.",
        "Multiply that by the row numbers, `np.arange(height)`, add up, and divide by all the ink. "
        "Then do the same for the columns with `axis=0`.",
        "Before dividing, `if image.sum() == 0: raise ValueError(...)`.",
    ],
    parts=("row", "column"),
)
def centre_of_mass(image: Array) -> tuple[float, float]:
    """The (row, column) at which the ink balances. A blank image raises ValueError."""
    height, width = image.shape
    ink = image.sum()
    if ink == 0:
        raise ValueError("The image is blank, so it has no centre.")
    row = (np.arange(height) * image.sum(axis=1)).sum() / ink
    column = (np.arange(width) * image.sum(axis=0)).sum() / ink
    return row, column


def _moments(image: Array) -> Array:
    return (np.indices(image.shape) * image).sum(axis=(1, 2))


@mistake(centre_of_mass, "row and column swapped")
def _(image: Array) -> Any:
    """Yours is (column, row). The row comes first, and the ink in each row is the sum along
    `axis=1`: the axis that you name is the one that disappears."""
    return centre_of_mass(image)[::-1]


@mistake(centre_of_mass, "row and column swapped")
def _(image: Array) -> Any:
    height, width = image.shape
    moments = np.arange(height) @ image.sum(axis=0), np.arange(width) @ image.sum(axis=1)
    return np.array(moments) / image.sum()


@mistake(centre_of_mass, "products that wrap")
def _(image: Array) -> Any:
    """The pixels are bytes, so your products or totals wrapped round after 255. Begin with
    `image.astype(float)`."""
    centre_of_mass(image)  # A blank image is still refused.
    return _moments(image) % 256 / image.sum()


@mistake(centre_of_mass, "ink not weighed")
def _(image: Array) -> Any:
    """Every inked pixel counts the same in yours, but a faint one should pull less than a strong
    one. Multiply each position by its ink."""
    return centre_of_mass(image > 0)


@mistake(centre_of_mass, "not divided by the ink")
def _(image: Array) -> Any:
    """A weighted average is divided by the total of its weights: here, all the ink in the image."""
    return _moments(image)


@mistake(centre_of_mass, "not divided by the ink")
def _(image: Array) -> Any:
    return _moments(image) / image.size


@mistake(centre_of_mass, "not divided by the ink")
def _(image: Array) -> Any:
    return _moments(image) / image.shape


@mistake(centre_of_mass, "ink total wraps")
def _(image: Array) -> Any:
    """A running total of uint8 pixels is a uint8 too, and starts again from 0 after 255. Use
    `image.sum`, which makes room, or turn the pixels into floats first."""
    centre_of_mass(image)  # It refuses a blank image, as the learner's does.
    return _moments(image) % 256 / (image.sum() % 256)


@exercise(
    LESSON,
    probes=[
        Probe(_numbered(2, 3), 0, 1),
        Probe(_numbered(3, 4), 1, 2),
        Probe(_numbered(4, 5), -1, 2),
        Probe(_numbered(5, 5), 2, -1),
        Probe(_numbered(3, 2), 0, 0, edge=True, note="no shift at all"),
        Probe(_numbered(3, 6), -3, 1, edge=True, note="everything falls off the edge"),
        Probe(_numbered(3, 4), -2, -1, edge=True, note="up and to the left"),
        Probe(_numbered(3, 4), 1, 0, edge=True, note="straight down"),
        Probe(_numbered(3, 4), 0, -2, edge=True, note="straight to the left"),
        Probe(_numbered(3, 4), -1, 0, edge=True, note="one pixel up"),
        Probe(_numbered(3, 4), 0, -1, edge=True, note="one pixel to the left"),
        *(
            Probe(_numbered(3, 4), *move, edge=True, note="a move far past the edge")
            for move in [(4, 0), (-5, 1), (1, 9), (0, -6), (10, -13)]
        ),
        Probe(_numbered(2, 3) / 10, 1, 1, edge=True, note="pixels that are floats"),
    ],
    hints=[
        "One way: lay the image on a blank sheet with a wide margin all round, then cut out a "
        "window of the original size.",
        "With `margin = max(abs(down), abs(right))`, the sheet is `2 * margin` taller and wider "
        "than the image, and the image's corner goes at `[margin, margin]`.",
        "To move the ink down, move the window up: its top row is `margin - down`, and its left "
        "column is `margin - right`.",
    ],
    exact_type=True,
    exact_dtype=True,
    new_array=True,
)
def shift_image(image: Array, down: int, right: int) -> Array:
    """A copy of the image, moved. Ink that leaves is lost, and the gap is filled with zeros."""
    height, width = image.shape
    margin = max(abs(down), abs(right))
    sheet = np.zeros((height + 2 * margin, width + 2 * margin), dtype=image.dtype)
    sheet[margin : margin + height, margin : margin + width] = image
    top, left = margin - down, margin - right
    return sheet[top : top + height, left : left + width]


@mistake(shift_image, "wrong direction")
def _(image: Array, down: int, right: int) -> Array:
    """The ink moves the opposite way. Pixel (r, c) of the result should come from pixel
    (r - down, c - right) of the image."""
    return shift_image(image, -down, -right)


@mistake(shift_image, "down and right swapped")
def _(image: Array, down: int, right: int) -> Array:
    """`down` changes the row, which is the first index, and `right` changes the column."""
    return shift_image(image, right, down)


@mistake(shift_image, "old ink left behind")
def _(image: Array, down: int, right: int) -> Array:
    """The gap that opens still holds the old pixels. Start from zeros, not from a copy."""
    return np.where(
        shift_image(np.ones_like(image), down, right), shift_image(image, down, right), image
    )


@mistake(shift_image, "a slice that stops at minus zero")
def _(image: Array, down: int, right: int) -> Array:
    """It fails only when there is no move at all. If a slice of yours stops at `-margin`, that is
    the cause: -0 is just 0, so the slice is empty. Count from the start instead."""
    margin = max(abs(down), abs(right))
    np.pad(image, margin)[margin:-margin, margin:-margin] = image
    return shift_image(image, down, right)


@exercise(
    LESSON,
    probes=[
        Probe(_picture((4, 6), (1, 2, 9))),
        Probe(_picture((6, 8), (0, 6, 10), (1, 7, 30))),
        Probe(_picture((7, 5), (5, 0, 10), (6, 1, 30))),
        Probe(_picture((5, 9), (0, 1, 40), (1, 2, 10))),
        Probe(_picture((7, 7), (0, 4, 10), (1, 5, 10), (2, 6, 80))),
        Probe(_picture((5, 7), (2, 3, 9)), edge=True, note="it is centred already"),
        Probe(
            _picture((6, 6), (5, 5, 30), (4, 4, 10)), edge=True, note="it has to move up and left"
        ),
    ],
    hints=[
        "Your `centre_of_mass` says where the ink is, and your `shift_image` moves it.",
        "The move is where it should be minus where it is: `round(height // 2 - row)` down, and "
        "likewise to the right.",
    ],
    exact_type=True,
)
def centre_image(image: Array) -> Array:
    """The image, moved by whole pixels to balance as near as it can to its middle pixel."""
    height, width = image.shape
    row, column = centre_of_mass(image)
    return shift_image(image, round(height // 2 - row), round(width // 2 - column))


@exercise(
    LESSON,
    probes=[
        Probe(_picture((4, 5), (1, 2, 7), (2, 3, 9))),
        Probe(_picture((5, 7), (1, 4, 5), (3, 1, 8), (2, 2, 6))),
        Probe(_picture((6, 6), (1, 3, 4), (4, 4, 2), (3, 2, 3))),
        Probe(_picture((3, 4), (0, 0, 5), (2, 3, 6)), edge=True, note="ink in two corners"),
        Probe(_picture((3, 5), (1, 3, 1)), edge=True, note="one faint pixel"),
        Probe(
            _picture((4, 5), (1, 1, 128), (1, 3, 128), (2, 1, 128), (2, 2, 1)),
            edge=True,
            note="strong ink, as uint8",
        ),
    ],
    hints=[
        "`image.sum(axis=1) > 0` is a mask, with True for each row that has ink.",
        "`np.arange(height)[mask]` holds the numbers of those rows. Do the same for the columns.",
        "Slice from the smallest number to the largest. A slice stops one short, so add 1.",
    ],
    exact_type=True,
)
def crop_to_ink(image: Array) -> Array:
    """The smallest rectangle of the image that holds all its ink."""
    height, width = image.shape
    rows = np.arange(height)[image.sum(axis=1) > 0]
    columns = np.arange(width)[image.sum(axis=0) > 0]
    return image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@mistake(crop_to_ink, "gaps squeezed out")
def _(image: Array) -> Array:
    """Every blank row and column has gone, even those between two strokes, which changes the
    digit's shape. Keep everything from the first that has ink to the last."""
    return image[image.any(axis=1)][:, image.any(axis=0)]


@mistake(crop_to_ink, "rows and columns swapped")
def _(image: Array) -> Array:
    """The rows are cut where the columns should be. The ink in each row is the sum along
    `axis=1`, and in a slice the rows come first."""
    rows, columns = np.nonzero(image)
    return image[columns.min() : columns.max() + 1, rows.min() : rows.max() + 1]


@exercise(
    LESSON,
    probes=[
        Probe(_numbered(2, 3), 4, 5),
        Probe(_numbered(3, 2), 5, 5),
        Probe(_numbered(5, 7), 2, 3),
        Probe(_numbered(4, 4), 3, 6),
        Probe(_numbered(2, 3), 2, 3, edge=True, note="the size that it has already"),
        Probe(_numbered(1, 2), 3, 1, edge=True, note="a single row, and then a single column"),
    ],
    hints=[
        "`np.arange(height) * old_height // height` gives the old row for every new row at once. "
        "Do the same for the columns.",
        "Pick in two steps: `image[rows]` picks whole rows, and `[:, columns]` then picks columns "
        "from that.",
    ],
    exact_type=True,
)
def resize_image(image: Array, height: int, width: int) -> Array:
    """The image stretched or shrunk to (height, width), by repeating or skipping pixels."""
    old_height, old_width = image.shape
    rows = np.arange(height) * old_height // height
    columns = np.arange(width) * old_width // width
    return image[rows][:, columns]


@mistake(resize_image, "rows and columns picked in pairs")
def _(image: Array, height: int, width: int) -> Array:
    """`image[rows, columns]` pairs the first row with the first column, the second with the
    second, and so on. For every row with every column, pick in two steps."""
    rows = np.arange(height) * image.shape[0] // height
    return image[rows, np.arange(width) * image.shape[1] // width]


@mistake(resize_image, "height and width swapped")
def _(image: Array, height: int, width: int) -> Array:
    """Your result has `width` rows and `height` columns. The height is the number of rows."""
    return resize_image(image, width, height)


@exercise(
    LESSON,
    probes=[
        Probe(_picture((5, 7), (0, 4, 10), (1, 5, 40)), 3),
        Probe(_picture((7, 9), (1, 1, 20), (3, 2, 90), (2, 2, 60)), 4),
        Probe(_picture((9, 8), (6, 1, 70), (7, 3, 20), (7, 2, 60)), 5),
        Probe(_picture((9, 9), (5, 1, 70), (6, 3, 20), (6, 2, 60)), 4),
        Probe(_picture((8, 9), (0, 4, 30), (3, 6, 80), (2, 5, 50)), 5),
        Probe(_picture((9, 9), (0, 0, 50), (1, 1, 90), (1, 0, 30)), 6),
        Probe(np.pad(_numbered(6, 4), ((2, 0), (0, 3))), 3, edge=True, note="it has to shrink"),
    ],
    hints=[
        "Crop first. With `scale = side / max(digit.shape)`, the new height is "
        "`round(digit.shape[0] * scale)`, and likewise the width.",
        "Make a blank sheet of the image's shape, and put the resized digit in its corner: "
        "`sheet[:height, :width] = ...`. Your `centre_image` does the rest.",
    ],
    exact_type=True,
)
def prepare_drawing(image: Array, side: int) -> Array:
    """An image of the same shape, with the ink's longer side made `side` pixels, and centred."""
    digit = crop_to_ink(image)
    scale = side / max(digit.shape)
    height, width = round(digit.shape[0] * scale), round(digit.shape[1] * scale)
    sheet = np.zeros(image.shape, dtype=image.dtype)
    sheet[:height, :width] = resize_image(digit, height, width)
    return centre_image(sheet)


def _in_the_corner(image: Array, side: int, whole: Function = round) -> Array:
    digit, sheet = crop_to_ink(image), np.zeros_like(image)
    height, width = (whole(length * side / max(digit.shape)) for length in digit.shape)
    sheet[:height, :width] = resize_image(digit, height, width)
    return sheet


@mistake(prepare_drawing, "no sheet")
def _(image: Array, side: int) -> Array:
    """That is the digit alone. The network needs an image of the original shape, so lay the digit
    on a blank sheet before you centre it."""
    return centre_image(crop_to_ink(_in_the_corner(image, side)))


def _shift_facts(function: Function, count: int, reach: int) -> dict[str, Any]:
    """Each image is one dot in the middle, so where the dot lands shows how it was moved."""
    images = np.zeros((count, 5, 7), dtype=np.uint8)
    images[:, 2, 3] = ink = np.arange(count) % 250 + 1
    moved = np.asarray(function(images.copy(), reach, np.random.default_rng(0)))
    if moved.shape != images.shape:
        return {"shape": moved.shape}
    rows, columns = np.divmod(moved.reshape(count, -1).argmax(axis=1), 7)
    moves = set(zip((rows - 2).tolist(), (columns - 3).tolist(), strict=True))
    if reach and len(moves) == 1:  # Which move it is depends on the seed, so that is no fact.
        others = (function(images[:2].copy(), reach, np.random.default_rng(n)) for n in range(9))
        is_still = all(np.array_equal(it, images[:2]) for it in others)
        return {"no image is moved" if is_still else "every image gets the same move": True}
    first, again, other = (
        function(images[:12].copy(), reach, np.random.default_rng(seed)) for seed in (1, 1, 2)
    )
    solid = np.asarray(function(np.ones_like(images[:30]), reach, np.random.default_rng(1)))
    return {
        "the images keep their order and ink": np.array_equal(moved.sum(axis=(1, 2)), ink),
        "the gap is filled with zeros": not reach or not solid.all(),
        "moves down": sorted({down for down, _ in moves}),
        "moves right": sorted({right for _, right in moves}),
        "different (down, right) pairs": len(moves),
        "the generator decides the moves": np.array_equal(first, again)
        and not np.array_equal(first, other),
    }


@exercise(
    LESSON,
    probes=[
        Probe(120, 1, note="each 5 x 7 image has one dot in its middle"),
        Probe(400, 2, note="each 5 x 7 image has one dot in its middle"),
        Probe(3, 0, edge=True, note="a reach of 0 moves nothing"),
    ],
    hints=[
        "Loop over the images, and call `generator.integers(low, high)` twice for each. Like "
        "`range`, it never gives `high` itself.",
        "Call your `shift_image` on each image with its own pair, and turn the list of results "
        "into one array with `np.array`.",
    ],
    observe=_shift_facts,
    exact_type=True,
)
def random_shifts(images: Array, reach: int, generator: Any) -> Array:
    """Each image moved by its own random (down, right), both from -reach to reach."""
    moved = []
    for image in images:
        down = generator.integers(-reach, reach + 1)
        right = generator.integers(-reach, reach + 1)
        moved.append(shift_image(image, down, right))
    return np.array(moved)


def _moved(images: Array, generator: Any, low: int, high: int, size: tuple[int, int]) -> Array:
    moves = np.broadcast_to(generator.integers(low, high, size), (len(images), 2)).tolist()
    return np.array([shift_image(image, *move) for image, move in zip(images, moves, strict=True)])


@mistake(random_shifts, "one shift for all")
def _(images: Array, reach: int, generator: Any) -> Array:
    """Every image gets the same move, so the network would just learn digits in another place.
    Draw a new pair for each image."""
    return _moved(images, generator, 1, 2, (1, 2)) if reach else images


@mistake(random_shifts, "nothing moved")
def _(images: Array, reach: int, generator: Any) -> Array:
    """The images come back as they went in. `shift_image` returns a new image and leaves the old
    one alone, so collect what it returns."""
    return images


@mistake(random_shifts, "generator not used")
def _(images: Array, reach: int, generator: Any) -> Array:
    """Draw from the `generator` that you were given. With a fixed seed of your own every epoch
    gets the same moves, and with no seed a run cannot be repeated."""
    return random_shifts(images, reach, np.random.default_rng(0))


def _loop_facts(
    function: Function, examples: int, epochs: int, batch_size: int, learning_rate: float
) -> dict[str, Any]:
    """Any shuffle gives the same result, if there is one batch or the examples are all alike."""
    images = np.arange(examples * 6, dtype=np.uint8).reshape(examples, 2, 3) * 37
    labels, given = np.arange(examples) % 3, []

    def alter(images: Array, generator: Any) -> Array:
        given.append(images.copy())
        generator.integers(2)  # As a real one would, so that leaving the generator out shows.
        return np.roll(images, len(given), axis=2)

    def train(images: Array, labels: Array, seed: int, size: int) -> Any:
        given.clear()
        layers = [(table(6, 4) / 4, np.full(4, 0.5)), (table(4, 3) / 4, np.zeros(3))]
        generator = np.random.default_rng(seed)
        return function(layers, images, labels, alter, generator, epochs, size, learning_rate)

    first, again, *others = (train(images, labels, seed, 1)[1] for seed in (1, 1, 2, 3))
    if batch_size < examples:
        images, labels = images[[1] * examples], labels[[1] * examples]
    layers, losses = train(images, labels, 0, batch_size)
    return {
        "calls of alter": len(given),
        "alter always gets the original images": all(np.array_equal(it, images) for it in given),
        "losses": losses,
        "layers": layers,
        "the generator decides the order": np.array_equal(first, again)
        and not all(np.array_equal(first, other) for other in others),
    }


@exercise(
    LESSON,
    probes=[
        Probe(5, 1, 8, 0.5, note="5 images of 2 x 3, and 1 epoch of 1 batch"),
        Probe(4, 3, 4, 0.2, note="4 images of 2 x 3, and 3 epochs of 1 batch"),
        Probe(7, 2, 3, 0.05, note="7 images of 2 x 3, and 2 epochs of 3 batches"),
    ],
    hints=[
        "Before the loops: the velocities, and an empty list. At the start of each epoch: the "
        "rate, the altered images, and their rows. For each batch: `backpropagate`, then "
        "`update_network`.",
        "For each `batch_x, batch_labels`, get `loss, gradients` from `backpropagate(layers, "
        "batch_x, batch_labels)`. Store what `update_network` returns in `layers, velocities`.",
        "`scale_pixels(altered).reshape(len(images), -1)` makes the rows. Give the altered images "
        "a name of their own, so that `images` stays as it came.",
        "Start a second list at each epoch, for its batches' losses. When the inner loop has "
        "ended, add their mean to `losses`.",
    ],
    observe=_loop_facts,
)
def train_augmented(
    layers: Pairs,
    images: Array,
    labels: Array,
    alter: Function,
    generator: Any,
    epochs: int,
    batch_size: int,
    learning_rate: float,
) -> tuple[Pairs, list[Any]]:
    """Return (trained layers, each epoch's mean loss), altering the images afresh each epoch."""
    velocities = zero_velocities(layers)
    losses = []
    for epoch in range(epochs):
        rate = learning_rate * (1 - epoch / epochs)
        altered = alter(images, generator)
        x = scale_pixels(altered).reshape(len(images), -1)
        batch_losses = []
        for batch_x, batch_labels in minibatches(x, labels, batch_size, generator):
            loss, gradients = backpropagate(layers, batch_x, batch_labels)
            layers, velocities = update_network(layers, velocities, gradients, rate, 0.9)
            batch_losses.append(loss)
        losses.append(np.mean(batch_losses))
    return layers, losses
