"""Repeating in the student's process the patches and changes that a test makes in its checker."""

import logging
import os
import random
import sys
import warnings
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from io import StringIO
from itertools import count
from os import getcwd
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.checks.authors.code import AuthorsCode
from grader.checks.context import CheckContext
from grader.checks.suites.names import Names
from grader.exercise.layout import authors_folders
from grader.sandbox import protocol
from grader.sandbox.calls import Transcript
from grader.sandbox.faults import Fault
from grader.sandbox.objects import (
    SMALL_ARGUMENT,
    STREAMS,
    can_change,
    is_changeable_array,
    write_back,
)
from grader.sandbox.operations import Operation, Value, patches
from grader.sandbox.session import Session
from grader.text import printable
from grader.values import wire

NO_ASYNC = "A test can't be async, or await the student's code."

_OURS = {"pytest", "_pytest", "unittest", "hypothesis", "grader", "sys", "__future__", ""}
_UNSET, _ENVIRON = object(), os.environ
# Watching more copies, or for longer, would make a test that passes many lists quadratic.
_COPIES, _REQUESTS = 8, 20


@dataclass(eq=False)
class Copy:
    """A container of which both sides have one: an attribute, or an argument that was kept."""

    value: Any
    place: Any  # the attribute's owner and name, or the argument's number
    expires: int

    def __post_init__(self) -> None:
        self._objects: dict[int, Any] = {}
        self.seen = self.freeze(self.value)

    def freeze(self, value: Any) -> wire.Flat:
        """Return a snapshot. Objects go by identity, so comparing two asks the student nothing."""
        return wire.flatten(value, self._by_identity, handles=True)

    def as_last_seen(self) -> Any:
        """Rebuild the value as it was when both sides last agreed on it."""
        return wire.revive(self.seen, lambda key, text: self._objects.get(key, Path(text)))

    def _by_identity(self, thing: Any) -> wire.Ref:
        if type(thing) in STREAMS.values():
            return wire.Ref(("stream", "" if thing.closed else ascii(thing.getvalue())))
        self._objects[id(thing)] = thing
        return wire.Ref((id(thing), ""))


class SyncedSession(Session):
    """A session that passes on what a test has patched, seeded or changed, around each request.

    What the test files ask for while they are collected is asked again of each test's child.
    """

    def __init__(self, context: CheckContext, names: Names, authors: AuthorsCode) -> None:
        classes = (*context.student_code.classes, *sorted(names.classes))
        super().__init__(
            context.children,
            replace(context.student_code, functions=(), classes=classes),
            own_folders=authors_folders(context.exercise),
            proxies=True,
            echo=True,
        )
        self._testing = False
        self._journal: list[protocol.Operate] = []
        self._journal_folder: str | None = None  # of the child that it was made with
        self._uses_asyncio = "asyncio" in names.libraries
        self._copies: deque[Copy] = deque(maxlen=_COPIES)
        self._numbers = count()
        self._is_seeded = False  # since the child was last given the state of `random`
        self._environment: tuple[Any, Any] = None, None
        self._limit = sys.getrecursionlimit()
        self._watched = _namespaces(
            {"builtins", *names.libraries} - {self.student_code.module}, authors
        )

        # Only after a seed, or the student's code could foresee a test's unseeded draws.
        def seed(*args: Any, real: Any = random.seed, **kwargs: Any) -> None:
            real(*args, **kwargs)
            self._is_seeded = True

        if "random" in names.libraries:
            vars(random)["seed"] = seed
        self._before_collection = self._snapshot()

    def end_collection(self) -> None:
        """Give up the child that the files were collected with, and keep what they got from it."""
        self._journal_folder = self.folder
        self._objects.keep()
        self.restart()
        self._is_seeded = False

    def start_test(self, abandoned: Collection[str], wants_logs: bool) -> None:
        """Note how things stand, so that this test's own patches can be told from the rest."""
        self._abandoned, self._testing = abandoned, True
        # A library changes as it is used, but only the test files can have changed these two.
        self._before = self._snapshot()
        self._before["os.environ"] = self._before_collection["os.environ"]
        self._before["builtins"] |= self._before_collection["builtins"]
        self._sent: dict[tuple[str, str], Any] = {}
        self._clock = self.requests = 0
        self._relaying, self._wants_logs = False, wants_logs
        self._warning_filters = warnings.filters

    def end_test(self) -> None:
        """Tell a shared child, which outlives the test, what the teardown has put back."""
        with self._lock, suppress(Exception, Fault):  # `fault` and `refusal` keep what matters
            self._send_changes()

    def declined_operator(self) -> str | None:
        """Return why an operator did not reach a student's class, if the author could name it."""
        name = self._objects.proxies.declined
        if name is None or name not in (*self.loading.class_names, *self.loading.loaded.names):
            return None
        return (
            f"Objects of class {printable(name, 60)} take no operators such as ==, unless a test "
            "imports the class or exercise.yaml lists it under `classes`."
        )

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        if not self._testing:
            return super().request(operation, *args, **kwargs)
        with self._lock:
            result = self._in_step(super().request, operation, *args, **kwargs)
            if operation == "__getattr__" and type(result) in (list, dict, set):
                self._copies.append(Copy(result, args, self._clock + _REQUESTS))
            elif operation == "__call__" and not isinstance(args[0], FunctionType):
                self._keep([*args[1:], *kwargs.values()])
            if operation != "__getattr__":
                self._fetch_changes()
        if type(result).__name__ == "coroutine" and self._uses_asyncio:
            self.refuse(NO_ASYNC)
        return result

    def perform(self, operation: Operation[Value], transcript: Transcript | None = None) -> Value:
        if not self._testing:
            return super().perform(operation, transcript)
        with self._lock:
            result: Value = self._in_step(super().perform, operation, transcript)
            self._fetch_changes()
        return result

    def _in_step(self, ask: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Value:
        """Bring the child up to date, and then make one of the test's own requests."""
        self._send_patches()
        self._send_settings()
        self._send_changes()
        declined = self._objects.proxies.declined
        result = ask(*args, **kwargs)
        self._objects.proxies.declined = declined  # our own comparisons are not the test's
        self._clock += 1
        return result

    def _start(self) -> None:
        super()._start()
        if self._testing and self.folder != self._journal_folder:
            for request in self._journal:
                self._import_for(request)
                self._exchange(request)

    def _exchange(self, request: protocol.Operate | protocol.Examine) -> protocol.Reply:
        if not (self._testing or self._depth) and isinstance(request, protocol.Operate):
            self._journal.append(request)
        return super()._exchange(request)

    def _is_listening(self) -> bool:
        """Whether the test has set itself up to see log records or warnings."""
        if self._wants_logs or warnings.filters is not self._warning_filters:
            return True
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        handlers = [handler for logger in loggers for handler in getattr(logger, "handlers", ())]
        kinds = {type(handler) for handler in handlers} - {logging.NullHandler}
        return any(not kind.__module__.startswith("_pytest") for kind in kinds)

    def _snapshot(self) -> dict[str, dict[str, Any]]:
        return {name: dict(now) for name, now in self._now().items()}

    def _now(self) -> dict[str, Any]:
        """Return the present names and values of each place that a test may patch."""
        typed = {"stdin": sys.stdin} if type(sys.stdin) is StringIO else {}
        # Decoding the environment costs more than a request, so it waits for a change.
        raw = {**vars(_ENVIRON)["_data"], _ENVIRON.encodekey("PYTEST_CURRENT_TEST"): None}
        if raw != self._environment[0]:
            decoded = {k: v for k, v in _ENVIRON.items() if not k.startswith("PYTEST_")}
            self._environment = raw, decoded
        places = {"os.environ": self._environment[1], "os.getcwd": {"cwd": getcwd()}}
        return {**self._watched, **places, "sys": {**typed, "argv": sys.argv, "exit": sys.exit}}

    def _send_patches(self) -> None:
        patched = {
            (module, name): value
            for module, now in self._now().items()
            if now != self._before[module]
            for name, value in now.items()
            if not (name.startswith("_") or isinstance(value, ModuleType))
            if not _same(value, self._before[module].get(name, _UNSET))
        }
        sent, self._sent = self._sent, patched
        for key in sent.keys() - patched.keys():
            super().perform(patches.Unpatch(*key))
        for key, value in patched.items():
            if not _same(value, sent.get(key, _UNSET)):
                super().perform(patches.Patch(*key, value))

    def _send_settings(self) -> None:
        if self._limit != sys.getrecursionlimit():
            self._limit = sys.getrecursionlimit()
            super().perform(patches.Patch("sys", "getrecursionlimit()", self._limit))
        if not self._relaying and self._is_listening():
            self._relaying = True
            super().perform(patches.RelayLogs(_log, _warn))
        if self._is_seeded:
            self._is_seeded = False
            super().perform(patches.SetRandomState(random.getstate()))

    def _send_changes(self) -> None:
        """Repeat a change like `cart.items.append(x)`, which reached only our copy of the list."""
        for copy in list(self._copies):
            if copy.expires < self._clock:
                self._copies.remove(copy)
            elif (now := copy.freeze(copy.value)) != copy.seen:
                if type(copy.place) is int:
                    super().perform(patches.ChangeArgument(copy.place, copy.value))
                else:
                    owner, name = copy.place
                    before = copy.as_last_seen()
                    super().perform(patches.ChangeAttribute(owner, name, before, copy.value))
                copy.seen = now

    def _keep(self, given: list[Any]) -> None:
        """Watch a call's small arguments, which an object may keep and change in a later call."""
        numbers = {}
        for position, value in enumerate(given):
            is_large = is_changeable_array(value) and value.size > SMALL_ARGUMENT
            if can_change(value) and type(value) is not tuple and not is_large:
                copy = Copy(value, next(self._numbers), self._clock + _REQUESTS)
                if len(str(copy.seen)) < SMALL_ARGUMENT:
                    self._copies.append(copy)
                    numbers[position] = copy.place
        if numbers:
            super().perform(patches.KeepArguments(numbers))

    def _fetch_changes(self) -> None:
        """Bring our copies of the kept arguments up to date with the student's."""
        if arguments := {copy.place: copy for copy in self._copies if type(copy.place) is int}:
            theirs = dict(super().perform(patches.FetchArguments(list(arguments))))
            for number, copy in arguments.items():
                if number not in theirs:
                    copy.expires = 0  # it has grown too large
                elif copy.freeze(theirs[number]) != copy.seen:
                    write_back(copy.value, theirs[number])
                    copy.seen, copy.expires = copy.freeze(copy.value), self._clock + _REQUESTS


def _log(name: str, level: int, text: str) -> None:
    logging.getLogger(str(name)).log(int(level), "%s", str(text))


def _warn(text: str, category: Any) -> None:
    warnings.warn(str(text), category, stacklevel=1)


def _same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) is str and one == other)


def _namespaces(names: set[str], authors: AuthorsCode) -> dict[str, Any]:
    """Return the namespaces of the libraries among these modules, and of `provided`."""
    namespaces = {}
    for name in sorted(names):
        if name.partition(".")[0] not in _OURS and (name == "provided" or not authors.has(name)):
            with suppress(Exception):  # the test's own import will say what is wrong
                namespaces[name] = vars(import_module(name))
    return namespaces
