"""The real `mnistlab lab` in Chromium, for the tests, the benchmark and the screenshots.

MNISTLAB_FRONT_END=notebook puts Jupyter Notebook in place of the lab, and MNISTLAB_BROWSER=firefox
puts Firefox in place of Chromium.
"""

import os
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat

from tools.lab import running_lab

IN_NOTEBOOK = os.environ.get("MNISTLAB_FRONT_END") == "notebook"
IN_FIREFOX = os.environ.get("MNISTLAB_BROWSER") == "firefox"
SEVEN = [(0.27, 0.24), (0.73, 0.22), (0.58, 0.52), (0.44, 0.82)]
# Window sizes, with the file browser open. The narrow one leaves a widget 368 pixels.
SIZES = {"laptop": {"width": 1280, "height": 720}, "narrow": {"width": 800, "height": 720}}
if IN_NOTEBOOK:  # It has no file browser beside the notebook.
    SIZES["narrow"] = {"width": 400, "height": 720}
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
_EXECUTE = f"""async (code) => {{
    const future = {KERNEL}.requestExecute({{code}});
    let text = "";
    future.onIOPub = ({{content}}) => (text += content.text ?? content.evalue ?? "");
    await future.done;
    return text.trim();
}}"""


class NoBrowserError(Exception):
    """Playwright or the browser is missing."""


@contextmanager
def open_browser():
    """Yield Playwright's handle on the browser that is on the PATH."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        raise NoBrowserError("Playwright is not installed: add the 'browser' group") from None
    with sync_playwright() as playwright:
        kind = playwright.firefox if IN_FIREFOX else playwright.chromium
        with kind.launch(**_launch_options(kind)) as browser:
            yield browser


def open_profile(browser, folder):
    """A window of a second such browser, which keeps what it stores in `folder`."""
    return browser.browser_type.launch_persistent_context(
        folder, viewport=SIZES["laptop"], **_launch_options(browser.browser_type)
    )


def _launch_options(kind):
    if IN_FIREFOX:  # This channel drives an ordinary Firefox, and not Playwright's own build.
        names, options = ["firefox", "firefox-esr"], {"channel": "moz-firefox"}
    else:
        names, options = ["chromium", "chromium-browser", kind.executable_path], {"args": _QUIET}
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise NoBrowserError(f"{names[0]} is not installed")
    return options | {"executable_path": program}


@contextmanager
def lab_in_browser(folder):
    """Yield a `Lab` that keeps its files in `folder`."""
    with ExitStack() as server, open_browser() as browser:

        def launch():
            server.close()
            return server.enter_context(running_lab(Path(folder), notebook=IN_NOTEBOOK))

        page = browser.new_page(viewport={"width": 1180, "height": 1300}, has_touch=not IN_FIREFOX)
        yield Lab(page, Path(folder) / "lessons", *launch(), launch=launch)


class Notebook:
    """The notebook that is open in a page. It notes errors, and requests that leave loopback."""

    def __init__(self, page):
        self.page, self.faults = page, []
        page.set_default_timeout(90_000)
        page.on("pageerror", self._note_error)
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("request", self._note_address)
        page.on("websocket", self._note_address)

    def _note_error(self, error):
        # Notebook 7.7 raises this as it starts, before there is any widget.
        if not ("reading 'schema'" in error.message and "notebook_core" in error.stack):
            self.faults.append(str(error))

    def _note_address(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data") and address.hostname != "127.0.0.1":
            self.faults.append(f"A request left loopback: {request.url}")

    def python(self, code):
        """Run `code` in the notebook's kernel, and return what it printed."""
        return self.page.evaluate(_EXECUTE, code)

    def show(self, code):
        """Run `code` in the notebook's cell, and return the widget that it displays."""
        self.page.evaluate(
            """async (code) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = notebook.widgets.findIndex((it) => it.model.outputs);
                notebook.activeCell.model.sharedModel.setSource(code);
                notebook.activeCell.model.outputs.clear();
                await jupyterapp.commands.execute("notebook:run-cell");
            }""",
            code,
        )
        widget = self.page.locator(".ml-widget")
        error = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        widget.or_(error).first.wait_for()
        assert not error.count(), error.first.inner_text()
        widget.first.evaluate("(widget) => widget.scrollIntoView()")
        return widget

    def use_theme(self, name):
        """Switch JupyterLab to its Light or its Dark theme."""
        theme = f"JupyterLab {name}"
        command = "(theme) => jupyterapp.commands.execute('apputils:change-theme', {theme})"
        self.page.evaluate(command, theme)
        self.page.locator(f"body[data-jp-theme-name='{theme}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def point(self, element, across, down, steps=1):
        """Move the mouse to a place in `element`, given as shares of its width and height."""
        box = element.bounding_box()
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        self.page.mouse.move(x, y, steps=steps)

    def draw(self, pad, stroke, lift=True):
        """Drag the mouse through the places in `stroke`."""
        surface = pad.locator(".ml-sketch")
        surface.evaluate("(surface) => surface.scrollIntoView({block: 'nearest'})")
        self.point(surface, *stroke[0])
        self.page.mouse.down()
        for place in stroke[1:]:
            self.point(surface, *place, steps=6)
        if lift:
            self.page.mouse.up()


class Lab(Notebook):
    """One notebook with one kernel, under a real server."""

    def __init__(self, page, folder, address, token, launch=None):
        super().__init__(page)
        self.folder, self._launch = folder, launch
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
        notebook.cells = [nbformat.v4.new_code_cell()]
        nbformat.write(notebook, folder / "trial.ipynb")
        self._open(address, token)
        page.evaluate("jupyterapp.shell.collapseLeft()")

    def _open(self, address, token):
        self._trial = address, token
        place = "notebooks" if IN_NOTEBOOK else "lab/tree"
        self.page.goto(f"{address}/{place}/trial.ipynb?token={token}")
        self._import_once_idle()

    def _import_once_idle(self):
        self.page.wait_for_function(f"{KERNEL}?.status === 'idle'")
        self.python("import numpy as np, mnistlab as ml; from mnistlab.widgets import *")

    def _leave(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        noted = len(self.faults)
        self.page.goto("about:blank")
        del self.faults[noted:]  # Firefox reports the requests that leaving cuts short.

    def reload(self):
        """Save the notebook and load the page again. The kernel lives on."""
        self._leave()
        self._open(*self._trial)

    def relaunch(self):
        """Save the notebook, stop `mnistlab lab`, start it again, and open the notebook."""
        self._leave()
        self._open(*self._launch())

    def restart_kernel(self):
        """Do what Kernel > Restart Kernel does."""
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self._import_once_idle()

    def resize(self, size):
        """Give the window one of `SIZES`."""
        self.page.set_viewport_size(SIZES[size])
        if not IN_NOTEBOOK:
            self.page.evaluate("jupyterapp.commands.execute('filebrowser:activate')")
            self.page.locator("#filebrowser").wait_for()


def press(widget, name):
    """Click the button called `name`."""
    widget.get_by_role("button", name=name, exact=True).click()
