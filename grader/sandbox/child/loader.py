"""Running a submission's top level, with the provided names in place."""

import marshal
import os
import random
import sys
from collections.abc import Callable
from functools import wraps
from inspect import unwrap
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.sandbox.child import jupyter


class ModuleLoader:
    def __init__(self, name: str, code: str, helpers: list[str], is_notebook: bool) -> None:
        self._is_notebook = is_notebook
        self._name, self._helpers = name, helpers
        self._provided, self._provided_names, self._statements = marshal.loads(bytes.fromhex(code))
        self._path = os.path.abspath(f"{name}.py")
        self.module = ModuleType(name)
        self.has_replacements = False

    def load(self, replacements: dict[str, Any]) -> list[tuple[int, BaseException]]:
        """Load afresh, so that no cache remembers another judge. Returns the lines that raised."""
        for name in list(sys.modules) if self._helpers else ():
            if name.partition(".")[0] in self._helpers:
                del sys.modules[name]
        random.seed(0)
        self.has_replacements = bool(replacements)
        live: dict[str, Any] = {}
        provided = self._load_provided(replacements, live)
        self.module = sys.modules[self._name] = ModuleType(self._name)
        namespace = vars(self.module)
        namespace.update(provided, __file__=self._path)
        if self._is_notebook:
            jupyter.prepare(self.module)
        run = jupyter.run if self._is_notebook else exec
        failures = []
        for line, statement in self._statements:
            try:
                run(statement, namespace)
            except MemoryError:
                raise
            except BaseException as error:
                failures.append((line, error))
        namespace.update(provided)
        # Only now, so that a judge which counts its calls doesn't count those of a try-out line.
        live.update(replacements)
        return failures

    def _load_provided(self, replacements: dict[str, Any], live: dict[str, Any]) -> dict[str, Any]:
        namespace = run_provided(self._provided)
        for name, replacement in replacements.items():
            is_function = isinstance(unwrap(namespace[name]), FunctionType)
            namespace[name] = (
                _dispatcher(name, namespace[name], live) if is_function else replacement
            )
        return {name: namespace[name] for name in self._provided_names if name in namespace}


def run_provided(code: CodeType) -> dict[str, Any]:
    module = sys.modules["provided"] = ModuleType("provided")
    module.__file__ = os.path.join(sys.path[0], "provided.py")
    exec(code, vars(module))
    return vars(module)


def _dispatcher(name: str, original: Any, live: dict[str, Any]) -> Callable[..., Any]:
    """The one object that every route leads to: an import, a default argument or a cache."""
    code = unwrap(original).__code__
    parameters = code.co_varnames[: code.co_argcount]

    @wraps(original)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        # By position, since the check's own function may name its parameters differently.
        while kwargs and len(args) < len(parameters) and parameters[len(args)] in kwargs:
            args = (*args, kwargs.pop(parameters[len(args)]))
        return live.get(name, original)(*args, **kwargs)

    return dispatch
