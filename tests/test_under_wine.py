"""Windows' Python, under Wine, in a home folder whose name has a space and an accent."""

import json
import re
import shutil
import time
import urllib.request

import pytest

from tests.test_docs import ROOT, text_of
from tools.fetching import run

pytestmark = pytest.mark.windows
SUBSET = """
    tests/test_files.py tests/idx tests/nn/test_model_file.py tests/cli/test_data_commands.py
    tests/exercises/verdict/test_judge.py tests/workbook/test_updates.py
    tests/workbook/test_progress.py tests/workbook/test_saved_work.py notebooks/00_start_here.ipynb
"""


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    from tools.wine import windows_in

    with windows_in(tmp_path_factory.mktemp("wine")) as started:
        yield started


def test_some_of_the_tests_pass(wine):
    checkout = wine.drive / "Zoë Ann" / "checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
    wine.environment["PYTHONPATH"] = r"C:\Zoë Ann\checkout"
    try:
        report = wine.run("python", "-m", "pytest", "-q", "-n0", *SUBSET.split(), folder=checkout)
    finally:
        del wine.environment["PYTHONPATH"]
    assert int(re.search(r"(\d+) passed", report)[1]) > 200


def test_the_install_pages_commands_lead_from_cmd_to_a_lab_that_is_served(wine):
    home = wine.drive / "Zoë Ann" / "home"
    run("uv", "build", "--wheel", "--out-dir", home / "Downloads", ROOT)
    commands = re.search(r"(?s)```bat\n(.*?)\n```", text_of("docs/install.md"))[1]
    make, install, start = commands.splitlines()
    # The launcher `py` comes only with python.org's installer, and the libraries are here already.
    wine.run("cmd", "/c", f"python{make.removeprefix('py')} --system-site-packages", folder=home)
    wine.run("cmd", "/c", f"{install} --no-index", folder=home)
    lab = wine.start("cmd", "/c", f"{start} --no-browser --port 0", folder=home, log=home / "log")

    def ask(address, token, path):
        with urllib.request.urlopen(f"{address}/{path}?token={token}", timeout=60) as reply:
            return reply.read()

    for _ in range(240):
        time.sleep(0.5)
        log = (home / "log").read_text("utf-8", "replace")
        assert lab.poll() is None, log
        if "Control-C" in log:
            break
    time.sleep(3)  # It prints its address a moment before it answers there.
    server = re.search(r"(http://127.0.0.1:[1-9]\d*)/lab\S*\?token=(\w+)", log).groups()
    assert b'"name": "mnistlab"' in ask(*server, "lab")
    lesson = json.loads(ask(*server, "api/contents/00_start_here.ipynb"))
    assert lesson["content"]["cells"][0]["source"].startswith("# 0. Start here")
    assert (home / "mnistlab-lessons" / "00_start_here.ipynb").is_file()
