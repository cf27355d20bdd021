"""Learning which files a check may use, by running it with no student.

A student can hand a check any path. So beyond its exercise's folders, a check may use only the
files that it uses on the reference or, where there is none, on a placeholder.
"""

from collections.abc import Callable, Iterator, Sequence

from grader.checks import Check
from grader.checks.context import student_code_of
from grader.checks.registry import kind_named
from grader.engine.cache import Record
from grader.engine.fingerprint import Dependencies
from grader.engine.loaded import LoadedExercise
from grader.engine.processes import Attempt, FreshProcesses, open_processes
from grader.errors import MachineError
from grader.submission import NO_SUBMISSION


def with_allowed_files(
    loaded: LoadedExercise, processes: FreshProcesses, run: Callable[[], Attempt]
) -> Attempt:
    """Run a check, and again if it was refused a file that it turns out to be allowed.

    Few checks use such files, so they are looked up only after a refusal, and once for each check.
    Raises the error, if any, of the attempt that counts.
    """
    attempt = run()
    while [check for check in attempt.refused if _learn_allowed_files(loaded, check)]:
        processes.checkers.close()
        attempt = run()
    if attempt.error:
        raise attempt.error
    return attempt


def rehearse(loaded: LoadedExercise, checks: Sequence[Check]) -> Iterator[Attempt]:
    """Run checks with no student and with every file allowed, and yield each attempt in turn."""
    solution = loaded.reference or NO_SUBMISSION
    student_code = student_code_of(loaded.exercise, solution)
    with open_processes(loaded, solution, student_code, is_rehearsal=True) as processes:
        inspection = processes.inspect()
        processes.children.loader.skip(inspection.skipped_statements)
        for check in processes.checks_needed_for(checks):
            if not kind_named(check.kind).judges_code:
                continue
            if inspection.outcome.failed and not check.is_written_work:
                yield Attempt(inspection.outcome)
                continue
            attempt = processes.run(check)
            if attempt.error:
                raise attempt.error
            processes.add_to_past(check, frozenset(), None, Record(attempt.outcome, []))
            yield attempt


def unfinished_reference(check: Check) -> MachineError:
    """Return the error for a check on which the machine may have stopped the reference."""
    return MachineError(f'On this machine, the reference did not finish "{check.name}".')


def _learn_allowed_files(loaded: LoadedExercise, check: Check) -> bool:
    """Look up the files that a check may use. Return whether it now has any that it had not."""
    if check.id in loaded.allowed_files:
        return False
    fingerprint = loaded.fingerprint
    key = fingerprint.key("files", loaded.check_key(check))
    found = loaded.cache.recall(key, Dependencies)
    if found is None or not fingerprint.still_hold(found):
        attempts = list(rehearse(loaded, [check]))
        if attempts[-1].outcome.maybe_machine_fault:
            raise unfinished_reference(check)
        found = fingerprint.dependencies({use for attempt in attempts for use in attempt.uses})
        loaded.cache.keep(key, found)
    loaded.allowed_files[check.id] = frozenset(use for use, _ in found)
    return bool(found)
