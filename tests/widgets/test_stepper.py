import re
from itertools import product

import numpy as np
import pytest
from matplotlib.figure import Figure

import mnistlab as ml
from mnistlab.exercises.definition import find
from mnistlab.widgets import BackpropagationStepper
from tests.widgets.support import ask


@pytest.mark.parametrize("sizes", [(3, 2), (2, 3, 2), (3, 2, 3, 3)])
def test_every_slope_is_what_a_tiny_nudge_measures(sizes):
    stepper = BackpropagationStepper(sizes, seed=1)
    ask(stepper, "label", label=0)
    values = stepper._network["values"]
    for kind, n in product("wb", range(1, len(sizes))):
        for index, slope in np.ndenumerate(values[f"grad_{kind}{n}"]):
            ask(stepper, "nudge", name=f"{kind}{n}", index=index, amount=1e-5)
            trial = stepper._trial
            assert (trial["after"] - trial["before"]) / 1e-5 == pytest.approx(slope, abs=1e-4)
            assert trial["agrees"]


def test_softmax_and_the_bias_slopes_are_worked():
    steps = BackpropagationStepper()._network["steps"]
    [softmax] = [step["working"] for step in steps if step["found"] == ["p"]]
    assert softmax[:4] == [
        "exp(0.12) ≈ 1.127",
        "exp(-0.32) ≈ 0.726",
        "1.127 + 0.726 = 1.853",
        "1.127 / 1.853 ≈ 0.608",
    ]
    [back] = [step["working"] for step in steps if "grad_b2" in step["found"]]
    assert back[-1] == "bias 1: 1 \N{MULTIPLICATION SIGN} (-0.608) ≈ -0.608"


@pytest.mark.parametrize("sizes", [(3, 2), (2, 3, 2), (3, 2, 3, 3)])
def test_every_equals_sign_is_true_of_the_numbers_as_they_are_printed(sizes):
    names = {"exp": np.exp, "log": np.log, "relu": lambda x: max(x, 0)}
    for seed in range(30):
        steps = BackpropagationStepper(sizes, seed=seed)._network["steps"]
        for line in (line for step in steps for line in step["working"] if "becomes" not in line):
            left, sign, right = re.split("([=≈])", line.split(": ")[-1])
            worked = eval(left.replace("\N{MULTIPLICATION SIGN}", "*"), names)
            assert worked == pytest.approx(float(right), abs=1e-9 if sign == "=" else 0.01), line


def test_the_sums_in_the_still_add_up():
    figure, columns = Figure(), {}
    BackpropagationStepper([3, 2])._draw_still(figure)
    for text in figure.axes[0].texts:
        if text.get_text()[-1].isdigit() and text.get_color() == "black":
            number = float(text.get_text().replace("\N{MINUS SIGN}", "-"))
            columns.setdefault(text.get_position()[0], []).append(number)
    x, weights, bias, scores, probabilities, [loss] = columns.values()
    assert x @ np.reshape(weights, (3, 2)) + bias == pytest.approx(scores)
    assert -np.log(probabilities[1]) == pytest.approx(loss, abs=0.005)


def test_each_rule_is_credited_to_whoever_wrote_it():
    stepper = BackpropagationStepper(linear=find("linear").reference, relu=lambda x: x * (x > 0))
    assert [stepper._network["credits"][rule] for rule in ("linear", "relu", "relu_backward")] == [
        "the reference linear",
        "your relu",
        "mnistlab's relu_backward",
    ]


def test_a_wrong_rule_is_caught_by_the_nudge():
    stepper = BackpropagationStepper(relu_backward=lambda x, grad: grad)
    shut = int(np.argmin(stepper._network["values"]["z1"]))
    ask(stepper, "nudge", name="w1", index=[0, shut], amount=0.1)
    assert stepper._trial["measured"] == 0
    assert not stepper._trial["agrees"]


def test_a_kept_nudge_changes_the_loss_until_the_weights_are_restored():
    stepper = BackpropagationStepper()
    ask(stepper, "nudge", name="b2", index=[1], amount=0.5)
    before, after = stepper._trial["before"], stepper._trial["after"]
    ask(stepper, "keep")
    assert stepper._network["values"]["loss"] == after < before
    ask(stepper, "restore")
    assert stepper._network["values"]["loss"] == before


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda x, weights, grad: 1 / 0, "ZeroDivisionError"),
        (lambda x, weights, grad: None, "linear_backward returned nothing"),
        (lambda x, weights, grad: (x, weights.T, grad[0]), "(2, 3)"),
    ],
)
def test_a_failing_rule_is_shown_with_the_steps_before_it(rule, cause):
    stepper = BackpropagationStepper(linear_backward=rule)
    assert cause in stepper._network["failure"]
    assert stepper._network["steps"][-1]["rule"] == "cross_entropy_gradient"


def test_an_unknown_rule_is_refused():
    with pytest.raises(ml.MnistlabError, match="relu_backward"):
        BackpropagationStepper(backward=print)
