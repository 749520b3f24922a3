import gzip

import numpy as np
import pytest

import mnistlab as ml
from tests.sources.files import csv
from tests.support import TRAIN, assert_holds, noise, write_files

IMAGES, LABELS = TRAIN[0].copy(), TRAIN[1]
IMAGES[:, 0, 0] = IMAGES[:, -1, -1] = 0
PIXELS = IMAGES.reshape(6, -1).tolist()
FIRST = [[label, *row] for label, row in zip(LABELS, PIXELS, strict=True)]
LAST = [[*row[1:], row[0]] for row in FIRST]
HEADER = ["label", *(f"pixel{n}" for n in range(784))]
GRID = ["label", *(f"{row + 1}x{column + 1}" for row, column in np.ndindex(28, 28))]
AS_TEXT = sorted(range(785), key=HEADER.__getitem__)


def table(rows, delimiter=",", newline="\n", cell="{}", encoding="utf-8"):
    return "".join(delimiter.join(map(cell.format, row)) + newline for row in rows).encode(encoding)


def indexed(rows):
    return [[number, *row] for number, row in enumerate(rows)]


FORMS = {
    "no header": table(FIRST),
    "label last": table(LAST),
    "kaggle": table([HEADER, *FIRST]),
    "grid": table([GRID, *FIRST]),
    "header with label last": table([[*HEADER[1:], "Class"], *LAST]),
    "numbered pixels": table([["label", *range(784)], *FIRST]),
    "numbered columns": table([range(785), *FIRST]),
    "numbered columns and index": table([["", *range(785)], *indexed(FIRST)]),
    "index": table([["", *HEADER], *indexed(FIRST)]),
    "index and no header": table(indexed(FIRST)),
    "columns sorted as text": table([[row[n] for n in AS_TEXT] for row in [HEADER, *FIRST]]),
    "spreadsheet": table([HEADER, *FIRST], ";", "\r\n", '"{}"', "utf-8-sig"),
    "mark and no header": table(FIRST, encoding="utf-8-sig"),
    "unicode text": table([HEADER, *FIRST], "\t", "\r\n", encoding="utf-16"),
    "title": table([["Chiffres, été"], [], HEADER, *FIRST, [""] * 785], encoding="cp1252"),
    "title and no header": table([["Digits", *[""] * 784], *FIRST[:2], [], *FIRST[2:]]),
    "savetxt": table(FIRST, " ", cell="{:.18e}"),
    "decimal commas": table(FIRST, ";", cell="{},0"),
    "joined files": table([HEADER, *FIRST[:3], HEADER, *FIRST[3:]]),
    "empty first column": table([["", *row] for row in FIRST]),
    "gzip": gzip.compress(table(FIRST)),
}


def load(tmp_path, content, **options):
    (tmp_path / "digits.csv").write_bytes(content)
    return ml.load(tmp_path / "digits.csv", **options)


@pytest.mark.filterwarnings("ignore:.*was read as windows-1252")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_every_row(form, tmp_path):
    assert_holds(load(tmp_path, FORMS[form]).train, (IMAGES, LABELS))


REFUSED = {
    "no labels": (table(PIXELS), "784 columns.*no labels"),
    "no labels, header": (table([HEADER[1:], *PIXELS]), "784 columns.*no labels"),
    "short row": (table([HEADER, *FIRST, FIRST[0][:-2]]), "Row 8 .*short.*783"),
    "short first row": (table([FIRST[0][:9], *FIRST]), "Row 1 .*short"),
    "too large": (table([*FIRST, [1, 256, *PIXELS[0][1:]]]), "Row 7 .*'256' in column 2"),
    "negative": (table([HEADER, [1, -0.5, *PIXELS[0][1:]]]), "Row 2 .*'-0.5'.*pixel_range"),
    "bad corner": (table([*FIRST, [1, *PIXELS[0][:-1], 300]]), "Row 7 .*'300' in column 785"),
    "mixed labels": (table([HEADER, *FIRST, ["seven", *PIXELS[0]]]), "Row 8 .*'seven'"),
    "bad first label": (table([HEADER, ["N/A", *PIXELS[0]], *FIRST]), "first row.*'N/A'"),
    "NaN label": (table([["NaN", *PIXELS[0]], *FIRST]), "Row 1 .*'NaN'"),
    "only an index": (table(indexed(PIXELS * 3)), "counts the rows"),
    "totals": (b"label,1x1\ncat,1\ndog,2\nTotal,3\n", "total of the others"),
    "web page": (b"\n<html>", "web page"),
    "empty": (b"", "empty"),
    "only a header": (table([HEADER]), "no rows"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_errors_name_the_row_and_the_cause(form, tmp_path):
    with pytest.raises(ml.MnistlabError, match=REFUSED[form][1]):
        load(tmp_path, REFUSED[form][0])


def test_a_label_column_in_doubt_is_asked_for(tmp_path):
    content = table([[1, 2, 3, 4, 5], [2, 2, 2, 2, 3]])
    with pytest.raises(ml.MnistlabError, match=r"in doubt.*label_column"):
        load(tmp_path, content)
    assert load(tmp_path, content, label_column="last").train.labels.tolist() == [5, 3]


def test_class_names_and_an_oblong_shape(tmp_path):
    data = load(tmp_path, b"label,1x1,1x2\ndog,1,2\ncat,3,4\n")
    assert_holds(data.train, ([[[1, 2]], [[3, 4]]], [1, 0]))
    assert data.class_names == ("cat", "dog")


def test_kaggles_folder(tmp_path):
    files = {"train.csv": FORMS["kaggle"], "sample_submission.csv": b"ImageId,Label\n1,0\n"}
    write_files(tmp_path, files | {"test.csv": table([HEADER[1:], *PIXELS])})
    with pytest.warns(UserWarning, match="no test split"):
        assert list(ml.load(tmp_path)) == ["train"]
    write_files(tmp_path, {"test.csv": table(FIRST[:2])})
    assert ml.load(tmp_path).test.labels.tolist() == [7, 2]


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("background", [1, 10, 12, 60])
@pytest.mark.parametrize("order", ["sorted", "shuffled"])
def test_the_label_column_among_noisy_corners(order, background, last, mnist, tmp_path):
    some = mnist.test.sample(300)
    some = some.subset(some.labels.argsort()) if order == "sorted" else some
    images = np.maximum(some.images, noise(300, 28, 28) % background)[:, ::2, ::2]
    content, end = csv(images, some.labels, header=False, last=last), "last" if last else "first"
    if background > 1:
        with pytest.raises(ml.MnistlabError, match=r"in doubt.*label_column"):
            load(tmp_path, content)
    data = load(tmp_path, content, label_column=end if background > 1 else None)
    assert_holds(data.train, (images, some.labels))
    assert f"the {end} column" in data.plan_summary


@pytest.mark.parametrize("images", [noise(200, 8, 8) % 12, np.pad(noise(9, 6, 6), 1)[1:-1]])
def test_a_single_class_is_not_taken_for_a_corner(images, tmp_path):
    with pytest.raises(ml.MnistlabError, match="in doubt"):
        load(tmp_path, csv(images, [0] * len(images), header=False))


def test_an_option_that_contradicts_the_header_is_refused(tmp_path):
    with pytest.raises(ml.MnistlabError, match="the label is 'label'"):
        load(tmp_path, FORMS["kaggle"], label_column="last")


@pytest.mark.parametrize("title", ["x{1}y{0}", "col_{1}_row_{0}", "y{0}x{1}", "{0}x{1}"])
@pytest.mark.parametrize("by_columns", [False, True])
def test_a_header_that_gives_positions(title, by_columns, tmp_path):
    images = noise(2, 3, 5)
    places = sorted(np.ndindex(3, 5), key=lambda place: place[::-1] if by_columns else place)
    rows = [[number, *(image[place] for place in places)] for number, image in enumerate(images)]
    content = table([["label", *(title.format(*place) for place in places)], *rows])
    assert_holds(load(tmp_path, content).train, (images, [0, 1]))


def test_positions_that_do_not_say_which_is_the_row_are_refused(tmp_path):
    with pytest.raises(ml.MnistlabError, match="which number is the row"):
        load(tmp_path, b"label,p0_0,p1_0,p0_1,p1_1\n1,2,3,4,5\n")


@pytest.mark.parametrize("name", ["digits.tra", "digits"])
def test_a_table_is_known_by_its_content(name, tmp_path):
    write_files(tmp_path, {name: FORMS["label last"], "README": b"Some digits, by row."})
    for source in (tmp_path, tmp_path / name):
        assert_holds(ml.load(source).train, (IMAGES, LABELS))


def test_tables_are_paired_whatever_else_their_names_say(tmp_path):
    labels = table([[label] for label in LABELS])
    write_files(tmp_path, {"images 6x784.csv": table(PIXELS), "labels 6x1.csv": labels})
    assert_holds(ml.load(tmp_path).train, (IMAGES, LABELS))


@pytest.mark.parametrize("header", [[], [[f"c{n}" for n in range(785)]]])
def test_label_column_always_wins(header, tmp_path):
    rows = [[*row[:-1], 2] for row in FIRST]
    data = load(tmp_path, table(header + rows), label_column="last").train
    assert_holds(data, (np.reshape([row[:-1] for row in rows], (6, 28, 28)), [2] * 6))


def test_labels_in_a_table_of_their_own_must_be_in_order(tmp_path):
    write_files(tmp_path, {"x.csv": table(PIXELS), "y.csv": table([["", "y"], *enumerate(LABELS)])})
    assert_holds(ml.load(tmp_path).train, (IMAGES, LABELS))
    write_files(tmp_path, {"y.csv": table([*enumerate(LABELS)][::-1])})
    with pytest.raises(ml.MnistlabError, match=r"y\.csv must be one column"):
        ml.load(tmp_path)
