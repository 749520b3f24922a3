"""Datasets beyond the bundled MNIST: the catalogue, and your own files. They load on first use."""

from mnistlab._files import PathLike
from mnistlab.data.bundled import load_mnist
from mnistlab.data.ranges import PixelRange
from mnistlab.data.splits import Splits


def load(
    source: PathLike = "mnist",
    *,
    select: str = "",
    label_column: str | None = None,
    prepare: bool = False,
    pixel_range: PixelRange | None = None,
) -> Splits:
    """Load the bundled MNIST, a dataset of the catalogue, or your own files.

    A path may be a folder, zip or tar of IDX files, an .npz, a CSV, or a folder of pictures with
    a subfolder for each class. `select` keeps only the files whose paths contain that text.
    `label_column` is "first" or "last": the column of a CSV, or the folder in a picture's path,
    that is the label. `prepare` puts each image through `prepare_digit`. `pixel_range` is the
    (low, high) that become 0 and 1, if that is not to be found from the pixels.
    """
    if source == "mnist" and not (select or label_column or prepare or pixel_range):
        return load_mnist()
    from mnistlab.sources.loader import planning, read_plan

    with planning(source, select, label_column, pixel_range) as plan:
        return read_plan(plan, prepare)
