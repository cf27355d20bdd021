"""A suite's tests as checks."""

from collections.abc import Iterator
from functools import partial

from grader.checks.authors_code import AuthorsCode
from grader.checks.model import Check, CheckContext, Options, Outcome
from grader.checks.suites.process import Listed, SuiteProcess
from grader.errors import ExerciseError
from grader.storage import cached, digest


def suite_checks(
    blank: CheckContext, hidden: bool, authors: AuthorsCode, context: str
) -> Iterator[Check]:
    """`blank` holds no submission, and the reference if there is one."""

    def survey() -> list[Listed]:
        bench = blank.reference or blank
        with SuiteProcess(bench, hidden, authors, absent=not blank.reference) as process:
            return process.survey()

    for test in cached(digest("tests", hidden, authors.key, context), list[Listed], survey):
        run = partial(_run, test, hidden, authors)
        key = digest(test.id, hidden, authors.key)
        yield Check(test.name, "test", hidden, key, run, Options(test.points, test.hint))


def _run(test: Listed, hidden: bool, authors: AuthorsCode, bench: CheckContext) -> Outcome:
    if (key := ("suite", hidden)) not in bench.shared:
        bench.shared[key] = bench.cleanup.enter_context(SuiteProcess(bench, hidden, authors))
    process: SuiteProcess = bench.shared[key]
    outcome, refusal = process.run(test.id, bench.abandoned)
    # Where the reference passes, whatever could not cross was the student's doing.
    flaw = test.flaw or (None if bench.reference else refusal)
    if flaw and outcome.verdict not in ("passed", "skipped") and not bench.verifying:
        raise ExerciseError(f"{test.id} can't be graded: {flaw}\nRun `grade verify` for more.")
    return outcome
