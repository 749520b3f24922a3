"""Slips within one expression, the most particular first. Each rule is shown every node."""

import ast
import builtins
import difflib
import re
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from mnistlab.exercises.repair.edits import Change, Code, Proposals, Tier, call_text, called, slip
from mnistlab.exercises.trials.value_text import is_array

SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.MatMult: "@", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|",
    ast.LShift: "<<", ast.RShift: ">>", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.Eq: "==", ast.NotEq: "!=", ast.In: "in", ast.NotIn: "not in", ast.Is: "is",
    ast.IsNot: "is not", ast.And: "and", ast.Or: "or",
}  # fmt: skip
_REDUCTIONS = [
    "sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "std", "prod", "any", "all",
    "cumsum", "average", "norm",
]  # fmt: skip
_NEIGHBOURS = [
    "sum mean max min", "max argmax", "min argmin", "argmax argmin", "max maximum", "min minimum",
    "maximum minimum", "log log10 log2 exp", "sqrt square", "int round float", "floor ceil round",
    "zeros ones empty", "zeros_like ones_like empty_like copy", "append extend", "any all",
    "random standard_normal rand", "hstack vstack stack concatenate array", "dot multiply outer",
    "size ndim itemsize nbytes", "lower upper", "keys values items", "range enumerate", "sum prod",
    "sum len", "list tuple bytes set", "find index count", "sorted reversed", "pop remove",
]  # fmt: skip
_METHODS = {
    *_REDUCTIONS, "copy", "tobytes", "transpose", "flatten", "ravel", "tolist", "item", "lower",
    "upper", "split", "strip", "read", "tell", "keys", "values", "items", "sort", "reverse", "pop",
    "isdigit", "isalpha",
}  # fmt: skip


def _operator(code: Code, node: Any, *pairs: str) -> Proposals:
    """Swap a node's operator by each of `pairs` that fits, such as "/ //"."""
    places: list[tuple[ast.expr, Any, ast.expr]]
    match node:
        case ast.BinOp(left, kind, right) | ast.Compare(left, [kind], [right]):
            places = [(left, kind, right)]
        case ast.AugAssign(left, kind, right) | ast.BoolOp(kind, [left, right]):
            places = [(left, kind, right)]
        case ast.Compare(left, [first, second], [middle, right]):
            places = [(left, first, middle), (middle, second, right)]
        case ast.BoolOp(kind, values):
            places = [(left, kind, right) for left, right in pairwise(values)]
        case _:
            return
    for left, kind, right in places:
        for old, *others in ([it.replace("_", " ") for it in pair.split()] for pair in pairs):
            if old == SYMBOLS[type(kind)]:
                yield from (code.replace_between(left, right, old, new) for new in others)


@slip("a function never called", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This names a function but does not call it, so you get the function itself and not its
    result. Only brackets after the name make it run."""
    is_method = isinstance(node, ast.Attribute) and node.attr in _METHODS
    is_given = isinstance(node, ast.Name) and callable(code.examples.get(node.id))
    if (is_method or is_given) and code.is_value(node, alone=True):
        axes = (
            ["axis=0", "axis=1", "axis=1, keepdims=True"]
            if getattr(node, "attr", "") in _REDUCTIONS
            else []
        )
        yield from (f"{code[node]}({axis})" for axis in ["", *axes])
    elif isinstance(node, ast.Assign) and code[node.value] in code.ingredients.functions:
        yield from (
            code.replace(node.value, f"{code[node.value]}({it})") for it in code.parameters(node)
        )


@slip("the wrong kind of brackets", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """Round brackets call a function, and square ones pick an item. What stands in front of these
    brackets is not used in that way."""
    match node:
        case ast.Call(
            ast.Attribute(attr="shape" | "size" | "T" | "ndim" | "itemsize" | "dtype"), []
        ):
            yield code[node.func]
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [_, *_]):
            if (
                name == "shape"
                or code.kind(name) in ("array", "sequence", "text")
                or name.isupper()
            ):
                yield f"{code[node.func]}[{', '.join(code[it] for it in node.args)}]"
        case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name), index, ast.Load()):
            if name in ("append", "len", "range", *_METHODS) or callable(code.examples.get(name)):
                yield f"{code[node.value]}({code[index]})"


@slip("None in place of a result", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This works in place: it changes what it is given, and gives back None. You use that None as
    if it were the changed value."""
    match node:
        case ast.Call(ast.Attribute(owner, method), arguments) if code.is_value(node):
            target, given = code.atom(owner), ", ".join(code[it] for it in arguments)
            yield from {
                "reverse": [f"{target}[::-1]"],
                "sort": [f"sorted({', '.join([target, *(code[it] for it in node.keywords)])})"],
                "append": [f"{target} + [{given}]"],
                "extend": [f"{target} + list({given})"],
                "shuffle": [f"{target}.permutation({given})"],
            }.get(method, [])


def _names_in_body(function: ast.FunctionDef) -> set[str]:
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


@slip("a variable of the notebook", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This name is not one of your function's arguments or variables, so its value comes from
    elsewhere in the notebook. Work only with what the function is given."""
    if isinstance(node, ast.FunctionDef):
        read = _names_in_body(node)
        for name in sorted(read & code.outside):
            yield from (code.rename(node, {name: own}) for own in code.parameters(node))


@slip("a result thrown away", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """`_` is for a result that is not wanted, but a later line needs this one."""
    if isinstance(node, ast.Name) and node.id == "_" and isinstance(node.ctx, ast.Store):
        read = _names_in_body(code.functions[node])
        yield from sorted(read - {*code.variables(node), "_"} - code.defined)


@slip("a name that does not exist", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """Python does not know this name. Compare its spelling with the names that you have made."""
    if isinstance(node, ast.FunctionDef):
        read = _names_in_body(node)
        for name in sorted(read - {*code.variables(node)} - code.defined):
            known = [*code.variables(node), "True", "False", "np", *code.ingredients.functions]
            library = [f"np.{name}"] if hasattr(np, name) else []
            for other in library + difflib.get_close_matches(name, known, 12, cutoff=0):
                yield code.rename(node, {name: other})
    elif isinstance(node, ast.Attribute):
        owner = np if code[node.value] == "np" else code.examples.get(code[node.value])
        if owner is not None and not hasattr(owner, node.attr):
            for name in difflib.get_close_matches(node.attr, dir(owner), cutoff=0.75):
                yield f"{code.atom(node.value)}.{name}"


@slip("whole-number division", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This division throws the fraction away, and the fraction is needed."""
    yield from _operator(code, node, "// /")


@slip("a float where a whole number is needed", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """`/` always gives a float, even when nothing is left over. A count or a position has to be a
    whole number."""
    yield from _operator(code, node, "/ //")


@slip("^ is not a power", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """In Python `^` does not raise to a power. It compares the bits of two whole numbers."""
    yield from _operator(code, node, "^ **")


@slip("the wrong kind of product")
def _(code: Code, node: Any) -> Proposals:
    """There are two products. One multiplies matching entries; the other pairs rows with columns
    and adds up. This place needs the other one."""
    yield from _operator(code, node, "* @", "@ *")


@slip("shapes that do not line up")
def _(code: Code, node: Any) -> Proposals:
    """Broadcasting lines shapes up from the right, so (N,) is a row and (N, 1) is a column. This
    has one of those shapes where the other is needed."""
    if called(node) in _REDUCTIONS:
        arguments = [code[it] for it in node.args]
        for keep in ("True", None):
            yield code.replace_call(node, call_text(code, node, arguments, keepdims=keep))
    is_operand = isinstance(code.parents.get(node), ast.BinOp | ast.Compare)
    if is_operand and code.is_value(node) and code.kind(node) in ("array", ""):
        yield f"{code.atom(node)}[:, None]"
    if isinstance(node, ast.Subscript) and re.fullmatch(r".*(None|newaxis).*", code[node.slice]):
        yield from (code[node.value], f"{code.atom(node.value)}[:, None]")


@slip("the wrong axis")
def _(code: Code, node: Any) -> Proposals:
    """This works along the wrong axis, or along all of them at once. `axis` names the axis that
    disappears: write down the shape that you have, and the shape that you want."""
    if called(node) in (*_REDUCTIONS, "concatenate", "stack", "sort") and isinstance(
        node.func, ast.Attribute
    ):
        is_function = code[node.func.value] in ("np", "xp", "numpy", "np.linalg")
        arguments = [code[it] for it in node.args[: 1 if is_function else 0]]
        deep = (
            ["2", "(1, 2)"]
            if any(is_array(it) and it.ndim > 2 for it in code.examples.values())
            else []
        )
        for axis in ["0", "1", None, *deep]:
            yield code.replace_call(node, call_text(code, node, arguments, axis=axis))
        for axis in ["1", "0"]:
            yield code.replace_call(
                node, call_text(code, node, arguments, axis=axis, keepdims="True")
            )


@slip("a transpose missing or left over")
def _(code: Code, node: Any) -> Proposals:
    """Rows and columns are the wrong way round here. In a product, the size that is added up over
    must be last on the left and first on the right."""
    parent = code.parents.get(node)
    in_product = isinstance(getattr(parent, "op", None), ast.MatMult) or called(parent) in (
        "dot",
        "matmul",
    )
    if isinstance(node, ast.Attribute) and node.attr == "T":
        yield code[node.value]
    elif in_product and code.is_value(node):
        yield f"{code.atom(node)}.T"


@slip("the wrong comparison")
def _(code: Code, node: Any) -> Proposals:
    """This test gives the wrong answer for some values. Try it by hand on either side of the
    boundary, and exactly on it."""
    yield from _operator(
        code, node, "< <= > >= !=", "<= < >= > ==", "> >= < <= !=", ">= > <= < ==",
        "== != >= <= > <", "!= == < >", "in not_in", "not_in in", "is ==", "is_not !=",
    )  # fmt: skip


@slip("a step too many")
def _(code: Code, node: Any) -> Proposals:
    """Your function is better without the part that is marked. Ask what it is there for."""
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(1)) if code.kind(node) != "array":
            return  # "Off by one" says more.
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]) | ast.IfExp(_, left, right):
            yield code.replace(node, code[left], mark=right)
            yield code.replace(node, code[right], mark=left)
        case ast.UnaryOp(_, inside) | ast.Subscript(inside, _, ast.Load()):
            yield code[inside]
        case ast.Call() if code.is_value(node):
            if split := _wrapping(code, node):
                change = code.replace(node, code[split[1]])
                is_method = code.span(split[1])[1] < code.span(node.func)[1]
                yield code.replace_call(node, change.text) if is_method else change
            texts = [code[it] for it in node.args]
            for position, argument in enumerate(node.args):
                rest = texts[:position] + texts[position + 1 :]
                yield code.replace(node, call_text(code, node, rest), mark=argument)
            for keyword in node.keywords:
                without = call_text(code, node, texts, **{str(keyword.arg): None})
                yield code.replace(node, without, mark=keyword)


@slip("a step too many")
def _(code: Code, node: Any) -> Proposals:
    """Your function is better without some of the steps that are marked. Ask what each is for."""
    if _is_whole(code, node):
        for part in (it for it in ast.walk(node) if it is not node and it in code.functions):
            is_deep = code.parents[part] is not node and code.is_value(part)
            if is_deep and isinstance(part, ast.BinOp | ast.Call | ast.Name):
                yield code[part]


@slip("the wrong order")
def _(code: Code, node: Any) -> Proposals:
    """These are the right things, but they are in the wrong order."""
    match node:
        case ast.BinOp(left, kind, right) if not isinstance(kind, ast.Mult):
            if code.kind(node) not in ("number", "array") or not isinstance(kind, ast.Add):
                yield f"{code.atom(right)} {SYMBOLS[type(kind)]} {code.atom(left)}"
            if isinstance(kind, ast.MatMult):
                yield f"{_transposed(code, right)} @ {_transposed(code, left)}"
        case ast.Call(args=items) | ast.Tuple(items, ast.Load()) | ast.List(items) if (
            len(items) <= 6
        ):
            yield from (code.swap(first, second) for first, second in combinations(items, 2))
            if isinstance(node, ast.Call) and called(node) in ("dot", "matmul"):
                yield call_text(code, node, [_transposed(code, it) for it in reversed(items)])
            if len(items) == 4:
                yield code.swap_halves(items)
        case ast.IfExp(_, first, second):
            yield code.swap(first, second)
        case ast.Subscript(ast.Subscript(_, first), second):
            yield code.swap(first, second)


def _transposed(code: Code, node: ast.expr) -> str:
    is_transposed = isinstance(node, ast.Attribute) and node.attr == "T"
    return code.atom(node).removesuffix(".T") if is_transposed else f"{code.atom(node)}.T"


@slip("a tuple without its brackets", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """Values that belong together, such as a shape or a pair, go in as one argument, with brackets
    of their own, as in `np.zeros((2, 3))`."""
    if isinstance(node, ast.Call) and node.args:
        texts = [code[it] for it in node.args]
        for count in range(len(texts), 1, -1):
            yield call_text(code, node, [f"({', '.join(texts[:count])})", *texts[count:]])
        if called(node) in ("bytes", "extend") and len(texts) == 1:
            yield call_text(code, node, [f"[{texts[0]}]"])


@slip("several arguments given as one", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This hands over a whole tuple or list as one argument. The function wants each of its items
    as an argument of its own."""
    if called(node) not in ("", "len", "range") and node.args:
        *others, last = node.args
        if code.kind(last) == "sequence":
            yield call_text(code, node, [*(code[it] for it in others), f"*{code[last]}"])


@slip("brackets in the wrong place")
def _(code: Code, node: Any) -> Proposals:
    """Python works this out in another order than you meant. Powers come first, then `*` and `/`,
    then `+` and `-`, and comparisons last. A function or a method acts only on what its brackets
    hold."""
    atom = code.atom
    if isinstance(node, ast.BinOp | ast.Compare) and len(getattr(node, "ops", [0])) == 1:
        left, symbol, right = _sides(node)
        if isinstance(left, ast.BinOp):
            a, inner, b = _sides(left)
            yield f"{atom(a)} {inner} ({atom(b)} {symbol} {atom(right)})"
        if isinstance(right, ast.BinOp):
            a, inner, b = _sides(right)
            yield f"({atom(left)} {symbol} {atom(a)}) {inner} {atom(b)}"
            if isinstance(a, ast.BinOp):
                top = f"({atom(left)} {symbol} {atom(a.left)})"
                yield f"{top} {_sides(a)[1]} ({atom(a.right)} {inner} {atom(b)})"
        if (split := _wrapping(code, left)) and called(left) != "len":
            yield split[0].replace("…", f"{atom(split[1])} {symbol} {atom(right)}")
        if (split := _wrapping(code, right)) and called(right) != "len":
            yield split[0].replace("…", f"{atom(left)} {symbol} {atom(split[1])}")
    if (outer := _wrapping(code, node)) and isinstance(outer[1], ast.BinOp):
        left, symbol, right = _sides(outer[1])
        yield f"{outer[0].replace('…', code[left])} {symbol} {atom(right)}"
        yield f"{atom(left)} {symbol} {outer[0].replace('…', code[right])}"


@slip("two steps in the wrong order")
def _(code: Code, node: Any) -> Proposals:
    """Two steps are taken here, and the result depends on which comes first."""
    if (outer := _wrapping(code, node)) and (inner := _wrapping(code, outer[1])):
        yield inner[0].replace("…", outer[0].replace("…", code[inner[1]]))


def _sides(node: Any) -> tuple[ast.expr, str, ast.expr]:
    if isinstance(node, ast.Compare):
        return node.left, SYMBOLS[type(node.ops[0])], node.comparators[0]
    return node.left, SYMBOLS[type(node.op)], node.right


def _wrapping(code: Code, node: Any) -> tuple[str, ast.expr] | None:
    """If `node` does one thing to one value: its text with … for that value, and the value."""
    match node:
        case ast.UnaryOp(ast.USub(), inside):
            return "(-(…))", inside
        case ast.BinOp(inside, ast.Pow(), ast.Constant() as power):
            return f"((…) ** {code[power]})", inside
        case ast.Call(ast.Attribute(inside, method)) if (
            code.is_value(inside) and code[inside] != "xp"
        ):
            return f"(…).{method}{code.text[code.span(node.func)[1] : code.span(node)[1]]}", inside
        case ast.Call(_, [inside, *others]):
            return call_text(code, node, ["…", *(code[it] for it in others)]), inside
    return None


@slip("tests combined wrongly")
def _(code: Code, node: Any) -> Proposals:
    """Think again about how these tests combine. Is one of them enough, or must they all hold?"""
    yield from _operator(code, node, "and or", "or and", "& |", "| &")


@slip("masks joined by a word", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """Python's words `and` and `or` work only on single values. Masks are combined entry by entry,
    with signs of their own."""
    if isinstance(node, ast.BoolOp) and any(code.kind(it) == "array" for it in node.values):
        yield (" & " if isinstance(node.op, ast.And) else " | ").join(map(code.atom, node.values))


@slip("the wrong sign")
def _(code: Code, node: Any) -> Proposals:
    """This goes the wrong way: it adds where it should take away, or the other way round."""
    yield from _operator(code, node, "+ -", "- +")
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield code[node.operand]


@slip("the wrong operator")
def _(code: Code, node: Any) -> Proposals:
    """This operator does not do the arithmetic that is needed here."""
    match node:
        case ast.BinOp(right=ast.Constant(1)) | ast.AugAssign(value=ast.Constant(1)):
            return  # Times 1 is only a roundabout way to drop the 1.
    yield from _operator(
        code,
        node,
        "* / + **",
        "/ * - %",
        "// % *",
        "% // /",
        "+ *",
        "- /",
        "** *",
        "<< >> *",
        ">> <<",
    )


@slip("a function for single numbers")
def _(code: Code, node: Any) -> Proposals:
    """This function is Python's own, and is made for single numbers or plain lists. numpy has one
    that works on every entry of an array."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("math"), name)):
            yield code.replace(node.func, f"np.{name}")
        case ast.Call(ast.Name("max" | "min" as name), [_, _]):
            yield code.replace(node.func, f"np.{name}imum")
        case ast.Call(ast.Name("max" | "min" | "sum" | "round" | "any" | "all" as name), [_]):
            yield code.replace(node.func, f"np.{name}")


@slip("a neighbour of the right function")
def _(code: Code, node: Any) -> Proposals:
    """This is close to the function that you need, but it does something else. Say in words what
    it gives you, and what you want."""
    is_function = isinstance(node, ast.Name) and getattr(code.parents[node], "func", None) is node
    if is_function or isinstance(node, ast.Attribute):
        name = node.id if is_function else node.attr
        others = [it for group in map(str.split, _NEIGHBOURS) if name in group for it in group]
        if is_function and name in code.defined and not hasattr(builtins, name):
            others += code.ingredients.functions
        elif not is_function and code.kind(node.value) == "other":
            others += code.ingredients.methods
        stop = code.span(node)[1]
        for other in dict.fromkeys(others):
            if not other.startswith("empty"):  # Its entries are right only by luck.
                yield Change((stop - len(name), stop), other)


@slip("the wrong size")
def _(code: Code, node: Any) -> Proposals:
    """This measures something other than you need. `len` and `.shape[0]` count the rows,
    `.shape[1]` the columns, and `.size` all the entries; `.shape` is a tuple of the sizes."""
    match node:
        case (
            ast.Attribute(owner, "size")
            | ast.Call(ast.Name("len"), [owner])
            | ast.Subscript(ast.Attribute(owner, "shape"), ast.Constant())
        ):
            yield from _steps(code, owner, "len(…)", "….shape[1]", "….size", "….shape")


@slip("the wrong library")
def _(code: Code, node: Any) -> Proposals:
    """This takes a function from a library of your own choosing. It should come from the object
    that your function was given, or has looked up."""
    if isinstance(node, ast.Attribute) and code[node.value] in (
        "np",
        "np.random",
        "random",
        "time",
    ):
        for name in code.variables(node):
            if code.kind(name) == "other":
                yield code.replace(node.value, name)


@slip("a slip in a piece of text")
def _(code: Code, node: Any) -> Proposals:
    """This piece of text is not what is needed here. Every character counts."""
    if isinstance(node, ast.JoinedStr | ast.Constant) and code.is_value(node):
        text, value = code[node], getattr(node, "value", "")
        if isinstance(value, str):
            quote = re.search("['\"]", text).end()  # type: ignore[union-attr]
            yield f"{text[:quote]}>{text[quote:].lstrip('<=')}"
            for old, new in [
                ("little", "big"),
                ("X", "x"),
                (":x", ":02x"),
                ("i" + text[-1], "I" + text[-1]),
            ]:
                yield text.replace(old, new)
            yield from (repr(it) for it in code.ingredients.constants if isinstance(it, str))


@slip("different kinds compared", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """This is compared with another kind of thing, and so the two are never equal. Bytes are not
    a list, and text is neither bytes nor a number."""
    if isinstance(code.parents.get(node), ast.Compare):
        if isinstance(node, ast.List | ast.Tuple):
            yield f"bytes({code.atom(node)})"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield str(int(node.value)) if node.value.isdecimal() else f"b{code[node]}"


@slip("braces not filled in", Tier.OF_THE_PEN)
def _(code: Code, node: Any) -> Proposals:
    """The braces in this text are taken as they stand. Python fills them in only in an f-string."""
    if isinstance(node, ast.Constant) and code.is_value(node) and "{" in str(node.value):
        yield f"f{code[node]}"


@slip("the wrong type of number")
def _(code: Code, node: Any) -> Proposals:
    """The array that is made here holds the wrong type of number. Whole-number types drop
    fractions, and small ones wrap round."""
    arrays = [name for name in code.variables(node) if code.kind(name) == "array"]
    types = ["float", "int", *(f"{name}.dtype" for name in arrays[:1])]
    if called(node).removesuffix("_like") in ("zeros", "ones", "empty", "array") and node.args:
        yield from (call_text(code, node, [code[node.args[0]]], dtype=it) for it in types)
    elif called(node) == "astype":
        yield from (call_text(code, node, [it]) for it in types)
    elif called(node) == "copy" and isinstance(node.func, ast.Attribute) and not node.args:
        yield f"{code[node.func.value]}.astype(float)"


@slip("the wrong part picked")
def _(code: Code, node: Any) -> Proposals:
    """These square brackets pick another part than you need. A slice gives where to start and
    where to stop, not a length; and one pair of brackets takes an index for each axis."""
    match node:
        case ast.Slice(lower, upper, step):
            start, stop, stride = (code[it] if it else "" for it in (lower, upper, step))
            ending = f":{stride}" if stride else ""
            if lower and upper:
                yield from (
                    f"{start}:{start} + {code.atom(upper)}{ending}",
                    f"{start}:",
                    f":{stop}",
                )
            yield from (f"{stop}:{start}{ending}", f"{start}:{stop}", f"{start}:{stop}:-1")
        case ast.Subscript(ast.Subscript(owner, first), second):
            yield f"{code.atom(owner)}[{code[first]}, {code[second]}]"
    match node:
        case ast.Subscript(owner, ast.Tuple([ast.Slice(), index]) | (ast.Name() as index)):
            if code.kind(index) == "array":
                module = "xp" if "xp" in code.variables(node) else "np"
                rows = f"{module}.arange(len({code[index]}))"
                yield code.replace(node.slice, f"{rows}, {code[index]}")
            yield from (code.replace(node.slice, it) for it in (f":, {code[index]}", code[index]))


@slip("the wrong variable")
def _(code: Code, node: Any) -> Proposals:
    """Another of your variables belongs here. Ask what this one holds at this moment."""
    if isinstance(node, ast.Name) and code.is_value(node):
        yield from (name for name in _alike(code, node) if name not in _made_from(code, node))
    if isinstance(node, ast.Name) and node.id.isupper() and node.id in code.defined:
        yield from (name for name in sorted(code.defined) if name.isupper())


@slip("stored under the wrong name")
def _(code: Code, node: Any) -> Proposals:
    """This value goes into one variable, and the lines after it go on with another."""
    is_stored = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    # Renaming a loop's variable only hides the use of the wrong one inside it.
    if is_stored and not isinstance(code.parents[node], ast.For):
        yield from _alike(code, node)


def _alike(code: Code, node: ast.Name) -> list[str]:
    """The variables of the same kind. Any that is never read comes first, as the likeliest."""
    kind = code.kind(node)
    names = [name for name in code.variables(node) if not kind or code.kind(name) in (kind, "")]
    uses = [it.id for it in ast.walk(code.functions[node]) if isinstance(it, ast.Name)]
    return sorted(names, key=lambda name: uses.count(name) > (name not in code.parameters(node)))


def _made_from(code: Code, node: ast.Name) -> set[str]:
    """What a variable is made from, if this is its only use. Those would merely skip its line."""
    nodes = list(ast.walk(code.functions[node]))
    if sum(isinstance(it, ast.Name) and it.id == node.id for it in nodes) != 2:
        return set()
    lines = [it for it in nodes if isinstance(it, ast.Assign) and code[it.targets[0]] == node.id]
    return {it.id for line in lines for it in ast.walk(line.value) if isinstance(it, ast.Name)}


@slip("names in the wrong order")
def _(code: Code, node: Any) -> Proposals:
    """These names take their values in the order in which they stand. Either two of them have
    changed places here, or later lines use each where the other belongs."""
    # This comes after "the wrong variable", which marks a single wrong use more truly.
    if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
        yield from (code.swap(first, second) for first, second in combinations(node.elts, 2))


@slip("two variables mixed up")
def _(code: Code, node: Any) -> Proposals:
    """This variable and another have changed places, wherever they are used."""
    if isinstance(node, ast.FunctionDef):
        for one, other in combinations(code.parameters(node), 2):
            if code.kind(one) == code.kind(other):
                yield code.rename(node, {one: other, other: one})


def _sizes(code: Code, node: ast.AST) -> list[str]:
    """Every count that the function could know."""
    sizes = [name for name in code.variables(node) if code.kind(name) == "number"]
    for name in code.parameters(node):
        if code.kind(name) in ("array", "sequence", "text"):
            rank = getattr(code.examples[name], "ndim", 1)
            sizes += [f"len({name})", *(f"{name}.shape[{axis}]" for axis in range(1, rank))]
    return sizes


def _is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


@slip("a fixed number")
def _(code: Code, node: Any) -> Proposals:
    """This number may suit one input, but it has to follow from what your function is given."""
    is_taken_away = isinstance(getattr(parent := code.parents.get(node), "op", None), ast.Sub)
    is_taken_away = is_taken_away and getattr(parent, "left", None) is not node
    if _is_number(node) and node.value not in (0, 1) and not is_taken_away:
        yield from _sizes(code, node)
        counts = [it for it in _sizes(code, node) if type(code.examples.get(it)) is int]
        if node.value > 100:  # As 784 is for 28 by 28.
            yield from (f"{one} * {other}" for one, other in combinations(counts, 2))
    elif isinstance(node, ast.Constant) and re.fullmatch(r"[<>]?\d+[a-zA-Z]", str(node.value)):
        for size in [*_sizes(code, node), *(f"{it}.ndim" for it in code.parameters(node))]:
            yield "f" + re.sub(r"\d+", f"{{{size}}}", repr(node.value))


@slip("the wrong starting value")
def _(code: Code, node: Any) -> Proposals:
    """This variable starts with a value that can outlast the real ones, or that is of no use to
    the lines after it."""
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.UnaryOp):
        firsts = [f"{name}[0]" for name in code.parameters(node) if code.kind(name) != "number"]
        for text in [*firsts, 'float("inf")', '-float("inf")', "[]", '""', "None"]:
            yield code.replace(node.value, text)


@slip("off by one")
def _(code: Code, node: Any) -> Proposals:
    """This is one too many or one too few. Positions count from 0, and a range or a slice stops
    just before its end."""
    parent = code.parents.get(node)
    counts = isinstance(parent, ast.Slice | ast.Compare | ast.Return | ast.Assign)
    counts |= getattr(parent, "slice", None) is node or called(parent) in (
        "range",
        "arange",
        "integers",
    )
    match node:
        case ast.Constant(1) if isinstance(parent, ast.AugAssign):
            yield "2"  # Adding 0 would be a line too many.
        case ast.Constant(int(value)) if type(value) is int and not isinstance(parent, ast.keyword):
            yield from (str(value + 1), str(value - 1))
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield code[left]
        case ast.Call(ast.Name("range"), [stop]):
            yield f"range(1, {code[stop]})"
        case _ if counts and code.is_value(node) and code.kind(node) in ("number", ""):
            yield from (f"{code[node]} + 1", f"{code[node]} - 1")


@slip("the wrong number")
def _(code: Code, node: Any) -> Proposals:
    """This value is not the right one. Compare it with the task."""
    if isinstance(node, ast.UnaryOp) and _is_number(node.operand):
        yield "0"  # Before the number itself is reached, which would give -0.
    elif _is_number(node) and called(code.parents[node]) != "round":
        others = [0, 1, -1, 2, node.value * 2, *code.ingredients.constants]
        others = [it for it in others if it or not isinstance(code.parents[node], ast.AugAssign)]
        yield from (repr(it) for it in dict.fromkeys(others) if type(it) in (int, float))
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield str(not node.value)


def _steps(code: Code, node: Any, *templates: str) -> Proposals:
    """`node` inside each template, at the … and with brackets if it is an operand there."""
    for template in templates:
        is_argument = re.search(r"\(…[,)]", template)
        yield template.replace("…", code[node] if is_argument else code.atom(node))


def _is_whole(code: Code, node: Any) -> bool:
    """Whether `node` is all that is assigned, returned or collected, or an item of that."""
    parent = code.parents.get(node)
    if isinstance(parent, ast.Tuple):
        parent = code.parents[parent]
    whole = isinstance(
        parent, ast.Assign | ast.AugAssign | ast.Return | ast.ListComp | ast.GeneratorExp
    )
    return (
        (whole or called(parent) == "append")
        and not isinstance(node, ast.Tuple)
        and code.is_value(node)
    )


@slip("a second name, not a copy")
def _(code: Code, node: Any) -> Proposals:
    """This gives the same data a second name, and makes no copy. A change made through one name
    shows through the other."""
    if (
        isinstance(node, ast.Name | ast.Subscript)
        and _is_whole(code, node)
        and code.kind(node) != "number"
    ):
        yield from _steps(code, node, "….copy()")


@slip("the wrong sign")
def _(code: Code, node: Any) -> Proposals:
    """This has the right size, but the wrong sign."""
    if _is_whole(code, node) and code.kind(node) not in ("sequence", "text"):
        yield from _steps(code, node, "-…")


@slip("the wrong kind of value", Tier.BROAD)
def _(code: Code, node: Any) -> Proposals:
    """This is another kind of thing than is needed here, such as a list for an array, a float for
    a whole number, or a collection for its length or for one of its items."""
    if code.is_value(node) and not isinstance(node, ast.Constant):
        number = ["int(…)", "round(…)", "str(…)", "range(…)", "[…]"]
        sequence = ["np.array(…)", "len(…)", "range(len(…))", "…[0]", "…[1]", "…[-1]", "list(…)"]
        array = ["len(…)", "….shape", "….astype(float)", "….astype(int)", "range(len(…))"]
        by_kind = {"number": number, "sequence": [*sequence, "…[1:]", "''.join(…)"], "array": array}
        by_kind |= {"text": ["int(…)", "len(…)", "list(…)", "…[0]"], "other": []}
        kind = "array" if called(node) in ("zeros", "ones", "array") else code.kind(node)
        yield from _steps(code, node, *by_kind.get(kind, [*number[:3], *sequence[:5]]))


@slip("a step missing", Tier.BROAD)
def _(code: Code, node: Any) -> Proposals:
    """What you have here is on the way to the right value, but one more step is needed."""
    if not code.is_value(node) or isinstance(node, ast.Constant | ast.Tuple):
        return
    kind, is_whole = code.kind(node), _is_whole(code, node)
    if kind != "other":
        yield from _steps(code, node, *(f"{name}(…)" for name in code.ingredients.functions))
    if kind in ("sequence", "text") or (is_whole and not kind):
        yield from _steps(code, node, "…[::-1]", "sorted(…)", "….lower()", "….split()")
    if kind in ("array", "number", ""):
        yield from _steps(code, node, "abs(…)", "… ** 2", "-…", "(1 - …)", "2 * …")
    if kind in ("array", ""):
        yield from _steps(
            code, node, *(f"….{it}()" for it in code.ingredients.methods if it in _METHODS)
        )
        if is_whole:
            yield from _steps(code, node, "….T", "….sum(axis=0)", "….mean()", "….sum()", "… > 0")


@slip("a term or a factor missing", Tier.BROAD)
def _(code: Code, node: Any) -> Proposals:
    """This arithmetic leaves something out. Check it against the formula, piece by piece."""
    # Some term or other can cancel almost any mistake, and then marks sound code. So this tries
    # only what is commonly forgotten, and only where the learner is doing arithmetic or returning.
    parent = code.parents.get(node)
    is_term = isinstance(getattr(parent, "op", None), ast.Add | ast.Sub)
    is_term = is_term and isinstance(parent, ast.BinOp) and code.is_value(node)
    is_last = isinstance(parent, ast.Return) or isinstance(
        code.parents.get(parent or node), ast.Return
    )
    is_whole = _is_whole(code, node) and (is_last or isinstance(node, ast.BinOp))
    if code.kind(node) not in ("array", "number", "") or not (is_term or is_whole):
        return
    if isinstance(getattr(code.parents.get(parent or node), "op", None), ast.Mult | ast.Div):
        return  # A factor there would only undo the one outside the brackets.
    numbers = [it for it in code.ingredients.constants if type(it) in (int, float)]
    constants = [repr(it) for it in numbers if it not in (0, 1)]
    for factor in [*_sizes(code, node), *constants]:
        yield from _steps(code, node, f"… * {factor}", f"… / {factor}")
    unused = sorted({*code.parameters(node)} - _names_in_body(code.functions[node]))
    for term in [*unused, *constants] if is_whole else []:
        yield from _steps(code, node, f"… + {term}", f"… - {term}", f"… * {term}")
