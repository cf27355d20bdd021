"""Which of the things that a child missed would have been there natively.

`import numpy` is the launcher's failure, and `import nmupy` is the student's. The child's words
are untrusted, so only known names get into a message.
"""

import sys
from importlib.machinery import PathFinder
from pkgutil import resolve_name

from grader.sandbox.launchers import differences

BREAKDOWN = "something that this code needs, and broke down"  # for a trap, whose cause is unknown

# A laptop may well lack these too, but no student has misspelt them.
_WELL_KNOWN = {"matplotlib", "numpy", "pandas", "PIL", "scipy", "seaborn", "sklearn", "sympy"}
# The owners whose attributes we look up. They differ by system or version, and are safe to import.
_COMPARED = {
    *("os", "posixpath", "select", "shutil", "signal", "socket", "sys", "time"),
    *("ast", "asyncio", "configparser", "hashlib", "locale", "pkgutil", "random", "unittest"),
    *("gettext", "inspect", "sqlite3", "threading", "typing", "urllib.request"),
    *("builtins", "collections", "functools", "itertools", "math", "re", "statistics"),
    "unittest.TestCase",
}


def describe(sort: str, name: str) -> str | None:
    """Return words for a missing thing, to follow "lacks". None if it is missing natively too."""
    if sort == "module" and _is_module(name):
        return f"the {differences.module_feature(name)}"
    if sort == "attribute" and _is_attribute(name):
        return f"`{name}`"
    return name if sort == "feature" and name in differences.FEATURES else None


def _is_module(name: str) -> bool:
    """Whether this is a top-level module that native Python has, or that is well known.

    A dotted name never is: Python reports the first part that it can't find.
    """
    if not name.isidentifier():
        return False
    if name in sys.stdlib_module_names or name in _WELL_KNOWN:
        return True
    return PathFinder.find_spec(name) is not None


def _is_attribute(dotted: str) -> bool:
    owner, _, name = dotted.rpartition(".")
    return owner in _COMPARED and hasattr(resolve_name(owner), name)
