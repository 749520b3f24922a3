"""A project on symbols of the learner's own, and stand-ins for whoever has drawn none."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from mnistlab.data import Dataset
from mnistlab.errors import DataError
from mnistlab.exercises.definition import Function
from mnistlab.exercises.lessons.project_layers import Model, explains
from mnistlab.handwriting.prepare import prepare_symbol

_SIDE, _PEN = 112, 6

# A stroke is a list of places (across, down), each between -1 and 1.
Strokes = Sequence[Sequence[tuple[float, float]]]

_BARS = [[(-1, -0.4), (0, -0.4), (1, -0.4)], [(-1, 0.4), (0, 0.4), (1, 0.4)]]
_EYES = [[(-0.45, -0.8), (-0.45, -0.4)], [(0.45, -0.8), (0.45, -0.4)]]
_STAND_INS: dict[str, Strokes] = {
    "equals": _BARS,
    "not equal": [*_BARS, [(0.4, -0.8), (-0.4, 0.8)]],
    "smile": [*_EYES, [(-0.9, 0.2), (-0.4, 0.7), (0.4, 0.7), (0.9, 0.2)]],
    "frown": [*_EYES, [(-0.9, 0.7), (-0.4, 0.2), (0.4, 0.2), (0.9, 0.7)]],
    "star": [[(0, -1), (0.6, 0.8), (-0.95, -0.3), (0.95, -0.3), (-0.6, 0.8), (0, -1)]],
}


def symbols_to_use(drawings: Sequence[tuple[np.ndarray, int]], names: Sequence[str]) -> Dataset:
    """A pad's drawings, as soon as there are enough to split; until then, the stand-ins."""
    labels = [label for _, label in drawings]
    if len(set(labels)) < len(labels):
        print(f"Using your {len(labels)} drawings.")
        return Dataset(np.array([image for image, _ in drawings]), labels, list(names))
    print(
        "Using stand-ins, which a program drew. Yours take their place once you have kept two\n"
        "drawings of the same symbol: one to learn from, and one for the test."
    )
    return stand_ins()


def stand_ins(each: int = 20) -> Dataset:
    """Five symbols, drawn by a program with an unsteady hand."""
    generator = np.random.default_rng(0)
    images = [_drawn(strokes, generator) for _ in range(each) for strokes in _STAND_INS.values()]
    return Dataset(np.array(images), np.arange(len(images)) % len(_STAND_INS), list(_STAND_INS))


def layers_of(model: Model, guess: Function, data: Dataset) -> list[tuple[np.ndarray, np.ndarray]]:
    """A model as (weights, bias) pairs, with only as many outputs as `data` has classes."""
    if not explains(model, data.images, guess(model, data.images.copy())):
        raise DataError(
            "A page can run only the usual kind of network, and yours answers differently. It "
            "needs pixels divided by 255, a ReLU between layers, and a model in the order weights, "
            "bias, weights, bias, with weights of shape (inputs, outputs)."
        )
    *hidden, (weights, bias) = zip(model[::2], model[1::2], strict=True)
    classes = len(data.class_names)
    return [*hidden, (weights[:, :classes], bias[:classes])]


def _drawn(strokes: Strokes, generator: np.random.Generator) -> np.ndarray:
    """The whole symbol turns and stretches, each stroke slips, and each place on it wavers."""
    angle = generator.normal(0, 0.45)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    warp = turn + generator.normal(0, 0.17, (2, 2))
    picture = Image.new("L", (2 * _SIDE, 2 * _SIDE))
    for stroke in strokes:
        places = stroke + generator.normal(0, 0.1, 2) + generator.normal(0, 0.13, (len(stroke), 2))
        pixels = _SIDE + _SIDE / 3 * places @ warp
        ImageDraw.Draw(picture).line(pixels.ravel().tolist(), 255, _PEN, joint="curve")
    return prepare_symbol(np.asarray(picture))
