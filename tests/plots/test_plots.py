import re
from importlib.resources import files

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex

import mnistlab as ml
from mnistlab import plots
from mnistlab.plots.summaries import principal_components
from tests.support import idx_bytes, noise


@pytest.fixture(scope="module")
def run():
    """Nothing like MNIST: 47 classes in order, on 32 x 20 images, with awkward names."""
    names = [rf"$\bad{number}$" for number in range(47)]
    data = ml.Dataset(noise(141, 32, 20), np.arange(141) // 3, names)
    model = ml.MLP([640, 8, 47])
    return data, model, ml.train(model, data, 2, validation=data), ml.evaluate(model, data)


DRAW = {
    "annotated_bytes": lambda data, *_: idx_bytes(data.images),
    "class_counts": lambda data, *_: data,
    "class_means": lambda data, *_: data,
    "digit_grid": lambda data, *_: data,
    "pca": lambda data, *_: data,
    "pixel_histogram": lambda data, *_: data,
    "pixel_values": lambda data, *_: data.images[0],
    "weights": lambda data, model, *_: model,
    "learning_curves": lambda data, model, history, result: history,
    "confusion_matrix": lambda data, model, history, result: result,
    "worst_mistakes": lambda data, model, history, result: result,
    "probabilities": lambda data, model, history, result: result.probabilities[0],
}


@pytest.mark.parametrize("name", [name for name in plots.__all__ if name.islower()])
def test_each_draws_on_the_given_axes_with_labels(name, run):
    figure, ax = plt.subplots()
    assert getattr(plots, name)(DRAW[name](*run), ax=ax) is ax
    figure.canvas.draw()
    assert ax.has_data()
    assert not ax.axison or (ax.get_xlabel() and ax.get_ylabel())
    assert len(plt.get_fignums()) == 1


def test_a_preview_shows_every_class(run):
    assert len({text.get_text() for text in plots.digit_grid(run[0]).texts}) == 47


def test_colour_ranges_are_shared():
    faint = np.full((2, 4, 4), 10, dtype="uint8")
    assert plots.digit_grid(faint).images[0].get_clim() == (0, 255)
    low, high = plots.weights(np.arange(-2.0, 6).reshape(4, 2)).images[0].get_clim()
    assert low == -high


def test_the_confusion_matrix_has_true_classes_as_rows():
    cells = {t.get_position(): t.get_text() for t in plots.confusion_matrix([[5, 2], [0, 4]]).texts}
    assert cells == {(0, 0): "5", (1, 0): "2", (1, 1): "4"}


@pytest.mark.parametrize("count", [3, 50])
def test_the_map_finds_the_direction_of_most_variation(count):
    images = np.zeros((count, 2, 2))
    images[:, 0, 0] = np.linspace(-1, 1, count)
    ax = plots.pca(ml.Dataset(images, [0] * count))
    assert "100%" in ax.get_xlabel()
    np.testing.assert_allclose(
        np.sort(ax.collections[0].get_offsets()[:, 0]), images[:, 0, 0], atol=1e-9
    )


@pytest.mark.parametrize("count", [3, 50])
@pytest.mark.parametrize("seed", range(4))
def test_brighter_images_lie_to_the_right_whichever_sign_the_solver_chose(count, seed):
    generator = np.random.default_rng(seed)
    brightness = generator.random(count)
    images = brightness[:, None, None] * generator.random((2, 2))
    across = principal_components(images)[0][:, 0]
    assert across.argsort().tolist() == brightness.argsort().tolist()


# What is drawn, on data small enough to work out by hand.

IMAGES = np.array([[[0, 10]], [[20, 10]], [[200, 255]]], dtype=np.uint8)
SMALL = ml.Dataset(IMAGES, [0, 0, 2], ["a", "b", "c"])


def drawn_values(ax):
    """The pixels of a grid in reading order, without the gaps between its tiles."""
    canvas = ax.images[0].get_array().filled(np.nan)
    return canvas[~np.isnan(canvas)].tolist()


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_the_bars_are_the_class_counts():
    ax = plots.class_counts(SMALL)
    assert [bar.get_height() for bar in ax.patches] == [2, 0, 1]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b", "c"]


def test_the_tiles_are_the_class_means():
    ax = plots.class_means(SMALL)
    assert (drawn_values(ax), texts(ax)) == ([10, 10, 200, 255], ["a", "c"])


def test_a_grid_keeps_each_image_with_its_caption():
    ax = plots.digit_grid(IMAGES, "xyz", columns=2)
    assert (drawn_values(ax), texts(ax)) == ([0, 10, 20, 10, 200, 255], ["x", "y", "z"])


def test_each_value_is_written_on_its_pixel():
    ax = plots.pixel_values(IMAGES[:2, 0])
    written = {text.get_position(): text.get_text() for text in ax.texts}
    assert written == {(0, 0): "0", (1, 0): "10", (0, 1): "20", (1, 1): "10"}


def test_the_histogram_counts_each_value():
    counts = plots.pixel_histogram(SMALL).patches[0].get_data().values
    found = {value: count for value, count in enumerate(counts) if count}
    assert found == {0: 1, 10: 2, 20: 1, 200: 1, 255: 1}


def test_each_column_of_weights_is_one_tile():
    ax = plots.weights(np.array([[1.0, -3], [2, -4]]), image_shape=(1, 2))
    assert drawn_values(ax) == [1, 2, -3, -4]


def test_the_colour_bar_says_what_the_matrix_holds():
    for options, label in [({}, "weight"), ({"label": "slope"}, "slope")]:
        assert plots.weights(np.eye(4), **options).images[0].colorbar.ax.get_ylabel() == label


@pytest.mark.parametrize("panel", [False, True])
def test_the_legend_is_clear_of_the_curves_and_the_axis_label(panel):
    given = plt.subplots(layout="constrained")[1] if panel else None
    ax = plots.learning_curves({"steady": [3, 2, 1], "wild": [0, 9, 0]}, ax=given)
    ax.figure.canvas.draw()
    legend = ax.get_legend().get_window_extent()
    assert not legend.overlaps(ax.bbox)
    assert not legend.overlaps(ax.xaxis.label.get_window_extent())
    assert ax.figure.bbox.count_contains(legend.corners()) == 4


def test_the_bytes_are_those_of_the_file():
    ax = plots.annotated_bytes(idx_bytes(np.array([7, 255], dtype=np.uint8)))
    assert " ".join(texts(ax)) == "00 00 08 01 00 00 00 02 07 ff"


def test_the_curves_are_the_history():
    def curves(measure):
        ax = plots.learning_curves(ml.History([3, 2], [4, 5], [0.6, 0.7]), measure)
        return {line.get_label(): line.get_xydata().tolist() for line in ax.lines}

    assert curves("loss") == {"training": [[1, 3], [2, 2]], "validation": [[1, 4], [2, 5]]}
    assert curves("accuracy") == {"validation": [[1, 0.6], [2, 0.7]]}


def test_the_worst_mistakes_come_first_with_their_own_images():
    probabilities = np.array([[0.3, 0.6, 0.1], [0.8, 0.1, 0.1], [0.9, 0.1, 0.0]])
    ax = plots.worst_mistakes(ml.Evaluation(SMALL, probabilities, 0.0, SMALL.class_names))
    assert drawn_values(ax) == [200, 255, 0, 10]
    assert texts(ax) == ["label c\nsaid a, 90%", "label a\nsaid b, 60%"]


def test_the_bars_are_the_probabilities():
    assert [bar.get_height() for bar in plots.probabilities([0.2, 0.7, 0.1]).patches] == [
        0.2,
        0.7,
        0.1,
    ]


def test_a_grid_shows_a_dataset_in_its_own_range():
    data = ml.Dataset(np.full((1, 2, 2), 9, "uint8"), [0], pixel_range=(0, 16))
    assert plots.digit_grid(data).images[0].get_clim() == (0, 16)


def test_ten_classes_have_ten_colours_on_the_map_and_they_are_the_widgets():
    ax = plots.pca(ml.Dataset(noise(30, 2, 2), np.arange(30) % 10))
    drawn = [to_hex(points.get_facecolor()[0]) for points in ax.collections]
    styles = (files("mnistlab.widgets") / "static/widgets.css").read_text(encoding="utf-8")
    assert drawn == re.findall(r"--ml-colour-\d: (#\w+)", styles)
    assert len(set(drawn)) == 10


def test_the_map_of_mnist_is_the_same_way_up_as_the_browsers():
    data = ml.load().train
    points = np.array(ml.widgets.DatasetBrowser(data)._map["points"])
    browsed = np.array([points[points[:, 2] == digit, :2].mean(axis=0) for digit in range(10)])
    drawn = np.array([dots.get_offsets().mean(axis=0) for dots in plots.pca(data).collections])
    for direction in (0, 1):
        assert np.corrcoef(browsed[:, direction], drawn[:, direction])[0, 1] > 0.9
