import pytest

from mnistlab.exercises import definition, learner
from mnistlab.exercises.diagnosis import causes
from mnistlab.exercises.trials import known_mistakes


@pytest.fixture(autouse=True)
def _a_new_kernel(monkeypatch):
    """Whatever a test declares or checks is forgotten after it."""
    monkeypatch.setattr(definition, "_exercises", definition.all_exercises())
    monkeypatch.setattr(causes, "FORGIVEN", ())
    monkeypatch.setattr(known_mistakes, "_latest", {})
    monkeypatch.setattr(learner, "latest", {})
    monkeypatch.setattr(learner, "_hints", {})
    monkeypatch.setattr(learner, "_replaced", {})
    monkeypatch.setattr(learner, "_hints_given", type(learner._hints_given)())
