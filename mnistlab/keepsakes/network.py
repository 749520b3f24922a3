"""Whatever network a learner has, as a plain MLP that a page can run."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mnistlab.backend import to_host
from mnistlab.errors import DataError, LimitError, SettingError
from mnistlab.handwriting.model_input import preparation_for
from mnistlab.nn import MLP

Pair = tuple[np.ndarray, np.ndarray]

_INPUTS = 28 * 28
_LARGEST = 1e6  # No weight gets so large unless training has blown up.
_MOST_PARAMETERS = 2_000_000  # The page is then 11 MB, which is about what an email can carry.


def plain_network(network: Any, class_names: Sequence[str]) -> MLP:
    """A float32 copy of an MLP, or of a list of (weights, bias) pairs with ReLU between them."""
    is_model = isinstance(network, MLP)
    layers = _checked(pairs_of(network) if is_model else _as_pairs(network))
    sizes = [_INPUTS, *(len(bias) for _, bias in layers)]
    plain = MLP(sizes, network.activation if is_model else "relu")
    for layer, pair in zip(plain.linear_layers, layers, strict=True):
        layer.weights, layer.bias = pair
    if is_model:
        plain.input_mean = to_host(network.input_mean)
        for name in ("class_names", "image_shape", "pixel_range", "pixel_type", "preparation"):
            setattr(plain, name, getattr(network, name))
        _require_alike(network, plain)
    if names := tuple(map(str, class_names)):
        if len(names) != sizes[-1]:
            raise SettingError(
                f"The network has {sizes[-1]} outputs, so it needs {sizes[-1]} class_names, not "
                f"{len(names)}."
            )
        plain.class_names = names
    return plain


def pairs_of(network: MLP) -> list[Pair]:
    """The weights and the bias of each layer."""
    return [(to_host(layer.weights), to_host(layer.bias)) for layer in network.linear_layers]


def _as_pairs(layers: Any) -> list[Pair]:
    if not isinstance(layers, list | tuple) or not layers:
        raise SettingError(
            "A page is made from an MLP, or from a list with a (weights, bias) pair for each "
            f"layer, not from {'an empty list' if type(layers) is list else type(layers).__name__}."
        )
    pairs = []
    for number, layer in enumerate(layers, start=1):
        if not isinstance(layer, list | tuple) or len(layer) != 2:
            raise DataError(
                f"Layer {number} is not a (weights, bias) pair. Give the network in this form: "
                "[(weights_1, bias_1), (weights_2, bias_2)]."
            )
        try:
            weights, bias = (np.asarray(to_host(part), dtype=np.float64) for part in layer)
        except (TypeError, ValueError):
            raise DataError(
                f"Layer {number} must hold only numbers, in rows that are all of one length."
            ) from None
        pairs.append((weights, bias[0] if bias.ndim == 2 and len(bias) == 1 else bias))
    return pairs


def _checked(layers: list[Pair]) -> list[Pair]:
    inputs, source = _INPUTS, "the pad gives 28 × 28 = 784 pixels"
    for number, (weights, bias) in enumerate(layers, start=1):
        if weights.ndim != 2 or bias.shape != weights.shape[1:] or not bias.size:
            raise DataError(
                f"Layer {number} has weights of shape {weights.shape} and a bias of shape "
                f"{bias.shape}. They must be (inputs, outputs) and (outputs,)."
            )
        if len(weights) != inputs:
            raise DataError(f"Layer {number} takes {len(weights)} inputs, but {source}.")
        if not all((np.abs(part) <= _LARGEST).all() for part in (weights, bias)):
            raise DataError(
                f"Layer {number} holds NaN or huge numbers, so its training blew up. Train it "
                "again with a lower learning rate."
            )
        inputs, source = len(bias), f"layer {number} gives {len(bias)}"
    if (count := sum(weights.size + bias.size for weights, bias in layers)) > _MOST_PARAMETERS:
        raise LimitError(
            f"The network has {count:,} parameters, and a page holds at most "
            f"{_MOST_PARAMETERS:,}. Train one with smaller layers."
        )
    return layers


def _require_alike(network: MLP, plain: MLP) -> None:
    """Refuse a model whose answers on the page would not be its own, or would mean nothing."""
    if preparation_for(network) != "digit":
        raise DataError(
            "The page's pad gives bright strokes, cropped and centred on black as MNIST's are, and "
            "this model learned from pictures of another kind. Load them with prepare=True."
        )
    if type(network).forward is not MLP.forward:
        x = np.random.default_rng(0).random((8, _INPUTS), dtype=np.float32)
        own = to_host(network.forward(network.backend.to_device(x)))
        if not np.allclose(own, plain.forward(x), rtol=1e-3, atol=1e-3):
            raise DataError(
                "This model's forward gives other scores than its layers do, and a page can run "
                "only the layers."
            )
