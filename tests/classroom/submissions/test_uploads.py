import io
import unicodedata
from datetime import datetime
from pathlib import Path, PurePosixPath

import pytest
from traitlets.config import Config

from mnistlab import MnistlabError
from mnistlab.classroom.roster.students import safe_name, same_name
from mnistlab.classroom.submissions import uploads
from mnistlab.classroom.submissions.file_names import Batch
from mnistlab.classroom.submissions.uploads import Upload, open_submissions
from tests.classroom.support import zipped

pytestmark = pytest.mark.grading

LESSON = "01_bytes"
ATTEMPT = "attempt_2026-10-09-14-03-22"


def batch(*paths, config=None):
    uploads = [Upload(PurePosixPath(path), io.BytesIO) for path in paths]
    return Batch(uploads, Path("late.zip"), [LESSON], config or Config())


def contents(path):
    with open_submissions(path) as uploads:
        return {str(upload.path): upload.read() for upload in uploads}


@pytest.mark.parametrize(
    ("path", "sender"),
    [
        ("stüdent 001.ipynb", ("stüdent 001", "", "")),
        ("stüdent 001 (1).IPYNB", ("stüdent 001 (1)", "", "")),
        ("student.001/work/lesson (1).ipynb", ("student.001", "", "")),
        ("student_001_04_scores.ipynb", ("student_001_04_scores", "", "")),
        ("stüdent 001_77_assignsubmission_file_/a.ipynb", ("stüdent 001", "77", "Moodle")),
        ("stüdent 001_77_assignsubmission_file_a (1).ipynb", ("stüdent 001", "77", "Moodle")),
        ("week/a_77_assignsubmission_onlinetext/onlinetext.html", ("a", "77", "Moodle")),
        ("student001_55_901_04_scores-1.ipynb", ("student001", "55", "Canvas")),
        ("student001_LATE_55_901_lesson.pdf", ("student001", "55", "Canvas")),
        ("student001_123_link.html", ("student001", "123", "Canvas")),
        ("anon_Ab3xZ_4567_file.ipynb", ("anon_Ab3xZ", "", "Canvas")),
        ("LATE_anon_12345_4567_file.ipynb", ("anon_12345", "", "Canvas")),
        (f"Lab_1_20261001_{ATTEMPT}_01_bytes.ipynb", ("20261001", "Lab_1_20261001", "Blackboard")),
        (f"Lab_1_20261001_{ATTEMPT}.txt", ("20261001", "Lab_1_20261001", "Blackboard")),
    ],
)
def test_a_path_says_whose_it_is(path, sender):
    assert list(batch(path).files) == [sender]


def test_a_name_says_when_and_what_the_student_called_it():
    [[board], [canvas]] = batch(f"L_a_{ATTEMPT}_x.ipynb", "b_LATE_5_90_y.ipynb").files.values()
    assert (board.sent, board.own_name) == (datetime(2026, 10, 9, 14, 3, 22), "x.ipynb")
    assert (canvas.late, canvas.serial, canvas.own_name) == (True, 90, "y.ipynb")
    with pytest.raises(MnistlabError, match="is not a time"):
        batch("L_a_attempt_2026-13-09-14-03-22_x.ipynb")


def test_nbgraders_own_pattern_serves_any_other_system():
    config = Config()
    config.FileNameCollectorPlugin.named_regexp = r"\d+-\d+ - (?P<student_id>.+) - (?P<file_id>.+)"
    assert list(batch("12-34 - a b - x.ipynb", config=config).files) == [("a b", "", "")]


@pytest.mark.parametrize(
    ("paths", "students", "nameless"),
    [
        (["week/a.ipynb", "week/b.ipynb"], {"a", "b"}, 0),
        (["week/a/x.ipynb", "week/b/x.ipynb"], {"a", "b"}, 0),
        (["week/a_5_90_x.ipynb"], {"a"}, 0),
        (["late/a.ipynb"], {"a"}, 0),
        ([f"a/{LESSON}.ipynb", "a/Untitled.ipynb", f"a/{LESSON}_old.ipynb"], {"a"}, 0),
        (["a_7_assignsubmission_file/x.ipynb", "a_7_assignsubmission_file/y.ipynb"], {"a"}, 0),
        ([f"Lesson 1/{it}{LESSON}.ipynb" for it in ("a - ", "b - ", "c - ", "")], set("abc"), 1),
        ([f"{LESSON} - a.ipynb", f"b_{LESSON} (1).ipynb", f"Copy of {LESSON}.ipynb"], set("ab"), 1),
        ([f"a/{it}_{LESSON}.ipynb" for it in "xy"] + [f"a/{LESSON} - Copy.ipynb"], {"a"}, 0),
        (["a.ipynb", "notes.txt"], {"a"}, 1),
        ([f"{LESSON}.ipynb"], {"late"}, 0),
    ],
)
def test_a_folder_or_a_lesson_is_not_taken_for_a_student(paths, students, nameless):
    found = batch(*paths)
    assert {found.without_lesson(sender.name) for sender in found.files} == students
    assert len(found.nameless) == nameless


def test_a_folder_is_read_without_its_clutter(tmp_path):
    accented = unicodedata.normalize("NFD", "stüdent 002")
    for name in ["a.ipynb", f"{accented}/b.ipynb", ".ipynb_checkpoints/a.ipynb", "._a.ipynb"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(name[-7:].encode())
    assert contents(tmp_path) == {"a.ipynb": b"a.ipynb", "stüdent 002/b.ipynb": b"b.ipynb"}
    assert contents(tmp_path / "a.ipynb") == {"a.ipynb": b"a.ipynb"}


def test_a_students_own_zip_is_opened(tmp_path):
    own = zipped(tmp_path / "own.zip", {"work\\x.ipynb": "mine", "__MACOSX/._x.ipynb": ""})
    path = zipped(tmp_path / "class.zip", {"a.zip": own.read_bytes(), "b.zip": "damaged"})
    assert contents(path) == {"a/work/x.ipynb": b"mine", "b.zip": b"damaged"}


def test_a_zip_may_not_declare_its_utf8(tmp_path):
    path = zipped(tmp_path / "class.zip", {"stXXdent.ipynb": ""})
    path.write_bytes(path.read_bytes().replace(b"XX", "ü".encode()))
    assert set(contents(path)) == {"stüdent.ipynb"}


def test_bad_batches_and_files_are_named(tmp_path, monkeypatch):
    with pytest.raises(MnistlabError, match="no folder or file"):
        contents(tmp_path / "absent")
    path = zipped(tmp_path / "class.zip", {"a.ipynb": "sound"})
    monkeypatch.setattr(uploads, "LARGEST_NOTEBOOK", 4)
    with pytest.raises(MnistlabError, match="larger than"):
        contents(path)
    path.write_bytes(path.read_bytes().replace(b"sound", b"wound"))
    with pytest.raises(MnistlabError, match="CRC"):
        contents(path)
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(MnistlabError, match="cut short"):
        contents(path)


def test_file_names_are_safe_and_distinct():
    awkward = ["..", "a/b", "a\\b", "a?b", "a[1]", "NUL", "a.", "é" * 200, "é" * 201]
    names = [safe_name(name) for name in awkward]
    assert len(set(names) - set(awkward)) == len(awkward)
    assert all(len(name.encode()) < 140 and not set(name) & set("/\\?[") for name in names)
    assert safe_name("stüdent 001 (1)") == "stüdent 001 (1)"


def test_names_agree_in_the_forms_that_systems_give_them():
    assert same_name("012stüdent", "Stüdent 012")
    assert same_name("012, Stüdent", "stüdent-012")
    assert not same_name("student 12", "student 21")
    assert not same_name("", "")
