"""The afternoon has most of its exercises in common with later lessons."""

import json

import numpy as np

import mnistlab as ml
from mnistlab.exercises.definition import names_in
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.workbook.ways import WAYS
from tests.workbook.support import answer, command, editing, named, solution


def in_the_afternoon(folder, name, source=None):
    with editing(folder / f"{AFTERNOON}.ipynb") as notebook:
        named(notebook, name).source = source or solution(name)


def report():
    return json.loads(command("progress", "--json").stdout)


def test_its_exercises_are_listed_in_the_notebooks_order():
    cells = read_notebook(lessons()[AFTERNOON]).cells
    assert [it.grade_id for it in cells if it.is_answer][:-1] == names_in(AFTERNOON)


def test_a_pass_counts_once_and_in_both_lessons(folder):
    in_the_afternoon(folder, "linear")
    answer(folder, "relu")
    facts = report()
    counts = {name[:3]: it["passed"] for name, it in facts["lessons"].items() if it["passed"]}
    assert (facts["passed"], counts) == (2, {"00a": 2, "04_": 1, "06_": 1})


def test_a_later_lesson_recalls_an_answer_that_rests_on_a_borrowed_one(folder, capsys):
    in_the_afternoon(folder, "softmax", "def softmax(logits): return logits")
    in_the_afternoon(folder, "cross_entropy_gradient")
    gradient = ml.recall("cross_entropy_gradient")(np.zeros((1, 2)), np.array([0]))
    assert f"from {AFTERNOON}.ipynb" in capsys.readouterr().out
    assert gradient.tolist() == [[-0.5, 0.5]]


def test_a_verdict_counts_the_lesson_that_the_learner_is_in(folder):
    assert ml.check(abs, "linear").footer.startswith("0 of 5 ")
    ml.check(abs, "image_bytes")
    assert ml.check(abs, "linear").footer.startswith("0 of 12 ")
    assert f"passed** in {AFTERNOON}" in ml.progress().text


def test_an_update_copies_no_answer_into_it_or_out_of_it(folder):
    in_the_afternoon(folder, "linear")
    answer(folder, "relu")
    assert "current edition already" in command("lab", "--update", "--copy-only").stderr


def test_a_new_folder_and_the_map_offer_the_three_ways(folder, tmp_path):
    said = command("lab", tmp_path / "new", "afternoon", "--copy-only").stderr
    for way in WAYS:
        assert f"{way.name}, {way.hours} hours" in said
        assert f"| {way.name} | {way.hours} |" in ml.progress().text
