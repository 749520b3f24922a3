"""Exercises, and a checker that says which mistake was made.

Learners call `checked`, `check`, `hint`, `solution` and `or_reference`. Authors declare
exercises with `exercise`, `Probe` and `mistake`, as the modules in `lessons` do.

`judging` decides the verdict from what `running` saw. `explaining` then accounts for a failure,
with `recognising` for known mistakes, `repair` for small edits, `crashes`, `noticing` and
`narrating`. `assessing` takes its place for a project, which has a goal and no one right result.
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
