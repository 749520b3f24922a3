"""What the gradient check needs around its mathematics: more precision, and a way to report."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self


class GradientGap(float):
    """The largest of the gaps in `by_tensor`, whose keys are names such as "layers.0.bias"."""

    by_tensor: dict[str, float]

    @classmethod
    def largest_of(cls, by_tensor: dict[str, float]) -> Self:
        gap = cls(max(by_tensor.values()))
        gap.by_tensor = by_tensor
        return gap

    def __repr__(self) -> str:
        wrong = ", ".join(name for name, gap in self.by_tensor.items() if gap >= 1e-6)
        return f"{self} (in {wrong})" if wrong else str(self)

    def __str__(self) -> str:
        return repr(float(self))


@contextmanager
def in_float64(model: Any) -> Iterator[None]:
    """Let `model` work on float64 copies of its numbers, and afterwards put everything back.

    A copy of the model would not do: it would be built afresh, without any layer or method that
    has been replaced, and those are just what needs checking.
    """
    before = [(part, vars(part).copy()) for part in (model, *model.layers)]
    try:
        for name in ("parameters", "gradients", "input_mean"):
            vars(model)[name] = getattr(model, name).astype("float64")
        model.dtype, start = "float64", 0
        layers = [layer for layer in model.layers if hasattr(layer, "weights")]
        for layer, name in itertools.product(layers, ("weights", "bias")):
            array = getattr(layer, name)
            share = slice(start, start + array.size)
            vars(layer)[name] = model.parameters[share].reshape(array.shape)
            vars(layer)[f"grad_{name}"] = model.gradients[share].reshape(array.shape)
            start = share.stop
        yield
    finally:
        for part, attributes in before:
            vars(part).clear()
            vars(part).update(attributes)
