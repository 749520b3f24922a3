"""The pages that Sphinx reads. They lie as they do in the checkout, so the same links work."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

import mnistlab as ml
from mnistlab._folders import store
from mnistlab.exercises.ipynb.cells import is_answer
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.copies import without_outputs

ROOT = Path(__file__).parent.parent.parent
MODULES = [
    "mnistlab",
    "mnistlab.nn",
    "mnistlab.plots",
    "mnistlab.widgets",
    "mnistlab.exercises",
    "mnistlab.questions",
    "mnistlab.backend",
    "mnistlab.errors",
]
_PICTURE = re.compile(r'<picture>.*?srcset="(.*?)".*?src="(.*?)" alt="(.*?)".*?</picture>', re.S)
_LINK = re.compile(r"(?<=\]\()(?!https?:|#)[^)#]+")


def write_pages(folder: Path) -> None:
    """Put every page in `folder`, with the files that they show."""
    manual = re.findall(r"^\| \[.*?\]\((docs/[\w-]+)\.md\)", _read(ROOT / "README.md"), re.M)
    contents = {
        "Lessons": [f"notebooks/{lesson}" for lesson in lessons()],
        "Manual": manual,
        "Reference": [f"reference/{module}" for module in MODULES],
    }
    trees = [
        "\n".join(["```{toctree}", ":hidden:", f":caption: {title}", *pages, "```"])
        for title, pages in contents.items()
    ]
    store(folder / "index.md", "\n\n".join([_page(ROOT / "README.md", folder), *trees]).encode())
    for path in ROOT.glob("docs/*.md"):
        store(folder / "docs" / path.name, _page(path, folder).encode())
    for path in ROOT.glob("docs/images/*"):
        store(folder / path.relative_to(ROOT), path.read_bytes())
    for lesson, path in lessons().items():
        chapter = _chapter(path, folder / "notebooks" / "diagrams" / lesson)
        store(folder / "notebooks" / path.name, nbformat.writes(chapter).encode())
    for module in MODULES:
        store(folder / "reference" / f"{module}.rst", "\n\n".join(_reference(module)).encode())


def _page(path: Path, folder: Path) -> str:
    """A page of the manual. Each other file that it links to becomes a page too."""

    def retarget(link: re.Match[str]) -> str:
        target = (path.parent / link[0]).resolve()
        name = target.relative_to(ROOT).as_posix()
        if name == "README.md":
            return "../index.md"
        if name.startswith(("docs/", "notebooks/")) or not target.is_file():
            return link[0]
        text = _read(target)
        if target.suffix != ".md":
            language = "python" if target.suffix == ".py" else "text"
            text = f"# `{name}`\n\n`````{language}\n{text}`````\n"
        store(folder / f"{name}.md", f"---\norphan: true\n---\n{text}".encode())
        return f"{link[0]}.md"

    # GitHub chooses a screenshot by the system's theme. The site has a switch of its own.
    themed = r"![\3](\2){.only-light} ![\3](\1){.only-dark}"
    return _PICTURE.sub(themed, _LINK.sub(retarget, _read(path)))


def _chapter(path: Path, diagrams: Path) -> NotebookNode:
    """A worked lesson for someone who only reads: answers folded, and widgets as their stills."""
    notebook, plain = nbformat.read(path, as_version=4), without_outputs(path)
    for cell, supplied in zip(notebook.cells, plain.cells, strict=True):
        cell.source = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", supplied.source).rstrip()
        for name, forms in cell.pop("attachments", {}).items():
            store(diagrams / name, base64.b64decode(forms["image/png"]))
            cell.source = cell.source.replace(f"attachment:{name}", f"diagrams/{path.stem}/{name}")
        if is_answer(cell) and cell.cell_type == "code":
            cell.metadata.tags = ["hide-input"]
        elif is_answer(cell):
            summary = "<summary>Show a model answer</summary>"
            cell.source = f"<details>{summary}\n\n{cell.source}\n\n</details>"
        elif cell.source == "ml.progress()":  # It would show the progress of nobody.
            cell.metadata.tags = ["remove-cell"]
        for output in cell.get("outputs", []):
            forms = output.get("data", {})
            for kind in [kind for kind in forms if kind.startswith("application/")]:
                del forms[kind]
    return notebook


def _reference(module: str) -> Iterator[str]:
    yield f"{module}\n{'=' * len(module)}"
    # A name at the top of the package is described there, and nowhere else.
    elsewhere = ["plots", "widgets"] if module == "mnistlab" else ml.__all__
    yield (f".. automodule:: {module}\n   :members:\n   :exclude-members: {', '.join(elsewhere)}\n")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
