"""`mnistlab inspect`: say what a file, folder or archive is, or what is wrong with it."""

import os
from collections import defaultdict
from typing import Any

import click
import numpy as np

import mnistlab as ml
from mnistlab._files import as_path
from mnistlab.cli import shared
from mnistlab.data.dataset import holds_images, holds_labels
from mnistlab.idx.header import starts_like_idx
from mnistlab.idx.streams import unwrap
from mnistlab.sources.formats.array_files import header_of
from mnistlab.sources.formats.picture_folders import is_picture
from mnistlab.sources.loader import planning, read_plan
from mnistlab.sources.plan import Plan


class _Findings:
    """Filled in step by step, so that whatever was learned before a fault is still shown."""

    def __init__(self) -> None:
        self.facts: dict[str, Any] = {}
        self.lines: list[str] = []

    def add(self, text: str, **facts: Any) -> None:
        self.lines.append(text)
        self.facts |= facts


@click.command()
@click.argument("path")
@click.option("--index", type=int, help="Show this record [default: the first].")
@shared.loading_options
@shared.json_option
def inspect(path: str, index: int | None, as_json: bool, **loading: Any) -> None:
    """Explain an IDX file byte by byte, show how a dataset is read, or describe a model."""
    findings = _Findings()
    try:
        head, layers = b"", ()
        if os.path.isfile(as_path(path)):
            with unwrap(path) as stream:
                head, layers = stream.head, stream.layers  # type: ignore[assignment]
        if starts_like_idx(head):
            _idx_file(path, layers, index, findings)
        elif head[8:9] == b"{":
            _model(path, findings)
        else:
            _dataset(path, index, loading, findings)
    except ml.MnistlabError as error:
        findings.facts["error"] = str(error)
        raise
    finally:
        if as_json or findings.lines:
            shared.report(as_json, {"path": path} | findings.facts, "\n".join(findings.lines))


def _idx_file(path: str, layers: tuple[str, ...], index: int | None, findings: _Findings) -> None:
    header = ml.read_header(path)
    kind = "images" if holds_images(header) else "labels" if holds_labels(header) else "values"
    packing = f", packed with {' and then '.join(reversed(layers))}" if layers else ""
    findings.add(
        f"{path}: an IDX file of {kind}, {header}{packing}\n\n{header.explain()}",
        kind=kind,
        dtype=header.dtype.name,
        shape=header.shape,
        compression=layers,
        header=[field._asdict() | {"data": field.data.hex(" ")} for field in header.fields()],
    )
    if not header.shape:
        _record(ml.read_idx(path), "The value", findings)
        return
    with ml.open_idx(path) as file:
        if len(file) or index is not None:
            _record(file[index or 0], f"Record {index or 0}", findings)


def _dataset(path: str, index: int | None, loading: dict[str, Any], findings: _Findings) -> None:
    prepare = loading.pop("prepare")
    with planning(path, **loading) as plan:
        _plan(plan, findings)
        data = read_plan(plan, prepare)
    findings.add(data.plan_summary, plan_summary=data.plan_summary)
    findings.add(f"Classes: {', '.join(data.class_names)}", class_names=data.class_names)
    for split, dataset in data.items():
        counts = np.bincount(dataset.labels, minlength=len(data.class_names)).tolist()
        facts = {
            "shape": dataset.images.shape,
            "dtype": dataset.images.dtype.name,
            "counts": counts,
            "pixel_range": dataset.pixel_range,
        }
        pixels = "pixels in {:g}..{:g}".format(*dataset.pixel_range)
        findings.add(f"{split}: {dataset}, {pixels}\n  in each class: {counts}", **{split: facts})
    if data.credit:
        findings.add(data.credit, credit=data.credit)
    split, dataset = next(iter(data.items()))
    if len(dataset) or index is not None:
        image, label = dataset[index or 0]
        _record(image, f"Image {index or 0} of {split}, class {data.class_names[label]}", findings)


def _plan(plan: Plan, findings: _Findings) -> None:
    """A line for each file with its role. The pictures of one folder share a line."""
    parts = [part for copies in plan.splits.values() for part in copies]
    arrays = [entry for part in parts if part.form in ("IDX", "numpy") for entry in part.roles]
    shapes = {entry.name: str(header_of(entry)) for entry in arrays}
    groups = defaultdict(list)
    for entry, (split, role) in plan.roles().items():
        folder = "/".join((*entry.parts[:-1], ""))
        groups[split, role, folder if is_picture(entry) else entry.path].append(entry)
    rows, lines = [], []
    for (split, role, place), entries in groups.items():
        path = place if len(entries) > 1 else entries[0].path
        rows.append({"path": path, "split": split or None, "role": role, "files": len(entries)})
        detail = f"{len(entries):,} pictures" if entries[1:] else shapes.get(entries[0].name)
        line = f"{split:<10}  {role:<17}  {path or './'}"
        lines.append(f"{line} ({detail})" if detail else line)
    findings.add("\n".join([*lines, ""]), plan=rows, **({"files": shapes} if shapes else {}))


def _model(path: str, findings: _Findings) -> None:
    model = ml.MLP.load(path)
    findings.add(
        f"{path}: {model}\n{model.parameters.size:,} parameters\n"
        f"Classes: {', '.join(model.class_names)}",
        kind="model",
        sizes=model.sizes,
        activation=model.activation,
        class_names=model.class_names,
    )


def _record(values: np.ndarray, title: str, findings: _Findings) -> None:
    drawable = values.squeeze().ndim == 2 and values.size
    text = f"\n{shared.draw(values.squeeze())}" if drawable else f" {values}"
    # JSON has no way to write NaN or infinity.
    findings.add(f"\n{title}:{text}", record=np.where(np.isfinite(values), values, None).tolist())  # type: ignore[call-overload]
