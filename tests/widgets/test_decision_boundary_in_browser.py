"""The decision boundary, used in the real JupyterLab."""

import re

import pytest

from tests.widgets.support import shows
from tools.browser import press

pytestmark = pytest.mark.browser

SETUP = "from mnistlab.exercises.lessons.l06_backpropagation import forward, backward"
# The furthest that any place on the drawn boundary is from the middle of the map, and the nearest.
RADII = """(path) => {
    const places = [...path.getAttribute("d").matchAll(/([\\d.]+),([\\d.]+)/g)];
    const radii = places.map(([, x, y]) => Math.hypot(x - 50, y - 50));
    return [Math.min(...radii), Math.max(...radii)];
}"""


def steps(lab):
    return int(lab.python("print(widget._view['steps'])"))


def assert_is_still(lab):
    lab.page.wait_for_timeout(500)  # For a burst that was already under way.
    before = steps(lab)
    lab.page.wait_for_timeout(500)
    assert steps(lab) == before


def test_play_bends_the_boundary_round_the_circle_and_pause_step_and_reset_work(lab):
    widget = lab.show("widget = DecisionBoundary(forward=forward, backward=backward); widget")
    shows(widget, "Worked out by the reference forward and the reference backward")
    counter = widget.locator(".ml-counter")
    press(widget, "Play")
    shows(widget, re.compile(r"Held out \(rings\): loss 0\.0"))
    press(widget, "Pause")
    assert_is_still(lab)
    nearest, furthest = widget.locator(".ml-boundary").evaluate(RADII)
    assert 17 < nearest < furthest < 36  # Red ends at 21, and blue runs from 29 to 42.
    paused_at = steps(lab)
    press(widget, "Step")
    shows(counter, f"step {paused_at + 1:,},")
    press(widget, "Reset")
    shows(counter, "step 0,")


def test_it_stops_when_it_leaves_the_screen(lab):
    widget = lab.show("widget = DecisionBoundary(); widget")
    press(widget, "Play")
    shows(widget, re.compile("step [1-9]"))
    widget.evaluate("(widget) => (widget.style.marginTop = '2000px')")
    widget.get_by_role("button", name="Play").wait_for()
    widget.evaluate("(widget) => (widget.style.marginTop = 0)")
    press(widget, "Play")
    lab.show("BackpropagationStepper()")
    assert_is_still(lab)


def test_the_keyboard_shapes_the_network_and_enlarges_a_unit(lab):
    widget = lab.show("widget = DecisionBoundary(); widget")
    lab.page.mouse.move(0, 0)
    widget.get_by_label("More units in layer 1").focus()
    for count in (5, 6):
        lab.page.keyboard.press("Enter")
        widget.get_by_label(f"Layer 1, unit {count}").wait_for()
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter"):
        lab.page.keyboard.press(key)
    widget.get_by_role("button", name="Input x₁²", pressed=True).wait_for()
    assert widget.locator(".ml-links path").count() == 3 * 6 + 6
    for key in ("Tab", "ArrowDown"):
        lab.page.keyboard.press(key)
    shows(widget.locator(".ml-result"), "Layer 1, unit 2")
    picture = "(canvas) => canvas.toDataURL()"
    large, small = widget.locator(".ml-plane canvas"), widget.locator(":focus canvas")
    assert large.evaluate(picture) == small.evaluate(picture)
    lit = widget.locator(".ml-links path:not(.ml-aside)")
    signs = lit.evaluate_all("(paths) => paths.map((path) => +path.matches('.ml-for'))")
    assert str(signs[:3]) == lab.python("print((1 * (widget.layers[0][0][:, 1] > 0)).tolist())")
    lab.page.keyboard.press("Escape")
    shows(widget.locator(".ml-result"), "The network's answer")
    widget.get_by_label("Layer 1, unit 5").hover()
    shows(widget.locator(".ml-result"), "Layer 1, unit 5")


def test_the_largest_network_fits_and_its_trouble_is_said_and_moves_nothing(lab):
    widget = lab.show("DecisionBoundary('spiral', [8, 8, 8, 8])")
    height = widget.bounding_box()["height"]
    assert height < lab.page.locator(".jp-WindowedPanel-outer:visible").bounding_box()["height"]
    widget.get_by_label("Learning rate").select_option("10")
    press(widget, "Play")
    # Whether it is first seen to diverge or to fall silent depends on where a frame ends.
    shows(widget.get_by_role("status"), "learning rate")
    assert widget.get_by_role("button", name="Play").is_disabled()
    assert not re.search("NaN|Infinity", widget.inner_text())
    assert widget.bounding_box()["height"] == height
    widget.get_by_label("Learning rate").select_option("0.01")
    widget.get_by_role("status").wait_for(state="hidden")


def test_a_wrong_backward_is_named_and_the_chosen_pattern_keeps_the_training(lab):
    wrong = "lambda layers, kept, grad: backward(layers, kept, 0 * grad)"
    widget = lab.show(f"DecisionBoundary(forward=forward, backward={wrong})")
    press(widget, "Step")
    shows(widget.get_by_role("status"), "Look at backward")
    press(widget, "circle")
    press(widget, "Step")
    shows(widget, "step 2,")


def test_a_forward_of_the_wrong_form_is_explained(lab):
    widget = lab.show("DecisionBoundary(forward=lambda layers, x: x, backward=backward)")
    shows(widget, "your forward and the reference backward")
    shows(widget.get_by_role("status"), "forward must return (logits, kept)")
    widget.get_by_label("Activation").select_option("tanh")
    shows(widget, "mnistlab's own network")
    press(widget, "Step")
    shows(widget, "step 1,")
