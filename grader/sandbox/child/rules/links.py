"""Following a part of the student's code to the other parts that it calls or needs."""

import ast
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from math import inf

from grader.sandbox.child.rules.index import (
    Binding,
    CodePart,
    Function,
    SourceIndex,
    parameters_of,
)
from grader.sandbox.child.rules.meanings import Meanings

COMMON_METHODS = frozenset(name for kind in (list, dict, set, str, deque) for name in dir(kind))

_SIZE_OF_A_PLACEHOLDER = 8  # nodes. A method this small is there for a subclass to replace
_MAKING = "__new__", "__init__", "__post_init__"
_RUN_BY_OTHERS = "__call__", "__next__"
_ONLY_LOOK = "isinstance", "issubclass", "print", "super"
# Any other call that stands alone is taken to show or to test, as `table.head()` does.
_CHANGING_METHODS = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault"}
_CHANGING_METHODS |= {"sort", "reverse", "rotate", "remove", "discard", "pop", "fill", "fit"}
_CHANGING_FUNCTIONS = "shuffle", "heapify", "heappush", "insort", "setattr"
_SPECIAL_OF_BUILTIN = {
    name: f"__{name}__" for name in ("len", "str", "repr", "hash", "abs", "next")
}
_SPECIAL_OF_BUILTIN |= dict.fromkeys(
    ("iter", "list", "tuple", "set", "sum", "min", "max", "sorted", "enumerate", "zip"), "__iter__"
)
_SPECIAL_OF_OPERATOR = {
    ast.Add: "__add__",
    ast.Sub: "__sub__",
    ast.Mult: "__mul__",
    ast.Pow: "__pow__",
    ast.Eq: "__eq__",
    ast.NotEq: "__eq__",
    ast.Lt: "__lt__",
    ast.LtE: "__le__",
    ast.Gt: "__gt__",
    ast.GtE: "__ge__",
}


class How(Enum):
    """How one part leads to another. Doubt goes in the student's favour, so there are degrees."""

    CALLS = auto()
    MAY_CALL = auto()
    GUESS = auto()  # a method of that name, on what is more likely a list or a text
    READS = auto()
    PREPARED_BY = auto()  # a function reads a global, which that top-level code sets or fills


Link = tuple[How, CodePart, int]  # with the line that it starts from


class Links:
    """The links between parts. Top-level code that calls a `graded` function is a self-test."""

    def __init__(
        self, index: SourceIndex, meanings: Meanings, graded: Collection[CodePart]
    ) -> None:
        self._index, self._meanings = index, meanings
        self._graded = {part for part in graded if part.is_function}
        self._links: dict[CodePart, list[Link]] = {}
        self._self_tests: dict[CodePart, bool] = {}
        self._classes = [part for part in index.parts if self._is_class_in_use(part, graded)]
        self._changers: dict[Binding, list[CodePart]] = defaultdict(list)
        for part in index.parts:
            for binding in self._changed_at_load(part):
                self._changers[binding].append(part)

    def of(self, part: CodePart) -> list[Link]:
        """Return the links that start in a part."""
        if part not in self._links:
            self._links[part] = [
                (how, target, getattr(node, "lineno", part.node.lineno))
                for node in part.nodes
                for how, target in self._from(node)
            ]
        return self._links[part]

    def reach(self, starts: Iterable[CodePart], without: Collection[How] = ()) -> list[CodePart]:
        """Return these parts, and all that they lead to."""
        found = list(dict.fromkeys(starts))
        seen = set(found)
        for part in found:
            for how, target, _ in self.of(part):
                if target in seen or how in without:
                    continue
                if how is not How.PREPARED_BY or not self.is_self_test(target):
                    seen.add(target)
                    found.append(target)
        return found

    def recursive_calls(
        self, parts: Iterable[CodePart], by: Collection[How]
    ) -> list[tuple[CodePart, int]]:
        """Return the function and the line of each call that leads back to where it is made."""
        others, found = set(How) - set(by), []
        for part in parts:
            calls = [(to, line) for how, to, line in self.of(part) if how in by]
            for target, line in dict.fromkeys(calls) if part.is_function else ():
                if part in self.reach([target], without=others):
                    found.append((part, line))
        return found

    def changers(self, binding: Binding, moment: float = inf) -> list[CodePart]:
        """Return the top-level code that fills or changes a global, up to some statement."""
        return [part for part in self._changers.get(binding, ()) if part.position <= moment]

    def _from(self, node: ast.AST) -> Iterator[tuple[How, CodePart]]:
        index, meanings = self._index, self._meanings
        if isinstance(node, ast.Name | ast.Attribute) and is_read(node, index):
            how = self._manner(node)
            for binding in meanings.bindings(node):
                yield from self._to_binding(node, binding, how)
            for each in meanings.of(node) if how is not How.READS else ():
                if each.sort == "class" and each.part:
                    yield from self._to_members(each.part, _MAKING, how)
                    yield from self._to_members(each.part, _RUN_BY_OTHERS, How.READS)
        if isinstance(node, ast.Attribute):
            yield from self._to_method(node.value, node.attr, self._manner(node))
        for owner, special in _special_calls(node):
            yield from self._to_method(owner, special, How.CALLS)
        match node:
            case ast.Call(ast.Name(called), given) if called in (
                getattr(a, "id", 0) for a in given
            ):
                yield How.MAY_CALL, index.part_of[node]  # as in `f(f, n - 1)`
            case ast.Call(ast.Name("getattr"), [owner, name, *_]) if type(name) is not ast.Constant:
                for own in meanings.classes(owner):
                    names = [n for n in index.inside[own.node].bindings if n[:2] != "__"]
                    yield from self._to_members(own, names, How.MAY_CALL)

    def _manner(self, node: ast.expr) -> How:
        """Return what is done with a function that is named here."""
        parent = self._index.parent.get(node)
        if isinstance(parent, ast.Tuple | ast.keyword):
            parent = self._index.parent.get(parent)
        match parent:
            case ast.Call(ast.Name(callee)) if callee in _ONLY_LOOK:
                return How.READS
            case ast.Attribute() | ast.Compare() | ast.ClassDef() | ast.Expr() | ast.MatchClass():
                return How.READS
            case ast.Call() | ast.Assign():
                return How.CALLS
        return How.MAY_CALL

    def _to_binding(
        self, node: ast.expr, binding: Binding, how: How
    ) -> Iterator[tuple[How, CodePart]]:
        index, part = self._index, binding.part
        moment = index.moment(node) if part.file == index.part_of[node].file else inf
        by_top_level = How.PREPARED_BY if index.scope_of[node].runs_later else How.READS
        yield from ((by_top_level, each) for each in self.changers(binding, moment))
        if binding.is_global or isinstance(binding.node, ast.alias):
            return
        if isinstance(binding.node, ast.ClassDef):
            yield How.READS, part
        elif part.is_function:
            if binding.names_its_part:
                yield how, part
        elif part.is_statement and part is not index.part_of[node]:
            if index.is_called(node):
                yield How.CALLS, part
            elif isinstance(part.node, ast.Assign | ast.AnnAssign) and _may_hold_functions(part):
                yield How.MAY_CALL, part
            else:
                yield by_top_level, part

    def _to_members(
        self, owner: CodePart, names: Iterable[str], how: How
    ) -> Iterator[tuple[How, CodePart]]:
        for name in names:
            yield from ((how, each.part) for each in self._meanings.members(owner, name))

    def _to_method(self, owner: ast.expr, name: str, how: How) -> Iterator[tuple[How, CodePart]]:
        """Link to the student's methods that `owner.name` may be."""
        index, meanings = self._index, self._meanings
        anywhere = [b.part for c in self._classes for b in index.local(index.inside[c.node], name)]
        if not anywhere:
            return
        classes = meanings.classes(owner)
        targets = list(dict.fromkeys(b.part for c in classes for b in meanings.members(c, name)))
        if not isinstance(owner, ast.Call):  # `super()` never leads down to a subclass
            heirs = [c for c in self._classes if set(meanings.ancestry(c)[1:]) & set(classes)]
            if not targets or all(len(each.nodes) < _SIZE_OF_A_PLACEHOLDER for each in targets):
                yield from (
                    link for c in heirs for link in self._to_members(c, [name], How.MAY_CALL)
                )
        if not targets:
            if {each.sort for each in meanings.of(owner)} & {"unknown"} or not meanings.of(owner):
                targets = anywhere
            if name in COMMON_METHODS or name[:2] == "__":
                yield from ((How.GUESS, target) for target in targets)
                return
        is_sure = len(targets) == 1 and (classes or name not in index.provided)
        for target in targets:
            if not target.is_function:
                yield How.READS, target
            else:
                is_call = how is How.CALLS or _is_property(target)
                yield How.CALLS if is_sure and is_call else How.MAY_CALL, target

    def _is_class_in_use(self, part: CodePart, graded: Collection[CodePart]) -> bool:
        """Return whether a part is a class that is named somewhere, and is not replaced later."""
        if not isinstance(part.node, ast.ClassDef):
            return False
        if any(self._meanings.class_around(each.node) is part for each in graded):
            return True
        if part not in graded and part.node.name not in self._index.mentioned:
            return False
        scope = self._index.scope_of[part.node]
        standing = self._index.in_module(scope, part.node.name)
        return bool(scope.outer) or any(each.part is part for each in standing)

    def is_self_test(self, part: CodePart) -> bool:
        """Return whether a part is a top-level statement that leads to a graded function."""
        if part not in self._self_tests:
            reached = self.reach([part], without=[How.PREPARED_BY, How.GUESS])
            self._self_tests[part] = part.is_statement and not self._graded.isdisjoint(reached)
        return self._self_tests[part]

    def _changed_at_load(self, part: CodePart) -> Iterator[Binding]:
        """Yield the globals that top-level code changes: itself, by a call, or by a decorator."""
        meanings = self._meanings
        calls = [
            node.value
            for node in (part.nodes if part.is_statement else ())
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        ]
        if part.is_statement:
            yield from self._changed_in(part)
        for call in calls:
            for callee in meanings.of(call.func):
                changed = self._changed_in(callee.part) if callee.part else []
                yield from changed
                is_known_to = callee.name.rpartition(".")[2] in _CHANGING_FUNCTIONS
                if is_known_to or any(isinstance(each.node, ast.arg) for each in changed):
                    given = [each for value in call.args[:1] for each in meanings.bindings(value)]
                    yield from (each for each in given if isinstance(each.node, ast.Name))
        for decorator in getattr(part.node, "decorator_list", ()):
            decorator = decorator.func if isinstance(decorator, ast.Call) else decorator
            if isinstance(decorator, ast.Attribute):  # as in `@area.register`
                yield from self._bindings_under(decorator)
            for callee in meanings.of(decorator):
                yield from self._tables_filled_by(callee.part) if callee.part else ()

    def _tables_filled_by(self, decorator: CodePart) -> Iterator[Binding]:
        """Yield the tables in which a decorator files a function, as by `TABLE[name] = f`."""
        for node in ast.walk(decorator.node):
            match node:
                case ast.Assign([ast.Subscript(table)], ast.Name(filed)) | ast.Call(
                    ast.Attribute(table, "append"), [ast.Name(filed)]
                ):
                    part = self._index.part_of.get(node)
                    if part and filed in parameters_of(part):
                        yield from self._bindings_under(table)

    def _changed_in(self, part: CodePart | None) -> list[Binding]:
        index, found = self._index, []
        for node in part.nodes if part else ():
            match node:
                case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                    found += self._bindings_under(node)
                case ast.Expr(ast.Call(ast.Attribute(owner, method), _, keywords)):
                    is_in_place = any(each.arg == "inplace" for each in keywords)
                    own = [
                        m
                        for c in self._meanings.classes(owner)
                        for m in self._meanings.members(c, method)
                    ]
                    may_change = any(_sets_something(each.part) for each in own)
                    if method in _CHANGING_METHODS or is_in_place or may_change:
                        found += self._bindings_under(owner)
                case ast.Name(name, ast.Store()) if name in index.scope_of[node].declared:
                    everywhere = index.scope_of[node].module.bindings.get(name, ())
                    found += [each for each in everywhere if each.node is node]
        return found

    def _bindings_under(self, node: ast.expr) -> list[Binding]:
        """Return the bindings of the `table` in `table[i].row`, unless it is a library's."""
        while isinstance(node, ast.Subscript | ast.Attribute):
            node = node.value
        found = self._meanings.bindings(node)
        return [each for each in found if not isinstance(each.node, ast.alias)]


def is_read(node: ast.Name | ast.Attribute, index: SourceIndex) -> bool:
    """Return whether the value of a name or an attribute is used here."""
    return isinstance(node.ctx, ast.Load) or isinstance(index.parent.get(node), ast.AugAssign)


def _sets_something(method: CodePart) -> bool:
    return any(
        isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in _CHANGING_METHODS
        for node in method.nodes
        if isinstance(node, ast.Attribute | ast.Subscript)
    )


def _is_property(part: CodePart) -> bool:
    decorators = part.node.decorator_list if isinstance(part.node, Function) else []
    return any("property" in getattr(each, "id", "") for each in decorators)


def _may_hold_functions(part: CodePart) -> bool:
    """Return whether an assignment gives a table of functions or an alias, and not a result."""
    return not any(isinstance(node, ast.Call) for node in part.nodes) or any(
        isinstance(node, ast.Lambda) for node in part.nodes
    )


def _special_calls(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """Yield each object whose special method a node calls, with that method's name."""
    match node:
        case ast.Call(ast.Name(callee), [first, *_]) if callee in _SPECIAL_OF_BUILTIN:
            yield first, _SPECIAL_OF_BUILTIN[callee]
        case ast.For(iter=items) | ast.comprehension(iter=items) | ast.YieldFrom(items):
            yield items, "__iter__"
        case ast.FormattedValue(value, conversion):
            yield value, "__repr__" if conversion == ord("r") else "__str__"
        case ast.Subscript(owner, _, context):
            yield owner, "__getitem__" if isinstance(context, ast.Load) else "__setitem__"
        case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
            yield container, "__contains__"
        case ast.Compare(left, [how]) | ast.BinOp(left, how) if type(how) in _SPECIAL_OF_OPERATOR:
            yield left, _SPECIAL_OF_OPERATOR[type(how)]
