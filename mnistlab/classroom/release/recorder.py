"""A program that imports a teacher's module, and writes its exercises down as results."""

import importlib
import inspect
import io
import math
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from mnistlab.errors import DataError
from mnistlab.exercises.definition import Exercise, Function, all_exercises, exercise
from mnistlab.exercises.ipynb.code import names_in
from mnistlab.exercises.trials.trial import run_trusted

_HEAD = '''\
"""Your teacher's exercises: what each is tried on, and what should come out."""

import numpy
from mnistlab.exercises.definition import Probe, Recorded, exercise, find, mistake'''


def record(module: str) -> str:
    """The students' copy of a module, or "" if it declares nothing."""
    before = {name: (it, len(it.mistakes)) for name, it in all_exercises().items()}
    importlib.import_module(module)
    writer, declarations = _Writer(), []
    for name, declared in all_exercises().items():
        earlier, known = before.get(name, (None, 0))
        if declared is not earlier:
            declarations.append(writer.exercise(declared))
            known = 0
        for wrong in declared.mistakes[known:]:
            version = writer.recorded(declared, wrong.version, wrong.explanation)
            line = f"mistake({name!r}, {wrong.name!r})({version})"
            if declared is earlier:  # Another version of mnistlab may have other probes.
                line = f"if len(find({name!r}).probes) == {len(declared.probes)}:\n    {line}"
            declarations.append(line)
    if not declarations:
        return ""
    return "\n\n".join([_HEAD, *writer.definitions.values(), *declarations]) + "\n"


class _Writer:
    """Turns values into Python. `definitions` gathers the imports and functions that they need."""

    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}
        self.secret = [it.reference for it in all_exercises().values()]
        self.secret += [wrong.version for it in all_exercises().values() for wrong in it.mistakes]

    def exercise(self, declared: Exercise) -> str:
        lines = ["exercise(", "    probes=["]
        for probe in declared.probes:
            arguments = [
                *map(self.value, probe.arguments),
                f"edge={probe.edge}, note={probe.note!r}",
            ]
            lines.append(f"        Probe({', '.join(arguments)}),")
        lines.append("    ],")
        for setting in inspect.signature(exercise).parameters:
            if setting != "probes":
                lines.append(f"    {setting}={self.value(getattr(declared, setting))},")
        return "\n".join([*lines, f")({self.recorded(declared, declared.reference)})"])

    def recorded(self, declared: Exercise, function: Function, explanation: str = "") -> str:
        if _is_teachers(function) and not _declares_exercises(function):
            raise DataError(f"{function.__name__} is in a file that students would get whole.")
        results = [
            self._error(trial.error) if trial.error else self.value(trial.value)
            for trial in run_trusted(declared, function)
        ]
        facts = f"{declared.name!r}, {declared.parameters}, [{', '.join(results)}], {explanation!r}"
        return f"Recorded({facts})"

    def _error(self, error: BaseException) -> str:
        """Only its type, since its message may quote the code."""
        kind = next(it for it in type(error).__mro__ if not _is_teachers(it))
        return "{0}.__new__({0})".format(self._imported(kind))

    def value(self, value: Any) -> str:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or kind in (bool, int, float, str, bytes, bytearray, range, slice):
            return repr(value)
        if kind in (list, tuple, set, frozenset):
            items = f"[{', '.join(map(self.value, value))}]"
            return items if kind is list else f"{kind.__name__}({items})"
        if kind is dict:
            pairs = (f"{self.value(key)}: {self.value(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufSU":
            flat = f"numpy.array({self.value(value.ravel().tolist())}, {value.dtype.str!r})"
            return f"{flat}.reshape({value.shape})" if kind is np.ndarray else f"{flat}[0]"
        if isinstance(value, np.dtype) and not value.names:
            return f"numpy.dtype({value.str!r})"
        if kind is io.BytesIO and not value.tell():
            return f"{self._imported(kind)}({value.getvalue()!r})"
        if kind is np.random.Generator:
            seed = value.bit_generator.seed_seq.entropy
            if np.random.default_rng(seed).bit_generator.state == value.bit_generator.state:
                return f"numpy.random.default_rng({self.value(seed)})"
            raise DataError("Give each probe a new generator, such as np.random.default_rng(0).")
        if isinstance(value, FunctionType) and _is_teachers(value):
            return self._function(value)
        return self._imported(value)

    def _imported(self, value: Any) -> str:
        """A library's function or class, by its name."""
        name = getattr(value, "__name__", "")
        for module in (getattr(value, "__module__", None) or "numpy", "numpy"):
            if getattr(sys.modules.get(module), name, None) is value and not _is_teachers(value):
                self.definitions[f"import {module}"] = f"import {module}"
                return f"{module}.{name}"
        raise DataError(
            f"A probe or a result is a {type(value).__name__}, which cannot be written down. Use "
            "numbers, text, arrays, and lists, tuples or dictionaries of them."
        )

    def _function(self, function: FunctionType) -> str:
        """An observer, or a function in a probe. Students must run it, so they get its text."""
        name, space = function.__name__, function.__globals__
        if function in self.secret:
            raise DataError(f"{name} is a solution, so it cannot be a probe or an observer too.")
        if space.get(name) is not function or hasattr(function, "__wrapped__"):
            raise DataError(f"Write {name} with a plain `def` at the top level of the module.")
        source = inspect.getsource(function)
        names = names_in(source)
        for needed in sorted((names.ever_read) & space.keys() - {name}):
            if _is_teachers(used := space[needed]):
                raise DataError(
                    f"Students get {name}, and it uses {needed}, which they do not get."
                )
            if isinstance(used, ModuleType):
                self.definitions[needed] = f"import {used.__name__} as {needed}"
            else:
                self.definitions[needed] = f"{needed} = {self.value(used)}"
        self.definitions[name] = source.rstrip()
        return name


def _is_teachers(thing: Any) -> bool:
    """Whether a function, a class or a module is from one of the lesson's own files."""
    file = getattr(inspect.getmodule(thing), "__file__", None)
    return file is not None and Path(file).resolve().is_relative_to(Path.cwd().resolve())


def _declares_exercises(function: Function) -> bool:
    module = inspect.getmodule(function)
    return module is not None and "mnistlab.exercises" in inspect.getsource(module)


if __name__ == "__main__":
    try:
        Path(sys.argv[2]).write_bytes(record(sys.argv[1]).encode())
    except DataError as refusal:
        sys.exit(str(refusal))
