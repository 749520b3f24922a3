"""A first-edition folder meets an invented edition, in which much has changed."""

import errno
import json
import os
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell

import mnistlab as ml
from mnistlab.exercises.definition import find
from mnistlab.exercises.ipynb import worked
from mnistlab.exercises.ipynb.cells import grade_id
from mnistlab.workbook import copies, updates
from mnistlab.workbook.editions import fingerprint, first_edition
from tests.released.support import unpack
from tests.test_notebooks import outcomes
from tests.workbook.support import answer, command, editing, named

BYTES, SCORES = "01_bytes", "04_scores_and_loss"
TO_HEX = "def to_hex(byte):\n    return HEX_DIGITS[math.floor(byte / 16)] + HEX_DIGITS[byte % 16]"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return unpack("lessons", tmp_path_factory.mktemp("first"))


@pytest.fixture
def edition(first, tmp_path, monkeypatch):
    """The worked lessons that ship: at first, two of the first edition."""
    folder = tmp_path / "edition"
    folder.mkdir()
    for lesson in (BYTES, SCORES):
        shutil.copy(first / f"{lesson}.ipynb", folder)
    for module in (worked, copies, updates):
        monkeypatch.setattr(
            module, "lessons", lambda: {p.stem: p for p in sorted(folder.iterdir())}
        )
    return folder


@pytest.fixture(params=["first edition", "listed edition"])
def work(request, edition, tmp_path, monkeypatch):
    folder = tmp_path / "work"
    for path in copies.install(folder):
        if request.param == "first edition":
            nbformat.write(as_released(edition / path.name), path)
    monkeypatch.chdir(folder)
    return folder


def as_released(worked_lesson):
    """A student copy as the first release made it: with no list of cells, and no model answer."""
    notebook = copies.student_copy(worked_lesson)
    notebook.cells = [cell for cell in notebook.cells if not cell.id.endswith("-model")]
    del notebook.metadata["mnistlab"]
    return notebook


def rewrite(edition, lesson, drop=()):
    """Reword every other cell, merge the fallbacks away, and number the cells afresh."""
    with editing(edition / f"{lesson}.ipynb") as notebook:
        for position, cell in enumerate(notebook.cells):
            if position % 2 and not grade_id(cell):
                cell.source = cell.source.replace("HEX_DIGITS", "DIGITS") + "\n# Reworded."
            elif not grade_id(cell) and "HEX_DIGITS" in cell.source:
                cell.source = "# Removed."
        gone = ("-continue", *drop)
        notebook.cells = [it for it in notebook.cells if not grade_id(it).endswith(gone)]
        notebook.cells.insert(0, new_markdown_cell("A new opening."))
        for position, cell in enumerate(notebook.cells):
            cell.id = f"{lesson[:2]}-{position:03}"


def read(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def written(notebook):
    return next(cell for cell in notebook.cells if cell.cell_type == "markdown" and grade_id(cell))


def test_the_first_editions_fingerprints_are_those_of_the_release(first):
    for path in first.iterdir():
        cells = as_released(path).cells
        assert first_edition(path.stem) == {cell.id: fingerprint(cell.source) for cell in cells}


def test_an_untouched_copy_becomes_the_new_edition_exactly(work, edition):
    rewrite(edition, BYTES, drop=["to_hex", "to_hex-check"])
    assert BYTES in (outdated := updates.outdated(work))
    assert len(list(updates.update(work))) == len(outdated)
    assert (updates.outdated(work), list(updates.update(work))) == ([], [])
    assert read(f"{BYTES}.ipynb") == copies.student_copy(edition / f"{BYTES}.ipynb")


def test_all_that_a_learner_wrote_is_carried_over_and_still_passes(work, edition):
    path = answer(work, "to_hex", TO_HEX)
    with editing(path) as notebook:
        cells = notebook.cells
        cells[1].source += "\nimport math"  # This cell will be reworded,
        cells[2].source += "\nMy note."  # and this one will not.
        written(notebook).source = "My words. ![](attachment:a.png)"
        written(notebook).attachments = {"a.png": {"image/png": "AAAA"}}
        cells.insert(cells.index(named(notebook, "to_hex-check")) + 1, new_code_cell("to_hex(1)"))
        cells += [new_code_cell("ml.progress()"), new_markdown_cell("My last word.")]
        noted = cells[2].source
    before, date = path.read_bytes(), path.stat().st_mtime
    rewrite(edition, BYTES)
    list(updates.update(work))

    new = read(path)
    texts = sources(new)
    assert (texts[0], texts[-2:]) == ("A new opening.", ["ml.progress()", "My last word."])
    assert named(new, "to_hex").source == TO_HEX
    assert (written(new).source[:9], list(written(new).attachments)) == ("My words.", ["a.png"])
    assert texts[texts.index("ml.check(to_hex)") + 1] == "to_hex(1)"
    assert texts.count(noted) == 1
    [edited] = [cell for cell in new.cells if "    import math" in cell.source]
    assert edited.cell_type == "markdown"
    # Their three cells, the edited one, and one with what their answer needs.
    assert len(texts) == len(copies.student_copy(edition / path.name).cells) + 5
    assert ml.recall("to_hex") is not find("to_hex").reference
    assert (work / updates.OLD_FILES / path.name).read_bytes() == before
    assert path.stat().st_mtime == pytest.approx(date, abs=0.01)

    after = files(work)
    assert (updates.outdated(work), list(updates.update(work)), files(work)) == ([], [], after)
    rewrite(edition, BYTES)  # And on to a third edition.
    list(updates.update(work))
    assert {TO_HEX, "to_hex(1)", "My last word."} <= set(sources(read(path)))
    assert (work / updates.OLD_FILES / path.name).read_bytes() == before


def test_an_answer_whose_question_has_gone_is_kept_and_answers_no_other(work, edition):
    path = answer(work, "to_hex", TO_HEX)
    with editing(path) as notebook:
        written(notebook).source = "My words."
    with editing(edition / path.name) as notebook:
        written(notebook).metadata.nbgrader.grade_id = "another-question"
    rewrite(edition, BYTES, drop=["to_hex", "to_hex-check"])
    list(updates.update(work))
    texts = sources(read(path))
    assert written(read(path)).source == "YOUR ANSWER HERE"
    assert "has left the lesson" in texts[texts.index(TO_HEX) - 1]
    assert "> **Question" in texts[texts.index("My words.") - 1]


def test_an_answer_follows_its_exercise_to_a_new_lesson(work, edition):
    answer(work, "to_hex", TO_HEX)
    with editing(shutil.copy(edition / f"{BYTES}.ipynb", edition / "01b_hex.ipynb")) as notebook:
        notebook.cells = [notebook.cells[1], named(notebook, "to_hex")]
    rewrite(edition, BYTES, drop=["to_hex", "to_hex-check"])
    copies.install(work)
    list(updates.update(work))
    _, needed, moved = sources(read("01b_hex.ipynb"))
    assert ("HEX_DIGITS = " in needed, moved) == (True, TO_HEX)
    assert list(updates.update(work)) == []


def test_an_editor_that_drops_names_and_ids_loses_no_answer(work, edition):
    with editing(answer(work, "to_hex", TO_HEX)) as notebook:
        written(notebook).source = "My words."
        for position, cell in enumerate(notebook.cells):
            cell.metadata, cell.id = {}, f"other-{position}"
    rewrite(edition, BYTES)
    list(updates.update(work))
    new = read(f"{BYTES}.ipynb")
    assert (named(new, "to_hex").source, "My words." in sources(new)) == (TO_HEX, True)


def test_stopping_half_way_loses_nothing(work, edition, monkeypatch):
    path = answer(work, "to_hex", TO_HEX)
    before = path.read_bytes()
    rewrite(edition, BYTES)

    def interrupted(path, text):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(updates, "write_text", interrupted)
        with pytest.raises(KeyboardInterrupt):
            list(updates.update(work))
    assert path.read_bytes() == before
    list(updates.update(work))
    assert named(read(path), "to_hex").source == TO_HEX
    assert [it.read_bytes() for it in (work / updates.OLD_FILES).glob("01*")] == [before]


def test_which_files_are_updated(edition, tmp_path):
    work = unpack("learner", tmp_path / "work")
    own = read(work / f"{SCORES}.ipynb")
    copies.install(work, solved=True)
    copies.fresh_copy(work, "4")
    shutil.copy(work / f"{SCORES}.ipynb", work / f"{SCORES}-Copy1.ipynb")
    release = unpack("course", tmp_path / "course") / "release" / SCORES / f"{SCORES}.ipynb"
    shutil.copy(release, work / f"{SCORES}-fresh-2.ipynb")
    (work / f"{BYTES}.ipynb").write_text('{"cells": [')
    unknown = nbformat.v4.new_notebook(cells=[new_code_cell("mine")])
    nbformat.write(unknown, work / f"{BYTES}-fresh-1.ipynb")
    before = files(work)
    rewrite(edition, SCORES)
    said = "\n".join(updates.update(work))

    changed = {path.stem for path, content in before.items() if path.read_bytes() != content}
    assert changed == {SCORES, f"{SCORES}-fresh-1", f"{SCORES}-solved"}
    assert set(before.values()) <= set(files(work).values())
    assert all(words in said for words in ("teacher released", "not valid JSON", "too few"))
    assert named(read(work / f"{SCORES}.ipynb"), "softmax").source == named(own, "softmax").source
    assert updates.outdated(work) == []


def test_the_command_only_tells_of_a_newer_edition_until_it_is_asked(first, tmp_path):
    notebook = as_released(first / "00_start_here.ipynb")
    nbformat.write(notebook, path := tmp_path / "00_start_here.ipynb")
    before = answer(tmp_path, "ink_fraction").read_bytes()
    assert "newer edition of 00_start_here." in command("lab", tmp_path, "--copy-only").stderr
    assert path.read_bytes() == before
    assert "Updated 00_start" in command("lab", tmp_path, "--copy-only", "--update").stderr
    assert "Run All Above" in path.read_text("utf-8")
    assert "byte / 255" in named(read(path), "ink_fraction").source
    assert "newer" not in command("lab", tmp_path, "--copy-only").stderr


def test_a_changed_supplied_function_does_not_take_the_place_of_an_exercise(first, tmp_path):
    notebook = as_released(first / "06_backpropagation.ipynb")
    [supplied] = [cell for cell in notebook.cells if "def train_network" in cell.source]
    supplied.source += "  # My remark."
    nbformat.write(notebook, path := tmp_path / "06_backpropagation.ipynb")
    command("lab", tmp_path, "--copy-only", "--update")
    assert "YOUR CODE HERE" in named(read(path), "train_network").source
    assert "My remark." in path.read_text("utf-8")


def test_a_full_disk_fails_the_update_and_loses_nothing(tmp_path, monkeypatch):
    copies.install(work := unpack("learner", tmp_path))
    before = files(work)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in command("lab", work, "--copy-only", "--update", status=1).stderr
    assert files(work) == before


@pytest.mark.copies
def test_a_whole_first_edition_course_becomes_todays_with_every_answer(first, tmp_path):
    answered = []
    for path in first.iterdir():
        notebook = as_released(path)
        for solved in read(path).cells:
            if "### BEGIN SOLUTION" in solved.source:
                named(notebook, grade_id(solved)).source = re.sub(".*SOLUTION", "", solved.source)
                answered += [grade_id(solved)] * (solved.cell_type == "code")
        nbformat.write(notebook, tmp_path / path.name)
    assert json.loads(command("progress", tmp_path, "--json").stdout)["passed"] == 54
    command("lab", tmp_path, "--copy-only", "--update")
    assert json.loads(command("progress", tmp_path, "--json").stdout)["passed"] == 54
    for path in first.iterdir():
        new = NotebookClient(read(tmp_path / path.name)).execute(cwd=tmp_path)
        passed = {name for name, outcome in outcomes(new).items() if outcome == "passed"}
        assert passed == {name for name in answered if find(name).lesson == path.stem}
        assert written(new).source != "YOUR ANSWER HERE"
