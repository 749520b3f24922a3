"""The process that runs the tests, and has the student's process run the rest.

It is given a list of steps, and writes a line of JSON after each on standard error.
"""

import json
import math
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from mnistlab.classroom.running.confinement import settle_in
from mnistlab.classroom.running.link import Link, Remote
from mnistlab.classroom.running.mirror import Mirror
from mnistlab.classroom.running.shell import Output, Shell, error_output
from mnistlab.exercises import learner
from mnistlab.exercises.definition import Exercise, Function, all_exercises
from mnistlab.exercises.result import Result
from mnistlab.exercises.trials import time_limit
from mnistlab.exercises.verdict.judge import judge

STEPS_FILE = ".steps.json"
_SHOWN_FORMS = ("text/plain", "text/markdown", "text/html", "image/png")


class _Judge:
    def __init__(self) -> None:
        self.link, self.shell = Link(Mirror(settle_in()), is_students=False), Shell.start()
        self.notes: list[str] = []

    def verdict(self, exercise: Exercise, answer: Function) -> Result:
        """An answer passes on the values that it returns, and only if its own process agrees.

        That process sees what values do not show, such as a call of the reference, and can explain
        a mistake by the source. By lying it can lose a mark, but cannot gain one.
        """
        if not isinstance(answer, Remote):
            return judge(exercise, answer)
        objection = None
        with suppress(Exception):
            record = self.link.ask("objection", exercise.name, exercise.is_built_in, answer)
            objection = Result.from_record(exercise.name, record) if record else None
        # A project may meet its goal on one run and miss it on the next, so only ours counts.
        overruled = ("passed", "wrong") if exercise.assess else ("passed",)
        if objection is not None and objection.outcome not in overruled:
            return objection
        self.link.seconds = 2 * (exercise.seconds or time_limit.PROCESSOR_SECONDS)
        try:
            result = judge(exercise, answer)
        finally:
            self.link.seconds = None
        if exercise.is_built_in and not (result.passed or exercise.assess):
            self.notes.append(
                f"`{exercise.name}` is wrong, though the checker in the notebook did not say so. "
                "The notebook may have changed the checker."
            )
        return result

    def students_cell(self, code: str) -> list[Output]:
        outputs = self.link.ask("run", code)
        return [it for it in map(_plain, outputs if isinstance(outputs, list) else []) if it]

    def teachers_cell(self, code: str, answers: list[str]) -> list[Output]:
        """Run a cell here, with the names in `answers` taken from the other process."""
        names = self.shell.user_ns
        found = self.link.ask("look_up", answers) if answers else {}
        for name in answers:
            names.pop(name, None)
            names |= {name: found[name]} if name in found else {}
        self.link.mirror.protect()
        outputs = self.shell.run(code)
        for name in answers:
            if name in all_exercises() and names.get(name) is all_exercises()[name].reference:
                self.link.ask("lend", name)
        return outputs


def _plain(output: Any) -> Output | None:
    """An output of the student's process, with only the parts that a notebook should hold."""
    match output:
        case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
            return {"output_type": "stream", "name": name, "text": text}
        case {"output_type": "error", "ename": str(name), "evalue": str(text)}:
            return error_output(name, text)
        case {"data": dict(forms)}:
            shown = {it: forms[it] for it in _SHOWN_FORMS if isinstance(forms.get(it), str)}
            return {"output_type": "display_data", "data": shown, "metadata": {}}
    return None


def main(teachers_files: Path) -> NoReturn:
    log = open(os.dup(2), "w", buffering=1, encoding="ascii")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    # The working folder is never searched for modules, since the student's files come to it.
    sys.path.append(str(teachers_files))
    # Waiting for the other process is no fault of an answer's, and a whole run has its own limit.
    time_limit.CLOCK_SECONDS = math.inf
    own = _Judge()
    learner.judge, learner.passes = own.verdict, lambda *arguments: True
    for step in json.loads((teachers_files / STEPS_FILE).read_bytes()):
        if step["answers"] is None:
            outputs = own.students_cell(step["code"])
        else:
            outputs = own.teachers_cell(step["code"], step["answers"])
        print(json.dumps([outputs, own.notes], default=repr), file=log)
        own.notes.clear()
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
