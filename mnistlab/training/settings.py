"""The settings of a training run: what each may be, and the rate that suits a batch size."""

from collections.abc import Callable
from typing import Any

from mnistlab._checks import require_choice, require_fraction, require_whole
from mnistlab.backend.threads import MOST_THREADS, usual_threads
from mnistlab.data import Dataset
from mnistlab.data.augment import Distortion
from mnistlab.data.dataset import require_dataset
from mnistlab.errors import SettingError
from mnistlab.nn import SGD, Adam, Optimizer
from mnistlab.training.augmenter import CheckedAugmenter

OPTIMIZERS = {"sgd": SGD, "adam": Adam}


def suited_rate(optimizer: str, batch_size: int, examples: int) -> float:
    """A learning rate that works for "sgd" or "adam". The rule was chosen on a validation split.

    A larger batch gives a less noisy gradient, which bears a longer step: twice as long for four
    times the batch, up to 1,024 examples. With small batches SGD needs more caution than that,
    and Adam less, because it shortens a noisy step by itself.
    """
    usual_rate, power_for_small = (0.003, 0.25) if optimizer == "adam" else (0.2, 0.75)
    ratio = min(batch_size, max(examples, 128), 1024) / 128
    rate = usual_rate * ratio ** (power_for_small if ratio < 1 else 0.5)
    return float(f"{rate:.2g}")


def as_optimizer(optimizer: Any, batch_size: int, examples: int) -> Optimizer:
    """An optimizer as it is. None, a name or a class becomes one at a rate that suits."""
    if optimizer is None or optimizer is SGD or optimizer is Adam:
        optimizer = (optimizer or SGD).__name__
    if isinstance(optimizer, str):
        name = optimizer.lower()
        require_choice("optimizer", name, OPTIMIZERS)
        return OPTIMIZERS[name](suited_rate(name, batch_size, examples))
    if isinstance(optimizer, type) or not hasattr(optimizer, "reset"):
        raise SettingError(
            f"optimizer must be an Optimizer that has been made, not {optimizer!r}. For example: "
            "train(model, data, optimizer=SGD(learning_rate=0.1))."
        )
    optimizer.reset()
    return optimizer


def as_augmenter(augment: Any) -> Callable[..., Any] | None:
    """A function whose results are bytes or floats in 0..1, or None. True is `Distortion()`."""
    if augment is None or augment is False:
        return None
    if augment is True or augment is Distortion:
        return Distortion()
    return augment if type(augment) is Distortion else CheckedAugmenter(augment)


def as_threads(threads: Any) -> int:
    """A number of threads as it is. None becomes one for each core."""
    if threads is None:
        return usual_threads()
    require_whole("threads", threads, least=1)
    if threads > MOST_THREADS:
        raise SettingError(f"threads must be at most {MOST_THREADS}, not {threads}.")
    return int(threads)


def require_model(model: Any) -> None:
    """Refuse what is not a network. A wrapper around an `MLP` passes."""
    if isinstance(model, type) or not hasattr(model, "sizes"):
        raise SettingError(
            f"The first argument must be a model, not {type(model).__name__}. Make one with "
            "MLP([784, 128, 10]) or MLP.load(path), and then call train(model, data.train) or "
            "evaluate(model, data.test)."
        )


def require_run(
    model: Any, data: Any, epochs: Any, batch_size: Any, seed: Any, smoothing: Any, schedule: Any
) -> None:
    """Refuse the first argument that is wrong: when one is misplaced, those after it are too."""
    require_model(model)
    require_dataset(data)
    if isinstance(epochs, Dataset):
        raise SettingError("Name the second dataset: train(model, data, validation=held_out).")
    require_whole("epochs", epochs, least=1)
    require_whole("batch_size", batch_size, least=1)
    require_whole("seed", seed, least=0)
    require_fraction("label_smoothing", smoothing)
    if not callable(schedule):
        raise SettingError(f"schedule must be a function, such as nn.constant, not {schedule!r}.")
