"""How well a model does on a dataset, and where it goes wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mnistlab.data.dataset import Dataset
from mnistlab.nn import MLP, softmax, softmax_cross_entropy
from mnistlab.training.datasets import matched

_BATCH = 256  # The loss makes several copies of its scores, which matters if classes are many.


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's `probabilities` (count, classes) for `data`, and what follows from them.

    The labels of `data` are in the model's numbering, which is that of `class_names`.
    """

    data: Dataset
    probabilities: np.ndarray
    loss: float
    class_names: tuple[str, ...]

    @cached_property
    def predictions(self) -> np.ndarray:
        """The most probable class for each example."""
        return np.asarray(self.probabilities.argmax(axis=1))

    @property
    def accuracy(self) -> float:
        """The share of examples that were classified correctly, from 0 to 1."""
        return float(np.mean(self.predictions == self.data.labels))

    @cached_property
    def confusion_matrix(self) -> np.ndarray:
        """Counts, with a row for each true class and a column for each predicted class."""
        return self.confusion_among(np.arange(len(self.class_names)))

    def confusion_among(self, classes: np.ndarray) -> np.ndarray:
        """The confusion matrix of just `classes`: sorted, with every label and prediction."""
        rows, columns = np.searchsorted(classes, [self.data.labels, self.predictions])
        count = len(classes)
        return np.bincount(rows * count + columns, minlength=count * count).reshape(count, count)

    @property
    def per_class(self) -> dict[str, float]:
        """The accuracy on each class that has examples, by name."""
        right = self.predictions == self.data.labels
        return {
            self.class_names[label]: float(right[self.data.labels == label].mean())
            for label in np.unique(self.data.labels)
        }

    @property
    def mistakes(self) -> np.ndarray:
        """The positions of the misclassified examples, the most confident first."""
        wrong = np.flatnonzero(self.predictions != self.data.labels)
        return wrong[np.argsort(-self.probabilities[wrong].max(axis=1), kind="stable")]

    def __repr__(self) -> str:
        return (
            f"Evaluation(accuracy={self.accuracy:.2%}, loss={self.loss:.4f}, "
            f"{len(self.mistakes):,} mistakes in {len(self.data):,})"
        )


def evaluate(model: MLP, data: Dataset, *, label_smoothing: float = 0.0) -> Evaluation:
    """Score `model` on `data`, whose classes are matched by name. The loss is cross-entropy."""
    data = matched(model, data)
    scores, total_loss = model.logits(data), 0.0
    for start in range(0, len(data), _BATCH):
        logits, labels = scores[start : start + _BATCH], data.labels[start : start + _BATCH]
        loss, _ = softmax_cross_entropy(logits, labels, label_smoothing)
        total_loss += float(loss) * len(labels)
        logits[:] = softmax(logits)
    return Evaluation(data, scores, total_loss / len(data), data.class_names)
