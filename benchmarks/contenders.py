"""One job in four libraries: train 784-256-128-10 on MNIST, in float32, with a fresh shuffle.

Each function sets up, and returns a job that trains for `epochs` and gives back a predictor.
The peers get their inputs scaled and centred beforehand, which mnistlab does inside its time.
With `recipe`, they follow the quick recipe: label smoothing, and the warm-up and decay.
"""

import math
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

import mnistlab as ml
from mnistlab.nn import constant, warmup_and_decay
from mnistlab.training.loop import LABEL_SMOOTHING
from tools.torch_twin import torch_twin

SIZES = (784, 256, 128, 10)
Predict = Callable[[np.ndarray], np.ndarray]
Run = Callable[[], Predict]


def _rate(optimizer: str, recipe: bool) -> float:
    return 0.2 if recipe else {"sgd": 0.05, "adam": 0.001}[optimizer]


def _centred(data: ml.Dataset) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    x = data.features()
    mean = x.mean(axis=0)
    x -= mean
    return x, lambda images: images.reshape(len(images), -1).astype("float32") / 255 - mean


def _rates(optimizer: str, recipe: bool, steps: int) -> list[float]:
    schedule = warmup_and_decay if recipe else constant
    return [_rate(optimizer, recipe) * schedule((step + 0.5) / steps) for step in range(steps)]


def mnistlab(
    optimizer: str,
    batch_size: int,
    epochs: int = 1,
    recipe: bool = False,
    threads: int | None = None,
) -> Run:
    """`ml.train`, just as a user calls it."""
    data, model = ml.load().train, ml.MLP(SIZES)
    rule = {"sgd": ml.SGD, "adam": ml.Adam}[optimizer](_rate(optimizer, recipe))
    options: dict[str, Any] = {} if recipe else {"label_smoothing": 0, "schedule": constant}

    def run() -> Predict:
        ml.train(model, data, epochs, batch_size, rule, threads=threads, **options)
        return model.predict

    return run


def mnistlab_large(
    optimizer: str, batch_size: int, threads: int | None = None
) -> Callable[[], Any]:
    """The best recipe's network, whose products the threads share, on 8,192 images."""
    data, model = ml.load().train[:8192], ml.MLP([784, 1024, 512, 256, 10])
    return lambda: ml.train(model, data, 1, 2 * batch_size, optimizer, threads=threads)


def mnistlab_under_way(
    optimizer: str, batch_size: int, sizes: tuple[int, ...], device: str
) -> Callable[[], None]:
    """The next epoch of one long run. As for the peers, set-up and the upload are not in it."""
    data, model = ml.load().train, ml.MLP(sizes, backend=device)
    rule = {"sgd": ml.SGD, "adam": ml.Adam}[optimizer](_rate(optimizer, recipe=False))
    options: dict[str, Any] = {"label_smoothing": 0, "schedule": constant}
    steps = ml.training_steps(model, data, 1000, batch_size, rule, **options)

    def run() -> None:
        for _ in range(math.ceil(len(data) / batch_size)):
            next(steps)
        model.backend.synchronize()

    return run


def floor(optimizer: str, batch_size: int) -> Callable[[], None]:
    """Only the matrix products of an epoch, in numpy, on arrays that never change."""
    generator = np.random.default_rng(0)
    values = [generator.random((batch_size, size), dtype="float32") for size in SIZES]
    weights = [generator.random(shape, dtype="float32") for shape in pairwise(SIZES)]
    gradients = [np.empty_like(matrix) for matrix in weights]

    def run() -> None:
        for _ in range(math.ceil(60_000 / batch_size)):
            for layer, matrix in enumerate(weights):
                values[layer] @ matrix
            for layer in reversed(range(len(weights))):
                np.matmul(values[layer].T, values[layer + 1], out=gradients[layer])
                if layer:
                    values[layer + 1] @ weights[layer].T

    return run


def pytorch(
    optimizer: str,
    batch_size: int,
    epochs: int = 1,
    recipe: bool = False,
    sizes: tuple[int, ...] = SIZES,
    device: str = "cpu",
) -> Run:
    """Eager mode, with tensors indexed directly (no DataLoader) and a fused optimizer."""
    import torch

    data = ml.load().train
    features, prepare = _centred(data)
    x, labels = torch.from_numpy(features).to(device), torch.from_numpy(data.labels).to(device)
    model = torch_twin(ml.MLP(sizes)).to(device)
    if optimizer == "sgd":
        rule: Any = torch.optim.SGD(model.parameters(), momentum=0.9, fused=True)
    else:
        rule = torch.optim.Adam(model.parameters(), fused=True)
    loss = torch.nn.CrossEntropyLoss(label_smoothing=LABEL_SMOOTHING if recipe else 0.0)

    def run() -> Predict:
        rates = iter(_rates(optimizer, recipe, epochs * math.ceil(len(x) / batch_size)))
        for _ in range(epochs):
            for chosen in torch.randperm(len(x), device=device).split(batch_size):
                rule.param_groups[0]["lr"] = next(rates)
                rule.zero_grad()
                loss(model(x.index_select(0, chosen)), labels[chosen]).backward()
                rule.step()
        if device != "cpu":
            torch.cuda.synchronize()
        return lambda images: model(torch.from_numpy(prepare(images))).argmax(1).numpy()

    return run


def jax(optimizer: str, batch_size: int, epochs: int = 1, recipe: bool = False) -> Run:
    """A whole epoch as one compiled scan. A scan cannot take the short last batch."""
    import jax
    import jax.numpy as jnp

    data = ml.load().train
    features, prepare = _centred(data)
    x, labels, each = jnp.asarray(features), jnp.asarray(data.labels), jax.tree.map
    start = [
        (jnp.array(layer.weights), jnp.array(layer.bias)) for layer in ml.MLP(SIZES).linear_layers
    ]
    state = [start, each(jnp.zeros_like, start), each(jnp.zeros_like, start), 0.0]
    steps, smoothing = len(x) // batch_size, LABEL_SMOOTHING if recipe else 0.0

    def logits(layers: Any, rows: Any) -> Any:
        for weights, bias in layers[:-1]:
            rows = jax.nn.relu(rows @ weights + bias)
        return rows @ layers[-1][0] + layers[-1][1]

    def loss(layers: Any, rows: Any, answers: Any) -> Any:
        targets = jax.nn.one_hot(answers, 10) * (1 - smoothing) + smoothing / 10
        return -(targets * jax.nn.log_softmax(logits(layers, rows))).sum() / len(rows)

    @jax.jit
    def epoch(state: Any, x: Any, labels: Any, order: Any, rates: Any) -> Any:
        def step(state: Any, batch: Any) -> Any:
            (layers, mean, square, count), (chosen, rate) = state, batch
            gradients, count = jax.grad(loss)(layers, x[chosen], labels[chosen]), count + 1
            if optimizer == "sgd":
                move = mean = each(lambda m, g: 0.9 * m + g, mean, gradients)
            else:
                mean = each(lambda m, g: 0.9 * m + 0.1 * g, mean, gradients)
                square = each(lambda s, g: 0.999 * s + 0.001 * g * g, square, gradients)
                first, second = 1 / (1 - 0.9**count), 1 / (1 - 0.999**count)
                move = each(lambda m, s: m * first / (jnp.sqrt(s * second) + 1e-8), mean, square)
            return [each(lambda p, m: p - rate * m, layers, move), mean, square, count], None

        return jax.lax.scan(step, state, (order, rates))[0]

    generator = np.random.default_rng(0)

    def run() -> Predict:
        for rates in np.reshape(_rates(optimizer, recipe, epochs * steps), (epochs, steps)):
            order = generator.permutation(len(x))[: steps * batch_size].reshape(steps, -1)
            state[:] = jax.block_until_ready(epoch(state, x, labels, order, rates))
        return lambda images: np.asarray(logits(state[0], prepare(images))).argmax(1)

    return run


def scikit_learn(optimizer: str, batch_size: int, epochs: int = 1, recipe: bool = False) -> Run:
    """MLPClassifier. It has no smoothing or warm-up, so its `recipe` lowers the rate in steps."""
    from sklearn.neural_network import MLPClassifier

    data = ml.load().train
    x, prepare = _centred(data)
    model = MLPClassifier(
        SIZES[1:-1],
        solver=optimizer,
        alpha=0,
        batch_size=batch_size,
        learning_rate_init=_rate(optimizer, recipe),
        nesterovs_momentum=False,
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(0),
    )

    def run() -> Predict:
        for epoch in range(epochs):
            if recipe:
                model.set_params(learning_rate_init=0.2 * (1 - (epoch + 0.5) / epochs))
            with warnings.catch_warnings(action="ignore"):  # That one epoch has not converged.
                model.fit(x, data.labels)
        return lambda images: model.predict(prepare(images))

    return run
