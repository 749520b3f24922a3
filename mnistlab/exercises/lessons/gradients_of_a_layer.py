"""Lesson 05, continued: passing slopes back through a linear layer."""

from mnistlab.backend import Array
from mnistlab.exercises.definition import Probe, exercise, mistake
from mnistlab.exercises.lessons.gradients import LESSON
from mnistlab.exercises.lessons.scores import SQUARE, table

Gradients = tuple[Array, Array, Array]


@exercise(
    LESSON,
    probes=[
        Probe(table(2, 4), table(4, 3), table(2, 3)),
        Probe(table(5, 3), table(3, 2), table(5, 2)),
        Probe(table(3, 3), table(3, 3, seed=1), table(3, 3, seed=2), note=SQUARE),
    ],
    hints=[
        "Write down the shapes. Each gradient has the shape of the thing that it is for.",
        "`grad_weights` is (inputs, outputs), made from `x` (batch, inputs) and `grad_output` "
        "(batch, outputs). The batch axes must meet in the middle, so one of them needs `.T`.",
        "`grad_x` is `grad_output` times the transposed weights, and `grad_bias` is the sum of "
        "`grad_output` over the batch. Nothing is divided by the batch size here.",
    ],
)
def linear_backward(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """From the gradient for a linear layer's output, those for its x, weights and bias."""
    grad_x = grad_output @ weights.T
    grad_weights = x.T @ grad_output
    grad_bias = grad_output.sum(axis=0)
    return grad_x, grad_weights, grad_bias


@mistake(linear_backward, "batch averaging doubled")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """`grad_output` was already divided by the batch size, in `cross_entropy_gradient`. Taking a
    mean here divides by it again. Only add up."""
    grad_x, grad_weights, grad_bias = linear_backward(x, weights, grad_output)
    return grad_x, grad_weights / len(x), grad_bias / len(x)


@mistake(linear_backward, "batch averaging doubled")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights.T, x.T @ grad_output, grad_output.mean(axis=0)


@mistake(linear_backward, "batch averaging doubled")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights.T, x.T @ grad_output / len(x), grad_output.sum(axis=0)


@mistake(linear_backward, "batch averaging doubled")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return linear_backward(x, weights, grad_output / len(x))


@mistake(linear_backward, "bias summed over the wrong axis")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """There is one bias for each output, shared by all the images. So its gradient adds up over
    the images, which are axis 0, and over nothing else."""
    return grad_output @ weights.T, x.T @ grad_output, grad_output.sum(axis=1)


@mistake(linear_backward, "bias summed over the wrong axis")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights.T, x.T @ grad_output, grad_output.sum()


@mistake(linear_backward, "bias not summed")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """Your `grad_bias` still has a row for each image. All the images use the same bias, so add
    their slopes together, leaving shape (outputs,)."""
    return grad_output @ weights.T, x.T @ grad_output, grad_output


@mistake(linear_backward, "a missing transpose")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """A product is missing its `.T`. The axis that is added up must be in the middle: the outputs
    for `grad_x`, and the batch for `grad_weights`. Write down the shapes on each side of `@`."""
    return grad_output @ weights, x.T @ grad_output, grad_output.sum(axis=0)


@mistake(linear_backward, "a missing transpose")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights.T, x @ grad_output, grad_output.sum(axis=0)


@mistake(linear_backward, "a missing transpose")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    return grad_output @ weights, x @ grad_output, grad_output.sum(axis=0)


@mistake(linear_backward, "weight gradient transposed")
def _(x: Array, weights: Array, grad_output: Array) -> Gradients:
    """Your `grad_weights` is (outputs, inputs), but it must match `weights`, which is (inputs,
    outputs). The factor that brings the inputs goes on the left."""
    return grad_output @ weights.T, grad_output.T @ x, grad_output.sum(axis=0)
