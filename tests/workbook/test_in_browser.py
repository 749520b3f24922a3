"""Stopping the real `mnistlab lab`, and coming back to it."""

import re
from contextlib import contextmanager

import nbformat
import pytest

from mnistlab._folders import store
from mnistlab.exercises.definition import all_exercises
from mnistlab.workbook import copies
from tests.workbook.support import answer, editing, named, solution
from tools.lab import running_lab

pytestmark = pytest.mark.browser

TOTAL = len(all_exercises())
SIZES = {"wide": {"width": 1280, "height": 720}, "narrow": {"width": 800, "height": 720}}
PANEL = "window.jupyterapp?.shell.currentWidget"
SAVING = "lab/user-settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings"


@contextmanager
def sitting(browser, folder, size, *arguments):
    """Start the lab, and open the very address that it prints."""
    with running_lab(folder, arguments=["lessons", *arguments]) as (address, _):
        printed = re.search(rf"{address}/lab\S+", (folder / "log").read_text("utf-8"))[0]
        with browser.new_page(viewport=SIZES[size]) as page:
            errors = []
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.set_default_timeout(90_000)
            page.goto(printed)
            wait_until_idle(page)
            page.locator("#jupyterlab-splash").wait_for(state="detached")
            yield page
            assert errors == []


def wait_until_idle(page):
    page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")


def menu(page, name, item):
    page.locator(".lm-MenuBar-itemLabel", has_text=name).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def select(page, cell_id):
    page.evaluate(f"(id) => {PANEL}.content.setFragment('#cell-id=' + id)", cell_id)


def wait_until_selected(page, cell_id):
    page.wait_for_function(f"(id) => {PANEL}.content?.activeCell?.model.id === id", arg=cell_id)


def type_answer(page, name):
    """Replace the selected cell, and run it and the check below it."""
    page.locator(".jp-Notebook:visible .jp-Cell.jp-mod-active .cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(solution(name))
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    page.get_by_text(f"{name}: passed").first.wait_for(state="attached")


def read(path):
    return nbformat.read(path, as_version=4)


@pytest.mark.parametrize("size", SIZES)
def test_a_learner_shuts_down_and_goes_on_the_next_day(browser, tmp_path, size):
    lessons = tmp_path / "lessons"
    copies.install(lessons)
    answer(lessons, "ink_fraction")
    lesson = read(lessons / "01_bytes.ipynb")
    first, second, third = [cell for cell in lesson.cells if "# YOUR CODE HERE" in cell.source][:3]
    names = [cell.metadata.nbgrader.grade_id for cell in (first, second, third)]
    answer(lessons, names[0])
    # The user's own setting holds, and so only shutting down can save in time.
    store(tmp_path / "config" / SAVING, b'{"autosaveInterval": 600}')

    with sitting(browser, tmp_path, size) as page:
        wait_until_selected(page, second.id)
        page.get_by_text(f"Welcome back: 2 of {TOTAL} exercises passed.").wait_for()
        page.wait_for_timeout(1000)  # The notice slides in.
        page.screenshot(path=tmp_path / f"coming-back-{size}.png")
        assert 100 < page.locator(".jp-Cell.jp-mod-active").bounding_box()["y"] < 500
        page.get_by_role("button", name="Run all above").click()
        page.get_by_text(f"{names[0]}: passed").first.wait_for(state="attached")
        wait_until_idle(page)
        page.wait_for_timeout(1000)
        page.screenshot(path=tmp_path / f"caught-up-{size}.png")
        type_answer(page, names[1])
        menu(page, "File", "Shut Down")
        page.get_by_role("button", name="Shut Down").click()
        page.get_by_text("Server stopped").wait_for()
    assert named(read(lessons / "01_bytes.ipynb"), names[1]).source == solution(names[1])

    with sitting(browser, tmp_path, size) as page:
        page.get_by_text(f"Welcome back: 3 of {TOTAL} exercises passed.").wait_for()
        assert f"3 of {TOTAL} exercises passed. Opening 01_bytes" in (tmp_path / "log").read_text(
            "utf-8"
        )
        assert page.evaluate(f"{PANEL}.context.path") == "01_bytes.ipynb"
        [last] = [cell for cell in lesson.cells if cell.source == "ml.progress()"]
        select(page, last.id)
        page.get_by_role("button", name="Run all above").click()
        page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
        link = page.locator(".jp-OutputArea").get_by_role("link", name=names[2])
        link.scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / f"map-{size}.png")
        link.click()
        wait_until_selected(page, third.id)


def test_a_first_sitting_saves_by_itself_and_leaves_the_users_settings_alone(browser, tmp_path):
    path = tmp_path / "lessons" / "00_start_here.ipynb"
    with sitting(browser, tmp_path, "wide") as page:
        page.wait_for_timeout(2000)  # Time for a pop-up to appear.
        page.screenshot(path=tmp_path / "first-sitting.png")
        assert page.locator(".Toastify__toast").count() == 0

        select(page, "00-notebook-basics")
        page.screenshot(path=tmp_path / "basics.png")
        select(page, named(read(path), "why-a-test-set").id)
        page.locator(".jp-RenderedMarkdown", has_text="YOUR ANSWER HERE").dblclick()
        page.locator(".jp-MarkdownCell .cm-focused").wait_for()
        page.keyboard.type("add a bad axiom")  # Each of these letters is a shortcut.
        for _ in range(150):
            if "add a bad axiom" in path.read_text("utf-8"):
                break
            page.wait_for_timeout(200)
        assert named(read(path), "why-a-test-set").source == "add a bad axiom"

        select(page, named(read(path), "ink_fraction").id)
        offer = page.get_by_role("button", name="Run all above")
        offer.click()
        offer.wait_for(state="detached")
        type_answer(page, "ink_fraction")
        menu(page, "Kernel", "Restart Kernel…")
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        offer.click()
        offer.wait_for(state="detached")
        wait_until_idle(page)
    assert not list((tmp_path / "config").rglob("*.jupyterlab-settings"))
    assert not (tmp_path / "config" / "labconfig").exists()


def test_a_named_lesson_opens_and_catching_up_shows_the_cell_that_stopped_it(browser, tmp_path):
    copies.install(tmp_path / "lessons")
    with editing(answer(tmp_path / "lessons", "accuracy")) as notebook:
        notebook.cells.insert(2, nbformat.v4.new_code_cell("1 / 0"))
    answer(tmp_path / "lessons", "ink_fraction")
    with sitting(browser, tmp_path, "wide", "4") as page:
        wait_until_selected(page, named(notebook, "softmax").id)
        page.get_by_role("button", name="Run all above").click()
        error = page.locator(".jp-OutputArea-output", has_text="ZeroDivisionError")
        error.wait_for(state="attached")
        page.wait_for_timeout(2000)  # Time to scroll.
        assert 0 < error.bounding_box()["y"] < 720


def test_typing_before_clicking_fills_the_gap_and_a_name_error_brings_the_offer_back(
    browser, tmp_path
):
    copies.install(tmp_path / "lessons")
    path = tmp_path / "lessons" / "00_start_here.ipynb"
    with editing(path) as notebook:
        notebook.cells.append(last := nbformat.v4.new_code_cell("ml"))
    with sitting(browser, tmp_path, "narrow") as page:
        select(page, named(notebook, "ink_fraction").id)
        page.evaluate(f"{PANEL}.content.activeCell.node.focus()")
        page.keyboard.type("return byte * 255")
        model = page.evaluate(f"{PANEL}.content.activeCell.model.toJSON()")
        assert model["cell_type"] == "code"
        assert model["source"].rstrip().endswith("\n    return byte * 255")

        offer = page.get_by_role("button", name="Run all above")
        offer.wait_for()
        page.get_by_title("Hide notification").click()
        offer.wait_for(state="detached")
        select(page, last.id)
        page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
        offer.click()
        offer.wait_for(state="detached")
        mark = page.locator(".jp-OutputArea mark").first
        mark.wait_for(state="attached")
        wait_until_idle(page)
        select(page, named(notebook, "ink_fraction").id)
        mark.scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / "verdict-narrow.png")
        assert (mark.inner_text(), 0 < mark.bounding_box()["x"] < 780) == ("*", True)
        assert offer.count() == 0


@contextmanager
def reading(browser, folder, *cells):
    """A narrow window on a first lesson that holds only these cells."""
    copies.install(folder / "lessons")
    with editing(folder / "lessons" / "00_start_here.ipynb") as notebook:
        notebook.cells = list(cells)
    with sitting(browser, folder, "narrow", "0") as page:
        yield page


def test_however_a_written_answer_is_begun_it_replaces_the_gap(browser, tmp_path):
    sources = ["YOUR ANSWER HERE"] * 4 + ["Why?\n\nYOUR ANSWER HERE"]
    cells = [nbformat.v4.new_markdown_cell(source) for source in sources]
    with reading(browser, tmp_path, *cells) as page:
        shown, keyboard = page.locator(".jp-MarkdownCell"), page.keyboard
        shown.nth(0).get_by_role("paragraph").click()
        keyboard.type("mad axiom")  # Each of these letters is a shortcut.
        keyboard.press("ControlOrMeta+a")
        keyboard.press("ControlOrMeta+c")
        for number in (1, 2, 3, 4):
            shown.nth(number).get_by_role("paragraph").last.dblclick()
            shown.nth(number).locator(".cm-focused").wait_for()
            if number == 1:
                shown.nth(1).locator(".cm-line").click(position={"x": 40, "y": 8})
                keyboard.type("(one)")
            elif number == 2:
                keyboard.press("ControlOrMeta+v")
            elif number == 4:
                keyboard.type("Q: ")
                keyboard.press("ControlOrMeta+End")
                keyboard.type("So.")
            keyboard.press("Control+Enter")
        found = page.evaluate(f"{PANEL}.content.model.toJSON().cells.map((cell) => cell.source)")
        assert found == ["mad axiom", "(one)", "mad axiom", sources[3], "Q: Why?\n\nSo."]


def test_a_diagram_and_a_plot_are_enlarged_by_a_click_and_by_the_keyboard(browser, tmp_path):
    worked = read(copies.install(tmp_path / "worked", solved=True)[1])
    diagram = next(cell for cell in worked.cells if cell.get("attachments"))
    plot = "import mnistlab as ml\nml.plots.pixel_values(ml.load().test.images[0]);"
    with reading(browser, tmp_path, diagram, nbformat.v4.new_code_cell(plot)) as page:
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        large = page.get_by_role("dialog", name="Enlarged picture").locator("img")
        for number, kind in enumerate(["Markdown", "Image"]):
            small = page.locator(f".jp-Rendered{kind} img").first
            page.wait_for_function("(picture) => picture.naturalWidth", arg=small.element_handle())
            small.click()
            assert large.bounding_box()["width"] > max(750, 1.8 * small.bounding_box()["width"])
            page.screenshot(path=tmp_path / f"enlarged-{kind}.png")
            large.click()
            large.wait_for(state="detached")

            page.locator(".jp-Cell").nth(number).focus()
            for _ in range(12):
                if not small.evaluate("(picture) => picture === document.activeElement"):
                    page.keyboard.press("Tab")
            for _ in range(2):  # Closing it gives the focus back.
                page.keyboard.press("Enter")
                assert large.get_attribute("src") == small.get_attribute("src")
                page.keyboard.press("Escape")
                large.wait_for(state="detached")
            page.screenshot(path=tmp_path / f"small-{kind}.png")


def test_a_save_during_an_autosave_is_no_conflict(browser, tmp_path):
    with sitting(browser, tmp_path, "wide", "0") as page:

        def answer_slowly(route):
            response = route.fetch()
            page.wait_for_timeout(1500 if route.request.method == "PUT" else 0)
            route.fulfill(response=response)

        page.route("**/api/contents/00_start_here.ipynb?*", answer_slowly)
        outcome = page.evaluate(f"""async () => {{
            const pause = (time) => new Promise((resume) => setTimeout(resume, time));
            const {{ context }} = {PANEL};
            context.model.setMetadata("changed", true);
            context.save();
            await pause(1000);
            return Promise.race([context.save().then(() => "saved"), pause(20000)]);
        }}""")
        page.unroute_all(behavior="wait")
        assert (outcome, page.locator(".jp-Dialog").count()) == ("saved", 0)


def test_shutting_down_leaves_a_lesson_that_was_only_read_as_it_was(browser, tmp_path):
    copies.install(tmp_path / "lessons")
    first = answer(tmp_path / "lessons", "ink_fraction")
    with sitting(browser, tmp_path, "wide", "0") as page:
        page.keyboard.press("ControlOrMeta+s")  # As an earlier sitting has.
        page.locator(".jp-DirListing-item", has_text="01_bytes").dblclick()
        page.wait_for_function(f"{PANEL}?.context?.path === '01_bytes.ipynb'")
        wait_until_idle(page)
        page.wait_for_timeout(3000)  # Time for an autosave.
        saved_at = first.stat().st_mtime
        menu(page, "File", "Shut Down")
        page.get_by_role("button", name="Shut Down").click()
        page.get_by_text("Server stopped").wait_for()
    assert first.stat().st_mtime == saved_at
