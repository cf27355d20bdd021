"""One run: every student's file goes to a worker, and every result goes to disk as it comes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace

from grader.classroom.grading.messages import Graded, GradingTask, Workers
from grader.classroom.grading.own_work import read_work, ungraded_work, unread_notes
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import Student
from grader.classroom.storage.reports import DraftReports
from grader.classroom.storage.store import Store
from grader.errors import ExerciseError, GradeError, GraderError, UsageError
from grader.exercise import Exercise
from grader.report.code import listings
from grader.submission import Submission
from grader.workers import TaskFailed

_AHEAD = 3  # tasks for each worker: none ever waits, and few submissions are in memory


@dataclass
class WorkDone:
    """How much grading a run took."""

    distinct: int = 0  # submissions
    checks_run: int = 0


class ClassRun:
    """One pass over the students. Identical submissions are graded only once."""

    def __init__(
        self, exercise: Exercise, workers: Workers, store: Store, reports: DraftReports
    ) -> None:
        self._exercise, self._workers = exercise, workers
        self._store, self._reports = store, reports
        self._running: dict[Future[Graded], Submission] = {}
        self._waiting: dict[str, list[GradebookRow]] = {}  # who handed in each running submission
        self._finished: dict[str, Graded] = {}  # without details, so that memory stays small
        self._lacking: list[tuple[Submission, Graded]] = []  # these wait for the rest of the class
        self._handed_in = 0
        self._setup, self.work_done = workers.setup, WorkDone()

    def rows(
        self, students: list[Student], pages: dict[str, str], others: Collection[str]
    ) -> Iterator[GradebookRow]:
        """Yield each student's row as soon as their result is stored, so not in the given order."""
        for student in students:
            row = GradebookRow(student, pages[student.key], "", None, self._setup.max_score)
            try:
                file, submission = read_work(self._exercise, student, others)
                student.notes += unread_notes(self._exercise, student, submission)
            except UsageError as problem:
                yield self._ungraded(row, Graded("needs_review", str(problem)))
            except Exception as error:
                yield self._ungraded(row, Graded("grader_error", repr(error)))
            else:
                key = submission.key
                yield from self._start(
                    replace(row, file=file, submission=key, work=key), submission
                )
            while len(self._running) >= _AHEAD * self._workers.count:
                yield from self._collect()
        while self._running:
            yield from self._collect()
        yield from self._settle_lacks()

    def _ungraded(self, row: GradebookRow, reason: Graded) -> GradebookRow:
        work, code = ungraded_work(row.student)
        self._reports.keep_listings(work, code)
        return _with_result(replace(row, work=work), reason)

    def _start(self, row: GradebookRow, submission: Submission) -> Iterator[GradebookRow]:
        key = submission.key
        self._handed_in += 1
        if key in self._waiting:
            self._waiting[key].append(row)
        elif key in self._finished:
            yield _with_result(row, self._finished[key])
        else:
            task = GradingTask(
                submission, self._store.outcomes(self._setup.context, key), self._setup
            )
            self._running[self._workers.submit(task)] = submission
            self._waiting[key] = [row]

    def _collect(self) -> Iterator[GradebookRow]:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            submission, graded = self._running.pop(future), _result_of(future)
            if graded.lacks:
                self._lacking.append((submission, graded))
            else:
                yield from self._finish(submission, graded)

    def _settle_lacks(self) -> Iterator[GradebookRow]:
        """Yield the rows of those who failed for want of a library or a file.

        What most of the class lacks is taken to be missing from the exercise, and costs no marks.
        Two students may share a mistake, so they count only if they are the whole class.
        """
        students = Counter(
            lack
            for submission, graded in self._lacking
            for lack in graded.lacks * len(self._waiting[submission.key])
        )
        most = min(max(self._handed_in // 2 + 1, 3), self._handed_in)
        for submission, graded in self._lacking:
            if common := [lack for lack in graded.lacks if students[lack] >= most]:
                note = (
                    f"Most of the class's work {common[0].explanation} If that is the students' "
                    "mistake, add a reference that does without it."
                )
                graded = Graded(ExerciseError.status, note)
            yield from self._finish(submission, graded)

    def _finish(self, submission: Submission, graded: Graded) -> Iterator[GradebookRow]:
        self._keep(submission, graded)
        for row in self._waiting.pop(submission.key):
            yield _with_result(row, self._finished[submission.key])

    def _keep(self, submission: Submission, graded: Graded) -> None:
        key, report = submission.key, graded.report
        if graded.records:
            self._store.keep_outcomes(self._setup.context, key, graded.records)
        if report:
            self._reports.keep_packed_result(key, graded.packed_result)
        else:
            self._reports.keep_listings(key, listings(submission))
        self._finished[key] = Graded(graded.status, graded.note, report)
        self.work_done.distinct += 1
        self.work_done.checks_run += graded.checks_run


def _with_result(row: GradebookRow, graded: Graded) -> GradebookRow:
    row = replace(row, status=graded.status, note=graded.note)
    if report := graded.report:
        return replace(row, score=report.score, max_score=report.max_score, report=report)
    return row


def _result_of(future: Future[Graded]) -> Graded:
    if future.cancelled():
        raise GraderError("The cluster went away. Run the command again to resume.")
    return graded_or_why_not(future.result)


def graded_or_why_not(wait_for_worker: Callable[[], Graded]) -> Graded:
    """Return a worker's result, or its fault as one. Raise a GradeError if no worker can grade."""
    try:
        return wait_for_worker()
    except TaskFailed as error:
        return Graded(error.status, str(error))
    except GradeError:
        raise
    except Exception as error:  # such as Dask giving up on a task whose workers kept dying
        return Graded("grader_error", f"{type(error).__name__}: {error}")
