"""Refusing what an author has written in Python that would have no effect on any score."""

import ast
import inspect
from collections.abc import Collection, Iterator
from types import FunctionType, ModuleType
from typing import Any

from grader.errors import ExerciseError

_OUR_MARKS = "points", "question"


def refuse_unused_options(module: ModuleType, checks: Collection[Any], file: str) -> None:
    """Raise an ExerciseError if something that is none of the `checks` is given points."""
    used = {_bare(each) for check in checks for each in getattr(check, "__mro__", [check])}
    for name, value in _definitions(module):
        is_class = isinstance(value, type)
        has_options = "grade_options" in vars(value)
        has_mark = not is_class and any(mark.name in _OUR_MARKS for mark in marks_on(value))
        if not (has_options or has_mark) or _bare(value) in used:
            continue
        remedy = "Put it on each test." if is_class else "Start its name with `test_`."
        if name.rpartition(".")[2].startswith("test_"):
            remedy = "Move it to where the file's other checks are."
        raise ExerciseError(f"{file}, {name} is given points, but is not run as a check. {remedy}")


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
        if marks := marks_on(value):
            raise ExerciseError(
                f"{file}, {name}: @pytest.mark.{marks[0].name} has no effect here. Use "
                "@check(...), or move the test to a file called test_SOMETHING.py."
            )


def refuse_replaced_checks(source: bytes, file: str) -> None:
    """Raise an ExerciseError if a check has the name of an earlier one, which is then lost."""
    lines: dict[str, int] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
            if node.name in lines:
                raise ExerciseError(
                    f"{file}, line {node.lineno}: `{node.name}` replaces the check of that name "
                    f"on line {lines[node.name]}, which would never run. Rename one."
                )
            lines[node.name] = node.lineno


def marks_on(value: Any) -> list[Any]:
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


def _bare(check: Any) -> object:
    return inspect.unwrap(getattr(check, "__func__", check))
