"""Finding a learning rate that works, by trying some.

No rule could say which: it depends on the data, the layers, the batch size, and on an optimizer
that the learner may have written.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from mnistlab.data import Dataset
from mnistlab.errors import DivergedError
from mnistlab.training.evaluation import evaluate
from mnistlab.training.loop import training_steps
from mnistlab.widgets.training_dashboard.run_settings import Settings

RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_IMAGES, _FEWEST_STEPS, _MOST_STEPS = 16_000, 20, 500  # In one trial.
_SCORED_IMAGES = 2000
LUCK = 0.02  # Between short runs, a smaller gap in accuracy than this may be luck.


@dataclass(frozen=True)
class Trial:
    """The validation accuracy that a run reached at one rate."""

    rate: float
    accuracy: float


def try_rate(
    rate: float, settings: Settings, train: Dataset, validation: Dataset, classes: int
) -> Generator[None, None, Trial | None]:
    """Yield after each step of a run at `rate`, and return how it did, unless it diverged."""
    model = settings.make_model(train.images[0].size, classes)
    optimizer = replace(settings, learning_rate=rate).make_optimizer()
    try:
        for _ in training_steps(model, train, settings.epochs, settings.batch_size, optimizer):
            yield
    except DivergedError:
        return None
    with np.errstate(all="ignore"):
        return Trial(rate, evaluate(model, validation).accuracy)


def try_rates(
    settings: Settings, train: Dataset, validation: Dataset, classes: int
) -> Generator[None, None, Trial]:
    """Yield after each step of a short run at each rate, and return the trial to recommend."""
    steps = min(max(_IMAGES // settings.batch_size, _FEWEST_STEPS), _MOST_STEPS)
    sample = train.sample(min(len(train), steps * settings.batch_size))
    epochs = min(settings.epochs, steps // math.ceil(len(sample) / settings.batch_size))
    scored = validation.sample(min(len(validation), _SCORED_IMAGES))
    trials = []
    for rate in RATES:
        trial = yield from try_rate(rate, replace(settings, epochs=epochs), sample, scored, classes)
        if trial is None:
            break  # A higher rate would do no better.
        trials.append(trial)
    # The best rate for a short run lies near the edge, where a long one may go over. So step back.
    best = max((trial.accuracy for trial in trials), default=0)
    good = (trial for trial in trials if trial.accuracy >= best - LUCK)
    return next(good, Trial(RATES[0], 0))
