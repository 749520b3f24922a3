"""What makes nbgrader's own commands agree with mnistlab's.

Each course's nbgrader_config.py names these, so they must keep their names and their place.
"""

import warnings
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import Autograde
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool

from mnistlab._folders import store
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.marking.grader import Grader
from mnistlab.classroom.marking.intake import Intake
from mnistlab.classroom.migration import open_course
from mnistlab.classroom.release.private_modules import private_files, students_copies
from mnistlab.classroom.roster.lateness import assign_penalties
from mnistlab.errors import DataError, SettingError
from mnistlab.exercises.ipynb.reader import read_notebook


class GradeLesson(NbGraderPreprocessor):
    """Grade a lesson in mnistlab's way, and, if that is allowed, any other in nbgrader's own."""

    unconfined = Bool(help="Let students' code read and change all that you can.").tag(config=True)

    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        names = resources["nbgrader"]
        name, student = names["assignment"], names["student"]
        course = open_course(Path(self.config.CourseDirectory.get("root", ".")))
        if names["notebook"] != name:
            if not self.unconfined:
                raise SettingError(
                    f"{names['notebook']} is not named after its folder, {name}, so nbgrader would "
                    "run it with your rights. Rename it, or set c.GradeLesson.unconfined = True."
                )
            usual = Autograde.sanitize_preprocessors, Autograde.autograde_preprocessors
            for step in (step for steps in usual for step in steps.default()):
                notebook, resources = step(parent=self)(notebook, resources)
            return notebook, resources

        # nbgrader has just put the notebook there as it was handed in, with the student's outputs.
        (path := course.notebook("autograded", name, student)).unlink(missing_ok=True)
        with course.gradebook() as gradebook:
            lesson = Lesson(course, gradebook, name)
            grader = Grader(lesson)
            setting = grader.setting(self.unconfined)
            Intake(lesson).take_submitted(only=student)
            grader.run([it for it in grader.due() if it.student == student], setting)
            assign_penalties(lesson)
        if not path.is_file():
            raise DataError(f"{student} was not graded. `mnistlab course grade` will say why.")
        return read_notebook(path).editable(), resources


def withhold_solutions(notebooks: list[str], **details: str) -> None:
    """Replace the private modules that `nbgrader generate_assignment` has just copied whole."""
    course, lesson = Course(Path.cwd()), Path(notebooks[0]).parent.name
    files, folder = course.supporting_files(lesson), course.notebook("release", lesson).parent
    for name in private_files(files):
        (folder / name).unlink(missing_ok=True)
    try:
        for name, content in (files | students_copies(files)).items():
            store(folder / name, content)
    except DataError as refusal:  # nbgrader would pass over it in silence.
        warnings.warn(f"The release lacks its exercises. {refusal}", stacklevel=1)
