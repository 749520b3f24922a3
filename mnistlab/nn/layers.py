"""The layers. Each has a forward rule, and directly under it the backward rules.

Going forward, a layer turns its input x into its output y. Going backward, it is given
`grad_output`, the slope of the loss with respect to y, and applies the chain rule:

    slope for x  =  slope for y  *  how y changes with x

`forward` keeps whatever the backward rules will need.
"""

from typing import Any

from mnistlab.backend import Array, array_module
from mnistlab.backend.threads import matmul
from mnistlab.nn.views import InPlace


class Layer:
    """One step of the network."""

    def forward(self, x: Array, training: bool = False) -> Array:
        """Return the layer's output."""
        raise NotImplementedError

    def backward_parameters(self, grad_output: Array) -> None:
        """Store the gradient for the layer's own parameters. Most layers have none."""

    def backward_input(self, grad_output: Array) -> Array:
        """Return the gradient for the layer's input."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Linear(Layer):
    """y = x @ weights + bias: every output is a weighted sum of every input.

    x is (batch, inputs), weights (inputs, outputs), bias (outputs,), y (batch, outputs).
    `parameters` and `gradients` are flat, and hold the weights followed by the bias.
    """

    weights, bias = InPlace(), InPlace()
    grad_weights, grad_bias = InPlace(), InPlace()

    def __init__(self, inputs: int, outputs: int, parameters: Array, gradients: Array) -> None:
        self.weights = parameters[:-outputs].reshape(inputs, outputs)
        self.bias = parameters[-outputs:]
        self.grad_weights = gradients[:-outputs].reshape(inputs, outputs)
        self.grad_bias = gradients[-outputs:]

    def forward(self, x: Array, training: bool = False) -> Array:
        self.x = x
        y = matmul(x, self.weights)  # x @ self.weights, shared among the cores if it is large.
        y += self.bias
        return y

    def backward_parameters(self, grad_output: Array) -> None:
        # `out=` writes straight into the model's gradient vector, which saves a copy.
        matmul(self.x.T, grad_output, out=self.grad_weights)
        grad_output.sum(axis=0, out=self.grad_bias)

    def backward_input(self, grad_output: Array) -> Array:
        return matmul(grad_output, self.weights.T)

    def __repr__(self) -> str:
        return "Linear({}, {})".format(*self.weights.shape)


class ReLU(Layer):
    """y = max(x, 0). Its slope is 1 where x was positive, and 0 elsewhere."""

    def forward(self, x: Array, training: bool = False) -> Array:
        self.active = x > 0
        return x * self.active  # In place would gain under 5%, and change the caller's array.

    def backward_input(self, grad_output: Array) -> Array:
        return grad_output * self.active


class Tanh(Layer):
    """y = tanh(x), between -1 and 1. Its slope is 1 - y**2."""

    def forward(self, x: Array, training: bool = False) -> Array:
        self.y = array_module(x).tanh(x)
        return self.y

    def backward_input(self, grad_output: Array) -> Array:
        return grad_output * (1 - self.y * self.y)


class Sigmoid(Layer):
    """y = 1 / (1 + exp(-x)), between 0 and 1. Its slope is y * (1 - y)."""

    def forward(self, x: Array, training: bool = False) -> Array:
        # The same curve written with tanh, which cannot overflow as exp(-x) can.
        self.y = 0.5 + 0.5 * array_module(x).tanh(0.5 * x)
        return self.y

    def backward_input(self, grad_output: Array) -> Array:
        return grad_output * self.y * (1 - self.y)


class Dropout(Layer):
    """While training, silence each value with probability `rate`.

    The survivors are scaled up by 1 / (1 - rate), so the average stays the same and nothing
    needs to change when the network is used.
    """

    def __init__(self, rate: float, generator: Any) -> None:
        self.rate, self.generator = rate, generator

    def forward(self, x: Array, training: bool = False) -> Array:
        if not training:
            self.mask = 1
            return x
        kept = self.generator.random(x.shape, dtype=x.dtype) >= self.rate
        self.mask = kept.astype(x.dtype) / (1 - self.rate)
        return x * self.mask

    def backward_input(self, grad_output: Array) -> Array:
        return grad_output * self.mask

    def __repr__(self) -> str:
        return f"Dropout({self.rate})"


ACTIVATIONS: dict[str, type[Layer]] = {"relu": ReLU, "tanh": Tanh, "sigmoid": Sigmoid}
