"""Reading values from Python source without running it, and turning them into a case's values."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from grader import pysource
from grader.authoring.inputs.in_child import source_of
from grader.values import Built

_CONTAINERS = {ast.List: list, ast.Tuple: tuple, ast.Set: set}


@dataclass(frozen=True)
class Made:
    """A call of a name in provided.py or, with no `args`, the name itself. It is never run here."""

    name: str
    args: tuple[Any, ...] | None = None
    kwargs: tuple[tuple[str, Any], ...] = ()

    def __repr__(self) -> str:
        if self.args is None:
            return self.name
        named = (f"{key}={source_of(value)}" for key, value in self.kwargs)
        return f"{self.name}({', '.join([*map(source_of, self.args), *named])})"

    def __call__(self, *args: Any, **kwargs: Any) -> "Made":
        return Made(self.name, args, tuple(kwargs.items()))

    def __getattr__(self, name: str) -> "Made":
        if name.startswith("_") or self.args is not None:
            raise AttributeError(name)
        return Made(f"{self.name}.{name}")


def read_literal(source: str | ast.expr, names: Mapping[str, Any] | None = None) -> Any:
    """Return the value of a literal, in which any name is `Made` unless `names` are given.

    Raises a ValueError for anything else.
    """
    try:
        node = pysource.parse(source.strip()).body[0] if isinstance(source, str) else source
        return _value(node.value if isinstance(node, ast.Expr) else node, names)
    except (SyntaxError, TypeError, KeyError, IndexError, AttributeError, RecursionError) as error:
        raise ValueError(source) from error


def _value(node: ast.AST, names: Mapping[str, Any] | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return _CONTAINERS[type(node)](_value(item, names) for item in items)
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {_value(key or node, names): _value(value, names) for key, value in pairs}
        case ast.Call(ast.Name("set"), []):
            return set()
        case ast.Call(function, args, keywords):
            named = {str(keyword.arg): _value(keyword.value, names) for keyword in keywords}
            return _value(function, names)(*(_value(each, names) for each in args), **named)
        case ast.Name(name) if name not in ("inf", "nan"):
            return Made(name) if names is None else names[name]
        case ast.Attribute(owner, name) if isinstance(made := _value(owner, names), Made):
            return getattr(made, name)
    return ast.literal_eval(node)


def parts_in(value: Any) -> Iterator[Any]:
    """Yield a value and all that it holds, at any depth."""
    yield value
    if isinstance(value, Made):
        value = [*(value.args or ()), *dict(value.kwargs).values()]
    if isinstance(value, dict):
        value = [*value, *value.values()]
    for part in value if isinstance(value, list | tuple | set | frozenset) else ():
        yield from parts_in(part)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def to_case(value: Any) -> Any:
    """Return a value as a case holds it: as a `!build`, if a provided object is in it."""
    is_built = any(isinstance(part, Made) for part in parts_in(value))
    return Built(source_of(value)) if is_built else value


def from_case(value: Any) -> Any:
    """Return a case's value with `Made` for each `!build`. Raises a ValueError for an array."""

    def built(part: Any) -> str:
        if not isinstance(part, Built):
            raise ValueError(part)
        return part.source

    return read_literal(source_of(value, built))
