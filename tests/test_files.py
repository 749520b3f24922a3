import os
import time

import pytest

from mnistlab._files import write_text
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
