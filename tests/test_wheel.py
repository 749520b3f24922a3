"""The built wheel, installed in a new environment away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from mnistlab.exercises.ipynb.worked import lessons
from tests.test_docs import ROOT
from tools.lab import running_lab

pytestmark = pytest.mark.wheel


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The new environment's Python."""
    folder, uv = tmp_path_factory.mktemp("wheel"), shutil.which("uv")
    assert uv, "These tests need uv on the PATH."
    run(uv, "build", "--out-dir", folder, cwd=ROOT)  # By way of the source archive.
    run(uv, "venv", "--python", sys.executable, "environment", cwd=folder)
    python = (
        folder / "environment" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    )
    run(uv, "pip", "install", "--python", python, *folder.glob("*.whl"), cwd=folder)
    return python


def test_it_trains(installed, tmp_path):
    command = shutil.which("mnistlab", path=installed.parent)
    assert json.loads(run(command, "train", "--json", cwd=tmp_path))["test_accuracy"] > 0.98


def test_it_opens_every_lesson_and_the_first_one_runs(installed, tmp_path):
    with running_lab(tmp_path, installed):
        assert sorted(path.stem for path in tmp_path.glob("lessons/*.ipynb")) == list(lessons())
    jupyter = shutil.which("jupyter", path=installed.parent)
    run(jupyter, "execute", "--inplace", "00_start_here.ipynb", cwd=tmp_path / "lessons")
    executed = (tmp_path / "lessons" / "00_start_here.ipynb").read_text(encoding="utf-8")
    assert "widget-view" in executed


def test_teaching_without_its_extra_says_what_to_install(installed, tmp_path):
    command = [installed, "-m", "mnistlab", "course", "init", "course"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, "teach" in result.stderr) == (1, True)
