"""The pytest plugin that runs one test at a time, each against a fresh student process."""

import inspect
import os
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from grader.checks.authors_code import AuthorsCode, cpu_alarm
from grader.checks.evidence import failure, last_answer, passed, students_error
from grader.checks.model import CheckContext, Options, Outcome, check
from grader.checks.suites import stand_in
from grader.checks.suites.names import names_in
from grader.checks.suites.patch_sync import NO_ASYNC, SyncedSession
from grader.checks.suites.process import Listed, Pipes
from grader.checks.suites.warming import WITHOUT_UNUSED, use_warm
from grader.errors import ExerciseError, GradeError, GraderError
from grader.sandbox.channel import Fault
from grader.sandbox.session import CannotCross
from grader.storage import cache_folder
from grader.text import printable

_LISTENERS = """caplog assertLogs assertNoLogs recwarn warns deprecated_call assertWarns
    assertWarnsRegex catch_warnings"""
_NOT_RUN = pytest.skip.Exception, pytest.xfail.Exception
_ALWAYS_THE_AUTHORS = pytest.FixtureLookupError, NameError, ImportError, CannotCross


def serve(
    pipes: Pipes, bench: CheckContext, hidden: bool, authors: AuthorsCode, absent: bool
) -> None:
    exercise, folder = bench.exercise, bench.exercise.checks_folder(hidden)
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    sys.path[:] = map(os.path.abspath, sys.path)
    sys.pycache_prefix, sys.dont_write_bytecode = str(cache_folder() / authors.key), False
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    os.chdir(folder)
    options = ["-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}", "-qq"]
    options += ["--import-mode=importlib", "--capture=sys", "--tb=no", "--disable-warnings"]
    options += WITHOUT_UNUSED
    use_warm()
    with ExitStack() as stack:
        runner = Runner(pipes, bench, hidden, authors, absent)
        stack.enter_context(runner.session)
        if authors.mentions("hypothesis"):
            from grader.checks.drawing import steady

            stack.enter_context(steady())
        try:
            shared = exercise.folder / "conftest.py"
            extra = [authors.load(shared)] if hidden and shared.is_file() else []
            pytest.main([*options, *map(str, exercise.suites(hidden))], [runner, *extra])
        except BaseException as error:
            runner.note_uncollected("", error)
        runner.answer()  # if pytest never got as far as running tests


class Runner:
    def __init__(
        self, pipes: Pipes, bench: CheckContext, hidden: bool, authors: AuthorsCode, absent: bool
    ) -> None:
        self._pipes, self._bench, self._hidden = pipes, bench, hidden
        self._authors, self._absent = authors, absent
        exercise, names = bench.exercise, names_in(bench.exercise, hidden)
        classes = (*bench.program.classes, *sorted(names.classes))
        program = replace(bench.program, functions=(), classes=classes)
        folders = exercise.folder, exercise.hidden_folder
        self.session = SyncedSession(
            bench.launcher, program, own_folders=folders, handles=True, echo=True
        )
        self.session.journaling = True  # what a test file makes as it is imported, each test needs
        stand_in.install(exercise.name, self.session, names.starred, absent)
        stand_in.forbid_other_ways(self.session, str(exercise.stub), bench.launcher.root)
        self.session.watch(names.libraries, authors.mentions(*_LISTENERS.split()))
        self._items: dict[str, pytest.Item] = {}
        self._uncollected: dict[str, tuple[Outcome, BaseException]] = {}
        self._errors: list[BaseException] = []
        self._answered = False

    @pytest.fixture
    def tmp_path(self) -> Path:
        """In the scratch folder, the only place that the student's code can use."""
        return Path(tempfile.mkdtemp(prefix="test", dir=self.session.folder))

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value
            while isinstance(error, pytest.Collector.CollectError) and error.__context__:
                error = error.__context__
            self.note_uncollected(node.path.name if node.path.is_file() else "", error)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # By position and not by parameter id, which may hold one of the student's values.
        seen: Counter[str] = Counter()
        for item in session.items:
            name = item.nodeid.partition("[")[0]
            seen[name] += 1
            self._items[f"{name}[{seen[name]}]" if "[" in item.nodeid else name] = item
        self.answer()
        return True

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Keeps the exception itself, and skips pytest's slow drawing of it."""
        self._errors += [call.excinfo.value] if call.excinfo else []
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)

    def note_uncollected(self, file: str, error: BaseException) -> None:
        missing = getattr(error, "name", None) == self._bench.exercise.name
        said = str(error).partition(" from ")[0].removeprefix("cannot import name ")
        if missing and isinstance(error, ImportError):
            outcome = failure(self.session, "error", f"Your file doesn't define {said}.")
        else:
            outcome = self._explain(error)
        self._uncollected[file] = outcome, error

    def answer(self) -> None:
        if self._answered:
            return
        self._answered, refusal = True, self.session.refusal
        self.session.restart()
        while request := self._pipes.receive():
            try:
                self.session.refusal = refusal
                self._pipes.send(self._survey() if request == "survey" else self._test(*request))
            except GradeError as error:
                self._pipes.send(error)

    def _test(self, test: str, abandoned: set[str]) -> tuple[Outcome, str | None]:
        if test not in self._items:
            file = test.partition("::")[0]
            broken = self._uncollected.get(file) or self._uncollected.get("")
            gone = Outcome("error", "With your code, pytest did not find this test.")
            return broken[0] if broken else gone, self.session.refusal
        session, self._errors = self.session, []
        session.abandoned, session.refusal = abandoned, None
        tempfile.tempdir = session.folder
        os.chdir(session.folder)
        session.start_test()
        try:
            with cpu_alarm(session):
                # With no next item, every fixture is torn down: its objects end with the process.
                runtestprotocol(self._items[test], log=False, nextitem=None)
                self._errors += [session.fault] if session.fault else []
                self._errors += [CannotCross(session.refusal)] if session.refused else []
                outcome = self._explain(self._errors[0]) if self._errors else passed(session)
            return outcome, session.refusal
        finally:
            os.chdir(self._bench.exercise.folder)
            session.restart()

    def _explain(self, error: BaseException) -> Outcome:
        session = self.session
        if isinstance(error, GraderError) or session.broken:
            raise session.broken or error
        try:
            said = str(error)
        except (Exception, Fault):  # it holds a student's object
            said = ""
        if not session.refusal and (outcome := students_error(self._bench, session, error)):
            return outcome
        if session.withheld and not session.refusal:
            session.refusal = (
                f"Objects of class {printable(session.withheld, 60)} take no operators such as ==,"
                " unless a test imports the class or exercise.yaml lists it under `classes`."
            )
        if isinstance(error, _NOT_RUN):
            return Outcome("skipped", printable(f"A test was skipped: {said}", 200))
        if not isinstance(error, AssertionError | pytest.fail.Exception):
            said = f"The test could not use what your code gave it: {type(error).__name__}: {said}"
        frame = self._authors.last_frame(error)
        line = printable(frame.line or "", 300) if frame else None
        message = session.refusal or said or "This test fails."
        return failure(session, "failed", message, last_answer(session), assertion=line)

    def _survey(self) -> list[Listed]:
        error: BaseException | None
        for _, error in self._uncollected.values():
            if self._absent and not isinstance(error, (*_ALWAYS_THE_AUTHORS, SyntaxError)):
                reference = f"solutions/{self._bench.exercise.name}/reference.py"
                raise ExerciseError(
                    f"{self._authors.blame(error)}\nTo list tests, add {reference}."
                )
            raise self._authors.blame(error)
        listed = []
        for test, item in self._items.items():
            if self._absent:
                self.session.fault = Fault("skipped", "")
            outcome, _ = self._test(test, set())
            error = self._errors[0] if self._errors else None
            if isinstance(error, _NOT_RUN) or self._expected_to_fail(item, error):
                continue
            broken = isinstance(error, _ALWAYS_THE_AUTHORS) or (error and not self._absent)
            flaw = f"it fails for a right answer too. {outcome.message}" if broken else None
            if isinstance(error, pytest.FixtureLookupError):
                flaw = f"there is no fixture `{error.argname}`. Define it in conftest.py."
            if inspect.iscoroutinefunction(getattr(item, "obj", None)):
                flaw = NO_ASYNC
            options = _options(test, item)
            name = _name(test if self._hidden else item.nodeid, item)
            listed.append(Listed(test, printable(name, 200), options.points, options.hint, flaw))
        return listed

    @staticmethod
    def _expected_to_fail(item: pytest.Item, error: BaseException | None) -> bool:
        return error is not None and item.get_closest_marker("xfail") is not None


def _name(identifier: str, item: pytest.Item) -> str:
    """A hidden test's parameters are numbered, since pytest's own ids spell them out."""
    path, bracket, parameters = identifier.partition("[")
    own = getattr(getattr(item, "obj", None), "__doc__", None) or ""
    title = inspect.cleandoc(own).partition("\n")[0] or ".".join(path.split("::")[1:])
    return f"{title}{bracket}{parameters}"


def _options(test: str, item: pytest.Item) -> Options:
    function = getattr(item, "obj", None)
    if marker := item.get_closest_marker("points"):
        try:
            given = dict(zip(("points", "hint"), marker.args, strict=False)) | dict(marker.kwargs)
            function = check(**given)(lambda: None)
        except (TypeError, ValueError) as error:
            raise ExerciseError(f"{test}: {error}. Write @pytest.mark.points(2).") from None
    return getattr(function, "grade_options", Options())
