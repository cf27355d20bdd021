"""Tracing a failure back to the cell of a notebook that did not run. No verdict changes."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.context import CheckContext
from grader.checks.outcome import Detail, Outcome
from grader.sandbox.loading import SkippedStatement
from grader.sandbox.protocol import Compiled, Loaded
from grader.text import printable

_MOST_NAMES = 1000
_MISSING = re.compile(r"doesn't define [`']?(\w+)|name '(\w+)' is not defined")
# Not an attribute, a keyword argument or a text.
_VARIABLE = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])([^\W\d]\w*)\b(?!=[^=])""")
_LEFT_OUT = {
    "loops": "took too long",
    "sleeps": "took too long",
    "asks": "kept asking for input",
    "memory": "ran out of memory",
    "crashed": "ended the process",
}


class FailedCells(NamedTuple):
    """What a notebook's failed statements have led to."""

    cell_by_name: dict[str, str]  # by name: the failure that it depends on, as "cell 3, which ..."
    sequels: set[int]  # the lines that failed only for lack of such a name


def failed_cells(
    context: CheckContext,
    compiled: Compiled,
    loaded: Loaded,
    skipped_statements: list[SkippedStatement],
) -> FailedCells:
    """Follow the names from each statement that failed to those that were made from them."""
    submission = context.submission
    raised = {line: f"{kind}: {message}"[:200] for line, kind, message, _ in loaded.failures}
    endings = {line: f"raised {error.removesuffix(': ')}" for line, error in raised.items()}
    own = [each for each in skipped_statements if each.file == context.student_code.filename]
    endings |= {each.line: _LEFT_OUT[each.cause] for each in own}
    unread = sorted(submission.unread_names, reverse=True)
    cell_by_name, sequels = dict[str, str](), set[int]()
    for line, used, made in [*compiled.name_flow, (len(submission.places) + 1, [], [])]:
        while unread and unread[-1][0] < line:
            at, name = unread.pop()
            cell_by_name[name] = f"cell {submission.cell_at(at)}, which Python can't read"
        lacked = [name for name in _missing(raised.get(line, "")) if name in cell_by_name]
        if lacked:
            sequels.add(line)
        if line in endings and not lacked:
            cause = printable(f"{submission.place(line)}, which {endings[line]}")
        else:
            cause = next(
                (cell_by_name[name] for name in (*lacked, *used) if name in cell_by_name),
                "",
            )
        for name in made:
            cell_by_name.pop(name, None)
        cell_by_name |= dict.fromkeys(made if cause else (), cause)
    return FailedCells(dict(list(cell_by_name.items())[:_MOST_NAMES]), sequels)


def with_failed_cell(check: Check, outcome: Outcome, cell_by_name: dict[str, str]) -> Outcome:
    """Add to a failure's message which cell is behind a name that the check used."""
    if not (cell_by_name and outcome.failed) or outcome.reason == "returned_none":
        return outcome
    detail = outcome.detail or Detail()
    code = " ".join([*(step.call for step in detail.steps[-1:]), detail.assertion or ""])
    names = [*_missing(outcome.message), check.subject, check.function, *_VARIABLE.findall(code)]
    for name in names:
        if name in cell_by_name:
            return replace(
                outcome,
                message=f"{outcome.message}\n`{name}` depends on {cell_by_name[name]}.",
            )
    return outcome


def _missing(message: str) -> list[str]:
    """Return the names that a message calls undefined. It may quote Python or a test."""
    return [first or second for first, second in _MISSING.findall(message)]
