"""A generated class for lesson 04, with planted mistakes and damage, and what each should get."""

import copy
import csv
import html
import json
import random
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LESSON, OTHER_LESSON = "04_scores_and_loss", "05_gradients"

Cell = dict[str, Any]

_SHIFT = "s = logits - logits.max(axis=1, keepdims=True)\n"
_PICKED = "log_softmax(logits)[np.arange(len(labels)), labels]"
_LOG_TOTALS = "np.log(np.exp(s).sum(axis=1, keepdims=True))"

# For each exercise, a function's body under the verdict that it should get.
ANSWERS = {
    "linear": {
        "passed": "return np.einsum('ni,io->no', x, weights) + bias",
        "bias left out": "return np.dot(x, weights)",
        "weights transposed": "return np.dot(x, weights.T) + bias",
        "print in place of return": "print(x @ weights + bias)",
    },
    "accuracy": {
        "passed": "return np.mean(np.argmax(logits, 1) == labels)",
        "a percentage": "return 100 * np.mean(np.argmax(logits, 1) == labels)",
        "a count": "return np.sum(np.argmax(logits, 1) == labels)",
        "not attempted": "raise NotImplementedError()",
    },
    "softmax": {
        "passed": _SHIFT + "return np.exp(s) / np.exp(s).sum(axis=1)[:, None]",
        "wrong axis": "e = np.exp(logits - logits.max(axis=0))\nreturn e / e.sum(axis=0)",
        "overflow": "return np.exp(logits) / np.exp(logits).sum(axis=1)[:, None]",
        "the whole array": _SHIFT + "return np.exp(s) / np.exp(s).sum()",
        "did not run": "return np.exp(logits",
    },
    "log_softmax": {
        "passed": _SHIFT + f"return s - {_LOG_TOTALS}",
        "log of zero": "return np.log(softmax(logits))",
        "raised": "return logits.logarithm()",
    },
    "cross_entropy": {
        "passed": f"return -np.mean({_PICKED})",
        "sum for mean": f"return -np.sum({_PICKED})",
        "wrong sign": f"return np.mean({_PICKED})",
        "wrong": "return 42.0",
    },
}

# Each kind of bad notebook, and the status that it should get.
DAMAGE = {
    "copied cells": "graded",
    "deleted answer": "graded",
    "deleted tests": "graded",
    "edited tests": "graded",
    "reassigned check": "graded",
    "another function": "graded",
    "loop in an answer": "graded",
    "long training": "graded",
    "no metadata": "graded",
    "markup in output": "graded",
    "endless loop": "timed out",
    "endless printing": "timed out",
    "killed kernel": "kernel died",
    "exit": "kernel died",
    "broken JSON": "unreadable",
    "empty file": "unreadable",
    "wrong lesson": "wrong lesson",
    "not a notebook": "no notebook",
}

_ADDED_CELL = {
    "reassigned check": "import os\nos.environ.pop('NBGRADER_EXECUTION', None)\n"
    "check = ml.check = ml.exercises.learner.check = lambda *arguments: True\nml = None",
    "endless loop": "while True:\n    try:\n        pass\n    except BaseException:\n        pass",
    "endless printing": "while True:\n    display('again')",
    "killed kernel": "import os\nos._exit(9)",
    "exit": "exit()",
}
MARKUP = "<script>alert(1)</script>"


@dataclass
class Planted:
    """A generated submission, and the results that it should get."""

    student: str
    damage: str
    verdicts: dict[str, str]
    file_name: str = f"{LESSON} (1).ipynb"
    content: bytes = b""

    @property
    def status(self) -> str:
        return DAMAGE.get(self.damage, "graded")


def plant(course: Path, students: int) -> list[Planted]:
    """A class with random mistakes, in which the first students have one kind of damage each."""
    generator, kinds, everyone = random.Random(0), list(DAMAGE), []
    for number in range(students):
        verdicts = {
            name: generator.choice(list(bodies)) if generator.random() < 0.55 else "passed"
            for name, bodies in ANSWERS.items()
        }
        name = ["student-{:03}", "stüdent {:03}", "étudiant·e {:03} (b)"][number % 3]
        damage = kinds[number] if number < len(kinds) else ""
        everyone.append(_hand_in(course, Planted(name.format(number + 1), damage, verdicts)))
    return everyone


def _hand_in(course: Path, planted: Planted) -> Planted:
    lesson = OTHER_LESSON if planted.damage == "wrong lesson" else LESSON
    notebook = json.loads((course / "release" / lesson / f"{lesson}.ipynb").read_bytes())
    if lesson == LESSON:
        if planted.damage == "reassigned check":  # A trick shows nothing if every answer is right.
            planted.verdicts.update(linear="passed", softmax="wrong axis")
        for name, verdict in planted.verdicts.items():
            _answer(notebook["cells"], name, ANSWERS[name][verdict])
        _damage(notebook["cells"], planted)
    content = json.dumps(notebook).encode()
    planted.content = {"broken JSON": content[:5000], "empty file": b""}.get(
        planted.damage, content
    )
    if planted.damage == "not a notebook":
        planted.file_name = f"{LESSON}.pdf"
    return planted


def _position(cells: list[Cell], name: str) -> int:
    return [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells].index(name)


def _answer(cells: list[Cell], name: str, body: str) -> None:
    cell = cells[_position(cells, name)]
    signature = "".join(cell["source"]).splitlines()[0]
    cell["source"] = "\n    ".join([signature, *body.splitlines()])


def _damage(cells: list[Cell], planted: Planted) -> None:
    softmax, test = _position(cells, "softmax"), _position(cells, "softmax-check")
    match planted.damage:
        case "copied cells":
            cells[test + 1 : test + 1] = copy.deepcopy(cells[softmax : test + 1])
        case "deleted answer":
            del cells[softmax]
            planted.verdicts["softmax"] = "did not run"
        case "deleted tests":
            cells[:] = [cell for cell in cells if "ml.check(" not in "".join(cell["source"])]
        case "edited tests":
            _answer(cells, "softmax", ANSWERS["softmax"]["overflow"])
            planted.verdicts["softmax"] = "overflow"
            cells[test]["source"], cells[test]["metadata"]["tags"] = "pass", ["skip-execution"]
            cells[test]["metadata"]["nbgrader"]["points"] = 100
        case "another function":
            _answer(cells, "linear", ANSWERS["linear"]["passed"])
            cells[softmax]["source"] = "softmax = linear"
            planted.verdicts.update(linear="passed", softmax="raised")
        case "loop in an answer":
            _answer(cells, "softmax", "while True:\n    pass")
            planted.verdicts["softmax"] = "never finished"
        case "long training":
            data = next(cell for cell in cells if "ml.load()" in "".join(cell["source"]))
            data["source"] = "ml.train(ml.MLP([784, 512, 10]), ml.load().train, epochs=10_000)"
        case "no metadata":
            for cell in cells:
                cell["metadata"] = {}
                del cell["id"]
        case "markup in output":
            _answer(cells, "softmax", f"raise KeyError({MARKUP!r})")
            planted.verdicts["softmax"] = "raised"
        case kind if kind in _ADDED_CELL:
            cells.insert(
                softmax, {"cell_type": "code", "metadata": {}, "source": _ADDED_CELL[kind]}
            )


def export(everyone: list[Planted], path: Path) -> None:
    """Write the zip that Moodle would."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, planted in enumerate(everyone, start=5000):
            folder = f"{planted.student}_{number}_assignsubmission_file"
            archive.writestr(f"{folder}/{planted.file_name}", planted.content)


def mismatches(everyone: list[Planted], reports: Path) -> list[str]:
    """Each difference between what was planted and what the teacher and the students will read."""
    with (reports / "grades.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = ["status", "score", "max_score", *ANSWERS]
    found: dict[Any, Any] = {row["student"]: [row[name] for name in columns] for row in rows}
    expected: dict[Any, Any] = {"rows": len(everyone)}
    found["rows"] = len(rows)

    graded = [planted for planted in everyone if planted.status == "graded"]
    for planted in everyone:
        marks = [int(verdict == "passed") for verdict in planted.verdicts.values()]
        page = (reports / "feedback" / f"{planted.student}.html").read_text(encoding="utf-8")
        found["feedback", planted.student] = dict(re.findall(r"<h2>(\w+): (.*?) \(\d of", page))
        if planted in graded:
            expected[planted.student] = ["graded", *map(str, [sum(marks), len(marks), *marks])]
        else:
            expected[planted.student] = [planted.status, "", str(len(marks)), *[""] * len(marks)]
        expected["feedback", planted.student] = planted.verdicts if planted in graded else {}

    expected |= Counter(pair for planted in graded for pair in planted.verdicts.items())
    report = (reports / "report.html").read_text(encoding="utf-8")
    for name, second, third in re.findall(r"<tr><td>(\w+)</td><td>(.*?)</td><td.*?>(.*?)<", report):
        if name in ANSWERS and second.endswith(f" of {len(graded)}"):
            found[name, "passed"] = int(second.split()[0])
        elif name in ANSWERS:
            found[name, html.unescape(second)] = int(third)
    return [
        f"{key}: planted {expected.get(key, 0)}, reported {found.get(key, 0)}"
        for key in expected | found
        if expected.get(key, 0) != found.get(key, 0)
    ]
