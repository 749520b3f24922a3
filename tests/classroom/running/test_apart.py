"""Tests as teachers write them, judged from outside the process that holds the answers."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack

import nbformat
import pytest

from mnistlab.classroom.course.ledger import NotGraded
from mnistlab.classroom.marking.rehearsal import faults_of
from mnistlab.classroom.running.run import Setting, run_steps
from mnistlab.classroom.running.run_plan import steps_to_run
from mnistlab.exercises.ipynb.needs import statements_among
from mnistlab.exercises.ipynb.reader import read_notebook
from mnistlab.exercises.ipynb.worked import lessons
from tests.classroom.support import cell, complaint, run
from tests.classroom.tiny import ONE
from tests.test_docs import ROOT

pytestmark = [pytest.mark.grading, pytest.mark.skipif(sys.platform != "linux", reason="confines")]
SET_UP = """import collections, fractions, io, itertools, math, struct, tempfile, numpy as np
from contextlib import redirect_stdout
from pathlib import Path
import mnistlab as ml"""
# A right answer, a wrong one, and a test.
KINDS = {
    "a value": ("n = 28 * 28", "n = 28", "assert n == 784"),
    "values of many types": (
        "def f(x): return x",
        "def f(x): return list(x)",
        "x = (2**99, 1j, b'a', {1: {2}}, range(3), np.float32(1), np.dtype('>i4'), Path('a'), None,"
        " fractions.Fraction(1, 3), np.uint8, int, 'é', -0.0)\n"
        "assert repr(f(x)) == repr(x)",
    ),
    "a named tuple": (
        "def f(): return collections.namedtuple('H', 'rank')(3)",
        "def f(): return (3,)",
        "assert f().rank == 3",
    ),
    "in place": (
        "def f(x, y): x[0] *= 2; y['k'] = 1",
        "def f(x, y): x[0] = x[0] * 2; y['k'] = 1",
        "a, d = np.ones(2), {}\nf([a], d)\nassert a[0] == 2 and d == {'k': 1}",
    ),
    "a new item": (
        "def f(x): x[0] = x[0] * 2; return x[1]",
        "def f(x): x[0] *= 2; return x[1]",
        "items = [a := np.ones(2), b := []]\nassert f(items) is b and items[0][0] == 2 * a[0]",
    ),
    "a view": (
        "def f(x): return x[::-1].copy()",
        "def f(x): return x[::-1]",
        "a = np.arange(4)\nb = f(a)\nassert b[0] == 3 and not np.shares_memory(a, b)",
    ),
    "the same list": (
        "def f(x): return x[:]",
        "def f(x): return x",
        "a = [1]\nassert f(a) is not a",
    ),
    "an error": (
        "def f(): struct.unpack('i', b'')",
        "def f(): raise KeyError",
        "try:\n    f()\nexcept struct.error:\n    pass\nelse:\n    assert False",
    ),
    "printing": (
        "def f(): print('hi')",
        "def f(): return 'hi'",
        "with redirect_stdout(io.StringIO()) as out:\n    f()\nassert out.getvalue() == 'hi\\n'",
    ),
    "a callback": (
        "def f(g): return g(g(1))",
        "def f(g): return g(1) + 1",
        "seen = []\nassert f(lambda x: seen.append(x) or x + 1) == 3 and seen == [1, 2]",
    ),
    "a generator of numbers": (
        "def f(g): return g.random()",
        "def f(g): return np.random.default_rng(0).random()",
        "g = np.random.default_rng(0)\nassert f(g) != f(g)",
    ),
    "no end": (
        "def f(): yield from itertools.count()",
        "def f(): yield from range(10_002)",
        "assert next(itertools.islice(f(), 10_005, None)) == 10_005",
    ),
    "a class": (
        "class Box:\n    def __init__(self): self.items = []\n"
        "    def put(self, x): self.items.append(x)\n    def __len__(self): return len(self.items)",
        "class Box:\n    items = []\n    def put(self, x): pass\n    def __len__(self): return 0",
        "box = Box()\nbox.put(4)\nassert isinstance(box, Box) and len(box) and box.items == [4]",
    ),
    "an object of the teacher's": (
        "def f(data): return data.labels.max() + len(data)",
        "def f(data): return len(data)",
        "assert f(ml.Dataset(np.zeros((2, 2, 2), 'uint8'), [0, 1])) == 3",
    ),
    "files by name": (
        "def f(a, b): Path(b).write_text(open(a).read() * 2)",
        "def f(a, b): pass",
        "folder = tempfile.mkdtemp()\nPath(folder, 'a').write_text('x')\n"
        "f(folder + '/a', 'b.txt')\nassert open('b.txt').read() == 'xx'",
    ),
    "an open file": (
        "def f(file): file.write(file.read(1))",
        "def f(file): file.read(2)",
        "f(file := io.BytesIO(b'ab'))\nassert (file.getvalue(), file.tell()) == (b'aa', 2)",
    ),
    "what an earlier test made": ("def f(): return folder", "def f(): return ''", "assert f()"),
    "an import in the answer": (
        "import statistics\ndef f(): return 2",
        "import statistics\nstatistics.mean = lambda x: 0\ndef f(): return 0",
        "assert f() == statistics.mean([1, 3])",
    ),
}


def notebook_of(answers, tests):
    cells = [cell(SET_UP)]
    for name, text in answers.items():
        cells += [cell(text, "answer", f"{name} answer"), cell(tests[name], "test", name)]
    return nbformat.v4.new_notebook(cells=cells)


@pytest.mark.parametrize("is_confined", [True, False])
@pytest.mark.parametrize("is_right", [True, False])
def test_each_kind_of_test_tells_right_from_wrong(is_right, is_confined, tmp_path):
    answers = {name: kind[0 if is_right else 1] for name, kind in KINDS.items()}
    notebook = notebook_of(answers, {name: kind[2] for name, kind in KINDS.items()})
    faults = faults_of(notebook, Setting({}, {}, tmp_path if is_confined else None), notebook)
    assert list(faults) == ([] if is_right else list(KINDS)), faults


def test_right_answers_in_unusual_styles_pass_from_outside_too(tmp_path):
    answers = json.loads((ROOT / "benchmarks" / "answers" / "course.json").read_bytes())
    right = {str(n): it for n, it in enumerate(answers) if not it["mistakes"]}
    tests = {n: "ml.check({0}, {0!r})".format(it["exercise"]) for n, it in right.items()}
    notebook = notebook_of({n: it["source"] for n, it in right.items()}, tests)
    # What the lessons supply: their constants, and the other exercises.
    cells = [it for path in lessons().values() for it in read_notebook(path).cells]
    constants = [it.source for it in statements_among(cells) if re.match("[A-Z_]+ = ", it.source)]
    lending = "globals().update({n: it.reference for n, it in all_exercises().items()})"
    for answer in notebook.cells[1::2]:
        answer.source = f"{lending}\n{answer.source}"
    supplied = ["from mnistlab.exercises.definition import all_exercises", *constants]
    notebook.cells[1:1] = [cell(text, "locked", str(-n)) for n, text in enumerate(supplied, 1)]
    assert len(right) > 30
    assert faults_of(notebook, Setting({}, {}, tmp_path), notebook) == {}


def test_a_test_that_needs_one_process_is_named_and_costs_no_mark(small):
    small.edit("double-check", "import inspect\nassert 'for' not in inspect.getsource(double)")
    refusal = complaint("release", small.course, ONE)
    assert ("cannot be judged from outside" in refusal, "double-check" in refusal) == (True, True)
    run("release", small.course, ONE, "--force")  # As an earlier version would have.
    batch = small.zip({"a.ipynb": small.notebook()})
    assert "cannot be judged" in complaint("grade", small.course, ONE, "--submissions", batch)
    assert small.column("status", "score") == {"a": "not graded yet / "}


def run_for(seconds, answer, course):
    cells = notebook_of({"relu": answer}, {"relu": "ml.check(relu)"}).cells
    run_steps(
        steps_to_run(cells, set(), cells, cells),
        Setting({}, {}, course),
        seconds,
        threading.Event(),
    )
    return [output.output_type for output in cells[-1].outputs]


def test_sleeping_is_counted(tmp_path):
    with pytest.raises(NotGraded, match="After 5 s"):
        run_for(5, "import time; time.sleep(1000)", tmp_path)


def test_waiting_for_a_core_is_not(tmp_path, monkeypatch):
    """The run gets a seventh of one core. Both limits would pass, if they went by the clock."""
    answer = (
        "import time, mnistlab.exercises.trials.time_limit as limit\nlimit.CLOCK_SECONDS = 0.5\n"
        "def relu(x):\n    start = time.thread_time()\n"
        "    while time.thread_time() < start + 0.04: pass\n    return np.maximum(x, 0)"
    )
    with ExitStack() as crowd:
        crowd.callback(os.sched_setaffinity, 0, cores := os.sched_getaffinity(0))
        os.sched_setaffinity(0, {min(cores)})
        for _ in range(6):
            busy = subprocess.Popen(
                [sys.executable, "-Sc", "while True: pass"], start_new_session=True
            )
            crowd.enter_context(busy)
            crowd.callback(busy.kill)
        assert run_for(8, answer, tmp_path) == ["execute_result"]


@pytest.mark.parametrize("lucky_run", [1, 2])
def test_only_the_judges_run_of_a_project_decides(lucky_run, tmp_path):
    declaring = f"""from mnistlab.exercises import Probe, Shortfall, exercise
def assess(function):
    if function() != {lucky_run}:
        raise Shortfall("short", "Not this time.")
    return "Yes."
@exercise("01_bytes", [Probe()], ["Try."], assess=assess)
def project(): ..."""
    answer = "def project(runs=itertools.count(1)): return next(runs)"
    notebook = notebook_of({"project": answer}, {"project": "ml.check(project)"})
    notebook.cells.insert(1, cell(declaring, "locked", "ours"))
    assert len(faults_of(notebook, Setting({}, {}, tmp_path), notebook)) == 2 - lucky_run
