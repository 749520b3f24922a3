"""Images with their labels: the `Dataset`, and the ways to get one."""

from mnistlab.data.augment import Distortion
from mnistlab.data.bundled import mnist_file
from mnistlab.data.dataset import Batch, Dataset, read_example
from mnistlab.data.loading import load
from mnistlab.data.splits import Splits

__all__ = ["Batch", "Dataset", "Distortion", "Splits", "load", "mnist_file", "read_example"]
