"""Running the first failures again: for a smaller example, and line by line for a clue or a trace.

Each rerun has processes of its own, since a shared child has met the hidden checks by now.
"""

import dataclasses
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.kind import CheckTools
from grader.checks.outcome import Outcome
from grader.checks.registry import kind_named
from grader.engine.open_submission import OpenSubmission
from grader.engine.processes import Attempt, FreshProcesses
from grader.engine.rehearsal import with_allowed_files
from grader.engine.reporting import check_results
from grader.engine.rules import Results, constant_functions
from grader.engine.scoring import Scores
from grader.errors import MachineError
from grader.exercise.copies import is_self_study
from grader.report.failures import DETAILED, first_failures
from grader.sandbox.faults import Fault
from grader.sandbox.student_code import StudentCode

_STUCK_SECONDS = 1.0  # for a call that has run out of time once already


def shrink_failures(opened: OpenSubmission, scores: Scores, hidden_too: bool) -> Results:
    """Return the results, with the failures that will be shown told by smaller examples."""
    results = list(scores.results)
    for place, (check, outcome) in enumerate(scores.results):
        if not kind_named(check.kind).can_shrink(check, outcome):
            continue
        before = scores.before_rules[:place]
        is_among_first = sum(earlier.failed for _, earlier in before) < DETAILED
        if check.hidden:
            is_shown = hidden_too or (is_among_first and _is_self_study(opened))
        else:
            is_shown = is_among_first
        if is_shown and not constant_functions(before):
            shrink = partial(_shrink, opened, check, outcome)
            key = opened.key("shrunk", check, outcome)
            results[place] = check, opened.recall_or_make(key, shrink)
    return results


def trace_failures(
    opened: OpenSubmission, results: Results, keeps_trace: bool, hidden_too: bool
) -> Results:
    """Return the results, with what running the first failures line by line has shown."""
    results = list(results)
    for place in _worth_tracing(results, keeps_trace, hidden_too or _is_self_study(opened)):
        check, outcome = results[place]
        trace = partial(_trace, opened, check, outcome, keeps_trace)
        key = opened.key("traced", check, outcome, keeps_trace)
        results[place] = check, opened.recall_or_make(key, trace)
    return results


def _is_self_study(opened: OpenSubmission) -> bool:
    return is_self_study(opened.loaded.exercise.root)


def _shrink(opened: OpenSubmission, check: Check, failure: Outcome) -> Attempt:
    def work(check: Check, tools: CheckTools) -> Outcome:
        with suppress(Fault):
            return kind_named(check.kind).shrink(check, failure, tools)
        return failure

    with FreshProcesses.beside(opened.processes) as own:
        return with_allowed_files(opened.loaded, own, partial(own.run, check, work=work))


def _trace(opened: OpenSubmission, check: Check, failure: Outcome, keeps_trace: bool) -> Attempt:
    def work(check: Check, tools: CheckTools) -> Outcome:
        with suppress(Fault, MachineError):
            return _with_findings(failure, kind_named(check.kind).run(check, tools), keeps_trace)
        return failure

    traced = _traced_code(opened.processes.children.student_code, failure)
    with FreshProcesses.beside(opened.processes, traced) as own:
        run = partial(own.attempt, check, frozenset(), work)
        return with_allowed_files(opened.loaded, own, run)


def _worth_tracing(results: Results, is_asked_for: bool, shows_hidden: bool) -> list[int]:
    """Return the places of the failures that a terminal shows, where a trace may tell something."""
    allowed = [at for at, (check, _) in enumerate(results) if shows_hidden or not check.hidden]
    rows = check_results([results[place] for place in allowed])
    place_of = {id(row): place for row, place in zip(rows, allowed, strict=True)}
    shown = [place_of[id(failure.check)] for failure in first_failures(rows, DETAILED)]
    if is_asked_for:
        return shown[:1]
    return [place for place in shown if _may_hold_a_clue(results[place][1])]


def _may_hold_a_clue(outcome: Outcome) -> bool:
    if outcome.detail is None or outcome.detail.clue:
        return False
    is_wrong_value = outcome.verdict == "failed" and outcome.detail.actual is not None
    return is_wrong_value or outcome.verdict == "timeout"


def _traced_code(student_code: StudentCode, failure: Outcome) -> StudentCode:
    traced = dataclasses.replace(student_code, is_traced=True)
    if failure.verdict != "timeout":
        return traced
    seconds = min(student_code.seconds, _STUCK_SECONDS)
    return dataclasses.replace(traced, seconds=seconds, check_seconds=3 * seconds)


def _with_findings(failure: Outcome, again: Outcome, keeps_trace: bool) -> Outcome:
    """Add to a failure what its traced run found. A run that went differently adds nothing."""
    detail, found = failure.detail, again.detail
    went_alike = (failure.verdict, failure.signature) == (again.verdict, again.signature)
    if not (detail and found and went_alike):
        return failure
    detail = replace(detail, trace=found.trace if keeps_trace else None)
    if detail.steps == found.steps:  # they differ if the failure has been shrunk
        detail = replace(detail, traceback=found.traceback, values=found.values, clue=found.clue)
    return replace(failure, detail=detail)
