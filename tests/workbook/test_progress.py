import json
import os
import shutil
import subprocess

import nbformat
import pytest

import mnistlab as ml
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.result import RECORD_TYPE
from mnistlab.workbook import copies, verdicts
from mnistlab.workbook.standing import NOT_JUDGED, PASSED, Place, Standing
from tests.released.support import unpack
from tests.support import python
from tests.workbook.support import answer, command, editing, named, solution

WRONG = "def ink_fraction(byte): return byte / 256"
NAMES = list(all_exercises())


def report(*folder):
    return json.loads(command("progress", *folder, "--json").stdout)


def states(facts):
    rows = [row for lesson in facts["lessons"].values() for row in lesson["exercises"].items()]
    return {name: state for name, state in rows if state != "not begun"}


def test_an_untouched_course_starts_no_process(folder, monkeypatch):
    monkeypatch.delattr(subprocess, "run")
    copies.install(folder, solved=True)
    shutil.copy(lessons()["01_bytes"], folder / "01_bytes (worked).ipynb")
    facts = report()
    assert (facts["passed"], facts["total"], facts["next"]) == (0, len(NAMES), "ink_fraction")
    assert len(NAMES) >= 54


def test_a_whole_course_passes_without_outputs_and_is_judged_only_once(folder, monkeypatch):
    for lesson, worked in lessons().items():
        notebook = copies.without_outputs(worked)
        for cell in notebook.cells:
            cell.source = cell.source.replace("### BEGIN SOLUTION", "")
        nbformat.write(notebook, folder / f"{lesson}.ipynb")
    facts = report(folder)
    assert (facts["passed"], facts["next"]) == (len(NAMES), None)
    monkeypatch.delattr(subprocess, "run")
    assert f"{len(NAMES)} of {len(NAMES)} exercises passed" in ml.progress().text


def test_the_saved_code_counts_and_no_stored_output_does(folder):
    (folder / verdicts.KEPT).write_text("[damaged")
    answer(folder, "ink_fraction")
    assert report()["passed"] == 1

    with editing(answer(folder, "ink_fraction", WRONG)) as notebook:
        record = {RECORD_TYPE: {"exercise": "ink_fraction", "outcome": "passed"}}
        named(notebook, "ink_fraction-check").outputs = [
            nbformat.v4.new_output("display_data", record)
        ]
    answer(folder, "linear", "def linear(x, weights, bias:")
    answer(folder, "accuracy", "accuracy = ml.recall('accuracy')")
    answer(folder, "softmax", "from mnistlab.nn import softmax")
    failed = ["ink_fraction", "linear", "accuracy", "softmax"]
    assert states(report()) == dict.fromkeys(failed, "not passed yet")


def test_an_answer_that_crashes_or_writes_harms_nothing(folder):
    (folder / "notes").write_text("mine")
    answer(folder, "ink_fraction", "import os\ndef ink_fraction(byte): os._exit(0)")
    answer(folder, "linear", "def linear(x, w, b):\n  open('notes', 'w')\n  return x @ w + b")
    assert states(report()) == {"ink_fraction": "not passed yet", "linear": "passed"}
    assert (folder / "notes").read_text() == "mine"


@pytest.mark.parametrize("mishap", ["os._exit(9)", "threading.Event().wait(7)"])
def test_a_stall_or_a_crash_of_the_judge_is_not_kept(mishap, folder, monkeypatch):
    unlucky = f"def ink_fraction(b):\n    if 'UNLUCKY' in os.environ: {mishap}\n    return b / 255"
    answer(folder, "ink_fraction", f"import os, threading\n{unlucky}")
    with monkeypatch.context() as patch:
        patch.setenv("UNLUCKY", "yes")
        assert report()["passed"] == 0
    assert report()["passed"] == 1


def test_an_answer_that_there_is_no_time_for_is_not_called_wrong(folder):
    answer(
        folder, "ink_fraction", "import threading\ndef ink_fraction(b): threading.Event().wait()"
    )
    assert Standing.of(folder, seconds=0.5).steps[0].state == NOT_JUDGED
    assert not (folder / verdicts.KEPT).exists()


@pytest.mark.copies
def test_answers_that_never_end_do_not_hold_up_the_others(folder):
    answer(folder, "ink_fraction", "def ink_fraction(byte): return 9**9**9")
    answer(folder, "linear", "def linear(x, w, b):\n    while True:\n        x = 1")
    answer(folder, "accuracy")
    assert list(states(report()).values()) == ["not passed yet", "not passed yet", "passed"]


@pytest.mark.copies
def test_a_slow_project_passes_and_holds_up_no_later_lesson(folder):
    slow = solution("baseline_reader").replace(
        "    generator =", "    time.sleep(9)\n    generator ="
    )
    answer(folder, "baseline_reader", f"import time\n{slow}")
    answer(folder, "max_pool")
    hurried = {step.name: step.state for step in Standing.of(folder, seconds=8).steps}
    assert (hurried["baseline_reader"], hurried["max_pool"]) == (NOT_JUDGED, PASSED)
    assert states(report()) == {"baseline_reader": "passed", "max_pool": "passed"}


def test_a_changed_module_brings_a_new_verdict(folder):
    answer(folder, "ink_fraction", "from mine import FULL\ndef ink_fraction(b): return b / FULL")
    for full, passed in (("255", 1), ("256.0", 0)):
        (folder / "mine.py").write_text(f"FULL = {full}")
        assert report()["passed"] == passed


def test_a_first_edition_folder_and_a_damaged_notebook(folder):
    unpack("learner", folder)
    (folder / "01_bytes.ipynb").write_text('{"cells": [')
    facts = report()
    assert states(facts) == {"linear": "passed", "accuracy": "passed", "softmax": "not passed yet"}
    assert (facts["next"], facts["unreadable"]) == ("softmax", ["01_bytes.ipynb"])
    text = ml.progress().text
    softmax = named(nbformat.read("04_scores_and_loss.ipynb", as_version=4), "softmax")
    assert f"**Next:** [softmax](04_scores_and_loss.ipynb#cell-id={softmax.id})" in text
    assert "| 2 of 5 | ✓ ✓ ✗ ○ ○ |" in text
    assert "01_bytes.ipynb cannot be read" in text


def test_a_teachers_exercise_counts_in_a_kernel_that_has_imported_it(folder, tmp_path):
    release = unpack("course", tmp_path / "course") / "release" / "04_scores_and_loss"
    shutil.copytree(release, folder, dirs_exist_ok=True)
    with editing(answer(folder, "linear")) as notebook:
        named(notebook, "margin").source = "def margin(logits): return 0"
    code = "import our_exercises, mnistlab; print(ascii(mnistlab.progress()))"
    text = python(code, cwd=folder).stdout
    assert "`linear`: passed" in text
    assert "`margin`: not passed yet" in text


def test_this_kernel_counts_until_a_saved_answer_says_otherwise(folder):
    ml.check(lambda byte: byte / 255, "ink_fraction")
    assert "1 of 1 exercises passed" in ml.progress().text
    answer(folder, "ink_fraction", WRONG)
    assert "0 of 1 exercises passed" in ml.progress().text
    assert "but the saved answer does not" in ml.progress().text


def test_lessons_go_by_number(folder):
    assert ml.progress(1).text == ml.progress("1").text == ml.progress("01").text
    assert "passed** in 01_bytes" in ml.progress(1).text
    ml.check(abs, "relu")
    assert "passed** in 00_start_here" in ml.progress(0).text
    assert f"passed** in {all_exercises()['relu'].lesson}" in ml.progress().text
    with pytest.raises(ml.MnistlabError, match="no lesson '42'"):
        ml.progress(42)


def test_a_folder_without_lessons_is_not_a_course_at_zero(tmp_path):
    assert "no student copies" in command("progress", tmp_path / "typo", status=1).stderr


def test_where_a_learner_left_off(folder, monkeypatch):
    monkeypatch.setattr(
        verdicts, "_judge", lambda _, attempts, deadline: ["passed"] * len(attempts)
    )
    assert Standing.of(folder).left_off() == Place(folder / "00_start_here.ipynb")

    def run_up_to(path, cell_id):
        with editing(path) as notebook:
            [cell] = [cell for cell in notebook.cells if cell.id == cell_id]
            cell.execution_count = 1
        return Standing.of(folder).left_off()

    path = answer(folder, "ink_fraction")
    assert Standing.of(folder).left_off() == Place(folder / "00a_afternoon.ipynb")
    code = [it.id for it in nbformat.read(path, as_version=4).cells if it.cell_type == "code"]
    assert run_up_to(path, code[-3]) == Place(path, code[-2])
    assert run_up_to(path, code[-1]) == Place(folder / "00a_afternoon.ipynb")

    # A skipped exercise does not call them back, and the last saved copy is the one in use.
    os.utime(path, (1000, 1000))
    path = answer(folder, "accuracy", saved_at=2000)
    softmax = named(nbformat.read(path, as_version=4), "softmax").id
    assert Standing.of(folder).left_off() == Place(path, softmax)
    fresh = shutil.copy(path, path.with_stem(f"{path.stem}-fresh-1"))
    standing = Standing.of(folder)
    assert (standing.left_off(), standing.count(PASSED)) == (Place(fresh, softmax), 2)
