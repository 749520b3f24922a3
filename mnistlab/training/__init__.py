"""Where a network meets a dataset: the training loop, and evaluation.

Read `loop` and `evaluation`. `feed` makes the batches, `watcher` keeps the `history`, and the
other modules check that the settings and the data suit the model.
"""

from mnistlab.training.evaluation import Evaluation, evaluate
from mnistlab.training.history import History
from mnistlab.training.loop import train, training_step, training_steps

__all__ = ["Evaluation", "History", "evaluate", "train", "training_step", "training_steps"]
