import nbformat
import pytest

from tests.classroom.support import LESSON, grade, grades, named, run
from tests.workbook.support import solution

pytestmark = pytest.mark.grading
WHEEL = "mnistlab-0.1.0-py3-none-any.whl"


def released(course):
    return nbformat.read(course / "release" / LESSON / f"{LESSON}.ipynb", as_version=4)


def test_a_release_for_colab_stays_one_and_is_graded_like_any_other(course, inbox, tmp_path):
    plain = released(course)
    (tmp_path / WHEEL).write_bytes(b"a wheel")
    run("release", course, LESSON, "--force", "--for", "colab", "--install-from", tmp_path / WHEEL)
    assert "for Colab" in run("release", course, LESSON, "--force")
    assert (course / "release" / WHEEL).read_bytes() == b"a wheel"
    colab = released(course)
    assert WHEEL in colab.cells[0].source

    colab.cells[0].source = colab.cells[0].source.replace("/content/drive", str(tmp_path / "own"))
    for student, notebook in {"colab": colab, "plain": plain}.items():
        named(notebook, "softmax").source = solution("softmax")
        if notebook is colab:
            notebook.nbformat_minor = 0
            for cell in notebook.cells:
                del cell["id"]
        nbformat.write(notebook, inbox / f"{student}.ipynb")
    grade(course, inbox)
    rows = grades(course)
    assert rows["colab"] | {"student": ""} == rows["plain"] | {"student": ""}
    assert not (tmp_path / "own").exists()

    run("release", course, LESSON, "--force", "--for", "jupyter")
    assert WHEEL not in str(released(course))
