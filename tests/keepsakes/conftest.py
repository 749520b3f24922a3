import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import mnistlab as ml
from mnistlab.exercises import learner
from mnistlab.keepsakes import own_work
from tests.workbook.conftest import blank_course, folder  # noqa: F401


@pytest.fixture(autouse=True)
def _new_kernel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learner.latest.clear()
    own_work._passes.clear()
    yield
    learner.latest.clear()


@pytest.fixture
def run(tmp_path_factory, monkeypatch):
    """Runs cells in a real IPython, which the keepsakes take for the kernel."""
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path_factory.mktemp("ipython")))
    monkeypatch.setattr(own_work, "get_ipython", lambda: shell)

    def run(*cells):
        for cell in cells:
            shell.run_cell(cell, store_history=True).raise_error()

    run("import numpy as np\nimport mnistlab as ml")
    yield run
    shell.restore_sys_module_state()


@pytest.fixture(scope="session")
def trained(mnist):
    """A small model for each activation."""
    models = {name: ml.MLP([784, 48, 24, 10], name) for name in ("relu", "tanh", "sigmoid")}
    for model in models.values():
        ml.train(model, mnist.train[:10_000], epochs=3)
    return models
