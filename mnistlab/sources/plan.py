"""The one place where `load` decides: list the files, and give each a role. No pixel is read."""

import os
import warnings
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from mnistlab._limits import limits
from mnistlab.data.splits import SPLITS
from mnistlab.errors import DataError, LimitError, MnistlabError
from mnistlab.sources.catalogue import recognise
from mnistlab.sources.formats.archives import ARCHIVE_SUFFIXES, archive_entries
from mnistlab.sources.formats.array_files import find_arrays
from mnistlab.sources.formats.csv_files import find_tables, is_text
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.notes import read_note, subject_of
from mnistlab.sources.formats.parts import Faults, Part, Request
from mnistlab.sources.formats.picture_folders import find_pictures, is_picture


@dataclass
class Plan:
    """What is to be read. Each split has one part, or several that must prove to be copies."""

    request: Request
    splits: dict[str, list[Part]]
    notes: dict[str, Entry]  # The files of class names, pixel range and preparation, if any.
    published: str  # The dataset of the catalogue that the files are named for, if any.
    entries: list[Entry]

    def note(self, subject: str, otherwise: Any) -> Any:
        """What the dataset says of its class names, its pixel range or its preparation."""
        return read_note(self.notes[subject]) if subject in self.notes else otherwise

    def roles(self) -> dict[Entry, tuple[str, str]]:
        """The split and the role of every file."""
        roles = {entry: ("", "ignored") for entry in self.entries if entry.parts[-1]}
        for split, parts in self.splits.items():
            roles |= {entry: (split, role) for part in parts for entry, role in part.roles.items()}
        return roles | {entry: ("", it.replace("_", " ")) for it, entry in self.notes.items()}


def make_plan(
    entries: list[Entry], request: Request, opened: ExitStack, *, need_labels: bool = True
) -> Plan:
    """Decide which files make which split, or refuse if that is in doubt."""
    faults: Faults = {}
    found, entries = _find_parts(entries, request, faults, opened)
    usable = [part for part in found if not (need_labels and part.lacks_labels)]
    if not usable:
        raise _nothing_to_read(found, faults, entries, request)
    splits = _assign_splits(usable, request)
    chosen = [part for parts in splits.values() for part in parts]

    # A file that cannot be read matters if it is named as a split that is missing without it.
    named = {part.split for part in chosen}
    families = {"" if part.form == "pictures" else part.entry.family for part in chosen}
    for entry, error in faults.items():
        belongs = entry.family in families or entry.suffix in ARCHIVE_SUFFIXES or named == {None}
        if belongs and entry.split not in {None, *named}:
            raise error
    for part in found:
        if part not in chosen:
            _report_left_out(part, named)

    published = {_published(part, request) for part in chosen} - {""}
    families = {part.entry.family for part in chosen if part.form == "IDX" and part.split} - {""}
    if len(published) > 1 or len(families) > 1:
        raise _several(chosen, request, "files of different datasets")
    notes = _notes_for(chosen[0].entry, entries, request)
    return Plan(request, splits, notes, min(published, default=""), entries)


def _find_parts(
    entries: list[Entry], request: Request, faults: Faults, opened: ExitStack, depth: int = 0
) -> tuple[list[Part], list[Entry]]:
    """Everything that could be a split, and every file seen, inside archives too."""
    selected = [entry for entry in entries if request.select in entry.path.lower()]
    files = [entry for entry in selected if entry.parts[-1] and not subject_of(entry)]
    alone = len(files) == 1
    others = [it for it in files if not is_picture(it) and it.suffix not in ARCHIVE_SUFFIXES]
    parts, narrow = find_tables([*filter(is_text, others)], request, faults, alone)
    tables = {*narrow, *(part.entry for part in parts)}
    parts += find_arrays([file for file in others if file not in tables], faults, alone)
    parts += find_pictures(selected, narrow, request)

    # An archive beside the data is usually what that was unpacked from, or nothing to do with it.
    present = {part.split for part in parts if not part.lacks_labels}
    inner: list[Entry] = []
    # `select` may name the archive, or else something inside it.
    for entry in selected or entries:
        wanted = entry.suffix == ".npz" or not present or entry.split not in {None, *present}
        if entry.suffix in ARCHIVE_SUFFIXES and wanted:
            limits.enforce("compression_layers", depth + 1, request.name)
            try:
                inner += archive_entries(entry, opened)
            except DataError as error:
                faults[entry] = error
            limits.enforce("archive_members", len(inner), request.name)
    if not inner:
        return parts, entries
    packed, inner = _find_parts(inner, request, faults, opened, depth + 1)
    archives = {entry.parts[:length] for entry in inner for length in range(len(entry.parts))}
    return parts + packed, [entry for entry in entries if entry.parts not in archives] + inner


def _assign_splits(parts: list[Part], request: Request) -> dict[str, list[Part]]:
    """The parts of each split. Those whose names say nothing are `train`, if nothing is."""
    # The other forms are nearly always made from the IDX files, when those are there too.
    if any(part.form == "IDX" and not part.lacks_labels for part in parts):
        taken = {part.split or "train" for part in parts if part.form == "IDX"} | {None}
        parts = [part for part in parts if part.form == "IDX" or part.split not in taken]
    splits: dict[str | None, list[Part]] = defaultdict(list)
    for part in parts:
        splits[part.split].append(part)
    if unnamed := splits.pop(None, []):
        splits.setdefault("train", unnamed)

    for split, rivals in splits.items():
        forms = [part.form for part in rivals]
        kinds = {(part.form, part.entry.family) for part in rivals}
        if len(rivals) > 1 and ("pictures" in forms or len(kinds) > len(set(forms))):
            raise _several(rivals, request, f"several things that could be the {split} split")
    return {split: splits[split] for split in SPLITS if split in splits}


def _report_left_out(part: Part, named: set[str | None]) -> None:
    if not part.lacks_labels:
        remedy = "To read that instead, use select='...' (--select)."
        warnings.warn(f"Left out: {part.name}. {remedy}", stacklevel=2)
    elif part.split not in {None, *named}:
        # A competition keeps the labels of its test images to itself. IDX files come in pairs.
        if part.form == "IDX" or part.split == "train":
            raise DataError(part.lacks_labels)
        warnings.warn(f"There is no {part.split} split. {part.lacks_labels}", stacklevel=2)


def _published(part: Part, request: Request) -> str:
    """The source's own name is a hint, but those of the folders above it are none."""
    if request.is_published:
        return request.name
    *folders, file = os.path.basename(os.path.abspath(request.name)), *part.entry.parts
    return recognise(folders, "" if part.form == "pictures" else file)


def _notes_for(images: Entry, entries: list[Entry], request: Request) -> dict[str, Entry]:
    """The nearest note on each subject. One in a folder above the images needs no selecting."""

    def shared_folders(entry: Entry) -> int:
        return sum(entry.parts[:n] == images.parts[:n] for n in range(1, len(entry.parts)))

    return {
        subject_of(entry): entry
        for entry in sorted(filter(subject_of, entries), key=shared_folders)
        if shared_folders(entry) == len(entry.parts) - 1
        or (entry.parts[-1].lower() == "class_names.json" and request.select in entry.path.lower())
    }


def _several(parts: list[Part], request: Request, what: str) -> DataError:
    listing = "".join(f"\n  {part.name}" for part in parts)
    return DataError(
        f"{request.name} holds {what}:{listing}\nName one, choose by a part of their paths with "
        "select='...' (--select), or put train and test in their names."
    )


def _nothing_to_read(
    found: list[Part], faults: Faults, entries: list[Entry], request: Request
) -> MnistlabError:
    causes = [*faults.values(), *(DataError(part.lacks_labels) for part in found)]
    if len(causes) > 1 and not isinstance(causes[0], LimitError):
        reasons = [*map(str, causes[:5]), *["..."] * (len(causes) > 5)]
        return DataError("\n  ".join([f"Nothing in {request.name} can be loaded:", *reasons]))
    listing = ", ".join([entry.path for entry in entries[:8]] + ["..."] * (len(entries) > 8))
    matching = f" that match {request.select!r}" if request.select else ""
    return next(iter(causes), None) or DataError(
        f"{request.name} holds no images with labels{matching}. Expected IDX files, an .npz, a "
        f"CSV, or a subfolder of pictures for each class; found {listing or 'no files'}."
    )
