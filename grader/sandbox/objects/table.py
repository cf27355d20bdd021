"""The grader's table of what has crossed by reference: its proxies, and the check's own objects."""

import os
from collections.abc import Collection, Iterable
from io import IOBase
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from grader.errors import GradeError
from grader.sandbox.objects import STREAMS, can_change
from grader.sandbox.objects import references as refs
from grader.sandbox.objects.exposed import CheckObjects
from grader.sandbox.objects.proxy import Proxy, ProxyFactory, Request, target_of
from grader.sandbox.protocol import Answer, CallBack, UseObject
from grader.values import wire
from grader.values.wire import Flat, Garbled, WireError

if TYPE_CHECKING:
    from grader.sandbox.objects.shared_values import SharedArrays


class ObjectTable:
    """Turns values into messages and back, for one session.

    Without `proxies`, an object that holds a plain value is received as that value.
    """

    def __init__(
        self, request: Request, classes: Collection[str], own_folders: Iterable[Path], proxies: bool
    ) -> None:
        self._request, self._gives_proxies = request, proxies
        self.proxies = ProxyFactory(request, classes)
        self._exposed = CheckObjects(list(own_folders))
        self._kept_proxies: dict[int, Any] = {}
        self.kept_objects = 0
        self.shared_arrays: SharedArrays | None = None  # until the child gives an array
        self._kept_arrays: SharedArrays | None = None
        self._folder: str | None = None
        self.last_object: str | None = None  # the last thing received that was not plain data
        self.refusal: str | None = None  # why something could not cross

    @property
    def has_provided_objects(self) -> bool:
        return self._exposed.has_provided_objects

    def keep(self) -> None:
        """Have what has crossed so far survive `reset`, since every later child will have it."""
        self._kept_proxies = dict(self.proxies.held)
        self._kept_arrays = self.shared_arrays.copy() if self.shared_arrays else None
        self.kept_objects = len(self._exposed.by_number)

    def reset(self) -> None:
        """Start on a new child."""
        self.proxies.held = dict(self._kept_proxies)
        self.proxies.declined = None
        self.shared_arrays = self._kept_arrays.copy() if self._kept_arrays else None
        self._exposed.forget_since(self.kept_objects)
        self._folder = self.refusal = None

    def begin_sharing(self) -> "SharedArrays":
        """Return `shared_arrays`, making it first if this is the first array."""
        from grader.sandbox.objects.shared_values import SharedArrays

        self.shared_arrays = self.shared_arrays or SharedArrays()
        return self.shared_arrays

    def open_paths_in(self, folder: str) -> None:
        """Let the check open the child's paths in this folder. Any other stays a pure path."""
        self._folder = folder

    def flatten(self, value: Any) -> Flat:
        return wire.flatten(value, self._give)

    def revive(self, flat: Flat) -> Any:
        return wire.revive(flat, self._resolve)

    def answer(self, request: CallBack | UseObject) -> Answer:
        """Do what the student's code asks of one of the check's objects."""
        if isinstance(request, CallBack):
            if request.number not in self._exposed.by_number:
                raise Garbled
            operation, flat_args = "__call__", []
            args, kwargs = (self._exposed.by_number[request.number], *request.args), {}
        else:
            args, kwargs = self.revive(request.args), self.revive(request.kwargs)
            if type(args) is not tuple or not args or type(kwargs) is not dict:
                raise Garbled
            operation, flat_args = request.operation, request.args[1:]
        try:
            raised, result = False, self._exposed.perform(operation, args, kwargs)
        except GradeError:
            raise
        except Exception as error:
            raised, result = True, error
        try:
            changes = self._changes(args, flat_args) if flat_args else []
            return Answer(raised, wire.flatten(result, self._reach), changes)
        except WireError as error:
            self.refusal = f"A value for the student's code {error}."
            return Answer(raised=True, value=self.flatten(TypeError(self.refusal)), changes=[])

    def _changes(self, args: tuple[Any, ...], before: list[Flat]) -> list[tuple[int, Flat]]:
        after = {i: wire.flatten(arg, self._reach) for i, arg in enumerate(args) if can_change(arg)}
        return [(index, flat) for index, flat in after.items() if [flat] != before[index:][:1]]

    def _give(self, value: Any, given: bool = True) -> Any:
        target = target_of(value)
        if target is None or target.request != self._request:
            return self._exposed.export(value, given)
        if isinstance(target.ref, str):
            return refs.write_reference(refs.GlobalName(target.ref))
        if isinstance(value, Proxy) and target_of(self.proxies.held.get(target.ref)) is not target:
            raise WireError("is an object from an earlier test, whose process has ended")
        return refs.write_reference(refs.YourObject(target.ref))

    def _reach(self, value: Any) -> Any:
        return self._give(value, given=False)

    def _resolve(self, name: str, *fields: Any) -> Any:
        match reference := refs.read_reference(name, fields):
            case refs.FilePath(text):
                return self._path(text)
            case refs.YourObject(number):
                return self._exposed.by_number[number]
            case refs.StudentObject(inside=inside) if not (inside is None or self._gives_proxies):
                return inside
            case refs.StudentObject():
                value = self.proxies.for_object(reference)
            case refs.StudentClass(info):
                value = self.proxies.for_class(info)
            case refs.StudentError():
                value = self.proxies.for_error(reference)
            case refs.Dots():
                value = ...
            case refs.Stream():
                value = _stream(reference)
            case _:
                raise Garbled
        self.last_object = f"an object of type {type(value).__name__[:60]}"
        return value

    def _path(self, text: str) -> PurePath:
        folder = self._folder
        inside = folder and Path(os.path.normpath(Path(folder, text))).is_relative_to(folder)
        return Path(text) if inside else PurePath(text)


def _stream(theirs: refs.Stream) -> IOBase:
    stream: IOBase = STREAMS[theirs.kind](theirs.content)
    stream.seek(min(theirs.position, len(theirs.content or "")))
    return stream
