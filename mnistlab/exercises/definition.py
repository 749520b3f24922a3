"""What an exercise is: a reference solution, inputs to try, hints, and known wrong versions."""

import difflib
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from mnistlab.errors import SettingError
from mnistlab.exercises import lessons
from mnistlab.exercises.lessons import AFTERNOON, IN_THE_AFTERNOON

Function = Callable[..., Any]
Decorated = TypeVar("Decorated", bound=Function)
Parts = tuple[Any, ...] | dict[str, Any]


class Probe:
    """Arguments to try an answer on. List an exercise's probes from the smallest up.

    An `edge` probe is a hard case, such as huge scores or a damaged file. It counts towards
    passing, but a basic mistake is recognised whatever the answer does there. `note` is shown
    with a failure, to say what is special about the input.
    """

    def __init__(self, *arguments: Any, edge: bool = False, note: str = "") -> None:
        self.arguments, self.edge, self.note = arguments, edge, note


class Shortfall(Exception):
    """Raised by an exercise's `assess`: how an answer missed the goal, and the evidence for that.

    `name` is what the class report counts. `outcome` is one of those of a `Result`.
    """

    def __init__(
        self, name: str, explanation: str, evidence: Mapping[str, str] = {}, outcome: str = "wrong"
    ) -> None:
        super().__init__(explanation)
        self.name, self.evidence, self.outcome = name, evidence, outcome


class Recorded:
    """Stands in for a function that students must not see, with its result for each probe.

    A result is what the function gave, or its observer if there is one; or the error it raised.
    """

    def __init__(
        self, name: str, parameters: Sequence[str], results: Sequence[Any], explanation: str = ""
    ) -> None:
        self.__name__, self.__doc__, self.results = name, explanation, results
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature([inspect.Parameter(it, kind) for it in parameters])

    def __call__(self, *arguments: Any) -> Any:
        raise SettingError(f"There is no {self.__name__} to borrow. This cell needs your own.")


@dataclass(frozen=True)
class Mistake:
    """A wrong version of an exercise, with what to tell a learner whose answer behaves like it."""

    name: str
    explanation: str
    version: Function


@dataclass(frozen=True)
class Exercise:
    """One function for the learner to write. See `exercise` for the fields."""

    name: str
    lesson: str
    reference: Function
    probes: Sequence[Probe]
    hints: Sequence[str]
    observe: Function | None
    changes_input: bool
    tolerance: float
    parts: Parts
    exact_type: bool
    assess: Function | None
    seconds: float | None
    unaided: bool
    exact_dtype: bool
    new_array: bool
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def notebooks(self) -> list[str]:
        """The lessons in which it can be answered: its own, and perhaps the afternoon."""
        is_shared = self.name in IN_THE_AFTERNOON and self.lesson != AFTERNOON
        return [self.lesson, AFTERNOON] if is_shared else [self.lesson]

    @property
    def is_built_in(self) -> bool:
        """Whether it belongs to mnistlab's own lessons."""
        return self.reference.__module__.startswith(lessons.__name__)

    @property
    def is_private(self) -> bool:
        """Whether only the reference's results are here, and not its code."""
        return isinstance(self.reference, Recorded)

    @property
    def parameters(self) -> list[str]:
        """The names of the function's arguments."""
        return list(inspect.signature(self.reference).parameters)


_exercises: dict[str, Exercise] = {}


def exercise(
    lesson: str,
    probes: Sequence[Probe],
    hints: Sequence[str],
    *,
    observe: Function | None = None,
    changes_input: bool = False,
    tolerance: float = 1e-4,
    parts: Parts = (),
    exact_type: bool = False,
    assess: Function | None = None,
    seconds: float | None = None,
    unaided: bool = False,
    exact_dtype: bool = False,
    new_array: bool = False,
) -> Callable[[Decorated], Decorated]:
    """Declare the decorated function to be the reference for an exercise of the same name.

    An answer passes if, on every probe, it returns what the reference returns or raises the
    type of error that it raises. Where many results are right (a shuffle, random weights), give
    `observe(function, *arguments)`: it calls the function and returns a dictionary of facts
    about what happened, and the facts are compared instead. `changes_input` lets the answer
    work in place and return nothing. `parts` names the pieces of a result, for messages:
    `("logits", "loss")` for a pair, or `{"layer": ("weights", "bias")}` for a list of pairs.
    `exact_type` refuses a list for an array, and a float for a whole number, where later cells
    could not use them. `exact_dtype` asks for an array of the reference's dtype, and `new_array`
    for one that shares no memory with an argument.

    A project has a goal in place of a right result. `assess(function, *arguments)` calls the
    function, and returns a sentence on what it achieved or raises `Shortfall`. The reference is
    then never run to judge an answer. `seconds` is the processor time that an answer may take, if
    the usual limit is too short. `unaided` refuses borrowed references too, except those that
    this one calls itself.
    """

    def declare(reference: Decorated) -> Decorated:
        name = reference.__name__
        if not reference.__module__.startswith(lessons.__name__):
            _import_lessons()  # First, or they would later replace a teacher's own exercise.
        if name in _exercises and _exercises[name].lesson != lesson:
            raise SettingError(
                f"{_exercises[name].lesson} already has an exercise called {name}. Choose another "
                "name, or declare yours for that lesson to replace it."
            )
        if not probes or not hints:
            raise SettingError(f"The exercise {name} needs at least one probe and one hint.")
        settings = observe, changes_input, tolerance, parts, exact_type, assess, seconds, unaided
        _exercises[name] = Exercise(
            name, lesson, reference, probes, hints, *settings, exact_dtype, new_array
        )
        return reference

    return declare


def mistake(target: Function | str, name: str) -> Callable[[Decorated], Decorated]:
    """Declare the decorated function to be a wrong version of an exercise.

    Its docstring is the explanation that the learner reads. A mistake that comes in several
    forms is declared again under the same name, and then the docstring may be left out.
    """

    def declare(version: Decorated) -> Decorated:
        known = find(target).mistakes
        earlier = next((other.explanation for other in known if other.name == name), "")
        explanation = " ".join((inspect.getdoc(version) or earlier).split())
        if not explanation:
            raise SettingError(f"The mistake {name!r} needs a docstring that explains it.")
        known.append(Mistake(name, explanation, version))
        return version

    return declare


def find(target: Function | str) -> Exercise:
    """The exercise with this name, or with this function's name."""
    name = target if isinstance(target, str) else getattr(target, "__name__", None)
    if name is None:
        raise SettingError(
            f"Expected a function, not {type(target).__name__}. Pass the function itself, "
            "without calling it: check(softmax)."
        )
    if name == "<lambda>":
        raise SettingError("A lambda has no name to find its exercise by. Write it with `def`.")
    if name not in _exercises and name not in all_exercises():
        close = difflib.get_close_matches(name, _exercises, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Keep the name that the lesson gave it."
        raise SettingError(f"There is no exercise called {name}. {advice}")
    return _exercises[name]


def all_exercises() -> dict[str, Exercise]:
    """Every exercise by name, in the order of the course."""
    _import_lessons()
    return dict(sorted(_exercises.items(), key=lambda item: item[1].lesson))


def names_in(lesson: str) -> list[str]:
    """The exercises of one lesson, in its order."""
    own = [name for name, it in all_exercises().items() if it.lesson == lesson]
    return [*dict.fromkeys([*IN_THE_AFTERNOON, *own])] if lesson == AFTERNOON else own


@cache
def _import_lessons() -> None:
    for module in pkgutil.iter_modules(lessons.__path__, f"{lessons.__name__}."):
        importlib.import_module(module.name)
