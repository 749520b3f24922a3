import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import mnistlab as ml
from tests.support import noise

DATA = ml.Dataset(noise(6, 2, 3), [0, 1, 2] * 2, ["é", "b", "c"])


@pytest.fixture
def saved(tmp_path):
    ml.MLP([6, 4, 3]).save(tmp_path / "model")
    return tmp_path / "model"


def test_everything_survives_a_round_trip(backend, tmp_path):
    model = ml.MLP([6, 4, 3], "tanh", dropout=0.1, backend=backend)
    ml.train(model, DATA)
    model.save(tmp_path / "model")
    loaded = ml.MLP.load(tmp_path / "model", backend)
    np.testing.assert_array_equal(loaded.logits(DATA.images), model.logits(DATA.images))
    assert repr(loaded) == repr(model)
    assert (loaded.class_names, loaded.image_shape) == (("é", "b", "c"), (2, 3))


def test_a_cut_file_is_refused_at_every_length(saved):
    whole = saved.read_bytes()
    for length in range(len(whole)):
        saved.write_bytes(whole[:length])
        with pytest.raises(ml.MnistlabError):
            ml.MLP.load(saved)


@pytest.mark.parametrize(
    ("metadata", "settings", "message"),
    [
        ({"format_version": "3"}, {}, "Upgrade"),
        ({"format": "pt"}, {}, "not one written by"),
        ({"settings": "{"}, {}, "damaged"),
        ({}, {"sizes": [6, 10**12, 3]}, "do not fit"),
        ({}, {"activation": "gelu"}, "unknown"),
        ({}, {"class_names": ["a"]}, "3 class names"),
        ({}, {"image_shape": [4, 4]}, "image shape"),
        ({}, {"image_shape": [-2, -3]}, "image shape"),
        ({}, {"pixel_range": [16, 0]}, "pixel range"),
        ({}, {"pixel_range": [0, 10**400]}, "pixel range"),
        ({}, {"pixel_range": 16}, "damaged"),
        ({}, {"preparation": "sepia"}, "sepia"),
    ],
)
def test_a_file_that_contradicts_itself(saved, metadata, settings, message):
    with safe_open(saved, "numpy") as file:
        stored = file.metadata()
    stored["settings"] = json.dumps(json.loads(stored["settings"]) | settings)
    save_file(load_file(saved), saved.with_name("edited"), stored | metadata)
    with pytest.raises(ml.MnistlabError, match=message):
        ml.MLP.load(saved.with_name("edited"))


def test_a_changed_weight_is_noticed(saved):
    content = bytearray(saved.read_bytes())
    content[-3] ^= 1
    saved.write_bytes(content)
    with pytest.raises(ml.MnistlabError, match="checksum"):
        ml.MLP.load(saved)


def test_a_pickle_is_not_opened(saved):
    saved.write_bytes(pickle.dumps(ml.MLP([2, 2])))
    with pytest.raises(ml.MnistlabError, match="pickle"):
        ml.MLP.load(saved)


def test_a_broken_model_never_replaces_a_good_file(saved):
    model = ml.MLP([6, 4, 3])
    model.parameters[0] = np.nan
    with pytest.raises(ml.MnistlabError, match="NaN"):
        model.save(saved)
    assert ml.MLP.load(saved).sizes == (6, 4, 3)


def test_a_model_saved_in_format_version_1_still_opens_whole(mnist):
    model = ml.MLP.load(Path(__file__).parent.parent / "fixtures" / "model-version-1.safetensors")
    assert (model.sizes, model.activation, model.dropout) == ((784, 16, 10), "tanh", 0.1)
    assert (model.image_shape, model.class_names[7]) == ((28, 28), "seven")
    scores = [-0.448, -1.261, 0.765, 0.823, -1.835, -0.47, -2.303, 5.098, -1.278, -0.025]
    np.testing.assert_allclose(model.logits(mnist.test.images[0]), [scores], atol=1e-3)
    assert (model.pixel_range, model.preparation) == (None, "")


def test_a_model_saved_in_format_version_2_still_opens_whole(mnist):
    model = ml.MLP.load(Path(__file__).parent.parent / "fixtures" / "model-version-2.safetensors")
    assert (model.sizes, model.activation, model.dropout) == ((144, 16, 10), "tanh", 0.1)
    assert (model.image_shape, model.class_names[7]) == ((12, 12), "seven")
    assert (model.pixel_range, model.preparation) == ((0, 16), "grey")
    image = (mnist.test.images[0, 2:-2:2, 2:-2:2] / 255 * 16).round().astype("uint8")
    scores = [-0.092, -2.226, 0.509, 1.113, -1.077, -0.472, -3.007, 4.699, -0.047, 1.199]
    np.testing.assert_allclose(model.logits(image), [scores], atol=1e-3)


@pytest.mark.parametrize(("high", "kind"), [(255, "integer"), (1, "float"), (16, "float")])
def test_a_file_without_a_pixel_type_learned_from_bytes_only_if_its_range_is_theirs(
    high, kind, saved
):
    with safe_open(saved, "numpy") as file:
        stored = file.metadata()
    settings = json.loads(stored["settings"]) | {"pixel_range": [0, high]}
    del settings["pixel_type"]
    save_file(load_file(saved), saved.with_name("old"), stored | {"settings": json.dumps(settings)})
    assert ml.MLP.load(saved.with_name("old")).pixel_type == kind


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_the_formats_own_library_and_ours_read_each_others_files(kind, tmp_path):
    (model := ml.MLP([5, 3, 2], dtype=kind)).save(path := tmp_path / "ours")
    np.testing.assert_array_equal(load_file(path)["layers.1.weights"], model.layers[-1].weights)
    with safe_open(path, "numpy") as file:
        save_file(load_file(path), tmp_path / "theirs", file.metadata())
    np.testing.assert_array_equal(ml.MLP.load(tmp_path / "theirs").parameters, model.parameters)


def test_bytes_after_the_last_tensor_are_refused(saved):
    saved.write_bytes(saved.read_bytes() + bytes(4))
    with pytest.raises(ml.MnistlabError, match="more bytes follow"):
        ml.MLP.load(saved)
