"""Cases: one call or one variable, and what it should give."""

from grader.checks.cases.judging import CHANGED_ARGUMENT, RETURNED_NONE
from grader.checks.cases.kind import Cases, case_check

__all__ = ["CHANGED_ARGUMENT", "RETURNED_NONE", "Cases", "case_check"]
