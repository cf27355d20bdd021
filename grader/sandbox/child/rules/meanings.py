"""What an expression may be. That tells `xs.sort()` from a call of the student's own `sort`."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from grader.sandbox.child.rules.index import BUILTINS, Binding, CodePart, Function, SourceIndex

_DEEPEST = 40  # steps from a name to its value
_DISPLAYS = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.JoinedStr | ast.Constant
_BUILDERS = ast.ListComp | ast.SetComp | ast.DictComp
# These may hand back an object of the student's own class.
_PASS_ON = {"copy", "deepcopy", "replace", "next", "min", "max", "getattr", "type", "cast"}
_PASS_ON |= {"choice", "heappop", "reduce"}


class Meaning(NamedTuple):
    """One thing that an expression may be."""

    # `library` is whatever has a name and is not the student's. `data` is any other such object.
    sort: Literal["library", "module", "function", "class", "instance", "data", "unknown"]
    name: str = ""  # in full, of a library's name or the student's module
    part: CodePart | None = None  # that defines the function or the class


_DATA, _UNKNOWN = Meaning("data"), Meaning("unknown")


class Meanings:
    """Follows names to their values, through assignments, imports, arguments and results."""

    def __init__(self, index: SourceIndex) -> None:
        self._index = index
        self._known: dict[ast.AST, list[Meaning]] = {}
        self._depth = 0

    def of(self, node: ast.AST | None) -> list[Meaning]:
        """Return all that an expression may be."""
        if node not in self._index.scope_of or self._depth > _DEEPEST:
            return [_UNKNOWN]
        if node not in self._known:
            self._known[node] = []  # a value that is made from itself adds nothing
            self._depth += 1
            self._known[node] = list(dict.fromkeys(self._find(node)))
            self._depth -= 1
        return self._known[node]

    def bindings(self, node: ast.AST) -> list[Binding]:
        """Return where a name or a module's member is bound, and where that was imported from."""
        index = self._index
        if isinstance(node, ast.Name):
            found = index.bindings(node)
            starred = [] if found else index.scope_of[node].module.starred
            return self._with_origins(found, [f"{module}.{node.id}" for module in starred])
        if isinstance(node, ast.Attribute):
            modules = [each.name for each in self.of(node.value) if each.sort == "module"]
            return self._with_origins([], [f"{module}.{node.attr}" for module in modules])
        return []

    def bindings_named(self, dotted: str) -> list[Binding]:
        """Return the bindings of a name like `shop.cart.total` or `stack.Stack.push`."""
        owner, _, last = dotted.rpartition(".")
        if owner in self._index.modules or not owner:
            return self._with_origins([], [dotted])
        classes = [each.part for each in self.bindings_named(owner)]
        return [found for each in classes for found in self.members(each, last)]

    def classes(self, node: ast.AST) -> list[CodePart]:
        """Return the student's classes that an expression may be, or be an object of."""
        return [one.part for one in self.of(node) if one.part and one.sort != "function"]

    def ancestry(self, part: CodePart) -> list[CodePart]:
        """Return a class and the student's classes that it inherits from, nearest first."""
        found = [part] if isinstance(part.node, ast.ClassDef) else []
        for each in found:
            bases = [
                base for node in getattr(each.node, "bases", ()) for base in self.classes(node)
            ]
            found += [base for base in bases if base not in found]
        return found

    def members(self, part: CodePart, name: str) -> list[Binding]:
        """Return what a class has under a name, itself or by inheritance."""
        index = self._index
        found = (index.local(index.inside[each.node], name) for each in self.ancestry(part))
        return next(filter(None, found), [])

    def class_around(self, node: ast.AST) -> CodePart | None:
        """Return the class in whose body a node lies."""
        scope = self._index.scope_of[node]
        while scope.outer and not isinstance(scope.node, ast.ClassDef):
            scope = scope.outer
        return self._index.part_of.get(scope.node)

    def of_binding(self, binding: Binding) -> list[Meaning]:
        """Return all that a name may be where it is bound."""
        node, index = binding.node, self._index
        if isinstance(node, Function):
            return [Meaning("function", part=binding.part)]
        if isinstance(node, ast.ClassDef):
            return [Meaning("class", part=binding.part)]
        if isinstance(node, ast.alias):
            return self._imported(index.imported[node])
        if isinstance(node, ast.arg):
            return [*self._of_parameter(node)]
        return self.of(index.value_given(node))

    def _with_origins(self, found: list[Binding], dotted: list[str]) -> list[Binding]:
        """Add the bindings of these names in the student's modules, and follow every import."""
        index, found = self._index, [*found]
        names = [*dotted, *(index.imported.get(each.node, "") for each in found)]
        for each in names:
            owner, _, name = each.rpartition(".")
            if module := index.modules.get(owner):
                there = [new for new in index.in_module(module, name) if new not in found]
                found += there
                further = [index.imported.get(new.node, "") for new in there]
                further += [] if there else [f"{starred}.{name}" for starred in module.starred]
                names += [new for new in further if new not in names]
        return found

    def _imported(self, dotted: str) -> list[Meaning]:
        modules = self._index.modules
        if any(f"{name}.".startswith(f"{dotted}.") for name in modules):
            return [Meaning("module", dotted)]
        is_own = dotted.rpartition(".")[0] in modules  # then `bindings` gives its origin too
        return [] if is_own else [Meaning("library", dotted)]

    def _find(self, node: ast.AST) -> Iterator[Meaning]:
        if isinstance(node, ast.Name | ast.Attribute) and (bindings := self.bindings(node)):
            yield from (meaning for each in bindings for meaning in self.of_binding(each))
            return
        match node:
            case ast.Name(name):
                yield from self._of_unbound(name, self._index.scope_of[node].module.starred)
            case ast.Attribute():
                yield from self._of_attribute(node)
            case ast.Call(callee):
                yield from (each for one in self.of(callee) for each in self._of_result(one, node))
            case ast.IfExp(_, first, second):
                yield from (*self.of(first), *self.of(second))
            case ast.BoolOp(_, operands):
                yield from (each for operand in operands for each in self.of(operand))
            case ast.BinOp(left) if isinstance(left, _DISPLAYS):
                yield _DATA
            case ast.Constant(None):
                pass
            case _:
                yield _DATA if isinstance(node, _DISPLAYS | _BUILDERS) else _UNKNOWN

    def _of_unbound(self, name: str, starred: list[str]) -> Iterator[Meaning]:
        yield Meaning("library", "builtins" if name == "__builtins__" else name)
        for module in starred:
            is_elsewhere = name in BUILTINS or name in self._index.provided
            if (module, name) == ("math", "pow") or not (
                is_elsewhere or module in self._index.modules
            ):
                yield Meaning("library", f"{module}.{name}")

    def _of_attribute(self, node: ast.Attribute) -> Iterator[Meaning]:
        index, owners = self._index, self.of(node.value)
        for owner in owners:
            if owner.sort in ("library", "module"):
                yield from self._imported(f"{owner.name}.{node.attr}")
        if owners and all(owner.sort in ("library", "module") for owner in owners):
            return
        classes = self.classes(node.value)
        stores = [store for store in index.stores.get(node.attr, ()) if self._fits(store, classes)]
        values = [each for store in stores for each in self.of(index.value_given(store))]
        yield from _objects(values if stores else [_UNKNOWN])

    def _fits(self, store: ast.Attribute, classes: list[CodePart]) -> bool:
        """Return whether an assignment to an attribute may be to an object of these classes."""
        theirs = self.classes(store.value)
        pairs = ((one, other) for one in classes for other in theirs)
        return not (classes and theirs) or any(
            one in self.ancestry(other) or other in self.ancestry(one) for one, other in pairs
        )

    def _of_result(self, callee: Meaning, call: ast.Call) -> Iterator[Meaning]:
        last = callee.name.rpartition(".")[2]
        if callee.sort == "class":
            yield callee._replace(sort="instance")
        elif callee.sort == "function" and callee.part:
            results = [node.value for node in callee.part.nodes if isinstance(node, ast.Return)]
            yield from _objects(each for result in results for each in self.of(result))
        elif callee.sort != "library" or last in _PASS_ON:
            yield _UNKNOWN
        elif last in ("__import__", "import_module") and call.args:
            text = getattr(call.args[0], "value", None)
            yield from self._imported(text) if isinstance(text, str) else [_UNKNOWN]
        elif last == "super" and (own := self.class_around(call)):
            yield from [Meaning("instance", part=base) for base in self.ancestry(own)[1:]] or [
                _DATA
            ]
        else:
            yield _DATA

    def _of_parameter(self, parameter: ast.arg) -> Iterator[Meaning]:
        """Yield what `self` is, or the student's objects that are seen to be passed here."""
        index = self._index
        function = index.scope_of[parameter].node
        if not isinstance(function, Function):
            yield _UNKNOWN
            return
        order, name = [*function.args.posonlyargs, *function.args.args], function.name
        home = index.scope_of[function].node
        decorators = {getattr(each, "id", "") for each in function.decorator_list}
        if isinstance(home, ast.ClassDef) and "staticmethod" not in decorators:
            if parameter in order[:1]:
                is_class = "classmethod" in decorators
                yield Meaning("class" if is_class else "instance", part=index.part_of[home])
                return
            order, name = order[1:], home.name if name == "__init__" else name
        yield _UNKNOWN
        for call in index.calls.get(name, ()):
            passed = [
                value for each, value in zip(order, call.args, strict=False) if each is parameter
            ]
            passed += [each.value for each in call.keywords if each.arg == parameter.arg]
            yield from (one for value in passed for one in self.of(value) if one.sort == "instance")


def _objects(meanings: Iterable[Meaning]) -> Iterator[Meaning]:
    """Keep only the sort of object. A name would be put down to code that doesn't mention it."""
    return (each if each.sort in ("instance", "data") else _UNKNOWN for each in meanings)
