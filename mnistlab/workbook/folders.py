"""Which folder a learner means when they name none."""

from pathlib import Path

from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.saved import copies_of

DEFAULT = Path("mnistlab-lessons")


def usual_folder() -> Path:
    """This folder if it holds lessons, or else mnistlab-lessons. If both do, the one more used."""
    return max([DEFAULT, Path()], key=_use_of)


def _use_of(folder: Path) -> tuple[int, int]:
    """How many answers have been begun in a folder, and how many student copies it holds."""
    copies = [it for lesson in lessons() for it in copies_of(folder, lesson) if not it.is_worked]
    return sum(it.has_begun(name) for it in copies for name in it.exercises), len(copies)
