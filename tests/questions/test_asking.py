import json
import re
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

import mnistlab as ml
from mnistlab.errors import SettingError
from mnistlab.questions import (
    Misconception,
    Picture,
    Question,
    definition,
    mark,
    pose,
    question,
    record,
)
from mnistlab.questions.card import Card
from mnistlab.questions.marking import right_reply
from tests.workbook.support import command

NAME = "one_neuron_votes"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    definition.all_questions()
    monkeypatch.setattr(definition, "_generators", dict(definition._generators))
    return tmp_path


def with_answer(answer, **options):
    return Question("?", answer, "Because.", [], **options)


@pytest.mark.parametrize(
    ("answer", "replies"),
    [
        (-0.5, ["-0.5", " −.5 ", "-1/2", "-5e-1", -0.5]),
        (7840, ["7840", "7,840", "7840.0", "+7840", 7840]),
        ((32, 10), ["(32, 10)", "32,10", "32 10", "32x10", "32 × 10", "[32, 10]", (32, 10)]),
        ((10,), ["(10,)", "10", 10, [10]]),
        ((0.3, -0.4, 0), ["0.3, −0.4, 0", "0.3,-0.4,0", "0.3,-0.4,0.0", "3/10; -2/5; -0"]),
        ((4, 0, 0.5), ["4,0,0.5", "(4,0, 0.5)"]),
    ],
)
def test_an_answer_is_read_however_it_is_typed(answer, replies):
    assert [it for it in replies if not mark(with_answer(answer), it).right] == []


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        *((0.5, it) for it in ["", "0,5", "half", "1/0", "nan", "1e999", "2*3", "50%", "1" * 300]),
        *(((10000, 3), it) for it in ["", "()", "10,000, 3", "(10,000,3)", "a, b"]),
        ((0.5, 2), "0,5 2"),
    ],
)
def test_what_could_mean_two_things_or_nothing_is_refused(answer, reply):
    with pytest.raises(SettingError):
        mark(with_answer(answer), reply)


@given(st.text("0123456789.,-+/e() x", max_size=12), st.sampled_from([1, (1, 2)]))
def test_any_reply_gets_a_verdict_or_a_refusal(reply, answer):
    try:
        verdict = mark(with_answer(answer), reply)
    except SettingError:
        return
    assert verdict.reply == reply.strip()


def test_rounding_is_allowed_only_where_it_is_stated():
    rounded = [mark(with_answer(2 / 3, places=2), it).right for it in (0.66, 0.67, 0.65, 0.7)]
    assert rounded == [True, True, False, False]
    assert not mark(with_answer(2 / 3), 0.67).right
    assert not mark(with_answer((1, 2)), "1, 2, 3").right


def test_a_question_is_shown_without_its_answer_and_can_be_answered_as_it_says(capsys, folder):
    ml.ask(NAME)
    shown = capsys.readouterr().out
    call = re.search(r"`(ml.ask.*)`", shown)[1]
    posed = pose(NAME, re.search(r"seed=(\d+)", call)[1])
    assert posed.text in shown
    assert posed.working not in shown
    assert list(folder.iterdir()) == []

    slip = posed.misconceptions[0]
    eval(call.replace('""', f'"{slip.answer}"'))
    shown = capsys.readouterr().out
    assert all(it in shown for it in (slip.name, slip.explanation, posed.working))
    assert json.loads((folder / record.FILE).read_text())["misconception"] == slip.name


def test_numbers_are_fresh_unless_there_is_a_seed(capsys):
    def texts(**seed):
        return {(ml.ask(NAME, **seed), capsys.readouterr().out.split("\n")[0]) for _ in range(9)}

    assert len(texts()) > 1
    assert len(texts(seed="student 7")) == 1


def test_only_the_first_answer_to_a_seed_is_kept(folder):
    for reply in (999, pose(NAME, 5).answer):
        ml.ask(NAME, seed=5, answer=reply)
    assert [it.right for it in record.attempts_in(folder)[NAME]] == [False]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"name": "one_nueron_votes"}, "Did you mean one_neuron_votes"),
        ({"name": 3}, "in quotes"),
        ({"name": NAME, "answer": 3}, "needs the seed"),
        ({"name": NAME, "seed": 1, "answer": ""}, "one number"),
        ({"name": "bytes_as_a_picture", "seed": 1, "answer": "E"}, "letters A, B, C, D"),
    ],
)
def test_a_call_that_cannot_be_meant_is_refused_and_not_counted(arguments, words, folder):
    with pytest.raises(SettingError, match=words):
        ml.ask(**arguments)
    assert list(folder.iterdir()) == []


def test_a_miss_comes_back_at_once_and_after_one_three_and_seven_days(monkeypatch, capsys):
    start, asked = datetime(2030, 1, 1, 18, tzinfo=UTC), []
    monkeypatch.setattr(record, "now", lambda: start)
    ml.ask(NAME, seed=0, answer=999)
    ml.ask("steps_in_an_epoch", seed=0, answer=pose("steps_in_an_epoch", 0).answer)
    for day in range(30):
        monkeypatch.setattr(record, "now", lambda day=day: start + timedelta(days=day))
        capsys.readouterr()
        ml.review()
        asked += [(day, name) for name in re.findall(r'ask\("(\w+)"', capsys.readouterr().out)]
        # They also get it right every day of their own accord, which must not hurry it.
        ml.ask(NAME, seed=day + 1, answer=pose(NAME, day + 1).answer)
    assert asked == [(0, NAME), (1, NAME), (4, NAME), (11, NAME)]


def test_a_sitting_opens_with_those_named_and_one_that_is_due(capsys):
    for name in (NAME, "steps_in_an_epoch", "which_way_is_down"):
        ml.ask(name, seed=0, answer=999)
    capsys.readouterr()
    ml.review("scores_to_shares", NAME)
    asked = re.findall(r'ask\("(\w+)"', capsys.readouterr().out)
    assert asked == ["scores_to_shares", NAME, "steps_in_an_epoch"]


def test_progress_shows_what_is_due(folder):
    command("lab", folder, "--copy-only")
    ml.ask(NAME, seed=0, answer=999)
    assert "Due for review: 1" in ml.progress().text
    facts = json.loads(command("progress", folder, "--json").stdout)["questions"]
    assert facts == {"answered": 1, "right": 0, "due": [NAME]}


def test_a_damaged_file_loses_only_its_damaged_lines(folder):
    ml.ask(NAME, seed=0, answer=999)
    path = folder / record.FILE
    before = b"\xff\n[]\n" + path.read_bytes().replace(b"\n", b"\r\n") + b'{"question": "on'
    path.write_bytes(before)
    ml.ask(NAME, seed=1, answer=999)
    assert [it.seed for it in record.attempts_in(folder)[NAME]] == ["0", "1"]
    assert path.read_bytes().startswith(before)


def test_a_folder_that_cannot_be_written_still_gives_the_verdict(folder, capsys):
    (folder / record.FILE).mkdir()
    ml.ask(NAME, seed=0, answer=pose(NAME, 0).answer)
    assert re.search("is right.*was not kept", capsys.readouterr().out, re.DOTALL)


def test_a_teachers_question_is_asked_and_its_text_stays_text():
    @question("04_scores_and_loss")
    def ours(random):
        wrong = Misconception("<i>", "<u>no</u>", "<s>Not so.</s>")
        picture = Picture([1, 2], '"><b $x^$')
        return Question(f"<script>{random.random()}\n\n <em>", "<a>", "<q>", [wrong], None, picture)

    posed = pose("ours", "student 1")
    assert posed.text != pose("ours", "student 2").text
    wrong = "AB".replace(right_reply(posed), "")
    page = Card("ours", "<p>", posed, mark(posed, wrong)).html()
    page += Card("ours", "<p>", posed).html("typing")
    assert not re.search("<(i|u|s|script|em|a|q|p)>|<b [$]", page)


def test_a_question_whose_misconception_is_its_answer_is_refused():
    @question("04_scores_and_loss")
    def flawed(random):
        return Question("?", 2 * 2, "", [Misconception("added", 2 + 2, "")])

    with pytest.raises(SettingError, match="must all differ"):
        ml.ask("flawed")


def test_a_notebook_that_a_program_runs_holds_the_same_question_with_a_fold(folder):
    cells = [nbformat.v4.new_code_cell(f'import mnistlab as ml; ml.ask("{NAME}")')]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute(cwd=folder)
    [output] = notebook.cells[0].outputs
    before, folded = output.data["text/html"].split("<details>")
    assert (pose(NAME, 1).text in before, pose(NAME, 1).working in folded) == (True, True)
