"""Finding the data files that a hidden `>>>` example opens, in order to compare with them.

An example opens files in the student's process, whose code could then read the answers too.
"""

import ast
import builtins
import re
from collections.abc import Collection
from contextlib import suppress

from grader import pysource

_EXAMPLE = re.compile(r">>> (.*)")
_NOT_THE_STUDENTS = {*dir(builtins), "np", "numpy", "pd", "pandas", "json", "csv", "pickle", "Path"}
_COMPARES = re.compile(r"equal|close")


def compared_files(cases: str, names: Collection[str]) -> list[str]:
    """Return those of the named files that the examples in a cases.yaml compare with."""
    statements: list[ast.stmt] = []
    for line in _EXAMPLE.findall(cases):
        with suppress(SyntaxError, ValueError):
            statements += pysource.parse(line).body
    return [name for name in names if _is_compared(name, statements)]


def _is_compared(name: str, statements: list[ast.stmt]) -> bool:
    holders = set[str]()  # the variables that were set from the file

    def holds_it(node: ast.AST) -> bool:
        """Return whether a value comes from the file, by way of no code of the student's."""
        match node:
            case ast.Call(function, [ast.Constant(str(path)), *_]) if (
                _root(function) in _NOT_THE_STUDENTS
            ):
                return path.removeprefix("./") == name or holds_it(function)
            case ast.Name(variable):
                return variable in holders
            case ast.Call(function) if not (
                _root(function) in _NOT_THE_STUDENTS or holds_it(function)
            ):
                return False
        return any(map(holds_it, ast.iter_child_nodes(node)))

    for statement in statements:
        for node in ast.walk(statement):
            match node:
                case ast.Compare(left, _, others) if any(map(holds_it, [left, *others])):
                    return True
                case ast.Call(function, operands) if _COMPARES.search(ast.unparse(function)):
                    if any(map(holds_it, [function, *operands])):
                        return True
        if isinstance(statement, ast.Assign):
            bound = pysource.bound_names(statement)
            holders = holders | bound if holds_it(statement.value) else holders - bound
    return False


def _root(function: ast.expr) -> str | None:
    """Return the first name in something like `np.random.seed`."""
    while isinstance(function, ast.Attribute):
        function = function.value
    return function.id if isinstance(function, ast.Name) else None
