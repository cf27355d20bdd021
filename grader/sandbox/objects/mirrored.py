"""The check's side of the mirror: a table whose lists, dicts and provided objects stay alike."""

import builtins
import copy
import os
import sys
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.errors import NotRun
from grader.sandbox.faults import CannotCross
from grader.sandbox.mirror import Mirror
from grader.sandbox.mirror.entries import address_of
from grader.sandbox.mirror.history import MirrorHistory, Moment
from grader.sandbox.mirror.shapes import Parts, Shape
from grader.sandbox.mirror.updates import Update
from grader.sandbox.objects import PROTOCOLS, dict_behind, subclasses
from grader.sandbox.objects import references as refs
from grader.sandbox.objects.provided_classes import ProvidedClasses
from grader.sandbox.objects.provided_state import stateful_classes
from grader.sandbox.objects.provided_tallies import CheckersValues, sentinel_shape, uses_in
from grader.sandbox.objects.proxy import PREDICATES, ClassProxy, Request, target_of
from grader.sandbox.objects.table import ObjectTable
from grader.sandbox.protocol import Begin
from grader.sandbox.student_code import StudentCode
from grader.values import PROVIDED, wire
from grader.values.wire import Flat, WireError

MAX_LOOKS = 400_000_000  # in one check. It takes each side about ten seconds
_LOOK_SECONDS = 25e-9
_TOO_MUCH = (
    "This was not graded, because a check shares too much with the code for too long. Each list, "
    "dict, set or array that both of them hold is looked at around every call, and that came to "
    f"over {MAX_LOOKS:,} items. Use smaller values or fewer calls in the check."
)
# A property takes such objects even where the exercise names no class, since they only give data.
_GIVE_DATA = {"__call__", "__iter__", "__await__", "__aiter__", "__enter__", "__aenter__"}


class MirroredTable(ObjectTable):
    """Adds a mirror to the table, and is that mirror's `Side`."""

    def __init__(
        self,
        request: Request,
        own_folders: Iterable[Path],
        proxies: bool,
        code: StudentCode,
        check_files: tuple[str, ...],
    ) -> None:
        self._own_folders = list(own_folders)
        classes, provided = code.classes, code.provided
        super().__init__(request, classes, self._own_folders, proxies)
        self._mirror = Mirror(self, is_childs=False)
        self._provided = ProvidedClasses(self.provided_module, trusts=False)
        self._provided.stateful = stateful_classes(provided)
        self.proxies.provided_class = self._provided.named
        self.shown_whole: Container[str] = classes  # whose private attributes may cross
        self._imitator = subclasses.Imitator(request)
        self._history = MirrorHistory()
        self._kept_moment: Moment | None = None
        self._childs_own: dict[int, Any] = {}  # by address: those with private attributes
        self._arrived: list[tuple[Any, Shape]] = []  # in the message that is being read
        self._layouts: dict[tuple[Any, ...], bool] = {}  # whether such an instance crosses
        self._looks_excused = 0
        self._is_resumed = False
        self._values = CheckersValues(uses_in(provided, check_files))
        if self._values.may_have_tallies() and not code.is_script:
            with suppress(CannotCross):
                # A log of the reference's would show the student's code how it goes about the task.
                self.tallies = self._values.tallies_in(self.provided_module(), code.is_reference)
            self.refusal = None
        self._values.mirror_tallies(self._mirror.table, self.tallies)
        self._values.paths()  # before a test can patch any
        self._pin_what_is_identified()
        if b"class " in provided:
            _let_proxies_have_provided_bases()

    def record(self) -> None:
        """Drop nothing until `keep`, so that all that crosses can be repeated in another child."""
        self._mirror.table.may_drop = False

    def keep(self) -> None:
        super().keep()
        self._mirror.table.keep()
        self._mirror.table.may_drop = self._is_resumed = True
        self._kept_moment = self._history.now()

    def reset(self) -> None:
        super().reset()
        self._mirror.table.reset(to_kept=True)
        self._values.mirror_tallies(self._mirror.table, self.tallies)
        self._history, self._looks_excused = MirrorHistory(self._kept_moment), 0

    def begin(self, begin: Begin) -> Begin:
        later = "resumed" if self._is_resumed else "fresh"
        mirroring = later if self._mirror.table.may_drop else "lasting"
        stateful = [*self._provided.stateful]
        return begin._replace(mirroring=mirroring, stateful=stateful, tallies=self.tallies)

    def write(
        self, values: Sequence[Any], is_mirrored: bool = True, given: bool = True
    ) -> tuple[list[Flat], Flat]:
        export = self._give if given else self._reach
        copies = [] if is_mirrored else super().write(values, given=given)[0]
        flats, update = self._mirror.send(
            values if is_mirrored else (), export, lambda value: self._or_opaque(value, given)
        )
        if update:
            self._history.follow(update)
        return flats or copies, update

    def read(self, flats: Sequence[Flat], update: Flat, is_mirrored: bool = True) -> list[Any]:
        values = self._mirror.receive(flats if is_mirrored else (), update)
        if update is not None:
            self._history.follow(update)
            self._note_childs_own()
            if Update(*update).edits[1:]:
                self.last_object = None  # an argument may be given anything to hold
        return values if is_mirrored else super().read(flats, None)

    def moment(self) -> Moment:
        return self._history.now()

    def seconds_to_excuse(self) -> float:
        looks = self._mirror.table.looks
        if looks > MAX_LOOKS:
            raise NotRun(_TOO_MUCH)
        new, self._looks_excused = looks - self._looks_excused, looks
        return new * _LOOK_SECONDS

    def provided_module(self) -> ModuleType:
        """Return the checker's copy of provided.py, and import it if no check has."""
        if PROVIDED not in sys.modules:
            folder = os.getcwd()
            try:
                os.chdir(self._own_folders[0])  # beside its data, as in a child
                import_module(PROVIDED)
            except Exception as error:
                self.refusal = f"provided.py can't be imported beside the checks: {error!r}"
                raise CannotCross(self.refusal) from None
            finally:
                os.chdir(folder)
        return sys.modules[PROVIDED]

    def instance_shape(self, value: Any) -> Shape | None:
        kind = type(value)
        shape = self._provided.shape_of(kind)
        if shape is None or address_of(value) in self._childs_own:
            return shape
        if value in self._exposed:
            return None
        parts = shape.parts(value)
        layout = kind, *parts[::2], *map(type, parts[1::2])
        if layout not in self._layouts:
            # A private attribute may be a secret, such as the number in a guessing game.
            is_open = self._is_shown_whole(kind) or not _has_private(parts)
            self._layouts[layout] = is_open and all(map(self._can_cross, parts[1::2]))
        return shape if self._layouts[layout] else None

    def new_instance(self, name: str) -> tuple[Any, Shape]:
        instance, shape = self._provided.new_instance(name)
        self._arrived.append((instance, shape))
        return instance, shape

    def named_paths(self) -> dict[int, str]:
        return self._values.paths()

    def named_object(self, path: str, blank: Any, parts: list[Flat]) -> tuple[Any, Shape] | None:
        own = self._values.at(path)
        shape = self.instance_shape(own) if type(own) is type(blank) else None
        guarded = shape and sentinel_shape(path, own, shape, parts)
        return (own, guarded) if guarded else None

    def describe_subclass(self, value: Any, base: type) -> tuple[Any, ...] | None:
        return self._exposed.expose_container(value, base)

    def imitate_subclass(self, base: type, description: tuple[Any, ...]) -> Any:
        name, methods = description
        public = (each for each in methods if each[0] != "_" and each not in PREDICATES)
        return self._imitator.imitate(base, name, (*public, *(PROTOCOLS.keys() & methods)))

    def resolve(self, name: str, *fields: Any) -> Any:
        reference = refs.read_reference(name, fields)
        if isinstance(reference, refs.ProvidedReference):
            return self._provided.resolve(reference)
        if isinstance(reference, refs.ProvidedMarker):
            self.provided_module()
            if type(marker := self._values.at(reference.path)) is not object:
                raise wire.Garbled
            return marker
        if isinstance(reference, refs.ErrorDetails):
            return refs.restore_details(reference)
        earlier = self.last_object
        value = self._resolve(reference)
        if _only_gives_data(reference):
            self.last_object = earlier
        return value

    def _give(self, value: Any, given: bool = True) -> Any:
        if target_of(value) is None:
            if reference := self._provided.reference_to(value):
                return refs.write_reference(reference)
            if type(value) is object and (path := self.named_paths().get(address_of(value))):
                return refs.write_reference(refs.ProvidedMarker(path))
            if isinstance(value, BaseException) and type(value).__module__ == PROVIDED:
                return refs.with_details(value, super()._give(value, given))
            # A view of any other dict crosses alone, since the rest of that may be answers.
            if (source := dict_behind(value)) is not None and self._mirror.table.entry_of(source):
                return refs.write_reference(refs.DictView(type(value).__name__, source))
        return super()._give(value, given)

    def _or_opaque(self, value: Any, given: bool) -> Any:
        """Export what the check has put into a shared container, where it may never be used."""
        try:
            return self._give(value, given)
        except WireError as error:
            self.refusal = f"A value for the student's code {error}."
            return self._exposed.opaque(value)

    def _note_childs_own(self) -> None:
        """Remember the instances whose private attributes are no secret, as the child made them."""
        arrived, self._arrived = self._arrived, []
        for instance, shape in arrived:
            if _has_private(shape.parts(instance)) and not self._is_shown_whole(type(instance)):
                self._childs_own[address_of(instance)] = instance

    def _is_shown_whole(self, kind: type) -> bool:
        return any(base.__name__ in self.shown_whole for base in kind.__mro__[:-1])

    def _can_cross(self, attribute: Any) -> bool:
        """Whether an attribute is anything but a library's object, such as a lock."""
        kind = type(attribute)
        if kind.__module__ in ("builtins", PROVIDED) or target_of(attribute):
            return True
        try:
            wire.flatten(attribute, self._exposed.try_export)
        except WireError:
            return False
        return True

    def _pin_what_is_identified(self) -> None:
        """Keep each object whose `id` a test has taken, so that it has the same one next time."""
        table = self._mirror.table

        def id(thing: Any, /, real: Any = builtins.id) -> Any:
            if entry := table.entry_of(thing):
                entry.is_pinned = True
            return real(thing)

        vars(copy).setdefault("id", builtins.id)  # it calls this very often, and keeps its objects
        vars(builtins)["id"] = id


def _has_private(parts: Parts) -> bool:
    return " _" in " ".join(["", *parts[::2]])


def _let_proxies_have_provided_bases() -> None:
    """Have `issubclass` know that a student's class inherits from one in provided.py."""

    def issubclass(kind: Any, bases: Any, /, real: Any = builtins.issubclass) -> Any:
        if real(kind, bases):
            return True
        return isinstance(kind, ClassProxy) and real(kind._grade_pose or kind, bases)

    vars(builtins)["issubclass"] = issubclass


def _only_gives_data(reference: refs.Reference) -> bool:
    match reference:
        case refs.StudentObject(info=info):
            lineage = list(refs.ClassInfo(*info).lineage())
            return any(each.module == PROVIDED or _GIVE_DATA & {*each.methods} for each in lineage)
        case refs.StudentClass(info):
            return all(each.name != "BaseException" for each in refs.ClassInfo(*info).lineage())
    return isinstance(reference, refs.Stream)
