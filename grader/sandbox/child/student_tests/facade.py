"""All that a student's tests can reach of an implementation: its public names, and what they do.

It runs in the implementation's child. Every request may be forged, since the tests are the
student's. checks/student_tests/relay.py lists the few other operations that they may ask for.
"""

import os
import sys
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType, TracebackType
from typing import Any

from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.student_tests.shared_files import SharedFiles
from grader.sandbox.operations import student_tests as ops

_HARMLESS = "__name__", "__members__"
_INSIDES = CodeType, FrameType, ModuleType, TracebackType
_FOLLOW_ATTRIBUTES = "format", "format_map"  # as in "{0.__code__}".format(function)

_interface: ops.Interface = {}
_files: SharedFiles


@handles(ops.Seal)
def _seal(_: ChildContext, request: ops.Seal) -> str | None:
    global _files
    _interface.update(request.interface)
    folder = Path(sys.path[0])
    sources = [path for path in sorted(folder.rglob("*.py")) if path.name != "__main__.py"]
    for path in sources:
        module = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        try:
            import_module(module)
        except (Exception, SystemExit) as error:
            if module in _interface:
                return f"Importing {module} raised {type(error).__name__}: {error}"
    for path in list(folder.rglob("*.py")):
        os.remove(path)
    sys.path_importer_cache[sys.path[0]] = None
    _files = SharedFiles(sys.path[0])
    return None


@handles(ops.GetName)
def _get_name(_: ChildContext, request: ops.GetName) -> Any:
    module, name = request.module, request.name
    if name not in _interface[module] or not hasattr(sys.modules[module], name):
        raise _no_such_name(module, name)
    return _unless_it_leads_inside(name, getattr(sys.modules[module], name))


@handles(ops.SetName)
def _set_name(_: ChildContext, request: ops.SetName) -> None:
    setattr(_module_to_change(request.module, request.name), request.name, request.value)


@handles(ops.DeleteName)
def _delete_name(_: ChildContext, request: ops.DeleteName) -> None:
    delattr(_module_to_change(request.module, request.name), request.name)


@handles(ops.GetAttribute)
def _get_attribute(_: ChildContext, request: ops.GetAttribute) -> Any:
    owner, name = request.owner, request.name
    if name == "__doc__":
        return None
    if name == "__dict__":  # a patch looks here for what to put back
        public = ((key, value) for key, value in vars(owner).items() if _is_public(key))
        return {key: _unless_it_leads_inside(key, value) for key, value in public}
    if not (_is_public(name) or (type(name) is str and name in _HARMLESS)):
        raise _private(name)
    return _unless_it_leads_inside(name, getattr(owner, name))


@handles(ops.SetAttribute)
def _set_attribute(_: ChildContext, request: ops.SetAttribute) -> None:
    if not _is_public(request.name):
        raise _private(request.name)
    setattr(request.owner, request.name, request.value)


@handles(ops.DeleteAttribute)
def _delete_attribute(_: ChildContext, request: ops.DeleteAttribute) -> None:
    if not _is_public(request.name):
        raise _private(request.name)
    delattr(request.owner, request.name)


@handles(ops.ExchangeFiles)
def _exchange_files(_: ChildContext, request: ops.ExchangeFiles) -> ops.FileChanges:
    own = _files.take_changes()
    _files.apply(request.changes)
    return own


def _module_to_change(module: str, name: str) -> ModuleType:
    """Return the module, if a test may change this name in it."""
    if name not in (*_interface[module], *ops.PATCHABLE["builtins"]):
        raise _no_such_name(module, name)
    return sys.modules[module]


def _no_such_name(module: str, name: str) -> AttributeError:
    return AttributeError(f"module {module!r} has no attribute {name!r}")


def _is_public(name: object) -> bool:
    return type(name) is str and not name.startswith("_")


def _private(name: str) -> AttributeError:
    return AttributeError(f"{name} is not public, so a test can't use it")


def _unless_it_leads_inside(name: str, value: Any) -> Any:
    """Return the value, or raise an AttributeError if it leads to the code."""
    is_a_strings = name in _FOLLOW_ATTRIBUTES and not isinstance(value, FunctionType | MethodType)
    if isinstance(value, _INSIDES) or (is_a_strings and callable(value)):
        raise _private(name)
    return value
