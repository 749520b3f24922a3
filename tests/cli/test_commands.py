import json
import os
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import mnistlab as ml
from mnistlab.cli import main
from tests.support import NAMES, TEST, assert_holds, four_files, noise, python, write_files
from tools.pictures import hairline_seven


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "tiny", four_files())


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def facts(line, status=0):
    return json.loads(run(f"{line} --json", status).stdout)


def test_the_default_run_is_accurate_and_its_model_scores_the_same():
    trained = facts("train --out model")
    assert trained["test_accuracy"] >= 0.983
    assert facts("evaluate model")["accuracy"] == trained["test_accuracy"]
    assert facts("inspect model")["sizes"] == [784, 256, 128, 10]


def test_flags_override_the_recipe():
    line = "train --data tiny --recipe best --hidden 5,4 --epochs 2 --optimizer adam --no-distort"
    trained = facts(f"{line} --validation 2 --backend simulated --threads 2")
    recipe = trained["recipe"]
    assert trained["threads"] == 2
    assert (recipe["hidden"], recipe["distortion"], len(trained["loss"])) == ([5, 4], None, 2)
    assert recipe["learning_rate"] == ml.Adam().learning_rate


def test_the_validation_score_is_of_examples_that_were_set_aside(mnist):
    some = mnist.train.sample(600)
    np.savez("some.npz", x_train=some.images, y_train=some.labels)
    trained = facts("train --data some.npz --hidden 16 --validation 200 --seed 3 --out model")
    rest, held_out = some.split(200, seed=3)
    model = ml.MLP.load("model")
    assert trained["validation_accuracy"] == ml.evaluate(model, held_out).accuracy
    np.testing.assert_allclose(model.input_mean, rest.features().mean(axis=0), atol=1e-5)


def test_the_output_is_checked_before_any_work(tmp_path):
    (tmp_path / "model").write_text("mine")
    assert "--force" in run("train --data absent --out model", 1).stderr
    assert "Cannot write" in run("train --data absent --out no/folder/model", 1).stderr
    assert (tmp_path / "model").read_text() == "mine"
    assert "Test accuracy" in run("train --data tiny --out model --force").stdout


def test_ctrl_c_saves_the_model(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("mnistlab.training.watcher.Watcher._record_epoch", interrupt)
    assert ml.MLP.load(facts("train --data tiny", 130)["model"]).image_shape == (28, 28)
    Path("good.safetensors").write_text("95%")
    saved = facts("train --data tiny --out good.safetensors --force", 130)["model"]
    assert (saved, Path("good.safetensors").read_text()) == ("good-2.safetensors", "95%")


@pytest.mark.parametrize(
    "line",
    ["train --data tiny --epochs 0", "evaluate tiny", "inspect absent", "predict absent.png"],
)
def test_bad_input_gets_a_short_message(line):
    result = run(line, 1)
    assert (result.stdout, "Error: " in result.stderr) == ("", True)


def test_inspect_a_file_a_folder_and_damage():
    assert "00 00 00 1c  size 2      28 columns" in run(f"inspect tiny/{NAMES[0]}").stdout
    assert facts(f"inspect tiny/{NAMES[2]} --index 2")["record"] == TEST[0][2].tolist()
    assert facts(f"inspect tiny/{NAMES[3]} --index 1")["record"] == 9
    assert facts("inspect tiny")["train"]["counts"] == [1, 2, 1, 0, 1, 0, 0, 1, 0, 0]
    os.truncate(f"tiny/{NAMES[0]}", 100)
    for path in (f"tiny/{NAMES[0]}", "tiny"):
        damaged = run(f"inspect {path}", 1)
        assert "6 x 28 x 28" in damaged.stdout
        assert "only 84 follow" in damaged.stderr


def test_a_console_that_cannot_show_the_name():
    os.rename(f"tiny/{NAMES[1]}", "数字")
    code = "from mnistlab.cli import main; main(['inspect', '数字'])"
    result = python(code, env=os.environ | {"PYTHONIOENCODING": "cp437"})
    assert (result.returncode, "6 records" in result.stdout) == (0, True)


def test_convert_through_every_form_keeps_shape_order_and_names():
    images, labels = noise(12, 32, 20), [3, 0, 300, 3] * 3
    names = [f"a/{number}" for number in range(302)]
    np.savez(
        "a.npz", x_train=images, y_train=labels, x_test=images[:2], y_test=[1, 1], class_names=names
    )
    for line in ("a.npz b", "b c --to pictures", "c d.npz"):
        run(f"convert {line}")
    data = ml.load("d.npz")
    assert_holds(data.train, (images, labels))
    assert (data.class_names, len(data.test)) == (tuple(names), 2)
    assert "one split" in run("convert d.npz e.csv", 1).stderr
    run("convert d.npz e.csv.gz --split train")
    table = ml.load("e.csv.gz").train
    assert [table.class_names[label] for label in table.labels] == [names[n] for n in labels]


def test_convert_says_what_the_target_cannot_hold(tmp_path):
    np.savez("floats.npz", images=noise(2, 3, 3) / 255, labels=[0, 1])
    for target in ("out.csv", "out --to pictures"):
        assert "cannot hold" in run(f"convert floats.npz {target}", 1).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["floats.npz", "tiny"]


def test_convert_never_deletes_a_folder(tmp_path):
    write_files(tmp_path / "out", {"essay.txt": b"mine"})
    run("convert tiny out", 1)
    run("convert tiny out --force")
    assert (tmp_path / "out-old" / "essay.txt").read_bytes() == b"mine"
    assert_holds(ml.load("out").test, TEST)


def test_convert_a_single_file():
    run(f"convert tiny/{NAMES[3]} labels.xz")
    assert ml.read_idx("labels.xz").tolist() == [3, 9, 5]


def test_predict_needs_no_model_and_survives_a_bad_picture():
    hairline_seven(500).save("seven.png")
    first = run("predict seven.png")
    assert first.stderr == ""
    assert "@@" in first.stdout
    assert "seven.png: 7 (" in first.stdout
    bad, good = facts("predict absent.png seven.png", 1)
    assert ("error" in bad, good["prediction"], len(good["guesses"])) == (True, "7", 3)


def test_doctor_reports_health_and_sickness(monkeypatch):
    assert facts("doctor")["ok"]
    monkeypatch.setattr("mnistlab.exercises.ipynb.worked.lessons", dict)
    assert "FAILED lessons" in run("doctor", 1).stdout


def test_lab_never_overwrites_and_can_add_a_fresh_copy(tmp_path):
    run("lab work --copy-only")
    lesson = tmp_path / "work" / "00_start_here.ipynb"
    untouched = lesson.read_bytes()
    lesson.write_bytes(b"my work")
    for flags in ("", "--solved", "--fresh 0", "--fresh 00_start_here"):
        run(f"lab work --copy-only {flags}")
    assert lesson.read_bytes() == b"my work"
    assert lesson.with_stem("00_start_here-fresh-2").read_bytes() == untouched
    assert b"byte / 255" in lesson.with_stem("00_start_here-solved").read_bytes()
    assert "00_start_here" in run("lab work --copy-only --fresh 42", 1).stderr
