"""The process that runs a student's code. Nothing that it says is taken on trust."""

import base64
import os
import sys
from typing import Any

from mnistlab.classroom.running.confinement import settle_in
from mnistlab.classroom.running.link import Link
from mnistlab.classroom.running.mirror import Mirror
from mnistlab.classroom.running.shell import Output, Shell
from mnistlab.exercises.definition import Function, all_exercises
from mnistlab.exercises.verdict.judge import judge


def main() -> None:
    mirror, shell = Mirror(settle_in()), Shell.start()
    sys.path.insert(0, os.getcwd())

    def look_up(names: list[str]) -> dict[str, Any]:
        return {name: shell.user_ns[name] for name in names if name in shell.user_ns}

    def lend(name: str) -> None:
        if (exercise := all_exercises().get(name)) and not exercise.is_private:
            shell.user_ns[name] = exercise.reference

    def run(code: str) -> list[Output]:
        outputs = shell.run(code)
        for forms in (output["data"] for output in outputs if "data" in output):
            forms |= {
                n: base64.b64encode(it).decode() for n, it in forms.items() if type(it) is bytes
            }
        return outputs

    Link(
        mirror, is_students=True, run=run, look_up=look_up, lend=lend, objection=_objection
    ).serve()


def _objection(name: str, is_built_in: bool, answer: Function) -> dict[str, Any] | None:
    """The checker's verdict, unless that is a pass. Only here can it see the answer's source."""
    exercise = all_exercises().get(name)
    if exercise is None or exercise.is_built_in != is_built_in:
        return None
    result = judge(exercise, answer)
    return None if result.passed else result.record()


if __name__ == "__main__":
    main()
