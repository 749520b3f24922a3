"""Lesson 11: a whole program from a blank page, judged by what it achieves."""

# The guessing functions are shown to learners as they stand, and learners have no annotations.
# mypy: allow-untyped-defs

import gzip
import io
from pathlib import Path

import numpy as np

from mnistlab.exercises.definition import Function, Probe, exercise, mistake
from mnistlab.exercises.lessons.project_challenge import assess_tuning
from mnistlab.exercises.lessons.project_files import assess_restoring, assess_storing
from mnistlab.exercises.lessons.project_readers import assess_reader
from mnistlab.idx import write_idx

LESSON = "11_your_own_project"

Array = np.ndarray
Model = list[Array]


def _file(array: Array) -> bytes:
    write_idx(stream := io.BytesIO(), array)
    return stream.getvalue()


@exercise(
    LESSON,
    probes=[
        Probe(_file(np.array([5, 0, 200], np.uint8))),
        Probe(_file(np.arange(120, 144, dtype=np.uint8).reshape(2, 3, 4))),
        Probe(_file(np.array([[0.5, -2, 3], [1.25, 7, -0.1]], np.float32)), note="float32 values"),
        Probe(_file(np.array([0.1, -2.5], np.float64)), note="float64 values"),
        Probe(_file(np.ones(300, np.uint8)), edge=True, note="a size above 255"),
        Probe(
            gzip.compress(_file(np.array([[4, 1, 9]], np.uint8)), mtime=0),
            edge=True,
            note="a file wrapped in gzip",
        ),
    ],
    hints=[
        "Unwrap first, if the first two bytes are gzip's. After that, `data[2]` is the type byte "
        "and `data[3]` is the number of dimensions.",
        "Size number `n`, counting from 0, is in the four bytes from `4 + 4 * n`. The values start "
        "just after the last size.",
        "A dictionary can turn the type byte into numpy's name for the type. Give that name and "
        "the bytes after the header to `np.frombuffer`, and reshape the result.",
    ],
    exact_type=True,
    unaided=True,
)
def unpack_array(data: bytes) -> Array:
    """The array in the bytes of an IDX file, which may be wrapped in gzip."""
    if data[0] == 0x1F and data[1] == 0x8B:
        data = gzip.decompress(data)
    types = {0x08: ">u1", 0x0D: ">f4", 0x0E: ">f8"}
    shape = []
    start = 4
    for _ in range(data[3]):
        shape.append(int.from_bytes(data[start : start + 4], "big"))
        start += 4
    values = np.frombuffer(data[start:], types[data[2]])
    return values.reshape(shape)


@mistake(unpack_array, "values in the wrong byte order")
def _(data: bytes) -> Array:
    """Single bytes come out right, but each float has its bytes reversed. IDX is big-endian, so
    numpy's name for the type must begin with `>`."""
    return unpack_array(data).byteswap()


@mistake(unpack_array, "left flat")
def _(data: bytes) -> Array:
    """The values are right, but they are in one long row. Reshape them to the header's sizes."""
    return unpack_array(data).reshape(-1)


@mistake(unpack_array, "sizes in reverse order")
def _(data: bytes) -> Array:
    """The sizes are the right ones, last to first. Keep them in the order of the header."""
    array = unpack_array(data)
    return array.reshape(array.shape[::-1])


@mistake(unpack_array, "signed bytes")
def _(data: bytes) -> Array:
    """Values from 128 up have come out negative. Type byte `08` means unsigned: `u1`, not `i1`."""
    array = unpack_array(data)
    return array.astype(np.int8) if array.dtype == np.uint8 else array


@mistake(unpack_array, "never unwrapped")
def _(data: bytes) -> Array:
    """Plain files work, but one that is wrapped in gzip does not. Unwrap it before you read
    anything else, and keep the result. In the test for gzip, note that bytes never equal a list."""
    return unpack_array(data.replace(b"\x1f\x8b", bytes(2), 1) if data[0] else data)


@exercise(
    LESSON,
    probes=[Probe(0.9)],
    hints=[
        "Write the guessing function first: flatten and scale the images, work out the scores, "
        "and take `argmax` along axis 1. With weights of zero it should run, and score about 10%.",
        "For each epoch, shuffle the positions of the images, and go through them in batches. For "
        "each batch, find the logits, the probabilities and the gradients, and take a step.",
        "For one batch, the gradient for the logits is the probabilities, less 1 at each label, "
        "divided by the number of images. The weights' gradient is `x.T @` that, and the bias's "
        "is its sum down the rows.",
        "Three epochs in batches of 100, at a learning rate of 0.2, are enough.",
    ],
    assess=assess_reader,
    seconds=60,
    unaided=True,
)
def baseline_reader(images: Array, labels: Array) -> tuple[Model, Function]:
    """Learn from these images. Return (model, guessing function), good for 90%."""

    def guess(model, images):
        x = images.reshape(len(images), 784) / 255
        return (x @ model[0] + model[1]).argmax(axis=1)

    generator = np.random.default_rng(0)
    weights, bias = np.zeros((784, 10)), np.zeros(10)
    for _ in range(3):
        order = generator.permutation(len(images))
        for start in range(0, len(images), 100):
            chosen = order[start : start + 100]
            x = images[chosen].reshape(len(chosen), 784) / 255
            logits = x @ weights + bias
            powers = np.exp(logits - logits.max(axis=1, keepdims=True))
            probabilities = powers / powers.sum(axis=1, keepdims=True)
            grad_logits = (probabilities - np.eye(10)[labels[chosen]]) / len(chosen)
            weights -= 0.2 * (x.T @ grad_logits)
            bias -= 0.2 * grad_logits.sum(axis=0)
    return [weights, bias], guess


@exercise(
    LESSON,
    probes=[Probe(0.97)],
    hints=[
        "Start from a copy of your baseline. Give it a hidden layer of about 100 units, with "
        "random weights of spread `np.sqrt(2 / inputs)`, and a ReLU. The guessing function needs "
        "the new layer too.",
        "Each layer's weights have the gradient `inputs.T @ gradient`, from that layer's own "
        "inputs and the gradient for its sums. Its bias has that gradient's sum down the rows.",
        "The gradient for the hidden values is `grad_logits @ weights.T`, with the last layer's "
        "weights as they were before the step. Multiply by `hidden > 0` to go back through ReLU.",
        "Four epochs in batches of 50 are enough: three at a learning rate of 0.5, and the last "
        "at 0.1, so that the weights can settle.",
    ],
    assess=assess_reader,
    seconds=120,
    unaided=True,
)
def network_reader(images: Array, labels: Array) -> tuple[Model, Function]:
    """Learn from these images. Return (model, guessing function), good for 97%."""

    def guess(model, images):
        x = images.reshape(len(images), 784) / 255
        hidden = np.maximum(x @ model[0] + model[1], 0)
        return (hidden @ model[2] + model[3]).argmax(axis=1)

    generator = np.random.default_rng(0)
    weights_1, bias_1 = generator.standard_normal((784, 100)) * np.sqrt(2 / 784), np.zeros(100)
    weights_2, bias_2 = generator.standard_normal((100, 10)) * np.sqrt(2 / 100), np.zeros(10)
    for rate in [0.5, 0.5, 0.5, 0.1]:  # One epoch at each.
        order = generator.permutation(len(images))
        for start in range(0, len(images), 50):
            chosen = order[start : start + 50]
            x = images[chosen].reshape(len(chosen), 784) / 255
            hidden = np.maximum(x @ weights_1 + bias_1, 0)
            logits = hidden @ weights_2 + bias_2
            powers = np.exp(logits - logits.max(axis=1, keepdims=True))
            probabilities = powers / powers.sum(axis=1, keepdims=True)
            grad_logits = (probabilities - np.eye(10)[labels[chosen]]) / len(chosen)
            grad_sums = (grad_logits @ weights_2.T) * (hidden > 0)
            weights_2 -= rate * (hidden.T @ grad_logits)
            bias_2 -= rate * grad_logits.sum(axis=0)
            weights_1 -= rate * (x.T @ grad_sums)
            bias_1 -= rate * grad_sums.sum(axis=0)
    return [weights_1, bias_1, weights_2, bias_2], guess


_MODELS = [
    Probe([np.array([[0.1, -0.2, 0.3], [1.5, 2.5, -3.5]]), np.array([0.7, 0.0, -1.1])]),
    Probe([np.full((3, 1, 2), 0.1, np.float32), np.arange(300).astype(np.uint8)]),
    Probe([np.array([number, 0.3]) for number in range(12)]),
]


@exercise(
    LESSON,
    probes=_MODELS,
    hints=[
        "Build each file's bytes in three stages, joined with `+`: the four bytes of the magic "
        "number, four bytes for each size in `array.shape`, and then the values.",
        "Two dictionaries can turn `array.dtype.name` into the type byte, and into the big-endian "
        "type that `astype` needs before `tobytes`.",
    ],
    assess=assess_storing,
    unaided=True,
)
def store_model(model: Model, folder: Path) -> None:
    """Write the model's arrays into the folder, as the IDX files 0.idx, 1.idx and so on."""
    type_bytes = {"uint8": 0x08, "float32": 0x0D, "float64": 0x0E}
    big_endian = {"uint8": ">u1", "float32": ">f4", "float64": ">f8"}
    for number, array in enumerate(model):
        data = bytes([0, 0, type_bytes[array.dtype.name], array.ndim])
        for size in array.shape:
            data += size.to_bytes(4, "big")
        data += array.astype(big_endian[array.dtype.name]).tobytes()
        (folder / f"{number}.idx").write_bytes(data)


@exercise(
    LESSON,
    probes=_MODELS,
    hints=[
        "Try `0.idx`, then `1.idx`, and go on for as long as the next file exists.",
        "`unpack_array` turns a file's bytes into the array. Append each one to a list.",
    ],
    assess=assess_restoring,
    unaided=True,
)
def restore_model(folder: Path) -> Model:
    """The list of arrays in the folder's files 0.idx, 1.idx and so on."""
    model = []
    number = 0
    while (folder / f"{number}.idx").exists():
        data = (folder / f"{number}.idx").read_bytes()
        model.append(unpack_array(data))
        number += 1
    return model


@exercise(
    LESSON,
    probes=[
        Probe(np.array([2.0, -4.0]), np.array([3.0, 0.0]), 0.1, 0.5),
        Probe(
            np.array([[1.0, -2.0, 0.5], [3.0, 0.0, 6.0]]), np.arange(6.0).reshape(2, 3), 0.3, 0.2
        ),
        Probe(np.array([[1.0], [-2.0], [5.0]]), np.array([[0.5], [4.0], [-1.0]]), 0.2, 0.1),
    ],
    hints=[
        "The penalty adds `decay * weights` to the gradient.",
        "Take an ordinary step against that sum: all of it is multiplied by the rate.",
    ],
    exact_type=True,
)
def decay_step(weights: Array, gradient: Array, rate: float, decay: float) -> Array:
    """New weights, after one step of descent with weight decay."""
    return weights - rate * (gradient + decay * weights)


@mistake(decay_step, "no decay")
def _(weights: Array, gradient: Array, rate: float, decay: float) -> Array:
    """That is the plain step. A weight whose gradient is 0 should still shrink a little."""
    return weights - rate * gradient


@mistake(decay_step, "the same pull for every weight")
def _(weights: Array, gradient: Array, rate: float, decay: float) -> Array:
    """This lowers every weight alike, so a negative one moves away from zero. The pull on a
    weight is `decay` times that weight."""
    return weights - rate * (gradient + decay)


@exercise(
    LESSON,
    probes=[Probe(0.894)],
    hints=[
        "Get any score first: random weights, biases of zero, and a loop that calls `slopes` once "
        "and then moves each array against its own gradient.",
        "A rate that falls steadily to zero, such as `first_rate * (1 - step / budget)`, lets the "
        "weights settle. It also makes scores steady enough to compare.",
        "A rate that falls can afford to start higher than a fixed one. Search that first, and "
        "then the decay, on both sides of the lesson's. More hidden units help a little too.",
    ],
    assess=assess_tuning,
    seconds=30,
    unaided=True,
)
def tuned_model(slopes: Function, budget: int) -> Model:
    """A model trained with at most `budget` calls of slopes(model)."""
    generator = np.random.default_rng(0)
    model = []
    for inputs, outputs in [(784, 128), (128, 10)]:
        model.append(generator.standard_normal((inputs, outputs)) * np.sqrt(2 / inputs))
        model.append(np.zeros(outputs))
    for step in range(budget):
        rate = 0.5 * (1 - step / budget)
        gradients = slopes(model)
        for number in range(len(model)):
            model[number] = decay_step(model[number], gradients[number], rate, 0.015)
    return model
