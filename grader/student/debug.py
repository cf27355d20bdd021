"""Opening pdb on a failing case. This is the only place where student code runs unconfined."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from grader.checks.cases.variables import variable_cases
from grader.checks.context import student_code_of
from grader.checks.outcome import Outcome
from grader.checks.programs.entry import RunEntry, bare_command
from grader.checks.programs.kind import Programs
from grader.course import course_root
from grader.engine.explain import VERDICTS_ONLY
from grader.engine.rules import Results
from grader.engine.scoring import ScoreOptions
from grader.errors import UsageError
from grader.exercise import Case, Exercise
from grader.exercise.copies import is_handed_out, is_self_study
from grader.exercise.layout import PROVIDED, instructors_files
from grader.local import open_grader
from grader.report.failures import first_to_mend
from grader.sandbox.faults import ENDS_THE_PROCESS
from grader.sandbox.launchers.native.policy import library_path
from grader.sandbox.launchers.native.processes import PACKAGE, clean_environment
from grader.sandbox.operations.programs import Command
from grader.student import debuggee
from grader.student.debuggee import Call, DebugJob, ProgramRun
from grader.student.only import checks_named
from grader.submission import Submission
from grader.submission.reading import own_file
from grader.values import wire

_NOT_REPEATED = *ENDS_THE_PROCESS, "skipped"
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    f"from {debuggee.__name__} import main; sys.exit(main(*sys.argv[1:3]))"
)
_FOR_PDB = "TERM", "TERMINFO", "NO_COLOR", "HOME", "USERPROFILE"


@dataclass(frozen=True)
class FailingCase:
    """A case that failed, with what the debugger needs to repeat it."""

    case: Case | RunEntry
    outcome: Outcome
    job: DebugJob


def refuse_unless_own_work(exercise: Exercise) -> None:
    """Raise a UsageError unless this is the student's own Python file, in their own copy.

    Someone else's code must never get out of the sandbox this way.
    """
    if reason := _why_not_own_work(exercise):
        raise UsageError(
            "grade debug runs code outside the sandbox, so it is only for your own file in your "
            f"own students' copy. {reason}"
        )
    if own_file(exercise) == exercise.notebook:
        raise UsageError(
            f"grade debug can't open a notebook. `grade {exercise.name}` shows the failing call: "
            "put it in a new cell, with `%%debug` as the first line."
        )


def _why_not_own_work(exercise: Exercise) -> str | None:
    if not is_handed_out(exercise):
        return f"{exercise.name} is not in one: `grade init` and `grade release` make them."
    # A student may hand in their whole copy, which then lies in the instructor's course.
    folder = exercise.folder.resolve()
    for above in folder.parents:
        is_own_root = above == exercise.root.resolve() and is_self_study(above)
        if not is_own_root and (above / "exercises").is_dir() and instructors_files(above):
            return f"This one lies in an instructor's course, {above}."
    if course_root() != exercise.root:
        return f"You are not in the copy that holds {exercise.folder}."
    if own_file(exercise).resolve().parent != folder:
        return f"{own_file(exercise).name} is a link to a file elsewhere."
    return None


def find_failure(
    exercise: Exercise, submission: Submission, only: str | None
) -> FailingCase | None:
    """Return the failing case that a report would explain first, or None if none fails.

    Only in self-study can it be a hidden one.
    """
    with open_grader(exercise) as grader:
        shown = [
            check for check in grader.checks if not check.hidden or is_self_study(exercise.root)
        ]
        cases = [check for check in shown if check.function or check.kind == Programs.name]
        if not cases:
            which = "case that makes a call" if variable_cases(exercise) else "case"
            raise UsageError(
                f"{exercise.name} has no visible {which}, so there is no call to debug."
            )
        chosen = cases if only is None else [c for c in checks_named(shown, only) if c in cases]
        if not chosen:
            raise UsageError(f"grade debug opens only cases. Try: grade {exercise.name} --trace")
        grading = grader.grade(submission, ScoreOptions(checks=cases), VERDICTS_ONLY)
    inspection, rows = grading.scores.inspection, grading.report.checks
    if inspection.outcome.failed:
        reasons = [inspection.outcome.message, *inspection.notes]
        raise UsageError("\n".join(["There is no call to debug yet.", *reasons]))
    first = first_to_mend([row for row, case in zip(rows, cases, strict=True) if case in chosen])
    if first is None:
        return None
    place = next(place for place, row in enumerate(rows) if row is first)
    check, outcome = grading.scores.results[place]
    skipped = inspection.skipped_statements
    start = Command(exercise.stub.name) if check.function else bare_command(exercise)
    job = DebugJob(
        path=str(exercise.folder / start.filename),
        filename=start.filename,
        source=submission.files.get(start.filename, submission.source),
        package=start.module or None,
        is_main_file=start.filename == exercise.stub.name,
        helpers=student_code_of(exercise, submission).helpers,
        left_out=[(each.file, each.line) for each in skipped],
        earlier=_in_one_process(grading.scores.results[:place]) if exercise.shares_process else [],
        call=_call(check.spec) if check.function else None,
        run=None if check.function else _run(check.spec),
    )
    return FailingCase(case=check.spec, outcome=outcome, job=job)


def _in_one_process(results: Results) -> list[Call]:
    """Return the calls that were made since the shared process last started."""
    calls: list[Call] = []
    for check, outcome in results:
        if outcome.verdict in _NOT_REPEATED:
            calls = []
        elif check.function:
            calls.append(_call(check.spec))
    return calls


def _call(case: Case) -> Call:
    args, kwargs = wire.copy([case.args, case.kwargs])
    return case.function, args, kwargs


def _run(entry: RunEntry) -> ProgramRun:
    return entry.run.args, entry.run.typed, entry.run.files


def open_debugger(exercise: Exercise, submission: Submission, job: DebugJob) -> int:
    """Run the job in a new process, among copies of a check's files. Return its exit code."""
    with tempfile.TemporaryDirectory(prefix="grade-debug-") as scratch:
        folder, job_file = Path(scratch, "work"), Path(scratch, ".job")
        student_code_of(exercise, submission).lay_out(str(folder))
        (folder / PROVIDED).write_bytes(exercise.provided)
        job_file.write_bytes(pickle.dumps(job))
        command = [sys.executable, "-B", "-c", _START, str(job_file), str(folder)]
        command += [*library_path(), str(PACKAGE.parent)]
        kept = {name: os.environ[name] for name in _FOR_PDB if name in os.environ}
        environment = clean_environment() | kept
        # Ctrl-C is for pdb, which stops a loop with it. SIG_IGN would be inherited.
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            return subprocess.run(command, cwd=scratch, env=environment, check=False).returncode
        finally:
            signal.signal(signal.SIGINT, handler)
