"""One child: confine itself, then do what the grader asks until it is ended."""

import marshal
import os
import sys
from _thread import RLock
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from types import ModuleType
from typing import Any

from grader.errors import MachineError
from grader.sandbox import protocol
from grader.sandbox.chance import replace_entropy, restart_entropy, seed_chance
from grader.sandbox.child import features
from grader.sandbox.child.confine.confining import Confinement
from grader.sandbox.child.explain.examining import examine
from grader.sandbox.child.explain.outline import Outlines
from grader.sandbox.child.explain.tracer import Tracer
from grader.sandbox.child.handlers import HANDLERS, ChildContext
from grader.sandbox.child.load.libraries import import_libraries
from grader.sandbox.child.load.source import compile_submission
from grader.sandbox.child.load.survey import Survey
from grader.sandbox.child.mirrored import ChildMirror
from grader.sandbox.child.modules import names_in
from grader.sandbox.child.objects import ChildObjects, NameNotFound, message_of, traceback_of
from grader.sandbox.child.renewal import clear_after, may_leave_a_trace
from grader.sandbox.child.streams import Streams
from grader.sandbox.objects import NESTING_FRAMES, QUERIES, SPECIAL_METHODS, room_for_nesting
from grader.values import PROVIDED, load_deferred_types, wire

_read, _write = os.read, os.write  # before a student or a test can patch them
load_deferred_types()  # a confined child could not import them

_OPERATORS: dict[str, Callable[..., Any]] = {
    **SPECIAL_METHODS,
    **QUERIES,
    "__getattr__": getattr,
    "__setattr__": setattr,
    "__delattr__": delattr,
}


class Link:
    """The child's end of the transport."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._inbox = bytearray()

    def write(self, frame: bytes) -> None:
        while frame:
            frame = frame[_write(self._outgoing, frame) :]

    def read(self) -> bytearray:
        """Return the next message, without its length. The process ends if the grader has gone."""
        inbox, start = self._inbox, wire.HEADER.size
        while len(inbox) < start or len(inbox) < (end := start + wire.HEADER.unpack_from(inbox)[0]):
            inbox += _read(self._incoming, 1 << 14) or os._exit(0)
        body = inbox[start:end]
        del inbox[:end]
        return body


class Responder:
    """Answers the grader's requests.

    It is made before the fork, where that costs once: a child pays for each page that it touches.
    """

    _link: Link
    _child: ChildContext
    _outlines: Outlines

    def __init__(self, confinement: Confinement) -> None:
        replace_entropy()
        self._confinement = confinement
        self._forget_objects()
        self._is_spoilt = False  # for another check
        self._nesting = 0  # how many of our requests the check has yet to answer
        self._streams = Streams()
        self._echo = self._traces_next_call = self._gives_handles = False
        self._asking = RLock()  # the student's threads may share a judge
        self._handlers: dict[type, Callable[[Any], protocol.Reply | None]] = {
            protocol.Confine: self._confine,
            protocol.Compile: compile_submission,
            protocol.Import: self._import,
            protocol.Load: self._load,
            protocol.Renew: self._renew,
            protocol.Begin: self._begin,
            protocol.Operate: self._operate,
            protocol.Examine: self._examine,
        }
        self._handlers.update(features.PREPARATIONS.items())

    def run(self, link: Link) -> None:
        self._link = link
        self._serve()

    def _serve(self) -> protocol.Answer:
        """Answer requests until the grader answers one of ours, or for ever."""
        while True:
            request = protocol.decode_request(self._link.read())
            if type(request) is protocol.Answer:
                return request
            try:
                reply = self._handlers[type(request)](request)
                frame = b"" if reply is None else _bounded(reply)
            except NameNotFound:
                frame = protocol.encode(protocol.NoSuchFunction())
            except wire.WireError as error:
                frame = protocol.encode(protocol.Unsendable(str(error), wire.is_unsupported(error)))
            except MemoryError:
                frame = _OUT_OF_MEMORY
            self._link.write(frame)

    def _confine(self, request: protocol.Confine) -> protocol.Ready | protocol.Broken:
        try:
            held = self._confinement.apply(request.folder, request.cpu_seconds, request.memory_mb)
        except MachineError as error:
            return protocol.Broken(str(error))
        except Exception as error:
            return protocol.Broken(repr(error))
        sys.path.insert(0, request.folder)
        self._outlines = Outlines(request.folder)
        return protocol.Ready(held)

    def _load(self, request: protocol.Load) -> protocol.Loaded:
        restart_entropy()  # whatever libraries drew as they were imported
        for prepare in features.BEFORE_LOAD:
            prepare(request)
        self._child = self._new_context(request)
        if request.deferred:
            seed_chance()
            return protocol.Loaded([], [], [])
        return self._run_top_level(Survey(self._tell) if request.survey else None)

    def _renew(self, _: protocol.Renew) -> protocol.Loaded | protocol.Spoilt:
        if self._is_spoilt or self._nesting or self._objects.has_met_libraries:
            return protocol.Spoilt()
        for reset in features.BEFORE_CHECK:
            reset()
        self._forget_objects()
        self._child = self._new_context(self._child.load)  # the old one holds provided.py's values
        clear_after(self._child.load.module)
        restart_entropy()
        return self._run_top_level(None)

    def _new_context(self, request: protocol.Load) -> ChildContext:
        return ChildContext(request, self._module, self._tell, self._renew_classes)

    def _forget_objects(self) -> None:
        self._objects = ChildObjects(self._use_object, self._call_back, self._module)
        self._mirror = ChildMirror(self._objects, self._use_imitated, self._provided)

    def _renew_classes(self) -> None:
        self._mirror.renew_classes()

    def _import(self, request: protocol.Import) -> protocol.Imported:
        self._is_spoilt = True
        return import_libraries(request)

    def _run_top_level(self, survey: Survey | None) -> protocol.Loaded:
        failures = [
            (line, type(error).__name__, message_of(error), traceback_of(error))
            for line, error in self._child.loader.load({}, survey)[:100]
        ]
        self._streams.take()  # what was printed so far is no part of any call
        names = names_in(self._child.loader.module)
        return protocol.Loaded(names, failures, list(survey.rebound.items()) if survey else [])

    def _module(self) -> ModuleType:
        """Return the student's module. A script is loaded only now, when something needs it."""
        if not self._child.is_loaded:
            self._child.is_loaded = True
            with features.AROUND_LATE_LOAD():
                self._child.loader.load({})
            self._streams.take()
        return self._child.loader.module

    def _provided(self) -> ModuleType:
        if PROVIDED not in sys.modules:
            self._module()
        return sys.modules[PROVIDED]

    def _tell(self, news: protocol.Reply) -> None:
        with self._asking:
            self._link.write(protocol.encode(news))

    def _begin(self, request: protocol.Begin) -> None:
        self._echo, self._traces_next_call = request.echo, request.traced
        self._gives_handles = request.echo or bool(request.classes)
        for reset in features.BEFORE_CHECK:
            reset()
        self._child.loader.begin_check()
        self._objects.begin_check(request.classes, request.kept_objects)
        self._mirror.begin_check(request)

    def _operate(self, request: protocol.Operate) -> protocol.Result:
        """Do an operation, and report its value, its prints and what it changed."""
        name, mirror = request.operation, self._mirror
        is_mirrored = mirror.is_on and (name in _OPERATORS or HANDLERS[name][0].is_mirrored)
        flats = [request.args, request.kwargs]
        if is_mirrored:
            args, kwargs = mirror.receive(flats, request.update)
        else:
            if request.update:
                mirror.receive((), request.update)
            args = self._revive(request.args)
            kwargs = self._revive(request.kwargs) if len(request.kwargs) > 1 else {}
        given = [*args, *kwargs.values()]
        is_watched = name == "__call__" and not mirror.is_on
        snapshot = _snapshot(given[1:], flats) if is_watched else b""
        try:
            raised, value = False, self._perform(name, args, kwargs)
        except MemoryError:
            raise
        except BaseException as error:
            raised, value = True, error
        printed = self._streams.take()
        if name != "__call__" and not self._is_spoilt:
            self._is_spoilt = may_leave_a_trace(name, args, value, self._child.load.module)
        has_changed = is_watched and self._has_changed(given, request, snapshot)
        same_as = _place_in(given, value) if is_mirrored else -1
        del args, kwargs, given  # so that the mirror can drop what the call has not kept
        try:
            if is_mirrored:
                [flat], update = mirror.send([value])
            else:
                flat, update = self._flatten(value), mirror.send(())[1] if mirror.is_on else None
        except MemoryError:
            raise _no_room() from None
        return protocol.Result(
            raised, flat, update, has_changed, same_as, printed if self._echo else []
        )

    def _has_changed(self, given: list[Any], request: protocol.Operate, snapshot: bytes) -> bool:
        """Whether a call has changed an argument that it was given as a copy."""
        if snapshot and snapshot == _snapshot(given[1:]):
            return False
        pairs = zip(given, [*request.args[1:], *request.kwargs[2::2]], strict=True)
        try:
            return not all(
                wire.are_alike(before, wire.flatten(now, self._objects.export))
                for now, before in pairs
                if type(before) is list and before[0] != "Ref"
            )
        except (wire.WireError, MemoryError):  # it could cross before
            return True

    def _perform(self, operation: str, args: Any, kwargs: dict[str, Any]) -> Any:
        """Apply one of Python's own operators, or pass a feature's record to its handler."""
        perform, is_step = _OPERATORS.get(operation), operation == "__call__"
        if perform is None:
            kind, perform = HANDLERS[operation]
            args, is_step = (self._child, kind.from_arguments(*args)), kind.is_step
        if not (self._traces_next_call and is_step):
            return perform(*args, **kwargs)
        self._traces_next_call = False  # a call that the check makes meanwhile is part of this one
        try:
            return Tracer(self._outlines, self._tell).call(perform, *args, **kwargs)
        finally:
            self._traces_next_call = True

    def _examine(self, request: protocol.Examine) -> protocol.Examined:
        try:
            return examine(self._objects.own(request.error), self._outlines)
        except Exception:  # the check has failed already, and only its explanation is poorer
            return protocol.Examined([], "")

    def _use_object(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self._asking:
            self._refuse_endless_nesting()
            values = [*args, *kwargs.values()]
            if self._mirror.is_on:
                flats, update = self._mirror.send(values)
            else:
                flats, update = [*map(self._flatten, values)], None
            return self._ask(protocol.UseObject(operation, *wire.as_call(flats, kwargs), update))

    def _use_imitated(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._use_object(operation, args, kwargs)

    def _call_back(self, number: int, args: tuple[Any, ...]) -> Any:
        with self._asking:
            self._refuse_endless_nesting()
            update = self._mirror.send(())[1] if self._mirror.is_on else None
            return self._ask(protocol.CallBack(number, list(args), update))

    def _refuse_endless_nesting(self) -> None:
        """Raise where plain Python would have to: each level takes a frame of either side's."""
        own_frames = NESTING_FRAMES * max(0, self._nesting - 1)
        if self._nesting and 2 * self._nesting > sys.getrecursionlimit() - own_frames:
            raise RecursionError("maximum recursion depth exceeded")

    def _ask(self, request: protocol.UseObject | protocol.CallBack) -> Any:
        """Return or raise as the check's object does."""
        if self._echo and (printed := self._streams.take()):
            self._tell(protocol.Printed(printed))
        self._link.write(protocol.encode(request))
        self._nesting += 1
        try:
            with room_for_nesting() if self._nesting > 1 else _NOTHING:
                answer = self._serve()
        finally:
            self._nesting -= 1
        value = answer.value
        if self._mirror.is_on and (answer.update or type(value) is list):
            [value] = self._mirror.receive([value], answer.update)
        elif type(value) is list:
            value = self._revive(value)
        if answer.raised:
            raise value
        return value

    def _flatten(self, value: Any) -> wire.Flat:
        return wire.flatten(value, self._objects.export, self._gives_handles)

    def _revive(self, flat: wire.Flat) -> Any:
        return wire.revive(flat, self._objects.resolve)


_NOTHING = nullcontext()
_OUT_OF_MEMORY = protocol.encode(protocol.OutOfMemory())  # made while there is memory for it


def _bounded(reply: protocol.Reply) -> bytes:
    """Encode a reply, or raise a WireError if it is too large to send."""
    try:
        frame = protocol.encode(reply)
    except MemoryError:
        raise _no_room() from None
    if len(frame) > wire.MAX_MESSAGE or wire.size_without_bulk(frame) > wire.MAX_BYTES:
        raise _too_large()
    return frame


def _place_in(arguments: list[Any], value: Any) -> int:
    is_it = [each is value for each in arguments]
    return is_it.index(True) if True in is_it else -1


def _too_large() -> wire.WireError:
    return wire.WireError(f"is larger than {wire.MAX_BYTES >> 20} MB")


def _no_room() -> wire.WireError:
    if "numpy" in sys.modules:  # an array may be well within its own limit
        return wire.WireError("is too large to be copied within the memory limit")
    return _too_large()


def _snapshot(value: Any, flats: Sequence[wire.Flat] = ()) -> bytes:
    """Return bytes that quickly show arguments to be unchanged, or none. They are never sent."""
    if "numpy" in sys.modules and any(map(wire.libraries_in, flats)):
        return b""  # marshal takes an array for its bytes, whatever its shape or its objects
    try:
        return marshal.dumps(value)
    except ValueError:
        return b""
