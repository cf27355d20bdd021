"""What `import NAME` gives a test, and the guard against any other way to the student's code."""

import inspect
import sys
from collections.abc import Callable, Collection
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.checks.authors.placeholder import Placeholder
from grader.checks.suites.command_line import NO_PROCESS
from grader.checks.suites.reruns import Reruns
from grader.sandbox.objects.exposed import AsSuper
from grader.sandbox.objects.proxy import Namespace, Proxy, own_names
from grader.sandbox.operations.modules import ListNames
from grader.sandbox.session import Session

_PROCESSES = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}


def install(
    stub: str,
    session: Session,
    starred: Collection[str],
    placeholder: Placeholder | None,
    reruns: Reruns,
) -> None:
    """With a placeholder there is no solution, and every name exists."""
    name = Path(stub).stem

    class StandIn(ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            if attribute == "__all__":
                return [wanted for wanted in sorted(starred) if hasattr(self, wanted)]
            if attribute == "__file__":
                return stub  # which a checker reads as the submission
            if attribute.startswith(("__", "_pytest")):
                raise AttributeError(attribute)
            return placeholder.use() if placeholder else session.look_up(attribute)

        def __setattr__(self, attribute: str, value: Any) -> None:
            if not (attribute.startswith("__") or placeholder):
                value = AsSuper(value) if attribute == "super" else value
                setattr(session.module, attribute, value)

        def __delattr__(self, attribute: str) -> None:
            if not placeholder:
                delattr(session.module, attribute)

        def __dir__(self) -> list[str]:
            if placeholder:
                placeholder.use()
                return []
            session.start()
            if session.student_code.is_script:
                return list(session.perform(ListNames(session.module)))
            return session.loading.loaded.names

        __doc__ = property(lambda _: placeholder.use() if placeholder else session.module.__doc__)
        locals()["__dict__"] = property(lambda self: Namespace(ours, self.__getattr__))

    class Reloader(Loader):
        imports = 0
        is_reload = True  # an import makes a module first, and a reload doesn't

        def find_spec(self, wanted: str, *_: Any) -> ModuleSpec | None:
            return ModuleSpec(name, self) if wanted == name else None

        def create_module(self, spec: ModuleSpec) -> ModuleType:
            self.imports += 1
            self.is_reload = False
            return module

        def exec_module(self, _: ModuleType) -> None:
            is_reload, self.is_reload = self.is_reload, True
            if is_reload or self.imports > 1 or reruns.first_import_runs:
                reruns.run_import(is_reload)

    module = StandIn(name)
    ours = own_names(module)
    ours["__spec__"] = ModuleSpec(name, None)
    sys.meta_path.insert(0, Reloader())


def forbid_other_ways(session: Session) -> None:
    """A test that started a process or read a proxy's source would not get what it expects."""

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in _PROCESSES:
            session.refuse(NO_PROCESS)

    def getfile(thing: Any, real: Callable[[Any], str] = inspect.getfile) -> str:
        if isinstance(thing, Proxy):
            session.refuse("A test can't inspect the student's source. See `forbid` instead.")
        return real(thing)

    sys.addaudithook(audit)
    vars(inspect)["getfile"] = getfile
