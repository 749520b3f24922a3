"""Exercises, and a checker that says which mistake was made.

Learners call `checked`, `check`, `hint`, `solution` and `or_reference`. Authors declare
exercises with `exercise`, `Probe` and `mistake`, as the modules in `lessons` do.

The engine is four folders, and each uses only those before it. `trials` runs an answer, `repair`
looks for a small edit that mends it, `diagnosis` accounts for a failure, and `verdict` decides.
`ipynb` reads notebooks.
"""

from mnistlab.exercises.definition import Probe, Shortfall, exercise, mistake
from mnistlab.exercises.learner import (
    check,
    checked,
    hint,
    or_reference,
    show_source,
    solution,
)
from mnistlab.exercises.result import Result

__all__ = [
    "Probe",
    "Result",
    "Shortfall",
    "check",
    "checked",
    "exercise",
    "hint",
    "mistake",
    "or_reference",
    "show_source",
    "solution",
]
