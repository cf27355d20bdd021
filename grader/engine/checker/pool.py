"""The engine's side of checkers: keeping loaded ones, and seeing a task through."""

from __future__ import annotations

import os
import pickle
from contextlib import ExitStack
from time import monotonic
from typing import TYPE_CHECKING, Any

from grader.checks.context import CheckContext, student_code_of
from grader.checks.registry import kind_named
from grader.engine.checker import messages
from grader.engine.checker.messages import Done, SentContext
from grader.engine.checker.recording import Recording
from grader.errors import GradeError, MachineError
from grader.sandbox import scratch
from grader.sandbox.children import Child, RunningChild
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import CheckerProcess, Sandbox
from grader.submission import NO_SUBMISSION

if TYPE_CHECKING:
    from grader.engine.checker import CheckerSource

_TICK = 0.25


class CheckerPool:
    """Keeps one loaded checker for each source, from which a copy is made for each task."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._loaded: dict[CheckerSource, tuple[CheckerProcess, str]] = {}
        self._recordings: dict[tuple[str, bool], Recording] = {}  # by kind and `hidden`

    def do(
        self,
        source: CheckerSource,
        method: str,
        args: tuple[Any, ...],
        context: CheckContext,
        seconds: float,
    ) -> Done:
        """Have a copy of the loaded checker call a method, loading the files first if need be.

        Raises a Fault if the author's own code is busy or asleep for longer than `seconds`.
        """
        task = messages.Task(method, args, SentContext.of(context))
        reusable = False
        try:
            if source not in self._loaded:
                loaded = self._load(source, context, seconds)
                if loaded.recording:
                    self._recordings[source.kind, source.hidden] = loaded.recording
                if loaded.error:
                    return loaded
                if not loaded.reusable:
                    return _Conversation(self._loaded[source][0], context, seconds).hold(task)
            copy = self._loaded[source][0].fork()
            try:
                done = _Conversation(copy, context, seconds).hold(task)
            finally:
                copy.close()
            reusable = done.reusable
            return done
        finally:
            if not reusable:
                self._drop(source)

    def close(self) -> None:
        for source in list(self._loaded):
            self._drop(source)

    def _load(self, source: CheckerSource, context: CheckContext, seconds: float) -> Done:
        launcher = self._sandbox.checkers
        folder = os.path.join(launcher.root, os.urandom(8).hex())
        self._loaded[source] = launcher.start(), folder
        os.mkdir(folder)
        if not kind_named(
            source.kind
        ).loads_submission:  # then this checker outlives the submission
            student_code = student_code_of(context.exercise, NO_SUBMISSION)
            context = CheckContext(context.exercise, NO_SUBMISSION, student_code, children=None)
        request = messages.LoadFiles(
            kind=source.kind,
            hidden=source.hidden,
            context=SentContext.of(context),
            folder=folder,
            scratch_root=self._sandbox.children.root,
            libraries=launcher.libraries,
            allowed_files=source.allowed_files,
            recording=self._recordings.get((source.kind, source.hidden)),
        )
        return _Conversation(self._loaded[source][0], context, seconds).hold(request)

    def _drop(self, source: CheckerSource) -> None:
        if source in self._loaded:
            checker, folder = self._loaded.pop(source)
            checker.close()
            scratch.remove(folder)


class _Conversation:
    """One request to a checker, during which the engine starts and watches children for it."""

    def __init__(self, checker: CheckerProcess, context: CheckContext, seconds: float) -> None:
        self._checker, self._context, self._seconds = checker, context, seconds
        self._children: dict[str, Child] = {}  # by folder
        self._releases = ExitStack()
        self._asleep = 0.0
        self._next_look = monotonic() + _TICK

    def hold(self, request: messages.LoadFiles | messages.Task) -> Done:
        with self._releases:
            try:
                self._checker.line.send(pickle.dumps(request))
                while not isinstance(message := self._receive(), Done):
                    self._serve(message)
            except EOFError:
                raise MachineError("The process that runs a check ended early.") from None
        return message

    def _receive(self) -> messages.FromChecker:
        while True:
            data = self._checker.line.receive(_TICK, self._overhear)
            if monotonic() > self._next_look:
                self._enforce_limits(silent=data is None)
            if data is not None:
                return messages.decode(data)

    def _overhear(self, data: bytes) -> bool:
        if not data:
            self._enforce_limits(silent=True)
            return True
        message = messages.decode(data)
        if not isinstance(message, Done):
            self._serve(message)
        return not isinstance(message, Done)

    def _enforce_limits(self, silent: bool) -> None:
        """End a checker that is over time. A student's huge `n` can keep it in `range(n)`."""
        usage, self._next_look = self._checker.process.usage(), monotonic() + _TICK
        self._asleep += _TICK * (silent and not usage.runnable)
        if max(usage.cpu_seconds, self._asleep) > self._seconds:
            message = "The check could not finish with what your code gave it."
            raise Fault("timeout", message, maybe_machine_fault=usage.cpu_seconds <= self._seconds)

    def _serve(self, request: messages.TakeChild | messages.AskChild) -> None:
        line, child = self._checker.line, None
        returned: Any = None
        raised: BaseException | None = None
        try:
            if isinstance(request, messages.TakeChild):
                child = self._take(request.of_reference)
                returned = child.loading
            else:
                returned = self._ask(self._children[request.folder], request.method)
        except (Fault, GradeError) as error:
            raised = error
        line.send(pickle.dumps((returned, raised)))
        if child:
            line.send_transport(child.transport)

    def _take(self, of_reference: bool) -> Child:
        supply = self._context.reference if of_reference else self._context.children
        assert supply
        child = supply.take()
        if isinstance(child, RunningChild):
            self._checker.share_core(child.process)
        self._children[child.loading.folder] = child
        self._releases.callback(supply.release, child)
        return child

    def _ask(self, child: Child, method: str) -> Any:
        if method != "look":
            return getattr(child, method)()
        # While the checker waits for a core, a reply may be lying ready for it.
        usage, own = child.look(), self._checker.process.usage()
        return usage._replace(queued_seconds=usage.queued_seconds + own.queued_seconds)
