"""`load`: from a name or a path to training and test splits."""

from mnistlab._files import PathLike, as_path
from mnistlab.data import bundled
from mnistlab.data.entries import folder_entries
from mnistlab.data.idx_files import find_idx, pair_files, read_pairs
from mnistlab.data.splits import Splits
from mnistlab.errors import DataError, FileError


def load(source: PathLike = "mnist", *, select: str = "") -> Splits:
    """Load the bundled MNIST, or the IDX files in a folder whose paths contain `select`."""
    folder = bundled.FOLDER if source == "mnist" else as_path(source)
    if not folder.is_dir():
        raise FileError(f"There is no folder {folder}.")
    found = find_idx([entry for entry in folder_entries(folder) if select in "/".join(entry.parts)])
    if not found:
        raise DataError(f"{folder} holds no IDX files.")
    return Splits(str(source), read_pairs(pair_files(found, str(source))))
