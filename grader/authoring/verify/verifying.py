"""Grading the tests: right answers must pass them, and wrong ones must not."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader.authoring.verify.findings import EXIT_CODES, Findings, Mistake, Score, Verification
from grader.authoring.verify.kinds import cases, doctests, properties, student_tests
from grader.authoring.verify.mutants_file import read_mutants_file
from grader.authoring.verify.mutation import try_mutants
from grader.authoring.verify.plain.agreement import disagreements
from grader.checks import Check
from grader.checks.outcome import Detail
from grader.course import load_exercise
from grader.engine.cache import MemoryCache
from grader.engine.explain import ExplainOptions
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions, Scores
from grader.errors import GradeError, GraderError
from grader.exercise import Limits
from grader.exercise.mistakes import hint_of
from grader.local import open_grader
from grader.report import CheckResult, Report
from grader.report.details import detail_rows
from grader.submission import Submission
from grader.submission.reading import read_submission
from grader.text import count
from grader.workers import Progress, WorkerPool, usable_cores, wait_for, without_setup

_FAILURES_SHOWN = 5
_ROWS_SHOWN = "call", "expected", "actual", "check", "at"
# A broken check is a finding here, and not an error. Diagnosis reuses the mistakes' outcomes.
_AS_FOUND = ScoreOptions(blame_exercise=False, remember=True)
_NO_RERUNS = ExplainOptions(rerun=False)


def verify(
    folders: Sequence[Path], jobs: int | None = None, progress: Progress | None = None
) -> Verification:
    """Verify the exercises in these folders, on up to `jobs` processes."""
    size = min(jobs or len(usable_cores()), len(folders))
    if size == 1:
        exercises = [_examine(folder) for folder in folders]
    else:
        with closing(WorkerPool(without_setup(_examine), size)) as pool:
            # Last first: a course ends in its largest exercise, which should not be left till last.
            work = {folder: pool.submit(folder) for folder in reversed(folders)}
            wait_for(work.values(), progress)
            exercises = [work[folder].result() for folder in folders]
    status = max((found.status for found in exercises), key=EXIT_CODES.__getitem__)
    return Verification(status=status, passed=status == "verified", exercises=exercises)


def _examine(folder: Path) -> Findings:
    """Verify one exercise. If it is broken, that is a finding, so that the others still run."""
    found = Findings(exercise=folder.name)
    try:
        # `verify` believes only what it has seen.
        with open_grader(load_exercise(folder), cache=MemoryCache()) as grader:
            found.checks = len(grader.checks)
            survivors = _try_right_answers(grader, found)
            found.mistakes = list(_mistakes(grader, found))
            found.advice += cases.thin_cover(grader.exercise)
            found.stub = _stub(grader, found)
            found.problems += disagreements(grader, survivors, _AS_FOUND)
    except GradeError as error:
        found.status = "grader_error" if isinstance(error, GraderError) else "exercise_error"
        found.problems += str(error).splitlines()
    else:
        found.status = "failed" if found.problems else "verified"
    return found


def _try_right_answers(grader: Grader, found: Findings) -> dict[str, Submission]:
    """Grade the reference and the accepted answers, and then the mutants. Return the survivors."""
    exercise, cpu_seconds = grader.exercise, None
    found.warnings += [*cases.repeated_inputs(exercise), *cases.stub_misfits(exercise)]
    mutants_file = read_mutants_file(exercise)
    if exercise.reference:
        checks = grader.reference_checks
        found.reference, cpu_seconds = _right_answer(grader, exercise.reference, checks, found)
        found.warnings += student_tests.gaps(grader)
    else:
        wanted = exercise.shown(exercise.solutions_folder / "reference.py")
        found.problems.append(f"There is no reference. Write a right answer in {wanted}.")
    found.warnings += doctests.given_away(grader)
    found.accepted = [
        _right_answer(grader, path, grader.code_checks, found)[0] for path in exercise.accepted
    ]
    if cpu_seconds is not None:
        found.warnings += properties.shared_arguments(grader)
    if not grader.code_checks:
        found.mutants_skipped = "Only the students' tests are graded, by the known mistakes."
    elif mutants_file.skip or cpu_seconds is None:
        found.mutants_skipped = (
            mutants_file.skip or "They need a reference that passes every check."
        )
    else:
        return try_mutants(grader, cpu_seconds, mutants_file, found)
    return {}


def _right_answer(
    grader: Grader, path: Path, checks: list[Check], found: Findings
) -> tuple[Score, float | None]:
    """Grade a right answer, and again with half the limits.

    Returns its score and, if it passes reliably, the CPU time of its slowest check.
    """
    exercise = grader.exercise
    submission, file = read_submission(exercise, path), exercise.shown(path)
    grading = grader.grade(submission, replace(_AS_FOUND, checks=checks), _NO_RERUNS)
    report = grading.revealed
    if path == exercise.reference:
        found.warnings += _nothing_to_mark(file, grading.scores)
    score = Score(file, report.score, report.max_score)
    if failures := _failures(report):
        found.problems.append(_describe_failures(file, failures, report.notes))
        return score, None
    found.warnings += [f"{file}: {note}" for note in report.notes]
    limits = exercise.settings.limits
    half = Limits(
        seconds=limits.seconds / 2,
        check_seconds=limits.whole_check_seconds / 2,
        memory_mb=limits.memory_mb // 2,
        cell_seconds=limits.cell_seconds and limits.cell_seconds / 2,
    )
    again = _run_afresh(grader, submission, half, checks)
    for check, outcome in again.results:
        if not outcome.failed:
            continue
        if outcome.verdict in ("timeout", "memory") or _needs_room(grader, submission, check, half):
            what = "time" if outcome.verdict == "timeout" else "memory"
            found.warnings.append(
                f'{file} fails "{check.name}" with half of the {what} allowed. '
                "Raise `limits` in exercise.yaml, or other right answers will run out."
            )
            return score, limits.seconds
        found.problems.append(
            f'{file} passed "{check.name}" once, but not twice: {outcome.message} '
            "Does the answer or the check depend on the clock or on chance?"
        )
        return score, None
    return score, again.most_cpu_seconds


def _nothing_to_mark(file: str, scores: Scores) -> Iterator[str]:
    """Yield a warning for each rubric item that finds no work in the file."""
    for check, outcome in scores.results:
        if outcome.reason == "nothing_to_mark":
            said = " ".join(exhibit.content for exhibit in outcome.exhibits[-1:])
            yield f'{file} gives a person nothing to mark for "{check.name}". {said}'


def _run_afresh(
    grader: Grader, submission: Submission, limits: Limits, checks: list[Check]
) -> Scores:
    options = ScoreOptions(checks=checks, limits=limits, blame_exercise=False)
    return grader.score(submission, options)


def _needs_room(grader: Grader, submission: Submission, check: Check, half: Limits) -> bool:
    """Return whether the check always passes with the full limits, and fails with half.

    The verdict alone can't tell: a library that is short of memory may raise anything.
    """
    for limits in [grader.exercise.settings.limits, half] * 5:
        [(_, outcome)] = _run_afresh(grader, submission, limits, [check]).results
        if outcome.failed != (limits is half):
            return False
    return True


def _failures(report: Report) -> list[CheckResult]:
    return [check for check in report.checks if check.failed]


def _describe_failures(file: str, failures: list[CheckResult], notes: list[str]) -> str:
    lines = [f"{file} should pass every check, but fails {len(failures)}.", *notes]
    for check in failures[:_FAILURES_SHOWN]:
        lines.append(f'"{check.name}" ({check.verdict}): {check.message}')
        last = {row.label: row.text for row in detail_rows(check.detail or Detail())}
        lines += [f"  {label:9}{last[label][:400]}" for label in _ROWS_SHOWN if last.get(label)]
    if rest := failures[_FAILURES_SHOWN:]:
        lines.append("Also: " + ", ".join(f'"{check.name}"' for check in rest))
    return "\n".join(lines)


def _mistakes(grader: Grader, found: Findings) -> Iterator[Mistake]:
    """Grade each known mistake, and note those that pass or are not diagnosed as themselves."""
    exercise = grader.exercise
    submissions = {path: read_submission(exercise, path) for path in exercise.mistakes}
    options = replace(_AS_FOUND, checks=grader.code_checks)
    reports = {
        path: grader.grade(one, options, _NO_RERUNS).revealed for path, one in submissions.items()
    }
    caught_by_tests = student_tests.caught_by_authors_tests(grader, _AS_FOUND)
    for path, report in reports.items():
        file, caught_by = exercise.shown(path), [check.name for check in _failures(report)]
        if grader.code_checks and not caught_by:
            found.problems.append(f"{file} passes every check. Add a case that it fails.")
        elif not hint_of(path):
            found.warnings.append(f"{file} gives no hint. It needs a docstring, and valid Python.")
        elif grader.code_checks and report.mistake != path.stem:
            alike = [p.stem for p, other in reports.items() if other.behaviour == report.behaviour]
            twins = ", ".join(name for name in alike if name != path.stem)
            found.warnings.append(
                f"{file} is not diagnosed as itself: it fails like "
                f"{twins or report.mistake or 'another mistake'}. Add a case that tells them apart."
            )
        if path in caught_by_tests:
            caught_by.append(caught_by_tests[path])
        yield Mistake(path.stem, caught_by, report.mistake)


def _stub(grader: Grader, found: Findings) -> Score | None:
    """Grade the stub, and warn if it earns points or is diagnosed as a mistake."""
    exercise = grader.exercise
    start = exercise.starter if exercise.needs_main_file else exercise.folder / exercise.files[0]
    file = exercise.shown(start)
    if not start.exists():
        found.warnings.append(f"There is no stub. Give students a file to start from: {file}.")
        return None
    grading = grader.grade(read_submission(exercise), _AS_FOUND, _NO_RERUNS)
    report = grading.revealed
    if start == exercise.notebook:  # whose marks students can't add for themselves
        found.warnings += _nothing_to_mark(file, grading.scores)
    if earned := [f'"{check.name}"' for check in report.checks if check.score]:
        points = count(report.score, "point")
        found.warnings.append(f"{file} earns {points} untouched, from {', '.join(earned)}.")
    if report.mistake:
        found.warnings.append(
            f"{file} is diagnosed as `{report.mistake}`, so students get that hint before they "
            "start. Make the stub return something else."
        )
    return Score(file, report.score, report.max_score)
