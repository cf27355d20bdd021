"""Which failures have one cause. Wrong values that merely look alike prove nothing."""

from grader.checks.cases import RETURNED_NONE
from grader.checks.outcome import Detail, Outcome
from grader.engine.rules import Results
from grader.sandbox.faults import ENDS_THE_PROCESS
from grader.storage import digest


def causes(results: Results) -> dict[str, str]:
    """A hash of the cause, by the id of each failed check whose cause is known."""
    # Elsewhere None may be the right thing to return, so only a visible case can blame it.
    lacking_return = {
        check.function
        for check, outcome in results
        if outcome.message == RETURNED_NONE and not check.hidden
    }
    found = {}
    for check, outcome in results:
        function = check.function or _only_function(outcome)
        if outcome.message == RETURNED_NONE or (function in lacking_return and _got_none(outcome)):
            found[check.id] = digest("None", function)
        elif cause := _what_stopped_it(outcome):
            found[check.id] = digest(outcome.verdict, cause)
    return found


def _only_function(outcome: Outcome) -> str | None:
    return outcome.called[0] if len(outcome.called) == 1 else None


def _got_none(outcome: Outcome) -> bool:
    """Whether a property or a test failed after calls that all returned None."""
    steps = (outcome.detail or Detail()).steps
    return bool(steps) and all(step.returned == "None" for step in steps)


def _what_stopped_it(outcome: Outcome) -> tuple[object, ...] | None:
    detail = outcome.detail
    if outcome.verdict in ("passed", "pending", "skipped"):
        return None
    if detail is None:
        return (outcome.message,)
    if outcome.verdict == "error" and detail.traceback:
        # The signature has the exception's type. Its text often changes with the input.
        return outcome.signature, detail.traceback[-1].place
    if outcome.verdict == "error":
        return (outcome.message,)
    if outcome.verdict in ENDS_THE_PROCESS:
        return outcome.message, outcome.stuck_in or outcome.called
    return None
