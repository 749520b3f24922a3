"""The notebooks in a learner's folder, as they were last saved. Nothing here runs their code."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mnistlab.errors import MnistlabError
from mnistlab.exercises.ipynb.code import defines
from mnistlab.exercises.ipynb.needs import Statement, needed_for, statements_among
from mnistlab.exercises.ipynb.reader import Cell, read_notebook
from mnistlab.workbook.editions import Edition, fingerprint, first_edition

# A teacher's release has no fingerprints, so its gaps are known by their look.
_GAP = re.compile(r'(:|"""|\n\n)\s*# YOUR CODE HERE\s*raise NotImplementedError\(\)\s*\Z')


@dataclass(frozen=True)
class SavedNotebook:
    """One copy of a lesson."""

    path: Path
    lesson: str
    content: bytes
    saved_at: float
    cells: list[Cell]
    edition: Edition

    @classmethod
    def read(cls, path: Path, lesson: str) -> "SavedNotebook":
        """Raise FileError or DataError if the file cannot be read as a notebook."""
        notebook = read_notebook(path)
        match notebook.stored:
            case {"metadata": {"mnistlab": {"edition": dict(listed)}}}:
                edition = {cell_id: str(text) for cell_id, text in listed.items()}
            case _:
                edition = first_edition(lesson)
        return cls(path, lesson, notebook.content, path.stat().st_mtime, notebook.cells, edition)

    @property
    def exercises(self) -> list[str]:
        """The names of the cells that are meant for answers in code."""
        return [cell.grade_id for cell in self.cells if cell.is_answer and cell.kind == "code"]

    @property
    def is_worked(self) -> bool:
        """Whether this is a worked lesson, whatever its file is called."""
        # The written answers count too, since a learner may have pasted in a worked function.
        answers = [cell.source for cell in self.cells if cell.is_answer]
        return bool(answers) and all("### BEGIN SOLUTION" in source for source in answers)

    @property
    def is_teachers(self) -> bool:
        """Whether nbgrader released this copy."""
        roles = (cell.stored["metadata"]["nbgrader"] for cell in self.cells if cell.grade_id)
        return any("checksum" in role for role in roles)

    @property
    def last_run(self) -> int | None:
        """The position of the furthest cell that has been run."""
        run = [n for n, cell in enumerate(self.cells) if cell.stored.get("execution_count")]
        return max(run, default=None)

    def needed_for(self, exercise: str) -> list[Statement]:
        """An exercise's answer, among the imports, helpers and constants that it reads."""
        return needed_for([exercise], statements_among(self.cells))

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
        return [
            position
            for position, cell in enumerate(self.cells)
            if cell.grade_id == exercise or (cell.kind == "code" and defines(cell.source, exercise))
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
