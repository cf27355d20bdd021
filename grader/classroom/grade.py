"""Grading a class from start to finish."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from grader.checks.context import RubricJudge
from grader.classroom import gradebook, lms_import
from grader.classroom.enrolment import enrol
from grader.classroom.gradebook import GradebookRow
from grader.classroom.lms_layouts import find_students
from grader.classroom.messages import Job, Workers
from grader.classroom.output import Content, Output
from grader.classroom.overview import overview
from grader.classroom.roster import read_roster
from grader.classroom.run import ClassRun, Work
from grader.classroom.store import open_store
from grader.classroom.worker import local_workers
from grader.course.exercise import Exercise
from grader.engine.workers import usable_cores
from grader.errors import UsageError, how_to_install
from grader.intake.files import open_download


@dataclass(frozen=True)
class ClassOptions:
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
    exercise: Exercise, options: ClassOptions, progress: Callable[[int], None] = lambda _: None
) -> Summary:
    """`progress` is called after each student, with the size of the class."""
    out = options.out
    if options.submissions.resolve() in (out.resolve() / f for f in ("", "results", "feedback")):
        raise UsageError("The results would land among the submissions. Use another --out.")
    roster = read_roster(options.roster) if options.roster else None
    plan = lms_import.find_lms_column(roster, exercise.title, options.column)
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
            with _workers(exercise, job, options, len(students)) as workers:
                run = ClassRun(exercise, workers, store, output)
                rows = run.grade(students, lambda: progress(len(students)))
            max_score, earlier = run.setup.max_score, store.scores()
            written: dict[str, Content] = {
                "grades.csv": gradebook.grades_csv(rows),
                "report.html": overview(exercise, run.setup, rows, run.result),
                **lms_import.lms_files(rows, max_score, plan),
            }
            output.finish(written, options.roster)
            store.keep_scores((row.student.key, row.score) for row in rows)
    return Summary(rows, earlier, run.work, list(written), max_score, plan.out_of(max_score))


def _workers(
    exercise: Exercise, job: Job, options: ClassOptions, most: int
) -> AbstractContextManager[Workers]:
    if not options.cluster:
        return local_workers(job, min(options.jobs or len(usable_cores()), most))
    try:
        from grader.classroom.cluster import cluster_workers
    except ModuleNotFoundError as error:
        raise UsageError(f"--cluster needs Dask. {how_to_install('cluster')}") from error
    return cluster_workers(job, exercise, options.cluster)
