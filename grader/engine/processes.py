"""Where a submission's checks run: in a fresh child each, or in one child that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.checks import Check
from grader.checks.kind import CheckTools
from grader.checks.outcome import Outcome
from grader.checks.registry import kind_named, turn_of
from grader.engine.cache import Inspection, Record
from grader.engine.checker import CheckerCalls, Checkers, CheckerSource
from grader.engine.collecting import all_checks
from grader.engine.fingerprint import FileUse
from grader.engine.inspection import inspect
from grader.engine.loaded import LoadedExercise
from grader.errors import GradeError, MachineError, retry_once
from grader.sandbox.channel import backstop
from grader.sandbox.children import Children, Spare
from grader.sandbox.faults import ENDS_THE_PROCESS, Fault
from grader.sandbox.student_code import StudentCode
from grader.submission import NO_SUBMISSION, Submission

_SPARE_SECONDS = 5  # that a checker gets beyond its child's time

Work = Callable[[Check, CheckTools], Outcome]


@dataclass(frozen=True)
class Attempt:
    """One try at a check. With an `error`, it broke off, and the outcome means nothing."""

    outcome: Outcome
    uses: set[FileUse] = field(default_factory=set)
    refused: list[Check] = field(default_factory=list)  # those that were refused a file on the way
    error: GradeError | None = None

    def is_worth_retrying(self, abandoned: frozenset[str]) -> bool:
        """Return whether the machine may be why it went as it did."""
        if self.error:
            return isinstance(self.error, MachineError)
        return self.outcome.maybe_machine_fault and abandoned.isdisjoint(self.outcome.called)


def _run_check(check: Check, tools: CheckTools) -> Outcome:
    try:
        return kind_named(check.kind).run(check, tools)
    except Fault as fault:  # the checker itself ran out of time
        return Outcome(
            fault.verdict,
            fault.message,
            signature=fault.verdict,
            maybe_machine_fault=fault.maybe_machine_fault,
            maybe_check_fault=True,
        )


class FreshProcesses:
    """Runs each check in a child that is as good as new, so that no check depends on another.

    In a rehearsal no student takes part, so a checker may use any file.
    """

    # A hash of all that earlier checks may have left behind. None once that can't be known.
    past: str | None = ""

    def __init__(
        self,
        loaded: LoadedExercise,
        submission: Submission,
        student_code: StudentCode,
        is_rehearsal: bool = False,
        lender: "FreshProcesses | None" = None,
    ) -> None:
        self._loaded, self._submission, self._is_rehearsal = loaded, submission, is_rehearsal
        self._lender = lender  # whose spare child and compiled code these use
        self.spare: Spare = lender.spare if lender else Spare()
        self.children = Children(loaded.sandbox.children, student_code, spare=self.spare)
        if lender:
            self.children.loader = lender.children.loader
        self.checkers = Checkers(loaded.sandbox)  # those that have met this submission
        self._lasting_checkers = loaded.checkers
        self._reference: Children | None = None  # by default, a fresh child for each check
        self._refused: list[Check] = []

    @staticmethod
    def beside(other: "FreshProcesses", code: StudentCode | None = None) -> "FreshProcesses":
        """Return processes for the same submission, of which the other's checks see nothing."""
        code = code or other.children.student_code
        return FreshProcesses(other._loaded, other._submission, code, lender=other)

    @staticmethod
    def apart_from(other: "FreshProcesses") -> "FreshProcesses":
        """Return processes for the same submission that another thread can use meanwhile."""
        loaded = other._loaded
        fresh = FreshProcesses(loaded, other._submission, other.children.student_code)
        fresh.children.loader = other.children.loader
        fresh._lasting_checkers, fresh._reference = loaded.second_checkers, loaded.own_reference()
        return fresh

    def __enter__(self) -> "FreshProcesses":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def checks_needed_for(self, wanted: Sequence[Check]) -> Sequence[Check]:
        """Return the checks that have to run for these to get their true outcomes."""
        return wanted

    def inspect(self) -> Inspection:
        """Load the submission once, with no input."""
        if self._submission is NO_SUBMISSION:
            return Inspection(Outcome("passed"), [])
        self._loaded.warm_up()
        context = self._loaded.context(self._submission, self.children)
        return retry_once(
            lambda: inspect(context, self.children), lambda found: found.outcome.maybe_machine_fault
        )

    def run(
        self, check: Check, abandoned: frozenset[str] = frozenset(), work: Work = _run_check
    ) -> Attempt:
        """Run a check, and a second time if the machine may have spoilt the first."""
        attempt = self.attempt(check, abandoned, work)
        if attempt.is_worth_retrying(abandoned):
            self.checkers.close()  # the trouble may have come while a suite was collected
            attempt = self.attempt(check, abandoned, work)
        return attempt

    def attempt(self, check: Check, abandoned: frozenset[str], work: Work = _run_check) -> Attempt:
        """Do some work on a check once. An error is returned in the Attempt, and not raised."""
        self._refused = []
        try:
            self._get_ready()
            outcome, uses = self._do(check, abandoned, work)
        except GradeError as error:
            return Attempt(Outcome("error"), refused=self._refused, error=error)
        return Attempt(outcome, uses, self._refused)

    def add_to_past(
        self, check: Check, abandoned: frozenset[str], key: str | None, record: Record
    ) -> None:
        """Note that a check has had its turn, whether it ran or its outcome was reused."""

    def close(self) -> None:
        """End every process. A later check starts new ones."""
        self.checkers.close()
        self.children.close()
        if not self._lender:
            self.spare.close()

    def _get_ready(self) -> None:
        """Bring the child to the state in which the next check should find it."""

    def _give_data(self, hidden: bool) -> None:
        if (exercise := self._loaded.exercise).hidden_inputs:
            self.children.give_data(exercise.data_for(hidden))

    def _do(
        self, check: Check, abandoned: frozenset[str], work: Work
    ) -> tuple[Outcome, set[FileUse]]:
        loaded = self._loaded
        if check.runs_authors_code:
            loaded.warm_up()
        self._give_data(check.hidden)
        self.children.is_for_hidden = check.hidden
        children = None if self._submission is NO_SUBMISSION else self.children
        context = loaded.context(self._submission, children, abandoned, self._reference)
        allowed = loaded.allowed_files.get(check.id, frozenset())
        needs_own_checker = self._is_rehearsal or kind_named(check.kind).loads_submission
        calls = CheckerCalls(
            checkers=self.checkers if needs_own_checker else self._lasting_checkers,
            source=CheckerSource(check.kind, check.hidden, None if self._is_rehearsal else allowed),
            context=context,
            seconds=backstop(self.children.student_code.check_seconds) + _SPARE_SECONDS,
        )
        judge = None if self._is_rehearsal else loaded.judge
        try:
            outcome = work(check, CheckTools(context, calls, judge, loaded.sandbox.children))
        finally:
            self._give_data(hidden=False)
            if calls.was_refused:
                self._refused.append(check)
        return outcome, calls.uses | allowed


class _Turn(NamedTuple):
    check: Check
    abandoned: frozenset[str]
    outcome: Outcome


class SharedProcess(FreshProcesses):
    """Runs every check in one child, for `process: submission`.

    Each check finds the child as those before it have left it. So where their outcomes were reused,
    or a check is tried again, the earlier checks are first run anew.
    """

    def __init__(
        self,
        loaded: LoadedExercise,
        submission: Submission,
        student_code: StudentCode,
        is_rehearsal: bool = False,
    ) -> None:
        super().__init__(loaded, submission, student_code, is_rehearsal)
        turns = len(all_checks(loaded)) + 1  # the last is for probes, or for a case being added
        self.children = Children(loaded.sandbox.children, student_code, shared_by=turns)
        self._reference = loaded.shared_reference(turns)
        self._history: list[_Turn] = []  # the checks that the child should have been through
        self._turns_taken: int | None = 0  # those that it has been through. None once it has ended

    def checks_needed_for(self, wanted: Sequence[Check]) -> Sequence[Check]:
        """Return these checks and all that come before them."""
        checks = all_checks(self._loaded)
        places = {check.id: place for place, check in enumerate(checks)}
        match wanted:
            case [new] if new.id not in places:  # a case that is about to be added
                return [*(check for check in checks if turn_of(check) <= turn_of(new)), new]
        return checks[: max((places[check.id] + 1 for check in wanted), default=0)]

    def add_to_past(
        self, check: Check, abandoned: frozenset[str], key: str | None, record: Record
    ) -> None:
        if key is None or record.outcome.maybe_machine_fault:
            self.past = None
        else:
            self.past = self._loaded.fingerprint.key(key, record.dependencies)
        self._history.append(_Turn(check, abandoned, record.outcome))
        if record.outcome.verdict in ENDS_THE_PROCESS:
            self._history, self._turns_taken = [], None

    def close(self) -> None:
        super().close()
        if self._reference:
            self._reference.close()

    def _get_ready(self) -> None:
        if self._turns_taken != len(self._history):
            self._turns_taken = None
            self.close()
            for check, abandoned, before in self._history:
                again, _ = self._do(check, abandoned, _run_check)
                if again.maybe_machine_fault and not before.maybe_machine_fault:
                    raise MachineError(f'On this machine, "{check.name}" could not be run again.')
        self._turns_taken = len(self._history) + 1

    def _do(
        self, check: Check, abandoned: frozenset[str], work: Work
    ) -> tuple[Outcome, set[FileUse]]:
        done = super()._do(check, abandoned, work)
        if not self.children.has_waiting:
            self.checkers.close()  # what they loaded lived in the child that has ended
        return done


def open_processes(
    loaded: LoadedExercise,
    submission: Submission,
    student_code: StudentCode,
    is_rehearsal: bool = False,
) -> FreshProcesses:
    """Return the sort of processes that the exercise's `process` setting asks for."""
    is_shared = loaded.exercise.shares_process and submission is not NO_SUBMISSION
    sort = SharedProcess if is_shared else FreshProcesses
    return sort(loaded, submission, student_code, is_rehearsal)
