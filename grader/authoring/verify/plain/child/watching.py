"""Telling a check's verdict from an accident of running it in a confined child."""

import doctest
import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType
from typing import Any
from unittest import mock

from grader.authoring.verify.plain.operations import COURSE, PlainVerdict
from grader.sandbox.chance import chance_state
from grader.sandbox.child.objects import message_of
from grader.sandbox.objects import OPERATORS

# grade has its own ways to do these for a test.
_OUT_OF_REACH = "subprocess.", "os.system", "os.fork", "os.exec", "os.posix_spawn", "socket."
_OF_THE_SETTING = ImportError, MemoryError, PermissionError, RecursionError
_GUARDED = {
    *OPERATORS,
    "__exit__",
    "startswith",
    "endswith",
    "issubset",
    "issuperset",
    "isdisjoint",
}
_GUARDED -= {"__hash__"}


class Watch:
    """What happened during one check."""

    def __init__(self) -> None:
        self.has_verdict = True
        self.is_imitated = False  # it used something of grade's that is only imitated here
        self.met_guard = False

    def verdict(self, error: BaseException | None) -> PlainVerdict | None:
        """Return the verdict of a check that raised this, if it has one."""
        if not self.has_verdict or any(isinstance(e, _OF_THE_SETTING) for e in _chain(error)):
            return None
        if error is None:
            return PlainVerdict(passed=True, met_guard=self.met_guard)
        is_assertion = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
        said = message_of(error).strip().partition("\n")[0][:200]
        return PlainVerdict(
            passed=False,
            error=f"{type(error).__name__}: {said}".removesuffix(": "),
            is_doubtful=self.is_imitated or not is_assertion,
        )


_watches: list[Watch] = []
_folder = ""


def install(folder: str) -> None:
    """Start to look out for what only grade's own setting can do. It is done once."""
    global _folder
    if _folder:
        return
    _folder = folder
    sys.addaudithook(_on_event)
    real_find = doctest.DocTestFinder.find

    def find(*args: Any, **kwargs: Any) -> Any:
        _give_up()  # grade would find the stub's examples, and not the answer's
        return real_find(*args, **kwargs)

    doctest.DocTestFinder.find = find  # type: ignore[method-assign]


@contextmanager
def watching(for_guards: bool) -> Iterator[Watch]:
    """Watch a check. One that draws by chance has no verdict: in grade, each side draws its own."""
    if "numpy" in sys.modules:
        import_module("numpy.random")  # as Hypothesis would, in the middle of the check
    watch, before = Watch(), chance_state()
    _watches.append(watch)
    sys.setprofile(_on_call if for_guards else None)
    try:
        yield watch
    finally:
        sys.setprofile(None)
        _watches.pop()
        watch.has_verdict &= chance_state() == before


def _give_up() -> None:
    for watch in _watches:
        watch.has_verdict = False


def _on_event(event: str, args: tuple[Any, ...]) -> None:
    if not _watches:
        return
    if event.startswith(_OUT_OF_REACH):
        _give_up()
    elif event in ("os.listdir", "os.scandir") and not isinstance(args[0], int):
        is_importing = "importlib" in sys._getframe(1).f_code.co_filename
        if not is_importing and os.path.abspath(os.fsdecode(args[0] or ".")) == _folder:
            _give_up()  # it holds the checks too


def _on_call(frame: FrameType, event: str, _: Any) -> None:
    """Note when a check, and not the answer, applies one of the answer's operators to its data."""
    if event != "call" or frame.f_back is None or _is_answers(frame.f_back):
        return
    code = frame.f_code
    this, other, *_ = *_arguments(frame), None, None
    # It is known by its code, since a lambda has no name.
    methods = (getattr(type(this), name, None) for name in _GUARDED)
    is_operator = any(getattr(method, "__code__", None) is code for method in methods)
    is_generated = code.co_filename == "<string>"  # as for a dataclass
    is_answers = _is_answers(frame) or is_generated or this is mock.ANY
    if is_operator and is_answers and type(other) is not type(this):
        _watches[-1].met_guard = True


def _arguments(frame: FrameType) -> list[Any]:
    names, rest, _, values = inspect.getargvalues(frame)
    more = values.get(rest or "")
    return [*map(values.get, names), *(more if type(more) is tuple else ())]


def _is_answers(frame: FrameType) -> bool:
    path = frame.f_code.co_filename.removeprefix(_folder + os.sep)
    return not (os.path.isabs(path) or path.startswith((COURSE, "<")))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    while error is not None and not any(error is each for each in seen):
        yield error
        seen.append(error)
        error = error.__cause__ or error.__context__
