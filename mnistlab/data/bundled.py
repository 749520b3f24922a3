"""The four MNIST archives that ship inside the package."""

from pathlib import Path

from mnistlab._checks import require_choice
from mnistlab.backend.threads import side_by_side
from mnistlab.data.dataset import Dataset
from mnistlab.data.splits import Splits
from mnistlab.idx import read_idx

FOLDER = Path(__file__).parent / "mnist"
CREDIT = "MNIST: LeCun, Cortes and Burges, from NIST's data. CC BY-SA 3.0."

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


def load_mnist() -> Splits:
    """MNIST's training and test splits."""

    def read(split: str) -> Dataset:
        images, labels = (read_idx(mnist_file(f"{split}-{it}")) for it in ("images", "labels"))
        return Dataset(images, labels, pixel_range=(0, 255))

    train, test = side_by_side(read, ["train", "test"])
    data = Splits("mnist", {"train": train, "test": test}, credit=CREDIT)
    data.plan_summary = (
        f"mnist: {len(train):,} train images; {len(test):,} test images; 28 x 28 pixels; "
        "10 classes (0, 1, 2, ..., 9)."
    )
    return data
