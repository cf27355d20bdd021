"""What a checker does: confine itself, load the author's files, and carry out one task."""

import os
import random
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pickle import loads  # by name, since a test may patch the module
from typing import Any

from grader.checks.context import CheckContext
from grader.checks.registry import kind_named
from grader.engine.checker import messages
from grader.engine.checker.guard import FileGuard
from grader.engine.checker.recording import PlaybackTransport, Recording, RecordingTransport
from grader.errors import GradeError, GraderError
from grader.sandbox.chance import replace_entropy, restart_entropy, when_imported
from grader.sandbox.children import Child, Loading
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import CheckerHost, Line, Transport, Usage

_LEAST_MEMORY_MB = 512


def run_checker(host: CheckerHost) -> None:
    """Be a checker until the engine ends this process."""
    checker = _Checker(host, _receive(host.line))
    if checker.load():
        host.serve_copies(checker.do_task)
    else:
        host.serve_once(checker.do_task)


class _Checker:
    def __init__(self, host: CheckerHost, request: messages.LoadFiles) -> None:
        self._host, self._request = host, request
        self._line = host.line
        self._temporary = os.path.join(request.folder, "tmp")
        self._guard = FileGuard(request)
        self._loaded: object = None
        self._can_copy = False
        self._is_loading = True
        self._recording: Recording | None = None

    def load(self) -> bool:
        """Load the author's files, and return whether tasks can be done in copies."""
        self._answer(self._load)
        self._is_loading, self._recording = False, None
        self._random_state = random.getstate()
        return self._can_copy and self._is_clean()

    def do_task(self, line: Line) -> None:
        self._line = line
        task: messages.Task = _receive(line)
        random.setstate(self._random_state)  # forking has seeded it anew
        restart_entropy("checker's task")
        context = self._context(task.context)
        self._guard.submission = context.student_code.files
        self._guard.files_read = context.files_read
        self._answer(lambda: getattr(self._loaded, task.method)(context, *task.args))

    def _load(self) -> None:
        request, host = self._request, self._host
        kind, context = kind_named(request.kind), self._context(request.context)
        self._fix_environment(context)
        host.limit_memory(max(_LEAST_MEMORY_MB, context.exercise.settings.limits.memory_mb))
        if kind.loads_submission:
            self._guard.submission = context.student_code.files
        self._guard.install(host)
        self._loaded = kind.load(context, request.hidden)
        self._can_copy = host.can_fork()

    def _fix_environment(self, context: CheckContext) -> None:
        os.mkdir(self._temporary)
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), self._temporary))
        tempfile.tempdir = self._temporary
        os.chdir(context.exercise.root)
        random.seed("checker")  # not a child's seed, or their draws would agree
        replace_entropy("checker's files")
        when_imported("hypothesis", lambda _: self._steady_hypothesis())
        when_imported("doctest", lambda _: _refuse_doctest())

    def _steady_hypothesis(self) -> None:
        from grader.checks.authors.hypothesis_adapter import make_steady

        make_steady(self._request.folder)

    def _is_clean(self) -> bool:
        """Return whether no temporary file is left, which the next task would find."""
        return not os.listdir(self._temporary)

    def _answer(self, work: Callable[[], Any]) -> None:
        result, error = None, None
        try:
            result = work()
        except GradeError as raised:
            error = type(raised).__name__, str(raised)
        except BaseException as raised:
            error = GraderError.__name__, f"grade itself failed: {raised!r}"
        self._guard.remove_copies()
        done = messages.Done(
            result=result,
            error=error,
            uses=list(self._guard.uses),
            refused=list(self._guard.refused),
            reusable=self._can_copy and self._is_clean(),
            recording=self._recording,
        )
        self._line.send(messages.encode(done))

    def _context(self, sent: messages.SentContext) -> CheckContext:
        children = _RemoteChildren(self, of_reference=False) if sent.has_children else None
        reference = _RemoteChildren(self, of_reference=True) if sent.has_reference else None
        return replace(sent.context, children=children, reference=reference)

    def take_child(self, of_reference: bool) -> "_RemoteChild":
        loading: Loading = self.ask_engine(messages.TakeChild(of_reference))
        self._guard.allow_scratch(loading.folder)
        transport = self._line.receive_transport()
        if self._is_loading:
            transport = self._recorded(transport, loading.id)
        return _RemoteChild(self, loading, transport)

    def _recorded(self, transport: Transport, loading_id: str) -> Transport:
        earlier = self._request.recording
        if earlier and earlier.loading_id == loading_id:
            transport.close()
            return PlaybackTransport(earlier)
        self._recording = Recording(loading_id)
        return RecordingTransport(transport, self._recording)

    def ask_engine(self, request: messages.FromChecker) -> Any:
        self._line.send(messages.encode(request))
        returned, raised = _receive(self._line)
        if raised:
            raise raised
        return returned


class _RemoteChildren:
    """A supply of children in a checker, which only talks to them. The engine starts each."""

    def __init__(self, checker: _Checker, of_reference: bool) -> None:
        self._checker, self._of_reference = checker, of_reference

    def take(self) -> Child:
        return self._checker.take_child(self._of_reference)

    def release(self, child: Child) -> None:
        child.transport.close()


class _RemoteChild:
    def __init__(self, checker: _Checker, loading: Loading, transport: Transport) -> None:
        self._checker, self.loading, self.transport = checker, loading, transport

    def look(self) -> Usage:
        usage: Usage = self._checker.ask_engine(messages.AskChild(self.loading.folder, "look"))
        return usage

    def cause_of_death(self) -> Fault:
        request = messages.AskChild(self.loading.folder, "cause_of_death")
        fault: Fault = self._checker.ask_engine(request)
        return fault

    def stop(self) -> None:
        self._checker.ask_engine(messages.AskChild(self.loading.folder, "stop"))


def _refuse_doctest() -> None:
    from grader.checks.authors.doctest_refusal import refuse_doctest

    refuse_doctest()


def _receive(line: Line) -> Any:
    return loads(line.receive() or b"")
