"""A notebook's variables as they were at each `grader.check("q1")`, where otter tests them.

Likewise before each test cell of nbgrader.

Here the checks come after the last cell, by when a name may have been given to something else, or
its value changed in place. So each question keeps the names, and a pickle of each value. The
pickles never leave this process.
"""

import sys
import warnings
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from types import BuiltinFunctionType, FunctionType, GeneratorType, ModuleType
from typing import Any

_MAX_PICKLE_BYTES = 32 << 20  # each value is pickled for each question, so this bounds the time
_SMALL_PICKLE_BYTES = 1 << 20
_ROOM_BYTES = 128 << 20  # once the pickles fill this, only small ones are added
_NEVER_COPIED = type, ModuleType, FunctionType, BuiltinFunctionType, int, float, str, bytes
_SHARED = type, ModuleType, FunctionType, GeneratorType, TextIOWrapper  # by a value and its copies

Names = dict[str, Any]


class _SmallFile(BytesIO):
    room = 0

    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > self.room:
            raise OverflowError
        return super().write(data)


_distinct: dict[bytes, bytes] = {}  # so that questions share the pickle of an unchanged value
_unpicklable: dict[int, Any] = {}  # by id, and held so that the id stays theirs
_shared: dict[int, Any] = {}  # likewise


def _shared_part(key: int) -> Any:
    return _shared[key]


def _pickled(value: Any) -> bytes | None:
    """Return a value's pickle, or None if it is too large, can't be copied or needs no copy."""
    import pickle

    class Pickler(pickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            """Refer to a part such as the lambda of a `defaultdict`, which has no pickle."""
            if part is _shared_part or not isinstance(part, _SHARED):
                return NotImplemented
            _shared[id(part)] = part
            return _shared_part, (id(part),)

    is_figure = type(value).__module__.startswith("matplotlib")  # slow, and pyplot would adopt it
    if isinstance(value, _NEVER_COPIED) or is_figure or id(value) in _unpicklable:
        return None
    file = _SmallFile()
    has_room = sum(map(len, _distinct)) < _ROOM_BYTES and not _copies_on_write(value)
    file.room = _MAX_PICKLE_BYTES if has_room else _SMALL_PICKLE_BYTES
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            Pickler(file, protocol=5).dump(value)
    except Exception:
        _unpicklable[id(value)] = value
        return None
    content = file.getvalue()
    return _distinct.setdefault(content, content)


def _is_frame(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, getattr(pandas, "DataFrame", ()))


def _copies_on_write(value: Any) -> bool:
    """Return whether a shallow copy keeps the value as it is, as for a frame of pandas 3."""
    return _is_frame(value) and not sys.modules["pandas"].__version__.startswith("2.")


class _Snapshot:
    """A namespace at one moment, with a pickle of each value that could change in place."""

    def __init__(self, names: Names) -> None:
        self._names = dict(names)
        self._pickles: dict[str, bytes] = {}
        for name, value in self._names.items():
            if name.startswith("__"):
                continue
            if content := _pickled(value):
                self._pickles[name] = content
            elif _is_frame(value):
                self._names[name] = value.copy(deep=False)  # which takes no room

    def restore(self, namespace: Names, present: "_Snapshot") -> None:
        """Put these names back. A value that has not changed stays the same object.

        Others may hold it. `present` has just been taken, which saves pickling its values again.
        """
        import pickle

        _replace(namespace, self._names)  # first, for a pickle to find the classes of its time
        now = {id(present._names[name]): content for name, content in present._pickles.items()}
        copies: dict[int, Any] = {}
        for name, content in self._pickles.items():
            value = self._names[name]
            if id(value) not in copies and (now.get(id(value)) or _pickled(value)) != content:
                with suppress(Exception):
                    copies[id(value)] = pickle.loads(content)
            namespace[name] = copies.get(id(value), value)


def _replace(namespace: Names, names: Names) -> None:
    """Replace a namespace's content in place, since the notebook's functions have it as globals."""
    namespace.clear()
    namespace.update(names)


class _Timeline:
    """The snapshot of each question, and which of them the module now shows."""

    def __init__(self) -> None:
        self.namespace: Names = {}
        self.snapshots: dict[str | None, _Snapshot] = {}  # None is the end of the notebook
        self.before_cells: dict[str, _Snapshot] = {}  # by the id of a test cell
        self.last_asked: str | None = None  # even if it has no snapshot
        self._question: str | None = None  # the last one entered
        self._its_names: Names = {}  # as its checks left them
        self._final_names: Names | None = None  # put aside while a question is entered

    def enter(self, question: str) -> None:
        """Show a question's names. Its checks see each other's changes, and no other question's."""
        wanted = question if question in self.snapshots else None
        self.leave()
        final_names = dict(self.namespace)
        if wanted != self._question:
            present = _Snapshot(self._its_names if self._question else final_names)
            self.snapshots[self._question] = present
            self.snapshots[wanted].restore(self.namespace, present)
        elif wanted:
            _replace(self.namespace, self._its_names)
        self._question = wanted
        self._final_names = final_names if wanted else None

    def leave(self) -> None:
        if self._final_names is not None:
            self._its_names = dict(self.namespace)
            _replace(self.namespace, self._final_names)
            self._final_names = None


_timeline = _Timeline()


def remember(question: str, names: Names) -> None:
    """Take a snapshot for a question. As in otter, the last one is the one that counts."""
    _timeline.snapshots[question] = _Snapshot(names)


def enter(module: ModuleType, question: str) -> bool:
    """Put the module back as it was at the question's check. With none, it is as at the end.

    Return whether the last question to be entered was another.
    """
    _timeline.namespace = vars(module)
    _timeline.enter(question)
    before, _timeline.last_asked = _timeline.last_asked, question
    return before != question


def remember_for_cell(name: str, names: Names) -> None:
    """Take the snapshot that each check of a test cell starts from."""
    _timeline.before_cells[name] = _Snapshot(names)


def enter_cell(module: ModuleType, name: str) -> None:
    """Put the module back as it was before a test cell, whatever its other checks have changed.

    A file that is no notebook has no such cell, and is taken as it is.
    """
    visit = f"{name}\0{len(_timeline.snapshots)}"
    _timeline.snapshots[visit] = _timeline.before_cells.get(name) or _Snapshot(vars(module))
    enter(module, visit)


def leave() -> None:
    """Go back to the end of the notebook, before each check: it may belong to no question."""
    _timeline.leave()
