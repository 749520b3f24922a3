import sys
from pathlib import Path

from tests.classroom.support import course_command
from tests.support import python


def test_the_commands_say_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    for arguments in (
        ["init"],
        ["release", "04"],
        ["roster", "class.csv"],
        ["due", "04", "2026-10-09 17:00"],
        ["grade", "04", "--submissions", tmp_path],
        ["report"],
        ["written", "04", "--to", "answers.csv"],
        ["export"],
    ):
        result = course_command(arguments[0], tmp_path / "course", *arguments[1:])
        assert result.exit_code == 1
        assert "`teach` extra" in result.stderr
    assert not (tmp_path / "course").exists()


def test_the_grading_tests_say_that_they_are_skipped():
    code = "import sys, pytest; sys.modules['nbgrader'] = None; pytest.main(sys.argv[1:])"
    path = Path(__file__).parent / "roster"
    assert "needs the teach extra" in python(code, "-n0", "-p", "no:cacheprovider", path).stdout
