"""Doing in a saved notebook what a learner would do in JupyterLab."""

import os
from contextlib import contextmanager

import nbformat
from click.testing import CliRunner

import mnistlab as ml
from mnistlab.cli import main
from mnistlab.exercises.definition import find
from mnistlab.exercises.ipynb.cells import grade_id


@contextmanager
def editing(path):
    notebook = nbformat.read(path, as_version=4)
    yield notebook
    nbformat.write(notebook, path)


def named(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


def solution(name):
    return ml.solution(name).text.strip("`").removeprefix("python").strip()


def answer(folder, name, source=None, saved_at=None):
    """Write an answer, by default the right one, in its cell. Return the notebook's path."""
    path = folder / f"{find(name).lesson}.ipynb"
    with editing(path) as notebook:
        named(notebook, name).source = solution(name) if source is None else source
    if saved_at:
        os.utime(path, (saved_at, saved_at))
    return path


def command(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
