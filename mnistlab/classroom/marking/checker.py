"""What a course's test cells call, out of the student's sight, before each check."""

import importlib
import os

import mnistlab
from mnistlab.exercises import learner
from mnistlab.exercises.verdict import judge


def restore_checker() -> None:
    """Put back the real checker, whatever a notebook has done to it.

    This undoes accidents and easy tricks. It is no defence against a determined student, whose
    code runs in the same process.
    """
    os.environ["NBGRADER_EXECUTION"] = "autograde"  # Without it a failed check does not raise.
    results_so_far = learner.latest
    importlib.reload(judge)
    importlib.reload(learner)
    learner.latest = results_so_far
    for name in ("check", "checked", "or_reference"):
        setattr(mnistlab, name, getattr(learner, name))
