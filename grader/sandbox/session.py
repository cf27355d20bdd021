"""One check's conversation with one child."""

import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from io import IOBase
from pathlib import Path, PurePath
from threading import RLock
from typing import Any, NoReturn

from grader.errors import ExerciseError, GradeError, GraderError
from grader.sandbox import scratch, wire
from grader.sandbox.channel import Channel, Fault, out_of_memory
from grader.sandbox.launcher import Launcher
from grader.sandbox.lending import Loans
from grader.sandbox.operations import STREAMS, can_change, write_back
from grader.sandbox.program import Program
from grader.sandbox.proxy import Function, Mirrors, Remote, link_of
from grader.sandbox.wire import Garbled, Ref, WireError

LOADING = "<loading>"
_MAX_NESTING = 30


class CannotCross(ExerciseError):
    """A check asked for something that the boundary can't carry. That is never the student's."""


class Undefined(Fault):
    """The submission lacks a function that the exercise names."""


class NotDefined(AttributeError):
    """The submission lacks a name that a check asked for."""


@dataclass(slots=True)
class Call:
    """One call of the student's code, with its arguments as they were before it."""

    label: str
    flat_args: wire.Flat
    flat_kwargs: wire.Flat
    answer: tuple[str, wire.Flat] | None = None  # ("value" or "raised", what)


class Session:
    """Starts its child at the first request. `restart` gives the next request a fresh one."""

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        *,
        own_folders: Iterable[Path] = (),
        handles: bool = False,
        echo: bool = False,
    ) -> None:
        self._launcher, self.program, self._handles, self._echo = launcher, program, handles, echo
        self._mirrors = Mirrors(self.request, program.classes)
        self._loans = Loans(list(own_folders))
        self._lock = RLock()
        self._channel: Channel | None = None
        self._folder, self._laid_out = "", 0
        self._journal: list[tuple[str, wire.Flat, wire.Flat]] = []
        self._kept: tuple[dict[int, Any], int] = {}, 0
        self._depth = self.requests = 0
        self._met: str | None = None
        self.journaling = False  # requests made meanwhile are repeated in each later child
        self.abandoned: Collection[str] = ()
        self.before_request: Callable[[], None] = lambda: None
        self.broken: GraderError | None = None  # kept, since a test may catch the exception
        self.module = Function(self.request, "")
        self.restart()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._channel:
            self._channel.close()
        if self._laid_out:
            scratch.remove(self._folder)

    def restart(self) -> None:
        if self.journaling:
            self._kept, self.journaling = (self._mirrors.held, len(self._loans.lent)), False
        self.close()
        self._channel, self._laid_out = None, 0
        self._folder = os.path.join(self._launcher.root, os.urandom(8).hex())
        self._mirrors.held = dict(self._kept[0])
        self._loans.forget_since(self._kept[1])
        self.fault: Fault | None = None
        self.refusal: str | None = None  # what could not cross, if anything
        self.refused = False  # it was the check itself that asked for it
        self.running = LOADING
        self.called: set[str] = set()
        self.calls: deque[Call] = deque(maxlen=6)
        self.changed_argument = False
        self.provide: dict[str, Any] | None = None  # reload with these, before the next request
        self.loaded: tuple[Any, Any] = [], []  # the names defined, and the lines that raised

    @property
    def folder(self) -> str:
        """The child's scratch folder."""
        if not self._laid_out:
            self._laid_out = 1
            self._laid_out += self.program.lay_out(self._folder)
        return self._folder

    def take_printed(self) -> str:
        return self._channel.take_printed() if self._channel else ""

    def look_up(self, name: str) -> Any:
        """A name in the student's module."""
        if name in self.program.functions and name not in self.program.classes:
            return Function(self.request, name)
        try:
            return self.request("__getattr__", self.module, name)
        except AttributeError:
            raise NotDefined(name) from None

    def start(self) -> None:
        """Start the child and load the submission, unless that has been done."""
        if self._channel is None:
            self._guarded(self._start)

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        if operation == "subclass":
            self.refuse(f"A test can't subclass the student's class {args[0].__name__}.")
        with self._lock:
            self.requests += 1
            self.start()
            self.before_request()
            try:
                flat = wire.flatten(args, self._give), wire.flatten(kwargs, self._give)
                provide, self.provide = wire.flatten(self.provide, self._give), None
            except WireError as error:
                self.refuse(f"A value for the student's code {error}.")
            if self.journaling and not self._depth:
                self._journal.append((operation, *flat))
            call = Call(_label(operation, args), *flat)
            if operation == "__call__":
                self.calls.append(call)
            kind, result = self._guarded(
                self._perform, operation, call, [*args, *kwargs.values()], provide
            )
        if kind == "raised":
            raise result
        if operation == "__getattr__" and (link := link_of(result)) and not link.named:
            owner = link_of(args[0])
            link.label = f"{owner.label}.{args[1]}".lstrip(".") if owner else args[1]
        return result

    def _guarded(self, action: Callable[..., Any], *args: Any) -> Any:
        """After a fault the check is over, even if it catches the exception and carries on."""
        if stopped := self.broken or self.fault:
            raise stopped
        try:
            return action(*args)
        except Fault as fault:
            self.fault = fault
        except (Garbled, RecursionError, ValueError, TypeError, LookupError):
            self.fault = Fault("crashed", "Your code garbled its link with the grader.")
        except WireError as error:
            self.fault = Fault("failed", f"The result {error}.")
        except (OSError, GraderError) as error:
            failed = GraderError(f"The sandbox failed on this machine: {error}")
            self.broken = error if isinstance(error, GraderError) else failed
            raise self.broken from error
        raise self.fault

    def _start(self) -> None:
        program, folder = self.program, self.folder
        child = self._launcher.start()
        channel = self._channel = Channel(child, folder, program.seconds, program.check_seconds)
        channel.scratch_bytes += self._laid_out
        try:
            channel.send(wire.pack(folder, program.check_seconds, program.memory_mb, self._echo))
            status, detail = channel.receive()
        except Fault as fault:
            status, detail = "broken", fault.verdict
        if status != "ready":  # no student code has run yet, so this can be believed
            raise GraderError(f"The sandbox failed on this machine: {detail}")
        if not detail:
            self._launcher.limits_held, channel.watched_memory_mb = False, program.memory_mb
        if program.prepared is None:
            about: tuple[Any, ...] = (
                program.filename,
                program.sources,
                program.provided,
                list(program.forbid),
            )
            program.prepared = self._plain_request("prepare", *about)
        if error := program.prepared["provided_error"]:
            raise ExerciseError(f"exercises/{program.module}/provided.py raised {error}")
        self._note_running(LOADING)
        about = program.module, program.prepared["code"], program.helpers, list(program.classes)
        self.loaded = self._plain_request("load", *about)
        for operation, *flat in self._journal:
            self._exchange(operation, *flat)

    def _plain_request(self, operation: str, *args: Any) -> Any:
        kind, flat, *_ = self._exchange(operation, wire.flatten(args), ["dict"])
        if kind != "value":
            raise Fault("crashed", "Your file could not be loaded.")
        return wire.revive(flat)

    def _note_running(self, label: str) -> None:
        self.running = label
        self.called.add(label)
        if label in self.abandoned:
            raise Fault("skipped", "")

    def _perform(
        self, operation: str, call: Call, given: list[Any], provide: wire.Flat
    ) -> tuple[str, Any]:
        if operation not in ("patch", "__getattr__"):
            self._note_running(call.label.rpartition(".")[2])
        kind, *parts = self._exchange(operation, call.flat_args, call.flat_kwargs, provide)
        if kind == "missing":
            raise Undefined("error", f"Your file doesn't define {call.label}.")
        flat, flat_changes, returned, echo = parts
        self._met = None
        result = self._revive(flat)
        call.answer = kind, flat
        if kind == "raised" and not isinstance(result, BaseException):
            raise Garbled
        if kind == "value" and self._met and not self._handles and operation != "__getattr__":
            raise Fault("failed", f"The result holds {self._met}, which is not plain data.")
        for index, changed in dict(self._revive(flat_changes)).items() if flat_changes[1:] else ():
            if can_change(given[index]):
                self.changed_argument |= changed != given[index]
                write_back(given[index], changed)
        if echo and self._echo:
            sys.stdout.write(str(echo[0]))
            sys.stderr.write(str(echo[1]))
        # That a function returned its own argument is believed only if the values agree.
        if returned is not None and can_change(given[returned]) and given[returned] == result:
            result = given[returned]
        return kind, result

    def _exchange(self, *request: wire.Flat) -> list[wire.Flat]:
        assert self._channel
        if not self._depth:
            self._channel.start_call()
        self._depth += 1
        try:
            self._channel.send(wire.pack(*request))
            while self._depth < _MAX_NESTING:
                reply = self._channel.receive()
                if reply[0] == "call":  # the short form, whose arguments are plain JSON
                    target = self._loans.lent[reply[1]]
                    self._channel.send(self._answer("__call__", (target, *reply[2]), {}, ()))
                elif reply[0] == "ask":
                    args, kwargs = self._revive(reply[2]), self._revive(reply[3])
                    self._channel.send(self._answer(reply[1], args, kwargs, reply[2][1:]))
                else:
                    break
            else:
                raise Fault("failed", f"Your code nested over {_MAX_NESTING} calls of the check's.")
        finally:
            self._depth -= 1
        if reply[0] == "memory":
            raise out_of_memory(self.program.memory_mb)
        if reply[0] == "unsendable":
            raise Fault("failed", f"The result {str(reply[1])[:100]}.")
        if reply[0] not in ("value", "raised", "missing"):
            raise Garbled
        return reply

    def _answer(self, operation: str, args: Any, kwargs: Any, befores: wire.Flat) -> bytes:
        """Do what the student's code asked of an object that it was lent."""
        try:
            kind, result = "value", self._loans.perform(operation, args, kwargs)
        except GradeError:
            raise
        except Exception as error:
            kind, result = "raised", error
        try:
            changes = {}
            for i, before in enumerate(befores):
                if can_change(args[i]) and (after := wire.flatten(args[i], self._reach)) != before:
                    changes[str(i)] = after
            return wire.pack(kind, wire.flatten(result, self._reach), changes)
        except WireError as error:
            self.refusal = f"A value for the student's code {error}."
            return wire.pack("raised", wire.flatten(TypeError(self.refusal), self._reach), {})

    def refuse(self, reason: str) -> NoReturn:
        self.refusal, self.refused = reason, True
        raise CannotCross(reason)

    def _give(self, value: Any, given: bool = True) -> Any:
        link = link_of(value)
        if link is None or link.request != self.request:
            return self._loans.export(value, given)
        if isinstance(link.ref, str):
            return Ref(("name", link.ref))
        if isinstance(value, Remote) and link_of(self._mirrors.held.get(link.ref)) is not link:
            raise WireError("is an object from an earlier test, whose process has ended")
        return Ref(("yours", link.ref))

    def _reach(self, value: Any) -> Any:
        return self._give(value, given=False)

    def _revive(self, flat: wire.Flat) -> Any:
        return wire.revive(flat, self._resolve)

    def _resolve(self, kind: str, *fields: Any) -> Any:
        if kind == "path":
            inside = os.path.normpath(os.path.join(self._folder, fields[0]))
            safe = Path(inside).is_relative_to(self._folder) and self._echo
            return Path(fields[0]) if safe else PurePath(fields[0])
        if kind == "yours":
            return self._loans.lent[fields[0]]
        if kind == "object" and fields[2] is not None and not self._handles:
            return fields[2]
        value = {
            "class": self._mirrors.mirror,
            "object": self._mirrors.handle,
            "error": self._mirrors.error,
            "stream": _stream,
        }[kind](*fields)  # type: ignore[operator]
        self._met = f"an object of type {type(value).__name__[:60]}"
        return value


def _stream(kind: str, content: Any, position: int) -> IOBase:
    stream: IOBase = STREAMS[kind](content)
    stream.seek(min(position, len(content or "")))
    return stream


def _label(operation: str, args: tuple[Any, ...]) -> str:
    link = link_of(args[0]) if args else None
    return (
        link.label if link and (operation == "__call__" or isinstance(link.ref, str)) else operation
    )
