"""An implementation as a student's tests see it: remote modules, whose names are proxies.

None of this is a guard, for the tests can change it. The guards are the engine's and the facade's.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from opcode import opmap
from pathlib import Path
from typing import Any

from grader.sandbox import faults, protocol
from grader.sandbox.child.student_tests.shared_files import SharedFiles
from grader.sandbox.children import Child, Loading
from grader.sandbox.launchers import Listener, Usage
from grader.sandbox.mirror.patches import PatchWatcher, relay_of_logs
from grader.sandbox.objects import SPECIAL_METHODS
from grader.sandbox.objects.mirrored import MirroredTable
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.objects.remote_module import RemoteModule, own_names
from grader.sandbox.operations import Operation
from grader.sandbox.operations import student_tests as ops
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


class NotOffered(AttributeError):
    """A test has used a name that is private, or that the task doesn't give."""


class ImplementationSession(Session):
    """A session that repeats the test's patches, and keeps files alike, at each call.

    Of the `libraries`, it can repeat only the patches that the relay lets through.
    """

    _objects: MirroredTable
    _imports_libraries = _watches_arguments = False  # the relay passes on no imports

    def __init__(self, exchange: Exchange, folder: str, libraries: list[str]) -> None:
        no_code = StudentCode("", {}, seconds=_NO_LIMIT, check_seconds=_NO_LIMIT)
        super().__init__(
            _Tunnel(exchange, folder),
            no_code,
            own_folders=[Path(folder)],
            proxies=True,
            mirrors=True,
            echo=True,
        )
        self._objects.proxies.classes = self._objects.shown_whole = _EveryClass()
        self._files = SharedFiles(folder)
        watched = {
            name: vars(import_module(name)) for name in {*libraries, *ops.PATCHABLE} - {"sys"}
        }
        self._watcher = PatchWatcher(watched, generators=["random"])
        self.missed_a_patch = False  # some call ran without one of the test's patches
        self.failed_imports: list[tuple[int, str]] = []  # the line, and what Python would say
        self.perform(relay_of_logs())  # a warning that was printed would name its line

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        if operation == "__getattr__" and args[1] == "__code__":
            return _BLANK_CODE
        target = target_of(args[0])
        if target and target.ref in ("builtins:dir", "inspect:signature"):
            raise NotOffered("A test can use the implementation, but can't inspect it.")
        if operation == "__call__":
            return self._call_function(*args, **kwargs)
        if operation not in _ON_ATTRIBUTES:
            return super().request(operation, *args, **kwargs)
        try:
            return self.perform(_ON_ATTRIBUTES[operation](*args))
        except AttributeError as error:
            raise NotOffered(*error.args) if args[1].startswith("_") else error from None

    def _call_function(self, /, *args: Any, **kwargs: Any) -> Any:
        if changes := self._files.take_changes():
            self.perform(ops.ExchangeFiles(changes))
        patched = self._watcher.patched()
        allowed = {place: value for place, value in patched.items() if ops.is_patchable(*place)}
        self.missed_a_patch |= len(allowed) < len(patched)
        for operation in self._watcher.news(allowed):
            self.perform(operation)
        try:
            return super().request("__call__", *args, **kwargs)
        finally:
            self._files.apply(self.perform(ops.ExchangeFiles({})))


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


def _unusable(problem: str) -> object:
    """Return what an import gets for a name that isn't offered, so that only its users fail."""

    def refuse(*_: Any, **__: Any) -> None:
        raise NotOffered(problem)

    refused = {*SPECIAL_METHODS, "__getattr__", "__instancecheck__"} - {"__hash__", "__repr__"}
    members = {**dict.fromkeys(refused, refuse), "__hash__": object.__hash__}
    return type("NotOffered", (), members)()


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
        if name in self._public:
            return self._session.perform(ops.GetName(self._module, name))
        problem = f"module {self._module!r} has no attribute {name!r}"
        asker = sys._getframe(2)
        if asker.f_code.co_code[asker.f_lasti] == opmap["IMPORT_FROM"]:
            said = f"cannot import name {name!r} from {self._module!r}"
            self._session.failed_imports.append((asker.f_lineno, said))
            return _unusable(problem)
        raise NotOffered(problem)

    def set(self, module: RemoteModule, name: str, value: Any) -> None:
        if not name.startswith("__"):
            self._session.perform(ops.SetName(self._module, name, value))

    def delete(self, name: str) -> None:
        self._session.perform(ops.DeleteName(self._module, name))
