import unicodedata
from pathlib import PurePosixPath

import pytest

from mnistlab import MnistlabError
from mnistlab.classroom import submissions
from mnistlab.classroom.records import Diagnosis, Record, enrol, load_records, safe_name
from mnistlab.classroom.submissions import Sender, open_submissions, sender_of
from tests.classroom.support import LESSON, zipped


def contents(path):
    with open_submissions(path, [LESSON]) as found:
        return {sender.name: [it.read() for it in uploads] for sender, uploads in found.items()}


@pytest.mark.parametrize(
    ("path", "sender"),
    [
        ("stüdent 001.ipynb", ("stüdent 001", "")),
        ("stüdent 001 (1).IPYNB", ("stüdent 001", "1")),
        ("student.001/work/lesson (1).ipynb", ("student.001", "")),
        ("student_001_04_scores.ipynb", ("student_001_04_scores", "")),
        ("stüdent 001_77_assignsubmission_file_/a.ipynb", ("stüdent 001", "77")),
        ("stüdent 001_77_assignsubmission_file_a (1).ipynb", ("stüdent 001", "77")),
        ("student001_55_901_04_scores-1.ipynb", ("student001", "55")),
        ("student001_LATE_55_901_lesson.pdf", ("student001", "55")),
        ("notes.txt", None),
    ],
)
def test_a_path_says_whose_it_is(path, sender):
    assert sender_of(PurePosixPath(path)) == sender


def test_a_folder_is_read_without_its_clutter(tmp_path):
    accented = unicodedata.normalize("NFD", "stüdent 002")
    for name in [
        "a.ipynb",
        f"{accented}/b.ipynb",
        ".ipynb_checkpoints/a.ipynb",
        "._a.ipynb",
        "c.py",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(name[-7:].encode())
    with pytest.warns(UserWarning, match="c.py is not a notebook"):
        assert contents(tmp_path) == {"a": [b"a.ipynb"], "stüdent 002": [b"b.ipynb"]}
    assert contents(tmp_path / "a.ipynb") == {"a": [b"a.ipynb"]}


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["week/a.ipynb", "week/b.ipynb", "__MACOSX/week/._a.ipynb"], {"a", "b"}),
        (["week\\a\\x.ipynb", "week\\b\\x.ipynb"], {"a", "b"}),
        (["late/a.ipynb"], {"a"}),
        ([f"a/{LESSON}.ipynb", "a/Untitled.ipynb"], {"a"}),
        (["a_7_assignsubmission_file/x.ipynb", "a_7_assignsubmission_file/y.ipynb"], {"a"}),
    ],
)
def test_a_zipped_folder_is_not_taken_for_a_student(tmp_path, names, students):
    assert set(contents(zipped(tmp_path / "late.zip", dict.fromkeys(names, "")))) == students


def test_a_zip_may_not_declare_its_utf8(tmp_path):
    path = zipped(tmp_path / "class.zip", {"stXXdent.ipynb": ""})
    path.write_bytes(path.read_bytes().replace(b"XX", "ü".encode()))
    assert set(contents(path)) == {"stüdent"}


def test_bad_batches_and_files_are_named(tmp_path, monkeypatch):
    with pytest.raises(MnistlabError, match="holds no notebook"):
        contents(tmp_path)
    with pytest.raises(MnistlabError, match="no folder or file"):
        contents(tmp_path / "absent")
    path = zipped(tmp_path / "class.zip", {"a.ipynb": "sound"})
    monkeypatch.setattr(submissions, "LARGEST_NOTEBOOK", 4)
    with pytest.raises(MnistlabError, match="larger than"):
        contents(path)
    path.write_bytes(path.read_bytes().replace(b"sound", b"wound"))
    with pytest.raises(MnistlabError, match="CRC"):
        contents(path)
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(MnistlabError, match="whole zip"):
        contents(path)


def rows(senders, records):
    enrolled = enrol(senders, records)
    return [enrolled[sender].student for sender in senders]


def test_namesakes_never_share_a_row_even_in_a_later_batch():
    records = {}
    assert rows([Sender("a", "7"), Sender("a", "8"), Sender("b", "9")], records) == [
        "a (7)",
        "a (8)",
        "b",
    ]
    assert rows([Sender("b", "10"), Sender("a", "8")], records) == ["b (10)", "a (8)"]
    assert rows([Sender("c"), Sender("c", "1"), Sender("C")], records) == ["c (2)", "c (1)", "C"]
    assert rows([Sender("c"), Sender("c", "1")], records) == ["c (2)", "c (1)"]


def test_a_file_named_after_a_row_is_a_new_submission_for_it():
    records = {}
    rows([Sender("a", "7"), Sender("b", "9")], records)
    assert rows([Sender("b")], records) == ["b"]
    assert len(records) == 2
    assert rows([Sender("c?")], records) == rows([Sender(safe_name("c?"))], records)


def test_file_names_are_safe_and_distinct():
    awkward = ["..", "a/b", "a\\b", "a?b", "a[1]", "NUL", "a.", "é" * 200, "é" * 201]
    names = [safe_name(name) for name in awkward]
    assert len(set(names) - set(awkward)) == len(awkward)
    assert all(len(name.encode()) < 140 and not set(name) & set("/\\?[") for name in names)
    assert safe_name("stüdent 001 (1)") == "stüdent 001 (1)"


def test_a_damaged_record_costs_only_itself(tmp_path):
    record = Record(
        "a/ü", Sender("a/ü"), diagnoses={"x": Diagnosis("wrong", evidence=[["a", "b"]])}
    )
    record.save(tmp_path)
    (tmp_path / "records" / "b.json").write_text("[]")
    with pytest.warns(UserWarning, match="b.json is damaged"):
        assert load_records(tmp_path) == {"a/ü": record}
