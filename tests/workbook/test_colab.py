import base64
import re
import sys
from types import SimpleNamespace

import nbformat
import pytest

from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook import keeping
from mnistlab.workbook.colab import Origin, for_colab
from tests.workbook.support import answer, command

ADDRESS = "https://example.invalid/mnistlab-0.1.0-py3-none-any.whl"
WHEEL = "mnistlab-0.1.0-py3-none-any.whl"
DRIVE = "/content/drive/MyDrive/mnistlab-lessons"


def write(folder, source=ADDRESS, *flags, status=0):
    return command("lab", folder, "--for", "colab", "--install-from", source, *flags, status=status)


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("colab"))
    return {path.stem: nbformat.read(path, as_version=4) for path in sorted(folder.iterdir())}


def test_every_copy_installs_first_and_only_one_asks_for_a_gpu(copies):
    assert list(copies) == list(lessons())
    for lesson, notebook in copies.items():
        nbformat.validate(notebook)
        assert notebook.cells[0].source.endswith(f"set_up(FOLDER, '{ADDRESS}', '{lesson}')")
    assert [name for name, it in copies.items() if "accelerator" in it.metadata] == ["08_gpu"]


def test_the_text_needs_no_attachment_and_no_other_file(copies):
    for lesson, notebook in copies.items():
        text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        assert not re.search(r"\(attachment:|\.ipynb\)", text)
        pictures = re.findall(r"\]\(data:image/png;base64,(\S+?)\)", text)
        assert len(pictures) == lessons()[lesson].read_text("utf-8").count("](attachment:")
        assert all(base64.b64decode(it, validate=True)[1:4] == b"PNG" for it in pictures)


def test_a_wheel_goes_with_the_copies_and_work_is_never_replaced(tmp_path):
    (tmp_path / WHEEL).write_bytes(b"a wheel")
    assert f"put {WHEEL} in your Drive" in write(tmp_path / "out", tmp_path / WHEEL).stderr
    assert (tmp_path / "out" / WHEEL).read_bytes() == b"a wheel"
    worked_in = answer(tmp_path / "out", "softmax")
    before = worked_in.read_bytes()
    assert f"as they are: {worked_in.name}." in write(tmp_path / "out", tmp_path / WHEEL).stderr
    assert worked_in.read_bytes() == before
    assert str(tmp_path).encode() not in before


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("mnistlab", "is neither"),
        ("--index-url=elsewhere", "is neither"),
        ("https://example.invalid/mnistlab", "put git+ before it"),
        ("git+https://token@example.invalid/mnistlab", "holds a login"),
        (WHEEL, "There is no file"),
    ],
)
def test_a_source_that_cannot_work_is_refused(source, cause, tmp_path):
    assert cause in write(tmp_path / "out", source, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_the_two_flags_need_each_other_and_no_more(tmp_path):
    assert "go together" in command("lab", tmp_path, "--for", "colab", status=2).stderr
    assert "go together" in command("lab", tmp_path, "--install-from", ADDRESS, status=2).stderr
    assert "takes no" in write(tmp_path, ADDRESS, "--update", status=2).stderr


@pytest.fixture
def first_cell(monkeypatch, tmp_path):
    """Run a copy's first cell where mnistlab is missing, and return what it asked for."""
    asked = []

    def run(source, status=0):
        def pip(words, **options):
            asked.append(words[-1])
            return SimpleNamespace(returncode=status, stderr="No such host.")

        notebook = for_colab("lesson", nbformat.v4.new_notebook(), Origin(source))
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            patch.setattr("subprocess.run", pip)
            patch.setattr("importlib.util.find_spec", lambda name: None)
            patch.setattr(keeping, "keep_work_in", lambda folder, lesson: asked.append(folder))
            exec(notebook.cells[0].source, {})
        return asked

    return SimpleNamespace(run=run, asked=asked)


def test_drive_is_mounted_on_colab_and_an_address_stays_text(first_cell, monkeypatch):
    colab = SimpleNamespace(drive=SimpleNamespace(mount=first_cell.asked.append))
    monkeypatch.setitem(sys.modules, "google", SimpleNamespace(colab=colab))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    address = "git+https://example.invalid/it's\"{odd}\\$HOME;.git"
    assert first_cell.run(address) == ["/content/drive", address, DRIVE]


def test_elsewhere_the_notebooks_own_folder_is_used(first_cell, tmp_path):
    with pytest.raises(FileNotFoundError, match=f"Put {WHEEL} in"):
        first_cell.run(WHEEL)
    (tmp_path / WHEEL).touch()
    assert first_cell.run(WHEEL) == [str(tmp_path / WHEEL), "."]
    with pytest.raises(RuntimeError, match="No such host"):
        first_cell.run(WHEEL, status=1)
