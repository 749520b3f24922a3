"""Lesson 03: tiling, scaling, sums along axes, a split without leaks, and a first classifier."""

from typing import Any

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Function, Probe, exercise, mistake

LESSON = "03_seeing_the_data"

Axes = int | tuple[int, int]


def _numbered(*shape: int) -> Array:
    return np.arange(np.prod(shape), dtype=np.uint8).reshape(shape)


def _bright(*shape: int) -> Array:
    """Round values, of which any two overflow a byte when added."""
    return (10 * np.random.default_rng(3).integers(13, 26, shape)).astype(np.uint8)


@exercise(
    LESSON,
    probes=[
        Probe(_numbered(2, 3, 4), 2),
        Probe(_numbered(6, 1, 4), 3),
        Probe(_numbered(10, 3, 4), 5),
        Probe(_numbered(4, 3, 3), 2),
        Probe(_numbered(2, 1, 3) / 4, 2, edge=True, note="images made of floats"),
        Probe(_numbered(3, 2, 1), 1, edge=True, note="a single column"),
    ],
    hints=[
        "With `count, height, width = images.shape`, the sheet has `count // columns` rows of "
        "images. Make it with `np.zeros`, at its full size in pixels.",
        "Image `number` goes in row `number // columns` and column `number % columns` of the grid. "
        "Multiply those by `height` and `width` to find its top left pixel.",
        "Paste it in with `sheet[top : top + height, left : left + width] = images[number]`.",
    ],
    exact_type=True,
    exact_dtype=True,
)
def tile_images(images: Array, columns: int) -> Array:
    """One big image: the images in reading order, `columns` to a row, with no gaps."""
    count, height, width = images.shape
    sheet = np.zeros((count // columns * height, columns * width), dtype=images.dtype)
    for number in range(count):
        top, left = number // columns * height, number % columns * width
        sheet[top : top + height, left : left + width] = images[number]
    return sheet


@mistake(tile_images, "only reshaped")
def _(images: Array, columns: int) -> Array:
    """The shape is right, but `reshape` keeps the values in their order, so your top row runs on
    through the first image. It should hold the top rows of several images. Paste each image into
    its own block of the sheet."""
    return images.reshape(-1, columns * images.shape[2])


@mistake(tile_images, "fractions lost")
def _(images: Array, columns: int) -> Array:
    """Your sheet can hold only whole numbers, so fractions are cut off as you paste. Give
    it the same dtype as the images."""
    return tile_images(images, columns).astype(np.uint8)


@mistake(tile_images, "filled column by column")
def _(images: Array, columns: int) -> Array:
    """Your images run down the sheet, and should run across it. The row of the grid is
    `number // columns`, and the remainder is the column."""
    return np.hstack([np.vstack(list(part)) for part in np.split(images, columns)])


@mistake(tile_images, "rows and columns swapped")
def _(images: Array, columns: int) -> Array:
    """Your sheet is `columns` images tall, and should be that many wide. In a shape and in an
    index, the rows come first."""
    return tile_images(images, len(images) // columns)


@mistake(tile_images, "rows and columns swapped")
def _(images: Array, columns: int) -> Array:
    return np.hstack([np.vstack(list(part)) for part in np.split(images, len(images) // columns)])


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[[0, 51, 255]], [[102, 0, 204]]], dtype=np.uint8)),
        Probe(_numbered(2, 3, 4) * 5 + 5, note="faint images, with no pixel at 0 or 255"),
        Probe(np.array([[[0, 1], [1, 0]]], dtype=np.uint8), edge=True, note="one very faint image"),
    ],
    hints=[
        "This is `ink_fraction` from the first lesson, for every pixel at once. No loop is needed.",
        "Convert with `images.astype(np.float32)`, and divide by the largest value that a byte "
        "can hold.",
    ],
    exact_type=True,
)
def scale_pixels(images: Array) -> Array:
    """Bytes from 0 to 255 as floats from 0 to 1, in an array of the same shape."""
    return images.astype(np.float32) / 255


@mistake(scale_pixels, "not scaled")
def _(images: Array) -> Array:
    """Your values still run up to 255. `astype` changes how a number is stored, not how large it
    is: divide as well, and return the result of the division."""
    return images.astype(np.float32)


@mistake(scale_pixels, "scaled twice")
def _(images: Array) -> Array:
    """You divided by 255 twice, so full ink comes out as 0.004 and not as 1. Once is enough."""
    return images / 255 / 255


@mistake(scale_pixels, "fractions lost")
def _(images: Array) -> Array:
    """Every grey pixel has become 0. `//` drops the fraction, and so does storing the result in
    an array of bytes. Use `/`, and keep the floats that it gives."""
    return images // 255


@exercise(
    LESSON,
    probes=[
        Probe(_bright(2, 1, 3)),
        Probe(_bright(2, 3, 4)),
        Probe(_bright(5, 4, 3)),
        Probe(_bright(1, 20, 30), edge=True, note="one image, with a total above 65,535"),
    ],
    hints=[
        "The shape is (count, height, width), and the result should have the shape (count,). "
        "Which axes have to disappear?",
        "`sum` takes several axes at once, as a tuple: `axis=(..., ...)`.",
    ],
)
def ink_per_image(images: Array) -> Array:
    """The sum of each image's pixel values: (count, height, width) becomes (count,)."""
    return images.sum(axis=(1, 2))


@mistake(ink_per_image, "no axis given")
def _(images: Array) -> Array:
    """You added up all the images together. Give `sum` the axes to add along, and leave out the
    one that counts the images."""
    return images.sum()


@mistake(ink_per_image, "wrong axis")
def _(images: Array) -> Array:
    """`axis` names the axes that disappear, not the one to keep. For one number per image, the
    rows and the columns must both go, and axis 0 must stay."""
    return images.sum(axis=0)


for _axis in (1, 2, (0, 1), (0, 2)):
    mistake(ink_per_image, "wrong axis")(lambda images, axis=_axis: images.sum(axis=axis))


@exercise(
    LESSON,
    probes=[
        Probe(_bright(4, 1, 3), np.array([1, 0, 1, 1]), 2),
        Probe(_bright(7, 2, 4), np.array([2, 0, 1, 0, 2, 2, 1]), 3),
        Probe(_bright(6, 3, 3), np.array([0, 1, 1, 0, 1, 0]), 2),
        Probe(
            _bright(12, 1, 2) / 255,
            np.arange(12)[::-1],
            12,
            edge=True,
            note="twelve classes, and pixels that are floats",
        ),
    ],
    hints=[
        "Take one class at a time. `images[labels == label]` picks out its images.",
        "Those have the shape (some, height, width), and their mean should have the shape "
        "(height, width). Which axis has to disappear?",
        "Collect the means in a list, for each label in `range(n_classes)`, and hand the list to "
        "`np.array`.",
    ],
    exact_type=True,
)
def class_means(images: Array, labels: Array, n_classes: int) -> Array:
    """The average image of each class: floats, with shape (n_classes, height, width)."""
    return np.array([images[labels == label].mean(axis=0) for label in range(n_classes)])


def _groups(images: Array, labels: Array, n_classes: int) -> list[Array]:
    return [images[labels == label] for label in range(n_classes)]


@mistake(class_means, "uint8 sum wraps")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    """Your averages are too dark, because the images were added up as uint8, which wraps round
    after 255. Use the array's `.mean` method, or convert to floats before you add."""
    groups = _groups(images, labels, n_classes)
    return np.array([group.sum(axis=0, dtype=np.uint8) / len(group) for group in groups])


@mistake(class_means, "wrong axis")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    """You averaged over the pixels within an image. An average image keeps its rows and columns:
    the axis to remove is the one that counts the images."""
    return [group.mean() for group in _groups(images, labels, n_classes)]


@mistake(class_means, "wrong axis")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    groups = _groups(images, labels, n_classes)
    return np.array([np.full(images.shape[1:], group.mean()) for group in groups])


def _means_along(axis: Axes, images: Array, labels: Array, n_classes: int) -> Array:
    return np.array([group.mean(axis=axis) for group in _groups(images, labels, n_classes)])


for _axis in (1, 2, (1, 2)):
    mistake(class_means, "wrong axis")(lambda *given, axis=_axis: _means_along(axis, *given))


@mistake(class_means, "divided by the wrong count")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    """Each class's total has to be divided by the number of images in that class. The classes
    differ in size, so no one number will do for all of them."""
    return np.array([g.sum(axis=0) for g in _groups(images, labels, n_classes)]) / len(images)


@mistake(class_means, "divided by the wrong count")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    totals = np.array([group.sum(axis=0) for group in _groups(images, labels, n_classes)])
    return totals / (len(images) / n_classes)


@mistake(class_means, "fractions lost")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    """Your averages were cut down to whole numbers, by `//` or by being stored in an array of
    integers. Keep them as floats."""
    return class_means(images, labels, n_classes).astype(np.uint8)


@mistake(class_means, "scaled")
def _(images: Array, labels: Array, n_classes: int) -> Array:
    """Your averages run from 0 to 1. Leave them on the scale of the images that you were given,
    or images that were scaled already would be scaled twice."""
    return class_means(images, labels, n_classes) / 255


Parts = tuple[Array, Array, Array, Array]
Generator = np.random.Generator


def _examples(total: int) -> tuple[Array, Array]:
    """Every pixel of image n is n, so an image can be traced wherever a split puts it."""
    images = np.arange(total, dtype=np.uint8).repeat(6).reshape(total, 2, 3)
    return images, np.arange(total) * 10 // total


def _try_split(split: Function, images: Array, labels: Array, count: int) -> dict[str, Any]:
    first, again, other = (
        split(images.copy(), labels.copy(), count, np.random.default_rng(seed))
        for seed in (1, 1, 2)
    )
    ranks = [np.ndim(part) if len(first) == 4 else "?" for part in first]
    if ranks != [3, 1, 3, 1]:
        return {"the results have these numbers of axes": ranks}
    train, train_labels, held, held_labels = map(np.asarray, first)
    kept, aside = (part[:, 0, 0].astype(int) for part in (train, held))
    amounts = {count: "count", len(images) - count: "all but count"}
    is_shuffled = np.ptp(aside) >= len(aside)
    return {
        "each image keeps its shape": train.shape[1:] == held.shape[1:] == images.shape[1:],
        "no image is in both parts": not set(kept) & set(aside),
        "no image comes twice in a part": all(len(set(it)) == len(it) for it in (kept, aside)),
        "no image is lost": {*kept, *aside} == set(range(len(images))) or bool({*kept} & {*aside}),
        "the number set aside is": amounts.get(len(aside), "another"),
        "each image has its own label": np.array_equal(labels[kept], train_labels)
        and np.array_equal(labels[aside], held_labels),
        "they are chosen at random": bool(is_shuffled),
        "the generator decides the choice": not is_shuffled
        or (np.array_equal(held, again[2]) and not np.array_equal(held, other[2])),
    }


@exercise(
    LESSON,
    probes=[Probe(*_examples(40), 15), Probe(*_examples(70), 25)],
    hints=[
        "Shuffle positions, not data: `order = generator.permutation(len(images))`, just once.",
        "Cut `order` in two: its first `count` positions for validation, and the rest for "
        "training. Index both `images` and `labels` with each piece.",
    ],
    observe=_try_split,
    exact_type=True,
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


@mistake(split_data, "parts swapped")
def _(images: Array, labels: Array, count: int, generator: Generator) -> Parts:
    """Your training part has `count` examples. `count` is the size of the validation part, which
    is returned last."""
    return split_data(images, labels, len(images) - count, generator)


@mistake(split_data, "generator not used")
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
        Probe(
            *(2000 * part for part in _scene(12, 12, 1, 2).arguments),
            edge=True,
            note="twelve classes, and very large distances",
        ),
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
