"""The commands honour what a model was trained on."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import mnistlab as ml
from mnistlab.cli import main
from mnistlab.training.recipes import Recipe
from tests.support import idx_bytes, noise


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def reader(mnist, tmp_path_factory):
    model, path = ml.MLP([784, 64, 10]), tmp_path_factory.mktemp("models") / "reader"
    ml.train(model, mnist.train.sample(6000), 3)
    model.save(path)
    return path


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def facts(line):
    return json.loads(run(f"{line} --json").stdout)


def write_pictures(folder, images, names):
    paths = [Path(folder, str(name), f"{number}.png") for number, name in enumerate(names)]
    for path, image in zip(paths, images, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
    return " ".join(map(str, paths))


@pytest.mark.parametrize(("margin", "flag"), [(0, ""), (2, ""), (6, "--prepare")])
def test_pictures_are_treated_as_in_training(margin, flag, mnist):
    some = mnist.test.sample(40)
    images = 255 - np.pad(some.images, [(0, 0), (margin, margin), (margin, margin)])
    paths = write_pictures("train", images, some.labels)
    run(f"train --data train --hidden 32 --epochs 40 --validation 1 --out model {flag}")
    # A mark that shows as ? still has the network's guesses.
    results = facts(f"predict --model model {paths}")
    predictions = [int(result["digits"][0]["guesses"][0]["class"]) for result in results]
    accuracy = np.mean(predictions == some.labels)
    assert facts("evaluate model --data train")["accuracy"] == accuracy > 0.95


def test_a_model_trained_on_arrays_unlike_mnist_reads_pictures_as_they_are():
    for height, width in ((28, 28), (8, 12)):
        images, model = noise(3, height, width), ml.MLP([height * width, 3])
        ml.train(model, ml.Dataset(images, [0, 1, 2], ["cat", "dog", "fox"]), 20)
        model.save("model")
        paths = write_pictures("same", images, "aaa")
        paths += " " + write_pictures("large", images.repeat(2, 1).repeat(2, 2), "aaa")
        results = facts(f"predict --model model {paths}")
        assert [result["prediction"] for result in results] == ["cat", "dog", "fox"] * 2
        assert ["resized" in str(r["warnings"]) for r in results] == [False] * 3 + [True] * 3


def test_evaluate_matches_folders_by_name():
    images, names = noise(3, 6, 6).repeat(4, axis=0), np.repeat(["cat", "dog", "fox"], 4)
    write_pictures("all", images, names)
    write_pictures("some", images[4:], names[4:])
    write_pictures("other", images[:2], ["cat", "owl"])
    run("train --data all --epochs 20 --hidden 8 --out model")
    result = facts("evaluate model --data some")
    assert result["confusion_matrix"] == [[0, 0, 0], [0, 4, 0], [0, 0, 4]]
    assert result["confusion_classes"] == ["cat", "dog", "fox"]
    assert "no class named owl" in run("evaluate model --data other", 1).stderr


def test_several_digits_are_read_in_order(reader, mnist):
    row = Image.fromarray(255 - np.hstack(mnist.test.images[[4, 1, 0]]))
    row.resize((336, 112), Image.Resampling.BICUBIC).save("row", "PNG")
    [result] = facts(f"predict row --model {reader} --out row.csv")
    assert [digit["prediction"] for digit in result["digits"]] == ["4", "2", "7"]
    shares = [digit["guesses"][0]["probability"] for digit in result["digits"]]
    assert result["guesses"][0] == {"class": "427", "probability": pytest.approx(np.prod(shares))}
    assert "row: 427 (" in run(f"predict row --model {reader}").stdout
    assert Path("row.csv").read_text() == "Picture,Label\nrow,427\n"


@pytest.fixture
def page(mnist):
    """72 above 1, a blot and 0. It is stored on its side, as a phone would."""
    seven, two, one, zero = mnist.test.images[:4]
    blank, blot = np.zeros_like(one), np.pad(np.full((14, 12), 255, np.uint8), [(7, 7), (8, 8)])
    ink = np.block([[seven, two, blank], [one, blot, zero]])
    photo = Image.fromarray(255 - np.pad(ink, 4)).resize((368, 256), Image.Resampling.BICUBIC)
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.rotate(90, expand=True).save("page.png", exif=exif)
    return "page.png"


def test_rows_are_kept_apart_and_what_is_no_digit_is_a_question_mark(reader, page):
    result = run(f"predict {page} --model {reader} --json")
    [reading] = json.loads(result.stdout)
    assert (reading["prediction"], reading["rows"]) == ("72 1?0", ["72", "1?0"])
    assert [(it["row"], it["prediction"]) for it in reading["digits"]][2:4] == [(1, "1"), (1, "?")]
    np.testing.assert_allclose(reading["digits"][3]["box"], [160, 156, 208, 212], atol=3)
    [warning] = reading["warnings"]
    assert f"Warning: {warning}" in result.stderr
    assert run(f"predict {page} --model {reader}").stdout == "page.png:\n72\n1?0\n"


def test_the_marked_photo_is_upright_with_its_boxes_and_replaces_nothing(reader, page):
    line = f"predict {page} --model {reader} --marked"
    run(f"{line} found.png")
    marked = Image.open("found.png")
    assert marked.size == (736, 512)
    orange = np.argwhere((np.asarray(marked) == (0xD5, 0x5E, 0)).all(axis=2))
    np.testing.assert_allclose(orange.max(axis=0), [428, 420], atol=6)
    assert "--force" in run(f"{line} {page}", 1).stderr
    assert ".png or .jpg" in run(f"{line} found.doc", 1).stderr
    assert "one picture" in run(f"{line} both.png {page}", 1).stderr


def test_a_model_of_letters_is_not_told_that_they_are_no_digits():
    cross = 255 * np.maximum(np.eye(20), np.eye(20)[::-1]).repeat(4, 0).repeat(4, 1)
    Image.fromarray(np.pad(cross, 20).astype(np.uint8)).save("x.png")
    model = ml.MLP([784, 2])
    ml.train(model, ml.Dataset(ml.load().test.images[:2], ["o", "x"]), epochs=1)
    model.save("letters")
    assert facts("predict x.png --model letters --prepare --anyway")[0]["prediction"] in "ox"


@pytest.mark.parametrize("name", ["test.csv", "images.idx", "images.npz"])
def test_a_file_without_labels_becomes_a_csv_for_kaggle(name, reader, mnist):
    images = mnist.test.images[:3]
    header = ",".join(f"pixel{number}" for number in range(784))
    np.savetxt("test.csv", images.reshape(3, -1), "%d", ",", header=header, comments="")
    Path("images.idx").write_bytes(idx_bytes(images))
    np.savez("images.npz", images=images)
    line, expected = f"predict {name} --model {reader}", "ImageId,Label\n1,7\n2,2\n3,1\n"
    assert run(line).stdout == expected
    assert run(f"{line} --out labels.csv").stdout == ""
    assert Path("labels.csv").read_text() == expected
    assert "--force" in run(f"{line} --out labels.csv", 1).stderr
    assert facts(line)[0]["predictions"] == ["7", "2", "1"]


def test_predictions_keep_a_tables_own_ids_and_a_folders_file_names(mnist, reader):
    images = mnist.test.images[:3]
    header = ",".join(["id", *(f"pixel{n}" for n in range(784))])
    rows = np.column_stack([[0, 1, 5], images.reshape(3, -1)])
    np.savetxt("test.csv", rows, "%d", ",", header=header, comments="")
    assert run(f"predict test.csv --model {reader}").stdout == "id,Label\n0,7\n1,2\n5,1\n"
    Path("mine").mkdir()
    for name, image in zip("bca", images, strict=True):
        Image.fromarray(image).save(f"mine/{name}.png")
    expected = "Picture,Label\na.png,1\nb.png,7\nc.png,2\n"
    assert run(f"predict mine --model {reader}").stdout == expected


def test_class_names_stay_text_in_the_csv():
    images, model = noise(3, 4, 4), ml.MLP([16, 3])
    ml.train(model, ml.Dataset(images, [0, 1, 2], ["=SUM(A1)", "a,b", "-1"]), 40)
    model.save("model")
    Path("images").write_bytes(idx_bytes(images))
    lines = run("predict images --model model").stdout.splitlines()
    assert lines[1:] == ["1,'=SUM(A1)", '2,"a,b"', "3,-1"]


def test_a_sources_own_validation_split_is_used(mnist):
    some, other = mnist.train.sample(300), mnist.test.sample(100)
    arrays = {"x_train": some.images, "y_train": some.labels}
    np.savez("a.npz", **arrays, x_val=other.images, y_val=other.labels)
    trained = facts("train --data a.npz --hidden 16 --out model")
    model = ml.MLP.load("model")
    np.testing.assert_allclose(model.input_mean, some.features().mean(axis=0), atol=1e-5)
    scored = facts("evaluate model --data a.npz")
    assert scored["split"] == "validation"
    assert (
        trained["validation_accuracy"] == scored["accuracy"] == ml.evaluate(model, other).accuracy
    )


def test_the_batch_size_brings_its_rate_unless_one_is_given(mnist):
    some = mnist.train.sample(2000)
    np.savez("some.npz", x_train=some.images, y_train=some.labels)
    line = "train --data some.npz --batch-size 8 --epochs 1 --hidden 64,32"
    trained = facts(line)
    assert (trained["recipe"]["learning_rate"], trained["validation_accuracy"] > 0.8) == (
        0.025,
        True,
    )
    assert facts(f"{line} --learning-rate 0.01")["recipe"]["learning_rate"] == 0.01


def test_a_file_made_during_training_is_kept(monkeypatch):
    np.savez("a.npz", images=noise(4, 2, 2), labels=[0, 1, 0, 1])
    train = Recipe.train

    def meanwhile(*arguments, **options):
        Path("model").write_text("mine")
        return train(*arguments, **options)

    monkeypatch.setattr(Recipe, "train", meanwhile)
    saved = facts("train --data a.npz --out model")["model"]
    assert (Path("model").read_text(), ml.MLP.load(saved).sizes[0]) == ("mine", 4)


def test_a_stray_label_leaves_the_report_small():
    np.savez("a.npz", images=noise(30, 2, 2), labels=[9999] + [0, 1] * 14 + [1])
    run("train --data a.npz --hidden 4 --out model")
    result = facts("evaluate model --data a.npz")
    assert {"0", "1", "9999"} <= set(result["confusion_classes"])
    assert len(result["confusion_matrix"]) == len(result["confusion_classes"]) <= 33
    assert np.sum(result["confusion_matrix"]) == 30


@pytest.mark.parametrize("paper", [255, 140])
def test_images_that_the_model_cannot_read_are_refused_until_a_flag_says_how(paper, reader, mnist):
    some = mnist.test[:20]
    images = (paper - some.images * (paper / 255)).astype("uint8")
    np.savetxt("test.csv", images.reshape(20, -1), "%d", ",")
    line = f"predict test.csv --model {reader}"
    refusal = run(line, 1)
    assert (refusal.stdout, "--prepare" in refusal.stderr) == ("", True)
    assert "--anyway" in refusal.stderr
    assert "Warning: These images are unlike" in run(f"{line} --anyway").stderr
    assert np.mean(np.array(facts(f"{line} --prepare")[0]["predictions"], int) == some.labels) > 0.8


def test_prepare_is_honoured_for_a_picture(mnist):
    some = mnist.test.sample(300)
    write_pictures("train", some.images, some.labels)
    run("train --data train --hidden 32 --epochs 20 --out model")
    Image.fromarray(255 - mnist.test.images[0]).resize((140, 140)).save("seven.png")
    assert "--prepare" in run("predict seven.png --model model", 1).stderr
    assert facts("predict seven.png --model model --prepare")[0]["prediction"] == "7"
    assert "for a dataset" in run("predict seven.png --model model --select a", 1).stderr


@pytest.mark.parametrize("names", [list("abcdefghij"), list("0123456789")])
def test_a_model_of_something_else_is_not_scored_on_mnist(names):
    model = ml.MLP([784, 10])
    ml.train(model, ml.Dataset(noise(10, 28, 28), range(10), names))
    model.save("model")
    assert "--data" in run("evaluate model", 1).stderr
