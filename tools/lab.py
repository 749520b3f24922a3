"""The real `mnistlab lab`, started with no display and with settings of its own."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from mnistlab._folders import store
from mnistlab.workbook.launcher import write_extension

_OFFLINE = {"news_url": None, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate"}
_WEBSITES_KERNEL = "@jupyterlite/pyodide-kernel-extension"


@contextmanager
def running_lab(folder, python=sys.executable, arguments=("lessons",), notebook=False):
    """Yield the address and the token that the command prints. All it prints is in folder/log.

    With `notebook`, it is Jupyter Notebook that serves the lessons.
    """
    config = {app: {"expose_app_in_browser": True} for app in ("LabApp", "JupyterNotebookApp")}
    config["LabApp"] |= _OFFLINE if notebook else {}
    store(folder / "config" / "jupyter_config.json", json.dumps(config).encode())
    _hide_the_websites_kernel(folder / "first" / "labextensions")
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "JUPYTER_PATH": str(folder / "first"),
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


def _hide_the_websites_kernel(extensions: Path) -> None:
    """Put an empty extension in its place, since it logs errors in any other lab, even disabled."""
    script, empty = extensions / "empty.js", "{ init() {}, get: () => () => [] }"
    store(script, f"(window._JUPYTERLAB ??= {{}})['{_WEBSITES_KERNEL}'] = {empty};".encode())
    write_extension(extensions, _WEBSITES_KERNEL, script)


def _is_listening(address: str) -> bool:
    """Jupyter prints its address a moment before it answers there."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(address.rpartition(":")[2]))) == 0
