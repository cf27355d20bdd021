"""A student's own tests as checks: they pass on the reference, and fail on each known mistake."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.checks import Check, CheckOptions
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.checks.student_tests.explaining import passed_with, why_not_passed
from grader.checks.student_tests.interface import (
    own_interface,
    read_implementations,
    shared_interface,
)
from grader.checks.student_tests.relay import DoesNotLoad
from grader.checks.student_tests.trial import TestRun, answers_alike, try_tests
from grader.errors import ExerciseError
from grader.exercise import Exercise
from grader.exercise.layout import AUTHORS_MODULES
from grader.exercise.mistakes import hint_of
from grader.exercise.modules import is_code
from grader.sandbox.operations.student_tests import Interface
from grader.storage import digest
from grader.submission import Submission
from grader.text import printable

# While a file is collected, these show no wrong answer.
_BREAKDOWNS = "ImportError", "ModuleNotFoundError", "SystemExit"
_NOT_TRIED = "No mistake was tried, since your tests must pass on a right answer first."


@dataclass(frozen=True)
class AuthorsImplementation:
    """The reference or a mistake, to run tests on. A check with none uses the student's code."""

    shown: str  # its path
    code: Submission
    interface: Interface
    on_reference: Check | None = None  # for a mistake: the check that must pass first


class StudentTests(CheckKind):
    """A student's tests. The engine only passes messages between their child and the code's."""

    name = "student_test"
    heading = "Your tests"
    judges_code = False

    def setting_problems(self, exercise: Exercise) -> Iterator[str]:
        name = exercise.settings.student_tests
        if name is None:
            return
        if name == exercise.stub.name:
            yield (
                f"`student_tests` can't be {name}, which is the code under test. "
                "Name the exercise after the module that the tests import."
            )
        elif name in AUTHORS_MODULES or not (name.endswith(".py") and name[:-3].isidentifier()):
            example = f"test_{exercise.name}.py"
            yield f"write `student_tests` as the name of a test file, such as {example}."

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        if not exercise.settings.student_tests:
            return []
        return exercise.mistakes if hidden else [exercise.folder / "exercise.yaml"]

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        if exercise.is_students_copy:
            yield _check(exercise, "Your tests pass on your own code", None)
            return
        if not (exercise.reference and exercise.mistakes):
            folder = exercise.shown(exercise.solutions_folder)
            raise ExerciseError(
                f"`student_tests` needs {folder}/reference.py, and a wrong answer in "
                f"{folder}/mistakes/ for each mistake that the tests should catch."
            )
        code = read_implementations(exercise)
        interface = shared_interface(exercise, list(code.values()))
        shown = exercise.shown(exercise.reference)
        if not any(interface.values()):
            raise ExerciseError(
                f"Students' tests would have nothing to call: {shown} and its mistakes have no "
                "function or class in common. Check that each is valid Python, and defines them."
            )
        reference = AuthorsImplementation(shown, code[exercise.reference], interface)
        on_reference = _check(exercise, "Your tests pass on a right answer", reference)
        if not hidden:
            yield on_reference
            return
        for path in exercise.mistakes:
            mistake = AuthorsImplementation(
                exercise.shown(path), code[path], interface, on_reference
            )
            yield _check(exercise, catching(path), mistake, hint_of(path))

    def unmet_need(self, check: Check, outcome_of: Callable[[Check], Outcome]) -> Outcome | None:
        on_reference = check.spec and check.spec.on_reference
        if on_reference and outcome_of(on_reference).failed:
            return Outcome("skipped", _NOT_TRIED, signature="not tried")
        return None

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        exercise, submission = tools.context.exercise, tools.context.submission
        file = str(exercise.settings.student_tests)
        if file not in submission.files:
            return Outcome("error", f"{file} was not handed in.", signature="absent")
        if check.spec is None:
            return _on_own_code(tools, file)
        implementation: AuthorsImplementation = check.spec
        try:
            trial = try_tests(tools, implementation.code, implementation.interface)
        except DoesNotLoad as problem:
            raise ExerciseError(f"{implementation.shown} does not load. {problem}") from None
        if implementation.on_reference:
            return _on_mistake(tools, trial, implementation.on_reference.spec)
        problem_found = why_not_passed(trial, file, submission.files[file], is_own_code=False)
        return problem_found or passed_with(trial, submission.files[file])


def catching(mistake: Path) -> str:
    """Return the name of the check that the tests catch this mistake."""
    return f"Your tests catch {mistake.stem}"


def _check(
    exercise: Exercise, name: str, tried: AuthorsImplementation | None, hint: str = ""
) -> Check:
    """Return a check. Only a catch earns a point, since `assert True` passes on anything."""
    on_reference = tried and tried.on_reference
    code = tried and (tried.code.key, tried.interface, on_reference and on_reference.content)
    released = exercise.release and exercise.release.testable
    return Check(
        id=name,
        name=name,
        kind=StudentTests.name,
        hidden=bool(on_reference),
        options=CheckOptions(points=1 if on_reference else 0, hint=hint or None),
        spec=tried,
        content=digest(exercise.settings.student_tests, code or released),
        runs_authors_code=False,
    )


def _on_own_code(tools: CheckTools, file: str) -> Outcome:
    exercise, submission = tools.context.exercise, tools.context.submission
    if not (submission.has_main_file or any(is_code(exercise, name) for name in submission.files)):
        return Outcome("skipped", f"Your tests were not run: they need a {exercise.stub.name}.")
    try:
        trial = try_tests(tools, submission, own_interface(exercise, submission))
    except DoesNotLoad as problem:
        message = f"Your tests were not run, because your code does not load. {problem}"
        return Outcome("error", printable(message, 1000), signature="not loaded")
    problem_found = why_not_passed(trial, file, submission.files[file], is_own_code=True)
    return problem_found or passed_with(trial, submission.files[file])


def _on_mistake(tools: CheckTools, trial: TestRun, reference: AuthorsImplementation) -> Outcome:
    """Judge a run on a mistake: it is caught if a test fails, or makes it hang or crash."""
    failure, maybe_machine_fault = (
        trial.summary.failure,
        bool(trial.fault and trial.fault.maybe_machine_fault),
    )
    has_failed = bool(failure and (failure.name or failure.exception not in _BREAKDOWNS))
    if trial.summary.doubtful and not has_failed:  # it counts if it passes on a right answer
        has_failed = not try_tests(tools, reference.code, reference.interface).summary.doubtful
    if trial.relay.fault or has_failed:
        if not answers_alike(tools, reference.code, reference.interface, trial):
            return Outcome("passed", maybe_machine_fault=maybe_machine_fault)
        message = "A test failed, but not because of this mistake: it got only right answers."
    elif trial.fault or failure or not trial.summary.is_complete:
        message = "With this mistake your tests broke down, and that is not a test that fails."
    else:
        message = "Your tests pass, although the code has this mistake."
    return Outcome("failed", message, signature="missed", maybe_machine_fault=maybe_machine_fault)
