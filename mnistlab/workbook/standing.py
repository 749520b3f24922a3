"""How far a learner has come, and where they left off."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mnistlab.exercises.definition import all_exercises, names_in
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.workbook.saved import SavedNotebook, copies_of, paths_of
from mnistlab.workbook.verdicts import Attempt, verdicts

PASSED = "passed"
NOT_AS_SAVED = "passed here, but the saved answer does not"
NOT_JUDGED = "not judged yet"
NOT_PASSED = "not passed yet"
NOT_BEGUN = "not begun"
_STATES = {True: PASSED, None: NOT_JUDGED, False: NOT_PASSED}


@dataclass(frozen=True)
class Place:
    """A notebook, and the id of a cell in it, or "" for its top."""

    path: Path
    cell_id: str = ""


@dataclass(frozen=True)
class ExerciseState:
    """One exercise of the course, and how it stands."""

    lesson: str
    name: str
    state: str


@dataclass(frozen=True)
class Standing:
    """A folder's exercises in the order of the course, and each lesson's notebooks."""

    steps: list[ExerciseState]
    copies: dict[str, list[SavedNotebook]]
    unreadable: list[Path]

    @classmethod
    def of(cls, folder: Path, seconds: float = 120, here: Mapping[str, bool] = {}) -> "Standing":
        """Judge the saved work for at most `seconds`. `here` is what this kernel has checked."""
        exercises = all_exercises().values()
        names = sorted({*lessons(), *(exercise.lesson for exercise in exercises)})
        read = {lesson: copies_of(folder, lesson) for lesson in names}
        copies = {lesson: [it for it in read[lesson] if not it.is_worked] for lesson in names}
        files = {path for lesson in names for path in paths_of(folder, lesson)}
        unreadable = sorted(files - {it.path for lesson in names for it in read[lesson]})

        attempts = [
            Attempt(exercise, notebook)
            for exercise in exercises
            for lesson in exercise.notebooks
            for notebook in copies[lesson]
            if notebook.has_begun(exercise.name)
        ]
        states: dict[str, str] = {}
        for attempt, passed in zip(attempts, verdicts(folder, attempts, seconds), strict=True):
            if states.get(attempt.exercise.name) != PASSED:
                states[attempt.exercise.name] = _STATES[passed]
        for name, passed in here.items():
            if passed:
                states[name] = NOT_AS_SAVED if states.get(name) == NOT_PASSED else PASSED

        steps = [
            ExerciseState(lesson, name, states.get(name, NOT_BEGUN))
            for lesson in names
            for name in names_in(lesson)
        ]
        return cls(steps, copies, unreadable)

    def steps_in(self, lesson: str) -> list[ExerciseState]:
        """A lesson's exercises."""
        return [step for step in self.steps if step.lesson == lesson]

    def count(self, state: str = "", lesson: str = "") -> int:
        """How many exercises there are, or stand so. One that two lessons share counts once."""
        steps = self.steps_in(lesson) if lesson else self.steps
        return len({step.name for step in steps if state in ("", step.state)})

    def latest_lesson(self) -> str:
        """The lesson that was last worked in, or else the first."""
        dates = [
            (notebook.saved_at, lesson)
            for lesson in self.copies
            if (notebook := self.copy_in_use(lesson)) and self._is_used(notebook)
        ]
        return max(dates)[1] if dates else next(iter(self.copies))

    def copy_in_use(self, lesson: str) -> SavedNotebook | None:
        """Of a lesson's notebooks, the one that was last worked in, or else the first."""
        used = [notebook for notebook in self.copies[lesson] if self._is_used(notebook)]
        first = next(iter(self.copies[lesson]), None)
        return max(used, key=lambda notebook: notebook.saved_at, default=first)

    def next_step(self, lesson: str) -> ExerciseState | None:
        """The exercise to do after the last one passed in `lesson`. Skipped ones come last."""
        reached = [
            number + 1
            for number, step in enumerate(self.steps)
            if step.lesson < lesson or (step.lesson == lesson and step.state == PASSED)
        ]
        start = max(reached, default=0)
        left = [step for step in self.steps[start:] + self.steps[:start] if step.state != PASSED]
        # An older edition, or a teacher's, may lack some.
        return next((step for step in left if self.place_of(step)), next(iter(left), None))

    def place_of(self, step: ExerciseState) -> Place | None:
        """An exercise's answer cell, if this folder has it."""
        notebook = self.copy_in_use(step.lesson)
        if notebook and (position := notebook.position_of(step.name)) is not None:
            return Place(notebook.path, notebook.cells[position].cell_id)
        return None

    def left_off(self) -> Place | None:
        """Where to go on: in the lesson last worked in, or in the next if that one is finished."""
        lesson = self.latest_lesson()
        step = self.next_step(lesson)
        if (place := self.left_off_in(lesson)) is None and step:
            return self.left_off_in(step.lesson) or self.place_of(step)
        return place or (Place(it.path) if (it := self.copy_in_use(lesson)) else None)

    def left_off_in(self, lesson: str) -> Place | None:
        """The cell to go on from in one lesson, or None if the lesson is finished or missing."""
        if (notebook := self.copy_in_use(lesson)) is None:
            return None
        if not self._is_used(notebook):
            return Place(notebook.path)
        step, cells = self.next_step(lesson), notebook.cells
        unpassed = notebook.position_of(step.name) if step and step.lesson == lesson else None
        stops = [] if unpassed is None else [unpassed]
        if notebook.last_run is not None:
            # They may have stopped between two exercises, or after the last.
            begun = [it.name for it in self.steps_in(lesson) if notebook.has_begun(it.name)]
            reached = max([notebook.last_run, *(notebook.position_of(it) or 0 for it in begun)])
            stops += [n for n in range(reached + 1, len(cells)) if cells[n].kind == "code"][:1]
        return Place(notebook.path, cells[min(stops)].cell_id) if stops else None

    def _is_used(self, notebook: SavedNotebook) -> bool:
        begun = any(notebook.has_begun(step.name) for step in self.steps_in(notebook.lesson))
        return begun or notebook.last_run is not None
