"""Refusing what an author has written in Python that would have no effect on any score."""

import ast
import inspect
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.checks import check
from grader.errors import ExerciseError

_OUR_MARKS = "points", "question"


def refuse_unused_options(module: ModuleType, checks: Collection[Any], file: str) -> None:
    """Raise an ExerciseError if something that is none of the `checks` is given points."""
    used = {_bare(base) for each in checks for base in getattr(each, "__mro__", [each])}
    _refuse_lost_options(module, file)
    for name, value in _definitions(module):
        if "grade_options_replaced" in vars(value):
            raise ExerciseError(
                f"{file}, {name}: only one @check would count. Put all the options in one."
            )
        is_class = isinstance(value, type)
        has_options = "grade_options" in vars(value)
        has_mark = not is_class and any(mark.name in _OUR_MARKS for mark in _marks_on(value))
        if not (has_options or has_mark) or _bare(value) in used:
            continue
        remedy = "Put it on each test." if is_class else "Start its name with `test_`."
        if name.rpartition(".")[2].startswith("test_"):
            remedy = "Move it to where the file's other checks are."
        raise ExerciseError(f"{file}, {name} is given points, but is not run as a check. {remedy}")


def _refuse_lost_options(module: ModuleType, file: str) -> None:
    """Raise an ExerciseError if points stand in the source, and are not on the loaded function."""
    ours = r"(grader\.check|(pytest\.)?mark\.(points|question))\("
    ours += r"|check\(" if vars(module).get("check") is check else ""
    top = _statements(module)
    classes = [(each.body, each.name) for each in top if isinstance(each, ast.ClassDef)]
    for body, owner in [(top, ""), *classes]:
        for node in (each for each in body if isinstance(each, ast.FunctionDef)):
            loaded = getattr(getattr(module, owner, module), node.name, None)
            is_kept = hasattr(loaded, "grade_options") or hasattr(loaded, "pytestmark")
            is_given = any(re.match(ours, ast.unparse(each)) for each in node.decorator_list)
            if is_given and loaded and not is_kept:
                raise ExerciseError(
                    f"{file}, line {node.lineno}: the points of `{node.name}` are lost. Put them "
                    "above its other decorators, and give no other function its name."
                )


def refuse_pytest_habits(module: ModuleType, file: str) -> None:
    """Raise an ExerciseError if properties.py or rubric.py counts on what only pytest does."""
    if "pytestmark" in vars(module):
        raise ExerciseError(f"{file}: `pytestmark` has no effect here. Use @check(...).")
    for name, value in _definitions(module):
        owner, _, method = name.partition(".")
        if "Test" in owner and method.startswith("test"):
            raise ExerciseError(
                f"{file}, {name} would never run. Take it out of its class, or move the class to "
                "a file called test_SOMETHING.py."
            )
        if marks := _marks_on(value):
            raise ExerciseError(
                f"{file}, {name}: @pytest.mark.{marks[0].name} has no effect here. Use "
                "@check(...), or move the test to a file called test_SOMETHING.py."
            )


def refuse_lost_checks(module: ModuleType, found: Collection[str], file: str) -> None:
    """Raise an ExerciseError if a `test_` function in the source is not among those `found`."""
    lines: dict[str, int] = {}
    for node in _statements(module):
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            place = f"{file}, line {node.lineno}: `{node.name}`"
            if node.name in lines:
                raise ExerciseError(
                    f"{place} replaces the check of that name on line {lines[node.name]}, which "
                    "would never run. Rename one."
                )
            if node.name not in found and node.name in vars(module):
                raise ExerciseError(
                    f"{place} would never run, since a decorator has put something else in its "
                    "place. Use `functools.wraps` in that decorator, or remove it."
                )
            lines[node.name] = node.lineno


def _statements(module: ModuleType) -> list[ast.stmt]:
    return ast.parse(Path(str(module.__file__)).read_bytes()).body


def _marks_on(value: Any) -> list[Any]:
    """Return the pytest marks that are on a function or a class itself."""
    marks = vars(value).get("pytestmark", [])
    return marks if isinstance(marks, list) else [marks]


def _definitions(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Yield the functions, classes and methods that a module defines, with their names."""
    for name, value in list(vars(module).items()):
        is_class = issubclass(type(value), type)
        if (is_class or type(value) is FunctionType) and value.__module__ == module.__name__:
            yield name, value
            members = vars(value).items() if is_class else ()
            yield from ((f"{name}.{n}", m) for n, m in members if type(m) is FunctionType)


def _bare(function: Any) -> object:
    return inspect.unwrap(getattr(function, "__func__", function))
