"""The end of lesson 11, on stand-ins and on whatever a learner has drawn."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from nbclient import NotebookClient

import mnistlab as ml
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.lessons import l11_your_own_project as references
from mnistlab.exercises.lessons.project_symbols import layers_of, stand_ins
from mnistlab.widgets.drawing_pad.stored import Symbols
from mnistlab.workbook.copies import solved_copy

NAMES = ["star", "smile", "frown", "equals"]  # Those that the lesson comes with.


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    plt.close("all")


def keep(folder, counts):
    labels = np.repeat(range(len(counts)), counts)
    for image, label in zip(stand_ins(4).images, labels, strict=False):
        Symbols(folder, NAMES).record(image, label)


def run_the_ending(answers=""):
    """Run the lesson's imports and its last two parts, and return their variables."""
    cells = solved_copy(lessons()[references.LESSON]).cells
    start = next(n for n, cell in enumerate(cells) if "## Part 7" in cell.source)
    given = [cell for cell in cells if "import gzip" in cell.source or "def foolish" in cell.source]
    variables = dict(vars(references))
    exec(answers, variables)
    variables |= dict.fromkeys(["train_images", "validation_images"], np.zeros((1, 28, 28)))
    variables |= dict.fromkeys(["train_labels", "validation_labels"], np.zeros(1, int))
    for cell in given + cells[start:]:
        if cell.cell_type == "code" and not cell.source.startswith(("ml.ask", "ml.review")):
            exec(cell.source, variables)
    return variables


@pytest.mark.parametrize(
    ("counts", "sizes"),
    [([1, 1], (75, 25)), ([0, 0, 2], (1, 1)), ([1, 14, 0, 3], (13, 5))],
    ids=["too few to split", "just enough", "uneven"],
)
def test_the_lesson_ends_with_a_page_however_few_the_drawings(counts, sizes, folder, capsys):
    keep(folder, counts)
    ended = run_the_ending()
    assert (len(ended["symbol_training"]), len(ended["symbol_test"])) == sizes
    printed = capsys.readouterr().out
    assert ("stand-ins" in printed) == (max(counts) < 2)
    assert f"scores ≈ {np.mean(ended['guesses'] == ended['symbol_test'].labels):.1%}" in printed
    assert "frown" in (folder / "my-symbols.html").read_text("utf-8")


# Its helpers stand at the top of the cell, under names that a lesson might be tempted to use.
OWN_STYLE = """
borrowed = network_reader

def layers(model, images):
    return np.maximum(images.reshape(-1, 784) / 255 @ model[0] + model[1], 0) @ model[2] + model[3]

def read(model, images):
    return [row.argmax() for row in layers(model, images)]

def guess(model, images):
    return read(model, images)

def network_reader(images, labels):
    return borrowed(images, labels)[0], guess
"""


def test_a_guessing_function_may_return_a_list_and_have_helpers_of_any_likely_name(capsys):
    ended = run_the_ending(OWN_STYLE)
    assert "the same answers from the disk: True" in capsys.readouterr().out
    assert ended["read_symbols"](ended["symbol_test"].images) == ended["guesses"]


@pytest.mark.copies
def test_a_solved_copy_runs_on_a_learners_own_symbols(folder):
    keep(folder, [2, 1, 5])
    notebook = NotebookClient(solved_copy(lessons()[references.LESSON])).execute(cwd=folder)
    assert "Using your 8 drawings" in str([cell.get("outputs") for cell in notebook.cells])
    assert (folder / "my_project.py").exists()


def test_the_stand_ins_are_too_varied_for_the_nearest_average():
    data = stand_ins()
    rows = data.features()
    averages = np.array([rows[:75][data.labels[:75] == n].mean(axis=0) for n in range(5)])
    nearest = np.linalg.norm(rows[75:, None] - averages, axis=2).argmin(axis=1)
    assert 0.3 < np.mean(nearest == data.labels[75:]) < 0.8


def test_a_network_that_a_page_would_run_differently_is_refused():
    generator = np.random.default_rng(0)
    model = [generator.normal(0, 1, it) for it in [(784, 9), (9,), (9, 10), (10,)]]

    def guess(model, images):
        hidden = np.tanh(images.reshape(-1, 784) / 255 @ model[0] + model[1])
        return (hidden @ model[2] + model[3]).argmax(axis=1)

    with pytest.raises(ml.MnistlabError, match="usual kind of network"):
        layers_of(model, guess, stand_ins(4))
