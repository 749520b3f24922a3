import shutil
from importlib.util import find_spec

import pytest

from tests.classroom import tiny
from tests.classroom.support import course_command


class NeedsNbgrader(pytest.Module):
    def collect(self):
        pytest.skip("needs the teach extra")


def pytest_pycollect_makemodule(module_path, parent):
    # A marker is seen only once its module is imported, and these cannot be without nbgrader.
    if not find_spec("nbgrader") and b"pytest.mark.grading" in module_path.read_bytes():
        return NeedsNbgrader.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def _new_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "course"
    assert course_command("init", folder).exit_code == 0
    return folder


@pytest.fixture
def course(_new_course, tmp_path):
    """A course as `init` makes it, moved to a folder with an awkward name."""
    return shutil.copytree(_new_course, tmp_path / "cours d'été (1)")


@pytest.fixture(scope="session")
def _tiny_course(tmp_path_factory):
    return tiny.make_course(tmp_path_factory.mktemp("tiny") / "course")


@pytest.fixture
def small(_tiny_course, tmp_path):
    """A course of three tiny lessons."""
    return tiny.Teacher(shutil.copytree(_tiny_course, tmp_path / "course"))


@pytest.fixture
def quick(small, monkeypatch):
    """The same with no kernels, for tests of everything around the running of a notebook."""
    monkeypatch.setattr("mnistlab.classroom.marking.grader.run_steps", tiny.run_here)
    monkeypatch.setattr("mnistlab.classroom.marking.grader.faults_of", lambda *arguments: {})
    monkeypatch.setattr("mnistlab.classroom.marking.grader.why_unavailable", lambda course: "")
    return small


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"
