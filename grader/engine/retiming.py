"""Running checks again under another time limit, to learn what a timeout means.

These runs have processes of their own, and no verdict of theirs goes into a report.
"""

import dataclasses
from functools import partial

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.checks.registry import kind_named
from grader.engine.cache import Inspection
from grader.engine.collecting import all_checks
from grader.engine.open_submission import OpenSubmission
from grader.engine.processes import Attempt, FreshProcesses
from grader.engine.rehearsal import with_allowed_files
from grader.engine.rules import Results
from grader.sandbox.faults import ENDS_THE_PROCESS
from grader.sandbox.launchers import WASM
from grader.sandbox.student_code import StudentCode

_LEAST_SHARE = 0.1  # of the time limit
_LONGER = 16  # times WebAssembly's usual 4. Searching a long text was measured to need 49
_MOST_RETRIES = 3
_SPEED = "speed: this code ran out of time there, and may finish in ordinary Python"
_REMARKS = {
    WASM: "It ran in WebAssembly, where it was given extra time.",
    "browser": "Some code is much slower in a browser, so it may pass in a terminal.",
}


def finishes_later(opened: OpenSubmission, function: str, after: Check) -> bool:
    """Return whether a function that has only timed out so far gets through a later check.

    The nth later check gets 1/n of the time, so that an endless loop costs little.
    """
    if opened.inspection.outcome.failed:
        return False
    checks = all_checks(opened.loaded)
    ids = [check.id for check in checks]
    later = checks[ids.index(after.id) + 1 :] if after.id in ids else []
    candidates = [
        check
        for check in later
        if check.function in (None, function)
        and kind_named(check.kind).judges_code
        and not check.is_written_work
    ]
    for number, check in enumerate(candidates, 1):
        outcome = _run(opened, check, max(1 / number, _LEAST_SHARE))
        if function in outcome.called and outcome.verdict not in ENDS_THE_PROCESS:
            return True
    return False


def allow_for_webassembly(opened: OpenSubmission, results: Results) -> Results:
    """Return the results, with each timeout saying that WebAssembly may have had a part in it.

    Where a class's scores are at stake, a doubtful one counts as a missing feature, so there is no
    score. More time can't be made to count: it would also pass code that is too slow anywhere.
    """
    protections = opened.loaded.sandbox.children.protections
    # A sleep, which the machine may have caused, takes no longer there than anywhere else.
    timed_out = [
        c for c, out in results if out.verdict == "timeout" and not out.maybe_machine_fault
    ]
    if WASM in protections and _may_only_be_slow(opened, timed_out):
        opened.note_missing(_SPEED)
    remarks = [remark for layer, remark in _REMARKS.items() if layer in protections]

    def remarked(outcome: Outcome) -> Outcome:
        return replace(outcome, message=" ".join([outcome.message, *remarks]))

    return [(check, remarked(out) if out.verdict == "timeout" else out) for check, out in results]


def _may_only_be_slow(opened: OpenSubmission, timed_out: list[Check]) -> bool:
    if _stalls(opened.inspection):
        with FreshProcesses(opened.loaded, opened.submission, _retimed(opened, _LONGER)) as own:
            if _stalls(own.inspect()) < _stalls(opened.inspection):
                return True
    if opened.inspection.outcome.failed:
        return False
    if len(timed_out) > _MOST_RETRIES:
        return True
    return any(_run(opened, check, _LONGER).verdict not in ENDS_THE_PROCESS for check in timed_out)


def _stalls(inspection: Inspection) -> int:
    """Return how often loading the file ran out of time."""
    causes = [statement.cause for statement in inspection.skipped_statements]
    return causes.count("loops") + (inspection.outcome.verdict == "timeout")


def _run(opened: OpenSubmission, check: Check, share: float) -> Outcome:
    def attempt() -> Attempt:
        with FreshProcesses.beside(opened.processes, _retimed(opened, share)) as own:
            return with_allowed_files(opened.loaded, own, partial(own.run, check))

    return opened.recall_or_make(opened.key("retimed", check, share), attempt)


def _retimed(opened: OpenSubmission, share: float) -> StudentCode:
    code = opened.processes.children.student_code
    return dataclasses.replace(
        code,
        seconds=code.seconds * share,
        check_seconds=code.check_seconds * share,
        cell_seconds=code.cell_seconds and code.cell_seconds * share,
    )
