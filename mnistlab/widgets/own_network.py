"""Two plain functions, dressed as a network."""

import os
from collections.abc import Callable

import numpy as np

from mnistlab.errors import DataError
from mnistlab.nn import MLP


def own_network(forward: Callable, backward: Callable) -> type[MLP]:
    """A kind of MLP that keeps the weights, and leaves all the arithmetic to lesson 6's functions.

    forward(layers, x) -> (logits, kept)
    backward(layers, kept, grad_logits) -> a (grad_weights, grad_bias) pair for each layer
    """

    class OwnNetwork(MLP):
        def _pairs(self) -> list[tuple[np.ndarray, np.ndarray]]:
            return [(layer.weights, layer.bias) for layer in self.linear_layers]

        def forward(self, x: np.ndarray, training: bool = False) -> np.ndarray:
            returned, shape = forward(self._pairs(), x), (len(x), self.sizes[-1])
            if not _is_pair(returned) or np.shape(returned[0]) != shape:
                raise DataError(
                    f"forward must return (logits, kept), with logits of shape {shape}."
                )
            logits, self.kept = returned
            return np.asarray(logits, dtype=self.dtype)

        def backward(self, grad_logits: np.ndarray) -> None:
            gradients = backward(self._pairs(), self.kept, grad_logits)
            if _shapes(gradients) != _shapes(self._pairs()):
                raise DataError(
                    "backward must return a (grad_weights, grad_bias) pair for each layer, first "
                    f"layer first, of the shapes {_shapes(self._pairs())}."
                )
            for layer, pair in zip(self.linear_layers, gradients, strict=True):
                layer.grad_weights, layer.grad_bias = pair

        def save(self, path: str | os.PathLike) -> None:
            x = np.random.default_rng(0).standard_normal((8, self.sizes[0]), dtype=np.float32)
            if not np.allclose(self.forward(x), super().forward(x), rtol=1e-3, atol=1e-3):
                raise DataError(
                    "A model file holds no code, and your forward gives other scores than the "
                    "library's would from these weights. Keep them with np.save(path, "
                    "model.parameters) instead."
                )
            super().save(path)

    return OwnNetwork


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2


def _shapes(pairs: object) -> list[tuple] | None:
    if isinstance(pairs, tuple | list) and all(map(_is_pair, pairs)):
        return [(np.shape(weights), np.shape(bias)) for weights, bias in pairs]
    return None
