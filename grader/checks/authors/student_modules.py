"""What a check gets when it imports one of the student's modules: a RemoteModule.

The module itself is imported in the child. The stub's files are never read.
"""

import sys
from collections.abc import Callable, Collection
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.checks.authors.placeholder import Placeholder
from grader.exercise import Exercise
from grader.exercise.modules import is_students_module
from grader.sandbox.objects.exposed import AsSuper
from grader.sandbox.objects.proxy import FunctionProxy, Proxy
from grader.sandbox.objects.remote_module import RemoteModule, own_names
from grader.sandbox.operations.modules import ForgetModule, ListNames
from grader.sandbox.session import Session


class StudentModules(Loader):
    """Finds and loads the remote modules. They lead to whichever session was connected last."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.session: Session | None = None
        self.placeholder: Placeholder | None = None
        self.starred: Collection[str] = ()
        self._imported: set[str] = set()
        self._main: RemoteModule | None = None  # only a suite can import it
        self._main_is_new = False  # an import makes a module first, and a reload doesn't
        sys.meta_path.insert(0, self)

    def connect(
        self,
        session: Session,
        starred: Collection[str] = (),
        placeholder: Placeholder | None = None,
    ) -> None:
        """Lead the modules to this session. With a placeholder, every name exists instead."""
        self.session, self.starred, self.placeholder = session, starred, placeholder

    def serve_main_module(self, on_import: Callable[[bool], None]) -> None:
        """Let checks import the main module too. `on_import` is told whether each is a reload.

        Where a declared package has the exercise's name, `import NAME` gives the package.
        """
        name = self.exercise.name
        if is_students_module(self.exercise, name):
            sys.modules.pop(name, None)  # this process may have a library of that name
        else:
            self._main, self._on_main_import = RemoteModule(name, _MainNames(self, name)), on_import
            own_names(self._main)["__spec__"] = ModuleSpec(name, None)

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if self._main and name == self.exercise.name:
            return ModuleSpec(name, self)
        if is_students_module(self.exercise, name):
            return ModuleSpec(name, self, is_package=True)  # only the child knows if it is one
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if self._main and spec.name == self.exercise.name:
            self._main_is_new = True
            return self._main
        return RemoteModule(spec.name, _DeclaredNames(self, spec.name))

    def exec_module(self, module: ModuleType) -> None:
        if module is self._main:
            is_reload, self._main_is_new = not self._main_is_new, False
            self._on_main_import(is_reload)
            return
        if self.placeholder or not self.session:
            return
        is_reload = not getattr(module.__spec__, "_initializing", False)
        name = module.__name__
        if name in self._imported and not is_reload:  # a test has taken it out of `sys.modules`
            self.session.perform(ForgetModule(name))
        theirs = self.theirs(name)
        self._imported.add(name)
        if is_reload:
            FunctionProxy(self.session.request, "importlib:reload")(theirs)

    def theirs(self, module: str) -> Any:
        """Return a proxy of the real module, or raise what importing it raises."""
        assert self.session
        if not self.session.student_code.has_module(module):
            raise ModuleNotFoundError(f"No module named {module!r}", name=module)
        return self.session.request("__getattr__", self.session.module, f"{module}.")

    def explain(self, error: BaseException) -> str | None:
        """Say in plain words if an import failed because the student's work lacks something."""
        module = error.name if isinstance(error, ImportError) else None
        if not module:
            return None
        name = str(error).partition(" from ")[0].removeprefix("cannot import name ")
        if module == self.exercise.name:
            return f"Your file doesn't define {name}."
        if not is_students_module(self.exercise, module):
            return None
        if isinstance(error, ModuleNotFoundError):
            return f"Your work has no module {module}."
        return f"{module} doesn't define {name}."

    def look_up(self, module: str, name: str) -> Any:
        """Return a name in a declared module: a value, a submodule, or a stand-in until later."""
        if self.placeholder:
            return self.placeholder.use()
        if not self.session:
            return _LateName(self, module, name)
        dotted = f"{module}.{name}"
        if self.session.student_code.has_module(dotted) and is_students_module(
            self.exercise, dotted
        ):
            value = getattr(self.theirs(module), name, None)
            is_hidden_by_another_name = value is not None and type(value).__name__ != "module"
            return value if is_hidden_by_another_name else import_module(dotted)
        return self.session.look_up(dotted)


class _LateName:
    """What a file of properties imports as it loads, when there is no submission yet."""

    def __init__(self, modules: StudentModules, module: str, name: str) -> None:
        self._modules, self._module, self._name = modules, module, name

    def _value(self) -> Any:
        if not self._modules.session:
            name = f"{self._module}.{self._name}"
            raise ImportError(f"{name} is the student's, so use it only inside a property")
        return self._modules.look_up(self._module, self._name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._value()(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not self._modules.session:
            raise AttributeError(name)
        return getattr(self._value(), name)

    def __instancecheck__(self, thing: object) -> bool:
        return isinstance(thing, self._value())

    def __eq__(self, other: object) -> bool:
        return bool(self._value() == other)

    __hash__ = object.__hash__


class _DeclaredNames:
    """The `RemoteNames` of one of the student's declared modules."""

    def __init__(self, modules: StudentModules, module: str) -> None:
        self._modules, self._module = modules, module

    def offered(self) -> list[str]:
        return sorted(self._modules.starred)

    def listed(self) -> list[str]:
        is_there = self._modules.session and not self._modules.placeholder
        return dir(self._real()) if is_there else []

    def doc(self) -> Any:
        return self._look_up("__doc__")

    def get(self, name: str) -> Any:
        if name == "__file__":
            return self._path_in_stub()  # a checker that opens it gets the submission's file
        if name.startswith(("__", "_pytest")):
            raise AttributeError(name)
        return self._look_up(name)

    def set(self, module: RemoteModule, name: str, value: Any) -> None:
        is_submodule = isinstance(value, ModuleType) and not isinstance(value, Proxy)
        if name.startswith("__"):
            own_names(module)[name] = value
        elif not (is_submodule or self._modules.placeholder):
            setattr(self._real(), name, value)

    def delete(self, name: str) -> None:
        if not self._modules.placeholder:
            delattr(self._real(), name)

    def _real(self) -> Any:
        return self._modules.theirs(self._module)

    def _look_up(self, name: str) -> Any:
        return self._modules.look_up(self._module, name)

    def _path_in_stub(self) -> str:
        path = self._modules.exercise.folder / self._module.replace(".", "/")
        return str(path / "__init__.py") if path.is_dir() else f"{path}.py"


class _MainNames(_DeclaredNames):
    """The `RemoteNames` of the main module, which the child has loaded without being asked."""

    def listed(self) -> list[str]:
        if placeholder := self._modules.placeholder:
            placeholder.use()
            return []
        session = self._session()
        session.start()
        if session.student_code.is_script:
            return list(session.perform(ListNames(session.module)))
        return session.loading.loaded.names

    def doc(self) -> Any:
        placeholder = self._modules.placeholder
        return placeholder.use() if placeholder else self._real().__doc__

    def set(self, module: RemoteModule, name: str, value: Any) -> None:
        if not (name.startswith("__") or self._modules.placeholder):
            setattr(self._real(), name, AsSuper(value) if name == "super" else value)

    def _session(self) -> Session:
        assert self._modules.session
        return self._modules.session

    def _real(self) -> Any:
        return self._session().module

    def _look_up(self, name: str) -> Any:
        placeholder = self._modules.placeholder
        return placeholder.use() if placeholder else self._session().look_up(name)

    def _path_in_stub(self) -> str:
        return str(self._modules.exercise.stub)
