"""Keeping the layers tied to the model's flat vectors."""

import numpy as np

from mnistlab.backend import Array, array_module
from mnistlab.errors import DataError


class InPlace:
    """An array attribute that is set once; later assignments copy into the same memory.

    A layer's weights are a view into the model's one parameter vector. If `layer.weights = new`
    merely renamed, the optimizer would go on updating memory that the layer no longer reads.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> Array:
        return self if instance is None else vars(instance)[self.name]

    def __set__(self, instance: object, value: Array) -> None:
        array = vars(instance).setdefault(self.name, value)
        if array is value:
            return
        if np.shape(value) not in (array.shape, ()):
            raise DataError(f"{self.name} has shape {array.shape}, not {np.shape(value)}.")
        array[...] = array_module(array).asarray(value)
