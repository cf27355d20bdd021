"""One run of a student's tests on one implementation."""

from contextlib import closing
from dataclasses import dataclass, replace

import msgspec
from msgspec import Struct

from grader.checks.context import program_of
from grader.checks.kinds import CheckTools
from grader.checks.student_tests.interface import Interface
from grader.checks.student_tests.relay import Relay
from grader.course.modules import is_code
from grader.course.parameters import definitions_in
from grader.errors import GradeError
from grader.intake.submission import Submission
from grader.sandbox import faults
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.objects.proxy import FunctionProxy
from grader.sandbox.program import Program
from grader.sandbox.session import Session

_TESTER = "grader.sandbox.child.tester"
_PYTEST_SECONDS, _PYTEST_MB = 2, 256  # what pytest itself may need


class FailedTest(Struct, frozen=True):
    name: str  # empty if the file could not be collected
    line: int
    exception: str
    message: str


class Summary(Struct, frozen=True):
    """What pytest found, up to the first failure. The tests could have written any of it."""

    passed: int = 0
    skipped: int = 0
    failure: FailedTest | None = None
    is_complete: bool = False


@dataclass(frozen=True)
class Trial:
    summary: Summary
    relay: Relay  # closed, and with all that was said
    fault: Fault | None  # of either child
    folder: str  # the tester's


def try_tests(tools: CheckTools, implementation: Submission, interface: Interface) -> Trial:
    """Raises DoesNotLoad if the implementation doesn't."""
    program = _testers_program(tools)
    tests = tools.context.exercise.settings.student_tests
    with (
        closing(Children(tools.launcher, program)) as testers,
        Session(testers, program) as session,
        closing(_relay_to(tools, implementation)) as relay,
    ):
        folder = session.loading.folder
        relay.open(interface, folder)
        run = FunctionProxy(session.request, f"{_TESTER}:run")
        try:
            summary = msgspec.convert(run(tests, interface, relay.exchange), Summary)
        except Fault as fault:
            return Trial(Summary(), relay, fault, folder)
        except GradeError:
            raise
        except (Exception, SystemExit):  # the tests have broken pytest, or forged its summary
            return Trial(Summary(), relay, faults.garbled(), folder)
        return Trial(summary, relay, None, folder)


def answers_alike(tools: CheckTools, other: Submission, interface: Interface, trial: Trial) -> bool:
    """Whether another implementation gives the same answers to all that the tests asked."""
    with closing(_relay_to(tools, other)) as relay:
        relay.open(interface, trial.folder)
        return relay.answers_alike(trial.relay.conversation)


def _relay_to(tools: CheckTools, implementation: Submission) -> Relay:
    limited = tools.context.program
    program = program_of(tools.context.exercise, implementation)
    defined = [name for text in program.sources.values() for name in definitions_in(text).classes]
    program = replace(
        program,
        classes=(*program.classes, *defined),
        forbid=(),
        seconds=limited.seconds,
        check_seconds=limited.check_seconds,
        memory_mb=limited.memory_mb,
    )
    return Relay(tools.launcher, program)


def _testers_program(tools: CheckTools) -> Program:
    """The tests with their helpers, and without the student's own code. pytest is one long call."""
    exercise, limited = tools.context.exercise, tools.context.program
    files = tools.context.submission.files.items()
    return Program(
        module=exercise.name,
        files={name: text for name, text in files if not is_code(exercise, name)}
        | {exercise.stub.name: b""},
        provided=exercise.provided,
        data=exercise.data,
        seconds=limited.check_seconds + _PYTEST_SECONDS,
        check_seconds=limited.check_seconds + _PYTEST_SECONDS,
        memory_mb=max(limited.memory_mb, _PYTEST_MB),
        own_modules=(_TESTER,),
    )
