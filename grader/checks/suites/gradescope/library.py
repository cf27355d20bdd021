"""What `import gradescope_utils` gives a suite, whether or not that library is installed.

Its decorators leave the same attributes as the library's, so a course's own copy works too.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from types import ModuleType
from typing import Any

Decorator = Callable[[Any], Any]

PACKAGE = "gradescope_utils"
_SUBMISSION = "/autograder/submission"


def _setting(**values: object) -> Decorator:
    def decorate(test: Any) -> Any:
        vars(test).update({f"__{name}__": value for name, value in values.items()})
        return test

    return decorate


def _with_setter(parameter: str, attribute: str, describe: Decorator) -> Decorator:
    """Return a decorator that passes the test a function, with which it can set an attribute."""

    def decorate(test: Any) -> Any:
        @wraps(describe(test))
        def run(*args: Any, **kwargs: Any) -> Any:
            return test(*args, **kwargs | {parameter: lambda value: setattr(run, attribute, value)})

        return run

    return decorate


_DECORATORS: dict[str, Any] = {
    "weight": lambda val: _setting(weight=val),
    "number": lambda val: _setting(number=str(val)),
    "visibility": lambda val: _setting(visibility=val),
    "hide_errors": lambda val="Test failed": _setting(hide_errors=val),
    "tags": lambda *tags: _setting(tags=tags),
    "partial_credit": lambda weight: _with_setter(
        "set_score", "__score__", _setting(weight=weight)
    ),
    "leaderboard": lambda column_name, sort_order="desc": _with_setter(
        "set_leaderboard_value", "__leaderboard_value__", _setting(leaderboard_column=column_name)
    ),
}


class JSONTestRunner:
    """A stand-in that a file of tests may import. `grade` runs the tests itself."""

    def __init__(self, *_: object, **__: object) -> None:
        raise ImportError("JSONTestRunner can't run here. Put it under `if __name__ == ...`")


def install(was_handed_in: Callable[[str], bool], has_own_copy: bool) -> None:
    """Make the library importable. Of a course's own copy, only `files` is replaced."""

    def check_submitted_files(paths: Iterable[str], base: str = _SUBMISSION) -> list[str]:
        inside = os.fspath(base).removeprefix(_SUBMISSION).strip("/")
        return [path for path in paths if not was_handed_in(os.path.join(inside, path))]

    files = {"check_submitted_files": check_submitted_files, "SUBMISSION_BASE": _SUBMISSION}
    modules: dict[str, dict[str, Any]] = {
        PACKAGE: {},
        f"{PACKAGE}.autograder_utils": {},
        f"{PACKAGE}.autograder_utils.decorators": _DECORATORS,
        f"{PACKAGE}.autograder_utils.json_test_runner": {"JSONTestRunner": JSONTestRunner},
    }
    modules = ({} if has_own_copy else modules) | {f"{PACKAGE}.autograder_utils.files": files}
    for name, members in modules.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members, __path__=[])
        parent, _, own = name.rpartition(".")
        if parent in sys.modules:
            setattr(sys.modules[parent], own, module)


def take_score(test: object) -> Any:
    """Return what a test has just given to `set_score`, or None, and forget it."""
    scores = [vars(layer).pop("__score__", None) for layer in _layers(test)]
    return next((score for score in scores if score is not None), None)


def _layers(test: Any) -> Iterator[Any]:
    """Yield a test's function and those that it wraps, since a `@patch` may stand on top."""
    function = getattr(test, "__func__", test)
    while hasattr(function, "__dict__"):
        yield function
        function = vars(function).get("__wrapped__")
