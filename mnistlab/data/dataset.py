"""The `Dataset`: images, their labels, and the ids that say where each came from."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self, overload

import numpy as np

from mnistlab._checks import require_index, require_whole
from mnistlab.backend import Array, Backend, get_backend
from mnistlab.data.arrays import Scale, as_features, as_images, is_square, separate_labels
from mnistlab.data.labels import class_column, label_column, number_labels
from mnistlab.data.ranges import PixelRange, as_range, checked_range, extremes, find_range
from mnistlab.errors import DataError, OutOfRangeError, SettingError
from mnistlab.idx import Header, open_idx, read_idx
from mnistlab.idx.streams import Source, name_of


class Batch(NamedTuple):
    """A few examples. `features` and `labels` are on the chosen backend; `ids` on the host."""

    features: Array
    labels: Array
    ids: np.ndarray


class Dataset:
    """Images of shape (count, height, width), as stored, and an int64 label for each.

    Square images may come as flat rows, and labels as names or one-hot rows. A DataFrame may hold
    both: `Dataset(frame, "label")`. `pad=True` accepts a list of images of unequal size, and adds
    zeros to the right and below.

    `ids` are the examples' positions in the original data, and follow them through every split
    and shuffle. `pixel_range` is the (low, high) that become 0 and 1. One that you give is
    `range_is_declared`, and every model honours it. Otherwise it is found from the pixels, and only
    a new model takes it. `preparation` says how picture files became the images: "grey" if they
    were read as they are, "digit" if by `prepare_digit`, and "" if there were no pictures.
    """

    preparation = ""

    def __init__(
        self,
        images: Any,
        labels: Any = None,
        class_names: Sequence[str] | Mapping[Any, Any] | None = None,
        *,
        pad: bool = False,
        pixel_range: PixelRange | None = None,
    ) -> None:
        if labels is None or isinstance(labels, str):
            images, labels = separate_labels(images, labels)
        self._images = as_images(images, pad)
        self.labels, self.class_names = number_labels(labels, class_names)
        self.ids = np.arange(len(self))
        if pixel_range is None:
            self._pixel_range, self.range_is_declared = find_range([self.images]), False
        else:
            self.pixel_range = checked_range(self.images, pixel_range)

    @property
    def pixel_range(self) -> PixelRange:
        """The stored values that become 0 and 1."""
        return self._pixel_range

    @pixel_range.setter
    def pixel_range(self, ends: PixelRange) -> None:
        self._pixel_range, self.range_is_declared = as_range("pixel_range", ends), True

    @property
    def images(self) -> np.ndarray:
        """The pixels as stored. Any that you put in their place are read in the same range."""
        return self._images

    @images.setter
    def images(self, images: Any) -> None:
        images, (low, high) = as_images(images), self.pixel_range
        if images.size and high > 2 and 0 < max(map(abs, extremes(images))) <= 1:
            raise DataError(
                f"These pixels lie within 0..1, but the dataset's range is {low:g}..{high:g}, and "
                "it scales them itself. If they are scaled, set data.pixel_range = (0, 1) first."
            )
        self.pixel_range, self._images = checked_range(images, (low, high)), images

    @classmethod
    def from_idx(cls, images_source: Source, labels_source: Source) -> Self:
        """Read a file of images and a file of labels."""
        images, labels = read_idx(images_source), read_idx(labels_source)
        headers = Header(images.dtype, images.shape), Header(labels.dtype, labels.shape)
        check_pair(images_source, headers[0], labels_source, headers[1])
        return cls(images, class_column(labels))

    def __len__(self) -> int:
        if len(self.images) != len(self.labels):
            raise DataError(
                f"There are {len(self.images):,} images but {len(self.labels):,} labels. "
                "Each image needs exactly one."
            )
        return len(self.labels)

    @overload
    def __getitem__(self, index: int) -> tuple[np.ndarray, int]: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | np.ndarray) -> Self: ...
    def __getitem__(self, index: Any) -> Any:
        """One (image, label), unscaled; or a subset, for a slice, positions or a mask."""
        if isinstance(index, slice | list | range | np.ndarray) or hasattr(index, "to_numpy"):
            return self.subset(index)
        index = require_index(index, len(self), "the dataset")
        return self.images[index], int(self.labels[index])

    def features(
        self,
        layout: str = "flat",
        dtype: Any = "float32",
        scale: Scale = True,
        backend: str | Backend = "numpy",
    ) -> Array:
        """All the images, ready for a network.

        `layout` is flat, nhw, nchw or nhwc. `scale` is True (from `pixel_range` to 0..1), False
        (as stored), or another (low, high) to become 0 and 1.
        """
        scale = self._scale(scale)
        return get_backend(backend).to_device(as_features(self.images, layout, dtype, scale))

    def batches(
        self,
        batch_size: int,
        seed: int | None = None,
        *,
        layout: str = "flat",
        dtype: Any = "float32",
        scale: Scale = True,
        backend: str | Backend = "numpy",
    ) -> Iterator[Batch]:
        """Every example once, shuffled if there is a seed. The last batch may be short."""
        require_whole("batch_size", batch_size, least=1)
        device = get_backend(backend)
        order = np.arange(len(self)) if seed is None else _generator(seed).permutation(len(self))
        scale = self._scale(scale)  # Refuse bad pixels now, not halfway through.

        def batch(chosen: np.ndarray) -> Batch:
            features = device.to_device(as_features(self.images[chosen], layout, dtype, scale))
            return Batch(features, device.to_device(self.labels[chosen]), self.ids[chosen])

        starts = range(0, len(self), batch_size)
        return (batch(order[start : start + batch_size]) for start in starts)

    def _scale(self, scale: Scale) -> Scale:
        if scale is not True:
            return scale
        if self.images.dtype.kind == "f" and not np.isfinite(self.images).all():
            raise DataError("The images hold NaN or infinity. Look for a division by zero.")
        return self.pixel_range

    def subset(self, which: Any) -> Self:
        """The examples picked by a slice, an array of positions, or a boolean mask."""
        try:
            chosen = np.atleast_1d(np.arange(len(self))[which])
        except IndexError as error:
            raise OutOfRangeError(
                f"Cannot pick those from {len(self):,} examples: {error}"
            ) from None
        if chosen.ndim > 1:
            raise SettingError(f"Pick with a list of positions, not an array of {chosen.shape}.")
        part = copy.copy(self)  # A part keeps all that is known about the whole.
        part._images, part.labels = self.images[chosen], self.labels[chosen]
        part.ids = self.ids[chosen]
        return part

    def sample(self, count: int, seed: int = 0) -> Self:
        """Up to `count` random examples, with every class present and in proportion."""
        require_whole("count", count, least=0)
        return self.subset(self._fair_order(seed, every_class_first=True)[:count])

    def split(self, count: float, seed: int = 0) -> tuple[Self, Self]:
        """Set random examples aside: returns (the rest, those), classes in proportion.

        `count` is how many, or a share such as 0.2.
        """
        if isinstance(count, float | np.floating) and 0 < count < 1:
            count = max(round(count * len(self)), 1)
        if not isinstance(count, int | np.integer) or count < 1:
            raise SettingError(
                "Set aside a whole number of examples, 1 or more, or a share between 0 and 1, "
                f"not {count!r}."
            )
        if count >= len(self):
            raise SettingError(f"Setting {count:,} of {len(self):,} aside leaves none to train on.")
        order = self._fair_order(seed, every_class_first=False)
        return self.subset(np.sort(order[count:])), self.subset(np.sort(order[:count]))

    def _fair_order(self, seed: int, every_class_first: bool) -> np.ndarray:
        """A shuffle whose every beginning holds the classes in proportion."""
        shuffled = _generator(seed).permutation(len(self))
        labels = self.labels[shuffled]
        counts = np.bincount(labels)
        place_in_class = np.empty(len(self))
        firsts = np.repeat(counts.cumsum() - counts, counts)
        place_in_class[labels.argsort(kind="stable")] = np.arange(len(self)) - firsts
        share = (place_in_class + (0 if every_class_first else 0.5)) / counts[labels]
        return shuffled[share.argsort(kind="stable")]

    def __repr__(self) -> str:
        count, height, width = self.images.shape
        return f"Dataset({count:,} images of {height} x {width}, {len(self.class_names)} classes)"


def _generator(seed: int) -> np.random.Generator:
    require_whole("seed", seed, least=0)
    return np.random.default_rng(seed)


def read_example(images_source: Source, labels_source: Source, index: int) -> tuple[Array, int]:
    """One (image, label) straight from two IDX files. Of plain files, nothing else is read."""
    with open_idx(images_source) as images, open_idx(labels_source) as labels:
        check_pair(images_source, images.header, labels_source, labels.header)
        [label] = label_column(class_column(labels[index][np.newaxis]))
        return images[index], int(label)


def holds_labels(header: Header) -> bool:
    """Whether a file has the shape of labels: a list, one column, or QMNIST's int32 table."""
    table = header.shape[1:] == (8,) and header.dtype == np.int32
    return len(header.shape) == 1 or header.shape[1:] == (1,) or table


def holds_images(header: Header) -> bool:
    """Whether a file has the shape of grey images: flat rows, or with or without a channel axis."""
    if len(header.shape) == 2:
        return header.shape[1] >= 64 and is_square(header.shape[1])
    return len(header.shape) == 3 or (len(header.shape) == 4 and 1 in header.shape[1::2])


def check_pair(
    images_source: Source, images: Header, labels_source: Source, labels: Header
) -> None:
    """Refuse two files that are not images with their labels."""
    both = f"{name_of(images_source)} holds {images}, and {name_of(labels_source)} holds {labels}"
    if holds_labels(images) and holds_images(labels):
        raise DataError(f"The images and labels are swapped: {both}. Give the images first.")
    if not holds_images(images) or holds_images(labels) or len(labels.shape) not in (1, 2):
        raise DataError(f"Expected images (count, height, width) and labels (count,), but {both}.")
    if images.shape[0] != labels.shape[0]:
        raise DataError(f"The counts differ: {both}. Check that both are from the same split.")


def require_dataset(data: Any) -> None:
    """Refuse anything but a dataset that has examples."""
    if isinstance(data, str):
        raise DataError(
            f"Expected a Dataset, not the text {data!r}. Get one with data = mnistlab.load(...), "
            "then train, test = data.train, data.test. Unpacking `data` gives only their names."
        )
    if not isinstance(data, Dataset):
        raise DataError(
            f"Expected a Dataset, not {type(data).__name__}. Pass one split, such as data.train, "
            "or make one with Dataset(images, labels)."
        )
    if not len(data):
        raise DataError("The dataset has no examples.")
