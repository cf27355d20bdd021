"""One check's conversation with one child."""

import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any, NoReturn

from grader.errors import ExerciseError, GraderError
from grader.sandbox import scratch
from grader.sandbox.channel import Channel, Fault, Turn, out_of_memory
from grader.sandbox.launchers.native import Launcher
from grader.sandbox.objects.operations import can_change, write_back
from grader.sandbox.objects.proxy import Function, link_of
from grader.sandbox.objects.table import ObjectTable
from grader.sandbox.program import Program
from grader.sandbox.transcripts import Transcripts
from grader.values import wire
from grader.values.wire import Garbled, WireError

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
    """Starts its child at the first request. `restart` gives the next request a fresh one.

    Without `handles`, results must be plain data. With `echo`, the child's prints are repeated
    here, and paths in its folder can be opened.
    """

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        *,
        own_folders: Iterable[Path] = (),
        handles: bool = False,
        echo: bool = False,
    ) -> None:
        self._launcher, self.program, self._echo = launcher, program, echo
        self._crossing = ObjectTable(self.request, program.classes, own_folders, handles)
        self._lock = RLock()
        self._channel: Channel | None = None
        self._folder, self._laid_out = "", 0
        self._journal: list[tuple[str, wire.Flat, wire.Flat]] = []
        self._depth = self.requests = 0
        self.turns: list[Turn] | None = None  # give it a list to record all after loading
        self.journaling = False  # requests made meanwhile are repeated in each later child
        self.abandoned: Collection[str] = ()
        self.broken: GraderError | None = None  # kept, since a test may catch the exception
        self.module = Function(self.request, "")
        self.restart()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._channel:
            self._channel.close(wait=self.fault is not None)
        if self._laid_out:
            scratch.remove(self._folder)

    def restart(self) -> None:
        if self.journaling:
            self._crossing.keep()
            self.journaling = False
        self.close()
        self._channel, self._laid_out = None, 0
        self._folder = os.path.join(self._launcher.root, os.urandom(8).hex())
        self._crossing.reset(self._folder if self._echo else None)
        self.fault: Fault | None = None
        self.refused = False  # the check itself asked for something that can't cross
        self.running = LOADING
        self.called: set[str] = set()
        self.calls: deque[Call] = deque(maxlen=6)
        self.changed_argument = False
        self.provide: dict[str, Any] | None = None  # reload with these, before the next request
        self.loaded: tuple[Any, Any] = [], []  # the names defined, and the lines that raised

    @property
    def refusal(self) -> str | None:
        """Why something could not cross, whoever asked for it."""
        return self._crossing.refusal

    @refusal.setter
    def refusal(self, reason: str | None) -> None:
        self._crossing.refusal = reason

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

    def follow(self, transcripts: Transcripts) -> Any:
        """The result of an earlier conversation, if the child repeats it. Else None."""
        with suppress(Fault, Garbled):
            self.start()
            assert self._channel
            return transcripts.follow(self._channel)

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        if operation == "refuse":
            self.refuse(*args)
        with self._lock:
            self.requests += 1
            self.start()
            try:
                flat = self._crossing.flatten(args), self._crossing.flatten(kwargs)
                provide, self.provide = self._crossing.flatten(self.provide), None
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
            orders = wire.pack(folder, program.check_seconds, program.memory_mb, self._echo)
            status, detail = channel.converse(orders)
        except Fault as fault:
            status, detail = "broken", fault.verdict
        if status != "ready":  # no student code has run yet, so this can be believed
            raise GraderError(f"The sandbox failed on this machine: {detail}")
        if not detail:
            self._launcher.limits_held, channel.watched_memory_mb = False, program.memory_mb
        if program.prepared is None:
            sources = program.filename, program.sources, program.provided
            program.prepared = self._plain_request("prepare", *sources, list(program.forbid))
        if error := program.prepared["provided_error"]:
            raise ExerciseError(f"exercises/{program.module}/provided.py raised {error}")
        self._note_running(LOADING)
        about = program.module, program.prepared["code"], program.helpers, list(program.classes)
        self.loaded = self._plain_request("load", *about)
        for operation, *flat in self._journal:
            self._exchange(operation, *flat)
        channel.turns = self.turns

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
        crossing = self._crossing
        crossing.met = None
        result = crossing.revive(flat)
        call.answer = kind, flat
        if kind == "raised" and not isinstance(result, BaseException):
            raise Garbled
        if kind == "value" and crossing.met and not crossing.handles and operation != "__getattr__":
            raise Fault("failed", f"The result holds {crossing.met}, which is not plain data.")
        for index, changed in dict(crossing.revive(flat_changes)).items():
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
        self._depth += 1
        try:
            if self._depth > _MAX_NESTING:
                raise Fault("failed", f"Your code nested over {_MAX_NESTING} calls of the check's.")
            reply = self._channel.converse(wire.pack(*request), starts_call=self._depth == 1)
            while reply[0] in ("call", "ask"):
                reply = self._channel.converse(self._crossing.answer(reply))
        finally:
            self._depth -= 1
        if reply[0] == "memory":
            raise out_of_memory(self.program.memory_mb)
        if reply[0] == "unsendable":
            raise Fault("failed", f"The result {str(reply[1])[:100]}.")
        if reply[0] not in ("value", "raised", "missing"):
            raise Garbled
        return reply

    def refuse(self, reason: str) -> NoReturn:
        self.refusal, self.refused = reason, True
        raise CannotCross(reason)


def _label(operation: str, args: tuple[Any, ...]) -> str:
    link = link_of(args[0]) if args else None
    return (
        link.label if link and (operation == "__call__" or isinstance(link.ref, str)) else operation
    )
