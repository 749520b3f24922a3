import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import mnistlab as ml
from mnistlab.exercises.lessons.l06_backpropagation import backward, forward
from mnistlab.widgets import DecisionBoundary
from mnistlab.widgets.decision_boundary import plane
from tests.widgets.support import ask, pixels


def train(widget, steps):
    while widget._view["steps"] < steps and not widget._view["trouble"]:
        assert ask(widget, "burst", seconds=0.5) is None
    return widget._view


def parameters(widget):
    return np.concatenate([part.ravel() for layer in widget.layers for part in layer])


@pytest.mark.parametrize(
    ("pattern", "hidden", "steps", "is_learned"),
    [
        ("blobs", [], 100, True),
        ("XOR", [], 300, False),
        ("XOR", [4], 500, True),
        ("circle", [2], 500, False),
        ("circle", [4], 500, True),
        ("spiral", [8, 8], 2500, True),
    ],
)
def test_each_pattern_needs_the_network_that_the_lesson_says(pattern, hidden, steps, is_learned):
    _, held_out = train(DecisionBoundary(pattern, hidden), steps)["accuracies"]
    assert held_out > 0.95 if is_learned else held_out < 0.9


def test_the_learners_functions_do_the_work_and_are_credited():
    def frozen(layers, kept, grad_logits):
        return [(0 * weights, 0 * bias) for weights, bias in layers]

    lent, library = DecisionBoundary(forward=forward, backward=backward), DecisionBoundary()
    own = DecisionBoundary(forward=forward, backward=frozen)
    start = parameters(own)
    for widget in (lent, library, own) * 12:
        ask(widget, "step")
    np.testing.assert_allclose(parameters(lent), parameters(library))
    assert np.array_equal(parameters(own), start)
    assert not np.allclose(parameters(lent), start)
    assert own._choices["credit"] == "the reference forward and your backward"
    assert "own" not in library._choices["menus"]["network"]


@pytest.mark.parametrize("functions", [{}, {"forward": forward, "backward": backward}])
def test_the_maps_the_weights_and_the_points_agree_with_the_network(functions):
    widget = DecisionBoundary("XOR", [4, 3], **functions)
    view = train(widget, 300)
    logits, kept = forward(widget.layers, plane.pixel_places())
    for shown, (outputs, _) in zip(view["layers"], kept[1:], strict=False):
        expected = 127.5 + 127.5 * outputs / (outputs.max(axis=0) + 1e-12)
        drawn = [pixels(picture).ravel() for picture in shown["maps"]]
        np.testing.assert_allclose(drawn, expected.T, atol=0.51)
    lead = np.frombuffer(view["lead"], "<f4")
    np.testing.assert_allclose(lead, logits[:, 1] - logits[:, 0], atol=1e-4)
    output = view["layers"][-1]
    np.testing.assert_allclose(
        (kept[-1][0] @ output["weights"] + output["bias"])[:, 0], lead, 0, 0.1
    )
    # The pixel under a point has that point's colour, so the map is the same way up as they are.
    across, down, labels = np.transpose(widget._setup["train"])
    rows, columns = (np.array([down, across]) * plane.SIDE / 100).astype(int)
    under = pixels(output["maps"][0])[rows, columns]
    assert np.mean((under > 127) == labels) > 0.95


def test_held_out_points_are_new_and_a_few_noisy_points_are_overfitted():
    widget = DecisionBoundary("circle", [8, 8, 8])
    ask(widget, "choose", name="noise", value=0.4)
    ask(widget, "choose", name="points", value=40)
    assert not {*map(tuple, widget._setup["train"])} & {*map(tuple, widget._setup["heldOut"])}
    view = train(widget, 1500)
    assert view["accuracies"][0] - view["accuracies"][1] > 0.1
    assert view["losses"][-1][2] > 1.5 * min(held_out for *_, held_out in view["losses"])


def test_the_rate_changes_in_mid_run_and_other_settings_start_afresh():
    widget = DecisionBoundary()
    start = parameters(widget)
    ask(widget, "choose", name="learning_rate", value=0.1)
    ask(widget, "step")
    fast = parameters(widget) - start
    for noise in (0.1, 0):
        ask(widget, "choose", name="noise", value=noise)
    assert widget._view["steps"] == 0
    ask(widget, "choose", name="learning_rate", value=0.01)
    ask(widget, "step")
    np.testing.assert_allclose(10 * (parameters(widget) - start), fast, atol=1e-12)
    ask(widget, "choose", name="batch_size", value=100)
    ask(widget, "step")
    assert (widget._view["steps"], widget._view["epochs"]) == (2, pytest.approx(0.6))
    ask(widget, "reset")
    assert widget._view["steps"] == 0
    assert not np.allclose(parameters(widget), start)


def test_choosing_what_is_already_chosen_keeps_the_training():
    widget = DecisionBoundary("blobs", [])
    ask(widget, "step")
    ask(widget, "choose", name="pattern", value="blobs")
    ask(widget, "deepen", by=-1)
    assert widget._view["steps"] == 1


def test_a_sigmoid_unit_is_red_where_its_sum_is_positive_and_blue_elsewhere():
    widget = DecisionBoundary()
    ask(widget, "choose", name="network", value="sigmoid")
    maps = train(widget, 300)["layers"][0]["maps"]
    weights, bias = widget.layers[0]
    drawn = np.transpose([pixels(picture).ravel() for picture in maps])
    np.testing.assert_array_equal(drawn > 127, plane.pixel_places() @ weights + bias > 0)


def test_a_still_of_a_run_that_the_learner_did_not_make_says_so():
    widget = DecisionBoundary()
    for title in ("An example run", "After"):
        widget._draw_still(figure := Figure())
        assert figure.axes[1].get_title().startswith(title)
        ask(widget, "step")


def test_layers_units_and_inputs_come_and_go_within_their_limits():
    widget = DecisionBoundary(hidden=[7])
    ask(widget, "deepen", by=1)
    ask(widget, "widen", layer=1, by=1)
    assert "1 to 8 units" in ask(widget, "widen", layer=1, by=1)
    ask(widget, "switch", name="x₁x₂")
    assert [weights.shape for weights, _ in widget.layers] == [(3, 7), (7, 8), (8, 2)]
    for name in ("x₁", "x₂"):
        ask(widget, "deepen", by=-1)
        ask(widget, "switch", name=name)
    assert "at least one input" in ask(widget, "switch", name="x₁x₂")
    ask(widget, "choose", name="pattern", value="XOR")
    assert [weights.shape for weights, _ in widget.layers] == [(1, 2)]
    assert train(widget, 100)["accuracies"][1] > 0.95


def test_a_run_that_diverges_says_so_and_a_lower_rate_starts_again():
    widget = DecisionBoundary("spiral", [8, 8])
    ask(widget, "choose", name="learning_rate", value=10)
    view = train(widget, 100)
    assert "diverged" in view["trouble"]
    json.dumps(view, allow_nan=False, default=len)
    ask(widget, "choose", name="learning_rate", value=0.03)
    assert (widget._view["steps"], widget._view["trouble"]) == (0, "")


def test_a_silent_layer_is_named():
    widget = DecisionBoundary(hidden=[4, 2])
    widget._experiment.model.linear_layers[1].bias = [-99, -99]
    assert "Hidden layer 2 is silent" in train(widget, 1)["trouble"]


def test_the_curves_stay_short_and_end_at_the_latest_step():
    experiment = DecisionBoundary(hidden=[])._experiment
    for experiment.epochs in range(1, 1000):
        experiment.score()
    epochs = [epoch for epoch, *_ in experiment.losses]
    assert (epochs[:3], epochs[-1]) == ([0, 1, 2], 999)
    assert len(epochs) < 250


@pytest.mark.parametrize(
    ("functions", "cause"),
    [
        ({"forward": lambda layers, x: forward(layers, x)[0]}, "must return (logits, kept)"),
        ({"forward": lambda layers, x: (forward(layers, x)[0], None)}, "(input, weighted sums)"),
        ({"forward": lambda layers, x: (x[:, :2], forward(layers, x)[1][::-1])}, "layer first"),
        ({"forward": lambda layers, x: (x * np.nan, forward(layers, x)[1])}, "not numbers"),
        ({"backward": lambda *given: backward(*given)[::-1]}, "first layer first"),
        ({"backward": lambda layers, *_: [(w / 0, b) for w, b in layers]}, "not numbers"),
        ({"backward": lambda *given: 1 / 0}, "ZeroDivisionError: division by zero\n  in <lambda>"),
    ],
)
def test_a_faulty_function_is_explained_in_the_widget(functions, cause):
    widget = DecisionBoundary(**{"forward": forward, "backward": backward} | functions)
    assert cause in train(widget, 1)["trouble"]
    ask(widget, "choose", name="network", value="tanh")
    assert train(widget, 1)["trouble"] == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pattern": "moons"}, "one of blobs, XOR, circle, spiral"),
        ({"pattern": forward}, "pattern must be"),
        ({"hidden": 4}, "a list of widths"),
        ({"hidden": [128]}, "1 to 8 units"),
        ({"hidden": [2] * 5}, "4 hidden layers"),
        ({"forward": forward}, "both forward and backward"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(ml.MnistlabError, match=cause):
        DecisionBoundary(**arguments)
