"""Assessing a model's round trip through IDX files, one half at a time."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mnistlab.errors import MnistlabError
from mnistlab.exercises.definition import Function, Shortfall
from mnistlab.exercises.trials.value_text import outline, show
from mnistlab.idx import read_idx, write_idx

Model = Sequence[np.ndarray]


def assess_storing(store: Function, model: Model) -> str:
    """Have `store` write a model, and read it back with the library."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store(model, Path(folder))
        names = [f"{number}.idx" for number in range(len(model))]
        if (found := sorted(path.name for path in Path(folder).iterdir())) != sorted(names):
            raise Shortfall(
                "wrong files",
                "The folder that was passed in must hold one file for each array, numbered from 0.",
                {"expected": ", ".join(names), "yours": ", ".join(found) or "no files"},
            )
        files = [Path(folder, name).read_bytes() for name in names]
    _compare(model, [_read(*each) for each in zip(names, files, model, strict=True)])
    return "mnistlab's reader gets every array back from your files, bit for bit."


def assess_restoring(restore: Function, model: Model) -> str:
    """Write a model with the library, and have `restore` read it back."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for number, array in enumerate(model):
            write_idx(Path(folder, f"{number}.idx"), array)
        back = restore(Path(folder))
    is_list = isinstance(back, list | tuple)
    if not (is_list and len(back) == len(model) and all(type(it) is np.ndarray for it in back)):
        raise Shortfall(
            "not one array for each file",
            f"The folder held `0.idx` to `{len(model) - 1}.idx`, so a list of {len(model)} arrays "
            f"is expected. Your function gave back {outline(back)}.",
        )
    _compare(model, back)
    return "Every array comes back in its place, bit for bit."


def _read(name: str, data: bytes, array: np.ndarray) -> np.ndarray:
    try:
        return read_idx(data)
    except MnistlabError as error:
        evidence = {"array": f"{array.dtype}, shape {array.shape}", "your file": show(data)}
        advice = (
            f"`{name}` cannot be read. It needs the magic number, then one size for each entry of "
            "the array's `.shape`, and then the values."
        )
        evidence["the reader says"] = str(error)
        raise Shortfall("not an IDX file", advice, evidence) from None


def _compare(model: Model, back: Model) -> None:
    for number, (sent, got) in enumerate(zip(model, back, strict=True)):
        if np.array_equal(sent, got):
            continue
        name, change = "weights changed", "with other values."
        if places := [n for n, other in enumerate(model) if np.array_equal(other, got)]:
            name = "arrays out of order"
            change = (
                f"as what should be array {places[0]}. Count through the numbers yourself: a "
                'folder lists its files in no useful order, and as text "10" sorts before "2".'
            )
        elif got.shape != sent.shape:
            name, change = "shape changed", f"with shape {got.shape}, in place of {sent.shape}."
        elif np.array_equal(got.byteswap(), sent):
            name = "wrong byte order"
            change = "with each number's bytes reversed. IDX is big-endian, in its values too."
        elif got.dtype.name != sent.dtype.name and np.array_equal(got, sent.astype(got.dtype)):
            name = "weights rounded"
            change = f"as {got.dtype.name}, which cannot hold all of a {sent.dtype}. Keep its type."
        evidence = {"expected": show(sent, 12), "yours": show(got, 12)}
        raise Shortfall(name, f"Array {number} comes back {change}", evidence)
