import numpy as np

import mnistlab as ml
from tests.exercises.support import Answers

answers = Answers("02b_arrays")
right, wrong = answers.right, answers.wrong

right("negative_of")(lambda image: ~image)
right("negative_of")(lambda image: abs(image.astype(int) - 255))
wrong("negative_of", "subtracted the wrong way round")(lambda image: image - 255)
wrong("negative_of", "measured from the brightest pixel")(lambda image: np.max(image) - image)

right("blend_images")(lambda first, second: first / 2 + second / 2)
right("blend_images")(lambda first, second: np.mean([first, second], axis=0))
wrong("blend_images", "uint8 sum wraps")(lambda a, b: (a + b).astype(float) / 2)
wrong("blend_images", "only one halved")(lambda a, b: a.astype(float) + b.astype(float) / 2)
wrong("blend_images", "fractions lost")(lambda a, b: (a / 2 + b / 2).astype(np.uint8))

right("as_rows")(lambda images: images.reshape(-1, images.shape[1] * images.shape[2]))
right("as_rows")(lambda images: np.array([image.flatten() for image in images]))
wrong("as_rows", "one long row")(lambda images: images.flatten())
wrong("as_rows", "sizes swapped")(lambda images: images.reshape(images[0].size, -1))


@wrong("as_rows", "not reshaped")
def _(images):
    images.reshape(len(images), -1)
    return images


right("top_half")(lambda image: image[0 : int(image.shape[0] / 2), :])
right("top_half")(lambda image: np.split(image, 2)[0])
wrong("top_half", "columns for rows")(lambda image: image[:, 0 : len(image[0]) // 2])
wrong("top_half", "columns for rows")(lambda image: image[:, 0 : image.shape[0] // 2])
wrong("top_half", "the other half")(lambda image: np.split(image, 2)[1])
wrong("top_half", "one row")(lambda image: image[image.shape[0] // 2, :])
wrong("top_half", "only for MNIST")(lambda image: image[0:14, 0:28])

right("trim_border")(lambda images, m: np.array([image[m:-m, m:-m] for image in images]))
right("trim_border")(lambda x, m: x[:, m : x.shape[1] - m, m : x.shape[2] - m])
wrong("trim_border", "axis of images forgotten")(lambda images, m: images[m:-m, m:-m, :])
wrong("trim_border", "two sides only")(lambda images, m: images[..., m:, m:])
wrong("trim_border", "two sides only")(lambda images, m: images[:, m:-m, :])

right("scratch_column")(lambda image, c: np.where(np.arange(image.shape[1]) == c, 255, image))


@right("scratch_column")
def _(image, column):
    result = np.array(image)
    for row in result:
        row[column] = 255
    return result


@wrong("scratch_column", "row for column")
def _(image, column):
    result = image.copy()
    result[:][column] = 255
    return result


@wrong("scratch_column", "no scratch")
def _(image, column):
    result = image.copy()
    result[:, column] = 255
    return image


right("ink_per_column")(lambda image: np.sum(image, 0))
right("ink_per_column")(lambda image: np.ones(len(image)) @ image)
wrong("ink_per_column", "wrong axis")(lambda image: np.sum(image, -1))
wrong("ink_per_column", "no axis given")(lambda image: np.sum(image))
wrong("ink_per_column", "uint8 sum wraps")(lambda image: sum(image))

right("inkiest_rows")(lambda images: np.argmax(images.mean(-1), -1))
right("inkiest_rows")(lambda images: np.array([image.sum(1).argmax() for image in images]))
wrong("inkiest_rows", "value for position")(lambda images: np.max(images.sum(2), 1))
wrong("inkiest_rows", "columns for rows")(lambda images: np.argmax(images.mean(1), 1))
wrong("inkiest_rows", "wrong axis for argmax")(lambda images: np.argmax(images.sum(2), 0))
wrong("inkiest_rows", "wrong axis for argmax")(lambda images: np.argmax(images.sum(2)))

right("share_above")(lambda pixels, level: len(pixels[pixels > level]) / pixels.size)
right("share_above")(lambda pixels, level: 1 - np.mean(pixels <= level))
wrong("share_above", "count for share")(lambda pixels, level: len(pixels[pixels > level]))
wrong("share_above", "mean of the pixels")(lambda pixels, level: np.mean(pixels[level < pixels]))
wrong("share_above", "divided by the rows")(lambda x, level: len(x[x > level]) / x.shape[0])
wrong("share_above", "level included")(lambda pixels, level: 1 - np.mean(pixels < level))

right("images_of")(lambda images, labels, digit: images[np.where(labels == digit)])
right("images_of")(lambda x, y, digit: np.array([x[n] for n in range(len(y)) if y[n] == digit]))
wrong("images_of", "only the mask")(lambda images, labels, digit: np.equal(labels, digit))
wrong("images_of", "labels for images")(lambda images, labels, digit: labels[digit == labels])
wrong("images_of", "digit as a position")(lambda images, labels, digit: images[digit, :, :])

right("one_from_each_row")(lambda table, columns: table[range(len(columns)), columns])
right("one_from_each_row")(lambda table, columns: table[:, columns].diagonal())
wrong("one_from_each_row", "whole columns")(lambda table, columns: table[0 : len(table), columns])
wrong("one_from_each_row", "whole rows")(lambda t, columns: t[np.arange(len(t))][columns])

right("minus_average")(lambda rows: rows - rows.sum(0, keepdims=True) / len(rows))
right("minus_average")(lambda rows: np.array([row - np.mean(rows, 0) for row in rows]))
wrong("minus_average", "no axis given")(lambda rows: rows - rows.sum() / rows.size)
wrong("minus_average", "only the average")(lambda rows: sum(rows) / len(rows))
wrong("minus_average", "subtracted the wrong way round")(lambda rows: np.mean(rows, 0) - rows)

right("row_shares")(lambda rows: rows / rows.sum(1)[:, None])
right("row_shares")(lambda rows: np.array([row / row.sum() for row in rows]))
wrong("row_shares", "keepdims forgotten")(lambda rows: rows / np.sum(rows, -1))
wrong("row_shares", "wrong axis")(lambda rows: rows / rows.sum(0, keepdims=True))
wrong("row_shares", "no axis given")(lambda rows: rows / rows.sum(keepdims=True))

right("multiply_matrices")(lambda a, b: np.array([[sum(u * v) for v in b.T] for u in a]))
right("multiply_matrices")(lambda a, b: np.array([row @ b for row in a]))
wrong("multiply_matrices", "element-wise")(lambda a, b: np.multiply(b, a))
wrong("multiply_matrices", "column with column")(
    lambda a, b: np.array([[a[:, i] @ v for v in b.T] for i in range(len(a))])
)
wrong("multiply_matrices", "never filled in")(lambda a, b: np.zeros((len(a), len(b[0]))))
wrong("multiply_matrices", "sides swapped")(lambda a, b: np.dot(b, a))
wrong("multiply_matrices", "added before multiplying")(lambda a, b: np.outer(a.sum(1), b.sum(0)))


@wrong("multiply_matrices", "row with row")
def _(a, b):
    result = np.zeros((len(a), len(b[0])))
    for i, j in np.ndindex(result.shape):
        result[i][j] = (a[i] * b[:][j]).sum()
    return result


@wrong("multiply_matrices", "only the last product kept")
def _(a, b):
    result = np.zeros((len(a), len(b[0])))
    for i, j, k in np.ndindex(*result.shape, len(b)):
        result[i, j] = a[i, k] * b[k, j]
    return result


@wrong("multiply_matrices", "a result shaped like one side")
def _(a, b):
    result = a.copy()
    for i, j in np.ndindex(a.shape):
        result[i, j] = np.dot(a[i, :], b[:, j])
    return result


@wrong("multiply_matrices", "fractions lost")
def _(a, b):
    result = np.array([[0] * len(b[0])] * len(a))
    for i, j in np.ndindex(result.shape):
        result[i, j] = np.dot(a[i, :], b[:, j])
    return result


right("overlap_table")(lambda rows, examples: np.dot(examples, rows.T).T)
right("overlap_table")(lambda rows, examples: (rows[:, None] * examples).sum(axis=2))
wrong("overlap_table", "* for @")(lambda rows, examples: examples.T * rows)
wrong("overlap_table", "* for @")(lambda rows, examples: examples * rows)
wrong("overlap_table", "not transposed")(lambda rows, examples: np.matmul(rows, examples))
wrong("overlap_table", "reshaped for transposed")(lambda a, b: a @ b.reshape(b.shape[::-1]))
wrong("overlap_table", "sides swapped")(lambda rows, examples: (rows @ examples.T).T)

right("best_labels")(lambda table, labels: labels[np.argsort(table)[:, -1]])
right("best_labels")(lambda table, labels: np.array([labels[row.argmax()] for row in table]))
wrong("best_labels", "position for label")(lambda table, labels: np.argmax(table, -1))
wrong("best_labels", "wrong axis")(lambda table, labels: labels[np.argmax(table, 0)])

answers.wrong("as_rows", "MNIST's sizes assumed")(lambda stack: stack.reshape(len(stack), 28 * 28))


answers.wrong("trim_border", "two sides only")(lambda a, m: a[..., :-m][:, :-m])
answers.wrong("trim_border", "MNIST's sizes assumed")(
    lambda a, m: a[..., m : 28 - m][:, m : 28 - m]
)


def test_adding_up_the_overlaps_of_a_digit_does_not_pass():
    def best_labels(table, labels):
        return np.array([np.bincount(labels, row).argmax() for row in table])

    assert ml.check(best_labels).outcome == "wrong"


TestAnswers = answers.tests()
