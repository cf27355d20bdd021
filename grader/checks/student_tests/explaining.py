"""What a student is told when their tests don't pass on an implementation that they should."""

import builtins
import re

from grader.checks.evidence import lacks_in
from grader.checks.outcome import Detail, Frame, Outcome, Verdict
from grader.checks.student_tests.trial import FailedTest, TestRun
from grader.text import decode_utf8, printable

_NAMES = "Tests can use only the names that the task gives, and none that starts with `_`."
_WHAT_RUNS = (
    "The code under test runs in another process. So a test can use only the public names that the "
    "task gives, can't subclass or pickle its objects, and can patch only `input`, `print`, "
    "`open`, `random`, `time` and the environment. It gets no plugin, conftest.py or new process."
)
_CLUES = {
    "AttributeError": _NAMES,
    "ImportError": _NAMES,
    "CannotCross": _WHAT_RUNS,
}


def why_not_passed(trial: TestRun, file: str, source: bytes, is_own_code: bool) -> Outcome | None:
    """Return the outcome of tests that should have passed and did not, or None if they did."""
    subject = "your own code" if is_own_code else "a right answer"
    summary = trial.summary
    if fault := trial.fault:
        message = f"While your tests ran on {subject}: {fault.message}"
        if trial.relay.fault and not is_own_code:
            message = f"Your tests ask for more than {subject} can do within the limits."
        return Outcome(
            fault.verdict,
            printable(message),
            signature="fault",
            maybe_machine_fault=fault.maybe_machine_fault,
        )
    if failure := summary.failure:
        # What the tests say could quote the reference's answers, which are the instructor's.
        may_quote = is_own_code or not trial.relay.has_told_something
        return _failure(failure, file, source, subject, may_quote)
    if not summary.is_complete:
        return Outcome("error", "Your tests ended pytest early.", signature="ended")
    if summary.passed:
        return None
    if summary.set_aside:
        message = f"No test in {file} can be run here. {_WHAT_RUNS}"
    elif summary.skipped:
        message = f"Every test in {file} is skipped, or is expected to fail."
    else:
        message = f"{file} has no tests. A test is a function whose name starts with `test`."
    return Outcome("failed", message, signature="no tests")


def passed_with(trial: TestRun, source: bytes) -> Outcome:
    """Return the outcome of tests that have passed. It names those that were set aside."""
    if not trial.summary.set_aside:
        return Outcome("passed")
    # Only names from the file, since the tests could write the reference's answers into one.
    words = dict.fromkeys(re.findall(r"\w+", decode_utf8(source, "replace")))
    names = ", ".join(word for word in words if word in trial.summary.set_aside) or "one of them"
    return Outcome("passed", printable(f"Left out of your tests: {names}. {_WHAT_RUNS}", 1000))


def _failure(
    failure: FailedTest, file: str, source: bytes, subject: str, may_quote: bool
) -> Outcome:
    text = decode_utf8(source, "replace")
    lines = re.split(r"\r\n|\r|\n", text)
    frames = []
    if 0 < failure.line <= len(lines):
        code = printable(lines[failure.line - 1].strip(), 200)
        frames = [Frame(f"{file}, line {failure.line}", code)]
    if not failure.name:
        message = f"pytest could not load {file}."
    elif failure.name in re.findall(r"\w+", text):
        message = f"Your test {failure.name} fails on {subject}."
    else:
        message = f"One of your tests fails on {subject}."
    if may_quote:
        message += f" {failure.exception}: {failure.message}".removesuffix(": ")
    elif failure.exception != "AssertionError" and hasattr(builtins, failure.exception):
        message += f" It raised {failure.exception}."
    detail = Detail(traceback=frames, clue=_CLUES.get(failure.exception))
    verdict: Verdict = "failed" if failure.name else "error"
    lacks = lacks_in(failure.exception, failure.message, folder=None)
    return Outcome(verdict, printable(message, 1000), detail, signature=verdict, lacks=lacks)
