"""Backpropagation one step at a time, in a network small enough to check by hand."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mnistlab._checks import require_choice, require_whole
from mnistlab.errors import DataError, SettingError
from mnistlab.widgets.backpropagation_stepper.still import draw_pass
from mnistlab.widgets.backpropagation_stepper.tiny_network import RULES, Arrays, Pass
from mnistlab.widgets.base import Widget, credit, describe, require_function, shown

_INPUT = (1.0, 0.5, -0.8)
_WEIGHTS, _BIASES = (-0.9, -0.7, -0.4, -0.3, 0.2, 0.5, 0.6, 0.8), (-0.2, -0.1, 0.1, 0.3)
_TINY_NUDGE = 1e-6


class BackpropagationStepper(Widget):
    """A tiny network with the given layer `sizes`, and its real numbers on show.

    Pass any of your own linear, relu, cross_entropy, cross_entropy_gradient, linear_backward and
    relu_backward by name, as in `BackpropagationStepper(relu_backward=relu_backward)`.
    """

    _network, _trial = shown(), shown()

    def __init__(
        self, sizes: Sequence[int] = (2, 3, 2), *, seed: int = 0, **functions: Callable[..., Any]
    ) -> None:
        if np.ndim(sizes) != 1 or not 2 <= len(sizes) <= 4 or any(n not in (2, 3) for n in sizes):
            raise SettingError(
                f"For its numbers to fit, the network needs 2 to 4 sizes, each 2 or 3: {sizes!r}."
            )
        require_whole("seed", seed, least=0)
        for name, function in functions.items():
            require_choice("The name of a function", name, RULES)
            require_function(name, function)
        super().__init__("backpropagation_stepper")
        self._sizes, self._seed = [int(size) for size in sizes], seed
        self._rules = RULES | functions
        self._credits = {name: f"mnistlab's {name}" for name in (*RULES, "softmax")}
        self._credits |= {name: credit(name, function) for name, function in functions.items()}
        self._label = 1
        self._nudge: tuple[str, tuple[int, ...], float] = "w1", (0, 0), 0.1
        self._on_restore()

    def _on_restore(self) -> None:
        self._given = _starting_values(self._sizes, self._seed)
        self._run()

    def _on_label(self, label: int) -> None:
        self._label = label
        self._run()

    def _on_nudge(self, name: str, index: list[int], amount: float) -> None:
        self._nudge = name, tuple(index), amount
        self._run()

    def _on_keep(self) -> None:
        self._given = self._nudged(self._nudge[2])
        self._run()

    def _run(self) -> None:
        """Work the whole pass out. If a rule fails, the steps before it are still shown."""
        walk, self._trial = Pass(dict(self._given), self._label, self._rules), None
        failure = ""
        try:
            loss = walk.forward()
            walk.backward()
            self._trial = self._try_nudge(loss, walk.values)
        except Exception as error:
            failure = describe(error)
        self._network = {
            "sizes": self._sizes,
            "label": self._label,
            "credits": self._credits,
            "failure": failure,
            "given": list(self._given),
            "values": {name: array.tolist() for name, array in walk.values.items()},
            "steps": [asdict(step) for step in walk.steps],
        }

    def _try_nudge(self, loss: float, values: Arrays) -> dict[str, Any]:
        name, index, amount = self._nudge
        slope = float(values[f"grad_{name}"][index])
        measured = (self._loss(_TINY_NUDGE) - self._loss(-_TINY_NUDGE)) / (2 * _TINY_NUDGE)
        # Right at ReLU's bend there is no one slope, so the two may differ with nothing wrong.
        at_bend = any(np.abs(values[f"z{n}"]).min() < 1e-5 for n in range(1, len(self._sizes) - 1))
        return {
            "name": name,
            "index": list(index),
            "amount": amount,
            "slope": slope,
            "measured": measured,
            "agrees": math.isclose(slope, measured, rel_tol=1e-3, abs_tol=1e-6),
            "atBend": at_bend,
            "before": loss,
            "after": self._loss(amount),
        }

    def _nudged(self, amount: float) -> Arrays:
        name, index, _ = self._nudge
        moved = self._given[name].copy()
        moved[index] += amount
        return self._given | {name: moved}

    def _loss(self, amount: float) -> float:
        return Pass(self._nudged(amount), self._label, self._rules).forward()

    def _draw_still(self, figure: Figure) -> None:
        if self._network["failure"]:
            raise DataError(self._network["failure"])
        draw_pass(figure, self._network["values"], self._label)


def _starting_values(sizes: list[int], seed: int) -> Arrays:
    """An input, and weights with few enough digits to be checked in the head."""
    generator = np.random.default_rng(seed)
    x = np.array([_INPUT[: sizes[0]]])
    values = {"x1": x}
    for n, (inputs, outputs) in enumerate(pairwise(sizes), start=1):
        # Draw until the last sum alone is negative, so that both of ReLU's ways are on show.
        sides, clear = np.array([1] * (outputs - 1) + [-1]), False
        while not clear:
            weights = generator.choice(_WEIGHTS, (inputs, outputs))
            bias = generator.choice(_BIASES, outputs)
            clear = (sides * (x @ weights + bias)).min() > 0.05
        values |= {f"w{n}": weights, f"b{n}": bias}
        x = np.maximum(x @ weights + bias, 0)
    return values
