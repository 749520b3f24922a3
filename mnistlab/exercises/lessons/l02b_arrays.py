"""Lesson 02b: short drills on types, shapes, slices, axes, masks, broadcasting and `@`."""

import numpy as np

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake

LESSON = "02b_arrays"


def _bytes(rows: list[list[int]]) -> Array:
    return np.array(rows, dtype=np.uint8)


def _numbered(*shape: int) -> Array:
    """Values that all differ, so that each can be traced to where it came from."""
    return np.arange(1, np.prod(shape) + 1, dtype=np.uint8).reshape(shape)


def _speckled(*shape: int) -> Array:
    return np.random.default_rng(sum(shape)).integers(0, 256, shape, dtype=np.uint8)


def _floats(*shape: int) -> Array:
    return np.random.default_rng(shape).integers(1, 20, shape) / 2


@exercise(
    LESSON,
    probes=[
        Probe(_bytes([[0, 55, 255], [100, 200, 5]])),
        Probe(_numbered(4, 3), note="a faint image, with no pixel at 0 or 255"),
    ],
    hints=[
        "Think of one pixel first. 0 becomes 255, 55 becomes 200, and 255 becomes 0.",
        "Each pixel and its negative add up to 255. Subtract the whole `image` from that number.",
    ],
    exact_type=True,
)
def negative_of(image: Array) -> Array:
    """The image with light and dark exchanged: 0 becomes 255, and 255 becomes 0."""
    return 255 - image


@mistake(negative_of, "subtracted the wrong way round")
def _(image: Array) -> Array:
    """You take 255 from each pixel, which drops below 0, and a byte then wraps round. Take each
    pixel from 255."""
    return image + 1


@mistake(negative_of, "measured from the brightest pixel")
def _(image: Array) -> Array:
    """You subtract from the brightest pixel that happens to be there. Blank paper should become
    255 even in a faint image, so use that fixed number."""
    return image.max() - image


@exercise(
    LESSON,
    probes=[
        Probe(_numbered(2, 3, 4)),
        Probe(_numbered(5, 2, 2)),
        Probe(np.arange(2 * 784).reshape(2, 28, 28)),
        Probe(_numbered(1, 2, 3), edge=True, note="a stack of just one image"),
    ],
    hints=[
        "There should be one row for each image, and `len(images)` is how many there are.",
        "Give `images.reshape` two sizes: the number of rows, and then -1 for numpy to work out.",
    ],
    exact_type=True,
)
def as_rows(images: Array) -> Array:
    """One row for each image: (count, height, width) becomes (count, height * width)."""
    return images.reshape(len(images), -1)


@mistake(as_rows, "not reshaped")
def _(images: Array) -> Array:
    """The images came back in their old shape. `reshape` does not alter an array: it gives you
    the reshaped one, so return what it gives."""
    return images


@mistake(as_rows, "one long row")
def _(images: Array) -> Array:
    """All the images have run together. Give `reshape` two sizes, the first of which is the
    number of images."""
    return images.reshape(-1)


@mistake(as_rows, "sizes swapped")
def _(images: Array) -> Array:
    """Your result has as many columns as there are images. It should have that many rows, and
    the rows come first in a shape."""
    return images.reshape(-1, len(images))


@mistake(as_rows, "MNIST's sizes assumed")
def _(images: Array) -> Array:
    """That works for MNIST's 784 pixels, but the images may be of any size. Give `reshape` the
    number of images, and let it work out the other size."""
    return images.reshape(-1, 784)


@exercise(
    LESSON,
    probes=[Probe(_bytes([[200, 0, 30], [100, 5, 60]])), Probe(_speckled(5, 4))],
    hints=[
        "You have the shape (height, width), and want (width,). Which axis has to disappear?",
        "The height is axis 0. Give that to `image.sum` as its `axis`.",
    ],
    exact_type=True,
)
def ink_per_column(image: Array) -> Array:
    """The total of each column of one image: (height, width) becomes (width,)."""
    return image.sum(axis=0)


@mistake(ink_per_column, "no axis given")
def _(image: Array) -> Array:
    """That is the total of the whole image. Give `sum` an `axis`."""
    return image.sum()


@exercise(
    LESSON,
    probes=[
        Probe(_numbered(4, 1, 3), np.array([1, 0, 2, 1]), 1),
        Probe(_numbered(6, 2, 4), np.array([3, 7, 3, 0, 3, 2]), 3),
    ],
    hints=[
        "Make a mask by comparing `labels` with `digit`, using `==`.",
        "Put that mask in square brackets after `images`.",
    ],
    exact_type=True,
)
def images_of(images: Array, labels: Array, digit: int) -> Array:
    """The images whose label is `digit`, in their original order."""
    return images[labels == digit]


@mistake(images_of, "only the mask")
def _(images: Array, labels: Array, digit: int) -> Array:
    """That is the right mask. Now use it as an index, to pick from `images`."""
    return labels == digit


@mistake(images_of, "labels for images")
def _(images: Array, labels: Array, digit: int) -> Array:
    """You picked from the labels. Make the mask from `labels`, but use it on `images`."""
    return labels[labels == digit]


@mistake(images_of, "digit as a position")
def _(images: Array, labels: Array, digit: int) -> Array:
    """`images[digit]` is the one image at that position, whatever it shows. Compare `labels` with
    `digit` to find all that show it."""
    return images[digit]


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[10, 11, 12], [20, 21, 22]]), np.array([2, 0])),
        Probe(_numbered(5, 4), np.array([1, 3, 3, 0, 2])),
        Probe(_numbered(3, 3), np.array([1, 2, 0])),
    ],
    hints=[
        "You need two index arrays, and `columns` is the second.",
        "The first is the row numbers 0, 1, 2 and so on, which `np.arange(len(table))` makes.",
    ],
    exact_type=True,
)
def one_from_each_row(table: Array, columns: Array) -> Array:
    """Row 0's value in column `columns[0]`, row 1's in `columns[1]`, and so on."""
    return table[np.arange(len(table)), columns]


@mistake(one_from_each_row, "whole columns")
def _(table: Array, columns: Array) -> Array:
    """A lone `:` takes every row for each of the columns. To pair row 0 with the first column,
    row 1 with the second and so on, give the rows as an array too."""
    return table[:, columns]


@mistake(one_from_each_row, "whole rows")
def _(table: Array, columns: Array) -> Array:
    """One index array picks whole rows. You need two, with a comma between: the row numbers, and
    then `columns`."""
    return table[columns]


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[1.0, 3.0], [8.0, 2.0]])),
        Probe(np.array([[2.0, 1.0, 1.0], [1.0, 3.0, 6.0]])),
        Probe(_floats(5, 4)),
    ],
    hints=[
        "Each row's total comes from `sum` along axis 1.",
        "With `keepdims=True` the totals stand in a column, each beside its own row. Divide "
        "`rows` by that.",
    ],
    exact_type=True,
)
def row_shares(rows: Array) -> Array:
    """Each value divided by the total of its own row, so that every row adds up to 1."""
    return rows / rows.sum(axis=1, keepdims=True)


@mistake(row_shares, "keepdims forgotten")
def _(rows: Array) -> Array:
    """Your totals are right, but they lie in a row, so broadcasting pairs them with the columns.
    `keepdims=True` leaves them standing in a column, one beside each row."""
    return rows / rows.sum(axis=1)


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[1.0, 2.0], [0.0, 3.0]]), np.array([[4.0, 1.0], [5.0, 2.0]])),
        Probe(_floats(2, 3), _floats(3, 4)),
        Probe(_floats(5, 4), _floats(4, 3)),
    ],
    hints=[
        "The result has a row for each row of `left`, and a column for each column of `right`. "
        "Make it with `np.zeros`, and then fill it in.",
        "Visit every place with one loop inside another: the outer over the result's row numbers, "
        "and the inner over its column numbers.",
        "`product[row, column]` is the dot product of two vectors: `left[row]` and "
        "`right[:, column]`. Return `product` after both loops have finished.",
    ],
    exact_type=True,
)
def multiply_matrices(left: Array, right: Array) -> Array:
    """The dot product of every row of `left` with every column of `right`, in a matrix."""
    height, width = left.shape[0], right.shape[1]
    product = np.zeros((height, width))
    for row in range(height):
        for column in range(width):
            product[row, column] = left[row] @ right[:, column]
    return product


@mistake(multiply_matrices, "element-wise")
def _(left: Array, right: Array) -> Array:
    """You multiply the two numbers that are in the same place. Each entry of a matrix product
    takes a whole row of `left` and a whole column of `right`."""
    return left * right


@exercise(
    LESSON,
    probes=[
        Probe(_bytes([[200, 0, 255]]), _bytes([[100, 51, 255]])),
        Probe(_speckled(2, 4), _speckled(4, 4)[2:]),
    ],
    hints=[
        "The average of two numbers is their sum, divided by 2. But the sum may pass 255.",
        "Turn `first` into floats with `.astype(float)` before you add `second`. Put the sum in "
        "brackets, and then divide.",
    ],
    exact_type=True,
)
def blend_images(first: Array, second: Array) -> Array:
    """The average of two images of bytes, pixel by pixel, as floats."""
    return (first.astype(float) + second) / 2


@mistake(blend_images, "only one halved")
def _(first: Array, second: Array) -> Array:
    """Python divides before it adds, so only one image was halved. Put the sum in brackets."""
    return first + second / 2


@exercise(
    LESSON,
    probes=[Probe(_numbered(4, 6)), Probe(_numbered(6, 2)), Probe(_numbered(34, 3))],
    hints=[
        "`len(image)` is the number of rows. A slice needs whole numbers, so halve it with `//`.",
        "Slice the rows from the start up to that half. The columns need no slice.",
    ],
    exact_type=True,
)
def top_half(image: Array) -> Array:
    """The upper half of the rows of one image, whose height is even."""
    return image[: len(image) // 2]


@mistake(top_half, "columns for rows")
def _(image: Array) -> Array:
    """That is the left half. The first slice, before any comma, is the one for the rows."""
    return image[:, : image.shape[1] // 2]


@mistake(top_half, "columns for rows")
def _(image: Array) -> Array:
    return image[:, : len(image) // 2]


@mistake(top_half, "the other half")
def _(image: Array) -> Array:
    """That is the bottom half. Row 0 is at the top, so the half is where your slice should stop,
    after the colon."""
    return image[len(image) // 2 :]


@mistake(top_half, "one row")
def _(image: Array) -> Array:
    """A number alone picks one row. For all the rows before it, put a colon in front."""
    return image[len(image) // 2]


@exercise(
    LESSON,
    probes=[
        Probe(_numbered(2, 3, 4), 1),
        Probe(_numbered(3, 7, 6), 2),
        Probe(_numbered(1, 8, 9), 3),
        Probe(np.arange(30 * 31).reshape(1, 30, 31), 13),
    ],
    hints=[
        "There are three axes, so write three slices. The first is a lone `:`, to keep every "
        "image.",
        "The rows start at `margin`, and stop `margin` before the end, which is written "
        "`-margin`. So do the columns.",
    ],
    exact_type=True,
)
def trim_border(images: Array, margin: int) -> Array:
    """Every image, with `margin` pixels (1 or more) cut from each of its four sides."""
    return images[:, margin:-margin, margin:-margin]


@mistake(trim_border, "axis of images forgotten")
def _(images: Array, margin: int) -> Array:
    """Some images have gone missing. In a stack, the first slice chooses images, not rows. Keep
    them all with a lone `:`, and then slice the rows and the columns."""
    return images[margin:-margin, margin:-margin]


@mistake(trim_border, "two sides only")
def _(images: Array, margin: int) -> Array:
    """Only two of the four sides were cut. The rows and the columns each need a slice with both
    a start and a stop."""
    return images[:, margin:, margin:]


@mistake(trim_border, "two sides only")
def _(images: Array, margin: int) -> Array:
    return images[:, :-margin, :-margin]


@mistake(trim_border, "MNIST's sizes assumed")
def _(images: Array, margin: int) -> Array:
    """The images are not always 28 by 28, so a slice cannot count back from 28. A negative stop
    counts back from the end, wherever that is."""
    return images[:, margin : 28 - margin, margin : 28 - margin]


@exercise(
    LESSON,
    probes=[Probe(_numbered(3, 4), 1), Probe(_numbered(5, 3), 2), Probe(_numbered(2, 6), 0)],
    hints=[
        "Take three steps: make a copy, change the copy, and return the copy.",
        "`image.copy()` makes the copy. In it, `[:, column]` means every row of that column, and "
        "you can assign 255 to it.",
    ],
    exact_type=True,
)
def scratch_column(image: Array, column: int) -> Array:
    """A copy of the image in which one whole column is 255. The image itself is left alone."""
    scratched = image.copy()
    scratched[:, column] = 255
    return scratched


@mistake(scratch_column, "no scratch")
def _(image: Array, column: int) -> Array:
    """What you return has no scratch. Check that the array that you change is the one that you
    return."""
    return image


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[[9, 0], [6, 7], [1, 1]], [[0, 2], [0, 8], [5, 4]]], dtype=np.uint8)),
        Probe(_speckled(4, 5, 3)),
        Probe(_speckled(3, 7, 6)),
        Probe(_bytes([[0, 0], [0, 0], [3, 1]])[None], edge=True, note="some rows are blank"),
        Probe(_bytes([[0], [5], [0], [0]]).reshape(2, 2, 1), edge=True, note="a blank image"),
    ],
    hints=[
        "First total each row: (count, height, width) becomes (count, height).",
        "Then find where each image's largest total is: (count, height) becomes (count,). Use "
        "`argmax`, and count the axes afresh in this smaller shape.",
    ],
    exact_type=True,
)
def inkiest_rows(images: Array) -> Array:
    """For each image, the number of the row with the most ink in it."""
    totals = images.sum(axis=2)
    return totals.argmax(axis=1)


@mistake(inkiest_rows, "wrong axis for argmax")
def _(images: Array) -> Array:
    """Your totals are right, with the shape (count, height). To leave one answer for each image,
    give `argmax` the axis of the height."""
    return images.sum(axis=2).argmax(axis=0)


@mistake(inkiest_rows, "wrong axis for argmax")
def _(images: Array) -> Array:
    return images.sum(axis=2).argmax()


@exercise(
    LESSON,
    probes=[
        Probe(_bytes([[0, 200, 90, 30], [255, 0, 120, 0]]), 100),
        Probe(_speckled(2, 3, 5), 60),
        Probe(_bytes([[0, 0, 1, 9, 0]]), 0, note="some pixels are exactly at the level"),
    ],
    hints=[
        "`pixels > level` is a mask, in which each `True` counts as 1.",
        "The share is the mask's mean. Put the comparison in brackets before you write `.mean()`.",
    ],
)
def share_above(pixels: Array, level: int) -> float:
    """The share, from 0 to 1, of all the pixels that are greater than `level`."""
    return (pixels > level).mean()


@mistake(share_above, "mean of the pixels")
def _(pixels: Array, level: int) -> float:
    """You averaged the bright pixels themselves. Take the mean of the mask, without using it as
    an index."""
    return pixels[pixels > level].mean()


@exercise(
    LESSON,
    probes=[Probe(np.array([[1.0, 2.0, 9.0], [3.0, 8.0, 5.0]])), Probe(_floats(5, 4))],
    hints=[
        "The average row has the shape (pixels,), so the axis that counts the rows must go.",
        "Subtract `rows.mean(axis=0)` from `rows`. Broadcasting repeats it for every row.",
    ],
    exact_type=True,
)
def minus_average(rows: Array) -> Array:
    """Each row, less the average of all the rows. The shape stays the same."""
    return rows - rows.mean(axis=0)


@mistake(minus_average, "only the average")
def _(rows: Array) -> Array:
    """That is the average row. Now subtract it from `rows`."""
    return rows.mean(axis=0)


@mistake(minus_average, "subtracted the wrong way round")
def _(rows: Array) -> Array:
    """Every sign is reversed. Take the average from the rows, not the rows from the average."""
    return rows.mean(axis=0) - rows


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[1.0, 2.0], [0.0, 3.0]]), np.array([[4.0, 1.0], [5.0, 2.0]])),
        Probe(_floats(2, 3), _floats(4, 3)),
        Probe(_floats(5, 4), _floats(3, 4)),
    ],
    hints=[
        "The shapes are (count, pixels) and (examples, pixels). For `@`, the two sizes that meet "
        "in the middle must both be the pixels.",
        "Transpose `examples` with `.T`, and put it on the right of `@`.",
    ],
    exact_type=True,
)
def overlap_table(rows: Array, examples: Array) -> Array:
    """The dot product of every row with every example: shape (len(rows), len(examples))."""
    return rows @ examples.T


@mistake(overlap_table, "* for @")
def _(rows: Array, examples: Array) -> Array:
    """`*` multiplies values that are in the same place, and adds nothing up. `@` is the one that
    makes dot products."""
    return rows * examples.T


@mistake(overlap_table, "* for @")
def _(rows: Array, examples: Array) -> Array:
    return rows * examples


@mistake(overlap_table, "not transposed")
def _(rows: Array, examples: Array) -> Array:
    """`@` pairs each row on its left with each column on its right, but the examples are stored
    as rows. Turn them into columns with `.T`."""
    return rows @ examples


@mistake(overlap_table, "reshaped for transposed")
def _(rows: Array, examples: Array) -> Array:
    """The shape is right, but `reshape` keeps the values in reading order, which mixes the
    examples together. Only `.T` turns each row into a column."""
    return rows @ examples.reshape(-1, len(examples))


@exercise(
    LESSON,
    probes=[
        Probe(np.array([[1.0, 2.0, 6.0], [5.0, 3.0, 4.0]]), np.array([7, 4, 9])),
        Probe(_speckled(6, 4) / 10, np.array([3, 8, 0, 5])),
        Probe(np.array([[4.0, 5.0, 3.0]]), np.array([2, 6, 2]), note="two examples of one digit"),
    ],
    hints=[
        "Find where the largest value in each row is. That gives one example's number for each "
        "row.",
        "Use those numbers as an index array, to pick from `example_labels`.",
    ],
    exact_type=True,
)
def best_labels(table: Array, example_labels: Array) -> Array:
    """For each row of the table, the label of the example whose column has the largest value."""
    best = table.argmax(axis=1)
    return example_labels[best]
