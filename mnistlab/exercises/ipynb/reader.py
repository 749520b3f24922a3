"""Reading a notebook, and overlooking any damage that spares the text of its cells."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mnistlab._files import open_file
from mnistlab.errors import DataError

if TYPE_CHECKING:
    from nbformat import NotebookNode


@dataclass(frozen=True)
class Cell:
    """A cell's text and its names. `stored` is the rest, in which a student may put anything."""

    kind: str
    source: str
    cell_id: str = ""
    grade_id: str = ""
    is_answer: bool = False
    stored: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Notebook:
    """A notebook's file: its bytes, the JSON that they hold, and its cells."""

    name: str
    content: bytes
    stored: dict[str, Any]
    cells: list[Cell]

    def editable(self) -> "NotebookNode":
        """The notebook as nbformat and nbgrader work on it."""
        import nbformat  # This takes seconds, which recall and progress need not spend.

        try:
            notebook: NotebookNode = nbformat.v4.to_notebook(self.stored)
        except (AttributeError, TypeError) as error:
            raise DataError(f"{self.name} is a damaged notebook: {error!r}.") from None
        return notebook


def read_notebook(source: Path | bytes) -> Notebook:
    """Read a file or its bytes. Raises FileError or DataError if that is no notebook."""
    if isinstance(source, bytes):
        name, content = "The file", source
    else:
        with open_file(source) as file:
            name, content = str(source), file.read()
    try:
        stored = json.loads(content)
        return Notebook(name, content, stored, [as_cell(cell) for cell in stored["cells"]])
    except (ValueError, RecursionError) as error:
        reason = f"it is not valid JSON ({error})" if content else "it is empty"
    except (KeyError, TypeError, AttributeError):
        reason = "it is JSON, but holds no list of notebook cells"
    raise DataError(f"{name} cannot be read as a notebook: {reason}.")


def as_cell(stored: dict[str, Any]) -> Cell:
    """One cell, from its JSON or from nbformat."""
    metadata = stored.get("metadata")
    role = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    role = role if isinstance(role, dict) else {}
    return Cell(
        kind=stored["cell_type"] if stored["cell_type"] in ("code", "markdown") else "raw",
        source=encodable("".join(stored["source"])).replace("\r\n", "\n"),
        cell_id=str(stored.get("id", "")),
        grade_id=str(role.get("grade_id", "")),
        is_answer=bool(role.get("grade_id") and role.get("solution")),
        stored=stored,
    )


def encodable(text: str) -> str:
    """`text` without the lone surrogates that JSON and file names allow, and UTF-8 does not."""
    return text.encode("utf-8", errors="replace").decode("utf-8")
