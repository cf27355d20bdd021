"""Running single checks on one submission: in which process, and how often."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from grader.checks import Check
from grader.checks.context import RubricJudge, student_code_of
from grader.checks.kind import CheckTools
from grader.checks.outcome import Outcome
from grader.checks.registry import KINDS
from grader.engine.checker.calls import CheckerCalls
from grader.engine.checker.pool import NO_SUBMISSION, CheckerPool, Source
from grader.engine.explain.tracing import traced_program, with_findings
from grader.engine.fingerprint import FileUse
from grader.engine.inspection import inspect
from grader.engine.loaded import LoadedExercise
from grader.engine.options import RunOptions
from grader.engine.reference import ReferenceRuns
from grader.errors import MachineError, retry_once
from grader.sandbox.channel import backstop
from grader.sandbox.children import Children
from grader.sandbox.faults import ENDS_THE_PROCESS, Fault
from grader.sandbox.student_code import StudentCode
from grader.submission import Submission

_SPARE_SECONDS = 5


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    uses: set[FileUse]


class _NewGrants(Exception):
    """The check was refused a file before its grants were known, and has to start again."""


class CheckRunner:
    """If the process is `shared_by` several checks, each finds it as those before have left it.

    That holds even if their outcomes were kept, or a check is tried again: they are run anew.
    """

    def __init__(
        self,
        setting: LoadedExercise,
        reference_runs: ReferenceRuns,
        submission: Submission,
        options: RunOptions,
        shared_by: int,
    ) -> None:
        self._setting, self._reference_runs = setting, reference_runs
        self._submission, self._rehearsal = submission, options.rehearsal
        self._judge: RubricJudge | None = None if options.rehearsal else setting.judge
        self._student_code = student_code_of(setting.exercise, submission, options.limits)
        self.children = Children(setting.sandbox.children, self._student_code, shared_by)
        self._reference = setting.shared_reference(shared_by) if shared_by else None
        self._checkers = CheckerPool(setting.sandbox)  # those that have met this submission
        self._is_shared = bool(shared_by)
        self._history: list[tuple[Check, frozenset[str], Outcome]] = []  # of the shared process
        self._is_in_step = True  # it has been through its history, and through nothing else

    def inspect(self) -> Outcome:
        if self._submission is NO_SUBMISSION:
            return Outcome("passed")
        self._setting.warm_up()
        context = self._setting.context(self._submission, self.children)
        return retry_once(
            lambda: inspect(context, self.children), lambda found: found.maybe_machine_fault
        )

    def run(self, check: Check, abandoned: frozenset[str]) -> Attempt:
        attempts = 0

        def attempt() -> Attempt:
            nonlocal attempts
            if attempts:
                self._checkers.close()  # the trouble may have come while a suite was collected
            attempts += 1
            self._catch_up()
            self._is_in_step = False
            return self._run_once(check, abandoned)

        def is_suspect(result: Attempt) -> bool:
            return result.outcome.maybe_machine_fault and abandoned.isdisjoint(
                result.outcome.called
            )

        result = retry_once(partial(_with_grants, attempt), is_suspect)
        self._is_in_step = True
        self._add_to_history(check, abandoned, result.outcome)
        return result

    def pass_over(self, check: Check, abandoned: frozenset[str], outcome: Outcome) -> None:
        """For a check whose outcome is known already."""
        self._is_in_step = False
        self._add_to_history(check, abandoned, outcome)

    def shrink(self, check: Check, failure: Outcome) -> Attempt:
        """In a process of its own, so that no later check can tell whether it was done."""
        children = self._other_children(self._student_code) if self._is_shared else self.children

        def attempt() -> Attempt:
            tools, calls = self._tools(check, children, frozenset())
            with suppress(Fault):
                return Attempt(KINDS[check.kind].shrink(check, failure, tools), calls.uses)
            return Attempt(failure, calls.uses)

        return retry_once(
            partial(_with_grants, attempt), lambda result: result.outcome.maybe_machine_fault
        )

    def trace(self, check: Check, failure: Outcome) -> Attempt:
        """Run a failed check again, line by line. No check may run after this."""
        self.close()  # a suite that is loaded already would not trace
        children = self._other_children(traced_program(self._student_code, failure))

        def attempt() -> Attempt:
            tools, calls = self._tools(check, children, frozenset())
            with suppress(Fault, MachineError):
                again = KINDS[check.kind].run(check, tools)
                return Attempt(with_findings(failure, again), calls.uses)
            return Attempt(failure, calls.uses)

        with closing(children):
            return _with_grants(attempt)

    def _other_children(self, student_code: StudentCode) -> Children:
        children = Children(self._setting.sandbox.children, student_code)
        children.loader = self.children.loader
        return children

    def close(self) -> None:
        self._checkers.close()
        self.children.close()
        if self._reference:
            self._reference.close()

    def _run_once(self, check: Check, abandoned: frozenset[str]) -> Attempt:
        children = None if self._submission is NO_SUBMISSION else self.children
        tools, calls = self._tools(check, children, abandoned)
        try:
            outcome = KINDS[check.kind].run(check, tools)
        except Fault as fault:  # the checker itself ran out of time
            outcome = Outcome(
                fault.verdict,
                fault.message,
                signature=fault.verdict,
                maybe_machine_fault=fault.maybe_machine_fault,
                maybe_check_fault=True,
            )
        if self._is_shared and not self.children.has_waiting:
            self._checkers.close()  # what they loaded lived in the process that has ended
        return Attempt(outcome, calls.uses | self._reference_runs.known_grants(check))

    def _tools(
        self, check: Check, children: Children | None, abandoned: frozenset[str]
    ) -> tuple[CheckTools, CheckerCalls]:
        setting, reference_runs = self._setting, self._reference_runs

        def on_refusal(_: list[FileUse]) -> None:
            if reference_runs.learn_grants(check):
                raise _NewGrants

        if check.runs_authors_code:
            setting.warm_up()
        allowed_files = None if self._rehearsal else reference_runs.known_grants(check)
        is_own = self._rehearsal or KINDS[check.kind].loads_submission
        context = setting.context(self._submission, children, abandoned, self._reference)
        calls = CheckerCalls(
            pool=self._checkers if is_own else setting.checkers,
            source=Source(check.kind, check.hidden, allowed_files),
            context=context,
            seconds=backstop(self._student_code.check_seconds) + _SPARE_SECONDS,
            on_refusal=on_refusal,
        )
        return CheckTools(context, calls, self._judge, setting.sandbox.children), calls

    def _add_to_history(self, check: Check, abandoned: frozenset[str], outcome: Outcome) -> None:
        if self._is_shared and KINDS[check.kind].judges_code:
            self._history.append((check, abandoned, outcome))
            if outcome.verdict in ENDS_THE_PROCESS:
                self._history, self._is_in_step = [], False

    def _catch_up(self) -> None:
        if self._is_in_step or not self._is_shared:
            return
        self.close()
        for check, abandoned, before in self._history:
            if (
                self._run_once(check, abandoned).outcome.maybe_machine_fault
                and not before.maybe_machine_fault
            ):
                raise MachineError(f'On this machine, "{check.name}" could not be run again.')


def _with_grants(attempt: Callable[[], Attempt]) -> Attempt:
    while True:  # each check's grants are news only once
        with suppress(_NewGrants):
            return attempt()
