import random
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

import mnistlab as ml
from mnistlab.exercises.definition import find
from mnistlab.exercises.trials import time_limit
from mnistlab.workbook import copies, verdicts
from tests.workbook.support import answer, command, editing, named

REFERENCE = find("ink_fraction").reference


def answer_after(folder, above, source):
    with editing(answer(folder, "ink_fraction", source)) as notebook:
        place = notebook.cells.index(named(notebook, "ink_fraction"))
        notebook.cells[place:place] = map(new_code_cell, above)


def test_only_the_learners_own_passing_answer_is_recalled(folder, capsys):
    copies.install(folder, solved=True)
    assert ml.recall("ink_fraction") is REFERENCE
    answer(folder, "ink_fraction", "def ink_fraction(byte): return byte / 256")
    assert ml.recall("ink_fraction") is REFERENCE
    assert capsys.readouterr().out.count("Borrowing") == 2
    answer(folder, "ink_fraction", "def ink_fraction(mine): return mine / 255")
    assert ml.recall("ink_fraction")(mine=51) == 0.2
    assert "Going on with your ink_fraction, from 00_start_here.ipynb" in capsys.readouterr().out


@pytest.mark.parametrize(
    "above",
    [
        ["def broken(:", "%matplotlib inline\nimport math\n!echo\nfull = math.floor(255.5)"],
        ["full: int = 0", "for bit in range(8):\n    full += 2**bit"],
        ["from math import *", "def top(): return floor(LIMIT)\nLIMIT = 255\nfull = top()"],
        ["full = 255", "full = open('no such file')"],
        ["bits = []\nfor n in range(8):\n    bits.append(2**n)\n    print(n)", "full = sum(bits)"],
    ],
)
def test_what_an_answer_needs_is_run(folder, above):
    answer_after(folder, above, "def ink_fraction(mine): return mine / full")
    assert ml.recall("ink_fraction")(mine=51) == 0.2


def test_nothing_else_is_run(folder):
    slow = "def slow(): open('slow work', 'w')\nX = slow()\nslow()\nclass Unused: slow()"
    answer_after(folder, [slow, "full = 255"], "def ink_fraction(mine): return mine / full")
    with editing(folder / "00_start_here.ipynb") as notebook:
        notebook.cells.append(new_code_cell("full = slow()"))
    assert ml.recall("ink_fraction")(mine=51) == 0.2
    assert not (folder / "slow work").exists()


def test_an_endless_calculation_that_an_answer_needs_is_stopped(folder, monkeypatch):
    monkeypatch.setattr(time_limit, "PROCESSOR_SECONDS", 0.05)
    endless = "def count():\n    while True:\n        n = 1\nFULL = count()"
    answer_after(folder, [endless], "def ink_fraction(byte): return byte / FULL")
    assert ml.recall("ink_fraction") is REFERENCE


def test_an_answer_builds_on_the_learners_earlier_one_or_else_on_the_reference(folder):
    body = "(logits, labels):\n    slopes = softmax(logits{})\n"
    body += "    slopes[range(len(labels)), labels] -= 1\n    return slopes / len(labels)"
    name = "cross_entropy_gradient"
    answer(folder, name, f"def {name}" + body.format(""))
    assert ml.recall(name) is not find(name).reference
    answer(folder, name, f"def {name}" + body.format(", axis=1"))
    assert ml.recall(name) is find(name).reference
    own = "def softmax(z, axis=-1):\n    e = np.exp(z - z.max(axis, keepdims=True))\n"
    answer(folder, "softmax", own + "    return e / e.sum(axis, keepdims=True)")
    assert ml.recall(name) is not find(name).reference


def files(folder):
    """All that is in a folder, but for mnistlab's own note of the verdicts."""
    paths = (path for path in folder.rglob("*") if path.name != verdicts.KEPT)
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("above", "name"),
    [
        ("import numpy as np\nscores = trace()\nnp.sort(scores)", "np.float64(255)"),
        ("import io\nwith io.StringIO(trace()) as f: pass", "f"),
        ("for f in trace(): pass", "f"),
        ("for epoch in range(3):\n    trace()\n    f = 255", "f"),
        ("f = open(trace(), 'w')", "f"),
    ],
)
def test_a_statement_that_is_no_import_helper_or_constant_never_runs(above, name, folder):
    trace = "import sys\ndef trace(): sys.modules['was run'] = sys"
    answer_after(folder, [trace, above], f"def ink_fraction(byte): return byte / {name}")
    recalled = ml.recall("ink_fraction")
    assert (sys.modules.pop("was run", None), recalled is REFERENCE) == (None, name == "f")


EFFECTS = [
    "open({path}, 'w').write('spoilt')",
    "open({path}, 'a').write('more')",
    "Path({path}).write_text('spoilt')",
    "np.savetxt({path}, [1])",
    "np.ones(2).tofile({path})",
    "np.save({path} + '-new', [1])",
    "os.remove({path})",
    "os.rename({path}, 'elsewhere')",
    "os.makedirs({path} + '-runs')",
    "shutil.copy(np.__file__, {path})",
    "shutil.rmtree(Path({path}).resolve().parent / 'runs')",
    "os.system('echo spoilt > ' + {path})",
    "importlib.import_module('mine')",
]
CELLS = [
    "{effect}",
    "{name} = {effect}",
    "def experiment():\n    {effect}\n    return 255\n{name} = experiment()",
    "def {name}(default={effect}): return 255",
    "class {name}:\n    {effect}",
    "{name} = [{effect} for _ in range(2)]",
    "{name} = []\n{name}.append({effect})",
    "try:\n    {name} = {effect}\nexcept OSError:\n    {name} = 255",
    "def ink_fraction(byte):\n    {effect}\n    return byte / 255",
    "from mine import *",
]


def random_notebook(folder, seed):
    """Cells that all change a file, and an answer that reads names which they set."""
    chance = random.Random(seed)
    (folder / "runs").mkdir(exist_ok=True)
    (folder / "notes").write_text("mine")
    (folder / "mine.py").write_text(f"open({str(folder / 'notes')!r}, 'w')")
    cells = ["import importlib, os, shutil\nfrom pathlib import Path\nimport numpy as np"]
    for name in chance.choices(["f", "scores", "FULL"], k=6):
        path = chance.choice(["notes", f"{folder}/notes"])
        effect = chance.choice(EFFECTS).format(path=repr(path))
        cells.append(chance.choice(CELLS).format(name=name, effect=effect))
    source = chance.choice(["def ink_fraction(byte): return f, scores, FULL", cells[-1]])
    path = copies.fresh_copy(folder, "0")
    with editing(path) as notebook:
        named(notebook, "ink_fraction").source = source
        notebook.cells[:0] = map(new_code_cell, cells)


@pytest.mark.parametrize("seed", range(5))
def test_no_notebook_has_its_folder_changed_by_recall_progress_or_lab(seed, folder, monkeypatch):
    monkeypatch.setattr("mnistlab.workbook.launcher.launch", lambda *opening: None)
    for number in range(12):
        random_notebook(folder, 12 * seed + number)
    before = files(folder)
    ml.recall("ink_fraction")
    command(["lab", "progress"][seed % 2], folder)
    assert (files(folder), Path.cwd()) == (before, folder)
    (folder / "notes").write_text("The learner may still write.")


def test_a_right_answer_may_save_a_file_and_import_a_module(folder):
    (folder / "my_constants.py").write_text("FULL = 255")
    source = "def ink_fraction(mine):\n    open('log', 'w').close()\n    return mine / FULL"
    answer_after(folder, ["from my_constants import FULL"], source)
    before = files(folder)
    assert ml.recall("ink_fraction") is not REFERENCE
    assert files(folder) == before
