"""What `mnistlab predict` makes of each picture, as JSON, as text, and drawn on the picture."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

import mnistlab as ml
from mnistlab.cli import shared
from mnistlab.errors import DataError
from mnistlab.handwriting.model_input import as_stored_for
from mnistlab.handwriting.pictures import as_picture, flatten
from mnistlab.handwriting.reading import writing_in
from mnistlab.idx.streams import name_of
from mnistlab.nn.likeness import UnlikeImagesWarning

Reading = dict[str, Any]

_GUESSES = 3


def probabilities_of(model: ml.MLP, images: ml.Dataset, name: str, anyway: bool) -> np.ndarray:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always" if anyway else "error", UnlikeImagesWarning)
            return model.predict_proba(images)
    except UnlikeImagesWarning as cause:
        raise DataError(f"{name}: {cause} To read them as they are, pass --anyway.") from None


def read_pictures(
    pictures: Sequence[str], model: ml.MLP, prepare: bool, pixel_range: Any, anyway: bool
) -> tuple[list[Reading], str]:
    """A result for each picture, and the text that shows them."""
    results: list[Reading] = []
    paragraphs = []
    for picture in pictures:
        try:
            with warnings.catch_warnings(record=True, action="always") as doubts:
                if not prepare:
                    images, ends = as_stored_for(model, picture), pixel_range
                    places: list[Reading] = [{"row": 0, "readable": True}]
                else:
                    (images, places), ends = _marks_in(picture, model), (0, 255)
                with warnings.catch_warnings(action="ignore"):  # No new model will take a range.
                    data = ml.Dataset(images, [0] * len(images), pixel_range=ends)
                probabilities = probabilities_of(model, data, picture, anyway)
        except ml.MnistlabError as error:  # One bad picture should not cost the others.
            shared.note(f"Error: {error}")
            results.append({"picture": picture, "error": str(error)})
            continue
        messages = [str(doubt.message) for doubt in doubts]
        for message in messages:
            shared.note(f"Warning: {message}")

        digits = [
            _alone(row, model.class_names, place["readable"]) | place
            for row, place in zip(probabilities, places, strict=True)
        ]
        whole = _together(digits, model.class_names)
        results.append({"picture": picture, **whole, "digits": digits, "warnings": messages})
        paragraphs.append(_text(results[-1], images))
    return results, "\n\n".join(paragraphs)


def _marks_in(picture: str, model: ml.MLP) -> tuple[np.ndarray, list[Reading]]:
    """An image of each mark; and its row, its box, and whether it can be read."""
    of_digits = set(model.class_names) <= set("0123456789")
    writing, places = writing_in(picture, name_of(picture), of_digits), []
    for number, row in enumerate(writing.rows):
        for mark in row:
            corners = np.array([mark.points.min(axis=0), mark.points.max(axis=0) + 1])
            box = (mark.page.zoom * corners[:, ::-1]).round().astype(int).ravel().tolist()
            places.append({"row": number, "box": box, "readable": mark not in writing.unreadable})
    return np.array([mark.image for mark in writing.marks]), places


def _alone(probabilities: np.ndarray, names: Sequence[str], is_readable: bool) -> Reading:
    likeliest = (-probabilities).argsort()[:_GUESSES]
    guesses = [{"class": names[it], "probability": float(probabilities[it])} for it in likeliest]
    return {"prediction": guesses[0]["class"] if is_readable else "?", "guesses": guesses}


def _together(digits: list[Reading], names: Sequence[str]) -> Reading:
    """The likeliest ways to read all the marks. Each has the product of their probabilities."""
    between, between_rows = ("", " ") if max(map(len, names)) == 1 else (" ", " / ")
    best, rows = [(1.0, "")], list[list[str]]()
    for digit in digits:
        gap = "" if not rows else between if digit["row"] < len(rows) else between_rows
        if digit["row"] == len(rows):
            rows.append([])
        rows[-1].append(digit["prediction"])
        guesses: Any = digit["guesses"] if digit["readable"] else [{"class": "?", "probability": 1}]
        longer = [
            (share * guess["probability"], start + gap + guess["class"])
            for share, start in best
            for guess in guesses
        ]
        best = sorted(longer, key=lambda reading: -reading[0])[:_GUESSES]
    return {
        "prediction": best[0][1],
        "guesses": [{"class": text, "probability": share} for share, text in best],
        "rows": [between.join(row) for row in rows],
    }


def _text(result: Reading, images: np.ndarray) -> str:
    """What the network saw in each mark, unless there is a page of them; and the reading."""
    if len(result["rows"]) > 1:
        return "\n".join([f"{result['picture']}:", *result["rows"]])
    lines = []
    for image, digit in zip(images, result["digits"], strict=True):
        lines += [shared.draw(image), *([_ranking(digit)] if len(images) > 1 else [])]
    return "\n".join([*lines, f"{result['picture']}: {_ranking(result)}"])


def _ranking(reading: Reading) -> str:
    if reading["prediction"] == "?":
        return "?"
    return ", ".join("{class} ({probability:.0%})".format_map(it) for it in reading["guesses"])


def with_boxes(picture: str, digits: list[Reading]) -> Image.Image:
    """The picture with a box and a reading on each mark. A small one is enlarged."""
    photo = flatten(as_picture(picture, picture)).convert("RGB")
    zoom = max(1, 800 // max(photo.size))
    photo = photo.resize((zoom * photo.width, zoom * photo.height))
    draw, line = ImageDraw.Draw(photo), 1 + max(photo.size) // 600
    for digit in digits:
        margins = 2 * line * np.array([-1, -1, 1, 1])
        left, top, right, bottom = zoom * np.array(digit["box"]) + margins
        colour = "#0072b2" if digit["readable"] else "#d55e00"
        draw.rectangle((left, top, right, bottom), outline=colour, width=line)
        draw.text(
            (max(0, left), max(0, top - 13 * line)),
            digit["prediction"],
            colour,
            font_size=12 * line,
            stroke_width=line,
            stroke_fill="white",
        )
    return photo
