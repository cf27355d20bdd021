"""A case's `!build`: checking its source, and making its value from the names in provided.py."""

import ast
from collections.abc import Mapping
from typing import Any

from grader.values import Built

_ALLOWED = (
    (ast.Expression | ast.Constant | ast.List | ast.Tuple | ast.Set | ast.Dict)
    | (ast.Call | ast.keyword | ast.Name | ast.Attribute | ast.Load)
    | (ast.UnaryOp | ast.UAdd | ast.USub)
)


def problem_in(source: str) -> str | None:
    """Say what is wrong with the source of a `!build`, if anything."""
    example = 'such as !build "Tree(1, Tree(2))"'
    try:
        tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return f"!build takes one Python expression in quotes, {example}, nested under 200 deep"
    for node in ast.walk(tree):
        if not isinstance(node, _ALLOWED):
            return f"!build takes only literals and calls of names in provided.py, {example}"
        name = node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
        if name.startswith("_"):
            return f"!build can't use `{name}`, which is private"
    return None


def build(value: Any, provided: Mapping[str, Any]) -> Any:
    """Return a value in which each `Built` has been made anew."""
    if type(value) is Built:
        return eval(value.source, {**provided, "__builtins__": {}})
    if type(value) is dict:
        return {key: build(item, provided) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(build(item, provided) for item in value)
    return value
