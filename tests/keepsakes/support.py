"""Networks to save, and running a saved program as somebody without mnistlab would."""

import runpy
from itertools import pairwise

import numpy as np

from tests.support import python

_WITH_ONLY_NUMPY = """
import runpy, sys

class OnlyNumpy:
    def find_spec(name, path, target=None):
        allowed = {"numpy", *sys.stdlib_module_names}
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, OnlyNumpy)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def run_program(path, *arguments, **options):
    return python(_WITH_ONLY_NUMPY, path, *arguments, **options)


def functions_of(path):
    """What a program defines, without training."""
    return runpy.run_path(str(path))


def random_layers(*sizes):
    generator = np.random.default_rng(0)
    return [
        (generator.normal(0, 0.1, it), generator.normal(0, 0.1, it[1])) for it in pairwise(sizes)
    ]


def as_layers(model):
    """A ReLU model as the lessons' list, which subtracts no mean image."""
    (weights, bias), *rest = [(it.weights, it.bias) for it in model.linear_layers]
    return [(weights.astype(float), bias - model.input_mean @ weights), *rest]


def logits_of(layers, images):
    x = images.reshape(len(images), -1) / 255
    for weights, bias in layers[:-1]:
        x = np.maximum(x @ weights + bias, 0)
    return x @ layers[-1][0] + layers[-1][1]
