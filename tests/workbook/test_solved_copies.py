"""A solved copy is for reading, and also for running on a learner's own data."""

import shutil

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import mnistlab as ml
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook import copies, updates

HANDWRITING = "09_your_handwriting"


def read(path):
    return nbformat.read(path, as_version=4)


def outputs(notebook):
    return [cell.get("outputs") for cell in notebook.cells]


def test_it_has_the_worked_lessons_solutions_and_outputs_but_not_its_checks(tmp_path):
    added = copies.install(tmp_path, solved=True)
    for path, worked in zip(added, lessons().values(), strict=True):
        text = path.read_text(encoding="utf-8")
        assert "worked copy only" not in text
        assert "### BEGIN SOLUTION" in text
        assert outputs(read(path)) == outputs(read(worked))


def test_one_that_holds_the_checks_is_updated_once(tmp_path):
    path = shutil.copy(lessons()[HANDWRITING], copies.place(tmp_path, HANDWRITING, solved=True))
    [said] = updates.update(tmp_path)
    assert said.startswith(f"Updated {path.name}.")
    assert "worked copy only" not in path.read_text(encoding="utf-8")
    assert outputs(read(path)) == outputs(read(lessons()[HANDWRITING]))
    assert list(updates.update(tmp_path)) == []


@pytest.mark.copies
def test_the_handwriting_lesson_runs_to_its_end_on_bad_drawings(tmp_path):
    dot, dash, specks = np.zeros((3, 28, 28), np.uint8)
    dot[0, 27], dash[20], specks[:2, -2:], specks[-2:, :2] = 1, 255, 200, 90
    scribble = np.random.default_rng(0).integers(0, 256, (28, 28), np.uint8)
    (kept := tmp_path / "my-drawings").mkdir()
    for label, image in enumerate([dot, dash, specks, scribble]):
        ml.write_idx(kept / f"{label + 1}-label-{label}.idx", image)

    solved = read(copies.fresh_copy(tmp_path, HANDWRITING, solved=True))
    notebook = NotebookClient(solved).execute(cwd=tmp_path)
    assert "using your drawings: 4 in all" in str(outputs(notebook))
    assert (tmp_path / "my-handwriting.html").exists()
