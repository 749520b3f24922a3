"""What a classifier makes of the marks on the pad, and why."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from mnistlab.backend import to_host
from mnistlab.errors import SettingError
from mnistlab.handwriting.model_input import preparation_for
from mnistlab.nn import MLP
from mnistlab.widgets.classifier import Classifier, hidden_activations
from mnistlab.widgets.drawing_pad import evidence
from mnistlab.widgets.drawing_pad.stored import SHAPE
from mnistlab.widgets.pictures import Picture, grey, ink_range, signed

_MOST_BARS = 10


class Reader:
    """Shows bright marks on black to a classifier, in the form that it was trained on.

    With None for a classifier, it only shows the marks.
    """

    def __init__(self, source: Any, class_names: Sequence[str]) -> None:
        self.classifier = None if source is None else Classifier(source, class_names)
        self._shape: tuple[int, ...] = SHAPE
        self.paper = 0  # The shade of the background: 0, or 255.
        self.wants_digits = True  # Whether its training pictures were cropped and centred.
        if isinstance(source, MLP):
            self._shape = _input_shape(source)
            # Arrays of another size say nothing of how they were made, and are likeliest digits.
            if source.preparation or self._shape == SHAPE:
                self.wants_digits = preparation_for(source) == "digit"
            mean_image = to_host(source.input_mean).reshape(self._shape)
            border = np.concatenate([mean_image[[0, -1]], mean_image.T[[0, -1]]], axis=None)
            self.paper = 255 if border.mean() > 0.6 else 0

    def as_inputs(self, marks: np.ndarray) -> np.ndarray:
        """A stack of images, in the classifier's size and on its paper."""
        inputs = np.array([resized(mark, self._shape) for mark in marks])
        return 255 - inputs if self.paper else inputs

    def read(self, inputs: np.ndarray, finished: bool) -> dict[str, Any]:
        """The answer for each input, and the details of the one that is least sure."""
        if self.classifier is None:
            return {"seen": grey(inputs[0])}
        rows = self.classifier.probabilities(inputs)
        answers, place = rows.argmax(axis=1).tolist(), int(rows.max(axis=1).argmin())
        likeliest = np.sort(np.argsort(-rows[place], kind="stable")[:_MOST_BARS]).tolist()
        reading = {
            "answers": answers,
            "place": place,
            "classes": rows.shape[1],
            "seen": grey(inputs[place]),
            "bars": [[label, float(rows[place, label])] for label in likeliest],
        }
        return reading | self._explain(self.classifier, inputs[place], answers[place], finished)

    def _explain(
        self, classifier: Classifier, image: np.ndarray, answer: int, finished: bool
    ) -> dict[str, Any]:
        if network := classifier.network:
            weight = evidence.by_slopes(network, image, answer, self.paper)
            hidden = [_as_strip(values) for values in hidden_activations(network, image)]
        elif finished:  # Occlusion asks about many images, and a function may be slow.
            weight, hidden = evidence.by_occlusion(classifier, image, answer, self.paper), []
        else:
            return {}
        # The square root keeps weak evidence visible beside the strongest.
        return {"evidence": signed(np.sign(weight) * np.sqrt(np.abs(weight))), "hidden": hidden}


def resized(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """`image` at another height and width."""
    height, width = shape
    return np.array(Image.fromarray(image).resize((width, height), Image.Resampling.BOX))


def _input_shape(network: MLP) -> tuple[int, ...]:
    shape = network.image_shape or (math.isqrt(network.sizes[0]),) * 2
    if math.prod(shape) != network.sizes[0]:
        raise SettingError(
            f"The model's {network.sizes[0]} inputs are not a square image. Train it first, so "
            "that it knows their height and width."
        )
    return shape


def _as_strip(values: np.ndarray) -> Picture:
    """A layer's units as a picture, 32 to a row."""
    padded = np.pad(values, (0, -len(values) % 32)).reshape(-1, 32)
    picture = signed(padded) if values.min() < 0 else grey(padded, *ink_range(values))
    return picture | {"units": len(values)}
