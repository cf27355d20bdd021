"""Having the child run a doctest's examples. It is sent their source, and nothing else of them."""

import ast
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from grader.exercise import Exercise, layout
from grader.exercise.parameters import parse
from grader.pysource import imported_packages
from grader.sandbox import faults
from grader.sandbox.operations import doctests as ops
from grader.sandbox.operations.doctests import Shown
from grader.sandbox.session import Session
from grader.values import wire


class RemoteDoctest:
    """A doctest in the child. It starts with a copy of the `module`'s names, and those `given`."""

    def __init__(
        self,
        session: Session,
        name: str,
        module: str | None,
        helpers: dict[str, bytes],
        given: Mapping[str, Any],
        as_cell: bool = False,
    ) -> None:
        self._session, self._name = session, name
        modules = {
            key: each.__name__ for key, each in given.items() if isinstance(each, ModuleType)
        }
        values = {key: each for key, each in given.items() if key not in modules}
        if helpers:
            session.perform(ops.PutHelpers(helpers))
        session.perform(ops.BeginExamples(name, module, values, modules, as_cell))

    def run(self, source: str) -> Shown:
        return self._session.perform(ops.RunExample(self._name, source))

    def evaluate(self, source: str, mode: str, given: bytes, wanted: list[str]) -> ops.Evaluated:
        piece = ops.EvaluatePiece(self._name, source, mode, wire.to_bulk(given), wanted)
        return self._session.perform(piece)

    def copy(self, number: int, keys_only: bool) -> wire.Flat:
        return self._session.perform(ops.CopyValue(self._name, number, keys_only))

    def items(self, number: int) -> list[ops.Held] | int | None:
        return self._session.perform(ops.ListItems(self._name, number))

    def revive(self, flat: wire.Flat, resolve: Callable[..., Any]) -> Any:
        """Rebuild a copy. One that is forged ends the check."""
        try:
            return wire.revive(flat, resolve)
        except wire.Garbled:
            self._session.fault = faults.garbled()
        except wire.WireError as error:
            self._session.fault = faults.CannotSend("failed", f"The result {error}.")
        raise self._session.fault

    def not_plain_data(self) -> faults.Fault:
        """End the check, because an object with operators of its own met the expected data."""
        self._session.fault = faults.NotPlainData("failed", "The result is not plain data.")
        return self._session.fault

    def unanswered(self, names: list[str]) -> str | None:
        """Return the first of these names that holds `...`."""
        found = self._session.perform(ops.FindUnanswered(self._name, names))
        return next((name for name in names if name in found), None)

    def raise_again(self) -> None:
        """Raise what the last example raised, as a proxy."""
        self._session.perform(ops.RaiseAgain())


def helpers_for(exercise: Exercise, hidden: bool, sources: list[str]) -> dict[str, bytes]:
    """Return the exercise's own modules that these examples import, directly or in turn."""
    available = layout.authors_files(exercise, hidden=False)
    if hidden:
        available |= layout.authors_files(exercise, hidden=True)
    helpers: dict[str, bytes] = {}
    unread = [source.encode(errors="replace") for source in sources]
    while unread:
        wanted = imported_packages(ast.walk(ast.Module(parse(unread.pop()), [])))
        for name, path in available.items():
            is_helper = name.endswith(".py") and not layout.is_authors_module(name)
            top = name.split("/")[0].removesuffix(".py")
            if is_helper and top in wanted and name not in helpers:
                helpers[name] = path.read_bytes()
                unread.append(helpers[name])
    return helpers
