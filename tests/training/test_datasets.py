"""A model carries what it was trained on, and holds other data against that."""

import copy
import tracemalloc
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.errors import DataError
from mnistlab.handwriting.model_input import preparation_for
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
    with pytest.raises(DataError, match=r"set model\.class_names"):
        ml.evaluate(numbered, animals("cat dog fox"))

    pair = trained(animals("cat dog", "73"), 40)
    assert ml.evaluate(pair, ml.Dataset([LOOKS["dog"], LOOKS["cat"]], [3, 7])).accuracy == 1
    with pytest.raises(DataError, match="no class named 0, 1"):
        ml.evaluate(pair, animals("cat dog", "01"))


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
    for same in (other.images, other.images.tolist(), other):
        np.testing.assert_allclose(model.predict_proba(same), result.probabilities, atol=1e-5)
    assert model.predict(other.images[0]) == result.predictions[0]
    usual = pytest.approx(ml.evaluate(reader, fresh).accuracy, abs=0.03)
    assert result.accuracy == usual
    assert ml.evaluate(model, fresh).accuracy == usual
    if other.images.dtype != bool:
        with pytest.raises(DataError, match="pixel_range="):
            ml.evaluate(reader, other)
    other.pixel_range = expected
    assert ml.evaluate(reader, other).accuracy == usual
    try:  # Features are read as such, or else refused where the model's own floats are not.
        assert model.predict(other.features()).tolist() == result.predictions.tolist()
    except DataError:
        assert other.images.dtype.kind == "f"


def test_a_sample_that_falls_short_of_the_range_is_scaled_as_in_training():
    for images in (noise(20, 4, 4) % 17, noise(20, 4, 4) / 20 - 6):
        model = trained(ml.Dataset(images, np.arange(20) % 2))
        part = np.clip(images[:4], images.min() + 1, images.max() - 1)
        low, high = model.pixel_range
        np.testing.assert_allclose(
            ml.evaluate(model, ml.Dataset(part, [0, 1, 0, 1])).probabilities,
            ml.nn.softmax(model.forward(model.prepare((part.reshape(4, -1) - low) / (high - low)))),
            atol=1e-5,
        )


def test_further_training_keeps_what_the_first_run_recorded(few, reader):
    model = copy.copy(reader)
    ml.train(model, ml.Dataset(few.images // 16, few.labels, pixel_range=(0, 15)), 1)
    assert model.pixel_range == (0, 255)
    assert ml.evaluate(model, few).accuracy > 0.85


def test_a_version_1_model_reads_pixels_by_their_type_and_pictures_as_digits(fresh):
    model = ml.MLP.load(Path(__file__).parent.parent / "fixtures" / "model-version-1.safetensors")
    expected = model.forward(model.prepare(fresh.features())).argmax(axis=1).tolist()
    for images in (fresh.images, fresh.features()):
        assert model.predict(images).tolist() == expected
    model.input_mean += 0.1  # Such edges would make a later model take pictures as they are.
    assert preparation_for(model) == "digit"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x: 150 - x // 2, "background is light"),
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


@pytest.mark.parametrize(("mean", "spread"), [(0.1307, 0.3081), (0.5, 0.5), (0.1307, 1)])
def test_standardised_inputs_are_refused(mean, spread, reader, fresh):
    with pytest.raises(DataError, match="its own centring"):
        reader.predict((fresh.images / 255 - mean) / spread)


def test_ordinary_inputs_get_no_warning(reader, mnist, fresh):
    grain = np.random.default_rng(0).normal(0, 0.1, fresh.images.shape)
    assert (reader.predict(fresh.images / 255 + grain) == fresh.labels).mean() > 0.75
    one_class = [mnist.test.images[mnist.test.labels == label] for label in range(10)]
    for images in (*one_class, *fresh.images, fresh.images // 2, np.zeros(784)):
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


@pytest.fixture
def unwarned():
    warnings.filterwarnings("ignore", "These images are unlike")


def true_accuracy(model, features, labels):
    scores = model.forward(model.prepare(features.reshape(len(labels), -1)))
    return np.mean(scores.argmax(axis=1) == labels)


@pytest.mark.usefixtures("unwarned")
@pytest.mark.parametrize("declared", [None, (0, 1)])
@pytest.mark.parametrize("spread", [0.3, 1.0])
def test_a_noisy_or_dimmed_test_set_gets_its_true_score(spread, declared, reader, fresh):
    noisy = fresh.features() + np.random.default_rng(0).normal(0, spread, (len(fresh), 784))
    result = ml.evaluate(reader, ml.Dataset(noisy, fresh.labels, pixel_range=declared))
    assert result.accuracy == true_accuracy(reader, noisy, fresh.labels) > 0.3
    dimmed = fresh[:]
    dimmed.images = dimmed.images * 0.2
    truth = true_accuracy(reader, fresh.features() * 0.2, fresh.labels)
    assert ml.evaluate(reader, dimmed).accuracy == truth < 0.7


KINDS = [("uint8", 255), ("uint8", 16), ("uint16", 4095), ("int64", 1000), ("float32", 255)]
KINDS += [("float32", 1), ("float64", 16)]


@pytest.mark.usefixtures("unwarned")
@pytest.mark.parametrize("seed", range(40))
def test_an_images_scores_do_not_depend_on_the_others_and_evaluate_agrees(seed, tmp_path):
    generator = np.random.default_rng(seed)
    dtype, white = KINDS[seed % len(KINDS)]
    labels, brightness = np.arange(12) % 3, generator.choice([0.03, 0.2, 1], (12, 1, 1))
    images = (generator.random((12, 4, 4)) * brightness * white).astype(dtype)
    trained(ml.Dataset(images, labels, pixel_range=(0, white))).save(tmp_path / "model")
    model = ml.MLP.load(tmp_path / "model")
    truth, answered = model.forward(model.prepare(images.reshape(12, -1) / white)), 0
    for some in [*np.arange(12)[:, None], *(generator.permutation(12)[:n] for n in (2, 5, 12))]:
        with suppress(DataError):  # Values may cause a refusal, and never another answer.
            np.testing.assert_allclose(model.logits(images[some]), truth[some], atol=1e-5)
            result = ml.evaluate(model, ml.Dataset(images[some], labels[some]))
            assert result.predictions.tolist() == model.predict(images[some]).tolist()
            answered += 1
    assert answered >= (15 if white > 16 else 6)


def test_training_after_a_loop_of_ones_own_starts_where_that_ended(few, fresh):
    model, optimizer = ml.MLP([784, 16, 10]), ml.SGD()
    for batch in few.batches(50):
        ml.training.training_step(model, optimizer, model.prepare(batch.features), batch.labels)
    before = model.logits(fresh)
    ml.train(model, few, 1, schedule=lambda progress: 0)
    assert model.input_mean.any()
    np.testing.assert_allclose(model.logits(fresh), before, atol=1e-4)
