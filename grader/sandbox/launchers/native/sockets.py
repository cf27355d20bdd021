"""A child's transport and a checker's line, over sockets."""

import select
import socket
import sys
from contextlib import suppress

from grader.sandbox.launchers import MAX_PRINTED, Listener, Transport
from grader.values.wire import HEADER

_CHUNK = 1 << 16


class SocketTransport:
    """A Transport with one socket for a child's messages, and one for what it prints."""

    def __init__(self, messages: socket.socket, output: socket.socket) -> None:
        self.messages, self.output = messages, output
        self._printed = bytearray()
        self._watched = _Watched(messages, output)
        messages.setblocking(False)
        output.setblocking(False)

    def send(self, data: bytes | memoryview) -> int:
        try:
            return self.messages.send(data)
        except BlockingIOError:
            return 0
        except OSError:
            raise EOFError from None

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        ready = self._watched.readable(seconds, writing)
        if self.output in ready:
            self._read_output()
        if self.messages not in ready:
            return b""
        try:
            data = self.messages.recv(_CHUNK)
        except ConnectionError:
            raise EOFError from None
        if not data:
            raise EOFError
        return data

    def take_printed(self) -> bytes:
        if self.output in self._watched.sockets.values():
            self._read_output()
        printed, self._printed = bytes(self._printed), bytearray()
        return printed

    def close(self) -> None:
        self.messages.close()
        self.output.close()

    def _read_output(self) -> None:
        try:
            data = self.output.recv(_CHUNK)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self._printed += data[: MAX_PRINTED + 1 - len(self._printed)]
        if not data:
            self._watched.remove(self.output)


class SocketLine:
    """A Line over one socket.

    `peer` is the id of the process at the other end, which Windows needs in order to pass a socket.
    """

    def __init__(self, own: socket.socket, peer: int = 0) -> None:
        self.socket, self._peer = own, peer

    def send(self, message: bytes) -> None:
        try:
            self.socket.sendall(HEADER.pack(len(message)) + message)
        except OSError:
            raise EOFError from None

    def receive(
        self, seconds: float | None = None, listener: Listener | None = None
    ) -> bytes | None:
        if seconds is not None and not _Watched(self.socket).readable(seconds):
            return None
        return self._exactly(HEADER.unpack(self._exactly(HEADER.size))[0])

    def send_transport(self, transport: Transport) -> None:
        if not isinstance(transport, SocketTransport):
            raise TypeError("a checker in another process needs a transport over sockets")
        sockets = transport.messages, transport.output
        if sys.platform == "win32":
            for each in sockets:
                self.send(each.share(self._peer))
        else:
            with suppress(ConnectionError):  # the next message shows that it has gone
                socket.send_fds(self.socket, [b"."], [each.fileno() for each in sockets])

    def receive_transport(self) -> Transport:
        if sys.platform == "win32":
            return SocketTransport(*(socket.fromshare(self.receive()) for _ in range(2)))
        descriptors = socket.recv_fds(self.socket, 1, 2)[1]
        return SocketTransport(*(socket.socket(fileno=each) for each in descriptors))

    def close(self) -> None:
        self.socket.close()

    def _exactly(self, size: int) -> bytes:
        data = bytearray()
        with suppress(ConnectionError):
            while len(data) < size and (more := self.socket.recv(size - len(data))):
                data += more
        if len(data) < size:
            raise EOFError
        return bytes(data)


class _Watched:
    """Sockets to wait for. Windows has no poll; elsewhere, select fails on high descriptors."""

    def __init__(self, *sockets: socket.socket) -> None:
        self._first = sockets[0]
        self.sockets = {each.fileno(): each for each in sockets}
        if sys.platform != "win32":
            self._poll = select.poll()
            for each in sockets:
                self._poll.register(each, select.POLLIN)

    def readable(self, seconds: float, writing: bool = False) -> list[socket.socket]:
        """Wait for sockets that have data. If `writing`, room in the first ends the wait too."""
        if sys.platform == "win32":
            return select.select(self.sockets.values(), [self._first] * writing, [], seconds)[0]
        if writing:
            self._poll.modify(self._first, select.POLLIN | select.POLLOUT)
        events = self._poll.poll(seconds * 1000)
        if writing:
            self._poll.modify(self._first, select.POLLIN)
        return [self.sockets[number] for number, event in events if event != select.POLLOUT]

    def remove(self, closed: socket.socket) -> None:
        self.sockets = {n: each for n, each in self.sockets.items() if each is not closed}
        if sys.platform != "win32":
            with suppress(ValueError):  # it has been closed on this side too
                self._poll.unregister(closed)
