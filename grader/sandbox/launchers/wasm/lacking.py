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

_OWN = "/0/grader/sandbox/child/", "/0/grader/values/"  # not `library`, which every import crosses
_TOOL = 4  # of sys.monitoring's ids, one that no debugger or profiler has
# By the name of the exception's class: what its message holds, and the feature that is missing.
_FEATURES = {
    "RuntimeError": ("can't start new thread", "threads"),
    "RecursionError": ("Stack overflow", "stack"),
    "OverflowError": (r"\bC (unsigned )?(ssize_t|long)|index-sized|too (long|many dig)", "64 bits"),
    "ValueError": (r"sys\.maxsize", "64 bits"),
    "error": ("'[lLnNP]' format requires", "64 bits"),  # of `struct`
    "ZoneInfoNotFoundError": ("", "time zones"),
    "NotImplementedError": ("unavailable on this platform", "system calls"),
}
_UNSUPPORTED = errno.ENOTSUP, errno.ENOSYS


def watch(tell: Callable[[str, str], None]) -> None:
    """From now on, `tell` is given each Lack, once."""
    told: set[Lack] = set()

    def note(lack: Lack | None) -> None:
        if lack and lack not in told:
            sort, name = lack
            tell(sort, ascii(name)[1:-1][:100])
            told.add(lack)

    def on_raise(code: CodeType, _: int, error: BaseException) -> None:
        # grade's own code acts for the student, as when it makes an array or runs an `await`.
        is_own = code.co_filename.startswith(_OWN) and not isinstance(error, AttributeError)
        if is_own or _is_students(code):
            note(_missing_name(error) or _missing_feature(error))

    find_spec = importlib.util.find_spec

    @wraps(find_spec)
    def noting_find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
        spec = find_spec(name, package)
        if spec is None and _is_students(sys._getframe(1).f_code):
            note(("module", name))
        return spec

    importlib.util.find_spec = noting_find_spec
    monitoring: Any = vars(sys)["monitoring"]
    monitoring.use_tool_id(_TOOL, "grade")
    monitoring.register_callback(_TOOL, monitoring.events.RAISE, on_raise)
    monitoring.set_events(_TOOL, monitoring.events.RAISE)


def _is_students(code: CodeType) -> bool:
    return not code.co_filename.startswith((*FOLDERS, "<frozen "))


def _missing_name(error: BaseException) -> Lack | None:
    match error:
        case ModuleNotFoundError(name=str(name)):
            return "module", name
        case ImportError(name=str(module), name_from=str(name)):  # type: ignore[misc]
            return "attribute", f"{module}.{name}"
        case AttributeError(obj=owner, name=str(name)) if type(owner) is ModuleType:
            return "attribute", f"{vars(owner).get('__name__')}.{name}"
        case AttributeError(obj=owner, name=str(name)) if _is_test_case(owner):
            return "attribute", f"unittest.TestCase.{name}"  # Python 3.12 dropped `assertEquals`
    return None


def _is_test_case(owner: object) -> bool:
    return any(kind.__module__ == "unittest.case" for kind in type(owner).__mro__)


def _missing_feature(error: BaseException) -> Lack | None:
    """By `args` and not by `str`, which could run a method of the student's."""
    match error:
        case OSError(errno=int(number)) if number in _UNSUPPORTED:
            return "feature", "system calls"
        case FileNotFoundError(filename=str(path)) if path.startswith("/dev/"):
            return "feature", "devices"
        case Exception(args=(str(message), *_)) if type(error).__name__ in _FEATURES:
            pattern, feature = _FEATURES[type(error).__name__]
            return ("feature", feature) if re.search(pattern, message) else None
    return None
