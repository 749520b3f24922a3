"""Images with their labels: the `Dataset`, its splits, and distortions."""

from mnistlab.data.augment import Distortion
from mnistlab.data.dataset import Batch, Dataset, read_example
from mnistlab.data.splits import Splits

__all__ = ["Batch", "Dataset", "Distortion", "Splits", "read_example"]
