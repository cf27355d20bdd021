"""Messages to and from one child, with its time limits enforced from outside."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import NamedTuple, Protocol

from grader.sandbox import faults, protocol
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import Listener, Transport, Usage
from grader.values import wire

MAX_RECEIVED = 128 << 20  # of which the data in arrays counts a sixteenth
_MAX_UNREAD = wire.MAX_MESSAGE + wire.MAX_BYTES
_SMALL = 10_000  # bytes
_TICK = 0.02
_BETWEEN_LOOKS = 3 * _TICK  # at a child that keeps talking
_LONGEST_WAIT = 5 * _TICK  # beyond this it was we who were held up, or suspended

# Deals with what a child says in the middle of a request, and returns False for anything else.
Attend = Callable[[protocol.Reply], bool]


def backstop(cpu_seconds: float) -> float:
    """Return how long code that has this much CPU time may sleep."""
    return 3 * cpu_seconds + 1


class Watched(Protocol):
    """A child, as its channel needs it."""

    @property
    def transport(self) -> Transport: ...

    def look(self) -> Usage:
        """Return what it has used. Raise a Fault if it has passed a limit other than time."""

    def cause_of_death(self) -> Fault:
        """Return the fault to report, once its transport has closed."""


class _Spent(NamedTuple):
    cpu: float
    asleep: float


class Channel:
    """The messages of one child, and its clock.

    A child is charged for its CPU time, and for the time that it sleeps while we wait. Neither
    grows while it waits for a core, so a busy machine doesn't fail right answers.
    """

    def __init__(self, child: Watched, call_seconds: float, check_seconds: float) -> None:
        self._child, self._transport = child, child.transport
        self._call_seconds, self._check_seconds = call_seconds, check_seconds
        self._inbox = bytearray()
        self._received = 0
        self._next_look = monotonic() + _BETWEEN_LOOKS
        self._waited = 0.0  # since the last look
        self._last_usage: Usage | None = None
        self._spent = _Spent(0, 0)  # since the first look
        self._before_call: _Spent | None = None  # at this call's first look
        self._excused = self._excused_in_call = self.seconds_off_the_clock = 0.0

    @property
    def share_of_call_used(self) -> float:
        """How much of its CPU time or its sleep this call has used, where 1 is the limit."""
        spent, seconds = self._spent, self._call_seconds
        before = self._before_call or spent
        cpu, asleep = spent.cpu - before.cpu, spent.asleep - before.asleep
        return max(cpu / seconds, asleep / backstop(seconds))

    def start_call(self, seconds: float | None = None) -> None:
        """Start the clock of a new call, by default with the same limit as the last one."""
        self._before_call, self._excused_in_call = None, 0
        self._call_seconds = seconds or self._call_seconds

    def excuse(self, seconds: float) -> None:
        """Allow this much more CPU time, for work of ours that is done in the child."""
        self._excused_in_call += seconds
        self._excused += seconds

    @contextmanager
    def off_the_clock(self, seconds: float) -> Iterator[None]:
        """Give what is asked meanwhile this much time of its own, and none of the student's."""
        before = self._spent, self._before_call, self._call_seconds, self._check_seconds
        self._spent, self._before_call, self._last_usage = _Spent(0, 0), None, None
        self._call_seconds = self._check_seconds = seconds
        try:
            yield
        finally:
            self.seconds_off_the_clock += self._spent.cpu + self._spent.asleep
            self._spent, self._before_call, self._call_seconds, self._check_seconds = before
            self._last_usage, self._waited = None, 0

    def ask_off_the_clock(self, request: protocol.Request, seconds: float) -> protocol.Reply:
        """Ask for work that is not the student's, and give it this much time of its own."""
        with self.off_the_clock(seconds):
            self.send(request)
            return self.receive()

    def send(self, request: protocol.Request) -> None:
        frame: bytes | memoryview = protocol.encode(request)
        try:
            while (sent := self._transport.send(frame)) < len(frame):
                frame = memoryview(frame)[sent:]
                self._wait(writing=True)
        except EOFError:
            raise self._child.cause_of_death() from None

    def receive(self, attend: Attend = lambda _: False) -> protocol.Reply:
        """Return the next message that `attend` doesn't deal with."""
        listener = partial(self._overhear, attend)
        while attend(reply := self._next_message(listener)):
            pass
        return reply

    def _next_message(self, listener: Listener) -> protocol.Reply:
        inbox, start = self._inbox, wire.HEADER.size
        try:
            while len(inbox) < start:
                self._wait(listener=listener)
            end = start + wire.HEADER.unpack_from(inbox)[0]
            if end > start + wire.MAX_MESSAGE:
                raise faults.garbled()
            while len(inbox) < end:
                self._wait(listener=listener)
        except EOFError:
            raise self._child.cause_of_death() from None
        body = inbox[start:end]
        del inbox[:end]
        # A test may well read one large frame many times.
        self._received += end - (wire.bulk_size(body) * 15 // 16 if end > _SMALL else 0)
        if self._received > MAX_RECEIVED:
            raise _flood()
        return _decode(body)

    def _overhear(self, attend: Attend, message: bytes) -> bool:
        """Deal with a message that a transport hands over at once. An empty one means silence."""
        if not message:
            self._look(silent=True)
            return True
        return attend(_decode(message[wire.HEADER.size :]))

    def _wait(self, writing: bool = False, listener: Listener | None = None) -> None:
        began = monotonic()
        data = self._transport.receive(_TICK, writing, listener)
        now = monotonic()
        self._waited += min(now - began, _LONGEST_WAIT)
        self._inbox += data
        if len(self._inbox) > _MAX_UNREAD:
            raise _flood()
        silent = not data and now - began >= _TICK
        if silent or now > self._next_look:
            self._look(silent)

    def _look(self, silent: bool) -> None:
        self._charge(self._child.look(), silent)
        self._enforce_limits()
        self._next_look = monotonic() + _BETWEEN_LOOKS

    def _charge(self, usage: Usage, silent: bool) -> None:
        last, self._last_usage = self._last_usage or usage, usage
        cpu = max(0, usage.cpu_seconds - last.cpu_seconds)
        queued = max(0, usage.queued_seconds - last.queued_seconds)
        asleep = 0 if usage.runnable else max(self._waited - cpu - queued, _TICK * silent)
        self._spent = _Spent(self._spent.cpu + cpu, self._spent.asleep + asleep)
        self._waited = 0

    def _enforce_limits(self) -> None:
        spent, call, check = self._spent, self._call_seconds, self._check_seconds
        before = self._before_call = self._before_call or spent
        if spent.cpu - before.cpu > call + self._excused_in_call:
            raise Fault("timeout", f"Your code ran for over {call:g} s. {faults.SLOW_OR_ENDLESS}")
        if spent.asleep - before.asleep > backstop(call):
            raise Fault("timeout", f"Your code gave no answer in {backstop(call):g} s.", True)
        if spent.cpu > check + self._excused or spent.asleep > backstop(check):
            message = f"This check's calls took over {check:g} s in all."
            raise Fault("timeout", message, maybe_machine_fault=spent.cpu <= check)


def _flood() -> Fault:
    return Fault("failed", f"Your code returned more than {MAX_RECEIVED >> 20} MB in all.")


def _decode(body: bytes | bytearray) -> protocol.Reply:
    if wire.size_without_bulk(body) > wire.MAX_BYTES:
        raise faults.garbled()
    try:
        return protocol.decode_reply(body)
    except wire.Garbled:
        raise faults.garbled() from None
