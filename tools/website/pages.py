"""The pages that Sphinx reads. They lie as they do in the checkout, so the same links work."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

import mnistlab as ml
from mnistlab._folders import store
from mnistlab.exercises.ipynb.cells import is_answer, new_cell
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.copies import without_outputs
from tools.fetching import ROOT
from tools.lite.site import FOLDER, address_of
from tools.website.front import front_page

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
_START = ["docs/browser", "docs/install"]
_RELEASE = f"../downloads/mnistlab-{ml.__version__}"
_DOWNLOADS = f"""\
<p><a class="open-in-lab" href="{_RELEASE}-py3-none-any.whl" download>Download mnistlab</a></p>
<p>Also here are <a href="{_RELEASE}.tar.gz" download>mnistlab's source</a>, with its tests, and
<a href="../{FOLDER}/python/mnist-files.zip" download>the folder mnist-files</a>, as a zip, for a
program that you saved in the browser. You need neither to install the course.</p>"""
_INVITATION = """\
<p><a class="open-in-lab" href="../{link}">Open this lesson in the lab</a></p>

This page is for reading, and shows what each cell gives. In the lab you can run the cells, write
the exercises and draw."""
# A sentence, or a row of a table, that tells the reader to press keys that do nothing on a page.
_KEYS = re.compile(r"^\|.*Shift\+Enter.*\n| ?[^.\n]*Shift\+Enter[^.\n]*\.", re.M)
_PICTURE = re.compile(r'<picture>.*?srcset="(.*?)".*?src="(.*?)" alt="(.*?)".*?</picture>', re.S)
_LINK = re.compile(r"(?<=\]\()(?!https?:|#)[^)#]+")


def write_pages(folder: Path) -> None:
    """Put every page in `folder`, with the files that they show."""
    manual = re.findall(r"^\| \[.*?\]\((docs/[\w-]+)\.md\)", _read(ROOT / "README.md"), re.M)
    contents = {
        "Start": ["overview", *_START],
        "Lessons": [f"notebooks/{lesson}" for lesson in lessons()],
        "Manual": [page for page in manual if page not in _START],
        "Reference": [f"reference/{module}" for module in MODULES],
    }
    trees = [
        "\n".join(["```{toctree}", ":hidden:", f":caption: {title}", *pages, "```"])
        for title, pages in contents.items()
    ]
    store(folder / "index.md", "\n\n".join([front_page(), *trees]).encode())
    overview = _page(ROOT / "README.md", folder).replace("# mnistlab", "# Overview", 1)
    store(folder / "overview.md", overview.encode())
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
            return "../overview.md"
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
    text = _PICTURE.sub(themed, _LINK.sub(retarget, _read(path)))
    return re.sub(r"(?s)<!-- downloads -->.*<!-- end of downloads -->", _DOWNLOADS, text)


def _chapter(path: Path, diagrams: Path) -> NotebookNode:
    """A worked lesson for someone who only reads: answers folded, and widgets as their stills."""
    cells: list[NotebookNode] = []
    notebook, plain = nbformat.read(path, as_version=4), without_outputs(path)
    for cell, supplied in zip(notebook.cells, plain.cells, strict=True):
        cell.source = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", supplied.source).rstrip()
        cell.source = _KEYS.sub("", cell.source)
        for name, forms in cell.pop("attachments", {}).items():
            store(diagrams / name, base64.b64decode(forms["image/png"]))
            cell.source = cell.source.replace(f"attachment:{name}", f"diagrams/{path.stem}/{name}")
        if is_answer(cell) and cell.cell_type == "code":
            cell.metadata.tags = ["hide-input"]
            task = re.sub(r"(?s)### BEGIN SOLUTION.*?### END SOLUTION", "...", supplied.source)
            cells.append(new_cell("markdown", f"````python\n{task}\n````"))
        elif is_answer(cell):
            summary = "<summary>Show a model answer</summary>"
            cell.source = f"<details>{summary}\n\n{cell.source}\n\n</details>"
        elif cell.source == "ml.progress()":  # It would show the progress of nobody.
            cell.metadata.tags = ["remove-cell"]
        for output in cell.get("outputs", []):
            forms = output.get("data", {})
            for kind in [kind for kind in forms if kind.startswith("application/")]:
                del forms[kind]
        cells.append(cell)
    title, _, opening = cells[0].source.partition("\n")
    cells[0].source = "\n\n".join([title, _INVITATION.format(link=address_of(path.stem)), opening])
    notebook.cells = cells
    return notebook


def _reference(module: str) -> Iterator[str]:
    yield f"{module}\n{'=' * len(module)}"
    short = module.replace("mnistlab", "ml")
    is_at_hand = short in ("ml", "ml.plots", "ml.widgets")
    yield (
        f"After `import mnistlab as ml`, write `{short}` in place of `{module}`."
        if is_at_hand
        else f"Import these with `from {module} import NAME`."
    )
    # A name at the top of the package is described there, and nowhere else.
    elsewhere = ["plots", "widgets"] if module == "mnistlab" else ml.__all__
    yield (f".. automodule:: {module}\n   :members:\n   :exclude-members: {', '.join(elsewhere)}\n")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
