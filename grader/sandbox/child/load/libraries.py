"""Installed libraries. They are imported before the student's clock starts."""

import ast
import errno
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder

from grader.pysource import imported_modules
from grader.sandbox.protocol import Import, Imported

_MOST = 200  # in one submission


def libraries_in(
    statements: list[ast.stmt], graded: Collection[str], own_files: Collection[str]
) -> list[str]:
    """Return the installed packages' modules that this code may import while it is graded."""
    own = {name.split("/")[0].removesuffix(".py") for name in own_files}
    own.add("otter")  # it has a stand-in
    names = dict.fromkeys(imported_modules(_reachable(statements, graded)))
    tops = {name.partition(".")[0] for name in names} - own - sys.stdlib_module_names
    installed = {top for top in tops if PathFinder.find_spec(top, sys.path[1:])}
    return [name for name in names if name.partition(".")[0] in installed][:_MOST]


def _reachable(statements: list[ast.stmt], graded: Collection[str]) -> Iterator[ast.AST]:
    """Yield the nodes that grading may run, leaving out functions that nothing graded leads to.

    Their libraries would only take up memory.
    """
    functions: dict[str, list[ast.stmt]] = {}
    reached = []
    for statement in statements:
        match statement:
            case ast.If(ast.Compare(ast.Name("__name__")), orelse=[]):
                pass  # it is not the main module
            case ast.FunctionDef(name) if graded and name not in graded:
                functions.setdefault(name, []).append(statement)
            case _:
                reached.append(statement)
    for statement in reached:
        for node in ast.walk(statement):
            yield node
            match node:
                case ast.Name(name) | ast.Attribute(attr=name) | ast.alias(name):
                    reached += functions.pop(name, [])


def import_libraries(request: Import) -> Imported:
    """Import each library, and stop at one that the confinement keeps us from reading."""
    for name in request.libraries:
        if refused := _import(name):
            return Imported(unreadable=refused)
    if "numpy" in sys.modules:
        with suppress(Exception):
            import_module("numpy.random")
    return Imported()


def _import(name: str) -> str | None:
    """Import a module. If it fails because an installed path can't be read, return that path."""
    try:
        module = import_module(name)
        if module.__file__ is None:  # a closed folder passes for an empty namespace package
            os.listdir(next(iter(module.__path__)))
    except PermissionError as error:
        if str(error.filename).startswith(tuple(sys.path[1:])):
            return str(error.filename)
    except ImportError as error:
        if os.strerror(errno.EACCES) in str(error):  # the system could not load compiled code
            return error.path or name
    except BaseException:
        pass  # the student's own import will raise it again
    return None
