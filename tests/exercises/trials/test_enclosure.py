"""Edited code does no harm, whatever an edit has made of it."""

import math
import os
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from mnistlab.exercises.trials.enclosure import Enclosure, Meter, Refused
from mnistlab.exercises.trials.source import source_of
from tools.kernel import run_cell


def run_enclosed(body, **notebook):
    """Run a body that has never been run before, as a search does."""
    text = "def answer():\n    " + body.replace("\n", "\n    ")
    source, meter = source_of(run_cell(text, {"np": np, **notebook})["answer"]), Meter(math.inf)
    function = Enclosure(source, meter).function(source.text)
    if function is None:
        raise Refused
    meter.start(500)
    return meter.step(function())


def test_ordinary_code_gives_its_ordinary_result():
    body = "x = np.zeros((2, 3))\nfor n, _ in enumerate(x):\n    x[n, 1:] += n ** 2\n"
    assert run_enclosed(body + "return f'{(x @ x.T).sum():.0f}', [*map(abs, [-1])]") == ("2", [1])


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n    try:\n        while True: pass\n    except: pass",
        "items = [1]\nfor item in items: items.append(item)",
        "items = [1]\nitems.extend(enumerate(items))",
        "import itertools\nreturn list(itertools.count())",
        "return sum(range(10**12))",
        "items = [[1]]\nitems.append(items)\nitems.append(items)\nreturn np.array(items)",
        "items = [1]\nfor _ in range(60): items = [items, items]\nreturn np.array(items)",
        "return 10**10**10",
        "n = 3\nwhile True: n *= n",
        "return [0] * 10**9",
        "return bytes(10**9)",
        "return list(map(bytes, [10**9]))",
        "return 'a'.ljust(10**9)",
        "return f'{1:{10**9}}'",
        "text = 'ab'\nwhile True: text = f'{text}{text}'",
        "items = [bytes(100)]\nwhile True: items = [*items, *items]",
        "return np.ones((60000, 60000))",
        "return np.ones(np.array([30000, 30000]))",
        "return np.eye(30000)",
        "return np.arange(0, 1, 1e-9)",
        "x = np.ones(30000)\nreturn x[:, None] + x",
        "x = np.ones(30000)\nreturn np.outer(x, x)",
        "x = np.ones((30000, 1))\nreturn x @ x.T",
        "x = np.ones((1, 30000))\nreturn x[np.zeros(30000, int)]",
        "return np.bincount(np.array([10**9]))",
        "return np.pad(np.ones((2, 2)), 15000)",
        "return np.random.default_rng(0).random((30000, 30000))",
        "kept = []\nwhile True: kept.append(np.ones(10**6))",
    ],
)
def test_runaway_time_and_memory_are_refused(body):
    tracemalloc.start()
    try:
        with pytest.raises(Refused):
            run_enclosed(body)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "body",
    [
        "open('made', 'w')",
        "np.save('made', 1)",
        "np.ones(2).tofile('made')",
        "save('made', 1)",
        "from numpy import save\nsave('made', 1)",
        "os.remove('mine')",
        "remove('mine')",
        "import os\nos.remove('mine')",
        "path.unlink()",
        "paths[0].unlink()",
    ],
)
def test_no_file_is_touched(body, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "mine").touch()
    with pytest.raises((Refused, NameError)):
        run_enclosed(body, os=os, remove=os.remove, save=np.save, path=path, paths=[path])
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("body", ["pixels[0] = 9", "table['a'].clear()", "np.pi = 3"])
def test_the_notebooks_values_are_not_changed(body):
    pixels, table = np.zeros(2), {"a": [1]}
    with suppress(ValueError, Refused):
        run_enclosed(body, pixels=pixels, table=table)
    assert (pixels.tolist(), table, np.pi) == ([0, 0], {"a": [1]}, math.pi)
