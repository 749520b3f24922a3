"""`mnistlab predict`: read the digits in pictures, or give each image in a file a label."""

import csv
import io
import warnings
from collections.abc import Sequence
from typing import Any

import click
import numpy as np

import mnistlab as ml
from mnistlab._files import as_path, write_text
from mnistlab.cli import shared
from mnistlab.errors import DataError
from mnistlab.handwriting.model_input import images_in, preparation_for
from mnistlab.sources.loader import load_images
from mnistlab.training.recipes import Recipe

# Distortions matter most for handwriting that is not MNIST's, so add them to the quick recipe.
_RECIPE = Recipe(epochs=12, distortion=ml.Distortion())
_KEPT_MODEL = "handwriting-1.safetensors"
_GUESSES = 3


@click.command()
@click.argument("pictures", metavar="PICTURE...|DATA", nargs=-1, required=True)
@click.option("--model", "model_file", metavar="FILE", help="By default one is trained and kept.")
@click.option("--out", metavar="FILE", help="Write the predictions here, as CSV.")
@shared.loading_options
@shared.force_option
@shared.json_option
def predict(
    pictures: tuple[str, ...],
    model_file: str | None,
    out: str | None,
    force: bool,
    as_json: bool,
    **loading: Any,
) -> None:
    """Read the digits in drawings or photos, and show what the network saw.

    Given a file of images instead, such as Kaggle's test.csv, write a CSV with a label for each.
    """
    target = shared.claim(out, force) if out else None
    model = ml.MLP.load(model_file) if model_file else None
    if len(pictures) == 1 and _is_data(pictures[0]):
        loading["prepare"] |= model is None or preparation_for(model) == "digit"
        images = load_images(pictures[0], **loading)
        shared.note(images.plan_summary)
        model = model or _kept_model()
        names = [model.class_names[label] for label in model.predict(images)]
        results = [{"picture": pictures[0], "ids": images.ids, "predictions": names}]
        table = _csv(images.id_title, list(zip(images.ids, names, strict=True)))
        text = "" if target else table.removesuffix("\n")
    else:
        results, text = _read_pictures(pictures, model)
        table = _csv("Picture", [(r["picture"], r.get("prediction", "")) for r in results])

    if as_json or text:
        shared.report(as_json, results, text)
    if target:
        with shared.publishing(target, force) as written:
            write_text(written, table)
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


def _read_pictures(
    pictures: Sequence[str], model: ml.MLP | None
) -> tuple[list[dict[str, Any]], str]:
    """A result for each picture, and the text that shows them."""
    from mnistlab.handwriting.prepare import prepare_digits

    results: list[dict[str, Any]] = []
    paragraphs = []
    for picture in pictures:
        try:
            with warnings.catch_warnings(record=True, action="always") as doubts:
                images = images_in(picture, model) if model else prepare_digits(picture)
        except ml.MnistlabError as error:  # One bad picture should not cost the others.
            shared.note(f"Error: {error}")
            results.append({"picture": picture, "error": str(error)})
            continue
        model = model or _kept_model()
        with warnings.catch_warnings(record=True, action="always") as unlike:
            probabilities = model.predict_proba(images)
        messages = [str(doubt.message) for doubt in doubts]
        messages += [f"{picture}: {doubt.message}" for doubt in unlike]
        for message in messages:
            shared.note(f"Warning: {message}")

        whole = _reading(probabilities, model.class_names)
        digits = [_reading(row[None], model.class_names) for row in probabilities]
        results.append({"picture": picture, **whole, "digits": digits, "warnings": messages})
        lines = []
        for image, digit in zip(images, digits, strict=True):
            lines += [shared.draw(image), *([_ranking(digit)] if len(digits) > 1 else [])]
        paragraphs.append("\n".join([*lines, f"{picture}: {_ranking(whole)}"]))
    return results, "\n\n".join(paragraphs)


def _reading(probabilities: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """The likeliest ways to read a row of digits. Each has the product of their probabilities."""
    best: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]
    for row in probabilities:
        longer = [
            (share * float(row[label]), (*start, names[label]))
            for share, start in best
            for label in (-row).argsort()[:_GUESSES]
        ]
        best = sorted(longer, key=lambda reading: -reading[0])[:_GUESSES]
    between = "" if max(map(len, names)) == 1 else " "
    guesses = [{"class": between.join(parts), "probability": share} for share, parts in best]
    return {"prediction": guesses[0]["class"], "guesses": guesses}


def _ranking(reading: dict[str, Any]) -> str:
    return ", ".join("{class} ({probability:.0%})".format_map(g) for g in reading["guesses"])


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


def _kept_model() -> ml.MLP:
    from mnistlab.sources.downloads import cache_folders, first_writable

    for path in (folder / _KEPT_MODEL for folder in cache_folders()):
        if path.is_file():
            try:
                return ml.MLP.load(path)
            except DataError:
                shared.note(f"{path} is damaged.")
    path = first_writable(cache_folders()) / _KEPT_MODEL
    shared.note(f"No --model was given, so one is being trained, once. It will be kept as {path}.")
    data = ml.load().train
    model = _RECIPE.build(data)
    if _RECIPE.train(model, data, progress=True).interrupted:
        raise click.Abort  # A half-trained model must not become the one that is kept.
    model.save(path)
    return model
