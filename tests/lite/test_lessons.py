"""The worked lessons in a browser. MNISTLAB_LITE_ALL=1 runs them all, and not only the first."""

import os

import pytest

from mnistlab.exercises.ipynb.worked import lessons

pytestmark = pytest.mark.lite
FIRST, *OTHERS = lessons()


def assert_sound(results):
    outputs = [output for cell in results for output in cell["outputs"]]
    assert [
        it for it in outputs if it["output_type"] == "error" or it.get("name") == "stderr"
    ] == []
    checks = [cell for cell in results if "= ml.checked(" in cell["source"]]
    assert checks
    assert [cell["source"] for cell in checks if ": passed" not in str(cell["outputs"])] == []


def test_the_first_lesson_runs_on_40_megabytes(visit, host):
    assert_sound(visit.run_worked(FIRST))
    assert 30e6 < sum(size for _, size, _ in host.sent) <= 40e6


@pytest.mark.skipif(not os.environ.get("MNISTLAB_LITE_ALL"), reason="set MNISTLAB_LITE_ALL=1")
@pytest.mark.parametrize("lesson", OTHERS)
def test_a_worked_lesson_runs(visit, lesson):
    assert_sound(visit.run_worked(lesson))
