"""Slips that are plain from the shape of a loop or from the run, however the rest is written.

They are undone before any search, so they are found even beside other mistakes. A rule that
proposes the text as it stands has seen the slip, but knows no way to undo it.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import Any

from mnistlab.exercises.repair.edits import Change, Code, Proposals, Tier, called, slip
from mnistlab.exercises.repair.statement_slips import LOOPS, add_after, add_before, block_of, move
from mnistlab.exercises.repair.watcher import Event

CHANGED_INPUT, OTHER_GENERATOR = "changed input", "generator not used"
_TO_THE_GENERATOR = {
    r"(default_rng|RandomState)\(\w*\)": "generator",
    r"randn\(([^()]*)\)": r"generator.standard_normal([\1])",
    r"rand\(([^()]+)\)": r"generator.random([\1])",
    "randint": "generator.integers",
    "(?!seed)": "generator.",
}


def _seen(code: Code, node: ast.AST) -> Change:
    return Change(code.span(node), code[node])


def _within(*nodes: ast.AST) -> Iterator[Any]:
    return (inner for node in nodes for inner in ast.walk(node))


def _names(*nodes: ast.AST, use: type = ast.expr_context) -> set[str]:
    return {it.id for it in _within(*nodes) if isinstance(it, ast.Name) and isinstance(it.ctx, use)}


def _base(node: ast.AST) -> str:
    """The variable that `node` is, or is a part of."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _loops_round(code: Code, node: ast.AST) -> list[Any]:
    """The loops that hold `node`, the innermost first."""
    parent = code.parents.get(node)
    return [parent] * isinstance(parent, LOOPS) + _loops_round(code, parent) if parent else []


def _start_of(code: Code, node: Any) -> str:
    """The variable that `node` sets to a value from which to gather or to compare, if it does."""
    match node:
        case ast.Assign([ast.Name(name)], value) if (
            isinstance(value, ast.Constant | ast.UnaryOp)
            or (isinstance(value, ast.List) and not value.elts)
            or called(value) in ("zeros", "zeros_like")
            or "inf" in code[value]
        ):
            return name
    return ""


def _later(code: Code, node: ast.stmt) -> list[ast.stmt]:
    block = block_of(code, node)
    return block[block.index(node) + 1 :]


def _gathers(node: ast.AST, name: str) -> bool:
    """Whether `node` builds on the variable: adds to it, or replaces it by a better value."""
    match node:
        case ast.AugAssign(ast.Name(target)) | ast.Call(
            ast.Attribute(ast.Name(target), "append" | "extend")
        ):
            return target == name
        case ast.Assign([ast.Name(target)], value):
            return target == name and name in _names(value)
        case ast.If(test, body):
            return name in _names(test) & _names(*body, use=ast.Store)
    return False


@slip("print in place of return", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """`print` only shows a value on the screen, so your function gives back None. `return` is what
    hands the result to whoever called it."""
    match node:
        case ast.FunctionDef(body=[*_, ast.Expr(ast.Call(ast.Name("print"), items)) as last]):
            values = [it for it in items if not isinstance(it, ast.Constant | ast.JoinedStr)]
            values += [it.value for it in _within(*items) if isinstance(it, ast.FormattedValue)]
            if values and not any(isinstance(it, ast.Return) for it in ast.walk(node)):
                yield code.replace(last, f"return {', '.join(code[it] for it in values)}")


@slip("raise in place of return", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """`raise` stops a function with an error. A result is handed back with `return`."""
    is_guarded = isinstance(code.parents.get(node), ast.If | ast.ExceptHandler)
    if isinstance(node, ast.Raise) and node.exc and not is_guarded and "Error" not in code[node]:
        yield f"return {code[node.exc]}"


@slip("an error returned, and not raised", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This hands the error back as if it were a result. `raise` stops the function with it."""
    if isinstance(node, ast.Return) and called(node.value).endswith("Error"):
        yield f"raise {code[node].removeprefix('return').lstrip()}"


@slip("return inside the loop", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This `return` is reached on the loop's first turn, and ends the function there. Its
    indentation decides whether it is inside the loop or after it."""
    is_in_loop = isinstance(node, ast.Return) and isinstance(code.parents[node], LOOPS)
    if is_in_loop and len(block_of(code, node)) > 1:
        yield move(code, node, _loops_round(code, node)[-1], after=True)


@slip("a result thrown away", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This changes an array that has only just been made, and that has no name, so the change is
    lost. Keep the array in a variable first."""
    match node:
        case ast.AugAssign(ast.Subscript(ast.Call(ast.Name()))):
            yield _seen(code, node)


@slip("=+ for +=", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """The two signs are the wrong way round. This does not add to the variable: it sets it afresh,
    to the same value every time."""
    match node:
        case ast.Assign([target], value) if re.search(r"=\+|=- ", code[node]):
            is_signed = code[value][0] in "+-" and code.text[code.span(value)[0] - 1] == "="
            if is_signed and any(_loops_round(code, node)):
                yield f"{code[target]} {code[value][0]}= {code[value][1:].lstrip()}"


@slip("never started afresh", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This is set once, before the outer loop, and then the inner loop builds on it. So each turn
    of the outer loop begins with whatever the last turn left in it."""
    if not (name := _start_of(code, node)):
        return
    for outer in (it for it in _within(*_later(code, node)) if isinstance(it, LOOPS)):
        if name in _names(*_later(code, outer), use=ast.Load):
            continue  # It is a total for all the turns.
        for position, inner in enumerate(outer.body):
            before, after = outer.body[:position], outer.body[position + 1 :]
            steps = [it for it in ast.walk(inner) if _gathers(it, name)]
            if not (isinstance(inner, LOOPS) and steps) or name in _names(*before):
                continue
            found = _names(*(it for it in steps if isinstance(it, ast.If)), use=ast.Store)
            is_used = ({name} | found) & _names(*after, use=ast.Load)
            if is_used and name not in _names(*after, use=ast.Store):
                yield move(code, node, inner, after=False)


@slip("replaced, not added to", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """Each turn of the loop puts a new value here in place of the old one, so only the last turn
    counts."""
    if not isinstance(node, ast.Assign) or not isinstance(code.parents[node], ast.For):
        return
    target, name = node.targets[0], _base(node.targets[0])
    starts = [it for it in _within(code.functions[node]) if name and _start_of(code, it) == name]
    for loop in (it for it in _loops_round(code, node) if isinstance(it, ast.For)):
        counters = (it.target for it in _within(*loop.body) if isinstance(it, ast.For))
        changing = _names(loop, use=ast.Store) - _names(*counters) - {name}
        mentions = [it for it in ast.walk(loop) if isinstance(it, ast.Name) and it.id == name]
        is_overwritten = len(mentions) == 1 and not _names(target) & changing
        was_started = any(it.lineno < loop.lineno for it in starts)
        if is_overwritten and was_started and _names(node.value) & changing:
            yield code.replace_between(target, node.value, "=", "+=")


@slip("a loop that misses an end", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This loop leaves out the first item or the last, and nothing else deals with that one.
    Positions count from 0, and a range stops just before its end."""
    if not isinstance(node, ast.For) or called(node.iter) != "range":
        return
    picks = [it for it in _within(*node.body) if isinstance(it, ast.Subscript)]
    sums = [it for it in _within(*node.body) if isinstance(it, ast.BinOp) and code[it.right] == "1"]
    ends = [code[it.slice] for it in _within(code.functions[node]) if isinstance(it, ast.Subscript)]
    starts = (it for it in _within(code.functions[node]) if _start_of(code, it) in ends)
    ends += [code[it.value] for it in starts if _start_of(code, it)]  # As for `items[best]`.
    counter = _names(node.target)
    if not counter & _names(*(it.slice for it in picks)) or counter & _names(*sums):
        return  # It counts something, or looks at an item's neighbour.
    match vars(node.iter)["args"]:
        case [ast.Constant(1) as first, stop] if "0" not in ends and "+" not in code[stop]:
            yield code.replace(first, "0")
        case [ast.BinOp(size, ast.Sub(), ast.Constant(1)) as stop] if "-1" not in ends:
            yield code.replace(stop, code[size])
        case [start, ast.Constant(0) as stop, step] if code[step] == "-1":
            yield from [code.replace(stop, "-1")] * ("0" not in ends and "- 1" in code[start])


@slip("a product that starts at 0", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This starts at 0 and is then only multiplied, so it stays 0."""
    if (name := _start_of(code, node)) and code[node.value] in ("0", "0.0"):
        steps: list[Any] = [it for it in _within(*_later(code, node)) if _gathers(it, name)]
        operations = [
            it if isinstance(it, ast.AugAssign) else vars(it).get("value") for it in steps
        ]
        if steps and all(isinstance(getattr(it, "op", None), ast.Mult) for it in operations):
            yield code.replace(node.value, "1")


def _contest(node: ast.AST) -> tuple[ast.expr, str, bool] | None:
    """For a test such as `value > best`: the value, the name of the best, and if larger wins."""
    match node:
        case ast.If(ast.Compare(value, [kind], [ast.Name(best)])) if isinstance(
            kind, ast.Gt | ast.GtE | ast.Lt | ast.LtE
        ):
            return value, best, isinstance(kind, ast.Gt | ast.GtE)
    return None


@slip("a best that starts too good", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """The best so far starts at a fixed number. Where no real value beats that, none is ever
    taken. Start from the first value, or from one that anything beats."""
    if (name := _start_of(code, node)) and code.kind(node.value) == "number":
        for step in (it for it in _within(*_later(code, node)) if _gathers(it, name)):
            if (contest := _contest(step)) and contest[1] == name:
                taken = [code[it.value] for it in step.body if isinstance(it, ast.Assign)]
                if code[contest[0]] not in taken or (contest[2] and called(contest[0]) == "abs"):
                    continue
                yield code.replace(node.value, f'{"-" * contest[2]}float("inf")')
            elif isinstance(step, ast.Assign) and called(step.value) in ("max", "min"):
                yield code.replace(node.value, f'{"-" * (called(step.value) == "max")}float("inf")')


@slip("the best so far never updated", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """When this finds a better value, the one that it compares with stays as it was. So later
    values have only to beat the first, and not the best so far."""
    if (contest := _contest(node)) and (loops := _loops_round(code, node)):
        value, best, _ = contest
        is_own = best in code.variables(node) and best not in code.parameters(node)
        noted = [it.value for it in node.body if isinstance(it, ast.Assign)]
        counted = _names(getattr(loops[0], "target", loops[0]))
        notes_the_turn = any(isinstance(it, ast.Name) and it.id in counted for it in noted)
        if is_own and notes_the_turn and best not in _names(loops[0], use=ast.Store):
            line = add_after(code, node.body[-1], f"{best} = {code[value]}")
            yield line._replace(mark=code.span(node.test))


@slip("added on every turn", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This is the same on every turn of the loop that it is in, and yet it is added on each of
    them. So it is counted many times, where it should count once."""
    if not isinstance(loop := code.parents.get(node), ast.For):
        return
    match node:
        case ast.AugAssign(target, ast.Add(), total) | ast.Assign([target], ast.BinOp() as total):
            terms = _terms(total)
            is_added = isinstance(node, ast.AugAssign) or code[target] in map(
                code.__getitem__, terms
            )
            changing = _names(loop, use=ast.Store) - {_base(target)}
            if is_added and not _names(target) & changing:
                for term in terms:
                    is_input = isinstance(term, ast.Subscript) and _base(term) != _base(target)
                    if is_input and not _names(term) & changing:
                        yield _seen(code, term)


def _terms(node: ast.expr) -> list[ast.expr]:
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
    return [*_terms(vars(node)["left"]), *_terms(vars(node)["right"])] if is_sum else [node]


@slip("a total used too soon", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This divides by a total that the same loop is still adding up. Finish the total in one loop,
    and divide in another."""
    match node:
        case ast.BinOp(_, ast.Div(), ast.Name(name) as total) if loops := _loops_round(code, node):
            sums = [it for it in loops[0].body if isinstance(it, ast.AugAssign | ast.Assign)]
            is_growing = any(_gathers(it, name) and _names(it.value) - {name} for it in sums)
            if is_growing and not any(_start_of(code, it) == name for it in sums):
                yield _seen(code, total)


@slip("one list in every row", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """Multiplying a list repeats the very same item, and makes no copies. Every row here is one
    and the same list, so a change to one shows in all."""
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) if code.kind(row) != "number":
            yield f"[list({code[row]}) for _ in range({code[count]})]"


@slip("one list added again and again", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This adds the very same list or array each time, and no copy of it. Whatever is done to it
    later shows in every place where it was added."""
    if Event.ADDED_TWICE in code.events_at(node):
        yield code.replace(node.args[0], f"{code.atom(node.args[0])}.copy()")


@slip("bytes that wrap", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This arithmetic is done in bytes, which hold only 0 to 255, and its result wrapped round.
    Turn the pixels into a wider type before you calculate with them."""
    if Event.WRAPPED not in code.events_at(node):
        return
    yield _seen(code, node)
    operands: list[Any] = [it for it in ast.iter_child_nodes(node) if code.is_value(it)]
    for operand in reversed(operands):
        yield code.replace(operand, f"{code.atom(operand)}.astype(int)", mark=node)


@slip("fractions lost", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This stores a fraction in an array of whole numbers, which silently drops it. The array took
    its type from whatever it was made from."""
    if Event.FRACTION_LOST in code.events_at(node):
        yield _seen(code, node)
        name = _base(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        for it in _within(code.functions[node]):
            if isinstance(it, ast.Assign) and code[it.targets[0]] == name:
                yield code.replace(it.value, f"{code.atom(it.value)}.astype(float)", mark=node)


@slip("a negative index that wraps", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This index went below 0. That raises no error: Python counts it from the far end."""
    if {Event.NEGATIVE_INDEX, Event.PLAIN_INDEX} <= code.events_at(node):
        place = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
        if not any(isinstance(it, ast.UnaryOp) for it in ast.walk(place)):
            yield _seen(code, place)


@slip("index finds only the first", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """`index` gives the position of the first equal value, and here a value came more than once.
    For each item's own position, loop with `enumerate` or `range`."""
    if Event.FIRST_OF_SEVERAL in code.events_at(node) and len(node.args) == 1:
        loops = _loops_round(code, node)
        sought = node.args[0]
        if called(sought) not in ("max", "min") and any(
            _names(sought) & _names(it.target) for it in loops if isinstance(it, ast.For)
        ):
            yield _seen(code, node)


@slip(OTHER_GENERATOR, Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This draws random numbers from elsewhere, and not from the `generator` that was passed in.
    So the caller's seed has no say in the result."""
    draws = called(node) not in ("", "seed") and code[node].startswith(("np.random.", "random."))
    if draws and "generator" in {*code.parameters(node)} - _names(code.functions[node]):
        yield _seen(code, node.func)
        text = code.text
        for old, new in _TO_THE_GENERATOR.items():
            text = re.sub(rf"np\.random\.{old}", new, text)
        yield Change((0, len(code.text)), text, code.span(node.func))


@slip("chance where the task has none", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This draws random numbers, and nothing in the task is left to chance."""
    is_asked_for = "generator" in code.parameters(node) or "random" in code.ingredients.methods
    if called(node) not in ("", "seed") and not is_asked_for and "random." in code[node.func]:
        yield _seen(code, node.func)


@slip("a function that was handed in, and not used", Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """Your function is handed a function to call, and calls this fixed one in its place. Call it
    by the argument's name, so that the caller decides which it is."""
    if isinstance(node, ast.Call) and _base(node.func) not in code.variables(node):
        for name in {*code.parameters(node)} - _names(code.functions[node]):
            if callable(code.examples.get(name)) and not hasattr(builtins, code[node.func]):
                function = code.functions[node]
                text = code[function].replace(f"{code[node.func]}(", f"{name}(")
                yield Change(code.span(function), text, code.span(node.func))


@slip(CHANGED_INPUT, Tier.SURE)
def _(code: Code, node: Any) -> Proposals:
    """This changes data that your function was given, and its caller still needs that. A second
    name or a slice is no copy: make a new array or list, and work on that."""
    if Event.CHANGED_INPUT in code.events_at(node):
        yield _seen(code, node)
        first = next(it for it in code.functions[node].body if it in code.parents)
        for name in code.parameters(node):
            if code.kind(name) in ("array", "sequence"):
                yield add_before(code, first, f"{name} = {name}.copy()", mark=node)
