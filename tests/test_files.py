import os
import time
from pathlib import Path

import pytest

from mnistlab._files import write_text
from mnistlab._folders import keep_both, try_writing_in
from tests.support import python

KILLED = """
import os, sys
from mnistlab._files import replacing
with replacing(sys.argv[1]) as file, replacing(sys.argv[1]) as folder:
    file.write_text("half")
    folder.mkdir()
    (folder / "inner").write_text("half")
    os._exit(9)
"""


def test_a_later_write_clears_what_a_killed_one_left(tmp_path):
    def write_later(*paths):
        for path in paths:
            os.utime(path, (time.time() - 7200,) * 2)
        write_text(tmp_path / "later", "")
        return len(list(tmp_path.glob(".mnistlab-*")))

    (tmp_path / ".mine.part").touch()
    python(KILLED, tmp_path / "model")
    assert write_later() == 2  # They might belong to a write that is still running.
    assert write_later(*tmp_path.iterdir()) == 1  # A file inside the folder is still fresh.
    assert write_later(*tmp_path.rglob("*")) == 0
    assert sorted(os.listdir(tmp_path)) == [".mine.part", "later"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode, tmp_path):
    write_text(path := tmp_path / "marks", "old")
    path.chmod(mode)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_file_that_is_held_for_a_moment_is_renamed_all_the_same(tmp_path, monkeypatch):
    def refusing_at_first(change):
        refusals = [PermissionError(), PermissionError()]

        def attempt(*arguments):
            if refusals:
                raise refusals.pop()
            return change(*arguments)

        return attempt

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, refusing_at_first(getattr(Path, name)))
    try_writing_in(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    kept = [keep_both(tmp_path / name, tmp_path / "new") for name in ("file", "folder")]
    assert sorted(tmp_path.iterdir()) == kept
