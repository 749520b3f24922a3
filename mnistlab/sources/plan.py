"""The one place where `load` decides: list the files, and give each a role. No pixel is read."""

import os
import warnings
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass

from mnistlab._limits import limits
from mnistlab.data.splits import SPLITS
from mnistlab.errors import DataError, MnistlabError
from mnistlab.idx.unread_forms import unread_form
from mnistlab.sources.catalogue import recognise
from mnistlab.sources.formats.archives import ARCHIVE_SUFFIXES, archive_entries
from mnistlab.sources.formats.array_files import find_arrays
from mnistlab.sources.formats.class_names import holds_class_names
from mnistlab.sources.formats.csv_files import find_tables, is_table
from mnistlab.sources.formats.entries import Entry
from mnistlab.sources.formats.parts import Faults, Part, Request
from mnistlab.sources.formats.picture_folders import find_pictures, is_picture


@dataclass
class Plan:
    """What is to be read. Each split has one part, or several that must prove to be copies."""

    request: Request
    splits: dict[str, list[Part]]
    class_names: Entry | None
    published: str  # The dataset of the catalogue that the files are named for, if any.
    entries: list[Entry]

    def roles(self) -> dict[Entry, tuple[str, str]]:
        """The split and the role of every file."""
        roles = {entry: ("", "ignored") for entry in self.entries if entry.parts[-1]}
        for split, parts in self.splits.items():
            roles |= {entry: (split, role) for part in parts for entry, role in part.roles.items()}
        return roles | ({self.class_names: ("", "class names")} if self.class_names else {})


def make_plan(
    entries: list[Entry], request: Request, opened: ExitStack, *, need_labels: bool = True
) -> Plan:
    """Decide which files make which split, or refuse if that is in doubt."""
    faults: Faults = {}
    found, entries = _find_parts(entries, request, faults, opened)
    usable = [part for part in found if not (need_labels and part.lacks_labels)]
    usable = [part for part in usable if not part.is_slight] or usable
    if not usable:
        raise _nothing_to_read(found, faults, entries, request)
    splits = _assign_splits(usable, request)
    chosen = [part for parts in splits.values() for part in parts]
    _report_faults(chosen, faults)
    for part in found:
        if part in chosen:
            for caution in part.cautions:
                warnings.warn(caution, stacklevel=2)
        else:
            _report_left_out(part, splits)

    published = {_published(part, request) for part in chosen} - {""}
    families = {part.entry.family for part in chosen if part.form == "IDX" and part.split} - {""}
    if len(published) > 1 or len(families) > 1:
        raise _several(chosen, request, "files of different datasets")
    names = _class_names_for(chosen[0].entry, entries, request)
    return Plan(request, splits, names, min(published, default=""), entries)


def _find_parts(
    entries: list[Entry], request: Request, faults: Faults, opened: ExitStack, depth: int = 0
) -> tuple[list[Part], list[Entry]]:
    """Everything that could be a split, and every file seen, inside archives too."""
    selected = [entry for entry in entries if request.select in entry.path.lower()]
    files = [entry for entry in selected if entry.parts[-1] and not holds_class_names(entry)]
    alone = len(files) == 1
    tables = [entry for entry in files if is_table(entry, alone)]
    known = {*tables, *filter(is_picture, files)}
    others = [file for file in files if file not in known and file.suffix not in ARCHIVE_SUFFIXES]
    parts = find_arrays(others, faults, alone) + find_tables(tables, request, faults, alone)
    try:
        parts += find_pictures(selected, request)
    except DataError:  # Doubt about the pictures matters only if they are the data.
        if all(part.is_slight or part.lacks_labels for part in parts):
            raise

    # An archive beside the data is usually what that was unpacked from, or nothing to do with it.
    present = {part.split for part in parts if not (part.is_slight or part.lacks_labels)}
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
    loose = {part.split for part in parts if not part.lacks_labels}
    parts += [part for part in packed if not (part.is_slight and part.split in loose)]
    archives = {entry.parts[:length] for entry in inner for length in range(len(entry.parts))}
    return parts, [entry for entry in entries if entry.parts not in archives] + inner


def _assign_splits(parts: list[Part], request: Request) -> dict[str, list[Part]]:
    """The parts of each split. Any that fit no split are left out."""
    # The other forms are nearly always made from the IDX files, when those are there too.
    if any(part.form == "IDX" and not part.lacks_labels for part in parts):
        taken = {part.split or "train" for part in parts if part.form == "IDX"} | {None}
        parts = [part for part in parts if part.form == "IDX" or part.split not in taken]
    splits: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        splits[part.split or ""].append(part)
    unnamed = splits.pop("", [])

    # Arrays whose names say nothing fill the free splits: the larger is for training.
    free = [split for split in ("train", "test") if split not in splits]
    is_one_form = {part.form for part in parts} in ({"IDX"}, {"numpy"})
    if is_one_form and len({part.count for part in unnamed}) == len(unnamed) <= len(free):
        by_size = sorted(unnamed, key=lambda part: -(part.count or 0))
        for split, part in zip(free, by_size, strict=False):
            splits[split] = [part]
            if split == "test":
                part.cautions.append(f"{part.name} name no split, and are taken as the test split.")
    elif unnamed and "train" in free:
        splits["train"] = unnamed

    for split, rivals in splits.items():
        forms = [part.form for part in rivals]
        kinds = {(part.form, part.entry.family) for part in rivals}
        if len(rivals) > 1 and ("pictures" in forms or len(kinds) > len(set(forms))):
            raise _several(parts, request, f"several things that could be the {split} split")
    return {split: splits[split] for split in SPLITS if split in splits}


def _report_faults(chosen: list[Part], faults: Faults) -> None:
    """A file that cannot be read matters if a split is missing without it, or little is left."""
    named = [part for part in chosen if part.split]
    families = {"" if part.form == "pictures" else part.entry.family for part in named}
    for entry, error in faults.items():
        is_missing = entry.split not in {None, *(part.split for part in named)}
        belongs = not named or entry.family in families or entry.suffix in ARCHIVE_SUFFIXES
        if is_missing and belongs:
            if not unread_form(entry.name, entry.head):
                raise error
            warnings.warn(f"There is no {entry.split} split. {error}", stacklevel=2)
        elif all(part.is_slight or part.split == "test" for part in chosen):
            warnings.warn(f"What was loaded may not be all the data. {error}", stacklevel=2)


def _report_left_out(part: Part, splits: dict[str, list[Part]]) -> None:
    if part.lacks_labels and part.split not in (None, *splits):
        # A competition keeps the labels of its test images to itself. IDX files come in pairs.
        if part.form == "IDX" or (part.split == "train" and not part.is_slight):
            raise DataError(part.lacks_labels)
        warnings.warn(f"There is no {part.split} split. {part.lacks_labels}", stacklevel=2)
    elif not part.is_slight or part.split not in (None, *splits):
        remedy = part.lacks_labels or "To read that instead, use select='...' (--select)."
        warnings.warn(f"Left out: {part.name}. {remedy}", stacklevel=2)


def _published(part: Part, request: Request) -> str:
    """The source's own name is a hint, but those of the folders above it are none."""
    if request.is_published:
        return request.name
    *folders, file = os.path.basename(os.path.abspath(request.name)), *part.entry.parts
    return recognise(folders, "" if part.form == "pictures" else file)


def _class_names_for(images: Entry, entries: list[Entry], request: Request) -> Entry | None:
    """The nearest file of class names. One in a folder above the images needs no selecting."""

    def shared_folders(entry: Entry) -> int:
        return sum(entry.parts[:n] == images.parts[:n] for n in range(1, len(entry.parts)))

    candidates = [
        entry
        for entry in filter(holds_class_names, entries)
        if shared_folders(entry) == len(entry.parts) - 1
        or (entry.suffix == ".json" and request.select in entry.path.lower())
    ]
    return max(candidates, key=shared_folders, default=None)


def _several(parts: list[Part], request: Request, what: str) -> DataError:
    listing = "".join(f"\n  {part.name}" for part in parts)
    return DataError(
        f"{request.name} holds {what}:{listing}\nName one, or choose by a part of their paths "
        "with select='...' (--select)."
    )


def _nothing_to_read(
    found: list[Part], faults: Faults, entries: list[Entry], request: Request
) -> MnistlabError:
    causes = [*faults.values(), *(DataError(part.lacks_labels) for part in found)]
    listing = ", ".join([entry.path for entry in entries[:8]] + ["..."] * (len(entries) > 8))
    matching = f" that match {request.select!r}" if request.select else ""
    return next(iter(causes), None) or DataError(
        f"{request.name} holds no images with labels{matching}. Expected IDX files, an .npz, a "
        f"CSV, or a subfolder of pictures for each class; found {listing or 'no files'}."
    )
