"""Watch a small network bend a boundary round points that you can see."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mnistlab import plots
from mnistlab.errors import SettingError
from mnistlab.plots.style import SIGNED
from mnistlab.widgets.base import Widget, credit, describe, given_functions, shown
from mnistlab.widgets.decision_boundary import plane
from mnistlab.widgets.decision_boundary.experiment import (
    MENUS,
    MOST_LAYERS,
    MOST_UNITS,
    OWN,
    Experiment,
    Settings,
)
from mnistlab.widgets.pictures import Picture, grey, signed

_BURST_SECONDS = 0.08  # The longest that a button has to wait, but for one slow step.
_KEEP_THE_WEIGHTS = {"learning_rate", "batch_size", "weight_decay"}
_STEPS_FOR_A_STILL = 400


class DecisionBoundary(Widget):
    """Train a network to tell red points from blue, and see what each of its units does.

    `pattern` is "blobs", "XOR", "circle" or "spiral", and `hidden` holds the width of each hidden
    layer. `forward` and `backward`, as written in lesson 6, make the network your own.
    """

    _choices, _setup, _view = shown(), shown(), shown()

    def __init__(
        self,
        pattern: str = "circle",
        hidden: Sequence[int] = (4,),
        *,
        forward: Callable[..., Any] | None = None,
        backward: Callable[..., Any] | None = None,
    ) -> None:
        functions = given_functions(forward=forward, backward=backward)
        if not isinstance(hidden, list | tuple):
            raise SettingError(f"hidden must be a list of widths, such as [4, 2], not {hidden!r}.")
        settings = Settings(pattern, tuple(hidden), OWN if functions else "relu")
        super().__init__("decision_boundary")
        self._functions = functions
        every_input = plane.inputs_at(plane.pixel_places(), list(plane.INPUTS))
        self._choices = {
            "menus": MENUS | {"network": [n for n in MENUS["network"] if functions or n != OWN]},
            "credit": " and ".join(credit(*named) for named in functions.items()),
            "samples": {name: _dots(*plane.scatter(name, 120, 0, 0)) for name in plane.PATTERNS},
            "inputs": list(zip(plane.INPUTS, _maps(every_input), strict=True)),
            "mostLayers": MOST_LAYERS,
            "mostUnits": MOST_UNITS,
        }
        self._begin(replace(settings, hidden=tuple(map(int, hidden))))

    @property
    def layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """A copy of each layer's (weights, bias) as it stands. Class 0 is blue, and 1 is red."""
        linear_layers = self._experiment.model.linear_layers
        return [(layer.weights.copy(), layer.bias.copy()) for layer in linear_layers]

    def _on_choose(self, name: str, value: Any) -> None:
        experiment = self._experiment
        settings = replace(experiment.settings, **{name: value})
        if settings == experiment.settings:
            return
        if name in _KEEP_THE_WEIGHTS and not experiment.trouble:
            experiment.settings = settings
            self._setup = self._setup | {"settings": asdict(settings)}
        else:
            self._begin(settings)

    def _on_switch(self, name: str) -> None:
        chosen = set(self._experiment.settings.inputs) ^ {name}
        self._on_choose("inputs", tuple(each for each in plane.INPUTS if each in chosen))

    def _on_deepen(self, by: int) -> None:
        hidden = self._experiment.settings.hidden
        self._on_choose("hidden", hidden + (hidden[-1:] or (4,)) if by > 0 else hidden[:-1])

    def _on_widen(self, layer: int, by: int) -> None:
        widths = enumerate(self._experiment.settings.hidden)
        self._on_choose("hidden", tuple(width + by * (at == layer) for at, width in widths))

    def _on_reset(self) -> None:
        self._on_choose("seed", self._experiment.settings.seed + 1)

    def _on_step(self) -> None:
        self._advance(1)

    def _on_burst(self, seconds: float) -> None:
        """The work for a frame of that length. It starts slowly: the first steps change most."""
        steps_a_second = min(30 + self._experiment.steps / 3, 2000)
        self._advance(math.ceil(seconds * steps_a_second))

    def _begin(self, settings: Settings) -> None:
        self._experiment = experiment = Experiment(settings, self._functions)
        dots = {"train": _dots(*experiment.train), "heldOut": _dots(*experiment.held_out)}
        self._setup = dots | {"settings": asdict(settings)}
        self._advance(0)

    def _advance(self, steps: int) -> None:
        experiment, deadline = self._experiment, time.perf_counter() + _BURST_SECONDS
        if experiment.trouble:
            return
        try:
            with np.errstate(all="ignore"):  # Overflow is reported in words.
                for _ in range(steps):
                    experiment.step()
                    if experiment.trouble or time.perf_counter() > deadline:
                        break
                experiment.score()
                pictures = _pictures(experiment)
        except Exception as error:
            experiment.trouble, pictures = describe(error), {}
        names = "steps", "epochs", "losses", "accuracies", "trouble", "fault"
        progress = {name: getattr(experiment, name) for name in names}
        self._view = progress | {"losses": list(experiment.losses), **pictures}

    def _draw_still(self, figure: Figure) -> None:
        experiment, title = self._experiment, "After"
        if not experiment.steps:  # Nothing has been trained, so make a moment's run to show.
            experiment, title = Experiment(experiment.settings, self._functions), "An example run:"
            for step in range(_STEPS_FOR_A_STILL + 1):
                if step % 20 == 0:
                    experiment.score()
                experiment.step()
        *hidden, logits = _outputs_to_draw(experiment)
        panels = figure.subplots(1, 3 if hidden else 2)
        if hidden:
            units = hidden[0] / (np.abs(hidden[0]).max(axis=0) + 1e-9)
            columns = math.ceil(math.sqrt(units.shape[1]))
            plots.weights(units, columns=columns, title="The first hidden layer", ax=panels[0])
            panels[0].child_axes[0].remove()  # Its scale is for weights, and these are outputs.

        boundary, curves = panels[-2:]
        lead, (places, labels) = _square(logits[:, 1] - logits[:, 0]), experiment.train
        extent = (-plane.REACH, plane.REACH) * 2
        boundary.imshow(np.tanh(lead / 2), SIGNED, vmin=-3, vmax=3, extent=extent)
        if lead.min() < 0 < lead.max():
            boundary.contour(lead, [0], colors="black", extent=extent, origin="upper")
        boundary.scatter(*places.T, 10, 2 * labels - 1, cmap=SIGNED, vmin=-1.3, vmax=1.3)
        boundary.set(title=f"{title} {experiment.epochs:.0f} epochs", xlabel="x₁", ylabel="x₂")
        epochs, train, held_out = np.transpose(experiment.losses)
        curves.plot(epochs, train, "k-", label="training")
        curves.plot(epochs, held_out, "k--", label="held out")
        curves.set(title="Loss", xlabel="epoch", ylim=0)
        curves.legend(frameon=False)


def _outputs_to_draw(experiment: Experiment) -> list[np.ndarray]:
    """Each layer's outputs over the square. A sigmoid is always positive, so it is centred."""
    *hidden, logits = experiment.outputs_at(plane.pixel_places())
    middle = 0.5 if experiment.settings.network == "sigmoid" else 0
    return [*(outputs - middle for outputs in hidden), logits]


def _square(values: np.ndarray) -> np.ndarray:
    return values.reshape(plane.SIDE, plane.SIDE)


def _maps(outputs: np.ndarray) -> list[Picture]:
    return [signed(_square(column)) for column in outputs.T]


def _dots(places: np.ndarray, labels: np.ndarray) -> list[list[float]]:
    """[across, down, label] for each point, in hundredths of the map from its top left."""
    return np.column_stack([50 + places * [50, -50] / plane.REACH, labels]).round(1).tolist()


def _pictures(experiment: Experiment) -> dict[str, Any]:
    """Every unit's map and weights, and the answer's map. Nothing, once the numbers overflow."""
    outputs = _outputs_to_draw(experiment)
    parts = [
        [values, layer.weights, layer.bias]
        for values, layer in zip(outputs, experiment.model.linear_layers, strict=True)
    ]
    # Only the gap between the two scores matters, so they are drawn as one unit: red minus blue.
    parts[-1] = [np.diff(part) for part in parts[-1]]
    lead = _square(parts[-1][0]).astype("<f4")
    if not np.isfinite(lead).all() or not np.isfinite(experiment.model.parameters).all():
        return {}
    layers = [
        {"maps": _maps(values), "weights": weights.round(3).tolist(), "bias": bias.tolist()}
        for values, weights, bias in parts
    ]
    # tanh(lead / 2) is the probability of red, stretched to run from -1 to 1.
    answer = grey(np.tanh(lead / 2), -1, 1) | {"signed": True}
    layers[-1]["maps"] = [answer]
    return {"layers": layers, "lead": lead.tobytes()}
