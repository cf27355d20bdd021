"""Noticing when code in the image asks for something that it lacks.

Each call still fails as it would. It is noted as the exception reaches the student's own code,
even if that catches it. What a library tries and does without is not noted.
"""

import errno
import importlib.util
import re
import sys
from collections.abc import Callable
from functools import wraps
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.launchers.wasm.library import FOLDERS

Lack = tuple[str, str]  # its sort, and its name; see `needs`

_LIBRARIES = *FOLDERS, "<frozen "
_TOOL = 4  # of sys.monitoring's ids, one that no debugger or profiler has
# By the name of the exception's class, what its message holds.
_FEATURES = {
    "RuntimeError": ("can't start new thread", "threads"),
    "RecursionError": ("Stack overflow", "stack"),
    "OverflowError": (r"\bC (unsigned )?(ssize_t|long)|index-sized|too (long|large)$", "64 bits"),
    "ValueError": (r"sys\.maxsize", "64 bits"),
    "ZoneInfoNotFoundError": ("", "time zones"),
    "Error": ("unsupported locale", "locales"),
}
_UNSUPPORTED = errno.ENOTSUP, errno.ENOSYS


def watch(tell: Callable[[str, str], None]) -> None:
    """From now on, `tell` is given each Lack, once."""
    told: set[Lack] = set()

    def note(code: CodeType, lack: Lack | None) -> None:
        if lack and lack not in told and not code.co_filename.startswith(_LIBRARIES):
            tell(*(ascii(part)[1:-1][:100] for part in lack))
            told.add(lack)

    def on_raise(code: CodeType, _: int, error: BaseException) -> None:
        if isinstance(error, Exception) and not code.co_filename.startswith(_LIBRARIES):
            note(code, _lack_behind(error))

    find_spec = importlib.util.find_spec

    @wraps(find_spec)
    def noting_find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
        spec = find_spec(name, package)
        note(sys._getframe(1).f_code, None if spec else ("module", name))
        return spec

    importlib.util.find_spec = noting_find_spec
    monitoring: Any = vars(sys)["monitoring"]
    monitoring.use_tool_id(_TOOL, "grade")
    monitoring.register_callback(_TOOL, monitoring.events.RAISE, on_raise)
    monitoring.set_events(_TOOL, monitoring.events.RAISE)


def _lack_behind(error: Exception) -> Lack | None:
    """No method of the student's is called: that could change what their code does."""
    match error:
        case ModuleNotFoundError(name=str(name)):
            return "module", name
        case ImportError(name=str(module), name_from=str(name)):  # type: ignore[misc]
            return "attribute", f"{module}.{name}"
        case AttributeError(obj=owner, name=str(name)):
            return _missing_attribute(owner, name)
        case OSError(errno=int(number)) if number in _UNSUPPORTED:
            return "feature", "system calls"
        case FileNotFoundError(filename=str(path)) if path.startswith("/dev/"):
            return "feature", "devices"
    known = _FEATURES.get(type(error).__name__)
    message = error.args[0] if known and error.args else None
    if known and type(message) is str and re.search(known[0], message):
        return "feature", known[1]
    return None


def _missing_attribute(owner: object, name: str) -> Lack | None:
    if type(owner) is ModuleType:
        return "attribute", f"{vars(owner).get('__name__')}.{name}"
    if any(kind.__module__ == "unittest.case" for kind in type(owner).__mro__):
        return "attribute", f"unittest.TestCase.{name}"  # Python 3.12 dropped `assertEquals`
    return None
