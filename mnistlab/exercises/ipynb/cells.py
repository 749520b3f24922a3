"""The kinds of cell in an nbgrader notebook, and reading a notebook that may be damaged."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mnistlab.errors import DataError

if TYPE_CHECKING:  # Importing nbformat takes seconds, which recall and progress need not spend.
    from nbformat import NotebookNode


def grade_id(cell: NotebookNode) -> str:
    """nbgrader's name for a cell, or "" for an ordinary one."""
    return str(_role(cell).get("grade_id", ""))


def is_answer(cell: NotebookNode) -> bool:
    """Whether the student is meant to fill this cell in."""
    return bool(_role(cell).get("solution"))


def is_test(cell: NotebookNode) -> bool:
    """Whether this cell earns its points by running without an error."""
    return cell.cell_type == "code" and bool(_role(cell).get("grade")) and not is_answer(cell)


def is_written(cell: NotebookNode) -> bool:
    """Whether this cell's points are for the teacher to give."""
    return bool(_role(cell).get("task") or (_role(cell).get("grade") and is_answer(cell)))


def _role(cell: NotebookNode) -> dict[str, Any]:
    role: dict[str, Any] = cell.metadata.get("nbgrader", {})
    return role


@dataclass(frozen=True)
class SubmittedCell:
    """All that is taken from a student's cell. Its outputs, points and tags are not trusted."""

    kind: str
    source: str
    cell_id: str = ""
    grade_id: str = ""


def read_cells(content: bytes) -> list[SubmittedCell]:
    """The cells of a submitted notebook, overlooking any damage that spares their text."""
    try:
        return [_submitted(cell) for cell in json.loads(content)["cells"]]
    except (ValueError, RecursionError) as error:
        reason = f"it is not valid JSON ({error})" if content else "it is empty"
    except (KeyError, TypeError, AttributeError):
        reason = "it is JSON, but holds no list of notebook cells"
    raise DataError(f"The file cannot be read as a notebook: {reason}.")


def _submitted(cell: dict[str, Any]) -> SubmittedCell:
    metadata = cell.get("metadata")
    role = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return SubmittedCell(
        kind=cell["cell_type"] if cell["cell_type"] in ("code", "markdown") else "raw",
        source=encodable("".join(cell["source"])).replace("\r\n", "\n"),
        cell_id=str(cell.get("id", "")),
        grade_id=str(role.get("grade_id", "")) if isinstance(role, dict) else "",
    )


def encodable(text: str) -> str:
    """`text` without the lone surrogates that JSON and file names allow, and UTF-8 does not."""
    return text.encode("utf-8", errors="replace").decode("utf-8")
