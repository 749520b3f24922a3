"""The real `mnistlab lab`, started with no display and with settings of its own."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from mnistlab._folders import store
from tools.fetching import LAB_EXTENSIONS

_OFFLINE = {"news_url": None, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
_WEBSITES_OWN = "@jupyterlite"


@contextmanager
def running_lab(folder, python=sys.executable, arguments=("lessons",), notebook=False):
    """Yield the address and the token that the command prints. All it prints is in folder/log.

    With `notebook`, it is Jupyter Notebook that serves the lessons.
    """
    config = {app: {"expose_app_in_browser": True} for app in ("LabApp", "JupyterNotebookApp")}
    config["LabApp"] |= _OFFLINE if notebook else {}
    if python == sys.executable and (LAB_EXTENSIONS / _WEBSITES_OWN).exists():
        for settings in config.values():
            settings["labextensions_path"] = [str(_learners_extensions(folder / "extensions"))]
    store(folder / "config" / "jupyter_config.json", json.dumps(config).encode())
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "JUPYTER_DATA_DIR": str(folder / "data"),
        "DISPLAY": "",
        "WAYLAND_DISPLAY": "",
    }
    command = [python, "-m", "mnistlab", "lab", *arguments, "--port", "0"]
    if notebook:
        subprocess.run([*command, "--copy-only"], cwd=folder, check=True, capture_output=True)
        command = [
            python,
            "-m",
            "notebook",
            *arguments,
            "--ip=127.0.0.1",
            "--port=0",
            "--allow-root",
        ]
    command += [] if sys.platform == "linux" else ["--no-browser"]
    with open(folder / "log", "wb") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        pattern = r"(http://127.0.0.1:[1-9]\d*)/(?:lab|tree)\S*\?token=(\w+)"
        while True:
            text = (folder / "log").read_text("utf-8")
            if (found := re.search(pattern, text)) and _is_listening(found[1]):
                break
            assert server.poll() is None, text
            assert time.monotonic() < deadline, text
            time.sleep(0.1)
        yield found.groups()
    finally:
        server.terminate()
        try:
            server.wait(30)
        finally:
            server.kill()


def _learners_extensions(folder: Path) -> Path:
    """Leave out the kernel that the `website` group installs. It logs errors in any other lab."""
    if not folder.exists():
        shutil.copytree(LAB_EXTENSIONS, folder, ignore=shutil.ignore_patterns(_WEBSITES_OWN))
    return folder


def _is_listening(address: str) -> bool:
    """Jupyter prints its address a moment before it answers there."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(address.rpartition(":")[2]))) == 0
