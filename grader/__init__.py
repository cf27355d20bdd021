"""An autograder for Python exercises.

The names are imported on first use: the sandbox's interpreter imports this package too, and must
stay small and free of everything else.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.checks import check
    from grader.checks.properties.agreeing import assert_agrees, choice_matters, order_matters
    from grader.errors import ExerciseError, GradeError, GraderError, UsageError
    from grader.local import grade
    from grader.report import Report

__all__ = ["ExerciseError", "GradeError", "GraderError", "Report", "UsageError", "check", "grade"]
__all__ += ["assert_agrees", "choice_matters", "order_matters"]

_HOMES = {"check": "checks", "grade": "local", "Report": "report"}
_HOMES |= dict.fromkeys(
    ["assert_agrees", "choice_matters", "order_matters"], "checks.properties.agreeing"
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES.get(name, 'errors')}"), name)
