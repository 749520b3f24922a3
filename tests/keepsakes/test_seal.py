import os
import shutil
from pathlib import Path

import pytest

import mnistlab as ml
from mnistlab.errors import FileError, SettingError
from tests.keepsakes.support import random_layers


@pytest.fixture(params=[".py", ".html"])
def suffix(request):
    return request.param


def save(path, version=0):
    if ".py" in str(path):
        return ml.save_code(path, [11, 6][version])
    return ml.save_page(random_layers(784, 3), path, title=f"Version {version}")


def files(suffix):
    return {path.stem: path.read_bytes() for path in Path().glob(f"*{suffix}")}


def test_saving_again_replaces_the_file(suffix):
    assert save(f"a{suffix}") is None
    first = files(suffix)
    save(f"a{suffix}", version=1)
    assert files(suffix).keys() == {"a"}
    assert files(suffix) != first


@pytest.mark.parametrize("change", [lambda it: b"#" + it, lambda it: it + b"#", lambda it: b""])
def test_an_edited_file_is_left_alone_and_copies_do_not_pile_up(suffix, change, capsys):
    save(path := Path(f"a{suffix}"))
    path.write_bytes(edited := change(path.read_bytes()))
    save(path)
    save(path, version=1)
    assert (files(suffix).keys(), path.read_bytes()) == ({"a", "a-2"}, edited)
    assert f"Saved a-2{suffix}, to leave your a{suffix} as it is." in capsys.readouterr().out


def test_a_copy_that_the_learner_made_is_theirs(suffix):
    save(f"a{suffix}")
    shutil.copy(f"a{suffix}", f"best{suffix}")
    save(f"best{suffix}", version=1)
    assert files(suffix)["best"] == files(suffix)["a"]


def test_a_write_that_fails_leaves_the_old_file(suffix, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    save(f"a{suffix}")
    before = files(suffix)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match="No space left"):
        save(f"a{suffix}", version=1)
    assert files(suffix) == before


def test_the_line_names_no_absolute_path(suffix, tmp_path, capsys):
    save(tmp_path / f"a{suffix}")
    save(f"my work/a{suffix}")
    first, second = capsys.readouterr().out.splitlines()
    assert (first.startswith(f"Saved a{suffix}. "), tmp_path.name in first) == (True, False)
    assert second.startswith(f'Saved "my work/a{suffix}". ')


def test_a_folder_and_another_suffix_are_refused(suffix):
    Path(f"a{suffix}").mkdir()
    with pytest.raises(FileError, match="is a folder"):
        save(f"a{suffix}")
    with pytest.raises(SettingError, match=f"must end in {suffix}"):
        save(f"a{suffix}.ipynb")


def test_the_learners_own_data_files_stay():
    (own := Path("mnist-files/t10k-labels-idx1-ubyte.gz")).parent.mkdir()
    own.write_bytes(b"mine")
    save("a.py")
    assert (own.read_bytes(), len(list(own.parent.glob("*.gz")))) == (b"mine", 4)
