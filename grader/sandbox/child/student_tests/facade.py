"""All that a student's tests can reach of an implementation: its public names, and what they do.

It runs in the implementation's child. The engine lets the tests call these functions, apply
operators, and do nothing else.
"""

import os
import random
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType, TracebackType
from typing import Any

from grader.sandbox.child import patch_sync
from grader.sandbox.child.student_tests.shared_files import Changes, SharedFiles
from grader.sandbox.objects.operations import snapshot
from grader.sandbox.objects.shared_values import SharedValues

# What a test may replace in the implementation's process. grade itself uses none of it there.
PATCHABLE = {
    "builtins": ("input", "print"),
    "sys": ("stdin", "argv"),
    "time": ("time", "sleep"),
    "random": tuple(name for name in random.__all__ if name.islower()),
}
_HARMLESS = "__name__", "__members__"
_INSIDES = CodeType, FrameType, ModuleType, TracebackType
_FOLLOW_ATTRIBUTES = "format", "format_map"  # as in "{0.__code__}".format(function)

_interface: dict[str, list[str]] = {}
_files: SharedFiles
_values = SharedValues(snapshot)


def seal(interface: dict[str, list[str]]) -> str | None:
    """Import every module, and remove the source. Gives the reason if that can't be done.

    Else a function that reads files could be asked for its own, or be given a module to import.
    """
    global _files
    _interface.update(interface)
    folder = Path(sys.path[0])
    sources = [path for path in sorted(folder.rglob("*.py")) if path.name != "__main__.py"]
    for path in sources:
        module = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        try:
            import_module(module)
        except (Exception, SystemExit) as error:
            if module in interface:
                return f"Importing {module} raised {type(error).__name__}: {error}"
    for path in list(folder.rglob("*.py")):
        os.remove(path)
    sys.path_importer_cache[sys.path[0]] = None
    _files = SharedFiles(sys.path[0])
    return None


def look_up(module: str, name: str) -> Any:
    if name not in _interface[module] or not hasattr(sys.modules[module], name):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return _outside(name, getattr(sys.modules[module], name))


def assign(module: str, name: str, *value: Any) -> None:
    """With no value, the name is deleted."""
    if name not in (*_interface[module], *PATCHABLE["builtins"]):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    _write(sys.modules[module], name, value)


def get(owner: Any, name: str) -> Any:
    if name == "__doc__":
        return None
    if name == "__dict__":  # a patch looks here for what to put back
        return {key: _outside(key, each) for key, each in vars(owner).items() if _is_public(key)}
    if not (_is_public(name) or (type(name) is str and name in _HARMLESS)):
        raise _private(name)
    return _outside(name, getattr(owner, name))


def put(owner: Any, name: str, *value: Any) -> None:
    """With no value, the attribute is deleted."""
    if not _is_public(name):
        raise _private(name)
    _write(owner, name, value)


def patch(module: str, name: str, *value: Any) -> None:
    """As patch_sync.patch. The name `state` in `random` stands for that of its generator."""
    if (module, name) == ("random", "state"):
        random.Random.setstate(vars(random)["_inst"], *value)
    elif module == "os.getcwd" or name in PATCHABLE[module]:
        patch_sync.patch(module, name, *value)


def listen(relays: tuple[Callable[..., None], ...]) -> None:
    """A warning that was printed would name its line."""
    patch_sync.relay(relays)


def share_files(changes: Changes) -> Changes:
    own = _files.take_changes()
    _files.apply(changes)
    return own


def share_result() -> int:
    """Gives the number under which the last call's value is kept alike."""
    [value] = patch_sync.last_result
    number = _values.number_of(value)
    _values.add(number, value)
    return number


def share_values(changes: dict[int, Any]) -> dict[int, Any]:
    _values.apply(changes)
    return _values.take_changes()


def _is_public(name: object) -> bool:
    return type(name) is str and not name.startswith("_")


def _private(name: str) -> AttributeError:
    return AttributeError(f"{name} is not public, so a test can't use it")


def _outside(name: str, value: Any) -> Any:
    """The value, unless it leads to the code."""
    is_a_strings = name in _FOLLOW_ATTRIBUTES and not isinstance(value, FunctionType | MethodType)
    if isinstance(value, _INSIDES) or (is_a_strings and callable(value)):
        raise _private(name)
    return value


def _write(owner: Any, name: str, value: tuple[Any, ...]) -> None:
    if value:
        setattr(owner, name, value[0])
    else:
        delattr(owner, name)
