"""The multilayer perceptron: linear layers with an activation between each pair."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from mnistlab._checks import require_choice, require_network
from mnistlab._files import PathLike
from mnistlab._limits import enough_memory
from mnistlab.backend import Array, Backend, array_module, get_backend, to_host
from mnistlab.backend.threads import using_threads, usual_threads
from mnistlab.nn import model_file
from mnistlab.nn.inputs import rows_for
from mnistlab.nn.layers import ACTIVATIONS, Dropout, Layer, Linear
from mnistlab.nn.loss import softmax
from mnistlab.nn.views import InPlace

_PREDICTION_BATCH = 1024  # Bounds the memory that predicting takes, however many images there are.


class MLP:
    """A network with the given layer sizes, such as [784, 256, 128, 10].

    All weights and biases live in one flat vector, `parameters`, and their slopes in another,
    `gradients`. The layers hold views into both.

    The first training run sets `input_mean`, the average image that is subtracted from every
    input, and records the data's `image_shape`, `pixel_range`, `pixel_type`, `preparation` and
    `class_names`.
    """

    parameters, gradients, input_mean = InPlace(), InPlace(), InPlace()

    def __init__(
        self,
        sizes: Sequence[int],
        activation: str = "relu",
        dropout: float = 0.0,
        seed: int = 0,
        backend: str | Backend = "numpy",
        *,
        dtype: str = "float32",
    ) -> None:
        require_network(sizes, dropout, seed, dtype)
        require_choice("activation", activation, ACTIVATIONS)
        self.sizes = tuple(int(size) for size in sizes)
        self.activation, self.dropout, self.seed = activation, float(dropout), int(seed)
        self.backend, self.dtype = get_backend(backend), dtype
        self.class_names = tuple(str(label) for label in range(self.sizes[-1]))
        self.image_shape: tuple[int, ...] | None = None
        self.pixel_range: tuple[float, float] | None = None
        self.pixel_type, self.preparation = "", ""

        with enough_memory(f"a network of sizes {self.sizes}", "make it smaller"):
            self.parameters = self.backend.to_device(self._initial_parameters())
            self.gradients = self.backend.xp.zeros_like(self.parameters)
        self.input_mean = self.backend.xp.zeros(self.sizes[0], dtype=dtype)
        self.layers = self._build_layers()

    def _initial_parameters(self) -> np.ndarray:
        """Random weights, sized so that signals neither grow nor fade from layer to layer."""
        generator = np.random.default_rng(self.seed)  # numpy's, so every backend starts alike.
        gain = 2 if self.activation == "relu" else 1  # ReLU discards half of its input.
        pieces = []
        for inputs, outputs in pairwise(self.sizes):
            weights = generator.standard_normal(inputs * outputs) * math.sqrt(gain / inputs)
            pieces += [weights, np.zeros(outputs)]
        return np.concatenate(pieces, dtype=self.dtype)

    def _build_layers(self) -> tuple[Layer, ...]:
        generator = self.backend.xp.random.default_rng(self.seed) if self.dropout else None
        layers: list[Layer] = []
        start = 0
        for inputs, outputs in pairwise(self.sizes):
            if layers:
                layers.append(ACTIVATIONS[self.activation]())
                if self.dropout:
                    layers.append(Dropout(self.dropout, generator))
            share = slice(start, start + inputs * outputs + outputs)
            layers.append(Linear(inputs, outputs, self.parameters[share], self.gradients[share]))
            start = share.stop
        return tuple(layers)

    @property
    def linear_layers(self) -> list[Linear]:
        """The layers that have weights, first to last."""
        return [layer for layer in self.layers if isinstance(layer, Linear)]

    def centre_on(self, mean_image: np.ndarray) -> None:
        """Subtract this (inputs,) average from every input from now on.

        Weights that have learned already would then meet other inputs, so the bias makes up for it.
        """
        first, before = self.linear_layers[0], self.input_mean.copy()
        self.input_mean = mean_image
        has_learned = (self.parameters != self.backend.to_device(self._initial_parameters())).any()
        change = ((self.input_mean - before)[:, None] * first.weights).sum(axis=0)
        first.bias += self.backend.xp.where(has_learned, change, 0)  # An `if` would wait for a GPU.

    def prepare(self, rows: Array) -> Array:
        """Scale and centre (batch, inputs) bytes, or floats in 0..1, on the model's device."""
        scale = 1 / 255 if rows.dtype == np.uint8 else 1.0
        x = array_module(rows).multiply(rows, scale, dtype=self.dtype)
        x -= self.input_mean
        return x

    def forward(self, x: Array, training: bool = False) -> Array:
        """Prepared inputs (batch, inputs) to one score for each class (batch, classes)."""
        for layer in self.layers:
            x = layer.forward(x, training)
        return x

    def backward(self, grad_logits: Array) -> None:
        """Fill `gradients`, by passing the loss's slope back through the last `forward`."""
        gradient = grad_logits
        for layer in reversed(self.layers):
            layer.backward_parameters(gradient)
            # Nobody needs the slope for the pixels, and it would cost a third of the step.
            if layer is not self.layers[0]:
                gradient = layer.backward_input(gradient)

    def logits(self, images: Array) -> np.ndarray:
        """Scores (count, classes) for an array of images or a Dataset. One image gives one row."""
        rows = rows_for(self, images)
        scores = np.empty((len(rows), self.sizes[-1]), dtype=self.dtype)
        with using_threads(usual_threads()):
            for start in range(0, len(rows), _PREDICTION_BATCH):
                batch = slice(start, start + _PREDICTION_BATCH)
                x = self.prepare(self.backend.to_device(rows[batch]))
                scores[batch] = to_host(self.forward(x))
        return scores

    def predict_proba(self, images: Array) -> np.ndarray:
        """The probability of each class for each image: (count, classes)."""
        return np.asarray(softmax(self.logits(images)))

    def predict(self, images: Array) -> np.ndarray:
        """The most probable class for each image: (count,)."""
        return np.asarray(self.logits(images).argmax(axis=1))

    def save(self, path: PathLike) -> None:
        """Write the model as a safetensors file, whole or not at all."""
        model_file.write_model(path, self.__getstate__())

    @classmethod
    def load(cls, path: PathLike, backend: str | Backend = "numpy") -> Self:
        """Read a model that `save` wrote."""
        model = cls.__new__(cls)
        model.__setstate__(model_file.read_model(path, ACTIVATIONS) | {"backend": backend})
        return model

    # Copying each array on its own would cut the layers' views loose from the flat vectors.
    # So `copy`, `pickle` and `load` all build a new model, and pour the numbers into it.

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in (*model_file.SETTINGS, "backend")}
        return state | {name: to_host(getattr(self, name)) for name in ("parameters", "input_mean")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments = [state[name] for name in ("sizes", "activation", "dropout", "seed", "backend")]
        MLP.__init__(self, *arguments, dtype=state["dtype"])
        for name in ("parameters", "input_mean", *model_file.ABOUT_THE_DATA):
            setattr(self, name, state.get(name, getattr(self, name)))

    def __repr__(self) -> str:
        return (
            f"MLP({list(self.sizes)}, activation={self.activation!r}, dropout={self.dropout}, "
            f"backend={self.backend.name!r})"
        )
