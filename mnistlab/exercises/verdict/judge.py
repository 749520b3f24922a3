"""From what an answer did to a verdict. Behaviour decides it; the source only helps to explain."""

from mnistlab.exercises.definition import Exercise, Function
from mnistlab.exercises.diagnosis.failure import Failure
from mnistlab.exercises.result import Result
from mnistlab.exercises.trials.known_mistakes import Catalogue
from mnistlab.exercises.trials.source import source_of
from mnistlab.exercises.trials.trial import Trial, is_perfect, run_answer, run_trusted
from mnistlab.exercises.verdict.projects import reaches_goal, why_not_reached
from mnistlab.exercises.verdict.unrun_cells import missing_cell, why_not_run


def passes(exercise: Exercise, answer: Function) -> bool:
    """Whether `answer` is right. This explains nothing, and so is quicker than `judge`."""
    if answer is exercise.reference or why_not_run(exercise.name, answer):
        return False
    return _is_right(exercise, run_answer(exercise, answer))


def judge(exercise: Exercise, answer: Function) -> Result:
    """Try `answer` on the exercise's probes, and say what happened."""
    name = exercise.name
    if reason := why_not_run(name, answer):
        return Result(name, "did not run", reason)
    if answer is exercise.reference:
        message = "This is the borrowed reference. Run the cell with your own version again."
        return Result(name, "borrowed", message)

    trials = run_answer(exercise, answer)
    if _is_right(exercise, trials):
        message = f"Right on all {len(trials)} test inputs." if len(trials) > 1 else "That does it."
        return Result(name, "passed", trials[-1].value if exercise.assess else message)
    if all(isinstance(trial.error, NotImplementedError) for trial in trials):
        return Result(name, "not attempted", _how_to_begin(answer))
    if helper := next((trial.delegated_to for trial in trials if trial.delegated_to), ""):
        message = f"Your function hands the work to mnistlab's `{helper}`. Write it yourself."
        return Result(name, "delegated", message)
    for trial in trials:
        if reason := missing_cell(exercise, trial.error):
            return Result(name, "did not run", reason)
    if exercise.assess:
        return why_not_reached(exercise, trials)
    return Failure(answer, trials, Catalogue.of(exercise)).verdict()


def _is_right(exercise: Exercise, trials: list[Trial]) -> bool:
    if exercise.assess:
        return all(reaches_goal(exercise, trial) for trial in trials)
    expected = run_trusted(exercise, exercise.reference)
    pairs = zip(trials, expected, strict=False)  # The trials stop at one that does not finish.
    return all(is_perfect(exercise, *pair) and not pair[0].delegated_to for pair in pairs)


def _how_to_begin(answer: Function) -> str:
    source = source_of(answer)
    body = source.text.split("\n\n\ndef ")[0] if source else ""
    if "return" in body.replace("\n", " ").rpartition('"""')[2]:
        return "Delete the line `raise NotImplementedError()`. It stops your function as it runs."
    return "Replace `raise NotImplementedError` with your code."
