"""From a name or a path to a plan, and from the plan to splits."""

import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mnistlab._checks import require_choice
from mnistlab._files import PathLike, as_path
from mnistlab._limits import enough_memory
from mnistlab.backend.threads import side_by_side
from mnistlab.data import bundled
from mnistlab.data.dataset import Dataset
from mnistlab.data.labels import label_column, number_labels
from mnistlab.data.ranges import BYTES, PixelRange, as_range, extremes, find_range
from mnistlab.data.splits import Splits
from mnistlab.errors import DataError, FileError
from mnistlab.sources import emnist
from mnistlab.sources.catalogue import CATALOGUE
from mnistlab.sources.formats.archives import list_files
from mnistlab.sources.formats.parts import Examples, Part, Request, require_same
from mnistlab.sources.formats.picture_stacks import stacked
from mnistlab.sources.plan import Plan, make_plan


@contextmanager
def planning(
    source: PathLike,
    select: str = "",
    label_column: str | None = None,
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
            request = Request(source, select, pixel_range=pixel_range or BYTES, is_published=True)
            paths = _files_of(source)
        elif os.path.exists(path := as_path(source)):
            request = Request(str(path), select.lower(), label_column, pixel_range, path.is_file())
            paths = [path]
        else:
            names = ", ".join(CATALOGUE)
            raise FileError(f"There is no file or folder {path}, and the known names are: {names}.")
        entries = [entry for path in paths for entry in list_files(path, opened)]
        yield make_plan(entries, request, opened, need_labels=need_labels)


def _files_of(name: str) -> list[Path]:
    if not CATALOGUE[name].files:
        return sorted(bundled.FOLDER.glob("*.gz"))
    if sys.platform == "emscripten":
        raise FileError(
            f"A web page may not download {name} from another site. Download its files yourself "
            f"from {CATALOGUE[name].mirrors[0]}, drag them into a new folder in the list of files, "
            "and load that folder."
        )
    from mnistlab.sources.downloads import fetch

    return fetch(CATALOGUE[name])


def read_plan(plan: Plan, prepare: bool = False, prepare_pictures: bool = False) -> Splits:
    """Read what the plan says. The splits get the same classes and the same pixel range.

    `prepare` puts every image through `prepare_digit`, and `prepare_pictures` only picture files.
    """
    examples, datasets = _read_splits(plan), {}
    columns = [np.zeros(len(it), int) if own is None else own for it, own in examples.values()]
    labels, names, credit = _classes(plan, columns)
    for (split, (images, _)), numbers in zip(examples.items(), labels, strict=True):
        part = plan.splits[split][0]
        preparation = plan.note("preparation", "grey" if part.form == "pictures" else "")
        declared = plan.request.pixel_range or plan.note("pixel_range", None)
        are_plain_pictures = part.form == "pictures" and preparation == "grey"
        if preparation != "digit" and (prepare or (prepare_pictures and are_plain_pictures)):
            images, preparation, declared = stacked(images, "digit", part.name), "digit", BYTES
        elif part.form == "pictures":
            images = stacked(images, "grey", part.name)
        with warnings.catch_warnings(action="ignore"):  # A range is announced once, for them all.
            datasets[split] = Dataset(images, numbers, names, pixel_range=declared)
        datasets[split].preparation = preparation
    _share_a_range([it for it in datasets.values() if not it.range_is_declared])
    data = Splits(plan.request.name, datasets, names, credit)
    data.plan_summary = _summary(plan, data)
    return data


class Images(NamedTuple):
    """Images whose labels mean nothing. Each has an id: its source's own, or counted from 1."""

    dataset: Dataset
    id_title: str
    ids: list[str]
    plan_summary: str


def load_images(
    source: PathLike, prepare: bool = False, prepare_pictures: bool = False, **options: Any
) -> Images:
    """The images of a source, with or without labels: its test split, or else its last one."""
    with planning(source, **options, need_labels=False) as plan:
        *_, split = plan.splits
        plan.splits = {split: plan.splits[split]}
        data = read_plan(plan, prepare, prepare_pictures)
    part = plan.splits[split][0]
    ids = part.row_names or [str(number) for number in range(1, len(data[split]) + 1)]
    return Images(data[split], part.row_title or "ImageId", ids, data.plan_summary)


def _read_splits(plan: Plan) -> dict[str, Examples]:
    parts = [copies[0] for copies in plan.splits.values()]
    is_idx = all(part.form == "IDX" for copies in plan.splits.values() for part in copies)
    # Unpacking releases Python's lock, so threads overlap for IDX files and for nothing else.
    read = (side_by_side if is_idx else map)(_read_copies, list(plan.splits.values()))
    splits = dict(zip(plan.splits, read, strict=True))
    # Pictures are upright, and `convert` stores notes beside files that it has set right.
    named_itself = parts[0].entry.family.startswith("emnist")
    is_converted = any(it.form == "pictures" for it in parts) or (plan.notes and not named_itself)
    if plan.published.startswith("emnist") and not is_converted:
        as_published = is_idx and named_itself
        splits, remark = emnist.undo_quirks(splits, plan.published, as_published)
        parts[-1].remark = ", ".join(filter(None, [parts[-1].remark, plan.published, remark]))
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
        names = plan.note("class_names", None)
        if not names and published and column.max(initial=0) < len(published.class_names):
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


def _share_a_range(datasets: list[Dataset]) -> None:
    """Find one range for the splits of whole numbers, and one for those of floats."""
    kinds = defaultdict(list)
    for dataset in datasets:
        kinds[dataset.images.dtype.kind == "f"].append(dataset)
    for alike in kinds.values():
        shared = find_range([dataset.images for dataset in alike])
        for dataset in alike:
            dataset.pixel_range = shared
            # A model that learns from one kind could not know the range of the other.
            dataset.range_is_declared = len(kinds) > 1


def _summary(plan: Plan, data: Splits) -> str:
    facts = []
    for split, [part, *_] in plan.splits.items():
        origin = "" if plan.request.is_published else f" from {part.name}"
        remark = f" ({part.remark})" if part.remark else ""
        facts.append(f"{len(data[split]):,} {split} images{origin}{remark}")
    first, names = next(iter(data.values())), data.class_names
    facts.append("{} x {} pixels".format(*first.images.shape[1:]))
    low, high = first.pixel_range
    if len(first) and (most := extremes(first.images)[1]) < low + (high - low) / 4:
        facts.append(f"very faint: at most {most:g} of {high:g} (see --pixel-range)")
    if not part.lacks_labels:
        shown = names if len(names) <= 5 else (*names[:3], "...", names[-1])
        facts.append(f"{len(names):,} classes ({', '.join(shown)})")
    if ignored := [entry.path for entry, (_, role) in plan.roles().items() if role == "ignored"]:
        more = f" and {len(ignored) - 1:,} more" if len(ignored) > 1 else ""
        facts += [] if plan.request.is_published else [f"ignored {ignored[0]}{more}"]
    return " ".join(f"{plan.request.name}: {'; '.join(facts)}.".split())
