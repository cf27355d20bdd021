"""Choosing what the student's code may change of the checker's own copy of provided.py.

A check may read a counter or a log there, so those are mirrored. All other data stays as it is,
since a check may work out what it expects from it.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from grader.sandbox.mirror.shapes import SHAPES, Parts, Shape
from grader.sandbox.objects.provided_classes import is_provided
from grader.sandbox.objects.provided_state import MUTATORS
from grader.sandbox.objects.provided_values import ProvidedValues, value_at, values_in
from grader.values.wire import Flat, WireError

_NUMBERS = int, float
_DATA = *_NUMBERS, str


class NameUses(NamedTuple):
    """What the author's code does with names, each without its owner: `made`, not `Node.made`."""

    read_by_checks: set[str]
    changed: set[str]
    lowered: set[str]  # by a function of provided.py, such as one that resets a count


@cache
def uses_in(provided: bytes, files: tuple[str, ...]) -> NameUses:
    """Read provided.py, and those of the checks' files that name it."""
    sources = [Path(file).read_bytes() for file in files if provided]
    checks = [source for source in sources if b"provided" in source]
    words = {word.decode() for source in checks for word in re.findall(rb"\w+", source)}
    uses = NameUses(words, set(), set())
    for function in _functions_in([provided] if checks else []):
        changes = dict(_changes_in(function))
        uses.changed.update(changes)
        uses.lowered.update(name for name, only_adds in _changes_in(function) if not only_adds)
        if function.name in words and not changes:  # it may give a check what it reads
            words.update(filter(None, map(_last_name, ast.walk(function))))
    uses.changed.update(name for each in _functions_in(checks) for name, _ in _changes_in(each))
    return uses


class CheckersValues(ProvidedValues):
    """The checker's objects, which take from a child only what can't forge a verdict."""

    def __init__(self, uses: NameUses) -> None:
        super().__init__()
        self._uses = uses

    def may_have_tallies(self) -> bool:
        return not self._uses.changed.isdisjoint(self._uses.read_by_checks)

    def tallies_in(self, module: ModuleType, numbers_only: bool) -> list[str]:
        """Return the paths of what the checks read, code changes, and started with no data."""
        if "_grade_tallies" not in vars(module):  # only once, since they fill up
            found = [path for path, value in values_in(module) if self._is_tally(path, value)]
            vars(module)["_grade_tallies"] = tuple(found)
        paths = module._grade_tallies
        return [path for path in paths if not numbers_only or type(value_at(path)) in _NUMBERS]

    def accepts(self, path: str, value: Any) -> bool:
        now = value_at(path)
        if type(now) not in _NUMBERS:
            return type(value) is type(now)
        may_fall = path.rpartition(".")[2] in self._uses.lowered
        return type(value) in _NUMBERS and (may_fall or value >= now)

    def _is_tally(self, path: str, value: Any) -> bool:
        name, (read, changed, _) = path.rpartition(".")[2], self._uses
        if name not in read:
            return False
        if is_provided(type(value)):
            attributes = getattr(value, "__dict__", {})
            return all(map(_is_blank, attributes.values())) and not changed.isdisjoint(attributes)
        return name in changed and (type(value) in _NUMBERS or _is_blank(value))


def sentinel_shape(path: str, own: Any, shape: Shape, theirs: list[Flat]) -> Shape | None:
    """Return a shape that guards an object's numbers and texts, if a child's has the same ones.

    An object that holds anything but those, None and itself is no sentinel.
    """
    parts = shape.parts(own)
    data = {name: value for name, value in _pairs(parts) if value is not None and value is not own}
    guarded = {name: value for name, value in data.items() if type(value) is not bool}

    def is_kept(parts: Parts) -> bool:
        given = dict(_pairs(parts))
        return all(type(given.get(n)) is type(v) and given[n] == v for n, v in guarded.items())

    def fill(instance: Any, parts: Parts) -> None:
        if not is_kept(parts):
            raise WireError(f"has changed `{path}`, which belongs to provided.py")
        shape.fill(instance, parts)

    is_sentinel = all(type(value) in _DATA for value in guarded.values()) and is_kept(theirs)
    return shape._replace(fill=fill) if is_sentinel else None


def _pairs(parts: Parts) -> Iterator[tuple[Any, Any]]:
    return zip(parts[::2], parts[1::2], strict=True)


def _is_blank(value: Any) -> bool:
    """Whether it is 0, an empty container, or a dict of such values."""
    if type(value) is dict:
        return all(map(_is_blank, value.values()))
    return (type(value) in _NUMBERS or type(value) in SHAPES) and not value


def _functions_in(sources: Iterable[bytes]) -> Iterator[ast.FunctionDef]:
    for source in sources:
        with suppress(SyntaxError, ValueError):  # loading it will say what is wrong
            yield from (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))


def _changes_in(function: ast.FunctionDef) -> Iterator[tuple[str, bool]]:
    """Yield each global or attribute that a function changes, and whether it only adds to it."""
    nodes = [*ast.walk(function)]
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    added_to = {n.target for n in nodes if isinstance(n, ast.AugAssign) and type(n.op) is ast.Add}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) if name in declared:
                yield name, node in added_to
            case ast.Attribute(owner, name, ast.Store()):
                if node in added_to or _last_name(owner) != "self":
                    yield name, node in added_to
            case ast.Subscript(container, _, ast.Store()):
                yield _last_name(container), True
            case ast.Attribute(container, method) if method in MUTATORS or method == "clear":
                yield _last_name(container), True


def _last_name(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
