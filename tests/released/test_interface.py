"""The names that the docs and lessons show, and the keys of the commands' reports, stay."""

import json
import pkgutil
from importlib.util import find_spec

import pytest

from tests.support import four_files, write_files
from tests.workbook.support import command
from tools.pictures import hairline_seven

SHOWN = """
backend.array_module backend.get_backend backend.to_host backend.simulated.counting
data.augment.resample errors.BackendError errors.DataError errors.DivergedError errors.FileError
errors.LimitError errors.OutOfRangeError errors.SettingError exercises.Probe exercises.Shortfall
exercises.exercise exercises.mistake exercises.lessons.idx_suspects
exercises.lessons.project_challenge nn.Dropout nn.Linear nn.Optimizer nn.ReLU nn.Sigmoid nn.Tanh
nn.constant nn.softmax nn.warmup_and_decay classroom.marking.restore_checker
classroom.exporting.FinalMarks
"""
WRITTEN_INTO_USERS_FILES = """
classroom.plugins.GradeLesson classroom.plugins.withhold_solutions exercises.definition.Probe
exercises.definition.Recorded exercises.definition.exercise exercises.definition.find
exercises.definition.mistake nn.loss.log_softmax training.training_step
workbook.keeping.keep_work_in
"""
KEYS = {
    "train --data tiny --epochs 1 --out model": "test_accuracy validation_accuracy data backend "
    "seed recipe loss seconds interrupted threads model",
    "evaluate model --data tiny": "data split examples accuracy loss per_class confusion_matrix "
    "confusion_classes",
    "predict seven.png --model model": "picture prediction guesses digits warnings",
    "inspect model": "path kind sizes activation class_names",
    "inspect tiny": "path files class_names train test record",
    "inspect tiny/train-images-idx3-ubyte": "path kind dtype shape compression header record",
    "convert tiny tiny.npz": "target format examples",
    "progress lessons": "passed total next next_lesson lessons unreadable folder",
    "fetch mnist": "mnist",
    "doctor": "ok checks",
}


@pytest.mark.parametrize("name", f"{SHOWN} {WRITTEN_INTO_USERS_FILES}".split())
def test_a_name_is_where_it_was(name):
    if name.startswith("classroom") and not find_spec("nbgrader"):
        pytest.skip("needs the teach extra")
    assert pkgutil.resolve_name(f"mnistlab.{name}").__name__.endswith(name.rpartition(".")[2])


def test_reports_keep_their_keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "tiny", four_files())
    hairline_seven(300).save("seven.png")
    command("lab", "lessons", "--copy-only")
    for words, keys in KEYS.items():
        report = json.loads(command(*words.split(), "--json").stdout)
        assert set(keys.split()) <= set(report[0] if isinstance(report, list) else report), words
