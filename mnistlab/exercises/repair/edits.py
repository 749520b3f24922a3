"""What an edit is, and what the rules that propose edits are given to work with."""

import ast
import builtins
import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

from mnistlab.exercises.repair.watcher import Event
from mnistlab.exercises.trials.source import Span, offset_in
from mnistlab.exercises.trials.value_text import is_array

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List, ast.ListComp)


class Change(NamedTuple):
    """New text for a span. `mark` is the place to show the learner, if that is another."""

    span: Span
    text: str
    mark: Span | None = None


Proposals = Iterator[str | Change]  # Text alone replaces the node that the rule was shown.
Rule = Callable[["Code", Any], Proposals]


class Tier(IntEnum):
    """How much a rule's success says. The tiers are tried in this order."""

    SURE = -1  # It is a slip wherever it is seen.
    OF_THE_PEN = 0  # Python was told something other than the learner plainly meant.
    ORDINARY = 1
    BROAD = 2  # It proposes many edits, few of which help.


@dataclass(frozen=True)
class Slip:
    """A kind of slip: its name, what to tell the learner, and the rule that would undo it."""

    name: str
    explanation: str
    rule: Rule
    tier: Tier


SLIPS: list[Slip] = []


def slip(name: str, tier: Tier = Tier.ORDINARY) -> Callable[[Rule], Rule]:
    """Declare a rule. Its docstring is what the learner reads, so it must not give the fix.

    Where two edits would both do, the rule that was declared first gives the explanation.
    """

    def declare(rule: Rule) -> Rule:
        SLIPS.append(Slip(name, " ".join(str(inspect.getdoc(rule)).split()), rule, tier))
        return rule

    return declare


@dataclass(frozen=True)
class Edit:
    """One slip undone, in one place or in several."""

    slip: Slip
    changes: tuple[Change, ...]

    def apply(self, text: str) -> str:
        """`text` after this edit."""
        for (start, stop), new, _ in reversed(self.changes):
            text = text[:start] + new + text[stop:]
        return text

    def without(self, earlier: "Edit") -> list["Edit"]:
        """This edit as it would be had `earlier` not been made, unless the two overlap."""
        changes = []
        for span, text, mark in self.changes:
            start, stop = earlier.before(span)
            if stop - start != span[1] - span[0]:
                return []
            changes.append(Change((start, stop), text, mark and earlier.before(mark)))
        return [Edit(self.slip, tuple(changes))]

    def before(self, span: Span) -> Span:
        """Where a span of the edited text was, before this edit."""
        start, stop = span
        for change in self.changes:
            (old_start, old_stop), new_stop = change.span, change.span[0] + len(change.text)
            if old_start <= start and stop <= new_stop:
                return change.mark or change.span
            start = start - new_stop + old_stop if start >= new_stop else min(start, old_start)
            stop = stop - new_stop + old_stop if stop >= new_stop else min(stop, old_stop)
        return start, stop


@dataclass
class Ingredients:
    """What the reference is made of. An edit may use its pieces, but never copies its working."""

    constants: list[Any] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Code:
    """A program to edit.

    `examples` holds a value that each variable was seen to have, and `given` what it can read
    from the notebook. The helpers named in `sound` are left alone. `events` is what was seen to
    happen at each place.
    """

    def __init__(
        self,
        text: str,
        examples: dict[str, Any],
        given: dict[str, Any],
        ingredients: Ingredients,
        sound: Container[str],
        events: Mapping[Span, set[Event]],
    ) -> None:
        self._events = events
        self.defined = {*given, *dir(builtins), *re.findall(r"(?:def|import|as) (\w+)", text)}
        self.outside = {
            name for name in given if _kind_of(given[name]) != "other" and not name.isupper()
        }
        self.text, self.examples, self.ingredients = text, examples, ingredients
        self.parents: dict[ast.AST, Any] = {}
        self.functions: dict[ast.AST, ast.FunctionDef] = {}
        for position, function in enumerate(ast.parse(text).body):
            assert isinstance(function, ast.FunctionDef)
            if position and function.name in sound:
                continue
            first = 0 if ast.get_docstring(function) is None else 1
            for statement in function.body[first:]:
                self._note(statement, function, function)
            self.functions[function] = function

    def _note(self, node: ast.AST, parent: ast.AST, function: ast.FunctionDef) -> None:
        self.parents[node] = parent
        if isinstance(node, ast.expr | ast.stmt):
            self.functions[node] = function
        # Messages, for people, have no bearing on the result.
        is_message = isinstance(node, ast.Raise) or called(node) == "print"
        for child in [] if is_message else ast.iter_child_nodes(node):
            self._note(child, node, function)

    def edits(self, *tiers: Tier) -> Iterator[Edit]:
        """Every edit that the rules of these tiers propose."""
        for kind in (it for tier in tiers for it in SLIPS if it.tier == tier):
            alike = defaultdict(list)
            for node in self.functions:
                for proposal in kind.rule(self, node):
                    change = self.replace(node, proposal) if isinstance(proposal, str) else proposal
                    change = self._trimmed(change)
                    alike[self._likeness(change)].append(change)
                    yield Edit(kind, (change,))
            # Whoever makes a slip once often makes it wherever they can.
            for changes in map(
                sorted, map(set, alike.values() if Tier.SURE < kind.tier < Tier.BROAD else [])
            ):
                if 1 < len(changes) <= 4 and all(
                    a.span[1] < b.span[0] for a, b in pairwise(changes)
                ):
                    yield Edit(kind, tuple(changes))

    def _likeness(self, change: Change) -> object:
        """What two changes must share to be the same slip. Raising two numbers by 1 is one."""
        old = self.text[slice(*change.span)]
        if old.isdecimal() and change.text.isdecimal():
            return int(change.text) - int(old)
        if old.strip() and not change.text:  # The same step, taken on two different things.
            return old.split()[0]
        return old, change.text

    def _trimmed(self, change: Change) -> Change:
        """The same change, covering only the characters that differ."""
        (start, stop), new, mark = change
        while new and start < stop and self.text[start] == new[0]:
            start, new = start + 1, new[1:]
        while new and start < stop and self.text[stop - 1] == new[-1]:
            stop, new = stop - 1, new[:-1]
        return Change((start, stop), new, mark or change.span)

    def span(self, node: Any) -> Span:
        """Where a node is in the text."""
        if not hasattr(node, "span"):
            start = offset_in(self.text, node.lineno, node.col_offset)
            node.span = start, offset_in(self.text, node.end_lineno, node.end_col_offset)
        return node.span

    def events_at(self, node: ast.AST) -> set[Event]:
        """What was seen to happen when this step ran."""
        is_step = not isinstance(node, ast.Expr | ast.FunctionDef)  # One shares its call's place.
        return self._events.get(self.span(node), set()) if is_step else set()

    def __getitem__(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def atom(self, node: ast.expr) -> str:
        """A node's text, in brackets unless it holds together without them."""
        return self[node] if isinstance(node, _ATOMS) else f"({self[node]})"

    def replace(self, node: Any, text: str, mark: ast.AST | None = None) -> Change:
        """Put `text` in place of `node`, in brackets if an operator beside it could split it."""
        parent, (start, stop) = self.parents.get(node), self.span(node)
        is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute)
        is_operand |= isinstance(parent, ast.Subscript) and parent.value is node
        if is_operand and self.text[start - 1] + self.text[stop] != "()" and not _is_atom(text):
            text = f"({text})"
        return Change((start, stop), text, self.span(mark) if mark else None)

    def replace_between(self, left: ast.AST, right: ast.AST, old: str, new: str) -> Change:
        """Replace the operator that stands between two nodes."""
        start = self.text.find(old, self.span(left)[1], self.span(right)[0])
        return Change((start, start + len(old)), new) if start >= 0 else Change((0, 0), "")

    def swap(self, first: ast.AST, second: ast.AST) -> Change:
        """Make two nodes change places."""
        (start, middle), (later, stop) = self.span(first), self.span(second)
        return Change((start, stop), self[second] + self.text[middle:later] + self[first])

    def swap_halves(self, items: list[ast.expr]) -> Change:
        """Make the first two of four items change places with the last two."""
        texts = [self[item] for item in (*items[2:], *items[:2])]
        return Change((self.span(items[0])[0], self.span(items[-1])[1]), ", ".join(texts))

    def replace_call(self, node: ast.Call, text: str) -> Change:
        """Replace a call, and mark only its name and its arguments."""
        start = self.span(node.func)[1] - len(called(node))
        return Change(self.span(node), text, (start, self.span(node)[1]))

    def rename(self, function: ast.FunctionDef, names: dict[str, str]) -> Change:
        """Change some names throughout a function's body, and mark the first."""
        found = (it for it in ast.walk(function) if isinstance(it, ast.Name) and it.id in names)
        spans, text = sorted(map(self.span, found)), self.text
        for start, stop in reversed(spans):
            text = text[:start] + names[text[start:stop]] + text[stop:]
        return Change((0, len(self.text)), text, spans[0] if spans else None)

    def parameters(self, node: ast.AST) -> list[str]:
        """The parameters of the function that `node` is in."""
        return [argument.arg for argument in self.functions[node].args.args]

    def variables(self, node: ast.AST) -> list[str]:
        """The parameters and the variables of the function that `node` is in."""
        function: Any = self.functions[node]
        if not hasattr(function, "variables"):
            names = (it for it in ast.walk(function) if isinstance(it, ast.Name))
            stored = [name.id for name in names if isinstance(name.ctx, ast.Store)]
            function.variables = [
                it for it in dict.fromkeys(self.parameters(node) + stored) if it != "_"
            ]
        return list(function.variables)

    def kind(self, node: ast.AST | str) -> str:
        """What a variable or an expression seems to be: array, number, sequence, text or ""."""
        match node:
            case str(name) | ast.Name(id=name):
                return _kind_of(self.examples.get(name))
            case ast.Constant(value):
                return _kind_of(value)
            case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
                kinds = {self.kind(left), self.kind(right)}
                return "array" if "array" in kinds else kinds.pop() if len(kinds) == 1 else ""
            case ast.UnaryOp(_, operand):
                return self.kind(operand)
            case ast.Call(ast.Name("len" | "int" | "float" | "round")):
                return "number"
            case ast.Subscript(ast.Attribute(attr="shape"), ast.Constant()):
                return "number"
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Attribute(attr="shape"):
                return "sequence"
        return ""

    def is_value(self, node: ast.AST, alone: bool = False) -> bool:
        """Whether `node` is an expression that is read, and not a function or a module.

        One that makes up a whole statement counts only with `alone`.
        """
        parent = self.parents.get(node)
        if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            return False
        if isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue) or isinstance(
            parent, ast.JoinedStr
        ):
            return False
        if isinstance(parent, ast.Expr) and not alone:
            return False
        if isinstance(node, ast.Name) and node.id not in self.variables(node):
            return False
        return not (isinstance(parent, ast.Call) and parent.func is node)


def _is_atom(text: str) -> bool:
    try:
        return isinstance(ast.parse(text, mode="eval").body, _ATOMS)
    except SyntaxError:
        return False


def _kind_of(value: Any) -> str:
    if is_array(value) and value.ndim:
        return "array"
    if isinstance(value, list | tuple | range | dict):
        return "sequence"
    if isinstance(value, str | bytes | bytearray):
        return "text"
    return "number" if hasattr(value, "__float__") else "" if value is None else "other"


def called(node: ast.AST | None) -> str:
    """The last name of the function or method that `node` calls, or ""."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def call_text(code: Code, node: ast.Call, arguments: Iterable[str], **options: str | None) -> str:
    """The same call with other arguments. An option that is None is taken out."""
    keywords = {str(keyword.arg): code[keyword.value] for keyword in node.keywords} | options
    named = [f"{name}={text}" for name, text in keywords.items() if text is not None]
    return f"{code[node.func]}({', '.join([*arguments, *named])})"
