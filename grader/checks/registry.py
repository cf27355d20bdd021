"""Every kind of check, in the order in which they run."""

from grader.checks.cases import Cases
from grader.checks.kinds import CheckKind
from grader.checks.properties.kinds import Properties, RubricItems
from grader.checks.quiz import Quiz
from grader.checks.suites.kind import Suites

KINDS: dict[str, CheckKind] = {
    kind.name: kind for kind in (Cases(), Properties(), RubricItems(), Suites(), Quiz())
}
