"""The child's side of the mirror."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from grader.sandbox.child.objects import ChildObjects
from grader.sandbox.mirror import Mirror
from grader.sandbox.mirror.entries import ContainerEntry, address_of
from grader.sandbox.mirror.shapes import SHAPES, Shape
from grader.sandbox.objects import PROTOCOLS, dict_behind, subclasses
from grader.sandbox.objects import references as refs
from grader.sandbox.objects.provided_classes import ProvidedClasses
from grader.sandbox.objects.provided_values import ProvidedValues
from grader.sandbox.protocol import Begin
from grader.values import PROVIDED
from grader.values.wire import Flat


class ChildMirror:
    """Holds the mirror of the check that is running, and is that mirror's `Side`."""

    def __init__(
        self, objects: ChildObjects, use: subclasses.Use, provided: Callable[[], ModuleType]
    ) -> None:
        self._objects = objects
        self._mirror = Mirror(self, is_childs=True)
        self._provided = ProvidedClasses(provided, trusts=True)
        self._values = ProvidedValues()
        self._imitator = subclasses.Imitator(use)
        self.is_on = False
        objects.provided_class = self._provided.named

    def begin_check(self, begin: Begin) -> None:
        """Forget the objects of earlier checks, but for those that a suite was collected with."""
        table = self._mirror.table
        if not table.may_drop:
            table.keep()
        table.reset(to_kept=begin.mirroring == "resumed")
        table.may_drop = begin.mirroring != "lasting"
        self.is_on, self._provided.stateful = bool(begin.mirroring), begin.stateful
        self._values.mirror_tallies(table, [*begin.tallies])

    def send(self, values: Sequence[Any]) -> tuple[list[Flat], Flat]:
        """Return the values' flat forms, and the update that they need."""
        return self._mirror.send(values, self._export, self._export)

    def receive(self, flats: Sequence[Flat], update: Flat) -> list[Any]:
        """Make the check's update, and return the values that came with it."""
        return self._mirror.receive(flats, update)

    def renew_classes(self) -> None:
        """Move the mirrored instances to their new classes, once provided.py has run again."""
        for entry in self._mirror.table.by_number.values():
            kind = type(entry.value)
            if isinstance(entry, ContainerEntry) and self._provided.shape_of(kind):
                new = self._provided.named(kind.__qualname__)
                object.__setattr__(entry.value, "__class__", new)
                entry.reshape(self._provided.new_instance(kind.__qualname__)[1])
        self._values.carry_over(self._mirror.table)

    def resolve(self, name: str, *fields: Any) -> Any:
        reference = refs.read_reference(name, fields)
        if isinstance(reference, refs.ProvidedReference):
            return self._provided.resolve(reference)
        if isinstance(reference, refs.ProvidedMarker):
            return self._values.at(reference.path)
        if isinstance(reference, refs.ErrorDetails):
            return refs.restore_details(reference)
        return self._objects.object_for(reference)

    def named_paths(self) -> dict[int, str]:
        return self._values.paths()

    def named_object(self, path: str, blank: Any, parts: list[Flat]) -> tuple[Any, Shape] | None:
        own = self._values.at(path)
        shape = SHAPES.get(type(own)) or self.instance_shape(own)
        return (own, shape) if shape and type(own) is type(blank) else None

    def instance_shape(self, value: Any) -> Shape | None:
        return self._provided.shape_of(type(value))

    def new_instance(self, name: str) -> tuple[Any, Shape]:
        return self._provided.new_instance(name)

    def describe_subclass(self, value: Any, base: type) -> tuple[Any, ...] | None:
        kind = type(value)
        if subclasses.is_imitation(kind):
            return ()
        if self._objects.is_named(kind):
            return None
        return kind.__name__, subclasses.overridden(kind, base, PROTOCOLS)

    def imitate_subclass(self, base: type, description: tuple[Any, ...]) -> Any:
        return self._imitator.imitate(base, *description)

    def _export(self, value: Any) -> Any:
        reference = self._provided.reference_to(value)
        # A class that the student has inherited from stays a handle, as the bases of theirs are.
        if reference and not (isinstance(reference, refs.ProvidedClass) and _is_extended(value)):
            return refs.write_reference(reference)
        if type(value) is object and (path := self.named_paths().get(address_of(value))):
            return refs.write_reference(refs.ProvidedMarker(path))
        exported = self._objects.export(value, dict_behind)
        return refs.with_details(value, exported) if isinstance(value, BaseException) else exported


def _is_extended(kind: type) -> bool:
    heirs: list[type] = type.__subclasses__(kind)
    return any(each.__module__ != PROVIDED for each in heirs)
