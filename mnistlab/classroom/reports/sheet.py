"""A lesson's results for a whole class, and the counts that say what to reteach."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from nbformat import NotebookNode

from mnistlab.classroom.course.ledger import EXCUSED, GRADED
from mnistlab.classroom.marking.diagnosis import Diagnosis
from mnistlab.exercises.ipynb.cells import grade_id, is_answer, is_test, is_written

FIRST_COLUMNS = ("student", "status", "score", "max_score")
LAST_COLUMNS = ("notes", "name", "due", "handed_in", "late", "penalty", "final", "max_final")
AWAITING = "awaiting teacher"


@dataclass(frozen=True)
class Question:
    """A column of the grade sheet: an exercise, or a written question for the teacher to mark."""

    name: str
    grade_id: str
    points: float
    written: bool
    text: str = ""


@dataclass(frozen=True)
class Mark:
    """One student's result for one question. The score is None while it awaits the teacher."""

    score: float | None
    diagnosis: Diagnosis
    comment: str = ""
    by_hand: bool = False


@dataclass(frozen=True)
class Row:
    """One student's results. Written answers have marks even if the notebook did not run."""

    student: str
    status: str
    marks: dict[str, Mark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    name: str = ""
    due: datetime | None = None
    handed_in: datetime | None = None
    late: str = ""
    penalty: float = 0
    notebook: str = ""
    reply_prefix: str = ""
    reply_suffix: str = ".html"

    @property
    def label(self) -> str:
        """The student's id, with their name if there is a roster."""
        return self.student if self.name in ("", self.student) else f"{self.name} ({self.student})"


@dataclass(frozen=True)
class Failure:
    """One way of failing one exercise, and who did. `mistake` is "" if none was recognised."""

    exercise: str
    outcome: str
    mistake: str
    explanation: str
    students: list[str]


@dataclass(frozen=True)
class Sheet:
    """Everything that the reports show."""

    lesson: str
    questions: list[Question]
    rows: list[Row]

    @property
    def exercises(self) -> list[Question]:
        """The questions that are marked automatically. Only these count in `score`."""
        return [question for question in self.questions if not question.written]

    @property
    def written(self) -> list[Question]:
        """The questions that the teacher marks."""
        return [question for question in self.questions if question.written]

    @property
    def graded(self) -> list[Row]:
        """The rows that have marks. Only these count in the class's figures."""
        return [row for row in self.rows if row.status == GRADED]

    @property
    def max_score(self) -> float:
        """The points for all the exercises."""
        return sum(exercise.points for exercise in self.exercises)

    @property
    def max_final(self) -> float:
        """The points for the whole lesson."""
        return sum(question.points for question in self.questions)

    @property
    def mean_score(self) -> float:
        """The average total of those who were graded."""
        return statistics.mean(self.score(row) or 0 for row in self.graded)

    def awaiting(self, question: Question) -> int:
        """How many answers to a written question the teacher has yet to mark."""
        marks = (row.marks[question.name] for row in self.rows if question.name in row.marks)
        return sum(mark.score is None for mark in marks)

    def score(self, row: Row) -> float | None:
        """A student's total for the exercises, or None if they were not graded."""
        if row.status != GRADED:
            return None
        return sum(row.marks[exercise.name].score or 0 for exercise in self.exercises)

    def final(self, row: Row) -> float | None:
        """All of a student's marks less any penalty, or None until every one has been given."""
        scores = [mark.score for mark in row.marks.values() if mark.score is not None]
        if row.status != GRADED or len(scores) < len(self.questions):
            return None
        return self.so_far(row)

    def weakest_first(self) -> list[Row]:
        """Everyone, beginning with those who have no mark. Those who are excused come last."""
        return sorted(
            self.rows,
            key=lambda row: (row.status == EXCUSED, row.status == GRADED, self.so_far(row)),
        )

    def so_far(self, row: Row) -> float:
        """The marks that have been given, less any penalty."""
        return max(sum(mark.score or 0 for mark in row.marks.values()) - row.penalty, 0)

    def passes(self, exercise: Question) -> int:
        """How many students passed an exercise."""
        return sum(_passed(row.marks[exercise.name], exercise) for row in self.graded)

    def failures(self) -> list[Failure]:
        """Each way in which an exercise was failed, the commonest first."""
        groups: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for exercise in self.exercises:
            for row in self.graded:
                if not _passed(mark := row.marks[exercise.name], exercise):
                    outcome = mark.diagnosis.outcome.replace("passed", "lost points")
                    for mistake in mark.diagnosis.mistakes or [""]:
                        groups[exercise.name, outcome, mistake].append(row)
        failures = []
        for (name, outcome, mistake), rows in groups.items():
            # Only the words on the mistake are shared. The rest is about one student's own code.
            told = rows[0].marks[name].diagnosis.explanation
            own = re.search(rf"(?m)^Mistake \d+, {re.escape(mistake)}\. (.*)", told)
            explanation = (own[1] if own else told.partition("\n")[0]) if mistake else ""
            students = [row.label for row in rows]
            failures.append(Failure(name, outcome, mistake, explanation, students))
        return sorted(failures, key=lambda failure: -len(failure.students))


def _passed(mark: Mark, exercise: Question) -> bool:
    if not exercise.points:
        return mark.diagnosis.outcome == "passed"
    return (mark.score or 0) >= exercise.points


def questions_in(notebook: NotebookNode) -> list[Question]:
    """A lesson's marked cells. The test `softmax-check` is the column `softmax`."""
    cells = [cell for cell in notebook.cells if is_test(cell) or is_written(cell)]
    taken = {*FIRST_COLUMNS, *LAST_COLUMNS, *map(grade_id, cells)}
    questions = []
    for cell in cells:
        name = grade_id(cell)
        if name in FIRST_COLUMNS + LAST_COLUMNS:
            name = f"{name} (question)"
        elif name.removesuffix("-check") not in taken:
            name = name.removesuffix("-check")
        points = float(cell.metadata.nbgrader.points)
        questions.append(
            Question(name, grade_id(cell), points, is_written(cell), _asked(notebook, cell))
        )
    return questions


def _asked(notebook: NotebookNode, cell: NotebookNode) -> str:
    """The words of a written question, which stand in the text cell above its answer."""
    above = notebook.cells[: notebook.cells.index(cell)][-1:]
    if not (is_written(cell) and is_answer(cell) and above and above[0].cell_type == "markdown"):
        return ""
    text = above[0].source.rpartition("**Question.**")[2]
    return re.sub(r"!\[.*?\]\(.*?\)|\*\*", "", text).strip()
