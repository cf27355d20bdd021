"""Every kind of check, in the order in which they run.

A kind's code is imported only where an exercise shows a sign of it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name

from grader.checks import Check
from grader.checks.kind import CheckKind
from grader.exercise import Exercise, SubjectEntry


@dataclass(frozen=True)
class Registration:
    """Where a kind of check is defined, and the signs by which an exercise shows that it has it."""

    home: str  # such as `package.module:Class`
    files: tuple[str, ...] = ()  # patterns, for either folder of checks
    setting: str | None = None  # a key of exercise.yaml
    case_key: str | None = None  # the key that marks its items in cases.yaml

    def is_used_by(self, exercise: Exercise) -> bool:
        if self.setting and getattr(exercise.settings, self.setting):
            return True
        if any(case.key == self.case_key for case in exercise.subject_cases):
            return True
        folders = exercise.folder, exercise.hidden_folder
        return any(any(folder.glob(pattern)) for folder in folders for pattern in self.files)


_SUITES = "test_*.py", "*_test.py", "tests/**/*.py"

# By the name that reports give the kind.
KINDS = {
    "case": Registration(
        "grader.checks.cases.kind:Cases", files=("cases.yaml",), case_key="variable"
    ),
    "program": Registration("grader.checks.programs.kind:Programs", case_key="run"),
    "doctest": Registration(
        "grader.checks.doctests.kind:Doctests", setting="doctests", case_key="doctest"
    ),
    "property": Registration("grader.checks.properties.kind:Properties", files=("properties.py",)),
    "rubric": Registration("grader.checks.properties.kind:RubricItems", files=("rubric.py",)),
    "test": Registration("grader.checks.suites.kind:Suites", files=_SUITES),
    "gradescope_test": Registration(
        "grader.checks.suites.gradescope.kind:HiddenOnGradescope", files=_SUITES
    ),
    "rule": Registration("grader.checks.rules.kind:Rules", setting="forbid", case_key="rule"),
    "student_test": Registration(
        "grader.checks.student_tests.kind:StudentTests", setting="student_tests"
    ),
    "quiz": Registration("grader.checks.quiz.kind:Quiz", setting="quiz"),
}


def kind_named(name: str) -> CheckKind:
    """Return the kind of check with this name, importing it if need be."""
    return _load(KINDS[name].home)


def kinds_in(exercise: Exercise) -> list[CheckKind]:
    """Return the kinds of check that the exercise shows a sign of, in the order of their turns."""
    return [kind_named(name) for name, entry in KINDS.items() if entry.is_used_by(exercise)]


def entry_type_for(keys: Collection[str]) -> tuple[str, type[SubjectEntry]] | None:
    """Return the key that marks an item of cases.yaml, and its type. A plain call has neither."""
    for name, entry in reversed(KINDS.items()):
        if entry.case_key and entry.case_key in keys and (found := kind_named(name).entry_type):
            return entry.case_key, found
    return None


def turn_of(check: Check) -> tuple[bool, int]:
    """Return a key that sorts checks as they run: the visible ones first, and then by kind."""
    return check.hidden, list(KINDS).index(check.kind)


@cache
def _load(home: str) -> CheckKind:
    kind: CheckKind = resolve_name(home)()
    return kind
