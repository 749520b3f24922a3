"""Making a quiz: a lesson of blanks for the gradebook, and each student's notebook and sheet."""

import copy
import re
from pathlib import Path

import jinja2
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Student

from mnistlab._folders import store
from mnistlab.classroom.course.folder import Course
from mnistlab.classroom.course.ledger import Paper, digest
from mnistlab.classroom.quiz.papers import choose_questions, draw_paper, seed_for
from mnistlab.classroom.release.student_version import release
from mnistlab.classroom.roster.students import full_name, is_enrolled
from mnistlab.errors import SettingError
from mnistlab.exercises.ipynb.cells import is_answer
from mnistlab.exercises.ipynb.worked import lessons
from mnistlab.exercises.result import prose

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
_TEMPLATES.filters["prose"] = prose
_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}
_OPENING = """\
<h1>{quiz}</h1><p>This is the quiz for <b>{student}</b>, with the code {code}. Everyone has other \
numbers.</p><p>Type each answer between the quotes in the cell below its question, such as \
<code>answer = "0.25"</code> or <code>answer = "B"</code>. Give the result, and not code that \
works it out. You may add cells to calculate in. Save the notebook, and hand it in.</p>"""


def make_quiz(
    course: Course, name: str, sources: list[str], count: int, puzzles: bool
) -> tuple[Path, int]:
    """Give a paper to each student who lacks one. Returns the quiz's folder, and their number."""
    with course.gradebook() as gradebook:
        papers = {it.student: it for it in gradebook.db.query(Paper).filter_by(quiz=name)}
        students = sorted(filter(is_enrolled, gradebook.students), key=lambda it: it.id)
        if papers:
            names = [item["name"] for item in next(iter(papers.values())).items]
        else:
            _require_new(course, name, students, sources)
            names = choose_questions(seed_for(gradebook, name), sources, count, puzzles)
        newcomers = [it.id for it in students if it.id not in papers]
        for student in newcomers:
            seed, others = seed_for(gradebook, name, student), [it.items for it in papers.values()]
            papers[student] = Paper(
                name, student, digest(seed)[:8], draw_paper(seed, names, others)
            )
            gradebook.db.add(papers[student])
        gradebook.db.commit()

        folder, blank = course.root / "quizzes" / name, _blank_lesson(name, names)
        sheets = [(_label(it), papers[it.id]) for it in students]
        for label, paper in sheets:
            notebook = nbformat.writes(_students_copy(blank, label, paper)).encode()
            store(folder / "notebooks" / f"{paper.student}.ipynb", notebook)
        for page in ("sheets.html", "key.html"):
            store(
                folder / page,
                _TEMPLATES.get_template(page).render(quiz=name, sheets=sheets).encode(),
            )
    if not course.notebook("release", name).exists():
        store(course.notebook("source", name), nbformat.writes(blank).encode())
        release(course, name, try_first=False)
    return folder, len(newcomers)


def _require_new(course: Course, name: str, students: list[Student], sources: list[str]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", name):
        raise SettingError("Name a quiz with small letters, digits and hyphens, such as quiz-1.")
    if name in [
        *course.lessons(),
        *(it.partition("_")[2] for it in [*course.lessons(), *lessons()]),
    ]:
        raise SettingError(f"{name} is the name of a lesson. Choose another.")
    if not students:
        raise SettingError(
            "A quiz is made for each student, so run `mnistlab course roster` first."
        )
    if not sources:
        raise SettingError("Say with --lessons which lessons to take the questions from.")


def _label(student: Student) -> str:
    return f"{full_name(student)} ({student.id})" if full_name(student) else str(student.id)


def _blank_lesson(quiz: str, names: list[str]) -> NotebookNode:
    """What nbgrader knows of a quiz: a cell for each reply, and a point for each."""
    cells = []
    for name in names:
        for grade_id, source, is_reply in (
            (f"{quiz}-{name}", 'answer = ""', True),
            (f"{name}-check", "# mnistlab marks the reply above.", False),
        ):
            role = {"grade_id": grade_id, "schema_version": 3, "task": False, "solution": is_reply}
            role |= {"grade": not is_reply, "locked": not is_reply} | (
                {} if is_reply else {"points": 1}
            )
            cells.append(
                new_code_cell(source, id=digest(grade_id)[:12], metadata={"nbgrader": role})
            )
    return new_notebook(cells=cells, metadata=_METADATA)


def _students_copy(blank: NotebookNode, label: str, paper: Paper) -> NotebookNode:
    opening = _OPENING.format(quiz=paper.quiz, student=_inert(str(prose(label))), code=paper.code)
    cells = [new_markdown_cell(opening, id="opening")]
    for number, (item, reply) in enumerate(
        zip(paper.items, filter(is_answer, blank.cells), strict=True), 1
    ):
        text = f"## Question {number}\n\n{_inert(item['html'])}"
        cells += [new_markdown_cell(text, id=f"question-{number}"), copy.deepcopy(reply)]
    return new_notebook(cells=cells, metadata=blank.metadata)


def _inert(html: str) -> str:
    """HTML that Markdown leaves alone. An empty line would end it, and a dollar start a formula."""
    return html.strip().replace("\n", "&#10;").replace("$", "<span>$</span>")
