"""The names and the syntax that a part of the student's code uses, in a rule's own words."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from grader.pysource import name_bound_by
from grader.sandbox.child.rules.index import BUILTINS, Binding, CodePart, SourceIndex
from grader.sandbox.child.rules.links import COMMON_METHODS, is_read
from grader.sandbox.child.rules.meanings import Meanings
from grader.sandbox.operations.rules import CONSTRUCTS, IMPORT

_WORDS_BY_SYNTAX = {
    kind: [word for word, kinds in CONSTRUCTS.items() if kind in kinds]
    for kinds in CONSTRUCTS.values()
    for kind in kinds
}
_ALWAYS_THERE = "builtins", "provided"  # their members need no import
_ALSO_BUILT_IN = "math.pow", "operator.pow", "operator.abs", "io.open"


class Use(NamedTuple):
    """A word such as `while`, `math.sqrt` or `.sort`, and where the code uses it."""

    file: str
    line: int
    word: str
    is_own: bool = False  # the student has defined it

    def is_of(self, word: str) -> bool:
        """Return whether a rule's word covers this use, as `math` does `math.sqrt`."""
        return f"{self.word}.".startswith(f"{word}.")


def uses_in(part: CodePart, index: SourceIndex, meanings: Meanings) -> Iterator[Use]:
    """Yield every use in a part. A name that was imported counts at its import too."""
    for node in part.nodes:
        line = getattr(node, "lineno", part.node.lineno)
        for kind in _syntax_of(node, index):
            yield from (Use(part.file, line, word) for word in _WORDS_BY_SYNTAX.get(kind, ()))
        if isinstance(node, ast.Name | ast.Attribute):
            if is_read(node, index) and not _only_names_a_type(node, index):
                yield from _named(node, Use(part.file, line, ""), index, meanings)
        elif isinstance(node, ast.Call):  # `__import__("heapq")`
            for name in _library_names(node, meanings):
                yield from (Use(part.file, line, word) for word in (name, IMPORT))


def imported_uses(binding: Binding, meanings: Meanings) -> Iterator[Use]:
    """Yield what an import stands for, at its own line."""
    at = Use(binding.part.file, getattr(binding.node, "lineno", binding.part.node.lineno), "")
    for each in meanings.of_binding(binding):
        if each.sort == "module":
            yield at._replace(word=each.name, is_own=True)
        elif each.sort == "library":
            yield from (at._replace(word=name) for name in _spellings(each.name))
            if each.name.partition(".")[0] not in _ALWAYS_THERE:
                yield at._replace(word=IMPORT)


def _syntax_of(node: ast.AST, index: SourceIndex) -> Iterator[type[ast.AST]]:
    match node:
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            return  # it fills in a text
        case ast.JoinedStr() if isinstance(index.parent.get(node), ast.FormattedValue):
            return
        case ast.BinOp(op=how) | ast.AugAssign(op=how) | ast.BoolOp(how) | ast.UnaryOp(how):
            yield type(how)
        case ast.Compare(_, comparisons):
            yield from map(type, comparisons)
    if any(each.ifs for each in getattr(node, "generators", ())):
        yield ast.IfExp
    yield type(node)


def _named(
    node: ast.Name | ast.Attribute, at: Use, index: SourceIndex, meanings: Meanings
) -> Iterator[Use]:
    bindings = meanings.bindings(node)
    names = list(_library_names(node, meanings))
    yield from (at._replace(word=name) for name in names)
    if isinstance(node, ast.Name) and not bindings and len(names) > 1:
        yield at._replace(word=IMPORT)  # by a star
    for binding in bindings:
        if isinstance(binding.node, ast.alias):
            yield from imported_uses(binding, meanings)
        elif binding.names_its_part:
            yield at._replace(word=name_bound_by(binding.node) or "", is_own=True)
    if isinstance(node, ast.Attribute):
        is_own = bool(bindings) or _is_own_attribute(node, index, meanings)
        yield at._replace(word=f".{node.attr}", is_own=is_own)


def _library_names(node: ast.expr, meanings: Meanings) -> Iterator[str]:
    for each in meanings.of(node):
        if each.sort == "library":
            yield from _spellings(each.name)


def _spellings(name: str) -> list[str]:
    """Return a library's name and, if it is also a built-in or provided, its bare name."""
    owner, _, member = name.partition(".")
    is_also_bare = member and (owner in _ALWAYS_THERE or name in _ALSO_BUILT_IN)
    return [name, member] if is_also_bare else [name]


def _is_own_attribute(node: ast.Attribute, index: SourceIndex, meanings: Meanings) -> bool:
    classes, is_set = meanings.classes(node.value), node.attr in index.stores
    if any(meanings.members(each, node.attr) for each in classes):
        return True
    if is_set and (classes or not index.is_called(node)):
        return True
    is_unknown = any(each.sort == "unknown" for each in meanings.of(node.value))
    scopes = [scope for owner, scope in index.inside.items() if isinstance(owner, ast.ClassDef)]
    is_rare = is_unknown and node.attr not in COMMON_METHODS
    return is_rare and any(node.attr in scope.bindings for scope in scopes)


def _only_names_a_type(node: ast.expr, index: SourceIndex) -> bool:
    """Return whether this is the `str` of `isinstance(x, str)` or of `type(x) == str`."""
    if getattr(node, "id", "") not in BUILTINS:
        return False
    whole: ast.AST = node
    while isinstance(index.parent[whole], ast.Tuple | ast.List | ast.BinOp):
        whole = index.parent[whole]
    match index.parent[whole]:
        case ast.Call(ast.Name("isinstance" | "issubclass"), [_, kinds]):
            return kinds is whole
        case ast.Compare(ast.Call(ast.Name("type"))):
            return True
    return False
