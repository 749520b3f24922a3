import zipfile

import pytest

from mnistlab.workbook import copies
from mnistlab.workbook.standing import Standing
from tests.workbook.support import answer, command


@pytest.mark.parametrize("within", ["", "packed again/"])
def test_saved_work_opens_where_the_learner_left_off_and_is_never_unpacked_over(tmp_path, within):
    copies.install(browser := tmp_path / "browser")
    later = answer(browser, "ink_fraction", saved_at=1.7e9)
    earlier = answer(browser, "softmax", saved_at=1.6e9)
    with zipfile.ZipFile(archive := tmp_path / "my work.zip", "w") as content:
        for path in (later, earlier):
            content.write(path, within + path.name)
        content.writestr("__MACOSX/._clutter", "")

    command("lab", archive, "--copy-only")
    folder = tmp_path / "my work" / within
    assert (folder / later.name).read_bytes() == later.read_bytes()
    assert Standing.of(folder, seconds=0).latest_lesson() == later.stem
    assert (folder / "12_what_comes_next.ipynb").is_file()
    (folder / later.name).write_bytes(changed := later.read_bytes() + b"\n")
    assert "not unpacked again" in command("lab", archive, "--copy-only").output
    assert (folder / later.name).read_bytes() == changed


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("a.txt", lambda content: content, "holds no notebooks"),
        ("a.ipynb", lambda content: content[:-30], "not a whole zip"),
        ("a.ipynb", lambda content: content.replace(b"cells", b"bells"), "not a whole zip"),
    ],
)
def test_another_zip_is_refused_and_leaves_nothing(tmp_path, name, damage, message):
    with zipfile.ZipFile(archive := tmp_path / "work.zip", "w") as content:
        content.writestr(name, '{"cells": []}')
    archive.write_bytes(damage(archive.read_bytes()))
    assert message in command("lab", archive, "--copy-only", status=1).output
    assert list(tmp_path.iterdir()) == [archive]
