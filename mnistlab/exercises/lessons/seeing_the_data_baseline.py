"""Lesson 03, continued: a split without leaks, and a first classifier to try on it."""

from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.seeing_the_data import LESSON

Parts = tuple[Array, Array, Array, Array]
Generator = np.random.Generator


def _examples(total: int) -> tuple[Array, Array]:
    """Every pixel of image n is n, so an image can be traced wherever a split puts it."""
    images = np.arange(total, dtype=np.uint8).repeat(6).reshape(total, 2, 3)
    return images, np.arange(total) * 10 // total


def _fault_in(parts: Any, images: Array, labels: Array, count: int) -> str:
    """The first thing that is wrong with a split. Later faults often follow from it by chance."""
    if not isinstance(parts, tuple | list) or len(parts) != 4:
        return "is not four arrays"
    train, train_labels, held, held_labels = (np.asarray(part) for part in parts)
    if not train.shape[1:] == held.shape[1:] == images.shape[1:]:
        return "does not have images first and third, in their original shape"
    kept, aside = train[:, 0, 0].tolist(), held[:, 0, 0].tolist()
    if set(kept) & set(aside):
        return "has some images in both parts"
    if sorted(kept + aside) != list(range(len(images))):
        return "loses, repeats or alters some images"
    if len(aside) != count:
        return f"sets aside {len(aside)} images, not {count}"
    for numbers, given in ((kept, train_labels), (aside, held_labels)):
        if not np.array_equal(labels[np.array(numbers, dtype=int)], given):
            return "gives some images the wrong label"
    return "sets aside one unbroken run of images" if max(aside) - min(aside) < count else ""


def _try_split(split: Function, images: Array, labels: Array, count: int) -> dict[str, str]:
    first, again, other = (
        split(images.copy(), labels.copy(), count, np.random.default_rng(seed))
        for seed in (1, 1, 2)
    )
    fault = _fault_in(first, images, labels, count)
    if not fault and (not np.array_equal(first[2], again[2]) or np.array_equal(first[2], other[2])):
        fault = "does not depend on the generator alone"
    return {"the split": fault or "is sound"}


@exercise(
    LESSON,
    probes=[Probe(*_examples(40), 15), Probe(*_examples(70), 25)],
    hints=[
        "Shuffle positions, not data: `order = generator.permutation(len(images))`, just once.",
        "Cut `order` in two: its first `count` positions for validation, and the rest for "
        "training. Index both `images` and `labels` with each piece.",
    ],
    observe=_try_split,
)
def split_data(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """Set `count` random examples aside for validation, and keep the rest for training."""
    order = generator.permutation(len(images))
    aside, kept = order[:count], order[count:]
    return images[kept], labels[kept], images[aside], labels[aside]


@mistake(split_data, "images and labels shuffled apart")
def _(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """Your images no longer have their own labels. Every shuffle gives a different order, so
    shuffle the positions once, and use that one order for both arrays."""
    return split_data(images, generator.permutation(labels), count, generator)


@mistake(split_data, "splits overlap")
def _(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """Some validation images are training images too, so the exam would hold questions that were
    studied. Make one permutation and cut it in one place: what comes before the cut is one part,
    and what comes after is the other."""
    return images, labels, images[:count], labels[:count]


@mistake(split_data, "not shuffled")
def _(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """You cut the data in its original order. If it is sorted by class, as here, whole classes
    are missing from each part. Use the positions that `generator.permutation` returns."""
    return images[count:], labels[count:], images[:count], labels[:count]


@mistake(split_data, "parts swapped")
def _(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """Your training part has `count` examples. `count` is the size of the validation part, which
    is returned last."""
    return split_data(images, labels, len(images) - count, generator)


@mistake(split_data, "generator ignored")
def _(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """The split is sound, but its randomness does not come from `generator`, so the caller's seed
    has no say in it. Use the generator that you were given."""
    return split_data(images, labels, count, np.random.default_rng(0))


def _scene(count: int, classes: int, *shape: int) -> Probe:
    generator = np.random.default_rng(count)
    images, means = (generator.integers(0, 100, (n, *shape)) / 100 for n in (count, classes))
    return Probe(images, means)


@exercise(
    LESSON,
    probes=[
        Probe(
            np.array([[[0.9, 0.1]], [[0.2, 0.7]], [[0.5, 0.4]], [[0.0, 1.0]]]),
            np.array([[[0.0, 0.8]], [[0.5, 0.5]], [[1.0, 0.0]]]),
        ),
        _scene(7, 4, 2, 3),
        _scene(30, 5, 3, 4),
    ],
    hints=[
        "Take one mean at a time. `images - mean` broadcasts, and has the shape of `images`.",
        "Square the differences, then add over the rows and columns, as in `ink_per_image`. That "
        "is every image's distance from this mean.",
        "An array of those results has the shape (classes, count). Use `argmin` along the axis "
        "that counts the classes.",
    ],
)
def nearest_mean(images: Array, means: Array) -> Array:
    """For each image, the number of the mean at the smallest squared distance from it."""
    distances = np.array([((images - mean) ** 2).sum(axis=(1, 2)) for mean in means])
    return distances.argmin(axis=0)


def _differences(images: Array, means: Array) -> Array:
    """Shape (count, classes, pixels)."""
    return (images[:, None] - means).reshape(len(images), len(means), -1)


@mistake(nearest_mean, "farthest chosen")
def _(images: Array, means: Array) -> Array:
    """You pick the mean that is least like the image. The best match has the smallest distance."""
    return (_differences(images, means) ** 2).sum(axis=2).argmax(axis=1)


@mistake(nearest_mean, "wrong axis")
def _(images: Array, means: Array) -> Array:
    """You should end with one answer for each image. Print the shape of your table of distances,
    and give `argmin` the axis that counts the classes: that is the one to remove."""
    return (_differences(images, means) ** 2).sum(axis=2).argmin(axis=0)


@mistake(nearest_mean, "wrong axis")
def _(images: Array, means: Array) -> Array:
    return (_differences(images, means) ** 2).sum(axis=2).argmin()


@mistake(nearest_mean, "wrong axis")
def _(images: Array, means: Array) -> Array:
    return (_differences(images, means) ** 2).sum(axis=2).T.argmin()


@mistake(nearest_mean, "differences cancel")
def _(images: Array, means: Array) -> Array:
    """Too much ink in one place cancels too little in another, so you compare only the total
    ink. Square each pixel's difference first, and add afterwards."""
    return _differences(images, means).sum(axis=2).argmin(axis=1)


@mistake(nearest_mean, "differences cancel")
def _(images: Array, means: Array) -> Array:
    return (_differences(images, means).sum(axis=2) ** 2).argmin(axis=1)


@mistake(nearest_mean, "distance for class")
def _(images: Array, means: Array) -> Array:
    """You return how far away the nearest mean is. `min` gives the smallest value; `argmin`
    gives its position, which is the class."""
    return (_differences(images, means) ** 2).sum(axis=2).min(axis=1)


@mistake(nearest_mean, "sizes for squares")
def _(images: Array, means: Array) -> Array:
    """Adding the differences without their signs is a fair distance too, but it sometimes picks
    another mean. This exercise asks for the sum of their squares."""
    return np.abs(_differences(images, means)).sum(axis=2).argmin(axis=1)
