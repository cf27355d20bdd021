"""Having the child run a doctest's examples. It is sent their source, and nothing else of them."""

import ast
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from grader.course import layout
from grader.course.exercise import Exercise
from grader.course.parameters import parse
from grader.sandbox import faults
from grader.sandbox.objects.proxy import FunctionProxy
from grader.sandbox.session import Session

_RUN = "grader.sandbox.child.examples:run"


class Shown(NamedTuple):
    """What came of one example."""

    output: str
    exception: str | None  # the end of its traceback


class RemoteDoctest:
    """The examples start with a copy of the names in the student's `module`, and the `given`."""

    def __init__(
        self,
        session: Session,
        name: str,
        module: str | None,
        helpers: dict[str, bytes],
        given: Mapping[str, Any],
    ) -> None:
        self._session = session
        self._run = FunctionProxy(session.request, _RUN)
        # After timeouts, checks are skipped by this label. No other docstring may share it.
        self._run._grade_.label = f"doctest {name.replace('.', '/')}"
        modules = {
            key: each.__name__ for key, each in given.items() if isinstance(each, ModuleType)
        }
        values = {key: each for key, each in given.items() if key not in modules}
        if helpers:
            session.request("put_helpers", helpers)
        session.request("begin_examples", name, module, values, modules)

    def run(self, source: str) -> Shown:
        match self._run(source):
            case (str(output), str() | None as exception):
                return Shown(output, exception)
        self._session.fault = faults.garbled()
        raise self._session.fault

    def raise_again(self) -> None:
        """Raises what the last example raised, as a proxy."""
        self._session.request("raise_again")


def helpers_for(exercise: Exercise, hidden: bool, sources: list[str]) -> dict[str, bytes]:
    """The exercise's own modules that these examples import, and those that they import in turn."""
    available = layout.authors_files(exercise, hidden=False)
    if hidden:
        available |= layout.authors_files(exercise, hidden=True)
    helpers: dict[str, bytes] = {}
    unread = [source.encode(errors="replace") for source in sources]
    while unread:
        wanted = set(_imports(unread.pop()))
        for name, path in available.items():
            is_helper = name.endswith(".py") and not layout.is_authors_module(name)
            top = name.split("/")[0].removesuffix(".py")
            if is_helper and top in wanted and name not in helpers:
                helpers[name] = path.read_bytes()
                unread.append(helpers[name])
    return helpers


def _imports(source: bytes) -> Iterator[str]:
    for node in ast.walk(ast.Module(parse(source), [])):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
