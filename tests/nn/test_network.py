import copy
import pickle

import numpy as np
import pytest

import mnistlab as ml
from mnistlab import nn
from mnistlab.backend import get_backend, to_host
from tests.support import noise

IMAGES, LABELS = noise(5, 2, 3), np.array([0, 2, 1, 1, 2])


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
@pytest.mark.parametrize(("hidden", "dropout"), [([], 0), ([7], 0), ([9, 8], 0.3)])
def test_gradients_match_finite_differences(activation, hidden, dropout, backend):
    model = ml.MLP([6, *hidden, 3], activation, dropout, backend=backend)
    model.parameters += 0.01  # Off ReLU's corner, where a silenced unit with no bias would sit.
    assert ml.check_gradients(model, IMAGES, LABELS, label_smoothing=0.1) < 1e-7


def test_the_gradient_check_catches_a_missing_mask(monkeypatch):
    monkeypatch.setattr(nn.ReLU, "backward_input", lambda self, gradient: gradient)
    assert ml.check_gradients(ml.MLP([6, 7, 3]), IMAGES, LABELS) > 0.05


def test_loss_by_hand_and_with_huge_scores(backend):
    device = get_backend(backend).to_device
    logits = device(np.log([[1.0, 3.0], [1.0, 1.0]]) + np.array([[5000], [-5000]]))
    loss, gradient = nn.softmax_cross_entropy(logits, device(np.array([1, 0])), 0.2)
    assert float(loss) == pytest.approx(
        -(0.1 * np.log(0.25) + 0.9 * np.log(0.75) + np.log(0.5)) / 2
    )
    np.testing.assert_allclose(to_host(gradient), [[0.075, -0.075], [-0.2, 0.2]])


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
def test_everything_stays_float32(activation, backend):
    model = ml.MLP([6, 4, 3], activation, dropout=0.5, backend=backend)
    values = [model.prepare(model.backend.to_device(IMAGES.reshape(5, 6)))]
    for layer in model.layers:
        values.append(layer.forward(values[-1], training=True))
    values += nn.softmax_cross_entropy(values[-1], model.backend.to_device(LABELS), np.float64(0.1))
    for layer in reversed(model.layers):
        values.append(layer.backward_input(values[-1]))
    assert {value.dtype.name for value in values} == {"float32"}


def test_dropout_keeps_the_average_and_rests_when_predicting(backend):
    xp = get_backend(backend).xp
    layer, ones = nn.Dropout(0.25, xp.random.default_rng(0)), xp.ones((200, 200), dtype="float32")
    dropped = to_host(layer.forward(ones, training=True))
    assert (dropped == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert (to_host(layer.forward(ones)) == 1).all()


@pytest.mark.parametrize("size", [5, 100_003])
@pytest.mark.parametrize("kind", [ml.SGD, ml.Adam])
def test_optimizers_follow_their_textbook_formulas(kind, size, backend):
    generator, device = np.random.default_rng(0), get_backend(backend).to_device
    expected = generator.normal(size=size)
    parameters, optimizer = device(expected.copy()), kind(learning_rate=0.1, weight_decay=0.2)
    mean = square = velocity = 0
    for step, factor in enumerate([0.5, 1, 0, 0.3], start=1):
        gradient, rate = generator.normal(size=size), 0.1 * factor
        optimizer.step(parameters, device(gradient), factor)
        velocity = 0.9 * velocity + gradient
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        adam = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        expected = expected * (1 - rate * 0.2) - rate * (velocity if kind is ml.SGD else adam)
    np.testing.assert_allclose(to_host(parameters), expected, atol=1e-12)


def test_the_schedule_warms_up_then_decays():
    shares = [nn.warmup_and_decay(progress) for progress in (0, 0.05, 0.1, 0.55, 1)]
    assert shares == pytest.approx([0, 0.5, 1, 0.5, 0])


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copy_is_separate_and_its_views_hold(clone, backend):
    model = ml.MLP([6, 4, 3], backend=backend)
    twin = clone(model)
    np.testing.assert_array_equal(twin.logits(IMAGES), model.logits(IMAGES))
    twin.parameters *= 0
    assert not twin.logits(IMAGES).any()
    assert model.logits(IMAGES).any()


def test_assigning_copies_into_the_flat_vector(backend):
    model = ml.MLP([2, 2], backend=backend)
    model.layers[0].weights = np.array([[1, 2], [3, 4]])
    assert to_host(model.parameters).tolist() == [1, 2, 3, 4, 0, 0]
    model.parameters = np.arange(6)
    assert to_host(model.layers[0].bias).tolist() == [4, 5]
    with pytest.raises(ml.MnistlabError, match="shape"):
        model.parameters = np.ones(5)


def test_predicting_takes_pixels_features_one_image_or_none(backend):
    model = ml.MLP([6, 4, 3], backend=backend)
    expected = ml.MLP([6, 4, 3]).predict_proba(IMAGES)
    for images in (IMAGES, IMAGES.reshape(5, 6) / 255, IMAGES.tolist(), IMAGES[:, None]):
        np.testing.assert_allclose(model.predict_proba(images), expected, atol=1e-6)
    assert model.predict(IMAGES[3]).tolist() == [expected[3].argmax()]
    assert model.predict(IMAGES[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (noise(5, 3, 3), r"6 pixels.*\(5, 3, 3\)"),
        (IMAGES.astype("float32"), "divide them by 255"),
        (IMAGES * np.nan, "NaN"),
        ("seven.png", "prepare_digit"),
    ],
)
def test_bad_input_says_what_to_change(images, message):
    with pytest.raises(ml.MnistlabError, match=message):
        ml.MLP([6, 3]).predict(images)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ml.MLP([5]),
        lambda: ml.MLP([5, 0]),
        lambda: ml.MLP([5, 2], activation="rely"),
        lambda: ml.MLP([5, 2], dropout=1),
        lambda: ml.MLP([5, 2], backend="gpu"),
        lambda: ml.MLP([10**10, 10**10]),
        lambda: ml.SGD(learning_rate=float("nan")),
        lambda: ml.Adam(beta1=1),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(ml.MnistlabError):
        make()


@pytest.mark.parametrize(("activation", "gain"), [("relu", 2), ("tanh", 1), ("sigmoid", 1)])
def test_initial_weights_have_the_spread_that_keeps_a_signal_steady(activation, gain):
    for layer in ml.MLP([400, 100, 200], activation).linear_layers:
        assert layer.weights.var() == pytest.approx(gain / len(layer.weights), rel=0.05)
        assert not layer.bias.any()
