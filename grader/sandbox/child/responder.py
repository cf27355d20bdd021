"""One child: confine itself, then do what the grader asks until it is ended."""

import marshal
import os
import sys
from _thread import RLock
from collections.abc import Callable
from importlib import import_module
from typing import Any

from grader.sandbox.child.confine import Confinement
from grader.sandbox.child.loader import Loader
from grader.sandbox.child.objects import Missing, Objects, frames_of, message_of
from grader.sandbox.child.source import prepare
from grader.sandbox.child.streams import Streams
from grader.sandbox.objects.operations import SPECIAL_METHODS, can_change, write_back
from grader.values import wire

_read, _write = os.read, os.write


class Link:
    """The child's end of the channel."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._inbox = bytearray()

    def send(self, *parts: wire.Flat) -> None:
        self.write(wire.pack(*parts))

    def write(self, frame: bytes) -> None:
        while frame:
            frame = frame[_write(self._outgoing, frame) :]

    def receive(self) -> list[wire.Flat]:
        inbox, start = self._inbox, wire.HEADER.size
        while len(inbox) < start or len(inbox) < (end := start + wire.HEADER.unpack_from(inbox)[0]):
            inbox += _read(self._incoming, 1 << 14) or os._exit(0)
        body = inbox[start:end]
        del inbox[:end]
        return wire.unpack(body)


class Worker:
    """Made before the fork, where it costs once: a child pays for each page that it touches."""

    _loader: Loader

    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._objects = Objects(self._ask, self._call)
        self._streams = Streams()
        self._asking = RLock()  # the student's threads may share a judge
        self._operations: dict[str, Callable[..., Any]] = {
            **SPECIAL_METHODS,
            "__getattr__": getattr,
            "__setattr__": setattr,
            "__delattr__": delattr,
            "prepare": prepare,
            "load": self._load,
            "patch": _patch,
        }

    def work(self, link: Link) -> None:
        self._link = link
        folder, cpu_seconds, memory_mb, self._echo = link.receive()
        try:
            limited = self._confinement.apply(folder, cpu_seconds, memory_mb)
        except Exception as error:
            link.send("broken", repr(error))
            return
        link.send("ready", limited)
        sys.path.insert(0, folder)
        self.serve()

    def serve(self) -> tuple[str, list[wire.Flat]]:
        """Answer requests until the grader answers one of ours, or for ever."""
        while True:
            kind, *parts = self._link.receive()
            if kind in ("value", "raised"):
                return kind, parts
            try:
                frame = self._answer(kind, *parts)
            except Missing as missing:
                frame = wire.pack("missing", missing.args[0])
            except wire.WireError as error:
                frame = wire.pack("unsendable", str(error))
            except MemoryError:
                frame = b""
            # Outside the handler, whose traceback keeps the memory in use.
            self._link.write(frame or wire.pack("memory"))

    def _answer(
        self, operation: str, flat_args: wire.Flat, flat_kwargs: wire.Flat, provide: Any = None
    ) -> bytes:
        if provide:
            self._loader.load(wire.revive(provide, self._objects.resolve))
        args = wire.revive(flat_args, self._objects.resolve)
        kwargs = wire.revive(flat_kwargs, self._objects.resolve) if len(flat_kwargs) > 1 else {}
        given = [*args, *kwargs.values()]
        snapshots = [_snapshot(value) if can_change(value) else None for value in given]
        try:
            kind, result = "value", self._operations[operation](*args, **kwargs)
        except MemoryError:
            raise
        except BaseException as error:
            kind, result = "raised", error
        printed = self._streams.take()
        changes, returned = ["dict"], None
        for index, before in enumerate([*flat_args[1:], *flat_kwargs[2::2]]):
            if (snapshot := snapshots[index]) is not None:
                returned = index if given[index] is result else returned
                if snapshot and snapshot == _snapshot(given[index]):
                    continue
                if (after := self._flatten(given[index])) != before:
                    changes += [index, after]  # type: ignore[list-item]
        try:
            echo = printed if self._echo else None
            frame = wire.pack(kind, self._flatten(result), changes, returned, echo)
        except MemoryError:
            frame = b""
        if not 0 < len(frame) <= wire.MAX_BYTES:
            raise wire.WireError(f"is larger than {wire.MAX_BYTES >> 20} MB")
        return frame

    def _ask(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self._asking:
            self._link.send("ask", operation, self._flatten(args), self._flatten(kwargs))
            return self._outcome(args, *self.serve())

    def _call(self, number: int, args: tuple[Any, ...]) -> Any:
        """A short cut for the commonest request of all: a judge, called with text."""
        with self._asking:
            self._link.write(wire.pack("call", number, args))
            kind, parts = self.serve()
            if kind == "value" and type(parts[0]) is not list:
                return parts[0]
            return self._outcome(args, kind, parts)

    def _outcome(self, args: tuple[Any, ...], kind: str, parts: list[wire.Flat]) -> Any:
        flat, changes = parts
        result = wire.revive(flat, self._objects.resolve)
        for index, changed in changes.items():
            write_back(args[int(index)], wire.revive(changed, self._objects.resolve))
        if kind == "raised":
            raise result
        return result

    def _flatten(self, value: Any) -> wire.Flat:
        return wire.flatten(value, self._objects.export)

    def _load(self, name: str, code: bytes, helpers: list[str], classes: list[str]) -> Any:
        self._loader = Loader(name, code, helpers)
        self._objects.module, self._objects.classes = lambda: self._loader.module, classes
        failures = [
            (line, type(error).__name__, message_of(error), frames_of(error))
            for line, error in self._loader.load({})[:20]
        ]
        return list(vars(self._loader.module)), failures


def _snapshot(value: Any) -> bytes:
    """A quick proof that an argument is unchanged, where one can be had. It is never sent."""
    try:
        return marshal.dumps(value)
    except ValueError:
        return b""


def _patch(module: str, name: str, *value: Any) -> None:
    """Repeat a test's patch of a library here, or undo it where no value is given."""
    if module == "os.environ":
        os.environ.update({name: value[0]}) if value else os.environ.pop(name, None)
    elif module == "os.getcwd":
        os.chdir(value[0] if value else sys.path[0])
    else:
        target = import_module(module)
        original = _unpatched.setdefault((module, name), getattr(target, name, None))
        setattr(target, name, value[0] if value else original)


_unpatched: dict[tuple[str, str], Any] = {}
