import numpy as np

from mnistlab.exercises.lessons.l06_backpropagation import backpropagate, update_network
from tests.exercises.support import Answers

answers = Answers("09_your_handwriting")


def balance(image):
    if not image.any():
        raise ValueError("blank")
    rows, columns = np.nonzero(image)
    return np.average([rows, columns], axis=1, weights=image[rows, columns].astype(float))


def move(image, down, right):
    result = np.zeros_like(image)
    for (row, column), ink in np.ndenumerate(image):
        if 0 <= row + down < image.shape[0] and 0 <= column + right < image.shape[1]:
            result[row + down, column + right] = ink
    return result


answers.right("centre_of_mass")(balance)
answers.right("shift_image")(move)


@answers.right("centre_of_mass")
def _(image):
    total = down = across = 0
    for row, line in enumerate(image.tolist()):
        for column, ink in enumerate(line):
            total, down, across = total + ink, down + row * ink, across + column * ink
    if total == 0:
        raise ValueError
    return down / total, across / total


@answers.wrong("centre_of_mass", "row and column swapped")
def _(image):
    return tuple(balance(image.T))


@answers.wrong("centre_of_mass", "row and column swapped")
def _(image):
    height, width = image.shape
    return (
        np.average(range(height), weights=image.sum(0)),
        np.average(range(width), weights=image.sum(1)),
    )


@answers.wrong("centre_of_mass", "ink not weighed")
def _(image):
    return np.argwhere(image).mean(axis=0)


@answers.wrong("centre_of_mass", "not divided by the ink")
def _(image):
    rows, columns = np.indices(image.shape)
    return (rows * image).mean(), (columns * image).mean()


@answers.wrong("centre_of_mass", "not divided by the ink")
def _(image):
    height, width = image.shape
    return np.mean(np.arange(height) * image.sum(1)), np.mean(np.arange(width) * image.sum(0))


@answers.wrong("centre_of_mass", "blank image accepted")
def _(image):
    shares = image / image.sum()
    return shares.sum(1) @ range(image.shape[0]), shares.sum(0) @ range(image.shape[1])


@answers.wrong("centre_of_mass", "ink total wraps")
def _(image):
    total = down = across = 0
    for (row, column), ink in np.ndenumerate(image):
        total += ink
        down += row * ink
        across += column * ink
    if total == 0:
        raise ValueError
    return down / total, across / total


@answers.right("shift_image")
def _(image, down, right):
    height, width = image.shape
    return (np.eye(height, k=-down) @ image @ np.eye(width, k=right)).astype(image.dtype)


@answers.right("shift_image")
def _(image, down, right):
    height, width = image.shape
    padded = np.pad(image, 28)
    return padded[28 - down : 28 - down + height, 28 - right : 28 - right + width]


@answers.wrong("shift_image", "ink wraps round")
def _(image, down, right):
    return np.roll(np.roll(image, down, axis=0), right, axis=1)


@answers.wrong("shift_image", "wrong direction")
def _(image, down, right):
    height, width = image.shape
    return np.pad(image, 9)[9 + down : 9 + down + height, 9 + right : 9 + right + width]


@answers.wrong("shift_image", "down and right swapped")
def _(image, down, right):
    return move(image.T, down, right).T


@answers.wrong("shift_image", "old ink left behind")
def _(image, down, right):
    result = image.copy()
    for row, column in np.ndindex(image.shape):
        if 0 <= row - down < image.shape[0] and 0 <= column - right < image.shape[1]:
            result[row, column] = image[row - down, column - right]
    return result


@answers.right("centre_image")
def _(image):
    return move(image, *(np.array(image.shape) // 2 - np.rint(balance(image)).astype(int)))


@answers.right("centre_image")
def _(image):
    row, column = balance(image)
    return move(image, len(image) // 2 - int(row + 0.5), len(image[0]) // 2 - int(column + 0.5))


@answers.wrong("centre_image", "moved away from the middle")
def _(image):
    row, column = balance(image)
    return move(image, round(row) - len(image) // 2, round(column) - len(image[0]) // 2)


@answers.wrong("centre_image", "cut off, not rounded")
def _(image):
    return move(image, *(np.array(image.shape) // 2 - balance(image)).astype(int))


@answers.wrong("centre_image", "cut off, not rounded")
def _(image):
    return move(image, *(np.array(image.shape) // 2 - balance(image).astype(int)))


@answers.wrong("centre_image", "another middle")
def _(image):
    return move(image, *np.rint(14 - balance(image)).astype(int))


@answers.wrong("centre_image", "another middle")
def _(image):
    row, column = balance(image)
    return move(image, round(len(image) / 2 - row), round(len(image[0]) / 2 - column))


def slide(image, down, right):
    return np.roll(np.pad(image, 3), (down, right), (0, 1))[3:-3, 3:-3]


@answers.right("random_shifts")
def _(images, reach, generator):
    result = np.zeros_like(images)
    for i in range(len(images)):
        down = generator.integers(-reach, reach, endpoint=True)
        right = generator.integers(-reach, reach, endpoint=True)
        result[i] = move(images[i], down, right)
    return result


@answers.right("random_shifts")
def _(images, reach, generator):
    return np.array(
        [slide(image, *generator.choice(range(-reach, reach + 1), 2)) for image in images]
    )


@answers.wrong("random_shifts", "one shift for all")
def _(images, reach, generator):
    down, right = generator.integers(-reach, reach + 1), generator.integers(-reach, reach + 1)
    return np.stack([slide(image, down, right) for image in images])


@answers.wrong("random_shifts", "upper end left out")
def _(images, reach, generator):
    return np.stack([slide(image, *generator.integers(-reach, reach, 2)) for image in images])


@answers.wrong("random_shifts", "never up or left")
def _(images, reach, generator):
    return np.stack([slide(image, *generator.integers(reach + 1, size=2)) for image in images])


@answers.wrong("random_shifts", "only diagonal moves")
def _(images, reach, generator):
    amounts = generator.integers(-reach, reach + 1, len(images))
    return np.stack([slide(image, k, k) for image, k in zip(images, amounts, strict=True)])


@answers.wrong("random_shifts", "generator not used")
def _(images, reach, generator):
    own = np.random.default_rng(1)
    return np.stack([slide(image, *own.integers(-reach, reach + 1, 2)) for image in images])


@answers.wrong("centre_of_mass", "products that wrap")
def _(image):
    if not image.any():
        raise ValueError("blank")
    down = across = 0
    for row, column in np.ndindex(image.shape):
        down += row * image[row, column]
        across += column * image[row, column]
    return down / image.sum(), across / image.sum()


@answers.wrong("random_shifts", "nothing moved")
def _(images, reach, generator):
    return images.copy()


def trim(image):
    for _ in range(4):
        while not image[0].any():
            image = image[1:]
        image = np.rot90(image)
    return image


answers.right("crop_to_ink")(trim)


def corners(image):
    places = np.argwhere(image)
    return *places.min(axis=0), *places.max(axis=0)


@answers.right("crop_to_ink")
def _(image):
    top, left, bottom, right = corners(image)
    return image[top : bottom + 1, left : right + 1].astype(float)


@answers.wrong("crop_to_ink", "last row and column lost")
def _(image):
    top, left, bottom, right = corners(image)
    return image[top:bottom, left:right]


@answers.wrong("crop_to_ink", "rows and columns swapped")
def _(image):
    left, top, right, bottom = corners(image)
    return image[top : bottom + 1, left : right + 1]


@answers.wrong("crop_to_ink", "gaps squeezed out")
def _(image):
    return image[np.ix_(image.max(axis=1) > 0, image.max(axis=0) > 0)]


def stretch(image, height, width):
    result = np.zeros((height, width))
    for row, column in np.ndindex(height, width):
        result[row, column] = image[row * len(image) // height, column * len(image[0]) // width]
    return result


def places(old, new):
    return (np.arange(new) * (old / new)).astype(int)


answers.right("resize_image")(stretch)


@answers.right("resize_image")
def _(image, height, width):
    return image[places(len(image), height)[:, None], places(len(image[0]), width)]


@answers.wrong("resize_image", "rows and columns picked in pairs")
def _(image, height, width):
    return image[places(len(image), height), places(len(image[0]), width)]


@answers.wrong("resize_image", "divided too soon")
def _(image, height, width):
    down, across = len(image) // height, len(image[0]) // width
    return np.array([[image[r * down, c * across] for c in range(width)] for r in range(height)])


@answers.wrong("resize_image", "height and width swapped")
def _(image, height, width):
    return stretch(image.T, height, width).T


def fitted(image, side):
    height, width = trim(image).shape
    if height > width:
        return stretch(trim(image), side, round(side * width / height))
    return stretch(trim(image), round(side * height / width), side)


def on_a_sheet(digit, shape):
    return np.pad(digit, [(0, spare) for spare in np.subtract(shape, digit.shape)])


def centred(image):
    return move(image, *np.rint(np.array(image.shape) // 2 - balance(image)).astype(int))


@answers.right("prepare_drawing")
def _(image, side):
    return centred(on_a_sheet(fitted(image, side), image.shape))


@answers.right("prepare_drawing")
def _(image, side):
    return centred(move(on_a_sheet(fitted(image, side), image.shape), 1, 1))


@answers.wrong("prepare_drawing", "stretched to a square")
def _(image, side):
    return centred(on_a_sheet(stretch(trim(image), side, side), image.shape))


@answers.wrong("prepare_drawing", "left in the corner")
def _(image, side):
    return on_a_sheet(fitted(image, side), image.shape)


@answers.wrong("prepare_drawing", "size cut off, not rounded")
def _(image, side):
    shape = np.array(trim(image).shape)
    return centred(on_a_sheet(stretch(trim(image), *shape * side // shape.max()), image.shape))


@answers.wrong("prepare_drawing", "no sheet")
def _(image, side):
    return centred(fitted(image, side))


class Learner:
    """The training loop in pieces, so that each wrong version can replace one."""

    def __init__(self, layers, images, labels, alter, generator, epochs, size, rate):
        self.layers, self.images, self.labels, self.alter = layers, images, labels, alter
        self.generator, self.size = generator, size
        self.rates = np.linspace(rate, 0, epochs + 1)[:-1]
        self.stop()

    def stop(self):
        self.velocities = [(0 * weights, 0 * bias) for weights, bias in self.layers]

    def altered(self):
        return self.alter(self.images, self.generator)

    def epoch(self, images, rate):
        order, losses = np.argsort(self.generator.random(len(images))), []
        for chosen in np.split(order, range(self.size, len(order), self.size)):
            x = np.array([image.ravel() / 255 for image in images[chosen]])
            loss, slopes = backpropagate(self.layers, x, self.labels[chosen])
            moved = update_network(self.layers, self.velocities, slopes, rate, 0.9)
            self.layers, self.velocities = moved
            losses.append(loss)
        return losses


def loop(epoch=lambda it, rate: it.epoch(it.altered(), rate), report=lambda table: table.mean(1)):
    def answer(*arguments):
        learner = Learner(*arguments)
        losses = np.array([epoch(learner, rate) for rate in learner.rates])
        return learner.layers, report(losses)

    return answer


answers.right("train_augmented")(loop())


@answers.right("train_augmented")
def _(*arguments):
    learner = Learner(*arguments)
    versions = [learner.altered() for _ in learner.rates]
    losses = list(map(learner.epoch, versions, learner.rates))
    return learner.layers, [float(sum(each) / len(each)) for each in losses]


def altered_once(it, rate):
    if rate == it.rates[0]:
        it.images = it.altered()
    return it.epoch(it.images, rate)


def piled_up(it, rate):
    it.images = it.altered()
    return it.epoch(it.images, rate)


def unused(it, rate):
    it.altered()
    return it.epoch(it.images, rate)


def from_rest(it, rate):
    it.stop()
    return it.epoch(it.altered(), rate)


def running_mean(losses):
    return [losses[: epoch + 1].mean() for epoch in range(len(losses))]


for name, answer in {
    "altered only once": loop(altered_once),
    "alterations pile up": loop(piled_up),
    "altered images not used": loop(unused),
    "pixels not scaled": loop(lambda it, rate: it.epoch(255.0 * it.altered(), rate)),
    "rate never shrinks": loop(lambda it, rate: it.epoch(it.altered(), it.rates[0])),
    "velocities reset": loop(from_rest),
    "a loss for every step": loop(report=np.ravel),
    "only the last batch's loss": loop(report=lambda losses: losses[:, -1]),
    "earlier epochs in the mean": loop(report=running_mean),
}.items():
    answers.wrong("train_augmented", name)(answer)


@answers.wrong("shift_image", "a slice that stops at minus zero")
def _(image, down, right):
    (height, width), m = image.shape, max(abs(down), abs(right))
    sheet = np.zeros((height + 2 * m, width + 2 * m))
    sheet[m:-m, m:-m] = image
    return sheet[m - down :, m - right :][:height, :width]


TestAnswers = answers.tests()
