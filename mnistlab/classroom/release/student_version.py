"""Releasing a lesson with nbgrader, even after marking has begun.

`nbgrader generate_assignment --force` deletes the old release before it knows that the new one
works, and refuses a new cell once anyone has been graded. This does neither.
"""

import copy
import io
import logging
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, Gradebook, Notebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from mnistlab._folders import store
from mnistlab.classroom.course.folder import Course, source_copy
from mnistlab.classroom.course.ledger import Release
from mnistlab.classroom.course.lesson import file_digests, find_recorded, with_text_of
from mnistlab.classroom.marking.rehearsal import faults_of, require_judgeable
from mnistlab.classroom.release.private_modules import students_copies
from mnistlab.classroom.release.slips import require_only_imported, warn_of_tests_that_cannot_fail
from mnistlab.classroom.running.confinement import why_unavailable
from mnistlab.classroom.running.run import Files, Setting
from mnistlab.errors import DataError, MnistlabError
from mnistlab.exercises.ipynb.cells import grade_id, is_answer
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.colab import Origin, for_colab


def release_missing(course: Course, names: list[str], colab: Origin | None) -> list[str]:
    """Release each of these that has no release yet, and return their names."""
    missing = [name for name in names if not course.notebook("release", name).exists()]
    for lesson in missing:
        release(course, lesson, try_first=not _is_as_shipped(course, lesson), colab=colab)
    return missing


def _is_as_shipped(course: Course, lesson: str) -> bool:
    """mnistlab's own tests cover such a lesson, which saves `init` a trial of each."""
    source = read_notebook(course.notebook("source", lesson)).editable()
    return lesson in lessons() and source.cells == source_copy(lessons()[lesson]).cells


def last_origin(course: Course, lesson: str) -> Origin | None:
    """Where the lesson's release installs mnistlab from, if that release is for Colab."""
    with suppress(MnistlabError):
        metadata = read_notebook(course.notebook("release", lesson)).editable().metadata
        if source := metadata.get("mnistlab", {}).get("install_from"):
            return Origin(source)
    return None


def release(
    course: Course, lesson: str, try_first: bool = True, colab: Origin | None = None
) -> Path:
    """Make the students' copy of a lesson from its source, and record its tests."""
    source = read_notebook(course.notebook("source", lesson)).editable()
    target, files = course.notebook("release", lesson), course.supporting_files(lesson)
    stand_ins = students_copies(files)
    with course.gradebook() as gradebook:
        recorded = find_recorded(gradebook, lesson)
        if recorded or try_first or stand_ins:
            draft = _generate(course, lesson, rehearsal=True)[Path(target.name)]
            released = read_notebook(draft).editable()
            for module in stand_ins:
                require_only_imported(released, module)
            if try_first:
                _rehearse(course, source, released, files, stand_ins)
        if recorded and recorded.submissions:
            _make_room(gradebook, recorded, source)
        made = _generate(course, lesson, rehearsal=False) | stand_ins
        if colab:
            plain = read_notebook(made[Path(target.name)]).editable()
            made[Path(target.name)] = nbformat.writes(for_colab(lesson, plain, colab)).encode()
            colab.put_wheel_in(course.root / course.layout.release_directory)
        for name, content in made.items():
            store(target.parent / name, content)
        gradebook.db.merge(Release(lesson, file_digests(files)))
        gradebook.db.commit()
    _warn_of_leftovers(course, lesson, files)
    warn_of_tests_that_cannot_fail(source)
    return target


def _rehearse(
    course: Course, source: NotebookNode, released: NotebookNode, files: Files, stand_ins: Files
) -> None:
    """Refuse a lesson whose solutions would not pass in grading, or in a student's notebook."""
    solved, given = with_text_of(source, released, grade_id), files | stand_ins
    setting = Setting(files, given, None if why_unavailable(course.root) else course.root)
    require_judgeable(solved, setting, faults := faults_of(solved, setting, released))
    tests = "the tests"
    if stand_ins and not faults:
        answered, tests = (
            with_text_of(source, released, is_answer),
            "the students' copy of the checks",
        )
        faults = faults_of(answered, Setting(given, given, None), None)
    if faults:
        refusal = f"Nothing was released, because your own solutions fail {tests}."
        raise DataError("\n".join([refusal, *faults.values()]))


def _warn_of_leftovers(course: Course, lesson: str, files: dict[Path, bytes]) -> None:
    folder = course.notebook("release", lesson).parent
    for name in course.supporting_files(lesson, "release").keys() - files.keys():
        warnings.warn(
            f"{folder / name} is not in the source. Should students get it?", stacklevel=1
        )
    for other in course.lessons():
        theirs = course.supporting_files(other) if files and other != lesson else {}
        for name in (name for name in files if theirs.get(name, files[name]) != files[name]):
            warnings.warn(
                f"{other} has a different {name}. Students keep all their lessons in one folder, "
                "so give each file a name of its own.",
                stacklevel=1,
            )


def _generate(course: Course, lesson: str, rehearsal: bool) -> dict[Path, bytes]:
    """The files of a release. A rehearsal finds faults without touching the gradebook."""
    config = copy.deepcopy(course.config)
    config.SaveCells.enabled = not rehearsal
    if (
        config.GenerateAssignment.get("post_convert_hook")
        == "mnistlab.classroom.plugins.withhold_solutions"
    ):
        config.GenerateAssignment.post_convert_hook = None  # `release` does that itself.
    log, messages = logging.Logger("release", logging.ERROR), io.StringIO()
    log.addHandler(logging.StreamHandler(messages))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        layout = CourseDirectory(config=config, assignment_id=lesson, release_directory=scratch)
        try:
            GenerateAssignment(layout, config=config, log=log, no_database=rehearsal).start()
        except NbGraderException as error:
            raise DataError(
                f"nbgrader cannot release {course.notebook('source', lesson)}: "
                f"{_first_error(messages.getvalue()) or error}"
            ) from None
        folder = Path(layout.format_path(scratch, ".", lesson))
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder): path.read_bytes() for path in files}


def _first_error(log: str) -> str:
    """The message at the foot of the first traceback. nbgrader's own exception omits it."""
    _, _, traceback = log.partition("Traceback (most recent call last):\n")
    last = next((line for line in traceback.splitlines() if not line.startswith(" ")), "")
    return last.partition(": ")[2]


def _make_room(gradebook: Gradebook, recorded: Notebook, source: NotebookNode) -> None:
    """Enter the source's new cells in the gradebook, with an empty mark for each submission."""
    cells = {
        grade_id(cell): cell
        for cell in source.cells
        if is_grade(cell) or is_solution(cell) or is_locked(cell) or is_task(cell)
    }
    known = {cell.name for cell in recorded.source_cells}
    if lost := sorted(known - cells.keys()):
        raise DataError(
            f"{recorded.name} has been graded, and marks could be lost with these cells: "
            f"{', '.join(lost)}. Put them back; a cell that should not count can have 0 points."
        )
    for name, cell in cells.items():
        if name in known:
            continue
        place = name, recorded.name, recorded.name
        gradebook.add_source_cell(*place, cell_type=cell.cell_type)
        rows = []
        if is_grade(cell) or is_task(cell):
            add = gradebook.add_task_cell if is_task(cell) else gradebook.add_grade_cell
            marked = add(*place, max_score=cell.metadata.nbgrader.points, cell_type=cell.cell_type)
            rows += [(Grade, marked.id), *([(Comment, marked.id)] if is_task(cell) else [])]
        if is_solution(cell):
            rows.append((Comment, gradebook.add_solution_cell(*place).id))
        for submission in recorded.submissions:
            for table, cell_id in rows:
                gradebook.db.add(table(cell_id=cell_id, notebook=submission))
        gradebook.db.commit()
