"""Each widget, used in the real JupyterLab as a learner would use it."""

import re

import pytest
from PIL import Image, ImageDraw

import mnistlab as ml
from tests.widgets.support import reads, shows
from tools.browser import IN_FIREFOX, SEVEN, SIZES, press

pytestmark = pytest.mark.browser

SETUP = """
data = ml.load()
model = ml.MLP([784, 128, 10])
ml.train(model, data.train, epochs=2)
"""


WIDGETS = [
    "BackpropagationStepper()",
    "ByteExplorer(ml.mnist_file('test-images'), reader=ml.read_idx)",
    "DatasetBrowser(data.test)",
    "DecisionBoundary()",
    "DrawingPad(model)",
    "MistakeExplorer(model, data.test)",
    "TrainingDashboard(data.test)",
]
# Whatever sticks out of the widget, is cut off, runs into its neighbour or is too small to read.
UNREADABLE = """(widget) => [...widget.querySelectorAll("*")].filter((part) => {
    const box = part.getBoundingClientRect();
    if (!box.width || !part.textContent.trim()) return false;
    if (box.right > widget.getBoundingClientRect().right) return true;
    if (part.matches(".ml-header-fields")) return part.scrollHeight > part.clientHeight;
    if (part.matches(".ml-network text")) return box.height < 11;
    if (!part.matches(".ml-byte, .ml-lens td")) return false;
    const text = new Range();
    text.selectNodeContents(part);
    return text.getBoundingClientRect().width > box.width - 5;
}).map((part) => part.outerHTML.slice(0, 80))"""


@pytest.fixture(params=SIZES)
def size(lab, request):
    lab.resize(request.param)
    yield request.param
    lab.resize("laptop")


def enter(widget, label, text):
    box = widget.get_by_label(label, exact=True)
    retype(box, text)
    box.press("Enter")
    return box


def retype(box, text):
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)


def assert_message_by(widget, control, text):
    message = widget.locator(".ml-bubble")
    shows(message, text)
    one, other = message.bounding_box(), control.bounding_box()
    assert max(one["y"] - other["y"] - other["height"], other["y"] - one["y"] - one["height"]) < 10
    assert 0 < one["y"] < one["y"] + one["height"] < 720


def test_every_widget_can_be_read_and_on_a_laptop_fits_the_view(lab, size):
    view = lab.page.locator(".jp-WindowedPanel-outer:visible")
    for code in WIDGETS:
        widget = lab.show(code)
        is_readable = f"widget => !({UNREADABLE})(widget).length"
        lab.page.wait_for_function(is_readable, arg=widget.element_handle())
        box = widget.bounding_box()
        if size == "laptop":
            assert box["height"] < view.bounding_box()["height"] - 20, code
        else:
            assert box["width"] <= 368


def test_enter_acts_in_every_box_and_bad_input_is_explained_by_it(lab, size):
    explorer = lab.show("ByteExplorer(ml.mnist_file('test-images'))")
    enter(explorer, "Page", "3")
    shows(explorer, "offset 2,368: image 3, row 0")
    enter(explorer, "Offset", "1,370")
    shows(explorer, "offset 1,370: image 1, row 20, column 10")
    assert_message_by(explorer, enter(explorer, "Offset", "-4"), "from 0 to 7,840,015")
    assert_message_by(explorer, enter(explorer, "Chosen byte, in hex", "255"), "type ff")
    enter(explorer, "Chosen byte, in hex", "ab")
    shows(explorer, "Byte ab at offset 1,370")

    browser = lab.show("DatasetBrowser(data.test)")
    enter(browser, "Page", "3")
    browser.locator("[data-position='64']").wait_for()
    assert_message_by(browser, enter(browser, "Page", "two"), "from 1 to 313")

    mistakes = lab.show("MistakeExplorer(model, data.test)")
    position = lab.python("print(ml.evaluate(model, data.test).mistakes[32])")
    enter(mistakes, "Page", "2")
    mistakes.locator(f"[data-position='{position}']").wait_for()

    dashboard = lab.show("TrainingDashboard(data.test.sample(600))")
    assert_message_by(dashboard, enter(dashboard, "Hidden layers", "many"), "whole number")
    boxes = {"Hidden layers": "none", "Epochs": "1", "Learning rate": "0.2"}
    boxes |= {"Batch size": "50", "Dropout": "0.1"}
    for run, (label, text) in enumerate(boxes.items()):
        enter(dashboard, label, text)
        dashboard.get_by_role("cell", name="finished").nth(run).wait_for()
    shows(dashboard, "no hidden layer, SGD with momentum at 0.2, batch 50, dropout 0.1")


def test_a_seven_drawn_with_the_mouse_reads_as_seven_before_the_button_is_up(lab):
    pad = lab.show("DrawingPad(model)")
    lab.draw(pad, SEVEN, lift=False)
    reads(pad, "7")
    lab.page.mouse.up()
    shows(pad, "Hidden layer 1: 128 units")
    press(pad, "Clear")
    reads(pad, "?")
    press(pad, "Undo")
    reads(pad, "7")


def test_a_row_of_digits_is_read_in_order(lab):
    pad = lab.show("DrawingPad(model)")
    lab.draw(pad, [(0.5, 0.27), (0.86, 0.26), (0.64, 0.76)])
    lab.draw(pad, [(0.24, 0.25), (0.2, 0.76)])
    reads(pad, "17")
    press(pad, "Keep")
    assert_message_by(pad, pad.get_by_role("button", name="Keep"), "looks like 2 digits")


@pytest.mark.skipif(IN_FIREFOX, reason="its driver sends a double-click as two single ones")
def test_keep_is_near_the_canvas_and_a_double_click_keeps_once(lab, size):
    pad = lab.show("pad = DrawingPad(model); pad")
    keep = pad.get_by_role("button", name="Keep")
    assert keep.bounding_box()["y"] - pad.locator(".ml-sketch").bounding_box()["y"] < 400
    for delay in (0, 200):
        lab.draw(pad, SEVEN)
        reads(pad, "7")
        keep.dblclick(delay=delay)
        reads(pad, "?")
    pad.get_by_role("button", name="Remove").dblclick()
    shows(pad, "1 kept")
    assert lab.python("print(len(pad.drawings))") == "1"
    assert pad.locator(".ml-bubble").is_hidden()


@pytest.mark.skipif(IN_FIREFOX, reason="only Chromium can be sent touch and pen events")
def test_a_finger_and_a_pen_draw(lab, size):
    pad = lab.show("DrawingPad(model)")
    box, device = (
        pad.locator(".ml-sketch").bounding_box(),
        lab.page.context.new_cdp_session(lab.page),
    )
    places = [
        {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in SEVEN
    ]

    def clear_once_it_reads(answer):
        reads(pad, answer)
        press(pad, "Clear")
        reads(pad, "?")

    for kind, place in zip(["touchStart", *["touchMove"] * 3], places, strict=True):
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    clear_once_it_reads("7")

    pen = {"pointerType": "pen", "button": "left", "clickCount": 1}
    kinds = ["mousePressed", *["mouseMoved"] * 3, "mouseReleased"]
    for kind, place in zip(kinds, [*places, places[-1]], strict=True):
        device.send("Input.dispatchMouseEvent", {"type": kind, **place, **pen})
    clear_once_it_reads("7")


def test_the_keyboard_draws_and_sets_off_no_shortcut(lab):
    pad = lab.show("DrawingPad(model)")
    pad.locator(".ml-sketch").focus()
    for key in ["d", "d", *["ArrowUp"] * 7, "Space", *["ArrowDown"] * 14, "Space"]:
        lab.page.keyboard.press(key)
    reads(pad, "1")


def upload(lab, pad, photo):
    with lab.page.expect_file_chooser() as choosing:
        press(pad, "Upload a photo")
    choosing.value.set_files(photo)


def test_a_photo_is_read_labelled_and_saved(lab, tmp_path):
    photo = Image.new("RGB", (3000, 3000), "ivory")
    ImageDraw.Draw(photo).line([(3000 * x, 3000 * y) for x, y in SEVEN], "navy", width=120)
    photo.save(tmp_path / "seven.jpg")
    pad = lab.show("pad = DrawingPad(model.predict_proba); pad")
    upload(lab, pad, tmp_path / "seven.jpg")
    reads(pad, "7")
    pad.get_by_label("Label").select_option("7")
    press(pad, "Keep")
    shows(pad, "1 kept")
    press(pad, "Save as IDX")
    shows(pad, "Saved")
    assert ml.load(lab.folder / "my-digits").train.labels.tolist() == [7]
    assert lab.python("print(model.predict(pad.drawings[0][0]))") == "[7]"


def test_a_photo_of_two_rows_keeps_them_apart_and_marks_a_blot(lab, tmp_path):
    photo = Image.new("RGB", (900, 700), "ivory")
    for left, top in [(50, 0), (450, 0), (50, 330)]:
        seven = [(left + 350 * x, top + 350 * y) for x, y in SEVEN]
        ImageDraw.Draw(photo).line(seven, "navy", width=14)
    ImageDraw.Draw(photo).ellipse((550, 430, 680, 590), "navy")
    photo.save(tmp_path / "page.jpg")
    pad = lab.show("DrawingPad(model)")
    upload(lab, pad, tmp_path / "page.jpg")
    reads(pad, "77 7?")
    shows(pad, "a blot")


def test_the_learners_exception_appears_as_text_and_moves_nothing(lab, size):
    pad = lab.show("def mine(images):\n    raise ValueError('<b>oh</b>')\nDrawingPad(mine)")
    parts = [pad.locator(".ml-sketch"), pad.get_by_role("button", name="Keep")]
    before = [part.bounding_box() for part in parts]
    lab.draw(pad, SEVEN, lift=False)
    shows(pad.get_by_role("alert"), re.compile(r"ValueError: <b>oh</b>\s+in mine, line 2"))
    assert [part.bounding_box() for part in parts] == before
    lab.page.mouse.up()


def test_pause_stops_training_and_step_start_and_reset_work(lab):
    dashboard = lab.show("dashboard = TrainingDashboard(data.test); dashboard")
    status = dashboard.locator(".ml-steps")
    weights = "print(dashboard.model.parameters.sum())"
    retype(dashboard.get_by_label("Epochs"), "5000")
    press(dashboard, "Start")
    shows(status, re.compile("training: step [1-9]"))
    press(dashboard, "Pause")
    shows(status, "paused")
    paused_at, before = int(status.inner_text().split()[2].replace(",", "")), lab.python(weights)
    lab.page.wait_for_timeout(500)  # Time in which a run that had not stopped would move.
    assert lab.python(weights) == before
    press(dashboard, "Step")
    shows(status, f"step {paused_at + 1:,} of")
    assert lab.python(weights) != before

    press(dashboard, "Start")
    shows(status, "training")
    press(dashboard, "Reset")
    shows(status, "ready")
    retype(dashboard.get_by_label("Epochs"), "2")
    enter(dashboard, "Learning rate", "1e9")
    shows(dashboard.locator(".ml-warning"), "The learning rate is too high")
    assert not re.search(r"NaN|nan|\de\+", dashboard.inner_text())
    dashboard.get_by_role("button", name="Start again at").click()
    shows(dashboard.locator("tbody tr").nth(2), re.compile(r"finished\s*9\d\.\d\d%"))
    states = dashboard.locator("tbody td:nth-child(3)").all_inner_texts()
    assert states == ["stopped", "diverged", "finished"]


def test_a_run_stops_when_its_dashboard_leaves_the_screen(lab):
    lab.python("from mnistlab.exercises.lessons.l06_backpropagation import forward, backward")
    dashboard = lab.show(
        "old = TrainingDashboard(data.test, forward=forward, backward=backward); old"
    )
    assert dashboard.get_by_label("Dropout").is_hidden()
    enter(dashboard, "Epochs", "5000")
    shows(dashboard, re.compile("training: step [1-9].*128 in your network", re.DOTALL))
    lab.show("BackpropagationStepper()")
    assert lab.python("print(old._progress['state'])") == "paused"


def test_a_click_pins_a_byte_an_image_and_a_pixel(lab):
    explorer = lab.show("ByteExplorer(ml.mnist_file('test-images'))")
    explorer.locator("[data-offset='40']").click()
    explorer.locator("[data-offset='70']").hover()
    assert "at offset 40:" in explorer.locator(".ml-explanation").inner_text()
    lab.page.keyboard.press("Escape")
    explorer.locator("[data-offset='71']").hover()
    shows(explorer, "at offset 71:")
    explorer.get_by_role("button", name="Change it").hover()
    shows(explorer, "at offset 40:")

    # A number that was typed and never entered must not turn the page under a click.
    explorer.get_by_label("Page").fill("9")
    explorer.locator("[data-offset='41']").click()
    enter(explorer, "Chosen byte, in hex", "cd")
    shows(explorer, "Byte cd at offset 41:")

    browser = lab.show("DatasetBrowser(data.test)")
    browser.locator("[data-position='5']").click()
    shows(browser, "Image 5,")
    lab.point(browser.locator(".ml-picker"), 14.5 / 28, 12.5 / 28)
    lab.page.mouse.down()
    lab.page.mouse.up()
    lab.point(browser.locator(".ml-picker"), 0.1, 0.1)
    lab.point(browser.locator(".ml-map"), 0.3, 0.5)
    browser.locator(".ml-peek").wait_for()
    assert "Image 5," in browser.inner_text()
    assert browser.locator(".ml-centre").inner_text() == str(ml.load().test.images[5, 12, 14])


def test_a_byte_lights_its_pixel_and_a_pixel_its_byte(lab):
    explorer = lab.show("ByteExplorer(ml.mnist_file('test-images'))")
    explanation, picture = explorer.locator(".ml-explanation"), explorer.locator(".ml-picker")
    explorer.locator(f"[data-offset='{16 + 5 * 28 + 9}']").hover()
    shows(explanation, "image 0, row 5, column 9")
    marker, frame = explorer.locator(".ml-marker").bounding_box(), picture.bounding_box()
    assert [round(28 * (marker[axis] - frame[axis]) / frame["width"]) for axis in "yx"] == [5, 9]

    press(explorer, "Next")
    explorer.locator("[data-offset='900']").wait_for(state="attached")
    lab.point(picture, 10.5 / 28, 20.5 / 28)
    shows(explanation, re.compile(r"16 \+ 1 . 784 \+ 20 . 28 \+ 10 = 1,370"))
    assert explorer.locator(".ml-lit").inner_text() == f"{ml.load().test.images[1, 20, 10]:02x}"


def test_editing_and_flipping_show_what_the_reader_makes_of_it(lab):
    explorer = lab.show("ByteExplorer(ml.mnist_file('test-images'))")
    press(explorer, "Flip the sizes' byte order")
    shows(explorer, "wrong byte order")
    press(explorer, "Undo all edits")
    shows(explorer, "A sound file")
    explorer.locator("[data-offset='6']").click()
    lab.page.keyboard.press("ArrowRight")
    explorer.get_by_label("Chosen byte").fill("11")
    lab.page.keyboard.press("Enter")
    shows(explorer, "10,001 records")
    press(explorer, "Go to the damage")
    shows(explorer, "Offset 7,840,016 is missing")


def test_the_dataset_browser_filters_zooms_and_maps(lab):
    names = "[f'<i>{digit}</i>' for digit in range(10)]"
    browser = lab.show(f"DatasetBrowser(ml.Dataset(data.test.images, data.test.labels, {names}))")
    browser.get_by_label("Class").select_option("3")
    shows(browser, "1,010 images of <i>3</i>")
    browser.locator(".ml-tile").first.focus()
    lab.page.keyboard.press("ArrowRight")
    lab.page.keyboard.press("Enter")
    shows(browser, "Image 30, labelled <i>3</i>")
    lab.point(browser.locator(".ml-picker"), 14.5 / 28, 6.5 / 28)
    shows(browser.locator(".ml-centre"), re.compile(f"^{ml.load().test.images[30, 6, 14]}$"))

    browser.get_by_label("Class").select_option("1")
    shows(browser, "Image 2, labelled <i>1</i>")
    browser.locator(".ml-map").click()
    shows(browser, re.compile(r"Image (?!2,)[\d,]+ labelled <i>1</i>"))
    assert browser.locator(".ml-peek").is_visible()


def test_the_stepper_goes_both_ways_and_a_nudge_checks_the_slope(lab):
    stepper = lab.show("BackpropagationStepper(relu=lambda x: x * (x > 0))")
    stepper.get_by_role("button", name="Next").focus()
    for _ in range(2):
        lab.page.keyboard.press("Enter")
    shows(stepper, "Worked out by your relu")
    for _ in range(8):
        press(stepper, "Next")
    edge = stepper.locator("[data-number='w1 0 0'] text")
    assert edge.count() == 2
    press(stepper, "Back")
    assert edge.count() == 1
    stepper.locator("[data-number='b2 1']").click()
    stepper.locator("[data-number='b2 1'].ml-chosen").wait_for()
    stepper.get_by_role("slider").fill("0.25")
    shows(stepper, re.compile(r"0\.25 ≈ .*just as backpropagation says", re.DOTALL))


@pytest.mark.skipif(IN_FIREFOX, reason="its driver sends a double-click as two single ones")
def test_a_double_click_keeps_a_nudge_once_and_the_change_is_that_of_the_losses_shown(lab):
    stepper = lab.show("stepper = BackpropagationStepper(); stepper")
    weight = "print(stepper._given['w1'][0, 0])"
    for delay in (0, 200) * 3:
        before = float(lab.python(weight))
        stepper.get_by_role("button", name="Keep the nudge").dblclick(delay=delay)
        lab.page.wait_for_timeout(500)  # Time in which a second nudge would be kept.
        assert float(lab.python(weight)) == pytest.approx(before + 0.1)
        line = re.search("real change:.*", stepper.inner_text())[0]
        new, old, change = map(float, re.findall(r"[\d.]+", line))
        assert abs(new - old) == pytest.approx(change, abs=1e-9)


def test_a_cell_of_the_confusion_matrix_opens(lab):
    explorer = lab.show("MistakeExplorer(model, data.test)")
    count = lab.python("print(ml.evaluate(model, data.test).confusion_matrix[4, 9])")
    press(explorer, f"4 read as 9: {count}")
    shows(explorer, f"{count} in all")
    captions = explorer.locator(".ml-tile").all_inner_texts()
    assert {caption.split("\n")[0] for caption in captions} == {"4 → 9"}
    confidences = [int(caption.split()[-1].rstrip("%")) for caption in captions]
    assert confidences == sorted(confidences, reverse=True)
