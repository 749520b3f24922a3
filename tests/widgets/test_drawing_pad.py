import io

import numpy as np
import pytest
from PIL import Image

import mnistlab as ml
from mnistlab.handwriting.masks import patches
from mnistlab.widgets import DrawingPad
from mnistlab.widgets.classifier import Classifier
from mnistlab.widgets.drawing_pad import evidence
from tests.widgets.support import ask, pixels, reply, stripes
from tools.pages import joined, with_a_fine_pen
from tools.pictures import enlarge

CORNER = np.zeros((140, 140), np.uint8)
CORNER[10:60, 10:20] = CORNER[50:60, 10:45] = 255  # An L, far from the middle.


def draw(pad, ink=CORNER, finished=True):
    return ask(pad, "draw", ink.tobytes(), side=140, finished=finished)


def top_or_bottom(images):
    halves = images.reshape(len(images), 2, -1) / 255
    return halves.sum(axis=2)


def test_the_function_sees_the_drawing_prepared_or_merely_shrunk():
    seen = []

    def look(images):
        seen.append(images[0])
        return top_or_bottom(images)

    draw(DrawingPad(look), finished=False)
    draw(DrawingPad(look, prepare=False), finished=False)
    np.testing.assert_array_equal(seen[0], ml.prepare_digit(CORNER))
    np.testing.assert_array_equal(seen[1], CORNER[::5, ::5])


def test_a_blank_pad_has_no_answer_and_nothing_to_keep():
    pad = DrawingPad(top_or_bottom)
    draw(pad)
    assert draw(pad, 0 * CORNER) is None
    assert pad._reading is None
    assert "nothing to keep" in ask(pad, "keep", label=1)


def test_a_drawing_is_kept_once():
    pad = DrawingPad(top_or_bottom)
    draw(pad)
    assert ask(pad, "keep", label=1) is None
    assert "nothing to keep" in ask(pad, "keep", label=1)


def test_digits_in_a_row_are_read_in_order_and_not_kept_as_one():
    ink = np.zeros((140, 140), np.uint8)
    ink[40:100, 15:23] = ink[40:100, 60:68] = ink[40:100, 115:123] = 255
    ink[92:100, 15:45] = ink[70:78, 15:45] = ink[70:100, 37:45] = ink[40:48, 95:123] = 255  # 617.

    def by_shape(images):
        widths, tops = images.any(axis=1).sum(axis=1), images[:, :8].any(axis=1).sum(axis=1)
        return np.where(widths < 6, 1, np.where(tops > 6, 7, 6))

    pad = DrawingPad(by_shape)
    draw(pad, ink)
    assert (pad._reading["answers"], pad._notes) == ([6, 1, 7], [])
    assert "looks like 3 digits" in ask(pad, "keep", label=4)


def number_on_the_pad(mnist, gap):
    """42, with this many pixels between its digits."""
    four, two = (enlarge(mnist.test.images[number], 70) for number in (4, 1))
    four, two = (ink[:, ink.max(axis=0) > 200] for ink in (four, two))
    ink = np.zeros((140, 140), np.uint8)
    ink[35:105, 15:][:, : four.shape[1]] = four
    place = ink[35:105, 15 + four.shape[1] + gap :][:, : two.shape[1]]
    np.maximum(place, two, out=place)
    return ink


@pytest.mark.parametrize("prepare", [True, False])
@pytest.mark.parametrize("gap", [12, -4, -10])
def test_a_number_is_never_kept_as_a_digit(prepare, gap, mnist):
    pad = DrawingPad(top_or_bottom, prepare=prepare)
    draw(pad, number_on_the_pad(mnist, gap))
    assert "a label is for one" in ask(pad, "keep", label=1)
    assert pad.drawings == []


def test_no_71_that_touches_is_kept_as_a_7(mnist):
    pad, generator = DrawingPad(top_or_bottom), np.random.default_rng(0)
    sevens, ones = (mnist.test.images[mnist.test.labels == digit][:12] for digit in (7, 1))
    for pair in zip(sevens, ones, strict=True):
        ink = joined(*(with_a_fine_pen(image, 70, generator, 7) for image in pair))
        draw(pad, np.pad(ink, [(10, 130 - len(ink)), (5, 135 - ink.shape[1])]))
        assert "a label is for one" in ask(pad, "keep", label=7)


def test_unprepared_digits_are_shown_one_at_a_time_where_they_were_drawn(mnist):
    pad = DrawingPad(lambda images: images.reshape(-1, 28, 2, 14).mean(axis=(1, 3)), prepare=False)
    draw(pad, number_on_the_pad(mnist, 12))
    assert (pad._reading["answers"], pad._reading["rows"]) == ([0, 1], [[True, True]])


def test_a_doubtful_drawing_gets_its_warning_when_the_pen_lifts(mnist):
    ink, pad = np.zeros((140, 140), np.uint8), DrawingPad(top_or_bottom)
    ink[50:90, 10:18] = ink[82:90, 10:130] = 255
    draw(pad, ink, finished=False)
    assert pad._notes == []
    draw(pad, ink)
    assert "unlike any digit" in pad._notes[0]
    assert pad._reading["rows"] == [[False]]
    draw(pad, enlarge(mnist.test.images[0], 140))
    assert pad._notes == []


@pytest.mark.parametrize(
    ("stored_as", "preparation"),
    [(lambda ink: 255 - ink, "grey"), (lambda ink: ink.astype(np.int16) * 16, "")],
)
@pytest.mark.filterwarnings("ignore:The pixels run from")
def test_a_model_is_shown_what_it_was_trained_on(stored_as, preparation, tmp_path):
    images = np.zeros((40, 28, 28), np.uint8)
    images[::2, 4:10, 6:22] = images[1::2, 18:24, 6:22] = 255
    data = ml.Dataset(stored_as(images), np.arange(40) % 2, ["high", "low"])
    data.preparation = preparation
    model = ml.MLP([784, 2])
    ml.train(model, data, epochs=5)
    pad = DrawingPad(model, prepare=bool(preparation))  # A "grey" model's pad unticks it itself.
    draw(pad, images[1].repeat(5, axis=0).repeat(5, axis=1))
    expected = model.predict_proba(data.images[1])[0]
    np.testing.assert_allclose([share for _, share in pad._reading["bars"]], expected, atol=1e-5)
    assert bool(pad._notes) == bool(preparation)
    ask(pad, "keep", label=1)
    saved = ml.load(pad.save(tmp_path / "saved")).train
    assert saved.class_names[saved.labels[0]] == "low"


def test_both_kinds_of_evidence_find_the_ink_that_decides(backend):
    image = np.zeros((28, 28), np.uint8)
    image[3:6, 5:20] = image[20:22, 5:9] = 255
    model = ml.MLP([784, 2], backend=backend)
    model.linear_layers[0].weights = np.eye(2).repeat(392, axis=0)  # The same rule as a network.
    expected = np.sign(image * np.where(np.arange(28) < 14, 1, -1)[:, None])
    np.testing.assert_array_equal(np.sign(evidence.by_slopes(model, image, 0)), expected)
    occluded = evidence.by_occlusion(Classifier(top_or_bottom), image, 0)
    np.testing.assert_array_equal(np.sign(occluded), expected)


def test_a_network_shows_each_hidden_layer():
    model = ml.MLP([784, 40, 7, 10])
    pad = DrawingPad(model)
    draw(pad)
    first, second = pad._reading["hidden"]
    assert (first["units"], second["units"]) == (40, 7)
    sums = ml.prepare_digit(CORNER).ravel() / 255 @ model.linear_layers[0].weights
    expected = 255 * np.maximum(sums, 0) / sums.max()
    np.testing.assert_allclose(pixels(first).ravel()[:40], expected, atol=1)


def test_a_model_of_other_images_brings_its_shape_and_names():
    model = ml.MLP([54, 3])
    ml.train(model, stripes(), epochs=1)
    pad = DrawingPad(model)
    assert draw(pad) is None
    assert pixels(pad._reading["seen"]).shape == (6, 9)
    assert pad._classes == list(stripes().class_names)


def test_a_photo_is_prepared_and_a_bad_one_is_named():
    pad, file = DrawingPad(top_or_bottom, prepare=False), io.BytesIO()
    Image.fromarray(255 - CORNER).save(file, "PNG")
    ask(pad, "photo", file.getvalue(), name="l.png")
    np.testing.assert_array_equal(pixels(pad._reading["seen"]), ml.prepare_digit(255 - CORNER))
    assert "notes.txt is damaged" in ask(pad, "photo", b"hello", name="notes.txt")
    assert pad._reading is None


def test_kept_drawings_are_saved_beside_earlier_ones_never_over_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pad = DrawingPad(top_or_bottom)
    with pytest.raises(ml.MnistlabError, match="nothing to save"):
        pad.save()
    for label in (4, 9):
        draw(pad)
        ask(pad, "keep", label=label)
        news = reply(pad, "save")["news"]
    assert "my-digits-2" in news
    assert ml.load("my-digits").train.labels.tolist() == [4]
    saved = ml.load("my-digits-2").train
    assert saved.labels.tolist() == [4, 9]
    np.testing.assert_array_equal(saved.images, [image for image, _ in pad.drawings])
    ask(pad, "remove")
    [(image, label)] = pad.drawings
    assert (image.dtype, image.shape, label) == (np.uint8, (28, 28), 4)


def test_separate_strokes_are_one_symbol_with_or_without_a_classifier():
    face = np.zeros((140, 140), np.uint8)
    face[20:28, 10:18] = face[20:28, 82:90] = face[70:78, 10:90] = 255
    names = ["high", "low"]
    for pad in DrawingPad(symbols=names), DrawingPad(top_or_bottom, symbols=names):
        assert draw(pad, face) is None
        assert pad._notes == []
        assert ask(pad, "keep", label=1) is None
        [(image, _)] = pad.drawings
        assert len(patches(image > 100)) == 3
        assert image.any(axis=0).sum() == 20


def test_a_symbol_is_prepared_as_a_digit_is():
    pad = DrawingPad(symbols=["L", "T"])
    draw(pad)
    np.testing.assert_array_equal(pixels(pad._reading["seen"]), ml.prepare_digit(CORNER))


@pytest.mark.parametrize("symbols", ["star, moon", ["a", "a"], ["a", " "], ["a", "b" * 17]])
def test_names_that_cannot_tell_symbols_apart_are_refused(symbols):
    with pytest.raises(ml.MnistlabError, match="list of names that all differ"):
        DrawingPad(symbols=symbols)
