"""Running a property's body on one example after another, and deciding whose fault a failure is."""

import random
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from grader.checks import evidence, options_of
from grader.checks.authors.assertions import explain
from grader.checks.authors.code import AuthorsCode
from grader.checks.authors.figures import Figures
from grader.checks.authors.placeholder import Placeholder, RehearsalOver
from grader.checks.authors.returned import Role, Unmet, judge_returned, refuse_return_to_hypothesis
from grader.checks.authors.unchanged_data import asserted_unchanged, held_unchanged
from grader.checks.cases.judging import CHANGED_ARGUMENT
from grader.checks.context import CheckContext
from grader.checks.outcome import Outcome
from grader.checks.programs.entry import bare_command
from grader.checks.properties.exhibits import find_answer
from grader.checks.properties.files import DeclaredFiles, NotHandedIn
from grader.checks.properties.program import RunnableProgram
from grader.checks.properties.solution import Solution, replaced, start_example
from grader.errors import GradeError, MachineError

Drawn = dict[str, Any]


class Rejected(Exception):
    """The body's `assume` turned this example down."""


@dataclass(frozen=True)
class Property:
    """One of the author's functions, as it was found in the file."""

    file: str
    place: str
    test: Any
    body: Callable[..., Any]  # the test without its @given
    draws: bool
    fixtures: list[str]
    is_rubric: bool

    @property
    def takes_reference(self) -> bool:
        return "reference" in self.fixtures or "reference_program" in self.fixtures


class PropertyRun(ExitStack):
    """One student process, and the smallest failure seen in it."""

    def __init__(self, context: CheckContext, authors: AuthorsCode, found: Property) -> None:
        super().__init__()
        self._context, self._authors, self._property = context, authors, found
        self.session = self.enter_context(context.session(True, (found.file,)))
        placeholder = None if context.children else Placeholder()
        authors.students.connect(self.session, placeholder=placeholder)
        self._modules = {"solution": Solution(self.session)}
        bare = bare_command(context.exercise)
        programs = {"program": RunnableProgram(self.session, self._modules["solution"], bare)}
        self._reference = None
        if found.takes_reference:
            self._reference = self.enter_context(context.reference_session(True, (found.file,)))
            reference = self._modules["reference"] = Solution(self._reference)
            programs["reference_program"] = RunnableProgram(self._reference, reference, bare)
        supplied: dict[str, Any] = {**self._modules, **programs, "files": DeclaredFiles(context)}
        supplied["answer"] = partial(find_answer, context)
        supplied["figures"] = Figures(context, self.session)
        self._fixtures = {name: supplied[name] for name in found.fixtures}
        self._guarded = asserted_unchanged(found.body)
        self._accepted = 0
        random.seed(0)
        self._smallest_size = sys.maxsize
        self.smallest_failure: Outcome | None = None
        self.result: Any = None  # what the body last returned
        self.missing_file: str | None = None  # says which file the body asked for in vain

    def attempt(self, drawn: Drawn) -> bool:
        """Run the body on one example, and return whether it passes."""
        if self._context.children is None:
            return self._rehearse(drawn)
        for module in self._modules.values():
            start_example(module)
        session, requests = self.session, self._requests()
        try:
            session.catch_up()
            with held_unchanged(session, self._guarded):
                self.result = self._property.body(**self._fixtures, **drawn)
            session.raise_if_ended()
            if session.changed_argument and self._context.exercise.settings.keep_arguments:
                session.changed_argument = False
                raise AssertionError(CHANGED_ARGUMENT)
            self._judge_result()
        except GradeError:
            raise
        except BaseException as error:
            if type(error).__module__ == "hypothesis.errors" and not session.fault:
                if type(error).__name__ == "UnsatisfiedAssumption":
                    raise Rejected from None
                if not isinstance(error, Exception):
                    raise  # how Hypothesis ends an example that draws too much
            reads_work = "files" in self._fixtures or "answer" in self._fixtures
            met_solution = (
                self._requests() > requests or reads_work or bool(self._context.files_read)
            )
            self._note(self._explain(error, met_solution))
            return False
        self._accepted += 1
        return True

    def outcome(self) -> Outcome:
        """Return the smallest failure so far, or else a pass if any example could be tried."""
        if self.smallest_failure:
            return self.smallest_failure
        if self._accepted:
            return evidence.passed(self.session)
        message = "With your code, no example could be tried."
        failure = evidence.failure(self._context, self.session, "failed", message)
        return replace(failure, maybe_check_fault=True)

    def _judge_result(self) -> None:
        found = self._property
        if not options_of(found.test).criterion:  # with one, the result is the work to be marked
            takes_share = found.is_rubric and not found.draws
            role: Role = "rubric" if takes_share else "property"
            judge_returned(self.result, found.body, found.place, role)

    def _requests(self) -> int:
        return self.session.requests + (self._reference.requests if self._reference else 0)

    def _rehearse(self, drawn: Drawn) -> bool:
        """Run the body on a placeholder, only to learn which files it uses."""
        anything = Placeholder().anything
        # What `pytest.raises` and `pytest.skip` raise is no Exception.
        outcomes = sys.modules.get("_pytest.outcomes")
        with suppress(Exception, RehearsalOver, getattr(outcomes, "OutcomeException", Exception)):
            self._property.body(**dict.fromkeys(self._fixtures, anything), **drawn)
        return True

    def _note(self, outcome: Outcome) -> None:
        size = sum(map(evidence.call_size, self.session.calls))
        is_a_fault = self.session.fault is not None
        if size <= self._smallest_size and not (is_a_fault and self.smallest_failure):
            self.smallest_failure, self._smallest_size = outcome, size

    def _explain(self, error: BaseException, met_solution: bool) -> Outcome:
        context, session, reference = self._context, self.session, self._reference
        if reference:
            reference.raise_if_broken()
            if reference.fault and reference.fault.maybe_machine_fault:
                raise MachineError(f"The reference of {context.exercise.name} gave no answer.")
        setup = replaced(self._modules["solution"])
        # A call that raises or never ends is the last one. Those before it may be right.
        last = session.calls[-1] if session.calls and not setup else None
        about = {"setup": setup, "example": last and evidence.literal_call(context, last)}
        if outcome := evidence.students_error(context, session, error, **about):
            return outcome
        refuse_return_to_hypothesis(error, self._property.place)
        if not (met_solution or isinstance(error, Unmet)):
            raise self._authors.blame(error) from error
        return self._checks_own_failure(error, about)

    def _checks_own_failure(self, error: BaseException, about: dict[str, Any]) -> Outcome:
        frame, said = self._authors.last_frame(error), evidence.text_of(error)
        is_verdict = isinstance(error, AssertionError) or not isinstance(error, Exception)
        if is_verdict:
            message = said or "This doesn't hold for your code."
        elif isinstance(error, NotHandedIn):
            message = self.missing_file = error.message
        else:
            message = f"The check could not use what you gave it: {type(error).__name__}: {said}"
        if isinstance(error, Unmet):
            about |= {"signature": f"share {error.share}", "assertion": error.code}
            about |= {} if error.share is None else {"steps": []}  # the last calls may be right
        elif self._property.is_rubric:
            # An item fails for many reasons, and its message is written for the student.
            about = {"signature": f"line {frame and frame.lineno}", "steps": []}
        else:
            about["assertion"] = frame and explain(frame, error)
            about["clue"] = evidence.clue_in_unused_result(self.session)
        maybe_machine_fault = evidence.ran_out_of_room(self.session, error)
        outcome = evidence.failure(
            self._context,
            self.session,
            "failed",
            message,
            maybe_machine_fault=maybe_machine_fault,
            **about,
        )
        refusal = outcome.refusal or evidence.refused_file(self.session, error)
        outcome = replace(outcome, maybe_check_fault=refusal is not None, refusal=refusal)
        return error.applied_to(outcome) if isinstance(error, Unmet) else outcome
