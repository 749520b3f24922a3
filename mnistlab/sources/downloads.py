"""Fetching datasets into the cache. A file appears there whole and checked, or not at all."""

import os
from contextlib import suppress
from pathlib import Path

import pooch
from requests import exceptions
from tqdm import tqdm

from mnistlab._files import as_path, replacing, try_writing_in
from mnistlab._limits import limits
from mnistlab.errors import FileError
from mnistlab.idx.signatures import impostor
from mnistlab.sources.catalogue import Published

TIMEOUT_SECONDS = 30.0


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
    paths = []
    for name, checksum in dataset.files.items():
        cached = (folder / name for folder in folders if _is_sound(folder / name, checksum))
        paths.append(next(cached, None) or _download(dataset, first_writable(folders) / name))
    return paths


def _is_sound(path: Path, checksum: str) -> bool:
    algorithm, _, digest = checksum.partition(":")
    try:
        return bool(pooch.file_hash(path, algorithm) == digest)
    except OSError:
        return False


def _download(dataset: Published, target: Path) -> Path:
    failures = []
    for mirror in dataset.mirrors:
        try:
            # Each process has its own scratch file, so several can fetch at once.
            with replacing(target) as scratch:
                _receive(mirror + target.name, scratch, dataset.files[target.name], target.name)
            return target
        except FileError:
            # Another process may have finished first. Windows protects a file that is being read.
            if _is_sound(target, dataset.files[target.name]):
                return target
            raise
        except _MirrorError as failure:
            failures.append(f"\n  {mirror}{target.name}: {failure}")
    if target.exists():
        failures.append(f"\n  {target}: it is there, but its checksum is wrong")
    raise FileError(
        f"Could not get {target.name}:{''.join(failures)}\nTo do it by hand, put "
        f"{', '.join(dataset.files)} in {target.parent}, or load the folder that holds them."
    )


class _MirrorError(Exception):
    """One mirror did not deliver."""


class _Bar(tqdm):
    def update(self, amount: int = 1) -> None:
        self.received = getattr(self, "received", 0) + amount
        limits.enforce("unpacked_bytes", self.received, "The download")
        super().update(amount)

    def __bool__(self) -> bool:  # pooch asks, and tqdm would answer by its total so far.
        return True


def _receive(address: str, scratch: Path, checksum: str, name: str) -> None:
    try:
        with _Bar(desc=name, unit="B", unit_scale=True, leave=False) as bar:
            download = pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=TIMEOUT_SECONDS)
            download(address, str(scratch), None)
    except exceptions.SSLError:
        raise _MirrorError(
            "its certificate could not be verified. Install root certificates: run 'pip install "
            "--upgrade certifi', or point REQUESTS_CA_BUNDLE at your organisation's own"
        ) from None
    except exceptions.HTTPError as error:
        raise _MirrorError(str(error).partition(" for url")[0]) from None
    except exceptions.ChunkedEncodingError:
        raise _MirrorError("the download was cut short") from None
    except (exceptions.RequestException, ValueError) as error:
        silent = "timed out" in str(error)
        reason = f"silent for {TIMEOUT_SECONDS:g} s" if silent else "no connection could be made"
        raise _MirrorError(reason) from None
    if not _is_sound(scratch, checksum):
        with scratch.open("rb") as file:
            cause = (
                impostor(file.read(512)) or "has the wrong checksum: it is cut short or changed."
            )
        raise _MirrorError(f"what came {cause}")
