"""Taking out of a repair the lines that its edits have left with nothing to do."""

import ast
from typing import Any

from mnistlab.exercises.ipynb.code import changed_by


def tidied(text: str, original: str) -> str:
    """`text` without `pass`, `w = w`, empty blocks, and values that only `original` used."""
    tree, once_read = ast.parse(text), _read(ast.parse(original))
    unused, lines = once_read - _read(tree) - _parameters(tree), text.split("\n")
    for parent in ast.walk(tree):
        for block in (getattr(parent, name, None) for name in ("body", "orelse")):
            for node in block if isinstance(block, list) and len(block) > 1 else []:
                own = lines[node.lineno - 1 : node.end_lineno]
                is_alone = not own[0][: node.col_offset].strip() and ";" not in own[-1]
                if is_alone and _is_idle(node, unused):
                    del lines[node.lineno - 1 : node.end_lineno]
                    return tidied("\n".join(lines), original)
    return text


def _is_idle(node: Any, unused: set[str]) -> bool:
    match node:
        case ast.Assign([target], ast.ListComp(item, [ast.comprehension(each, items, [])])) if (
            _is_same(item, each) and _is_same(items, target)
        ):
            return True
        case ast.Assign([target], value):
            return changed_by(node) in unused or _names(target) <= unused or _is_same(target, value)
        case ast.AugAssign() | ast.Expr():
            return changed_by(node) in unused
        case ast.If() | ast.For():
            return all(_is_idle(it, unused) for it in node.body + node.orelse)
    return isinstance(node, ast.Pass)


def _is_same(first: ast.AST, second: ast.AST) -> bool:
    return ast.unparse(first) == ast.unparse(second)


def _names(tree: ast.AST) -> set[str]:
    return {it.id for it in ast.walk(tree) if isinstance(it, ast.Name)}


def _read(node: ast.AST) -> set[str]:
    """The names that are read, other than by a line that only changes them."""
    own = {node.id} if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else set()
    return own.union(*map(_read, ast.iter_child_nodes(node))) - {changed_by(node)}


def _parameters(tree: ast.AST) -> set[str]:
    return {it.arg for it in ast.walk(tree) if isinstance(it, ast.arg)}
