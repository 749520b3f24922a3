import pytest

from tools.lite.host import hosting
from tools.lite.visit import visiting


@pytest.fixture
def host(site):
    with hosting(site) as running:
        yield running


@pytest.fixture
def visit(browser, host):
    """A first visit. Afterwards: no error in the console, no missing file, and no other host."""
    with visiting(browser, host) as new:
        yield new
        assert new.problems() == []


@pytest.fixture(scope="module")
def lasting_visit(browser, site):
    with hosting(site) as host, visiting(browser, host) as new:
        new.open("01_bytes")
        new.python("import numpy as np, mnistlab as ml; from mnistlab.widgets import *")
        yield new


@pytest.fixture
def lab(lasting_visit):
    """One notebook for a whole module of tests, since Python takes some seconds to start."""
    yield lasting_visit
    problems = lasting_visit.problems()
    lasting_visit.faults.clear()
    assert problems == []
