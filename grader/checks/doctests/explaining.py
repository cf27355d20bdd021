"""The outcome of a doctest that failed: the examples up to that one, and what differs."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from itertools import product, zip_longest
from typing import Any

from msgspec.structs import replace

from grader.checks import evidence
from grader.checks.clues.in_values import clue_in_values
from grader.checks.context import CheckContext
from grader.checks.doctests.entry import Example
from grader.checks.doctests.judging import as_written, exception_name, is_literal
from grader.checks.outcome import Outcome, Step
from grader.sandbox.operations.doctests import Shown
from grader.sandbox.session import Session
from grader.storage import digest
from grader.text import count, printable, shared_length
from grader.values.compare import difference
from grader.values.show import Marked
from grader.values.texts import text_problem

_NOTHING = "(nothing)"
_CONTEXT = 600  # characters on each side of the first difference
_MAX_LITERAL = 200  # characters. A longer text of the student's could crash Python's parser


def wrong_output(
    context: CheckContext, session: Session, example: Example, shown: Shown
) -> Outcome:
    """Return the outcome of an example that showed the wrong output or exception text."""
    printed = "" if shown.exception is None else shown.output
    want = example.exception or example.want
    got = evidence.steady(session, shown.exception or as_written(shown.output))
    if example.exception is None and shown.exception:  # from a comparison that was held back
        message, clue = f"This example raised {exception_name(shown.exception)}.", None
    elif example.exception is None:
        message, clue = _how_it_differs(example, got), _clue(want, got)
    else:
        message, clue = _how_the_exception_differs(example.exception, shown), None
    outcome = evidence.failure(
        context, session, "failed", message, digest(got), steps=[], printed=printed, clue=clue
    )
    assert outcome.detail
    detail = replace(outcome.detail, expected=marked(want, got), actual=marked(got, want))
    return replace(outcome, detail=detail)


def with_examples(outcome: Outcome, reached: Sequence[Example]) -> Outcome:
    """Add the examples to a failure. `reached` ends in the one that failed."""
    if not (outcome.detail and reached):
        return outcome
    *earlier, failing = reached
    transcript = "".join(f"{example.typed}\n{example.want}" for example in earlier)
    call, detail = printable(failing.typed), outcome.detail
    want = failing.exception or failing.want
    detail = replace(
        detail,
        setup=printable(transcript.rstrip("\n")) or None,
        steps=[Step(call)],
        expected=detail.expected or (marked(want, want) if want else None),
        trace=detail.trace and replace(detail.trace, call=call),
    )
    # An exception's signature stays as it is: one line that raises is one cause, in any example.
    is_wrong_output = outcome.verdict == "failed"
    signature = digest(len(earlier), outcome.signature) if is_wrong_output else outcome.signature
    return replace(outcome, detail=detail, signature=signature)


def _how_the_exception_differs(wanted: str, shown: Shown) -> str:
    name = exception_name(wanted)
    if shown.exception is None:
        return f"This example should raise {name}, but it raised nothing."
    return f"This example raised {name} as it should, but the text must match too."


def _how_it_differs(example: Example, got: str) -> str:
    if not got:
        return "This example showed nothing, as None does. Is a `return` or a `print` missing?"
    if not example.want:
        return "This example should show nothing. Is there a `print` or a `return` too many?"
    if not is_literal(example):
        return "What this example showed doesn't fit what is expected."
    wanted, given = example.want.split("\n")[:-1], got.split("\n")[:-1]
    for number, (ours, theirs) in enumerate(zip_longest(wanted, given), 1):
        if ours is None or theirs is None:
            return f"This example should show {count(len(wanted), 'line')}, not {len(given)}."
        if ours != theirs:
            where = f"Line {number} of the output" if len(wanted) > 1 else "The output"
            if ours.split() == theirs.split() or not (ours + theirs).isascii():  # hard to see
                return f"{where} is not right: {text_problem(ours, theirs)}."
            return f"{where} is not right."
    return "The output is not right."


def _clue(want: str, got: str) -> str | None:
    """Return a likely cause, but only where the rest is right, so that mending it is enough."""
    if not (want and got):
        return None
    if got == f"{want}None\n":
        return "All is right but the last `None`. Do you print the result of a call that has none?"
    if got.endswith(f"\n{want}"):
        return "The end is right. Everything that is printed counts: is an extra `print` left in?"
    if want == f"{got[:-1]!r}\n":
        return "The quotes mean that this text should be returned, and not printed."
    if got == f"{want[:-1]!r}\n":
        return "Text that is returned is shown in quotes. Print it, or return another type."
    if len(want) <= _MAX_LITERAL and len(got) <= _MAX_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return _clue_in_literals(want, got)
    return None


def _clue_in_literals(want: str, got: str) -> str | None:
    """Compare two outputs as values, but mind that here `2.0` is no right way to write `2`."""
    expected, actual = ast.literal_eval(want), ast.literal_eval(got)
    wanted, given = _numbers_in(want), _numbers_in(got)
    respelt = [
        (ours, theirs)
        for ours, theirs in product(wanted - given, given - wanted)
        if difference(ast.literal_eval(ours), ast.literal_eval(theirs)) is None
    ]
    if not respelt:
        return clue_in_values(expected, actual, None, False)
    ours, theirs = min(respelt)
    if repr(_as_written_in(expected, actual)) == repr(expected) and theirs == f"{ours}.0":
        return f"{theirs} is a float, but the int {ours} is expected. `/` always gives a float."
    return None


def _numbers_in(literal: str) -> set[str]:
    values = (node.value for node in ast.walk(ast.parse(literal)) if isinstance(node, ast.Constant))
    return {repr(value) for value in values if isinstance(value, int | float)}


def _as_written_in(expected: Any, actual: Any) -> Any:
    """Return the actual value with an int for each float that stands where that int is expected."""
    if isinstance(actual, list | tuple) and type(expected) is type(actual):
        paired = map(_as_written_in, expected, actual)
        return type(actual)([*paired, *actual[len(expected) :]])
    is_respelt = type(expected) is int and type(actual) is float and expected == actual
    return expected if is_respelt else actual


def marked(text: str, other: str) -> Marked:
    """Mark the rest of the line from where the two texts part. That place is never cut out."""
    if not text:
        return Marked(_NOTHING)
    text, other = text.removesuffix("\n"), other.removesuffix("\n")
    at = 0 if text == other else shared_length(text, other)
    end = at if text == other else (text + "\n").index("\n", min(at + 1, len(text)))
    before = text[:at] if at <= _CONTEXT else "…" + text[at - _CONTEXT : at]
    parts = before, text[at:end], text[end:]
    return Marked(*(printable(part, _CONTEXT + 1) for part in parts))
