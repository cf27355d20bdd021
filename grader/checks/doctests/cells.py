"""Examples that are a test cell of nbgrader: they pass unless one raises.

As there, a number that the cell ends in is the points that it has earned.
"""

import ast
import math
import re
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from grader.checks import evidence
from grader.checks.context import CheckContext
from grader.checks.doctests.entry import Example
from grader.checks.outcome import Outcome
from grader.sandbox.operations.doctests import Shown
from grader.sandbox.session import Session
from grader.storage import digest

_FAILED = "<this assertion failed>"
_LABEL = "the cell's value"
_SHOWN_VALUE = re.compile(rf"\({_LABEL!r}, (.{{1,100}})\)\n\Z")


@dataclass(frozen=True)
class TestCell:
    """Which cell of the notebook a check is, and what it is worth."""

    id: str
    points: float

    @staticmethod
    def passes(example: Example, shown: Shown) -> bool:
        return shown.exception is None

    def outcome(self, context: CheckContext, session: Session, last: Shown) -> Outcome:
        """Return the outcome of the cell, once none of its examples has raised."""
        passed, earned = evidence.passed(session), _number_in(last.output)
        if earned is None or not self.points or math.isclose(earned, self.points):
            return passed
        message = f"This test gave {earned:g} of its {self.points:g} points."
        printed = _SHOWN_VALUE.sub("", last.output)
        failure = evidence.failure(
            context, session, "failed", message, f"{earned:g}", steps=[], printed=printed
        )
        if earned < self.points:
            return structs.replace(failure, share=earned / self.points)
        refusal = f"{message} If that number is no score, end its line with `;`."
        return structs.replace(failure, message=refusal, refusal=refusal, maybe_check_fault=True)


def showing_its_value(example: Example) -> Example:
    """Return a cell's last example, changed so that its value can be told from what it prints."""
    match example.statements:
        case [ast.Expr(value)] if not example.source.rstrip().endswith(";"):
            labelled = ast.Tuple([ast.Constant(_LABEL), value], ast.Load())
            return replace(example, source=ast.unparse(labelled) + "\n")
    return example


def showing_its_sides(example: Example) -> Example:
    """Return an `assert`, changed so that it prints what it compared before it fails."""
    match example.statements:
        case [ast.Assert(ast.Compare(left, [ast.Eq()], [right]), message)]:
            test = f"(__left__ := ({ast.unparse(left)})) == (__right__ := ({ast.unparse(right)}))"
            is_result_first = any(isinstance(node, ast.Name) for node in ast.walk(left))
            sides = ["__left__", "__right__"] if is_result_first else ["__right__", "__left__"]
        case [ast.Assert(condition, message)]:
            test, sides = ast.unparse(condition), []
        case _:
            return example
    shown = "".join(f"{{{side}!r}}\\0" for side in sides)
    failing = ast.unparse(ast.Assert(ast.Constant(False), message))
    return replace(example, source=f"if not ({test}): print(f'{_FAILED}{shown}'); {failing}\n")


def failed_assertion(context: CheckContext, session: Session, shown: Shown) -> Outcome | None:
    """Return the outcome, if `showing_its_sides` made the example and its own `assert` failed."""
    printed, is_failed, rest = shown.output.rpartition(_FAILED)
    name, _, message = (shown.exception or "").strip().partition(": ")
    if not is_failed or name != "AssertionError":
        return None
    from grader.checks.doctests.explaining import marked

    *sides, _ = rest.split("\0")
    values: dict[str, Any] = {}
    if len(sides) == 2:
        actual, expected = (evidence.steady(session, side) for side in sides)
        values = {"actual": marked(actual, expected), "expected": marked(expected, actual)}
    return evidence.failure(
        context,
        session,
        "failed",
        message or "This assertion fails.",
        digest(evidence.steady(session, rest)),
        steps=[],
        printed=printed,
        **values,
    )


def _number_in(output: str) -> float | None:
    """Return the cell's value, if nbgrader would take it for a score."""
    from grader.checks.doctests.judging import as_in_numpy_1

    found = _SHOWN_VALUE.search(output)
    try:
        number = float(as_in_numpy_1(found[1])) if found else math.nan
    except ValueError:
        return None
    return number if number >= 0 else None
