"""Fetching datasets into the cache. A file appears there whole and checked, or not at all."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import pooch
from requests import exceptions
from tqdm import tqdm

from mnistlab._files import as_path, put_in_place, scratch_beside
from mnistlab._folders import try_writing_in
from mnistlab._limits import limits
from mnistlab.errors import DataError, FileError
from mnistlab.idx.signatures import impostor
from mnistlab.sources.catalogue import Published

TIMEOUT_SECONDS = 30.0

pooch.get_logger().setLevel("WARNING")  # It would name the scratch folder; the bar says enough.


def cache_folders() -> list[Path]:
    """Where to look: the folder that MNISTLAB_CACHE names, then the user's own cache."""
    named = os.environ.get("MNISTLAB_CACHE")
    return [*([as_path(named)] if named else []), Path(pooch.os_cache("mnistlab"))]


def first_writable(folders: list[Path]) -> Path:
    """The first folder that can be written to. A shared cache may well be read-only."""
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            try_writing_in(folder)
            return folder
    raise FileError(f"Cannot write to {folders[0]}. Set MNISTLAB_CACHE to a folder of your own.")


def fetch(dataset: Published, cache: Path | None = None) -> list[Path]:
    """The paths of the dataset's files, after downloading any that are missing or damaged."""
    folders = [root / dataset.folder for root in ([cache] if cache else cache_folders())]
    return [_fetch_file(dataset, name, folders) for name in dataset.files]


def _fetch_file(dataset: Published, name: str, folders: list[Path]) -> Path:
    checksum, failures = dataset.files[name], []
    for folder in folders:
        if _is_cached(folder / name, checksum):
            return folder / name
    target = first_writable(folders) / name
    for address in (mirror + name for mirror in dataset.mirrors):
        try:
            # pooch would leave a killed download behind for good, and a scratch folder is swept.
            with scratch_beside(target) as scratch:
                try:
                    fetched = pooch.retrieve(address, checksum, name, scratch, downloader=_download)
                except (exceptions.RequestException, ValueError) as error:
                    failures.append(f"\n  {address}: {_reason(error)}")
                    continue
                put_in_place(Path(fetched), target)
        except FileError:
            # Another process may have finished first. Windows protects a file that is being read.
            if not _is_cached(target, checksum):
                raise
        return target
    if target.exists():
        failures.append(f"\n  {target}: it is there, but its checksum is wrong")
    raise FileError(
        f"Could not get {name}:{''.join(failures)}\nTo do it by hand, put "
        f"{', '.join(dataset.files)} in {target.parent}, or load the folder that holds them."
    )


def _is_cached(path: Path, checksum: str) -> bool:
    with suppress(OSError):
        return bool(pooch.core.download_action(path, checksum)[0] == "fetch")
    return False


class _Bar(tqdm):
    def update(self, amount: int = 1) -> None:
        self.received = getattr(self, "received", 0) + amount
        limits.enforce("unpacked_bytes", self.received, "The download")
        super().update(amount)

    def __bool__(self) -> bool:  # pooch asks, and tqdm would answer by its total so far.
        return True


def _download(address: str, file: str, caller: Any) -> None:
    with _Bar(desc=address.rpartition("/")[2], unit="B", unit_scale=True, leave=False) as bar:
        pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=TIMEOUT_SECONDS)(address, file, caller)
    with open(file, "rb") as received:
        if cause := impostor(received.read(512)):
            raise DataError(f"what came {cause}")


def _reason(error: Exception) -> str:
    """Why a mirror did not deliver."""
    match error:
        case exceptions.SSLError():
            return (
                "its certificate could not be verified. Install root certificates: run 'pip "
                "install --upgrade certifi', or point REQUESTS_CA_BUNDLE at your organisation's own"
            )
        case exceptions.HTTPError() | DataError():
            return str(error).partition(" for url")[0]
        case exceptions.ChunkedEncodingError():
            return "the download was cut short"
        case exceptions.RequestException() if "timed out" in str(error):
            return f"silent for {TIMEOUT_SECONDS:g} s"
        case exceptions.RequestException():
            return "no connection could be made"
    return "what came has the wrong checksum: it is cut short or changed."
