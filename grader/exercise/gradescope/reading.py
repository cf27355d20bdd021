"""The files of a suite that was written for Gradescope, and their decorators."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from grader import pysource
from grader.exercise import Exercise, layout
from grader.exercise.gradescope import LIBRARY, uses_gradescope

VISIBLE = "visible"
VISIBILITIES = VISIBLE, "hidden", "after_due_date", "after_published"
FILLS = "append", "extend", "insert", "add", "update", "setdefault"  # methods of containers
DECORATORS = (
    "weight",
    "partial_credit",
    "number",
    "visibility",
    "hide_errors",
    "tags",
    "leaderboard",
)

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass
class SuiteFile:
    """A file of tests, or a helper beside them."""

    name: str  # its path from the folder of checks
    source: bytes
    tree: ast.Module

    def decorators(self, node: ast.AST) -> dict[str, ast.expr]:
        """Return those of a definition's decorators that are gradescope-utils', by their names."""
        found = {self.name_of(each): each for each in getattr(node, "decorator_list", ())}
        return {name: each for name, each in found.items() if name in DECORATORS}

    def name_of(self, node: ast.expr) -> str:
        """Return the library's own name for what is called or named here."""
        named = node.func if isinstance(node, ast.Call) else node
        if isinstance(named, ast.Attribute):
            return named.attr
        return self._aliases.get(name := getattr(named, "id", ""), name)

    def text_of(self, node: ast.expr) -> str | None:
        """Return the text that a literal or a constant of this file stands for, if it is one."""
        for statement in self.tree.body if isinstance(node, ast.Name) else ():
            match statement:
                case ast.Assign([ast.Name(name)], value) if name == getattr(node, "id", None):
                    node = value
        return node.value if isinstance(node, ast.Constant) and type(node.value) is str else None

    def runner_calls(self) -> Iterator[ast.Call]:
        """Yield this file's calls of `JSONTestRunner`, such as the one in `run_tests.py`."""
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return (call for call in calls if self.name_of(call) == "JSONTestRunner")

    def runner_settings(self) -> Iterator[ast.keyword]:
        """Yield what those calls set."""
        settings = (setting for call in self.runner_calls() for setting in call.keywords)
        return (setting for setting in settings if ast.unparse(setting.value) != "None")

    @cached_property
    def _aliases(self) -> dict[str, str]:
        aliases = (node for node in ast.walk(self.tree) if isinstance(node, ast.alias))
        return {alias.asname: alias.name for alias in aliases if alias.asname}


def suite_files(exercise: Exercise, hidden: bool) -> list[SuiteFile]:
    """Return the files of one folder of checks that are Gradescope's, if any imports its library.

    They are those that do, and all in `tests/`. A copy of the library itself is not among them.
    """
    if not uses_gradescope(exercise, hidden):
        return []
    files = []
    for name, path in layout.modules_of_checks(exercise, hidden).items():
        source = path.read_bytes()
        is_of_suite = name.startswith(f"{layout.TESTS}/") or LIBRARY in source
        if is_of_suite and LIBRARY.decode() not in name:
            with suppress(SyntaxError, ValueError):  # collecting the tests says what is wrong
                files.append(SuiteFile(name, source, pysource.parse(source)))
    return files


def is_hidden_by_default(files: list[SuiteFile]) -> bool:
    """Whether the runner hides each test that has no `@visibility`."""
    return any(
        setting.arg == "visibility" and file.text_of(setting.value) != VISIBLE
        for file in files
        for setting in file.runner_settings()
    )
