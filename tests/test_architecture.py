import ast
import graphlib
import re
from pathlib import Path

import pytest

import mnistlab
from tests.support import python

LEVELS = [
    ["errors", "backend", "_checks", "_files", "_limits"],
    ["idx", "nn"],
    ["data"],
    ["training"],
    ["sources", "handwriting", "plots"],
    ["exercises"],
    ["widgets", "workbook"],
    ["classroom"],
    ["cli", "__main__"],
]
LEVEL = {part: level for level, parts in enumerate(LEVELS) for part in parts}
PACKAGE = Path(mnistlab.__file__).parent


def imports():
    """For each part of the package, the other parts that it imports."""
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom) and part != "__init__":
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in ((prefix + alias.name).split(".") for alias in node.names):
                    if name[0] == "mnistlab":
                        # The package as a whole counts as everything below the top level.
                        whole = len(name) == 1 or name[1] not in LEVEL
                        graph.setdefault(part, set()).add("workbook" if whole else name[1])
    return {part: used - {part} for part, used in graph.items()}


def test_imports_only_go_down_and_never_round():
    graph = imports()
    assert [(a, b) for a in graph for b in graph[a] if LEVEL[b] > LEVEL[a]] == []
    assert "idx" not in graph["nn"]
    assert "nn" not in graph["idx"] | graph["data"]
    graphlib.TopologicalSorter(graph).prepare()


def test_a_learners_commands_load_nothing_of_the_classroom(tmp_path):
    code = "import sys; from mnistlab.cli import main; main(sys.argv[1:], standalone_mode=False)"
    loaded = python(f"{code}; print(*sys.modules)", "lab", tmp_path, "--copy-only").stdout.split()
    assert ("mnistlab.workbook" in loaded, "mnistlab.classroom" in loaded) == (True, False)


@pytest.mark.parametrize(
    ("folder", "other"), [("tests", "benchmarks"), ("benchmarks", "tests"), ("tools", "tests")]
)
def test_tests_and_benchmarks_share_only_what_is_in_tools(folder, other):
    for path in (PACKAGE.parent / folder).rglob("*.py"):
        assert not re.search(rf"^ *(from|import) {other}\b", path.read_text("utf-8"), re.M), path


def test_importing_mnistlab_loads_no_heavy_library():
    loaded = set(python("import sys, mnistlab; print(*sys.modules)").stdout.split())
    assert "numpy" in loaded
    assert not loaded & {"matplotlib", "ipywidgets", "PIL", "pooch", "cupy", "tqdm", "nbformat"}
