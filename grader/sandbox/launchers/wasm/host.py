"""The process that runs children, one after another. Student code never leaves its instance."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress

from grader.sandbox import protocol, scratch
from grader.sandbox.launchers import CheckerHost, Line
from grader.sandbox.launchers.native.sockets import SocketTransport
from grader.sandbox.launchers.wasm import (
    KILLED,
    TELL_MISSING,
    InstanceEnded,
    foreign_paths,
    native_features,
)
from grader.sandbox.launchers.wasm.runtime import STACK_BYTES, EndChild, Runtime, Trapped
from grader.values import wire

_TRAPPED = -6  # as if by SIGABRT
_GRACE_SECONDS = 0.05  # for a child to come back for its next message
_CLEARING_SECONDS = 10
_MOST_REPORTS = 200  # of missing features, from one child
_OPEN_FILES = 64 + 16  # the child's, and the host's own


def serve(host: CheckerHost) -> None:
    """Run children for the engine until it goes, which ends this process whatever they do."""
    line = host.line
    image = (line.receive() or b"").decode()
    try:
        runtime = Runtime(image)
    except Exception as error:
        line.send(repr(error).encode())
        return
    line.send(b"")
    _limit_files()
    threading.stack_size(STACK_BYTES + (8 << 20))
    thread = ThreadPoolExecutor(1)
    while True:
        _serve_child(line, runtime, thread)


def _serve_child(line: Line, runtime: Runtime, thread: ThreadPoolExecutor) -> None:
    transport = line.receive_transport()
    assert isinstance(transport, SocketTransport)
    child = _Child(transport)
    running = thread.submit(child.run, runtime)
    line.send(b"")
    while line.receive() == TELL_MISSING:
        line.send(json.dumps(child.take_missing_features()).encode())
    if not wait([running], _GRACE_SECONDS).done and child.is_over:
        wait([running], _CLEARING_SECONDS)
    is_free = running.done()
    failure = running.exception() if is_free else None
    ending = InstanceEnded(
        exit_code=running.result() if is_free and not failure else KILLED,
        missing_features=child.take_missing_features(),
        is_free=is_free and not failure,
        failure=repr(failure) if failure else "",
    )
    line.send(json.dumps(ending).encode())


def _limit_files() -> None:
    """Limit the size and number of open files, where the system can.

    On every system the engine also watches the scratch folder's total size.
    """
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_FSIZE: scratch.MAX_FILE_BYTES,
            resource.RLIMIT_NOFILE: _OPEN_FILES,
        }
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))


class _Child:
    """The host's side of one child: its messages, its output and the features that it missed."""

    def __init__(self, transport: SocketTransport) -> None:
        self._transport = transport
        transport.messages.setblocking(True)
        transport.output.setblocking(True)
        self._incoming = transport.messages.makefile("rb")
        self._unread: list[bytes] = []
        self._paths: foreign_paths.ForeignPaths | None = None
        self._reports = 0
        self._missing_features: list[str] = []
        self.is_over = False  # none of its code will run again

    def run(self, runtime: Runtime) -> int:
        """Run the child to its end, and return its exit code."""
        with closing(self._transport), self._incoming:
            try:
                return self._run(runtime)
            except EndChild as ended:
                return ended.exit_code
            except Trapped:
                self._missing_features.append(native_features.BREAKDOWN)
                return _TRAPPED
            finally:
                self.is_over = True

    def take_missing_features(self) -> list[str]:
        """Return what it has missed since the last call, and would have had natively."""
        return [
            self._missing_features.pop(0) for _ in range(len(self._missing_features))
        ]  # it may be adding more

    def _run(self, runtime: Runtime) -> int:
        """Answer the first requests ourselves, and start the instance once its folder is known."""
        own_modules: list[str] = []
        body = self.receive()
        while isinstance(request := protocol.decode_request(body), protocol.Import):
            own_modules += request.libraries
            self.send(protocol.encode(protocol.Imported()))
            body = self.receive()
        assert isinstance(request, protocol.Confine)
        self._unread.append(body)
        seen_as = request.folder
        if sys.platform == "win32":
            self._paths, seen_as = foreign_paths.ForeignPaths(request.folder), foreign_paths.SEEN_AS
        return runtime.run(self, request.folder, seen_as, request.memory_mb, own_modules)

    def send(self, frame: bytes) -> None:
        if self._paths and len(frame) <= wire.MAX_BYTES:
            body = self._paths.for_grader(frame[wire.HEADER.size :])
            frame = wire.HEADER.pack(len(body)) + body
        try:
            self._transport.messages.sendall(frame)
        except OSError:
            raise self._ended() from None

    def receive(self) -> bytes:
        if self._unread:
            body = self._unread.pop()
        else:
            body = self._read(wire.HEADER.unpack(self._read(wire.HEADER.size))[0])
        return self._paths.for_child(body) if self._paths else body

    def print(self, data: bytes) -> None:
        with suppress(OSError):
            self._transport.output.sendall(data)

    def missing(self, sort: str, name: str) -> None:
        self._reports += 1
        if self._reports <= _MOST_REPORTS and (words := native_features.describe(sort, name[:100])):
            self._missing_features.append(words)

    def _read(self, size: int) -> bytes:
        with suppress(OSError):
            if len(data := self._incoming.read(size)) == size:
                return data
        raise self._ended()

    def _ended(self) -> EndChild:
        self.is_over = True
        return EndChild(KILLED)
