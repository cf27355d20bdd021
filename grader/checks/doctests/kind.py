"""Doctests as checks: each docstring of the stub that has examples, and each `doctest` case."""

import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.checks import evidence
from grader.checks.context import CheckContext
from grader.checks.doctests.remote import RemoteDoctest, helpers_for
from grader.checks.kinds import Checker, CheckKind, CheckTools
from grader.checks.model import Check, CheckOptions
from grader.checks.outcome import Outcome
from grader.course import layout
from grader.course.examples import DoctestEntry, Example, checked_docstrings, doctest_cases
from grader.course.exercise import Docstring, Exercise, SubjectCase
from grader.course.self_study import is_handed_out
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session
from grader.storage import digest


@dataclass(frozen=True)
class Doctest:
    name: str
    module: str  # whose names the examples can use
    examples: list[Example]
    helpers: dict[str, bytes]
    subject: str  # the function or class that it is about
    is_in_stub: bool

    @property
    def content(self) -> str:
        examples = [(each.source, each.want, each.flags) for each in self.examples]
        return digest(self.name, self.module, examples, self.helpers, self.is_in_stub)

    def start(self, session: Session) -> RemoteDoctest:
        return RemoteDoctest(session, self.name, self.module, self.helpers, given={})


class Doctests(CheckKind):
    """It runs in the engine, which only compares text."""

    name = "doctest"
    heading = "Examples"
    diagnoses = True
    is_case = True

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        paths = [exercise.folder / "exercise.yaml"] * (exercise.settings.doctests and not hidden)
        entries = [case.entry for case in exercise.subject_cases if case.hidden == hidden]
        if any(isinstance(entry, DoctestEntry) for entry in entries):
            paths.append(exercise.checks_folder(hidden) / layout.CASES)
        return paths

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        docstrings = [] if hidden else checked_docstrings(exercise)
        if exercise.shares_process:  # then the order matters, and doctest's is by name
            docstrings.sort(key=lambda pair: pair[0].full_name)
        for docstring, examples in docstrings:
            yield _docstring_check(exercise, docstring, examples)
        for case, examples in doctest_cases(exercise, hidden):
            yield doctest_case_check(exercise, case, examples)

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        from grader.checks.doctests.explaining import with_examples

        context, reached = tools.context, list[Example]()
        if context.children is None:
            return Outcome("passed")  # it uses no file, so there is nothing to rehearse
        with context.session() as session:
            outcome = _run(context, session, check.spec, reached)
            defined = session.loading.loaded.names
        called = {name for example in reached for name in example.called if name in defined}
        # An example may call several functions, so none is given up on for its timeout.
        outcome = replace(outcome, called=sorted(called), stuck_in=None)
        if outcome.failed:
            return with_examples(outcome, reached)
        return replace(outcome, doubtful=check.spec.is_in_stub and _is_in_place(context))


def _docstring_check(exercise: Exercise, docstring: Docstring, examples: list[Example]) -> Check:
    is_main = docstring.module == exercise.name
    name = docstring.owner if is_main else docstring.full_name
    test = Doctest(
        name=docstring.full_name,
        module=docstring.module,
        examples=examples,
        helpers=helpers_for(exercise, False, [example.source for example in examples]),
        subject=name.partition(".")[0] if is_main else name,
        is_in_stub=True,
    )
    return _check(name if docstring.owner else docstring.file, test, hidden=False)


def doctest_case_check(exercise: Exercise, case: SubjectCase, examples: list[Example]) -> Check:
    entry = case.entry
    called = (name for example in examples for name in example.called)
    test = Doctest(
        name=exercise.name,  # the case's own name might say what is expected
        module=exercise.name,
        examples=examples,
        helpers=helpers_for(exercise, case.hidden, [example.source for example in examples]),
        subject=next((name for name in called if not hasattr(builtins, name)), ""),
        is_in_stub=False,
    )
    return _check(entry.name, test, case.hidden, entry.points, entry.hint, entry.why)


def _check(
    name: str,
    test: Doctest,
    hidden: bool,
    points: float = 1,
    hint: str | None = None,
    why: str = "",
) -> Check:
    return Check(
        id=name,
        name=name,
        kind=Doctests.name,
        hidden=hidden,
        options=CheckOptions(points, hint),
        spec=test,
        content=test.content,
        runs_authors_code=False,
        subject=test.subject,
        why=why.strip() or None,
    )


def _run(context: CheckContext, session: Session, test: Doctest, reached: list[Example]) -> Outcome:
    """Up to the first example that fails. Each that is started is added to `reached`."""
    from grader.checks.doctests.explaining import wrong_output
    from grader.checks.doctests.judging import is_right, is_surprise

    printed = ""
    try:
        remote = test.start(session)
        for example in test.examples:
            reached.append(example)
            shown = remote.run(example.source)
            if is_right(example, shown):
                continue
            if is_surprise(example, shown):
                printed = shown.output
                remote.raise_again()
            return wrong_output(context, session, example, shown)
        return evidence.passed(session)
    except BaseException as error:
        outcome = evidence.students_error(context, session, error, steps=[], printed=printed)
        if outcome is None:
            raise
        return outcome if isinstance(error, Fault) else _with_doubt(context, outcome, error)


def _with_doubt(context: CheckContext, outcome: Outcome, error: BaseException) -> Outcome:
    """An exception that passed through none of the student's lines may be the example's fault."""
    if outcome.detail is None or outcome.detail.traceback:
        return outcome
    message = outcome.message.replace("Your code raised", "This example raised", 1)
    is_complete = not any(map(context.submission.lacks, context.exercise.files))
    refusal = None
    if isinstance(error, ModuleNotFoundError) and is_complete:
        refusal = f"{message}. Put that module beside exercise.yaml."
    return replace(outcome, message=message, doubtful=True, refusal=refusal)


def _is_in_place(context: CheckContext) -> bool:
    """Whether the examples were read from the very file that is graded, and so may be edited."""
    stub = context.exercise.stub
    is_stub = stub.is_file() and stub.read_bytes() == context.submission.source
    return is_stub and not is_handed_out(context.exercise)
