"""What a check gets when it imports one of the student's declared modules: a stand-in.

The module itself is imported in the child. The stub's files are never read.
"""

import sys
from collections.abc import Collection
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.checks.authors.placeholder import Placeholder
from grader.exercise import Exercise
from grader.exercise.modules import is_students_module
from grader.sandbox.objects.proxy import FunctionProxy, Namespace, Proxy, own_names
from grader.sandbox.operations.modules import ForgetModule
from grader.sandbox.session import Session


class StudentModules(Loader):
    """Finds and loads the stand-ins. They lead to whichever session was connected last."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.session: Session | None = None
        self.placeholder: Placeholder | None = None
        self.starred: Collection[str] = ()
        self._imported: set[str] = set()
        sys.meta_path.insert(0, self)

    def connect(
        self,
        session: Session,
        starred: Collection[str] = (),
        placeholder: Placeholder | None = None,
    ) -> None:
        """With a placeholder there is no solution, and every name exists."""
        self.session, self.starred, self.placeholder = session, starred, placeholder

    def take_over_main_module(self) -> None:
        """Where the package has the exercise's name, `import NAME` must give the package."""
        if is_students_module(self.exercise, self.exercise.name):
            sys.modules.pop(self.exercise.name, None)
            sys.meta_path.remove(self)
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if not is_students_module(self.exercise, name):
            return None
        return ModuleSpec(name, self, is_package=True)  # only the child knows if it is one

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _stand_in(spec.name, self)

    def exec_module(self, module: ModuleType) -> None:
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
        """A proxy of the real module. Raises what importing it raises."""
        assert self.session
        if not self.session.student_code.has_module(module):
            raise ModuleNotFoundError(f"No module named {module!r}", name=module)
        return self.session.request("__getattr__", self.session.module, f"{module}.")

    def explain(self, error: BaseException) -> str | None:
        """In plain words, if an import failed because the student's work lacks something."""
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


def _stand_in(name: str, modules: StudentModules) -> ModuleType:
    class StandIn(ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            if attribute == "__all__":
                return [wanted for wanted in sorted(modules.starred) if hasattr(self, wanted)]
            if attribute == "__file__":
                return _path_in_stub(modules.exercise, name)  # a checker reads the submission's
            if attribute.startswith(("__", "_pytest")):
                raise AttributeError(attribute)
            return modules.look_up(name, attribute)

        def __setattr__(self, attribute: str, value: Any) -> None:
            is_submodule = isinstance(value, ModuleType) and not isinstance(value, Proxy)
            if attribute.startswith("__"):
                ours[attribute] = value
            elif not (is_submodule or modules.placeholder):
                setattr(modules.theirs(name), attribute, value)

        def __delattr__(self, attribute: str) -> None:
            if not modules.placeholder:
                delattr(modules.theirs(name), attribute)

        def __dir__(self) -> list[str]:
            return dir(modules.theirs(name)) if modules.session and not modules.placeholder else []

        __doc__ = property(lambda _: modules.look_up(name, "__doc__"))
        locals()["__dict__"] = property(lambda self: Namespace(ours, self.__getattr__))

    module = StandIn(name)
    ours = own_names(module)
    return module


def _path_in_stub(exercise: Exercise, module: str) -> str:
    path = exercise.folder / module.replace(".", "/")
    return str(path / "__init__.py") if path.is_dir() else f"{path}.py"
