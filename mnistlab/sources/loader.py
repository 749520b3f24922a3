"""From a name or a path to a plan, and from the plan to splits."""

import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mnistlab._checks import require_choice
from mnistlab._files import PathLike, as_path
from mnistlab._limits import enough_memory
from mnistlab.data import bundled
from mnistlab.data.dataset import Dataset
from mnistlab.data.labels import label_column, number_labels
from mnistlab.data.ranges import PixelRange, as_range, choose_range, extremes
from mnistlab.data.splits import Splits
from mnistlab.errors import DataError, FileError
from mnistlab.sources import emnist
from mnistlab.sources.catalogue import CATALOGUE
from mnistlab.sources.formats.archives import archive_entries, is_archive
from mnistlab.sources.formats.class_names import read_class_names
from mnistlab.sources.formats.entries import Entry, file_entry, folder_entries
from mnistlab.sources.formats.parts import Examples, Part, Request, require_same
from mnistlab.sources.plan import Plan, make_plan


@dataclass(frozen=True)
class Images:
    """Images without labels. Each has an id, from the source's own column or else counted from 1.

    The last three fields mean what they do in a `Dataset` and in `Splits`.
    """

    images: np.ndarray
    id_title: str
    ids: list[str]
    pixel_range: PixelRange
    preparation: str
    plan_summary: str

    def __len__(self) -> int:
        return len(self.images)


def load_images(source: PathLike, **options: Any) -> Images:
    """The images of a source, with or without labels: its test split, or else its last one."""
    with planning(source, **options, need_labels=False) as plan:
        *_, split = plan.splits
        plan.splits = {split: plan.splits[split]}
        [(images, _)] = _read_splits(plan).values()
    pixel_range = choose_range([images], plan.request.pixel_range)
    summary = _summary(plan, {split: images}, pixel_range, ())
    part, preparation = plan.splits[split][0], _preparation(plan, split)
    ids = part.row_names or [str(number) for number in range(1, len(images) + 1)]
    return Images(images, part.row_title or "ImageId", ids, pixel_range, preparation, summary)


@contextmanager
def planning(
    source: PathLike,
    select: str = "",
    label_column: str | None = None,
    prepare: bool = False,
    pixel_range: PixelRange | None = None,
    need_labels: bool = True,
) -> Iterator[Plan]:
    """Yield the plan for a source. Its archives stay open until the block ends."""
    if label_column is not None:
        require_choice("label_column", label_column, ("first", "last"))
    if pixel_range is not None:
        pixel_range = as_range("pixel_range", pixel_range)
    with ExitStack() as opened, enough_memory(str(source)):
        if isinstance(source, str) and source in CATALOGUE:
            # The six EMNIST datasets share one archive.
            select = source if source.startswith("emnist") else ""
            request = Request(source, select, pixel_range=pixel_range, is_published=True)
            entries = [entry for path in _files_of(source) for entry in _list(path, opened)]
        else:
            path = as_path(source)
            request = Request(
                str(path), select.lower(), label_column, prepare, pixel_range, os.path.isfile(path)
            )
            entries = _list(path, opened)
        yield make_plan(entries, request, opened, need_labels=need_labels)


def _files_of(name: str) -> list[Path]:
    if not CATALOGUE[name].files:
        return sorted(bundled.FOLDER.glob("*.gz"))
    from mnistlab.sources.downloads import fetch

    return fetch(CATALOGUE[name])


def _list(path: Path, opened: ExitStack) -> list[Entry]:
    """The files in a folder or an archive, or the one file itself."""
    if os.path.isdir(path):
        return folder_entries(path)
    if not os.path.exists(path):
        names = ", ".join(CATALOGUE)
        raise FileError(f"There is no file or folder {path}, and the known names are: {names}.")
    entry = file_entry(path)
    return archive_entries(entry, opened) if is_archive(entry) else [entry]


def read_plan(plan: Plan) -> Splits:
    """Read what the plan says. The splits get the same classes and the same pixel range."""
    examples = _read_splits(plan)
    images = {split: pixels for split, (pixels, _) in examples.items()}
    labels, names, credit = _classes(plan, [labels for _, labels in examples.values()])
    ranges = _ranges(images, plan.request.pixel_range)
    datasets = {}
    for split, numbers in zip(images, labels, strict=True):
        datasets[split] = Dataset(images[split], numbers, names, pixel_range=ranges[split])
        datasets[split].preparation = _preparation(plan, split)
    data = Splits(plan.request.name, datasets, names, credit)
    data.plan_summary = _summary(plan, images, next(iter(ranges.values())), names)
    return data


def _read_splits(plan: Plan) -> dict[str, Examples]:
    parts = [copies[0] for copies in plan.splits.values()]
    is_idx = all(part.form == "IDX" for copies in plan.splits.values() for part in copies)
    with ThreadPoolExecutor() as pool:
        # Unpacking releases Python's lock, so threads overlap for IDX files and for nothing else.
        read = (pool.map if is_idx else map)(_read_copies, plan.splits.values())
        splits = dict(zip(plan.splits, read, strict=True))
    # Pictures are upright, and `convert` stores class names beside files that it has set right.
    named_itself = parts[0].entry.family.startswith("emnist")
    is_converted = parts[0].form == "pictures" or (plan.class_names and not named_itself)
    if plan.published.startswith("emnist") and not is_converted:
        as_published = is_idx and named_itself
        splits, remark = emnist.undo_quirks(splits, plan.published, as_published)
        parts[-1].remarks.append(f"{plan.published}, {remark}")
    return splits


def _read_copies(copies: list[Part]) -> Examples:
    def read(part: Part) -> tuple[np.ndarray, Any]:
        images, labels = part.read()
        try:
            return images, None if labels is None else label_column(labels)
        except DataError as error:
            raise DataError(f"{[*part.roles][-1].name}: {error}") from None

    first = read(copies[0])
    for other in copies[1:]:
        same = all(map(np.array_equal, first, read(other)))
        require_same(copies[0].entry.name, other.entry.name, same)
    return first


def _classes(plan: Plan, labels: list[Any]) -> tuple[list[np.ndarray], tuple[str, ...], str]:
    """Number the labels of all the splits together. Also returns the names, and whose they are."""
    empty = [name for parts in plan.splits.values() for name in parts[0].empty_classes]
    column = label_column(np.concatenate([*labels, *([np.array(empty)] if empty else [])]))
    names, credit = None, ""
    if column.dtype.kind != "U":
        published = CATALOGUE.get(plan.published)
        if plan.class_names:
            names = read_class_names(plan.class_names)
        elif published and column.max(initial=0) < len(published.class_names):
            names, credit = published.class_names, published.credit
    numbers, names = number_labels(column, names)
    first, *others = np.split(numbers, np.cumsum([len(part) for part in labels]))[:-1]
    for split, other in zip([*plan.splits][1:], others, strict=True):
        if column.dtype.kind == "U" and (new := np.setdiff1d(other, first)).size:
            warnings.warn(
                f"The class {names[new[0]]!r} is in the {split} split, but not in the "
                f"{next(iter(plan.splits))} split. Check its spelling.",
                stacklevel=4,
            )
    return [first, *others], names, credit


def _ranges(images: dict[str, np.ndarray], given: PixelRange | None) -> dict[str, PixelRange]:
    """One range for all the splits, unless someone has already scaled only some of them to 0..1."""
    brightest = {split: extremes(pixels)[1] for split, pixels in images.items() if pixels.size}
    scaled = []
    if given is None and max(brightest.values(), default=0) > 2:
        fractions = [split for split in brightest if images[split].dtype.kind in "bf"]
        scaled = [split for split in fractions if 0 < brightest[split] <= 1]
    shared = choose_range([images[split] for split in images if split not in scaled], given)
    return {split: choose_range([images[split]]) if split in scaled else shared for split in images}


def _preparation(plan: Plan, split: str) -> str:
    if plan.splits[split][0].form != "pictures":
        return ""
    return "digit" if plan.request.prepare else "grey"


def _summary(
    plan: Plan, images: dict[str, np.ndarray], pixel_range: PixelRange, names: tuple[str, ...]
) -> str:
    facts = []
    for split, [part, *_] in plan.splits.items():
        origin = "" if plan.request.is_published else f" from {part.name}"
        remarks = f" ({', '.join(part.remarks)})" if part.remarks else ""
        facts.append(f"{len(images[split]):,} {split} images{origin}{remarks}")
    first = next(iter(images.values()))
    facts.append("{} x {} pixels".format(*first.shape[1:]))
    low, high = pixel_range
    if first.size and (most := extremes(first)[1]) < low + (high - low) / 4:
        facts.append(f"very faint: at most {most:g} of {high:g} (see --pixel-range)")
    if names:
        shown = names if len(names) <= 5 else (*names[:3], "...", names[-1])
        facts.append(f"{len(names):,} classes ({', '.join(shown)})")
    if ignored := [entry.path for entry, (_, role) in plan.roles().items() if role == "ignored"]:
        more = f" and {len(ignored) - 1:,} more" if len(ignored) > 1 else ""
        facts += [] if plan.request.is_published else [f"ignored {ignored[0]}{more}"]
    return " ".join(f"{plan.request.name}: {'; '.join(facts)}.".split())
