"""Grading a class from start to finish."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from grader.checks.context import RubricJudge
from grader.classroom.grading.drawings import Drawings
from grader.classroom.grading.messages import Setup, WorkerConfig, Workers
from grader.classroom.grading.model_marks import ModelMarks
from grader.classroom.grading.own_work import attachments
from grader.classroom.grading.run import ClassRun, WorkDone
from grader.classroom.grading.worker import local_workers
from grader.classroom.lms.class_list import ClassList, read_class_list
from grader.classroom.marking.decisions import Decisions, marks_lock, refuse_decisions_in
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.drawing import DrawingTask
from grader.classroom.outputs.output import OutputWriter, WrittenOutputs
from grader.classroom.records import ExerciseInfo, Student
from grader.classroom.storage.folder import ClassFolder, make_folder, open_class
from grader.classroom.storage.reports import REPORTS_FILE, Reports, draft_reports, open_reports
from grader.classroom.storage.served import ServedState
from grader.classroom.storage.store import STORE_FILE, open_store
from grader.errors import UsageError, how_to_install
from grader.exercise import Exercise
from grader.exercise.copies import is_self_study
from grader.submission.archives import open_download
from grader.text import count
from grader.workers import usable_cores


@dataclass(frozen=True)
class ClassOptions:
    """The options of `grade class`."""

    submissions: Path
    out: Path
    roster: Path | None = None
    groups: Path | None = None
    column: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    allow_unconfined: bool = False
    judge: RubricJudge | None = None
    model_is_set: bool = False  # though it may not be trusted as a `judge`
    similar: bool = False
    restore: bool | None = None  # whether to put back the marks that marks.csv has lost
    # Each exercise that this download is graded on, if there are several.
    together: Sequence[Exercise] = ()

    def folder_for(self, exercise: Exercise) -> Path:
        """Return the folder for this exercise's results."""
        return self.out / exercise.name if self.together else self.out


@dataclass(frozen=True)
class ClassRunSummary:
    """What came of grading a class on one exercise."""

    rows: list[GradebookRow]
    earlier: dict[str, float | None]  # each student's score after the last run
    work_done: WorkDone
    written: WrittenOutputs
    max_score: float


def grade_class(
    exercise: Exercise, options: ClassOptions, progress: Callable[[int], None] = lambda _: None
) -> ClassRunSummary:
    """Grade every student in the download, and write the class's folder.

    `progress` is called after each student, with the size of the class.
    """
    if is_self_study(exercise.root):
        raise UsageError(
            "This is a self-study copy, which shows hidden checks and lets a learner mark their "
            "own work. Grade a class in the course's own repository."
        )
    out = options.folder_for(exercise)
    written_to = options.out, out, out / "results", out / "feedback"
    if options.submissions.resolve() in (folder.resolve() for folder in written_to):
        raise UsageError("The results would land among the submissions. Use another --out.")
    if options.together:
        refuse_decisions_in(options.out)
    if ServedState(out).server:
        raise UsageError(f"`grade serve` grades and regrades {out} itself. Use another --out.")
    last_info, last_rows = _last_run(out)
    listed = read_class_list(
        exercise.title, options.roster, options.groups, options.column, last_info
    )
    if options.similar and not find_spec("copydetect"):
        raise UsageError(f"--similar needs copydetect. {how_to_install('similar')}")
    secrets = options.out, options.submissions, options.groups, listed.roster and listed.roster.path
    private = [
        path.resolve() for path in secrets if path and (path == options.out or path.exists())
    ]
    config = WorkerConfig(exercise.folder, private, options.judge, options.allow_unconfined)

    with open_download(options.submissions, leave_out=private) as files:
        if not (students := listed.students(exercise, files)):
            raise UsageError(f"{options.submissions} holds no submissions.")
        workers = _workers(exercise, config, options, len(students))
        return grade_students(exercise, students, listed, workers, options, last_rows, progress)


def grade_students(
    exercise: Exercise,
    students: list[Student],
    listed: ClassList,
    starting: AbstractContextManager[Workers],
    options: ClassOptions,
    last_rows: Sequence[GradebookRow] = (),
    progress: Callable[[int], None] = lambda _: None,
) -> ClassRunSummary:
    """Have the workers grade these students' files, and write the class's folder.

    `last_rows` are the last run's, which tell whether a kept roster's times still hold.
    """
    out = options.folder_for(exercise)
    others = {each.name for each in options.together} - {exercise.name}
    with ExitStack() as stack:
        make_folder(out)
        store = stack.enter_context(open_store(out / STORE_FILE, exercise.name))
        output = OutputWriter(out, students, store)
        reports = stack.enter_context(draft_reports(out))
        with starting as workers:
            info = _exercise_info(exercise, workers.setup, listed)
            with marks_lock(out):
                decisions = Decisions(out, info, students, options.restore)
            run = ClassRun(exercise, workers, store, reports)
            model_marks = ModelMarks(exercise, info, out, options.model_is_set)
            by_key, drawings = {}, Drawings(workers, output)
            for row in run.rows(students, output.pages, others):
                row = _with_attachments(exercise, model_marks.apply(row, reports), reports)
                packed = reports.packed_result(row.submission)
                drawings.add(DrawingTask.of(info, decisions.apply(row), packed, len(students)))
                by_key[row.student.key] = row
                progress(len(students))
            drawings.finish()
        rows = [by_key[student.key] for student in students]
        listed.doubt_times(_works(rows), _works(last_rows))
        reports.keep_class(info, rows)
        model_marks.keep(reports)
        with marks_lock(out):
            decisions = Decisions(out, info, students)  # marking may have gone on meanwhile
            reports.put_in_place(out)
            decisions.note_work(rows)

        graded = stack.enter_context(open_class(out))
        earlier = store.scores()
        written = output.write_class(graded)
        written.notes.extend(listed.notes())
        written.notes.extend(model_marks.notes())
        store.keep_scores((row.student.key, row.score) for row in rows)
        if options.similar:
            written = _with_similar_work(written, exercise, graded, output)
    return ClassRunSummary(graded.rows, earlier, run.work_done, written, info.max_score)


def _last_run(out: Path) -> tuple[ExerciseInfo | None, list[GradebookRow]]:
    """Return what the folder has from the last run, or nothing if that can't be read."""
    if (out / REPORTS_FILE).is_file():
        with suppress(UsageError), open_reports(out) as reports:
            return reports.info(), reports.rows()
    return None, []


def _works(rows: Sequence[GradebookRow]) -> list[tuple[Student, str]]:
    return [(row.student, row.work) for row in rows]


def _with_attachments(exercise: Exercise, row: GradebookRow, reports: Reports) -> GradebookRow:
    files = attachments(exercise, row.student)
    return replace(row, attachments={path: reports.keep_attachment(files[path]) for path in files})


def _exercise_info(exercise: Exercise, setup: Setup, listed: ClassList) -> ExerciseInfo:
    roster = listed.roster
    return ExerciseInfo(
        exercise=exercise.name,
        title=exercise.title,
        course=str(exercise.root.resolve()),
        checks=setup.checks,
        max_score=setup.max_score,
        column=listed.column,
        roster_path=str(roster.path.resolve()) if roster else "",
        roster=roster.content if roster else b"",
        groups=listed.groups.content if listed.groups else b"",
        former=list(listed.former),
    )


def _with_similar_work(
    written: WrittenOutputs, exercise: Exercise, graded: ClassFolder, output: OutputWriter
) -> WrittenOutputs:
    from grader.classroom.outputs.pages.similar import SIMILAR_FILE, similar_page

    pairs, page = similar_page(exercise, graded)
    output.write(SIMILAR_FILE, page)
    note = f"Similar work: {count(pairs, 'pair')}, in {SIMILAR_FILE}. No score has changed."
    return WrittenOutputs(
        [*written.files, SIMILAR_FILE], [*written.notes, *output.take_notes(), note]
    )


def _workers(
    exercise: Exercise, config: WorkerConfig, options: ClassOptions, most: int
) -> AbstractContextManager[Workers]:
    if options.cluster:
        return workers_at(options.cluster, exercise, config)
    return local_workers(config, min(options.jobs or len(usable_cores()), most))


def workers_at(
    address: str, exercise: Exercise, config: WorkerConfig
) -> AbstractContextManager[Workers]:
    """Return the workers of a Dask scheduler. Raise a UsageError if Dask is not installed."""
    try:
        from grader.classroom.grading.cluster import cluster_workers
    except ModuleNotFoundError as error:
        raise UsageError(f"--cluster needs Dask. {how_to_install('cluster')}") from error
    return cluster_workers(config, exercise, address)
