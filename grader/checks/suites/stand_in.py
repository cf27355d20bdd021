"""What `import NAME` gives a test, and the guard against any other way to the student's code."""

import inspect
import os
import sys
from collections.abc import Callable, Collection
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.sandbox.channel import Fault
from grader.sandbox.objects.exposed import AsSuper
from grader.sandbox.objects.operations import SPECIAL_METHODS
from grader.sandbox.objects.proxy import Remote
from grader.sandbox.session import Session

_PROCESSES = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}


def install(name: str, session: Session, starred: Collection[str], absent: bool) -> None:
    """With the solution `absent`, every name exists until a test runs and uses it."""

    def use(*_: Any, **__: Any) -> Any:
        if not session.journaling:
            raise Fault("skipped", "")
        return anything

    anything = _anything(use)

    class StandIn(ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            if attribute == "__all__":
                return [wanted for wanted in sorted(starred) if hasattr(self, wanted)]
            if attribute == "__file__":
                return os.path.join(session.folder, f"{name}.py")
            if attribute.startswith(("__", "_pytest")):
                raise AttributeError(attribute)
            return use() if absent else session.look_up(attribute)

        def __setattr__(self, attribute: str, value: Any) -> None:
            if not attribute.startswith("__"):
                value = AsSuper(value) if attribute == "super" else value
                use() if absent else setattr(session.module, attribute, value)

        def __delattr__(self, attribute: str) -> None:
            use() if absent else delattr(session.module, attribute)

        def __dir__(self) -> list[str]:
            use() if absent else session.start()
            return [str(known) for known in session.loaded[0]]

        __doc__ = property(lambda _: use() if absent else session.module.__doc__)

    class Reloader(Loader):
        def find_spec(self, wanted: str, *_: Any) -> ModuleSpec | None:
            return ModuleSpec(name, self) if wanted == name else None

        def create_module(self, spec: ModuleSpec) -> ModuleType:
            return module

        def exec_module(self, _: ModuleType) -> None:
            for provide in (None, dict[str, Any]()):  # the test's patches must arrive first
                session.provide = provide
                use() if absent else session.module.__name__

    module = sys.modules[name] = StandIn(name)
    vars(module)["__spec__"] = ModuleSpec(name, None)
    sys.meta_path.insert(0, Reloader())


def _anything(use: Callable[..., Any]) -> Any:
    """An object on which every operation gives what `use` does, where Python allows that."""
    members: dict[str, Any] = {
        **dict.fromkeys(SPECIAL_METHODS, use),
        **dict.fromkeys(("__repr__", "__str__", "__format__"), lambda *_: ""),
        "__hash__": object.__hash__,
        "__iter__": lambda _: iter([use()]),
        "__len__": lambda _: len([use()]),
        "__bool__": lambda _: use() is not None,
        "__getattr__": lambda this, name: this.__getattribute__(name) if name[0] == "_" else use(),
    }
    return type("Anything", (), members)()


def forbid_other_ways(session: Session, stub: str, scratch_root: str) -> None:
    """A test that ran the student's file itself would run it unconfined, beside the answers."""
    source = session.program.files[session.program.filename].strip()
    tainted: set[str] = set()

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in _PROCESSES and "serve_once" not in str(args):
            session.refuse("A test can't start a process: it could run student code unconfined.")
        elif event == "compile" and isinstance(args[0], bytes) and source:
            (tainted.add if _same_text(args[0], source) else tainted.discard)(args[1])
        elif event == "exec" and (file := getattr(args[0], "co_filename", None)):
            path = "" if file.startswith("<") else os.path.abspath(file)
            if file in tainted or path == stub or path.startswith(scratch_root):
                session.refuse("A test can't run the student's file. Import it by its name.")

    def getfile(thing: Any, real: Callable[[Any], str] = inspect.getfile) -> str:
        if isinstance(thing, Remote):
            session.refuse("A test can't inspect the student's source. See `forbid` instead.")
        return real(thing)

    sys.addaudithook(audit)
    vars(inspect)["getfile"] = getfile


def _same_text(one: bytes, other: bytes) -> bool:
    return abs(len(one) - len(other)) <= len(other) and one.split() == other.split()
