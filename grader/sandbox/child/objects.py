"""The child's table of objects: its own, which the grader holds by number, and those it borrows."""

import os
import sys
from collections import namedtuple
from collections.abc import Callable
from enum import Enum
from functools import partialmethod
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.sandbox.child import patch_sync
from grader.sandbox.objects.operations import PLAIN_TYPES, SPECIAL_METHODS, STREAMS, VIEWS, viewed
from grader.values import wire
from grader.values.wire import Ref

Ask = Callable[[str, tuple[Any, ...], dict[str, Any]], Any]


class Missing(BaseException):
    """The submission doesn't define a name."""


class Objects:
    def __init__(self, ask: Ask, call: Callable[[int, tuple[Any, ...]], Any]) -> None:
        self._ask, self._call = ask, call
        self.module: Callable[[], ModuleType] = lambda: ModuleType("")
        self.classes: list[str] = []
        self._own: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._borrowed: dict[int, Any] = {}
        self._loans: dict[int, int] = {}

    def export(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self._loans:
            return Ref(("yours", self._loans[id(value)]))
        if kind in STREAMS.values():
            content = (None, 0) if value.closed else (value.getvalue(), value.tell())
            return Ref(("stream", kind.__name__, *content))
        if isinstance(value, type):
            return Ref(("class", self._describe(value)))
        if isinstance(value, BaseException):
            about = value.args, message_of(value), frames_of(value)
            return Ref(("error", self._number(value), self._describe(kind), *about))
        named = any(base.__name__ in self.classes for base in kind.__mro__)
        try:
            inside = wire.plain(value)
        except wire.WireError:
            inside = None
        if isinstance(inside, list | dict | set):
            if not named:
                return inside
            inside = None  # a copy would go stale
        elif inside is not None and kind.__module__ == "numpy":
            return inside
        extra = value.name if isinstance(value, Enum) else viewed(value)
        return Ref(("object", self._number(value), self._describe(kind), inside, extra))

    def resolve(self, kind: str, *fields: Any) -> Any:
        if kind == "yours":
            return self._own[fields[0]]
        if kind == "name":
            return self._look_up(fields[0])
        if kind == "type":
            return PLAIN_TYPES[fields[0]]
        if kind == "error class":
            return _nearest(fields[0])
        if kind == "path":
            from pathlib import Path

            return Path(fields[0])
        if kind == "stream":
            stream = STREAMS[fields[0]](fields[1])
            stream.seek(fields[2])
            return stream
        if kind == "view":
            return VIEWS[fields[0]](fields[1])
        if kind == "record":
            return namedtuple(fields[0], fields[1], rename=True)(*fields[2])
        number, *about = fields
        if number not in self._borrowed:
            stand_in = _error(*about) if kind == "error" else self._borrow(number, *about)
            self._borrowed[number], self._loans[id(stand_in)] = stand_in, number
        return self._borrowed[number]

    def _look_up(self, name: str) -> Any:
        if ":" in name:
            module, _, function = name.partition(":")
            return getattr(import_module(module) if module else patch_sync, function)
        try:
            return getattr(self.module(), name) if name else self.module()
        except AttributeError:
            raise Missing(name) from None

    def _number(self, value: Any) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._own)
            self._own.append(value)
        return self._numbers[id(value)]

    def _describe(self, kind: type) -> tuple[Any, ...]:
        bases = [self._describe(base) for base in kind.__bases__ if base is not object]
        methods = [name for name, v in vars(kind).items() if name in SPECIAL_METHODS and v]
        return self._number(kind), str(kind.__module__), kind.__name__, bases, methods

    def _borrow(self, number: int, name: str, methods: list[str]) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            if not kwargs and wire.SCALARS.issuperset(map(type, args)):
                return self._call(number, args)
            return self._ask("__call__", (call, *args), kwargs)

        if methods == ["__call__"]:
            call.__name__ = call.__qualname__ = name
            return call

        def forward(this: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
            if operation == "__exit__":
                args = (*args[:2], None)  # a traceback would only be a handle to frames
            return self._ask(operation, (this, *args), kwargs)

        members = {method: partialmethod(forward, method) for method in methods}
        return object.__new__(type(name, (), {**members, "__name__": name, "__qualname__": name}))


def _nearest(lineage: list[tuple[str, str]]) -> Any:
    """The nearest exception class that this side has too."""
    known = (getattr(sys.modules.get(module), name, None) for module, name in lineage)
    return next(kind for kind in known if isinstance(kind, type))


def _error(lineage: list[tuple[str, str]], args: tuple[Any, ...]) -> BaseException:
    kind = _nearest(lineage)
    try:
        error: BaseException = kind(*args)
    except Exception:
        error = kind.__new__(kind)
    error.args = args
    return error


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:10_000]
    except Exception:
        return ""


def frames_of(error: BaseException) -> list[tuple[str, int, str]]:
    """The last of the frames that may be the student's. The grader keeps those that are."""
    frames = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        path = code.co_filename.removeprefix(sys.path[0] + os.sep).replace(os.sep, "/")
        if not os.path.isabs(path):
            frames.append((path, trace.tb_lineno or 0, code.co_name))
        trace = trace.tb_next
    return frames[-50:]
