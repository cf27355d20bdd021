"""What a worker does for a class: keep one grader warm, grade each submission, and draw its pages.

A class is graded only where the kernel or WebAssembly keeps students from the secrets.
"""

import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from grader.checks import Check
from grader.classroom.analysis.missed import add_case_commands
from grader.classroom.grading.hurry import TakesLong, hurried
from grader.classroom.grading.messages import (
    PUT_OFF,
    Graded,
    GradingTask,
    Setup,
    WorkerConfig,
    Workers,
)
from grader.classroom.outputs.drawing import Drawing, DrawingTask
from grader.classroom.records import ListedCheck
from grader.classroom.storage.reports import SubmissionResult, pack, without_details
from grader.course import load_exercise
from grader.engine.cache import Records, seal, unseal
from grader.engine.fingerprint import files_read
from grader.engine.grader import Grader
from grader.engine.reporting import maximum_of, worth_of
from grader.engine.scoring import ScoreOptions
from grader.errors import ExerciseError, GraderError, NotRun, UsageError, how_to_install
from grader.exercise import layout
from grader.local import confining_launcher, open_grader, open_sandbox, policy_for
from grader.report import Report
from grader.report.code import listings
from grader.sandbox.exposure import exposed_secrets
from grader.sandbox.launchers import WASM, wasm
from grader.sandbox.launchers.native.policy import Policy
from grader.storage import digest, write_files
from grader.workers import TaskFailed, WorkerPool


@contextmanager
def local_workers(config: WorkerConfig, size: int) -> Iterator[Workers]:
    """Start `size` workers on this machine, and yield them once the first is ready."""
    _announce_launcher(config)
    with closing(WorkerPool(partial(start_worker, config), size)) as pool:
        starting = [pool.submit(None) for _ in range(size)]
        yield Workers(size, starting[0].result(), pool.submit, pool.submit)


@contextmanager
def start_worker(
    config: WorkerConfig, folder: Path
) -> Iterator[Callable[[GradingTask | DrawingTask | None], Graded | Drawing | Setup]]:
    """Open a grader in a worker, and yield the function that does its tasks.

    Given None in place of a task, that function returns the worker's `Setup`.
    """
    path, secrets = config.exercise, config.secrets
    if config.course:
        write_files(config.course, folder)
        path, secrets = folder / path.parent.name / path.name, [*secrets, folder]
    exercise = load_exercise(path)
    policy = policy_for(exercise, secrets)
    launcher = _launcher_for(config, policy)
    with open_grader(exercise, policy, judge=config.judge, launcher=launcher) as grader:
        grader.warm_up()
        if not config.allow_unconfined:
            _refuse_exposure(grader, [*layout.secrets(exercise), *secrets])
        setup = _setup(grader)
        grader.refuse_broken()

        def do(task: GradingTask | DrawingTask | None) -> Graded | Drawing | Setup:
            if isinstance(task, DrawingTask):
                return task.draw()
            return _grade(grader, setup, task) if task else setup

        yield do


def _setup(grader: Grader) -> Setup:
    checks = grader.checks
    return Setup(
        context=grader.fingerprint.context,
        contents=digest([grader.check_key(check) for check in checks]),
        checks=[_listed(check) for check in checks],
        max_score=maximum_of(checks),
    )


def _listed(check: Check) -> ListedCheck:
    return ListedCheck(
        name=check.name,
        kind=check.kind,
        hidden=check.hidden,
        id=check.id,
        points=worth_of(check),
        criterion=check.options.criterion or "",
        question=check.options.question,
        extra=check.options.extra,
    )


def _grade(grader: Grader, setup: Setup, task: GradingTask) -> Graded:
    if task.setup != setup:
        raise GraderError(
            "The workers would not all grade alike. Give them the same Python, packages "
            "and confinement, and leave the exercise alone while it is graded."
        )
    earlier = unseal(task.records, Records) or {}
    try:
        options = hurried(grader, task.submission) if task.is_hurried else ScoreOptions()
        grading = grader.grade(task.submission, options, earlier=earlier)
        records = earlier | grading.new_records
        needs_visible = task.visible_too or not grading.scores.parses
        visible = grader.visible_report(task.submission, records) if needs_visible else None
    except TakesLong:
        return Graded(PUT_OFF)
    except ExerciseError as error:
        return Graded(error.status, str(error))
    except NotRun as error:
        return Graded("needs_review", str(error))
    except GraderError as error:
        raise TaskFailed(str(error)) from error
    report = grading.revealed
    commands = add_case_commands(grader.exercise, report)
    return Graded(
        status=report.status,
        note=_why_zero(report),
        report=without_details(report),
        packed_result=pack(SubmissionResult(report, listings(task.submission), commands)),
        records=seal(records) if grading.new_records else b"",
        checks_run=grading.scores.checks_run,
        lacks=[] if grader.reference else grading.scores.lacks,
        parses=grading.scores.parses,
        visible=visible,
        uses=files_read(grading.scores.uses),
    )


def _why_zero(report: Report) -> str:
    """Return the first line of the first note, if the work scored nothing."""
    is_zero = report.max_score and not report.score
    return report.notes[0].partition("\n")[0] if is_zero and report.notes else ""


def _launcher_for(config: WorkerConfig, policy: Policy) -> str | None:
    return None if config.allow_unconfined else confining_launcher(policy)


def _announce_launcher(config: WorkerConfig) -> None:
    """Say if WebAssembly will be used, and build its image now, so that no worker waits for it."""
    policy = policy_for(load_exercise(config.exercise), config.secrets)
    if launcher := _launcher_for(config, policy):
        print(
            "This system can't confine students' code, so it runs in WebAssembly, on Python 3.14.",
            file=sys.stderr,
        )
        open_sandbox(policy, launcher).close()


def _refuse_exposure(grader: Grader, secrets: list[Path]) -> None:
    """Try to read the secrets from a child, and raise a UsageError if one can be read."""
    if exposed := exposed_secrets(grader.sandbox.children, secrets):
        remedy = f" WebAssembly can confine it on any system. {how_to_install(WASM)}"
        raise UsageError(
            f"On {socket.gethostname()}, students' code could read {exposed[0]}. `grade doctor` "
            "says how to mend that. For code that you trust, `grade class` has --allow-unconfined."
            + ("" if wasm.is_installed() else remedy)
        )
