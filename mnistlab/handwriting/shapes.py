"""Whether a mark is one digit, several, or something else.

A network that has seen only digits gives a confident digit for anything. This one is an ordinary
`MLP` with two more classes, and `tools/train_shapes.py` trains it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from mnistlab.nn import MLP, softmax

NETWORK_FILE = Path(__file__).with_name("shapes.safetensors")
SEVERAL, OTHER = 10, 11  # The classes that follow the ten digits.


def chances_of(image: np.ndarray) -> np.ndarray:
    """The probability of each class, for one prepared image."""
    network = _network()  # A cut asks about many images, and `predict_proba` checks each.
    return softmax(network.forward(network.prepare(image.reshape(1, -1))))[0]


def digit_reader() -> MLP:
    """The same network without its last two classes. It reads when no other model is given."""
    network = _network()
    reader = MLP([*network.sizes[:-1], SEVERAL])
    for own, given in zip(reader.linear_layers, network.linear_layers, strict=True):
        own.weights[:], own.bias[:] = given.weights[:, : len(own.bias)], given.bias[: len(own.bias)]
    reader.input_mean, reader.image_shape = network.input_mean, network.image_shape
    reader.pixel_range, reader.pixel_type = network.pixel_range, network.pixel_type
    return reader


@cache
def _network() -> MLP:
    return MLP.load(NETWORK_FILE)
