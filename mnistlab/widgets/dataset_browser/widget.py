"""Leaf through a dataset, or wander over a map of it."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mnistlab import plots
from mnistlab.data.dataset import Dataset, require_dataset
from mnistlab.errors import DataError
from mnistlab.plots.style import CLASS_COLOURS
from mnistlab.plots.summaries import principal_components
from mnistlab.widgets.base import Widget, shown
from mnistlab.widgets.pictures import gallery_page, grey

_MOST_POINTS = 1500  # More would hide one another.
_MOST_MAPPED_PIXELS = 1024  # The cost of finding the directions grows as the cube of this.


class DatasetBrowser(Widget):
    """Pages of `data` by class, each image's pixel values, and a map made by PCA."""

    _classes, _map, _gallery, _zoom, _peek = shown(), shown(), shown(), shown(), shown()

    def __init__(self, data: Dataset) -> None:
        require_dataset(data)
        super().__init__("dataset_browser")
        self._data, self._ink = data, data.pixel_range
        self._classes = list(data.class_names)
        try:
            self._map = _map_of(data)
        except DataError as error:  # A single image makes no map, but can still be looked at.
            self._map = {"problem": str(error)}
        self._on_turn(label=None, page=0)

    def _on_turn(self, label: int | None, page: int) -> None:
        data = self._data
        positions = np.arange(len(data)) if label is None else np.flatnonzero(data.labels == label)
        gallery = gallery_page(data, positions, page, self._name, self._ink)
        self._gallery = gallery | {"label": label}
        if self._zoom is None or self._zoom["position"] not in positions:
            self._zoom = self._peek = None
            if gallery["tiles"]:
                self._on_zoom(gallery["tiles"][0]["position"])

    def _on_peek(self, position: int) -> None:
        picture = grey(self._data.images[position], *self._ink)
        self._peek = {"position": position, "picture": picture}

    def _on_zoom(self, position: int) -> None:
        self._on_peek(position)
        self._zoom = self._peek | {
            "title": f"Image {position:,}, labelled {self._name(position)}",
            "values": self._data.images[position].astype("<f8").tobytes(),
        }

    def _name(self, position: int) -> str:
        return self._data.class_names[self._data.labels[position]]

    def _draw_still(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2, width_ratios=[3, 2])
        first = range(min(len(self._data), 24))
        plots.digit_grid(self._data.images[first], list(map(self._name, first)), columns=8, ax=left)
        right.set(xticks=[], yticks=[], xlabel="first direction", ylabel="second direction")
        if "points" in self._map:
            x, y, labels, _ = np.array(self._map["points"]).T
            colours = np.take(CLASS_COLOURS, labels.astype(int), mode="wrap")
            right.scatter(x, y, s=5, c=colours, lw=0)


def _map_of(data: Dataset) -> dict[str, Any]:
    """A point (x, y, label, position) for each of a sample of the images, with x and y in 0..1."""
    positions = np.random.default_rng(0).permutation(len(data))[:_MOST_POINTS]
    skip = int(np.ceil(np.sqrt(data.images[0].size / _MOST_MAPPED_PIXELS)))
    places, shares = principal_components(data.images[positions, ::skip, ::skip])
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-12)
    points = np.column_stack([places.round(4), data.labels[positions], positions])
    return {"points": points.tolist(), "shares": shares.tolist()}
