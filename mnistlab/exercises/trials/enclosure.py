"""Running a copy of a learner's code so that it can do no harm.

An answer may loop for ever or ask for a terabyte in one step, and an edited one is likelier still
to. The copy is therefore compiled so that each call, operator and turn of a loop goes through a
`Meter`, and it runs among copies of the notebook's values, with no way to a file. This stops
accidents. It is no defence against a learner who means harm.
"""

import __future__

import ast
import builtins
import copy
import io
import operator
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from mnistlab import backend
from mnistlab.exercises import lessons
from mnistlab.exercises.trials.sizes import LARGEST, cost_of, is_sure, size_of
from mnistlab.exercises.trials.source import Source, Span, offset_in
from mnistlab.exercises.trials.time_limit import processor_time

FILE_NAME = "<edited>"

_MODULES = (
    "numpy math struct string collections itertools functools operator copy random statistics "
    f"{backend.__name__} {lessons.__name__}"
)
_WITHHELD_BUILTINS = (
    "open exec eval compile input exit quit help breakpoint getattr setattr delattr"
)
# numpy's ways to files, to raw memory, and to settings that would outlast the trial.
_WITHHELD_ATTRIBUTES = (
    "save savez savez_compressed savetxt tofile dump memmap load loadtxt genfromtxt lib ctypes "
    "ctypeslib testing test f2py seterr set_printoptions setbufsize seed attempt compare"
)
_OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod",
    ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and",
    ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip


class Refused(BaseException):
    """The code went past a limit, or would need something that it may not have."""


class TooLarge(Refused):
    """One step would take more memory or time than any answer needs."""


class Meter:
    """Counts the steps of one trial, and the values that they make."""

    largest = LARGEST

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline  # In processor time.
        self.start(0)

    def start(self, most_steps: int, notice: Callable[[Any], None] | None = None) -> None:
        """Begin a trial. `notice` is shown each value that is made."""
        self.most_steps, self.notice = most_steps, notice
        self.steps, self.made = 0, 0.0

    def step(self, value: Any = True) -> Any:
        """Count one step, and one value."""
        self.steps += 1
        size = 1 if value is True or type(value) is range else size_of(value)  # A loop may break.
        if self.steps > self.most_steps:
            self.refuse()
        self.made += size
        if size > self.largest or self.made > 16 * self.largest:  # That bounds what can be kept.
            self.refuse(TooLarge)
        if (self.steps % 256 == 0 or size > 10_000) and processor_time() > self.deadline:
            self.refuse()
        if self.notice:
            self.notice(value)
        return value

    def refuse(self, reason: type[Refused] = Refused) -> None:
        """End the trial. Every later step is refused too, in case this is caught."""
        self.most_steps = 0
        raise reason

    def call(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call `function`, if what it would make is small."""
        if isinstance(function, FunctionType) and function.__code__.co_filename == FILE_NAME:
            self.step()
            return function(*arguments, **options)  # It meters itself.
        if not self.most_steps:
            self.refuse()
        if cost_of(function, [*arguments, *options.values()]) > self.largest:
            self.refuse(TooLarge if is_sure(function) else Refused)
        if callable(options.get("key")):
            options["key"] = partial(self.call, options["key"])
        if (
            getattr(function, "__name__", "") in ("map", "filter", "reduce", "starmap")
            and arguments
        ):
            arguments = (partial(self.call, arguments[0] or bool), *arguments[1:])
        result = self.step(function(*arguments, **options))
        if isinstance(result, Iterator) and not isinstance(result, io.IOBase):
            return chain(islice(result, LARGEST // 2), self._after(result))  # It may never end.
        return result

    def _after(self, items: Iterator[Any]) -> Iterator[Any]:
        for _ in items:
            self.refuse(TooLarge)
        yield from ()


class Enclosure:
    """Makes metered functions from edited versions of one source."""

    def __init__(self, source: Source, meter: Meter) -> None:
        self.name, self.meter = source.name, meter
        self.values = {n: it for n, it in source.values.items() if _is_harmless(it)}
        self._statements: dict[str, ast.AST] = {}
        self._definitions: dict[str, CodeType] = {}
        withheld = _WITHHELD_BUILTINS.split()
        self._builtins = {n: it for n, it in vars(builtins).items() if n not in withheld}
        self._builtins |= {"__import__": _import, "print": lambda *values, **options: None}
        self._builtins |= {"__call": meter.call, "__step": meter.step, "__index": np.s_}
        self._builtins |= {"__tuple": tuple}
        self._builtins |= {
            n: it for n, it in vars(operator).items() if callable(it) and n.startswith("__")
        }

    def function(self, text: str) -> Callable[..., Any] | None:
        """The function that `text` defines, or None if it does not compile or is not allowed."""
        namespace = {name: _separate(value) for name, value in self.values.items()}
        namespace |= {"__builtins__": self._builtins, "__name__": "edited"}
        self.meter.start(1000)  # For the default values of arguments.
        try:
            above = ""  # Blank lines, so that a step's position is its place in the whole text.
            for definition in re.split(r"(?m)^(?=def )", text):
                exec(self._compiled(above + definition), namespace)
                above += "\n" * definition.count("\n")
        except (Exception, Refused):
            return None
        function: Callable[..., Any] = namespace[self.name]
        return function

    def _compiled(self, definition: str) -> CodeType:
        if definition not in self._definitions:
            tree = self._metered(ast.parse(definition), definition.split("\n"))
            flags = __future__.annotations.compiler_flag
            self._definitions[definition] = compile(tree, FILE_NAME, "exec", flags)
        return self._definitions[definition]

    def _metered(self, node: Any, lines: list[str]) -> Any:
        """`node` with the meter put in. Most statements are the same from one edit to the next."""
        key = ""
        if isinstance(node, ast.stmt):
            place = f"{node.lineno} {node.col_offset}"
            key = "\n".join([place, *lines[node.lineno - 1 : node.end_lineno]])
            if key in self._statements:
                return self._statements[key]
        elif not isinstance(node, ast.AST) or isinstance(node, ast.Name | ast.Constant):
            return node
        _require_allowed(node)
        for name, value in ast.iter_fields(node):
            if isinstance(value, list):
                setattr(node, name, [self._metered(item, lines) for item in value])
            elif isinstance(value, ast.AST) and value._fields:
                setattr(node, name, self._metered(value, lines))
        node = _with_meter(node)
        return self._statements.setdefault(key, node) if key else node


def place_of(code: CodeType, instruction: int, text: str) -> Span:
    """Where in `text` the step is that an instruction of its enclosed copy takes."""
    position: Any = next(islice(code.co_positions(), instruction // 2, None))
    first, last, start, stop = position
    return offset_in(text, first, start), offset_in(text, last, stop)


def _require_allowed(node: Any) -> None:
    match node:
        case ast.Attribute(attr=name) | ast.alias(name=name) if (
            name.startswith("__") or name == "*" or name in _WITHHELD_ATTRIBUTES.split()
        ):
            raise Refused
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.ClassDef():
            raise Refused
        case ast.FormattedValue(
            format_spec=ast.JoinedStr(values=[_, _, *_] | [ast.FormattedValue()])
        ):
            raise Refused  # A width that is worked out could be any size.


def _with_meter(node: Any) -> Any:
    place: dict[str, Any] = {name: getattr(node, name, 1) for name in ast.expr._attributes}

    def name(text: str) -> ast.expr:
        return ast.Name(text, ast.Load(), **place)

    def step(*value: ast.expr) -> ast.expr:
        return ast.Call(name("__step"), list(value), [], **place)

    def operation(kind: str, *operands: ast.expr) -> ast.expr:
        return ast.Call(name("__call"), [name(f"__{kind}__"), *operands], [], **place)

    def as_value(index: ast.expr) -> ast.expr:
        return ast.Subscript(name("__index"), index, ast.Load(), **place)

    def assignment(target: ast.expr, value: ast.expr) -> ast.stmt:
        if isinstance(target, ast.Subscript):
            stored = operation("setitem", target.value, as_value(target.slice), value)
            return ast.Expr(stored, **place)
        return ast.Assign([target], value, **place)

    match node:
        case ast.Call():
            return ast.Call(name("__call"), [node.func, *node.args], node.keywords, **place)
        case ast.BinOp(left, kind, right) | ast.Compare(left, [kind], [right]) if (
            type(kind) in _OPERATORS
        ):
            return operation(_OPERATORS[type(kind)], left, right)
        case ast.Subscript(value, index, ast.Load()) if not isinstance(index, ast.Constant):
            return operation("getitem", value, as_value(index))
        case ast.Assign([target], value):
            return assignment(target, value)
        case ast.AugAssign(target, kind, value):
            old = copy.copy(target)
            old.ctx = ast.Load()
            return assignment(target, operation(f"i{_OPERATORS[type(kind)]}", old, value))
        case ast.While():
            node.test = step(node.test)
        case ast.Starred(items, ast.Load()):
            node.value = ast.Call(name("__call"), [name("__tuple"), items], [], **place)
        case ast.FormattedValue():
            node.value = step(node.value)
        case ast.For() | ast.ExceptHandler():
            node.body = [ast.Expr(step(), **place), *node.body]
        case ast.comprehension():
            node.ifs = [step(), *node.ifs]
    return node


def _import(name: str, *details: Any, **options: Any) -> ModuleType:
    if not _is_allowed_module(name):
        raise Refused
    return builtins.__import__(name, *details, **options)


def _is_allowed_module(name: str) -> bool:
    return any(f"{name.lstrip('_')}.".startswith(f"{allowed}.") for allowed in _MODULES.split())


def _is_harmless(value: Any) -> bool:
    """Whether edited code may be given this value of the notebook's: plain data, or mathematics."""
    if isinstance(value, ModuleType):
        return _is_allowed_module(value.__name__)
    if isinstance(value, list | tuple | set | dict):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return size_of(value) < 10_000 and all(map(_is_harmless, items))
    if callable(value):
        is_withheld = getattr(value, "__name__", "") in _WITHHELD_ATTRIBUTES.split()
        return not is_withheld and _is_allowed_module(getattr(value, "__module__", None) or "")
    plain = int | float | str | bytes | None | np.ndarray | np.generic | np.dtype
    return isinstance(value, plain | np.random.Generator)


def _separate(value: Any) -> Any:
    """A version of `value` through which the notebook's own cannot be changed."""
    if isinstance(value, np.ndarray):
        return np.broadcast_to(value, value.shape)  # A view that cannot be written to.
    if isinstance(value, list | tuple | set | dict | np.random.Generator):
        return copy.deepcopy(value)
    return value
