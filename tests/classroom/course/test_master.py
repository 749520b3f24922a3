import copy
import io
import warnings
from dataclasses import replace
from pathlib import PurePosixPath

import nbformat
import pytest

from mnistlab.classroom.course.folder import source_copy
from mnistlab.classroom.course.ledger import NotGraded
from mnistlab.classroom.course.master import Master
from mnistlab.classroom.release.slips import warn_of_tests_that_cannot_fail
from mnistlab.classroom.submissions.choice import choose
from mnistlab.classroom.submissions.file_names import Collected, Sender
from mnistlab.classroom.submissions.uploads import Upload
from mnistlab.exercises.ipynb.cells import is_written
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook import copies
from mnistlab.workbook.editions import fingerprint, first_edition
from tests.classroom.support import as_bytes, cell
from tests.released.support import unpack

pytestmark = pytest.mark.grading

SETUP, GAP, TEST = (
    cell("x = 1"),
    cell("def f(): ...", "answer", "f"),
    cell("check(f)", "test", "f-check"),
)
ANSWER = GAP | {"source": "def f(): return 1"}
MASTER = Master(
    nbformat.v4.new_notebook(cells=[SETUP, GAP, TEST]),
    nbformat.v4.new_notebook(cells=[SETUP, GAP, nbformat.from_dict(TEST | {"source": "hidden"})]),
)


def repaired(*cells):
    result = MASTER.repair(read_notebook(as_bytes(cells)).cells)
    nbformat.validate(result.notebook)
    return result


def sources(*cells):
    return [it.source for it in repaired(*cells).notebook.cells]


def uploads(files):
    return [
        Collected(Upload(PurePosixPath(name), lambda data=data: io.BytesIO(data)), Sender(""), name)
        for name, data in files.items()
    ]


def chosen(files):
    return choose(MASTER, "lesson", uploads(files))[0].file.own_name


@pytest.mark.parametrize(
    "cells",
    [
        [SETUP, ANSWER, TEST],
        [ANSWER],
        [TEST, ANSWER, SETUP],
        [SETUP, GAP, ANSWER, TEST, TEST],
        [SETUP, ANSWER, GAP, TEST | {"source": "pass"}, TEST | {"source": "pass"}],
        [SETUP, ANSWER | {"cell_type": "markdown"}, TEST | {"cell_type": "raw"}],
        [{"cell_type": "code", "source": it["source"]} for it in (SETUP, ANSWER, TEST)],
    ],
)
def test_the_answer_meets_the_teachers_test_whatever_became_of_the_cells(cells):
    assert sources(*cells) == ["x = 1", "def f(): return 1", "hidden"]
    assert repaired(*cells).notebook.cells[2].metadata == TEST.metadata


def test_own_cells_and_second_attempts_keep_their_order():
    second = GAP | {"source": "def f(): return 2"}
    cells = cell("first"), SETUP, ANSWER, cell("helper"), second, TEST
    assert sources(*cells) == [
        "first",
        "x = 1",
        ANSWER["source"],
        "helper",
        second["source"],
        "hidden",
    ]
    assert repaired(*cells).added == {0, 3, 4}


def test_an_early_sketch_does_not_replace_the_answer():
    assert sources(cell("def f(): return 0"), SETUP, ANSWER, TEST)[-2] == ANSWER["source"]


def test_an_edited_copy_of_a_lesson_cell_does_not_displace_it():
    assert sources(SETUP, SETUP | {"source": "y = x"}, ANSWER)[:2] == ["x = 1", "y = x"]


def test_a_restored_answer_cell_does_not_undo_an_answer_given_elsewhere():
    result = repaired(SETUP, cell("f = (1).__int__"), TEST)
    namespace = {}
    exec("\n".join(it.source for it in result.notebook.cells[:-1]), namespace)
    assert namespace["f"]() == 1
    assert result.notes[0] == "These answer cells were missing: f."


def test_one_students_answer_never_reaches_the_next():
    before = copy.deepcopy(MASTER)
    repaired(SETUP, ANSWER, cell("mine"), TEST)
    assert before == MASTER


def test_the_students_own_fullest_notebook_is_chosen():
    files = {
        "lesson.ipynb": as_bytes([ANSWER]),
        "lesson-fresh-1.ipynb": as_bytes([GAP]),
        "lesson-solved.ipynb": as_bytes([ANSWER]),
        "other.ipynb": b"{",
    }
    assert chosen(files) == "lesson.ipynb"


def test_the_lessons_name_wins_unless_that_copy_is_untouched():
    other = as_bytes([ANSWER, cell("draft")])
    files = {"lesson.ipynb": as_bytes([ANSWER]), "lesson_old_draft.ipynb": other}
    assert chosen(files) == "lesson.ipynb"
    assert chosen(files | {"lesson.ipynb": as_bytes([GAP])}) == "lesson_old_draft.ipynb"


@pytest.mark.parametrize("names", [("lesson", "lesson (1)"), ("one", "other")])
def test_a_tie_is_flagged_unless_the_files_are_the_same(names):
    first, second = (f"{name}.ipynb" for name in names)
    files = {first: as_bytes([ANSWER]), second: as_bytes([ANSWER, cell("more")])}
    _, notes = choose(MASTER, "lesson", uploads(files))
    assert notes == [f"{second} was taken, but it is a tie with {first}."]
    _, notes = choose(MASTER, "lesson", uploads(files | {second: files[first]}))
    assert notes == [f"Of several notebooks, {second} was taken, and not {first}."]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"a.ipynb": b'{"cells": ['}, "unreadable"),
        ({"a.ipynb": b"\xff\xfe\x00"}, "unreadable"),
        ({"a.ipynb": b"[" * 100_000}, "unreadable"),
        ({"a.ipynb": b'{"cells": [3]}'}, "unreadable"),
        ({"a.ipynb": b"", "a-solved.ipynb": as_bytes([ANSWER])}, "unreadable"),
        ({"a.ipynb": as_bytes([SETUP])}, "wrong lesson"),
        ({"a.pdf": b""}, "no notebook"),
    ],
)
def test_what_cannot_be_graded_says_why(files, status):
    with pytest.raises(NotGraded, match=r"a\.") as refusal:
        chosen(files)
    assert refusal.value.status == status


def test_no_lesson_of_either_edition_is_mistaken_for_another(tmp_path):
    notebooks = {name: copies.student_copy(path) for name, path in lessons().items()}
    files = {f"{name}.ipynb": as_bytes(notebook.cells) for name, notebook in notebooks.items()}
    for path in unpack("lessons", tmp_path).iterdir():
        files[f"{path.stem}-old.ipynb"] = as_bytes(copies.student_copy(path).cells)
    for name, notebook in notebooks.items():
        others = {other: content for other, content in files.items() if not other.startswith(name)}
        with pytest.raises(NotGraded, match="is not among"):
            choose(Master(notebook, notebook), name, uploads(others))


@pytest.mark.parametrize("has_names", [True, False])
def test_the_afternoon_is_told_from_a_lesson_that_shares_its_exercises(has_names):
    def cells_of(name):
        cells = read_notebook(lessons()[name]).cells
        typed = [replace(it, grade_id="", source=f"{it.source}\n# Mine.") for it in cells]
        return cells if has_names else typed

    names = ["00a_afternoon", "04_scores_and_loss", "06_backpropagation"]
    for name in names:
        notebook = copies.student_copy(lessons()[name])
        master = Master(notebook, notebook)
        assert [other for other in names if master.is_this_lesson(cells_of(other))] == [name]


def handed_in_to_todays_course(path):
    master = source_copy(lessons()["04_scores_and_loss"])
    return Master(master, master).repair(read_notebook(path).cells)


def test_a_lone_learners_model_answer_is_never_taken_for_their_own(tmp_path):
    copies.install(tmp_path)
    result = handed_in_to_todays_course(tmp_path / "04_scores_and_loss.ipynb")
    assert {it.source for it in result.notebook.cells if is_written(it)} == {"YOUR ANSWER HERE"}


def test_the_first_editions_own_cells_are_not_taken_for_a_students_work(tmp_path):
    result = handed_in_to_todays_course(unpack("learner", tmp_path) / "04_scores_and_loss.ipynb")
    first = set(first_edition("04_scores_and_loss").values())
    assert [n for n in result.added if fingerprint(result.notebook.cells[n].source) in first] == []
    assert any(it.source.startswith("def accuracy") for it in result.notebook.cells)


def test_a_test_that_would_mark_a_borrowed_function_is_pointed_out():
    lending, extra = (
        cell("f = ml.checked(f)", "test", "f-check"),
        cell("assert f()", "test", "more"),
    )
    with warnings.catch_warnings(action="error"):
        warn_of_tests_that_cannot_fail(nbformat.v4.new_notebook(cells=[GAP, extra, lending]))
    with pytest.warns(UserWarning, match="more comes after the cell that lends the reference f"):
        warn_of_tests_that_cannot_fail(nbformat.v4.new_notebook(cells=[GAP, lending, extra]))
