import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import nbformat
from traitlets.config import PyFileConfigLoader

from mnistlab.exercises.ipynb.worked import lessons
from tests.support import python

DEPLOY = Path(__file__).parents[1] / "deploy"


def test_the_hub_admits_only_listed_accounts_by_password(tmp_path):
    path = tmp_path / "jupyterhub_config.py"
    path.write_bytes((DEPLOY / path.name).read_bytes())
    (tmp_path / "learners.txt").write_text("student-001\n\nstudent-002\n")
    config = PyFileConfigLoader(str(path)).load_config()
    assert config.JupyterHub.authenticator_class == "pam"
    assert config.Authenticator.allowed_users == {"student-001", "student-002"}
    assert "allow_all" not in config.Authenticator


def test_logging_in_hands_out_only_what_is_missing(tmp_path):
    hand_out = runpy.run_path(str(DEPLOY / "start_learner.py"))["hand_out"]
    home, release = tmp_path / "home", tmp_path / "release"
    hand_out(tmp_path / "plain", release)
    assert {path.stem for path in (tmp_path / "plain").iterdir()} == set(lessons())

    for name in ("one/one.ipynb", "two/two.ipynb", "two/extra.py"):
        (release / name).parent.mkdir(parents=True, exist_ok=True)
        (release / name).write_text("released")
    home.mkdir()
    (home / "one.ipynb").write_text("mine")
    hand_out(home, release)
    found = {path.name: path.read_text() for path in home.iterdir()}
    assert found == {"one.ipynb": "mine", "two.ipynb": "released", "extra.py": "released"}


def test_two_lessons_each_get_their_own_module_of_one_name(tmp_path):
    hand_out = runpy.run_path(str(DEPLOY / "start_learner.py"))["hand_out"]
    home, release = tmp_path / "home", tmp_path / "release"
    for lesson in ("two", "one", "three"):  # Not released in the order of their names.
        (release / lesson).mkdir(parents=True)
        (release / lesson / "ours.py").write_text(f"print({lesson!r})")
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import ours")])
        nbformat.write(notebook, release / lesson / f"{lesson}.ipynb")
        hand_out(home, release)
    for lesson in ("one", "two", "three"):
        cells = nbformat.read(home / f"{lesson}.ipynb", as_version=4).cells
        assert python("\n".join(it.source for it in cells), cwd=home).stdout.strip() == lesson


def test_a_name_taken_off_the_list_is_blocked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path(shutil.copy(DEPLOY / "jupyterhub_config.py", tmp_path))
    (tmp_path / "learners.txt").write_text("Student-001\n")
    with closing(sqlite3.connect("jupyterhub.sqlite")) as database:
        database.execute("CREATE TABLE users (name)")
        database.execute("INSERT INTO users VALUES ('student-001'), ('student-002')")
        database.commit()
    config = PyFileConfigLoader(str(path)).load_config()
    assert config.Authenticator.blocked_users == {"student-002"}
    assert "--MappingKernelManager.cull_connected=True" in config.Spawner.args
