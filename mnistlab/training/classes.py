"""Telling which of a model's outputs each class of a dataset is."""

import copy
from collections.abc import Sequence

import numpy as np

from mnistlab.data import Dataset
from mnistlab.data.labels import misplaced_numerals, spelling_key
from mnistlab.errors import DataError
from mnistlab.nn import MLP
from mnistlab.nn.inputs import check_labels

Names = tuple[str, ...]


def class_names_for(model: MLP, data: Dataset) -> Names:
    """A name for each of the model's outputs: its own, or the data's if it has only numbers."""
    own, offered = tuple(model.class_names), data.class_names
    # Once a model has learned its numbers, they mean something.
    if not _unnamed(own) or _unnamed(offered) or model.image_shape is not None:
        return own
    check_labels(data.labels, len(own))
    return (offered + own[len(offered) :])[: len(own)]


def relabelled(data: Dataset, names: Names) -> Dataset:
    """`data`, with each label changed to the place of its class among `names`."""
    present = np.unique(data.labels)
    wanted = [data.class_names[label] for label in present]
    shared = min(len(names), len(data.class_names))
    if names[:shared] == data.class_names[:shared] and (_unnamed(names) or present[-1] < shared):
        places = present
    elif _unnamed(data.class_names) and not misplaced_numerals(names):
        places = present  # Bare numbers can only count the outputs, if none is named by another.
    else:
        places = np.array(_places(wanted, names))
    check_labels(places, len(names))
    result = copy.copy(data)
    result.labels, result.class_names = places[np.searchsorted(present, data.labels)], names
    return result


def _places(wanted: Sequence[str], names: Names) -> list[int]:
    """Where each wanted name is. Another spelling of it will do, if the exact one is absent."""
    alike = {spelling_key(name): place for place, name in enumerate(names)}
    exact = {name: place for place, name in reversed(list(enumerate(names)))}
    places = [exact.get(name, alike.get(spelling_key(name), -1)) for name in wanted]
    if unknown := [name for name, place in zip(wanted, places, strict=True) if place < 0]:
        raise DataError(
            f"The model has no class named {_listed(unknown)}. Its classes are {_listed(names)}. "
            "Leave those examples out, or train a new model. If its outputs are to stand for "
            "other classes, set model.class_names first."
        )
    return places


def _unnamed(names: Names) -> bool:
    return names == tuple(map(str, range(len(names))))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12:,} more" if len(names) > 12 else "")
