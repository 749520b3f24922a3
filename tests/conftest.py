import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

import mnistlab as ml
from mnistlab.backend import get_backend
from mnistlab.sources.catalogue import CATALOGUE
from tools.browser import NoBrowserError, open_browser

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mnist():
    return ml.load()


@pytest.fixture(params=["numpy", "simulated", "cupy"])
def backend(request):
    """Runs a test once on each backend."""
    if request.param == "cupy" and (reason := get_backend("auto").reason):
        pytest.skip(f"needs a GPU: {reason}")
    return request.param


@pytest.fixture(autouse=True)
def _no_real_hosts_or_cache(monkeypatch, tmp_path_factory):
    """No test may download from a real host, or touch the user's cache."""
    for name, published in CATALOGUE.items():
        monkeypatch.setitem(CATALOGUE, name, replace(published, mirrors=()))
    own = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setenv("MNISTLAB_CACHE", str(own))
    monkeypatch.setenv("XDG_CACHE_HOME", str(own / "user"))


@pytest.fixture(scope="module")
def browser():
    try:
        with open_browser() as opened:
            yield opened
    except NoBrowserError as reason:
        required = os.environ.get("MNISTLAB_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(str(reason))


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The website that MNISTLAB_SITE names, or else one that is built once for this run."""
    import fcntl  # It can be built only on Linux.

    if named := os.environ.get("MNISTLAB_SITE"):
        return Path(named).resolve()
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "site"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            command = [sys.executable, "-m", "tools.website", folder]
            subprocess.run(command, cwd=Path(__file__).parent.parent, check=True)
    return folder
