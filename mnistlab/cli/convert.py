"""`mnistlab convert`: between IDX, .npz, CSV and folders of pictures."""

import os
import re
from pathlib import Path
from typing import Any

import click
import numpy as np

import mnistlab as ml
from mnistlab._files import as_path, patiently, writing
from mnistlab._folders import unused_name
from mnistlab.cli import shared
from mnistlab.data.splits import SPLITS
from mnistlab.errors import FileError, SettingError
from mnistlab.idx.header import starts_like_idx
from mnistlab.idx.streams import unwrap
from mnistlab.sources.formats.writers import WRITERS

_COMPRESSION = r"(\.gz|\.xz|\.bz2)"
# What the end of a target's name promises. Any other name suits an IDX file or a folder.
_PROMISES = {
    "csv": rf"\.csv{_COMPRESSION}?",
    "npz": r"\.npz",
    "npy": r"\.npy",
    "something else": (
        r"\.(zip|tar|tgz|7z|rar|zst|np[yz]|tsv|txt|json|xlsx?|ods|mat|h5|hdf5?|parquet|feather"
        r"|arrow|arff|libsvm|svm|pkl|pickle|pth?|safetensors|pdf|html?|png|jpe?g|bmp|gif|tiff?"
        rf"|webp|p[bgp]m|svg){_COMPRESSION}?"
    ),
}


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--to", "form", type=click.Choice(list(WRITERS)), help="If TARGET does not say.")
@click.option("--split", type=click.Choice(SPLITS), help="Only this split.")
@shared.loading_options
@shared.force_option
@shared.json_option
def convert(
    source: str,
    target: str,
    form: str | None,
    split: str | None,
    force: bool,
    as_json: bool,
    **loading: Any,
) -> None:
    """Write a dataset in another form, keeping its shape and order.

    TARGET is a .npz or .csv file, or a folder for IDX files or (--to pictures) PNG pictures.
    A single IDX file converts to a .npy file, or to IDX compressed as its name says.
    """
    promised = next(
        (f for f, end in _PROMISES.items() if re.search(f"{end}$", target.lower())), None
    )
    form = form or promised or "idx"
    is_single = form in ("idx", "npy") and _is_idx_file(source)
    if is_single and (split or any(loading.values())):
        raise SettingError(f"{source} is one array, so the options for a dataset do not apply.")
    is_folder = form in ("idx", "pictures") and not is_single
    is_packed = re.search(f"{_COMPRESSION}$", target.lower())
    is_writable = (is_single or form in WRITERS) and not (
        is_packed and (is_folder or form == "npz")
    )
    if not is_writable or promised not in (None, form):
        raise SettingError(
            f"Cannot write {target} in the form that its name promises. A dataset converts to a "
            ".npz file, a .csv file, or a folder of IDX files or (--to pictures) PNG pictures. A "
            "single IDX file converts to IDX or .npy."
        )
    path = shared.claim(target, force, folder=is_folder)
    if is_single:
        path = _convert_array(source, form, path, force)
        shared.report(as_json, {"target": str(path), "format": form}, f"Wrote {path}.")
        return

    data = shared.load_data(source, **loading)
    if split:
        data = ml.Splits(data.name, {split: getattr(data, split)}, data.class_names)

    if is_folder and path.is_dir() and (force or not any(path.iterdir())):
        _replace_folder(data, form, path.resolve())
    else:
        with shared.publishing(path, force) as result:
            WRITERS[form](data, result.scratch)
        path = result.path
    counts = {name: len(dataset) for name, dataset in data.items()}
    written = " and ".join(f"{count:,} {name} images" for name, count in counts.items())
    facts = {"target": str(path), "format": form, "examples": counts}
    shared.report(as_json, facts, f"Wrote {written} to {path}.")


def _convert_array(source: str, form: str, path: Path, force: bool) -> Path:
    array = ml.read_idx(source)
    with shared.publishing(path, force) as result:
        if form == "idx":
            ml.write_idx(result, array)
        else:
            with writing(result) as file:
                np.save(file, array)
    return result.path


def _is_idx_file(source: str) -> bool:
    if not os.path.isfile(as_path(source)):
        return False
    with unwrap(source) as stream:
        return starts_like_idx(stream.head)


def _replace_folder(data: ml.Splits, form: str, folder: Path) -> None:
    """A folder may hold anything, so the old one is set aside and never deleted."""
    new = unused_name(folder.with_name(f"{folder.name}-new"))
    WRITERS[form](data, new)
    try:
        if any(folder.iterdir()):
            old = patiently(folder.rename, unused_name(folder.with_name(f"{folder.name}-old")))
            shared.note(f"What was in {folder} is now in {old}.")
        else:
            folder.rmdir()
        patiently(new.rename, folder)
    except OSError as error:
        raise FileError(
            f"Cannot replace {folder}: {error.strerror}. The data is in {new}."
        ) from None
