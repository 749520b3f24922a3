"""A course of three tiny lessons. Each has `double` (1 point), `halve` (2) and `why` (2)."""

import copy
import itertools
import json

import nbformat

from mnistlab.classroom.course import folder as courses
from tests.classroom.support import cell, grade, grades, named, run, table, write_table, zipped

ONE, TWO, THREE = LESSONS = "01_one", "02_two", "03_three"
RIGHT = {"double": "def double(x):\n    return x + x", "halve": "def halve(x):\n    return x / 2"}
WRONG = {"double": "def double(x):\n    return x", "halve": "def halve(x):\n    return x // 2"}

_GAP = "def {}(x):\n    ### BEGIN SOLUTION\n    {}\n    ### END SOLUTION"


def source():
    cells = [
        nbformat.v4.new_markdown_cell("Read this"),
        cell("import math\nTWO = 2"),
        cell(_GAP.format("double", "result = TWO * x\n    return result"), "answer", "double"),
        cell("assert double(3) == 6", "test", "double-check"),
        cell(_GAP.format("halve", "return x / TWO"), "answer", "halve"),
        cell(
            "### BEGIN HIDDEN TESTS\nassert halve(3) == 1.5\n### END HIDDEN TESTS",
            "test",
            "halve-check",
        ),
        cell("Because.", "written", "why"),
        nbformat.v4.new_markdown_cell("The end"),
    ]
    cells[5].metadata.nbgrader["points"] = 2
    return nbformat.v4.new_notebook(cells=cells)


def make_course(folder):
    for lesson in LESSONS:
        (folder / "source" / lesson).mkdir(parents=True)
        nbformat.write(source(), folder / "source" / lesson / f"{lesson}.ipynb")
    settings = courses._CONFIGURATION + courses.PLUG_IN_SETTINGS
    (folder / courses.CONFIGURATION_FILE).write_text(settings)
    for lesson in LESSONS:
        run("release", folder, lesson, "--force")
    return folder


def run_here(steps, setting, seconds, stop):
    """Stands in for the two processes."""
    namespace = {}
    for step in steps:
        try:
            exec(step.code, namespace)
        except Exception as error:
            name = type(error).__name__
            output = nbformat.v4.new_output("error", ename=name, evalue="", traceback=[name])
            step.cell.outputs.append(output)
    return []


class Teacher:
    """The commands, for one course."""

    def __init__(self, course):
        self.course, self.numbers = course, itertools.count()
        self.released = nbformat.read(self.path("release"), as_version=4)

    def path(self, step, lesson=ONE):
        return self.course / step / lesson / f"{lesson}.ipynb"

    def scratch(self, suffix):
        return self.course.parent / f"file-{next(self.numbers)}{suffix}"

    def notebook(self, points=3, why="Since.", after=None, **answers):
        """A notebook that earns these points. `after` holds cells to put below the named ones."""
        notebook = copy.deepcopy(self.released)
        earned = {"double": points % 2, "halve": points // 2}
        texts = {name: (RIGHT if earned[name] else WRONG)[name] for name in earned}
        for name, text in (texts | {"why": why} | answers).items():
            if text is not None:
                named(notebook, name).source = text
        for name, extra in (after or {}).items():
            notebook.cells.insert(notebook.cells.index(named(notebook, name)) + 1, extra)
        return json.dumps(notebook).encode()

    def zip(self, files):
        return zipped(self.scratch(".zip"), files)

    def grade(self, files, *options, lesson=ONE):
        batch = self.zip(files) if isinstance(files, dict) else files
        return grade(self.course, batch, *options, lesson=lesson)

    def do(self, command, *arguments):
        return run(command, self.course, *arguments)

    def file(self, text, encoding="utf-8"):
        (path := self.scratch(".csv")).write_bytes(text.encode(encoding))
        return path

    def configure(self, text):
        with (self.course / courses.CONFIGURATION_FILE).open("a") as file:
            file.write(f"\n{text}\n")

    def column(self, *names, lesson=ONE):
        rows = grades(self.course, lesson).items()
        return {student: " / ".join(row[name] for name in names) for student, row in rows}

    def page(self, name, lesson=ONE):
        return (self.course / "reports" / lesson / f"{name}.html").read_text(encoding="utf-8")

    def answers(self, lesson=ONE):
        self.do("written", lesson, "--to", path := self.scratch(".csv"))
        return table(path)

    def mark(self, marks, lesson=ONE):
        """Give written marks by student, through the table."""
        rows = [
            it | {"mark": marks[it["student"]]}
            for it in self.answers(lesson)
            if it["student"] in marks
        ]
        rows = [row | {"comment": f"Worth {row['mark']}."} for row in rows]
        return self.do("written", lesson, "--from", write_table(self.scratch(".csv"), rows))

    def edit(self, name, text, lesson=ONE):
        notebook = nbformat.read(self.path("source", lesson), as_version=4)
        named(notebook, name).source = text
        nbformat.write(notebook, self.path("source", lesson))

    def reports(self):
        files = (path for path in (self.course / "reports").rglob("*") if path.is_file())
        return {path.relative_to(self.course): path.read_bytes() for path in files}
