import itertools
import json
import re
import shutil
from random import Random

import nbformat
import numpy as np
import pytest

import mnistlab as ml
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import Paper
from mnistlab.classroom.quiz import puzzles
from mnistlab.questions.definition import draw
from tests.classroom.support import complaint
from tests.classroom.test_exporting import exported

pytestmark = pytest.mark.grading
QUIZ = "quiz-1"


def enrol(teacher, count):
    teacher.do(
        "roster", teacher.file("id,name\n" + "".join(f"s{n},<i>N{n}\n" for n in range(count)))
    )


def keys(teacher):
    with Course(teacher.course).gradebook() as gradebook:
        return {
            it.student: [item["reply"] for item in it.items] for it in gradebook.db.query(Paper)
        }


def answered(teacher, student, replies, form='answer = "{}"'):
    path = teacher.course / "quizzes" / QUIZ / "notebooks" / f"{student}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    for cell, reply in zip(
        (it for it in notebook.cells if it.cell_type == "code"), replies, strict=True
    ):
        cell.source = form.format(reply)
    return json.dumps(notebook).encode()


def test_each_of_120_students_has_a_quiz_that_only_their_own_answers_pass(small, monkeypatch):
    enrol(small, 120)
    small.do("quiz", QUIZ, "--lessons", "04")
    key = keys(small)
    assert max(sum(map(str.__eq__, *pair)) for pair in itertools.combinations(key.values(), 2)) < 4

    small.grade({f"{it}.ipynb": answered(small, it, key[it]) for it in key}, lesson=QUIZ)
    assert set(small.column("score", "max_score", "notes", lesson=QUIZ).values()) == {"8 / 8 / "}
    monkeypatch.setattr("mnistlab.classroom.quiz.papers.pose", None)  # The generators may change.
    assert small.grade(small.course / "submitted", "--force", lesson=QUIZ)["changed"] == {}
    assert {row["total"] for row in exported(small)[0]} == {"8"}

    copied = {f"s{n}.ipynb": answered(small, "s0", key["s0"]) for n in range(1, 120)}
    small.grade(copied, lesson=QUIZ)
    assert sorted(map(float, small.column("score", lesson=QUIZ).values()))[-2:] in (
        [1, 8],
        [2, 8],
        [3, 8],
    )
    assert "not seem to be the quiz" in small.column("notes", lesson=QUIZ)["s1"]


def test_students_get_no_answers_and_keep_their_questions_when_others_join(small, tmp_path):
    assert "roster" in complaint("quiz", small.course, QUIZ, "--lessons", "04")
    enrol(small, 2)
    other = shutil.copytree(small.course, tmp_path / "another course")
    assert "--lessons" in complaint("quiz", small.course, QUIZ)
    assert "Ask for 1 to" in complaint(
        "quiz", small.course, QUIZ, "--lessons", "0", "--questions", 99
    )
    small.do("quiz", QUIZ, "--lessons", "04,05", "--questions", 3)
    folder = small.course / "quizzes" / QUIZ
    before = (folder / "notebooks" / "s0.ipynb").read_text()
    enrol(small, 3)
    small.do("quiz", QUIZ)
    assert (folder / "notebooks" / "s0.ipynb").read_text() == before
    assert list(keys(small)) == ["s0", "s1", "s2"]
    assert "is a quiz" in complaint("release", small.course, QUIZ)

    sheets, key = ((folder / it).read_text() for it in ("sheets.html", "key.html"))
    assert (sheets.count('class="blank"'), "<i>" in sheets + key + before) == (18, False)
    for working in ("It is at 16 +", "So the header should be"):
        assert (working in key, working in sheets + before) == (True, False)

    type(small)(other).do("quiz", QUIZ, "--lessons", "04,05", "--questions", 3)
    assert (other / "quizzes" / QUIZ / "notebooks" / "s0.ipynb").read_text() != before


def test_replies_are_read_as_students_type_them_and_never_run(small, tmp_path):
    enrol(small, 6)
    small.do("quiz", QUIZ, "--lessons", "04", "--questions", 0)
    key, code = keys(small), f"answer = open({str(tmp_path / 'ran')!r}, 'w')"
    forms = [
        "answer={}",
        "x = 1\nanswer = '{}'  # I think",
        "{}",
        "answer = “ {} ”",
        'answer = ""',
        code,
    ]
    batch = {
        f"{it}.ipynb": answered(small, it, key[it], form)
        for it, form in zip(key, forms, strict=True)
    }
    small.grade(batch, lesson=QUIZ)
    assert list(small.column("score", lesson=QUIZ).values()) == ["3", "3", "3", "3", "0", "0"]
    assert "could not be read" in small.page("report", QUIZ)
    assert "One byte of this header" in small.page("feedback/s4", QUIZ)
    assert not (tmp_path / "ran").exists()


def bytes_in(text):
    return bytearray.fromhex("".join(re.findall(r"(?m)^ +\d+:(.*)", text)))


@pytest.mark.parametrize("seed", range(40))
def test_the_library_agrees_with_the_puzzles_about_files(seed):
    posed = draw(puzzles.your_own_pixel, seed)
    place = re.search(r"image (\d) in row (\d) and column (\d)", posed.text).groups()
    assert ml.read_idx(bytes(bytes_in(posed.text)))[tuple(map(int, place))] == posed.answer

    posed = draw(puzzles.your_own_damaged_header, seed)
    length, *known = (
        int(it.replace(",", ""))
        for it in re.findall(
            r"([\d,]+) (?:bytes long|images|rows|columns)", posed.text.split("\n\n")[2]
        )
    )
    header = bytes_in(posed.text)
    assert 16 + np.frombuffer(header, ">u4")[1:].prod(dtype=int) != length
    header[posed.answer[0]] = posed.answer[1]
    sizes = np.frombuffer(header, ">u4")[1:]
    assert (16 + sizes.prod(dtype=int), set(known) <= set(sizes.tolist())) == (length, True)


def test_each_sick_run_shows_its_own_sign_and_no_other():
    def signs(log):
        loss, training, validation = np.array(
            [it.replace("%", "").split()[1:] for it in log.split("\n")[1:]], float
        ).T
        return [
            all(np.diff(loss) > 0) and loss[-1] < 5,
            2.2 < loss[-1] < loss[0],
            loss[-1] == loss[0],
            loss[-1] < 2 and validation[-1] < 25,
            training[-1] == 100 and loss[-1] < 0.1 and 25 < validation[-1] < 75,
            loss.max() > 100 and validation[-1] > 50,
            loss[-1] < 0.5 and validation[-1] > 75 and loss.max() < 3,
        ]

    for seed in Random(0).sample(range(10**9), 25):
        settings = [*(it for it, _ in puzzles._FAULTS.values()), {}]
        assert np.array_equal(
            [signs(puzzles._training_log(seed, **it)) for it in settings], np.eye(7)
        ), seed
