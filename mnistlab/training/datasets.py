"""Holding a dataset against what a model has learned, or recording it in a new model."""

import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np

from mnistlab.data.dataset import Dataset, require_dataset
from mnistlab.errors import DataError
from mnistlab.nn import MLP
from mnistlab.nn.inputs import rows_for
from mnistlab.training.classes import class_names_for, relabelled
from mnistlab.training.settings import require_model


def matched(model: MLP, data: Dataset) -> Dataset:
    """`data` with the labels and class names of `model`'s outputs. Neither is changed."""
    require_model(model)
    require_dataset(data)
    if {model.preparation, data.preparation} == {"digit", "grey"}:
        loaded, wanted = ("with", "without") if data.preparation == "digit" else ("without", "with")
        warnings.warn(
            f"These pictures were loaded {loaded} prepare=True (--prepare), unlike those that the "
            f"model was trained on. Load them {wanted} it.",
            stacklevel=3,
        )
    return relabelled(data, class_names_for(model, data))


def fitted_to(
    model: MLP, data: Dataset, validation: Dataset | None
) -> tuple[np.ndarray, Dataset, Dataset | None]:
    """Ready `model` to learn from `data`. Returns the images as rows, and both datasets matched.

    A new model takes the data's shape, range, preparation and mean image, and keeps them for
    good. If either dataset is refused, the model is left as it was.
    """
    data = matched(model, data)
    reader: Any = model
    if model.image_shape is None:
        reader = SimpleNamespace(
            sizes=model.sizes,
            image_shape=data.images.shape[1:],
            pixel_range=data.pixel_range,
            pixel_type="float" if data.images.dtype.kind == "f" else "integer",
            preparation=data.preparation,
        )
        data.range_is_declared = True  # `data` is a copy, and its range is now the model's.
    rows = rows_for(reader, data, warn=reader is model)
    if validation is not None:
        require_dataset(validation)
        validation = relabelled(validation, data.class_names)
        if validation.images.shape[1:] != data.images.shape[1:]:
            raise DataError(f"The images differ in shape: {data}, but for validation {validation}.")
        rows_for(reader, validation, warn=False)
    if data.labels.min() == data.labels.max():
        warnings.warn(
            f"Every example is of class {data.class_names[data.labels[0]]}, so the model will "
            "learn to answer that whatever it sees.",
            stacklevel=4,
        )
    if reader is not model:
        for name, value in vars(reader).items():
            setattr(model, name, value)
        model.centre_on(rows.mean(axis=0) / (255 if rows.dtype == np.uint8 else 1))
    model.class_names = data.class_names
    return rows, data, validation
