"""A `Dataset` from the arrays, labels and pixel ranges that programmers have."""

import numpy as np
import pytest

import mnistlab as ml
from tests.support import assert_holds, idx_bytes, noise

pytestmark = pytest.mark.filterwarnings("error")

IMAGES, LABELS = noise(10, 8, 8), np.arange(10) % 3
NAMES = np.array(["cat", "dog", "fox"])


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (np.eye(4)[LABELS], "0123"),
        (np.eye(3, dtype=bool)[LABELS], "012"),
        (LABELS.astype(str).astype(object), "012"),
        ([f"0{label}.0" for label in LABELS], "012"),
        (LABELS.astype(object)[:, None], "012"),
        (NAMES[LABELS].tolist(), NAMES),
        (NAMES[LABELS].astype(bytes), NAMES),
        (np.array(["A", "B", "a"])[LABELS], "ABa"),
    ],
)
def test_flat_rows_with_labels_in_other_forms(labels, names):
    data = ml.Dataset(IMAGES.reshape(10, 64), labels)
    assert_holds(data, (IMAGES, LABELS))
    assert data.class_names == tuple(names)


def test_one_hot_rows_are_not_taken_for_qmnists_table():
    files = idx_bytes(IMAGES), idx_bytes(np.eye(8, dtype="int32")[LABELS])
    assert_holds(ml.Dataset.from_idx(*files), (IMAGES, LABELS))
    assert ml.read_example(*files, 2)[1] == 2


@pytest.mark.frames
def test_a_dataframe():
    import pandas

    pixels = pandas.DataFrame(IMAGES.reshape(10, 64)).astype({0: "Int64"})
    labels = pandas.Series(NAMES[LABELS], dtype="category")
    assert_holds(ml.Dataset(pixels, labels), (IMAGES, LABELS))
    assert_holds(ml.Dataset(pixels.assign(id=range(10), Label=labels)), (IMAGES, LABELS))
    assert_holds(ml.Dataset(pixels.assign(pet=labels), "pet"), (IMAGES, LABELS))


@pytest.mark.parametrize(
    "names", [["dog", "cat"], {1: "cat", 0: "dog"}, {"cat": 1, "dog": 0}, {"0": "dog", "1": "cat"}]
)
@pytest.mark.parametrize("labels", [[1, 0], ["Cat", "dog "], ["\uff43at", "DOG."]])
def test_class_names_in_any_form(labels, names):
    data = ml.Dataset(IMAGES[:2], labels, names)
    assert (data.class_names, data.labels.tolist()) == (("dog", "cat"), [1, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((IMAGES,), r"Dataset\(images, labels\)"),
        ((IMAGES, LABELS, {1: "a", 2: "b", 3: "c"}), "counts from 0"),
        ((IMAGES, LABELS, {"a", "b", "c"}), "in class order"),
        ((IMAGES, NAMES[LABELS], ["cat", "dog"]), "'fox' is not among"),
        ((noise(10, 65), LABELS), "column that is not a pixel"),
        ((noise(10, 8, 8, 3), LABELS), "in colour"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ml.MnistlabError, match=message):
        ml.Dataset(*arguments)


def test_splits_that_number_their_classes_differently_are_refused():
    train, test = ml.Dataset(IMAGES[:3], NAMES), ml.Dataset(IMAGES[:2], NAMES[1:])
    with pytest.raises(ml.MnistlabError, match="same class_names"):
        ml.Splits("pets", {"train": train, "test": test})


def test_slices_masks_and_shares():
    data = ml.Dataset(IMAGES, LABELS)
    assert_holds(data[:5], (IMAGES[:5], LABELS[:5]))
    assert data[data.labels == 1].ids.tolist() == data[[1, 4, 7]].ids.tolist() == [1, 4, 7]
    assert [len(part) for part in data.split(0.2)] == [8, 2]
    with pytest.raises(ml.MnistlabError, match="a share between"):
        data.split(1.0)


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [
        (0, 1, "uint8"),
        (0, 16, "int64"),
        (0, 16, "float64"),
        (0, 255, "float32"),
        (0, 100, "float32"),
        (0, 65535, "uint16"),
        (-128, 127, "int8"),
        (-1, 1, "float32"),
        (-0.5, 0.5, "float32"),
    ],
)
def test_other_ranges_are_found_said_once_and_kept_by_parts(low, high, dtype):
    images = np.array([low, high, low, low], dtype).reshape(4, 1, 1)
    with pytest.warns(UserWarning, match="range is taken as") as caught:
        data = ml.Dataset(images, [0, 1, 0, 0])
    assert (data.pixel_range, len(caught)) == ((low, high), 1)
    assert data.features().ravel().tolist() == [0, 1, 0, 0]
    assert next(data.batches(2)).features.ravel().tolist() == [0, 1]
    assert {part.pixel_range for part in (data[2:], data.sample(1), *data.split(1))} == {
        (low, high)
    }


@pytest.mark.parametrize(
    ("images", "high"),
    [(IMAGES // 20, 255), (IMAGES * 0, 255), (IMAGES / 2550, 1), (IMAGES / 200 - 0.1, 1)],
)
def test_ordinary_pixels_however_faint(images, high):
    assert ml.Dataset(images, LABELS).pixel_range == (0, high)


def test_a_given_range_must_fit():
    assert ml.Dataset(IMAGES // 16, LABELS, pixel_range=(0, 15)).features().max() == 1
    for wrong in [(0, 1), (255, 0), 255, "01", (0, np.inf)]:
        with pytest.raises(ml.MnistlabError, match="pixel_range"):
            ml.Dataset(IMAGES, LABELS, pixel_range=wrong)


def test_images_that_are_replaced_keep_the_range_and_are_not_scaled_twice():
    data = ml.Dataset(IMAGES, LABELS)
    data.images = data.images * 0.2
    assert data.features().max() == pytest.approx(0.2)
    with pytest.raises(ml.MnistlabError, match=r"set data.pixel_range = \(0, 1\) first"):
        data.images = IMAGES / 255
    data.pixel_range = (0, 1)
    data.images = IMAGES / 255
    assert data.features().max() == 1
    data.images = data.images[:4]
    with pytest.raises(ml.MnistlabError, match="4 images but 10 labels"):
        ml.train(ml.MLP([64, 3]), data)


def test_numerals_are_matched_by_name_where_classes_are_named_so():
    names = ["+", "-", "0", "1", "2"]
    assert ml.Dataset(IMAGES[:3], ["0", "1", "2"], names).labels.tolist() == [2, 3, 4]
    assert ml.Dataset(IMAGES[:3], [0, 1, 2], names).labels.tolist() == [0, 1, 2]
    with pytest.raises(ml.MnistlabError, match="'4' is not among"):
        ml.Dataset(IMAGES[:2], ["0", "4"], names)
