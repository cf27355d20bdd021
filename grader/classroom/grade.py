"""Grading a class from start to finish."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from grader.checks.model import RubricJudge
from grader.classroom import gradebook
from grader.classroom.enrolment import enrol
from grader.classroom.gradebook import GradebookRow
from grader.classroom.lms_layouts import find_students
from grader.classroom.messages import Job
from grader.classroom.output import Content, Output
from grader.classroom.overview import overview
from grader.classroom.roster import read_roster
from grader.classroom.run import Run, Work
from grader.classroom.store import open_store
from grader.course import Exercise
from grader.engine.workers import Pool, local_pool
from grader.errors import UsageError
from grader.intake.files import open_download


@dataclass(frozen=True)
class Options:
    submissions: Path
    out: Path
    roster: Path | None = None
    column: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    allow_unconfined: bool = False
    judge: RubricJudge | None = None


@dataclass(frozen=True)
class Summary:
    rows: list[GradebookRow]
    earlier: dict[str, float | None]  # each student's score after the last run
    work: Work
    files: list[str]
    max_score: float
    lms_points: float


def grade_class(
    exercise: Exercise, options: Options, progress: Callable[[int], None] = lambda _: None
) -> Summary:
    """`progress` is called after each student, with the size of the class."""
    out = options.out
    if options.submissions.resolve() in (out.resolve() / f for f in ("", "results", "feedback")):
        raise UsageError("The results would land among the submissions. Use another --out.")
    roster = read_roster(options.roster) if options.roster else None
    plan = gradebook.find_lms_column(roster, exercise.title, options.column)
    private = [path.resolve() for path in (out, options.submissions, options.roster) if path]
    job = Job(exercise.folder, private, options.judge, options.allow_unconfined)

    with open_download(options.submissions, leave_out=private) as files:
        students = find_students(files, exercise.name)
        if not students:
            raise UsageError(f"{options.submissions} holds no submissions.")
        students = enrol(students, roster) if roster else students
        students.sort(key=lambda student: (student.key.casefold(), student.key))
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"The folder {out} can't be made: {error.strerror}.") from error
        with open_store(out / "store.sqlite", exercise.name) as store:
            output = Output(out, exercise, students, store)
            with _pool(exercise, job, options, len(students)) as pool:
                run = Run(exercise, pool, store, output)
                rows = run.grade(students, lambda: progress(len(students)))
            max_score, earlier = run.setup.max_score, store.scores()
            written: dict[str, Content] = {
                "grades.csv": gradebook.grades_csv(rows),
                "report.html": overview(exercise, run.setup, rows, run.result),
                **gradebook.lms_files(rows, max_score, plan),
            }
            output.finish(written, options.roster)
            store.keep_scores((row.student.key, row.score) for row in rows)
    return Summary(rows, earlier, run.work, list(written), max_score, plan.out_of(max_score))


def _pool(
    exercise: Exercise, job: Job, options: Options, most: int
) -> AbstractContextManager[Pool]:
    if not options.cluster:
        return local_pool(job, min(options.jobs or _cores(), most))
    try:
        from grader.classroom.cluster import cluster_pool
    except ModuleNotFoundError as error:
        raise UsageError("--cluster needs Dask. Install grade with its `cluster` extra.") from error
    return cluster_pool(job, exercise, options.cluster)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
