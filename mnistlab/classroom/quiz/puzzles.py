"""Questions about a file or a training run that is the student's own."""

from functools import cache
from random import Random

import numpy as np

from mnistlab.data.bundled import mnist_file
from mnistlab.idx import read_idx
from mnistlab.nn import softmax
from mnistlab.questions.definition import Misconception, Question

_FORMAT = (
    "An IDX file of images starts with the bytes `00 00 08 03`. Then come the numbers of images, "
    "of rows and of columns, each as four bytes with the largest place first. Then come the "
    "pixels, one byte each, row by row and image by image."
)


def _header(*sizes: int) -> bytes:
    return bytes([0, 0, 8, 3]) + b"".join(size.to_bytes(4, "big") for size in sizes)


def _in_hex(content: bytes | bytearray) -> str:
    lines = (f"    {at:>3}:  {content[at : at + 8].hex(' ')}" for at in range(0, len(content), 8))
    return "\n".join(lines)


def your_own_pixel(random: Random) -> Question:
    rows, columns = random.sample(range(3, 6), 2)
    count, image = 3, random.randint(1, 2)
    row, column = random.randint(1, rows - 1), random.randint(0, min(rows, columns) - 1)
    content = _header(count, rows, columns) + bytes(
        random.sample(range(256), count * rows * columns)
    )
    start = 16 + image * rows * columns
    offset = start + row * columns + column
    return Question(
        f"{_FORMAT} Here is a whole file in hex, with the offset of each line's first byte.\n\n"
        f"{_in_hex(content)}\n\nWhat is the pixel of image {image} in row {row} and column "
        f"{column}, as a decimal number? All three are counted from 0.",
        content[offset],
        f"It is at 16 + {image} × {rows * columns} + {row} × {columns} + {column} = {offset}, "
        f"where the byte is `{content[offset]:02x}`.",
        [
            Misconception(
                "header left out", content[offset - 16], "The pixels start at offset 16."
            ),
            Misconception(
                "rows for columns",
                content[min(start + row * rows + column, len(content) - 1)],
                "A row is as long as the number of columns.",
            ),
        ],
    )


def your_own_damaged_header(random: Random) -> Question:
    sizes = [random.randint(300, 60_000), *random.sample(range(20, 100), 2)]
    sound, offset = _header(*sizes), random.choice([6, 7, 11, 15])
    damaged = bytearray(sound)
    damaged[offset] = random.choice([it for it in range(1, 256) if it != sound[offset]])
    unknown = 0 if offset < 8 else random.choice([0, offset // 4 - 1])
    names = ["images", "rows", "columns"]
    facts = " and ".join(f"{sizes[n]:,} {names[n]}" for n in range(3) if n != unknown)
    length = 16 + sizes[0] * sizes[1] * sizes[2]
    return Question(
        f"{_FORMAT} One byte of this header is damaged.\n\n{_in_hex(damaged)}\n\nThe whole file is "
        f"{length:,} bytes long, and is known to have {facts}. Give the damaged byte's offset and "
        "the value that it should have, both in decimal, like this: (5, 200).",
        (offset, sound[offset]),
        f"({length:,} − 16) divided by the two known sizes gives {sizes[unknown]:,} "
        f"{names[unknown]}. So the header should be `{sound.hex(' ')}`.",
        [Misconception("counted from 1", (offset + 1, sound[offset]), "The first offset is 0.")],
    )


# Each fault, how it changes a sound run, and how it shows.
_FAULTS: dict[str, tuple[dict[str, float], str]] = {
    "Each step goes with the gradient, and not against it.": (
        {"rate": -0.01},
        "the loss climbs steadily",
    ),
    "The learning rate is far too small.": ({"rate": 0.0003}, "the loss falls, but only just"),
    "The new weights are worked out, and then never kept.": ({"rate": 0}, "nothing changes at all"),
    "The images were shuffled, and their labels were not.": (
        {"is_shuffled": True},
        "the loss falls while validation stays near one in ten",
    ),
    "There are far too few training images.": (
        {"count": 30},
        "training is perfect while validation stays far below it",
    ),
    "The pixels were not divided by 255.": (
        {"scale": 255},
        "the loss is huge although many answers are right",
    ),
}


@cache
def _digits() -> tuple[np.ndarray, np.ndarray]:
    images = read_idx(mnist_file("test-images"))
    return images.reshape(-1, 784) / np.float32(255), read_idx(mnist_file("test-labels"))


def _training_log(
    seed: int, rate: float = 0.5, count: float = 400, scale: float = 1, is_shuffled: float = False
) -> str:
    """Train one layer for real, from weights of zero."""
    generator = np.random.default_rng(seed)
    chosen = generator.choice(10_000, int(count) + 300, replace=False)
    x, labels = _digits()[0][chosen] * scale, _digits()[1][chosen]
    own = generator.permutation(labels[300:]) if is_shuffled else labels[300:]
    weights, truth = np.zeros((784, 10), "float32"), np.eye(10, dtype="float32")[own]
    lines = ["    step       loss  training  validation"]
    for step in range(41):
        logits = x[300:] @ weights
        if step % 8 == 0:
            shifted = logits - logits.max(axis=1, keepdims=True)
            loss = np.mean(np.log(np.exp(shifted).sum(axis=1)) - (shifted * truth).sum(axis=1))
            seen = np.mean(logits.argmax(axis=1) == own)
            unseen = np.mean((x[:300] @ weights).argmax(axis=1) == labels[:300])
            lines.append(f"    {step:>4} {loss:>10.3f} {seen:>9.0%} {unseen:>11.0%}")
        weights -= rate * x[300:].T @ (softmax(logits) - truth) / len(own)
    return "\n".join(lines)


def your_own_sick_run(random: Random) -> Question:
    fault = random.choice(list(_FAULTS))
    return Question(
        "One layer was trained to read digits, with one thing wrong. The table gives its training "
        "loss, and its accuracy on the training and the validation images. A sound run's loss "
        "would fall below 0.5, and its validation would pass 75%.\n\n"
        f"{_training_log(random.getrandbits(32), **_FAULTS[fault][0])}\n\nWhat was wrong?",
        fault,
        f"Here {_FAULTS[fault][1]}.",
        [
            Misconception("another fault", other, f"With that fault, {sign}.")
            for other, (_, sign) in _FAULTS.items()
            if other != fault
        ],
    )


PUZZLES = {it.__name__: it for it in (your_own_pixel, your_own_damaged_header, your_own_sick_run)}
