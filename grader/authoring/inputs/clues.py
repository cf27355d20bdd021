"""What a reference's source and its task say of the inputs that it expects."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from grader.authoring.inputs.literals import is_number, parts_in
from grader.pysource import bound_names

TYPED = "<input>"  # stands for the parameter, in a program

# Their results are their arguments, or parts of them.
_PASSING_ON = {
    *("sorted", "reversed", "list", "tuple", "set", "enumerate", "zip", "iter", "map"),
    *("int", "float", "str", "max", "min"),
}
_LOOKING_FOR = {"count", "index", "remove", "find", "get", "bisect", "bisect_left", "bisect_right"}
_ORDERINGS = ast.Lt, ast.LtE, ast.Gt, ast.GtE


class SourceClues:
    """The clues in one function and all that it uses, or with no `function` in a whole program."""

    def __init__(self, module: list[ast.stmt], function: str | None, task: str = "") -> None:
        self._functions = {each.name: each for each in module if isinstance(each, ast.FunctionDef)}
        own = self._functions.get(function or "")
        used = used_by(module, {function}) if function else module
        self._nodes = [node for statement in used for node in ast.walk(statement)]
        self.parameters = (
            [a.arg for a in ast.walk(own.args) if isinstance(a, ast.arg)] if own else []
        )
        docstring = (ast.get_docstring(own) or "") if own else ""
        prose = f"{function or ''}\n{docstring.partition('>>>')[0]}\n{task}"
        self._prose = " ".join(prose.lower().replace("_", " ").split())
        self._is_program = function is None
        self._sources: dict[str, list[ast.expr]] = defaultdict(list)
        for target, source in self._assignments():
            for name in bound_names(target):
                self._sources[name].append(source)
        tests = [n.test for n in self._nodes if isinstance(n, ast.If | ast.IfExp)]
        self._tests = [node for test in tests for node in ast.walk(test)]

    def says(self, pattern: str) -> bool:
        """Return whether the function's name, its docstring or the task has these words."""
        return bool(re.search(rf"\b(?:{pattern})", self._prose))

    def calls(self, *names: str) -> bool:
        return any(_called(node) in names for node in self._nodes)

    @property
    def raises(self) -> set[str]:
        """Return the exceptions that it raises on purpose."""
        raised = [node.exc for node in self._nodes if isinstance(node, ast.Raise) and node.exc]
        return {_called(each) or ast.unparse(each) for each in raised}

    @property
    def returns_none(self) -> bool:
        """Return whether None is a result that it means to give."""
        returned = [node.value for node in self._nodes if isinstance(node, ast.Return)]
        is_written = any(each is None or "None" in ast.unparse(each).split() for each in returned)
        return is_written or self.says("none")

    @property
    def returns_a_sets_order(self) -> bool:
        """Return whether it returns a set as a list, whose order no task could ask for."""
        for node in self._nodes:
            match node:
                case ast.Return(ast.Call(ast.Name("list" | "tuple"), [inner])):
                    sources = self._sources[inner.id] if isinstance(inner, ast.Name) else [inner]
                    if any(map(_is_a_set, sources)):
                        return True
        return False

    def constants(self, name: str) -> list[Any]:
        """Return the numbers and texts that a parameter or its items are compared with.

        A number that is a limit comes with its neighbours.
        """
        found = []
        for side, operator, other in self._comparisons(self._nodes):
            # A variable that also takes the items, such as the best so far, is no limit.
            is_a_limit = self._is_from(side, name) and not self._is_from(other, name)
            for value in self._literals(other) if is_a_limit else ():
                has_sides = is_number(value) and isinstance(operator, _ORDERINGS)
                found += [value - 1, value, value + 1] if has_sides else [value]
        for node in self._nodes:
            match node:
                case ast.Subscript(table, key) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
                    if self._is_from(key, name):
                        found += self._literals(table, only=dict)
        return list(dict.fromkeys(found))

    def divisors(self, name: str) -> list[int]:
        """Return the numbers by which a parameter's remainder is taken."""
        remainders = [n for n in self._nodes if isinstance(n, ast.BinOp) and type(n.op) is ast.Mod]
        found = [
            v for n in remainders if self._is_from(n.left, name) for v in self._literals(n.right)
        ]
        return sorted({value for value in found if type(value) is int and value > 1})

    def longest(self, name: str) -> int:
        """Return the greatest number that a parameter's length is compared with."""
        found = [
            value
            for side, _, other in self._comparisons(self._nodes)
            if isinstance(side, ast.Call) and _called(side) == "len"
            if self._is_from(side.args[0], name)
            for value in self._literals(other)
        ]
        return max((value for value in found if type(value) is int), default=0)

    def has_branch_for(self, name: str, number: int) -> bool:
        """Return whether an `if` singles out 0, or with -1 the negative numbers."""
        forms = ["< 0", ">= 0"] if number else ["== 0", "!= 0", "<= 0", "< 0", "< 1", "<= 1", "< 2"]
        return any(
            ast.unparse(node).endswith(tuple(f" {form}" for form in forms))
            for node in self._tests
            if isinstance(node, ast.Compare) and self._is_from(node.left, name)
        )

    def has_branch_for_empty(self, name: str) -> bool:
        empty = (
            rf"not {name}|len\({name}\) (== 0|< 1)|{name} == (\[\]|\(\)|''|\{{\}})|{name} is None"
        )
        return any(re.fullmatch(empty, ast.unparse(node)) for node in self._tests)

    def compares(self, name: str, other: str) -> bool:
        """Return whether one parameter is compared with another or its items, or sought in it."""
        pairs = [(left, right) for left, _, right in self._comparisons(self._nodes)]
        for node in self._nodes:
            match node:
                case ast.Call(ast.Attribute(owner, method), [*args]) if method in _LOOKING_FOR:
                    pairs += [(args[-1], each) for each in (owner, *args[:-1]) if args]
        return not self._is_program and any(
            self._is_from(left, name) and self._is_from(right, other) for left, right in pairs
        )

    def takes_whole(self, name: str) -> bool:
        """Return whether a parameter itself is tested for equality, or looked up."""
        tests = (ast.unparse(n) for n in self._nodes if isinstance(n, ast.Compare | ast.Subscript))
        return any(re.search(rf"^{name} (==|!=|in|not in) |\[{name}\]", each) for each in tests)

    def takes_apart(self, name: str) -> bool:
        """Return whether a parameter is used as a record: by its places, and never as a whole."""
        source = "\n".join(ast.unparse(n) for n in self._nodes if isinstance(n, ast.FunctionDef))
        by_place = rf"\b{name}\[\d\]|, \w+\)? = {name}$|\*{name}\b|zip\(.*\b{name}\b"
        as_a_whole = rf"(len\(|enumerate\(| in |not ){name}\b(?!\[\d\])|\b{name}\[\w*:"
        return bool(re.search(by_place, source, re.M)) and not re.search(as_a_whole, source)

    def _assignments(self) -> Iterator[tuple[ast.expr, ast.expr]]:
        for node in self._nodes:
            match node:
                case ast.Assign(targets, value):
                    yield from ((target, value) for target in targets)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    yield target, value
                case ast.For(target, value) | ast.comprehension(target, value):
                    yield target, value
                case ast.Call(ast.Name(helper), args) if helper in self._functions:
                    for parameter, value in zip(
                        self._functions[helper].args.args, args, strict=False
                    ):
                        yield ast.Name(parameter.arg, ast.Store()), value

    def _comparisons(self, nodes: list[ast.AST]) -> Iterator[tuple[ast.expr, ast.cmpop, ast.expr]]:
        for node in nodes:
            if isinstance(node, ast.Compare):
                sides = [node.left, *node.comparators]
                for left, operator, right in zip(sides, node.ops, sides[1:], strict=False):
                    yield from [(left, operator, right), (right, operator, left)]

    def _is_from(self, node: ast.expr, name: str) -> bool:
        origins = (each for each in self._origins(node, set()) if isinstance(each, str))
        return (TYPED if self._is_program else name) in origins

    def _literals(self, node: ast.expr, only: type = object) -> list[Any]:
        """Return the numbers and texts that an expression may stand for, or a dict's keys."""
        found = []
        for origin in self._origins(node, set()):
            with suppress(ValueError, TypeError):
                if not isinstance(origin, str) and isinstance(
                    value := ast.literal_eval(origin), only
                ):
                    parts = sorted(value, key=repr) if isinstance(value, dict | set) else value
                    found += [
                        part for part in parts_in(parts) if is_number(part) or type(part) is str
                    ]
        return found

    def _origins(self, node: ast.expr, seen: set[str]) -> Iterator[str | ast.expr]:
        """Yield the parameters and expressions of which this one is an unchanged copy or part."""
        inner: list[ast.expr] = []
        match node:
            case ast.Name(name) if name not in seen:
                seen.add(name)
                yield from [name] if name in self.parameters else []
                inner = self._sources[name]
            case ast.Call(ast.Name("input")) | ast.Attribute(attr="stdin"):
                yield TYPED
            case ast.Call(ast.Name(function), args) if function in _PASSING_ON:
                inner = args
            case ast.Call(ast.Attribute(_, "count" | "index" | "find")):
                pass
            case ast.Subscript(value) | ast.Attribute(value) | ast.Call(ast.Attribute(value)):
                inner = [value]
            case ast.ListComp(value) | ast.GeneratorExp(value):
                inner = [value]
            case _:
                yield node
        for each in inner:
            yield from self._origins(each, seen)


def used_by(module: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """Return the top-level statements that define these names, and those that they need in turn."""
    while True:
        found = [statement for statement in module if bound_names(statement) & names]
        needed = {n.id for each in found for n in ast.walk(each) if isinstance(n, ast.Name)}
        local = {n.arg for each in found for n in ast.walk(each) if isinstance(n, ast.arg)}
        if needed - local <= names:
            return found
        names = names | (needed - local)


def _called(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return None


def _is_a_set(node: ast.expr) -> bool:
    is_of_sets = isinstance(node, ast.BinOp) and _is_a_set(node.left)
    return is_of_sets or isinstance(node, ast.Set | ast.SetComp) or _called(node) == "set"
