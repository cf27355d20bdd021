"""Which failures are run again line by line, and what is kept of that. No verdict changes."""

import dataclasses

from msgspec.structs import replace

from grader.checks.outcome import Outcome
from grader.engine.check_results import check_results
from grader.engine.rules import Results
from grader.report.failures import DETAILED, first_few
from grader.sandbox.student_code import StudentCode

_STUCK_SECONDS = 1.0  # for a call that has run out of time once already


def worth_tracing(results: Results, is_asked_for: bool, shows_hidden: bool) -> list[int]:
    """The places of those that a terminal shows, if a trace is asked for or may hold a clue."""
    allowed = [at for at, (check, _) in enumerate(results) if shows_hidden or not check.hidden]
    rows = check_results([results[place] for place in allowed])
    place_of = {id(row): place for row, place in zip(rows, allowed, strict=True)}
    shown = [place_of[id(failure.check)] for failure in first_few(rows, DETAILED)]
    if is_asked_for:
        return shown[:1]
    return [place for place in shown if _may_hold_a_clue(results[place][1])]


def _may_hold_a_clue(outcome: Outcome) -> bool:
    if outcome.detail is None or outcome.detail.clue:
        return False
    is_wrong_value = outcome.verdict == "failed" and outcome.detail.actual is not None
    return is_wrong_value or outcome.verdict == "timeout"


def traced_program(student_code: StudentCode, failure: Outcome) -> StudentCode:
    traced = dataclasses.replace(student_code, is_traced=True)
    if failure.verdict != "timeout":
        return traced
    seconds = min(student_code.seconds, _STUCK_SECONDS)
    return dataclasses.replace(traced, seconds=seconds, check_seconds=3 * seconds)


def with_findings(failure: Outcome, again: Outcome) -> Outcome:
    """Nothing is taken from a run that went differently."""
    detail, found = failure.detail, again.detail
    went_alike = (failure.verdict, failure.signature) == (again.verdict, again.signature)
    if not (detail and found and went_alike):
        return failure
    detail = replace(detail, trace=found.trace)
    if detail.steps == found.steps:  # they differ if the failure has been shrunk
        detail = replace(detail, traceback=found.traceback, values=found.values, clue=found.clue)
    return replace(failure, detail=detail)


def without_trace(outcome: Outcome) -> Outcome:
    return replace(outcome, detail=outcome.detail and replace(outcome.detail, trace=None))
