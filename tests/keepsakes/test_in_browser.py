"""The saved page, opened as a file on a phone that has no network."""

import warnings

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.handwriting.prepare import prepare_symbol
from mnistlab.nn import softmax
from tests.keepsakes.support import as_layers, logits_of, random_layers
from tools.browser import IN_FIREFOX, SEVEN

pytestmark = pytest.mark.browser


def arc(across, down, width, height, start, stop):
    """Part of an ellipse, between angles in turns, clockwise from the right."""
    angles = 2 * np.pi * np.linspace(start, stop, 14)
    return list(zip(across + width * np.cos(angles), down + height * np.sin(angles), strict=True))


DIGITS = [
    [arc(0.5, 0.5, 0.2, 0.3, 0, 1)],
    [[(0.52, 0.2), (0.48, 0.8)]],
    [[*arc(0.5, 0.35, 0.17, 0.15, 0.5, 1.1), (0.3, 0.8), (0.74, 0.8)]],
    [arc(0.48, 0.35, 0.17, 0.15, 0.6, 1.25) + arc(0.48, 0.65, 0.2, 0.15, 0.75, 1.4)],
    [[(0.36, 0.2), (0.3, 0.55), (0.72, 0.55)], [(0.63, 0.2), (0.6, 0.82)]],
    [[(0.38, 0.2), *arc(0.48, 0.62, 0.2, 0.18, 0.65, 1.4)], [(0.4, 0.2), (0.72, 0.2)]],
    [[(0.6, 0.18), (0.4, 0.4), *arc(0.5, 0.65, 0.17, 0.15, 0.5, -0.5)]],
    [SEVEN],
    [arc(0.5, 0.34, 0.15, 0.14, 0, 1), arc(0.5, 0.65, 0.17, 0.16, 0, 1)],
    [[*arc(0.48, 0.36, 0.16, 0.15, 0, 1), (0.6, 0.82)]],
]
SYMBOLS = {
    "equals": [[(0.2, 0.3), (0.8, 0.3)], [(0.2, 0.7), (0.8, 0.7)]],
    "face": [[(0.35, 0.3)] * 2, [(0.65, 0.3)] * 2, arc(0.5, 0.55, 0.25, 0.2, 0.05, 0.45)],
    "pause": [[(0.25, 0.3), (0.25, 0.7)], [(0.75, 0.3), (0.75, 0.7)]],
    "dot": [[(0.5, 0.5)] * 2],
}
# The events of a mouse, all at once. Sending each from here would take minutes.
_DRAW = """([strokes, pointerId]) => {
    document.getElementById("clear").click();
    const pad = document.querySelector(".ml-sketch");
    const { left, top, width } = pad.getBoundingClientRect();
    const send = (type, [x, y]) => pad.dispatchEvent(
        new PointerEvent(type, { pointerId, clientX: left + x * width, clientY: top + y * width }));
    for (const [first, ...rest] of strokes) {
        send("pointerdown", first);
        for (const place of rest) send("pointermove", place);
        send("pointerup", first);
    }
}"""


@pytest.fixture
def visit(browser, tmp_path):
    """Saves a page and opens it. It may make no request, log no error, nor scroll sideways."""
    phone = {} if IN_FIREFOX else {"has_touch": True, "is_mobile": True, "offline": True}
    page, faults = browser.new_page(viewport={"width": 360, "height": 640}, **phone), []
    address = (tmp_path / "page.html").as_uri()
    page.on("request", lambda it: it.url in (address, "data:,") or faults.append(it.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))

    def visit(network, **options):
        ml.save_page(network, "page.html", **options)
        page.goto(address)
        return page

    yield visit
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()
    assert faults == []


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def draw(page, strokes):
    """Clear the pad and draw. Returns its ink, as Python's pad would be sent it."""
    page.evaluate(_DRAW, [[np.array(it).tolist() for it in strokes], 0 if IN_FIREFOX else 1])
    settle(page)
    pixels, side = page.evaluate("[mnistlab.ink().pixels.join(), mnistlab.ink().side]")
    return np.array(pixels.split(","), np.uint8).reshape(side, side)


def in_another_hand(strokes, generator):
    """The strokes at another size, slant and place, and with a tremor."""
    change = generator.uniform(0.4, 1.2) * (np.eye(2) + generator.normal(0, 0.12, (2, 2)))
    centre = generator.uniform(0.42, 0.58, 2)
    places = [(np.array(it) - 0.5) @ change + centre for it in strokes]
    return [(it + generator.normal(0, 0.006, it.shape)).clip(0.02, 0.98) for it in places]


def answer_on(page):
    settle(page)
    return page.locator("#answer").inner_text()


@pytest.mark.parametrize("kind", ["list", "one layer", "relu", "tanh", "sigmoid"])
def test_it_gives_the_networks_own_answers_on_100_test_images(visit, trained, mnist, kind):
    lists = {"list": as_layers(trained["relu"]), "one layer": random_layers(784, 10)}
    network, images = (lists | trained)[kind], mnist.test.images[:100]
    logits = logits_of(network, images) if kind in lists else network.logits(images)
    script = "(rows) => JSON.parse(rows).map((row) => mnistlab.read(row).probabilities)"
    found = np.array(visit(network).evaluate(script, str(images.reshape(100, -1).tolist())))
    np.testing.assert_array_equal(found.argmax(axis=1), logits.argmax(axis=1))
    np.testing.assert_allclose(found, softmax(logits), atol=1e-4)


@pytest.mark.skipif(IN_FIREFOX, reason="only Chromium can be sent a finger's movements")
def test_it_reads_a_seven_drawn_with_a_finger_and_does_not_scroll(visit, trained):
    page = visit(as_layers(trained["relu"]))
    assert answer_on(page) == "?"
    box, finger = page.locator("#pad").bounding_box(), page.context.new_cdp_session(page)
    for number, (across, down) in enumerate(SEVEN[::-1]):  # Upwards, as one scrolls down.
        point = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        kind = "touchMove" if number else "touchStart"
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    page.wait_for_timeout(300)  # Chromium spends the tap after a flick on stopping the flick.
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert (answer_on(page), page.evaluate("scrollY")) == ("7", 0)
    assert page.locator(".ml-chosen .ml-name").inner_text() == "7"
    bars = page.locator("#bars").bounding_box()
    assert bars["y"] + bars["height"] <= 640
    assert page.locator("#layers b").all_inner_texts()[-1] == "Layer 2"
    page.get_by_role("button", name="Clear").tap()
    assert answer_on(page) == "?"


def test_a_test_image_can_be_tried_and_undone(visit, trained):
    page = visit(trained["tanh"])
    page.get_by_role("button", name="A test image of 1").click()
    assert answer_on(page) == "1"
    page.get_by_role("button", name="Undo").click()
    assert answer_on(page) == "?"


def test_drawn_digits_get_the_answers_that_pythons_preparation_leads_to(visit, trained):
    model, generator = trained["relu"], np.random.default_rng(0)
    page, same, right, differences = visit(model), [], [], []
    for digit in list(range(10)) * 10:
        ink = draw(page, in_another_hand(DIGITS[digit], generator))
        with warnings.catch_warnings(action="ignore"):
            try:
                image = ml.prepare_digit(ink)
            except ml.MnistlabError:  # It is so small that it is a blot.
                same.append(answer_on(page) == "?")
                continue
        seen = page.evaluate("mnistlab.prepare(mnistlab.ink(), true)")
        differences.append(np.abs(np.array(seen) - image.ravel()).mean())
        answer = answer_on(page)
        same.append(answer == str(model.predict(image)[0]))
        right.append(answer == str(digit))
    print(f"same: {np.mean(same)}, right: {np.mean(right)}, pixels: {np.median(differences)}")
    assert np.mean(same) >= 0.97
    assert np.mean(right) > 0.7
    assert np.median(differences) < 1


def test_all_the_strokes_of_a_symbol_are_prepared_as_the_notebooks_pad_does(visit):
    layers, generator = random_layers(784, 16, 4), np.random.default_rng(0)
    names = ["=", "face", "pause", "a <b>name</b> that goes on_and_on_and_on_and_on_and_on"]
    page = visit(layers, class_names=names, title="W" * 60)
    for strokes in [*SYMBOLS.values()] * 5:
        image = prepare_symbol(draw(page, in_another_hand(strokes, generator)))
        seen = page.evaluate("mnistlab.prepare(mnistlab.ink(), false)")
        np.testing.assert_allclose(seen, image.ravel(), atol=1)
        assert answer_on(page) == names[logits_of(layers, image[None]).argmax()]
    assert page.locator("#bars .ml-name").all_inner_texts() == names
