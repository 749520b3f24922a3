"""The files that each release made.

Never make a file in tests/fixtures again: it stands for what users already have on their disks.
"""

import zipfile
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "fixtures"


def unpack(name, folder, edition="first"):
    """Put an edition's `lessons`, `docs`, `learner`, `colab` or `course` in `folder`."""
    with zipfile.ZipFile(FIXTURES / f"{edition}-edition-{name}.zip") as archive:
        archive.extractall(folder)
    return folder


def lessons_of(edition):
    """The names of an edition's lessons."""
    with zipfile.ZipFile(FIXTURES / f"{edition}-edition-lessons.zip") as archive:
        return [Path(name).stem for name in archive.namelist()]
