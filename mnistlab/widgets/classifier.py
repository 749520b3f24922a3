"""One way to question whatever reads images: an MLP, another model, or a plain function."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from mnistlab._limits import limits
from mnistlab.backend import to_host
from mnistlab.errors import DataError
from mnistlab.nn import MLP, Layer, Linear, softmax
from mnistlab.widgets.base import require_function

_BATCH = 1000  # Bounds the memory that a learner's function can need.


class Classifier:
    """Wraps an object with `predict_proba`, or a function of (count, height, width) images.

    The function returns a row of probabilities or of scores for each image, or just its class.
    An MLP must be given bytes in 0..255 or floats in 0..1, which stand for its own pixel range.
    """

    def __init__(self, source: Any, class_names: Sequence[str] = ()) -> None:
        self.network, self._function = None, getattr(source, "predict_proba", source)
        if isinstance(source, MLP):
            self._function = partial(_network_probabilities, source)
            self.network = source if _uses_its_layers(source) else None
        require_function("A classifier that is not a model", self._function)
        self._names = tuple(map(str, class_names))

    def class_names(self, classes: int) -> list[str]:
        """A name for each of `classes` outputs. One that was given no name has its number."""
        return [*self._names, *map(str, range(len(self._names), classes))][:classes]

    def probabilities(self, images: np.ndarray) -> np.ndarray:
        """(count, classes), for images (count, height, width)."""
        batches = (images[start : start + _BATCH] for start in range(0, len(images), _BATCH))
        answers = np.concatenate([self._ask(batch) for batch in batches])
        if answers.ndim == 1:  # It names a class, so it is taken to be certain.
            classes = max(len(self._names), int(answers.max()) + 1)
            limits.enforce("classes", classes, "The function's answer")
            return (answers[:, None] == np.arange(classes)).astype(np.float64)
        if answers.min() >= 0 and np.allclose(answers.sum(axis=1), 1, atol=1e-3):
            return answers
        return np.asarray(softmax(answers))

    def _ask(self, images: np.ndarray) -> np.ndarray:
        returned = self._function(images.copy())  # A copy, which the function may spoil.
        if isinstance(returned, tuple) and returned and np.ndim(returned[0]) == 2:
            raise DataError(
                f"The function returned {len(returned)} things, as in (logits, kept). It must "
                "return only the scores: write `logits, kept = forward(...)`, and `return logits`."
            )
        try:
            answers = to_host(returned)
        except ValueError:
            raise _unusable(images, "rows of different lengths") from None
        if answers.dtype.kind not in "biuf" or answers.ndim not in (1, 2) or not answers.size:
            raise _unusable(images, f"{type(returned).__name__} of shape {answers.shape}")
        if len(answers) != len(images):
            raise _unusable(images, f"shape {answers.shape}")
        if not np.isfinite(answers).all():
            raise DataError("The classifier returned NaN or infinity. Look for an overflow in it.")
        if answers.ndim == 1 and ((answers < 0) | (answers % 1 != 0)).any():
            raise _unusable(images, "numbers that are not classes")
        return answers.astype(np.float64)


def trace(network: MLP, images: np.ndarray) -> list[tuple[Layer, Any]]:
    """Run `network` forward, and return each layer with its output.

    A layer remembers its last input for the way back, and Jupyter answers widgets while a cell
    may be training this very network. So copies do the work; they share the real weights.
    """
    x, steps = _prepared(network, images), []
    for layer in map(copy, network.layers):
        x = layer.forward(x)
        steps.append((layer, x))
    return steps


def hidden_activations(network: MLP, image: np.ndarray) -> list[np.ndarray]:
    """What each hidden layer passes on, which is the input of every linear layer but the first."""
    layers = [layer for layer, _ in trace(network, image[None]) if isinstance(layer, Linear)]
    return [to_host(layer.x)[0] for layer in layers[1:]]


def _uses_its_layers(network: MLP) -> bool:
    """A network with a forward pass of its own cannot be looked into, layer by layer."""
    return type(network).forward is MLP.forward


def _network_probabilities(network: MLP, images: np.ndarray) -> np.ndarray:
    if _uses_its_layers(network):
        scores = trace(network, images)[-1][1]
    else:
        scores = network.forward(_prepared(network, images))
    return np.asarray(softmax(to_host(scores).astype(np.float64)))


def _prepared(network: MLP, images: np.ndarray) -> Any:
    return network.prepare(network.backend.to_device(images.reshape(len(images), -1)))


def _unusable(images: np.ndarray, found: str) -> DataError:
    return DataError(
        f"The function was given a stack of images of shape {images.shape}, and returned {found}. "
        f"It must return a row of scores for each image, of shape ({len(images)}, classes), or a "
        f"class for each, of shape ({len(images)},)."
    )
