"""What every grading of one exercise has in common."""

from collections.abc import Collection

from grader.checks import Check
from grader.checks.context import CheckContext, RubricJudge, student_code_of
from grader.checks.registry import kind_named, kinds_in
from grader.engine.cache import Cache
from grader.engine.checker import Checkers
from grader.engine.fingerprint import FileUse, Fingerprint
from grader.exercise import Definitions, Exercise
from grader.exercise.modules import reference_definitions
from grader.exercise.parameters import definitions_in
from grader.sandbox.children import Children, Spare
from grader.sandbox.launchers import Sandbox
from grader.submission import NO_SUBMISSION, Submission
from grader.submission.reading import read_submission


class LoadedExercise:
    """An exercise with its reference, its sandbox and what has been learnt about its checks."""

    def __init__(
        self, exercise: Exercise, sandbox: Sandbox, cache: Cache, judge: RubricJudge | None
    ) -> None:
        self.exercise, self.sandbox, self.cache, self.judge = exercise, sandbox, cache, judge
        self.checkers = Checkers(sandbox)  # those that outlive a submission
        self.second_checkers = Checkers(sandbox)  # the same, for checks that run ahead
        self.collected: list[Check] | None = None  # see `collecting`
        self.allowed_files: dict[str, frozenset[FileUse]] = {}  # by check id; see `rehearsal`
        self._is_warm = False
        self.reference: Submission | None = None
        if exercise.reference:
            self.reference = read_submission(exercise, exercise.reference)
        self._spare = Spare()
        self._reference_children = self.own_reference(self._spare)
        self._definitions = _definitions(exercise)
        launcher = sandbox.children
        surroundings = launcher.platform, launcher.protections, judge and judge.key
        self.fingerprint = Fingerprint(
            exercise,
            surroundings,
            solution=(self.reference and self.reference.key, self._definitions),
        )

    def runs_once(self, submission: Submission) -> bool:
        """Return whether this is a notebook that is too slow to run again just to explain it."""
        return self.exercise.shares_process and submission.is_notebook

    def is_for_reference(self, check: Check) -> bool:
        """Return whether the reference should pass a check. It need not have tests of its own."""
        tests = self.exercise.settings.student_tests
        has_no_tests = tests and self.reference and self.reference.lacks(tests)
        return kind_named(check.kind).judges_code or not has_no_tests

    def own_reference(self, spare: Spare | None = None) -> Children | None:
        """Return a new supply of the reference's children, with one for each check."""
        if not self.reference:
            return None
        student_code = student_code_of(self.exercise, self.reference)
        children = Children(self.sandbox.children, student_code, spare=spare)
        children.give_data(self.exercise.data_for(hidden=True))
        return children

    def shared_reference(self, checks: int) -> Children | None:
        """Return one child for so many checks, if the reference runs once. Close it afterwards."""
        if not (self.reference and self.runs_once(self.reference)):
            return None
        student_code = student_code_of(self.exercise, self.reference)
        return Children(self.sandbox.children, student_code, shared_by=checks)

    def context(
        self,
        submission: Submission,
        children: Children | None,
        abandoned: Collection[str] = (),
        reference: Children | None = None,
    ) -> CheckContext:
        """Return what a check is given, to run on this submission in these children."""
        code = children.student_code if children else student_code_of(self.exercise, submission)
        return CheckContext(
            exercise=self.exercise,
            submission=submission,
            student_code=code,
            children=children,
            reference=reference or self._reference_children,
            abandoned=abandoned,
            definitions=self._definitions,
        )

    def context_without_student(self, reference: Children | None = None) -> CheckContext:
        """Return a context in which the reference, if there is one, takes the student's place."""
        return self.context(self.reference or NO_SUBMISSION, reference or self._reference_children)

    def check_key(self, check: Check) -> str:
        """Return a hash of all in the exercise that is known to bear on the check's outcome."""
        authors_code = check.runs_authors_code and self.fingerprint.authors_code(check.hidden)
        return self.fingerprint.key(check.kind, check.hidden, check.content, authors_code)

    def close(self) -> None:
        """End the processes that outlive a submission."""
        self.checkers.close()
        self.second_checkers.close()
        self._spare.close()

    def warm_up(self) -> None:
        """Have the processes that grading will need start in the background."""
        if self._is_warm:
            return
        self._is_warm = True
        if modules := [module for kind in kinds_in(self.exercise) for module in kind.libraries]:
            self.sandbox.checkers.warm_up(modules)
        self.sandbox.children.warm_up()


def _definitions(exercise: Exercise) -> Definitions | None:
    """Return the functions and classes that a right answer defines, if that is known.

    The reference is preferred, because students edit the stub. Old copies fall back on the stub.
    """
    if exercise.reference:
        return reference_definitions(exercise)
    if exercise.release:
        return exercise.release.definitions or definitions_in(exercise.starter)
    return None
