"""Using the built lab from Playwright, for the tests and the benchmark."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mnistlab.exercises.ipynb.worked import lessons
from tools.browser import KERNEL, SIZES, Notebook
from tools.lite.host import Host
from tools.lite.runtime import without_outputs
from tools.lite.site import FOLDER, address_of

_RUN_EACH = """async () => {
    const { content: notebook } = jupyterapp.shell.currentWidget;
    const results = [];
    for (const [number, { model }] of [...notebook.widgets].entries()) {
        if (model.type !== "code") continue;
        notebook.activeCellIndex = number;
        const started = performance.now();
        await jupyterapp.commands.execute("notebook:run-cell");
        const seconds = (performance.now() - started) / 1000;
        const source = model.sharedModel.getSource();
        results.push({ id: model.id, source, seconds, outputs: model.outputs.toJSON() });
    }
    return JSON.stringify(results);
}"""
# JupyterLab asks for a cell's pictures under their own names before it has looked them up.
# Firefox reports a font that leaving the page has cut short. The host notes each missing file.
_HARMLESS = ("attachment:", "ERR_UNKNOWN_URL_SCHEME", "download failed (font", "status of 404")


class Visit(Notebook):
    """A page of the lab on a website that `host` serves."""

    def __init__(self, page: Any, host: Host) -> None:
        super().__init__(page)
        self.host = host

    def open(self, lesson: str) -> None:
        """Follow a lesson's link, and wait for Python."""
        self.page.goto(self.host.address + address_of(lesson))
        self.wait_for(lesson)

    def wait_for(self, lesson: str) -> None:
        """Wait until a lesson is open, and its Python has nothing to do."""
        shown = f"window.jupyterapp?.shell.currentWidget?.context?.path === '{lesson}.ipynb'"
        self.page.wait_for_function(f"{shown} && {KERNEL}?.status === 'idle'")
        self.python("")

    def run_worked(self, lesson: str) -> list[dict[str, Any]]:
        """Run a worked lesson, with its assertions, and return each cell's outputs and time."""
        self.host.replaced[f"{FOLDER}/files/{lesson}.ipynb"] = without_outputs(lessons()[lesson])
        self.open(lesson)
        results: list[dict[str, Any]] = json.loads(self.page.evaluate(_RUN_EACH))
        self.host.replaced.clear()
        return results

    def problems(self) -> list[str]:
        """Errors in the console, requests to other hosts, and files that the site lacks."""
        faults = [it for it in self.faults if not any(words in it for words in _HARMLESS)]
        # JupyterLite asks whether the site has a folder of the same name as each of the learner's.
        expected = "/favicon.ico", "/all.json"
        return faults + [it for it in self.host.missing if not it.endswith(expected)]


@contextmanager
def visiting(browser: Any, host: Host, **options: Any) -> Iterator[Visit]:
    """A visit from a browser that has never been here."""
    with browser.new_context(**{"viewport": SIZES["laptop"], **options}) as profile:
        yield Visit(profile.new_page(), host)
