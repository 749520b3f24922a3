"""A multilayer perceptron, from scratch: nothing here but array operations.

Read in this order: `loss`, `layers`, `model`, `optimizers`, `schedule`, `gradient_check`.
Arrays are (batch, features), and weights are (inputs, outputs).
"""

from mnistlab.nn.gradient_check import check_gradients
from mnistlab.nn.layers import Dropout, Layer, Linear, ReLU, Sigmoid, Tanh
from mnistlab.nn.loss import softmax, softmax_cross_entropy
from mnistlab.nn.model import MLP
from mnistlab.nn.optimizers import SGD, Adam, Optimizer
from mnistlab.nn.schedule import constant, warmup_and_decay

__all__ = [
    "MLP",
    "SGD",
    "Adam",
    "Dropout",
    "Layer",
    "Linear",
    "Optimizer",
    "ReLU",
    "Sigmoid",
    "Tanh",
    "check_gradients",
    "constant",
    "softmax",
    "softmax_cross_entropy",
    "warmup_and_decay",
]
