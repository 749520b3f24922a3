"""The four MNIST archives that ship inside the package."""

from pathlib import Path

from mnistlab._checks import require_choice

FOLDER = Path(__file__).parent / "mnist"

_FILES = {
    "train-images": "train-images-idx3-ubyte.gz",
    "train-labels": "train-labels-idx1-ubyte.gz",
    "test-images": "t10k-images-idx3-ubyte.gz",
    "test-labels": "t10k-labels-idx1-ubyte.gz",
}


def mnist_file(name: str) -> Path:
    """The path of `train-images`, `train-labels`, `test-images` or `test-labels`, as published."""
    require_choice("An MNIST file's name", name, _FILES)
    return FOLDER / _FILES[name]
