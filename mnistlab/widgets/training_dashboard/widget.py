"""Choose a network, and watch it learn."""

import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from matplotlib.figure import Figure

from mnistlab import plots
from mnistlab.data.dataset import Dataset, require_dataset
from mnistlab.errors import SettingError
from mnistlab.nn import MLP
from mnistlab.nn.layers import ACTIVATIONS
from mnistlab.training import History
from mnistlab.training.datasets import fitted_to
from mnistlab.widgets.base import Widget, credit, given_functions, shown
from mnistlab.widgets.pictures import signed
from mnistlab.widgets.training_dashboard.run import Run
from mnistlab.widgets.training_dashboard.run_settings import LIBRARY, OWN, USUAL_RATES, Settings

_BURST_SECONDS = 0.25  # A button has to wait for two of these at most, but for a slow step.
_BURSTS_PER_REDRAW = 3  # Drawing takes the processor from training, on a small computer.
_MOST_UNITS_SHOWN = 16
_FIRST_FORM = {
    "network": LIBRARY,
    "hidden": "128",
    "activation": "relu",
    "optimizer": "SGD with momentum",
    "learning_rate": "0.1",
    "batch_size": "128",
    "dropout": "0",
    "epochs": "5",
}


class TrainingDashboard(Widget):
    """Train networks on `train`, and compare them on `validation`.

    Without `validation`, a sixth of `train` is set aside, up to 5,000 examples.

    `update(parameters, gradients, learning_rate, memory)` adds your own optimizer. It returns
    the new parameters, and `memory` is a dictionary that is empty when a run begins.

    `forward` and `backward`, as written in lesson 6, add your own network.
    """

    _choices, _form, _progress = shown(), shown(), shown()

    def __init__(
        self,
        train: Dataset,
        validation: Dataset | None = None,
        *,
        update: Callable[..., Any] | None = None,
        forward: Callable[..., Any] | None = None,
        backward: Callable[..., Any] | None = None,
    ) -> None:
        require_dataset(train)
        self._held_out = None
        if validation is None:
            self._held_out = min(5000, max(1, len(train) // 6))
            train, validation = train.split(self._held_out)
        require_dataset(validation)
        # Refuse now what no run could use.
        classes = max(len(train.class_names), len(validation.class_names))
        fitted_to(MLP([train.images[0].size, classes]), train, validation)
        functions = given_functions(update=update, forward=forward, backward=backward)

        super().__init__("training_dashboard")
        self._train, self._validation, self._functions = train, validation, functions
        self._earlier: list[dict[str, Any]] = []
        self._latest: Run | None = None
        self._is_working, self._bursts = False, 0
        self._offer_choices()
        self._show()

    def _offer_choices(self) -> None:
        rates, networks, form = USUAL_RATES, [LIBRARY], _FIRST_FORM
        summary = f"{len(self._train):,} images to train on, {len(self._validation):,} to validate"
        if "update" in self._functions:
            rates = rates | {OWN: 0.003}
            form = form | {"optimizer": OWN, "learning_rate": "0.003"}
        if "forward" in self._functions:
            networks, form = [OWN, LIBRARY], form | {"network": OWN}
            names = [credit(name, self._functions[name]) for name in ("forward", "backward")]
            summary += f", with {' and '.join(names)}"
        lists = {"networks": networks, "activations": list(ACTIVATIONS), "rates": rates}
        self._choices, self._form = lists | {"summary": summary}, form

    @property
    def model(self) -> MLP:
        """A copy of the latest run's network as it stands, which further training leaves alone."""
        return deepcopy(self._run().model)

    @property
    def history(self) -> History:
        """The latest run's history, up to its last whole epoch."""
        return deepcopy(self._run().history)

    @property
    def code(self) -> str:
        """Python that defines `repeat_run`, which does the latest run again from start to end."""
        run = self._run()
        return run.settings.code(run.model.sizes, self._held_out)

    def _run(self) -> Run:
        if self._latest is None:
            raise SettingError("The dashboard has not trained anything yet. Press Start first.")
        return self._latest

    def _on_start(self, form: dict[str, str]) -> None:
        self._work_on(self._unfinished_run(form))

    def _on_pause(self) -> None:
        self._is_working = False
        try:
            if self._latest:
                self._latest.score()
        finally:
            self._show()

    def _on_step(self, form: dict[str, str]) -> None:
        run = self._unfinished_run(form)
        run.advance()
        self._on_pause()
        if run.outcome and run.is_busy:
            self._work_on(run)

    def _on_reset(self) -> None:
        run = self._run()
        if not run.outcome:
            self._on_pause()
            run.end("stopped")
            self._work_on(run)

    def _on_forget(self) -> None:
        self._earlier = []
        self._show()

    def _unfinished_run(self, form: dict[str, str]) -> Run:
        """The run that was paused, or else a new one."""
        if self._latest is None or self._latest.outcome:
            run = Run(Settings.from_form(form, self._functions), self._train, self._validation)
            if self._latest:
                self._earlier.append(self._latest.summary())
            self._latest, self._form = run, form
        return self._latest

    def _work_on(self, run: Run) -> None:
        self._is_working, self._bursts = run.is_busy, 0
        self._show()

    def _on_burst(self) -> None:
        """Work for a moment. The browser asks again and again, for as long as there is work.

        A plain loop would keep Python too busy to hear the buttons, and on Colab the news from a
        background task may never arrive.
        """
        if not self._is_working:
            return
        run = self._run()
        deadline, outcome = time.perf_counter() + _BURST_SECONDS, run.outcome
        while run.is_busy and time.perf_counter() < deadline:
            run.advance()
        self._is_working = run.is_busy
        if not run.is_busy or run.outcome != outcome or self._bursts % _BURSTS_PER_REDRAW == 0:
            self._show()
        self._bursts += 1

    def _show(self) -> None:
        run = self._latest
        if run is None:
            self._progress = {
                "state": "ready",
                "runs": [],
                "weights": [],
                "code": "",
                "working": False,
            }
            return
        units = run.model.linear_layers[0].weights.T[:_MOST_UNITS_SHOWN]
        self._progress = {
            "state": "ready" if run.outcome else "training" if self._is_working else "paused",
            "working": self._is_working,
            "runs": [*self._earlier, run.summary()],
            "weights": [signed(unit.reshape(self._train.images.shape[1:])) for unit in units],
            "code": self.code,
        }

    def _draw_still(self, figure: Figure) -> None:
        run = self._latest
        if run is None or not run.history.loss:
            for ax, title in zip(figure.subplots(1, 2), ("Loss", "Accuracy"), strict=True):
                ax.set(title=title, xlabel="epoch", xticks=[], yticks=[])
                ax.text(0.5, 0.5, "Each run draws its curve here.", ha="center", color="#555555")
            return
        left, middle, right = figure.subplots(1, 3, width_ratios=[3, 3, 2])
        plots.learning_curves(run.history, ax=left)
        plots.learning_curves(run.history, "accuracy", ax=middle)
        plots.weights(run.model, count=9, columns=3, title="First-layer weights", ax=right)
