"""One run of a student's tests on one implementation."""

from contextlib import closing
from dataclasses import dataclass, replace

import msgspec
from msgspec import Struct

from grader.checks.context import student_code_of
from grader.checks.kind import CheckTools
from grader.checks.student_tests.relay import Relay
from grader.errors import GradeError
from grader.exercise.modules import is_code
from grader.exercise.parameters import definitions_in
from grader.sandbox import faults
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.operations.student_tests import Interface, RunTests
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.submission import Submission

_TESTER = "grader.sandbox.child.student_tests.tester"
_PYTEST_SECONDS, _PYTEST_MB = 2, 256  # what pytest itself may need


class FailedTest(Struct, frozen=True):
    """The first test that failed."""

    name: str  # empty if the file could not be collected
    line: int
    exception: str
    message: str


class TestSummary(Struct, frozen=True):
    """What pytest found, up to the first failure. The tests could have written any of it."""

    passed: int = 0
    skipped: int = 0
    failure: FailedTest | None = None
    is_complete: bool = False
    set_aside: list[str] = []  # the tests that can't be run across the boundary
    doubtful: bool = False  # one of those only failed while a patch did not reach the code


@dataclass(frozen=True)
class TestRun:
    """How one run of the tests went."""

    summary: TestSummary
    relay: Relay  # closed, and with all that was said
    fault: Fault | None  # of either child
    folder: str  # the tester's


def try_tests(tools: CheckTools, implementation: Submission, interface: Interface) -> TestRun:
    """Run the student's tests on an implementation. Raise DoesNotLoad if that doesn't load."""
    student_code = _testers_code(tools)
    tests = tools.context.exercise.settings.student_tests
    with (
        closing(Children(tools.launcher, student_code)) as testers,
        Session(testers, student_code) as session,
        closing(_relay_to(tools, implementation)) as relay,
    ):
        folder = session.loading.folder
        relay.open(interface, folder)
        run = RunTests(str(tests), interface, relay.exchange)
        try:
            summary = msgspec.convert(session.perform(run), TestSummary)
        except Fault as fault:
            return TestRun(TestSummary(), relay, fault, folder)
        except GradeError:
            raise
        except (Exception, SystemExit):  # the tests have broken pytest, or forged its summary
            return TestRun(TestSummary(), relay, faults.garbled(), folder)
        return TestRun(summary, relay, None, folder)


def answers_alike(
    tools: CheckTools, other: Submission, interface: Interface, trial: TestRun
) -> bool:
    """Whether another implementation gives the same answers to all that the tests asked."""
    with closing(_relay_to(tools, other)) as relay:
        relay.open(interface, trial.folder)
        return relay.answers_alike(trial.relay.conversation)


def _relay_to(tools: CheckTools, implementation: Submission) -> Relay:
    limited = tools.context.student_code
    student_code = student_code_of(tools.context.exercise, implementation)
    defined = [
        name for text in student_code.sources.values() for name in definitions_in(text).classes
    ]
    student_code = replace(
        student_code,
        classes=(*student_code.classes, *defined),
        forbid=(),
        seconds=limited.seconds,
        check_seconds=limited.check_seconds,
        memory_mb=limited.memory_mb,
    )
    return Relay(tools.launcher, student_code)


def _testers_code(tools: CheckTools) -> StudentCode:
    """Return what the tester is given: the tests and their helpers, without the student's code.

    All of pytest's run is one call, so a call gets the time of a whole check.
    """
    exercise, limited = tools.context.exercise, tools.context.student_code
    files = tools.context.submission.files.items()
    return StudentCode(
        module=exercise.name,
        files={name: text for name, text in files if not is_code(exercise, name)}
        | {exercise.stub.name: b""},
        provided=exercise.provided,
        data=exercise.data_for(hidden=False),
        seconds=limited.check_seconds + _PYTEST_SECONDS,
        check_seconds=limited.check_seconds + _PYTEST_SECONDS,
        memory_mb=max(limited.memory_mb, _PYTEST_MB),
        own_modules=(_TESTER,),
    )
