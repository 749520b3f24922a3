"""Lesson 09, second half: moving the training digits about on purpose."""

from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.handwriting import LESSON, shift_image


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
        return {"every image gets the same move": True}
    first, again, other = (
        function(images[:12].copy(), reach, np.random.default_rng(seed)) for seed in (1, 1, 2)
    )
    return {
        "the images keep their order and ink": np.array_equal(moved.sum(axis=(1, 2)), ink),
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
        "`generator.integers(low, high, size=(len(images), 2))` gives a (down, right) pair for "
        "each image. Like `range`, it never gives `high` itself.",
        "Call your `shift_image` on each image with its own pair, and turn the list of results "
        "into one array with `np.array`.",
    ],
    observe=_shift_facts,
)
def random_shifts(images: Array, reach: int, generator: Any) -> Array:
    """Each image moved by its own random (down, right), both from -reach to reach."""
    moves = generator.integers(-reach, reach + 1, size=(len(images), 2)).tolist()
    return np.array([shift_image(image, *move) for image, move in zip(images, moves, strict=True)])


def _moved(images: Array, generator: Any, low: int, high: int, size: tuple[int, int]) -> Array:
    moves = np.broadcast_to(generator.integers(low, high, size), (len(images), 2)).tolist()
    return np.array([shift_image(image, *move) for image, move in zip(images, moves, strict=True)])


@mistake(random_shifts, "one shift for all")
def _(images: Array, reach: int, generator: Any) -> Array:
    """Every image gets the same move, so the network would just learn digits in another place.
    Draw a new pair for each image."""
    return _moved(images, generator, -reach, reach + 1, (1, 2))


@mistake(random_shifts, "upper end left out")
def _(images: Array, reach: int, generator: Any) -> Array:
    """No image moves by `+reach`, so on average they drift up and to the left. Like `range`,
    `integers` stops one short of its upper limit."""
    return _moved(images, generator, -reach, reach, (len(images), 2))


@mistake(random_shifts, "never up or left")
def _(images: Array, reach: int, generator: Any) -> Array:
    """No move is negative. Draw from `-reach`, not from 0."""
    return _moved(images, generator, 0, reach + 1, (len(images), 2))


@mistake(random_shifts, "only diagonal moves")
def _(images: Array, reach: int, generator: Any) -> Array:
    """`down` always equals `right`. Draw two numbers for each image."""
    return _moved(images, generator, -reach, reach + 1, (len(images), 1))


@mistake(random_shifts, "generator not used")
def _(images: Array, reach: int, generator: Any) -> Array:
    """Draw from the `generator` that you were given. With a fixed seed of your own every epoch
    gets the same moves, and with no seed a run cannot be repeated."""
    return random_shifts(images, reach, np.random.default_rng(0))
