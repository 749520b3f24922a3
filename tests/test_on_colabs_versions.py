"""The copies for Colab, in an environment with its versions. Colab's own front end is not here."""

import shutil
import sys

import nbformat
import pytest

from mnistlab.exercises.ipynb.worked import lessons
from tests.test_docs import ROOT
from tests.test_notebooks import assert_ran_untouched
from tests.test_wheel import run
from tests.workbook.support import answer, command, editing
from tools.fetching import from_conda_forge

pytestmark = [pytest.mark.colab, pytest.mark.skipif(sys.platform != "linux", reason="as Colab is")]
VERSIONS = ROOT / "tests" / "colab-versions.txt"


class Runtime:
    def __init__(self, folder):
        self.uv, self.folder = shutil.which("uv"), folder
        self.python = folder / "environment" / "bin" / "python"
        assert self.uv, "These tests need uv on the PATH."
        run(self.uv, "build", "--wheel", "--out-dir", folder, cwd=ROOT)
        colabs_python = from_conda_forge("python=3.13") / "bin" / "python"
        run(self.uv, "venv", "--seed", "--python", colabs_python, "environment", cwd=folder)
        run(self.uv, "pip", "install", "--python", self.python, "-r", VERSIONS, cwd=folder)
        [wheel] = folder.glob("*.whl")
        command("lab", folder / "copies", "--for", "colab", "--install-from", wheel)
        self.before = self.versions()
        self.execute(folder / "copies" / "00_start_here.ipynb", drive=folder / "copies", cells=1)

    def versions(self):
        listed = run(self.uv, "pip", "freeze", "--python", self.python, cwd=self.folder)
        return set(listed.splitlines())

    def execute(self, path, drive, cells=None):
        """Run a notebook as Colab does: in a folder that holds nothing of the learner's."""
        work = drive / "content"
        work.mkdir(parents=True, exist_ok=True)
        with editing(shutil.copy(path, work / "uploaded.ipynb")) as notebook:
            first = notebook.cells[0]
            first.source = first.source.replace(
                "/content/drive/MyDrive/mnistlab-lessons", str(drive)
            )
            notebook.cells = notebook.cells[:cells]
        options = "--to=notebook", "--execute", "--inplace", "uploaded.ipynb"
        run(self.python, "-m", "nbconvert", *options, cwd=work)
        return nbformat.read(work / "uploaded.ipynb", as_version=4)


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    return Runtime(tmp_path_factory.mktemp("colab"))


def test_the_first_cell_installs_mnistlab_and_moves_nothing(colab):
    after = colab.versions()
    assert "ipywidgets==7.7.1" in colab.before
    assert colab.before - after == set()
    assert any(line.startswith("mnistlab") for line in after - colab.before)


@pytest.mark.parametrize("lesson", lessons())
def test_an_untouched_copy_runs_to_the_end(lesson, colab, tmp_path):
    notebook = colab.execute(colab.folder / "copies" / f"{lesson}.ipynb", tmp_path)
    assert str(tmp_path) in notebook.cells[0].outputs[0].text
    assert_ran_untouched(notebook, lesson)
    assert notebook.metadata.colab.generative_ai_disabled
    assert not list(tmp_path.glob("*-answers.ipynb"))


def test_a_later_lesson_finds_the_answers_of_an_earlier_one(colab, tmp_path):
    copies = shutil.copytree(colab.folder / "copies", tmp_path / "copies")
    answer(copies, "softmax")
    colab.execute(answer(copies, "linear", "def linear(x, weights, bias): return x"), tmp_path)
    later = copies / "05_gradients.ipynb"
    with editing(later) as notebook:
        code = "import mnistlab as ml; ml.recall('softmax'); ml.recall('linear'); ml.progress(4)"
        notebook.cells[1:] = [nbformat.v4.new_code_cell(code)]
    shown = str(colab.execute(later, tmp_path).cells[1].outputs)
    assert "Going on with your softmax" in shown
    assert "Borrowing the reference linear until" in shown
    assert "`softmax`: passed" in shown
    assert "`linear`: not passed yet" in shown
