import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest

import mnistlab as ml
from mnistlab.errors import SettingError
from mnistlab.exercises.definition import find, names_in
from mnistlab.exercises.ipynb import code
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.verdict.judge import passes
from mnistlab.keepsakes import own_work
from mnistlab.keepsakes.program import ENDINGS
from tests.keepsakes.support import functions_of, run_program
from tests.support import NAMES, idx_bytes, write_files
from tests.workbook.support import answer, editing, solution

RELU = '''\
# Below this, a neuron is silent.
FLOOR = 0  # not 0.0


def at_least(x, least):
    return np.where(x > least, x, least)  # place by place


def relu(x):
    """Mine."""
    # YOUR CODE HERE
    return at_least(x, FLOOR)  # at last!
    # np.maximum would do too'''


def program(lesson=""):
    ml.save_code("mine.py", lesson)
    return Path("mine.py").read_text(encoding="utf-8")


def whose(text):
    return {name: owner for owner, name in re.findall(r"^# (Yours|Borrowed).*: (\w+)$", text, re.M)}


def own(text):
    return [name for name, owner in whose(text).items() if owner == "Yours"]


def score(result):
    assert (result.returncode, result.stderr) == (0, "")
    return float(re.fullmatch(r"test accuracy (.*)%", result.stdout.splitlines()[-1])[1])


def test_the_afternoons_answers_train_without_mnistlab_from_any_folder(run, tmp_path, capsys):
    for name in names_in("00a_afternoon"):
        run(solution(name), f"{name} = ml.checked({name})")
    capsys.readouterr()
    text = program()
    assert capsys.readouterr() == ("Saved mine.py. Run it in a terminal with: python mine.py\n", "")
    assert sorted(own(text)) == sorted(whose(text)) == sorted(names_in("00a_afternoon"))
    assert score(run_program(tmp_path / "mine.py", cwd=tmp_path.parent)) > 97


@pytest.mark.copies
@pytest.mark.parametrize(("lesson", "least"), [("afternoon", 97), (6, 97), ("09", 96), (11, 97)])
def test_every_program_trains_with_all_of_it_borrowed(folder, lesson, least):
    assert own(program(lesson)) == []
    assert score(run_program("mine.py")) > least


@pytest.mark.parametrize("lesson", ENDINGS)
def test_an_untouched_copy_borrows_all_that_its_program_reads(folder, lesson, capsys):
    text = program(lesson)
    assert set(whose(text).values()) == {"Borrowed"}
    assert f"You wrote 0 of its {len(whose(text))} " in text
    defined = functions_of("mine.py")
    assert code.names_in(text).ever_read - {*defined, *defined["__builtins__"]} == set()
    assert capsys.readouterr().err == ""


def test_the_program_says_where_its_files_come_from_and_takes_another_folder(mnist):
    program(11)
    shutil.rmtree("mnist-files")
    result = run_program("mine.py")
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "ml.save_code puts MNIST's four files in mnist-files" in result.stderr

    few = [mnist.test.images[:300], mnist.test.labels[:300].astype(np.uint8)] * 2
    write_files(Path("unpacked"), dict(zip(NAMES, map(idx_bytes, few), strict=True)))
    assert score(run_program("mine.py", "unpacked")) > 80


def test_an_unsaved_answer_keeps_its_comments_and_helpers(folder, run):
    run(RELU, "relu = ml.checked(relu)")
    text = program(6)
    assert f"# Yours: relu\n{RELU}\n".replace("    # YOUR CODE HERE\n", "") in text
    assert own(text) == ["relu"]


def test_the_text_is_that_which_passed_and_no_draft_before_or_after_it(run):
    draft = "FLOOR = 5\ndef unused(x):\n    return x\ndef relu(x):\n    return unused(x) + FLOOR"
    run(draft, "ml.check(relu)", RELU, RELU, "relu = ml.checked(relu)", draft)
    text = program(6)
    assert (text.count("FLOOR = "), text.count("def relu("), "unused" in text) == (1, 1, False)
    assert passes(find("relu"), functions_of("mine.py")["relu"])


def test_a_wrong_answer_is_borrowed_and_what_calls_it_is_still_theirs(run):
    run("def relu(x):\n    return abs(x)", "relu = ml.checked(relu)")
    run("linear = ml.recall('linear')", solution("forward"), "forward = ml.checked(forward)")
    text = program()
    assert (own(text), whose(text)["relu"], "abs(x)" in text) == (["forward"], "Borrowed", False)


def test_earlier_answers_come_from_the_saved_notebooks_if_they_pass(folder):
    answer(folder, "linear", "def linear(x, w, b):\n    return b + x.dot(w)  # my way")
    answer(folder, "accuracy", "def accuracy(logits, labels):\n    return 0.5")
    text = program(6)
    assert (own(text), "# my way" in text, "return 0.5" in text) == (["linear"], True, False)


def test_a_name_that_is_used_again_further_down_keeps_its_meaning(folder):
    with editing(answer(folder, "relu", RELU)) as notebook:
        notebook.cells.append(nbformat.v4.new_code_cell("FLOOR = 3"))
    assert own(program(6)) == ["relu"]
    assert passes(find("relu"), functions_of("mine.py")["relu"])


def test_helpers_of_one_name_do_not_disturb_each_other(folder):
    helper = "def {0}(a, b):\n    return {1}\n\ndef {2}:\n    return {0}{3}".format
    answer(folder, "linear", helper("helper", "a @ b", "linear(x, w, b)", "(x, w) + b"))
    answer(folder, "descent_step", helper("helper", "a - b", "descent_step(p, g, r)", "(p, r * g)"))
    answer(folder, "relu", helper("main", "np.maximum(a, b)", "relu(x)", "(x, 0)"))
    names = own(program(6))
    assert len(names) == 3
    assert all(passes(find(name), functions_of("mine.py")[name]) for name in names)


def test_a_star_import_changes_no_other_function(run):
    run("from numpy import *", "def relu(x):\n    return maximum(x, 0)", "ml.check(relu)")
    assert own(program(9)) == ["relu"]
    functions = functions_of("mine.py")
    assert passes(find("relu"), functions["relu"])
    assert functions["shift_image"](np.eye(3), 1, 2).sum() == 1  # It calls Python's max.


@pytest.mark.parametrize(
    ("cell", "needed"),
    [
        (
            "zero = ml.MLP([1, 2]).dropout\ndef relu(x):\n    return np.maximum(x, int(zero))",
            "zero",
        ),
        ("def relu(x):\n    import PIL\n    return np.maximum(x, 0)", "PIL"),
    ],
)
def test_an_answer_that_cannot_leave_the_notebook_is_borrowed_with_the_reason(run, cell, needed):
    run(cell, "assert ml.check(relu).passed")
    text = program(6)
    assert own(text) == []
    assert f"Yours passes, but needs what only the notebook has: {needed}." in text


def test_what_the_lesson_supplied_is_marked(run):
    cells = nbformat.read(lessons()["00a_afternoon"], 4).cells
    supplied = next(it.source for it in cells if it.source.startswith("def cross_entropy("))
    watching = solution("cross_entropy_gradient").replace(
        "    return", "    assert cross_entropy is not None\n    return"
    )
    run("softmax = ml.recall('softmax')", supplied.partition("\n\n\n")[0], watching)
    run("assert ml.check(cross_entropy_gradient).passed")
    assert "# Supplied by the lesson.\ndef cross_entropy(" in program("afternoon")


def test_a_worked_lessons_solutions_are_not_called_theirs(tmp_path):
    shutil.copy(lessons()["06_backpropagation"], tmp_path)
    assert own(program(6)) == []


def test_a_saved_answer_is_judged_only_once(folder, monkeypatch):
    judged, judge = [], own_work.passing_answer
    monkeypatch.setattr(own_work, "passing_answer", lambda *it: judged.append(it) or judge(*it))
    answer(folder, "relu")
    assert program(6) == program(6)
    assert len(judged) == 1


def test_without_a_check_the_lesson_is_the_furthest_with_work(folder):
    assert "the lesson 00a_afternoon" in program()
    answer(folder, "shift_image")
    answer(folder, "forward")
    assert "the lesson 09_your_handwriting" in program()


def test_other_lessons_and_names_that_would_hide_a_module_are_refused(run, tmp_path):
    run(solution("to_hex"), "ml.check(to_hex)")
    for path, lesson, words in [
        ("mine.py", "", "no program for 01_bytes. Name one of 00a_afternoon, 06_"),
        ("mine.py", 7, "no program for 07_"),
        ("mine.py", "evening", "no lesson 'evening'"),
        ("random.py", 6, "would hide the module random"),
    ]:
        with pytest.raises(SettingError, match=words):
            ml.save_code(path, lesson)
    assert list(tmp_path.iterdir()) == []
