import re
import subprocess
import sys

import pytest

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.ipynb.worked import lessons
from tests.test_docs import ROOT
from tools.browser import SEVEN, Notebook
from tools.lite.host import hosting

pytestmark = pytest.mark.website


def build(folder):
    command = [sys.executable, "-m", "tools.website", folder]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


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
        assert f"def {name}(" in article.text
    assert "Shift+Enter" not in article.text
    assert article.select_one(".open-in-lab")["href"].endswith(f"?path={lesson}.ipynb")
    assert (site / "browser" / "files" / f"{lesson}.ipynb").is_file()
    assert not re.search("<mi>(log|ln|exp)</mi><m[in]>|</mi><mi>(log|ln|exp)<", str(article))
    for code in article.select("pre, code"):
        code.extract()
    assert "$" not in article.text
    assert "Show a model answer" in folded


def test_the_reference_and_the_search_know_the_package(site):
    reference = page(site / "reference" / "mnistlab.html")
    assert "Train model in place" in reference.find(id="mnistlab.train").parent.text
    assert "\nmove " in reference.find(id="mnistlab.SGD").parent.pre.text
    assert reference.find(id="mnistlab.train").text.strip().startswith("mnistlab.train(")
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


@pytest.mark.parametrize("size", [(1280, 720), (768, 1024), (390, 844)], ids=str)
def test_the_first_screen_has_a_pad_that_reads_and_the_three_ways(size, site, browser, tmp_path):
    viewport = dict(zip(["width", "height"], size, strict=True))
    with hosting(site) as host, browser.new_page(viewport=viewport) as tab:
        visit = Notebook(tab)
        tab.goto(host.address)
        visit.draw(tab.locator("#pad"), SEVEN)
        tab.locator("#answer").get_by_text("7").wait_for()
        tab.screenshot(path=tmp_path / "front.png")
        boxes = [it.bounding_box() for it in tab.locator(".ways a, #pad").all()]
        assert [box["y"] + box["height"] <= size[1] for box in boxes] == [True] * 4
        assert tab.evaluate("document.documentElement.scrollWidth") <= size[0]
        assert visit.faults == []


def test_a_search_finds_a_name_as_the_lessons_write_it_and_a_diagram_opens(site, browser):
    with hosting(site) as host, browser.new_page() as tab:
        tab.goto(f"{host.address}search.html?q=ml.read_idx")
        assert tab.locator("#search-results li a").first.inner_text() == "mnistlab.read_idx"
        tab.goto(f"{host.address}notebooks/01_bytes.html")
        tab.locator("article img").first.click()
        tab.wait_for_url("**/_images/*.png")
