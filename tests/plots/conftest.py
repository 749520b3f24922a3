import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def _close_figures():
    plt.close("all")  # Tests in other folders may have left some open.
    yield
    plt.close("all")
