"""Wrong versions of an exercise: its known mistakes, alone and made together.

A mistake in `lessons/misreadings` is written as edits to the reference, so several can be made at
once. So can a declared one that calls the reference, by giving it another version to call.
"""

import ast
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from itertools import permutations
from types import FunctionType
from typing import Any

from mnistlab.exercises import lessons
from mnistlab.exercises.definition import Exercise, Function, Mistake
from mnistlab.exercises.trials.source import source_of

BEFORE, AFTER = "BEFORE", "AFTER"


@dataclass(frozen=True)
class Form:
    """One way to make a mistake: `edits` to the reference's body, and a function to `wrap` it in.

    One that is `alone` has a working of its own, and so leaves no room for edits.
    """

    name: str
    explanation: str
    edits: Mapping[str, str] = field(default_factory=dict)
    wrap: Callable[[Function], Function] = lambda inner: inner
    alone: bool = False
    is_general: bool = False  # It was written for no exercise in particular.


class Versions:
    """Makes one exercise's wrong versions."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.forms = [self._declared(mistake) for mistake in exercise.mistakes]
        said = {it.name: it.explanation for it in self.forms}
        table = _misreadings(exercise.lesson).get(exercise.name, {}) if exercise.is_built_in else {}
        for name, entry in table.items():
            explanation = " ".join(entry.get("says", "").split()) or said[name]
            self.forms += [self._misreading(name, explanation, it) for it in entry["forms"]]

    def making(self, forms: Sequence[Form]) -> Function | None:
        """The function that makes all of these mistakes, if they can be made together."""
        edited = [it.edits for it in forms if it.edits]
        if sum(it.alone for it in forms) + bool(edited) > 1:
            return None
        version = self._edited(edited) if edited else self.exercise.reference
        for form in sorted(forms, key=lambda it: not it.alone):
            version = version and form.wrap(version)
        return version

    def _declared(self, mistake: Mistake) -> Form:
        own, name = mistake.version, self.exercise.name
        calls_reference = isinstance(own, FunctionType) and name in own.__code__.co_names

        def wrap(inner: Function) -> Function:
            if not (calls_reference and isinstance(own, FunctionType)):
                return own
            namespace = own.__globals__ | {name: inner}
            return FunctionType(own.__code__, namespace, name, own.__defaults__, own.__closure__)

        return Form(mistake.name, mistake.explanation, wrap=wrap, alone=not calls_reference)

    def _misreading(self, name: str, explanation: str, edits: Mapping[str, str]) -> Form:
        def wrap(inner: Function) -> Function:
            if not edits.keys() & {BEFORE, AFTER}:
                return inner
            call = f"result = inner({', '.join(self.exercise.parameters)})"
            steps = edits.get(BEFORE, "pass"), call, f"return {edits.get(AFTER, 'result')}"
            return self._function("    " + "; ".join(steps), inner=inner)

        in_body = {old: new for old, new in edits.items() if old not in (BEFORE, AFTER)}
        return Form(name, explanation, in_body, wrap)

    def _edited(self, edits: list[Mapping[str, str]]) -> Function | None:
        for order in permutations(edits):  # One edit may remove the text that another looks for.
            body = self._body
            for old, new in (pair for it in order for pair in it.items()):
                if old not in body:
                    break
                body = body.replace(old, new)
            else:
                with suppress(SyntaxError):  # The edits are to the same words.
                    return self._function(body)
        return None

    @cached_property
    def _body(self) -> str:
        source = source_of(self.exercise.reference)
        assert source
        definition: Any = ast.parse(source.text).body[0]
        return "\n".join(source.text.split("\n")[definition.body[1].lineno - 1 :])

    def _function(self, body: str, **names: Any) -> Function:
        namespace = self.exercise.reference.__globals__ | names
        exec(_compiled(f"def version({', '.join(self.exercise.parameters)}):\n{body}"), namespace)
        function: Function = namespace["version"]
        return function


@cache
def _compiled(text: str) -> Any:
    return compile(text, "<wrong version>", "exec")


@cache
def _misreadings(lesson: str) -> dict[str, Any]:
    path = files(lessons) / "misreadings" / f"{lesson}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}
