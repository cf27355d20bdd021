"""Running a submission's top level, with the provided names in place."""

import gc
import marshal
import math
import os
import sys
import zlib
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from functools import partial, wraps
from importlib import import_module
from inspect import unwrap
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any

from grader.sandbox.chance import seed_chance
from grader.sandbox.child.load.survey import Survey
from grader.sandbox.child.load.top_level import Failures, TopLevel
from grader.sandbox.child.notebook import jupyter
from grader.sandbox.child.notebook.plots import SCREEN
from grader.sandbox.protocol import Load
from grader.sandbox.provided import run_provided

_SECONDS_TO_FILL_MEMORY = 0.002


class _MainModule(ModuleType):
    """The main module of a submission that has others, which checks reach by dotted names.

    `shop.cart.total` is a name in the module `shop.cart`, and `shop.cart.` is that module.
    """

    def __getattr__(self, dotted: str) -> Any:
        module, _, name = dotted.rpartition(".")
        if not module:
            raise AttributeError(f"module {self.__name__!r} has no attribute {dotted!r}")
        if not name:
            return import_module(module)
        try:
            owner = import_module(module)
        except (Exception, SystemExit) as error:
            return partial(_raise, error)  # a case can be told of it only in its call
        return getattr(owner, name)


def _raise(error: BaseException, /, *_: Any, **__: Any) -> None:
    raise error


def _ignore_set_trace() -> None:
    """Make `pdb.set_trace()` do nothing, as `breakpoint()` does: nobody is here to type."""
    with suppress(ImportError):
        pdb: Any = import_module("pdb")
        pdb.set_trace = pdb.Pdb.set_trace = lambda *_, **__: None


class ModuleLoader:
    """The keeper of the student's module, which loads it and replaces its provided names."""

    def __init__(self, request: Load) -> None:
        self._request = request
        packed = zlib.decompress(bytes.fromhex(request.code))
        if b"set_trace" in packed:  # pdb is too slow to import for everyone
            _ignore_set_trace()
        code = marshal.loads(packed)
        self._provided, self._provided_names, self._fixed_names, files = code
        self._top_level = TopLevel(request, files)
        self._is_blank = not files[f"{request.module}.py"][1]  # the main file has no statement
        self._path = os.path.abspath(f"{request.module}.py")
        self.module = ModuleType(request.module)
        self._originals: dict[str, Any] = {}  # the names in provided.py
        self._given: dict[str, Any] = {}  # what the module was last given of them
        self._live: dict[str, Any] = {}  # where each dispatcher leads now
        self._load_seconds = math.inf  # the quickest, since a busy machine can slow any one

    def begin_check(self) -> None:
        """Take back the last check's replacements and figures, for checks that share a process."""
        SCREEN.forget(loaded_too=False)
        if self._live:
            self.load({})

    def new_module(self, name: str, filename: str) -> ModuleType:
        """Return a module for one of the student's files, with only the provided names in it."""
        if "provided" not in sys.modules:
            run_provided(self._provided)
        module, provided = ModuleType(name), vars(sys.modules["provided"])
        vars(module).update({key: provided[key] for key in self._provided_names if key in provided})
        module.__file__ = os.path.join(os.path.dirname(self._path), filename)
        if self._request.is_notebook:
            jupyter.prepare(module)
        return module

    def put_in_package(self, module: ModuleType, filename: str) -> None:
        """Import a file's package, as `python -m` does, so that its relative imports work."""
        if package := os.path.dirname(filename).replace("/", "."):
            module.__package__ = package
            import_module(package)

    def run_whole(self, module: ModuleType, filename: str) -> None:
        """Run a file in a module as Python would, up to its first exception."""
        self._top_level.run_whole(filename, vars(module))

    def load(self, replacements: dict[str, Any], survey: Survey | None = None) -> Failures:
        """Run provided.py and the main file in a new module. Return the lines that raised."""
        request, began = self._request, perf_counter()
        self._unload()
        seed_chance()
        self._originals, self._live = dict(run_provided(self._provided)), {}
        provided = self._given = self._provided_with(replacements)
        kind = _MainModule if request.helpers else ModuleType
        self.module = sys.modules[request.module] = kind(request.module)
        namespace = vars(self.module)
        namespace.update(provided, __file__=self._path)
        if request.is_notebook:
            jupyter.prepare(self.module)
        with survey.of_file() if survey else nullcontext():
            self._top_level.survey = survey
            failures = self._top_level.run_main(namespace)
            if request.module in request.helpers and self._is_blank:
                try:
                    self._top_level.helpers.run_as_package(request.module, self.module)
                except (Exception, SystemExit) as error:
                    failures.append((1, error))
            self._top_level.survey = None
        self._give(provided, replacements)
        # Only now, so that a judge which counts its calls doesn't count those of a try-out line.
        self._live.update(replacements)
        self._load_seconds = min(self._load_seconds, perf_counter() - began)
        return failures

    def _unload(self) -> None:
        request = self._request
        jupyter.undo_last_load()
        SCREEN.forget(loaded_too=True)
        for name in list(sys.modules) if request.helpers else ():
            if name.partition(".")[0] in request.helpers:
                del sys.modules[name]
        if _SECONDS_TO_FILL_MEMORY < self._load_seconds < math.inf:
            # A module and its functions hold each other, so only a collection frees them.
            self.module = sys.modules[request.module] = ModuleType(request.module)
            gc.collect()

    def _give(self, provided: dict[str, Any], replaced: Collection[str]) -> None:
        """Set the provided names, except one that isn't fixed and that the student has reused."""
        namespace = vars(self.module)
        for name, value in provided.items():
            is_reused = namespace.get(name) is not self._given.get(name)
            if name in self._fixed_names or name in replaced or not is_reused:
                namespace[name] = value
        self._given = provided

    def _provided_with(self, replacements: dict[str, Any]) -> dict[str, Any]:
        """Put the replacements into the module `provided`, and return its public names."""
        namespace = vars(sys.modules["provided"])
        for name in self._provided_names:
            if name in self._originals:
                namespace[name] = self._originals[name]
        for name, replacement in replacements.items():
            original = self._originals[name]
            if isinstance(unwrap(original), FunctionType):
                namespace[name] = _dispatcher(name, original, self._live)
            else:
                namespace[name] = replacement
        return {name: namespace[name] for name in self._provided_names if name in namespace}


def _dispatcher(name: str, original: Any, live: dict[str, Any]) -> Callable[..., Any]:
    """Return a function that calls the present replacement for `name`, or else the original.

    Every route leads to this one object: an import, a default argument or a cache.
    """
    code = unwrap(original).__code__
    parameters = code.co_varnames[: code.co_argcount]

    @wraps(original)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        # By position, since the check's own function may name its parameters differently.
        while kwargs and len(args) < len(parameters) and parameters[len(args)] in kwargs:
            args = (*args, kwargs.pop(parameters[len(args)]))
        return live.get(name, original)(*args, **kwargs)

    return dispatch
