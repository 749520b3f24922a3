"""How much accuracy is lost when MNIST's test digits become pictures, and are prepared again."""

import csv
import io
import time
import warnings
from pathlib import Path

import click
import numpy as np
from PIL import Image

import mnistlab as ml
from benchmarks.measuring import table
from mnistlab.handwriting.pictures import as_picture, flatten
from mnistlab.handwriting.shapes import digit_reader
from mnistlab.handwriting.writing import find_writing
from tools.pages import PAGES
from tools.photos import PHOTOS, UNREADABLE
from tools.pictures import WAYS, saved


def read(model, prepare, picture):
    """The digits read, and whether there was a warning. A refusal is a warning, with no digits."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            return model.predict(prepare(picture)).tolist(), bool(caught)
        except ml.MnistlabError:
            return [], True


def score_way(model, digits, way):
    generator, right, warned = np.random.default_rng(0), 0, 0
    for image, label in zip(digits.images, digits.labels, strict=True):
        answer, warning = read(model, ml.prepare_digit, way(image, generator))
        right, warned = right + (answer == [label]), warned + warning
    return f"{right / len(digits):.1%}", f"{warned / len(digits):.1%}"


def read_page(model, picture):
    """What `mnistlab predict` shows, without the gaps between rows. A refusal is one ?."""
    writing = find_writing(flatten(as_picture(picture, "A photo")), "A photo")
    answers = (model.predict(mark.image[None])[0] for mark in writing.marks)
    pairs = zip(writing.marks, answers, strict=True)
    text = "".join("?" if mark in writing.unreadable else str(answer) for mark, answer in pairs)
    return text or "?", bool(writing.doubts) or not text


def tally(model, photos):
    """How many photos were right; had a ?; and lost or gained a digit with no ? or warning."""
    totals = np.zeros(3, dtype=int)
    for photo, truth in photos:
        text, warned = read_page(model, photo)
        totals += [text == truth, "?" in text, len(text) != len(truth) and not warned]
    return totals.tolist()


def made_photos(test, make, length, count, seed):
    generator = np.random.default_rng(seed)
    for _ in range(count):
        chosen = test.subset(generator.choice(len(test), length, replace=False))
        yield make(chosen.images, generator), "".join(map(str, chosen.labels))


def real_photos(folder):
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        return [(folder / it["file"], it["digits"].replace(" ", "")) for it in csv.DictReader(file)]


def seconds_for_a_large_photo(model, test):
    make, length = PAGES["ten rows of six"]
    photo, _ = next(made_photos(test, make, length, 1, seed=0))
    large = saved(Image.open(io.BytesIO(photo)).resize((3000, 4000)), "JPEG", quality=90)
    start = time.perf_counter()
    read_page(model, large)
    return time.perf_counter() - start


@click.command()
@click.option("--count", default=1000, help="How many test digits for each way; 0 for none.")
@click.option("--photos", default=30, help="How many photos of each kind; 0 for none.")
@click.option("--real", type=Path, help="A folder of photos, with file and digits in labels.csv.")
def main(count: int, photos: int, real: Path | None) -> None:
    """Score the model of `mnistlab predict`. A photo is right only if every digit is, in order."""
    data, model = ml.load(), digit_reader()
    seconds = seconds_for_a_large_photo(model, data.test)
    print(f"A page of 60 digits in 12 megapixels: {seconds:.1f} s")
    if count:
        digits = data.test.sample(count)
        rows = [["the originals", f"{ml.evaluate(model, digits).accuracy:.1%}", ""]]
        rows += [[name, *score_way(model, digits, way)] for name, way in WAYS.items()]
        table(["picture", "accuracy", "warned"], rows)
    heading = ["right", "with a ?", "a digit lost or invented in silence"]
    if photos:
        kinds = enumerate((PHOTOS | UNREADABLE | PAGES).items(), start=1000)
        rows = (
            [name, *tally(model, made_photos(data.test, make, length, photos, seed))]
            for seed, (name, (make, length)) in kinds
        )
        table([f"of {photos} photos", *heading], rows)
    if real:
        labelled = real_photos(real)
        table(["real photos", *heading], [[len(labelled), *tally(model, labelled)]])


if __name__ == "__main__":
    main()
