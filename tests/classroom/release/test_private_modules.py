"""A teacher's exercise reaches students without its solution."""

import re
from pathlib import Path

import nbformat
import pytest

from mnistlab import MnistlabError
from mnistlab.classroom.release.private_modules import students_copies
from tests.classroom.support import complaint, nbgrader
from tests.classroom.tiny import ONE
from tests.support import python

pytestmark = pytest.mark.grading

HEAD = "import io\nimport numpy as np\nfrom mnistlab.exercises import Probe, exercise, mistake\n"
MODULE = f"""{HEAD}
def secret_helper(x):
    return x + x

@exercise(
    "01_one",
    probes=[
        Probe(1),
        Probe(5),
        ### BEGIN HIDDEN TESTS
        Probe(4242),
        ### END HIDDEN TESTS
    ],
    hints=["Twice."],
)
def double(x):
    secret = secret_helper(x)
    return secret

@mistake(double, "squared")
def _(x):
    "That is the square."
    secret = x * x
    return secret
"""
EVERY_KIND = f"""{HEAD}
SCALE = 3

def cube(x):
    return x**SCALE

def facts(function, *arguments):
    result = function(*arguments)
    return {{"shape": np.shape(result), "sum": np.sum(result), "rest": (np.nan, b"x", {{1}}, None)}}

ARRAY = np.arange(6, dtype=">u2").reshape(2, 3)

@exercise("01_one", hints=["."], observe=facts, tolerance=0.5, probes=[
    Probe(cube, ARRAY, np.random.default_rng(7), io.BytesIO(b"ab")),
    Probe(np.tanh, np.float32(0.1), np.random.default_rng(8), io.BytesIO(b"")),
    Probe(abs, np.empty((0, 2)), None, None, edge=True, note="It's empty"),
])
def apply(rule, x, generator, file):
    if generator is None:
        raise ValueError("secret")
    return rule(x) + generator.integers(1000) + len(file.read())
"""


def copy_of(module):
    return students_copies({Path("ours.py"): module.encode()})[Path("ours.py")]


def printed(code, folder):
    result = python(f"import ours, mnistlab as ml\n{code}", cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_students_get_diagnoses_and_a_table_of_their_values_earns_nothing(small):
    small.path("source").with_name("ours.py").write_text(MODULE)
    small.edit("double-check", 'import ours, mnistlab as ml\nml.check(double, "double")')
    small.do("release", ONE)
    folder = small.path("release").parent
    assert [it for it in folder.iterdir() if re.search("secret|4242", it.read_text())] == []
    table = "def double(x): return {1: 2, 5: 10}[x]"
    said = printed(
        f"{table}\nprint(ml.check(double).outcome, ml.check(lambda x: x**2, 'double').mistake)\n"
        "print(ml.solution('double'))",
        folder,
    )
    assert (said.splitlines()[0], "def " in said) == ("passed squared", False)

    pasted = "def double(x):\n    secret = secret_helper(x)\n    return secret"
    answers = {"honest": None, "table": table, "pasted": pasted, "square": "double = lambda x: x*x"}
    small.grade(
        {
            f"{name}.ipynb": small.notebook(**{"double": it} if it else {})
            for name, it in answers.items()
        }
    )
    assert small.column("double") == {"honest": "1", "table": "0", "pasted": "0", "square": "0"}
    assert "That is the square." in small.page("feedback/square")
    assert "secret" not in small.page("feedback/square") + small.page("feedback/table")
    assert "line for line: double" in small.page("report")

    source = nbformat.read(small.path("source"), as_version=4)
    source.cells.append(nbformat.v4.new_code_cell("ours.secret_helper(1)"))
    nbformat.write(source, small.path("source"))
    assert "only declares exercises" in complaint("release", small.course, ONE)


def test_nbgraders_own_command_withholds_them_too(small):
    small.path("source").with_name("ours.py").write_text(MODULE)
    nbgrader(small.course, "generate_assignment", ONE, "--force")
    released = small.path("release").with_name("ours.py").read_text()
    assert ("Recorded('double'" in released, "secret" in released) == (True, False)


def test_every_kind_of_probe_and_an_observer_survive(tmp_path):
    (tmp_path / "ours.py").write_bytes(copy := copy_of(EVERY_KIND))
    assert (b"secret" in copy, b"integers" in copy) == (False, False)
    answer = EVERY_KIND[EVERY_KIND.index("def apply") :]
    checks = [answer, answer.replace("rule(x) +", "9999 +"), answer.replace("Value", "Key")]
    code = "".join(f"{it}\nprint(ml.check(apply).passed)\n" for it in checks)
    assert printed(code, tmp_path).split() == ["True", "False", "False"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("hints=", "observe=lambda f, x: {}, hints=", "plain `def`"),
        ("Probe(1)", "Probe(object())", "is a object, which cannot be written down"),
        (
            '@exercise(\n    "01_one",',
            "def see(f, x): return {1: secret_helper(x)}\n@exercise('1', observe=see,",
            "it uses secret_helper",
        ),
        ("### END HIDDEN TESTS", "", "do not pair up"),
        ("@exercise(", "from mnistlab.questions import question\n@exercise(", "its questions"),
    ],
)
def test_what_cannot_be_released_is_refused(old, new, reason):
    with pytest.raises(MnistlabError, match=reason):
        copy_of(MODULE.replace(old, new))


def test_a_backup_is_refused_and_a_public_module_is_left_alone():
    with pytest.raises(MnistlabError, match="seems to hold your solutions"):
        students_copies({Path("ours.py~"): MODULE.encode()})
    assert students_copies({Path("ours.py"): f"{MODULE}\nPUBLIC = True".encode()}) == {}
