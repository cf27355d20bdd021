"""Every kind of check, in the order in which they run."""

from grader.checks.cases import Cases
from grader.checks.doctests.kind import Doctests
from grader.checks.kind import CheckKind
from grader.checks.programs.kind import Programs
from grader.checks.properties.kind import Properties, RubricItems
from grader.checks.quiz.kind import Quiz
from grader.checks.student_tests.kind import StudentTests
from grader.checks.suites.kind import Suites

_KINDS = [
    Cases(),
    Programs(),
    Doctests(),
    Properties(),
    RubricItems(),
    Suites(),
    StudentTests(),
    Quiz(),
]
KINDS: dict[str, CheckKind] = {kind.name: kind for kind in _KINDS}
