"""Noticing when code in the image asks for a feature that is missing there.

Each call still fails as it would. It is noted as the exception reaches the student's own code, even
if that catches it. What a library tries and does without is not noted.
"""

import errno
import importlib.util
import re
import sqlite3
import sys
import zoneinfo
from collections.abc import Callable
from functools import wraps
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.launchers import differences
from grader.sandbox.launchers.wasm.library import FOLDERS

Missing = tuple[str, str]  # "module", "attribute" or "feature", and its name

# Not `library`, which every import crosses. pytest's runner gets what a fixture raises.
_OWN = "/0/grader/sandbox/child/", "/0/grader/values/", "/0/_pytest/runner.py"
_TOOL = 4  # of sys.monitoring's ids, one that no debugger or profiler has
# By the name of the exception's class: what its message holds, and the feature that is missing.
_FEATURES = {
    "RuntimeError": ("can't start new thread", differences.THREADS),
    "RecursionError": ("Stack overflow", differences.DEEP_RECURSION),
    "OverflowError": (
        r"\bC (unsigned )?(ssize_t|long)|index-sized|too (long|many dig)",
        differences.LARGE_SIZES,
    ),
    "ValueError": (r"sys\.maxsize|valid range for (prec|Emax|Emin)", differences.LARGE_SIZES),
    "error": ("'[lLnNP]' format requires", differences.LARGE_SIZES),  # of `struct`
    "ZoneInfoNotFoundError": ("", differences.TIME_ZONES),
    "Error": ("unsupported locale setting", differences.LOCALES),
    "OperationalError": ("no such module: (fts|rtree)", differences.SQLITE_EXTENSIONS),
    "NotImplementedError": ("unavailable on this platform", differences.SYSTEM_CALLS),
}
_UNSUPPORTED = errno.ENOTSUP, errno.ENOSYS
# Right answers raise these in their inner loops, and none shows that a feature is missing.
_EVERYDAY = frozenset({IndexError, KeyError, StopIteration, TypeError, ZeroDivisionError})


def watch(tell: Callable[[str, str], None]) -> None:
    """From now on, call `tell` with the sort and the name of each missing thing, once."""
    told: set[Missing] = set()

    def note(missing: Missing | None) -> None:
        if missing and missing not in told:
            sort, name = missing
            tell(sort, ascii(name)[1:-1][:100])
            told.add(missing)

    def on_raise(code: CodeType, _: int, error: BaseException) -> None:
        if type(error) in _EVERYDAY:
            return
        # grade's own code acts for the student, as when it makes an array or runs an `await`.
        is_own = code.co_filename.startswith(_OWN) and not isinstance(error, AttributeError)
        if is_own or _is_students(code):
            is_of_name = isinstance(error, ImportError | AttributeError | NameError)
            note(_missing_name(error) if is_of_name else _missing_feature(error))

    _watch_empty_answers(note)
    monitoring: Any = vars(sys)["monitoring"]
    monitoring.use_tool_id(_TOOL, "grade")
    monitoring.register_callback(_TOOL, monitoring.events.RAISE, on_raise)
    monitoring.set_events(_TOOL, monitoring.events.RAISE)


def _watch_empty_answers(note: Callable[[Missing], None]) -> None:
    """Watch the calls that give an empty answer, and raise nothing, where a feature is missing."""
    find_spec, connect = importlib.util.find_spec, sqlite3.connect

    @wraps(find_spec)
    def noting_find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
        spec = find_spec(name, package)
        if spec is None and _is_students(sys._getframe(1).f_code):
            note(("module", name))
        return spec

    def noting_zones() -> set[str]:
        note(("feature", differences.TIME_ZONES))
        return set()

    def on_statement(sql: str) -> None:
        if re.search(r"(?i),\s*.(localtime|utc).\s*[,)]", sql):  # they give NULL
            note(("feature", differences.TIME_ZONES))

    @wraps(connect)
    def noting_connect(*args: Any, **kwargs: Any) -> Any:
        connection = connect(*args, **kwargs)
        connection.set_trace_callback(on_statement)
        return connection

    importlib.util.find_spec = noting_find_spec
    zoneinfo.available_timezones = noting_zones
    vars(sqlite3)["connect"] = noting_connect


def _is_students(code: CodeType) -> bool:
    return not code.co_filename.startswith((*FOLDERS, "<frozen "))


def _missing_name(error: BaseException) -> Missing | None:
    """Return the module or the attribute whose absence this error shows, if any."""
    match error:
        case ModuleNotFoundError(name=str(name)):
            return "module", name
        case NameError(name=str(name)):  # such as `frozendict`, where grade runs on Python 3.15
            return "attribute", f"builtins.{name}"
        case ImportError(name=str(module), name_from=str(name)):  # type: ignore[misc]
            return "attribute", f"{module}.{name}"
        case AttributeError(obj=owner, name=str(name)) if type(owner) is ModuleType:
            return "attribute", f"{vars(owner).get('__name__')}.{name}"
        case AttributeError(obj=owner, name=str(name)) if _is_test_case(owner):
            return "attribute", f"unittest.TestCase.{name}"  # Python 3.12 dropped `assertEquals`
    return None


def _is_test_case(owner: object) -> bool:
    return any(kind.__module__ == "unittest.case" for kind in type(owner).__mro__)


def _missing_feature(error: BaseException) -> Missing | None:
    """Return the feature whose absence this error shows, if any.

    It reads `args`, because `str` could run a method of the student's.
    """
    match error:
        case OSError(errno=int(number)) if number in _UNSUPPORTED:
            return "feature", differences.SYSTEM_CALLS
        case FileNotFoundError(filename=str(path)) if path.startswith("/dev/"):
            return "feature", differences.DEVICES
        case Exception(args=(str(message), *_)) if type(error).__name__ in _FEATURES:
            pattern, feature = _FEATURES[type(error).__name__]
            return ("feature", feature) if re.search(pattern, message) else None
    return None
