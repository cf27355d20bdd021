"""A student's files split into parts, with the places where each name is bound."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Mapping
from math import inf

from grader.pysource import Comprehension, Definition, name_bound_by
from grader.sandbox.child.rules.live import LiveCode

Function = ast.FunctionDef | ast.AsyncFunctionDef
BUILTINS = frozenset(vars(builtins))

_ALWAYS_BINDS = Definition | ast.Assign | ast.AnnAssign | ast.Import | ast.ImportFrom


class CodePart:
    """A function, a class without its methods, a named lambda, or a top-level statement.

    A rule takes in a part as a whole, or not at all.
    """

    def __init__(self, file: str, node: ast.stmt, position: int) -> None:
        self.file, self.node = file, node
        self.position = position  # of the top-level statement that it lies in
        self.nodes: list[ast.AST] = []

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, Function) or _names_a_lambda(self.node)

    @property
    def is_statement(self) -> bool:
        return not (self.is_function or isinstance(self.node, ast.ClassDef))


class Binding:
    """One place where a name gets a value: a definition, a parameter, an import or a target."""

    def __init__(self, node: ast.AST, part: CodePart, is_global: bool = False) -> None:
        self.node, self.part = node, part
        self.is_global = is_global  # a function sets it through `global`

    @property
    def names_its_part(self) -> bool:
        """Whether it names a function, a class or a statement's result, and no local variable."""
        whole = self.part.node
        targets = [*getattr(whole, "targets", ()), getattr(whole, "target", None)]
        return self.part.is_statement or self.node is whole or self.node in targets


class Scope:
    """The names of a module, a class, a function or a comprehension."""

    def __init__(self, node: ast.AST, outer: "Scope | None") -> None:
        self.node, self.outer = node, outer
        self.module: Scope = outer.module if outer else self
        self.bindings: dict[str, list[Binding]] = {}
        self.declared: dict[str, type] = {}  # by `global` or `nonlocal`
        self.starred: list[str] = []  # the modules from which it imports everything
        # Code here runs when it is called, and so sees the module as loading left it.
        self.runs_later: bool = isinstance(node, Function | ast.Lambda) or bool(
            outer and outer.runs_later
        )


class SourceIndex:
    """The live code of all the files. Those that are `run` have `__main__` as their name.

    A copy of a `provided` definition in the main file is left out, as it is when the file loads.
    """

    def __init__(
        self, trees: Mapping[str, ast.Module], main: str, run: Collection[str], provided: ast.Module
    ) -> None:
        self.parts: list[CodePart] = []
        self.parent: dict[ast.AST, ast.AST] = {}
        self.part_of: dict[ast.AST, CodePart] = {}
        self.scope_of: dict[ast.AST, Scope] = {}
        self.inside: dict[ast.AST, Scope] = {}  # by the definition that opens the scope
        self.modules: dict[str, Scope] = {}  # by dotted name
        self.imported: dict[ast.AST, str] = {}  # the dotted name that each import binds
        self.stores: dict[str, list[ast.Attribute]] = defaultdict(list)  # by the attribute's name
        self.calls: dict[str, list[ast.Call]] = defaultdict(list)  # by the last name in the callee
        self.mentioned: set[str] = set()  # every variable, attribute and imported name
        self.provided = {name for node in ast.walk(provided) if (name := name_bound_by(node))}
        copies = {node.name for node in provided.body if isinstance(node, Definition)}
        for file, tree in trees.items():
            name = module_of(file)
            module = self.modules[name] = Scope(tree, None)
            live = LiveCode(tree, "__main__" if file in run else name)
            for position, statement in enumerate(live.top_level()):
                defined = statement.name if isinstance(statement, Definition) else "_"
                if file != main or defined not in copies or defined[0] == "_":
                    self._add(CodePart(file, statement, position), module, live)

    def bindings(self, name: ast.Name) -> list[Binding]:
        """Return where a name that is read may have got its value. A built-in has no such place."""
        start = self.scope_of[name]
        scope: Scope | None = start
        while scope and scope.outer and scope.declared.get(name.id) is not ast.Global:
            is_visible = scope is start or not isinstance(scope.node, ast.ClassDef)
            if is_visible and name.id in scope.bindings:
                found = self.local(scope, name.id)
                # A class's body finds the module's name until it has set its own.
                if not (
                    isinstance(scope.node, ast.ClassDef) and self._is_first_set_by(name, found)
                ):
                    return found
            scope = scope.outer
        found = self.in_module(start.module, name.id, self.moment(name))
        if (
            name.id in BUILTINS
            and self.is_called(name)
            and not any(map(self._may_be_called, found))
        ):
            return []  # as in `max = max(xs)`, further down or on an earlier turn of a loop
        return found

    def local(self, scope: Scope, name: str) -> list[Binding]:
        """Return a name's bindings in a function or a class. A later `def` replaces an earlier."""
        found = scope.bindings.get(name, [])
        if found and all(isinstance(each.node, Function) for each in found):
            last = found[-1].node
            if self.parent[last] is scope.node and not getattr(last, "decorator_list", None):
                return found[-1:]
        return found

    def in_module(self, module: Scope, name: str, moment: float = inf) -> list[Binding]:
        """Return the bindings of a global that may hold when this top-level statement runs."""
        found: list[Binding] = []
        for binding in module.bindings.get(name, ()):
            part = binding.part
            is_sure = isinstance(part.node, _ALWAYS_BINDS) and part.node not in self.parent
            if binding.is_global or (part.position <= moment and not is_sure):
                found.append(binding)
            elif part.position < moment:
                found = [*(each for each in found if each.is_global), binding]
        return found

    def moment(self, node: ast.AST) -> float:
        """Return the position of the top-level statement during which a node runs, if only one."""
        return inf if self.scope_of[node].runs_later else self.part_of[node].position

    def is_called(self, node: ast.AST) -> bool:
        parent = self.parent.get(node)
        return isinstance(parent, ast.Call) and parent.func is node

    def value_given(self, target: ast.AST) -> ast.expr | None:
        """Return what is assigned to a name or an attribute, where the source shows that."""
        match parent := self.parent.get(target):
            case ast.Assign(_, value) | ast.AnnAssign(value=value) | ast.NamedExpr(_, value):
                return value if value in self.scope_of else None
            case ast.Tuple(targets) if isinstance(target, ast.expr):
                values = self.value_given(parent)
                if isinstance(values, ast.Tuple) and len(values.elts) == len(targets):
                    return values.elts[targets.index(target)]
        return None

    def _is_first_set_by(self, read: ast.Name, found: list[Binding]) -> bool:
        return all(getattr(each.node, "lineno", 0) >= read.lineno for each in found)

    def _may_be_called(self, binding: Binding) -> bool:
        if not isinstance(binding.node, ast.Name):
            return True
        value = self.value_given(binding.node)
        wrapped = value.args[:1] if isinstance(value, ast.Call) else []
        return isinstance(value, ast.Lambda | ast.Name | ast.Attribute) or any(
            isinstance(each, ast.Lambda) for each in wrapped
        )

    def _add(self, top: CodePart, module: Scope, live: LiveCode) -> None:
        """Index one top-level statement. It uses no recursion, since code may nest deeply."""
        self.parts.append(top)
        pending: list[tuple[ast.AST, Scope, CodePart]] = [(top.node, module, top)]
        while pending:
            node, scope, part = pending.pop()
            if node is not top.node and (isinstance(node, Definition) or _names_a_lambda(node)):
                assert isinstance(node, ast.stmt)
                self.parts.append(part := CodePart(top.file, node, top.position))
            part.nodes.append(node)
            self.part_of[node], self.scope_of[node] = part, scope
            if isinstance(node, Definition | ast.Lambda | Comprehension):
                self.inside[node] = Scope(node, scope)
            self._note(node, scope, part)
            for child in reversed([*live.children(node)]):
                self.parent[child] = node
                pending.append((child, self._scope_for(child, node, scope), part))

    def _scope_for(self, child: ast.AST, node: ast.AST, scope: Scope) -> Scope:
        """Return the scope of a child. Decorators, defaults and a first iterable lie outside."""
        match node:
            case ast.arguments() if isinstance(child, ast.arg):
                return self.inside[self.parent[node]]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return self.inside[node] if isinstance(child, ast.stmt) else scope
            case ast.Lambda(_, body):
                return self.inside[node] if child is body else scope
            case ast.comprehension(_, iterable) if child is iterable and scope.outer:
                is_first = (
                    isinstance(scope.node, Comprehension) and scope.node.generators[0] is node
                )
                return scope.outer if is_first else scope
            case ast.NamedExpr(target) if child is target:
                while isinstance(scope.node, Comprehension) and scope.outer:
                    scope = scope.outer
        return self.inside.get(node, scope)

    def _note(self, node: ast.AST, scope: Scope, part: CodePart) -> None:
        name = name_bound_by(node)
        self.mentioned.add(
            node.name
            if isinstance(node, ast.alias)
            else getattr(node, "id", getattr(node, "attr", ""))
        )
        match node:
            case ast.arg(own) | ast.ExceptHandler(name=str(own)):
                name = own
            case ast.Global(names) | ast.Nonlocal(names) if scope.outer:
                scope.declared.update(dict.fromkeys(names, type(node)))
            case ast.Attribute(_, attribute, ast.Store()):
                self.stores[attribute].append(node)
            case ast.Call(ast.Name(callee) | ast.Attribute(_, callee)):
                self.calls[callee].append(node)
            case ast.alias():
                self.imported[node] = _dotted(node, self.parent[node], part.file)
        if name == "*":
            scope.starred.append(self.imported[node].removesuffix(".*"))
        elif name and scope.declared.get(name) is not ast.Nonlocal:
            is_global = name in scope.declared
            owner = scope.module if is_global else scope
            owner.bindings.setdefault(name, []).append(Binding(node, part, is_global))


def module_of(file: str) -> str:
    """Return the name under which a file is imported."""
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def parameters_of(part: CodePart) -> set[str]:
    """Return the names of a function's parameters, but for `self`. Other parts have none."""
    nodes = ast.iter_child_nodes(part.node.args) if isinstance(part.node, Function) else ()
    return {node.arg for node in nodes if isinstance(node, ast.arg)} - {"self", "cls"}


def _names_a_lambda(node: ast.AST) -> bool:
    match node:
        case ast.Assign([ast.Name()], ast.Lambda()) | ast.AnnAssign(ast.Name(), _, ast.Lambda()):
            return True
        case ast.Assign([ast.Name()], ast.Call(_, [ast.Lambda()])):  # `fib = cache(lambda n: ...)`
            return True
    return False


def _dotted(alias: ast.alias, statement: ast.AST, file: str) -> str:
    """Return the full name of what an import binds: `os` for `import os.path`."""
    if not isinstance(statement, ast.ImportFrom):
        return alias.name if alias.asname else alias.name.partition(".")[0]
    package = file.split("/")[: -statement.level] if statement.level else []
    return ".".join(filter(None, [*package, statement.module, alias.name]))
