"""The browser's Python: its compiled loops, its files, and the widgets."""

import io
from pathlib import Path

import pytest

from tools.browser import press
from tools.pictures import hairline_seven

pytestmark = pytest.mark.lite
PROPERTIES = Path(__file__).with_name("properties.py").read_text()
CONTENTS = "jupyterapp.serviceManager.contents"
WIDGETS = "byte-explorer dataset-browser training-dashboard backpropagation-stepper"
WIDGETS += " decision-boundary drawing-pad mistake-explorer"


@pytest.fixture(scope="module")
def trained(lasting_visit):
    code = "data = ml.load(); model = ml.MLP([784, 64, 10]); ml.train(model, data.train, threads=2)"
    assert lasting_visit.python(f"{code};") == ""


@pytest.mark.parametrize("name", WIDGETS.split())
def test_every_widget_can_be_used(lab, trained, name):
    from tools.screenshots import SCENES

    assert SCENES[name](lab).locator(".ml-bad:visible").count() == 0


def test_a_photo_is_read_from_a_file_and_on_the_pad(lab, trained):
    hairline_seven(600).convert("RGB").save(photo := io.BytesIO(), "JPEG")
    upload = {"name": "seven.jpg", "mimeType": "image/jpeg", "buffer": photo.getvalue()}
    with lab.page.expect_file_chooser() as chooser:
        lab.page.get_by_role("button", name="Upload Files").click()
    chooser.value.set_files(upload)
    lab.page.locator(".jp-ImageViewer").wait_for()
    lab.page.evaluate("jupyterapp.shell.currentWidget.close()")
    lab.wait_for("01_bytes")
    assert lab.python("print(model.predict(ml.prepare_digit('seven.jpg')))") == "[7]"
    pad = lab.show("DrawingPad(model, remember=True)")
    pad.locator("input[type=file]").set_input_files(upload)
    pad.get_by_label("Answer", exact=True).get_by_text("7").wait_for()
    pad.get_by_label("Label").select_option("7")
    press(pad, "Keep")
    pad.get_by_text("1 kept").wait_for()
    lab.show("DrawingPad(model, remember=True)").get_by_text("1 kept").wait_for()


def test_a_model_is_saved_and_a_deleted_file_is_missed(lab, trained):
    same = "print((ml.MLP.load('mine.safetensors').parameters == model.parameters).all())"
    assert lab.python(f"model.save('mine.safetensors'); {same}") == "True"
    assert lab.python(f"model.parameters += 1; model.save('mine.safetensors'); {same}") == "True"
    lab.page.evaluate(f"{CONTENTS}.delete('mine.safetensors')")
    assert lab.python("import os; print(os.path.exists('mine.safetensors'))") == "False"


def test_pictures_are_written_and_read(lab):
    code = """import io, matplotlib.figure, PIL.Image
matplotlib.figure.Figure().subplots().figure.savefig(io.BytesIO(), format="svg")
for kind in ("PNG", "JPEG", "BMP", "GIF"):
    PIL.Image.new("L", (9, 9), 200).save(file := io.BytesIO(), kind)
    print(PIL.Image.open(file).convert("L").getpixel((4, 4)), end=" ")"""
    assert lab.python(code) == "200 200 200 200"


def test_what_a_browser_cannot_do_is_refused_with_the_reason(lab):
    assert "may not download fashion-mnist" in lab.python("ml.load('fashion-mnist')")


@pytest.mark.parametrize("build", ["relaxed_simd", "plain_simd"])
def test_the_products_are_numpys(lab, build):
    assert lab.python(f"import {build}.products\n{PROPERTIES}") == ""
    for name, examples in {
        "whole_numbers_multiply_exactly": 250,
        "fractions_differ_only_by_rounding": 100,
        "infinity_spoils_only_its_own_row_and_column": 50,
        "dot_is_as_it_was": 500,
        "a_product_may_overwrite_its_own_operand": 10,
    }.items():
        assert lab.python(f"print(hold({name!r}, {examples}))") == "It holds.", name


@pytest.mark.parametrize(
    "name",
    [
        "arithmetic_gives_the_same_bits",
        "a_mask_multiplies_as_its_numbers_would",
        "running_totals_are_as_they_were",
    ],
)
def test_the_arithmetic_is_numpys(lab, name):
    assert lab.python(f"{PROPERTIES}\nprint(hold({name!r}, 1500))") == "It holds."
