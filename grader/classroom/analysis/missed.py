"""Work that passes every case and fails a property, and the commands that make a case of it."""

import ast
from contextlib import suppress

from grader.checks.cases.commands import command_for
from grader.checks.outcome import LiteralCall
from grader.checks.registry import kind_named
from grader.exercise import Exercise
from grader.report import CheckResult, Report


def is_missed_by_cases(report: Report) -> bool:
    """Return whether only a general check, such as a property, shows that the code is wrong."""
    kinds = [kind_named(check.kind) for check in report.checks if check.failed]
    return any(kind.is_general for kind in kinds) and not any(
        kind.has_fixed_inputs for kind in kinds
    )


def add_case_commands(exercise: Exercise, report: Report) -> list[str]:
    """Return the `grade add-case` commands that would make the cases catch this work.

    There is one for the call that fails, or several where a property fails on calls taken together.
    """
    if not is_missed_by_cases(report):
        return []
    general = [check for check in report.checks if kind_named(check.kind).is_general]
    found = [calls for check in general if (calls := _calls_to_blame(check))]
    calls = min(found, key=_size, default=[])
    commands = [command_for(exercise, call) for call in calls]
    return commands if all(commands) else []


def _size(calls: list[LiteralCall]) -> tuple[int, int]:
    return len(calls), sum(len(call.args + call.kwargs) for call in calls)


def _calls_to_blame(check: CheckResult) -> list[LiteralCall]:
    """Return the calls that may have made a check fail.

    A call that raised is wrong, but an assertion doesn't say which of the calls before it is.
    """
    if not (check.detail and check.detail.example):
        return []
    texts = dict.fromkeys(step.call for step in check.detail.steps)
    if check.verdict != "failed" or len(texts) < 2:
        return [check.detail.example]
    with suppress(ValueError, SyntaxError, TypeError):
        return [_literal_call(text) for text in texts]
    return []


def _literal_call(text: str) -> LiteralCall:
    """Parse the text of a call. Raise ValueError or SyntaxError if a case can't make it."""
    call = ast.parse(text, mode="eval").body
    if not isinstance(call, ast.Call):
        raise ValueError(text)
    args = [ast.literal_eval(argument) for argument in call.args]
    kwargs = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    literal = LiteralCall(ast.unparse(call.func), repr(args), repr(kwargs))
    literal.arguments()  # the repr of an infinite number is no literal
    return literal
