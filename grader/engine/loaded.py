"""What every run of one exercise has in common."""

from collections.abc import Collection

from grader.checks import Check
from grader.checks.context import CheckContext, RubricJudge, student_code_of
from grader.checks.registry import KINDS
from grader.engine.cache import Cache
from grader.engine.checker.pool import NO_SUBMISSION, CheckerPool
from grader.engine.fingerprint import Fingerprint
from grader.exercise import Definitions, Exercise
from grader.exercise.modules import reference_definitions
from grader.exercise.parameters import definitions_in
from grader.sandbox.children import Children
from grader.sandbox.launchers import Sandbox
from grader.submission import Submission
from grader.submission.reading import read_submission


class LoadedExercise:
    def __init__(
        self, exercise: Exercise, sandbox: Sandbox, cache: Cache, judge: RubricJudge | None
    ) -> None:
        self.exercise, self.sandbox, self.cache, self.judge = exercise, sandbox, cache, judge
        self.checkers = CheckerPool(sandbox)  # those that outlive a submission
        self._is_warm = False
        self.reference: Submission | None = None
        self._reference_children = None
        if exercise.reference:
            self.reference = read_submission(exercise, exercise.reference)
            student_code = student_code_of(exercise, self.reference)
            self._reference_children = Children(sandbox.children, student_code)
        self._definitions = _definitions(exercise)
        launcher = sandbox.children
        surroundings = launcher.platform, launcher.protections, judge and judge.key
        self.fingerprint = Fingerprint(
            exercise,
            surroundings,
            solution=(self.reference and self.reference.key, self._definitions),
        )

    def runs_once(self, submission: Submission) -> bool:
        """Whether it is a notebook that is not to be run again just to explain a failure."""
        return self.exercise.shares_process and submission.is_notebook

    def shared_reference(self, checks: int) -> Children | None:
        """One process for so many checks, if the reference runs once. Close it afterwards."""
        if not (self.reference and self.runs_once(self.reference)):
            return None
        return Children(
            self.sandbox.children, student_code_of(self.exercise, self.reference), checks
        )

    def context(
        self,
        submission: Submission,
        children: Children | None,
        abandoned: Collection[str] = (),
        reference: Children | None = None,
    ) -> CheckContext:
        return CheckContext(
            exercise=self.exercise,
            submission=submission,
            student_code=children.student_code
            if children
            else student_code_of(self.exercise, submission),
            children=children,
            reference=reference or self._reference_children,
            abandoned=abandoned,
            definitions=self._definitions,
        )

    def context_without_student(self, reference: Children | None = None) -> CheckContext:
        """The reference takes the student's place, if there is one."""
        return self.context(self.reference or NO_SUBMISSION, reference or self._reference_children)

    def check_key(self, check: Check) -> str:
        """Changes with whatever in the exercise is known to bear on the check's outcome."""
        authors_code = check.runs_authors_code and self.fingerprint.authors_code(check.hidden)
        return self.fingerprint.key(check.kind, check.hidden, check.content, authors_code)

    def warm_up(self) -> None:
        if not self._is_warm:
            self._is_warm = True
            warm_up(self.exercise, self.sandbox)


def warm_up(exercise: Exercise, sandbox: Sandbox) -> None:
    """Have the processes that grading will need start in the background."""
    kinds = [k for k in KINDS.values() if k.files(exercise, False) or k.files(exercise, True)]
    if libraries := [library for kind in kinds for library in kind.libraries]:
        sandbox.checkers.warm_up(libraries)
    sandbox.children.warm_up()


def _definitions(exercise: Exercise) -> Definitions | None:
    """Not the stub's, which in place are the student's, unless an old copy has nothing better."""
    if exercise.reference:
        return reference_definitions(exercise)
    if exercise.release:
        return exercise.release.definitions or definitions_in(exercise.starter)
    return None
