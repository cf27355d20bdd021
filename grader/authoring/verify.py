"""Grading the tests: right answers must pass them, and wrong ones must not."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, redirect_stdout
from functools import reduce
from multiprocessing import get_context
from pathlib import Path

from grader.authoring.add_case import input_key
from grader.authoring.equivalents import read_equivalents
from grader.authoring.findings import EXIT_CODES, Findings, Mistake, Score, Verification
from grader.authoring.mutation import try_mutants
from grader.authoring.rig import PASSING, Rig
from grader.checks.model import Check
from grader.course import Exercise, Limits, load_exercise
from grader.course.parameters import bind, misfit, signatures
from grader.engine.diagnosis import hint_of
from grader.errors import GradeError, GraderError
from grader.intake.submission import Submission, read_submission
from grader.report.model import CheckResult, Report
from grader.text import count

_FAILURES_SHOWN = 5

Half = Callable[[Rig, Findings], None]


def verify(folders: Sequence[Path], jobs: int | None = None) -> Verification:
    jobs = jobs or os.cpu_count() or 1
    halves: list[Half] = [_try_reference, _try_wrong_answers]
    if jobs == 1:
        exercises = [_examine(folder, halves) for folder in folders]
    else:
        # A half in a process of its own draws the examples again, so that is for spare cores.
        shares = [[half] for half in halves] if jobs > len(folders) else [halves]
        workers = min(jobs, len(folders) * len(shares))
        with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
            # Last first: a course ends in its largest exercise, which should not be left till last.
            work = {f: [pool.submit(_examine, f, share) for share in shares] for f in folders[::-1]}
            exercises = [reduce(_join, (part.result() for part in work[f])) for f in folders]
    status = max((found.status for found in exercises), key=EXIT_CODES.__getitem__)
    return Verification(status=status, passed=status == "verified", exercises=exercises)


def _examine(folder: Path, halves: list[Half]) -> Findings:
    """A broken exercise is a finding too, so that the others are still verified."""
    found = Findings(exercise=folder.name)
    try:
        # An author's `print` must not get into the JSON.
        with redirect_stdout(sys.stderr), closing(Rig(load_exercise(folder))) as rig:
            found.checks = len(rig.checks)
            for half in halves:
                half(rig, found)
    except GradeError as error:
        found.status = "grader_error" if isinstance(error, GraderError) else "exercise_error"
        found.problems += str(error).splitlines()
    else:
        found.status = "failed" if found.problems else "verified"
    return found


def _join(found: Findings, second: Findings) -> Findings:
    found.status = max(found.status, second.status, key=EXIT_CODES.__getitem__)
    found.problems += [problem for problem in second.problems if problem not in found.problems]
    found.warnings += second.warnings
    found.mistakes, found.stub = second.mistakes, second.stub
    return found


def _try_reference(rig: Rig, found: Findings) -> None:
    """With the other right answers, and its mutants."""
    exercise, cpu_seconds = rig.exercise, None
    found.warnings += [*_repeated_inputs(exercise), *_misfits(exercise)]
    skip, reasons = read_equivalents(exercise)
    if exercise.reference:
        found.reference, cpu_seconds = _right_answer(rig, exercise.reference, found)
    else:
        wanted = exercise.shown(exercise.solutions_folder / "reference.py")
        found.problems.append(f"There is no reference. Write a right answer in {wanted}.")
    found.accepted = [_right_answer(rig, path, found)[0] for path in exercise.accepted]
    if skip or cpu_seconds is None:
        found.mutants_skipped = skip or "They need a reference that passes every check."
    else:
        reference = read_submission(exercise, exercise.reference)
        try_mutants(rig, reference, cpu_seconds, reasons, found)


def _try_wrong_answers(rig: Rig, found: Findings) -> None:
    found.mistakes = list(_mistakes(rig, found))
    found.stub = _stub(rig, found)


def _right_answer(rig: Rig, path: Path, found: Findings) -> tuple[Score, float | None]:
    """Its score and, if it is sound, the CPU time of its slowest check."""
    submission, file = read_submission(rig.exercise, path), rig.exercise.shown(path)
    report = rig.grade(submission)
    score = Score(file, report.score, report.max_score)
    if failures := _failures(report):
        found.problems.append(_explain(file, failures, report.notes))
        return score, None
    found.warnings += [f"{file}: {note}" for note in report.notes]
    limits = rig.exercise.settings.limits
    whole = limits.check_seconds and limits.check_seconds / 2
    half = Limits(limits.seconds / 2, whole, limits.memory_mb // 2)
    with rig.limited(half), rig.metered() as cpu_seconds:
        again = rig.run(submission, {})
    for check, outcome in again:
        if outcome.verdict in PASSING:
            continue
        if outcome.verdict in ("timeout", "memory") or _needs_room(rig, submission, check, half):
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
    return score, max(cpu_seconds, default=0)


def _needs_room(rig: Rig, submission: Submission, check: Check, half: Limits) -> bool:
    """Whether the limits decide each time. A library that is short of memory may raise anything."""
    for limits in [rig.exercise.settings.limits, half] * 5:
        with rig.limited(limits):
            [(_, outcome)] = rig.run(submission, {}, checks=[check])
        if (outcome.verdict in PASSING) == (limits is half):
            return False
    return True


def _failures(report: Report) -> list[CheckResult]:
    return [check for check in report.checks if check.verdict not in PASSING]


def _explain(file: str, failures: list[CheckResult], notes: list[str]) -> str:
    lines = [f"{file} should pass every check, but fails {len(failures)}.", *notes]
    for check in failures[:_FAILURES_SHOWN]:
        lines.append(f'"{check.name}" ({check.verdict}): {check.message}')
        if detail := check.detail:
            rows = [("call", step.call[:400]) for step in detail.steps[-1:]]
            rows += [("expected", str(detail.expected or "")), ("actual", str(detail.actual or ""))]
            rows += [("check", detail.assertion or "")]
            rows += [("at", f"{frame.place}: {frame.code}") for frame in detail.traceback[-1:]]
            lines += [f"  {label:9}{text}" for label, text in rows if text]
    if rest := failures[_FAILURES_SHOWN:]:
        lines.append("Also: " + ", ".join(f'"{check.name}"' for check in rest))
    return "\n".join(lines)


def _mistakes(rig: Rig, found: Findings) -> Iterator[Mistake]:
    submissions = {path: read_submission(rig.exercise, path) for path in rig.exercise.mistakes}
    reports = {path: rig.grade(one, rig.memory(one)) for path, one in submissions.items()}
    for path, report in reports.items():
        file, caught_by = rig.exercise.shown(path), [check.name for check in _failures(report)]
        if not caught_by:
            found.problems.append(f"{file} passes every check. Add a case that it fails.")
        elif not hint_of(path):
            found.warnings.append(f"{file} gives no hint. It needs a docstring, and valid Python.")
        elif report.mistake != path.stem:
            alike = [p.stem for p, other in reports.items() if other.behaviour == report.behaviour]
            twins = ", ".join(name for name in alike if name != path.stem)
            found.warnings.append(
                f"{file} is not diagnosed as itself: it fails like "
                f"{twins or report.mistake or 'another mistake'}. Add a case that tells them apart."
            )
        yield Mistake(path.stem, caught_by, report.mistake)


def _stub(rig: Rig, found: Findings) -> Score | None:
    file = rig.exercise.shown(rig.exercise.stub)
    if not rig.exercise.stub.is_file():
        found.warnings.append(f"There is no stub. Give students a file to start from: {file}.")
        return None
    report = rig.grade(read_submission(rig.exercise))
    if earned := [f'"{check.name}"' for check in report.checks if check.score]:
        points = count(report.score, "point")
        found.warnings.append(f"{file} earns {points} untouched, from {', '.join(earned)}.")
    if report.mistake:
        found.warnings.append(
            f"{file} is diagnosed as `{report.mistake}`, so students get that hint before they "
            "start. Make the stub return something else."
        )
    return Score(file, report.score, report.max_score)


def _repeated_inputs(exercise: Exercise) -> Iterator[str]:
    first: dict[str, str] = {}
    for case in exercise.cases:
        key = input_key(case)
        if key in first:
            yield f"{case.place}: the input repeats that of {first[key]}. Change or remove one."
        first.setdefault(key, case.place)


def _misfits(exercise: Exercise) -> Iterator[str]:
    """The engine goes by the reference's parameters, but students go by the stub's."""
    if not exercise.stub.is_file():
        return
    stub, file = signatures(exercise.stub), exercise.shown(exercise.stub)
    for function in dict.fromkeys(case.function for case in exercise.cases):
        if function not in stub:
            if function in signatures(exercise.reference):
                yield f"{file} doesn't define `{function}`. Add it, so students see its parameters."
            continue
        for case in (case for case in exercise.cases if case.function == function):
            if problem := misfit(stub[function], case.entry.input):
                yield f"{case.place}: in the stub, {function} {problem}"
            elif bind(stub[function], case.entry.input) != (case.args, case.kwargs):
                yield f"{case.place}: the stub and the reference order the parameters differently."
