"""Gather each lesson's table of words into docs/glossary.md.

uv run python -m tools.glossary
"""

import re
from pathlib import Path

from mnistlab._files import write_text
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons

PAGE = Path(__file__).parent.parent / "docs" / "glossary.md"
_HEAD = """\
# Glossary

The lessons use plain words where they can. This table gives the name that other books use for each,
and the lesson that introduces it. Each lesson ends with its own rows, and
`python -m tools.glossary` gathers them here.

| Our word | The usual name | Meaning | Lesson |
|---|---|---|---|
"""


def prose_of(lesson: str) -> str:
    """All of a worked lesson's text cells."""
    cells = read_notebook(lessons()[lesson]).cells
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown")


def words_in(lesson: str) -> list[str]:
    """The rows of the table under a lesson's heading "Words"."""
    section = prose_of(lesson).partition("\n## Words\n")[2].partition("\n## ")[0]
    return [line.strip() for line in section.splitlines() if line.startswith("|")][2:]


def glossary() -> str:
    """The whole page, in alphabetical order."""
    rows = [
        f"{row} [{lesson.partition('_')[0]}](../notebooks/{lesson}.ipynb) |\n"
        for lesson in lessons()
        for row in words_in(lesson)
    ]
    rows.sort(key=lambda row: re.sub(r"[^\w ]", "", row.split("|")[1]).strip().casefold())
    return _HEAD + "".join(rows)


if __name__ == "__main__":
    write_text(PAGE, glossary())
