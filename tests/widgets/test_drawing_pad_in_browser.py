"""Collecting symbols and tidying the kept drawings, in the real JupyterLab."""

import pytest

from tests.widgets.support import reads, shows
from tools.browser import press

pytestmark = pytest.mark.browser

EQUALS = [[(0.2, 0.35), (0.8, 0.35)], [(0.2, 0.65), (0.8, 0.65)]]


def labels(lab):
    return lab.python("print(*[label for _, label in pad.drawings])")


def test_a_symbol_of_two_strokes_is_collected_and_then_read(lab):
    pad = lab.show("pad = DrawingPad(symbols=['<b>', '='], remember=True); pad")
    for stroke in EQUALS:
        lab.draw(pad, stroke)
    pad.get_by_label("Label").select_option("=")
    press(pad, "Keep")
    shows(pad, "<b> (0), = (1)")

    pad = lab.show("DrawingPad(lambda it: [0] * len(it), symbols=['=', '<b>'], remember=True)")
    shows(pad, "= (1), <b> (0)")
    for stroke in EQUALS:
        lab.draw(pad, stroke)
    reads(pad, "=")


def test_any_drawing_is_relabelled_or_removed_by_keyboard_or_mouse(lab):
    lab.python(
        "ml.write_idx('my-images-1.idx', ml.load().test.images[:14])\n"
        "ml.write_idx('my-labels-1.idx', np.zeros(14, 'uint8'))"
    )
    pad = lab.show("pad = DrawingPad(remember=True); pad")
    pad.get_by_label("Label").focus()
    for key in ["7", "Tab", "Tab", "Tab", "Tab", "Home", "ArrowRight", "Tab", "Tab", "Enter"]:
        lab.page.keyboard.press(key)
    pad.get_by_title("Drawing 2 of 14: 7").wait_for()
    for key in ["Shift+Tab", "Shift+Tab", "ArrowLeft", "Tab", "Tab", "Tab", "Enter"]:
        lab.page.keyboard.press(key)
    shows(pad, "13 kept")
    assert labels(lab) == "7" + " 0" * 12

    pad.get_by_title("Drawing 3 of 13").click()
    press(pad, "Relabel as 7")
    pad.get_by_title("Drawing 3 of 13: 7").wait_for()
    press(pad, "Later drawings")
    pad.get_by_title("Drawing 13 of 13").wait_for()


def test_a_tap_makes_a_dot(lab):
    pad = lab.show("DrawingPad(lambda it: [int(it.any())], symbols=['blank', 'dot'])")
    lab.draw(pad, [(0.5, 0.5)])
    reads(pad, "dot")
