import json
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import mnistlab as ml
from mnistlab.exercises.definition import find
from mnistlab.widgets import TrainingDashboard
from tests.widgets.support import ask, stripes

forward, backward = find("forward").reference, find("backward").reference


def form(dashboard, **changes):
    return dashboard._form | {name: str(value) for name, value in changes.items()}


def latest(dashboard):
    return dashboard._progress["runs"][-1]


def train(dashboard, **changes):
    assert ask(dashboard, "start", form=form(dashboard, **changes)) is None
    while dashboard._progress["working"]:
        assert ask(dashboard, "burst") is None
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


def test_the_learners_own_network_learns_what_the_librarys_does_and_its_code_repeats_it(tmp_path):
    calls = []

    def counted(layers, kept, grad_logits):
        calls.append(len(grad_logits))
        return backward(layers, kept, grad_logits)

    dashboard = TrainingDashboard(stripes(), stripes(12), forward=forward, backward=counted)
    assert "the reference forward and your backward" in dashboard._choices["summary"]
    own = train(dashboard, hidden="7, 5", batch_size=30, epochs=20).model
    assert calls[1:] == [30] * 60  # The first call is to check its slopes.
    namespace = {"__name__": "__main__"}
    exec(dashboard.code, namespace)
    again, _ = namespace["repeat_run"](stripes(), stripes(12), forward, backward)
    np.testing.assert_array_equal(again.parameters, own.parameters)
    library = train(dashboard, network="the library's").model
    np.testing.assert_allclose(own.parameters, library.parameters, atol=1e-4)
    own.save(tmp_path / "own")
    np.testing.assert_array_equal(ml.MLP.load(tmp_path / "own").parameters, own.parameters)


def test_a_forward_unlike_the_librarys_stays_with_the_model_and_is_not_saved_as_it(tmp_path):
    def doubled(layers, x):
        logits, kept = forward(layers, x)
        return 2 * logits, kept

    model = train(TrainingDashboard(stripes(), forward=doubled, backward=backward)).model
    x = model.prepare(stripes().images.reshape(90, -1))
    np.testing.assert_allclose(model.logits(stripes()), 2 * ml.MLP.forward(model, x), atol=1e-5)
    confidence = ml.widgets.MistakeExplorer(model, stripes())._confidence
    np.testing.assert_allclose(confidence, model.predict_proba(stripes()).max(axis=1), atol=1e-5)
    with pytest.raises(ml.MnistlabError, match="holds no code"):
        model.save(tmp_path / "own")


def test_an_interrupt_stops_the_run():
    def interrupted(parameters, gradients, learning_rate, memory):
        raise KeyboardInterrupt

    dashboard = TrainingDashboard(stripes(), update=interrupted)
    assert latest(train(dashboard))["outcome"] == "stopped"


@pytest.mark.parametrize("text", ["", "0", "none", " None "])
def test_ways_to_ask_for_no_hidden_layer(text):
    dashboard = TrainingDashboard(stripes())
    assert ask(dashboard, "step", form=form(dashboard, hidden=text)) is None
    assert dashboard.model.sizes == (54, 3)


@pytest.mark.parametrize("hidden", ["7, 5", ""])
def test_the_box_takes_the_layers_as_the_table_writes_them(hidden):
    dashboard = train(TrainingDashboard(stripes()), hidden=hidden)
    sizes, written = dashboard.model.sizes, latest(dashboard)["settings"].split(",")[0]
    assert train(dashboard, hidden=written.removesuffix(" relu")).model.sizes == sizes


def test_the_still_shows_only_a_run_that_was_made():
    dashboard, before, after = TrainingDashboard(stripes()), Figure(), Figure()
    dashboard._draw_still(before)
    assert not any(ax.lines or ax.images for ax in before.axes)
    train(dashboard)._draw_still(after)
    assert list(after.axes[0].lines[0].get_ydata()) == dashboard.history.loss


def test_pause_holds_step_takes_one_and_start_goes_on():
    dashboard = TrainingDashboard(stripes())
    for _ in range(2):
        ask(dashboard, "start", form=form(dashboard, epochs=10**6))
        ask(dashboard, "burst")
        ask(dashboard, "pause")
        paused_at, handed_over = latest(dashboard)["step"], dashboard.model
        ask(dashboard, "burst")  # One may have been on its way.
        ask(dashboard, "step", form={})
        assert latest(dashboard)["step"] == paused_at + 1 > 1
        assert (dashboard.model.parameters != handed_over.parameters).any()
    assert len(dashboard._progress["runs"]) == 1


def test_reset_ends_a_run_which_stays_for_comparison():
    dashboard = TrainingDashboard(stripes())
    ask(dashboard, "step", form=form(dashboard))
    assert ask(dashboard, "reset") is None
    train(dashboard, hidden="")
    assert [run["outcome"] for run in dashboard._progress["runs"]] == ["stopped", "finished"]
    assert dashboard.model.sizes == (54, 3)
    ask(dashboard, "forget")
    assert len(dashboard._progress["runs"]) == 1


@pytest.mark.parametrize("optimizer", ["SGD", "SGD with momentum", "Adam", "your own"])
@pytest.mark.parametrize(("rate", "fault"), [(1e-7, "low"), (3e-4, "low"), (1e20, "high")])
def test_a_bad_rate_gets_one_diagnosis_and_a_rate_that_works(mnist, optimizer, rate, fault):
    parts = mnist.train.sample(1500), mnist.test.sample(300)
    dashboard = TrainingDashboard(*parts, update=with_momentum)
    settings = {"optimizer": optimizer, "hidden": 16, "batch_size": 64, "epochs": 2}
    advice = latest(train(dashboard, learning_rate=rate, **settings))["advice"]
    assert re.findall(r"too (low|high)", advice["text"]) == [fault]
    assert not re.search(r"nan|inf|\de[+-]", advice["text"])
    json.dumps(dashboard._progress["runs"], allow_nan=False)
    cured = latest(train(dashboard, learning_rate=advice["rate"]))
    assert cured["accuracy"] > 0.8
    assert cured["advice"] == {"text": "", "rate": ""}


@pytest.mark.parametrize(("optimizer", "rate"), [("SGD with momentum", 0.01), ("Adam", 0.0003)])
def test_a_fair_run_at_a_low_rate_is_offered_one_that_does_just_as_promised(mnist, optimizer, rate):
    dashboard = TrainingDashboard(*mnist.train.split(5000))
    slow = latest(train(dashboard, optimizer=optimizer, learning_rate=rate))
    assert "too low" in slow["advice"]["text"]
    cured = latest(train(dashboard, learning_rate=slow["advice"]["rate"]))
    assert f"reached {cured['accuracy']:.1%} in" in slow["advice"]["text"]
    assert 0.93 < slow["accuracy"] < cured["accuracy"] - 0.02


def test_when_no_rate_helps_none_is_offered():
    def uphill(parameters, gradients, learning_rate, memory):
        return parameters + learning_rate * gradients

    advice = latest(train(TrainingDashboard(stripes(), update=uphill)))["advice"]
    assert "Look at any functions of your own" in advice["text"]
    assert advice["rate"] == ""


def test_overfitting_is_named(mnist):
    dashboard = TrainingDashboard(mnist.train.sample(200), mnist.test.sample(500))
    assert "overfits" in latest(train(dashboard, epochs=30))["advice"]["text"]


def test_the_curve_ends_at_the_tables_figure_which_scores_every_validation_image(mnist):
    dashboard = TrainingDashboard(mnist.train, mnist.test)
    ask(dashboard, "step", form=form(dashboard, hidden="", epochs=1))
    for _ in ("paused", "finished"):
        run = latest(dashboard)
        expected = ml.evaluate(dashboard.model, mnist.test).accuracy
        assert run["curves"]["accuracy"][-1][1] == run["accuracy"] == expected
        if not run["outcome"]:
            train(dashboard)
    assert len(run["curves"]["loss"]) > len(run["curves"]["accuracy"]) > 3


def test_validation_classes_are_matched_by_name():
    data = stripes()
    turned = ml.Dataset(data.images, 2 - data.labels, data.class_names[::-1])
    assert latest(train(TrainingDashboard(data, turned), epochs=30))["accuracy"] == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hidden": "many"}, "hidden layer's size"),
        ({"hidden": "8, 0"}, "layer size"),
        ({"hidden": "8, -4"}, "layer size"),
        ({"learning_rate": ""}, "learning rate"),
        ({"learning_rate": -1}, "learning_rate"),
        ({"batch_size": 0}, "batch size"),
        ({"dropout": 1}, "dropout"),
        ({"epochs": 1.5}, "epochs"),
    ],
)
def test_a_bad_setting_is_named_and_starts_nothing(changes, cause):
    dashboard = TrainingDashboard(stripes())
    assert cause in ask(dashboard, "start", form=form(dashboard, **changes))
    with pytest.raises(ml.MnistlabError, match="Press Start"):
        _ = dashboard.model


@pytest.mark.parametrize(
    ("functions", "cause"),
    [
        ({"update": lambda *_: 1 / 0}, "ZeroDivisionError"),
        ({"update": lambda *_: None}, "update must return"),
        ({"forward": lambda *given: forward(*given)[0], "backward": backward}, "(logits, kept)"),
        ({"forward": forward, "backward": lambda *given: backward(*given)[::-1]}, "layer first"),
    ],
)
def test_a_failing_function_is_shown_and_ends_the_run(functions, cause):
    dashboard = train(TrainingDashboard(stripes(), **functions))
    assert cause in latest(dashboard)["advice"]["text"]
    assert (latest(dashboard)["outcome"], dashboard._progress["state"]) == ("failed", "ready")
