"""Finding the names that a browser's standard library has, and the course's older one lacks."""

import ast
import sys
from collections.abc import Iterator
from importlib import import_module

from grader.exercise.parameters import parse

Library = dict[str, list[str] | None]  # each module's names, or None where they are not listed

LIBRARY_FILE = "python-library.json"  # in the site's copy of the course
# Their names don't depend on the operating system, and importing them does nothing else.
_LISTED = """
    abc base64 bisect calendar cmath collections contextlib copy csv dataclasses datetime
    decimal enum fractions functools glob heapq io itertools json math operator pathlib random re
    statistics string textwrap types typing unicodedata uuid warnings
"""


def this_library() -> Library:
    """Return the modules and names of the Python that is running."""
    listed = {name: dir(import_module(name)) for name in _LISTED.split()}
    return {name: listed.get(name) for name in sorted(sys.stdlib_module_names)}


def newer_names(source: bytes, older: Library) -> Iterator[tuple[int, str]]:
    """Yield each line that uses a name which this Python has and `older` lacks, and the problem."""
    for line, module, name in _uses(ast.Module(parse(source), [])):
        names = older.get(module)
        if module in sys.stdlib_module_names and module not in older:
            yield line, f"it has no module `{module}`."
        elif names and name not in names and hasattr(import_module(module), name):
            yield line, f"it has no `{module}.{name}`."


def _uses(tree: ast.Module) -> Iterator[tuple[int, str, str]]:
    """Yield the line, module and name of each use. An import in a `try` may have a way out."""
    nodes = list(ast.walk(tree))
    guarded = {part for node in nodes if isinstance(node, ast.Try) for part in node.body}
    imports = [node for node in nodes if isinstance(node, ast.Import)]
    modules = {each.asname or each.name: each.name for node in imports for each in node.names}
    for node in nodes:
        match node:
            case ast.Import(aliases) if node not in guarded:
                yield from ((node.lineno, each.name.partition(".")[0], "") for each in aliases)
            case ast.ImportFrom(str(module), aliases, level=0) if node not in guarded:
                yield from ((node.lineno, module, each.name) for each in aliases)
            case ast.Attribute(ast.Name(alias), name) if alias in modules:
                yield node.lineno, modules[alias], name
