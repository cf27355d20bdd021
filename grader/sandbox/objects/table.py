"""The grader's table of what has crossed by reference: its handles, and what it has lent."""

import os
from collections.abc import Collection, Iterable
from io import IOBase
from pathlib import Path, PurePath
from typing import Any

from grader.errors import GradeError
from grader.sandbox.objects.exposed import CheckObjects
from grader.sandbox.objects.operations import STREAMS, can_change
from grader.sandbox.objects.proxy import ProxyFactory, Remote, Request, link_of
from grader.values import wire
from grader.values.wire import Ref, WireError


class ObjectTable:
    def __init__(
        self, request: Request, classes: Collection[str], own_folders: Iterable[Path], handles: bool
    ) -> None:
        self._request, self.handles = request, handles
        self.mirrors, self._loans = ProxyFactory(request, classes), CheckObjects(list(own_folders))
        self._kept: tuple[dict[int, Any], int] = {}, 0
        self._folder: str | None = None
        self.met: str | None = None  # the last thing received that was not plain data
        self.refusal: str | None = None  # why something could not cross

    def keep(self) -> None:
        """What has crossed so far will be there in every later child too."""
        self._kept = self.mirrors.held, len(self._loans.lent)

    def reset(self, folder: str | None) -> None:
        """Start on a new child. A path from it can be opened only if it lies in `folder`."""
        self.mirrors.held = dict(self._kept[0])
        self._loans.forget_since(self._kept[1])
        self._folder, self.refusal = folder, None

    def flatten(self, value: Any) -> wire.Flat:
        return wire.flatten(value, self._give)

    def revive(self, flat: wire.Flat) -> Any:
        return wire.revive(flat, self._resolve)

    def answer(self, request: list[wire.Flat]) -> bytes:
        """Do what the student's code asks of an object that it was lent."""
        befores: wire.Flat
        if request[0] == "call":  # the short form, whose arguments are plain JSON
            operation, befores = "__call__", ()
            args, kwargs = (self._loans.lent[request[1]], *request[2]), {}
        else:
            operation, befores = request[1], request[2][1:]
            args, kwargs = self.revive(request[2]), self.revive(request[3])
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
            return wire.pack("raised", self.flatten(TypeError(self.refusal)), {})

    def _give(self, value: Any, given: bool = True) -> Any:
        link = link_of(value)
        if link is None or link.request != self._request:
            return self._loans.export(value, given)
        if isinstance(link.ref, str):
            return Ref(("name", link.ref))
        if isinstance(value, Remote) and link_of(self.mirrors.held.get(link.ref)) is not link:
            raise WireError("is an object from an earlier test, whose process has ended")
        return Ref(("yours", link.ref))

    def _reach(self, value: Any) -> Any:
        return self._give(value, given=False)

    def _resolve(self, kind: str, *fields: Any) -> Any:
        if kind == "path":
            return self._path(*fields)
        if kind == "yours":
            return self._loans.lent[fields[0]]
        if kind == "object" and fields[2] is not None and not self.handles:
            return fields[2]
        makers: dict[str, Any] = {
            "class": self.mirrors.mirror,
            "object": self.mirrors.handle,
            "error": self.mirrors.error,
            "stream": _stream,
        }
        value = makers[kind](*fields)
        self.met = f"an object of type {type(value).__name__[:60]}"
        return value

    def _path(self, text: str) -> PurePath:
        folder = self._folder
        inside = folder and Path(os.path.normpath(Path(folder, text))).is_relative_to(folder)
        return Path(text) if inside else PurePath(text)


def _stream(kind: str, content: Any, position: int) -> IOBase:
    stream: IOBase = STREAMS[kind](content)
    stream.seek(min(position, len(content or "")))
    return stream
