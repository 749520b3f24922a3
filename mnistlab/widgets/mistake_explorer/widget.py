"""A confusion matrix whose cells open, to show the images that they count."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mnistlab import plots
from mnistlab.data.dataset import Dataset, require_dataset
from mnistlab.errors import DataError
from mnistlab.nn import MLP
from mnistlab.nn.inputs import rows_for
from mnistlab.training.datasets import matched
from mnistlab.widgets.base import Widget, describe, shown
from mnistlab.widgets.classifier import Classifier
from mnistlab.widgets.pictures import gallery_page, grey

_MOST_ROWS = 64  # With more classes than this, the matrix shows those most often misread.


class MistakeExplorer(Widget):
    """Where a model, or your own function, goes wrong on `data`.

    The function is given images (count, height, width), as the dataset stores them. It returns
    probabilities or scores (count, classes), or classes (count,).
    """

    _matrix, _gallery, _detail, _failure = shown(), shown(), shown(), shown()

    def __init__(self, classifier: Any, data: Dataset) -> None:
        require_dataset(data)
        inputs = data.images
        if isinstance(classifier, MLP):
            data = matched(classifier, data)
            inputs = rows_for(classifier, data)
        names = data.class_names
        wrapped = Classifier(classifier, names)
        super().__init__("mistake_explorer")
        self._data, self._ink = data, data.pixel_range
        try:
            self._probabilities = wrapped.probabilities(inputs)
        except Exception as error:
            self._failure = describe(error)
            return
        self._predictions = self._probabilities.argmax(axis=1)
        self._confidence = self._probabilities.max(axis=1)
        self._names = wrapped.class_names(max(len(names), self._probabilities.shape[1]))
        self._matrix = self._count()
        self._on_choose(None, None, page=0)

    def _count(self) -> dict[str, Any]:
        labels, predictions = self._data.labels, self._predictions
        wrong = labels != predictions
        misread = np.bincount(labels[wrong], minlength=len(self._names))
        classes = np.sort(np.argsort(-misread, kind="stable")[:_MOST_ROWS])
        counts = [
            np.bincount(predictions[labels == label], minlength=len(self._names))[classes].tolist()
            for label in classes
        ]
        summary = f"{wrong.sum():,} mistakes in {len(labels):,}: {1 - wrong.mean():.2%} right"
        table = {"classes": classes.tolist(), "counts": counts}
        return table | {"names": self._names, "summary": summary}

    def _positions(self, true: int | None, predicted: int | None) -> np.ndarray:
        """The images in one cell, most confident first. None stands for any other class."""
        chosen = np.ones(len(self._data), dtype=bool)
        if true is not None:
            chosen &= self._data.labels == true
        if predicted is not None:
            chosen &= self._predictions == predicted
        if true is None or predicted is None:
            chosen &= self._data.labels != self._predictions
        positions = np.flatnonzero(chosen)
        return positions[np.argsort(-self._confidence[positions], kind="stable")]

    def _on_choose(self, true: int | None, predicted: int | None, page: int) -> None:
        positions = self._positions(true, predicted)
        gallery = gallery_page(self._data, positions, page, self._caption, self._ink)
        self._gallery, self._detail = gallery | {"true": true, "predicted": predicted}, None
        if gallery["tiles"]:
            self._on_inspect(gallery["tiles"][0]["position"])

    def _on_inspect(self, position: int) -> None:
        image, label = self._data[position]
        probabilities = self._probabilities[position]
        likeliest = np.argsort(-probabilities, kind="stable")[:4].tolist()
        self._detail = {
            "position": position,
            "title": f"Image {position:,}, labelled {self._names[label]}",
            "picture": grey(image, *self._ink),
            "bars": [[other, float(probabilities[other])] for other in likeliest],
        }

    def _caption(self, position: int) -> str:
        true, predicted = self._data.labels[position], self._predictions[position]
        return f"{self._names[true]} → {self._names[predicted]}\n{self._confidence[position]:.0%}"

    def _draw_still(self, figure: Figure) -> None:
        if self._failure:
            raise DataError(self._failure)
        figure.set_figheight(4)
        left, right = figure.subplots(1, 2, width_ratios=[1, 1])
        names = [self._names[label] for label in self._matrix["classes"]]
        plots.confusion_matrix(self._matrix["counts"], names, ax=left)
        right.set_axis_off()
        if worst := self._positions(None, None)[:12].tolist():
            captions = [self._caption(position).replace("\n", ", ") for position in worst]
            title = "The most confident mistakes"
            plots.digit_grid(self._data.images[worst], captions, columns=4, title=title, ax=right)
