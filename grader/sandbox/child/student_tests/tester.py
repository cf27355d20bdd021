"""Running a student's own tests with pytest, on an implementation that is in another child."""

import os
import re
import sys
import traceback
from pathlib import Path
from typing import Any

import pytest

from grader.sandbox.chance import restart_entropy
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.objects import message_of
from grader.sandbox.child.student_tests import implementation
from grader.sandbox.faults import CannotCross
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.operations.student_tests import RunTests

_UNUSED = "cacheprovider doctest faulthandler junitxml pastebin stepwise"
_OPTIONS = [
    *(f"-pno:{name}" for name in _UNUSED.split()),
    *("-c", os.devnull, "--rootdir=.", "--confcutdir=."),
    *("--noconftest", "--disable-plugin-autoload"),
    *("--capture=sys", "--tb=no", "--disable-warnings", "-qq", "--exitfirst", "--basetemp=.tmp"),
]
_RAN_TO_THE_END = pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED
_CANNOT_RUN = CannotCross, implementation.NotOffered, pytest.FixtureLookupError
_COPIED = str, bytes, int, float, tuple, frozenset
_NEVER_PATCHED = {"unittest", "typing", "__future__", "warnings", "logging"}


class _Watcher:
    """A plugin that notes what pytest finds, as the fields of the engine's `TestSummary`."""

    def __init__(self, path: str, session: implementation.ImplementationSession) -> None:
        self._path, self._session = path, session
        self.was_interrupted = self._compared_copies = False
        self.summary: dict[str, Any] = {"passed": 0, "skipped": 0, "failure": None}
        self.summary |= {"set_aside": [], "doubtful": False}

    def pytest_runtest_setup(self) -> None:
        self._session.missed_a_patch = self._compared_copies = False

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        self._compared_copies = op == "is" and _are_copies(left, right)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[Any]) -> Any:
        """Set aside a test that fails because of the boundary, so that the others still count."""
        report = yield
        if report.failed and call.excinfo:
            cannot_run = self._compared_copies or _cannot_run(call.excinfo.value)
            if cannot_run or self._session.missed_a_patch:
                report.outcome, report.wasxfail = "skipped", ""
                self.summary["set_aside"].append(item.name.partition("[")[0])
                self.summary["doubtful"] |= not cannot_run
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            name = report.nodeid.partition("[")[0].rpartition("::")[2]
            failure = {"name": name, "line": 0, "exception": "Failed", "message": ""}
            self.summary["failure"] = self.summary["failure"] or failure
        elif report.skipped or hasattr(report, "wasxfail"):
            self.summary["skipped"] += 1
        elif report.when == "call":
            self.summary["passed"] += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.summary["skipped"] += report.skipped

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo:
            self.note(call.excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        """Note an error such as `unittest.main()` or `sys.exit()` raises at the top level."""
        self.note(excinfo.value)
        return True

    def pytest_keyboard_interrupt(self) -> None:
        """Note an early end. `pytest.exit` comes here too, and can give any exit code."""
        self.was_interrupted = True

    def note(self, error: BaseException) -> None:
        """Record an exception as the failure, with its last line in the test file."""
        while isinstance(error, pytest.Collector.CollectError) and error.__context__:
            error = error.__context__
        steps = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in steps if frame.f_code.co_filename == self._path]
        if isinstance(error, SyntaxError) and not lines:
            lines = [error.lineno or 0]
        failure = self.summary["failure"] = self.summary["failure"] or {"name": ""}
        failure["line"] = lines[-1] if lines else 0
        failure["exception"] = type(error).__name__
        failure["message"] = message_of(error).replace(sys.path[0] + os.sep, "")


@handles(RunTests)
def _run_tests(_: ChildContext, request: RunTests) -> dict[str, Any]:
    file, folder = request.file, sys.path[0]
    restart_entropy("tests")  # or a test's `uuid4()` would be the implementation's
    session = implementation.ImplementationSession(request.exchange, folder, _libraries_in(file))
    implementation.install(session, request.interface)
    if "hypothesis" in sys.modules:
        _make_hypothesis_steady()
    watcher = _Watcher(os.path.join(folder, file), session)
    code = pytest.main([*_OPTIONS, file], plugins=[watcher])
    is_complete = code in _RAN_TO_THE_END and not watcher.was_interrupted
    if session.failed_imports and not (watcher.summary["passed"] or watcher.summary["failure"]):
        line, said = session.failed_imports[0]  # with nothing left, that is the thing to mend
        failure = {"name": "", "line": line, "exception": "ImportError", "message": said}
        watcher.summary["failure"] = failure
    return {**watcher.summary, "is_complete": is_complete}


def _cannot_run(error: BaseException) -> bool:
    """Whether a test ended on something that plain pytest would have allowed."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "assertIs":
            return _are_copies(frame.f_locals.get("expr1"), frame.f_locals.get("expr2"))
    is_confined = isinstance(error, PermissionError) and "Checks can't" in message_of(error)
    return isinstance(error, _CANNOT_RUN) or (is_confined and target_of(error) is None)


def _are_copies(one: Any, other: Any) -> bool:
    """Whether two values are equal, and of a type that loses its identity as it crosses."""
    return type(one) is type(other) and type(one) in _COPIED and bool(one == other)


def _libraries_in(file: str) -> list[str]:
    """Return the standard modules that the tests name, and so might patch."""
    source = Path(file).read_text("utf-8", "replace")
    dotted = re.findall(r"(?:import |from |[\"'])([a-z_]\w*)(\.\w+)?", source)
    names = {name for pair in dotted for name in (pair[0], "".join(pair))}
    standard = {n for n in names if n.partition(".")[0] in sys.stdlib_module_names - _NEVER_PATCHED}
    return sorted(standard & sys.modules.keys())


def _make_hypothesis_steady() -> None:
    from hypothesis import HealthCheck, Phase, settings

    settings.register_profile(
        "steady",
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("steady")
