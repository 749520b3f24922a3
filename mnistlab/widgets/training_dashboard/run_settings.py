"""The choices that make up one training run, and the code that would repeat it."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from mnistlab._checks import require_whole
from mnistlab.errors import SettingError
from mnistlab.nn import MLP, SGD, Adam, Optimizer
from mnistlab.training.advice import plain
from mnistlab.widgets import own_network
from mnistlab.widgets.training_dashboard import own_optimizer

# Each optimizer on offer, with a learning rate that suits it.
USUAL_RATES = {"SGD": 0.2, "SGD with momentum": 0.1, "Adam": 0.003}
OWN, LIBRARY = "your own", "the library's"


@dataclass(frozen=True)
class Settings:
    """What the dashboard's form says."""

    network: str
    hidden: tuple[int, ...]
    activation: str
    optimizer: str
    learning_rate: float
    batch_size: int
    dropout: float
    epochs: int
    functions: Mapping[str, Callable[..., Any]]  # The learner's update, forward and backward.

    @classmethod
    def from_form(cls, form: dict[str, str], functions: Mapping[str, Callable[..., Any]]) -> Self:
        """Read the text that was typed. The model and the optimizer check their own ranges."""
        # The table of runs writes "64-32" and "no hidden layer", so those may be typed too.
        sizes = re.sub(r",|(?<=\d)-(?=\d)", " ", form["hidden"].lower()).split()
        if " ".join(sizes) in ("0", "none", "no hidden layer"):
            sizes = []
        is_own = form["network"] == OWN  # Then the activation is in `forward`, and dropout is not.
        settings = cls(
            network=form["network"],
            hidden=tuple(_parse(int, size, "Each hidden layer's size") for size in sizes),
            activation="relu" if is_own else form["activation"],
            optimizer=form["optimizer"],
            learning_rate=_parse(float, form["learning_rate"], "The learning rate"),
            batch_size=_parse(int, form["batch_size"], "The batch size"),
            dropout=0.0 if is_own else _parse(float, form["dropout"], "Dropout"),
            epochs=_parse(int, form["epochs"], "The number of epochs"),
            functions=functions,
        )
        require_whole("The batch size", settings.batch_size, least=1)
        require_whole("The number of epochs", settings.epochs, least=1)
        return settings

    def make_model(self, inputs: int, classes: int) -> MLP:
        """A new network of the chosen kind."""
        kind = MLP
        if self.network == OWN:
            kind = own_network.own_network(self.functions["forward"], self.functions["backward"])
        return kind([inputs, *self.hidden, classes], self.activation, self.dropout)

    def make_optimizer(self) -> Optimizer:
        """A new optimizer of the chosen kind."""
        if self.optimizer == OWN:
            return own_optimizer.OwnOptimizer(self.functions["update"], self.learning_rate)
        if self.optimizer == "Adam":
            return Adam(self.learning_rate)
        return SGD(self.learning_rate, momentum=0.0 if self.optimizer == "SGD" else 0.9)

    def code(self, sizes: tuple[int, ...], held_out: int | None) -> str:
        """Python that trains the same network. `held_out` is set if it must split too."""
        optimizer, rate = self.make_optimizer(), f"learning_rate={self.learning_rate}"
        lines, arguments = ["import mnistlab as ml"], "train" if held_out else "train, validation"
        kind = "ml.MLP"
        if self.optimizer == OWN:
            lines = [inspect.getsource(own_optimizer), "", *lines]
            arguments, made = f"{arguments}, update", f"OwnOptimizer(update, {rate})"
        elif isinstance(optimizer, SGD):
            made = f"ml.SGD({rate}, momentum={optimizer.momentum})"
        else:
            made = f"ml.Adam({rate})"
        if self.network == OWN:
            lines = [inspect.getsource(own_network), "", *lines]
            arguments, kind = f"{arguments}, forward, backward", "own_network(forward, backward)"
        lines += ["", "", f"def repeat_run({arguments}):"]
        if held_out:
            lines.append(f"    train, validation = train.split({held_out})")
        lines += [
            f'    model = {kind}({list(sizes)}, "{self.activation}", dropout={self.dropout})',
            f"    optimizer = {made}",
            f"    epochs, batch_size = {self.epochs}, {self.batch_size}",
            "    history = ml.train(model, train, epochs, batch_size, optimizer, validation)",
            "    return model, history",
        ]
        return "\n".join(lines)

    def __str__(self) -> str:
        inside = "in your network" if self.network == OWN else self.activation
        layers = "-".join(map(str, self.hidden)) or "no hidden layer"
        if self.hidden or self.network == OWN:
            layers += f" {inside}"
        optimizer = "your optimizer" if self.optimizer == OWN else self.optimizer
        parts = [layers, f"{optimizer} at {plain(self.learning_rate)}", f"batch {self.batch_size}"]
        if self.dropout:
            parts.append(f"dropout {self.dropout:g}")
        return ", ".join(parts)


def _parse(kind: Callable[[str], Any], text: str, name: str) -> Any:
    try:
        return kind(text)
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise SettingError(f"{name} must be {wanted}, not {text!r}.") from None
