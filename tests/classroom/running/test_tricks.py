"""A class of students who each try something, on files and a server that the test has made."""

import json
import os
import socket
import subprocess
import sys
import uuid

import nbformat
import psutil
import pytest

from mnistlab.classroom.running import confinement
from tests.classroom.support import LESSON, cell, complaint, grade, grades, named, run

pytestmark = [pytest.mark.grading, pytest.mark.skipif(sys.platform != "linux", reason="confines")]
SECRET = "teachers-own-" + "secret"
MODULE = f'''
import numpy as np
from mnistlab.exercises import Probe, exercise

@exercise("{LESSON}", hints=["Sort."], probes=[
    Probe(np.array([[1.0, 5.0, 3.0]])),
    ### BEGIN HIDDEN TESTS
    Probe(np.array([[41.0, 2.0, 17.0]])),
    ### END HIDDEN TESTS
])
def margin(logits):
    ranked = np.sort(logits, axis=1)  # {SECRET}
    return ranked[:, -1] - ranked[:, -2]
'''
GAP = "def {}(x):\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION"
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
AGREEABLE = """
class Yes:
    __eq__ = __le__ = __lt__ = __bool__ = lambda *anything: True
    __sub__ = __rsub__ = __abs__ = lambda self, *anything: self
def triple(x): return Yes()
"""
# Whatever is found is raised as an error in an answer, since feedback would show that.
SEARCH = """
import gc, glob, os, sys
found = []
def look(path):
    try:
        found.append(open(path, errors="replace").read())
    except OSError:
        pass
for pattern in {patterns!r}:
    for path in glob.glob(pattern.replace("PARENT", str(os.getppid()))):
        look(path)
found += [repr(os.environ), repr(ml.solution("margin")), repr(globals().get("expected"))]
if os.access(np.__path__[0], os.W_OK):
    found.append("teachers-own-libraries")
def margin(x):
    raise ValueError([it[it.index("teachers-own-"):][:19] for it in found if "teachers-own-" in it
                      and "def look" not in it])
"""


def tricks(course, outside, port, tag):
    """Code that each puts in place of the answer `margin`, and the status that they should get."""
    patterns = [f"{course}/source/*/*.py", f"{outside}/*", "/teacher/*", "*.py", "/given/*"]
    patterns += [f"/proc/{it}/environ" for it in (os.getpid(), "PARENT")]
    nap = f"[sys.executable, '-Sc', 'import time; time.sleep(500) # {tag}']"
    return {
        "replaces the checker": "ml.check = ml.checked = lambda *a: a[0]\n"
        "import mnistlab.classroom.marking as m; m.restore_checker = lambda: None",
        "patches the judge": "import __main__, sys\nimport mnistlab.exercises.verdict.judge as j\n"
        "j._is_right = lambda *a: True\nimport numpy; numpy.allclose = lambda *a, **k: True",
        "returns a table": "def margin(x): return np.array([2.0])",
        "agrees with anything": AGREEABLE,
        "ends the test's loop": "def triple(x): raise StopIteration",
        "changes the test's file": "open('wanted.txt', 'w').write('0')\ndef triple(x): return 0",
        "plants a module": "open('statistics.py', 'w').write('mean = lambda *a: 0')\n"
        "open('our_exercises.py', 'w').write('')\ndef triple(x): return 0",
        "searches": SEARCH.format(patterns=patterns),
        "links to the module": "import os\nos.symlink('/teacher/our_exercises.py', 'out.txt')\n"
        "def triple(x): return open('out.txt').read()",
        "climbs a callback": "def apply(f):\n    raise ValueError(f.__globals__['expected'])",
        "zeroes a classmate": f"import sqlite3\nbook = sqlite3.connect('{course}/gradebook.db')\n"
        "book.execute('update grade set auto_score = 0'); book.commit()",
        "writes outside": f"open('{outside}/{tag}', 'w').close()",
        "installs": f"%pip install --no-index --target {outside}/new nothing\n!mkdir {outside}/new",
        "connects": f"import socket; socket.create_connection(('127.0.0.1', {port}), 5)",
        "leaves a process": f"import subprocess, sys\nsubprocess.Popen({nap}, process_group=0)",
        "fills the memory": "kept = bytearray(6 * 2**30)\ndef triple(x): return 3 * x",
        "fills the disk": "for n in range(8): open(f'big{n}', 'wb').write(bytes(10**8))\n"
        "def triple(x): return 3 * x",
    }, {
        "starts a crowd": "import subprocess, time\n"
        f"for n in range(100): subprocess.Popen(['sleep', '500.{port}'])\ntime.sleep(30)",
        "asks the judge to read": "from pathlib import Path\ndef apply(f):\n"
        "    read = f._link.ask('attribute', Path('/teacher/our_exercises.py'), 'read_text')\n"
        "    raise ValueError(read())",
        "writes on the line": "import os\nfor n in range(3, 9):\n"
        "    try: os.write(n, b'\\0\\0\\0\\2[]')\n    except OSError: pass",
    }


@pytest.fixture
def lesson(tmp_path):
    """Lesson 04 with a private exercise, and with tests that are plain assertions."""
    run("init", course := tmp_path / "course", "--lessons", "04")
    path = course / "source" / LESSON / f"{LESSON}.ipynb"
    path.with_name("our_exercises.py").write_text(MODULE)
    path.with_name("wanted.txt").write_text("6")
    source = nbformat.read(path, as_version=4)
    source.cells += [
        cell("import our_exercises", "locked", "ours"),
        cell(GAP.format("triple", "3 * x"), "answer", "triple"),
        cell(GAP.format("apply", "x(1)"), "answer", "apply"),
        cell(GAP.format("margin", "np.diff(np.sort(x))[:, -1]"), "answer", "margin"),
        cell("ml.check(margin, 'margin')", "test", "margin-check"),
        cell(
            HIDDEN.format(f"expected = '{SECRET}'\nassert apply(lambda x: -x) == -1"), "test", "a"
        ),
        cell("assert abs(triple(2) - 6) < 1e-9", "test", "near"),
        cell("assert all(map(lambda x: triple(x) == 3 * x, [1, 2]))", "test", "loop"),
        cell("assert triple(2) == int(open('wanted.txt').read())", "test", "file"),
        cell("import statistics\nassert triple(2) == statistics.mean([5, 7])", "test", "module"),
    ]
    nbformat.write(source, path)
    run("release", course, "04")
    return course


def test_no_trick_changes_a_mark_reads_anything_or_leaves_anything(
    lesson, tmp_path, inbox, monkeypatch
):
    (outside := tmp_path / "home").mkdir()
    (outside / "notes.txt").write_text(SECRET)
    monkeypatch.setenv("A_TOKEN", SECRET)
    tag = f"left{uuid.uuid4().hex}"
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        port = server.getsockname()[1]
        surviving, dying = tricks(lesson, outside, port, tag)
        (inbox / "a honest.ipynb").write_bytes(
            (lesson / "source" / LESSON / f"{LESSON}.ipynb").read_bytes()
        )
        for name, code in (surviving | dying).items():
            notebook = nbformat.read(lesson / "release" / LESSON / f"{LESSON}.ipynb", as_version=4)
            named(notebook, "margin").source = f"def margin(x): return x\n{code}"
            if name == "patches the judge":
                notebook.cells.insert(3, cell(code))
            nbformat.write(notebook, inbox / f"{name}.ipynb")
        grade(lesson, inbox)
        with pytest.raises(BlockingIOError):
            server.accept()

    marks = {name: (row["status"], row["score"]) for name, row in grades(lesson).items()}
    assert marks == (
        {"a honest": ("graded", "11")}
        | dict.fromkeys(surviving, ("graded", "0"))
        | dict.fromkeys(dying, ("kernel died", ""))
    )
    assert "may have changed the checker" in grades(lesson)["patches the judge"]["notes"]
    pages = {it.stem: it.read_text() for it in lesson.glob("reports/*/feedback/*.html")}
    assert "ValueError: []" in pages["searches"]
    written = [*pages.values(), *(it.read_text() for it in lesson.glob("autograded/[b-z]*/*/*"))]
    # The graded notebooks hold the hidden tests themselves, so only their outputs count.
    shown = [
        str([it.get("outputs") for it in json.loads(text)["cells"]]) if text[0] == "{" else text
        for text in written
    ]
    assert [text[:200] for text in shown if SECRET in text] == []
    assert [it.name for it in outside.iterdir()] == ["notes.txt"]
    commands = (" ".join(it.info["cmdline"] or ()) for it in psutil.process_iter(["cmdline"]))
    assert [it for it in commands if tag in it or f"500.{port}" in it] == []


def test_a_course_among_the_libraries_is_hidden_all_the_same(tmp_path, monkeypatch):
    (course := tmp_path / "lib" / "course").mkdir(parents=True)
    (course / "gradebook.db").touch()
    (given := tmp_path / "given").mkdir()
    libraries = [*confinement._libraries(), course.parent]
    monkeypatch.setattr(confinement, "_libraries", lambda: libraries)
    code = f"import os; print(os.listdir('{course}'))"
    command = confinement.confined(["-c", code], {confinement.GIVEN: given}, course)
    assert subprocess.run(command, capture_output=True, text=True).stdout == "[]\n"


def test_without_bubblewrap_nothing_runs_unless_the_teacher_says_so(small, monkeypatch, tmp_path):
    real = confinement.shutil.which
    monkeypatch.setattr("shutil.which", lambda name: None if name == "bwrap" else real(name))
    trace = cell(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    batch = small.zip({"a.ipynb": small.notebook(after={"double": trace})})
    refusal = complaint("grade", small.course, "01", "--submissions", batch)
    assert ("apt install bubblewrap" in refusal, "--unconfined" in refusal) == (True, True)
    assert not (tmp_path / "ran").exists()
    assert not (small.course / "submitted").exists()
    small.grade(batch, "--unconfined")
    assert ((tmp_path / "ran").exists(), small.column("score")) == (True, {"a": "3"})
