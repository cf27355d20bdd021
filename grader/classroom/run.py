"""One run: every student's file goes to a worker, and every result goes to disk as it comes."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace

from grader.classroom.gradebook import GradebookRow
from grader.classroom.lms_layouts import Student
from grader.classroom.messages import Graded, Task, Workers
from grader.classroom.output import Output
from grader.classroom.store import Store
from grader.course.exercise import Exercise
from grader.engine.workers import TaskFailed
from grader.errors import GradeError, GraderError, UsageError
from grader.intake.files import Unusable
from grader.intake.reading import from_files
from grader.intake.submission import Submission

_AHEAD = 3  # tasks for each worker: none ever waits, and few submissions are in memory


@dataclass
class Work:
    """How much grading the run took."""

    distinct: int = 0
    checks_run: int = 0


class ClassRun:
    def __init__(self, exercise: Exercise, workers: Workers, store: Store, output: Output) -> None:
        self._exercise, self._workers, self._store, self._output = exercise, workers, store, output
        self._running: dict[Future[Graded], str] = {}
        self._waiting: dict[str, list[tuple[Student, str]]] = {}  # who handed in each running file
        self.setup, self.work = workers.setup, Work()

    def grade(self, students: list[Student], advance: Callable[[], None]) -> list[GradebookRow]:
        """A row for each student, in their order."""
        rows = {}
        for row in self._rows(students):
            rows[row.student.key] = row
            advance()
        return [rows[student.key] for student in students]

    def result(self, submission: str) -> Graded | None:
        drawn = self._store.drawn(submission)
        return pickle.loads(drawn) if drawn else None

    def _rows(self, students: list[Student]) -> Iterator[GradebookRow]:
        for student in students:
            try:
                file, submission = self._read(student)
            except UsageError as problem:
                yield self._publish(student, "", "", Graded("needs_review", str(problem)))
            except Exception as error:
                yield self._publish(student, "", "", Graded("grader_error", repr(error)))
            else:
                yield from self._start(student, file, submission)
            while len(self._running) >= _AHEAD * self._workers.count:
                yield from self._collect()
        while self._running:
            yield from self._collect()

    def _read(self, student: Student) -> tuple[str, Submission]:
        if student.doubt:
            raise Unusable(student.doubt)
        return from_files(self._exercise, student.files, rename=True)

    def _start(self, student: Student, file: str, submission: Submission) -> Iterator[GradebookRow]:
        key = submission.key
        if key in self._waiting:
            self._waiting[key].append((student, file))
        elif graded := self.result(key):
            yield self._publish(student, file, key, graded)
        else:
            task = Task(submission, self._store.outcomes(self.setup.context, key), self.setup)
            self._running[self._workers.submit(task)] = key
            self._waiting[key] = [(student, file)]

    def _collect(self) -> Iterator[GradebookRow]:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            key, graded = self._running.pop(future), _outcome(future)
            if graded.records:
                self._store.keep_outcomes(self.setup.context, key, graded.records)
            self._store.keep_drawn(key, pickle.dumps(replace(graded, records=b"")))
            self.work.distinct += 1
            self.work.checks_run += graded.checks_run
            for student, file in self._waiting.pop(key):
                yield self._publish(student, file, key, graded)

    def _publish(self, student: Student, file: str, key: str, graded: Graded) -> GradebookRow:
        max_score = self.setup.max_score if graded.max_score is None else graded.max_score
        page = self._output.pages[student.key]
        row = GradebookRow(
            student, page, graded.status, graded.score, max_score, graded.note, file, key
        )
        self._output.write_student(row, graded)
        return row


def _outcome(future: Future[Graded]) -> Graded:
    if future.cancelled():
        raise GraderError("The cluster went away. Run the command again to resume.")
    try:
        return future.result()
    except TaskFailed as error:
        return Graded(error.status, str(error))
    except GradeError:  # no worker can grade
        raise
    except Exception as error:  # such as Dask giving up on a task whose workers kept dying
        return Graded("grader_error", f"{type(error).__name__}: {error}")
