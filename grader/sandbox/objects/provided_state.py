"""Finding the classes in provided.py that keep something outside their objects.

A test may read such state, as in `Card.comparisons`. It is right only where the methods ran, so
those objects stay on the side that made them.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress

_CONTAINERS = {"list", "dict", "set", "Counter", "defaultdict", "deque", "OrderedDict"}
MUTATORS = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "pop"}


def stateful_classes(source: bytes) -> list[str]:
    """Return the names of the classes whose methods change a global or an attribute of a class."""
    body: list[ast.stmt] = []
    with suppress(SyntaxError, ValueError):  # loading it will say what is wrong
        body = ast.parse(source).body if b"class " in source else []
    classes = {node.name: node for node in body if isinstance(node, ast.ClassDef)}
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    owners = {*classes, "cls", "type(self)", "self.__class__"}
    shared = set(_containers_in(body))
    changing = {name for name, node in functions.items() if _changes(node, owners, shared, set())}
    found = []
    for name, node in classes.items():
        own = {
            f"{owner}.{each}" for each in _containers_in(node.body) for owner in (*owners, "self")
        }
        if _changes(node, owners, shared | own, changing):
            found.append(name)
    return found


def _containers_in(body: list[ast.stmt]) -> Iterator[str]:
    """Yield the names that these statements set to a container."""
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                called = ast.unparse(value.func) if isinstance(value, ast.Call) else ""
                is_display = isinstance(value, ast.List | ast.Dict | ast.Set)
                if is_display or called.rpartition(".")[2] in _CONTAINERS:
                    yield name


def _changes(code: ast.AST, owners: set[str], containers: set[str], functions: set[str]) -> bool:
    """Whether code sets a global or an owner's attribute, fills a container or calls a function."""
    for node in ast.walk(code):
        match node:
            case ast.Global():
                return True
            case ast.Attribute(owner, _, ast.Store()) if ast.unparse(owner) in owners:
                return True
            case ast.Subscript(container, _, ast.Store()) if ast.unparse(container) in containers:
                return True
            case ast.Attribute(container, method) if method in MUTATORS:
                if ast.unparse(container) in containers:
                    return True
            case ast.Call(ast.Name(name)) if name in functions:
                return True
    return False
