import json
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

import mnistlab as ml
from mnistlab.errors import DataError, LimitError, SettingError
from mnistlab.widgets.own_network import own_network
from tests.keepsakes.support import logits_of, random_layers
from tests.support import noise
from tests.workbook.support import answer

NAMES = ["star", "moon", "fish"]


def page(network, **options):
    ml.save_page(network, "page.html", **options)
    return BeautifulSoup(Path("page.html").read_text(encoding="utf-8"), "html.parser")


def test_the_largest_network_of_the_lessons_fits_in_two_megabytes():
    page(ml.MLP([784, 256, 128, 10]))
    assert Path("page.html").stat().st_size < 2_000_000


def test_digits_are_scored_on_mnists_test_images(mnist, capsys):
    layers = random_layers(784, 16, 10)
    right = (logits_of(layers, mnist.test.images).argmax(axis=1) == mnist.test.labels).sum()
    assert f"{right:,} of MNIST's 10,000" in page(layers).find(id="score").text
    line = f"Saved page.html. It scores ≈ {right / 10_000:.1%}. Open it in a browser, or send it"
    assert capsys.readouterr() == (f"{line} to a friend.\n", "")


@pytest.mark.parametrize(("outputs", "names"), [(3, NAMES), (3, ()), (10, list("abcdefghij"))])
def test_other_classes_have_no_score_without_a_test(outputs, names, capsys):
    assert page(random_layers(784, outputs), class_names=names).find(id="score") is None
    assert "scores" not in capsys.readouterr().out


@pytest.mark.parametrize("by_name", [False, True])
def test_a_tests_labels_may_be_numbers_or_names_in_any_order(by_name):
    layers, images = random_layers(784, 8, 3), noise(12, 28, 28)
    labels = logits_of(layers, images).argmax(axis=1)
    labels[:3] = (labels[:3] + 1) % 3
    test = ml.Dataset(images, [NAMES[it] for it in labels] if by_name else labels)
    assert "9 of 12 test" in page(layers, class_names=NAMES, test=test).find(id="score").text


def test_only_their_own_code_is_shown(folder, run):
    assert page(random_layers(784, 3)).find(id="code") is None
    linear = 'def linear(x, w, b):\n    return b + x.dot(w)  # <b>mine</b> & "good"'
    forward = "def forward(layers, x):\n    return 'wrong'"
    relu = "def relu(x):\n    return x * (x > 0)"
    answer(folder, "linear", linear)
    run(relu, "ml.check(relu)", forward, "ml.check(forward)")
    assert {it.text for it in page(random_layers(784, 3)).select("#code pre")} == {relu, linear}


def test_no_path_or_user_name_is_given_away(folder, run, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/campus/year1/kestrel"))
    places = r"/home/kestrel/a /Users/kestrel C:\Users\kestrel\a " + str(Path.home())
    run(f"def relu(x):\n    return np.maximum(x, 0)  # {places}", "ml.check(relu)")
    answer(folder, "linear").rename("04_scores_and_loss-kestrel.ipynb")
    shown = page(random_layers(784, 3))
    assert len(shown.select("#code pre")) == 2
    assert [it for it in ("kestrel", folder.parent.name) if it in str(shown)] == []


def test_names_and_titles_stay_text():
    names = ["</script><i>", "a & b", "<!--"]
    shown = page(random_layers(784, 3), class_names=names, title="<i>Mine</i>")
    assert (shown.h1.text, shown.i) == ("<i>Mine</i>", None)
    assert json.loads(shown.find(id="network").text)["names"] == names


def test_the_model_is_left_as_it_was():
    model = ml.MLP([784, 3])
    page(model, class_names=NAMES)
    assert model.class_names == ("0", "1", "2")


def photographed():
    model = ml.MLP([784, 3])
    model.preparation = "grey"
    return model


def doubling():
    return own_network(lambda layers, x: (2 * x @ layers[0][0], None), None)([784, 3])


@pytest.mark.parametrize(
    ("network", "error", "words"),
    [
        (len, SettingError, "not from builtin_function"),
        (np.zeros((784, 10)), SettingError, "not from ndarray"),
        ([], SettingError, "not from an empty list"),
        ([np.zeros((784, 10)), np.zeros(10)], DataError, r"Layer 1 is not a \(weights, bias\)"),
        ([([[1, 2], [3]], [1, 2])], DataError, "rows that are all of one length"),
        ([(np.zeros((784, 10)), np.zeros(9))], DataError, r"a bias of shape \(9,\)"),
        (random_layers(784, 5) + random_layers(6, 3), DataError, "takes 6 inputs, but layer 1"),
        (random_layers(64, 10), DataError, "takes 64 inputs, but the pad gives"),
        (ml.MLP([64, 10]), DataError, "takes 64 inputs"),
        ([(np.full((784, 2), np.nan), np.zeros(2))], DataError, "NaN"),
        ([(np.zeros((784, 2)), np.full(2, 1e200))], DataError, "blew up"),
        ([(np.zeros((784, 3000)), np.zeros(3000))], LimitError, "2,355,000 parameters"),
        (photographed(), DataError, "pictures of another kind"),
        (doubling(), DataError, "other scores than its layers"),
    ],
)
def test_a_network_that_a_page_cannot_run_is_refused(network, error, words, tmp_path):
    with pytest.raises(error, match=words):
        page(network)
    assert list(tmp_path.iterdir()) == []


def test_names_and_tests_that_do_not_fit_are_refused(mnist):
    for options, words in [
        ({"class_names": NAMES[:2]}, "needs 3 class_names, not 2"),
        ({"test": mnist.test}, "the model has 3 outputs"),
        ({"test": mnist.test[:0]}, "empty|no examples"),
        ({"test": (mnist.test.images, mnist.test.labels)}, "Dataset"),
    ]:
        with pytest.raises(ml.MnistlabError, match=words):
            page(random_layers(784, 3), **options)
