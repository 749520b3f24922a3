"""How well the checker explains answers that were written without sight of it.

`answers/` holds model-written answers with their true mistakes, and model-made labels that say
whether a verdict is a true diagnosis and its repair a sound one. A label holds only for the
verdict that it was made for. With --unlabelled FILE, the verdicts that have none are written out.
"""

import hashlib
import json
import statistics
import time
from ast import literal_eval
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click

import mnistlab as ml
from benchmarks.measuring import table
from mnistlab.exercises import Probe, Result, exercise
from tools.kernel import answer_from, run_cell

ANSWERS = Path(__file__).parent / "answers"


def _read(name: str) -> Any:
    return json.loads((ANSWERS / name).read_bytes())


def _timed_check(function: Any, name: str) -> tuple[Result, float]:
    started = time.perf_counter()
    return ml.check(function, name), time.perf_counter() - started


def _key(answer: dict[str, Any], result: Result) -> str:
    places = [text for label, text in result.evidence if "line " in label]
    said = repr([answer["source"], result.heading, result.explanation, places, result.repair])
    return hashlib.sha256(said.encode()).hexdigest()[:12]


def course() -> list[dict[str, Any]]:
    """Check the answers to the course's exercises, and return the verdicts that have no label."""
    labels, unlabelled = _read("labels.json"), []
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for answer in _read("course.json"):
        name, number = answer["exercise"], len(answer["mistakes"])
        result, taken = _timed_check(answer_from(answer["source"], name), name)
        seconds[result.passed].append(taken)
        tally = Counter(answers=1, passed=result.passed, repaired=bool(result.repair))
        if number and not result.passed:
            tally.update(labels.get(key := _key(answer, result), ["unlabelled"]))
            if key not in labels:
                verdict = {"verdict": result.message, "repair": result.repair}
                unlabelled.append({"key": key, **answer, **verdict})
        elif result.passed == bool(number):
            print(f"Judged otherwise than by its writer:\n{answer['source']}\n{result.message}\n")
        groups = ["one mistake" if number == 1 else "several", "all wrong"] if number else []
        for group in [answer["style"], *groups]:
            counts[group].update(tally)
    columns = ["answers", "passed", "all named", "one named", "no cause", "misleading"]
    columns += ["repaired", "wrong repair", "untidy repair", "unlabelled"]
    table(["", *columns], [[name, *(row[it] for it in columns)] for name, row in counts.items()])
    for passed, taken in seconds.items():
        median, longest = statistics.median(taken), max(taken)
        kind = "Passing" if passed else "Failing"
        print(f"{kind} answers: median {median:.3f} s, longest {longest:.2f} s")
    return unlabelled


def ordinary_python() -> None:
    """Declare beginners' tasks as a teacher would, and count the wrong answers repaired."""
    repaired = []
    for task in _read("ordinary.json"):
        probes = [Probe(*literal_eval(arguments)) for arguments in task["probes"]]
        name = f"task_{task['name']}"  # Some have the names of the course's exercises.
        reference = run_cell(task["reference"], {})[task["name"]]
        reference.__name__ = name
        exercise("ordinary Python", probes, ["Work a small case by hand."])(reference)
        answers = (run_cell(source, {})[task["name"]] for source in task["wrong"])
        repaired += [bool(ml.check(answer, name).repair) for answer in answers]
    print(f"Ordinary Python: {sum(repaired)} of {len(repaired)} wrong answers get a repair.")


@click.command()
@click.option("--unlabelled", type=click.Path(path_type=Path), help="Write those verdicts here.")
def main(unlabelled: Path | None) -> None:
    """Check every answer, and print the counts."""
    verdicts = course()
    if unlabelled:
        unlabelled.write_text(json.dumps(verdicts, indent=1), encoding="utf-8")
    ordinary_python()


if __name__ == "__main__":
    main()
