"""A wrong backward is named by both widgets that train with one, and a right one never is."""

import re

import numpy as np
import pytest

from mnistlab.exercises.lessons.l06_backpropagation import backward, forward
from mnistlab.widgets import DecisionBoundary, TrainingDashboard
from mnistlab.widgets.own_network import own_network
from mnistlab.widgets.slope_check import wrong_slope
from tests.widgets import test_dashboard, test_decision_boundary
from tests.widgets.support import ask, stripes


def without_the_gate(layers, kept, grad_logits):
    return backward(layers, [(x, np.ones_like(z)) for x, z in kept], grad_logits)


def flipped(layers, kept, grad_logits):
    return backward(layers, kept, -grad_logits)


def all_zero(layers, kept, grad_logits):
    return backward(layers, kept, 0 * grad_logits)


def in_float32(layers, x):
    return forward([(w.astype("f4"), b.astype("f4")) for w, b in layers], x.astype("f4"))


def with_noise(layers, x):
    return forward(layers, x + np.random.default_rng().normal(0, 0.1, x.shape))


each_fault = pytest.mark.parametrize(
    ("wrong", "layer"), [(without_the_gate, 1), (flipped, 2), (all_zero, 2)]
)


@each_fault
@pytest.mark.parametrize("rate", [0.001, 0.03, 10])
def test_the_boundary_blames_backward_and_not_the_rate(wrong, layer, rate):
    widget = DecisionBoundary(forward=forward, backward=wrong)
    ask(widget, "choose", name="learning_rate", value=rate)
    view = test_decision_boundary.train(widget, 300)
    words = view["trouble"] or view["fault"]
    assert re.search(f"Look at backward.* layer {layer} ", words)
    assert "rate" not in words
    ask(widget, "choose", name="network", value="relu")
    assert widget._view["fault"] == ""


@each_fault
def test_the_dashboard_blames_backward_and_offers_no_rate(wrong, layer):
    dashboard = TrainingDashboard(stripes(), forward=forward, backward=wrong)
    advice = test_dashboard.latest(test_dashboard.train(dashboard))["advice"]
    assert re.match(f"Look at backward.* layer {layer} ", advice["text"])
    assert advice["rate"] == ""


def test_the_two_slopes_are_the_claimed_and_the_true_one():
    words = wrong_slope(own_network(forward, all_zero)([2, 4, 2]))
    claimed, measured = map(float, re.findall(r"-?\d\.\d+", words))
    assert claimed == 0 != measured


@pytest.mark.parametrize("right", [forward, in_float32, with_noise])
@pytest.mark.parametrize("sizes", [[2, 2], [2, 1, 1, 2], [2, 2, 2, 2], [54, 16, 3]])
def test_a_right_backward_is_never_blamed_and_the_weights_are_left_alone(right, sizes):
    for seed in range(10):
        model = own_network(right, backward)(sizes, seed=seed)
        before = model.parameters.copy()
        assert wrong_slope(model) == ""
        np.testing.assert_array_equal(model.parameters, before)
