"""The verdict on a project, which is judged by what it achieves.

A project may take a minute to run, so everything here is read from the one run that was made.
"""

from mnistlab.exercises.definition import Exercise, Shortfall
from mnistlab.exercises.diagnosis.crashes import describe_error, explain_crash
from mnistlab.exercises.result import Result
from mnistlab.exercises.trials.trial import Trial

_LINES_SHOWN = 12


def reaches_goal(exercise: Exercise, trial: Trial) -> bool:
    """Whether the answer got there, by its own work, and left its arguments as they were."""
    is_tidy = trial.changed is None or exercise.changes_input
    return is_tidy and not (trial.error or trial.unfinished or trial.delegated_to)


def why_not_reached(exercise: Exercise, trials: list[Trial]) -> Result:
    """The verdict on the first trial that fell short."""
    trial = next(it for it in trials if not reaches_goal(exercise, it))
    name, rows = None, []
    if isinstance(error := trial.error, Shortfall):
        outcome, explanation, rows = error.outcome, str(error), list(error.evidence.items())
        name = error.name if error.name != outcome else None
    elif error:
        outcome, (crash, rows) = "raised", explain_crash(error)
        explanation = f"Your program stopped with an error.\n{crash}"
        rows.append(("yours", f"raises {describe_error(error)}"))
    elif trial.unfinished:
        outcome = "never finished"
        explanation = "Your program was still running when time ran out. Does every loop end?"
    else:
        outcome = "changed input"
        explanation = (
            f"You reached the goal, but changed `{exercise.parameters[trial.changed or 0]}`, which "
            "its caller still needs. `shuffle`, `/=` and `a[...] = ...` work in place: make a new "
            "array instead."
        )
    # The end of a training log says more than its beginning.
    if lines := trial.printed[-1000:].splitlines()[-_LINES_SHOWN:]:
        rows.append(("you printed", "\n".join(lines)))
    return Result(exercise.name, outcome, explanation, tuple(rows), name)
