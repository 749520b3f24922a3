"""Starting JupyterLab for a learner, without changing any of their own Jupyter settings."""

import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from mnistlab._folders import store

COMPANION = Path(__file__).with_name("companion.js")
# These are defaults, so a setting that the user has chosen still holds.
DEFAULTS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


def launch(notebook: Path, cell_id: str, greeting: str, port: int | None, no_browser: bool) -> None:
    """Serve the notebook's folder until JupyterLab is shut down, opening at the given cell."""
    with tempfile.TemporaryDirectory(prefix="mnistlab-", ignore_cleanup_errors=True) as additions:
        opening = {"notebook": notebook.name, "cellId": cell_id, "greeting": greeting}
        opening["launch"] = Path(additions).name  # This tells a new run from a reloaded page.
        _write_additions(Path(additions), opening)
        # Jupyter searches these folders as well as its usual ones.
        for variable in ("JUPYTER_CONFIG_PATH", "JUPYTER_PATH"):
            folders = filter(None, [os.environ.get(variable), additions])
            os.environ[variable] = os.pathsep.join(folders)

        from jupyterlab.labapp import LabApp

        LabApp.launch_instance(_arguments(notebook, port, no_browser))


def _write_additions(folder: Path, opening: dict[str, str]) -> None:
    write_extension(folder / "labextensions", "mnistlab", COMPANION)
    page = {"mnistlab": json.dumps(opening)}  # It takes no dict.
    for name, content in (("default_setting_overrides", DEFAULTS), ("page_config", page)):
        store(folder / "labconfig" / f"{name}.json", json.dumps(content).encode())


def write_extension(folder: Path, name: str, script: Path) -> None:
    """Make a JupyterLab extension of one script, in a new folder within `folder`."""
    content = script.read_bytes()
    # A browser keeps an extension's script for good, so the name must change when the script does.
    entry = f"static/{hashlib.sha256(content).hexdigest()[:16]}.js"
    store(folder / name / entry, content)
    build = {"load": entry, "extension": "./extension"}
    package = {"name": name, "version": "1.0.0", "jupyterlab": {"_build": build}}
    store(folder / name / "package.json", json.dumps(package).encode())


def _arguments(notebook: Path, port: int | None, no_browser: bool) -> list[str]:
    """Reachable from this computer only, behind Jupyter's own token, and silent on the network."""
    arguments = [
        "--ip=127.0.0.1",
        f"--ServerApp.root_dir={notebook.parent}",
        f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    if port is not None:
        arguments.append(f"--port={port}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--allow-root")
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if no_browser or not (has_display or sys.platform in ("win32", "darwin")):
        arguments.append("--no-browser")
    return arguments
