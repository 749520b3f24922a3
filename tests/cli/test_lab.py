import json
import urllib.error
import urllib.request

import pytest

from mnistlab.workbook import launcher
from tests.workbook.support import answer, command
from tools.lab import running_lab


def test_the_lab_serves_the_lessons_on_loopback_behind_a_token(tmp_path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with running_lab(tmp_path) as (address, token):
        assert address.startswith("http://127.0.0.1:")
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(f"{address}/api/contents")
        listing = json.load(direct.open(f"{address}/api/contents?token={token}"))
    assert "00_start_here.ipynb" in [item["name"] for item in listing["content"]]


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Run `mnistlab lab` up to the launch, and return the notebook that it would open."""
    launches = []
    monkeypatch.setattr(launcher, "launch", lambda path, *rest: launches.append(path))
    monkeypatch.chdir(tmp_path)

    def run(*words):
        command("lab", *words)
        return launches.pop().relative_to(tmp_path).as_posix()

    return run


def test_a_number_is_a_lesson_unless_it_is_a_folder(opened, tmp_path):
    assert opened("01") == "mnistlab-lessons/01_bytes.ipynb"
    assert opened("mnistlab-lessons", "1", "--solved") == "mnistlab-lessons/01_bytes-solved.ipynb"
    assert "no lesson '42'" in command("lab", "42", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mnistlab-lessons"]
    (tmp_path / "01").mkdir()
    assert opened("01") == "01/00_start_here.ipynb"


def test_inside_a_lessons_folder_it_opens_that_folder_where_the_work_is(
    opened, tmp_path, monkeypatch
):
    command("lab", "work", "--copy-only")
    monkeypatch.chdir(tmp_path / "work")
    assert opened() == "work/00_start_here.ipynb"
    assert not (tmp_path / "work" / "mnistlab-lessons").exists()
    command("lab", "mnistlab-lessons", "--copy-only")  # As the first release would have made.
    answer(tmp_path / "work", "linear")
    assert opened() == "work/04_scores_and_loss.ipynb"
    assert "1 of " in command("lab").stderr
