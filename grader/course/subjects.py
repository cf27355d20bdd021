"""Cases whose subject is not a call. Each subject has its own entry, and its own kind of check."""

from grader.course.examples import DoctestEntry
from grader.course.exercise import SubjectEntry
from grader.course.runs import RunEntry
from grader.course.variables import VariableEntry

# By the key in cases.yaml that marks such a case.
SUBJECTS: dict[str, type[SubjectEntry]] = {
    "doctest": DoctestEntry,
    "run": RunEntry,
    "variable": VariableEntry,
}
