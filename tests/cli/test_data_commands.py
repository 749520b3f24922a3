import itertools
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import mnistlab as ml
from mnistlab.cli import main
from mnistlab.sources.formats.writers import WRITERS
from tests.sources.files import csv, pictures
from tests.support import NAMES, TEST, TRAIN, assert_holds, four_files, noise, write_files


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "tiny", four_files())


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_inspect_shows_the_plan():
    files = pictures("train_set/{}", TRAIN[0], [0, 1] * 3) | {"val.csv": csv(*TEST), "a.md": b"."}
    write_files(Path("mine"), files)
    plan = json.loads(run("inspect mine --json").stdout)["plan"]
    assert sorted(tuple(row.values()) for row in plan) == [
        ("a.md", None, "ignored", 1),
        ("train_set/0/", "train", "class 0", 3),
        ("train_set/1/", "train", "class 1", 3),
        ("val.csv", "validation", "images and labels", 1),
    ]
    assert "train       class 1            train_set/1/ (3 pictures)" in run("inspect mine").stdout


@pytest.mark.parametrize("target", ["out", "out.npz", "out --to pictures"])
def test_convert_says_one_line_and_keeps_a_validation_split(target):
    write_files(Path("tiny"), {"val.csv": csv(*TEST)})
    [line] = run(f"convert tiny {target}").stderr.splitlines()
    assert "3 validation images from val.csv" in line
    assert_holds(ml.load(target.split()[0]).validation, TEST)


def test_a_target_is_written_in_the_form_that_its_name_promises():
    run(f"convert tiny/{NAMES[0]} out.NPY")
    np.testing.assert_array_equal(np.load("out.NPY"), TRAIN[0])
    run("convert tiny out.csv.xz --split test")
    assert Path("out.csv.xz").read_bytes().startswith(b"\xfd7zXZ")
    assert_holds(ml.load("out.csv.xz").train, TEST)


@pytest.mark.parametrize("source", ["tiny", f"tiny/{NAMES[0]}"])
@pytest.mark.parametrize(
    "target",
    ["a.png", "a.zip", "a.tar.gz", "a.npy.gz", "a.h5", "a.npz --to csv", "a.csv --to idx"],
)
def test_any_other_promise_is_refused(source, target):
    assert "Cannot write" in run(f"convert {source} {target}", 1).stderr
    assert os.listdir() == ["tiny"]


@pytest.mark.parametrize(
    ("form", "target", "mine", "other"),
    [
        ("npz", "m.npz", "m.npz", "m-2.npz"),
        ("idx", "m", "m/essay", "m-2"),
        ("csv", "t.test.csv.gz", "t.test.csv.gz", "t.test-2.csv.gz"),
    ],
)
def test_a_file_made_meanwhile_is_kept(form, target, mine, other, monkeypatch):
    def write_slowly(data, path, write=WRITERS[form]):
        write_files(Path(), {mine: b"mine"})
        write(data, path)

    monkeypatch.setitem(WRITERS, form, write_slowly)
    result = run(f"convert tiny {target} --split test --json")
    assert (json.loads(result.stdout)["target"], other in result.stderr) == (other, True)
    assert (Path(mine).read_bytes(), len(os.listdir())) == (b"mine", 3)
    assert_holds(ml.load(other).test, TEST)


CLASSES = [list("012"), list("730"), ["+", "-", "0"], ["fox", 'a, "b"', "été"], ["=A1", "b", "c"]]
PIXELS = [("uint8", 255), ("uint8", 15), ("uint16", 4095), ("float32", 1), ("float64", 255)]
TARGETS = ["out", "out.npz", "out.csv", "out --to pictures", "out --to csv"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("target", TARGETS)
def test_convert_and_back_keeps_what_a_model_makes_of_the_data_or_refuses(target, monkeypatch):
    kept, home = 0, Path.cwd()
    for names, (dtype, white), declare in itertools.product(CLASSES, PIXELS, [False, True]):
        monkeypatch.chdir(tempfile.mkdtemp(dir=home))
        images = (noise(6, 8, 8) / 255 * white).round(2 * (white == 1)).astype(dtype)
        np.savez("in.npz", images=images, labels=[2, 0, 1] * 2, class_names=names)
        flag, ends = (f"--pixel-range 0 {white}", (0, white)) if declare else ("", None)
        result = CliRunner().invoke(main, f"convert in.npz {target} {flag}".split())
        if result.exit_code:
            assert ("cannot hold" in result.stderr, os.listdir()) == (True, ["in.npz"])
            continue
        run(f"convert {target.split()[0]} back.npz")
        before, after = ml.load("in.npz", pixel_range=ends).train, ml.load("back.npz").train
        assert (after.pixel_range, after.preparation) == (before.pixel_range, "")
        ml.train(model := ml.MLP([64, 3]), before)
        first, second = (ml.evaluate(model, data) for data in (before, after))
        np.testing.assert_allclose(second.probabilities, first.probabilities, atol=1e-6)
        assert second.data.labels.tolist() == first.data.labels.tolist()
        kept += 1
    assert kept >= (10 if "csv" in target else 30 if "pictures" in target else 50)


@pytest.mark.parametrize("target", ["out", "out.npz", "out --to pictures"])
def test_convert_keeps_that_pictures_were_prepared(target, mnist):
    write_files(Path("mine"), pictures("{}", 255 - mnist.test.images[:3], [7, 2, 1]))
    run(f"convert mine {target} --prepare")
    expected = ml.load("mine", prepare=True).train
    for prepare in (False, True):
        converted = ml.load(target.split()[0], prepare=prepare).train
        assert_holds(converted, (expected.images, expected.labels))
        assert converted.preparation == "digit"
