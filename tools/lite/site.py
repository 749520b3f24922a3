"""JupyterLite's own files, set up for the course, with the lessons that it offers."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import click

from mnistlab._folders import store
from mnistlab.workbook import copies, launcher
from tools.fetching import LAB_EXTENSIONS, run
from tools.lite.runtime import HERE, write_runtime
from tools.lite.supplies import from_npm

FOLDER = "browser"  # Where the lab is, within the website.
_ZIP_LIBRARY = "fflate@0.8.2"
_EXTENSIONS = ["@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager"]
_EXTENSIONS += ["anywidget"]
_IN_THE_KERNEL = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
_LEFT_OUT = [
    "@jupyterlite/application-extension:clear-browser-data",  # It deletes all of a learner's work.
    "@jupyterlite/application-extension:share-file",  # Its link would show others a blank copy.
]
_BUTTONS = [
    {"name": "save-work", "command": "mnistlab:save-work", "rank": 60},
    {"name": "restore-work", "command": "mnistlab:restore-work", "rank": 61},
]


def address_of(lesson: str) -> str:
    """The link that opens a lesson, from the top of the website."""
    return f"{FOLDER}/lab/index.html?path={lesson}.ipynb"


def write_lab(folder: Path, course: Path | None = None) -> None:
    """Build the lab in a new `folder`, with the student copies or with a course's release."""
    with tempfile.TemporaryDirectory() as scratch:
        settings, extensions = Path(scratch), Path(scratch, "extensions")
        if course:
            _gather_release(course, settings / "files")
        else:
            copies.install(settings / "files")
        launcher.write_extension(extensions, "mnistlab", launcher.COMPANION)
        launcher.write_extension(extensions, "mnistlab_work", HERE / "static" / "work.js")
        chosen = [*(LAB_EXTENSIONS / it for it in _EXTENSIONS), *extensions.iterdir()]
        build = {"apps": ["lab"], "no_sourcemaps": True, "no_unused_shared_packages": True}
        build |= {"federated_extensions": [*map(str, chosen)], "ignore_sys_prefix": True}
        # The browser keeps the work under this name. Changing it would hide everybody's.
        store_name = f"mnistlab course {course.resolve().name}" if course else "mnistlab"
        for name, content in {
            "jupyter_lite_config.json": {"LiteBuildConfig": build},
            "jupyter-lite.json": {"jupyter-config-data": _page_settings(store_name)},
        }.items():
            (settings / name).write_text(json.dumps(content))
        command = "-m", "jupyterlite_core", "build", "--output-dir", folder.resolve()
        run(sys.executable, *command, folder=settings)
    write_runtime(folder / "python")
    shutil.copy(from_npm(_ZIP_LIBRARY) / "esm" / "browser.js", folder / "fflate.js")
    shutil.copy(from_npm(_ZIP_LIBRARY) / "LICENSE", folder / "fflate-licence.txt")


def _page_settings(store_name: str) -> dict[str, object]:
    kernel = {"pyodideUrl": "./python/python.mjs", "disablePyPIFallback": True}
    kernel["loadPyodideOptions"] = {"packages": _IN_THE_KERNEL}
    return {
        "appName": "mnistlab",
        "contentsStorageName": store_name,
        "contentsStorageDrivers": ["asyncStorage"],  # IndexedDB. The others hold only a few MB.
        "disabledExtensions": _LEFT_OUT,
        "exposeAppInBrowser": True,
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
        "mnistlab": json.dumps({"greeting": ""}),
        "settingsOverrides": launcher.DEFAULTS
        | {"@jupyterlab/application-extension:top-bar": {"toolbar": _BUTTONS}},
    }


def _gather_release(course: Path, folder: Path) -> None:
    """Put every released lesson in one folder, with its files, as a student would."""
    from mnistlab.classroom.course.folder import Course

    source, files = Course(course), dict[Path, bytes]()
    for lesson in source.lessons():
        is_quiz = (course / "quizzes" / lesson).is_dir()  # Each student is sent their own.
        if (notebook := source.notebook("release", lesson)).is_file() and not is_quiz:
            own = {Path(notebook.name): notebook.read_bytes()}
            for name, content in (own | source.supporting_files(lesson, "release")).items():
                if files.setdefault(name, content) != content:
                    raise click.ClickException(f"Two lessons have different files called {name}.")
    if not files:
        raise click.ClickException(f"{course} has released nothing. Run `mnistlab course release`.")
    for name, content in files.items():
        store(folder / name, content)
