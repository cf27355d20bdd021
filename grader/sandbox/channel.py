"""The grader's end of one child: messages in and out, with every limit enforced from outside."""

import os
import select
import signal
import sys
from contextlib import suppress
from socket import socket
from time import monotonic
from typing import Literal

from grader.sandbox import scratch
from grader.sandbox.launchers.native import Child
from grader.values import wire

MAX_PRINTED = 2000
MAX_RECEIVED = 128 << 20
MAX_THREADS = 256
_TICK = 0.02

Turn = tuple[bool, bytes, bytes]  # whether it starts a call, the message, and the reply
FaultVerdict = Literal["failed", "error", "timeout", "memory", "crashed", "skipped"]


class Fault(BaseException):
    """The student's code ended the check. No `except Exception` in a check can swallow it."""

    def __init__(self, verdict: FaultVerdict, message: str) -> None:
        super().__init__(message)
        self.verdict, self.message = verdict, message


def backstop(cpu_seconds: float) -> float:
    """The wall-clock time that catches a sleeper, yet spares right code on a busy machine."""
    return 3 * cpu_seconds + 1


class Channel:
    def __init__(self, child: Child, folder: str, call_seconds: float, check_seconds: float):
        self._child, self._folder = child, folder
        self._call_seconds, self._check_seconds = call_seconds, check_seconds
        self.scratch_bytes = scratch.MAX_BYTES
        self.watched_memory_mb: int | None = None  # set where the system takes no memory limit
        self._inbox, self._printed = bytearray(), bytearray()
        self._received = 0
        self.turns: list[Turn] | None = None  # kept, once this is a list
        self._exit_code: int | None = None
        self._waited = self._waited_before_call = 0.0
        self._cpu_before_call: float | None = None
        self._next_look = monotonic() + _TICK
        self._open = [child.channel, child.output]
        for end in self._open:
            end.setblocking(False)

    def start_call(self) -> None:
        self._waited_before_call, self._cpu_before_call = self._waited, None

    def send(self, frame: bytes | memoryview) -> None:
        while True:
            try:
                sent = self._child.channel.send(frame)
            except BlockingIOError:
                sent = 0
            except OSError:
                raise self._death() from None
            if sent == len(frame):
                return
            frame = memoryview(frame)[sent:]
            self._wait(writing=True)

    def converse(self, message: bytes, starts_call: bool = False) -> list[wire.Flat]:
        if starts_call:
            self.start_call()
        self.send(message)
        reply = self.receive_bytes()
        if self.turns is not None:
            self.turns.append((starts_call, message, reply))
        return wire.unpack(reply)

    def receive_bytes(self) -> bytes:
        inbox, start = self._inbox, wire.HEADER.size
        if inbox:
            self._wait(0)  # a child that talks without a pause is still watched
        while len(inbox) < start:
            self._wait()
        end = start + wire.HEADER.unpack_from(inbox)[0]
        if end > start + wire.MAX_BYTES:
            raise wire.Garbled
        while len(inbox) < end:
            self._wait()
        body = bytes(inbox[start:end])
        del inbox[:end]
        return body

    def take_printed(self) -> str:
        """What the child has printed since this was last asked."""
        text = self._printed[:MAX_PRINTED].decode(errors="replace")
        cut = len(self._printed) > MAX_PRINTED
        self._printed.clear()
        return f"{text}\n… (the rest was cut)" if cut else text

    def close(self, wait: bool = False) -> int:
        """End the child. Waiting gives its exit code, and its last prints."""
        if self._exit_code is None:
            with self._child.channel, self._child.output:
                self._exit_code = self._child.end(wait)
                self._child.output.settimeout(0.2 if wait else 0)
                with suppress(OSError):
                    self._printed += self._child.output.recv(MAX_PRINTED + 1)
        return self._exit_code

    def _wait(self, seconds: float = _TICK, writing: bool = False) -> None:
        began, channel = monotonic(), self._child.channel
        readable = _readable(self._open, seconds, writing)
        now = monotonic()
        self._waited += now - began
        for source in readable:
            try:
                data = source.recv(1 << 16)
            except ConnectionError:
                data = b""
            if source is channel:
                self._inbox += data
                self._received += len(data)
                if not data and seconds:
                    raise self._death()
            elif data:
                self._printed += data[: MAX_PRINTED + 1 - len(self._printed)]
            else:
                self._open.remove(source)
        if self._received > MAX_RECEIVED:
            raise Fault("failed", f"Your code returned more than {MAX_RECEIVED >> 20} MB in all.")
        if now > self._next_look:
            self._enforce_limits()
            self._next_look = monotonic() + _TICK

    def _enforce_limits(self) -> None:
        pid, cpu = self._child.pid, self._child.cpu_seconds()
        if self._cpu_before_call is None:
            self._cpu_before_call = cpu
        call, check = self._call_seconds, self._check_seconds
        if cpu - self._cpu_before_call > call:
            raise Fault("timeout", f"Your code ran for over {call:g} s. Does every loop end?")
        if self._waited - self._waited_before_call > backstop(call):
            raise Fault("timeout", f"Your code gave no answer in {backstop(call):g} s.")
        if cpu > check or self._waited > backstop(check):
            raise Fault("timeout", f"This check's calls took over {check:g} s in all.")
        if scratch.overflows(self._folder, pid, self.scratch_bytes):
            raise Fault("crashed", f"Your code wrote over {scratch.MAX_BYTES >> 20} MB of files.")
        if sys.platform == "linux" and os.stat(f"/proc/{pid}/task").st_nlink > MAX_THREADS:
            raise Fault("crashed", f"Your code started over {MAX_THREADS} threads.")
        if self.watched_memory_mb and _resident_mb(pid) > self.watched_memory_mb:
            raise out_of_memory(self.watched_memory_mb)

    def _death(self) -> Fault:
        code = self.close(wait=True)
        if code >= 0:
            return Fault("crashed", f"Your code ended its process (exit code {code}).")
        name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
        return Fault("crashed", f"Your code's process was ended by {name}.")


def _readable(sockets: list[socket], seconds: float, writing: bool) -> list[socket]:
    """If `writing`, the wait also ends when the first socket has room."""
    if sys.platform == "win32":  # it has no poll; elsewhere, select fails on high descriptors
        return select.select(sockets, sockets[:writing], [], seconds)[0]
    poll = select.poll()
    poll.register(sockets[0], select.POLLIN | select.POLLOUT * writing)
    if len(sockets) > 1:
        poll.register(sockets[1], select.POLLIN)
    first, events = sockets[0].fileno(), poll.poll(seconds * 1000)
    return [sockets[fd != first] for fd, event in events if event != select.POLLOUT]


def out_of_memory(memory_mb: int) -> Fault:
    return Fault("memory", f"Your code needed over {memory_mb} MB. Does something grow for ever?")


def _resident_mb(pid: int) -> int:
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss) >> 20
    except psutil.Error:
        return 0
