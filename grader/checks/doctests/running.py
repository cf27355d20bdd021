"""Running one doctest on a submission, up to the first example that fails."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.checks import evidence
from grader.checks.context import CheckContext
from grader.checks.doctests import cells
from grader.checks.doctests.cells import TestCell
from grader.checks.doctests.entry import Example
from grader.checks.doctests.remote import RemoteDoctest
from grader.checks.outcome import Outcome
from grader.exercise.copies import is_handed_out
from grader.sandbox import faults
from grader.sandbox.operations.doctests import Shown
from grader.sandbox.operations.notebook import EnterQuestion, EnterTestCell
from grader.sandbox.session import Session
from grader.storage import digest

if TYPE_CHECKING:
    from grader.checks.doctests.holding_back.evaluator import Evaluator
    from grader.checks.doctests.holding_back.vocabulary import Vocabulary

_NOT_COMPARABLE = "It compares an object with data. List its class under `classes`."

HoldBack = Callable[[Session, RemoteDoctest], "Evaluator"]


@dataclass(frozen=True)
class Doctest:
    """The examples of one check, and what they need."""

    name: str
    module: str  # whose names the examples can use
    examples: list[Example]
    helpers: dict[str, bytes]
    subject: str  # the function or class that it is about
    is_in_stub: bool
    question: str | None = None  # of an otter assignment
    cell: TestCell | None = None  # if the examples are a test cell of nbgrader
    # If it has one, the child is not sent what the examples compare with.
    vocabulary: "Vocabulary | None" = None

    @property
    def content(self) -> str:
        """A hash of all that can change its outcome."""
        examples = [(each.source, each.want, each.flags) for each in self.examples]
        manner = self.is_in_stub, self.question, repr(self.cell), repr(self.vocabulary)
        return digest(self.name, self.module, examples, self.helpers, *manner)

    def start(self, session: Session) -> RemoteDoctest:
        """Prepare the child for the first example."""
        if self.cell:
            session.perform(EnterTestCell(session.module, self.cell.id))
        elif self.question:
            session.perform(EnterQuestion(session.module, self.question))
        if self.cell or self.question:
            session.take_printed()  # a whole notebook's output says nothing about one question
        return RemoteDoctest(session, self.name, self.module, self.helpers, {}, bool(self.cell))


def run_doctest(context: CheckContext, test: Doctest, hold_back: HoldBack | None = None) -> Outcome:
    """Run a doctest: in the engine, or with `hold_back` in a checker."""
    from grader.checks.doctests.explaining import with_examples

    reached: list[Example] = []
    with context.session() as session:
        outcome = _run(context, session, test, hold_back, reached)
        defined = session.loading.loaded.names
    called = {name for example in reached for name in example.called if name in defined}
    # An example may call several functions, so none is given up on for its timeout.
    outcome = replace(outcome, called=sorted(called), stuck_in=None)
    if outcome.failed:
        return with_examples(outcome, reached)
    return replace(outcome, maybe_check_fault=test.is_in_stub and _is_in_place(context))


def _run(
    context: CheckContext,
    session: Session,
    test: Doctest,
    hold_back: HoldBack | None,
    reached: list[Example],
) -> Outcome:
    """Run the examples until one fails. Each that is started is added to `reached`."""
    from grader.checks.doctests.explaining import wrong_output
    from grader.checks.doctests.judging import is_right, is_right_with_any_numpy, is_surprise

    passes = is_right_with_any_numpy if test.question else is_right
    if test.cell:
        passes = TestCell.passes
    printed = ""
    try:
        remote = test.start(session)
        evaluator = hold_back and hold_back(session, remote)
        for example in test.examples:
            reached.append(example)
            to_run = _as_run(test, example)
            shown = evaluator.run(to_run) if evaluator else remote.run(to_run.source)
            if passes(example, shown):
                continue
            if message := _unanswered(session, remote, example, shown):
                return evidence.failure(context, session, "failed", message, "unanswered", steps=[])
            if test.cell and (outcome := cells.failed_assertion(context, session, shown)):
                return outcome
            if evaluator and evaluator.raised_here:
                return replace(
                    wrong_output(context, session, example, shown), maybe_check_fault=True
                )
            if is_surprise(example, shown):
                printed = shown.output
                remote.raise_again()
            return wrong_output(context, session, example, shown)
        return test.cell.outcome(context, session, shown) if test.cell else evidence.passed(session)
    except BaseException as error:
        outcome = evidence.students_error(context, session, error, steps=[], printed=printed)
        if outcome is None:
            raise
        if isinstance(error, faults.NotPlainData) and test.vocabulary:
            return replace(outcome, maybe_check_fault=True, refusal=_NOT_COMPARABLE)
        return (
            outcome if isinstance(error, faults.Fault) else _blame_example(context, outcome, error)
        )


def _as_run(test: Doctest, example: Example) -> Example:
    """Return an example as it is run. That of a test cell has more to show."""
    if test.cell and example is test.examples[-1]:
        example = cells.showing_its_value(example)
    return cells.showing_its_sides(example) if test.cell and not test.vocabulary else example


def _unanswered(
    session: Session, remote: RemoteDoctest, example: Example, shown: Shown
) -> str | None:
    """Return the message, if the example failed on a `...` that the student has left."""
    name = remote.unanswered(example.names)
    session.calls.pop()  # the failure is told by the example's own call
    if name or (shown.output == "Ellipsis\n" and example.called):
        return faults.unanswered(name).message
    return None


def _blame_example(context: CheckContext, outcome: Outcome, error: BaseException) -> Outcome:
    """Mark an exception that passed none of the student's lines as perhaps the example's fault."""
    if outcome.detail is None or outcome.detail.traceback:
        return outcome
    message = outcome.message.replace("Your code raised", "This example raised", 1)
    is_complete = not any(map(context.submission.lacks, context.exercise.files))
    refusal = None
    if isinstance(error, ModuleNotFoundError) and is_complete:
        refusal = f"{message}. Put that module beside exercise.yaml."
    return replace(outcome, message=message, maybe_check_fault=True, refusal=refusal)


def _is_in_place(context: CheckContext) -> bool:
    """Whether the examples were read from the very file that is graded, and so may be edited."""
    stub = context.exercise.stub
    is_stub = stub.is_file() and stub.read_bytes() == context.submission.source
    return is_stub and not is_handed_out(context.exercise)
