"""The kinds of cell in an nbgrader notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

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


def new_cell(kind: str, source: str = "") -> NotebookNode:
    """An ordinary cell of the kind "code", "markdown" or "raw"."""
    import nbformat

    cell: NotebookNode = getattr(nbformat.v4, f"new_{kind}_cell")(source)
    return cell
