"""A right answer that changes its arguments after each call, as a student's code is free to."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from traceback import walk_tb
from typing import Any

from grader.checks.authors.assertions import SIDES
from grader.checks.context import CheckContext
from grader.checks.properties.replies import MutationTrial
from grader.checks.properties.run import Property
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.session import Session
from grader.values import wire

_CHANGEABLE = list, dict, set, deque, bytearray


def _changeables(value: Any, seen: set[int]) -> Iterator[Any]:
    """Yield each container in a value, innermost first: a shallow copy still shares those."""
    if id(value) in seen or not issubclass(type(value), (*_CHANGEABLE, tuple)):
        return
    seen.add(id(value))
    if issubclass(type(value), list | tuple | deque | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _changeables(item, seen)
    if issubclass(type(value), _CHANGEABLE):
        yield value


def _refill(container: Any, items: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        for key, item in items:
            container[key] = item
    elif isinstance(container, set):
        container.update(items)
    else:
        container.extend(items)


def _empty(container: Any) -> None:
    container.clear()


def _reverse(container: Any) -> None:
    items = container.items() if isinstance(container, dict) else container
    _refill(container, list(items)[::-1])


def _alter(container: Any) -> None:
    """Change every item. Emptying is not enough for `all(x in result for x in xs)`."""
    if isinstance(container, dict):
        _refill(container, [(key, _another(item)) for key, item in container.items()])
    else:
        _refill(container, [_another(item) for item in container])


def _another(item: Any) -> Any:
    if type(item) is int:
        return item ^ 1  # a byte stays a byte
    if type(item) is float:
        return item + 1
    if type(item) is bool:
        return not item
    if type(item) is tuple:
        return tuple(map(_another, item))
    return item + "x" if type(item) is str else item


CHANGES: dict[str, Callable[[Any], None]] = {
    "empties": _empty,
    "reverses": _reverse,
    "overwrites": _alter,
}


class ArgumentMutator:
    """Makes one of the CHANGES after each call of these functions, and notes what it sees."""

    def __init__(self, change: str, functions: list[str]) -> None:
        self._change, self._functions = change, functions
        self._could_change: set[str] = set()
        self._did_change: set[str] = set()
        self._objected = False
        # Of the present example.
        self._originals: list[tuple[Any, wire.Flat]] = []
        self._results: list[Any] = []

    def context(self, context: CheckContext) -> CheckContext:
        """Return a context whose sessions make the change."""
        return _MutatingContext(**vars(context), mutator=self)

    def watching(self, found: Property) -> Property:
        """Return the property with a body that notes why it fails."""

        def body(**arguments: Any) -> Any:
            self._originals, self._results = [], []
            try:
                return found.body(**arguments)
            except AssertionError as error:
                self._objected = self._is_objection(error, found.draws)
                raise

        return replace(found, body=body)

    def trial(self, passed: bool) -> MutationTrial:
        """Return what was seen, once the property has run."""
        return MutationTrial(passed, self._objected, self._could_change, self._did_change)

    def after_call(self, function: str, arguments: Any, result: Any, changed: bool) -> None:
        """Note what a call did to its arguments, and then change them."""
        self._results.append(result)
        if changed:
            self._did_change.add(function)
        containers = list(_changeables(arguments, set()))
        if containers:
            self._could_change.add(function)
        if function in self._functions:
            # What the result shares with an argument would be changed with it, and be wrong.
            in_result = set(map(id, _changeables(result, set())))
            containers = [each for each in containers if id(each) not in in_result]
            self._originals += [(each, _content(each)) for each in containers]
            for container in containers:
                CHANGES[self._change](container)

    def _is_objection(self, error: AssertionError, draws: bool) -> bool:
        """Return whether the assert compared an argument with the property's own record of it."""
        values = dict([*walk_tb(error.__traceback__)][-1][0].f_locals)
        left, right = (values.pop(name, None) for name in SIDES)
        for argument, record in (left, right), (right, left):
            # With a drawn argument, only a variable can hold the record. Otherwise a literal can.
            is_kept = not draws or any(record is value for value in values.values())
            if is_kept and not any(record is result for result in self._results):
                originals = (content for each, content in self._originals if each is argument)
                if _content(record) in originals:
                    return True
        return False


def _content(value: Any) -> wire.Flat:
    with suppress(wire.WireError):
        return wire.flatten(value)
    return None


class _MutatingSession(Session):
    mutator: ArgumentMutator

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        target = target_of(args[0]) if operation == "__call__" else None
        if target is None:
            return super().request(operation, *args, **kwargs)
        result, self.changed_argument = None, False
        try:
            result = super().request(operation, *args, **kwargs)
            return result
        finally:
            function = target.label.rpartition(".")[2]
            arguments = (*args[1:], *kwargs.values())
            self.mutator.after_call(function, arguments, result, self.changed_argument)


@dataclass(frozen=True, kw_only=True)
class _MutatingContext(CheckContext):
    mutator: ArgumentMutator

    def session(self, mirrors: bool = False, check_files: tuple[str, ...] = ()) -> Session:
        folders, proxies = self.exercise.authors_folders, bool(self.student_code.classes)
        session = _MutatingSession(
            self.children,
            self.student_code,
            own_folders=folders,
            proxies=proxies,
            mirrors=mirrors,
            check_files=check_files,
        )
        session.mutator = self.mutator
        return session
