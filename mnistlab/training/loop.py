"""Training: show the model a batch, see how wrong it is, step downhill, and repeat."""

import time
import warnings
from collections.abc import Iterable, Iterator

import numpy as np

from mnistlab._limits import enough_memory
from mnistlab.backend import Array
from mnistlab.backend.threads import using_threads
from mnistlab.data import Dataset
from mnistlab.nn import MLP, Optimizer, softmax_cross_entropy, warmup_and_decay
from mnistlab.nn.optimizers import ShortBatch
from mnistlab.nn.schedule import Schedule
from mnistlab.training.advice import STALLED, remedy_by_rule
from mnistlab.training.datasets import fitted_to
from mnistlab.training.feed import Augment, Feed
from mnistlab.training.history import History, Progress, with_bar
from mnistlab.training.settings import as_augmenter, as_optimizer, as_threads, require_run
from mnistlab.training.watcher import Watcher

LABEL_SMOOTHING = 0.1  # Chosen on a validation split, as were the other defaults.


def training_step(
    model: MLP,
    optimizer: Optimizer,
    x: Array,
    labels: Array,
    label_smoothing: float = 0.0,
    rate_factor: float = 1.0,
) -> Array:
    """Learn from one batch of prepared inputs, and return its loss."""
    logits = model.forward(x, training=True)
    loss, grad_logits = softmax_cross_entropy(logits, labels, label_smoothing)
    model.backward(grad_logits)
    optimizer.step(model.parameters, model.gradients, rate_factor)
    return loss


def training_steps(
    model: MLP,
    data: Dataset,
    epochs: int = 5,
    batch_size: int = 128,
    optimizer: Optimizer | str | None = None,
    validation: Dataset | None = None,
    seed: int = 0,
    *,
    label_smoothing: float = LABEL_SMOOTHING,
    schedule: Schedule = warmup_and_decay,
    augment: Augment | bool | None = None,
    threads: int | None = None,
) -> Iterator[Progress]:
    """Train one step at a time, for callers that watch, pause or stop early. See `train`."""
    require_run(model, data, epochs, batch_size, seed, label_smoothing, schedule)
    optimizer, augment = as_optimizer(optimizer, batch_size, len(data)), as_augmenter(augment)
    threads = as_threads(threads)
    with enough_memory("training", "use less data, a smaller network or a smaller batch"):
        rows, data, validation = fitted_to(model, data, validation)
        size = min(batch_size, len(data))
        feed = Feed(rows.reshape(data.images.shape), data.labels, model.backend, augment, seed)
        watcher = Watcher(model, optimizer, validation, label_smoothing, epochs, len(data), size)
        watcher.history.threads = threads

        for _ in range(epochs):
            watcher.begin_epoch()
            for x, labels in feed.epoch(size, model.prepare):
                share = len(x) / size
                rule = optimizer if share == 1 else ShortBatch(optimizer, share)
                factor = schedule((watcher.step + 0.5) / watcher.total_steps)
                # The watcher reports an overflow, with advice, so numpy need not.
                with using_threads(threads), np.errstate(all="ignore"):
                    loss = training_step(model, rule, x, labels, label_smoothing, factor)
                    record = watcher.record(loss)
                yield record


def train(
    model: MLP,
    data: Dataset,
    epochs: int = 5,
    batch_size: int = 128,
    optimizer: Optimizer | str | None = None,
    validation: Dataset | None = None,
    seed: int = 0,
    *,
    label_smoothing: float = LABEL_SMOOTHING,
    schedule: Schedule = warmup_and_decay,
    augment: Augment | bool | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> History:
    """Train `model` in place. The defaults are the quick recipe.

    The default optimizer is `SGD` at a rate that suits the batch size: 0.2 for 128. `validation`
    is scored after each epoch. `progress=True` shows a bar. Ctrl-C stops, and keeps the model.
    A seed gives the same weights whatever the number of `threads`.
    """
    steps: Iterable[Progress] = training_steps(
        model,
        data,
        epochs,
        batch_size,
        optimizer,
        validation,
        seed,
        label_smoothing=label_smoothing,
        schedule=schedule,
        augment=augment,
        threads=threads,
    )
    history, started = History(), time.perf_counter()
    try:
        for record in with_bar(steps) if progress else steps:
            history = record.history
    except KeyboardInterrupt:
        history.interrupted = True
        warnings.warn("Training was interrupted. The model keeps what it learned.", stacklevel=2)
    if history.stalled:
        used = as_optimizer(optimizer, batch_size, len(data))
        advice = remedy_by_rule(used, min(batch_size, len(data)), has_diverged=False)
        warnings.warn(f"{STALLED} {advice}", stacklevel=2)
    history.seconds = time.perf_counter() - started
    return history
