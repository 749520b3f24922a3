"""The notebooks in a learner's folder, as they were last saved. Nothing here runs their code."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mnistlab._files import open_file
from mnistlab.errors import MnistlabError
from mnistlab.exercises.ipynb.cells import SubmittedCell, read_cells
from mnistlab.workbook.editions import Edition, fingerprint, first_edition

# A teacher's release has no fingerprints, so its gaps are known by their look.
_GAP = re.compile(r'(:|""")\s*# YOUR CODE HERE\s*raise NotImplementedError\(\)\s*\Z')


@dataclass(frozen=True)
class SavedNotebook:
    """One copy of a lesson. `stored` holds the same cells as they stand in the file."""

    path: Path
    lesson: str
    content: bytes
    saved_at: float
    cells: list[SubmittedCell]
    stored: list[dict[str, Any]]
    edition: Edition

    @classmethod
    def read(cls, path: Path, lesson: str) -> "SavedNotebook":
        """Raise FileError or DataError if the file cannot be read as a notebook."""
        with open_file(path) as file:
            content = file.read()
        cells, notebook = read_cells(content), json.loads(content)
        match notebook:
            case {"metadata": {"mnistlab": {"edition": dict(listed)}}}:
                edition = {cell_id: str(text) for cell_id, text in listed.items()}
            case _:
                edition = first_edition(lesson)
        return cls(path, lesson, content, path.stat().st_mtime, cells, notebook["cells"], edition)

    @property
    def exercises(self) -> list[str]:
        """The names of the cells that are meant for answers in code."""
        answers = (cell for position, cell in enumerate(self.cells) if self.is_answer(position))
        return [cell.grade_id for cell in answers if cell.kind == "code"]

    @property
    def is_worked(self) -> bool:
        """Whether this is a worked lesson, whatever its file is called."""
        # The written answers count too, since a learner may have pasted in a worked function.
        answers = [cell.source for n, cell in enumerate(self.cells) if self.is_answer(n)]
        return bool(answers) and all("### BEGIN SOLUTION" in source for source in answers)

    @property
    def is_teachers(self) -> bool:
        """Whether nbgrader released this copy."""
        for cell in self.stored:
            match cell:
                case {"metadata": {"nbgrader": {"checksum": _}}}:
                    return True
        return False

    @property
    def last_run(self) -> int | None:
        """The position of the furthest cell that has been run."""
        run = [position for position, cell in enumerate(self.stored) if cell.get("execution_count")]
        return max(run, default=None)

    def is_answer(self, position: int) -> bool:
        """Whether the learner is meant to fill this cell in, with code or with words."""
        has_role = bool(self.cells[position].grade_id)
        return has_role and bool(self.stored[position]["metadata"]["nbgrader"].get("solution"))

    def position_of(self, exercise: str) -> int | None:
        """The cell that is meant for an exercise's answer, or failing that, one that holds it."""
        positions = self._answering(exercise)
        meant = [position for position in positions if self.cells[position].grade_id == exercise]
        return next(iter(meant or positions), None)

    def has_begun(self, exercise: str) -> bool:
        """Whether anything has been written for an exercise, right or wrong."""
        sources = [self.cells[position].source for position in self._answering(exercise)]
        return any(
            fingerprint(source) not in self.edition.values() and not _GAP.search(source)
            for source in sources
        )

    def _answering(self, exercise: str) -> list[int]:
        name = re.escape(exercise)
        defines = re.compile(rf"^(def {name}\b|{name} *= *lambda\b)", re.MULTILINE)
        return [
            position
            for position, cell in enumerate(self.cells)
            if cell.grade_id == exercise or (cell.kind == "code" and defines.search(cell.source))
        ]


def paths_of(folder: Path, lesson: str) -> list[Path]:
    """The files named after a lesson, the first copy before the others. None is a solved one."""
    paths = [path for path in folder.glob(f"{lesson}*.ipynb") if "-solved" not in path.name]
    return sorted(paths, key=lambda path: path.stem)


def copies_of(folder: Path, lesson: str) -> list[SavedNotebook]:
    """Those of a lesson's files that can be read."""
    copies = []
    for path in paths_of(folder, lesson):
        with suppress(MnistlabError):
            copies.append(SavedNotebook.read(path, lesson))
    return copies
