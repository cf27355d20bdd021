"""The visible or the hidden tests, collected in a checker. Suite's public methods are tasks."""

import inspect
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import TestCase

import pytest
from msgspec.structs import replace

from grader.checks import evidence
from grader.checks.authors.code import AuthorsCode
from grader.checks.authors.figures import Figures
from grader.checks.authors.no_effect import refuse_unused_options
from grader.checks.authors.placeholder import Placeholder
from grader.checks.authors.returned import Unmet, refuse_return_to_hypothesis
from grader.checks.authors.unchanged_data import asserted_unchanged, held_unchanged
from grader.checks.context import CheckContext
from grader.checks.doctests.adapter import SuiteDoctests
from grader.checks.doctests.plugin import DoctestPlugin
from grader.checks.outcome import Outcome
from grader.checks.suites import ListedTest, processes, pytest_adapter
from grader.checks.suites.command_line import CommandLines
from grader.checks.suites.gradescope import library
from grader.checks.suites.gradescope.marks import GradescopeMarks
from grader.checks.suites.names import names_in
from grader.checks.suites.options import options_of_test, refuse_unused_marks
from grader.checks.suites.patch_sync import SyncedSession
from grader.checks.suites.questions import QuestionPlugin
from grader.checks.suites.reruns import Reruns
from grader.checks.suites.returning import ReturnPlugin
from grader.errors import ExerciseError, GraderError
from grader.exercise import layout
from grader.exercise.copies import is_handed_out
from grader.exercise.unused_checks import holds_tests, is_used_by_another
from grader.sandbox.faults import CannotCross
from grader.sandbox.objects.proxy import Proxy
from grader.sandbox.session import Session
from grader.text import printable

_NOT_RUN = pytest.skip.Exception, pytest.xfail.Exception
_ALWAYS_THE_AUTHORS = NameError, ImportError, CannotCross
_EVERY_FILE = ""
_SWITCHED_OFF = re.compile(rb"__test__|allow_module_level|SkipTest")
_NO_ASYNC = (
    "A test can't be async, since no plugin is loaded. Call `asyncio.run` in it, or use "
    "unittest's IsolatedAsyncioTestCase."
)


class _Plugin:
    """A plugin that keeps the exceptions that pytest meets, as they are."""

    def __init__(self, solution_was_used: Callable[[], bool]) -> None:
        self._solution_was_used = solution_was_used
        self.failed_by_itself = False  # an error came before any use of the solution
        self.uncollected: dict[str, BaseException] = {}  # by file
        self.errors: list[BaseException] = []

    def note_error(self) -> None:
        self.failed_by_itself |= not self._solution_was_used()

    @pytest.fixture
    def tmp_path(self) -> Path:
        """Give a folder in the scratch folder, the only place that the student's code can use."""
        return Path(tempfile.mkdtemp(prefix="test"))

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value
            while isinstance(error, pytest.Collector.CollectError) and error.__context__:
                error = error.__context__
            file = node.nodeid.partition("::")[0]
            self.uncollected[file if node.path.is_file() else _EVERY_FILE] = error

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Make a bare report in place of pytest's own, which is slow to draw an exception."""
        if call.excinfo:
            self.note_error()
            self.errors.append(call.excinfo.value)
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)


class _FiguresPlugin:
    def __init__(self, figures: Callable[..., Any]) -> None:
        self._figures = figures

    @pytest.fixture
    def figures(self) -> Callable[..., Any]:
        """Give the data of what the student's code has drawn."""
        return self._figures


class Suite:
    """The collected tests of one folder, and the session through which they reach the student."""

    def __init__(self, context: CheckContext, hidden: bool, hidden_ones: bool = False) -> None:
        """Collect a folder's tests. In the visible one, `hidden_ones` are those that say so."""
        exercise, names = context.exercise, names_in(context, hidden)
        self._context, self._hidden, self._hidden_ones = context, hidden, hidden_ones
        self._authors = AuthorsCode(exercise, hidden)
        self._plugin = _Plugin(self._solution_was_used)
        self._returns = ReturnPlugin()
        self._placeholder = None if context.children else Placeholder()
        self._session = SyncedSession(context, names, self._authors)
        commands = CommandLines(exercise, self._session)
        reruns = Reruns(self._session, commands, self._placeholder)
        processes.install(self._session, commands, self._placeholder)
        self._authors.students.connect(self._session, names.starred, self._placeholder)
        self._authors.students.serve_main_module(reruns.on_import)
        _refuse_to_inspect(self._session)
        doctests = SuiteDoctests(exercise, hidden, self._session, self._placeholder)
        self._doctests = DoctestPlugin(doctests, "doctest" in names.libraries)
        vars(pytest)["importorskip"] = _import_or_fail
        _on_skip(self._plugin.note_error)
        self._gradescope = GradescopeMarks(
            context, self._session, hidden, self._authors.has(library.PACKAGE)
        )
        os.chdir(exercise.checks_folder(hidden))
        self._items = _by_id(self._collect())
        self._uncollected = {
            file: self._not_collected(error) for file, error in self._plugin.uncollected.items()
        }
        self._session.end_collection()
        reruns.is_testing = True

    def listing(self, context: CheckContext) -> list[ListedTest]:
        """Return the tests. Raise an ExerciseError unless every file was collected."""
        for error in self._plugin.uncollected.values():
            blamed = self._authors.blame(error)
            used = self._placeholder and self._placeholder.uses
            if used and not isinstance(error, (*_ALWAYS_THE_AUTHORS, SyntaxError)):
                reference = f"solutions/{context.exercise.name}/reference.py"
                raise ExerciseError(f"{blamed}\nTo list tests, add {reference}.")
            raise blamed
        if not is_handed_out(context.exercise):
            self._refuse_unused_options()
            self._refuse_idle_files()
        is_hidden, listed = self._hidden or self._hidden_ones, []
        for test, item in self._items.items():
            if self._gradescope.is_hidden(item) == self._hidden_ones or self._hidden:
                name = _name(test if is_hidden else item.nodeid, item)
                listed.append((ListedTest(test, name, options_of_test(test, item)), item))
        return self._gradescope.listing(listed)

    def try_out(self, context: CheckContext, test: str) -> Outcome:
        """Run a test with no student, to see whether it can be a check.

        The outcome is `skipped` if it is not meant as one, and has a `refusal` if it can't be one.
        """
        item, placeholder = self._items[test], self._placeholder
        error = self._run(context, item)
        # What a test does once it has used the placeholder says nothing about a real solution.
        # Nor does this fresh reference say what a test will find in a shared process.
        is_telling = not (placeholder or context.exercise.shares_process)
        unknown = self._solution_was_used() and not (is_telling or self._plugin.failed_by_itself)
        expected_to_fail = item.get_closest_marker("xfail") and (error or (unknown and placeholder))
        if expected_to_fail or (isinstance(error, _NOT_RUN) and not unknown):
            return Outcome("skipped")
        flaw = None
        has_loop = hasattr(getattr(item, "cls", None), "asyncSetUp")
        if inspect.iscoroutinefunction(getattr(item, "obj", None)) and not has_loop:
            flaw = _NO_ASYNC
        elif isinstance(error, pytest.FixtureLookupError):
            flaw = f"there is no fixture `{error.argname}`. Define it in conftest.py."
        elif placeholder and isinstance(error, _ALWAYS_THE_AUTHORS):
            flaw = f"it fails for a right answer too. {self._authors.blame(error)}"
        self._session.raise_if_broken()
        fault = self._session.fault
        return Outcome(
            "passed",
            refusal=flaw,
            maybe_machine_fault=fault is not None and fault.maybe_machine_fault,
        )

    def run(self, context: CheckContext, test: str) -> Outcome:
        """Run a test on the submission."""
        if test not in self._items:
            broken = self._uncollected.get(test.partition("::")[0])
            gone = Outcome("error", "With your code, pytest did not find this test.")
            outcome = broken or self._uncollected.get(_EVERY_FILE) or gone
        else:
            error = self._run(context, item := self._items[test])
            outcome = self._explain(error) if error else evidence.passed(self._session)
            outcome = self._gradescope.scored(item, outcome)
        return replace(outcome, maybe_check_fault=outcome.failed)

    def _refuse_unused_options(self) -> None:
        tests = [item for item in self._items.values() if isinstance(item, pytest.Function)]
        for module, path in {item.module: item.path for item in tests}.items():
            shown = self._context.exercise.shown(path)
            refuse_unused_options(module, [item.function for item in tests], shown)
        for test, item in self._items.items():
            refuse_unused_marks(test, item)

    def _refuse_idle_files(self) -> None:
        """Raise an ExerciseError if a file seems to hold tests, but pytest finds none in it."""
        exercise = self._context.exercise
        with_tests = {item.path.resolve() for item in self._items.values()}
        for path in layout.suites(exercise, self._hidden):
            is_idle = path.resolve() not in with_tests and holds_tests(path)
            is_meant = is_idle and _SWITCHED_OFF.search(path.read_bytes())
            if is_idle and not (is_meant or is_used_by_another(exercise, path)):
                raise ExerciseError(
                    f"{exercise.shown(path)} has tests that would never run. Put each at the top "
                    "level, in a subclass of `unittest.TestCase`, or in a class whose name starts "
                    "with `Test` and that has no `__init__`."
                )

    def _figures(self, answer: str | None = None) -> Any:
        if self._placeholder:
            return self._placeholder.use()
        return Figures(self._context, self._session)(answer)

    def _solution_was_used(self) -> bool:
        """Whether the test that is running has used the solution, or its placeholder."""
        return bool(self._placeholder.uses if self._placeholder else self._session.requests)

    def _collect(self) -> list[pytest.Item]:
        exercise = self._context.exercise
        files = [f"./{name}" for name in layout.suite_names(exercise, self._hidden)]
        shared = exercise.folder / layout.CONFTEST
        try:
            questions = QuestionPlugin(self._session, self._placeholder)
            plugins: list[object] = [self._plugin, questions, self._doctests, self._returns]
            plugins.append(_FiguresPlugin(self._figures))
            if self._hidden and shared.is_file():
                plugins.append(self._authors.run(shared))
            return pytest_adapter.collect(files, plugins)
        except BaseException as error:
            self._plugin.uncollected.setdefault(_EVERY_FILE, error)
            return []

    def _not_collected(self, error: BaseException) -> Outcome:
        if lacking := self._authors.students.explain(error):
            return evidence.failure(self._context, self._session, "error", lacking)
        return self._explain(error)

    def _run(self, context: CheckContext, item: pytest.Item) -> BaseException | None:
        """Run a test, and return what ended it if it did not pass."""
        session = self._session
        session.start_test(context.abandoned, "caplog" in getattr(item, "fixturenames", ()))
        self._plugin.failed_by_itself = False
        if self._placeholder:
            self._placeholder.uses = 0
        else:
            tempfile.tempdir = session.loading.folder
        os.chdir(tempfile.gettempdir())
        guarded = [] if self._placeholder else asserted_unchanged(getattr(item, "function", None))
        with held_unchanged(session, guarded):
            pytest_adapter.run_test(item)
        if context.exercise.shares_process:
            session.end_test()
        if self._plugin.errors:
            refuse_return_to_hypothesis(self._plugin.errors[0], item.nodeid.partition("[")[0])
            return self._plugin.errors[0]
        if session.fault or session.refused:
            return session.fault or CannotCross(session.refusal)
        return None if self._placeholder else self._returns.failure(item)

    def _explain(self, error: BaseException) -> Outcome:
        """Return the outcome for what ended a test, which may be the student's doing or not."""
        session = self._session
        session.raise_if_broken()
        if isinstance(error, GraderError):
            raise error
        said = evidence.text_of(error)
        may_be_students = session.fault or not session.refusal
        if may_be_students and (outcome := evidence.students_error(self._context, session, error)):
            return outcome
        if isinstance(error, _NOT_RUN):
            return Outcome("skipped", printable(f"A test was skipped: {said}", 200))
        if not isinstance(error, AssertionError | pytest.fail.Exception):
            said = f"The test could not use what your code gave it: {type(error).__name__}: {said}"
        refusal = session.refusal or session.declined_operator()
        if isinstance(error, CannotCross):
            refusal = str(error)
        frame = self._authors.last_frame(error)
        code = error.code if isinstance(error, Unmet) else frame and frame.line
        outcome = evidence.failure(
            self._context,
            session,
            "failed",
            refusal or said or "This test fails.",
            evidence.last_result_signature(session),
            maybe_machine_fault=evidence.ran_out_of_room(session, error),
            assertion=code and printable(code, 300),
        )
        refusal = refusal or evidence.refused_file(session, error)
        refusal = refusal or self._gradescope.missing_file(error)
        outcome = replace(outcome, refusal=refusal and printable(refusal))
        return error.applied_to(outcome) if isinstance(error, Unmet) else outcome


def _refuse_to_inspect(session: Session) -> None:
    """Refuse a test that asks for a proxy's source, since it would get ours."""

    def getfile(thing: Any, real: Callable[[Any], str] = inspect.getfile) -> str:
        if isinstance(thing, Proxy):
            session.refuse("A test can't inspect the student's source. See `forbid` instead.")
        return real(thing)

    vars(inspect)["getfile"] = getfile


def _on_skip(action: Callable[[], None]) -> None:
    """Call `action` as soon as unittest skips. Python 3.10 tells pytest of a subtest's too late."""

    def skip(case: TestCase, reason: str, real: Any = TestCase.skipTest) -> None:
        action()
        real(case, reason)

    TestCase.skipTest = skip  # type: ignore[method-assign,assignment]


def _import_or_fail(*args: Any, real: Any = pytest.importorskip, **kwargs: Any) -> Any:
    """Replace `importorskip`: which checks there are must not depend on what is installed here."""
    try:
        return real(*args, **kwargs)
    except pytest.skip.Exception as skipped:
        raise ImportError(f"{skipped}. Install it, or remove the tests that need it") from None


def _by_id(items: list[pytest.Item]) -> dict[str, pytest.Item]:
    """Give each test an id. Parameters go by position: pytest's ids may hold students' values."""
    by_id, seen = {}, Counter[str]()
    for item in items:
        name, bracket, _ = item.nodeid.partition("[")
        seen[name] += 1
        by_id[f"{name}[{seen[name]}]" if bracket else name] = item
    return by_id


def _name(identifier: str, item: pytest.Item) -> str:
    path, bracket, parameters = identifier.partition("[")
    docstring = getattr(getattr(item, "obj", None), "__doc__", None) or ""
    title = inspect.cleandoc(docstring).partition("\n")[0] or ".".join(path.split("::")[1:])
    return printable(f"{title}{bracket}{parameters}", 200)
