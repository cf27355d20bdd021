"""Which failures are explained, in which order and with which others, for every renderer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from grader.checks.outcome import DID_NOT_LOAD, IS_FORBIDDEN
from grader.checks.registry import kind_named
from grader.sandbox.faults import UNANSWERED
from grader.text import count

if TYPE_CHECKING:  # a Report draws itself in Jupyter with this module
    from grader.report import CheckResult


DETAILED = 2  # how many failures a terminal explains, at most
_NAMES_WIDTH = 44  # longer names are counted, so that the sentence stays on one line


class Failure(NamedTuple):
    """A check to explain, and the others that have its cause."""

    check: CheckResult
    alike: list[CheckResult]

    @property
    def title(self) -> str:
        """Return the check's name, or how many checks there are."""
        if not self.alike:
            return self.check.name
        return count(1 + len(self.alike), self._noun)

    @property
    def also(self) -> str:
        """Return a sentence on the others, if there are any."""
        if not self.alike:
            return ""
        others = " and ".join(f'"{check.name}"' for check in self.alike)
        if len(self.alike) > 2 or len(others) > _NAMES_WIDTH:
            others = count(len(self.alike), f"more {self._noun}")
        verb = "fails" if len(self.alike) == 1 else "fail"
        return f"{others} {verb} in the same way."

    @property
    def _noun(self) -> str:
        # A redacted check may have this cause too, so the count must not claim to be of all.
        return "check" if any(check.hidden for check in self.alike) else "visible check"


def distinct_failures(checks: Sequence[CheckResult]) -> list[Failure]:
    """Return one failure for each cause, the one to start on first. Redacted checks have none."""
    judged = [check for check in checks if check.failed and check.verdict != "skipped"]
    explained = [check for check in judged if check.message or check.detail]
    by_cause: dict[str | int, list[CheckResult]] = {}
    for number, check in enumerate(sorted(explained, key=_rank)):
        by_cause.setdefault(check.cause or number, []).append(check)
    return [Failure(first, alike) for first, *alike in by_cause.values()]


def first_failures(checks: Sequence[CheckResult], most: int) -> list[Failure]:
    """Return the first failures that have detail and say different things, for a small screen."""
    by_message: dict[str, Failure] = {}
    for failure in distinct_failures(checks):
        if failure.check.detail:
            by_message.setdefault(failure.check.message, failure)
    return list(by_message.values())[:most]


def traced_failures(checks: Sequence[CheckResult]) -> list[Failure]:
    """Return the failures that come with a trace."""
    return [
        each for each in distinct_failures(checks) if each.check.detail and each.check.detail.trace
    ]


def first_to_mend(checks: Sequence[CheckResult]) -> CheckResult | None:
    """Return the check that is shown first: a visible one if any fails, but extra credit last."""
    failed = [check for check in checks if check.failed]
    return min(failed, key=_rank, default=None)


def notes_with_failures(notes: Sequence[str], checks: Sequence[CheckResult]) -> list[str]:
    """Return the notes, with the failures that have no detail, such as a missing function."""
    said = list(notes)
    for failure in distinct_failures(checks):
        if failure.check.detail:
            continue
        message = failure.check.message
        if _stored_reason(failure.check) == "not_loaded":  # it stops the redacted checks too
            redacted = [check for check in checks if check.hidden and not check.message]
            stopped = [check for check in redacted if check.verdict == failure.check.verdict]
            failure = Failure(failure.check, [*failure.alike, *stopped])
        # A note that starts as the message does says the same, and may add a remedy.
        same = [n for n in notes if n in said and n.replace("`", "").startswith(message)]
        if same:
            said[said.index(same[0])] = f"{failure.title}: {same[0]}"
        else:
            said.append(f"{failure.title}: {message}")
    return said


def _rank(check: CheckResult) -> tuple[int, ...]:
    """Return a key that sorts failures as they are shown: cases by the length of their call."""
    # Work that is not begun must not stand in front of the function that is being written.
    is_unwritten = _stored_reason(check) == "not_written"
    is_case = kind_named(check.kind).shows_one_call
    steps = check.detail.steps if check.detail and is_case else []
    size = sum(len(step.call) for step in steps)
    is_skipped = check.verdict == "skipped"
    standing = bool(check.extra_points), check.hidden, is_skipped
    return *standing, check.detail is None, is_unwritten, not is_case, size


def _stored_reason(check: CheckResult) -> Literal["not_loaded", "not_written"] | None:
    """Read from a row's message why it failed.

    This is the one place that does so. A row may come from a stored report, whose format has no
    field for a reason, so these sentences are part of that format.
    """
    message = check.message
    if message in (DID_NOT_LOAD, IS_FORBIDDEN):
        return "not_loaded"
    if message.endswith("NotImplementedError.") or UNANSWERED in message:
        return "not_written"
    return None
