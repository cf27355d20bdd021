"""Properties and rubric items, as the engine sees them."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.context import CheckContext
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Detail, Exhibit, Outcome
from grader.checks.properties.exhibits import PICTURES
from grader.checks.properties.replies import ListedProperty, Writing
from grader.errors import ExerciseError
from grader.exercise import Exercise, layout
from grader.sandbox.faults import Fault
from grader.storage import digest
from grader.text import count, printable


class Properties(CheckKind):
    """The functions of properties.py. They run in a checker."""

    name = "property"
    heading = "Properties"
    is_general = True
    libraries: tuple[str, ...] = (
        __name__,
        "grader.checks.properties.file",
        "grader.checks.authors.hypothesis_adapter",
        "grader.sandbox.objects.mirrored",
    )
    filename = layout.PROPERTIES

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        path = exercise.checks_folder(hidden) / self.filename
        return [path] if path.is_file() else []

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        for listed in checker.ask("listing", list[ListedProperty]):
            yield Check(
                id=listed.function,
                name=listed.title,
                kind=self.name,
                hidden=hidden,
                options=listed.options,
                spec=listed,
                content=digest(listed.function, listed.examples),
            )

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        listed: ListedProperty = check.spec
        if check.options.criterion:
            return _judge_writing(check, check.options.criterion, tools)
        if listed.examples is not None:
            # There is no outcome if the body steers the draw, by `assume` or `target`.
            for outcome in tools.checker.ask("replay", list[Outcome], listed):
                return outcome
        return tools.checker.ask("run", Outcome, listed.function)

    def can_shrink(self, check: Check, failure: Outcome) -> bool:
        is_wrong = failure.verdict in ("failed", "error") and failure.detail is not None
        return is_wrong and check.spec.draws

    def shrink(self, check: Check, failure: Outcome, tools: CheckTools) -> Outcome:
        smallest = tools.checker.ask("shrink", Outcome, check.spec.function)
        if smallest.verdict == failure.verdict and 0 < _size(smallest) <= _size(failure):
            return replace(failure, message=smallest.message, detail=smallest.detail)
        return failure

    def load(self, context: CheckContext, hidden: bool) -> object:
        from grader.checks.properties.file import PropertyFile

        [path] = self.files(context.exercise, hidden)
        return PropertyFile(context.exercise, hidden, path)


class RubricItems(Properties):
    """The functions of rubric.py. One with a `criterion` is judged by a model or a person."""

    name = "rubric"
    heading = "Rubric"
    is_general = False
    libraries = (__name__, "grader.checks.properties.file", "grader.sandbox.objects.mirrored")
    filename = layout.RUBRIC


def _size(failure: Outcome) -> int:
    return sum(len(step.call) for step in failure.detail.steps) if failure.detail else 0


def _judge_writing(check: Check, criterion: str, tools: CheckTools) -> Outcome:
    judge = tools.judge if tools.judge and tools.judge.trusted_with(criterion) else None
    try:
        writing = tools.checker.ask("writing", Writing, check.spec.function)
    except (ExerciseError, Fault) as error:
        if judge:
            raise
        # A person can still mark it. The author's own words may be about a hidden check.
        maybe_machine_fault = isinstance(error, Fault) and error.maybe_machine_fault
        writing = Writing(
            failure=Outcome("error", "The check failed.", maybe_machine_fault=maybe_machine_fault)
        )
    if judge and writing.failure:
        return writing.failure
    pending = _left_to_a_person(check, writing)
    if not judge or writing.lost or any(each.form in PICTURES for each in writing.exhibits):
        return pending
    meets, critique = judge.rule(criterion, writing.text)
    if meets is None:
        return replace(pending, reason="undecided")
    return Outcome(
        "passed" if meets else "failed",
        printable(critique, 400),
        Detail(),
        reason="ruled_by_model",
        exhibits=writing.exhibits,
    )


def _left_to_a_person(check: Check, writing: Writing) -> Outcome:
    """Return a pending outcome, even if the work can't be fetched: only a person may fail it."""
    message = f'"{check.name}" ({count(check.options.points, "point")}) is left to a person.'
    if failure := writing.failure:
        exhibit = Exhibit("text", f"(Nothing could be fetched. {failure.message})")
        return Outcome(
            "pending",
            message,
            reason="nothing_to_mark",
            maybe_machine_fault=failure.maybe_machine_fault,
            exhibits=[exhibit],
        )
    if writing.lost:
        message = printable(f"{message}\n{writing.lost}")
        return Outcome("pending", message, reason="nothing_to_mark", exhibits=writing.exhibits)
    return Outcome(
        "pending",
        message,
        maybe_machine_fault=writing.maybe_machine_fault,
        exhibits=writing.exhibits,
    )
