"""One example's way through a tiny network and back, with every number kept for display."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mnistlab.errors import DataError
from mnistlab.nn import softmax, softmax_cross_entropy

# The rules, named and called as in the lessons. The learner's own can replace any of them.
RULES: dict[str, Callable[..., Any]] = {
    "linear": lambda x, weights, bias: x @ weights + bias,
    "relu": lambda x: np.maximum(x, 0),
    "cross_entropy": lambda logits, labels: softmax_cross_entropy(logits, labels)[0],
    "cross_entropy_gradient": lambda logits, labels: softmax_cross_entropy(logits, labels)[1],
    "linear_backward": lambda x, weights, grad: (grad @ weights.T, x.T @ grad, grad.sum(axis=0)),
    "relu_backward": lambda x, grad: grad * (x > 0),
}

Arrays = dict[str, np.ndarray]


@dataclass
class Step:
    """One use of one rule, or a part of one: what it works out, and the arithmetic in words."""

    rule: str
    title: str
    found: list[str]
    working: list[str]


@dataclass
class Pass:
    """A forward and a backward pass, for a batch of one.

    In `values`, layer 1 has the input x1, the weights w1, the bias b1 and the sums z1. The slope
    of the loss for any of them has "grad_" before its name.
    """

    values: Arrays
    label: int
    rules: Mapping[str, Callable[..., Any]]
    steps: list[Step] = field(default_factory=list)

    @property
    def depth(self) -> int:
        """The number of linear layers."""
        return sum(name.startswith("w") for name in self.values)

    def forward(self) -> float:
        """Go from the input to the loss, and return that."""
        values = self.values
        for n in range(1, self.depth + 1):
            x, weights, bias = values[f"x{n}"], values[f"w{n}"], values[f"b{n}"]
            [z] = self._apply("linear", (x, weights, bias), {f"z{n}": (1, len(bias))})
            sums = [_products(x[0], column) for column in weights.T]
            lines = [f"{s} + {_term(b)} {_is(t)}" for s, b, t in _zip(sums, bias, z[0])]
            self._say(f"Layer {n}: add up each input times its weight, and then the bias.", lines)
            if n < self.depth:
                [out] = self._apply("relu", (z,), {f"x{n + 1}": z.shape})
                lines = [f"relu({_number(a)}) {_is(b)}" for a, b in _zip(z[0], out[0])]
                self._say("ReLU keeps a positive sum, and turns a negative one into 0.", lines)

        values["p"], powers = softmax(z), np.exp(z[0])
        total = _number(sum(float(_number(power)) for power in powers))  # Of the numbers on show.
        lines = [f"exp({_number(score)}) {_is(power)}" for score, power in _zip(z[0], powers)]
        lines.append(f"{' + '.join(map(_number, powers))} = {total}")
        lines += [f"{_number(a)} / {total} {_is(p)}" for a, p in _zip(powers, values["p"][0])]
        title = "Softmax makes each score positive with exp, and divides by the total."
        self.steps.append(Step("softmax", title, ["p"], lines))

        [loss] = self._apply("cross_entropy", (z, np.array([self.label])), {"loss": ()})
        line = f"-log({_number(values['p'][0, self.label])}) {_is(loss)}"
        self._say("The loss is minus the log of the label's probability.", [line])
        return float(loss)

    def backward(self) -> None:
        """Go from the loss back to every weight."""
        values, last = self.values, f"z{self.depth}"
        arguments = values[last], np.array([self.label])
        wanted = {f"grad_{last}": values[last].shape}
        [grad] = self._apply("cross_entropy_gradient", arguments, wanted)
        pairs = enumerate(_zip(values["p"][0], grad[0]))
        lines = [f"{_number(p)} - {int(k == self.label)} {_is(g)}" for k, (p, g) in pairs]
        self._say("The slope for a score is its probability, less 1 if it is the label.", lines)

        for n in range(self.depth, 0, -1):
            x, weights, arriving = values[f"x{n}"], values[f"w{n}"], grad
            wanted = {f"grad_{name}{n}": values[f"{name}{n}"].shape for name in "xwb"}
            results = self._apply("linear_backward", (x, weights, arriving), wanted)
            grad, grad_weights, grad_bias = results
            lines = [
                f"weight {i} → {k}: {_products(x[:, i], arriving[:, k])} {_is(slope)}"
                for (i, k), slope in np.ndenumerate(grad_weights)
            ]
            lines += [
                f"bias {k}: {_products(np.ones(1), arriving[:, k])} {_is(slope)}"
                for k, slope in enumerate(grad_bias)
            ]
            self._say(
                f"Back through layer {n}. A weight's slope is its input times the slope arriving. "
                "A bias is like a weight whose input is always 1.",
                lines,
            )
            lines = [
                f"input {i}: {_products(row, arriving[0])} {_is(grad[0, i])}"
                for i, row in enumerate(weights)
            ]
            title = "An input's slope is each of its weights times the slope arriving, added up."
            self.steps[-1].found.remove(f"grad_x{n}")
            self.steps.append(Step("linear_backward", title, [f"grad_x{n}"], lines))
            if n > 1:
                z, arriving = values[f"z{n - 1}"], grad
                [grad] = self._apply("relu_backward", (z, arriving), {f"grad_z{n - 1}": z.shape})
                lines = [
                    f"{'open' if gate > 0 else 'shut'}: {_number(before)} becomes {_number(after)}"
                    for gate, before, after in _zip(z[0], arriving[0], grad[0])
                ]
                self._say("Back through ReLU, a gate that is open if its sum was positive.", lines)

    def _apply(
        self, rule: str, arguments: tuple[np.ndarray, ...], wanted: Mapping[str, tuple[int, ...]]
    ) -> list[np.ndarray]:
        """Call a rule, check the shapes of its results, and keep them under the `wanted` names."""
        returned = self.rules[rule](*(argument.copy() for argument in arguments))
        several = len(wanted) > 1 and isinstance(returned, tuple | list)
        results = [np.asarray(result) for result in (returned if several else [returned])]
        shapes, due = [result.shape for result in results], list(wanted.values())
        if returned is None or shapes != due:
            found = "nothing" if returned is None else f"the shapes {shapes}"
            raise DataError(f"{rule} returned {found}, where the shapes {due} are needed.")
        if not all(np.isfinite(result).all() for result in results):
            raise DataError(f"{rule} returned NaN or infinity.")
        self.values.update(zip(wanted, results, strict=True))
        self.steps.append(Step(rule, "", list(wanted), []))
        return results

    def _say(self, title: str, working: list[str]) -> None:
        self.steps[-1].title, self.steps[-1].working = title, working


def _zip(*rows: Any) -> list[tuple[Any, ...]]:
    return list(zip(*rows, strict=True))


def _number(value: Any) -> str:
    return f"{round(float(value), 3) + 0.0:g}"  # Adding zero turns -0 into 0.


def _is(value: Any) -> str:
    """The end of a sum. A rounded answer may differ in its last digit from one worked by hand."""
    text = _number(value)
    return f"= {text}" if abs(float(text) - value) < 1e-9 else f"≈ {text}"


def _term(value: Any) -> str:
    """A number as a term in a sum or a product: in brackets, if it is negative."""
    text = _number(value)
    return f"({text})" if text.startswith("-") else text


def _products(left: np.ndarray, right: np.ndarray) -> str:
    pairs = _zip(left, right)
    return " + ".join(f"{_term(a)} \N{MULTIPLICATION SIGN} {_term(b)}" for a, b in pairs)
