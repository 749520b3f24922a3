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
from mnistlab.errors import DataError, SettingError
from mnistlab.nn.likeness import UnlikeImagesWarning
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
@click.option("--anyway", is_flag=True, help="Go on with images unlike those that it learned from.")
@shared.loading_options
@shared.force_option
@shared.json_option
def predict(
    pictures: tuple[str, ...],
    model_file: str | None,
    out: str | None,
    anyway: bool,
    force: bool,
    as_json: bool,
    **loading: Any,
) -> None:
    """Read the digits in drawings or photos, and show what the network saw.

    Given a file of images instead, such as Kaggle's test.csv, write a CSV with a label for each.
    """
    from mnistlab.handwriting.model_input import preparation_for

    target = shared.claim(out, force) if out else None
    model = ml.MLP.load(model_file) if model_file else None
    wants_digits = model is None or preparation_for(model) == "digit"
    if len(pictures) == 1 and _is_data(pictures[0]):
        images = load_images(pictures[0], prepare_pictures=wants_digits, **loading)
        shared.note(images.plan_summary)
        model = model or _kept_model()
        labels = _probabilities(model, images.dataset, pictures[0], anyway).argmax(axis=1)
        names = [model.class_names[label] for label in labels]
        results = [{"picture": pictures[0], "ids": images.ids, "predictions": names}]
        table = _csv(images.id_title, list(zip(images.ids, names, strict=True)))
        text = "" if target else table.removesuffix("\n")
    else:
        if loading["select"] or loading["label_column"]:
            raise SettingError("--select and --label-column are for a dataset, not for pictures.")
        prepare = wants_digits or loading["prepare"]
        results, text = _read_pictures(pictures, model, prepare, loading["pixel_range"], anyway)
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


def _probabilities(model: ml.MLP, images: ml.Dataset, name: str, anyway: bool) -> np.ndarray:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always" if anyway else "error", UnlikeImagesWarning)
            return model.predict_proba(images)
    except UnlikeImagesWarning as cause:
        raise DataError(f"{name}: {cause} To read them as they are, pass --anyway.") from None


def _read_pictures(
    pictures: Sequence[str], model: ml.MLP | None, prepare: bool, pixel_range: Any, anyway: bool
) -> tuple[list[dict[str, Any]], str]:
    """A result for each picture, and the text that shows them."""
    from mnistlab.handwriting.model_input import as_stored_for

    results: list[dict[str, Any]] = []
    paragraphs = []
    for picture in pictures:
        try:
            with warnings.catch_warnings(record=True, action="always") as doubts:
                if model and not prepare:
                    images, ends = as_stored_for(model, picture), pixel_range
                else:
                    images, ends = ml.prepare_digits(picture), (0, 255)
                model = model or _kept_model()
                with warnings.catch_warnings(action="ignore"):  # No new model will take a range.
                    data = ml.Dataset(images, [0] * len(images), pixel_range=ends)
                probabilities = _probabilities(model, data, picture, anyway)
        except ml.MnistlabError as error:  # One bad picture should not cost the others.
            shared.note(f"Error: {error}")
            results.append({"picture": picture, "error": str(error)})
            continue
        messages = [str(doubt.message) for doubt in doubts]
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
