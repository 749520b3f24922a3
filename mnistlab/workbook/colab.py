"""Student copies for Google Colab, where mnistlab is not installed and nothing is kept."""

import copy
import os
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mnistlab._files import as_path, open_file
from mnistlab._folders import store
from mnistlab.errors import SettingError
from mnistlab.exercises.ipynb.cells import is_answer
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.copies import record_edition, student_copy

_WHEEL = re.compile(r"mnistlab-[\w.+!]+-py3-none-any\.whl")
_ARCHIVES = (".whl", ".zip", ".tar.gz")
_NEEDS_A_GPU = "08_gpu"

# All is inside a function, so that the lesson gains no names that it did not import itself.
_FIRST_CELL = """\
# @title Run this cell first, each time you open the lesson {{display-mode: "form"}}
FOLDER = "/content/drive/MyDrive/mnistlab-lessons"  # @param {{type: "string"}}


def set_up(folder, source, lesson):
    import importlib.util, os, subprocess, sys

    if folder.startswith("/content/drive/"):
        try:
            from google.colab import drive
        except ImportError:
            folder = "."  # Only Colab has Drive.
        else:
            drive.mount("/content/drive")
    if not getattr(importlib.util.find_spec("mnistlab"), "origin", None):
        if "://" not in source:
            places = [os.path.abspath(os.path.join(place, source)) for place in (folder, ".")]
            if not any(map(os.path.isfile, places)):
                raise FileNotFoundError(f"Put {{source}} in {{folder}}, and run this cell again.")
            source = next(filter(os.path.isfile, places))
        command = [sys.executable, "-m", "pip", "install", "--quiet", source]
        installing = subprocess.run(command, capture_output=True, text=True)
        if installing.returncode:
            raise RuntimeError(f"mnistlab could not be installed:\\n{{installing.stderr}}")
        importlib.invalidate_caches()
    from mnistlab.workbook.keeping import keep_work_in

    keep_work_in(folder, lesson)


set_up(FOLDER, {source!r}, {lesson!r})"""

_INTRODUCTION = """\
**In Google Colab.** The cell above installs mnistlab, and keeps your answers and drawings in the \
folder that you name there, where later lessons will look for them. Name the same folder in every \
lesson. Colab will ask to connect to your Google Drive; to keep nothing, name `/content`.

The lesson was written for JupyterLab, whose menus differ from Colab's.

| Where the lesson says | In Colab, choose |
|:--|:--|
| Run All Above Selected Cell | **Runtime > Run before** |
| Interrupt Kernel | **Runtime > Interrupt execution** |
| Restart Kernel | **Runtime > Restart session** |
| Save Notebook, or Shut Down | **File > Save a copy in Drive** the first time. Colab then saves \
that copy as you work. |"""


@dataclass(frozen=True)
class Origin:
    """Where a copy installs mnistlab from: an address, or the name of a wheel that goes with it."""

    source: str
    wheel: bytes | None = None

    @classmethod
    def of(cls, text: str) -> "Origin":
        """Read the value of --install-from."""
        if re.fullmatch(r"(git\+)?(https?|file)://\S+", text):
            if re.search(r"://[^/]*@", text):
                raise SettingError("That address holds a login, which every copy would show.")
            if not text.startswith("git+") and not text.split("?")[0].endswith(_ARCHIVES):
                raise SettingError(
                    f"{text} names no wheel or archive. For a repository, put git+ before it."
                )
            return cls(text)
        path = as_path(text)
        if not _WHEEL.fullmatch(path.name):
            raise SettingError(
                "--install-from takes an address that starts with https:// or git+https://, or "
                f"the wheel that `uv build` makes, under its own name. {text!r} is neither."
            )
        with open_file(path) as file:
            return cls(path.name, file.read())

    def put_wheel_in(self, folder: Path) -> None:
        """Put the wheel, if there is one, beside the copies that need it."""
        if self.wheel is not None:
            store(folder / self.source, self.wheel)


def for_colab(lesson: str, notebook: NotebookNode, origin: Origin) -> NotebookNode:
    """A student copy that installs mnistlab, and whose text Colab can show."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not is_answer(cell):
            cell.source = _self_contained(cell.source, cell.pop("attachments", {}))
    first = _FIRST_CELL.format(source=origin.source, lesson=lesson)
    notebook.cells[:0] = [
        nbformat.v4.new_code_cell(first, id="set-up", metadata={"cellView": "form"}),
        nbformat.v4.new_markdown_cell(_INTRODUCTION, id="in-colab"),
    ]
    notebook.metadata.setdefault("mnistlab", {})["install_from"] = origin.source
    notebook.metadata.colab = {"generative_ai_disabled": True}  # It would offer the answers.
    if lesson == _NEEDS_A_GPU:
        notebook.metadata.accelerator = "GPU"
    return notebook


def _self_contained(text: str, attachments: dict[str, dict[str, str]]) -> str:
    """Colab shows no attached pictures, and cannot follow a link to a file beside the notebook."""
    for name, forms in attachments.items():
        for kind, encoded in forms.items():
            text = text.replace(f"(attachment:{name})", f"(data:{kind};base64,{encoded.strip()})")
    return re.sub(r"\[([^]]+)\]\((\w+\.ipynb)\)", r"\1 (`\2`)", text)


def write_copies(folder: Path, origin: Origin) -> list[Path]:
    """Put each lesson into `folder`. Return the files there that differ, and were left alone."""
    left = []
    for lesson, worked in lessons().items():
        notebook = for_colab(lesson, student_copy(worked), origin)
        record_edition(notebook)
        path, content = folder / f"{lesson}.ipynb", nbformat.writes(notebook).encode()
        if not os.path.lexists(path):
            store(path, content)
        elif not (path.is_file() and path.read_bytes() == content):
            left.append(path)
    if len(left) < len(lessons()):
        origin.put_wheel_in(folder)
    return left
