"""A dataset as it is published: training, validation and test splits, or some of them."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

from mnistlab.data.dataset import Dataset
from mnistlab.data.labels import as_class_names
from mnistlab.errors import DataError

SPLITS = ("train", "validation", "test")


class _SplitName(str):
    """`train, test = load()` gives two of these, as a dictionary gives its keys."""

    def __getattr__(self, attribute: str) -> NoReturn:
        raise AttributeError(
            f"{self!r} is only the name of a split, and has no {attribute}. For the datasets, "
            "write data = mnistlab.load(...), then train, test = data.train, data.test."
        )


class Splits(Mapping[str, Dataset]):
    """What `load` returns. Use `.train`, `.validation` and `.test`, or treat it as a dictionary.

    `plan_summary` says in one line what `load` decided about the files.
    """

    def __init__(
        self,
        name: str,
        datasets: Mapping[str, Dataset],
        class_names: Sequence[str] = (),
        credit: str = "",
    ) -> None:
        self.name, self.credit = name, credit
        self.plan_summary = ""
        if unknown := [split for split in datasets if split not in SPLITS]:
            warnings.warn(f"{unknown} are left out: the splits are {SPLITS}.", stacklevel=2)
        self._datasets = {split: datasets[split] for split in SPLITS if split in datasets}
        if len(shapes := {dataset.images.shape[1:] for dataset in self.values()}) > 1:
            raise DataError(f"The splits of {name} have images of different sizes: {shapes}.")
        # One split may lack the last class, but both must agree on what the classes are.
        longest = max((dataset.class_names for dataset in self.values()), key=len, default=())
        self.class_names = as_class_names(class_names) or longest
        if len(self.class_names) < len(longest):
            raise DataError(f"{name} has {len(longest)} classes, but names {len(class_names)}.")
        for split, dataset in self.items():
            own = dataset.class_names
            if not class_names and own != longest[: len(own)] and not "".join(own).isdecimal():
                raise DataError(
                    f"The {split} split of {name} numbers its classes as {own}, and another as "
                    f"{longest}. Give each Dataset the same class_names."
                )
            dataset.class_names = self.class_names

    @property
    def train(self) -> Dataset:
        """The examples to learn from."""
        return self._require("train")

    @property
    def validation(self) -> Dataset:
        """The examples to choose settings by."""
        return self._require("validation")

    @property
    def test(self) -> Dataset:
        """The examples kept back for the final score."""
        return self._require("test")

    def _require(self, split: str) -> Dataset:
        if split not in self._datasets:
            other = next(iter(self), "train")
            raise DataError(
                f"{self.name} has no {split} split, only {' and '.join(self)}. Add the {split} "
                f"files, or divide what there is: rest, held_out = data.{other}.split(count)."
            )
        return self._datasets[split]

    def __getitem__(self, split: str) -> Dataset:
        return self._datasets[split]

    def __iter__(self) -> Iterator[str]:
        return map(_SplitName, self._datasets)

    def __len__(self) -> int:
        return len(self._datasets)

    def __repr__(self) -> str:
        splits = ", ".join(f"{split}={dataset}" for split, dataset in self.items())
        return f"Splits({self.name!r}, {splits})"
