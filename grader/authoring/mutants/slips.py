"""Edits that copy a student's slips: a forgotten call, another default, a swap, an early return."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args

from grader.authoring.mutants.text import SourceEdit, SourceText

SlipKind = Literal["call", "default", "swap", "return"]
SLIP_KINDS: tuple[SlipKind, ...] = get_args(SlipKind)

# Their result is nothing like what they are given, so any check would catch their loss.
_CHANGE_THE_TYPE = (
    {"len", "range", "enumerate", "sum", "any", "all", "min", "max", "type", "open", "next"}
    | {"split", "rsplit", "splitlines", "join", "format", "startswith", "endswith", "group"}
    | {"count", "index", "find", "get", "pop", "items", "keys", "values", "loads", "dumps"}
)
_ANY_ORDER = {"min", "max", "gcd", "lcm", "hypot", "isclose"}
_SPACE_ONLY = dict.fromkeys(("split", "rsplit", "strip", "lstrip", "rstrip"), '" "')
# For a function with one optional argument: how many come before it.
_REQUIRED = dict.fromkeys(_SPACE_ONLY, 0) | dict.fromkeys(("round", "enumerate", "get", "next"), 1)
# What to pass where a call leaves it out.
_NOT_THE_DEFAULT = _SPACE_ONLY | {"round": "1", "enumerate": "1"}
_ORDER_MATTERS = ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow
_VARIABLES = ast.Name, ast.Attribute, ast.Subscript
_JUMPS = ast.Return, ast.Raise, ast.Break, ast.Continue


class Slips:
    """Finds the slips that can be made in one file."""

    def __init__(self, text: SourceText, tree: ast.Module) -> None:
        self._text = text
        imports = [node for node in ast.walk(tree) if isinstance(node, ast.alias)]
        self._imported = {name.asname or name.name.split(".")[0] for name in imports}

    def edits(self, path: list[Any]) -> Iterator[SourceEdit]:
        """Yield the slips of the path's last node."""
        match path:
            case [*_, parent, ast.Call() as call]:
                if not isinstance(parent, ast.Expr):  # a basic edit drops the whole statement
                    yield from self._dropped_call(call)
                yield from self._other_defaults(call)
                if _called(call) not in _ANY_ORDER:
                    yield from self._swaps([*call.args, *(named.value for named in call.keywords)])
            case [*_, parent, ast.Tuple(items)] if not _only_lists_choices(parent):
                yield from self._swaps(items)
            case [*_, ast.BinOp(left, operator, right)] if isinstance(operator, _ORDER_MATTERS):
                yield from self._swaps([left, right])
            case [*_, ast.IfExp(_, chosen, otherwise)]:
                yield from self._swaps([chosen, otherwise])
            case [*_, parent, (ast.For() | ast.While()) as loop]:
                yield from self._early_return(loop, _statements_after(loop, parent))

    def _dropped_call(self, call: ast.Call) -> Iterator[SourceEdit]:
        for kept in self._without_call(call):
            code = self._text.of(kept)
            is_bare = isinstance(kept, (*_VARIABLES, ast.Call)) and "\n" not in code
            if not isinstance(kept, ast.Constant | ast.Starred):
                yield SourceEdit("call", *self._text.span(call), code if is_bare else f"({code})")

    def _without_call(self, call: ast.Call) -> list[ast.expr]:
        """Return what someone who forgot the call might have written in its place."""
        name = _called(call)
        if name in ("min", "max") and len(call.args) == 2:
            return call.args
        if name in _CHANGE_THE_TYPE:
            return []
        if isinstance(call.func, ast.Attribute) and not self._is_namespace(call.func.value):
            return [call.func.value]
        return call.args[:1] if len(call.args) == 1 or name == "round" else []

    def _is_namespace(self, node: ast.expr) -> bool:
        """Return whether a method's owner only holds the function, as `math` in `math.floor(x)`."""
        first = ast.unparse(node).split(".")[0]
        is_owner = ast.unparse(node) in ("self", "cls", "super()", "dict", "str")
        return is_owner or (first in self._imported and not isinstance(node, ast.Call))

    def _other_defaults(self, call: ast.Call) -> Iterator[SourceEdit]:
        name = _called(call)
        given = [*call.args, *call.keywords]
        optional: list[ast.AST] = [named for named in call.keywords if named.arg]
        if name in _REQUIRED and len(call.args) == _REQUIRED[name] + 1:
            optional.append(call.args[-1])
        for dropped in optional:
            yield self._called_with(call, [ast.unparse(a) for a in given if a is not dropped])
        if name in _NOT_THE_DEFAULT and len(given) == _REQUIRED[name]:
            yield self._called_with(call, [*map(ast.unparse, given), _NOT_THE_DEFAULT[name]])

    def _called_with(self, call: ast.Call, arguments: list[str]) -> SourceEdit:
        start, end = self._text.span(call.func)[1], self._text.span(call)[1]
        bracket = self._text.content.index(b"(", start)
        return SourceEdit("default", bracket, end, f"({', '.join(arguments)})")

    def _swaps(self, items: list[ast.expr]) -> Iterator[SourceEdit]:
        for left, right in pairwise(sorted(items, key=self._text.span)):
            are_variables = isinstance(left, _VARIABLES) and isinstance(right, _VARIABLES)
            if are_variables and ast.unparse(left) != ast.unparse(right):
                start, gap_start = self._text.span(left)
                gap_end, end = self._text.span(right)
                gap = self._text.content[gap_start:gap_end].decode()
                swapped = self._text.of(right) + gap + self._text.of(left)
                yield SourceEdit("swap", start, end, swapped)

    def _early_return(
        self, loop: ast.For | ast.While, rest: list[ast.stmt]
    ) -> Iterator[SourceEdit]:
        """Yield an edit that copies the statements after a loop into its first turn.

        They also stay after the loop. Otherwise an empty input would catch the mutant, and no case
        would need a second turn.
        """
        last = loop.body[-1]
        if not rest or not isinstance(rest[-1], ast.Return) or isinstance(last, _JUMPS):
            return
        lines = "\n".join(map(ast.unparse, rest)).split("\n")
        indent = self._text.before(loop.body[0])
        if indent.isspace():
            place, separator = self._text.end_of_line(last), f"\n{indent}"
        else:  # the whole loop is on one line
            place, separator = self._text.span(last)[1], "; "
        heading = ast.unparse(loop).split("\n")[0].removesuffix(":")
        added = "".join(separator + line for line in lines)
        summary = f"{heading} -> return in its first turn"
        yield SourceEdit("return", place, place, added, summary)


def _called(call: ast.Call) -> str:
    match call.func:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _only_lists_choices(parent: ast.AST) -> bool:
    """Return whether the order of a tuple in this node is of no account, as in `x in (a, b)`."""
    match parent:
        case ast.Compare(_, [ast.In() | ast.NotIn()]) | ast.ExceptHandler():
            return True
        case ast.Call():
            return _called(parent) in ("isinstance", "issubclass", "startswith", "endswith")
    return False


def _statements_after(statement: ast.stmt, parent: ast.AST) -> list[ast.stmt]:
    for _, block in ast.iter_fields(parent):
        if isinstance(block, list) and statement in block:
            return block[block.index(statement) + 1 :]
    return []
