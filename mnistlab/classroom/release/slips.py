"""Slips in a lesson's source that its own solutions would not show."""

import re
import warnings
from pathlib import Path

from nbformat import NotebookNode

from mnistlab.errors import DataError
from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test
from mnistlab.exercises.ipynb.code import names_in


def warn_of_tests_that_cannot_fail(notebook: NotebookNode) -> None:
    """A test that comes after its function has been borrowed would mark the reference."""
    answer, borrowed = "", False
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        if is_answer(cell):
            answer, borrowed = grade_id(cell), False
        elif borrowed and is_test(cell) and answer in names_in(cell.source).reads:
            warnings.warn(
                f"{grade_id(cell)} comes after the cell that lends the reference {answer}, so a "
                f"wrong {answer} would earn its points. Move it above that cell.",
                stacklevel=1,
            )
        lends = rf"^{re.escape(answer)} = ml\.(checked|or_reference)\("
        borrowed = borrowed or bool(re.search(lends, cell.source, re.MULTILINE))


def require_only_imported(released: NotebookNode, module: Path) -> None:
    """Refuse a notebook that takes names from a module whose students' copy will have none."""
    name = re.escape(module.stem)
    for cell in (cell for cell in released.cells if cell.cell_type == "code"):
        if use := re.search(rf"\b{name}(\.(?!py\b)\w+| import .+| as \w+)", cell.source):
            raise DataError(
                f"The notebook has `{use[0]}`, but the students' {module} only declares exercises. "
                "Move what the notebook needs into another module."
            )
