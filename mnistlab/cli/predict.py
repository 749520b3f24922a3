"""`mnistlab predict`: read the digits in pictures, or give each image in a file a label."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import click

import mnistlab as ml
from mnistlab._files import as_path, write_text
from mnistlab.cli import shared
from mnistlab.errors import DataError, SettingError
from mnistlab.sources.loader import load_images


@click.command()
@click.argument("pictures", metavar="PICTURE...|DATA", nargs=-1, required=True)
@click.option("--model", "model_file", metavar="FILE", help="By default, mnistlab's own.")
@click.option("--out", metavar="FILE", help="Write the predictions here, as CSV.")
@click.option("--marked", metavar="FILE", help="Save the photo with each mark boxed and read.")
@click.option("--anyway", is_flag=True, help="Go on with images unlike those that it learned from.")
@shared.loading_options
@shared.force_option
@shared.json_option
def predict(
    pictures: tuple[str, ...],
    model_file: str | None,
    out: str | None,
    marked: str | None,
    anyway: bool,
    force: bool,
    as_json: bool,
    **loading: Any,
) -> None:
    """Read the digits in drawings or photos, and show what the network saw.

    Given a file of images instead, such as Kaggle's test.csv, write a CSV with a label for each.
    """
    from mnistlab.cli.readings import probabilities_of, read_pictures, with_boxes
    from mnistlab.handwriting.model_input import preparation_for
    from mnistlab.handwriting.shapes import digit_reader

    target = shared.claim(out, force) if out else None
    model = ml.MLP.load(model_file) if model_file else digit_reader()
    wants_digits = preparation_for(model) == "digit"
    is_data = len(pictures) == 1 and _is_data(pictures[0])
    prepare = wants_digits or loading["prepare"]
    if marked:
        if is_data or len(pictures) > 1 or not prepare:
            raise SettingError("--marked is for one picture, and a model that reads digits in it.")
        if as_path(marked).suffix.lower() not in (".png", ".jpg", ".jpeg"):
            raise SettingError(f"--marked needs a name that ends in .png or .jpg, not {marked}.")
        shared.claim(marked, force)
    if is_data:
        images = load_images(pictures[0], prepare_pictures=wants_digits, **loading)
        shared.note(images.plan_summary)
        labels = probabilities_of(model, images.dataset, pictures[0], anyway).argmax(axis=1)
        names = [model.class_names[label] for label in labels]
        results: list[dict[str, Any]] = [
            {"picture": pictures[0], "ids": images.ids, "predictions": names}
        ]
        table = _csv(images.id_title, list(zip(images.ids, names, strict=True)))
        text = "" if target else table.removesuffix("\n")
    else:
        if loading["select"] or loading["label_column"]:
            raise SettingError("--select and --label-column are for a dataset, not for pictures.")
        results, text = read_pictures(pictures, model, prepare, loading["pixel_range"], anyway)
        table = _csv("Picture", [(r["picture"], r.get("prediction", "")) for r in results])

    if as_json or text:
        shared.report(as_json, results, text)
    if target:
        with shared.publishing(target, force) as written:
            write_text(written, table)
        shared.note(f"Saved {written.path}.")
    if marked and "digits" in results[0]:
        with shared.publishing(as_path(marked), force) as written:
            with_boxes(pictures[0], results[0]["digits"]).save(written.scratch)
        shared.note(f"Saved {written.path}.")
    if any("error" in result for result in results):
        raise SystemExit(1)


def _is_data(source: str) -> bool:
    """Whether this is a folder or a file of many images, rather than one picture."""
    from mnistlab.handwriting.pictures import as_picture
    from mnistlab.sources.formats.entries import file_entry
    from mnistlab.sources.formats.picture_folders import is_picture

    path = as_path(source)
    if not path.is_file():
        return path.is_dir()
    if is_picture(file_entry(path)):
        return False
    try:
        as_picture(path, source)  # A picture need not be named as one.
    except DataError:
        return True
    return False


def _csv(first_column: str, rows: Sequence[tuple[Any, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([first_column, "Label"])
    writer.writerows([_as_text(str(value)) for value in row] for row in rows)
    return text.getvalue()


def _as_text(value: str) -> str:
    """An apostrophe stops a spreadsheet from running a name. Classes such as + and -1 need none."""
    formula = value.lstrip().startswith(("=", "+", "-", "@")) and value[1:].strip("0123456789")
    return f"'{value}" if formula else value
