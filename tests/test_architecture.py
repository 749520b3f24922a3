import ast
import graphlib
import json
import pkgutil
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import mnistlab
from tests.support import python

LEVELS = [
    ["errors", "backend", "_checks", "_files", "_limits"],
    ["idx", "nn"],
    ["data"],
    ["training"],
    ["_folders", "sources", "handwriting", "plots"],
    ["exercises"],
    ["widgets", "questions", "workbook", "keepsakes"],
    ["classroom"],
    ["cli", "__main__"],
]
LEVEL = {part: level for level, parts in enumerate(LEVELS) for part in parts}
LIBRARY = {part for parts in LEVELS[:4] for part in parts}
CLASSROOM = ["course", "submissions", "roster", "running", "quiz", "marking", "release", "reports"]
PACKAGE = Path(mnistlab.__file__).parent


def imported_by(path):
    """Each of our names that a file imports, as the words after `mnistlab`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name).split(".") for alias in node.names)
            yield from (name[1:] for name in names if name[0] == "mnistlab")


def imports():
    """For each part of the package, the other parts that it imports."""
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imported_by(path) if part != "__init__" else ():
            # The package as a whole counts as everything that a notebook uses.
            graph.setdefault(part, set()).add(name[0] if name and name[0] in LEVEL else "workbook")
    return {part: used - {part} for part, used in graph.items()}


def test_imports_only_go_down_and_never_round():
    graph = imports()
    assert [(a, b) for a in graph for b in graph[a] if LEVEL[b] > LEVEL[a]] == []
    assert "idx" not in graph["nn"]
    assert "nn" not in graph["idx"] | graph["data"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(
    ("part", "folders"),
    [
        (
            "classroom",
            CLASSROOM,
        ),
        ("exercises", ["ipynb", "trials", "repair", "diagnosis", "verdict"]),
    ],
)
def test_a_folder_uses_only_those_before_it(part, folders):
    for position, folder in enumerate(folders):
        later = [[part, other] for other in folders[position + 1 :]]
        for path in (PACKAGE / part / folder).glob("*.py"):
            assert [name for name in imported_by(path) if name[:2] in later] == [], path


def test_every_path_in_a_string_leads_to_something():
    """An import that a move has broken fails at once. A name in a string may never."""
    paths = [*PACKAGE.rglob("*.py"), *(PACKAGE.parent / "deploy").glob("*.py")]
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    texts = [it.value for it in nodes if isinstance(it, ast.Constant) and isinstance(it.value, str)]
    names = set(re.findall(r"(?<![\w.])mnistlab(?:\.\w+)+", " ".join(texts)))
    assert len(names) > 10
    for name in names:
        if find_spec("nbgrader") or "classroom" not in name:
            pkgutil.resolve_name(name)


def test_the_tests_mirror_the_package():
    def folders(root):
        return {path.parent.relative_to(root) for path in root.glob("*/**/__init__.py")}

    tests, package = folders(PACKAGE.parent / "tests"), folders(PACKAGE)
    assert tests - package == {Path("lite"), Path("released")}
    assert {folder for folder in package if len(folder.parts) == 1} <= tests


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


def test_the_library_is_small_and_needs_only_numpy_and_threadpoolctl():
    code = """
import json, sys

class OnlyTheLibrarysNeeds:
    def find_spec(name, path, target=None):
        allowed = {"mnistlab", "numpy", "threadpoolctl", *sys.stdlib_module_names}
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, OnlyTheLibrarysNeeds)
import mnistlab as ml

data, model = ml.load(), ml.MLP([784, 256, 10])
files = {name: it.__file__ for name, it in sys.modules.items() if name.startswith("mnistlab")}
ml.train(model, data.train, epochs=1)
print(json.dumps([ml.evaluate(model, data.test).accuracy, files]))
"""
    result = python(code)
    assert result.returncode == 0, result.stderr
    accuracy, files = json.loads(result.stdout)
    assert accuracy > 0.95
    modules = files.keys() - {"mnistlab", "mnistlab.sources"}
    assert {name.split(".")[1] for name in modules} == LIBRARY
    assert sum(Path(file).read_bytes().count(b"\n") for file in files.values()) <= 4000


def test_no_file_in_the_reading_order_imports_a_later_one():
    page = (PACKAGE.parent / "docs" / "library.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[`(\w+)/(\w+)\.py`\]\S+ \| (\d+) \|", page, re.MULTILINE)
    assert len(rows) == 8
    for position, (folder, name, lines) in enumerate(rows):
        path, later = PACKAGE / folder / f"{name}.py", [[*row[:2]] for row in rows[position + 1 :]]
        assert [it for it in imported_by(path) if it[:2] in later] == []
        assert abs(path.read_bytes().count(b"\n") - int(lines)) <= 10, name
