import asyncio
import json

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.widgets import TrainingDashboard
from tests.widgets.support import ask, stripes


def form(dashboard, **changes):
    return dashboard._form | {name: str(value) for name, value in changes.items()}


def latest(dashboard):
    return dashboard._progress["runs"][-1]


def train(dashboard, **changes):
    async def start_and_wait():
        ask(dashboard, "start", form=form(dashboard, **changes))
        if dashboard._task:
            await dashboard._task

    asyncio.run(start_and_wait())
    return dashboard


def with_momentum(parameters, gradients, learning_rate, memory):
    memory["velocity"] = 0.5 * memory.get("velocity", 0) + gradients
    return parameters - learning_rate * memory["velocity"]


@pytest.mark.parametrize("optimizer", ["SGD", "SGD with momentum", "Adam", "your own"])
@pytest.mark.parametrize("validation", [[], [stripes(12)]])
def test_the_code_repeats_the_run_exactly(optimizer, validation):
    dashboard = TrainingDashboard(stripes(), *validation, update=with_momentum)
    settings = {"hidden": "7, 5", "activation": "tanh", "dropout": 0.2, "batch_size": 16}
    ask(dashboard, "step", form=form(dashboard, optimizer=optimizer, **settings))
    train(dashboard)
    namespace = {"__name__": "__main__"}
    exec(dashboard.code, namespace)
    own = [with_momentum] * (optimizer == "your own")
    model, history = namespace["repeat_run"](stripes(), *validation, *own)
    assert model.sizes == (54, 7, 5, 3)
    np.testing.assert_array_equal(model.parameters, dashboard.model.parameters)
    assert history.validation_loss == dashboard.history.validation_loss


def test_pause_holds_step_takes_one_and_start_goes_on():
    dashboard = TrainingDashboard(stripes())

    async def use():
        for _ in range(2):
            ask(dashboard, "start", form=form(dashboard, epochs=10**6))
            task = dashboard._task
            await asyncio.sleep(0)
            ask(dashboard, "pause")
            paused_at, handed_over = latest(dashboard)["step"], dashboard.model
            await task
            ask(dashboard, "step", form={})
            assert latest(dashboard)["step"] == paused_at + 1 > 1
            assert (dashboard.model.parameters != handed_over.parameters).any()

    asyncio.run(use())
    assert len(dashboard._progress["runs"]) == 1


def test_reset_ends_a_run_which_stays_for_comparison():
    dashboard = TrainingDashboard(stripes())
    ask(dashboard, "step", form=form(dashboard))
    ask(dashboard, "reset")
    train(dashboard, hidden="")
    assert [run["outcome"] for run in dashboard._progress["runs"]] == ["stopped", "finished"]
    assert dashboard.model.sizes == (54, 3)
    ask(dashboard, "forget")
    assert len(dashboard._progress["runs"]) == 1


@pytest.mark.parametrize(
    ("count", "changes", "advice"),
    [
        (4000, {"epochs": 2}, ""),
        (1000, {"learning_rate": 1e6}, "diverged"),
        (1000, {"learning_rate": 1e-7, "epochs": 2}, "stalled"),
        (200, {"epochs": 30}, "overfits"),
    ],
)
def test_advice(mnist, count, changes, advice):
    dashboard = TrainingDashboard(mnist.train.sample(count), mnist.test.sample(500))
    given = latest(train(dashboard, **changes))["advice"]
    assert advice in given if advice else given == ""
    json.dumps(dashboard._progress["runs"], allow_nan=False)


def test_long_epochs_get_points_along_the_way(mnist):
    dashboard = train(TrainingDashboard(mnist.train), hidden="", epochs=1)
    epochs, losses, _, accuracies = np.array(latest(dashboard)["points"]).T
    assert len(epochs) > 5
    assert epochs[-1] == 1
    assert losses[-1] < losses[0]
    assert accuracies[-1] == pytest.approx(dashboard.history.validation_accuracy[-1], abs=0.03)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hidden": "many"}, "hidden layer's size"),
        ({"hidden": "0"}, "layer size"),
        ({"learning_rate": ""}, "learning rate"),
        ({"learning_rate": -1}, "learning_rate"),
        ({"batch_size": 0}, "batch size"),
        ({"dropout": 1}, "dropout"),
        ({"epochs": 1.5}, "epochs"),
    ],
)
def test_a_bad_setting_is_named_and_starts_nothing(changes, cause):
    dashboard = train(TrainingDashboard(stripes()), **changes)
    assert cause in dashboard._problem
    with pytest.raises(ml.MnistlabError, match="Press Start"):
        _ = dashboard.model


@pytest.mark.parametrize(
    ("update", "cause"), [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: None, "must return")]
)
def test_a_failing_update_is_shown_and_ends_the_run(update, cause):
    dashboard = train(TrainingDashboard(stripes(), update=update))
    assert cause in dashboard._problem
    assert (latest(dashboard)["outcome"], dashboard._progress["state"]) == ("failed", "ready")
