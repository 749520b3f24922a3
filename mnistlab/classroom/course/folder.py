"""An nbgrader course on disk: making one, and finding things in it."""

import glob
import os
import re
import shutil
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import nbformat
from nbformat import NotebookNode
from traitlets.config import PyFileConfigLoader

from mnistlab._files import write_text
from mnistlab._folders import make_folder, store
from mnistlab.errors import FileError, SettingError
from mnistlab.exercises.ipynb.worked import lessons, match_lesson
from mnistlab.workbook import copies

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

CONFIGURATION_FILE = "nbgrader_config.py"

_CONFIGURATION = '''\
"""nbgrader's settings for this course. Run nbgrader's commands from this folder."""

from pathlib import Path

c = get_config()
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "mnistlab"

# Where nbgrader itself runs a notebook, training can outlast its usual 30 seconds.
c.Execute.timeout = 600
'''

PLUG_IN_SETTINGS = """
# `nbgrader autograde` marks a lesson as `mnistlab course grade` does, so that the two agree.
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = ["mnistlab.classroom.plugins.GradeLesson"]

# `nbgrader generate_assignment` keeps the solutions of your own exercises from the students too.
c.GenerateAssignment.post_convert_hook = "mnistlab.classroom.plugins.withhold_solutions"
"""

# Naming the exercise stops `softmax = linear` from passing as `linear`.
_CHECK = r"""### BEGIN HIDDEN TESTS
\1 = globals().get("\1")  # An answer with a syntax error defines nothing.
### END HIDDEN TESTS
\1 = ml.checked(\1, "\1")"""


class Course:
    """A course's folders and gradebook, wherever its nbgrader_config.py puts them."""

    def __init__(self, folder: Path) -> None:
        from nbgrader.coursedir import CourseDirectory

        self.root = folder.resolve()
        settings = self.root / CONFIGURATION_FILE
        if not settings.is_file():
            raise FileError(
                f"{folder} is not a course: it has no {CONFIGURATION_FILE}. "
                "Make one with `mnistlab course init`."
            )
        if str(self.root) not in sys.path:
            sys.path.append(str(self.root))  # As under nbgrader, a plug-in may be a module here.
        try:
            self.config = PyFileConfigLoader(str(settings)).load_config()
        except Exception as error:  # It is the teacher's Python, and may raise anything.
            raise SettingError(f"{settings} failed: {type(error).__name__}: {error}") from None
        self.config.CourseDirectory.root = str(self.root)
        self.layout = CourseDirectory(config=self.config)

    def lessons(self) -> list[str]:
        """The names of the lessons, including any that the teacher has added."""
        folders = (self.root / self.layout.source_directory).glob("*")
        return sorted(path.name for path in folders if self.notebook("source", path.name).is_file())

    def find_lesson(self, wanted: str) -> str:
        """The lesson that a number or a name stands for."""
        return match_lesson(wanted, self.lessons())

    def notebook(self, step: str, lesson: str, student: str = ".") -> Path:
        """A lesson's place at one of nbgrader's steps: source, release, submitted, autograded."""
        folder = self.layout.format_path(getattr(self.layout, f"{step}_directory"), student, lesson)
        return Path(folder, f"{lesson}.ipynb")

    def supporting_files(self, lesson: str, step: str = "source") -> dict[Path, bytes]:
        """Whatever the teacher keeps beside a lesson, such as data or a module of exercises."""
        from nbgrader.utils import find_all_files

        folder = self.notebook(step, lesson).parent
        found = map(Path, sorted(find_all_files(str(folder), [*self.layout.ignore, "*.ipynb"])))
        return {path.relative_to(folder): path.read_bytes() for path in found}

    def reports(self, lesson: str) -> Path:
        """The folder for a lesson's grade sheet, feedback and class report."""
        return self.root / "reports" / lesson

    def resources(self, lesson: str, student: str = ".") -> dict[str, dict[str, str]]:
        """What nbgrader's preprocessors need in order to find a notebook in the gradebook."""
        names = {"assignment": lesson, "notebook": lesson, "student": student}
        return {"nbgrader": {**names, "db_url": self.layout.db_url}}

    @contextmanager
    def gradebook(self) -> Iterator["Gradebook"]:
        """nbgrader's database of marks."""
        from nbgrader.api import Gradebook
        from sqlalchemy.exc import DatabaseError, SAWarning

        from mnistlab.classroom.course.ledger import Table

        # nbgrader runs this program to make a gradebook, and the environment may not be active.
        if not shutil.which("alembic"):
            os.environ["PATH"] = os.pathsep.join(
                [*os.get_exec_path(), sysconfig.get_path("scripts")]
            )
        try:
            with (
                # nbgrader's own queries set these off, and a teacher can do nothing about them.
                warnings.catch_warnings(action="ignore", category=SAWarning),
                Gradebook(self.layout.db_url, self.layout.course_id) as gradebook,
            ):
                Table.metadata.create_all(gradebook.engine)
                yield gradebook
        except DatabaseError as error:
            raise FileError(f"Cannot use the gradebook in {self.root}: {error.orig}.") from None


def create(folder: Path, unit: Iterable[str]) -> Course:
    """Give `folder` the settings and the lessons that it lacks. Nothing there is replaced."""
    if glob.has_magic(str(folder.resolve())):
        raise SettingError(f"nbgrader cannot work in {folder.resolve()}: it has [, * or ? in it.")
    make_folder(folder)
    if not os.path.lexists(folder / CONFIGURATION_FILE):
        write_text(folder / CONFIGURATION_FILE, _CONFIGURATION + PLUG_IN_SETTINGS)
    course = Course(folder)
    for lesson in unit:
        if not os.path.lexists(source := course.notebook("source", lesson)):
            store(source, nbformat.writes(source_copy(lessons()[lesson])).encode())
    return course


def source_copy(worked: Path) -> NotebookNode:
    """A lesson as the teacher keeps it: with solutions, and with checks that are fit to mark by."""
    notebook = copies.without_outputs(worked)
    for cell in notebook.cells:
        if cell.cell_type == "code" and "nbgrader" in cell.metadata:
            cell.source = re.sub(r"\A(\w+) = ml\.checked\(\1\)$", _CHECK, cell.source)
    return notebook
