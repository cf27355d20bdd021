"""The engine's place between a student's tests and an implementation. It trusts neither."""

import json
import re
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from grader.errors import GraderError
from grader.sandbox import faults, protocol
from grader.sandbox.channel import Channel
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import Launcher
from grader.sandbox.loading import PREPARING_SECONDS, unexpected
from grader.sandbox.objects import QUERIES, SPECIAL_METHODS
from grader.sandbox.operations import student_tests as ops
from grader.sandbox.operations.patches import Patch, RelayLogs, SetRandomState, Unpatch
from grader.sandbox.operations.student_tests import Interface
from grader.sandbox.student_code import StudentCode
from grader.values import wire

_FACADE = "grader.sandbox.child.student_tests.facade"
# This is a guard: besides special methods, it is all that the tests may ask of an implementation.
_OFFERED = (
    *(ops.GetName, ops.SetName, ops.DeleteName),
    *(ops.GetAttribute, ops.SetAttribute, ops.DeleteAttribute),
    *(Patch, Unpatch, SetRandomState, RelayLogs, ops.ExchangeFiles),
)
_OPERATIONS = {*SPECIAL_METHODS, *QUERIES, *(kind.tag for kind in _OFFERED)}
_LIBRARY_FUNCTIONS = {"copy:copy", "copy:deepcopy"}  # all that they may name in its process
_ONLY_NAMES = {ops.GetName.tag, RelayLogs.tag}
_PASSED_BACK = protocol.Result, protocol.Unsendable, protocol.CallBack, protocol.UseObject
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}>")


class DoesNotLoad(Exception):
    """The implementation can't be run at all. The message says why."""


class Relay:
    """One implementation in a child of its own, and the checked messages to and from it."""

    def __init__(self, launcher: Launcher, student_code: StudentCode) -> None:
        self._student_code = student_code
        self._children = Children(launcher, replace(student_code, own_modules=(_FACADE,)))
        self._child = self._children.take()
        self._channel = Channel(self._child, student_code.seconds, student_code.check_seconds)
        self._open_requests = 0
        self._folders = "", ""  # the tester's and the implementation's, as a message spells them
        self.conversation: list[tuple[str, str | None]] = []  # None where no reply came
        self.fault: Fault | None = None  # of the implementation
        self.has_told_something = False  # beyond which names there are

    def open(self, interface: Interface, testers_folder: str) -> None:
        """Put the implementation behind its facade, or raise DoesNotLoad."""
        compiled = self._children.loader.compiled
        if fault := self._child.loading.fault:
            if fault.maybe_machine_fault:
                raise fault
            raise DoesNotLoad(fault.message)
        for _, line, problem in compiled.syntax_errors if compiled else []:
            raise DoesNotLoad(f"Python can't read line {line}: {problem}")
        self._folders = json.dumps(testers_folder)[1:-1], json.dumps(self._child.folder)[1:-1]
        arguments = wire.flatten(ops.Seal(interface).arguments())
        channel = Channel(self._child, self._student_code.check_seconds, PREPARING_SECONDS)
        # What its mirror dropped would tell the tests what it keeps, which is not its behaviour.
        channel.send(protocol.Begin([*self._student_code.classes], True, 0, False, "lasting"))
        channel.send(protocol.Operate(ops.Seal.tag, arguments, wire.flatten({}), None))
        match channel.receive():
            case protocol.Result(raised=False, value=None):
                pass
            case protocol.Result(raised=False, value=str(problem)):
                raise DoesNotLoad(problem)
            case reply:
                raise GraderError(f"grade could not prepare an implementation: {reply!r:.300}")

    def exchange(self, message: str) -> str:
        """Pass on a message of the tests, and return the implementation's next one, as text."""
        request = self._accept(message)
        self.conversation.append((message, None))
        try:
            reply = self._ask(request)
        except Fault as fault:
            self.fault = fault
            raise
        self.has_told_something |= not _only_names(request, reply)
        testers, own = self._folders
        parts = _without_tracebacks([type(reply).__name__, *reply])
        text = wire.pack(*parts)[wire.HEADER.size :].decode("utf-8", "surrogatepass")
        text = _ADDRESS.sub(" at 0x0>", text.replace(own, testers))
        self.conversation[-1] = message, text
        return text

    def answers_alike(self, conversation: list[tuple[str, str | None]]) -> bool:
        """Whether this implementation gives the very replies that another one gave."""
        with suppress(Fault):
            return all(self.exchange(message) == reply for message, reply in conversation)
        return self.fault is not None and conversation[len(self.conversation) - 1][1] is None

    def close(self) -> None:
        with closing(self._children):
            self._children.release(self._child)

    def _accept(self, message: str) -> protocol.Operate | protocol.Answer:
        """Decode a message of the tests, and raise a Fault unless they may send it."""
        testers, own = self._folders
        try:
            body = message.replace(testers, own).encode("utf-8", "surrogatepass")
            request = protocol.decode_request(body)
            match request:
                case protocol.Operate(operation, args, kwargs, _) if _is_offered(operation, args):
                    values = [args, kwargs]
                case protocol.Answer(_, value, _) if self._open_requests:
                    values = [value]
                case _:
                    raise wire.Garbled
            _refuse_what_is_out_of_reach(list(request))
            for value in values:
                wire.revive(value, lambda *_: object())
        except wire.Garbled:
            raise faults.garbled() from None
        except wire.WireError as error:
            raise Fault("failed", f"A value that a test passed {error}.") from None
        except Exception:
            raise faults.garbled() from None
        return request

    def _ask(self, request: protocol.Operate | protocol.Answer) -> protocol.Reply:
        if not self._open_requests:
            self._channel.start_call()
        self._open_requests += isinstance(request, protocol.Operate)
        self._channel.send(request)
        reply = self._channel.receive()
        if not isinstance(reply, _PASSED_BACK):
            raise unexpected(reply, self._student_code)
        self._open_requests -= isinstance(reply, protocol.Result | protocol.Unsendable)
        return reply


def _is_offered(operation: str, args: wire.Flat) -> bool:
    if operation in (Patch.tag, Unpatch.tag):
        return args[0] == "tuple" and ops.is_patchable(args[1], args[2])
    return operation in _OPERATIONS


def _refuse_what_is_out_of_reach(message: list[Any]) -> None:
    """Raise Garbled if any part of a message looks up a name, unless that is a harmless one."""
    waiting = [message]
    while waiting:
        match node := waiting.pop():
            case ["Ref", "GlobalName", name] if name in _LIBRARY_FUNCTIONS:
                pass
            case ["Ref", kind, *_] if kind == "GlobalName" or type(kind) is not str:
                raise wire.Garbled
        waiting += [part for part in node if type(part) is list]


def _without_tracebacks(flat: wire.Flat) -> wire.Flat:
    """Empty the tracebacks, since a line's number would tell one implementation from another."""
    match flat:
        case ["Ref", "StudentError", number, info, args, message, _]:
            return [
                "Ref",
                "StudentError",
                number,
                info,
                _without_tracebacks(args),
                message,
                ["tuple"],
            ]
        case list() | tuple():
            return [_without_tracebacks(part) for part in flat]
    return flat


def _only_names(request: protocol.Operate | protocol.Answer, reply: protocol.Reply) -> bool:
    """Whether it was an import of a function or a class, or of a name that isn't there."""
    match request, reply:
        case protocol.Operate(operation), protocol.Result(_, value):
            return operation in _ONLY_NAMES and _holds_no_data(value)
    return False


def _holds_no_data(flat: wire.Flat) -> bool:
    match flat:
        case None | ["Ref", "StudentClass" | "StudentError", *_]:
            return True
        case ["Ref", "StudentObject", _, _, None, None]:
            return True
    return False
