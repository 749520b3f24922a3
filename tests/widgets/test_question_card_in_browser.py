import pytest

from tests.widgets.support import shows

pytestmark = pytest.mark.browser
SETUP = """
from pathlib import Path
from mnistlab.questions import pose, record
from mnistlab.questions.marking import right_reply
def kept(name): print([it.right for it in record.attempts_in(Path()).get(name, [])])
"""


def test_a_number_is_answered_by_keyboard_and_a_miss_is_named(lab):
    card = lab.show('ml.ask("one_neuron_votes", seed=3)')
    slip = lab.python('print(pose("one_neuron_votes", 3).misconceptions[0].answer)')
    assert "Adding the bias makes" not in lab.page.content()
    card.get_by_label("Your answer").focus()
    lab.page.keyboard.type("about a dozen\n")  # These are also JupyterLab's shortcuts.
    shows(card, "one number")
    assert lab.python('kept("one_neuron_votes")') == "[]"

    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.type(f"{slip}\n\n")
    shows(card, "(bias left out)")
    assert lab.python('kept("one_neuron_votes")') == "[False]"


def test_a_review_brings_a_miss_back_until_it_is_right(lab):
    lab.python('ml.ask("steps_in_an_epoch", seed=0, answer=999)')
    lab.python("import secrets; secrets.randbelow = lambda _, seeds=iter(range(99)): next(seeds)")
    card = lab.show('ml.review("bytes_as_a_picture")').first
    letter = lab.python('print(right_reply(pose("bytes_as_a_picture", 1)))')
    assert card.locator("img").count() == 4
    lab.page.locator(".ml-widget").nth(1).wait_for()
    card.get_by_role("button", name=letter, exact=True).press("Enter")
    shows(card, f"{letter} is right")
    lab.page.keyboard.press("Tab")
    lab.page.keyboard.press("Enter")
    shows(card, "You got this right on")
    assert lab.python('kept("bytes_as_a_picture")') == "[True]"


def test_once_the_kernel_has_gone_the_question_says_how_to_answer_without_a_box(lab):
    lab.show('ml.ask("which_way_is_down", seed=8)')
    lab.relaunch()
    shows(lab.page.locator(".ml-stand-by:visible"), 'ml.ask("which_way_is_down", seed=8')
