"""Grading: repair and run each notebook that is new, or whose tests have changed.

Other processes do the work, a pair for each core. Threads only wait for them, and the gradebook
is written from the main thread alone, one finished submission at a time.
"""

import threading
import warnings
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial

from tqdm import tqdm

from mnistlab.backend.cores import usable_cores
from mnistlab.classroom.course.ledger import (
    FAILED,
    GRADED,
    KERNEL_DIED,
    TIMED_OUT,
    WAITING,
    HandIn,
    NotGraded,
    Paper,
    digest,
    hand_ins,
)
from mnistlab.classroom.course.lesson import Lesson
from mnistlab.classroom.course.master import Repaired
from mnistlab.classroom.marking.intake import put_back
from mnistlab.classroom.marking.marks import Marked, enter
from mnistlab.classroom.marking.rehearsal import faults_of, has_only_usual_tests, require_judgeable
from mnistlab.classroom.quiz.papers import mark_paper
from mnistlab.classroom.running.confinement import why_unavailable
from mnistlab.classroom.running.run import Setting, run_steps
from mnistlab.classroom.running.run_plan import steps_to_run
from mnistlab.errors import SettingError
from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.reader import read_notebook

# For a notebook, beyond what its projects are promised for their training, which runs twice.
TIME_LIMIT = 60


class Grader:
    """One run over a lesson. `changed` gets each student whose total moves, from and to."""

    def __init__(self, lesson: Lesson, time_limit: float | None = None) -> None:
        if time_limit is None:
            projects = [it for it in all_exercises().values() if it.lesson == lesson.name]
            time_limit = TIME_LIMIT + 2 * sum(project.seconds or 0 for project in projects)
        self.lesson, self.time_limit, self.files = lesson, time_limit, lesson.files()
        self.changed: dict[str, tuple[float | None, float | None]] = {}

    def due(self, again: Collection[str] = ()) -> list[HandIn]:
        """The hand-ins that need running, and those of the students in `again`."""
        gradebook = self.lesson.gradebook
        students = {student.id for student in gradebook.students}
        entered = {it.student_id for it in gradebook.assignment_submissions(self.lesson.name)}
        return [
            hand_in
            for student, hand_in in sorted(hand_ins(gradebook, self.lesson.name).items())
            if hand_in.notebook and student in students
            if student in again or student not in entered or not self._is_done(hand_in)
        ]

    def _is_done(self, hand_in: HandIn) -> bool:
        copy = self.lesson.course.notebook("autograded", self.lesson.name, hand_in.student)
        marked = hand_in.marked_notebook, hand_in.tests
        if marked != (hand_in.notebook, self.lesson.tests) or not copy.is_file():
            return False
        if hand_in.status == TIMED_OUT:
            return hand_in.time_limit >= self.time_limit
        return hand_in.status in (GRADED, KERNEL_DIED)

    def setting(self, unconfined: bool) -> Setting:
        """Where the notebooks are to run. Raises an error if that would not be safe."""
        course = self.lesson.course
        given = course.supporting_files(self.lesson.name, "release")
        if not (unconfined or self.lesson.is_quiz) and (reason := why_unavailable(course.root)):
            raise SettingError(
                f"Nothing was graded, because students' code cannot be confined here. {reason} To "
                "let their code read and change all that you can, pass --unconfined."
            )
        return Setting(self.files, given, None if unconfined else course.root)

    def run(self, queue: list[HandIn], setting: Setting, workers: int | None = None) -> None:
        """Work through the queue, saving each result as it comes."""
        stop, lesson = threading.Event(), self.lesson
        # An earlier version may have released it, and then nobody has tried its tests in this way.
        if queue and (self.files or not has_only_usual_tests(lesson.solved)):
            faults = faults_of(lesson.solved, setting, lesson.master.released)
            require_judgeable(lesson.solved, setting, faults)
        with ThreadPoolExecutor(workers or usable_cores()) as pool:
            try:
                running = {}
                for hand_in in queue:
                    if repaired := self._repaired(hand_in):
                        job = pool.submit(self._job(hand_in, repaired, setting, stop))
                        running[job] = hand_in, repaired
                finished = as_completed(running)
                for job in tqdm(finished, "Grading", len(running), unit=" notebooks", disable=None):
                    self._conclude(*running[job], job)
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)

    def _job(
        self, hand_in: HandIn, repaired: Repaired, setting: Setting, stop: threading.Event
    ) -> Callable[[], list[str]]:
        lesson, notebook = self.lesson, repaired.notebook
        if lesson.is_quiz:
            paper = lesson.gradebook.db.get(Paper, (lesson.name, hand_in.student))
            return partial(mark_paper, notebook, *((paper.code, paper.items) if paper else ()))
        cells = lesson.solved.cells, lesson.master.released.cells
        steps = steps_to_run(notebook.cells, repaired.added, *cells)
        return partial(run_steps, steps, setting, self._limit(hand_in), stop)

    def _limit(self, hand_in: HandIn) -> float:
        """A notebook that was given longer before it earned its marks is given as long again."""
        return max(self.time_limit, hand_in.time_limit if hand_in.status == GRADED else 0)

    def _repaired(self, hand_in: HandIn) -> Repaired | None:
        path = self.lesson.course.notebook("submitted", self.lesson.name, hand_in.student)
        if path.is_file() and digest(content := path.read_bytes()) == hand_in.notebook:
            return self.lesson.master.repair(read_notebook(content).cells)
        warnings.warn(f"{path} is lost or damaged. Grade the batch that it came in.", stacklevel=1)
        return None

    def _conclude(self, hand_in: HandIn, repaired: Repaired, job: Future[list[str]]) -> None:
        status = GRADED
        try:
            notes = job.result()
            marked = Marked(repaired.notebook, ran=True)
        except NotGraded as refusal:
            status, notes = refusal.status, [str(refusal)]
        except Exception as error:  # The outputs come from a student's code, so expect anything.
            status, notes = FAILED, [repr(error)[:500]]
        if status != GRADED:
            if (hand_in.status, hand_in.tests) == (GRADED, self.lesson.tests):
                message = f"{hand_in.student} keeps their marks, though this run failed. {notes[0]}"
                warnings.warn(message, stacklevel=1)
                return
            if status != WAITING and put_back(self.lesson, hand_in, notes[0]):
                message = f"{hand_in.student} keeps their earlier notebook and marks. {notes[0]}"
                warnings.warn(message, stacklevel=1)
                return
            marked = Marked(repaired.notebook, ran=False)
        before = self._total(hand_in)
        hand_in.time_limit = self._limit(hand_in)
        enter(self.lesson, hand_in, marked, status, notes + repaired.notes)
        if before is not None and before != (after := self._total(hand_in)):
            self.changed[hand_in.student] = before, after

    def _total(self, hand_in: HandIn) -> float | None:
        """The points in the gradebook, written ones included, or None if no test has a score."""
        if not hand_in.marked_notebook:
            return None
        name = self.lesson.name
        self.lesson.gradebook.update_or_create_submission(name, hand_in.student)
        grades = self.lesson.gradebook.find_submission_notebook(name, name, hand_in.student).grades
        if all(grade.auto_score is None for grade in grades):
            return None
        return float(sum(grade.score for grade in grades))
