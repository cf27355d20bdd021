"""What a worker does for a class: keep one grader warm, and grade each submission."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from grader.checks import Check
from grader.classroom.grading.confinement import announce_launcher, launcher_for, refuse_exposure
from grader.classroom.grading.messages import Graded, Job, ListedCheck, Setup, StudentTask, Workers
from grader.course import load_exercise
from grader.engine.cache import Records, seal, unseal
from grader.engine.check_results import points_of
from grader.engine.grader import Grader
from grader.errors import ExerciseError, GraderError, NotRun
from grader.exercise import layout
from grader.local import open_grader, policy_for
from grader.report import Report
from grader.storage import digest, write_files
from grader.workers import TaskFailed, WorkerPool


@contextmanager
def local_workers(job: Job, size: int) -> Iterator[Workers]:
    announce_launcher(job)
    with closing(WorkerPool(partial(start_worker, job), size)) as pool:
        starting = [pool.submit(None) for _ in range(size)]
        yield Workers(size, starting[0].result(), pool.submit)


@contextmanager
def start_worker(
    job: Job, folder: Path
) -> Iterator[Callable[[StudentTask | None], Graded | Setup]]:
    """The worker's function grades a task or, given none, says how it would."""
    path, secrets = job.exercise, job.secrets
    if job.course:
        write_files(job.course, folder)
        path, secrets = folder / path.parent.name / path.name, [*secrets, folder]
    exercise = load_exercise(path)
    policy = policy_for(exercise, secrets)
    launcher = launcher_for(job, policy)
    with open_grader(exercise, policy, judge=job.judge, launcher=launcher) as grader:
        grader.warm_up()
        if not job.allow_unconfined:
            refuse_exposure(grader, [*layout.secrets(exercise), *secrets])
        setup = _setup(grader)
        yield lambda task: _grade(grader, setup, task) if task else setup


def _setup(grader: Grader) -> Setup:
    checks = grader.checks
    return Setup(
        context=grader.fingerprint.context,
        contents=digest([grader.check_key(check) for check in checks]),
        checks=[_listed(check) for check in checks],
        max_score=points_of(checks),
    )


def _listed(check: Check) -> ListedCheck:
    return ListedCheck(
        name=check.name,
        kind=check.kind,
        hidden=check.hidden,
        id=check.id,
        points=points_of([check]),
        criterion=check.options.criterion or "",
    )


def _grade(grader: Grader, setup: Setup, task: StudentTask) -> Graded:
    if task.setup != setup:
        raise GraderError(
            "The workers would not all grade alike. Give them the same Python, packages "
            "and confinement, and leave the exercise alone while it is graded."
        )
    earlier = unseal(task.records, Records) or {}
    try:
        grading = grader.grade(task.submission, earlier=earlier)
    except ExerciseError as error:
        return Graded(error.status, str(error))
    except NotRun as error:
        return Graded("needs_review", str(error))
    except GraderError as error:
        raise TaskFailed(str(error)) from error
    report, new = grading.revealed, grading.run.new_records
    return Graded(
        status=report.status,
        note=_why_zero(report),
        report=report,
        records=seal(earlier | new) if new else b"",
        checks_run=grading.run.checks_run,
    )


def _why_zero(report: Report) -> str:
    is_zero = report.max_score and not report.score
    return report.notes[0].partition("\n")[0] if is_zero and report.notes else ""
