"""A learner who has only a link."""

import io
import json
import re
import subprocess
import sys
import zipfile
from base64 import b64decode
from contextlib import contextmanager

import nbformat
import pytest

from mnistlab.exercises.definition import names_in
from mnistlab.exercises.lessons import AFTERNOON
from mnistlab.workbook.copies import record_edition
from tests.test_docs import ROOT
from tests.workbook.support import command, named, solution
from tools.browser import IN_FIREFOX, KERNEL, SEVEN, open_profile, press
from tools.lite.host import hosting
from tools.lite.visit import Visit, visiting

pytestmark = pytest.mark.lite
PANEL = "jupyterapp.shell.currentWidget"
ACTIVE = ".jp-Notebook:visible .jp-Cell.jp-mod-active"
CATCH_DOWNLOAD = """() => {
    window.caught = "";
    HTMLAnchorElement.prototype.click = async function () {
        window.caught = (await (await fetch(this.href)).bytes()).toBase64();
    };
}"""
FIRST, ANSWER = "00_start_here", "def ink_fraction(byte):\n    return byte / 255  # é, mine"


def go_to(visit, text):
    """Select the cell of code that holds `text`."""
    script = f"""async (text) => {{
        const notebook = {PANEL}.content;
        notebook.activeCellIndex = notebook.widgets.findIndex(
            ({{model}}) => model.type === "code" && model.sharedModel.getSource().includes(text));
        await notebook.scrollToItem(notebook.activeCellIndex, "center");
    }}"""
    visit.page.evaluate(script, text)
    return visit.page.locator(ACTIVE)


def type_and_run(visit, place, source):
    go_to(visit, place).locator(".cm-content").click()
    visit.page.keyboard.press("ControlOrMeta+a")
    visit.page.keyboard.insert_text(source)
    visit.page.keyboard.press("Control+Enter")


def run_cell(visit, text):
    cell = go_to(visit, text)
    visit.page.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => 0)")
    return cell


def answer(visit, name, source):
    """Type an answer, and return its verdict."""
    type_and_run(visit, f"def {name}(", source)
    return run_cell(visit, f"ml.checked({name}").locator(".jp-OutputArea").inner_text()


def wait_until_saved(visit):
    visit.page.wait_for_function(f"!{PANEL}.context.model.dirty")


def open_text(visit):
    return visit.page.evaluate(f"{PANEL}.context.model.toString()")


def save_work(visit, folder):
    if IN_FIREFOX:  # Playwright is not told of its downloads, so the link is followed here.
        visit.page.evaluate(CATCH_DOWNLOAD)
        visit.page.locator("#jp-top-bar").get_by_text("Save my work").click()
        visit.page.wait_for_function("window.caught")
        (path := folder / "work.zip").write_bytes(b64decode(visit.page.evaluate("caught")))
        return path
    with visit.page.expect_download() as download:
        visit.page.locator("#jp-top-bar").get_by_text("Save my work").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def restore(visit, content):
    """Returns what the lab says about it."""
    with visit.page.expect_file_chooser() as chooser:
        visit.page.locator("#jp-top-bar").get_by_text("Restore…").click()
    chooser.value.set_files({"name": "work.zip", "mimeType": "application/zip", "buffer": content})
    return outcome(visit)


def outcome(visit):
    dialog = visit.page.locator("dialog[open]")
    dialog.get_by_role("button", name="OK").wait_for()
    words = dialog.get_by_role("status").inner_text()
    press(dialog, "OK")
    return words


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def course_command(*words):
    """In a process of its own, since Playwright has this one's event loop."""
    command = [sys.executable, "-m", "mnistlab", "course", *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


@contextmanager
def sitting(browser, host, profile):
    """The browser is started, and afterwards closed. It keeps what it stores in `profile`."""
    with open_profile(browser, profile) as window:
        yield (visit := Visit(window.new_page(), host))
        assert visit.problems() == []


def test_the_afternoon_over_two_sittings_and_then_on_a_laptop(browser, host, tmp_path):
    with sitting(browser, host, tmp_path / "profile") as visit:
        page = visit.page
        page.goto(host.address)
        page.get_by_role("link", name=re.compile("^The afternoon.*Start now")).click()
        visit.wait_for(AFTERNOON)
        run_cell(visit, "import mnistlab as ml")
        card = run_cell(visit, 'ml.ask("where_an_image_begins")')
        card.get_by_label("Your answer").fill("3")
        page.keyboard.press("Enter")

        verdict = answer(visit, "ink_fraction", "def ink_fraction(byte):\n    return byte / 256")
        assert "ink_fraction: wrong (divided by 256)" in verdict
        endless = "def relu(x):\n    while True:\n        pass"
        assert "loop" in answer(visit, "relu", endless)
        slip = "def descent_step(parameter, gradient, learning_rate):\n"
        slip += "    move = learning_rate * gradient\n    return parameter - move - 1"
        assert "(a step too many)" in answer(visit, "descent_step", slip)  # Only a repair finds it.

        # Outside a check, only the learner can end a loop. Python then still knows what it knew.
        type_and_run(visit, "def relu(", f"{endless}\nrelu(0)")
        page.wait_for_function(f"{KERNEL}.status === 'busy'")
        page.locator("[data-command='notebook:interrupt-kernel']").click()
        page.locator(ACTIVE).get_by_text("KeyboardInterrupt").first.wait_for()
        assert visit.python("print(ml.__name__)") == "mnistlab"

        for name in names_in(AFTERNOON):
            assert f"{name}: passed" in answer(visit, name, solution(name))
        wait_until_saved(visit)
        page.reload()
        visit.wait_for(AFTERNOON)
        assert "# YOUR CODE HERE" not in open_text(visit)

    host.sent.clear()
    with sitting(browser, host, tmp_path / "profile") as visit:
        page = visit.page
        visit.open(AFTERNOON)
        assert sum(size for _, size, _ in host.sent) < 100_000
        assert "learn_from_batch" in page.locator(ACTIVE).inner_text()
        go_to(visit, "def read(drawings)")
        page.get_by_role("button", name="Run all above").click()
        page.wait_for_function(f"{KERNEL}.status === 'busy'")
        assert visit.python("print(accuracy(test_logits, test.labels) > 0.97)") == "True"
        pad = run_cell(visit, "def read(drawings)").locator(".ml-widget")
        pad.scroll_into_view_if_needed()
        visit.draw(pad, SEVEN)
        pad.get_by_label("Answer", exact=True).get_by_text("7").wait_for()
        page.screenshot(path=tmp_path / "drawing.png")
        run_cell(visit, "ml.save_page(").get_by_text("Saved my_network.py").wait_for()
        wait_until_saved(visit)
        assert "Going on with your relu" in visit.python("del relu; relu = ml.recall('relu')")
        run_cell(visit, "ml.progress()").get_by_text("12 of 12 exercises passed").wait_for()
        archive = save_work(visit, tmp_path)

    command("lab", archive, "--copy-only")
    folder = archive.with_suffix("")
    assert json.loads(command("progress", folder, "--json").stdout)["passed"] == 12
    assert json.loads((folder / "my-answers.jsonl").read_text())["reply"] == "3"
    assert "def learn_from_batch" in (folder / "my_network.py").read_text()
    assert "The code that I wrote" in (folder / "my-network.html").read_text()


SLOW_SAVE = """() => {
    const { contents } = jupyterapp.serviceManager;
    const get = contents.get;
    contents.get = (...given) => {
        contents.get = get;
        const delay = new Promise((resolve) => setTimeout(resolve, 4000));
        return delay.then(() => contents.get(...given));
    };
    const { context } = jupyterapp.shell.currentWidget;
    window.outcome = context.save().then(() => "saved", String);
}"""


def test_restoring_waits_for_a_save_that_is_under_way(visit):
    visit.open(FIRST)
    visit.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    visit.page.evaluate(SLOW_SAVE)
    assert "is restored" in restore(visit, zipped({"other.ipynb": "{}"}))
    assert visit.page.evaluate("window.outcome") == "saved"


def test_work_is_restored_in_a_fresh_profile_and_carried_to_a_new_edition(browser, host, tmp_path):
    # The site first has an edition in which one cell says something else.
    earlier = nbformat.read(host.folder / "browser" / "files" / f"{FIRST}.ipynb", as_version=4)
    now, earlier.cells[0].source = earlier.cells[0].source, "# An earlier title"
    record_edition(earlier)
    host.replaced[f"browser/files/{FIRST}.ipynb"] = nbformat.writes(earlier).encode()
    with visiting(browser, host) as visit:
        visit.open(FIRST)
        type_and_run(visit, "def ink_fraction", ANSWER)
        visit.python("import os; os.mkdir('data'); open('data/all', 'wb').write(bytes(range(256)))")
        wait_until_saved(visit)
        # Half an hour passes.
        since = "Object.keys(localStorage).find((it) => it.includes('changed since'))"
        visit.page.evaluate(f"localStorage[{since}] -= 31 * 60_000")
        visit.page.reload()
        visit.page.get_by_text("kept only in this browser").wait_for()
        saved = save_work(visit, tmp_path).read_bytes()
        visit.page.get_by_text("kept only in this browser").wait_for(state="detached")

    host.replaced.clear()
    with visiting(browser, host) as visit:
        visit.open(FIRST)
        type_and_run(visit, "def ink_fraction", "# Begun here, before restoring.")
        for content, refusal in {
            saved[:-500]: "not a whole zip",
            zipped({"holiday.txt": ""}): "holds no notebooks",
            zipped({"a.ipynb": "{}", "../b": ""}): "cannot keep such a name",
        }.items():
            assert refusal in restore(visit, content)
        assert "before-restoring-1" in restore(visit, saved)
        visit.page.get_by_role("heading", name="An earlier title").wait_for()
        visit.page.get_by_role("button", name="Update").click()
        assert f"Updated {FIRST}.ipynb" in outcome(visit)
        visit.wait_for(FIRST)
        updated = nbformat.reads(open_text(visit), as_version=4)
        assert (updated.cells[0].source, named(updated, "ink_fraction").source) == (now, ANSWER)
        files = zipfile.ZipFile(save_work(visit, tmp_path))
        assert files.read("data/all") == bytes(range(256))
        assert b"Begun here" in files.read(f"before-restoring-1/{FIRST}.ipynb")
        assert b"An earlier title" in files.read(f"earlier-edition/{FIRST}.ipynb")
        assert visit.problems() == []


def test_python_refuses_to_run_where_what_it_saves_would_be_lost(browser, host):
    with visiting(browser, host, service_workers="block") as visit:
        visit.open(FIRST)
        assert "cannot reach your files" in visit.python("print(1)")


def test_a_teachers_lab_has_their_release_alone_and_its_notebooks_are_graded(browser, tmp_path):
    course_command("init", course := tmp_path / "course", "--lessons", "00")
    build = [sys.executable, "-m", "tools.website", tmp_path / "site" / "browser"]
    subprocess.run([*build, "--course", course], cwd=ROOT, check=True, capture_output=True)
    [offered] = (tmp_path / "site" / "browser" / "files").iterdir()
    assert offered.read_bytes() == (course / "release" / FIRST / offered.name).read_bytes()

    with hosting(tmp_path / "site") as host, visiting(browser, host) as visit:
        visit.open(FIRST)
        run_cell(visit, "import mnistlab as ml")
        assert "ink_fraction: passed" in answer(visit, "ink_fraction", ANSWER)
        files = zipfile.ZipFile(save_work(visit, tmp_path))
    (tmp_path / "handed-in").mkdir()
    (tmp_path / "handed-in" / "ada.ipynb").write_bytes(files.read(offered.name))
    marks = course_command("grade", course, "00", "--submissions", tmp_path / "handed-in", "--json")
    assert [row["score"] for row in json.loads(marks)["students"]] == [1]


def test_a_forced_reload_on_a_tablet_leaves_python_its_files(browser, host):
    if IN_FIREFOX:
        pytest.skip("Only Chromium can be told to reload in that way.")
    with visiting(browser, host, viewport={"width": 768, "height": 1024}) as visit:
        visit.open(FIRST)
        assert not visit.page.locator("#filebrowser").is_visible()
        visit.python("open('kept', 'w').write('here');")
        wait_until_saved(visit)
        with visit.page.expect_navigation():
            visit.page.context.new_cdp_session(visit.page).send(
                "Page.reload", {"ignoreCache": True}
            )
        visit.page.wait_for_function("navigator.serviceWorker.controller")
        visit.wait_for(FIRST)
        assert visit.python("print(open('kept').read())") == "here"
