import re
import subprocess
import sys

import pytest

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.worked import lessons
from tests.test_docs import ROOT

pytestmark = pytest.mark.website


def build(folder):
    command = [sys.executable, "-m", "tools.website", folder]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    built = build(folder := tmp_path_factory.mktemp("site"))
    assert built.returncode == 0, built.stderr
    return folder


def page(path):
    from bs4 import BeautifulSoup

    return BeautifulSoup(path.read_bytes(), "html.parser").article


@pytest.mark.parametrize("lesson", lessons())
def test_a_lesson_has_its_pictures_and_formulas_and_folds_its_solutions(lesson, site):
    article, stored = page(site / "notebooks" / f"{lesson}.html"), lessons()[lesson].read_bytes()
    # A question's pictures are inside its HTML.
    assert len(article.select("img")) == len(re.findall(rb'"image/png"|data:image/png', stored))
    assert not [it.text for it in article.select("math") if "\\" in it.text]
    folded = " ".join(it.extract().text for it in article.select("details:not([open])"))
    for name in (name for name, it in all_exercises().items() if it.lesson == lesson):
        assert f"def {name}(" in folded
    for code in article.select("pre, code"):
        code.extract()
    assert "$" not in article.text
    assert "Show a model answer" in folded


def test_the_reference_and_the_search_know_the_package(site):
    reference = page(site / "reference" / "mnistlab.html")
    assert "Train model in place" in reference.find(id="mnistlab.train").parent.text
    assert "\nmove " in reference.find(id="mnistlab.SGD").parent.pre.text
    assert "read_idx" in (site / "searchindex.js").read_text(encoding="utf-8")
    assert str(ROOT).encode() not in b"".join(it.read_bytes() for it in site.rglob("*.html"))


@pytest.mark.parametrize(
    ("html", "count"),
    [
        ('<a id="a" href="#a"></a><a href="https://example.invalid"></a>', 0),
        ('<a href="index.html#gone"></a><img src="gone.png">', 2),
        ('<script src="https://example.invalid/script.js"></script>', 1),
    ],
)
def test_broken_links_are_found(html, count, tmp_path):
    from tools.website.links import broken_links

    (tmp_path / "index.html").write_text(html)
    assert len(broken_links(tmp_path)) == count


def test_a_folder_of_something_else_is_not_replaced(tmp_path):
    (tmp_path / "mine").touch()
    assert "holds something else" in build(tmp_path).stderr
    assert (tmp_path / "mine").exists()
