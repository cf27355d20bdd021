"""The grader's table of what has crossed by reference: its proxies, and the check's own objects."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from grader.errors import GradeError
from grader.sandbox.objects import references as refs
from grader.sandbox.objects.exposed import CheckObjects
from grader.sandbox.objects.proxy import Proxy, ProxyFactory, Request, target_of
from grader.sandbox.protocol import Answer, Begin, CallBack, UseObject
from grader.values import wire
from grader.values.wire import Flat, Garbled, WireError

if TYPE_CHECKING:
    from grader.sandbox.mirror.history import Moment


class ObjectTable:
    """Turns values into messages and back, for one session. Plain data crosses as copies.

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
        self._folder: str | None = None
        self.last_object: str | None = None  # the last thing received that was not plain data
        self.tallies: list[str] = []  # the counters and logs in provided.py that are mirrored
        self.refusal: str | None = None  # why something could not cross

    def keep(self) -> None:
        """Have what has crossed so far survive `reset`, since every later child will have it."""
        self._kept_proxies = dict(self.proxies.held)
        self.kept_objects = len(self._exposed.by_number)

    def reset(self) -> None:
        """Start on a new child."""
        self.proxies.held = dict(self._kept_proxies)
        self.proxies.declined = None
        self._exposed.forget_since(self.kept_objects)
        self._folder = self.refusal = None

    def begin(self, begin: Begin) -> Begin:
        """Add to the message that starts a check what the child must know of this table."""
        return begin

    def open_paths_in(self, folder: str) -> None:
        """Let the check open the child's paths in this folder. Any other stays a pure path."""
        self._folder = folder

    def write(
        self, values: Sequence[Any], is_mirrored: bool = True, given: bool = True
    ) -> tuple[list[Flat], Flat]:
        """Return the values' flat forms, and the mirror's update if there is one.

        `given` is false for what the student's code has reached by itself.
        """
        export = self._give if given else self._reach
        return wire.flatten(tuple(values), export)[1:], None

    def read(self, flats: Sequence[Flat], update: Flat, is_mirrored: bool = True) -> list[Any]:
        """Return the values of a child's message, once its update has been made."""
        if update is not None:
            raise Garbled
        return [wire.revive(flat, self.resolve) for flat in flats]

    def moment(self) -> "Moment | None":
        """Return what the mirrored objects hold now."""
        return None

    def seconds_to_excuse(self) -> float:
        """Return the time that the mirror has taken since this was last asked."""
        return 0

    def answer(self, request: CallBack | UseObject) -> Answer:
        """Do what the student's code asks of one of the check's objects."""
        if isinstance(request, CallBack):
            if request.number not in self._exposed.by_number:
                raise Garbled
            operation = "__call__"
            if request.update is not None:
                self.read((), request.update)
            args, kwargs = (self._exposed.by_number[request.number], *request.args), {}
        else:
            operation = request.operation
            args, kwargs = self.read([request.args, request.kwargs], request.update)
            if type(args) is not tuple or not args or type(kwargs) is not dict:
                raise Garbled
        try:
            raised, result = False, self._exposed.perform(operation, args, kwargs)
        except GradeError:
            raise
        except Exception as error:
            raised, result = True, error
        try:
            [flat], update = self.write([result], given=False)
        except WireError as error:
            self.refusal = f"A value for the student's code {error}."
            raised, ([flat], update) = True, self.write([TypeError(self.refusal)])
        return Answer(raised, flat, update)

    def resolve(self, name: str, *fields: Any) -> Any:
        """Return what a reference from the child stands for."""
        return self._resolve(refs.read_reference(name, fields))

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

    def _resolve(self, reference: refs.Reference) -> Any:
        match reference:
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
                value = refs.open_stream(reference)
            case _:
                raise Garbled
        self.last_object = f"an object of type {type(value).__name__[:60]}"
        return value

    def _path(self, text: str) -> PurePath:
        folder = self._folder
        inside = folder and Path(os.path.normpath(Path(folder, text))).is_relative_to(folder)
        return Path(text) if inside else PurePath(text)
