"""The values that are in the child, and how values go there and come back.

A value of ours is pickled for the child. If it can change, the child's version is the true one from
then on. Nothing that the child sends is unpickled: a copy comes back as any result does.
"""

import datetime
import pickle
import sys
import types
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from io import BytesIO
from typing import Any, NamedTuple

from grader.checks.doctests.holding_back.vocabulary import LIBRARIES
from grader.checks.doctests.remote import RemoteDoctest
from grader.sandbox.objects import VIEWS
from grader.sandbox.operations.doctests import Evaluated, Held
from grader.values import wire

_UNCHANGING = (
    *(type(None), bool, int, float, complex, str, bytes, range, slice, tuple, frozenset, type),
    *(type(...), Decimal, Fraction, datetime.date, datetime.time, datetime.timedelta),
)
_UNNAMED_TYPES = {
    kind.__name__: kind
    for kind in (*vars(types).values(), *(type(view(OrderedDict())) for view in VIEWS.values()))
    if isinstance(kind, type)
}
_MOST_BYTES = 32 << 20  # of a value that is kept here. A larger one could not be sent
_UNKNOWN: Any = object()


class StudentRaised(BaseException):
    """A piece raised an exception in the child."""

    def __init__(self, text: str, error: "Handle") -> None:
        self.text, self.error = text, error


class Handle:
    """Stands for a value in the child. It equals only itself."""

    def __init__(self, table: "HandleTable", number: int) -> None:
        self._table, self.number = table, number
        self.value: Any = _UNKNOWN  # its copy, if that can never change
        self.was_ours = False
        # What the child says of its class, if it can't be copied.
        self.has_equality = self.has_operators = True

    @property
    def is_constant(self) -> bool:
        return self.value is not _UNKNOWN

    def __bool__(self) -> bool:
        return bool(self.value if self.is_constant else self._ask("bool(_0)"))

    def __repr__(self) -> str:
        return str(self._ask("repr(_0)"))

    def __str__(self) -> str:
        return str(self._ask("str(_0)"))

    def __format__(self, form: str) -> str:
        return str(self._ask("format(_0, _1)", form))

    def __iter__(self) -> Iterator[Any]:
        return self._table.items(self)

    def __next__(self) -> "Handle":
        return self._table.apply("next(_0)", self)

    def _ask(self, template: str, *more: Any) -> Any:
        answer = self._table.copy(self._table.apply(template, self, *more))
        return False if answer.objects else answer.value


class Copied(NamedTuple):
    """A value in which each handle has given way to a copy, where there can be one."""

    value: Any
    objects: list[Handle]  # those that remain
    is_exact: bool  # every copy is of its original's own class, and in the same order


class HandleTable:
    """The handles of one doctest. `send_function` defines an example's function in the child."""

    def __init__(self, remote: RemoteDoctest, send_function: Callable[[Any], Handle]) -> None:
        self._remote, self._send_function = remote, send_function
        self._handles: dict[int, Handle] = {}
        # By id, with the value itself, which keeps its id from being used again.
        self._sent: dict[int, tuple[Any, Handle]] = {}
        self._sent_count = 0

    def current(self, value: Any) -> Any:
        """Return the handle of a value of ours that the child may have changed, or the value."""
        _, handle = self._sent.get(id(value), (None, None))
        return value if handle is None or handle.is_constant else handle

    def identity(self, value: Any) -> Any:
        """Return something that is the same object for two values only if those are."""
        return self._sent.get(id(value), (None, value))[1]

    def handles_in(self, value: Any) -> list[Handle]:
        """Return the handles in a value, and those of its parts that the child may have changed."""
        found, waiting, seen = [], [value], set[int]()
        while waiting:
            part = self.current(waiting.pop())
            if isinstance(part, Handle):
                found.append(part)
            elif isinstance(part, list | tuple | dict | deque) and id(part) not in seen:
                seen.add(id(part))
                parts = part.values() if isinstance(part, dict) else part
                waiting += [each for each in parts if type(each) not in (int, float, str)]
        return found

    def note_sent(self, value: Any, handle: Handle, is_constant: bool) -> None:
        """Record that the child has a value of ours under this handle."""
        self._sent[id(value)], handle.was_ours = (value, handle), True
        if is_constant:
            handle.value = value

    # Going to the child

    def apply(self, template: str, *operands: Any) -> Handle:
        """Have the child evaluate a template such as `_0 + _1`, with the real built-ins."""
        names = {f"_{at}": operand for at, operand in enumerate(operands)}
        result: Handle = self.evaluate(template, "eval", None, names)[0]
        return result

    def evaluate(
        self,
        source: str,
        mode: str,
        shared: dict[str, Any] | None,
        own: dict[str, Any],
        wanted: list[str] | None = None,
    ) -> list[Any]:
        """Have the child run some source, as `operations.doctests.EvaluatePiece` describes.

        What it printed is printed here. A `wanted` name that has no value gives None.
        """
        given = self._pickled(shared, own)
        result: Evaluated = self._remote.evaluate(source, mode, given, wanted or [])
        sys.stdout.write(result.output)
        handles = [None if each is None else self._handle(each) for each in result.values]
        if result.exception is not None:
            raise StudentRaised(result.exception, self._handle(result.values[0] or Held(0, None)))
        return handles

    def _pickled(self, shared: dict[str, Any] | None, own: dict[str, Any]) -> bytes:
        values = [*(shared or {}).values(), *own.values()]
        new = [value for value in values if not isinstance(value, Handle | types.ModuleType)]
        new = [value for value in new if id(value) not in self._sent]
        parts = self.changeable_parts(new, self._send_function) if new else {}
        changeable = set(parts)
        parts |= {id(value): value for value in new if id(value) not in self._sent}
        numbers = range(-self._sent_count - 1, -self._sent_count - 1 - len(parts), -1)
        self._sent_count += len(parts)
        numbered = dict(zip(numbers, parts.values(), strict=True))
        pickled = _dumps((shared, own, numbered), self._stand_in)
        for number, part in numbered.items():
            is_constant = id(part) not in changeable and not self.handles_in(part)
            self.note_sent(part, self._handle(Held(number, None)), is_constant)
        return pickled

    def _stand_in(self, value: Any) -> int | str | None:
        if isinstance(value, types.ModuleType):
            return value.__name__
        handle = self.identity(value)
        return handle.number if isinstance(handle, Handle) else None

    def changeable_parts(self, value: Any, meet: Callable[[Any], Any]) -> dict[int, Any]:
        """Return, by id, the parts of a value that can change and that the child doesn't have.

        `meet` is called with each function of the examples. Raises what pickle does.
        """
        parts: dict[int, Any] = {}

        def note(part: Any) -> int | str | None:
            if is_examples_function(part) and id(part) not in self._sent:
                meet(part)
                return 0
            if (
                (stand_in := self._stand_in(part)) is None
                and part is not value
                and _can_change(part)
            ):
                parts[id(part)] = part
            return stand_in

        if len(_dumps(value, note)) > _MOST_BYTES:
            raise pickle.PicklingError("too large")
        return parts

    # Coming back

    def items(self, handle: Handle) -> Iterator[Any]:
        """Yield a value's items. Those of a container are fetched in one go."""
        listed = self._remote.items(handle.number)
        if isinstance(listed, list):
            yield from map(self._handle, listed)
            return
        if (
            listed is not None
            and not (copied := self.copy(self._handle(Held(listed, None)))).objects
        ):
            yield from copied.value
            return
        iterator = self.apply("iter(_0)", handle)
        while (item := self.apply("next(_0, _0)", iterator)) is not iterator:
            yield item

    def copy(self, value: Any, keys_only: bool = False) -> Copied:
        """Return a value with copies in place of its handles. One with none is returned itself."""
        objects: list[Handle] = []
        inexact: list[bool] = []

        def copied(part: Any) -> Any:
            part = self.current(part)
            if isinstance(part, Handle):
                return self._copy(part, keys_only and part is self.current(value), objects, inexact)
            if not self.handles_in(part):
                return part
            if type(part) not in (list, tuple, dict):  # such as a deque, which the child can build
                return copied(self.apply("_0", part))
            if isinstance(part, dict):
                return {key: copied(item) for key, item in part.items()}
            return type(part)(map(copied, part))

        return Copied(copied(value), objects, not inexact)

    def _copy(self, handle: Handle, keys: bool, objects: list[Handle], inexact: list[bool]) -> Any:
        if handle.is_constant:
            return handle.value

        def resolve(sort: str, *fields: Any) -> Any:
            if sort in ("inexact", "class"):
                inexact.append(True)
            found = self._resolve(sort, *fields)
            if isinstance(found, Handle):
                objects.append(found)
            return found

        flat = self._remote.copy(handle.number, keys)
        if _holds_a_set(flat):
            inexact.append(True)
        return self._remote.revive(flat, resolve)

    def _resolve(self, sort: str, *fields: Any) -> Any:
        """Return what stands in a copy for something that is not plain data."""
        match sort, fields:
            case "dots", ():
                return ...
            case "inexact", (value,):
                return value
            case "scalar", (array,) if type(array) is sys.modules["numpy"].ndarray:
                return array[()]
            case "dtype", (series,) if type(series) is sys.modules["pandas"].Series:
                return series.dtype
            case "view", (str(name), dict(viewed)):
                return VIEWS[name](viewed)
            case "class", (int(number), str(module), str(name)):
                return _real_class(module, name) or self._resolve("object", number, False, False)
            case "object", (int(number), bool(has_equality), bool(has_operators)):
                handle = self._handle(Held(number, None))
                handle.has_equality, handle.has_operators = has_equality, has_operators
                return handle.value if handle.is_constant else handle
        raise wire.Garbled

    def _handle(self, held: Held) -> Handle:
        if held.number not in self._handles:
            handle = self._handles[held.number] = Handle(self, held.number)
            if held.constant is not None:
                handle.value = self._remote.revive(held.constant[0], self._resolve_constant)
        return self._handles[held.number]

    def _resolve_constant(self, sort: str, *fields: Any) -> Any:
        if sort not in ("dots", "scalar"):
            raise wire.Garbled
        return self._resolve(sort, *fields)


def is_examples_function(value: Any) -> bool:
    """Whether it is a function that was made here, by an example."""
    return type(value) is types.FunctionType and value.__code__.co_filename == "<example>"


def _dumps(value: Any, stand_in: Callable[[Any], Any]) -> bytes:
    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> Any:
            return stand_in(part)

    Pickler(file := BytesIO(), protocol=4).dump(value)
    return file.getvalue()


def _can_change(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    of_numpy = (numpy.generic, numpy.dtype) if numpy else ()
    return not (isinstance(value, (*_UNCHANGING, *of_numpy)) or callable(value))


def _holds_a_set(flat: wire.Flat) -> bool:
    if type(flat) is not list or not flat:
        return False
    return flat[0] in ("set", "frozenset") or any(_holds_a_set(p) for p in flat if type(p) is list)


def _real_class(module: str, name: str) -> type | None:
    if module.partition(".")[0] not in (*LIBRARIES, "builtins") or module not in sys.modules:
        return None
    kind = vars(sys.modules[module]).get(name) or (
        module == "builtins" and _UNNAMED_TYPES.get(name)
    )
    return kind if isinstance(kind, type) else None
