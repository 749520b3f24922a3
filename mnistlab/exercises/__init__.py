"""Exercises, and a checker that says which mistake was made.

Learners call `check`, `hint`, `solution`, `or_reference`, `recall` and `progress`. Authors
declare exercises with `exercise`, `Probe` and `mistake`, as the modules in `lessons` do.
"""

from mnistlab.exercises.definition import Probe, exercise, mistake
from mnistlab.exercises.learner import (
    check,
    hint,
    or_reference,
    progress,
    recall,
    show_source,
    solution,
)
from mnistlab.exercises.result import Result

__all__ = [
    "Probe",
    "Result",
    "check",
    "exercise",
    "hint",
    "mistake",
    "or_reference",
    "progress",
    "recall",
    "show_source",
    "solution",
]
