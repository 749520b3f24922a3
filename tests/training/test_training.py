import re
from unittest.mock import Mock

import numpy as np
import pytest

import mnistlab as ml
from mnistlab.backend import simulated, to_host
from mnistlab.errors import DataError, DivergedError
from mnistlab.training.advice import remedy_by_rule
from mnistlab.training.recipes import RECIPES
from tests.support import noise


@pytest.fixture(scope="module")
def few(mnist):
    return mnist.train.sample(2000)


@pytest.mark.parametrize("optimizer", [None, ml.Adam(0.01)])
def test_it_learns(optimizer, backend, few, mnist):
    model = ml.MLP([784, 64, 10], dropout=0.1, backend=backend)
    history = ml.train(model, few, 4, 64, optimizer, mnist.test.sample(500))
    assert history.validation_accuracy[-1] > 0.87
    assert history.loss[-1] < history.loss[0]
    assert (len(history.loss), len(history.step_loss)) == (4, 4 * 32)


def test_the_defaults_are_the_quick_recipe(few):
    by_default, by_recipe = ml.MLP([784, 256, 128, 10]), RECIPES["quick"].build(few)
    assert ml.train(by_default, few).loss == RECIPES["quick"].train(by_recipe, few).loss


def test_a_seed_reproduces_a_run(backend, few):
    optimizer = ml.Adam()

    def run(seed):
        model = ml.MLP([784, 16, 10], dropout=0.2, seed=seed, backend=backend)
        ml.train(model, few, 1, optimizer=optimizer, seed=seed, augment=ml.Distortion())
        return to_host(model.parameters).tolist()

    assert run(1) == run(1) != run(2)


def test_every_backend_agrees_with_numpy(backend, few):
    losses = [
        ml.train(ml.MLP([784, 16, 10], backend=b), few, 1).step_loss for b in (backend, "numpy")
    ]
    np.testing.assert_allclose(*losses, rtol=1e-3)


def test_nothing_crosses_to_or_from_the_device_inside_an_epoch(few):
    model = ml.MLP([784, 16, 10], dropout=0.1, backend="simulated")
    steps = ml.training_steps(model, few, 2, 100, ml.Adam(), augment=ml.Distortion())
    next(steps)
    with simulated.counting() as inside:
        for _ in range(18):
            next(steps)
    assert (inside.uploads, inside.downloads, inside.waits) == (0, 0, 0)
    with simulated.counting() as rest:
        list(steps)
    assert (rest.uploads, rest.downloads) == (
        1,
        2,
    )  # A shuffled order up, each epoch's losses down.


def test_ctrl_c_keeps_the_model(few):
    def impatient(progress):
        if progress > 0.5:
            raise KeyboardInterrupt
        return 0.5

    model = ml.MLP([784, 32, 10])
    with pytest.warns(UserWarning, match="interrupted"):
        history = ml.train(model, few, 4, schedule=impatient)
    assert (history.interrupted, len(history.loss)) == (True, 2)
    assert ml.evaluate(model, few).accuracy > 0.7


@pytest.mark.filterwarnings("error")
def test_divergence_gives_advice_and_a_usable_model(backend, few):
    model = ml.MLP([784, 32, 32, 10], backend=backend)
    with pytest.raises(ml.MnistlabError, match="learning rate is too high"):
        ml.train(model, few, optimizer=ml.SGD(1000))
    assert np.isfinite(to_host(model.parameters)).all()


@pytest.mark.parametrize(
    ("kind", "rate", "batch_size"),
    [(ml.SGD, 10, 128), (ml.SGD, 1e30, 128), (ml.SGD, 3, 8), (ml.Adam, 1e3, 32)],
)
def test_the_rate_that_a_divergence_suggests_works(kind, rate, batch_size, few):
    model = ml.MLP([784, 256, 128, 10])
    with pytest.raises(DivergedError) as caught:
        ml.train(model, few, 2, batch_size, kind(rate))
    assert not re.search(r"\b(nan|inf)\b|\de[+-]", str(caught.value))
    suggested = float(re.search(r"Try ([\d.]+)\.", str(caught.value))[1])
    ml.train(model, few, 2, batch_size, kind(suggested))
    assert ml.evaluate(model, few).accuracy > 0.8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("last_factor", [1e42, 1e20])
def test_an_overflow_in_the_last_step_is_a_divergence(last_factor, backend, few):
    model = ml.MLP([784, 16, 10], backend=backend)
    before = to_host(model.parameters).copy()
    with pytest.raises(DivergedError, match="weights grew"):
        ml.train(model, few, 1, 500, schedule=lambda done: last_factor if done > 0.75 else 1)
    np.testing.assert_array_equal(to_host(model.parameters), before)


def test_a_low_rate_is_not_blamed(few):
    with pytest.raises(DivergedError, match="not seem to be the cause"):
        ml.train(ml.MLP([784, 10]), few, 1, optimizer=ml.SGD(1e-4), schedule=lambda done: np.nan)


@pytest.mark.parametrize(
    ("kind", "rate", "batch_size", "fault"),
    [(ml.SGD, 1e-9, 32, "low"), (ml.Adam, 1e-9, 2, "low"), (ml.SGD, 1.0, 32, "high")],
)
def test_a_run_that_learns_nothing_is_given_a_rate_that_works(kind, rate, batch_size, fault, few):
    with pytest.warns(UserWarning, match=f"no better than guessing.*too {fault}") as caught:
        ml.train(ml.MLP([784, 8, 10]), few, 2, batch_size, kind(rate))
    suggested = float(re.search(r"Try ([\d.]+)\.", str(caught[0].message))[1])
    ml.train(model := ml.MLP([784, 8, 10]), few, 2, batch_size, kind(suggested))
    assert ml.evaluate(model, few).accuracy > 0.7


def test_a_usual_rate_is_not_blamed_for_labels_that_cannot_be_learned(few):
    muddled = ml.Dataset(few.images, np.random.default_rng(0).permutation(few.labels))
    with pytest.warns(UserWarning, match="not seem to be the cause.*labels"):
        ml.train(ml.MLP([784, 2, 10]), muddled, 1, 8)


@pytest.mark.parametrize(("count", "batch_size"), [(9, 8), (11, 4), (5, 128)])
def test_every_example_weighs_the_same(count, batch_size, backend, few):
    """With steps too small to change the slopes, an epoch adds up the examples' own gradients."""
    data, rate = few.sample(count), 1e-8
    model = ml.MLP([784, 10], backend=backend, dtype="float64")
    before = to_host(model.parameters).copy()
    rule = ml.SGD(rate, momentum=0)
    history = ml.train(model, data, 1, batch_size, rule, schedule=ml.nn.constant, label_smoothing=0)
    moved = before - to_host(model.parameters)

    logits = model.forward(model.prepare(model.backend.to_device(data.features())))
    loss, slopes = ml.nn.softmax_cross_entropy(logits, model.backend.to_device(data.labels))
    model.backward(slopes)
    expected = to_host(model.gradients) * count / min(batch_size, count)
    np.testing.assert_allclose(moved / rate, expected, atol=1e-5)
    assert history.loss == [pytest.approx(float(loss))]


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize(("batch_size", "epochs"), [(1, 1), (8, 1), (4096, 20)])
def test_a_batch_size_brings_a_rate_that_suits_it(optimizer, batch_size, epochs, few, mnist):
    model = ml.MLP([784, 32, 32, 10])
    ml.train(model, few, epochs, batch_size, optimizer)
    assert ml.evaluate(model, mnist.test.subset(slice(1000))).accuracy > 0.78


def step_losses(few, **options):
    return ml.train(ml.MLP([784, 16, 10]), few.subset(slice(500)), 1, **options).step_loss


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [
        lambda images, g: images + g.integers(-5, 6, images.shape),
        lambda images, g: images[:, ::-1].reshape(len(images), -1),
    ],
)
def test_an_augmenter_may_return_whole_pixels_or_features(change, few):
    as_features = step_losses(few, augment=lambda images, g: change(images, g) / 255)
    assert step_losses(few, augment=change) == pytest.approx(as_features, rel=1e-4)


def test_a_learners_augmenter_is_examined_only_once(few):
    model = ml.MLP([784, 10], backend="simulated")
    steps = ml.training_steps(model, few, 1, 100, augment=lambda images, g: images / 255)
    next(steps)
    with simulated.counting() as inside:
        next(steps)
    assert inside.downloads == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda images, g: None, "returned NoneType"),
        (lambda images, g: images[:, 2:-2], r"shape \(128, 24, 28\)"),
        (lambda images, g: np.concatenate([images, images]), "as many images"),
        (lambda images, g: images * np.nan, "NaN"),
        (lambda images, g: images * 1.0, "divide pixels by 255"),
        (lambda images, g: images / 127.5 - 1, "centred"),
        (lambda images, g: images / 255 / 255, "faint"),
        (lambda images, g: (images > 127).astype("uint8"), "faint"),
    ],
)
def test_an_augmenter_that_spoils_the_images_is_named(change, cause, few):
    with pytest.raises((DataError, UserWarning), match=f"The augmenter <lambda>.*{cause}"):
        step_losses(few, augment=change)


def test_arguments_in_other_forms_work(few):
    adam = step_losses(few, optimizer=ml.Adam())
    assert step_losses(few, optimizer="Adam") == step_losses(few, optimizer=ml.Adam) == adam
    assert step_losses(few, optimizer=ml.SGD, augment=False) == step_losses(few) != adam
    distorted = step_losses(few, augment=ml.Distortion())
    assert step_losses(few, augment=True) == step_losses(few, augment=ml.Distortion) == distorted


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        (lambda model, data: ml.train(data, model), r"train\(model, data.train\)"),
        (lambda model, data: ml.evaluate(data, model), r"evaluate\(model, data.test\)"),
        (lambda model, data: ml.train(ml.MLP, data), r"MLP\(\[784"),
        (lambda model, data: ml.evaluate("model.safetensors", data), r"MLP.load\(path\)"),
        (lambda model, data: ml.train(model, data.images, data.labels), r"Dataset\(images"),
        (lambda model, data: ml.train(model, data, data), "validation=held_out"),
        (lambda model, data: ml.train(model, data, validation=0.2), "Dataset"),
        (lambda model, data: ml.train(model, data, optimizer=0.01), "SGD.learning_rate="),
        (lambda model, data: ml.train(model, data, optimizer="rmsprop"), "sgd, adam"),
        (lambda model, data: ml.train(model, data, schedule="constant"), "nn.constant"),
        (lambda model, data: ml.train(model, data, augment="rotate"), r"Distortion\(\)"),
        (lambda model, data: ml.train(model, data, augment=lambda x: x), "images, generator"),
        (lambda model, data: model.predict(ml.Splits("some", {"test": data})), "data.test"),
    ],
)
def test_a_wrong_argument_is_shown_the_right_call(call, shown, few):
    model = ml.MLP([784, 10])
    with pytest.raises(ml.MnistlabError, match=shown):
        call(model, few)
    assert model.image_shape is None


def test_data_that_does_not_suit_the_model(mnist, few):
    cases = [
        ([784, 9], few, "last size is 10"),
        ([100, 10], few, "100 pixels"),
        ([784, 10], ml.Dataset(few.images * np.nan, few.labels), "NaN"),
        ([784, 10], mnist, "data.train"),
        ([784, 10], few.sample(0), "no examples"),
    ]
    for sizes, data, message in cases:
        with pytest.raises(ml.MnistlabError, match=message):
            ml.train(ml.MLP(sizes), data)


def test_one_class_trains_with_a_warning(few):
    with pytest.warns(UserWarning, match="class 3"):
        ml.train(ml.MLP([784, 10]), few.subset(few.labels == 3), 1)


def test_47_sorted_classes_with_gaps_on_oblong_images():
    labels = np.repeat([label for label in range(47) if label != 5], 8)
    data = ml.Dataset(noise(47, 32, 20)[labels], labels)
    model = RECIPES["quick"].build(data)
    ml.train(model, data, 10, 32, ml.Adam())
    result = ml.evaluate(model, data)
    assert (result.accuracy, result.confusion_matrix.shape) == (1, (47, 47))
    assert "5" not in result.per_class
    with pytest.raises(ml.MnistlabError, match="32 x 20"):
        model.predict(data.images.transpose(0, 2, 1))


def test_evaluation_by_hand():
    model = ml.MLP([2, 2])
    model.layers[0].weights = np.eye(2)
    images = np.array([[1, 0], [0.4, 0.6], [0, 1], [0, 1]]).reshape(4, 1, 2)
    result = ml.evaluate(model, ml.Dataset(images, [0, 0, 0, 1], ["left", "right"]))
    assert result.accuracy == 0.5
    assert result.confusion_matrix.tolist() == [[1, 2], [0, 1]]
    assert result.mistakes.tolist() == [2, 1]
    assert result.per_class == {"left": pytest.approx(1 / 3), "right": 1}
    assert result.loss == pytest.approx(np.log1p(np.exp([-1, 0.2, 1, -1])).mean())


def test_running_out_of_memory_is_a_clear_error(few, monkeypatch):
    class OutOfMemoryError(MemoryError):
        __module__ = "cupy.cuda.memory"

    for error, remedy in ((MemoryError, "smaller network"), (OutOfMemoryError, "--backend numpy")):
        monkeypatch.setattr(ml.MLP, "backward", Mock(side_effect=error))
        with pytest.raises(ml.MnistlabError, match=f"memory for training.*{remedy}"):
            ml.train(ml.MLP([784, 10]), few)


@pytest.mark.filterwarnings("error")
def test_a_run_that_is_learning_slowly_has_not_stalled(few):
    history = ml.train(ml.MLP([784, 10]), few, 2, 8, ml.SGD(0.001))
    assert 1 < history.loss[-1] < 2.2
    assert not history.stalled


def test_a_diverging_rate_is_always_told_to_go_down():
    assert remedy_by_rule(ml.SGD(0.04), 128, has_diverged=True).endswith("too high. Try 0.01.")
