"""An implementation as a student's tests see it: remote modules, whose names are proxies.

None of this is a guard, for the tests can change it. The guards are the engine's and the facade's.
"""

import logging
import os
import random
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from io import StringIO
from pathlib import Path
from typing import Any

from grader.sandbox import faults, protocol
from grader.sandbox.child.student_tests.shared_files import SharedFiles
from grader.sandbox.children import Child, Loading
from grader.sandbox.launchers import Listener, Usage
from grader.sandbox.objects import is_changeable_array
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.objects.remote_module import RemoteModule, own_names
from grader.sandbox.objects.shared_values import SharedValues
from grader.sandbox.operations import Operation
from grader.sandbox.operations import student_tests as ops
from grader.sandbox.operations.patches import RelayLogs, SetRandomState
from grader.sandbox.operations.shared_values import ExchangeChanges, ShareResult
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.values import wire

Exchange = Callable[[str], str]

_ON_ATTRIBUTES: dict[str, type[Operation[Any]]] = {
    "__getattr__": ops.GetAttribute,
    "__setattr__": ops.SetAttribute,
    "__delattr__": ops.DeleteAttribute,
}
_NO_LIMIT = 1e9  # the engine keeps the time
_BLANK_CODE = compile("", "", "exec")  # `mock.patch` reads a function's flags
_RELAY_LOGS = RelayLogs(
    log=lambda name, level, text: logging.getLogger(name).log(level, "%s", text),
    warn=lambda text, category: warnings.warn(text, category, stacklevel=1),
)


class _Tunnel:
    """Leads through the engine. To a Session it is the supply, the child and the transport."""

    def __init__(self, exchange: Exchange, folder: str) -> None:
        self._exchange, self._unread = exchange, b""
        self.transport = self
        self.loading = Loading(folder, protocol.Loaded([], [], []), [], [], b"", None)

    def take(self) -> Child:
        return self

    def release(self, child: Child) -> None:
        pass

    def send(self, data: bytes | memoryview) -> int:
        message = bytes(data[wire.HEADER.size :]).decode("utf-8", "surrogatepass")
        if not message.startswith('["Begin"'):  # the engine has sent its own
            reply = self._exchange(message).encode("utf-8", "surrogatepass")
            self._unread += wire.HEADER.pack(len(reply)) + reply
        return len(data)

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        data, self._unread = self._unread, b""
        return data

    def take_printed(self) -> bytes:
        return b""

    def look(self) -> Usage:
        return Usage(0, runnable=True)

    def cause_of_death(self) -> faults.Fault:
        return faults.garbled()

    def stop(self) -> None:
        pass

    def close(self) -> None:
        pass


class _EveryClass:
    """Gives every class operators. A student's objects might lie, but these are the author's."""

    def __contains__(self, name: object) -> bool:
        return name not in ("function", "method", "generator")


class ImplementationSession(Session):
    """A session that repeats the test's patches, and keeps files and values alike, at each call."""

    _minds_arrays = False  # the relay passes on no imports, and `shared` covers arrays too

    def __init__(self, exchange: Exchange, folder: str) -> None:
        no_code = StudentCode("", {}, seconds=_NO_LIMIT, check_seconds=_NO_LIMIT)
        tunnel = _Tunnel(exchange, folder)
        super().__init__(tunnel, no_code, own_folders=[Path(folder)], proxies=True, echo=True)
        self._objects.proxies.classes = _EveryClass()
        self._files = SharedFiles(folder)
        self._values = SharedValues(self._objects.flatten)
        self._working_folder = folder
        self._unpatched = self._sent = _patchable()
        self._chance = random.getstate()
        self.perform(_RELAY_LOGS)  # a warning that was printed would name its line

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        if operation == "__getattr__" and args[1] == "__code__":
            return _BLANK_CODE
        target = target_of(args[0])
        if target and target.ref in ("builtins:dir", "inspect:signature"):
            raise TypeError("A test can use the implementation, but can't inspect it.")
        if changes := self._values.take_changes():
            self._values.apply(self.perform(ExchangeChanges(changes)))
        if operation == "__call__":
            return self._call_function(*args, **kwargs)
        try:
            if operation in _ON_ATTRIBUTES:
                return self.shared(self.perform(_ON_ATTRIBUTES[operation](*args)))
            return super().request(operation, *args, **kwargs)
        finally:
            self._fetch_values()

    def shared(self, result: Any) -> Any:
        """Return the last operation's result, kept alike with the implementation's from now on."""
        if type(result) not in (list, dict, set) and not is_changeable_array(result):
            return result
        return self._values.add(self.perform(ShareResult()), result)

    def _call_function(self, /, *args: Any, **kwargs: Any) -> Any:
        if changes := self._files.take_changes():
            self.perform(ops.ExchangeFiles(changes))
        self._send_patches()
        try:
            result = super().request("__call__", *args, **kwargs)
            return result if any(result is each for each in args) else self.shared(result)
        finally:
            self._files.apply(self.perform(ops.ExchangeFiles({})))
            self._fetch_values()

    def _fetch_values(self) -> None:
        if self._values:
            self._values.apply(self.perform(ExchangeChanges({})))

    def _send_patches(self) -> None:
        now = _patchable()
        for place, value in now.items():
            if value is self._sent[place]:
                continue
            if value is self._unpatched[place] or not _can_cross(place, value):
                self.perform(ops.UnpatchIfAllowed(*place))
            else:
                self.perform(ops.PatchIfAllowed(*place, value))
        self._sent = now
        if (folder := _current_folder()) != self._working_folder:
            self.perform(ops.PatchIfAllowed("os.getcwd", "cwd", folder))
            self._working_folder = folder
        if (chance := _get_state()) != self._chance:  # as after `random.seed(1)`
            self.perform(SetRandomState(chance))
            _draw()  # so that the same seed again is a change again
            self._chance = _get_state()


_get_state, _draw, _current_folder = random.getstate, random.random, os.getcwd


def _patchable() -> dict[tuple[str, str], Any]:
    return {
        (module, name): getattr(import_module(module), name)
        for module, names in ops.PATCHABLE.items()
        for name in names
    }


def _can_cross(place: tuple[str, str], value: Any) -> bool:
    """Whether a patch can be repeated. The stream that pytest puts in place of the input can't."""
    return place != ("sys", "stdin") or type(value) is StringIO


def install(session: ImplementationSession, interface: ops.Interface) -> None:
    """Put a remote module in place of each of the implementation's, for the tests to import."""
    for name in sorted(interface):
        module = sys.modules[name] = RemoteModule(
            name, _PublicNames(session, name, interface[name])
        )
        own_names(module).update(__spec__=ModuleSpec(name, None, is_package=True), __path__=[])
        parent, _, last = name.rpartition(".")
        if parent:
            own_names(sys.modules[parent])[last] = module


class _PublicNames:
    """The `RemoteNames` of one of the implementation's modules."""

    def __init__(self, session: ImplementationSession, module: str, public: list[str]) -> None:
        self._session, self._module, self._public = session, module, public

    def listed(self) -> list[str]:
        return self._public

    offered = listed

    def doc(self) -> None:
        return None

    def get(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"module {self._module!r} has no attribute {name!r}")
        return self._session.shared(self._session.perform(ops.GetName(self._module, name)))

    def set(self, module: RemoteModule, name: str, value: Any) -> None:
        if not name.startswith("__"):
            self._session.perform(ops.SetName(self._module, name, value))

    def delete(self, name: str) -> None:
        self._session.perform(ops.DeleteName(self._module, name))
