"""Slips in whole statements: what is stored or returned, and where a line stands."""

import ast
import textwrap
from typing import Any

from mnistlab.exercises.repair.edits import Change, Code, Proposals, Tier, called, slip
from mnistlab.exercises.repair.expression_slips import SYMBOLS

LOOPS = (ast.For, ast.While)


@slip("returned nothing", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """The result is worked out here, but it is not handed back. Only `return` does that."""
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [_, *_] as values)):
            yield f"return {', '.join(code[it] for it in values)}"
            yield f"return {code[values[-1]]}"
        case ast.Expr(value) if block_of(code, node)[-1] is node:
            yield f"return {code[value]}"
        case ast.FunctionDef(body=[*_, last]) if not isinstance(last, ast.Return):
            for result in [*reversed(code.variables(node)), "True", "False", "-1"]:
                yield add_after(code, last, f"return {result}")


@slip("a result thrown away", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This line works something out and then lets it go. It changes nothing that was there
    before, so its result has to be kept."""
    match node:
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield code.replace_between(left, right, "==", "=")
        case ast.Expr(value) if called(value) != "print":
            names = [it.id for it in ast.walk(value) if isinstance(it, ast.Name)]
            for name in dict.fromkeys(names):
                if name in code.variables(node):
                    yield f"{name} = {code[value]}"


@slip("None in place of a result", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This works in place and gives back None, and that None replaces your variable."""
    if isinstance(node, ast.Assign) and called(node.value) in (
        "append",
        "extend",
        "sort",
        "reverse",
        "shuffle",
        "insert",
        "remove",
    ):
        yield code[node.value]


@slip("one list under several names", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This makes a single list or array, and gives it all of these names. Whatever is put in
    through one name shows through the others."""
    if isinstance(node, ast.Assign) and len(node.targets) > 1 and code.kind(node.value) != "number":
        yield "; ".join(f"{code[target]} = {code[node.value]}" for target in node.targets)


@slip("only the loop's variable changed", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This gives the loop's variable a new value, but the array that the loop goes through stays
    as it was. The new value has to be stored in an array."""
    match node, code.parents.get(node):
        case ast.Assign([ast.Name(name)], value), ast.For(ast.Name(counted)) if name == counted:
            yield f"{name}[...] = {code[value]}"


@slip("an error not raised, or of the wrong type")
def _(code: Code, node: Any) -> Proposals:
    """The bad input is noticed here, but it is not refused with the error that the task names."""
    is_complaint = isinstance(node, ast.Expr | ast.Return) and isinstance(
        code.parents[node], ast.If
    )
    if isinstance(node, ast.Raise) or is_complaint:
        yield from (f"raise {error}" for error in code.ingredients.errors)
    if isinstance(node, ast.Assert):
        for error in code.ingredients.errors:
            yield f"if not ({code[node.test]}): raise {error}"


@slip("a line too many")
def _(code: Code, node: Any) -> Proposals:
    """This line undoes or spoils the work of the others. Ask what it is for."""
    if isinstance(node, ast.stmt) and node in code.parents:
        yield "pass"


@slip("replaced, not added to")
def _(code: Code, node: Any) -> Proposals:
    """This puts a new value in place of the old one, so whatever was gathered so far is lost."""
    if isinstance(node, ast.Assign):
        for symbol in ("+=", "-=", "*="):
            yield code.replace_between(node.targets[-1], node.value, "=", symbol)
        if code.kind(node.targets[0]) in ("sequence", "") and isinstance(node.targets[0], ast.Name):
            yield f"{code[node.targets[0]]}.append({code[node.value]})"


@slip("changed input")
def _(code: Code, node: Any) -> Proposals:
    """This works in place: it changes the very data that it was given, and keeps its type."""
    if isinstance(node, ast.AugAssign):
        target = code[node.target]
        yield f"{target} = {target} {SYMBOLS[type(node.op)]} {code.atom(node.value)}"
    match node:
        case ast.Assign([ast.Subscript(ast.Name(name))]) | ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name)))
        ) if name in code.parameters(node):
            first = next(it for it in code.functions[node].body if it in code.parents)
            yield add_before(code, first, f"{name} = {name}.copy()", mark=node)


@slip("added to, not replaced")
def _(code: Code, node: Any) -> Proposals:
    """This builds on the variable's old value in a way that it should not."""
    if isinstance(node, ast.AugAssign):
        target = code[node.target]
        yield f"{target} = {code[node.value]}"
        yield f"{target} = {code.atom(node.value)} {SYMBOLS[type(node.op)]} {target}"
        yield f"{target}.append({code[node.value]})"


@slip("a line in the wrong block")
def _(code: Code, node: Any) -> Proposals:
    """This line runs too often or too seldom. Its place and its indentation decide whether it is
    inside a loop or an `if`, or before or after."""
    if not isinstance(node, ast.stmt) or node not in code.parents:
        return
    block, parent = block_of(code, node), code.parents[node]
    if isinstance(parent, (*LOOPS, ast.If)):
        outer = code.parents[parent]
        if len(block) > 1:
            yield move(code, node, parent, after=True)
            yield move(code, node, parent, after=False)
        elif block is parent.orelse:
            yield move(code, node, parent, after=True, leaving="pass")
        if block is parent.orelse and len(block) == 1 and isinstance(outer, LOOPS):
            yield move(code, node, outer, after=True, leaving="pass")
    position = block.index(node)
    for earlier in block[max(position - 1, 0) : position]:
        if isinstance(earlier, (*LOOPS, ast.If)):
            yield move(code, node, earlier.body[-1], after=True)
    if isinstance(node, ast.Assign):
        for later in block[position + 1 :]:
            if isinstance(later, LOOPS):
                yield move(code, node, later.body[0], after=False)


@slip("lines in the wrong order")
def _(code: Code, node: Any) -> Proposals:
    """This line and a later one are in the wrong order, so one of them sees a value too early or
    too late."""
    if isinstance(node, ast.stmt) and node in code.parents:
        block = block_of(code, node)
        for later in block[block.index(node) + 1 :][:3]:
            yield code.swap(node, later)._replace(mark=code.span(node))


@slip("the wrong way through")
def _(code: Code, node: Any) -> Proposals:
    """This sends Python the wrong way. Follow a small input through it by hand."""
    match node:
        case ast.Break():
            yield "continue"
        case ast.Continue() | ast.Pass():
            yield "break"
        case ast.If(test) | ast.While(test):
            yield code.replace(test, f"not {code.atom(test)}")
            start = code.span(node)[0]
            word = code[node].split(maxsplit=1)[0].partition("(")[0]
            for other in ("if", "elif") if node.orelse else ("if", "elif", "while"):
                yield Change((start, start + len(word)), other)
        case ast.For(iter=items):
            yield code.replace(items, f"reversed({code[items]})")
            yield code.replace(items, f"enumerate({code[items]})")
            if isinstance(items, ast.Tuple):
                yield code.replace(items, f"zip({code[items]})")


@slip("a line missing", Tier.BROAD)
def _(code: Code, node: Any) -> Proposals:
    """Something more has to happen in this block. Ask which variable must move on here, or start
    again, and whether the loop should go on."""
    if isinstance(node, (*LOOPS, ast.If)):
        names = code.variables(node)
        counters = [name for name in names if code.kind(name) == "number"]
        lines = ["break", *(f"{name} {it}" for name in counters for it in ("= 0", "+= 1"))]
        for name in names:
            alike = [it for it in names if it != name and code.kind(it) == code.kind(name)]
            lines += [f"{name} = {other}" for other in alike]
            if code.kind(name) == "array":
                lines += [
                    f"{name} = {call}({it})" for call in code.ingredients.functions for it in alike
                ]
        for line in lines:
            yield add_after(code, node.body[-1], line)._replace(mark=code.span(node))


def block_of(code: Code, node: ast.stmt) -> list[ast.stmt]:
    """The statements among which `node` stands."""
    parent = code.parents[node]
    blocks = (getattr(parent, name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if node in block)


def add_after(code: Code, node: ast.stmt, line: str) -> Change:
    """Put a new line below a statement."""
    end = code.text.index("\n", code.span(node)[1])
    return Change((end, end), f"\n{_indentation(code, node)}{line}", code.span(node))


def add_before(code: Code, node: ast.stmt, line: str, mark: ast.AST) -> Change:
    """Put a new line above a statement."""
    start = code.span(node)[0]
    return Change((start, start), f"{line}\n{_indentation(code, node)}", code.span(mark))


def _indentation(code: Code, node: ast.stmt) -> str:
    line = code.text.split("\n")[node.lineno - 1]
    return line[: len(line) - len(line.lstrip())]


def move(code: Code, node: ast.stmt, beside: ast.stmt, after: bool, leaving: str = "") -> Change:
    """Take out the lines of `node`, and put them next to another statement, indented like it."""
    lines = code.text.split("\n")
    taken = slice(node.lineno - 1, node.end_lineno)
    moved = textwrap.indent(textwrap.dedent("\n".join(lines[taken])), _indentation(code, beside))
    slots = [[line] for line in lines]
    slots[taken] = [[] for _ in lines[taken]]
    if leaving:
        slots[taken.start].append(_indentation(code, node) + leaving)
    if after:
        slots[(beside.end_lineno or 0) - 1].append(moved)
    else:
        slots[beside.lineno - 1].insert(0, moved)
    text = "\n".join(line for slot in slots for line in slot)
    return Change((0, len(code.text)), text, code.span(node))
