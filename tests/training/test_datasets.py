"""A model carries what it was trained on, and holds other data against that."""

import copy
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.errors import DataError
from tests.support import noise

pytestmark = pytest.mark.filterwarnings("error", "ignore:The pixels run from")

LOOKS = dict(zip(["cat", "dog", "fox", "owl"], noise(4, 4, 4), strict=True))


def animals(kinds, names=None):
    kinds = kinds.split()
    labels = np.arange(len(kinds)).repeat(4)
    return ml.Dataset([LOOKS[kinds[label]] for label in labels], labels, names or kinds)


def trained(data, epochs=3):
    model = ml.MLP([data.images[0].size, len(data.class_names)])
    ml.train(model, data, epochs, optimizer=ml.SGD(0.2))
    return model


@pytest.fixture
def zoo():
    return trained(animals("cat dog fox"), 40)


@pytest.fixture(scope="module")
def few(mnist):
    return mnist.train.sample(1500)


@pytest.fixture(scope="module")
def fresh(mnist):
    return mnist.test.sample(300)


@pytest.fixture(scope="module")
def reader(few):
    return trained(few)


@pytest.mark.parametrize(
    ("kinds", "names", "labels"),
    [
        ("dog fox", None, [1, 2]),
        ("fox cat dog", None, [2, 0, 1]),
        ("dog fox", ["DOG", "Fox"], [1, 2]),
        ("fox", ["fox", "owl", "a class with no examples", "emu"], [2]),
        ("cat dog", ["0", "1"], [0, 1]),
    ],
)
def test_classes_are_matched_by_name(zoo, kinds, names, labels):
    data = animals(kinds, names)
    result = ml.evaluate(zoo, data)
    assert (result.accuracy, result.class_names) == (1, ("cat", "dog", "fox"))
    assert result.data.labels[::4].tolist() == labels
    assert set(result.per_class) == set(kinds.split())
    assert data.labels[0] == 0


def test_further_training_keeps_the_names_and_their_outputs(zoo):
    history = ml.train(zoo, animals("dog fox"), 10, validation=animals("fox cat"))
    assert zoo.class_names == ("cat", "dog", "fox")
    assert zoo.predict([LOOKS["dog"], LOOKS["fox"]]).tolist() == [1, 2]
    assert history.validation_accuracy[0] == 1


@pytest.mark.parametrize("kinds", ["dog owl", "cat dog fox owl"])
def test_an_unknown_name_is_an_error_that_changes_nothing(zoo, kinds):
    for call in (ml.evaluate, ml.train):
        with pytest.raises(DataError, match="Its classes are cat, dog, fox"):
            call(zoo, animals(kinds))
    new = ml.MLP([16, 3])
    with pytest.raises(DataError, match="owl"):
        ml.train(new, animals("cat dog fox"), validation=animals(kinds))
    assert (new.image_shape, new.class_names) == (None, ("0", "1", "2"))


def test_numbers_are_names_too():
    numbered = trained(animals("cat dog fox", "012"), 40)
    assert ml.evaluate(numbered, animals("fox dog", "21")).accuracy == 1
    with pytest.raises(DataError, match="no class named dog, fox"):
        ml.evaluate(numbered, animals("dog fox"))
    with pytest.warns(UserWarning, match="in order: cat, dog, fox"):
        assert ml.evaluate(numbered, animals("cat dog fox")).accuracy == 1

    pair = trained(animals("cat dog", "73"), 40)
    assert ml.evaluate(pair, ml.Dataset([LOOKS["dog"], LOOKS["cat"]], [3, 7])).accuracy == 1
    with pytest.warns(UserWarning, match="count the model's classes"):
        assert ml.evaluate(pair, animals("cat dog", "01")).accuracy == 1


RANGES = {
    "0..16": (lambda x: (x / 255 * 16).round().astype("uint8"), (0, 16)),
    "0..16 as floats": (lambda x: (x / 255 * 16).round(), (0, 16)),
    "0 or 1": (lambda x: (x > 127).astype("uint8"), (0, 1)),
    "bool": (lambda x: x > 127, (0, 1)),
    "floats to 255": (lambda x: x.astype("float32"), (0, 255)),
    "16 bits": (lambda x: x.astype("uint16") * 257, (0, 65535)),
    "signed": (lambda x: (x.astype(int) - 128).astype("int8"), (-128, 127)),
    "-1..1": (lambda x: x / 127.5 - 1, (-1, 1)),
}


@pytest.mark.parametrize(("change", "expected"), RANGES.values(), ids=RANGES)
def test_another_range_is_kept_in_the_model(change, expected, few, fresh, reader, tmp_path):
    trained(ml.Dataset(change(few.images), few.labels)).save(tmp_path / "model")
    model, other = ml.MLP.load(tmp_path / "model"), ml.Dataset(change(fresh.images), fresh.labels)
    assert model.pixel_range == expected
    result = ml.evaluate(model, other)
    for same in (other.images, other.features(), other):
        np.testing.assert_allclose(model.predict_proba(same), result.probabilities, atol=1e-5)
    assert model.predict(other.images[0]) == result.predictions[0]
    usual = pytest.approx(ml.evaluate(reader, fresh).accuracy, abs=0.03)
    assert result.accuracy == usual
    assert ml.evaluate(model, fresh).accuracy == usual
    assert ml.evaluate(reader, other).accuracy == usual


def test_a_sample_that_falls_short_of_the_range_is_scaled_as_in_training():
    for images in (noise(20, 4, 4) % 17, noise(20, 4, 4) / 20 - 6):
        model = trained(ml.Dataset(images, np.arange(20) % 2))
        part = np.clip(images[:4], images.min() + 1, images.max() - 1)
        low, high = model.pixel_range
        np.testing.assert_allclose(
            ml.evaluate(model, ml.Dataset(part, [0, 1, 0, 1])).probabilities,
            model.predict_proba((part - low) / (high - low)),
            atol=1e-5,
        )


def test_further_training_keeps_what_the_first_run_recorded(few, reader):
    model = copy.copy(reader)
    ml.train(model, ml.Dataset((few.images > 127).astype("uint8"), few.labels), 1)
    assert model.pixel_range == (0, 255)
    assert ml.evaluate(model, few).accuracy > 0.85


def test_a_version_1_model_takes_pixels_as_they_are(fresh):
    model = ml.MLP.load(Path(__file__).parent.parent / "fixtures" / "model-version-1.safetensors")
    features = fresh.features("nhw") * 2 - 1
    with pytest.warns(UserWarning, match="centred"):
        result = ml.evaluate(model, ml.Dataset(features, fresh.labels))
    expected = model.forward(model.prepare(features.reshape(-1, 784))).argmax(axis=1)
    assert result.predictions.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x: (x / 255 - 0.5) / 0.5, "centred"),
        (lambda x: x / 255 - 0.1307, "centred"),
        (lambda x: x / 255 - x.mean(axis=0) / 255, "centred"),
        (lambda x: x / 255 / 255, "255 twice"),
        (lambda x: x[0] / 255 / 255, "255 twice"),
        (lambda x: x // 16, "smaller range"),
        (lambda x: 255 - x, "background is light"),
        (lambda x: x.transpose(0, 2, 1), "swapped"),
    ],
)
def test_inputs_unlike_the_models_get_a_warning(change, cause, reader, fresh):
    with pytest.warns(UserWarning, match=cause):
        reader.predict(change(fresh.images))


def test_standardised_inputs_are_not_taken_for_faint_bytes(reader, fresh):
    with pytest.raises(DataError, match="its own centring"):
        reader.predict((fresh.images / 255 - 0.1307) / 0.3081)


def test_ordinary_inputs_get_no_warning(reader, mnist, fresh):
    grain = np.random.default_rng(0).normal(0, 0.1, fresh.images.shape)
    assert (reader.predict(fresh.images / 255 + grain) == fresh.labels).mean() > 0.75
    one_class = [mnist.test.images[mnist.test.labels == label] for label in range(10)]
    for images in (*one_class, *fresh.images, fresh.images // 2, np.zeros(784), noise(9, 784)):
        reader.predict(images)


def test_pictures_prepared_another_way_get_a_warning():
    prepared, plain = animals("cat dog"), animals("cat dog")
    prepared.preparation, plain.preparation = "digit", "grey"
    with pytest.warns(UserWarning, match="Load them with it"):
        ml.evaluate(trained(prepared), plain)
    with pytest.warns(UserWarning, match="Load them without it"):
        ml.train(trained(plain), prepared)


def test_a_stray_label_costs_one_table_of_probabilities():
    with pytest.warns(UserWarning, match="9,996 of the 10,000 classes"):
        data = ml.Dataset(noise(1200, 2, 2), [9999, *range(3), *[0] * 1196])
    model = ml.MLP([4, 10_000])
    tracemalloc.start()
    result = ml.evaluate(model, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * result.probabilities.nbytes
