"""A suite's session, which repeats in the student's process what a test has patched or seeded."""

import logging
import sys
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from grader.checks.authors.code import AuthorsCode
from grader.checks.context import CheckContext
from grader.checks.suites.names import Names
from grader.sandbox import protocol
from grader.sandbox.calls import Transcript
from grader.sandbox.channel import Channel
from grader.sandbox.faults import CannotCross, Fault
from grader.sandbox.mirror.patches import PatchWatcher, relay_of_logs
from grader.sandbox.objects.mirrored import MirroredTable
from grader.sandbox.objects.provided_classes import is_provided
from grader.sandbox.operations import Operation, Value
from grader.sandbox.operations.patches import CatchUp
from grader.sandbox.session import Session
from grader.text import printable
from grader.values import PROVIDED

_OURS = {"pytest", "_pytest", "unittest", "hypothesis", "grader", "sys", "__future__", ""}
_GENERATORS = {"random": "random", "numpy": "numpy.random"}  # by package
_NOTICES = protocol.Printed | protocol.Talk | protocol.Tracing


class SyncedSession(Session):
    """A session that passes on what a test has patched or seeded, before each request.

    What the test files ask for while they are collected is asked again of each test's child.
    """

    _objects: MirroredTable
    _watches_arguments = False

    def __init__(self, context: CheckContext, names: Names, authors: AuthorsCode) -> None:
        classes = (*context.student_code.classes, *sorted(names.classes))
        super().__init__(
            context.children,
            replace(context.student_code, functions=(), classes=classes),
            own_folders=context.exercise.authors_folders,
            proxies=True,
            mirrors=True,
            check_files=names.files,
            echo=True,
        )
        self._objects.record()
        self._testing = False
        self._journal: list[protocol.Operate | protocol.Answer] = []
        self._journal_loading: str | None = None  # the id of the child that it was made with
        libraries = {"builtins", *names.libraries} - {self.student_code.module}
        packages = {name.partition(".")[0] for name in libraries}
        self._watcher = PatchWatcher(
            _namespaces(libraries, authors) | self._provided_classes(),
            generators=[module for name, module in _GENERATORS.items() if name in packages],
        )

    def end_collection(self) -> None:
        """Give up the child that the files were collected with, and keep what they got from it."""
        self._journal_loading = self.loading_id
        self._objects.keep()
        self.restart()
        self._watcher.seeded.clear()

    def start_test(self, abandoned: Collection[str], wants_logs: bool) -> None:
        """Note how things stand, so that this test's own patches can be told from the rest."""
        self._abandoned, self._testing = abandoned, True
        self._watcher.start_afresh()
        self.requests = 0
        self._relaying, self._wants_logs = False, wants_logs
        self._warning_filters = warnings.filters

    def end_test(self) -> None:
        """Tell a shared child, which outlives the test, what the teardown has put back."""
        requests = self.requests
        with suppress(Exception, Fault):  # `fault` and `refusal` keep what matters
            if requests or self._journal:
                super().perform(CatchUp())
        self.requests = requests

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
        with self._lock:
            self._send_patches()
            return super().request(operation, *args, **kwargs)

    def perform(self, operation: Operation[Value], transcript: Transcript | None = None) -> Value:
        with self._lock:
            self._send_patches()
            return super().perform(operation, transcript)

    def _send_patches(self) -> None:
        if not self._testing:
            return
        tallies = self.tallies  # which the mirror keeps alike
        patched = self._watcher.patched().items()
        news = [*self._watcher.news({at: new for at, new in patched if _path(*at) not in tallies})]
        if not self._depth:  # within a call, the limit has been raised for our own frames
            news += self._watcher.new_recursion_limit()
        if not self._relaying and self._is_listening():
            self._relaying = True
            news.append(relay_of_logs())
        for operation in news:
            super().perform(operation)

    def _begin(self, channel: Channel) -> None:
        """Begin a check. A new child first hears all that was said during the collection."""
        if self._testing and self._journal and self.loading_id != self._journal_loading:
            channel.send(self._beginning()._replace(mirroring="lasting"))
            for message in self._journal:
                if isinstance(message, protocol.Operate):
                    self._import_for(message)
                channel.start_call()
                channel.send(message)
                channel.receive(lambda reply: isinstance(reply, _NOTICES))
        super()._begin(channel)

    def _send(self, message: protocol.Operate | protocol.Examine | protocol.Answer) -> None:
        if not (self._testing or isinstance(message, protocol.Examine)):
            self._journal.append(message)
        super()._send(message)

    def _is_listening(self) -> bool:
        """Whether the test has set itself up to see log records or warnings."""
        if self._wants_logs or warnings.filters is not self._warning_filters:
            return True
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        handlers = [handler for logger in loggers for handler in getattr(logger, "handlers", ())]
        kinds = {type(handler) for handler in handlers} - {logging.NullHandler}
        return any(not kind.__module__.startswith("_pytest") for kind in kinds)

    def _provided_classes(self) -> dict[str, Any]:
        """Return the namespace of each class in provided.py, which a test may patch too."""
        if b"class " in self.student_code.provided:
            with suppress(CannotCross):
                self._objects.provided_module()
        self._objects.refusal = None
        names = vars(sys.modules[PROVIDED]) if PROVIDED in sys.modules else {}
        classes = {name: each for name, each in names.items() if isinstance(each, type)}
        return {f"{PROVIDED}:{name}": vars(c) for name, c in classes.items() if is_provided(c)}


def _path(space: str, name: str) -> str:
    """Return the path of a patched place, if that is in provided.py."""
    module, _, kind = space.partition(":")
    return f"{kind}.{name}".lstrip(".") if module == PROVIDED else ""


def _namespaces(names: set[str], authors: AuthorsCode) -> dict[str, Any]:
    """Return the namespaces of the libraries among these modules, and of `provided`."""
    namespaces = {}
    for name in sorted(names):
        if name.partition(".")[0] not in _OURS and (name == PROVIDED or not authors.has(name)):
            with suppress(Exception):  # the test's own import will say what is wrong
                namespaces[name] = vars(import_module(name))
    return namespaces
