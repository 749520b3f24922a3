"""Saying in a beginner's words why a line crashed, with the values that it really had."""

import ast
import builtins
import difflib
import linecache
import re
import traceback
from contextlib import suppress
from inspect import ismodule
from itertools import islice
from types import TracebackType
from typing import Any

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.trials.source import underline
from mnistlab.exercises.trials.time_limit import is_learners, run_with_limit
from mnistlab.exercises.trials.trial import is_deliberate, quietly
from mnistlab.exercises.trials.value_text import is_array, outline

# For each kind of crash: what Python's message holds, and the rule that was broken.
_RULES = {
    "matmul: Input operand . does not have enough": (
        "`@` needs an array on each side, and a single number is not one. To scale by a number, "
        "use `*`."
    ),
    "mismatch in its core dimension|not aligned": (
        "For a matrix product the middle sizes must agree: the last size on the left, and the "
        "first on the right."
    ),
    "with a sequence.$": "One place holds one number, and what you store here is a whole array.",
    "broadcast input|shape mismatch: value|non-broadcastable output": (
        "What you store must have the shape of the place that you store it in."
    ),
    "broadcast together": (
        "These shapes do not fit together. Shapes are lined up from the right, and each pair of "
        "sizes must be equal, or one of them must be 1."
    ),
    "inhomogeneous|same shape|must match exactly|same number of dim": (
        "Pieces can be joined into one array only if their shapes match."
    ),
    "truth value of an": (
        "An array holds many values, but just one is needed here. A count must be one number, and "
        "`if`, `and`, `or`, `not` and Python's own `max` and `min` need one True or False."
    ),
    "arrays can be converted to|must be real number, not": (
        "This takes one number at a time, as `float`, `int` and everything in `math` do. For a "
        "whole array, use `.astype` or numpy's function."
    ),
    "missing .* required|takes from [2-9].* but 1 (was|were) given": (
        "The function needs more arguments than it is given here."
    ),
    "as a data type|takes .* positional argument.* (were|was) given|by name .* and position": (
        "It was given more arguments than it expects. Values that belong together, such as a "
        "shape or a pair, go in one tuple with brackets of its own."
    ),
    "takes exactly one argument": (
        "It takes one thing. To give it a pair, put brackets of their own round the two."
    ),
    "unexpected keyword|multiple values for|expected at (most|least)": (
        "The arguments do not match those that the function takes."
    ),
    "only integer scalar arrays": (
        "One whole number is needed here. A list cannot be indexed by an array, and an array "
        "cannot be a count."
    ),
    "cannot be interpreted as an integer|indices must be|valid indices|used as indices must": (
        "A position, a size or a count must be a whole number. `/` always gives a float; `//` "
        "keeps whole numbers whole, and `round` makes one from a float."
    ),
    "values to unpack|cannot unpack": (
        "There must be exactly as many values as there are names to take them."
    ),
    "too many indices|invalid index to scalar": "There are more indices than it has axes.",
    "boolean index did not match": "A mask needs one True or False for each entry along its axis.",
    "axis .* is out of bounds": "It has no such axis. Axes are counted from 0.",
    "Python integer .* out of bounds|must be in range\\(0, 256\\)": (
        "A byte holds only 0 to 255, and this number does not fit in one."
    ),
    "out of (range|bounds)": (
        "That position is past the end. Positions count from 0, so the last is one less than the "
        "length."
    ),
    "cannot reshape": (
        "`reshape` keeps every value, so the new sizes must multiply to the number of values that "
        "there are."
    ),
    "Cannot cast ufunc": (
        "An operation in place keeps the array's type, and an array of whole numbers cannot hold "
        "this result."
    ),
    "unpack.* requires a buffer|buffer size must be a multiple|buffer is smaller": (
        "The number of bytes must be exactly what the format or the type asks for."
    ),
    "bad char in struct": (
        "The format holds a character that `struct` does not know. Braces are filled in only in "
        "an f-string."
    ),
    "pack expected|required argument is not": (
        "The format must ask for as many numbers as are given, and each number must be an "
        "argument of its own."
    ),
    "format requires|int too (big|large)|out of range for": (
        "This number does not fit in the bytes that the format gives it."
    ),
    "device array|host and device": (
        "One of these is on the host and the other on the device. Move one first."
    ),
    "invalid literal|could not convert string": "This text does not spell a number.",
    "zero-size array|empty sequence": "There are no values here to choose from.",
    "by zero": "Nothing can be divided by zero.",
    "math (domain|range) error": "The number is outside what this function can take.",
    "'(list|tuple)' object has no attribute": (
        "A list or a tuple is not an array, and does not have an array's methods. If it holds "
        "several results of a function, give each a name of its own."
    ),
    "has no attribute": (
        "It has nothing of that name. Check the spelling, and that this is the kind of value that "
        "you think it is."
    ),
    "is not callable": (
        "Round brackets after a value call it, and this is no function. Square brackets pick an "
        "item, and a product needs its `*`."
    ),
    "is not subscriptable": "Square brackets pick an item, and this has no items.",
    "is not iterable|iteration over a 0-d|has no len|len\\(\\) of unsized": (
        "This needs a collection of things. To count up to a number, use `range`."
    ),
    "support item (assignment|deletion)|read-only": "This value cannot be changed. Make a new one.",
    "bytes-like object|string argument without|cannot convert .* to bytes|object has no buffer": (
        "Bytes are needed here, and this is something else."
    ),
    "Not a gzipped file": "These bytes are not wrapped in gzip, so they cannot be unwrapped.",
    "unhashable": "A list or an array cannot be a dictionary's key, or an item of a set.",
    "negative dimensions|negative values|must not be zero|low >= high|only specify one unknown": (
        "These numbers do not make a possible size or range."
    ),
    "data type .* not understood": "numpy knows no type of that name.",
    "cannot convert float|to negative integer powers": "This cannot be made a whole number.",
    "not in list|not found|pop from empty": "What is looked for here is not in the collection.",
    "(unsupported|bad) operand|concatenate|can't (concat|multiply)|not supported|contain a loop": (
        "This operation does not work on these kinds of value."
    ),
    "recursion depth": "The function keeps calling itself, and never reaches a case that ends it.",
}
_UNCALLED = "A function or a method runs only when brackets follow its name."
_NONE = (
    "None is what you get from a function that ends without `return`, and from a method that works "
    "in place, such as `append`, `sort` or `shuffle`."
)


def explain_crash(error: BaseException) -> tuple[str, list[tuple[str, str]]]:
    """A few plain sentences, and the learner's line with the place marked."""
    step = _last_step_of_learner(error)
    place = _Place(step) if step else None
    rows = [place.row()] if place and place.line else []
    if place and isinstance(place.node, ast.Raise | ast.Assert):
        guard = place.parents[place.node]
        test = getattr(guard if isinstance(place.node, ast.Raise) else place.node, "test", None)
        if test is None:
            return "This line raises the error.", rows
        verdict = f"Your own test `{ast.unparse(test)}` decides to refuse this input."
        return f"{_in_words(place.values_of(_operands_of(test, None)))} {verdict}".strip(), rows
    if isinstance(error, NameError):
        return _unknown_name(error, place), rows
    values = (
        place.values_of(_operands_of(place.node, place.parents.get(place.node))) if place else {}
    )
    if is_deliberate(error):
        rule = f"The function that is called here refuses that: {error}"
    elif isinstance(error, KeyError):
        rule = "The dictionary has no such key."
    elif re.search("NoneType", str(error)) or any(value is None for value in values.values()):
        rule = _NONE
    elif re.search(
        "'(builtin_function_or_)?method'|'function'|builtin_function_or_method", str(error)
    ):
        rule = _UNCALLED
    else:
        found = (rule for words, rule in _RULES.items() if re.search(words, str(error)))
        rule = next(found, _refusal(place.node if place else None))
    if not step and isinstance(error, TypeError) and "argument" in str(error):
        rule = "Your function must take the arguments that the lesson's first line gave it."
    return f"{_in_words(values)} {rule}".strip(), rows


def _refusal(node: Any) -> str:
    """What can be said of a crash that no rule knows."""
    subject = f"`{ast.unparse(node.func)}`" if isinstance(node, ast.Call) else "The marked step"
    return f"{subject} cannot work with what it is given here. Python's own reason is below."


def _in_words(values: dict[str, Any]) -> str:
    facts = [f"`{text}` is {_described(value)}" for text, value in values.items()]
    return " and ".join(filter(None, [", ".join(facts[:-1]), *facts[-1:]])) + "." if facts else ""


def _described(value: Any) -> str:
    if is_array(value) and value.ndim:
        return f"{value.shape}" if value.dtype == "float64" else f"{value.shape} of {value.dtype}"
    return outline(value)


def _unknown_name(error: NameError, place: "_Place | None") -> str:
    name = error.name or "".join(re.findall(r"'(\w+)'", str(error))[:1])
    if isinstance(error, UnboundLocalError):
        return f"`{name}` is used before any line has given it a value."
    own, notebook = (list(place.frame.f_locals), place.frame.f_globals) if place else ([], {})
    # The notebook's data is never what an answer should read.
    shared = [n for n, it in notebook.items() if n.isupper() or callable(it) or ismodule(it)]
    if close := difflib.get_close_matches(name, own + shared + dir(builtins), n=1, cutoff=0.75):
        return f"Python knows nothing called `{name}`. Did you mean `{close[0]}`?"
    listed = ", ".join(f"`{it}`" for it in own[:12] if it.isidentifier())
    return f"Python knows nothing called `{name}`. " + (
        f"At this line your function has {listed}. Use one of those, or give this name a value."
        if listed
        else "Give it a value first."
    )


def _last_step_of_learner(error: BaseException) -> TracebackType | None:
    step, last = error.__traceback__, None
    while step:
        # An earlier exercise has been checked already, so the fault is in what it was given.
        if last and step.tb_frame.f_code.co_name in all_exercises().keys() - {
            last.tb_frame.f_code.co_name
        }:
            break
        last, step = step if is_learners(step.tb_frame) else last, step.tb_next
    return last


class _Place:
    """The expression or statement at which one step of a traceback stood."""

    def __init__(self, step: TracebackType) -> None:
        self.frame, code = step.tb_frame, step.tb_frame.f_code
        self.position = next(islice(code.co_positions(), step.tb_lasti // 2, None))
        lines = linecache.getlines(code.co_filename, self.frame.f_globals)
        self.number = self.position[0] or step.tb_lineno
        self.line = "".join(lines[self.number - 1 : self.number]).rstrip()
        self.node: Any = None
        self.parents: dict[ast.AST, ast.AST] = {}
        with suppress(SyntaxError, ValueError), quietly():
            for node in ast.walk(ast.parse("".join(lines))):
                self.parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
                if self._is_here(node):
                    self.node = node

    def _is_here(self, node: Any) -> bool:
        names = ("lineno", "end_lineno", "col_offset", "end_col_offset")
        return tuple(getattr(node, name, None) for name in names) == self.position

    def row(self) -> tuple[str, str]:
        """The line, with the place marked."""
        first, last, start, stop = self.position
        columns = [start or 0, stop if stop and first == last else len(self.line.encode())]
        start, stop = (len(self.line.encode()[:it].decode(errors="ignore")) for it in columns)
        return f"line {self.number}", underline(self.line, (start, stop))

    def values_of(self, operands: list[ast.expr]) -> dict[str, Any]:
        """The value of each operand, worked out again from the variables as the crash left them."""
        values, visible = {}, self.frame.f_globals | dict(self.frame.f_locals)

        def work_out() -> None:
            for node in operands:
                with suppress(Exception):
                    value = eval(ast.unparse(node), visible)
                    if not isinstance(value, type(ast) | type):
                        values[ast.unparse(node)] = value

        with quietly():
            run_with_limit(work_out)
        return dict(values)


def _operands_of(node: Any, parent: Any) -> list[ast.expr]:
    found: list[Any] = []
    match node:
        case ast.Tuple(ctx=ast.Store()) if isinstance(parent, ast.Assign):
            found = [parent.value]
        case ast.Tuple(ctx=ast.Store()) if isinstance(parent, ast.For | ast.comprehension):
            found = [ast.parse(f"next(iter({ast.unparse(parent.iter)}))", mode="eval").body]
        case ast.Subscript(ctx=ast.Store()) if isinstance(parent, ast.Assign):
            found = (
                [node, parent.value]
                if _is_slicing(node)
                else [node.value, *_indices(node.slice), parent.value]
            )
        case ast.Subscript(value, index):
            found = [value, *_indices(index)]
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
            found = [left, right]
        case ast.Compare(left, _, others):
            found = [left, *others]
        case ast.Call(ast.Attribute(owner), arguments):
            found = [owner, *arguments]
        case ast.Call(_, arguments):
            found = arguments
        case ast.If(it) | ast.While(it) | ast.IfExp(it) | ast.Attribute(it) | ast.UnaryOp(_, it):
            found = [it]
        case ast.For(iter=it) | ast.ListComp(generators=[ast.comprehension(iter=it), *_]):
            found = [it]
        case ast.BoolOp(_, values):
            found = values
        case ast.Name():
            found = [node]
    return [it for it in found if not isinstance(it, ast.Constant | ast.Starred)][:4]


def _is_slicing(node: ast.Subscript) -> bool:
    return any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))


def _indices(index: ast.expr) -> list[ast.expr]:
    if isinstance(index, ast.Tuple):
        return [part for item in index.elts for part in _indices(item)]
    if isinstance(index, ast.Slice):
        return [bound for bound in (index.lower, index.upper) if bound]
    return [index]


def describe_error(error: BaseException) -> str:
    """Python's own words."""
    return "".join(traceback.format_exception_only(error)).strip()[:400]
