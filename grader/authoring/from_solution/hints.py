"""Examples that are made up from a function's type hints, where the author gave none."""

import ast
from itertools import count, cycle
from typing import Any

from grader.authoring.inputs.clues import SourceClues
from grader.authoring.inputs.literals import Made
from grader.authoring.inputs.subjects import fields_of
from grader.exercise.parameters import parse

_SIZES = 4, 3, 5  # of a collection, in each example
_LISTS = "list", "sequence", "iterable", "collection"
_SORTED = r"(?<!return )(?<!returns )(an?|the|two) sorted|(is|are|already) sorted|binary search"
# Some items repeat, since a hint can't say that they don't.
_NUMBERS = 3, 1, 3, 8, 12, 5, 2
_WORDS = "pear", "fig", "pear", "melon", "kiwi", "apple", "lime"
_TEXTS, _SENTENCES = ("banana", "level", "quickly"), ("the cat saw the dog", "a fox", "we jump in")


def examples_from_hints(function: ast.FunctionDef, module: list[ast.stmt]) -> list[dict[str, Any]]:
    """Return three examples, or none unless each parameter has a hint that is understood."""
    args, clues = function.args, SourceClues(module, function.name)
    parameters = [*args.posonlyargs, *args.args]
    needed = len(parameters) - len(args.defaults)
    parameters = [each for n, each in enumerate(parameters) if each.annotation or n < needed]
    keywords = zip(args.kwonlyargs, args.kw_defaults, strict=True)
    parameters += [each for each, default in keywords if each.annotation or not default]
    try:
        return [
            {
                each.arg: _Maker(module, clues, turn).argument(each, place)
                for place, each in enumerate(parameters)
            }
            for turn in range(len(_SIZES))
        ]
    except ValueError:
        return []


class _Maker:
    """Makes the values of one argument, in one example."""

    def __init__(self, module: list[ast.stmt], clues: SourceClues, turn: int) -> None:
        self._module, self._clues, self._turn = module, clues, turn
        self._numbers = cycle(_NUMBERS[turn:] + _NUMBERS[:turn])
        self._words = cycle(_WORDS[turn:] + _WORDS[:turn])
        self._objects = count()

    def argument(self, parameter: ast.arg, place: int) -> Any:
        value = self._value(parameter.annotation)
        if type(value) is int:
            return (2, 1, 3)[self._turn] + min(place, 2)
        if type(value) is str and value in _WORDS:
            labels = [c for c in self._clues.constants(parameter.arg) if isinstance(c, str)]
            if labels and self._clues.takes_whole(parameter.arg):
                return labels[self._turn % len(labels)]
            return (_SENTENCES if self._clues.calls("split") else _TEXTS)[self._turn]
        is_sorted = "sorted" in parameter.arg or self._clues.says(_SORTED)
        if isinstance(value, list) and is_sorted and not isinstance(value[0], dict | Made):
            return sorted(value)
        return value

    def _value(self, hint: ast.expr | None) -> Any:
        match hint:
            case ast.Constant(None):
                return None
            case ast.Constant(str(text)) if statements := parse(text.encode()):
                return self._value(getattr(statements[0], "value", None))
            case ast.BinOp(left, ast.BitOr(), right):
                return self._either([left, right])
            case ast.Subscript(kind, inner):
                parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                return self._generic(ast.unparse(kind).split(".")[-1].lower(), parts)
            case ast.Name(name):
                return self._named(name)
        raise ValueError(hint)

    def _either(self, hints: list[ast.expr]) -> Any:
        """Return a value of the first hint but in the last example, or deep in a structure."""
        is_deep = next(self._objects) > 3
        return self._value(hints[-1] if self._turn == 2 or is_deep else hints[0])

    def _generic(self, kind: str, parts: list[ast.expr]) -> Any:
        size = range(_SIZES[self._turn])
        match kind, parts:
            case "optional", [inner]:
                return self._either([inner, ast.Constant(None)])
            case "union", _:
                return self._either(parts)
            case "literal", _:
                return ast.literal_eval(parts[self._turn % len(parts)])
            case "tuple", [inner, ast.Constant(value)] if value is ...:
                return tuple(self._value(inner) for _ in size)
            case "tuple", _:
                return tuple(map(self._value, parts))
            case "set", [inner]:
                return {self._value(inner) for _ in size}
            case "dict" | "mapping", [key, inner]:
                return {self._value(key): self._value(inner) for _ in size}
            case _, [inner] if kind in _LISTS:
                return [self._value(inner) for _ in size] if next(self._objects) < 30 else []
        raise ValueError(kind)

    def _named(self, name: str) -> Any:
        match name:
            case "int":
                return next(self._numbers)
            case "float":
                return next(self._numbers) + 0.5
            case "bool":
                return next(self._numbers) > 2
            case "str":
                return next(self._words)
        if (fields := fields_of(self._module, name)) and next(self._objects) < 60:
            return Made(name, tuple(self._value(hint) for _, hint in fields.values()))
        raise ValueError(name)
