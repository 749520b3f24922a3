import matplotlib.pyplot as plt
import numpy as np
import pytest

import mnistlab as ml
from mnistlab import plots
from tests.support import idx_bytes, noise


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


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
