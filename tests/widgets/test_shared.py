import io
import re
import statistics
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import mnistlab as ml
from mnistlab.widgets.base import describe
from mnistlab.widgets.classifier import Classifier
from tests.support import idx_bytes
from tests.widgets.support import ask, stripes

MAKERS = {
    "BackpropagationStepper": lambda: (),
    "ByteExplorer": lambda: (idx_bytes(stripes().images),),
    "DatasetBrowser": lambda: (stripes(),),
    "DecisionBoundary": lambda: (),
    "DrawingPad": lambda: (ml.MLP([784, 8, 10]),),
    "MistakeExplorer": lambda: (ml.MLP([54, 3]), stripes()),
    "TrainingDashboard": lambda: (stripes(),),
}
each_widget = pytest.mark.parametrize("name", ml.widgets.__all__)


def make(name):
    return getattr(ml.widgets, name)(*MAKERS[name]())


@each_widget
def test_static_viewers_get_a_fixed_text_and_a_real_picture(name):
    from matplotlib.figure import Figure

    widget = make(name)
    widget._draw_still(Figure())  # Displaying would turn a failure here into a picture of it.
    bundle, _ = widget._repr_mimebundle_()
    assert bundle["text/plain"] == name
    assert np.asarray(Image.open(io.BytesIO(bundle["image/png"]))).std() > 10


@each_widget
def test_a_joined_script_stands_alone_and_writes_no_markup(name):
    widget = make(name)
    names = re.findall(r"^(?:export )?(?:async )?(?:const|function) (\w+)", widget._esm, re.M)
    assert Counter(names).most_common(1)[0][1] == 1
    assert not re.search(r"^import |innerHTML|insertAdjacentHTML", widget._esm, re.M)
    addresses = set(re.findall(r"https?://[^\"]+", widget._esm + widget._css))
    assert addresses == {"http://www.w3.org/2000/svg"}  # A name, which is never fetched.


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ([[0.25, 0.75]], [0.25, 0.75]),
        ([[0.0, np.log(3)]], [0.25, 0.75]),
        ([[2000.0, 0.0]], [1, 0]),
        ([1], [0, 1]),
    ],
)
def test_a_function_may_return_probabilities_scores_or_classes(returned, expected):
    found = Classifier(lambda images: returned).probabilities(np.zeros((1, 2, 2)))
    np.testing.assert_allclose(found, [expected])


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (None, "NoneType"),
        (np.ones(10), r"shape \(10,\)"),
        ([[np.nan, 1]], "NaN"),
        ([0.5], "not classes"),
        ("seven", "str"),
        ((np.ones((1, 10)), [(np.ones((1, 4)), np.ones((1, 10)))]), "`return logits`"),
        ([[1, 2], [3]], "different lengths"),
    ],
)
def test_anything_else_is_refused_by_name(returned, cause):
    with pytest.raises(ml.MnistlabError, match=cause):
        Classifier(lambda images: returned).probabilities(np.zeros((1, 2, 2)))


def test_a_message_quotes_the_learners_lines_and_none_of_pythons():
    assert "\n" not in ask(make("DecisionBoundary"), "widen", layer=0, by=9)
    with pytest.raises(statistics.StatisticsError) as caught:
        statistics.mean([])
    _, own_line = describe(caught.value).splitlines()
    assert own_line.endswith(": statistics.mean([])")


def test_a_network_answers_as_itself_and_its_training_is_not_disturbed(backend):
    model, images = ml.MLP([54, 5, 3], dropout=0.5, backend=backend), stripes().images
    expected, remembered = model.predict_proba(images), model.layers[0].x
    np.testing.assert_allclose(Classifier(model).probabilities(images), expected, atol=1e-6)
    assert model.layers[0].x is remembered


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("ByteExplorer", ["no-such-file"], "There is no file"),
        ("ByteExplorer", [b"", "parse_idx"], "reader must be a function"),
        ("DatasetBrowser", [np.zeros((2, 3, 3))], "Expected a Dataset"),
        ("DatasetBrowser", [stripes().subset(slice(0))], "no examples"),
        ("DrawingPad", ["model"], "must be a function"),
        ("DrawingPad", [ml.MLP([54, 3])], "not a square"),
        ("MistakeExplorer", [ml.MLP([784, 3]), stripes()], "784 pixels"),
        ("MistakeExplorer", [ml.MLP([54, 2]), stripes()], "2 outputs"),
        ("TrainingDashboard", [stripes(), ml.Dataset(np.zeros((1, 2, 2)), [0])], "(6, 9)|6 x 9"),
        ("BackpropagationStepper", [(784, 10)], "2 to 4 sizes"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(name, arguments, cause):
    with pytest.raises(ml.MnistlabError, match=cause):
        getattr(ml.widgets, name)(*arguments)
