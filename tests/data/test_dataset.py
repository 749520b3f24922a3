import hashlib
import itertools

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.backend import array_module, get_backend, to_host
from mnistlab.data.augment import resample
from tests.support import TEST, TRAIN, assert_holds, idx_bytes, noise

DATA = ml.Dataset(noise(10, 3, 4), np.arange(10) % 3)


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("train-images", "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
        ("train-labels", "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
        ("test-images", "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
        ("test-labels", "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
    ],
)
def test_the_bundled_archives_are_the_published_ones(name, checksum):
    assert hashlib.sha256(ml.mnist_file(name).read_bytes()).hexdigest() == checksum


def test_mnist_has_its_known_values(mnist):
    assert mnist.train.labels[:8].tolist() == [5, 0, 4, 1, 9, 2, 1, 3]
    assert mnist.test.labels[:8].tolist() == [7, 2, 1, 0, 4, 1, 4, 9]
    assert [int(split.images.sum()) for split in mnist.values()] == [1_567_298_545, 264_923_200]
    assert (mnist.train.images.dtype, mnist.train.labels.dtype) == ("uint8", "int64")


def test_items_are_bounds_checked():
    image, label = DATA[-1]
    assert (image.tolist(), label, len(list(DATA))) == (DATA.images[9].tolist(), 0, 10)
    with pytest.raises(ml.MnistlabError, match="0 to 9"):
        DATA[10]


@pytest.mark.parametrize(
    ("layout", "shape"),
    [("flat", (10, 12)), ("nhw", (10, 3, 4)), ("nchw", (10, 1, 3, 4)), ("nhwc", (10, 3, 4, 1))],
)
def test_layouts(layout, shape, backend):
    features = DATA.features(layout, backend=backend)
    assert (array_module(features), features.dtype) == (get_backend(backend).xp, "float32")
    np.testing.assert_allclose(to_host(features), DATA.images.reshape(shape) / 255, rtol=1e-6)


def test_scales():
    data = ml.Dataset(np.array([[[0, 51, 255]]], dtype="uint8"), [0])
    assert data.features(dtype="int32", scale=False).tolist() == [[0, 51, 255]]
    assert data.features(dtype="float64", scale=(255, 0)).tolist() == [[1, 0.8, 0]]
    for options in ({"dtype": "uint8"}, {"dtype": "int8", "scale": False}, {"scale": (1, 1)}):
        with pytest.raises(ml.MnistlabError):
            data.features(**options)
    with pytest.raises(ml.MnistlabError, match="NaN"):
        ml.Dataset(data.images * np.nan, [0]).features()


def test_ids_follow_examples_through_splits_and_shuffles(backend):
    rest, held_out = DATA.split(3, seed=1)
    assert sorted([*rest.ids, *held_out.ids]) == list(range(10))
    batches = list(rest.batches(3, seed=2, layout="nhw", scale=False, backend=backend))
    assert [len(batch.ids) for batch in batches] == [3, 3, 1]
    for batch in batches:
        np.testing.assert_array_equal(to_host(batch.features), DATA.images[batch.ids])
        np.testing.assert_array_equal(to_host(batch.labels), DATA.labels[batch.ids])


def test_only_a_seed_shuffles():
    def order(seed):
        return next(DATA.batches(10, seed)).ids.tolist()

    assert list(range(10)) == order(None) != order(0) == order(0) != order(1)


def test_samples_and_splits_of_a_sorted_file_show_every_class():
    data = ml.Dataset(noise(301, 2, 2), [0] * 200 + [1] * 100 + [4])
    assert sorted(data.sample(3).labels) == [0, 1, 4]
    assert np.bincount(data.split(30)[1].labels).tolist() == [20, 10]


def test_padding():
    images = [np.ones((1, 2), "uint8"), np.ones((2, 1), "uint8")]
    padded = ml.Dataset(images, [0, 1], pad=True).images
    assert (padded.tolist(), padded.dtype) == ([[[1, 1], [0, 0]], [[1, 0], [1, 0]]], "uint8")
    with pytest.raises(ml.MnistlabError, match="pad=True"):
        ml.Dataset(images, [0, 1])


@pytest.mark.parametrize(
    "labels",
    [
        [0],
        [0, -1],
        [0, 0.5],
        [0, np.nan],
        "ab",
        [0, 10**9],
        np.ones((2, 2)),
        ["cat", None],
        ["cat", " "],
    ],
)
def test_bad_labels(labels):
    with pytest.raises(ml.MnistlabError):
        ml.Dataset(noise(2, 2, 2), labels)


def test_idx_pairs_and_qmnist_tables():
    table = np.column_stack([TRAIN[1], noise(6, 7)]).astype("int32")
    assert_holds(ml.Dataset.from_idx(idx_bytes(TRAIN[0]), idx_bytes(table)), TRAIN)
    image, label = ml.read_example(idx_bytes(TRAIN[0]), idx_bytes(table), 4)
    assert (image.tolist(), label) == (TRAIN[0][4].tolist(), 4)


@pytest.mark.parametrize("read", [ml.Dataset.from_idx, lambda *files: ml.read_example(*files, 0)])
def test_mismatched_files_are_both_named(read, tmp_path):
    (tmp_path / "one").write_bytes(idx_bytes(TRAIN[0]))
    (tmp_path / "two").write_bytes(idx_bytes(TEST[1]))
    with pytest.raises(ml.MnistlabError, match=r"counts differ.*one holds 6 x.*two holds 3"):
        read(tmp_path / "one", tmp_path / "two")
    with pytest.raises(ml.MnistlabError, match=r"swapped.*two holds 3.*one holds 6 x"):
        read(tmp_path / "two", tmp_path / "one")


def test_resampling_blends_neighbours_with_blank_outside(backend):
    device = get_backend(backend).to_device
    rows, columns = np.indices((3, 4), dtype="float32")[:, None]
    moved = to_host(resample(device(DATA.images), device(rows - 1), device(columns + 0.25)))
    wide = np.pad(DATA.images / 255, [(0, 0), (1, 0), (0, 1)])[:, :3]
    np.testing.assert_allclose(moved, 0.75 * wide[..., :4] + 0.25 * wide[..., 1:], atol=1e-6)


def test_distortion(backend, mnist):
    device = get_backend(backend)
    images = mnist.test.images[[0] * 37]

    def distorted(distortion):
        return to_host(distortion(device.to_device(images), device.xp.random.default_rng(0)))

    np.testing.assert_allclose(distorted(ml.Distortion(0, 0, 0, 0)), images / 255, atol=1e-5)
    warped = distorted(ml.Distortion(share=10))
    # On a GPU, equal images in one batched product may differ in their last bits.
    is_new = abs(np.diff(warped, axis=0)).max(axis=(1, 2)) > 1e-6
    assert (warped.dtype, np.flatnonzero(is_new).tolist()) == ("float32", [9, 19, 29])
    assert warped.mean() == pytest.approx(images.mean() / 255, rel=0.3)


@pytest.mark.parametrize("kind", ["float32", "float64", "int64"])
def test_resampling_agrees_with_a_plain_loop(kind):
    generator = np.random.default_rng(0)
    images = generator.random((5, 3, 4), dtype="float32")
    rows, columns = generator.uniform(-2, 5, (2, 2, 3, 4)).astype(kind)
    expected = np.zeros(images.shape)
    for (image, *place), pixel in itertools.product(np.ndindex(5, 3, 4), np.ndindex(3, 4)):
        where = np.array([rows[image // 3, *place], columns[image // 3, *place]])
        nearness = np.maximum(1 - abs(where - pixel), 0).prod()
        expected[image, *place] += nearness * images[image, *pixel]
    np.testing.assert_allclose(resample(images, rows, columns), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("shape", "is_read"),
    [((64,), True), ((65,), False), ((1, 8, 8), True), ((8, 8, 1), True), ((8, 8, 3), False)],
)
def test_the_shapes_that_an_idx_file_of_images_may_have(shape, is_read):
    files = idx_bytes(noise(2, *shape)), idx_bytes(np.array([0, 1], dtype=np.uint8))
    if is_read:
        assert ml.Dataset.from_idx(*files).images.shape == (2, 8, 8)
    else:
        with pytest.raises(ml.MnistlabError, match="Expected images"):
            ml.Dataset.from_idx(*files)


@pytest.mark.parametrize("shape", [(5, 4), (3, 5)])
def test_splits_must_agree_in_both_height_and_width(shape):
    with pytest.raises(ml.MnistlabError, match="different sizes"):
        ml.Splits("mixed", {"train": DATA, "test": ml.Dataset(noise(2, *shape), [0, 1])})


def test_very_dim_bytes_are_not_taken_for_scaled_ones():
    data = DATA[:]
    data.images = data.images // 100
    assert (data.images.max(), data.pixel_range) == (2, (0, 255))
