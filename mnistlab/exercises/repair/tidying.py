"""Taking out of a repair the lines that its edits have left with nothing to do."""

import ast
from typing import Any


def tidied(text: str, original: str) -> str:
    """`text` without `pass`, `w = w`, empty blocks, and values that only `original` used."""
    tree, once_read = ast.parse(text), _read(ast.parse(original))
    unused, lines = once_read - _read(tree), text.split("\n")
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
        case ast.Assign([ast.Name(name)], value):
            return name in unused or ast.unparse(value) == name
        case ast.Assign([target], value):
            return ast.unparse(target) == ast.unparse(value)
        case ast.If() | ast.For():
            return all(_is_idle(it, unused) for it in node.body + node.orelse)
    return isinstance(node, ast.Pass)


def _read(tree: ast.AST) -> set[str]:
    names = (it for it in ast.walk(tree) if isinstance(it, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}
